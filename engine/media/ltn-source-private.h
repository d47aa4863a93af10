/* What each kind of source implements. A kind is a struct that starts with an LtnSource. Its errors
 * need no place. */
#pragma once

#include "ltn-input.h"
#include "ltn-source.h"

typedef struct {
  gsize size;

  /* Whether the input starts as this kind does. NULL for kinds that are not known that way. */
  gboolean (*recognize)(LtnInput *input);

  /* Fills in the info. A still sets @still instead of the format, and is never read. */
  gboolean (*open)(LtnSource *source, GError **error);

  /* Reads frame @next, or leaves *frame NULL at the end. @stamp comes set for an even rate. */
  gboolean (*read)(LtnSource *source, LtnFrame **frame, LtnStamp *stamp, GError **error);

  /* Sets @next to @index, or to any frame before it from which reading can go on. Called only if
   * the source is seekable. */
  gboolean (*seek)(LtnSource *source, gint64 index, GError **error);

  /* Also called after a failed open. May be NULL. */
  void (*clear)(LtnSource *source);
} LtnSourceClass;

struct LtnSource {
  const LtnSourceClass *class;
  char *path;
  char *name; /* For messages. */
  LtnSettings settings;
  LtnMediaContext context;
  LtnInput *input; /* NULL unless it is one file or pipe. */
  LtnFileSet *files;

  LtnSourceInfo info;
  LtnFrame *still;
  GBytes *profile; /* An ICC profile that describes the frames, if it was not applied. */

  gint64 next;
  gboolean skipping; /* Frames are being read only to get past them. */
  gboolean ended;
  gboolean cut; /* It is known to be cut short, and is being salvaged. */
};

extern const LtnSourceClass ltn_y4m_source, ltn_pnm_source, ltn_npy_source, ltn_sequence_source,
    ltn_tiff_source, ltn_av_source;

extern const LtnSourceClass ltn_cube_source, ltn_text_source, ltn_wav_source, ltn_segy_source,
    ltn_csv_source, ltn_memory_source;

/* Opens @path as a source of one kind. Without @class, it is one file or pipe whose content
 * decides. */
LtnSource *ltn_source_open_as(const LtnSourceClass *class, const char *path,
                              const LtnSettings *settings, LtnRatio rate,
                              const LtnMediaContext *context, GError **error);

/* Sets the rate, and a tick of one frame. */
void ltn_source_set_rate(LtnSource *source, LtnRatio rate);

/* Reports that the file ends too soon; @how continues "the file is cut short: ". This is an error,
 * unless the run salvages: then it is TRUE, and the caller gives what there is. */
gboolean ltn_source_cut_short(LtnSource *source, GError **error, const char *how, ...)
    G_GNUC_PRINTF(3, 4);

void ltn_source_warn_interlaced(const LtnSource *source);

/* Warns about the source or sink called @name. */
void ltn_media_warn(const LtnMediaContext *context, const char *name, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

void ltn_media_context_copy(const LtnMediaContext *from, LtnMediaContext *to);
void ltn_media_context_clear(LtnMediaContext *context);

/* Passes on only the first few warnings, for the files of a sequence, which mostly share them. */
typedef struct {
  LtnMediaContext context; /* To give to each file. */
  const LtnMediaContext *outer;
  const char *name;
  guint heard;
} LtnHush;

/* @hush must not move, and @outer and @name must outlive it. */
void ltn_hush_init(LtnHush *hush, const LtnMediaContext *outer, const char *name);

/* The error for what only a build with FFmpeg can do: @what is "reading it", for instance. */
gboolean ltn_media_lack_ffmpeg(GError **error, const char *what);
