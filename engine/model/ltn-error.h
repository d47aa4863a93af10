/* Errors that say where they are. They are ordinary GErrors whose message already starts with the
 * place: "clip.flow:7: node 'soft': there is no parameter 'sigme'". */
#pragma once

#include <gio/gio.h>

#define LTN_ERROR (ltn_error_quark())
GQuark ltn_error_quark(void);

typedef enum {
  LTN_ERROR_INVALID,     /* The input is wrong. */
  LTN_ERROR_UNSUPPORTED, /* The input may be right, but this build or version cannot take it. */
  LTN_ERROR_LIMIT,       /* The input is past one of ltn-limits.h, or past the device's. */
  LTN_ERROR_IO,
  LTN_ERROR_DEVICE,
  LTN_ERROR_CANCELLED,
} LtnErrorCode;

/* Any part may be NULL or 0. Lines count from 1. A node inside a sub-flow is "outer/inner". */
typedef struct {
  const char *file;
  int line;
  const char *node;
} LtnPlace;

#define LTN_NOWHERE ((LtnPlace){0})
#define LTN_IN_FILE(name) ((LtnPlace){.file = (name)})

GError *ltn_error_new(LtnErrorCode code, LtnPlace place, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void ltn_set_error(GError **error, LtnErrorCode code, LtnPlace place, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Sets the error and is FALSE, for `return ltn_fail(…)`. */
#define ltn_fail(...) (ltn_set_error(__VA_ARGS__), FALSE)

/* These take an error of any domain, and return strings that it owns. */
LtnPlace ltn_error_place(const GError *error);
const char *ltn_error_cause(const GError *error);

/* Fills in the parts of its place that *error lacks. It may be unset, or of any domain. */
void ltn_error_locate(GError **error, LtnPlace place);

/* FALSE, with LTN_ERROR_CANCELLED, once @cancellable (which may be NULL) is cancelled. */
gboolean ltn_check_cancelled(GCancellable *cancellable, GError **error);

/* A list of GErrors, for work that goes on after the first. It owns what is added to it. */
typedef GPtrArray LtnProblems;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnProblems, g_ptr_array_unref)

LtnProblems *ltn_problems_new(void);

/* Adds *error, if it is set, and clears it. */
void ltn_problems_take(LtnProblems *problems, GError **error);

/* Whether the two have the same messages. */
gboolean ltn_problems_equal(const LtnProblems *a, const LtnProblems *b);

/* Adds copies of @more. */
void ltn_problems_extend(LtnProblems *problems, const LtnProblems *more);

/* Receives a warning, which is a whole message with its place. It may be called on any thread. */
typedef void (*LtnWarnFunc)(const char *message, gpointer data);
