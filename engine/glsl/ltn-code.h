/* Generated GLSL that remembers where each of its lines came from. */
#pragma once

#include "ltn-error.h"

typedef struct LtnCode LtnCode;

LtnCode *ltn_code_new(void);
void ltn_code_free(LtnCode *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnCode, ltn_code_free)

/* Appends text of the host's own, which comes from no file. */
void ltn_code_printf(LtnCode *code, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Appends a word of the user's, from the line @place of the instance at @position. */
void ltn_code_append_at(LtnCode *code, LtnPlace place, guint position, const char *word);

/* Ends the user's line, if one is open, so that what follows is the host's. */
void ltn_code_end_line(LtnCode *code);

const char *ltn_code_text(const LtnCode *code);

/* Turns a driver's compile or link @log into at least one problem, each at the user's file and line
 * and with the user's names. @nodes names the node of each of the @count instances, by position. */
void ltn_code_explain(const LtnCode *code, const char *log, const char *const *nodes, guint count,
                      LtnProblems *problems);
