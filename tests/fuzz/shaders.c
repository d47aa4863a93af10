/* Shaders, their headers and their size formulas, from their text to a program's. */
#include "targets.h"

#include "ltn-shader.h"

static char *read_file(const char *name, gpointer data, GError **error) {
  return files_read(name, error);
}

static void write_stage(const LtnInstance *instance, LtnStage stage) {
  g_autoptr(LtnCode) code = ltn_code_new();
  ltn_shader_write_prelude(code, stage, 330, instance, 1);
  ltn_shader_write(code, stage, instance);
  g_assert_nonnull(strstr(ltn_code_text(code), "#version 330"));
}

static void write_pass(const LtnShader *shader, guint pass, gboolean fused) {
  guint images = ltn_shader_count_images(shader);
  g_autofree gboolean *by_value = g_new0(gboolean, images + 1);
  for (guint i = 0; i < images; i++)
    by_value[i] = fused && ltn_shader_pass(shader, pass)->reads[i] == LTN_READ_OWN_PIXEL;
  LtnInstance instance = {.shader = shader, .pass = pass, .by_value = by_value};
  write_stage(&instance, LTN_STAGE_FRAGMENT);
  if (ltn_shader_has_vertex(shader))
    write_stage(&instance, LTN_STAGE_VERTEX);
}

static void expect_size(gboolean found, const LtnSize *size, GError **error) {
  if (expect_outcome(found, *error))
    g_assert_true(ltn_size_check(size->width, size->height, NULL));
  g_clear_error(error);
}

static void find_sizes(const LtnShader *shader, LtnSize given) {
  g_auto(LtnSettings) settings = {0};
  ltn_settings_init(&settings, ltn_shader_unit(shader));
  g_autofree LtnSize *inputs = g_new(LtnSize, settings.unit->inputs->len + 1);
  for (guint i = 0; i < settings.unit->inputs->len; i++)
    inputs[i] = given;
  LtnSizeScope scope = {.size = given, .inputs = inputs, .values = settings.values};
  g_autoptr(GError) error = NULL;
  LtnSize size = given;
  expect_size(ltn_shader_output_size(shader, &scope, &size, &error), &size, &error);
  for (guint pass = 0; pass < ltn_shader_count_passes(shader); pass++)
    expect_size(ltn_shader_pass_size(shader, pass, &scope, &size, &error), &size, &error);
  ltn_shader_output_length(shader, &scope, &(int){0}, NULL);
  ltn_shader_output_aspect(shader, &scope, &(LtnRatio){1, 1}, NULL);
  ltn_shader_check_demands(shader, &scope, NULL);
}

static void try_shader(const char *text) {
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnShader) shader = ltn_shader_parse("unit.fs", text, read_file, NULL, &error);
  if (!expect_outcome(shader != NULL, error))
    return;
  find_sizes(shader, (LtnSize){640, 360});
  write_pass(shader, 0, FALSE);
  write_pass(shader, ltn_shader_count_passes(shader) - 1, TRUE);
}

void fuzz_glsl(const char *data, gsize size) {
  try_shader(files_set(data));
}

void fuzz_header(const char *data, gsize size) {
  g_autofree char *text = g_strconcat("/*", files_set(data), "*/\nvoid main() {}\n", NULL);
  try_shader(text);
}

/* Each line is a formula, and they fill these places in turn. */
void fuzz_formula(const char *data, gsize size) {
  static const char *const before[] = {
      "\"X_SIZE\": {\"WIDTH\": ",
      ", \"HEIGHT\": ",
      ", \"LENGTH\": ",
      ", \"TURNED\": ",
      "}, \"PASSES\": [{\"TARGET\": \"first\", \"WIDTH\": ",
  };
  g_auto(GStrv) lines = g_strsplit(files_set(data), "\n", G_N_ELEMENTS(before));
  g_autoptr(GString) text =
      g_string_new("/*{\"INPUTS\": [{\"NAME\": \"inputImage\", \"TYPE\": \"image\"},"
                   "{\"NAME\": \"factor\", \"TYPE\": \"float\", \"DEFAULT\": 2.5},"
                   "{\"NAME\": \"count\", \"TYPE\": \"long\", \"DEFAULT\": 3},"
                   "{\"NAME\": \"size\", \"TYPE\": \"point2D\", \"DEFAULT\": [0, 65536]}], ");
  for (guint i = 0; i < G_N_ELEMENTS(before); i++) {
    g_string_append(text, before[i]);
    ltn_json_append_string(text, i < g_strv_length(lines) ? lines[i] : "");
  }
  g_string_append(text, "}, {}]}*/\nvoid main() {}\n");
  try_shader(text->str);
}
