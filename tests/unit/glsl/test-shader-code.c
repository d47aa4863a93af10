/* Shaders are written twice into a program, and must draw what their text says. */
#include "driver.h"

#define ISF "/*{\"INPUTS\": [{\"NAME\": \"image\", \"TYPE\": \"image\"}]}*/\n"
#define GIVES(value) "\nvoid main() { gl_FragColor = vec4(" value "); }"

typedef struct {
  const char *name;
  const char *text;
  float red;
  const char *files[7];
} Case;

static const Case cases[] = {
    {"macro/arguments", "#define F(a, b) ((a) * (b))\n#define G F" GIVES("G(F(1, 2) + 1, 4)"), 12},
    {"macro/paste",
     "#define J(a, b) a##b\n#define K(a, b) J(a, b)\n#define N 2\n"
     "float xN = 5., x2 = 7.;" GIVES("J(x, N) * 10. + K(x, N) + J(, 0.) + J(0., )"),
     57},
    {"macro/itself", "float x = 2., f = 1.;\n#define x (x + 1.)\n#define f(a) a" GIVES("f(x) + f"),
     4},
    {"macro/line", "\r\n\r#define A \\\r\n __LINE__\n// a comment \\\nthat goes on" GIVES("A"), 7},
    {"macro/undefined", "#define A 1\n#undef A\n#define A /* two\nlines */ 2" GIVES("A"), 2},
    {"if/arithmetic",
     "#if 7 / 2 == 3 && -1 < 0 && (1 << 4 | 010) == 0x18 && !UNSET && (0 ? 0 : ~0)\n"
     "#define A 1\n#endif" GIVES("A"),
     1},
    {"if/branches",
     "#if 0\n#if ( '\n#error no\n#else\n#bad\n#endif\n#elif defined(X_LATEEN) && !defined GL_ES\n"
     "#define A __VERSION__\n#elif 1 / 0\n#else\n#define A 0\n#endif" GIVES("A"),
     330},
    {"directives/late",
     "\xef\xbb\xbf" ISF "#version 120\n#extension GL_MADE_up : require\n#pragma debug(on)\n"
     "#line 50\n#\nprecision mediump float;\xc2\xa0" GIVES("1"),
     1},
    {"include/nested",
     "#include \"lib/a.glsl\"\n#include <./lib/a.glsl>" GIVES("a()"),
     6,
     {"dir/lib/a.glsl", "#pragma once\n#include \"b.glsl\"\nfloat a() { return 2. * b; }",
      "dir/lib/b.glsl", "const float b = 3.;"}},

    {"names/scopes",
     "float x = 1.; float f(float x) { { float x = x * 2.; return x; } }\n"
     "void main() { for (float x = 5.; x < 6.; x++) gl_FragColor += x; gl_FragColor += f(3.) + x; "
     "}",
     12},
    {"names/members",
     "struct S { float x, filter; vec2 S2[2]; }; float x = 2.; S s = S(3., 4., vec2[2](vec2(0), "
     "vec2(5)));" GIVES("s.x * x + s.filter + s.S2[1].x"),
     15},
    {"names/reserved",
     "void main() { float smooth = 1., sample = 2., _a = 3., case; smooth += 1.; case = 1.;\n"
     "gl_FragColor = vec4(smooth + sample + _a + case); }",
     8},
    {"names/builtin-as-variable",
     ISF "void main() { vec4 texture = IMG_NORM_PIXEL(image, vec2(2)) * 0.;\n"
         "float length = length(vec2(3, 4)); gl_FragColor = texture + length * length(2.); }",
     10},
    {"names/overloaded-builtin",
     "vec2 pow(vec2 a, float b) { return pow(a, vec2(b)); } float round(float x) { return 7.; }\n"
     "float max(float a, float b, float c) { return max(a, max(b, c)); }" GIVES(
         "pow(vec2(2), 3.).x + round(0.) + round(vec2(1.2)).x + max(1., 3., 2.)"),
     19},
    {"names/of-the-host",
     ISF "float TIME = 5., ltn_time = 1.; uniform vec2 RENDERSIZE;" GIVES(
         "TIME + ltn_time + RENDERSIZE.y"),
     14},
    {"names/prototype",
     "float f(void); float g() { return f(); } float f() { return 2.; }" GIVES("g()"), 2},

    {"globals/start-afresh",
     "struct A { float x[2]; }; struct B { A a; mat2 m; } b[2]; float n, m = 1.;\n"
     "void main() { n++; m *= 2.; b[1].a.x[1]++; float local; local++;\n"
     "gl_FragColor += n + m + b[1].a.x[1] + local; }",
     5},
    {"globals/not-constant",
     ISF
     "const int N = 2; const float t = TIME * 2.; float a[N], b[] = float[](t, 1., 2.);\n"
     "float[] c = {t, 4.}; const int M = b.length(); float d[M];" GIVES("b[0] + c[1] + d.length()"),
     13},
    {"discard/taken",
     "float f() { for (;;) discard; return 1.; } void main() { gl_FragColor = vec4(1. + f()); }",
     0},
    {"discard/elsewhere",
     "void main() { gl_FragColor = vec4(2); if (gl_FragCoord.x > 2.) discard; else gl_FragColor++; "
     "}",
     3},
    {"statements/all",
     "void main() { int i = 0; do i++; while (i < 2); while (bool go = i < 4) i++;\n"
     "switch (i) { case 4: i += 10; default: i++; break; } gl_FragColor = vec4(i); }",
     15},

    {"images/value", ISF GIVES("IMG_THIS_PIXEL(image).y + IMG_PIXEL(image, gl_FragCoord.xy).x"),
     0.3F},
    {"images/dead",
     ISF "vec4 f(sampler2D s) { return IMG_PIXEL(s, IMG_SIZE(s)) + IMG_THIS_PIXEL(s); }\n"
         "void main() { if (PASSINDEX == 1) gl_FragColor = f(image); else gl_FragColor.x = 2.; }",
     2},
    {"outputs/named",
     "/*{\"X_OUTPUTS\": [{\"NAME\": \"more\"}]}*/ void main() { more.x = 2.; gl_FragData[1] *= 2.; "
     "}",
     4},
    {"outputs/located",
     "layout(location = 1) out float b; layout(location = 0) out vec4 a;\n"
     "void main() { a = vec4(1); b = 2.; }",
     2},

    {"dialect/shadertoy",
     "void mainImage(out vec4 o, vec2 p) { o += p.y * iResolution.y + iTime + iMouse.x; }", 23},
    {"dialect/transition", "vec4 transition(vec2 uv) { return getToColor(uv) + ratio + uv.x; }",
     0.975F},
    {"dialect/gstreamer",
     "varying vec2 v_texcoord; uniform sampler2D tex; uniform float time, width, height;" GIVES(
         "texture2D(tex, v_texcoord).x + time + width * height"),
     35.1F},
    {"dialect/es-300",
     "#version 300 es\nprecision highp float; in vec2 uv; out vec4 color; uniform mat4 m;\n"
     "uniform vec2 u_resolution; void main() { color = m * vec4(uv * u_resolution, 0, 0); }",
     1.5F},
    {"dialect/isf-1", "/*{}*/" GIVES("vv_FragNormCoord.x"), 0.375F},
    {"dialect/vertex",
     ISF "varying float v;" GIVES("v + isf_FragNormCoord.x"),
     3.75F,
     {"dir/unit.vs", "varying float v; float t = TIME;\n"
                     "void main() { vv_vertShaderInit(); v = t; isf_FragNormCoord *= 2.; }"}},
};

static void test_case(gconstpointer data) {
  const Case *tested = data;
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnShader) shader = parse_with(tested->text, tested->files, &error);
  g_assert_no_error(error);
  float pixel[4] = {-1};
  g_autoptr(LtnProblems) problems =
      compile(shader, 0, ltn_shader_has_vertex(shader) ? 1 : 2, pixel);
  g_assert_no_error((GError *)(problems->len ? problems->pdata[0] : NULL));
  g_assert_cmpfloat_with_epsilon(pixel[0], tested->red, 1e-4);
}

static void test_long_chain(void) {
  g_autoptr(GString) text = g_string_new("/*{}*/ void main() {");
  for (int i = 0; i < 1000; i++)
    g_string_append_printf(text, "if (PASSINDEX == %d) gl_FragColor.x = 1.; else\n", i + 1);
  g_string_append(text, "gl_FragColor.x = 2.; }");
  g_autoptr(LtnShader) shader = parse(text->str);
  g_assert_false(ltn_shader_pass(shader, 0)->loops);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *path = g_strconcat("/code/", cases[i].name, NULL);
    g_test_add_data_func(path, &cases[i], test_case);
  }
  g_test_add_func("/code/long-chain-of-branches", test_long_chain);
  return g_test_run();
}
