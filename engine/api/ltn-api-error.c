/* The public error domain. */
#include "ltn-api.h"

GQuark lateen_error_quark(void) {
  return g_quark_from_static_string("lateen-error-quark");
}

static LateenError code_of(const GError *fault) {
  if (fault->domain != LTN_ERROR)
    return fault->domain == G_OPTION_ERROR ? LATEEN_ERROR_INVALID : LATEEN_ERROR_IO;
  switch (fault->code) {
  case LTN_ERROR_INVALID:
    return LATEEN_ERROR_INVALID;
  case LTN_ERROR_UNSUPPORTED:
    return LATEEN_ERROR_UNSUPPORTED;
  case LTN_ERROR_LIMIT:
    return LATEEN_ERROR_LIMIT;
  case LTN_ERROR_DEVICE:
    return LATEEN_ERROR_DEVICE;
  default:
    return LATEEN_ERROR_IO;
  }
}

gboolean ltn_api_pass(const GError *fault, GError **error) {
  return !fault || ltn_api_fail(error, code_of(fault), "%s", fault->message);
}

gboolean ltn_api_report(const LtnProblems *problems, GError **error) {
  g_autoptr(GString) lines = g_string_new(NULL);
  for (guint i = 0; i < problems->len; i++)
    g_string_append_printf(lines, "%s%s", i ? "\n" : "", ((GError *)problems->pdata[i])->message);
  return problems->len == 0 || ltn_api_fail(error, code_of(problems->pdata[0]), "%s", lines->str);
}
