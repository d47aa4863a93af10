/* The description of a node type: its ports and parameters. The inspector, --set, validation and
 * `lateen units` all come from it. Once built, a unit is immutable and may cross threads. */
#pragma once

#include "ltn-frame.h"
#include "ltn-param.h"

typedef enum {
  LTN_UNIT_SHADER,
  LTN_UNIT_FLOW,
  LTN_UNIT_SOURCE,
  LTN_UNIT_SINK,
  LTN_UNIT_VIEWER,
  LTN_UNIT_DELAY,
  LTN_UNIT_INPUT,
  LTN_UNIT_OUTPUT,
  LTN_UNIT_REDUCE,
  /* Only closed flows have these; see ltn-builtins.h. */
  LTN_UNIT_REPEAT,
  LTN_UNIT_CARRY,
  LTN_UNIT_CONSTANT,
} LtnUnitKind;

/* What fills an input. Only wires are shown to people; the others come after them. */
typedef enum {
  LTN_SUPPLY_WIRE,
  LTN_SUPPLY_FILE, /* The picture at the port's path. */
  LTN_SUPPLY_AUDIO,
  LTN_SUPPLY_AUDIO_FFT,
} LtnSupply;

typedef struct {
  char *name;
  char *description; /* May be NULL. */
  LtnSupply supply;
  char *path;      /* Relative to the unit's file. */
  guint channels;  /* Of an output: 1 to 4. Of audio: the samples or bins wanted, or 0. */
  gboolean unread; /* An input that lacks nothing without a wire, as one that is never read. */
  LtnNumber number;
  char *follows; /* Of an output: the input whose count of channels it has instead, or NULL. */
} LtnPort;

typedef struct {
  LtnUnitKind kind;
  char *description;  /* Never NULL. */
  GPtrArray *inputs;  /* LtnPort */
  GPtrArray *outputs; /* LtnPort */
  GPtrArray *params;  /* LtnParam */
  gboolean delays;    /* It is or holds a delay, so a cycle may pass through it. */
  gboolean remembers; /* It keeps a buffer from frame to frame. */
  gboolean timed;     /* It reads the time, or the index of the frame. */
} LtnUnit;

LtnUnit *ltn_unit_new(LtnUnitKind kind, const char *description);
LtnUnit *ltn_unit_ref(LtnUnit *unit);
void ltn_unit_unref(LtnUnit *unit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnUnit, ltn_unit_unref)

LtnPort *ltn_unit_add_input(LtnUnit *unit, const char *name);
LtnPort *ltn_unit_add_output(LtnUnit *unit, const char *name);
LtnParam *ltn_unit_add_param(LtnUnit *unit, const char *name, LtnParamType type);

const LtnPort *ltn_unit_input(const LtnUnit *unit, guint index);
const LtnPort *ltn_unit_output(const LtnUnit *unit, guint index);
const LtnParam *ltn_unit_param(const LtnUnit *unit, guint index);

/* How many inputs take wires. */
guint ltn_unit_count_wired(const LtnUnit *unit);

/* Each gives an index, or -1 and an error without a place that offers the nearest name. "in" is
 * always the first input that takes a wire, and "out" the first output. */
int ltn_unit_find_input(const LtnUnit *unit, const char *name, GError **error);
int ltn_unit_find_output(const LtnUnit *unit, const char *name, GError **error);
int ltn_unit_find_param(const LtnUnit *unit, const char *name, GError **error);

/* A value for each parameter of a unit. */
typedef struct {
  LtnUnit *unit;
  LtnValue *values;
} LtnSettings;

/* Starts every parameter at its default. */
void ltn_settings_init(LtnSettings *settings, LtnUnit *unit);
void ltn_settings_copy(const LtnSettings *from, LtnSettings *to);
void ltn_settings_clear(LtnSettings *settings);
gboolean ltn_settings_equal(const LtnSettings *a, const LtnSettings *b);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LtnSettings, ltn_settings_clear)

/* Checks and sets one parameter. The error has no place. */
gboolean ltn_settings_set(LtnSettings *settings, const char *name, JsonNode *json, GError **error);

/* The value of a parameter that the unit is known to have. Any source or sink may also be asked for
 * one of a file's, and gives its default. */
double ltn_settings_number(const LtnSettings *settings, const char *name);
const char *ltn_settings_text(const LtnSettings *settings, const char *name);
gboolean ltn_settings_is(const LtnSettings *settings, const char *name, const char *text);
