/* A small host for shaders. */
#include "driver.h"

#include "ltn-gl-context.h"

static const char usual_vertex[] =
    "#version 330\n"
    "void main() { gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2. - 1., 0, 1); }";

static char *read_listed(const char *name, gpointer data, GError **error) {
  for (const char *const *file = data; file && *file; file += 2)
    if (g_str_equal(file[0], name))
      return g_strdup(file[1]);
  ltn_set_error(error, LTN_ERROR_IO, LTN_IN_FILE(name), "no such file");
  return NULL;
}

LtnShader *parse_with(const char *text, const char *const *files, GError **error) {
  return ltn_shader_parse("dir/unit.fs", text, read_listed, (gpointer)files, error);
}

LtnShader *parse(const char *text) {
  g_autoptr(GError) error = NULL;
  LtnShader *shader = parse_with(text, NULL, &error);
  g_assert_no_error(error);
  return shader;
}

static void start_gl(void) {
  static LtnGlContext *context;
  if (context)
    return;
  g_autoptr(GError) error = NULL;
  context = ltn_gl_context_new(NULL, &error);
  g_assert_no_error(error);
  GLuint array, target, frame;
  glGenVertexArrays(1, &array);
  glBindVertexArray(array);
  glGenRenderbuffers(1, &target);
  glBindRenderbuffer(GL_RENDERBUFFER, target);
  glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA32F, 4, 8);
  glGenFramebuffers(1, &frame);
  glBindFramebuffer(GL_FRAMEBUFFER, frame);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, target);
  glViewport(0, 0, 4, 8);
}

static void write_main(LtnCode *code, const LtnInstance *instances, guint count) {
  const LtnInstance *last = &instances[count - 1];
  const LtnShaderPass *pass = ltn_shader_pass(last->shader, last->pass);
  ltn_code_printf(code, "out vec4 ltn_result;\nvoid main() {\n"
                        "ltn_coord = gl_FragCoord; ltn_norm = gl_FragCoord.xy / ltn_size;\n");
  for (guint i = 0; i < ltn_shader_count_images(last->shader); i++) {
    g_autofree char *value = ltn_shader_symbol(last, LTN_SYMBOL_VALUE, i);
    if (pass->reads[i] == LTN_READ_OWN_PIXEL)
      ltn_code_printf(code, "%s = vec4(0.1, 0.2, 0.3, 0.4);\n", value);
  }
  for (guint i = 0; i <= count; i++) {
    g_autofree char *entry = ltn_shader_symbol(&instances[MIN(i, count - 1)], LTN_SYMBOL_ENTRY, 0);
    ltn_code_printf(code, "%s();\n", entry);
  }
  g_autofree char *output =
      ltn_shader_symbol(last, LTN_SYMBOL_OUTPUT, ltn_shader_unit(last->shader)->outputs->len - 1);
  ltn_code_printf(code, "ltn_result = %s;\n}\n", output);
}

static LtnCode *write_stage(LtnStage stage, const LtnInstance *instances, guint count) {
  LtnCode *code = ltn_code_new();
  if (stage == LTN_STAGE_VERTEX && !ltn_shader_has_vertex(instances->shader)) {
    ltn_code_printf(code, "%s", usual_vertex);
    return code;
  }
  ltn_shader_write_prelude(code, stage, epoxy_glsl_version(), instances, count);
  for (guint i = 0; i < count; i++)
    ltn_shader_write(code, stage, &instances[i]);
  if (stage == LTN_STAGE_FRAGMENT)
    write_main(code, instances, count);
  return code;
}

static const char *const nodes[] = {"first", "second"};

static void attach(GLuint program, GLenum type, const LtnCode *code, LtnProblems *problems) {
  GLuint object = glCreateShader(type);
  const char *text = ltn_code_text(code);
  char log[4096] = "";
  GLint compiled = 0;
  glShaderSource(object, 1, &text, NULL);
  glCompileShader(object);
  glGetShaderiv(object, GL_COMPILE_STATUS, &compiled);
  glGetShaderInfoLog(object, sizeof log, NULL, log);
  if (!compiled)
    ltn_code_explain(code, log, nodes, G_N_ELEMENTS(nodes), problems);
  glAttachShader(program, object);
  glDeleteShader(object);
}

static void link_program(GLuint program, const LtnCode *code, LtnProblems *problems) {
  char log[4096] = "";
  GLint linked = 0;
  glLinkProgram(program);
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  glGetProgramInfoLog(program, sizeof log, NULL, log);
  if (!linked)
    ltn_code_explain(code, log, nodes, G_N_ELEMENTS(nodes), problems);
}

static void draw(GLuint program, float *pixel) {
  glUseProgram(program);
  glUniform2f(glGetUniformLocation(program, "ltn_size"), 4, 8);
  glUniform1f(glGetUniformLocation(program, "ltn_time"), 3);
  glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
  glReadPixels(1, 2, 1, 1, GL_RGBA, GL_FLOAT, pixel);
}

LtnProblems *compile(const LtnShader *shader, guint pass, guint copies, float *pixel) {
  start_gl();
  g_autofree gboolean *by_value = g_new(gboolean, ltn_shader_count_images(shader) + 1);
  for (guint i = 0; i < ltn_shader_count_images(shader); i++)
    by_value[i] = TRUE;
  LtnInstance instances[] = {{shader, pass, 0}, {shader, pass, 1}};
  instances[copies - 1].by_value = by_value;
  g_autoptr(LtnCode) vertex = write_stage(LTN_STAGE_VERTEX, instances, 1);
  g_autoptr(LtnCode) fragment = write_stage(LTN_STAGE_FRAGMENT, instances, copies);
  LtnProblems *problems = ltn_problems_new();
  GLuint program = glCreateProgram();
  attach(program, GL_VERTEX_SHADER, vertex, problems);
  attach(program, GL_FRAGMENT_SHADER, fragment, problems);
  if (problems->len == 0)
    link_program(program, fragment, problems);
  if (problems->len == 0 && pixel)
    draw(program, pixel);
  glDeleteProgram(program);
  return problems;
}
