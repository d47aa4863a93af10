/* Dragging: the first button selects, moves and draws wires, and the second cuts. Nothing is edited
 * until the button is let go, so a drag is one step and Escape can call it off. */
#include "ltn-canvas-private.h"

#include "ltn-widgets.h"

#include <math.h>

/* Pixels on the screen. */
enum {
  CLICK_SLACK = 4,
  GRAB_REACH = 12,
  SNAP_REACH = 28,
  MOST_OVERSHOOT = 100,
};

enum {
  /* How near a wire must pass to the height of a card's first sockets to take the card in. */
  SPLICE_REACH = 44,
  /* How many times its overshoot the view moves in a second. */
  PULL_RATE = 12,
};

static gboolean cancel(GtkWidget *widget, GVariant *arguments, gpointer data);

static void free_drag(LtnDrag *drag) {
  g_clear_pointer(&drag->cards, g_ptr_array_unref);
  g_clear_pointer(&drag->memos, g_ptr_array_unref);
  g_clear_pointer(&drag->cut, g_ptr_array_unref);
  g_clear_pointer(&drag->stroke, g_array_unref);
  g_free(drag->objection);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LtnDrag, free_drag)

static LtnDrag steal_drag(LtnCanvas *self) {
  LtnDrag drag = self->drag;
  self->drag = (LtnDrag){0};
  ltn_label_show(self->objection, NULL);
  self->views_stale |= drag.moved;
  if (drag.moved)
    ltn_canvas_queue_layout(self);
  return drag;
}

void ltn_canvas_clear_drag(LtnCanvas *self) {
  g_auto(LtnDrag) drag G_GNUC_UNUSED = steal_drag(self);
}

static LtnSocket socket_to_grab(LtnCanvas *self, graphene_point_t point) {
  /* Far out, the whole card would be within reach of its sockets. */
  float reach = fminf(GRAB_REACH / self->zoom, LTN_CARD_GAP / 2.0F);
  LtnSocket socket = ltn_board_socket_at(ltn_canvas_board(self), LTN_SIDE_OUT, point, reach);
  return socket.card ? socket
                     : ltn_board_socket_at(ltn_canvas_board(self), LTN_SIDE_IN, point, reach);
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
    ltn_canvas_select_memo(self, NULL);
  self->drag.kind = LTN_DRAG_BOX;
  self->drag.cards = ltn_document_selection(self->document);
}

/* A frame carries the cards and memos that lie in it. */
static void gather_load(LtnDrag *drag, const LtnBoard *board, const LtnMemo *memo) {
  gboolean carries = memo->kind == LTN_MEMO_FRAME;
  drag->cards = carries ? ltn_board_cards_in(board, memo->bounds) : g_ptr_array_new();
  drag->memos = g_ptr_array_new();
  for (guint i = 0; i < board->memos->len; i++) {
    LtnMemo *other = board->memos->pdata[i];
    if (other == memo || (carries && graphene_rect_contains_rect(&memo->bounds, &other->bounds)))
      g_ptr_array_add(drag->memos, other);
  }
}

static void grab_memo(LtnCanvas *self, const LtnMemo *memo) {
  gather_load(&self->drag, ltn_canvas_board(self), memo);
  self->drag.size = memo->bounds.size;
  self->drag.kind =
      ltn_memo_has_corner_at(memo, self->drag.start) ? LTN_DRAG_CORNER : LTN_DRAG_MEMO;
}

static void begin_memo(LtnCanvas *self, const LtnMemo *memo) {
  ltn_canvas_select_memo(self, memo);
  grab_memo(self, memo);
}

static void begin_knife(LtnDrag *drag) {
  drag->kind = LTN_DRAG_KNIFE;
  drag->cut = g_ptr_array_new();
  drag->stroke = g_array_new(FALSE, FALSE, sizeof(graphene_point_t));
  g_array_append_val(drag->stroke, drag->start);
}

static void on_begin(GtkGestureSingle *gesture, double x, double y, LtnCanvas *self) {
  if (ltn_canvas_has_tool_at(self, x, y))
    return;
  /* A second button calls off what the first was doing. */
  if (self->drag.moved) {
    cancel(GTK_WIDGET(self), NULL, NULL);
    return;
  }
  /* This comes first, since a field that loses the focus may edit the flow. */
  gtk_widget_grab_focus(GTK_WIDGET(self));
  ltn_canvas_clear_drag(self);
  GdkModifierType keys =
      gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(gesture));
  graphene_point_t point = ltn_canvas_to_board(self, x, y);
  self->drag.start = self->drag.now = point;
  self->drag.extend = (keys & (GDK_SHIFT_MASK | GDK_CONTROL_MASK)) != 0;
  LtnSocket socket = socket_to_grab(self, point);
  LtnCard *card = ltn_board_card_at(ltn_canvas_board(self), point);
  const LtnMemo *memo = ltn_board_memo_at(ltn_canvas_board(self), point);
  if (gtk_gesture_single_get_current_button(gesture) == GDK_BUTTON_SECONDARY)
    begin_knife(&self->drag);
  else if (socket.card)
    begin_wire(&self->drag, socket);
  else if (card)
    begin_cards(self, card);
  else if (memo)
    begin_memo(self, memo);
  else
    begin_box(self);
}

/* A wire that is let go over a card takes its first free input, or its first port. */
static LtnSocket find_target(LtnCanvas *self, LtnSide side) {
  LtnDrag *drag = &self->drag;
  LtnSocket socket =
      ltn_board_socket_at(ltn_canvas_board(self), side, drag->now, SNAP_REACH / self->zoom);
  if (socket.card)
    return socket;
  LtnCard *card = ltn_board_card_at(ltn_canvas_board(self), drag->now);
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
      drag->target.card ? ltn_board_objection(ltn_canvas_board(self), cable.from, cable.to) : NULL;
  ltn_label_show(self->objection, drag->objection);
}

static void shift_cards(LtnDrag *drag, graphene_point_t from, graphene_point_t to) {
  for (guint i = 0; i < drag->cards->len; i++)
    graphene_rect_offset(&((LtnCard *)drag->cards->pdata[i])->bounds, to.x - from.x, to.y - from.y);
  for (guint i = 0; drag->memos && i < drag->memos->len; i++)
    graphene_rect_offset(&((LtnMemo *)drag->memos->pdata[i])->bounds, to.x - from.x, to.y - from.y);
}

void ltn_canvas_nudge(LtnCanvas *self, float dx, float dy) {
  const LtnMemo *memo = ltn_canvas_selected_memo(self);
  g_auto(LtnDrag) drag = {0};
  if (memo)
    gather_load(&drag, ltn_canvas_board(self), memo);
  else
    drag.cards = ltn_document_selection(self->document);
  shift_cards(&drag, (graphene_point_t){0, 0}, (graphene_point_t){dx, dy});
  if (memo)
    ltn_command_move_memo(self->document, drag.cards);
  else if (drag.cards->len > 0)
    ltn_command_move(self->document, drag.cards, NULL);
}

static void update_corner(LtnCanvas *self) {
  const LtnDrag *drag = &self->drag;
  LtnMemo *memo = ltn_canvas_selected_memo(self);
  if (memo)
    ltn_memo_resize(memo, drag->size.width + drag->now.x - drag->start.x,
                    drag->size.height + drag->now.y - drag->start.y);
}

static void cut_to(LtnCanvas *self, graphene_point_t point) {
  LtnDrag *drag = &self->drag;
  const GPtrArray *cables = ltn_canvas_board(self)->cables;
  graphene_point_t last = g_array_index(drag->stroke, graphene_point_t, drag->stroke->len - 1);
  g_array_append_val(drag->stroke, point);
  for (guint i = 0; i < cables->len; i++)
    if (ltn_cable_crosses(cables->pdata[i], last, point) &&
        !g_ptr_array_find(drag->cut, cables->pdata[i], NULL))
      g_ptr_array_add(drag->cut, cables->pdata[i]);
}

/* GTK joins the motions of one frame, which would cut the corners of a quick stroke. */
static void update_knife(LtnCanvas *self, GdkEvent *event) {
  guint count = 0;
  gboolean is_motion = event && gdk_event_get_event_type(event) == GDK_MOTION_NOTIFY;
  g_autofree GdkTimeCoord *history = is_motion ? gdk_event_get_history(event, &count) : NULL;
  graphene_point_t now = self->drag.now;
  double x = 0, y = 0;
  for (guint i = 0; i < count && gdk_event_get_position(event, &x, &y); i++)
    cut_to(self, (graphene_point_t){now.x + (history[i].axes[GDK_AXIS_X] - x) / self->zoom,
                                    now.y + (history[i].axes[GDK_AXIS_Y] - y) / self->zoom});
  cut_to(self, now);
}

static void update_cards(LtnCanvas *self, graphene_point_t before) {
  LtnDrag *drag = &self->drag;
  LtnCard *card = drag->cards->pdata[0];
  shift_cards(drag, before, drag->now);
  graphene_point_t middle = ltn_socket_center((LtnSocket){card});
  middle.x += LTN_CARD_WIDTH / 2.0F;
  if (drag->cards->len == 1 && ltn_card_can_splice(card))
    drag->splice = ltn_board_cable_at(ltn_canvas_board(self), middle, SPLICE_REACH);
}

static void update_box(LtnCanvas *self) {
  const LtnDrag *drag = &self->drag;
  graphene_rect_t box = {drag->start, {drag->now.x - drag->start.x, drag->now.y - drag->start.y}};
  g_autoptr(GPtrArray) cards = g_ptr_array_new();
  g_ptr_array_extend(cards, drag->cards, NULL, NULL);
  for (guint i = 0; i < ltn_canvas_board(self)->cards->len; i++) {
    LtnCard *card = ltn_canvas_board(self)->cards->pdata[i];
    if (graphene_rect_intersection(&box, &card->bounds, NULL))
      g_ptr_array_add(cards, card);
  }
  ltn_document_select(self->document, cards);
}

static void follow_pointer(LtnCanvas *self, GdkEvent *event) {
  LtnDrag *drag = &self->drag;
  graphene_point_t before = drag->now;
  drag->now = ltn_canvas_to_board(self, drag->pointer.x, drag->pointer.y);
  if (drag->kind == LTN_DRAG_WIRE)
    update_wire(self);
  else if (drag->kind == LTN_DRAG_CARDS)
    update_cards(self, before);
  else if (drag->kind == LTN_DRAG_MEMO)
    shift_cards(drag, before, drag->now);
  else if (drag->kind == LTN_DRAG_CORNER)
    update_corner(self);
  else if (drag->kind == LTN_DRAG_KNIFE)
    update_knife(self, event);
  else
    update_box(self);
  ltn_canvas_queue_layout(self);
}

static void resume_cards(LtnCanvas *self) {
  LtnCard *card = ltn_board_card_at(ltn_canvas_board(self), self->drag.start);
  self->drag.cards = ltn_document_selection(self->document);
  if (card && g_ptr_array_remove(self->drag.cards, card))
    g_ptr_array_add(self->drag.cards, card);
  self->drag.kind = self->drag.cards->len ? LTN_DRAG_CARDS : LTN_DRAG_NONE;
}

static void resume_knife(LtnCanvas *self, const GArray *stroke) {
  begin_knife(&self->drag);
  for (guint i = 1; i < stroke->len; i++)
    cut_to(self, g_array_index(stroke, graphene_point_t, i));
}

void ltn_canvas_resume_drag(LtnCanvas *self) {
  g_auto(LtnDrag) old = steal_drag(self);
  LtnDrag *drag = &self->drag;
  const LtnMemo *memo = ltn_canvas_selected_memo(self);
  *drag = (LtnDrag){.start = old.start, .now = old.start, .extend = old.extend};
  drag->pointer = old.pointer;
  if (old.kind == LTN_DRAG_WIRE && socket_to_grab(self, old.start).card) {
    begin_wire(drag, socket_to_grab(self, old.start));
  } else if (old.kind == LTN_DRAG_CARDS) {
    resume_cards(self);
  } else if (old.kind == LTN_DRAG_KNIFE) {
    resume_knife(self, old.stroke);
  } else if ((old.kind == LTN_DRAG_MEMO || old.kind == LTN_DRAG_CORNER) && memo) {
    grab_memo(self, memo);
  } else if (old.kind == LTN_DRAG_BOX) {
    drag->kind = LTN_DRAG_BOX;
    drag->now = old.now;
    drag->cards = old.extend ? ltn_document_selection(self->document) : g_ptr_array_new();
  }
  drag->moved = old.moved && drag->kind != LTN_DRAG_NONE;
  /* A box would select, and others have yet to hear of the new board. */
  if (drag->moved && drag->kind != LTN_DRAG_BOX)
    follow_pointer(self, NULL);
}

/* How far the pointer is beyond an edge of the canvas, along one axis. */
static float overshoot(float at, float length) {
  return CLAMP(at - CLAMP(at, 0, length), -MOST_OVERSHOOT, MOST_OVERSHOOT);
}

/* What is dragged past an edge pulls the view along. */
static gboolean pull_view(GtkWidget *widget, GdkFrameClock *clock, gpointer data) {
  LtnCanvas *self = LTN_CANVAS(widget);
  float dx = overshoot(self->drag.pointer.x, self->size.width);
  float dy = overshoot(self->drag.pointer.y, self->size.height);
  gint64 now = gdk_frame_clock_get_frame_time(clock);
  double share = PULL_RATE * CLAMP((double)(now - self->pulled_at) / G_USEC_PER_SEC, 0, 0.05);
  self->pulled_at = self->drag.moved && (dx != 0 || dy != 0) ? now : 0;
  if (!self->pulled_at)
    return G_SOURCE_REMOVE;
  ltn_canvas_look(self, self->origin, -dx * share, -dy * share, self->zoom);
  follow_pointer(self, NULL);
  return G_SOURCE_CONTINUE;
}

static void on_update(GtkGestureDrag *gesture, double dx, double dy, LtnCanvas *self) {
  LtnDrag *drag = &self->drag;
  drag->moved |= drag->kind != LTN_DRAG_NONE && hypot(dx, dy) > CLICK_SLACK;
  if (!drag->moved)
    return;
  /* Claiming it keeps its end from counting as a click. */
  gtk_gesture_set_state(GTK_GESTURE(gesture), GTK_EVENT_SEQUENCE_CLAIMED);
  double x = 0, y = 0;
  gtk_gesture_drag_get_start_point(gesture, &x, &y);
  graphene_point_init(&drag->pointer, x + dx, y + dy);
  follow_pointer(self, gtk_event_controller_get_current_event(GTK_EVENT_CONTROLLER(gesture)));
  if (self->pulled_at || drag->kind == LTN_DRAG_KNIFE)
    return;
  self->pulled_at = g_get_monotonic_time();
  gtk_widget_add_tick_callback(GTK_WIDGET(self), pull_view, NULL, NULL);
}

static void end_wire(LtnCanvas *self, const LtnDrag *drag) {
  LtnCable cable = loose_cable(drag);
  LtnSpotKind kind = drag->anchor.side == LTN_SIDE_OUT ? LTN_SPOT_OUTPUT : LTN_SPOT_INPUT;
  if (drag->target.card || drag->lifted.card)
    ltn_command_wire(self->document, drag->lifted, cable.from, cable.to);
  else if (!ltn_board_card_at(ltn_canvas_board(self), drag->now))
    ltn_canvas_search(self, ltn_spot_at_socket(kind, drag->anchor, drag->now));
}

static void end_click(LtnCanvas *self, const LtnCard *card, graphene_point_t point) {
  graphene_rect_t eye = ltn_card_eye();
  graphene_rect_offset(&eye, card->bounds.origin.x, card->bounds.origin.y);
  ltn_document_select_one(self->document, card->id);
  if (graphene_rect_contains_point(&eye, &point))
    gtk_widget_activate_action(GTK_WIDGET(self), "canvas.show-node", NULL);
}

static void on_end(GtkGestureDrag *gesture, double dx, double dy, LtnCanvas *self) {
  g_auto(LtnDrag) drag = steal_drag(self);
  if (drag.kind == LTN_DRAG_CARDS && !drag.moved && !drag.extend)
    end_click(self, drag.cards->pdata[drag.cards->len - 1], drag.start);
  if (!drag.moved)
    return;
  if (drag.kind == LTN_DRAG_WIRE)
    end_wire(self, &drag);
  else if (drag.kind == LTN_DRAG_CARDS)
    ltn_command_move(self->document, drag.cards, drag.splice);
  else if (drag.kind == LTN_DRAG_MEMO || drag.kind == LTN_DRAG_CORNER)
    ltn_command_move_memo(self->document, drag.cards);
  else if (drag.kind == LTN_DRAG_KNIFE)
    ltn_command_cut_cables(self->document, drag.cut);
}

static gboolean cancel(GtkWidget *widget, GVariant *arguments, gpointer data) {
  LtnCanvas *self = LTN_CANVAS(widget);
  LtnDrag *drag = &self->drag;
  graphene_point_t now = drag->now;
  drag->now = drag->start;
  if (drag->kind == LTN_DRAG_CARDS || drag->kind == LTN_DRAG_MEMO)
    shift_cards(drag, now, drag->start);
  else if (drag->kind == LTN_DRAG_CORNER)
    update_corner(self);
  else if (drag->kind == LTN_DRAG_NONE || drag->kind == LTN_DRAG_BOX)
    ltn_canvas_select_memo(self, NULL);
  ltn_canvas_clear_drag(self);
  return TRUE;
}

static void add_gesture(LtnCanvas *self, guint button) {
  GtkGesture *drag = gtk_gesture_drag_new();
  gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(drag), button);
  g_signal_connect(drag, "drag-begin", G_CALLBACK(on_begin), self);
  g_signal_connect(drag, "drag-update", G_CALLBACK(on_update), self);
  g_signal_connect(drag, "drag-end", G_CALLBACK(on_end), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drag));
}

void ltn_canvas_add_drag(LtnCanvas *self) {
  add_gesture(self, GDK_BUTTON_PRIMARY);
  add_gesture(self, GDK_BUTTON_SECONDARY);
  GtkEventController *keys = gtk_shortcut_controller_new();
  gtk_shortcut_controller_add_shortcut(
      GTK_SHORTCUT_CONTROLLER(keys), gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_Escape, 0),
                                                      gtk_callback_action_new(cancel, NULL, NULL)));
  gtk_widget_add_controller(GTK_WIDGET(self), keys);
}
