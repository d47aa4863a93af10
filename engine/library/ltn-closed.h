/* The closure of a flow that was closed elsewhere. */
#pragma once

#include "ltn-closure.h"

/* From the text of a closed flow, which need not be trusted: no file is opened. It has no paths
 * until the caller adds them. Gives NULL if it adds to @problems. */
LtnClosure *ltn_closure_from_text(const char *text, LtnProblems *problems);
