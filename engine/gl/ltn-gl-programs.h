/* Compiled programs, found again by their text. */
#pragma once

#include "ltn-gl-context.h"

typedef struct LtnGlPrograms LtnGlPrograms;

LtnGlPrograms *ltn_gl_programs_new(void);
void ltn_gl_programs_free(LtnGlPrograms *programs);

/* The program of @pass, or 0 with the driver's complaints, at the user's lines, in @problems. */
GLuint ltn_gl_programs_get(LtnGlPrograms *programs, const LtnPass *pass, LtnProblems *problems);

/* Once there are many, deletes the stalest, but none that was asked for since the last call. */
void ltn_gl_programs_trim(LtnGlPrograms *programs);
