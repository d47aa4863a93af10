/* A heading, a field, boxes to tick and a button. */
#include "ltn-prompt.h"

#include "ltn-widgets.h"

struct _LtnPrompt {
  GtkPopover parent_instance;
  LtnAnswerFunc answer;

  GtkLabel *heading, *objection;
  GtkWidget *entry, *scroller, *boxes, *button;
};

G_DEFINE_FINAL_TYPE(LtnPrompt, ltn_prompt, GTK_TYPE_POPOVER)

void ltn_prompt_begin(LtnPrompt *self, const char *heading, const char *text, const char *verb,
                      LtnAnswerFunc answer) {
  self->answer = answer;
  gtk_label_set_label(self->heading, heading);
  ltn_label_show(self->objection, NULL);
  gtk_editable_set_text(GTK_EDITABLE(self->entry), text ?: "");
  gtk_widget_set_visible(self->entry, text != NULL);
  ltn_widget_set_accessible_label(self->entry, heading);
  ltn_widget_remove_children(self->boxes);
  gtk_widget_set_visible(self->scroller, FALSE);
  gtk_button_set_label(GTK_BUTTON(self->button), verb);
}

static void append(LtnPrompt *self, GtkWidget *widget) {
  gtk_box_append(GTK_BOX(self->boxes), widget);
  gtk_widget_set_visible(self->scroller, TRUE);
}

void ltn_prompt_add_caption(LtnPrompt *self, const char *caption) {
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", caption, "xalign", 0.0, "ellipsize",
                                  PANGO_ELLIPSIZE_END, "max-width-chars", 1, NULL);
  gtk_widget_add_css_class(label, "caption-heading");
  append(self, label);
}

GtkWidget *ltn_prompt_add_box(LtnPrompt *self, const char *key, const char *label,
                              gboolean ticked) {
  GtkWidget *box = g_object_new(GTK_TYPE_CHECK_BUTTON, "label", label, "active", ticked, NULL);
  g_object_set_data_full(G_OBJECT(box), "key", g_strdup(key), g_free);
  append(self, box);
  return box;
}

void ltn_prompt_open(LtnPrompt *self) {
  gtk_popover_popup(GTK_POPOVER(self));
  if (gtk_widget_get_visible(self->entry))
    gtk_widget_grab_focus(self->entry);
}

static void on_answer(LtnPrompt *self) {
  g_autoptr(GStrvBuilder) keys = g_strv_builder_new();
  for (GtkWidget *box = gtk_widget_get_first_child(self->boxes); box;
       box = gtk_widget_get_next_sibling(box))
    if (GTK_IS_CHECK_BUTTON(box) && gtk_check_button_get_active(GTK_CHECK_BUTTON(box)))
      g_strv_builder_add(keys, g_object_get_data(G_OBJECT(box), "key"));
  g_auto(GStrv) ticked = g_strv_builder_end(keys);
  g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(self->entry))));
  g_autofree char *objection =
      self->answer(gtk_widget_get_parent(GTK_WIDGET(self)), text, (const char *const *)ticked);
  ltn_label_show(self->objection, objection);
  if (!objection)
    gtk_popover_popdown(GTK_POPOVER(self));
}

static void ltn_prompt_class_init(LtnPromptClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  gtk_widget_class_set_template_from_resource(widget, LTN_RESOURCES "/ltn-prompt.ui");
  gtk_widget_class_bind_template_child(widget, LtnPrompt, heading);
  gtk_widget_class_bind_template_child(widget, LtnPrompt, objection);
  gtk_widget_class_bind_template_child(widget, LtnPrompt, entry);
  gtk_widget_class_bind_template_child(widget, LtnPrompt, scroller);
  gtk_widget_class_bind_template_child(widget, LtnPrompt, boxes);
  gtk_widget_class_bind_template_child(widget, LtnPrompt, button);
  gtk_widget_class_bind_template_callback(widget, on_answer);
}

static void ltn_prompt_init(LtnPrompt *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
