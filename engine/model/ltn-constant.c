/* Turns JSON lists into frames. */
#include "ltn-constant.h"

#include "ltn-limits.h"

#include <float.h>
#include <math.h>

static const struct {
  const char *name;
  double least, most;
} ranges[] = {
    [LTN_NUMBER_FLOAT] = {"a 32-bit float", -FLT_MAX, FLT_MAX},
    [LTN_NUMBER_INT] = {"a 32-bit integer", G_MININT32, G_MAXINT32},
    [LTN_NUMBER_UINT] = {"an unsigned 32-bit integer", 0, G_MAXUINT32},
};

static gboolean store(LtnFrame *frame, guint index, JsonNode *json, GError **error) {
  LtnNumber kind = frame->format.number;
  double number = 0;
  if (!ltn_json_number(json, &number) || number < ranges[kind].least ||
      number > ranges[kind].most || (kind != LTN_NUMBER_FLOAT && number != floor(number))) {
    g_autofree char *given = ltn_json_to_string(json);
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "%.60s is not %s", given,
                    ranges[kind].name);
  }
  guint width = frame->format.size.width;
  void *sample = frame->planes[0] + index / width * frame->strides[0] + (gsize)(index % width) * 4;
  if (kind == LTN_NUMBER_FLOAT)
    *(float *)sample = (float)number;
  else
    *(guint32 *)sample = (guint32)(gint64)number;
  return TRUE;
}

static gboolean store_row(LtnFrame *frame, guint first, JsonArray *row, guint length,
                          GError **error) {
  if (!row || json_array_get_length(row) != length)
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "its rows must be lists of one length");
  for (guint i = 0; i < length; i++)
    if (!store(frame, first + i, json_array_get_element(row, i), error))
      return FALSE;
  return TRUE;
}

LtnFrame *ltn_constant_frame(JsonNode *json, LtnNumber number, GError **error) {
  JsonArray *list = ltn_json_array(json);
  guint count = list ? json_array_get_length(list) : 0;
  JsonArray *first = count ? ltn_json_array(json_array_get_element(list, 0)) : NULL;
  guint rows = first ? count : 1, columns = first ? json_array_get_length(first) : count;
  if ((double)rows * columns > LTN_MAX_CONSTANT_NUMBERS) {
    ltn_set_error(error, LTN_ERROR_LIMIT, LTN_NOWHERE,
                  "it has more than the limit of %d numbers; read it from a file",
                  LTN_MAX_CONSTANT_NUMBERS);
    return NULL;
  }
  LtnFormat format = ltn_format_packed((LtnSize){(int)columns, (int)rows}, 1, 32);
  format.array = TRUE;
  format.number = number;
  format.length = first ? 0 : (int)count;
  LtnFrame *made =
      first || ltn_size_fold(count, &format.size, error) ? ltn_frame_new(&format, error) : NULL;
  g_autoptr(LtnFrame) frame = made;
  if (!frame)
    return NULL;
  memset(frame->planes[0], 0, frame->strides[0] * format.size.height);
  for (guint y = 0; y < rows; y++)
    if (!store_row(frame, y * columns,
                   first ? ltn_json_array(json_array_get_element(list, y)) : list, columns, error))
      return NULL;
  return g_steal_pointer(&frame);
}
