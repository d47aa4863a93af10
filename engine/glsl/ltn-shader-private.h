/* The inside of a shader, for the files that build it and write it. */
#pragma once

#include "ltn-module.h"

/* An image, with what its port will be. */
typedef struct {
  LtnImage image;
  gboolean is_target;
  LtnSupply supply;
  char *description;
  char *path;
  guint channels;
  LtnTokens *reach; /* The formula of its X_REACH, or NULL. */
} LtnSlot;

/* A width, a height, a length and whether pixels are turned, each finished tokens or NULL. */
typedef struct {
  LtnTokens *sides[4];
} LtnFormulas;

typedef struct {
  LtnShaderPass pass;
  LtnSlot *target;
  LtnFormulas size;
  GHashTable *mentions; /* Or NULL; see ltn_grids_prove(). */
} LtnPassEntry;

/* An item of X_REQUIRES. */
typedef struct {
  LtnTokens *formula;
  const char *message;
} LtnRequirement;

struct LtnShader {
  GStringChunk *strings;
  const char *file;
  gboolean has_header;
  gboolean has_shapes;
  gboolean counts_rounds;
  guint stated_channels;  /* A bit for each output. */
  gboolean has_panoramas; /* texture() takes a direction too, as on a cube map. */
  LtnUnit *unit;          /* Its inputs are added once all the slots are known. */
  GPtrArray *slots;       /* LtnSlot */
  GPtrArray *cubes;       /* The names of cube maps, each of which is the slots NAME_0 to NAME_5. */
  GArray *passes;         /* LtnPassEntry */
  LtnFormulas size;
  GArray *demands;     /* LtnRequirement */
  gboolean *sizes_use; /* One for each parameter. */
  GPtrArray *extensions;
  LtnModule *fragment;
  LtnModule *vertex; /* May be NULL. */
};

LtnPassEntry *ltn_shader_pass_entry(const LtnShader *shader, guint pass);
LtnSlot *ltn_shader_find_slot(const LtnShader *shader, const char *name);

/* Whether an image, a parameter or a further output has the name. */
gboolean ltn_shader_declares(const LtnShader *shader, const char *name);

/* Checks that the name is new, and that there is room for one more. */
gboolean ltn_shader_check_name(const LtnShader *shader, const char *name, LtnPlace place,
                               GError **error);

LtnSlot *ltn_shader_add_slot(LtnShader *shader, const char *name);

/* ltn-header.c: reads the JSON header of @text, if there is one. */
gboolean ltn_header_read(LtnShader *shader, const char *text, GError **error);

/* ltn-formula.c: reads the WIDTH and HEIGHT of @object, and for the unit's own size its LENGTH
 * and TURNED. */
gboolean ltn_formulas_read(LtnShader *shader, JsonNode *object, LtnPlace place,
                           LtnFormulas *formulas, GError **error);
/* Reads the member @key of @object, unless it is missing or *formula is set already. */
gboolean ltn_formula_read(LtnShader *shader, JsonNode *object, const char *key, LtnPlace place,
                          LtnTokens **formula, GError **error);
/* Checks all formulas, once the unit is whole. */
gboolean ltn_formulas_check(LtnShader *shader, GError **error);
void ltn_formulas_clear(LtnFormulas *formulas);

/* ltn-dialect.c: rewrites paired @tokens as ISF that has the function LTN_ENTRY, and adds to the
 * shader the ports and parameters that they declare. The result is paired too. */
LtnTokens *ltn_dialect_adapt(LtnShader *shader, LtnStage stage, gboolean has_vertex,
                             const LtnTokens *tokens, GError **error);

/* Whether a vertex shader does no more than the usual one. */
gboolean ltn_dialect_is_usual_vertex(const LtnTokens *tokens);

/* ltn-uniform.c: appends what stands for a declared uniform, making it a port or a parameter unless
 * the host has a value for it. @note is the comment that gives its default, or NULL. */
gboolean ltn_uniform_adapt(LtnShader *shader, const LtnDeclarator *declarator, const char *note,
                           LtnTokens *output, GError **error);

/* Appends a global variable of the declarator's type and name, made from the host's @value. */
void ltn_uniform_define(LtnShader *shader, const LtnDeclarator *declarator, const char *value,
                        LtnTokens *output);

/* ltn-reach.c: fills in what a pass reads, weighs and needs. */
gboolean ltn_reach_analyze(LtnShader *shader, guint pass, GError **error);
