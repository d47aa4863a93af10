/* The descriptions that headers and declarations give, and size formulas. */
#include "driver.h"

/* Single quotes stand for double ones. */
static LtnShader *parse_header(const char *members) {
  g_autofree char *text = g_strdup_printf("// A credit.\n/* {%s} */ void main() {}", members);
  return parse(g_strdelimit(text, "'", '"'));
}

static void assert_params(const LtnShader *shader, const char *wanted) {
  const LtnUnit *unit = ltn_shader_unit(shader);
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < unit->params->len; i++) {
    const LtnParam *param = ltn_unit_param(unit, i);
    g_autoptr(JsonNode) initial = ltn_param_write(param, &param->initial);
    g_string_append_printf(text, "%s %s ", ltn_param_type_name(param->type), param->name);
    ltn_json_append(text, initial, FALSE);
    g_string_append(text, "; ");
  }
  g_assert_cmpstr(g_strchomp(text->str), ==, wanted);
}

static void assert_images(const LtnShader *shader, const char *wanted) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < ltn_shader_count_images(shader); i++)
    g_string_append_printf(text, "%s ", ltn_shader_image(shader, i)->name);
  g_assert_cmpstr(g_strchomp(text->str), ==, wanted);
}

static void test_params(void) {
  g_autoptr(LtnShader) shader = parse_header(
      "'DESCRIPTION': 'Tests.', 'INPUTS': ["
      "{'NAME': 'f', 'TYPE': 'float', 'MIN': 9, 'MAX': '2', 'LABEL': 'F', 'DESCRIPTION': 'D',"
      " 'X_UNIT': 'pixels'}, {'NAME': 'b', 'TYPE': 'bool', 'DEFAULT': 'true'},"
      "{'NAME': 'e', 'TYPE': 'event'}, {'NAME': 'p', 'TYPE': 'point2D', 'DEFAULT': [1, 2]},"
      "{'NAME': 'c', 'TYPE': 'color', 'DEFAULT': [1, 0.5, 0]},"
      "{'NAME': 'l', 'TYPE': 'long', 'VALUES': [4, 7], 'LABELS': ['x', 'y'], 'DEFAULT': 7},],");
  assert_params(shader, "float f 2; bool b true; event e false; point p [1, 2]; "
                        "color c [1, 0.5, 0, 1]; int l \"y\";");
  const LtnParam *param = ltn_unit_param(ltn_shader_unit(shader), 0);
  g_assert_true(param->min[0] == 2 && param->max[0] == 9 && param->pixels);
  g_assert_cmpstr(param->label, ==, "F");
  g_assert_cmpstr(param->description, ==, "D");
  g_assert_cmpstr(ltn_shader_unit(shader)->description, ==, "Tests.");
}

static void test_images(void) {
  g_autoptr(LtnShader) shader = parse_header(
      "'PASSES': [{'TARGET': 'old'}, {'TARGET': 't', 'FLOAT': 'true', 'X_WRAP': 'repeat'}, {}],"
      "'PERSISTENT_BUFFERS': ['old'], 'IMPORTED': {'logo': {'PATH': 'logo.png'}},"
      "'INPUTS': [{'NAME': 'fft', 'TYPE': 'audioFFT', 'MAX': 16},"
      " {'NAME': 'a', 'TYPE': 'image', 'X_FILTER': 'nearest', 'X_WRAP': 'zero'}],"
      "'X_OUTPUTS': [{'NAME': 'mask', 'CHANNELS': 1}, {'NAME': 'out', 'CHANNELS': 2}]");
  const LtnUnit *unit = ltn_shader_unit(shader);
  assert_images(shader, "a fft logo old t");
  g_assert_true(unit->inputs->len == 3 && ltn_unit_count_wired(unit) == 1);
  g_assert_true(ltn_unit_input(unit, 1)->supply == LTN_SUPPLY_AUDIO_FFT);
  g_assert_cmpuint(ltn_unit_input(unit, 1)->channels, ==, 16);
  g_assert_cmpstr(ltn_unit_input(unit, 2)->path, ==, "logo.png");
  g_assert_true(ltn_unit_output(unit, 0)->channels == 2 && ltn_unit_output(unit, 1)->channels == 1);
  const LtnImage *a = ltn_shader_image(shader, 0), *t = ltn_shader_image(shader, 4);
  g_assert_true(a->filter == LTN_FILTER_NEAREST && a->wrap == LTN_WRAP_ZERO);
  g_assert_true(t->is_float && !t->persistent && t->wrap == LTN_WRAP_REPEAT);
  g_assert_true(ltn_shader_image(shader, 3)->persistent);
  g_assert_true(ltn_shader_pass(shader, 1)->target == 4 &&
                ltn_shader_pass(shader, 2)->target == -1);
}

static void test_declarations(void) {
  g_autoptr(LtnShader) plain =
      parse("uniform sampler2D b, a; uniform float u_time, gain = -.5; /* { aside(); } */\n"
            "uniform vec3 backColor; uniform vec4 weights = vec4(2); uniform uint n;\n"
            "void main() {}");
  assert_images(plain, "b a");
  assert_params(plain, "float gain -0.5; color backColor [0, 0, 0, 1]; "
                       "vector weights [2, 2, 2, 2]; int n 0;");
  g_autoptr(LtnShader) transition =
      parse("uniform float width; // = 0.4 ; // a remark\n uniform sampler2D luma;\n"
            "uniform ivec2 a /* = ivec2(4) */, b; // = ivec2(1, 2)\n uniform bool c; // = true\n"
            "vec4 mainImage(vec2 p) { return p.xyxy; } vec4 transition(vec2 p) { return p.xyxy; }");
  assert_images(transition, "startImage endImage luma");
  assert_params(transition,
                "float progress 0; float width 0.4; point a [4, 4]; point b [1, 2]; bool c true;");
  g_autoptr(LtnShader) toy = parse("void mainImage(out vec4 o, vec2 p) { o = iMouse; }");
  assert_images(toy, "iChannel0 iChannel1 iChannel2 iChannel3");
  assert_params(toy, "point iMouse [0, 0]; bool keepAlpha false;");
}

static void test_sizes(void) {
  g_autoptr(LtnShader) shader = parse_header(
      "'INPUTS': [{'NAME': 'a', 'TYPE': 'image'}, {'NAME': 'k', 'TYPE': 'float'},"
      " {'NAME': 'p', 'TYPE': 'point2D'}, {'NAME': 'idle', 'TYPE': 'float'}],"
      "'X_SIZE': {'HEIGHT': '$k > 0 ? $a.height * $p.y : 1'},"
      "'PERSISTENT_BUFFERS': {'old': {'WIDTH': 7}},"
      "'PASSES': [{'WIDTH': '$WIDTH * 0.29', 'HEIGHT': 'clamp(exp2(ceil(log2($HEIGHT))), 1, 999)'},"
      " {'TARGET': 'old', 'HEIGHT': '-3'}, {'WIDTH': '1 / ($k - 2)'}, {'WIDTH': 'pow(10, 9)'}]");
  LtnSizeScope scope = {{100, 50}, (LtnSize[]){{8, 6}}, (LtnValue[]){{{2}}, {{1, 1.5}}, {{0}}}};
  LtnSize size;
  g_assert_true(ltn_shader_output_size(shader, &scope, &size, NULL));
  g_assert_true(size.width == 100 && size.height == 9);
  g_assert_true(ltn_shader_pass_size(shader, 0, &scope, &size, NULL));
  g_assert_true(size.width == 29 && size.height == 64);
  g_assert_true(ltn_shader_pass_size(shader, 1, &scope, &size, NULL));
  g_assert_true(size.width == 7 && size.height == 1);
  for (guint pass = 2; pass < 4; pass++) {
    g_autoptr(GError) error = NULL;
    g_assert_false(ltn_shader_pass_size(shader, pass, &scope, &size, &error));
    g_assert_cmpstr(ltn_error_place(error).file, ==, "dir/unit.fs");
  }
  g_assert_true(ltn_shader_sizes_use(shader, 0) && ltn_shader_sizes_use(shader, 1));
  g_assert_false(ltn_shader_sizes_use(shader, 2));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/header/params", test_params);
  g_test_add_func("/header/images", test_images);
  g_test_add_func("/header/declarations", test_declarations);
  g_test_add_func("/header/sizes", test_sizes);
  return g_test_run();
}
