/* What each kind of sink implements. A kind is a struct that starts with an LtnSink. Its errors
 * need no place. */
#pragma once

#include "ltn-output.h"
#include "ltn-sink.h"
#include "ltn-source-private.h"

typedef struct {
  gsize size;

  /* Whether it writes files whose extension is this, in lower case. May be NULL. */
  gboolean (*recognize)(const char *extension);
  gboolean single; /* A file holds one picture. */
  gboolean arrays; /* It writes numbers, and not pictures. */
  gboolean codecs; /* It heeds the codec parameter. */

  /* Sets the format. */
  gboolean (*open)(LtnSink *sink, GError **error);
  gboolean (*write)(LtnSink *sink, LtnFrame *frame, const LtnStamp *stamp, GError **error);

  /* These may be NULL. The output is closed and committed for them. @clear is also called after a
   * failed open. */
  gboolean (*finish)(LtnSink *sink, GError **error);
  gboolean (*commit)(LtnSink *sink, GError **error);
  void (*clear)(LtnSink *sink);

  /* May be NULL. Whether @write takes a frame in strips (ltn-strips.h), in the sink's format. */
  gboolean (*takes_strips)(const LtnSink *sink);
} LtnSinkClass;

struct LtnSink {
  const LtnSinkClass *class;
  char *path;
  char *name; /* For messages. */
  char *extension;
  LtnSettings settings;
  LtnSinkInput input; /* Its sources are there only during the open. */
  LtnMediaContext context;
  LtnOutput *output; /* NULL unless it is one file or pipe. */
  GBytes *profile;   /* The ICC profile of the frames, or NULL. */

  LtnFormat format;
  gint64 written;
  char *fallback; /* The warning that it gave, if it lacks the hardware that was asked for. */
};

extern const LtnSinkClass ltn_y4m_sink, ltn_pnm_sink, ltn_npy_sink, ltn_sequence_sink,
    ltn_av_picture_sink, ltn_av_sink, ltn_csv_sink, ltn_wav_sink, ltn_memory_sink;

/* Opens @path as a sink of one kind. Without @class, its extension decides. */
LtnSink *ltn_sink_open_as(const LtnSinkClass *class, const char *path, const LtnSettings *settings,
                          const LtnSinkInput *input, const LtnMediaContext *context,
                          GBytes *profile, GError **error);

/* Opens one file of the sequence @parent. @context may be NULL. */
LtnSink *ltn_sink_open_member(const LtnSink *parent, const char *path,
                              const LtnMediaContext *context, GError **error);

/* Fails if @path is a file that the run reads. */
gboolean ltn_sink_spare_inputs(const LtnSink *sink, const char *path, GError **error);

/* The depth to write, out of the rising @depths, which end in 0: the parameter's, or else the first
 * that holds the source's. 0, with an error about @what, if the parameter's is not among them. */
guint ltn_sink_depth(const LtnSink *sink, const guint *depths, const char *what, GError **error);

/* The channels of a picture, for a format that can have 1 to 4. */
guint ltn_sink_channels(const LtnSink *sink);

/* Formats at the wire's size, with its color tags and pixel aspect. */
LtnFormat ltn_sink_packed(const LtnSink *sink, guint channels, guint depth);

/* This one has the source's matrix and range where they still apply, and the siting that the
 * executor will give. */
LtnFormat ltn_sink_yuv(const LtnSink *sink, guint shift_x, guint shift_y, guint depth);
