/* One stage of a shader, parsed: its tokens, with each word tied to what it names. */
#pragma once

#include "ltn-declaration.h"
#include "ltn-shader.h"

typedef enum {
  /* What the text declares. */
  LTN_NAME_VARIABLE,
  LTN_NAME_STRUCT,
  LTN_NAME_FUNCTION, /* All the overloads that have one number of parameters. */
  LTN_NAME_DISCARD,  /* The statement, with the declarator of the function that it leaves. */
  /* What the unit's description declares, with an index. */
  LTN_NAME_PARAM,
  LTN_NAME_IMAGE,
  LTN_NAME_OUTPUT,
  /* What the host gives. */
  LTN_NAME_ALIAS, /* It is written as its spelling. */
  LTN_NAME_OUTPUTS,
  LTN_NAME_PASS,
  LTN_NAME_COORD,
  LTN_NAME_NORM,
  LTN_NAME_NORMS, /* An array of one. */
  LTN_NAME_SIZE,
  LTN_NAME_PLACE, /* Its spelling is a function of the shape of the pass. */
  /* Functions whose first argument is an image. Those that give a pixel come first. */
  LTN_NAME_READ_THIS,
  LTN_NAME_READ_NORM,
  LTN_NAME_READ_PIXEL,
  LTN_NAME_READ_LEVEL,
  LTN_NAME_READ_TEXEL,
  LTN_NAME_READ_ELEMENT,
  LTN_NAME_READ_CELL,
  LTN_NAME_READ_SIZE,
  LTN_NAME_READ_SHAPE, /* Its spelling is a part of the shape. */
  LTN_NAME_READ_WHOLE_SIZE,
} LtnNameKind;

struct LtnName {
  LtnNameKind kind;
  const char *text;
  const char *spelling; /* Of what the host gives. */
  guint id;             /* Its position in the module's names. */
  guint index;          /* Also of a function's parameter; of a function, how many it has. */
  gboolean host;        /* A dialect declares it, so the user's text may declare it again. */
  gboolean constant;
  gboolean starts_zero;     /* A local variable that has no value of its own. */
  LtnDeclarator declarator; /* Of a variable or a structure. */
  LtnName *function;        /* Whose input parameter it is. */
  guint64 written;          /* The parameters that a function may write, a bit for each. */
  GArray *definitions;      /* Of a function: LtnDeclarator. */
  LtnName *shadowed;
};

typedef struct {
  LtnStage stage;
  LtnTokens *tokens;
  GPtrArray *names;
  GPtrArray *globals; /* The variables (LtnName) that the entry must start afresh, in order. */
  LtnName *entry;
  gboolean discards;
} LtnModule;

/* The function that a dialect adds to the tokens, which runs the user's code. */
#define LTN_ENTRY "ltn_entry"

/* Takes the paired @tokens. */
LtnModule *ltn_module_parse(const LtnShader *shader, LtnStage stage, LtnTokens *tokens,
                            GError **error);
void ltn_module_free(LtnModule *module);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnModule, ltn_module_free)

static inline gboolean ltn_token_names(const LtnToken *token, LtnNameKind kind) {
  return token->name && token->name->kind == kind;
}

/* If @token starts a call of LTN_NAME_READ_… on one of the unit's images, that image, or -1. */
int ltn_token_image_read(const LtnToken *token);

/* The '{' of a function's definition. */
const LtnToken *ltn_definition_body(const LtnDeclarator *definition);
