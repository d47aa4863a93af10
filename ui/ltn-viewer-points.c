/* Lays the selected node's points on the picture, and writes them back when they are dragged. */
#include "ltn-keyframes.h"
#include "ltn-viewer-private.h"

#include <math.h>

enum {
  /* A point that cannot go beyond this counts in parts of the picture, and any other in pixels. */
  MOST_PARTS = 16,
};

/* A value is @origin plus its place times @size, from the bottom left. */
typedef struct {
  double origin[2], size[2];
  double steps; /* In one unit, when it is dragged. */
} Axes;

/* Pixels that may be negative are an offset, which is shown from the center. */
static Axes axes_of(const LtnParam *param, LtnSize size) {
  if (!param->pixels && param->max[0] <= MOST_PARTS)
    return (Axes){{0, 0}, {1, 1}, 1e4};
  double part = param->pixels && param->min[0] < 0 ? -0.5 : 0;
  return (Axes){{part * size.width, part * size.height}, {size.width, size.height}, 10};
}

/* The index of the parameter of the point @number, or -1. */
static int find_point(const LtnCard *card, guint number) {
  const LtnUnit *unit = card ? card->vertex->settings.unit : NULL;
  for (guint i = 0; unit && i < unit->params->len; i++)
    if (ltn_unit_param(unit, i)->type == LTN_PARAM_POINT && number-- == 0)
      return (int)i;
  return -1;
}

void ltn_viewer_show_points(LtnViewer *self) {
  const LtnCard *card = self->frame ? ltn_document_selected_card(self->document) : NULL;
  g_autoptr(GArray) handles = g_array_new(FALSE, FALSE, sizeof(LtnHandle));
  for (int index; card && (index = find_point(card, handles->len)) >= 0;) {
    const LtnParam *param = ltn_unit_param(card->vertex->settings.unit, index);
    g_autoptr(LtnCurve) curve = ltn_curve_of(card->vertex->node, param);
    LtnValue value = curve->len ? ltn_curve_at(curve, param, ltn_player_seconds(self->player))
                                : card->vertex->settings.values[index];
    Axes axes = axes_of(param, ltn_player_view(self->player)->watched.wire.size);
    LtnHandle handle = {g_intern_string(param->label ?: param->name),
                        {(float)((value.numbers[0] - axes.origin[0]) / axes.size[0]),
                         (float)(1 - (value.numbers[1] - axes.origin[1]) / axes.size[1])}};
    g_array_append_val(handles, handle);
  }
  ltn_screen_set_handles(self->screen, handles);
}

void ltn_viewer_drag_point(LtnViewer *self, guint handle, double x, double y) {
  const LtnCard *card = ltn_document_selected_card(self->document);
  int index = find_point(card, handle);
  if (!card || index < 0)
    return;
  /* The edit replaces the card, and perhaps its unit. */
  g_autoptr(LtnUnit) unit = ltn_unit_ref(card->vertex->settings.unit);
  g_autofree char *id = g_strdup(card->id);
  const LtnParam *param = ltn_unit_param(unit, index);
  Axes axes = axes_of(param, ltn_player_view(self->player)->watched.wire.size);
  LtnValue value = {{x, 1 - y}};
  for (guint i = 0; i < 2; i++) {
    double number =
        round((axes.origin[i] + value.numbers[i] * axes.size[i]) * axes.steps) / axes.steps;
    value.numbers[i] = CLAMP(number + 0.0, param->min[i], param->max[i]);
  }
  ltn_knob_set(&(LtnKnob){self->document, self->player, id, param}, ltn_param_write(param, &value),
               TRUE);
}
