/* The inspector's heading, its rows of parameters, and the keys that every node has. */
#include "ltn-inspector.h"

#include "ltn-node-options.h"
#include "ltn-param-row.h"
#include "ltn-widgets.h"

#include <glib/gi18n.h>

struct _LtnInspector {
  AdwBin parent_instance;
  LtnDocument *document;
  LtnPlayer *player;

  GtkWidget *swatch, *node_buttons, *edit_code, *tips;
  GtkLabel *title, *subtitle, *description, *problems;
  GtkListBox *params;
  LtnNodeOptions *options;
};

G_DEFINE_FINAL_TYPE(LtnInspector, ltn_inspector, ADW_TYPE_BIN)

static LtnParamRow *row_at(LtnInspector *self, guint index) {
  return LTN_PARAM_ROW(gtk_list_box_get_row_at_index(self->params, (int)index));
}

/* Rows are kept while they fit, so that a slider lives through the edits that it makes. */
static void show_params(LtnInspector *self, const LtnVertex *vertex) {
  /* Code that is being typed is broken every other moment, and its controls should not flicker. */
  gboolean suspended = vertex && !vertex->settings.unit && row_at(self, 0) &&
                       g_str_equal(ltn_param_row_node(row_at(self, 0)), vertex->node->id);
  gtk_widget_set_sensitive(GTK_WIDGET(self->params), !suspended);
  if (suspended)
    return;
  guint count = vertex && vertex->settings.unit ? vertex->settings.unit->params->len : 0, kept = 0;
  for (; kept < count && row_at(self, kept) && ltn_param_row_fits(row_at(self, kept), vertex, kept);
       kept++)
    ltn_param_row_update(row_at(self, kept), vertex, kept);
  while (row_at(self, kept))
    gtk_list_box_remove(self->params, GTK_WIDGET(row_at(self, kept)));
  for (guint i = kept; i < count; i++)
    gtk_list_box_append(self->params, ltn_param_row_new(self->document, self->player, vertex, i));
  gtk_widget_set_visible(GTK_WIDGET(self->params), count > 0);
}

static void show_node(LtnInspector *self, const LtnCard *card) {
  const LtnVertex *vertex = card->vertex;
  const LtnUnit *unit = vertex->settings.unit;
  const char *type = ltn_node_type(vertex->node);
  gtk_label_set_label(self->title, card->id);
  const char *family = ltn_document_family(self->document, vertex);
  ltn_label_show(self->subtitle, g_strcmp0(type, card->id) == 0 ? family : type);
  ltn_label_show(self->description, unit ? unit->description : NULL);
  ltn_widget_set_family(self->swatch, family);
}

static void show_flow(LtnInspector *self) {
  const LtnFlow *flow = ltn_document_flow(self->document);
  g_autoptr(GPtrArray) selection = ltn_document_selection(self->document);
  guint count = flow->nodes->len;
  g_autofree char *name = ltn_document_name(self->document);
  g_autofree char *summary =
      selection->len
          ? g_strdup_printf(ngettext("%u node selected", "%u nodes selected", selection->len),
                            selection->len)
          : g_strdup_printf(ngettext("%u node", "%u nodes", count), count);
  gtk_label_set_label(self->title, name);
  ltn_label_show(self->subtitle, summary);
  ltn_label_show(self->description, ltn_json_string(ltn_flow_get(flow, "description", NULL)));
}

static void update(LtnInspector *self) {
  const LtnCard *card = ltn_document_selected_card(self->document);
  if (card)
    show_node(self, card);
  else
    show_flow(self);
  ltn_label_show(self->problems, ltn_document_problems(self->document, card ? card->id : NULL));
  gtk_widget_set_visible(self->swatch, card != NULL);
  gtk_widget_set_visible(self->node_buttons, card != NULL);
  gtk_widget_set_visible(self->edit_code, card && ltn_document_texts(self->document, card).file);
  gtk_widget_set_visible(self->tips, card == NULL);
  show_params(self, card ? card->vertex : NULL);
}

static void follow_time(LtnInspector *self) {
  for (guint i = 0; row_at(self, i); i++)
    ltn_param_row_follow_time(row_at(self, i));
}

void ltn_inspector_bind(LtnInspector *self, LtnDocument *document, LtnPlayer *player) {
  self->document = g_object_ref(document);
  self->player = g_object_ref(player);
  ltn_node_options_bind(self->options, document, player);
  g_signal_connect_object(player, "frame", G_CALLBACK(follow_time), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(document, "marked", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
  update(self);
}

static void dispose(GObject *object) {
  G_OBJECT_CLASS(ltn_inspector_parent_class)->dispose(object);
  g_clear_object(&LTN_INSPECTOR(object)->document);
  g_clear_object(&LTN_INSPECTOR(object)->player);
}

static void ltn_inspector_class_init(LtnInspectorClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  g_type_ensure(LTN_TYPE_NODE_OPTIONS);
  gtk_widget_class_set_css_name(widget, "inspector");
  gtk_widget_class_set_template_from_resource(widget, LTN_RESOURCES "/ltn-inspector.ui");
  gtk_widget_class_bind_template_child(widget, LtnInspector, swatch);
  gtk_widget_class_bind_template_child(widget, LtnInspector, node_buttons);
  gtk_widget_class_bind_template_child(widget, LtnInspector, options);
  gtk_widget_class_bind_template_child(widget, LtnInspector, tips);
  gtk_widget_class_bind_template_child(widget, LtnInspector, title);
  gtk_widget_class_bind_template_child(widget, LtnInspector, subtitle);
  gtk_widget_class_bind_template_child(widget, LtnInspector, description);
  gtk_widget_class_bind_template_child(widget, LtnInspector, problems);
  gtk_widget_class_bind_template_child(widget, LtnInspector, params);
  gtk_widget_class_bind_template_child(widget, LtnInspector, edit_code);
}

static void add_tip(LtnInspector *self, int row, const char *what, const char *how) {
  GtkWidget *action =
      g_object_new(GTK_TYPE_LABEL, "label", what, "xalign", 0.0, "hexpand", TRUE, NULL);
  GtkWidget *way = g_object_new(GTK_TYPE_LABEL, "label", how, "xalign", 1.0, "wrap", TRUE,
                                "justify", GTK_JUSTIFY_RIGHT, NULL);
  gtk_widget_add_css_class(way, "dim-label");
  gtk_grid_attach(GTK_GRID(self->tips), action, 0, row, 1, 1);
  gtk_grid_attach(GTK_GRID(self->tips), way, 1, row, 1, 1);
}

static void ltn_inspector_init(LtnInspector *self) {
  static const char *const tips[][2] = {
      {N_("Change a node"), N_("Click it")},   {N_("See its picture"), N_("Double-click it")},
      {N_("Add a node"), N_("Tab")},           {N_("Replace it"), N_("R")},
      {N_("Wire"), N_("Drag from a port")},    {N_("Unwire"), N_("Drag off an input")},
      {N_("Use your own"), N_("Drop a file")}, {N_("Pan"), N_("Scroll")},
      {N_("Zoom"), N_("Ctrl+scroll")},
  };
  gtk_widget_init_template(GTK_WIDGET(self));
  for (guint i = 0; i < G_N_ELEMENTS(tips); i++)
    add_tip(self, (int)i, _(tips[i][0]), _(tips[i][1]));
}
