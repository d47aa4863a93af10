/* The preprocessor. */
#pragma once

#include "ltn-shader.h"
#include "ltn-token.h"

typedef struct {
  GStringChunk *strings;
  LtnReadFunc read; /* May be NULL. */
  gpointer data;
  GPtrArray *extensions; /* Receives the names, kept by @strings, that #extension asks for. */
} LtnPreprocessOptions;

/* The finished tokens of the file @name, with no directive or macro left. */
LtnTokens *ltn_preprocess(const char *name, const char *text, const LtnPreprocessOptions *options,
                          GError **error);
