/* A row for each option that the selected node can have. */
#include "ltn-node-options.h"

#include "ltn-address.h"
#include "ltn-commands.h"
#include "ltn-limits.h"
#include "ltn-widgets.h"

#include <glib/gi18n.h>

struct _LtnNodeOptions {
  AdwBin parent_instance;
  LtnDocument *document;
  LtnPlayer *player;
  gboolean updating;

  GtkWidget *arm_row, *bypass_row, *precision_row, *repeat_row, *until_row, *server_row;
  GtkSwitch *arm, *bypass;
  GtkDropDown *precision, *until, *server;
  GtkSpinButton *repeat;
};

G_DEFINE_FINAL_TYPE(LtnNodeOptions, ltn_node_options, ADW_TYPE_BIN)

/* The first of @names stands for no choice. One that the file has, but @names lack, is added. */
static void show_menu(GtkDropDown *menu, GPtrArray *names, const char *chosen) {
  guint index = 0;
  if (chosen && !g_ptr_array_find_with_equal_func(names, chosen, g_str_equal, &index)) {
    index = names->len;
    g_ptr_array_add(names, (gpointer)chosen);
  }
  GListModel *old = gtk_drop_down_get_model(menu);
  gboolean same = old && g_list_model_get_n_items(old) == names->len;
  for (guint i = 0; same && i < names->len; i++)
    same = g_str_equal(names->pdata[i], gtk_string_list_get_string(GTK_STRING_LIST(old), i));
  g_ptr_array_add(names, NULL);
  g_autoptr(GtkStringList) list =
      same ? NULL : gtk_string_list_new((const char *const *)names->pdata);
  if (list)
    gtk_drop_down_set_model(menu, G_LIST_MODEL(list));
  gtk_drop_down_set_selected(menu, index);
}

static JsonNode *read_menu(GtkDropDown *menu) {
  GtkStringObject *item =
      gtk_drop_down_get_selected(menu) ? gtk_drop_down_get_selected_item(menu) : NULL;
  return item ? ltn_json_new_string(gtk_string_object_get_string(item)) : NULL;
}

static gboolean draws(const LtnVertex *vertex) {
  return ltn_vertex_is(vertex, LTN_UNIT_SHADER) || ltn_vertex_is(vertex, LTN_UNIT_FLOW);
}

static void show_repeat(LtnNodeOptions *self, const LtnVertex *vertex) {
  const LtnUnit *unit = vertex->settings.unit;
  gboolean repeats = ltn_node_get(vertex->node, "repeat", NULL) != NULL;
  const char *until = ltn_json_string(ltn_node_get(vertex->node, "repeat", "until"));
  double count = 1;
  ltn_json_number(ltn_node_get(vertex->node, "repeat", "count"), &count);
  if (count != gtk_spin_button_get_value(self->repeat))
    gtk_spin_button_set_value(self->repeat, count);
  gtk_widget_set_visible(self->repeat_row,
                         repeats || (draws(vertex) && ltn_unit_count_wired(unit) > 0));
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  g_ptr_array_add(names, _("the last round"));
  for (guint i = 1; unit && i < unit->outputs->len; i++)
    g_ptr_array_add(names, ltn_unit_output(unit, i)->name);
  gtk_widget_set_visible(self->until_row, repeats && (until || names->len > 1));
  show_menu(self->until, names, until);
}

static void show_server(LtnNodeOptions *self, const LtnVertex *vertex) {
  const char *chosen = ltn_json_string(ltn_node_get(vertex->node, "server", NULL));
  g_autoptr(GPtrArray) servers = draws(vertex) ? ltn_servers_list(NULL) : NULL;
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  g_ptr_array_add(names, _("any server"));
  g_ptr_array_add(names, (gpointer)LTN_LOCAL);
  for (guint i = 0; servers && i < servers->len; i++)
    g_ptr_array_add(names, ((LtnAddress *)servers->pdata[i])->name);
  gtk_widget_set_visible(self->server_row, chosen || (servers && servers->len > 0));
  show_menu(self->server, names, chosen);
}

static gboolean has_rows(LtnNodeOptions *self) {
  GtkWidget *row = gtk_widget_get_first_child(adw_bin_get_child(ADW_BIN(self)));
  while (row && !gtk_widget_get_visible(row))
    row = gtk_widget_get_next_sibling(row);
  return row != NULL;
}

static void update(LtnNodeOptions *self) {
  const LtnCard *card = ltn_document_selected_card(self->document);
  if (card) {
    const LtnVertex *vertex = card->vertex;
    self->updating = TRUE;
    gtk_switch_set_active(self->arm, ltn_player_is_armed(self->player, card->id));
    gtk_widget_set_visible(self->arm_row, ltn_vertex_is(vertex, LTN_UNIT_SINK));
    gtk_switch_set_active(self->bypass, vertex->bypass);
    gtk_widget_set_visible(self->bypass_row, ltn_card_can_bypass(card));
    gtk_drop_down_set_selected(self->precision, vertex->precision);
    gtk_widget_set_visible(self->precision_row,
                           draws(vertex) || ltn_card_can_bypass(card) || vertex->precision);
    show_repeat(self, vertex);
    show_server(self, vertex);
    self->updating = FALSE;
  }
  gtk_widget_set_visible(GTK_WIDGET(self), card && has_rows(self));
}

/* NULL unless the user has worked a control. */
static const LtnCard *edited_card(LtnNodeOptions *self) {
  return self->updating ? NULL : ltn_document_selected_card(self->document);
}

static void on_arm_switched(LtnNodeOptions *self) {
  const LtnCard *card = edited_card(self);
  if (card)
    ltn_player_arm(self->player, card->id, gtk_switch_get_active(self->arm));
}

static void on_bypass_switched(LtnNodeOptions *self) {
  if (edited_card(self))
    ltn_command_toggle_bypass(self->document);
}

static void on_precision_picked(LtnNodeOptions *self) {
  const LtnCard *card = edited_card(self);
  if (!card)
    return;
  LtnPrecision precision = gtk_drop_down_get_selected(self->precision);
  JsonNode *name = precision ? ltn_json_new_string(ltn_precision_name(precision)) : NULL;
  ltn_document_apply(self->document, ltn_edit_set(card->id, "precision", NULL, name), NULL);
}

/* One round is no repeat, but the rest of what the file says about it is not thrown away. */
static void on_repeat_changed(LtnNodeOptions *self) {
  const LtnCard *card = edited_card(self);
  if (!card)
    return;
  int count = gtk_spin_button_get_value_as_int(self->repeat);
  g_autoptr(GPtrArray) members = ltn_json_names(ltn_node_get(card->vertex->node, "repeat", NULL));
  g_autofree char *gesture = g_strconcat(card->id, " repeat", NULL);
  LtnEdit *edit = count == 1 && members->len <= 1
                      ? ltn_edit_set(card->id, "repeat", NULL, NULL)
                      : ltn_edit_set(card->id, "repeat", "count", ltn_json_new_number(count));
  ltn_document_apply(self->document, edit, gesture);
}

static void on_until_picked(LtnNodeOptions *self) {
  const LtnCard *card = edited_card(self);
  if (card)
    ltn_document_apply(self->document,
                       ltn_edit_set(card->id, "repeat", "until", read_menu(self->until)), NULL);
}

static void on_server_picked(LtnNodeOptions *self) {
  const LtnCard *card = edited_card(self);
  if (card)
    ltn_document_apply(self->document,
                       ltn_edit_set(card->id, "server", NULL, read_menu(self->server)), NULL);
}

void ltn_node_options_bind(LtnNodeOptions *self, LtnDocument *document, LtnPlayer *player) {
  self->document = g_object_ref(document);
  self->player = g_object_ref(player);
  self->updating = FALSE;
  g_signal_connect_object(document, "marked", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(player, "status", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
  update(self);
}

static void dispose(GObject *object) {
  LtnNodeOptions *self = LTN_NODE_OPTIONS(object);
  self->updating = TRUE;
  G_OBJECT_CLASS(ltn_node_options_parent_class)->dispose(object);
  g_clear_object(&self->document);
  g_clear_object(&self->player);
}

static void ltn_node_options_class_init(LtnNodeOptionsClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  gtk_widget_class_set_template_from_resource(widget, LTN_RESOURCES "/ltn-node-options.ui");
  gtk_widget_class_bind_template_child(widget, LtnNodeOptions, arm_row);
  gtk_widget_class_bind_template_child(widget, LtnNodeOptions, bypass_row);
  gtk_widget_class_bind_template_child(widget, LtnNodeOptions, precision_row);
  gtk_widget_class_bind_template_child(widget, LtnNodeOptions, repeat_row);
  gtk_widget_class_bind_template_child(widget, LtnNodeOptions, until_row);
  gtk_widget_class_bind_template_child(widget, LtnNodeOptions, server_row);
  gtk_widget_class_bind_template_child(widget, LtnNodeOptions, arm);
  gtk_widget_class_bind_template_child(widget, LtnNodeOptions, bypass);
  gtk_widget_class_bind_template_child(widget, LtnNodeOptions, precision);
  gtk_widget_class_bind_template_child(widget, LtnNodeOptions, until);
  gtk_widget_class_bind_template_child(widget, LtnNodeOptions, server);
  gtk_widget_class_bind_template_child(widget, LtnNodeOptions, repeat);
  gtk_widget_class_bind_template_callback(widget, on_arm_switched);
  gtk_widget_class_bind_template_callback(widget, on_bypass_switched);
  gtk_widget_class_bind_template_callback(widget, on_precision_picked);
  gtk_widget_class_bind_template_callback(widget, on_repeat_changed);
  gtk_widget_class_bind_template_callback(widget, on_until_picked);
  gtk_widget_class_bind_template_callback(widget, on_server_picked);
}

static void ltn_node_options_init(LtnNodeOptions *self) {
  self->updating = TRUE;
  gtk_widget_init_template(GTK_WIDGET(self));
  ltn_widget_prefer_accessible_label(GTK_WIDGET(self->precision));
  ltn_widget_prefer_accessible_label(GTK_WIDGET(self->until));
  ltn_widget_prefer_accessible_label(GTK_WIDGET(self->server));
  gtk_spin_button_configure(self->repeat, gtk_adjustment_new(1, 1, LTN_MAX_ROUNDS, 1, 10, 0), 1, 0);
  ltn_ignore_scrolling(GTK_WIDGET(self->repeat));
}
