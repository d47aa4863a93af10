/* A shader unit, parsed: its description, its passes, what each pass reads, and its text in a form
 * that can be written into a program any number of times beside other units. Nothing here calls GL
 * or opens a file. A shader is immutable, and may cross threads. */
#pragma once

#include "ltn-code.h"
#include "ltn-frame.h"
#include "ltn-unit.h"

typedef struct LtnShader LtnShader;

/* Gives the text of the file @name, or NULL and an error. It is asked for included files and for a
 * sibling vertex shader, by names that are joined to the folder of the file that wants them. */
typedef char *(*LtnReadFunc)(const char *name, gpointer data, GError **error);

/* @name is what errors call the file. @read may be NULL. The result does not depend on the device:
 * __VERSION__ is always 330. */
LtnShader *ltn_shader_parse(const char *name, const char *text, LtnReadFunc read, gpointer data,
                            GError **error);
LtnShader *ltn_shader_ref(LtnShader *shader);
void ltn_shader_unref(LtnShader *shader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnShader, ltn_shader_unref)

LtnUnit *ltn_shader_unit(const LtnShader *shader);

/* ---- Images: first the unit's inputs, at the same indices, then the targets of its passes. */

typedef enum {
  LTN_FILTER_LINEAR,
  LTN_FILTER_NEAREST,
} LtnFilter;

typedef enum {
  LTN_WRAP_CLAMP,
  LTN_WRAP_REPEAT,
  LTN_WRAP_MIRROR,
  LTN_WRAP_ZERO,
} LtnWrap;

typedef struct {
  char *name;
  LtnFilter filter;
  LtnWrap wrap;
  gboolean persistent; /* A target that keeps its picture from frame to frame. */
  gboolean is_float;   /* A target that has 32 bits at any precision. */
  gboolean is_array;   /* An input with an X_FORMAT. */
  LtnNumber number;    /* What reading it gives. Targets hold what the first output does. */
} LtnImage;

guint ltn_shader_count_images(const LtnShader *shader);
const LtnImage *ltn_shader_image(const LtnShader *shader, guint image);

/* Whether it uses X_AT or one of its kin, and so has LTN_SYMBOL_SHAPE. */
gboolean ltn_shader_has_shapes(const LtnShader *shader);

/* Whether its header gives the CHANNELS of an output, which otherwise has four by default. */
gboolean ltn_shader_states_channels(const LtnShader *shader, guint output);

/* Whether it reads X_ROUND. */
gboolean ltn_shader_counts_rounds(const LtnShader *shader);

/* ---- Passes. There is at least one, and the last gives the unit's outputs. */

typedef enum {
  LTN_READ_NEVER,     /* Its pixels are not read, though its size may be. */
  LTN_READ_OWN_PIXEL, /* Were it the size of the pass, only the pixel being drawn would be read. */
  LTN_READ_ANYWHERE,
} LtnRead;

/* What is proved of the places at which a pass reads an image. */
typedef struct {
  /* None is farther than this along an axis from the pixel being drawn, in pixels of the pass. It
   * is infinite if nothing is proved. */
  float pixels;
  gboolean stretches; /* That holds for an image of another size too, laid over the pass. */
  gboolean escapes;   /* The image is handed to a function, so the host cannot move its reads. */
} LtnProof;

/* Whether, along each axis, every read of an image is at a multiple of the place of the pixel being
 * drawn plus an offset, both of which follow from parameters and sizes alone. */
typedef enum {
  LTN_GRID_NONE,
  LTN_GRID_SCALED,
  LTN_GRID_SHIFTED, /* Only sizes make the multiple. */
} LtnGrid;

typedef struct {
  int target;             /* The image that it draws, or -1. */
  const LtnRead *reads;   /* One for each image. */
  const LtnProof *proofs; /* The same, */
  const LtnGrid *grids;   /* and the same. */
  guint weight;           /* The tokens of the code that it can reach, with calls expanded. */
  gboolean loops;         /* That code has a loop. */
  /* It needs real fragments, upright and one to a pixel: it has derivatives, a texture bias or a
   * vertex shader. */
  gboolean needs_fragments;
} LtnShaderPass;

guint ltn_shader_count_passes(const LtnShader *shader);
const LtnShaderPass *ltn_shader_pass(const LtnShader *shader, guint pass);

/* ---- Sizes. Formulas give at least one pixel, and past ltn_size_check() an error. */

typedef struct {
  LtnSize size;           /* $WIDTH and $HEIGHT. */
  const LtnSize *inputs;  /* One for each input of the unit. */
  const LtnValue *values; /* One for each parameter. */
  const int *lengths;     /* One for each input, as in LtnFormat; NULL if none is 1-D. */
} LtnSizeScope;

/* The size that the unit asks for (X_SIZE), given the one that it would otherwise have. */
gboolean ltn_shader_output_size(const LtnShader *shader, const LtnSizeScope *scope, LtnSize *size,
                                GError **error);

/* The same for its length, as in LtnFormat; *length is left alone without X_SIZE. */
gboolean ltn_shader_output_length(const LtnShader *shader, const LtnSizeScope *scope, int *length,
                                  GError **error);

/* The same for its rows, which are the elements of a 1-D array, whatever the limits.
 * @rows is what it would otherwise have. NaN if a formula fails. */
double ltn_shader_output_rows(const LtnShader *shader, const LtnSizeScope *scope, int rows);

/* Inverts *aspect, that of a pixel, if the unit turns the picture on its side. */
gboolean ltn_shader_output_aspect(const LtnShader *shader, const LtnSizeScope *scope,
                                  LtnRatio *aspect, GError **error);

/* The size of a pass (WIDTH and HEIGHT), given the node's. */
gboolean ltn_shader_pass_size(const LtnShader *shader, guint pass, const LtnSizeScope *scope,
                              LtnSize *size, GError **error);

/* Refuses inputs and values that fail its X_REQUIRES. The error has no place. */
gboolean ltn_shader_check_demands(const LtnShader *shader, const LtnSizeScope *scope,
                                  GError **error);

/* Parts of an image's width and height. */
typedef struct {
  double parts[2];
} LtnReach;

/* For each image, in a new array, how far from a pixel of the unit's result lies all that it
 * depends on, as X_REACH states. A target has the reach of the inputs that it is made from. Where
 * nothing is stated, the parts are NaN. */
LtnReach *ltn_shader_stated_reaches(const LtnShader *shader, const LtnSizeScope *scope);

/* Whether any size formula names the parameter. */
gboolean ltn_shader_sizes_use(const LtnShader *shader, guint param);

/* ---- Writing a program. Its text is, in order:
 *
 *   ltn_shader_write_prelude()   once
 *   ltn_shader_write()           for each instance
 *   the host's main(), which for each pixel sets ltn_coord, ltn_norm and each instance's values,
 *   and calls each instance's entry
 *
 * The prelude declares, for all instances:
 *
 *   uniform vec2 ltn_size;   uniform float ltn_time, ltn_delta;   uniform int ltn_index;
 *   uniform int ltn_round;   uniform vec4 ltn_date;   vec4 ltn_coord;   vec2 ltn_norm;
 *
 * which stand for RENDERSIZE, TIME, TIMEDELTA, FRAMEINDEX, X_ROUND, DATE, gl_FragCoord and
 * isf_FragNormCoord. But an instance that is tiled or has constants takes RENDERSIZE from its own
 * LTN_SYMBOL_SIZE. In a tile the host gives ltn_size, ltn_coord and ltn_norm for the window, and
 * the entry moves the last two into the whole picture until it returns.
 *
 * All names that start with ltn_ are the host's. Textures have their origin at the bottom left. */

typedef enum {
  LTN_STAGE_FRAGMENT,
  LTN_STAGE_VERTEX,
} LtnStage;

/* One use of one pass of a shader in a program. */
typedef struct {
  const LtnShader *shader;
  guint pass;
  /* Its position in the program, from which its names come, so that passes of one structure have
   * one text. Its lines are tagged with it. */
  guint position;
  /* For each image that the pass reads at its own pixel, whether the host gives it as a value. */
  const gboolean *by_value;
  /* Its target and textures hold only a window each of their pictures. It has LTN_SYMBOL_WINDOW, by
   * which the unit still sees whole ones. It may have no vertex shader. */
  gboolean tiled;
  /* Or NULL: from the names of parameters and sizes to their values, as the arguments of a
   * constructor. Those are no uniforms. It must hold the LTN_SYMBOL_SIZE of the pass too. */
  GHashTable *constants;
  /* Or NULL: for each image that is read on a grid, whether through LTN_SYMBOL_GRID. */
  const gboolean *on_grid;
} LtnInstance;

typedef enum {
  LTN_SYMBOL_ENTRY,   /* void f(): starts the globals and outputs afresh, and runs the unit. */
  LTN_SYMBOL_OUTPUT,  /* A global vec4, ivec4 or uvec4 for each output; zero after `discard`. */
  LTN_SYMBOL_PARAM,   /* A uniform for each parameter: bool, int, or float to vec4 by its size. */
  LTN_SYMBOL_SAMPLER, /* A uniform sampler2D for each image that is read and is not a value. */
  LTN_SYMBOL_VALUE,   /* A global vec4 for each image that is a value. */
  LTN_SYMBOL_SIZE,    /* A uniform vec2 for each image. */
  /* A uniform ivec4 for each image, and one more for the pass: its rows, its columns, its length,
   * and 1 if it is 1-D, which is one column. */
  LTN_SYMBOL_SHAPE,
  /* Of a tiled instance, a uniform vec4 for each image and one more for the pass: the bottom left
   * corner of its window, and the window's size. The pass then has an LTN_SYMBOL_SIZE too. */
  LTN_SYMBOL_WINDOW,
  /* vec4 f(vec2 start, vec2 far, vec2 uv), which the host defines after the instance. It samples
   * the image at uv. In the image's pixels, that read would be at start if gl_FragCoord.xy were 0,
   * and at far if it were LTN_GRID_FAR. */
  LTN_SYMBOL_GRID,
} LtnSymbol;

#define LTN_GRID_FAR "1024.0"

/* The name in the program of the @index'th thing of a kind. */
char *ltn_shader_symbol(const LtnInstance *instance, LtnSymbol symbol, guint index);

/* GLSL's names for a vector of such numbers, and for the functions that put their bits into floats
 * and take them out again. Textures and values always hold floats. */
typedef struct {
  const char *type, *to_bits, *from_bits;
} LtnNumberWords;

const LtnNumberWords *ltn_number_words(LtnNumber number);

/* Writes #version @version, the extensions that the @count instances ask for, and the prelude. */
void ltn_shader_write_prelude(LtnCode *code, LtnStage stage, int version,
                              const LtnInstance *instances, guint count);

/* Declares an instance's symbols, and writes its code under names of its own. */
void ltn_shader_write(LtnCode *code, LtnStage stage, const LtnInstance *instance);

/* Whether it has a vertex shader. A program may hold one such instance. Its vertex stage is the
 * prelude and ltn_shader_write(), which there includes main(); it is drawn as a triangle strip of
 * four vertices, with no attributes. */
gboolean ltn_shader_has_vertex(const LtnShader *shader);
