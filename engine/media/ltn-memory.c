/* The source and the sink that call the embedding program. */
#include "ltn-memory.h"

#include "ltn-sink-private.h"

typedef struct {
  LtnSource source;
  LtnFrame *first;
} MemorySource;

gboolean ltn_path_is_memory(const char *path) {
  return path && g_str_has_prefix(path, LTN_MEMORY_SCHEME);
}

static const char *port_of(const char *path) {
  return path + strlen(LTN_MEMORY_SCHEME);
}

static gboolean check_embedded(const LtnMediaContext *context, GError **error) {
  return context->memory || ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                                     "only a program that uses liblateen has frames in memory");
}

static gboolean read_frame(LtnSource *source, LtnFrame **frame, LtnStamp *stamp, GError **error) {
  LtnMemory *memory = source->context.memory;
  *frame = g_steal_pointer(&((MemorySource *)source)->first);
  return *frame ||
         memory->read(memory, port_of(source->path), frame, source->context.cancellable, error);
}

static gboolean open_source(LtnSource *source, GError **error) {
  LtnFrame *first = NULL;
  if (!check_embedded(&source->context, error) || !read_frame(source, &first, NULL, error))
    return FALSE;
  if (!first)
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "no frame was pushed");
  ((MemorySource *)source)->first = first;
  source->info.format = first->format;
  source->info.moving = TRUE;
  return TRUE;
}

static void clear_source(LtnSource *source) {
  g_clear_pointer(&((MemorySource *)source)->first, ltn_frame_unref);
}

const LtnSourceClass ltn_memory_source = {
    .size = sizeof(MemorySource),
    .open = open_source,
    .read = read_frame,
    .clear = clear_source,
};

static gboolean open_sink(LtnSink *sink, GError **error) {
  LtnMemory *memory = sink->context.memory;
  sink->format = ltn_sink_packed(sink, 4, 8);
  return check_embedded(&sink->context, error) &&
         memory->choose(memory, port_of(sink->path), &sink->format, error);
}

static gboolean write_frame(LtnSink *sink, LtnFrame *frame, const LtnStamp *stamp, GError **error) {
  sink->context.memory->write(sink->context.memory, port_of(sink->path), frame, stamp);
  return TRUE;
}

const LtnSinkClass ltn_memory_sink = {
    .size = sizeof(LtnSink),
    .open = open_sink,
    .write = write_frame,
};
