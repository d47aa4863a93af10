/* Descriptions of the node types that are not shaders. */
#include "ltn-builtins.h"

#include "ltn-limits.h"

static LtnParam *add(LtnUnit *unit, const char *name, LtnParamType type, const char *description) {
  LtnParam *param = ltn_unit_add_param(unit, name, type);
  param->description = g_strdup(description);
  return param;
}

/* @words are separated by spaces, and the first is the default. */
static void add_menu(LtnUnit *unit, const char *name, const char *words, const char *description) {
  LtnParam *param = add(unit, name, LTN_PARAM_TEXT, description);
  g_auto(GStrv) labels = g_strsplit(words, " ", -1);
  for (int i = 0; labels[i]; i++)
    ltn_param_add_choice(param, labels[i], i);
  g_free(param->initial.text);
  param->initial.text = g_strdup(labels[0]);
}

/* A menu of numbers that ends in 0, which stands first as "auto". */
static void add_numbers(LtnUnit *unit, const char *name, const int *numbers,
                        const char *description) {
  LtnParam *param = add(unit, name, LTN_PARAM_INT, description);
  ltn_param_add_choice(param, "auto", 0);
  for (; *numbers; numbers++) {
    g_autofree char *label = g_strdup_printf("%d", *numbers);
    ltn_param_add_choice(param, label, *numbers);
  }
}

static void add_bounded(LtnUnit *unit, const char *name, LtnParamType type, double max,
                        const char *description) {
  LtnParam *param = add(unit, name, type, description);
  param->min[0] = 0;
  param->max[0] = max;
}

static LtnUnit *new_unit(LtnUnitKind kind, const char *input, const char *output,
                         const char *description) {
  LtnUnit *unit = ltn_unit_new(kind, description);
  if (input)
    ltn_unit_add_input(unit, input);
  if (output)
    ltn_unit_add_output(unit, output);
  return unit;
}

static LtnUnit *file_source(void) {
  LtnUnit *unit =
      new_unit(LTN_UNIT_SOURCE, NULL, "out", "Reads a video, a picture, an array or a stream.");
  add(unit, "path", LTN_PARAM_PATH,
      "A file, a numbered sequence like f%04d.png, a URL, or - for standard input.");
  add_menu(unit, "color", "display keep",
           "Convert to display colors, or keep the file's values and tags.");
  add(unit, "clamp", LTN_PARAM_BOOL, "Clamp integer pictures to 0..1.")->initial.numbers[0] = 1;
  add_menu(unit, "chroma", "auto smooth nearest", "How subsampled chroma is enlarged.");
  add(unit, "hardware", LTN_PARAM_BOOL,
      "Decode H.264, HEVC or VP9 on a GPU, if one can. Damage may then go unreported.");
  add(unit, "start", LTN_PARAM_FLOAT,
      "The time in seconds at which it begins, when another source is the clock.");
  add_menu(unit, "end", "hold loop clear", "What it gives outside its own span of time.");
  add(unit, "stream", LTN_PARAM_BOOL, "Read an array's first axis as frames.");
  add_bounded(unit, "block", LTN_PARAM_INT, LTN_MAX_LENGTH,
              "Above 0, an array streams in frames of this many rows, or samples if it is 1-D.");
  add_bounded(unit, "overlap", LTN_PARAM_INT, LTN_MAX_LENGTH,
              "Rows or samples that a block repeats from each of its neighbors.");
  add(unit, "columns", LTN_PARAM_TEXT,
      "The columns of a CSV file to read, by name or from 1: 2-4,speed. By default all.");
  add_bounded(unit, "skip", LTN_PARAM_INT, G_MAXINT, "Lines to skip at the top of a CSV file.");
  add_menu(unit, "decimal", "auto point comma", "The decimal mark of a CSV file.");
  add(unit, "raw", LTN_PARAM_BOOL, "Give a WAV file's integers as they are, not from -1 to 1.");
  add(unit, "headers", LTN_PARAM_BOOL,
      "Start each trace of a SEG-Y file with 16 columns from its header.");
  return unit;
}

static void add_length(LtnUnit *unit, const char *name, double initial, double min, double max,
                       const char *description) {
  LtnParam *param = add(unit, name, LTN_PARAM_FLOAT, description);
  param->initial.numbers[0] = initial;
  param->min[0] = min;
  param->max[0] = max;
  param->pixels = TRUE;
}

static void add_color(LtnUnit *unit, const char *name, double gray, double alpha,
                      const char *description) {
  add(unit, name, LTN_PARAM_COLOR, description)->initial = (LtnValue){{gray, gray, gray, alpha}};
}

static void add_text(LtnUnit *unit, const char *name, const char *initial,
                     const char *description) {
  LtnParam *param = add(unit, name, LTN_PARAM_TEXT, description);
  g_free(param->initial.text);
  param->initial.text = g_strdup(initial);
}

static LtnUnit *text(void) {
  LtnUnit *unit = new_unit(LTN_UNIT_SOURCE, NULL, "out",
                           "Draws text in a frame that just holds it. Use `place` to lay it on a "
                           "picture.");
  add_text(unit, "text", "Text", "What to draw, exactly as it is written.");
  add_text(unit, "font", "Sans", "A family, and then any styles: Serif Bold Italic.");
  add_length(unit, "size", 64, 1, 2000, "The font's size.");
  add_color(unit, "color", 1, 1, "The color of the letters.");
  add_menu(unit, "align", "center left right", "How lines stand against each other.");
  add_length(unit, "width", 0, 0, LTN_MAX_TEXT_SIDE, "Above 0, longer lines are wrapped.");
  add_length(unit, "outline", 0, 0, 200, "The width of a line around the letters.");
  add_color(unit, "outline_color", 0, 1, "The color of that line.");
  add_length(unit, "padding", 16, 0, 2000, "The space around the text.");
  add_color(unit, "background", 0, 0, "The color behind it.");
  return unit;
}

static LtnUnit *file_sink(void) {
  LtnUnit *unit = new_unit(LTN_UNIT_SINK, "in", NULL, "Writes a video, a picture or an array.");
  add(unit, "path", LTN_PARAM_PATH,
      "The file to write, whose extension picks the format, or - for Y4M on standard output.");
  add_menu(unit, "codec", "auto h264 hevc av1 vp9 prores ffv1",
           "The video codec; by default H.264, or VP9 in WebM.");
  LtnParam *quality =
      add(unit, "quality", LTN_PARAM_FLOAT, "From 0, the smallest file, to 100, the best picture.");
  quality->min[0] = 0;
  quality->max[0] = 100;
  quality->initial.numbers[0] = 75;
  add(unit, "hardware", LTN_PARAM_BOOL,
      "Encode H.264 or HEVC on a GPU, if one can. The file is larger for its quality.");
  add_numbers(unit, "depth", (const int[]){8, 10, 12, 16, 32, 0},
              "Bits a sample; by default the source's, as far as the format allows.");
  add_numbers(unit, "channels", (const int[]){1, 2, 3, 4, 0},
              "The channels to write; by default the wire's. For video, 4 asks for alpha.");
  add_menu(unit, "dtype", "auto float32 float64 uint8 int8 uint16 int16 uint32 int32 int64",
           "The number type of an array.");
  add_bounded(unit, "sample_rate", LTN_PARAM_INT, LTN_MAX_SAMPLE_RATE,
              "Samples a second of a WAV file; 0 is the source's.");
  return unit;
}

static LtnUnit *camera(void) {
  LtnUnit *unit = new_unit(LTN_UNIT_SOURCE, NULL, "out", "Captures a webcam, live.");
  add(unit, "device", LTN_PARAM_TEXT, "A name from `lateen devices`; by default the first camera.");
  add_bounded(unit, "width", LTN_PARAM_INT, LTN_MAX_SIDE, "The width wanted; 0 is the flow's.");
  add_bounded(unit, "height", LTN_PARAM_INT, LTN_MAX_SIDE, "The height wanted; 0 is the flow's.");
  add_bounded(unit, "rate", LTN_PARAM_FLOAT, LTN_MAX_CAMERA_RATE,
              "The frames a second wanted; 0 is the flow's.");
  return unit;
}

static LtnUnit *camera_sink(void) {
  LtnUnit *unit = new_unit(LTN_UNIT_SINK, "in", NULL,
                           "Publishes a virtual camera, which other programs can use as a webcam.");
  add(unit, "device", LTN_PARAM_TEXT,
      "Its name in PipeWire, by default Lateen, or the path of a v4l2loopback device.");
  return unit;
}

static LtnUnit *viewer(void) {
  return new_unit(LTN_UNIT_VIEWER, "in", NULL, "Shows its input in the editor.");
}

static LtnUnit *delay(void) {
  LtnUnit *unit = new_unit(LTN_UNIT_DELAY, "in", "out",
                           "Gives its input from the frame before, and so closes a feedback loop.");
  ltn_unit_add_input(unit, "initial");
  unit->delays = TRUE;
  return unit;
}

static LtnUnit *reduce(void) {
  LtnUnit *unit = new_unit(LTN_UNIT_REDUCE, "in", "out", "Folds a whole stream into one still.");
  add_text(unit, "op", "sum", "sum, mean, min, max, or the path of an associative two-input unit.");
  return unit;
}

static LtnUnit *input(void) {
  return new_unit(LTN_UNIT_INPUT, NULL, "out", "An input port of a flow that is used as a node.");
}

static LtnUnit *output(void) {
  return new_unit(LTN_UNIT_OUTPUT, "in", NULL, "An output port of a flow that is used as a node.");
}

static const struct {
  const char *name;
  LtnUnit *(*describe)(void);
} builtins[] = {
    {"file-source", file_source},
    {"text", text},
    {"file-sink", file_sink},
    {"camera", camera},
    {"camera-sink", camera_sink},
    {"viewer", viewer},
    {"delay", delay},
    {"reduce", reduce},
    {"input", input},
    {"output", output},
};

static const char *names[G_N_ELEMENTS(builtins) + 1];
static LtnUnit *units[G_N_ELEMENTS(builtins)];

const char *const *ltn_builtin_names(void) {
  static gsize ready;
  if (g_once_init_enter(&ready)) {
    for (guint i = 0; i < G_N_ELEMENTS(builtins); i++) {
      names[i] = builtins[i].name;
      units[i] = builtins[i].describe();
    }
    g_once_init_leave(&ready, 1);
  }
  return names;
}

LtnUnit *ltn_builtin_unit(const char *type) {
  const char *const *known = ltn_builtin_names();
  for (guint i = 0; known[i]; i++)
    if (g_strcmp0(known[i], type) == 0)
      return units[i];
  return NULL;
}

static gpointer describe_sound(gpointer unused) {
  LtnUnit *unit = new_unit(LTN_UNIT_SOURCE, NULL, "out", NULL);
  add(unit, "spectrum", LTN_PARAM_BOOL, NULL);
  LtnParam *width = add(unit, "width", LTN_PARAM_INT, NULL);
  width->initial.numbers[0] = 1024;
  width->min[0] = 1;
  width->max[0] = LTN_MAX_SIDE;
  return unit;
}

LtnUnit *ltn_builtin_sound(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, describe_sound, NULL);
}

static LtnUnit *closed_reduce(void) {
  LtnUnit *unit = reduce();
  ltn_unit_add_input(unit, "combined");
  return unit;
}

static void add_rounds(LtnUnit *unit, const char *name) {
  LtnParam *param = add(unit, name, LTN_PARAM_INT, NULL);
  param->initial.numbers[0] = param->min[0] = 1;
  param->max[0] = LTN_MAX_ROUNDS;
}

static LtnUnit *repeat(void) {
  LtnUnit *unit = ltn_unit_new(LTN_UNIT_REPEAT, NULL);
  for (char name[] = "out0"; name[3] < '0' + LTN_MAX_UNIT_OUTPUTS; name[3]++) {
    ltn_unit_add_input(unit, name);
    ltn_unit_add_output(unit, name);
  }
  ltn_unit_add_input(unit, "until");
  add_rounds(unit, "count");
  add_rounds(unit, "check");
  return unit;
}

static LtnUnit *carry(void) {
  LtnUnit *unit = new_unit(LTN_UNIT_CARRY, "in", "out", NULL);
  ((LtnPort *)unit->inputs->pdata[0])->unread = TRUE;
  add_bounded(unit, "port", LTN_PARAM_INT, LTN_MAX_UNIT_OUTPUTS - 1, NULL);
  return unit;
}

static LtnUnit *constant(void) {
  LtnUnit *unit = new_unit(LTN_UNIT_CONSTANT, NULL, "out", NULL);
  add(unit, "values", LTN_PARAM_ARRAY, NULL);
  add_bounded(unit, "number", LTN_PARAM_INT, LTN_NUMBER_UINT, NULL);
  return unit;
}

LtnUnit *ltn_builtin_closed_unit(const char *type) {
  static struct {
    const char *type;
    LtnUnit *(*describe)(void);
    LtnUnit *unit;
  } closed[] = {{LTN_REDUCE_TYPE, closed_reduce},
                /* Whoever reads a closed flow looks at the second input of every reduce. */
                {"reduce", closed_reduce},
                {LTN_REPEAT_TYPE, repeat},
                {LTN_CARRY_TYPE, carry},
                {LTN_CONSTANT_TYPE, constant}};
  static gsize ready;
  if (g_once_init_enter(&ready)) {
    for (guint i = 0; i < G_N_ELEMENTS(closed); i++)
      closed[i].unit = closed[i].describe();
    g_once_init_leave(&ready, 1);
  }
  for (guint i = 0; i < G_N_ELEMENTS(closed); i++)
    if (g_strcmp0(closed[i].type, type) == 0)
      return closed[i].unit;
  return g_strcmp0(type, LTN_SOUND_TYPE) == 0 ? ltn_builtin_sound() : NULL;
}

gboolean ltn_builtin_is_operation(const char *op) {
  return g_strv_contains((const char *const[]){"sum", "mean", "min", "max", NULL}, op);
}
