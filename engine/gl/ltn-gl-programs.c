/* Compiles, links and keeps programs. */
#include "ltn-gl-programs.h"

enum {
  MOST_PROGRAMS_KEPT = 128,
};

/* One triangle that covers the target, and so has no seam. */
static const char sail[] = "#version 330 core\n"
                           "void main() {\n"
                           "  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);\n"
                           "  gl_Position = vec4(corner * 4.0 - 1.0, 0.0, 1.0);\n"
                           "}\n";

typedef struct {
  GLuint id;
  guint64 wanted; /* The round in which it last was. */
} Program;

struct LtnGlPrograms {
  GHashTable *by_text;
  guint64 round; /* Each trim ends one. */
};

static void free_program(gpointer program) {
  glDeleteProgram(((Program *)program)->id);
  g_free(program);
}

LtnGlPrograms *ltn_gl_programs_new(void) {
  LtnGlPrograms *programs = g_new0(LtnGlPrograms, 1);
  programs->by_text = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_program);
  return programs;
}

void ltn_gl_programs_free(LtnGlPrograms *programs) {
  g_hash_table_unref(programs->by_text);
  g_free(programs);
}

static void explain(const LtnPass *pass, const LtnCode *code, const char *log,
                    LtnProblems *problems) {
  ltn_code_explain(code ? code : pass->fragment, log,
                   (const char *const *)pass->instance_nodes->pdata, pass->instance_nodes->len,
                   problems);
}

static gboolean attach(GLuint program, GLenum stage, const LtnPass *pass, const LtnCode *code,
                       LtnProblems *problems) {
  const char *text = code ? ltn_code_text(code) : sail;
  GLuint shader = glCreateShader(stage);
  glShaderSource(shader, 1, &text, NULL);
  glCompileShader(shader);
  GLint compiled = GL_FALSE, length = 0;
  glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  if (compiled) {
    glAttachShader(program, shader);
  } else {
    glGetShaderiv(shader, GL_INFO_LOG_LENGTH, &length);
    g_autofree char *log = g_malloc0(length + 1);
    glGetShaderInfoLog(shader, length, NULL, log);
    explain(pass, code, log, problems);
  }
  glDeleteShader(shader);
  return compiled;
}

static gboolean link_program(GLuint program, const LtnPass *pass, LtnProblems *problems) {
  GLint linked = GL_FALSE, length = 0;
  glLinkProgram(program);
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  if (!linked) {
    glGetProgramiv(program, GL_INFO_LOG_LENGTH, &length);
    g_autofree char *log = g_malloc0(length + 1);
    glGetProgramInfoLog(program, length, NULL, log);
    explain(pass, pass->fragment, log, problems);
  }
  return linked;
}

static GLuint build(const LtnPass *pass, LtnProblems *problems) {
  GLuint program = glCreateProgram();
  gboolean attached = ltn_pass_is_dispatch(pass)
                          ? attach(program, GL_COMPUTE_SHADER, pass, pass->fragment, problems)
                          : attach(program, GL_VERTEX_SHADER, pass, pass->vertex, problems) &&
                                attach(program, GL_FRAGMENT_SHADER, pass, pass->fragment, problems);
  if (attached && link_program(program, pass, problems))
    return program;
  glDeleteProgram(program);
  return 0;
}

GLuint ltn_gl_programs_get(LtnGlPrograms *programs, const LtnPass *pass, LtnProblems *problems) {
  g_autofree char *text = g_strconcat(ltn_code_text(pass->fragment),
                                      pass->vertex ? ltn_code_text(pass->vertex) : NULL, NULL);
  Program *program = g_hash_table_lookup(programs->by_text, text);
  if (!program) {
    GLuint id = build(pass, problems);
    if (!id)
      return 0;
    program = g_memdup2(&(Program){id}, sizeof *program);
    g_hash_table_insert(programs->by_text, g_steal_pointer(&text), program);
  }
  program->wanted = programs->round;
  return program->id;
}

/* NULL if all were wanted in this round. */
static const char *find_stalest(const LtnGlPrograms *programs) {
  const char *stalest = NULL, *text;
  guint64 earliest = programs->round;
  GHashTableIter all;
  const Program *program;
  g_hash_table_iter_init(&all, programs->by_text);
  while (g_hash_table_iter_next(&all, (gpointer *)&text, (gpointer *)&program))
    if (program->wanted < earliest) {
      earliest = program->wanted;
      stalest = text;
    }
  return stalest;
}

void ltn_gl_programs_trim(LtnGlPrograms *programs) {
  for (const char *text; g_hash_table_size(programs->by_text) > MOST_PROGRAMS_KEPT &&
                         (text = find_stalest(programs));)
    g_hash_table_remove(programs->by_text, text);
  programs->round++;
}
