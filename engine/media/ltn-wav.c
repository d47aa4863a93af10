/* WAV files of integer or float samples, and RF64, which is their form past 4 GiB. */
#include "ltn-array-sink.h"
#include "ltn-array-source.h"
#include "ltn-limits.h"
#include "ltn-pixels.h"

#include <math.h>

/* How the GUID of an extensible format goes on, after its tag. */
#define GUID_TAIL "\x00\x00\x00\x00\x10\x00\x80\x00\x00\xaa\x00\x38\x9b\x71"

enum {
  TAG_PCM = 1,
  TAG_FLOAT = 3,
  TAG_EXTENSIBLE = 0xfffe,
  PLAIN_FORMAT_BYTES = 16,
  EXTENSIBLE_FORMAT_BYTES = 40,
  SIZES_BYTES = 28,
  HEADER_ROOM = 128,
  USUAL_RATE = 48000,
  /* Programs that write to a pipe give a size from here up, or 0, for one that they do not know. */
  UNKNOWN_BYTES = 0x7fff0000,
};

typedef struct {
  LtnArraySource array;
  gboolean big; /* RIFX, whose numbers are big-endian. */
  guint tracks;
  guint64 long_size;
} WavSource;

static gboolean recognize_content(LtnInput *input) {
  gboolean riff = ltn_input_starts_with(input, "RIFF") || ltn_input_starts_with(input, "RIFX") ||
                  ltn_input_starts_with(input, "RF64") || ltn_input_starts_with(input, "BW64");
  const guint8 *head = riff ? ltn_input_peek(input, 12) : NULL;
  return head && memcmp(head + 8, "WAVE", 4) == 0;
}

static guint64 number_at(const WavSource *self, const guint8 *bytes, guint size) {
  guint64 value = 0;
  for (guint i = 0; i < size; i++)
    value = value << 8 | bytes[self->big ? i : size - 1 - i];
  return value;
}

static const LtnDtype *sample_type(gboolean floats, guint bits) {
  char code[16];
  g_snprintf(code, sizeof code, "%c%u", floats ? 'f' : bits <= 8 ? 'u' : 'i', (bits + 7) / 8);
  return bits <= 32 || floats ? ltn_dtype_find(code) : NULL;
}

/* The integer that stands for 1. */
static double full_scale(const LtnDtype *type) {
  return type->integer ? ldexp(1, 8 * (int)type->size - 1) : 1;
}

static gboolean parse_format(WavSource *self, const guint8 *chunk, GError **error) {
  LtnArraySource *array = &self->array;
  guint tag = number_at(self, chunk, 2), bits = number_at(self, chunk + 14, 2);
  self->tracks = number_at(self, chunk + 2, 2);
  array->facts.sample_rate = number_at(self, chunk + 4, 4);
  if (tag == TAG_EXTENSIBLE) {
    array->facts.speakers = number_at(self, chunk + 20, 4) & G_MAXINT;
    tag = number_at(self, chunk + 24, self->big ? 4 : 2);
  }
  array->type = tag == TAG_PCM || tag == TAG_FLOAT ? sample_type(tag == TAG_FLOAT, bits) : NULL;
  if (!array->type)
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                    "its samples (format %u, %u bits) are not plain integers or floats; convert it "
                    "with `ffmpeg -i IN.wav -c:a pcm_f32le OUT.wav`",
                    tag, bits);
  guint64 step = number_at(self, chunk + 12, 2);
  if (number_at(self, chunk + 4, 4) > LTN_MAX_SAMPLE_RATE)
    return ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE,
                    "its header is damaged, or its rate is past the limit of %d Hz",
                    LTN_MAX_SAMPLE_RATE);
  if (!step || step != (guint64)self->tracks * array->type->size || !array->facts.sample_rate)
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                    "its header is damaged: %u channels of %u bits in %u bytes, at %u Hz",
                    self->tracks, bits, (guint)step, array->facts.sample_rate);
  return TRUE;
}

static gboolean skip_bytes(LtnInput *input, guint64 count) {
  guint8 unwanted[LTN_INPUT_AHEAD];
  for (; count > sizeof unwanted; count -= sizeof unwanted)
    if (!ltn_input_read(input, unwanted, sizeof unwanted))
      return FALSE;
  return ltn_input_read(input, unwanted, count);
}

/* Leaves the input at the first sample. */
static gboolean find_data(WavSource *self, guint64 *size, GError **error) {
  LtnInput *input = self->array.source.input;
  guint8 head[8];
  while (ltn_input_read(input, head, sizeof head)) {
    *size = number_at(self, head + 4, 4);
    if (memcmp(head, "data", 4) == 0)
      return self->array.type || ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                                          "it has no 'fmt' chunk before its samples");
    guint8 chunk[EXTENSIBLE_FORMAT_BYTES] = {0};
    gsize kept = MIN(*size, sizeof chunk);
    if (!ltn_input_read(input, chunk, kept) || !skip_bytes(input, *size - kept + *size % 2))
      break;
    if (memcmp(head, "ds64", 4) == 0)
      self->long_size = number_at(self, chunk + 8, 8);
    if (memcmp(head, "fmt ", 4) == 0 && !parse_format(self, chunk, error))
      return FALSE;
  }
  return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "the file is cut short in its header");
}

static gboolean count_samples(WavSource *self, guint64 size, GError **error) {
  LtnInput *input = self->array.source.input;
  if (self->long_size) {
    size = self->long_size;
  } else if (size == 0 || size >= UNKNOWN_BYTES) {
    if (!ltn_input_spool(input, error))
      return FALSE;
    guint64 left = ltn_input_size(input) - ltn_input_tell(input);
    size = size == 0 || size == G_MAXUINT32 ? left : MIN(size, left);
  }
  self->array.rows = MIN(size, G_MAXINT64) / self->tracks / self->array.type->size;
  return self->array.rows > 0 ||
         ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "it holds no samples");
}

static gboolean open_source(LtnSource *source, GError **error) {
  WavSource *self = (WavSource *)source;
  LtnArraySource *array = &self->array;
  self->big = ltn_input_starts_with(source->input, "RIFX");
  skip_bytes(source->input, 12);
  guint64 size = 0;
  if (!find_data(self, &size, error) || !count_samples(self, size, error))
    return FALSE;
  array->swapped = self->big != (G_BYTE_ORDER == G_BIG_ENDIAN);
  array->columns = self->tracks > 4 ? self->tracks : 0;
  array->channels = self->tracks > 4 ? 1 : self->tracks;
  array->facts.sample_bits = array->type->integer ? 8 * array->type->size : 0;
  if (array->type->integer && !ltn_settings_number(&source->settings, "raw")) {
    array->scale = 1 / full_scale(array->type);
    array->bias = array->type->size == 1 ? -1 : 0;
  }
  return ltn_array_source_start(array, error);
}

const LtnSourceClass ltn_wav_source = {sizeof(WavSource),     recognize_content,
                                       open_source,           ltn_array_source_read,
                                       ltn_array_source_seek, ltn_array_source_clear};

typedef struct {
  LtnArraySink array;
  guint tracks;
  guint rate;
  gboolean long_form; /* RF64 */
  guint64 bytes;
} WavSink;

static gboolean recognize_extension(const char *extension) {
  return g_str_equal(extension, "wav");
}

/* Integers are taken for the file's own, and floats for fractions of its range. */
static gboolean choose_type(LtnArraySink *array, GError **error) {
  const LtnWire *wire = &array->sink.input.wire;
  const LtnSettings *settings = &array->sink.settings;
  gboolean floats = wire->number == LTN_NUMBER_FLOAT;
  guint bits = ltn_settings_number(settings, "depth"), own = wire->origin.file.sample_bits;
  if (bits || (own && ltn_settings_is(settings, "dtype", "auto")))
    array->type = sample_type(bits == 32 && floats, bits ?: own);
  else
    ltn_array_sink_choose_type(array);
  const LtnDtype *type = array->type;
  if (bits % 8 || type != sample_type(!type->integer, 8 * type->size))
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                    "a WAV file has a depth of 8, 16, 24 or 32, or a dtype of uint8, int16, int32, "
                    "float32 or float64; set one of these");
  if (floats && type->size == 1)
    array->type = ltn_dtype_find("int8");
  array->scale = floats ? full_scale(type) : 1;
  return TRUE;
}

static gboolean put(LtnArraySink *array, void *numbers, gsize count, GError **error) {
  WavSink *self = (WavSink *)array;
  for (gsize i = 0; array->type->size == 1 && array->type->least < 0 && i < count; i++)
    ((guint8 *)numbers)[i] ^= 0x80;
  if (G_BYTE_ORDER == G_BIG_ENDIAN)
    ltn_swap_bytes(numbers, count, array->type->size);
  self->bytes += count * array->type->size;
  if (!self->long_form && self->bytes > G_MAXUINT32 - HEADER_ROOM)
    return ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE,
                    "a WAV file that is not made of an array's blocks holds at most 4 GiB");
  return ltn_output_write(array->sink.output, numbers, count * array->type->size, error);
}

static void choose_rate(WavSink *self) {
  const LtnSink *sink = &self->array.sink;
  self->rate = (guint)ltn_settings_number(&sink->settings, "sample_rate")
                   ?: sink->input.wire.origin.file.sample_rate;
  if (!self->rate)
    ltn_media_warn(&sink->context, sink->name,
                   "its input has no sample rate, so it gets %u Hz; the sink's parameter "
                   "sample_rate sets another",
                   self->rate = USUAL_RATE);
}

static gboolean open_sink(LtnSink *sink, GError **error) {
  WavSink *self = (WavSink *)sink;
  LtnArraySink *array = &self->array;
  ltn_array_sink_start(array, ltn_array_sink_own_channels(sink));
  gboolean one_row = sink->format.size.height == 1 && !array->joins;
  self->tracks = one_row && !sink->input.wire.origin.file.sample_rate ? sink->format.channels
                                                                      : array->row_numbers;
  if (self->tracks > LTN_MAX_SOUND_CHANNELS)
    return ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE,
                    "a row is one moment of sound, and its %u numbers are more than the limit of "
                    "%d channels",
                    self->tracks, LTN_MAX_SOUND_CHANNELS);
  if (!choose_type(array, error))
    return FALSE;
  choose_rate(self);
  double bytes = (double)sink->input.wire.origin.file.total * self->tracks * array->type->size;
  self->long_form = array->joins && bytes > G_MAXUINT32 - HEADER_ROOM;
  array->put = put;
  return TRUE;
}

static void append_number(GString *header, guint64 number, guint size) {
  for (guint i = 0; i < size; i++)
    g_string_append_c(header, (char)(number >> 8 * i));
}

static void append_chunk(GString *header, const char *name, guint64 size) {
  g_string_append(header, name);
  append_number(header, MIN(size, G_MAXUINT32), 4);
}

/* More programs read the plain form than the extensible one. */
static void append_format(const WavSink *self, GString *header) {
  const LtnDtype *type = self->array.type;
  guint tag = type->integer ? TAG_PCM : TAG_FLOAT, bits = 8 * type->size;
  guint64 step = (guint64)self->tracks * type->size;
  guint speakers = self->array.sink.input.wire.origin.file.speakers;
  gboolean extensible = self->tracks > 2 && (guint)__builtin_popcount(speakers) == self->tracks;
  guint more = extensible ? EXTENSIBLE_FORMAT_BYTES - PLAIN_FORMAT_BYTES : type->integer ? 0 : 2;
  append_chunk(header, "fmt ", PLAIN_FORMAT_BYTES + more);
  append_number(header, extensible ? TAG_EXTENSIBLE : tag, 2);
  append_number(header, self->tracks, 2);
  append_number(header, self->rate, 4);
  append_number(header, MIN(self->rate * step, G_MAXUINT32), 4);
  append_number(header, step, 2);
  append_number(header, bits, 2);
  if (more)
    append_number(header, more - 2, 2);
  if (!extensible)
    return;
  append_number(header, bits, 2);
  append_number(header, speakers, 4);
  append_number(header, tag, 2);
  g_string_append_len(header, GUID_TAIL, sizeof GUID_TAIL - 1);
}

static GString *new_header(const WavSink *self, guint64 bytes) {
  guint64 samples = bytes / self->tracks / self->array.type->size;
  g_autoptr(GString) rest = g_string_new(NULL);
  append_format(self, rest);
  if (!self->array.type->integer) {
    append_chunk(rest, "fact", 4);
    append_number(rest, MIN(samples, G_MAXUINT32), 4);
  }
  append_chunk(rest, "data", self->long_form ? G_MAXUINT32 : bytes);
  guint64 whole = 4 + (self->long_form ? 8 + SIZES_BYTES : 0) + rest->len + bytes + bytes % 2;
  GString *header = g_string_new(NULL);
  append_chunk(header, self->long_form ? "RF64" : "RIFF", self->long_form ? G_MAXUINT32 : whole);
  g_string_append(header, "WAVE");
  if (self->long_form) {
    append_chunk(header, "ds64", SIZES_BYTES);
    append_number(header, whole, 8);
    append_number(header, bytes, 8);
    append_number(header, samples, 8);
    append_number(header, 0, 4);
  }
  return g_string_append_len(header, rest->str, rest->len);
}

/* Until the end the header says that the size is unknown, so a pipe or a killed run is readable. */
static gboolean write_frame(LtnSink *sink, LtnFrame *frame, const LtnStamp *stamp, GError **error) {
  WavSink *self = (WavSink *)sink;
  g_autoptr(GString) header =
      sink->written == 0 ? new_header(self, self->long_form ? 0 : G_MAXUINT32) : NULL;
  return (!header || ltn_output_write(sink->output, header->str, header->len, error)) &&
         ltn_array_sink_write(sink, frame, stamp, error);
}

static gboolean finish(LtnSink *sink, GError **error) {
  WavSink *self = (WavSink *)sink;
  if (self->array.clamped && self->array.scale != 1)
    ltn_media_warn(&sink->context, sink->name,
                   "samples outside -1 to 1 were clipped; depth=32 keeps them as floats");
  ltn_array_sink_finish(sink, error);
  if (!ltn_output_can_seek(sink->output))
    return TRUE;
  g_autoptr(GString) header = new_header(self, self->bytes);
  return (self->bytes % 2 == 0 || ltn_output_write(sink->output, "", 1, error)) &&
         ltn_array_sink_rewrite(&self->array, header, error);
}

const LtnSinkClass ltn_wav_sink = {.size = sizeof(WavSink),
                                   .recognize = recognize_extension,
                                   .arrays = TRUE,
                                   .open = open_sink,
                                   .write = write_frame,
                                   .finish = finish};
