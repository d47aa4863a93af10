/* How two closures of one library differ: not at all, in numbers that an executor can set, or in
 * what needs a new plan. */
#pragma once

#include "ltn-closure.h"

gboolean ltn_vertices_equal(const LtnVertex *a, const LtnVertex *b);
gboolean ltn_closures_equal(const LtnClosure *a, const LtnClosure *b);

/* Whether they differ at most in such numbers. */
gboolean ltn_closures_alike(const LtnClosure *a, const LtnClosure *b);

/* Adds the values (LtnParcel) that take an executor from @before to @closure, which are alike,
 * except those that @closure has keyframes for. */
void ltn_closures_add_changes(const LtnClosure *closure, const LtnClosure *before, GArray *values);
