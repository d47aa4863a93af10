/* The closed part of a flow that some of its nodes need, for previews. It is immutable, and may
 * cross threads. Private to the runner. */
#pragma once

#include "ltn-closure.h"
#include "ltn-keys.h"

typedef struct {
  LtnClosure *closure;
  /* For each node that was asked for, the id of the viewer or sink that shows it; and then those of
   * the armed sinks. */
  GPtrArray *ends;
  guint pictures; /* How many were asked for. */
  LtnKeys *keys;
  gboolean moves; /* Its frames may differ though those of its sources do not. */
} LtnExcerpt;

/* @ids are nodes of @flow. Sinks are turned into viewers, but for those in @armed, which may be
 * NULL. The `input` nodes of a sub-flow give the test card. Gives NULL if it adds to @problems. */
LtnExcerpt *ltn_excerpt_new(LtnLibrary *library, const LtnFlow *flow, const GPtrArray *ids,
                            const char *const *armed, LtnProblems *problems);
LtnExcerpt *ltn_excerpt_ref(LtnExcerpt *excerpt);
void ltn_excerpt_unref(LtnExcerpt *excerpt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnExcerpt, ltn_excerpt_unref)

/* Makes *slot hold a reference to @excerpt. Either may be NULL. */
void ltn_excerpt_keep(LtnExcerpt **slot, LtnExcerpt *excerpt);

const LtnVertex *ltn_excerpt_end(const LtnExcerpt *excerpt, guint index);

/* A new array of those vertices. */
GPtrArray *ltn_excerpt_list_ends(const LtnExcerpt *excerpt);

/* Whether the two differ at most in numbers that an executor can set, and whether not at all.
 * Either may be NULL, which is like nothing. */
gboolean ltn_excerpt_alike(const LtnExcerpt *a, const LtnExcerpt *b);
gboolean ltn_excerpt_equal(const LtnExcerpt *a, const LtnExcerpt *b);

/* Adds the values that take an executor from @before, which is alike, to @excerpt at @time. */
void ltn_excerpt_add_values(const LtnExcerpt *excerpt, const LtnExcerpt *before, double time,
                            GArray *values);

/* The id of the first shader node that is not as it was in @before, or NULL. */
const char *ltn_excerpt_first_change(const LtnExcerpt *excerpt, const LtnExcerpt *before);

/* Adds to the set @nodes the LtnNode that @reference names, and all that feed it. It follows wires
 * as the file has them, since a broken node has no ports to follow. */
void ltn_gather_upstream(const LtnFlow *flow, const char *reference, GHashTable *nodes);

/* The node of @flow that the closed id @id is, or is inside of; or NULL. */
LtnNode *ltn_outer_node(const LtnFlow *flow, const char *id);
