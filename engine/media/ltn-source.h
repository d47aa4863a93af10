/* Reads frames from a file or a pipe, whose format is known by its content. A source blocks, and is
 * used by one thread at a time. Its errors name the path. */
#pragma once

#include "ltn-frame.h"
#include "ltn-unit.h"

typedef struct LtnMemory LtnMemory;

/* The work that the video engine of a GPU can take over. */
typedef enum {
  LTN_HARDWARE_NVDEC = 1 << 0,
  LTN_HARDWARE_NVENC = 1 << 1,
  LTN_HARDWARE_VAAPI_DECODE = 1 << 2,
  LTN_HARDWARE_VAAPI_ENCODE = 1 << 3,
} LtnHardware;

/* What sources and sinks need from whoever runs them. They copy it. */
typedef struct {
  GCancellable *cancellable; /* Ends any wait, also on a pipe or a network. May be NULL. */
  LtnWarnFunc warn;          /* May be NULL. */
  gpointer warn_data;
  gboolean salvage;  /* A clip that is cut short ends there, with a warning and not an error. */
  gboolean patient;  /* A camera that is not there yet is offline, and not an error. */
  LtnMemory *memory; /* As in ltn-memory.h, or NULL. */
  /* Gathers, atomically, the LtnHardware that is used. Without it no source is decoded that way. */
  guint *hardware;
  /* A large still may come as a deferred frame (see ltn-frame-part.h), which only the GL executor
   * of this process takes. */
  gboolean defers;
} LtnMediaContext;

typedef struct LtnSource LtnSource;

typedef struct {
  LtnFormat format;  /* Of every frame. YUV always has a matrix. */
  gboolean moving;   /* FALSE for a still, which gives one frame. */
  gboolean seekable; /* It can go back, and be opened again. */
  LtnRatio rate;     /* Frames a second; nominal where they are uneven. */
  LtnRatio tick;     /* That of every stamp. */
  gint64 frames;     /* An estimate, for showing progress, or -1. */
  gboolean live;     /* Its frames come as they happen, and it may never end. */
} LtnSourceInfo;

/* @settings are those of a file-source, whose own path is not used. @rate is for frames that have
 * none of their own: sequences and arrays. */
LtnSource *ltn_source_open(const char *path, const LtnSettings *settings, LtnRatio rate,
                           const LtnMediaContext *context, GError **error);
void ltn_source_free(LtnSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnSource, ltn_source_free)

const LtnSourceInfo *ltn_source_info(const LtnSource *source);

/* Gives the next frame and its stamp, whose ticks always rise. At the end *frame is NULL. */
gboolean ltn_source_read(LtnSource *source, LtnFrame **frame, LtnStamp *stamp, GError **error);

/* Makes frame @index the next to be read, exactly; past the end, the next read gives the end. Any
 * source can go forward. */
gboolean ltn_source_seek(LtnSource *source, gint64 index, GError **error);

/* Whether @path is no file name: "-" or a URL. Such a path is not relative to anything. */
gboolean ltn_media_is_stream(const char *path);

/* Whether @path is a regular file that a source would read as a .cube table. */
gboolean ltn_media_is_lut(const char *path);
