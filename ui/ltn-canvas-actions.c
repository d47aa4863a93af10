/* Every action of the canvas, with its keys and when it is enabled. */
#include "ltn-canvas-private.h"

#include "ltn-widgets.h"

#define ZOOM_STEP 1.25F

static void add_node(LtnCanvas *self) {
  ltn_canvas_search(self, ltn_canvas_next_spot(self));
}

static void browse(LtnCanvas *self) {
  ltn_canvas_browse(self, ltn_canvas_next_spot(self));
}

static void replace_node(LtnCanvas *self) {
  const LtnCard *card = ltn_document_selected_card(self->document);
  ltn_canvas_search(self, ltn_spot_at_card(LTN_SPOT_INSTEAD, card));
}

static void delete_selection(LtnCanvas *self) {
  LtnMemo *memo = ltn_canvas_selected_memo(self);
  self->memo = -1;
  if (memo)
    ltn_command_set_memo(self->document, memo, NULL);
  else
    ltn_command_delete(self->document);
}

static void dissolve(LtnCanvas *self) {
  ltn_command_dissolve(self->document);
}

static void bypass(LtnCanvas *self) {
  ltn_command_toggle_bypass(self->document);
}

static void copy(LtnCanvas *self) {
  g_autofree char *text = ltn_command_copy(self->document);
  gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(self)), text);
}

static void cut(LtnCanvas *self) {
  copy(self);
  ltn_command_delete(self->document);
}

static void on_pasted(GObject *clipboard, GAsyncResult *result, gpointer data) {
  g_autoptr(LtnCanvas) self = data;
  const GValue *value = gdk_clipboard_read_value_finish(GDK_CLIPBOARD(clipboard), result, NULL);
  if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
    return;
  if (value && G_VALUE_HOLDS(value, GDK_TYPE_FILE_LIST)) {
    ltn_canvas_add_files(self, g_value_get_boxed(value), ltn_canvas_free_point(self));
    return;
  }
  g_autofree char *text = g_utf8_make_valid((value ? g_value_get_string(value) : NULL) ?: "", -1);
  ltn_command_paste(self->document, text, ltn_canvas_next_spot(self));
  ltn_canvas_reveal(self);
}

static void paste(LtnCanvas *self) {
  GdkClipboard *clipboard = gtk_widget_get_clipboard(GTK_WIDGET(self));
  gboolean files =
      gdk_content_formats_contain_gtype(gdk_clipboard_get_formats(clipboard), GDK_TYPE_FILE_LIST);
  gdk_clipboard_read_value_async(clipboard, files ? GDK_TYPE_FILE_LIST : G_TYPE_STRING,
                                 G_PRIORITY_DEFAULT, NULL, on_pasted, g_object_ref(self));
}

static void duplicate(LtnCanvas *self) {
  ltn_command_duplicate(self->document);
  ltn_canvas_reveal(self);
}

static void select_all(LtnCanvas *self) {
  ltn_document_select(self->document, ltn_canvas_board(self)->cards);
}

static void select_next_memo(LtnCanvas *self) {
  const GPtrArray *memos = ltn_canvas_board(self)->memos;
  ltn_canvas_select_memo(self, memos->pdata[(self->memo + 1) % memos->len]);
  ltn_canvas_reveal(self);
}

static void show_node(LtnCanvas *self) {
  const LtnCard *card = ltn_document_selected_card(self->document);
  ltn_document_watch(self->document,
                     card == ltn_document_watched(self->document) ? NULL : card->id);
}

static void enter(LtnCanvas *self) {
  ltn_canvas_enter(self, ltn_document_selected_card(self->document));
}

static void tidy(LtnCanvas *self) {
  ltn_command_tidy(self->document);
  ltn_canvas_fit(self);
}

static void toggle_fused(LtnCanvas *self) {
  self->shows_fused = !self->shows_fused;
  g_action_group_change_action_state(G_ACTION_GROUP(self->actions), "show-fused",
                                     g_variant_new_boolean(self->shows_fused));
  self->views_stale = TRUE;
  ltn_canvas_queue_layout(self);
}

static void zoom_in(LtnCanvas *self) {
  ltn_canvas_zoom(self, ZOOM_STEP);
}

static void zoom_out(LtnCanvas *self) {
  ltn_canvas_zoom(self, 1 / ZOOM_STEP);
}

static void open_menu(LtnCanvas *self) {
  const LtnCard *card = ltn_document_selected_card(self->document);
  graphene_point_t point = ltn_canvas_free_point(self);
  if (self->has_pointer && ltn_canvas_has_tool_at(self, self->pointer.x, self->pointer.y))
    point = ltn_canvas_to_board(self, self->pointer.x, self->pointer.y);
  else if (card)
    graphene_rect_get_center(&card->bounds, &point);
  ltn_canvas_open_menu(self, point);
}

/* What an action needs one of. */
enum {
  ALWAYS = 1 << 0,
  NODES = 1 << 1,
  ONE = 1 << 2,
  MEMO = 1 << 3,
  ANY_MEMOS = 1 << 4,
  BYPASSABLE = 1 << 5,
  OUTPUT = 1 << 6,
  WIRES = 1 << 7,
  PARAMS = 1 << 8,
  SUB_FLOW = 1 << 9,
};

static guint survey_card(LtnCanvas *self, const LtnCard *card) {
  const LtnUnit *unit = card->vertex->settings.unit;
  gboolean wired = card->cables[LTN_SIDE_IN]->len + card->cables[LTN_SIDE_OUT]->len > 0;
  g_autofree char *path =
      unit && unit->kind != LTN_UNIT_FLOW ? NULL : ltn_command_find_sub_flow(self->document, card);
  return ONE | (card->known[LTN_SIDE_OUT] ? OUTPUT : 0) | (wired ? WIRES : 0) |
         (unit && unit->params->len ? PARAMS : 0) | (path ? SUB_FLOW : 0);
}

static guint survey(LtnCanvas *self) {
  g_autoptr(GPtrArray) cards = ltn_document_selection(self->document);
  guint facts = ALWAYS | (ltn_canvas_selected_memo(self) ? MEMO : 0) |
                (ltn_canvas_board(self)->memos->len ? ANY_MEMOS : 0);
  for (guint i = 0; i < cards->len; i++)
    facts |= NODES | (ltn_card_can_bypass(cards->pdata[i]) ? BYPASSABLE : 0);
  return cards->len == 1 ? facts | survey_card(self, cards->pdata[0]) : facts;
}

typedef struct {
  const char *name;
  void (*run)(LtnCanvas *self);
  guint needs;
  const char *keys;        /* These work only while the canvas has the focus, */
  const char *window_keys; /* and these unless the focused widget has a use for them. */
} Action;

static const Action actions[] = {
    {"add", add_node, ALWAYS, "Tab", "<Shift>a"},
    {"browse", browse, ALWAYS, .window_keys = "l"},
    {"replace", replace_node, ONE, .window_keys = "r"},
    {"wire", ltn_canvas_ask_wire, OUTPUT, "w"},
    {"unwire", ltn_canvas_ask_unwire, WIRES, "<Shift>w"},
    {"delete", delete_selection, NODES | MEMO, "Delete|BackSpace|x"},
    {"dissolve", dissolve, NODES, "<Control>Delete|<Shift>x"},
    {"bypass", bypass, BYPASSABLE, .window_keys = "b"},
    {"copy", copy, NODES, "<Control>c"},
    {"cut", cut, NODES, "<Control>x"},
    {"paste", paste, ALWAYS, "<Control>v"},
    {"duplicate", duplicate, NODES, "<Control>d|<Shift>d"},
    {"rename", ltn_canvas_ask_name, ONE | MEMO, .window_keys = "F2"},
    {"select-all", select_all, ALWAYS, "<Control>a"},
    {"find", ltn_canvas_ask_node, ALWAYS, "slash"},
    {"frame", ltn_canvas_ask_frame, ALWAYS, "<Control>j"},
    {"note", ltn_canvas_ask_note, ALWAYS, "n"},
    {"next-memo", select_next_memo, ANY_MEMOS, "<Shift>n"},
    {"group", ltn_canvas_ask_group, NODES, "<Control>g"},
    {"enter", enter, SUB_FLOW, "Return|KP_Enter"},
    {"expose", ltn_canvas_ask_exposed, PARAMS, "e"},
    {"save-to-library", ltn_canvas_ask_library_name, SUB_FLOW, "<Shift>e"},
    {"tidy", tidy, ALWAYS, "t"},
    {"show-node", show_node, ONE, .window_keys = "v"},
    {"show-fused", toggle_fused, ALWAYS, "u"},
    {"zoom-in", zoom_in, ALWAYS, .window_keys = "<Control>plus|<Control>equal"},
    {"zoom-out", zoom_out, ALWAYS, .window_keys = "<Control>minus"},
    {"zoom-to-fit", ltn_canvas_fit, ALWAYS, .window_keys = "<Control>0|f"},
    {"menu", open_menu, ALWAYS, "Menu|<Shift>F10"},
};

static void on_activate(GAction *action, GVariant *parameter, LtnCanvas *self) {
  /* A drag has moved cards on the board that the flow does not know of yet. */
  if (!gtk_widget_get_mapped(GTK_WIDGET(self)) || self->drag.moved)
    return;
  for (guint i = 0; i < G_N_ELEMENTS(actions); i++)
    if (g_str_equal(actions[i].name, g_action_get_name(action)))
      actions[i].run(self);
}

void ltn_canvas_add_actions(LtnCanvas *self) {
  GtkWidget *window = GTK_WIDGET(gtk_widget_get_root(GTK_WIDGET(self)));
  GtkShortcutController *own = ltn_widget_add_shortcuts(GTK_WIDGET(self), GTK_PHASE_BUBBLE);
  GtkShortcutController *shared = ltn_widget_add_shortcuts(window, GTK_PHASE_BUBBLE);
  self->actions = g_simple_action_group_new();
  for (guint i = 0; i < G_N_ELEMENTS(actions); i++) {
    const char *name = actions[i].name;
    g_autoptr(GSimpleAction) action =
        actions[i].run == toggle_fused
            ? g_simple_action_new_stateful(name, NULL, g_variant_new_boolean(FALSE))
            : g_simple_action_new(name, NULL);
    g_signal_connect_object(action, "activate", G_CALLBACK(on_activate), self, 0);
    g_action_map_add_action(G_ACTION_MAP(self->actions), G_ACTION(action));
    ltn_add_shortcut(own, actions[i].keys, "canvas", name);
    ltn_add_shortcut(shared, actions[i].window_keys, "canvas", name);
  }
  gtk_widget_insert_action_group(window, "canvas", G_ACTION_GROUP(self->actions));
}

void ltn_canvas_enable_actions(LtnCanvas *self) {
  guint facts = survey(self);
  for (guint i = 0; i < G_N_ELEMENTS(actions); i++) {
    GAction *action = g_action_map_lookup_action(G_ACTION_MAP(self->actions), actions[i].name);
    g_simple_action_set_enabled(G_SIMPLE_ACTION(action), (facts & actions[i].needs) != 0);
  }
}
