/* The examples and the templates for shaders that are built into the editor. */
#pragma once

#include "ltn-flow.h"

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
