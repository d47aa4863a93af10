/* Mistakes are told at the user's file and line, and no text crashes or hangs the front end. */
#include "driver.h"

#define MAIN "\nvoid main() {}"
#define INPUT(item) "/*{\"INPUTS\": [\n{\"NAME\": \"a\", \"TYPE\": \"image\"},\n" item "]}*/"

typedef struct {
  const char *text;
  const char *message; /* A pattern. */
  const char *files[3];
} Case;

static const Case refused[] = {
    {"", "dir/unit.fs:1: the shader defines no main()*"},
    {"void main();\nfloat x;", "dir/unit.fs:2: the shader defines no main()*"},
    {"\nvoid main() {\n if (true) {\n}", "dir/unit.fs:2: this '{' is never closed"},
    {"void main() {\n}\n}", "dir/unit.fs:3: this '}' closes nothing"},
    {"void main() {\n f((1);\n}",
     "dir/unit.fs:2: the '(' of line 2 is closed by the '}' of line 3"},
    {"void main() {\n float a = 1.\n float b;\n}", "dir/unit.fs:2: expected ';' before 'float'"},
    {MAIN "\nfloat a", "dir/unit.fs:3: expected ';' after 'a'"},
    {"\n/* open" MAIN, "dir/unit.fs:2: this comment is never closed"},
    {"\nfloat a = 1. \xe2\x88\x92 2.;" MAIN, "dir/unit.fs:2: '\xe2\x88\x92' cannot stand here*"},
    {"\n#error too  old" MAIN, "dir/unit.fs:2: #error too old"},
    {"\n#ifdef A" MAIN, "dir/unit.fs:2: #if has no #endif"},
    {"#if 1\n#else\n#else\n#endif" MAIN, "dir/unit.fs:3: #else comes after #else"},
    {"#if 1 / 0\n#endif" MAIN, "dir/unit.fs:1: *divides by zero*"},
    {"#defin A" MAIN, "dir/unit.fs:1: unknown directive #defin"},
    {"#define F(a, b) a\nF(1)" MAIN, "dir/unit.fs:2: the macro 'F' takes 2 arguments, not 1"},
    {"\n#include \"no.glsl\"" MAIN, "dir/unit.fs:2: cannot include 'dir/no.glsl': no such file"},
    {"#include \"a\"" MAIN, "dir/a:2: *nested more than 32 deep*", {"dir/a", "\n#include \"a\""}},
    {"/*{\n\"A\": 1\n\"B\": 2}*/" MAIN, "dir/unit.fs:3: not valid JSON*"},
    {INPUT("{\"NAME\": \"a\", \"TYPE\": \"float\"}") MAIN, "dir/unit.fs:3: duplicate name 'a'"},
    {INPUT("{\"NAME\": \"b\", \"TYPE\": \"flaot\"}") MAIN, "dir/unit.fs:3: *did you mean 'float'?"},
    {INPUT("{\"NAME\": \"b\", \"TYPE\": \"image\", \"X_WARP\": \"zero\"}") MAIN,
     "dir/unit.fs:3: unknown key 'X_WARP'; did you mean 'X_WRAP'?"},
    {INPUT("{\"NAME\": \"b\", \"TYPE\": \"image\", \"X_WRAP\": \"mirrow\"}") MAIN,
     "dir/unit.fs:3: *did you mean 'mirror'?"},
    {"/*{\n\"X_OUTPUT\": []}*/" MAIN, "dir/unit.fs:2: *did you mean 'X_OUTPUTS'?"},
    {"/*{\"X_OUTPUTS\": [{\"NAME\": \"a\", \"CHANNELS\": 5}]}*/" MAIN, "*1, 2, 3 or 4 CHANNELS"},
    {"/*{\n\"X_SIZE\": {\"WIDTH\": \"$WIDHT\"}}*/" MAIN, "dir/unit.fs:2: *did you mean 'WIDTH'?"},
    {"/*{\"PASSES\": [{\"HEIGHT\": \"flor(2)\"}]}*/" MAIN, "*HEIGHT*did you mean 'floor'?"},
    {INPUT("") "\nvoid main() { IMG_PIXEL(b, vec2(0)); }",
     "dir/unit.fs:4: IMG_PIXEL needs an image*"},
    {INPUT("") "\nvoid main() { IMG_PIXEL(a); }", "dir/unit.fs:4: *and a position"},
    {"void main() { gl_FragData[1].x = 1.; }",
     "dir/unit.fs:1: gl_FragData takes a number below 1*"},
    {"/*{}*/\nvarying vec2 left;\nvoid main() { left; }",
     "dir/unit.fs:2: nothing sets 'left'*.vs*"},
    {"uniform samplerCube sky;\nvoid main() { sky; }", "dir/unit.fs:1: 'sky' cannot be a port*"},
    {"/*{}*/" MAIN, "dir/unit.vs:2: this '(' *", {"dir/unit.vs", "\nvoid main("}},
};

static const Case miscompiled[] = {
    {"#define A(x) (x + lost)\nvoid main() {\n gl_FragColor.x =\n A(1.);\n}",
     "dir/unit.fs:4: node 'first': 'lost' undeclared"},
    {"#include \"a\"" MAIN,
     "dir/a:3: node 'first': '_twice' redeclared",
     {"dir/a", "void unused() {\nint _twice;\nint _twice; }"}},
    {"float f(float x) { return x; }\n\nfloat g = f(vec2(1));" MAIN,
     "dir/unit.fs:3: node 'first': no matching function for call to 'f(vec2)'"},
    {"/*{}*/ void main() {\nTIME = 1.; }", "dir/unit.fs:2: node 'first': *read-only*'TIME'"},
    {"void main() {\nltn_norm.x = 1.; }", "dir/unit.fs:2: node 'first': 'ltn_norm' undeclared"},
    {"\nvoid mainImage(vec2 p) {}", "dir/unit.fs:2: node 'first': *'mainImage(vec4, vec2)'"},
    {"void f();\nvoid main() { f(); }", "dir/unit.fs: node '*': unresolved reference*'f'"},
};

static void assert_matches(const GError *error, const char *pattern) {
  g_assert_nonnull(error);
  if (!g_pattern_match_simple(pattern, error->message))
    g_assert_cmpstr(error->message, ==, pattern);
}

static void test_refused(void) {
  for (guint i = 0; i < G_N_ELEMENTS(refused); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_null(parse_with(refused[i].text, refused[i].files, &error));
    assert_matches(error, refused[i].message);
  }
}

static void test_miscompiled(void) {
  for (guint i = 0; i < G_N_ELEMENTS(miscompiled); i++) {
    g_autoptr(LtnShader) shader = parse_with(miscompiled[i].text, miscompiled[i].files, NULL);
    g_autoptr(LtnProblems) problems = compile(shader, 0, 2, NULL);
    g_assert_cmpuint(problems->len, >, 0);
    assert_matches(problems->pdata[0], miscompiled[i].message);
  }
}

static void test_logs(void) {
  static const char *const logs[][2] = {
      {"0:2(14): warning: unused\n0:2(5): error: `ltn1_x' undeclared\n0:2(6): error: more\n",
       "b.fs:7: node 'two': 'x' undeclared"},
      {"0(2) : error C1008: undefined variable \"ltn1U_x\"\n",
       "b.fs:7: node 'two': undefined variable \"_x\""},
      {"Fragment shader failed to compile with the following errors:\n"
       "ERROR: 0:2: error(#143) Undeclared identifier: ltn1p0_x\nERROR: error(#273) 1 errors\n",
       "b.fs:7: node 'two': Undeclared identifier: x"},
      {"ERROR: 0:2: 'ltn1f_x' : no matching overloaded function found \n",
       "b.fs:7: node 'two': 'x' : no matching overloaded function found"},
      {"0:1(1): error: in the host's line\n", "in the host's line"},
      {"0:99999999999999999999(1): error: nowhere\n", "nowhere"},
      {"out of\nregisters", "out of registers"},
      {"", "the driver refused*"},
  };
  g_autoptr(LtnCode) code = ltn_code_new();
  ltn_code_printf(code, "#version 330\n");
  ltn_code_append_at(code, (LtnPlace){"b.fs", 7}, 1, "x");
  for (guint i = 0; i < G_N_ELEMENTS(logs); i++) {
    g_autoptr(LtnProblems) problems = ltn_problems_new();
    ltn_code_explain(code, logs[i][0], (const char *[]){"one", "two"}, 2, problems);
    g_assert_cmpuint(problems->len, ==, 1);
    assert_matches(problems->pdata[0], logs[i][1]);
  }
}

/* In @step, @ is its number and ` is the one before. */
static char *repeat(const char *start, const char *step, const char *middle, const char *undo,
                    int count, const char *end) {
  GString *text = g_string_new(start);
  for (int i = 1; i <= count; i++)
    for (const char *at = step; *at; at++)
      if (strchr("@`", *at))
        g_string_append_printf(text, "%d", i - (*at == '`'));
      else
        g_string_append_c(text, *at);
  g_string_append(text, middle);
  for (int i = 0; i < count; i++)
    g_string_append(text, undo);
  return g_string_free(g_string_append(text, end), FALSE);
}

static void test_limits(void) {
  static const char *const twice[] = {"dir/a", "#if 0\n#endif", NULL};
  char *bombs[] = {
      repeat("#define A0 x\n", "#define A@ A` A`\n", "A60", "", 60, MAIN),
      repeat("#define A0\n", "#define A@ A` A`\n", "A60", "", 60, MAIN),
      repeat("#define D(x) x x\n", "D(", "1", ")", 60, MAIN),
      repeat("#define I(x) x\n", "I(", "1", ")", 300, MAIN),
      repeat("#define J(x) x##x\n#define K(x) J(x)\n", "K(", "a", ")", 60, MAIN),
      repeat("#if ", "(", "1", ")", 50000, "\n#endif" MAIN),
      repeat("float a = ", "(", "1.", ")", 50000, ";" MAIN),
      repeat("void main() {", "if (true) ", ";", "", 50000, "}"),
      repeat("void f0() {}", "void f@() { f`(); f`(); }", "", "", 60, "void main() { f60(); }"),
      repeat("void f0() {}", "void f@() { f`(); }", "", "", 9000, "void main() { f9000(); }"),
      repeat("", "#include \"a\"\n", "", "", 5000, MAIN),
      repeat("", "highp ", "float a", ", b", 50000, ";" MAIN),
      repeat("", "uniform float u@;", "", "", 2000, MAIN),
      repeat("/*{\"PASSES\": [", "{},", "", "", 65, "]}*/" MAIN),
      repeat("/*{\"X_OUTPUTS\": [", "{\"NAME\": \"o@\"},", "", "", 8, "]}*/" MAIN),
      repeat("/*{\"X_OUTPUTS\": [", "{\"NAME\": \"o@\", \"CHANNELS\": 1},", "", "", 40,
             "]}*/" MAIN),
      repeat("/*{\"X_SIZE\": {\"WIDTH\": \"", "abs(", "1", ")", 50000, "\"}}*/" MAIN),
  };
  for (guint i = 0; i < G_N_ELEMENTS(bombs); i++) {
    g_autofree char *text = bombs[i];
    g_autoptr(GError) error = NULL;
    g_assert_null(parse_with(text, twice, &error));
    g_assert_error(error, LTN_ERROR, LTN_ERROR_LIMIT);
    g_assert_cmpint(ltn_error_place(error).line, >, 0);
  }
}

/* Counting what the guard leaves out, the includes would have 5 million tokens. */
static void test_guarded_includes(void) {
  g_autofree char *library = repeat("#ifndef A\n#define A\n", ";;;;;;;;;\n#undef B\n", "", "", 5000,
                                    "void f() {}\n#endif");
  g_autofree char *text = repeat("", "#include \"a\"\n", "", "", 90, "void main() { f(); }");
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnShader) shader = parse_with(text, (const char *[]){"dir/a", library, NULL}, &error);
  g_assert_no_error(error);
  g_assert_nonnull(shader);
}

static void try_text(const char *text) {
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnShader) shader = parse_with(text, NULL, &error);
  g_assert_true(shader ? !error : ltn_error_place(error).line > 0);
  g_autoptr(LtnCode) code = ltn_code_new();
  for (guint i = 0; shader && i < ltn_shader_count_passes(shader); i++)
    ltn_shader_write(code, LTN_STAGE_FRAGMENT, &(LtnInstance){shader, i});
}

static void test_damage(void) {
  static const char sample[] =
      "/*{ \"INPUTS\" : [ { \"NAME\" : \"a\" , \"TYPE\" : \"image\" } ] , \"PASSES\" : [ { "
      "\"TARGET\" : \"t\" , \"WIDTH\" : \"$WIDTH / 2\" } , { } ] }*/ \n #define F(x,y) x ## y \n "
      "#if defined F \n uniform vec2 u = vec2 ( 1 ) , v ; \n #endif \n out vec4 o ; in vec2 uv ; "
      "struct S { float m [ 2 ] ; } s ; const float k [ ] = { 1. , TIME } ; "
      "float f ( out float x , vec2 p ) { if ( x > 0. ) discard ; return IMG_PIXEL ( a , p ) . x ; "
      "} void main ( ) { for ( int i ; i < 2 ; ++ i ) switch ( i ) { case 0 : s . m [ i ] += f ( "
      "F(o,) . x , gl_FragCoord . xy ) ; } if ( PASSINDEX == 0 ) return ; else do gl_FragData [ 0 "
      "] "
      "= texelFetch ( t , ivec2 ( uv * IMG_SIZE ( t ) ) , 0 ) ; while ( false ) ; }";
  ltn_shader_unref(parse(sample));
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_auto(GStrv) words = g_strsplit(sample, " ", -1);
  int count = (int)g_strv_length(words);
  for (int round = 0; round < 5000; round++) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < count; i++) {
      int fate = g_rand_int_range(random, 0, count);
      if (fate < 2)
        g_string_append_printf(text, "%s ", words[g_rand_int_range(random, 0, count)]);
      if (fate != 1 && fate != 2)
        g_string_append_printf(text, "%s ", words[i]);
    }
    try_text(text->str);
    try_text(g_string_truncate(text, g_rand_int_range(random, 0, (int)text->len))->str);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/errors/refused", test_refused);
  g_test_add_func("/errors/miscompiled", test_miscompiled);
  g_test_add_func("/errors/logs", test_logs);
  g_test_add_func("/errors/limits", test_limits);
  g_test_add_func("/errors/guarded-includes", test_guarded_includes);
  g_test_add_func("/errors/damage", test_damage);
  return g_test_run();
}
