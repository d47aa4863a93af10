/* Lists what is missing, and relinks it. */
#include "ltn-missing.h"

#include "ltn-chooser.h"
#include "ltn-paths.h"
#include "ltn-sequence.h"
#include "ltn-widgets.h"

#include <glib/gi18n.h>

/* The strings are the flow's. */
typedef struct {
  const char *node;
  const char *param; /* NULL for the node's type. */
  const char *held;
} Gap;

#define LTN_TYPE_MISSING (ltn_missing_get_type())
G_DECLARE_FINAL_TYPE(LtnMissing, ltn_missing, LTN, MISSING, AdwWindow)

struct _LtnMissing {
  AdwWindow parent_instance;
  LtnDocument *document;
  GArray *gaps;
  guint sought; /* The gap for which a file is being chosen. */
  GtkListBox *list;
};

G_DEFINE_FINAL_TYPE(LtnMissing, ltn_missing, ADW_TYPE_WINDOW)

static gboolean exists(const char *path) {
  if (!ltn_path_is_sequence(path))
    return g_file_test(path, G_FILE_TEST_EXISTS);
  g_autofree char *folder = g_path_get_dirname(path);
  return g_file_test(folder, G_FILE_TEST_IS_DIR);
}

static gboolean is_lost(const LtnFlow *flow, const char *held) {
  if (!held || (!g_path_is_absolute(held) && !ltn_path_is_relative(held)))
    return FALSE;
  g_autofree char *path = ltn_flow_resolve(flow, held);
  return !exists(path);
}

static gboolean lacks_unit(LtnDocument *document, const LtnCard *card) {
  const char *type = ltn_node_type(card->vertex->node);
  if (card->vertex->settings.unit || !type || ltn_document_texts(document, card).file)
    return FALSE;
  return strchr(type, '/') ? is_lost(ltn_document_flow(document), type)
                           : !g_str_has_prefix(type, "embedded:");
}

static void add_gaps(GArray *gaps, LtnDocument *document, const LtnCard *card) {
  const LtnNode *node = card->vertex->node;
  const LtnUnit *unit = card->vertex->settings.unit;
  if (lacks_unit(document, card))
    g_array_append_vals(gaps, &(Gap){node->id, NULL, ltn_node_type(node)}, 1);
  for (guint i = 0; unit && unit->kind == LTN_UNIT_SOURCE && i < unit->params->len; i++) {
    const LtnParam *param = ltn_unit_param(unit, i);
    const char *held = ltn_json_string(ltn_node_get(node, "params", param->name));
    if (param->type == LTN_PARAM_PATH && is_lost(ltn_document_flow(document), held))
      g_array_append_vals(gaps, &(Gap){node->id, param->name, held}, 1);
  }
}

static GArray *find_gaps(LtnDocument *document) {
  GArray *gaps = g_array_new(FALSE, FALSE, sizeof(Gap));
  const GPtrArray *cards = ltn_document_board(document)->cards;
  for (guint i = 0; i < cards->len; i++)
    add_gaps(gaps, document, cards->pdata[i]);
  return gaps;
}

guint ltn_missing_count(LtnDocument *document) {
  g_autoptr(GArray) gaps = find_gaps(document);
  return gaps->len;
}

static void relink(LtnMissing *self, LtnEdit *group, const Gap *gap, const char *path) {
  g_autofree char *held = ltn_document_adopt_path(self->document, path);
  g_autofree char *type = held ? ltn_path_to_type(held) : NULL;
  if (held)
    ltn_edit_append(group, ltn_edit_set(gap->node, gap->param ? "params" : "type", gap->param,
                                        ltn_json_new_string(gap->param ? held : type)));
}

/* Files tend to move together, so the others are looked for beside the one that was chosen. */
static void on_chosen(GtkWidget *owner, const char *path) {
  LtnMissing *self = LTN_MISSING(owner);
  if (!self->gaps || self->sought >= self->gaps->len)
    return;
  const Gap *sought = &g_array_index(self->gaps, Gap, self->sought);
  g_autofree char *folder = g_path_get_dirname(path);
  LtnEdit *group = ltn_edit_group();
  for (guint i = 0; i < self->gaps->len; i++) {
    const Gap *gap = &g_array_index(self->gaps, Gap, i);
    g_autofree char *name = g_path_get_basename(gap->held);
    g_autofree char *beside = g_build_filename(folder, name, NULL);
    gboolean is_same = g_str_equal(gap->held, sought->held);
    if (ltn_path_is_sequence(beside) ? is_same : !is_same && exists(beside))
      relink(self, group, gap, beside);
    else if (is_same)
      relink(self, group, gap, path);
  }
  gtk_window_set_focus(GTK_WINDOW(self), NULL);
  ltn_document_apply(self->document, group, NULL);
}

static void on_locate(LtnMissing *self, GtkWidget *button) {
  GtkWidget *row = gtk_widget_get_ancestor(button, GTK_TYPE_LIST_BOX_ROW);
  self->sought = gtk_list_box_row_get_index(GTK_LIST_BOX_ROW(row));
  gboolean is_unit = !g_array_index(self->gaps, Gap, self->sought).param;
  ltn_choose_file(GTK_WIDGET(self), is_unit ? LTN_CHOOSE_UNIT : LTN_CHOOSE_INPUT,
                  ltn_document_path(self->document), NULL, on_chosen);
}

static GtkWidget *new_row(LtnMissing *self, const Gap *gap) {
  g_autofree char *held = ltn_document_export_path(self->document, gap->held);
  g_autofree char *subtitle = gap->param ? g_strdup_printf(_("The file of “%s”"), gap->node)
                                         : g_strdup_printf(_("The unit of “%s”"), gap->node);
  const char *name = gap->param || strchr(gap->held, '/') ? held : gap->held;
  GtkWidget *row = ltn_row_new(name, subtitle);
  g_autofree char *label = g_strdup_printf(_("Locate %s"), name);
  GtkWidget *button = gtk_button_new_with_label(_("Locate…"));
  ltn_row_add_button(row, button, label);
  g_signal_connect_swapped(button, "clicked", G_CALLBACK(on_locate), self);
  return row;
}

static void fill(LtnMissing *self) {
  g_clear_pointer(&self->gaps, g_array_unref);
  self->gaps = find_gaps(self->document);
  ltn_list_box_clear(self->list);
  for (guint i = 0; i < self->gaps->len; i++)
    gtk_list_box_append(self->list, new_row(self, &g_array_index(self->gaps, Gap, i)));
  if (self->gaps->len == 0)
    gtk_window_close(GTK_WINDOW(self));
}

void ltn_missing_show(GtkWindow *parent, LtnDocument *document) {
  LtnMissing *self = g_object_new(LTN_TYPE_MISSING, "transient-for", parent, NULL);
  self->document = g_object_ref(document);
  g_signal_connect_swapped(document, "changed", G_CALLBACK(fill), self);
  fill(self);
  gtk_window_present(GTK_WINDOW(self));
}

static void dispose(GObject *object) {
  LtnMissing *self = LTN_MISSING(object);
  if (self->document)
    g_signal_handlers_disconnect_by_data(self->document, self);
  g_clear_object(&self->document);
  g_clear_pointer(&self->gaps, g_array_unref);
  G_OBJECT_CLASS(ltn_missing_parent_class)->dispose(object);
}

static void ltn_missing_class_init(LtnMissingClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  gtk_widget_class_add_binding_action(widget, GDK_KEY_Escape, 0, "window.close", NULL);
  gtk_widget_class_set_template_from_resource(widget, LTN_RESOURCES "/ltn-missing.ui");
  gtk_widget_class_bind_template_child(widget, LtnMissing, list);
}

static void ltn_missing_init(LtnMissing *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
