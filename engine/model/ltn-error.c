/* Errors that carry a place beside their message. */
#include "ltn-error.h"

typedef struct {
  char *file;
  int line;
  char *node;
  char *cause;
} LtnErrorPrivate;

static void ltn_error_private_init(LtnErrorPrivate *details) {
  *details = (LtnErrorPrivate){0};
}

static void ltn_error_private_copy(const LtnErrorPrivate *from, LtnErrorPrivate *to) {
  *to = (LtnErrorPrivate){g_strdup(from->file), from->line, g_strdup(from->node),
                          g_strdup(from->cause)};
}

static void ltn_error_private_clear(LtnErrorPrivate *details) {
  g_free(details->file);
  g_free(details->node);
  g_free(details->cause);
}

G_DEFINE_EXTENDED_ERROR(LtnError, ltn_error)

static GError *error_at(LtnErrorCode code, LtnPlace place, const char *cause) {
  g_autoptr(GString) message = g_string_new(NULL);
  if (place.file && place.line > 0)
    g_string_append_printf(message, "%s:%d: ", place.file, place.line);
  else if (place.file)
    g_string_append_printf(message, "%s: ", place.file);
  else if (place.line > 0)
    g_string_append_printf(message, "line %d: ", place.line);
  if (place.node)
    g_string_append_printf(message, "node '%s': ", place.node);
  g_string_append(message, cause);

  /* File names are bytes, but messages go on to JSON and to widgets. */
  g_autofree char *valid = g_utf8_make_valid(message->str, -1);
  GError *error = g_error_new_literal(LTN_ERROR, code, valid);
  *ltn_error_get_private(error) = (LtnErrorPrivate){
      g_strdup(place.file), place.line, g_strdup(place.node), g_utf8_make_valid(cause, -1)};
  return error;
}

GError *ltn_error_new(LtnErrorCode code, LtnPlace place, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *cause = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return error_at(code, place, cause);
}

void ltn_set_error(GError **error, LtnErrorCode code, LtnPlace place, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *cause = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_propagate_error(error, error_at(code, place, cause));
}

LtnPlace ltn_error_place(const GError *error) {
  if (error->domain != LTN_ERROR)
    return LTN_NOWHERE;
  const LtnErrorPrivate *details = ltn_error_get_private(error);
  return (LtnPlace){details->file, details->line, details->node};
}

const char *ltn_error_cause(const GError *error) {
  const char *cause = error->domain == LTN_ERROR ? ltn_error_get_private(error)->cause : NULL;
  return cause ? cause : error->message;
}

static LtnErrorCode code_of(const GError *error) {
  if (error->domain == LTN_ERROR)
    return error->code;
  return g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED) ? LTN_ERROR_CANCELLED
                                                                  : LTN_ERROR_IO;
}

void ltn_error_locate(GError **error, LtnPlace place) {
  if (!error || !*error)
    return;
  g_autoptr(GError) old = *error;
  LtnPlace known = ltn_error_place(old);
  if (known.file || known.line > 0)
    place.line = known.line;
  if (known.file)
    place.file = known.file;
  if (known.node)
    place.node = known.node;
  *error = error_at(code_of(old), place, ltn_error_cause(old));
}

gboolean ltn_check_cancelled(GCancellable *cancellable, GError **error) {
  return !g_cancellable_is_cancelled(cancellable) ||
         ltn_fail(error, LTN_ERROR_CANCELLED, LTN_NOWHERE, "interrupted");
}

LtnProblems *ltn_problems_new(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)g_error_free);
}

void ltn_problems_take(LtnProblems *problems, GError **error) {
  if (*error)
    g_ptr_array_add(problems, g_steal_pointer(error));
}

gboolean ltn_problems_equal(const LtnProblems *a, const LtnProblems *b) {
  for (guint i = 0; a->len == b->len && i < a->len; i++)
    if (!g_str_equal(((GError *)a->pdata[i])->message, ((GError *)b->pdata[i])->message))
      return FALSE;
  return a->len == b->len;
}

void ltn_problems_extend(LtnProblems *problems, const LtnProblems *more) {
  for (guint i = 0; i < more->len; i++)
    g_ptr_array_add(problems, g_error_copy(more->pdata[i]));
}
