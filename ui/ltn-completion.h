/* Completes the names of ISF and GLSL, with what each takes or is, and the text's own words. */
#pragma once

#include <gtksourceview/gtksource.h>

GtkSourceCompletionProvider *ltn_completion_new(void);
