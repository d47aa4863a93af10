/* What all sinks share: picking the kind, guarding inputs, choosing formats, and naming errors. */
#include "ltn-camera.h"
#include "ltn-dtype.h"
#include "ltn-memory.h"
#include "ltn-pixels.h"
#include "ltn-sequence.h"
#include "ltn-sink-private.h"
#include "ltn-strips.h"

static const LtnSinkClass *const classes[] = {
    &ltn_y4m_sink,        &ltn_pnm_sink, &ltn_npy_sink, &ltn_csv_sink, &ltn_wav_sink,
#if LTN_HAVE_FFMPEG
    &ltn_av_picture_sink, &ltn_av_sink,
#endif
};

static const LtnSinkClass *recognize(const char *path, GError **error) {
  g_autofree char *extension = ltn_path_extension(path);
  if (ltn_path_is_memory(path))
    return &ltn_memory_sink;
#if LTN_HAVE_FFMPEG
  if (ltn_path_is_url(path))
    return &ltn_av_sink;
#endif
  for (guint i = 0; i < G_N_ELEMENTS(classes) && !ltn_path_is_url(path); i++)
    if (classes[i]->recognize(extension))
      return classes[i];
  if (ltn_output_is_direct(path))
    return &ltn_y4m_sink;
  if (g_file_test(path, G_FILE_TEST_IS_DIR))
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE, "it is a folder; name a file in it");
  else if (!LTN_HAVE_FFMPEG)
    ltn_media_lack_ffmpeg(error, "writing it");
  else
    ltn_set_error(
        error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
        "the name must end in the extension of a format: .mp4 .mov .mkv .webm .avi .ts "
        ".flv .gif .y4m .png .jpg .tif .webp .exr .bmp .ppm .pgm .pam .pfm .npy .csv .tsv or .wav");
  return NULL;
}

gboolean ltn_sink_is_video(const char *path) {
  const LtnSinkClass *class = recognize(path, NULL);
  return ltn_path_is_sequence(path) || class == &ltn_y4m_sink || class == &ltn_memory_sink ||
         (class && class->codecs);
}

gboolean ltn_sink_spare_inputs(const LtnSink *sink, const char *path, GError **error) {
  const GPtrArray *sources = sink->input.sources;
  struct stat file;
  if (!sources || stat(g_str_equal(path, "-") ? "/dev/stdout" : path, &file) < 0)
    return TRUE;
  for (guint i = 0; i < sources->len; i++) {
    const LtnSource *source = sources->pdata[i];
    if (source && ltn_file_set_has(source->files, &file))
      return ltn_fail(error, LTN_ERROR_INVALID, LTN_IN_FILE(sink->name),
                      "it would replace the input %s; give the output another name", source->name);
  }
  return TRUE;
}

static gboolean refuse_stream(const LtnSink *sink, GError **error) {
  g_autofree char *stem = g_strndup(sink->name, strlen(sink->name) - strlen(sink->extension) - 1);
  return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                  "it can hold one picture, but there are more frames; name a sequence, like "
                  "%s%%04d.%s, or pick one frame, as with --frames 0:1",
                  stem, sink->extension);
}

static gboolean check_request(const LtnSink *sink, GError **error) {
  if (!sink->class->codecs && !ltn_settings_is(&sink->settings, "codec", "auto"))
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                    "this format has no choice of codec; for %s, write a .mkv file",
                    ltn_settings_text(&sink->settings, "codec"));
  const LtnWire *wire = &sink->input.wire;
  if (sink->class->recognize && !sink->class->arrays && wire->direct &&
      wire->origin.file.sample_rate)
    return ltn_fail(
        error, LTN_ERROR_INVALID, LTN_NOWHERE,
        "its input is sound, with no video or picture; write a .wav, .npy or .csv file");
  /* The number of frames is only a bound, but a clock that is known to go on settles it. */
  const LtnSinkInput *input = &sink->input;
  gboolean goes_on = input->clock && (input->clock->info.frames > 1 || input->live);
  if (sink->class->single && input->moving &&
      (input->clock ? goes_on && input->frames != 1 : input->frames > 1))
    return refuse_stream(sink, error);
  return TRUE;
}

static gboolean open_output(LtnSink *sink, GError **error) {
  if (!sink->class->recognize || ltn_path_is_url(sink->path))
    return TRUE;
  if (!ltn_sink_spare_inputs(sink, sink->path, error))
    return FALSE;
  gboolean in_place = sink->input.live && sink->input.moving && !sink->class->single;
  sink->output = ltn_output_open(sink->path, in_place, sink->context.cancellable, error);
  return sink->output != NULL;
}

LtnSink *ltn_sink_open_as(const LtnSinkClass *class, const char *path, const LtnSettings *settings,
                          const LtnSinkInput *input, const LtnMediaContext *context,
                          GBytes *profile, GError **error) {
  g_autofree char *name = ltn_path_display(path, "standard output");
  if (!class && !(class = recognize(path, error))) {
    ltn_error_locate(error, LTN_IN_FILE(name));
    return NULL;
  }
  g_autoptr(LtnSink) sink = g_malloc0(class->size);
  *sink = (LtnSink){.class = class,
                    .path = g_strdup(path),
                    .name = g_steal_pointer(&name),
                    .extension = ltn_path_extension(path),
                    .input = *input,
                    .profile = profile ? g_bytes_ref(profile) : NULL};
  ltn_settings_copy(settings, &sink->settings);
  ltn_media_context_copy(context, &sink->context);
  if (!check_request(sink, error) || !open_output(sink, error) || !class->open(sink, error)) {
    ltn_error_locate(error, LTN_IN_FILE(sink->name));
    return NULL;
  }
  sink->input.sources = NULL;
  return g_steal_pointer(&sink);
}

/* A source that keeps its profile has no other color tags, and neither have the wires from it. */
static GBytes *kept_profile(const LtnSinkInput *input) {
  const LtnFormat *origin = &input->wire.origin;
  for (guint i = 0; input->sources && i < input->sources->len; i++) {
    const LtnSource *source = input->sources->pdata[i];
    if (source && source->profile && origin->primaries == LTN_PRIMARIES_UNKNOWN &&
        ltn_format_same_samples(&source->info.format, origin))
      return source->profile;
  }
  return NULL;
}

/* An array is plain numbers, even if it has the shape and type of a picture. */
static void warn_of_integers(const LtnSink *sink) {
  const LtnWire *wire = &sink->input.wire;
  const LtnDtype *type = ltn_dtype_find(wire->origin.dtype);
  if (sink->class->arrays || sink->format.depth == 32 || wire->number == LTN_NUMBER_FLOAT ||
      !type || !type->integer || type->most == 1)
    return;
  ltn_media_warn(&sink->context, sink->name,
                 "a picture runs from 0 to 1, so every %s above 0 comes out at full brightness; "
                 "scale the array first, as with -e 'levels clip=false out_white=%s'",
                 type->name, g_str_equal(type->name, "uint16") ? "1.5259e-5" : "0.00392157");
}

LtnSink *ltn_sink_open(const char *path, const LtnSettings *settings, const LtnSinkInput *input,
                       const LtnMediaContext *context, GError **error) {
  if (ltn_is_camera(settings))
    return ltn_camera_sink_open(settings, input, context, error);
  const LtnSinkClass *class =
      !input->plain_name && ltn_path_is_sequence(path) ? &ltn_sequence_sink : NULL;
  LtnSink *sink =
      ltn_sink_open_as(class, path, settings, input, context, kept_profile(input), error);
  if (sink)
    warn_of_integers(sink);
  return sink;
}

LtnSink *ltn_sink_open_member(const LtnSink *parent, const char *path,
                              const LtnMediaContext *context, GError **error) {
  const LtnSinkInput *whole = &parent->input;
  LtnSinkInput one = {.wire = whole->wire, .frames = 1, .rate = whole->rate, .tick = whole->tick};
  return ltn_sink_open_as(NULL, path, &parent->settings, &one, context, parent->profile, error);
}

void ltn_sink_free(LtnSink *sink) {
  if (sink->class->clear)
    sink->class->clear(sink);
  g_clear_pointer(&sink->output, ltn_output_free);
  g_clear_pointer(&sink->profile, g_bytes_unref);
  ltn_settings_clear(&sink->settings);
  ltn_media_context_clear(&sink->context);
  g_free(sink->path);
  g_free(sink->name);
  g_free(sink->extension);
  g_free(sink->fallback);
  g_free(sink);
}

const LtnFormat *ltn_sink_format(const LtnSink *sink) {
  return &sink->format;
}

static gboolean conclude(const LtnSink *sink, gboolean done, GError **error) {
  if (!done)
    ltn_error_locate(error, LTN_IN_FILE(sink->name));
  return done;
}

static gboolean check_frame(const LtnSink *sink, const LtnFrame *frame, GError **error) {
  if (sink->class->single && sink->written > 0)
    return refuse_stream(sink, error);
  if (ltn_format_same_samples(&frame->format, &sink->format))
    return TRUE;
  g_autofree char *given = ltn_format_to_string(&frame->format);
  g_autofree char *wanted = ltn_format_to_string(&sink->format);
  return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                  "it takes frames of %s, but was given one of %s", wanted, given);
}

static gboolean hand_over(LtnSink *sink, LtnFrame *frame, const LtnStamp *stamp, GError **error) {
  if (!ltn_frame_comes_in_strips(frame) ||
      (sink->class->takes_strips && sink->class->takes_strips(sink)))
    return sink->class->write(sink, frame, stamp, error);
  g_autoptr(LtnFrame) whole = ltn_frame_join_strips(frame, sink->context.cancellable, error);
  return whole && sink->class->write(sink, whole, stamp, error);
}

gboolean ltn_sink_write(LtnSink *sink, LtnFrame *frame, const LtnStamp *stamp, GError **error) {
  gboolean done = check_frame(sink, frame, error) && hand_over(sink, frame, stamp, error);
  sink->written += done;
  return conclude(sink, done, error);
}

gboolean ltn_sink_finish(LtnSink *sink, GError **error) {
  if (sink->written == 0)
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_IN_FILE(sink->name),
                    "there are no frames to write");
  gboolean done = (!sink->class->finish || sink->class->finish(sink, error)) &&
                  (!sink->output || ltn_output_close(sink->output, error));
  return conclude(sink, done, error);
}

gboolean ltn_sink_commit(LtnSink *sink, GError **error) {
  gboolean done = (!sink->class->commit || sink->class->commit(sink, error)) &&
                  (!sink->output || ltn_output_commit(sink->output, error));
  return conclude(sink, done, error);
}

guint ltn_sink_depth(const LtnSink *sink, const guint *depths, const char *what, GError **error) {
  guint asked = ltn_settings_number(&sink->settings, "depth");
  guint wanted = asked ? asked : sink->input.wire.origin.depth;
  const guint *depth = depths;
  while (*depth < wanted && depth[1])
    depth++;
  if (!asked || *depth == asked)
    return *depth;
  ltn_set_error(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                "%s cannot have a depth of %u bits; use depth=%u", what, asked, *depth);
  return 0;
}

guint ltn_sink_channels(const LtnSink *sink) {
  const LtnWire *wire = &sink->input.wire;
  guint asked = ltn_settings_number(&sink->settings, "channels");
  if (asked)
    return asked;
  if (wire->direct && !wire->origin.array)
    return wire->origin.channels;
  return wire->channels == 2 ? 3 : wire->channels;
}

LtnFormat ltn_sink_packed(const LtnSink *sink, guint channels, guint depth) {
  const LtnWire *wire = &sink->input.wire;
  LtnFormat format = ltn_format_packed(wire->size, channels, depth);
  format.primaries = wire->origin.primaries;
  format.transfer = wire->origin.transfer;
  format.aspect = wire->origin.aspect;
  return format;
}

static LtnMatrix choose_matrix(const LtnWire *wire) {
  const LtnFormat *origin = &wire->origin;
  gboolean wide = origin->primaries == LTN_PRIMARIES_BT2020;
  gboolean narrowed = origin->matrix == LTN_MATRIX_BT2020 && !wide && !wire->direct;
  if (origin->yuv && !narrowed)
    return origin->matrix;
  if (wide)
    return LTN_MATRIX_BT2020;
  /* Players that ignore tags go by the size. */
  return origin->yuv ? LTN_MATRIX_BT709 : ltn_untagged_matrix(wire->size);
}

LtnFormat ltn_sink_yuv(const LtnSink *sink, guint shift_x, guint shift_y, guint depth) {
  const LtnFormat *origin = &sink->input.wire.origin;
  LtnFormat format = ltn_sink_packed(sink, 3, depth);
  format.yuv = TRUE;
  format.shift_x = shift_x;
  format.shift_y = shift_y;
  format.matrix = choose_matrix(&sink->input.wire);
  format.full_range = origin->yuv && origin->full_range;
  gboolean same_grid = ltn_format_is_420(origin) && ltn_format_is_420(&format) &&
                       ltn_size_equal(origin->size, format.size);
  if (same_grid || (sink->input.wire.direct && ltn_format_same_samples(origin, &format))) {
    format.siting_x = origin->siting_x;
    format.siting_y = origin->siting_y;
  }
  return format;
}
