/* Sources and sinks whose frames come from, and go to, the program that embeds the engine. Their
 * path is LTN_MEMORY_SCHEME and a port's name, and they exist only where a media context has an
 * LtnMemory. */
#pragma once

#include "ltn-source.h"

#define LTN_MEMORY_SCHEME "memory://"

/* The program's side. Its functions are called on the run's threads, and may block. */
struct LtnMemory {
  /* Gives the next frame, which has the format of the first; or leaves *frame NULL at the end. */
  gboolean (*read)(LtnMemory *memory, const char *port, LtnFrame **frame, GCancellable *cancellable,
                   GError **error);
  /* Sets the channels, depth and kind of a packed @format. */
  gboolean (*choose)(LtnMemory *memory, const char *port, LtnFormat *format, GError **error);
  void (*write)(LtnMemory *memory, const char *port, LtnFrame *frame, const LtnStamp *stamp);
  /* Frame @index is about to be drawn, with the parameters that this adds to @values (LtnParcel).
   */
  void (*submit)(LtnMemory *memory, gint64 index, GArray *values);
};

/* @path may be NULL. */
gboolean ltn_path_is_memory(const char *path);
