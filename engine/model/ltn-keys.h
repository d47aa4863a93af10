/* Keyframes: the "keys" of a node, by which its parameters change with time. */
#pragma once

#include "ltn-executor.h"
#include "ltn-graph.h"

/* How a value goes from one key to the next. */
typedef enum {
  LTN_EASE_LINEAR,
  LTN_EASE_IN,
  LTN_EASE_OUT,
  LTN_EASE_IN_OUT,
  LTN_EASE_HOLD,
} LtnEase;

typedef struct {
  double time;
  LtnValue value; /* It has no text. */
  LtnEase ease;
} LtnKey;

/* The keys (LtnKey) of one parameter, in order of time. */
typedef GArray LtnCurve;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnCurve, g_array_unref)

/* Whether that parameter of @unit can have keys. */
gboolean ltn_curve_suits(const LtnUnit *unit, const LtnParam *param);

/* Checks and reads a list of keys. NULL @json gives none. The error has no place. */
LtnCurve *ltn_curve_read(const LtnParam *param, JsonNode *json, GError **error);

/* The keys that @node has for @param: none if they are wrong. */
LtnCurve *ltn_curve_of(const LtnNode *node, const LtnParam *param);

/* NULL for no keys. */
JsonNode *ltn_curve_write(const LtnCurve *curve, const LtnParam *param);

LtnKey *ltn_curve_key(const LtnCurve *curve, guint index);

/* The last key at or before @time, or -1. *exact tells whether it is at @time, as nearly as the
 * timestamps of a file are. */
int ltn_curve_find(const LtnCurve *curve, double time, gboolean *exact);

/* The key whose ease counts at @time, or nearest to it, in a curve that has a key. */
guint ltn_curve_stretch(const LtnCurve *curve, double time);

/* The value at @time, of a curve that has a key. */
LtnValue ltn_curve_at(const LtnCurve *curve, const LtnParam *param, double time);

/* Gives the key at @time this @value. A new key eases as the one before it does. */
void ltn_curve_put(LtnCurve *curve, double time, const LtnValue *value);

/* Checks the "keys" of a vertex whose unit is known. The error has no place. */
gboolean ltn_keys_check(const LtnVertex *vertex, GError **error);

/* The curves of a whole closed flow. It keeps nothing of the graph, and may cross threads. */
typedef struct LtnKeys LtnKeys;

LtnKeys *ltn_keys_new(const LtnGraph *graph);
void ltn_keys_free(LtnKeys *keys);

/* Adds a parcel for each keyed parameter, as in LtnRequest.values. */
void ltn_keys_add_values(const LtnKeys *keys, double time, GArray *values);
