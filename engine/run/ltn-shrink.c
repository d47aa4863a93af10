/* Scales sizes, parameters and frames down. */
#include "ltn-shrink.h"

#include "ltn-keys.h"

#include <math.h>

enum {
  /* A node with a side shorter than this holds a table, and no picture. */
  SHORTEST_PICTURE = 16,
  /* Samples averaged along each axis of a block. */
  MOST_TAPS = 4,
};

static LtnSize shrunk(LtnSize size, guint factor) {
  int by = (int)factor;
  return (LtnSize){MAX((size.width + by / 2) / by, 1), MAX((size.height + by / 2) / by, 1)};
}

/* What a unit brings along, and lookup tables, are read by their texels. */
static gboolean is_picture(const char *id, const LtnFormat *format) {
  return !format->array && !strchr(id, '~');
}

static gboolean is_lookup_table(const LtnClosure *closure, const char *id) {
  g_autofree char *path = g_ascii_strdown(g_hash_table_lookup(closure->paths, id) ?: "", -1);
  return strchr(id, '~') || g_str_has_suffix(path, ".cube");
}

gboolean ltn_shrink_would_harm(const LtnClosure *closure, const GArray *formats) {
  for (guint i = 0; i < formats->len; i++) {
    const LtnParcel *source = ltn_parcels_at(formats, i);
    if (source->format.array && !is_lookup_table(closure, source->node))
      return TRUE;
  }
  for (guint i = 0; i < closure->graph->vertices->len; i++)
    if (ltn_vertex_is(ltn_graph_vertex(closure->graph, i), LTN_UNIT_REPEAT))
      return TRUE;
  return FALSE;
}

/* A whole number does not become 0, which often means "none". */
static JsonNode *shrunk_value(const LtnParam *param, LtnValue value, guint factor) {
  for (guint i = 0; i < param->size; i++) {
    double number = value.numbers[i] / factor;
    if (param->type == LTN_PARAM_INT && number != 0)
      number = copysign(MAX(round(fabs(number)), 1), number);
    value.numbers[i] = CLAMP(number, param->min[i], param->max[i]);
  }
  return ltn_param_write(param, &value);
}

static gboolean is_length(const LtnUnit *unit, const LtnParam *param) {
  return param->pixels && param->choices->len == 0 && ltn_curve_suits(unit, param);
}

static JsonNode *size_to_json(LtnSize size) {
  return ltn_json_new_numbers((const double[]){size.width, size.height}, 2);
}

static void shrink_node(LtnNode *node, const LtnVertex *vertex, guint factor) {
  const LtnUnit *unit = vertex->settings.unit;
  LtnSize size = {0};
  JsonNode *json = ltn_node_get(node, "size", NULL);
  if (json && ltn_read_size(json, &size, NULL) && MIN(size.width, size.height) >= SHORTEST_PICTURE)
    ltn_node_set(node, "size", NULL, size_to_json(shrunk(size, factor)));
  for (guint i = 0; i < unit->params->len; i++) {
    const LtnParam *param = ltn_unit_param(unit, i);
    if (is_length(unit, param))
      ltn_node_set(node, "params", param->name,
                   shrunk_value(param, vertex->settings.values[i], factor));
  }
}

void ltn_shrink_flow(LtnFlow *flow, GArray *formats, const LtnClosure *closure, guint factor) {
  if (factor == 1)
    return;
  ltn_flow_set(flow, "size", NULL, size_to_json(shrunk(closure->graph->size, factor)));
  for (guint i = 0; i < closure->graph->vertices->len; i++) {
    const LtnVertex *vertex = ltn_graph_vertex(closure->graph, i);
    shrink_node(ltn_flow_find(flow, vertex->node->id), vertex, factor);
  }
  for (guint i = 0; i < formats->len; i++) {
    LtnParcel *source = ltn_parcels_at(formats, i);
    if (is_picture(source->node, &source->format))
      source->format.size = shrunk(source->format.size, factor);
  }
}

/* For each place along a side of @to, @taps places along one of @from, spread over its block. */
static guint *spread_taps(int from, int to, guint taps) {
  guint64 count = (guint64)to * taps;
  guint *places = g_new0(guint, count);
  for (guint64 i = 0; i < count; i++)
    places[i] = (guint)((2 * i + 1) * from / (2 * count));
  return places;
}

static inline float sample_at(const guint8 *row, gsize index, guint bytes) {
  return bytes == 1   ? (float)row[index]
         : bytes == 2 ? (float)((const guint16 *)row)[index]
                      : ((const float *)row)[index];
}

static inline void set_sample(guint8 *row, gsize index, guint bytes, float value) {
  if (bytes == 1)
    row[index] = (guint8)(value + 0.5F);
  else if (bytes == 2)
    ((guint16 *)row)[index] = (guint16)(value + 0.5F);
  else
    ((float *)row)[index] = value;
}

typedef struct {
  const guint8 *rows[MOST_TAPS];
  const guint *columns;
  guint taps;
  int width;
} Band;

/* Colors are weighted by their alpha, which is last of two or four channels. */
static inline void shrink_band(const Band *band, guint8 *out, guint channels, guint bytes) {
  gboolean alpha = channels % 2 == 0;
  float count = (float)(band->taps * band->taps);
  for (gsize x = 0; x < (gsize)band->width; x++) {
    float sums[4] = {0}, weights = 0;
    for (guint j = 0; j < band->taps; j++) {
      for (guint i = 0; i < band->taps; i++) {
        gsize first = (gsize)band->columns[x * band->taps + i] * channels;
        float weight = alpha ? sample_at(band->rows[j], first + channels - 1, bytes) : 1;
        weights += weight;
        for (guint c = 0; c < channels - alpha; c++)
          sums[c] += weight * sample_at(band->rows[j], first + c, bytes);
      }
    }
    for (guint c = 0; c < channels - alpha; c++)
      set_sample(out, x * channels + c, bytes, weights != 0 ? sums[c] / weights : 0);
    if (alpha)
      set_sample(out, x * channels + channels - 1, bytes, weights / count);
  }
}

static void shrink_plane(const LtnFrame *from, LtnFrame *to, guint plane, guint taps) {
  LtnSize big = ltn_format_plane_size(&from->format, plane);
  LtnSize small = ltn_format_plane_size(&to->format, plane);
  guint channels = from->format.yuv ? 1 : from->format.channels;
  guint bytes = ltn_format_sample_bytes(&from->format);
  g_autofree guint *columns = spread_taps(big.width, small.width, taps);
  g_autofree guint *rows = spread_taps(big.height, small.height, taps);
  Band band = {.columns = columns, taps, small.width};
  for (gsize y = 0; y < (gsize)small.height; y++) {
    for (guint j = 0; j < taps; j++)
      band.rows[j] = from->planes[plane] + rows[y * taps + j] * from->strides[plane];
    guint8 *out = to->planes[plane] + y * to->strides[plane];
    /* The compiler makes a loop of its own for the planes of ordinary video. */
    if (channels == 1 && bytes == 1)
      shrink_band(&band, out, 1, 1);
    else
      shrink_band(&band, out, channels, bytes);
  }
}

static gboolean shrink_frame(LtnFrame **frame, guint factor, GError **error) {
  g_autoptr(LtnFrame) big = *frame;
  LtnFormat format = big->format;
  format.size = shrunk(format.size, factor);
  *frame = ltn_frame_new(&format, error);
  for (guint plane = 0; *frame && plane < ltn_format_planes(&format); plane++)
    shrink_plane(big, *frame, plane, MIN(factor, MOST_TAPS));
  return *frame != NULL;
}

static void shrink_value(LtnParcel *parcel, const LtnClosure *closure, guint factor) {
  const LtnUnit *unit = ltn_graph_find(closure->graph, parcel->node)->settings.unit;
  const LtnParam *param = ltn_unit_param(unit, ltn_unit_find_param(unit, parcel->param, NULL));
  g_autoptr(JsonNode) given = ltn_json_parse(parcel->value, &(LtnJsonOptions){0}, NULL);
  LtnValue value = {0};
  if (!is_length(unit, param) || !ltn_param_read(param, given, &value, NULL))
    return;
  g_autoptr(JsonNode) json = shrunk_value(param, value, factor);
  g_free(parcel->value);
  parcel->value = ltn_json_to_string(json);
}

gboolean ltn_shrink_submit(LtnRequest *submit, const LtnClosure *closure, guint factor,
                           GError **error) {
  for (guint i = 0; factor > 1 && i < submit->values->len; i++)
    shrink_value(ltn_parcels_at(submit->values, i), closure, factor);
  for (guint i = 0; factor > 1 && i < submit->inputs->len; i++) {
    LtnParcel *input = ltn_parcels_at(submit->inputs, i);
    if (input->frame && is_picture(input->node, &input->frame->format) &&
        !shrink_frame(&input->frame, factor, error))
      return FALSE;
  }
  return TRUE;
}
