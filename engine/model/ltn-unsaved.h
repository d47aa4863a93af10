/* Shader files as an editor has changed them and not yet saved. Each text is a key of the flow, so
 * that it is undone, copied and played with the flow. No flow file holds such a key. */
#pragma once

#include "ltn-flow.h"

/* The key for the file at @path, however that is reached. */
char *ltn_unsaved_key(const char *path);

/* The absolute path of the file that @key stands for, or NULL if it is some other key. */
char *ltn_unsaved_path(const char *key);

gboolean ltn_is_unsaved_key(const char *key);

/* The text that takes the place of the file at @path, or NULL. @flow may be NULL. */
const char *ltn_unsaved_text(const LtnFlow *flow, const char *path);

void ltn_unsaved_drop(LtnFlow *flow);
