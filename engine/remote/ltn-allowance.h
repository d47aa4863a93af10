/* Counts the memory in one user's frames, over all their connections. Any thread may call these. */
#pragma once

#include "ltn-error.h"

typedef struct LtnAllowance LtnAllowance;

/* The same one for each call with that @user. It lasts as long as the process. */
LtnAllowance *ltn_allowance_of(const char *user, gsize most_bytes);

/* For both, a NULL @allowance has no limit. */
gboolean ltn_allowance_take(LtnAllowance *allowance, gsize bytes, GError **error);
void ltn_allowance_give_back(LtnAllowance *allowance, gsize bytes);
