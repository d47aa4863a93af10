/* Changes that a caller makes to a flow before it runs, in the words that a person types. A word of
 * the wrong form is a G_OPTION_ERROR. */
#pragma once

#include "ltn-graph.h"

#define ltn_wrong_call(error, ...)                                                                 \
  (g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, __VA_ARGS__), FALSE)

/* The ids of the nodes of one type, which are the flow's strings. */
GPtrArray *ltn_override_find(const LtnFlow *flow, const char *type);

/* How @flow must write a @path that starts from the current folder. */
char *ltn_override_path(const LtnFlow *flow, const char *path);

/* Sets a parameter, in place of its keyframes too. @graph is of @flow, and gives the node's unit.
 * The value is checked when the flow is next bound. */
gboolean ltn_override_param(LtnFlow *flow, const LtnGraph *graph, const char *id, const char *name,
                            const char *text, GError **error);

/* The same from PARAM=VALUE, for a node whose unit is known. */
gboolean ltn_override_assign(LtnFlow *flow, LtnNode *node, const LtnUnit *unit,
                             const char *assignment, GError **error);

/* Sets the flow's "size", "rate" or "precision". The error starts with that name. */
gboolean ltn_override_key(LtnFlow *flow, const char *name, const char *text, GError **error);

/* Whether @node is a source or a generator, for which a file-source can stand in. */
gboolean ltn_override_can_stand_in(const LtnNode *node);

/* Makes such a node a file-source, unless it is one. */
void ltn_override_stand_in(LtnNode *node);
