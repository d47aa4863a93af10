/* A node's title, ports and marks. The canvas handles the pointer. */
#include "ltn-node-view.h"

#include "ltn-widgets.h"

#include <glib/gi18n.h>

struct _LtnNodeView {
  GtkWidget parent_instance;
  LtnDocument *document;
  char *ports_shown;

  GtkWidget *card, *head, *rows, *inputs, *outputs, *eye;
  GtkLabel *title, *subtitle, *problem;
};

G_DEFINE_FINAL_TYPE(LtnNodeView, ltn_node_view, GTK_TYPE_WIDGET)

/* ISF's usual name for a first input says less than the "in" that flows write. */
static const char *label_of(LtnSocket socket) {
  const char *name = ltn_socket_name(socket);
  return socket.index == 0 && g_str_equal(name, "inputImage") ? "in" : name;
}

static GtkWidget *new_port(LtnSocket socket) {
  gboolean input = socket.side == LTN_SIDE_IN;
  GtkWidget *dot = g_object_new(ADW_TYPE_BIN, "accessible-role", GTK_ACCESSIBLE_ROLE_IMG, "valign",
                                GTK_ALIGN_CENTER, NULL);
  g_autofree char *name = g_strdup_printf(input ? _("Input %s of %s") : _("Output %s of %s"),
                                          label_of(socket), socket.card->id);
  ltn_widget_set_accessible_label(dot, name);
  gtk_widget_add_css_class(dot, "socket");
  gtk_widget_set_cursor_from_name(dot, "crosshair");
  ltn_widget_set_class(dot, "wired", ltn_socket_cable(socket) != NULL);
  GtkWidget *label =
      g_object_new(GTK_TYPE_LABEL, "label", label_of(socket), "ellipsize", PANGO_ELLIPSIZE_END,
                   "hexpand", TRUE, "xalign", !input * 1.0, NULL);
  GtkWidget *row = g_object_new(GTK_TYPE_BOX, "height-request", LTN_CARD_ROW, NULL);
  gtk_widget_set_direction(row, GTK_TEXT_DIR_LTR);
  gtk_box_append(GTK_BOX(row), input ? dot : label);
  gtk_box_append(GTK_BOX(row), input ? label : dot);
  return row;
}

/* Equal for cards whose ports look the same. */
static char *describe_ports(LtnCard *card) {
  GString *text = g_string_new(NULL);
  for (LtnSide side = LTN_SIDE_IN; side <= LTN_SIDE_OUT; side++)
    for (LtnSocket socket = {card, side}; socket.index < card->ports[side]->len; socket.index++)
      g_string_append_printf(text, "%d%d%s\n", side, ltn_socket_cable(socket) != NULL,
                             ltn_socket_name(socket));
  return g_string_free(text, FALSE);
}

static void update_ports(LtnNodeView *self, LtnCard *card) {
  g_autofree char *before = self->ports_shown;
  self->ports_shown = describe_ports(card);
  if (g_strcmp0(before, self->ports_shown) == 0)
    return;
  for (LtnSide side = LTN_SIDE_IN; side <= LTN_SIDE_OUT; side++) {
    GtkWidget *column = side == LTN_SIDE_IN ? self->inputs : self->outputs;
    ltn_widget_remove_children(column);
    for (LtnSocket socket = {card, side}; socket.index < card->ports[side]->len; socket.index++)
      gtk_box_append(GTK_BOX(column), new_port(socket));
  }
  gtk_widget_set_size_request(self->card, -1, (int)card->bounds.size.height);
}

/* What tells most about the node, beside its id. */
static char *subtitle_of(const LtnCard *card, const char *family) {
  const LtnNode *node = card->vertex->node;
  const char *type = ltn_node_type(node);
  const char *path = ltn_json_string(ltn_node_get(node, "params", "path"));
  if (card->vertex->bypass)
    return g_strdup(_("bypassed"));
  if (path && path[0] && g_strcmp0(family, "io") == 0)
    return g_path_get_basename(path);
  if (!type || !type[0])
    return g_strdup(_("shader"));
  return family && g_str_equal(type, card->id) ? g_strdup(family) : g_path_get_basename(type);
}

void ltn_node_view_update(LtnNodeView *self, LtnCard *card) {
  GtkWidget *widget = GTK_WIDGET(self);
  const char *family = ltn_document_family(self->document, card->vertex);
  const char *problems = ltn_document_problems(self->document, card->id);
  g_autofree char *subtitle = subtitle_of(card, family);
  g_autofree char *first_problem = problems ? g_strndup(problems, strcspn(problems, "\n")) : NULL;
  g_autofree char *note = problems ? NULL : ltn_document_note(self->document, card->id);
  if (!self->ports_shown) {
    g_autofree char *name = g_strdup_printf(_("Node %s"), card->id);
    g_autofree char *show = g_strdup_printf(_("Show %s"), card->id);
    ltn_widget_set_accessible_label(self->head, name);
    ltn_widget_set_accessible_label(self->eye, show);
    gtk_label_set_label(self->title, card->id);
  }
  gtk_label_set_label(self->subtitle, subtitle);
  ltn_label_show(self->problem, first_problem ?: note);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->problem), problems ?: note);
  ltn_widget_set_class(GTK_WIDGET(self->problem), "note", note != NULL);
  ltn_widget_set_family(self->head, family);
  ltn_widget_set_class(widget, "selected", ltn_document_is_selected(self->document, card->id));
  ltn_widget_set_class(widget, "watched", ltn_document_watched(self->document) == card);
  ltn_widget_set_class(widget, "bypassed", card->vertex->bypass);
  ltn_widget_set_class(widget, "broken", problems != NULL);
  update_ports(self, card);
}

static void on_eye_clicked(LtnNodeView *self) {
  gboolean watched = gtk_widget_has_css_class(GTK_WIDGET(self), "watched");
  ltn_document_watch(self->document, watched ? NULL : gtk_label_get_label(self->title));
}

static void dispose(GObject *object) {
  g_clear_pointer(&LTN_NODE_VIEW(object)->ports_shown, g_free);
  ltn_widget_remove_children(GTK_WIDGET(object));
  G_OBJECT_CLASS(ltn_node_view_parent_class)->dispose(object);
}

static void ltn_node_view_class_init(LtnNodeViewClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  gtk_widget_class_set_css_name(widget, "node");
  gtk_widget_class_set_template_from_resource(widget, LTN_RESOURCES "/ltn-node-view.ui");
  gtk_widget_class_bind_template_child(widget, LtnNodeView, card);
  gtk_widget_class_bind_template_child(widget, LtnNodeView, head);
  gtk_widget_class_bind_template_child(widget, LtnNodeView, rows);
  gtk_widget_class_bind_template_child(widget, LtnNodeView, inputs);
  gtk_widget_class_bind_template_child(widget, LtnNodeView, outputs);
  gtk_widget_class_bind_template_child(widget, LtnNodeView, eye);
  gtk_widget_class_bind_template_child(widget, LtnNodeView, title);
  gtk_widget_class_bind_template_child(widget, LtnNodeView, subtitle);
  gtk_widget_class_bind_template_child(widget, LtnNodeView, problem);
  gtk_widget_class_bind_template_callback(widget, on_eye_clicked);
}

static void ltn_node_view_init(LtnNodeView *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_widget_set_size_request(self->head, -1, LTN_CARD_HEAD);
  gtk_widget_set_margin_top(self->rows, LTN_CARD_PADDING);
  /* Pictures flow from left to right in every language. */
  gtk_widget_set_direction(self->rows, GTK_TEXT_DIR_LTR);
}

LtnNodeView *ltn_node_view_new(LtnDocument *document) {
  LtnNodeView *self = g_object_new(LTN_TYPE_NODE_VIEW, NULL);
  self->document = document;
  return self;
}
