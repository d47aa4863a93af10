/* What all sources share: picking the kind, counting frames, seeking, and naming errors. */
#include "ltn-builtins.h"
#include "ltn-memory.h"
#include "ltn-sequence.h"
#include "ltn-source-private.h"

enum {
  WARNINGS_A_SEQUENCE = 3
};

gboolean ltn_media_is_stream(const char *path) {
  return g_str_equal(path, "-") || ltn_path_is_url(path);
}

void ltn_media_context_copy(const LtnMediaContext *from, LtnMediaContext *to) {
  *to = from ? *from : (LtnMediaContext){0};
  if (to->cancellable)
    g_object_ref(to->cancellable);
}

void ltn_media_context_clear(LtnMediaContext *context) {
  g_clear_object(&context->cancellable);
}

void ltn_media_warn(const LtnMediaContext *context, const char *name, const char *format, ...) {
  if (!context->warn)
    return;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autoptr(GError) warning = ltn_error_new(LTN_ERROR_INVALID, LTN_IN_FILE(name), "%s", text);
  context->warn(warning->message, context->warn_data);
}

static void warn_a_few_times(const char *message, gpointer data) {
  LtnHush *hush = data;
  if (++hush->heard <= WARNINGS_A_SEQUENCE)
    hush->outer->warn(message, hush->outer->warn_data);
  else if (hush->heard == WARNINGS_A_SEQUENCE + 1)
    ltn_media_warn(hush->outer, hush->name, "further warnings about its files are not shown");
}

void ltn_hush_init(LtnHush *hush, const LtnMediaContext *outer, const char *name) {
  *hush = (LtnHush){*outer, outer, name};
  hush->context.warn = outer->warn ? warn_a_few_times : NULL;
  hush->context.warn_data = hush;
  hush->context.defers = FALSE;
}

gboolean ltn_media_lack_ffmpeg(GError **error, const char *what) {
  return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                  "%s needs a build with the option -Dffmpeg=enabled; this one has only Y4M, PNM, "
                  "NPY, CSV and WAV files",
                  what);
}

void ltn_source_set_rate(LtnSource *source, LtnRatio rate) {
  source->info.rate = rate;
  source->info.tick = (LtnRatio){rate.den, rate.num};
}

gboolean ltn_source_cut_short(LtnSource *source, GError **error, const char *how, ...) {
  va_list arguments;
  va_start(arguments, how);
  g_autofree char *text = g_strdup_vprintf(how, arguments);
  va_end(arguments);
  if (source->input && !ltn_input_check(source->input, error))
    return FALSE;
  gboolean moving = source->info.moving;
  if (!moving || !(source->context.salvage || source->info.live))
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "the file is cut short: %s%s", text,
                    moving ? "; --salvage renders what there is" : "");
  if (!source->cut)
    ltn_media_warn(&source->context, source->name, "it is cut short: %s; using what there is",
                   text);
  source->cut = TRUE;
  return TRUE;
}

void ltn_source_warn_interlaced(const LtnSource *source) {
  ltn_media_warn(&source->context, source->name,
                 "the video is interlaced, and its two fields are taken as one picture: "
                 "what moves will look combed unless it is deinterlaced first");
}

static const LtnSourceClass *ffmpeg_class(GError **error) {
#if LTN_HAVE_FFMPEG
  return &ltn_av_source;
#else
  ltn_media_lack_ffmpeg(error, "reading it");
  return NULL;
#endif
}

static const LtnSourceClass *recognize(LtnSource *source, GError **error) {
  static const LtnSourceClass *const built_in[] = {
    &ltn_y4m_source,
    &ltn_pnm_source,
    &ltn_npy_source,
    &ltn_wav_source,
    &ltn_cube_source,
#if LTN_HAVE_TIFF
    &ltn_tiff_source,
#endif
    &ltn_segy_source,
    &ltn_csv_source,
  };
  if (ltn_path_is_memory(source->path))
    return &ltn_memory_source;
  if (ltn_path_is_url(source->path))
    return ffmpeg_class(error);
  if (!(source->input = ltn_input_open(source->path, source->context.cancellable, error)))
    return NULL;
  if (S_ISREG(ltn_input_file(source->input)->st_mode))
    ltn_file_set_add(source->files, ltn_input_file(source->input));
  source->info.seekable = ltn_input_size(source->input) >= 0;
  if (!ltn_input_peek(source->input, 1)) {
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE, "it is empty");
    return NULL;
  }
  for (guint i = 0; i < G_N_ELEMENTS(built_in); i++)
    if (built_in[i]->recognize(source->input))
      return built_in[i];
  return ffmpeg_class(error);
}

/* Gives an error its true cause and its place. */
static gboolean conclude(LtnSource *source, gboolean done, GError **error) {
  if (source->input && !ltn_input_check(source->input, error))
    done = FALSE;
  if (!done)
    ltn_error_locate(error, LTN_IN_FILE(source->name));
  return done;
}

LtnSource *ltn_source_open_as(const LtnSourceClass *class, const char *path,
                              const LtnSettings *settings, LtnRatio rate,
                              const LtnMediaContext *context, GError **error) {
  g_autoptr(LtnSource) source = g_new0(LtnSource, 1);
  source->path = g_strdup(path);
  source->name = ltn_path_display(path, "standard input");
  source->files = ltn_file_set_new();
  source->info.frames = -1;
  ltn_settings_copy(settings, &source->settings);
  ltn_media_context_copy(context, &source->context);
  ltn_source_set_rate(source, rate);

  source->class = class ? class : recognize(source, error);
  if (source->class) {
    source = g_realloc(source, source->class->size);
    memset(source + 1, 0, source->class->size - sizeof *source);
  }
  if (!conclude(source, source->class && source->class->open(source, error), error))
    return NULL;
  if (source->still) {
    source->info.format = source->still->format;
    source->info.moving = source->info.live = FALSE;
    source->info.frames = 1;
  }
  return g_steal_pointer(&source);
}

LtnSource *ltn_source_open(const char *path, const LtnSettings *settings, LtnRatio rate,
                           const LtnMediaContext *context, GError **error) {
  if (settings->unit == ltn_builtin_unit("text"))
    return ltn_source_open_as(&ltn_text_source, "text", settings, rate, context, error);
  const LtnSourceClass *class = ltn_path_is_sequence(path) ? &ltn_sequence_source : NULL;
  return ltn_source_open_as(class, path, settings, rate, context, error);
}

void ltn_source_free(LtnSource *source) {
  if (source->class && source->class->clear)
    source->class->clear(source);
  g_clear_pointer(&source->input, ltn_input_free);
  g_clear_pointer(&source->still, ltn_frame_unref);
  g_clear_pointer(&source->profile, g_bytes_unref);
  g_hash_table_unref(source->files);
  ltn_settings_clear(&source->settings);
  ltn_media_context_clear(&source->context);
  g_free(source->path);
  g_free(source->name);
  g_free(source);
}

const LtnSourceInfo *ltn_source_info(const LtnSource *source) {
  return &source->info;
}

gboolean ltn_source_read(LtnSource *source, LtnFrame **frame, LtnStamp *stamp, GError **error) {
  g_autoptr(LtnFrame) read = NULL;
  *frame = NULL;
  *stamp = (LtnStamp){source->next, source->next, 1, source->info.tick};
  if (source->still)
    read = source->next == 0 ? ltn_frame_ref(source->still) : NULL;
  else if (!source->ended &&
           !conclude(source, source->class->read(source, &read, stamp, error), error))
    return FALSE;
  source->ended = !read;
  source->next += read != NULL;
  *frame = g_steal_pointer(&read);
  return TRUE;
}

gboolean ltn_source_seek(LtnSource *source, gint64 index, GError **error) {
  if (source->still) {
    source->next = index;
  } else if (source->info.seekable && index != source->next) {
    source->ended = FALSE;
    if (!conclude(source, source->class->seek(source, index, error), error))
      return FALSE;
  } else if (index < source->next) {
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_IN_FILE(source->name),
                    "a pipe or a live stream cannot go back to an earlier frame");
  }
  gboolean done = TRUE;
  source->skipping = TRUE;
  while (done && source->next < index && !source->ended) {
    g_autoptr(LtnFrame) skipped = NULL;
    done = ltn_source_read(source, &skipped, &(LtnStamp){0}, error);
  }
  source->skipping = FALSE;
  return done;
}
