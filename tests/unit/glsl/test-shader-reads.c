/* What the analysis says that a pass reads and needs. */
#include "driver.h"

#include <math.h>

#define HEADER                                                                                     \
  "/*{\"INPUTS\": [{\"NAME\": \"a\", \"TYPE\": \"image\"}, {\"NAME\": \"b\", \"TYPE\": "           \
  "\"image\"}], \"PASSES\": [{\"TARGET\": \"t\"}, {}]}*/\n"
#define UV "vec2 uv = isf_FragNormCoord; "
#define READ " IMG_NORM_PIXEL(a, uv);"
#define FAR " IMG_PIXEL(a, vec2(0));"

/* What comes before main(), and its body. */
typedef const char *Code[2];

static const Code own[] = {
    {"", "IMG_THIS_PIXEL(a); IMG_THIS_NORM_PIXEL(a); IMG_SIZE(a); textureSize(a, 0);"},
    {"", "IMG_PIXEL(a, gl_FragCoord.xy); texture2D(a, (gl_FragCoord.st / RENDERSIZE.xy));"},
    {"", "IMG_PIXEL(a, RENDERSIZE * vec2(vv_FragNormCoord[0], isf_FragNormCoord.y));"},
    {"", "texelFetch(a, ivec2(gl_FragCoord), 0); textureLod(a, isf_FragNormCoord, 0.0);"},
    {"", "vec2 uv = gl_FragCoord.xy / IMG_SIZE(a);" READ},
    {"", UV "vec2 copy = uv; copy.x++; { vec2 uv; uv *= 2.; }" READ},
    {UV, READ},
    {"void f(float x, vec2 uv) {" READ "}", UV "f(1., uv); f(2., uv.xy);"},
    {"void f(out vec2 o, vec2 i) { o = i; }", UV "vec2 o; f(o, uv);" READ},
    {"", UV "if (PASSINDEX == 1) uv.x += 1.;" READ},
    {"void unused() {" FAR "}", UV READ},
};

static const Code anywhere[] = {
    {"", "IMG_NORM_PIXEL(a, isf_FragNormCoord.yx);"},
    {"", "IMG_NORM_PIXEL(a, gl_FragCoord.xy);"},
    {"", "IMG_PIXEL(a, isf_FragNormCoord);"},
    {"", "IMG_PIXEL(a, gl_FragCoord.xy + 1.);"},
    {"", "IMG_PIXEL(a, vec2(ivec2(gl_FragCoord.xy)));"},
    {"", "IMG_PIXEL(a, vec2(gl_FragCoord.x));"},
    {"", "vec2 uv = gl_FragCoord.xy / RENDERSIZE.y;" READ},
    {"", "vec2 uv = gl_FragCoord.xy / IMG_SIZE(b);" READ},
    {"", "vec2 RENDERSIZE = vec2(2), uv = gl_FragCoord.xy / RENDERSIZE;" READ},
    {"", UV "for (int i; i < 2; i++) {" READ "uv.x += .1; }"},
    {"", UV "(uv)[0] = 0.;" READ},
    {"", UV "++(uv.x);" READ},
    {"", UV "uv.yx.x--;" READ},
    {"", UV "modf(1.5, uv.x);" READ},
    {"", UV "float x; IMG_NORM_PIXEL(a, vec3(uv, x++).xy);"},
    {"", UV "textureOffset(a, uv, ivec2(1));"},
    {"void f(float x, inout float y) { y = x; }", UV "f(1., (uv).y);" READ},
    {UV "void f() { uv = vec2(0); }", "f();" READ},
    {"void f(vec2 uv) {" READ "}", UV "f(uv); f(uv * 2.);"},
    {"void f(vec2 uv) { uv /= 2.;" READ "}", UV "f(uv);"},
    {"void f(vec2 uv) {" READ "} void f(float x) { f(vec2(x)); }", UV "f(uv); f(1.);"},
    {"void f(sampler2D s) { texture(s, vec2(0)); }", "f(a);"},
    {"vec4 g = IMG_PIXEL(a, vec2(0));", ""},
    {"", "if (PASSINDEX == 1 || TIME > 0.)" FAR},
    {"", "if (PASSINDEX == 0) if (TIME > 0.) return; else {}" FAR},
    {"", "if (TIME > 0.) {} else if (PASSINDEX == 0) return;" FAR},
    {"", "switch (PASSINDEX) { case 1: return; case 0:" FAR "}"},
    {"", "int PASSINDEX = 1; if (PASSINDEX == 1)" FAR},
    {"", "if (0.1 + 0.2 == 0.3)" FAR},
    {"", "if (2147483647 + 1 < 0)" FAR},
};

static const Code never[] = {
    {"", "IMG_SIZE(a); vec4 a; _a_imgRect;"},
    {"", "if (PASSINDEX == 1) {" FAR "} else if (PASSINDEX < 1) {} else" FAR},
    {"", "if (TIME > 0. && PASSINDEX != 0)" FAR},
    {"", "if (PASSINDEX == 0) { if (TIME > 0.) {} return; }" FAR},
    {"", "if (PASSINDEX == 1) if (TIME > 0.) {} else" FAR},
    {"const int BLUR = 1; void f() {" FAR "}", "if (PASSINDEX == BLUR) f();"},
};

static LtnShader *parse_code(const char *before, const char *body) {
  g_autofree char *text = g_strdup_printf(HEADER "%s void main() { %s }", before, body);
  return parse(text);
}

static void check_all(const Code *codes, guint count, LtnRead wanted) {
  for (guint i = 0; i < count; i++) {
    g_autoptr(LtnShader) shader = parse_code(codes[i][0], codes[i][1]);
    g_test_message("%s %s", codes[i][0], codes[i][1]);
    g_assert_cmpint(ltn_shader_pass(shader, 0)->reads[0], ==, wanted);
    g_assert_cmpint(ltn_shader_pass(shader, 0)->reads[1], ==, LTN_READ_NEVER);
    g_autoptr(LtnProblems) problems = compile(shader, 0, 2, NULL);
    g_assert_no_error((GError *)(problems->len ? problems->pdata[0] : NULL));
  }
}

static void test_reads(void) {
  check_all(own, G_N_ELEMENTS(own), LTN_READ_OWN_PIXEL);
  check_all(anywhere, G_N_ELEMENTS(anywhere), LTN_READ_ANYWHERE);
  check_all(never, G_N_ELEMENTS(never), LTN_READ_NEVER);
}

static void test_proofs(void) {
  static const struct {
    Code code;
    LtnProof proof;
  } cases[] = {
      {{"", "IMG_THIS_PIXEL(a);" UV READ}, {0, TRUE}},
      {{"", "IMG_THIS_PIXEL(a); IMG_PIXEL(a, gl_FragCoord.xy);"}, {0}},
      {{"", "IMG_PIXEL(a, gl_FragCoord.xy - vec2(1., -2.) * 3. + .5);"}, {6.5F}},
      {{"", "texelFetch(a, ivec2(gl_FragCoord.xy + .5) + ivec2(0, 1), 0);"}, {2}},
      {{"", "vec2 d = 1. / RENDERSIZE, uv = isf_FragNormCoord + vec2(0., -2. * d.y);" READ},
       {2, TRUE}},
      {{"", "vec2 uv = (1. + gl_FragCoord.xy) / IMG_SIZE(a);" READ}, {1}},
      {{"void f(float x) { IMG_PIXEL(a, gl_FragCoord.xy + x); }", "f(0.); f(-4.); f(1.);"}, {4}},
      {{"const int N = 5;", "for (int i = -2; i <= N; ++i) IMG_PIXEL(a, gl_FragCoord.xy + i);"},
       {5}},
      {{"", "for (int i = 0; i < 2; i--) IMG_PIXEL(a, gl_FragCoord.xy + i);"}, {INFINITY}},
      {{"", "for (int i = 0; i < 2; i++) { i += 9; IMG_PIXEL(a, gl_FragCoord.xy + i); }"},
       {INFINITY}},
      {{"", "for (int i = 0; i < 2 || TIME > 0.; i++) IMG_PIXEL(a, gl_FragCoord.xy + i);"},
       {INFINITY}},
      {{"", "IMG_PIXEL(a, 9. - gl_FragCoord.xy);"}, {INFINITY}},
      {{"", "IMG_PIXEL(a, -gl_FragCoord.xy);"}, {INFINITY}},
      {{"", "IMG_PIXEL(a, gl_FragCoord.xy + 1. / .01);"}, {INFINITY}},
      {{"", "IMG_PIXEL(a, gl_FragCoord.xy + TIME);"}, {INFINITY}},
      {{"", "IMG_PIXEL(a, gl_FragCoord.xy + gl_FragCoord.xy);"}, {INFINITY}},
      {{"", "vec2 uv = isf_FragNormCoord + .1;" READ}, {INFINITY}},
      {{"", "vec2 uv = isf_FragNormCoord + 1. / RENDERSIZE.yx;" READ}, {INFINITY}},
      {{"", UV READ "textureOffset(a, uv, ivec2(1));"}, {INFINITY, .escapes = TRUE}},
  };
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(LtnShader) shader = parse_code(cases[i].code[0], cases[i].code[1]);
    LtnProof proof = ltn_shader_pass(shader, 0)->proofs[0];
    g_test_message("%s %s", cases[i].code[0], cases[i].code[1]);
    g_assert_cmpfloat(proof.pixels, ==, cases[i].proof.pixels);
    g_assert_cmpint(proof.stretches, ==, cases[i].proof.stretches);
    g_assert_cmpint(proof.escapes, ==, cases[i].proof.escapes);
  }
}

#define AT(place) "IMG_PIXEL(a, " place ");"
#define TAP "void tap(float x) { IMG_PIXEL(a, gl_FragCoord.xy + x); }"
#define FOUR(name, call) "void " name "() { " call call call call " }"

static void test_grids(void) {
  static const struct {
    Code code;
    LtnGrid grid;
  } cases[] = {
      {{"", UV "vec2 d = 1. / IMG_SIZE(a); texture(a, d * vec2(1, -2) + uv); IMG_THIS_PIXEL(a);"},
       LTN_GRID_SHIFTED},
      {{"", AT("vec2(gl_FragCoord.x - 1., (gl_FragCoord.y + 2.))")}, LTN_GRID_SHIFTED},
      {{TAP, "tap(1.); tap(-floor(RENDERSIZE.x / 9.));"}, LTN_GRID_SHIFTED},
      {{TAP FOUR("f", "tap(1.);") FOUR("g", "f();"), "g(); g();"}, LTN_GRID_SHIFTED},
      {{"", AT("(gl_FragCoord.xy - 2.) * 4. + 1.") AT("gl_FragCoord.xy + 1.")}, LTN_GRID_SCALED},
      {{"", AT("RENDERSIZE - gl_FragCoord.xy")}, LTN_GRID_SCALED},
      {{TAP FOUR("f", "tap(1.);") FOUR("g", "f();"), "g(); g(); tap(1.);"}},
      {{TAP, "tap(1.); tap(TIME);"}},
      {{TAP, "for (float x = 0.; x < 2.; x++) tap(x);"}},
      {{"", "float x = 1.;" AT("gl_FragCoord.xy + x++")}},
      {{"", AT("gl_FragCoord.yx + 1.")}},
      {{"", AT("vec2(gl_FragCoord.x) + 1.")}},
      {{"", AT("gl_FragCoord.xy * gl_FragCoord.xy")}},
      {{"", AT("gl_FragCoord.xy + gl_FragCoord.y")}},
      {{"", AT("1. / gl_FragCoord.xy")}},
      {{"", "mat2 m = mat2(0, 1, 1, 0);" AT("gl_FragCoord.xy * m")}},
      {{"", AT("floor(gl_FragCoord.xy / 4.)")}},
      {{"", AT("gl_FragCoord.xy + 1.") FAR}},
      {{"void f(sampler2D s) {}", AT("gl_FragCoord.xy + 1.") "f(a);"}},
  };
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(LtnShader) shader = parse_code(cases[i].code[0], cases[i].code[1]);
    g_test_message("%s %s", cases[i].code[0], cases[i].code[1]);
    g_assert_cmpint(ltn_shader_pass(shader, 0)->grids[0], ==, cases[i].grid);
  }
}

static void test_needs(void) {
  g_autoptr(LtnShader) shader = parse_code(
      "", "if (PASSINDEX == 0) { fwidth(TIME); } else { while (false) IMG_THIS_PIXEL(t); }");
  const LtnShaderPass *first = ltn_shader_pass(shader, 0), *second = ltn_shader_pass(shader, 1);
  g_assert_true(first->needs_fragments && !first->loops && first->reads[2] == LTN_READ_NEVER);
  g_assert_true(!second->needs_fragments && second->loops &&
                second->reads[2] == LTN_READ_OWN_PIXEL);
  g_autoptr(LtnShader) biased = parse_code("", UV "IMG_NORM_PIXEL(a, uv, 1.);");
  g_assert_true(ltn_shader_pass(biased, 0)->needs_fragments);
}

static void test_weight(void) {
  static const char ten[] = "void f() { 1 + 2 + 3 + 4; }";
  g_autoptr(LtnShader) once = parse_code(ten, "f();");
  g_autoptr(LtnShader) twice = parse_code(ten, "f(); f();");
  g_assert_cmpuint(ltn_shader_pass(twice, 0)->weight - ltn_shader_pass(once, 0)->weight, ==, 9 + 3);
}

static void test_vertex(void) {
  static const char text[] = HEADER "void main() { IMG_THIS_PIXEL(a); }";
  static const char *const usual[] = {"dir/unit.vs", "void main() { isf_vertShaderInit(); }", NULL};
  static const char *const real[] = {"dir/unit.vs",
                                     "void main() { gl_Position *= IMG_THIS_PIXEL(b); }", NULL};
  g_autoptr(LtnShader) plain = parse_with(text, usual, NULL);
  g_assert_false(ltn_shader_has_vertex(plain));
  g_autoptr(LtnShader) moved = parse_with(text, real, NULL);
  const LtnShaderPass *pass = ltn_shader_pass(moved, 0);
  g_assert_true(ltn_shader_has_vertex(moved) && pass->needs_fragments);
  g_assert_true(pass->reads[0] == LTN_READ_ANYWHERE && pass->reads[1] == LTN_READ_ANYWHERE);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/reads/kinds", test_reads);
  g_test_add_func("/reads/proofs", test_proofs);
  g_test_add_func("/reads/grids", test_grids);
  g_test_add_func("/reads/needs", test_needs);
  g_test_add_func("/reads/weight", test_weight);
  g_test_add_func("/reads/vertex", test_vertex);
  return g_test_run();
}
