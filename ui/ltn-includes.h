/* Makes a shader stand alone. */
#pragma once

#include "ltn-library.h"

/* The shader's text, with what it includes in the place of each #include. */
char *ltn_shader_texts_join(LtnShaderTexts shader);
