/* Panning, zooming, double clicks, the context menu, dropped files and the arrow keys. */
#include "ltn-canvas-private.h"

#include <glib/gi18n.h>
#include <math.h>

enum {
  /* Pixels that one click of a wheel counts for. */
  WHEEL_STEP = 48,
  /* Pixels of scrolling that double the zoom. */
  DOUBLING = 240,
  /* How far an arrow key moves things on the board. */
  NUDGE = 24,
};

static void on_motion(LtnCanvas *self, double x, double y) {
  graphene_point_init(&self->pointer, x, y);
  self->has_pointer = TRUE;
}

/* What the context menu adds goes where it was opened. */
static void on_leave(LtnCanvas *self) {
  self->has_pointer = gtk_widget_get_visible(GTK_WIDGET(self->board_menu));
}

static gboolean on_scroll(GtkEventControllerScroll *scroll, double dx, double dy, LtnCanvas *self) {
  GdkModifierType keys = gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(scroll));
  double step =
      gtk_event_controller_scroll_get_unit(scroll) == GDK_SCROLL_UNIT_WHEEL ? WHEEL_STEP : 1;
  double x = self->pointer.x, y = self->pointer.y;
  graphene_point_t point = ltn_canvas_to_board(self, x, y);
  if (keys & GDK_CONTROL_MASK)
    ltn_canvas_look(self, point, x, y, self->zoom * exp2(-dy * step / DOUBLING));
  else if (keys & GDK_SHIFT_MASK)
    ltn_canvas_look(self, point, x - (dx + dy) * step, y, self->zoom);
  else
    ltn_canvas_look(self, point, x - dx * step, y - dy * step, self->zoom);
  return TRUE;
}

static void on_pan_begin(LtnCanvas *self, double x, double y) {
  self->grip = ltn_canvas_to_board(self, x, y);
}

static void on_pan(GtkGesture *gesture, GdkEventSequence *sequence, LtnCanvas *self) {
  double x = 0, y = 0;
  gtk_gesture_get_point(gesture, sequence, &x, &y);
  ltn_canvas_look(self, self->grip, x, y, self->zoom);
}

static void on_pinch_begin(GtkGesture *gesture, GdkEventSequence *sequence, LtnCanvas *self) {
  double x = 0, y = 0;
  gtk_gesture_get_bounding_box_center(gesture, &x, &y);
  self->grip = ltn_canvas_to_board(self, x, y);
  self->pinch_zoom = self->zoom;
}

static void on_pinch(GtkGesture *gesture, double scale, LtnCanvas *self) {
  double x = 0, y = 0;
  gtk_gesture_get_bounding_box_center(gesture, &x, &y);
  ltn_canvas_look(self, self->grip, x, y, self->pinch_zoom * scale);
}

gboolean ltn_canvas_enter(LtnCanvas *self, const LtnCard *card) {
  g_autofree char *path = ltn_command_find_sub_flow(self->document, card);
  return path && g_utf8_validate(path, -1, NULL) &&
         gtk_widget_activate_action(GTK_WIDGET(self), "win.enter-flow", "s", path);
}

static void on_double_click(LtnCanvas *self, graphene_point_t point) {
  const LtnCard *card = ltn_board_card_at(ltn_canvas_board(self), point);
  if (card && !ltn_canvas_enter(self, card))
    ltn_document_watch(self->document, card->id);
  else if (!card && ltn_canvas_selected_memo(self))
    ltn_canvas_ask_name(self);
  else if (!card)
    ltn_canvas_search(self, ltn_canvas_spot_at(self, point));
}

static void on_menu_click(LtnCanvas *self, graphene_point_t point) {
  const LtnCard *card = ltn_board_card_at(ltn_canvas_board(self), point);
  if (!card)
    ltn_canvas_select_memo(self, ltn_board_memo_at(ltn_canvas_board(self), point));
  else if (!ltn_document_is_selected(self->document, card->id))
    ltn_document_select_one(self->document, card->id);
  ltn_canvas_open_menu(self, point);
}

static void on_click(GtkGestureSingle *click, int presses, double x, double y, LtnCanvas *self) {
  guint button = gtk_gesture_single_get_current_button(click);
  if (ltn_canvas_has_tool_at(self, x, y))
    return;
  if (button == GDK_BUTTON_SECONDARY)
    on_menu_click(self, ltn_canvas_to_board(self, x, y));
  else if (button == GDK_BUTTON_PRIMARY && presses == 2)
    on_double_click(self, ltn_canvas_to_board(self, x, y));
}

/* Such a flow could do nothing as a node. */
static gboolean is_flow_without_outputs(const char *path) {
  g_autoptr(LtnFlow) flow = ltn_is_flow_name(path) ? ltn_flow_load(path, NULL) : NULL;
  for (guint i = 0; flow && i < flow->nodes->len; i++)
    if (g_strcmp0(ltn_node_type(ltn_flow_node(flow, i)), "output") == 0)
      return FALSE;
  return flow != NULL;
}

static void drop_file(LtnCanvas *self, GFile *file, graphene_point_t point, gboolean first) {
  const LtnCard *card = ltn_board_card_at(ltn_canvas_board(self), point);
  const char *path = g_file_peek_path(file);
  LtnSpot spot = first ? ltn_canvas_spot_at(self, point) : (LtnSpot){LTN_SPOT_FREE, point};
  if (!path) {
    ltn_document_refuse(self->document, _("Only files on this computer can be added"));
    return;
  }
  if (is_flow_without_outputs(path) && g_utf8_validate(path, -1, NULL)) {
    gtk_widget_activate_action(GTK_WIDGET(self), "win.enter-flow", "s", path);
    return;
  }
  /* Media take the place of a source or a generator, and all else joins the card. */
  if (card && first) {
    gboolean swaps = card->ports[LTN_SIDE_IN]->len == 0 && !ltn_is_unit_file(path);
    spot = ltn_spot_at_card(swaps ? LTN_SPOT_INSTEAD : LTN_SPOT_BESIDE, card);
  }
  ltn_command_add_file(self->document, path, spot);
}

void ltn_canvas_add_files(LtnCanvas *self, const GSList *files, graphene_point_t point) {
  for (const GSList *link = files; link; link = link->next)
    drop_file(self, link->data, point, link == files);
  ltn_canvas_reveal(self);
}

static gboolean on_drop(LtnCanvas *self, const GValue *value, double x, double y) {
  gtk_widget_grab_focus(GTK_WIDGET(self));
  ltn_canvas_add_files(self, g_value_get_boxed(value), ltn_canvas_to_board(self, x, y));
  return TRUE;
}

/* The card that an arrow leads to. With nothing selected it is the first that is in sight. */
static LtnCard *find_next_card(LtnCanvas *self, const GPtrArray *selected, int dx, int dy) {
  const LtnBoard *board = ltn_canvas_board(self);
  if (selected->len == 0) {
    g_autoptr(GPtrArray) seen = ltn_board_cards_in(board, ltn_canvas_sight(self));
    return seen->len ? seen->pdata[0] : board->cards->len ? board->cards->pdata[0] : NULL;
  }
  gboolean goes_on = self->cursor && ltn_document_is_selected(self->document, self->cursor);
  return ltn_board_neighbor(
      board, goes_on ? ltn_board_find(board, self->cursor) : selected->pdata[0], dx, dy);
}

static void walk(LtnCanvas *self, int dx, int dy, gboolean extend) {
  g_autoptr(GPtrArray) cards = ltn_document_selection(self->document);
  LtnCard *next = find_next_card(self, cards, dx, dy);
  if (!next)
    return;
  if (!extend)
    g_ptr_array_set_size(cards, 0);
  g_ptr_array_add(cards, next);
  self->cursor = g_intern_string(next->id);
  ltn_canvas_pan_to(self, next->bounds);
  ltn_document_select(self->document, cards);
}

static void stretch(LtnCanvas *self, LtnMemo *memo, int dx, int dy) {
  g_autoptr(GPtrArray) none = g_ptr_array_new();
  ltn_memo_resize(memo, memo->bounds.size.width + dx * NUDGE,
                  memo->bounds.size.height + dy * NUDGE);
  ltn_command_move_memo(self->document, none);
}

static gboolean on_key(LtnCanvas *self, guint key, guint code, GdkModifierType keys) {
  int dx = (key == GDK_KEY_Right) - (key == GDK_KEY_Left);
  int dy = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);
  LtnMemo *memo = ltn_canvas_selected_memo(self);
  if ((!dx && !dy) || self->drag.kind != LTN_DRAG_NONE)
    return FALSE;
  if (keys & GDK_ALT_MASK)
    ltn_canvas_nudge(self, dx * NUDGE, dy * NUDGE);
  else if (keys & GDK_CONTROL_MASK)
    ltn_canvas_look(self, self->origin, -dx * WHEEL_STEP, -dy * WHEEL_STEP, self->zoom);
  else if ((keys & GDK_SHIFT_MASK) && memo)
    stretch(self, memo, dx, dy);
  else
    walk(self, dx, dy, (keys & GDK_SHIFT_MASK) != 0);
  return TRUE;
}

static gpointer add(LtnCanvas *self, gpointer controller) {
  gtk_widget_add_controller(GTK_WIDGET(self), controller);
  return controller;
}

void ltn_canvas_add_input(LtnCanvas *self) {
  gpointer motion = add(self, gtk_event_controller_motion_new());
  g_signal_connect_swapped(motion, "enter", G_CALLBACK(on_motion), self);
  g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_motion), self);
  g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), self);

  gpointer scroll =
      add(self, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES));
  g_signal_connect(scroll, "scroll", G_CALLBACK(on_scroll), self);

  gpointer pan = add(self, gtk_gesture_drag_new());
  gtk_gesture_single_set_button(pan, GDK_BUTTON_MIDDLE);
  g_signal_connect_swapped(pan, "drag-begin", G_CALLBACK(on_pan_begin), self);
  g_signal_connect(pan, "update", G_CALLBACK(on_pan), self);

  gpointer pinch = add(self, gtk_gesture_zoom_new());
  g_signal_connect(pinch, "begin", G_CALLBACK(on_pinch_begin), self);
  g_signal_connect(pinch, "scale-changed", G_CALLBACK(on_pinch), self);

  gpointer click = add(self, gtk_gesture_click_new());
  gtk_gesture_single_set_button(click, 0);
  g_signal_connect(click, "released", G_CALLBACK(on_click), self);

  gpointer keys = add(self, gtk_event_controller_key_new());
  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);

  gpointer drop = add(self, gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY));
  g_signal_connect_swapped(drop, "drop", G_CALLBACK(on_drop), self);
}
