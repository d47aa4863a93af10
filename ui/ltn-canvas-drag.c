/* What the first button does on the canvas: it selects, moves cards, and draws wires. Nothing is
 * edited until the button is let go, so a drag is one step and Escape can call it off. */
#include "ltn-canvas-private.h"

#include "ltn-widgets.h"

#include <math.h>

/* Pixels on the screen. */
enum {
  CLICK_SLACK = 4,
  GRAB_REACH = 12,
  SNAP_REACH = 28,
};

static LtnBoard *board_of(LtnCanvas *self) {
  return ltn_document_board(self->document);
}

void ltn_canvas_clear_drag(LtnCanvas *self) {
  g_clear_pointer(&self->drag.cards, g_ptr_array_unref);
  g_free(self->drag.objection);
  self->drag = (LtnDrag){0};
  ltn_label_show(self->objection, NULL);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static LtnSocket socket_to_grab(LtnCanvas *self, graphene_point_t point) {
  /* Far out, the whole card would be within reach of its sockets. */
  float reach = fminf(GRAB_REACH / self->zoom, LTN_CARD_GAP / 2.0F);
  LtnSocket socket = ltn_board_socket_at(board_of(self), LTN_SIDE_OUT, point, reach);
  return socket.card ? socket : ltn_board_socket_at(board_of(self), LTN_SIDE_IN, point, reach);
}

static void begin_wire(LtnDrag *drag, LtnSocket socket) {
  const LtnCable *cable = socket.side == LTN_SIDE_IN ? ltn_socket_cable(socket) : NULL;
  drag->kind = LTN_DRAG_WIRE;
  drag->anchor = cable ? cable->from : socket;
  if (cable)
    drag->lifted = socket;
}

static void begin_cards(LtnCanvas *self, LtnCard *card) {
  g_autoptr(GPtrArray) cards = ltn_document_selection(self->document);
  if (!self->drag.extend && !ltn_document_is_selected(self->document, card->id))
    g_ptr_array_set_size(cards, 0);
  if (!g_ptr_array_remove(cards, card) || !self->drag.extend)
    g_ptr_array_add(cards, card);
  ltn_document_select(self->document, cards);
  self->drag.kind = cards->len ? LTN_DRAG_CARDS : LTN_DRAG_NONE;
  self->drag.cards = g_steal_pointer(&cards);
}

static void begin_box(LtnCanvas *self) {
  if (!self->drag.extend)
    ltn_document_select_one(self->document, NULL);
  self->drag.kind = LTN_DRAG_BOX;
  self->drag.cards = ltn_document_selection(self->document);
}

static void on_begin(GtkGestureDrag *gesture, double x, double y, LtnCanvas *self) {
  /* This comes first, since a field that loses the focus may edit the flow. */
  gtk_widget_grab_focus(GTK_WIDGET(self));
  ltn_canvas_clear_drag(self);
  GdkModifierType keys =
      gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(gesture));
  graphene_point_t point = ltn_canvas_to_board(self, x, y);
  self->drag.start = self->drag.now = point;
  self->drag.extend = (keys & (GDK_SHIFT_MASK | GDK_CONTROL_MASK)) != 0;
  LtnSocket socket = socket_to_grab(self, point);
  LtnCard *card = ltn_board_card_at(board_of(self), point);
  if (socket.card)
    begin_wire(&self->drag, socket);
  else if (card)
    begin_cards(self, card);
  else
    begin_box(self);
}

/* A wire that is let go over a card takes its first free input, or its first port. */
static LtnSocket find_target(LtnCanvas *self, LtnSide side) {
  LtnDrag *drag = &self->drag;
  LtnSocket socket = ltn_board_socket_at(board_of(self), side, drag->now, SNAP_REACH / self->zoom);
  if (socket.card)
    return socket;
  LtnCard *card = ltn_board_card_at(board_of(self), drag->now);
  if (!card || card == drag->anchor.card || card->ports[side]->len == 0)
    return socket;
  if (side == LTN_SIDE_IN)
    socket = ltn_card_free_input(card);
  return socket.card ? socket : (LtnSocket){card, side};
}

static LtnCable loose_cable(const LtnDrag *drag) {
  return drag->anchor.side == LTN_SIDE_OUT ? (LtnCable){drag->anchor, drag->target}
                                           : (LtnCable){drag->target, drag->anchor};
}

static void update_wire(LtnCanvas *self) {
  LtnDrag *drag = &self->drag;
  drag->target = find_target(self, drag->anchor.side == LTN_SIDE_IN ? LTN_SIDE_OUT : LTN_SIDE_IN);
  LtnCable cable = loose_cable(drag);
  g_free(drag->objection);
  drag->objection =
      drag->target.card ? ltn_board_objection(board_of(self), cable.from, cable.to) : NULL;
  ltn_label_show(self->objection, drag->objection);
}

static void shift_cards(LtnDrag *drag, graphene_point_t from, graphene_point_t to) {
  for (guint i = 0; i < drag->cards->len; i++)
    graphene_rect_offset(&((LtnCard *)drag->cards->pdata[i])->bounds, to.x - from.x, to.y - from.y);
}

static void update_cards(LtnCanvas *self, graphene_point_t before) {
  LtnDrag *drag = &self->drag;
  const LtnCard *card = drag->cards->pdata[0];
  shift_cards(drag, before, drag->now);
  graphene_point_t middle;
  graphene_rect_get_center(&card->bounds, &middle);
  if (drag->cards->len == 1 && ltn_card_can_splice(card))
    drag->splice = ltn_board_cable_at(board_of(self), middle, card->bounds.size.height / 2);
}

static void update_box(LtnCanvas *self) {
  const LtnDrag *drag = &self->drag;
  graphene_rect_t box = {drag->start, {drag->now.x - drag->start.x, drag->now.y - drag->start.y}};
  g_autoptr(GPtrArray) cards = g_ptr_array_new();
  g_ptr_array_extend(cards, drag->cards, NULL, NULL);
  for (guint i = 0; i < board_of(self)->cards->len; i++) {
    LtnCard *card = board_of(self)->cards->pdata[i];
    if (graphene_rect_intersection(&box, &card->bounds, NULL))
      g_ptr_array_add(cards, card);
  }
  ltn_document_select(self->document, cards);
}

static void on_update(GtkGestureDrag *gesture, double dx, double dy, LtnCanvas *self) {
  LtnDrag *drag = &self->drag;
  drag->moved |= hypot(dx, dy) > CLICK_SLACK;
  if (drag->kind == LTN_DRAG_NONE || !drag->moved)
    return;
  /* Claiming it keeps a button on the card from being clicked. */
  gtk_gesture_set_state(GTK_GESTURE(gesture), GTK_EVENT_SEQUENCE_CLAIMED);
  double x = 0, y = 0;
  gtk_gesture_drag_get_start_point(gesture, &x, &y);
  graphene_point_t before = drag->now;
  drag->now = ltn_canvas_to_board(self, x + dx, y + dy);
  if (drag->kind == LTN_DRAG_WIRE)
    update_wire(self);
  else if (drag->kind == LTN_DRAG_CARDS)
    update_cards(self, before);
  else
    update_box(self);
  ltn_canvas_queue_layout(self);
}

static void end_wire(LtnCanvas *self, const LtnDrag *drag) {
  LtnCable cable = loose_cable(drag);
  LtnSpotKind kind = drag->anchor.side == LTN_SIDE_OUT ? LTN_SPOT_OUTPUT : LTN_SPOT_INPUT;
  if (drag->target.card || drag->lifted.card)
    ltn_command_wire(self->document, drag->lifted, cable.from, cable.to);
  else if (!ltn_board_card_at(board_of(self), drag->now))
    ltn_canvas_search(self, ltn_spot_at_socket(kind, drag->anchor, drag->now));
}

static void on_end(GtkGestureDrag *gesture, double dx, double dy, LtnCanvas *self) {
  LtnDrag drag = self->drag;
  g_autoptr(GPtrArray) cards = g_steal_pointer(&self->drag.cards);
  ltn_canvas_clear_drag(self);
  if (drag.kind == LTN_DRAG_WIRE && drag.moved)
    end_wire(self, &drag);
  else if (drag.kind == LTN_DRAG_CARDS && drag.moved)
    ltn_command_move(self->document, cards, drag.splice);
  else if (drag.kind == LTN_DRAG_CARDS && !drag.extend)
    ltn_document_select_one(self->document, ((LtnCard *)cards->pdata[cards->len - 1])->id);
}

static gboolean cancel(GtkWidget *widget, GVariant *arguments, gpointer data) {
  LtnCanvas *self = LTN_CANVAS(widget);
  if (self->drag.kind == LTN_DRAG_CARDS)
    shift_cards(&self->drag, self->drag.now, self->drag.start);
  else if (self->drag.kind != LTN_DRAG_WIRE)
    ltn_document_select_one(self->document, NULL);
  ltn_canvas_clear_drag(self);
  ltn_canvas_queue_layout(self);
  return TRUE;
}

void ltn_canvas_add_drag(LtnCanvas *self) {
  GtkGesture *drag = gtk_gesture_drag_new();
  g_signal_connect(drag, "drag-begin", G_CALLBACK(on_begin), self);
  g_signal_connect(drag, "drag-update", G_CALLBACK(on_update), self);
  g_signal_connect(drag, "drag-end", G_CALLBACK(on_end), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drag));

  GtkEventController *keys = gtk_shortcut_controller_new();
  gtk_shortcut_controller_add_shortcut(
      GTK_SHORTCUT_CONTROLLER(keys), gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_Escape, 0),
                                                      gtk_callback_action_new(cancel, NULL, NULL)));
  gtk_widget_add_controller(GTK_WIDGET(self), keys);
}
