/* The examples and the templates for shaders that are built into the editor, and making a shader
 * stand alone, as they must. */
#pragma once

#include "ltn-library.h"

typedef struct {
  const char *name;
  const char *title; /* To be translated. */
} LtnExample;

/* The last has no name. */
const LtnExample *ltn_examples(void);

/* A flow without a file that plays at once: a drawn scene takes the place of each missing clip. */
LtnFlow *ltn_example_load(const char *name);

/* NULL if there is no such template. */
char *ltn_template_text(const char *name);

/* The shader's text, with what it includes in the place of each #include. */
char *ltn_shader_texts_join(LtnShaderTexts shader);
