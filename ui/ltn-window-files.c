/* Opening, saving, and asking before changes are lost. */
#include "ltn-window-private.h"

#include "ltn-chooser.h"

#include <glib/gi18n.h>

static void show_error(LtnWindow *self, const char *heading, const GError *error) {
  g_autofree char *body = g_utf8_make_valid(error->message, -1);
  GtkWidget *dialog = adw_message_dialog_new(GTK_WINDOW(self), heading, body);
  adw_message_dialog_add_response(ADW_MESSAGE_DIALOG(dialog), "close", _("_Close"));
  adw_message_dialog_set_default_response(ADW_MESSAGE_DIALOG(dialog), "close");
  gtk_window_present(GTK_WINDOW(dialog));
}

void ltn_window_open(LtnWindow *self, const char *path) {
  g_autoptr(GError) error = NULL;
  if (!ltn_document_load(self->document, path, &error))
    show_error(self, _("Could Not Open the Flow"), error);
}

static void write_flow(GtkWidget *owner, const char *path) {
  LtnWindow *self = LTN_WINDOW(owner);
  g_autoptr(GError) error = NULL;
  if (!ltn_document_save(self->document, path, ltn_viewer_clock(self->viewer), &error))
    show_error(self, _("Could Not Save the Flow"), error);
  else if (self->after_save)
    self->after_save(self);
}

/* What is being typed in a field counts once the field loses the focus. */
static void finish_typing(LtnWindow *self) {
  if (GTK_IS_EDITABLE(gtk_window_get_focus(GTK_WINDOW(self))))
    gtk_widget_grab_focus(GTK_WIDGET(self->canvas));
}

static void save(LtnWindow *self, gboolean elsewhere, LtnWindowFunc then) {
  finish_typing(self);
  const char *path = ltn_document_path(self->document);
  g_autofree char *name = path ? ltn_document_name(self->document) : g_strdup(_("untitled.flow"));
  self->after_save = then;
  if (path && !elsewhere)
    write_flow(GTK_WIDGET(self), path);
  else
    ltn_choose_file(GTK_WIDGET(self), LTN_CHOOSE_NEW_FLOW, path, name, write_flow);
}

void ltn_window_save(LtnWindow *self) {
  save(self, FALSE, NULL);
}

void ltn_window_save_as(LtnWindow *self) {
  save(self, TRUE, NULL);
}

static void on_answer(LtnWindow *self, const char *response, GtkWindow *dialog) {
  /* The answer may destroy the window, which the dialog would then outlive. */
  gtk_window_set_transient_for(dialog, NULL);
  self->asking = FALSE;
  if (g_str_equal(response, "save"))
    save(self, FALSE, self->after_save);
  else if (g_str_equal(response, "discard"))
    self->after_save(self);
}

static void ask_to_save(LtnWindow *self) {
  g_autofree char *name = ltn_document_name(self->document);
  AdwMessageDialog *dialog =
      ADW_MESSAGE_DIALOG(adw_message_dialog_new(GTK_WINDOW(self), _("Save Changes?"), NULL));
  adw_message_dialog_format_body(dialog,
                                 _("“%s” has changes that will be lost unless it is saved."), name);
  adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "discard", _("_Discard"), "save",
                                   _("_Save"), NULL);
  adw_message_dialog_set_response_appearance(dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_response_appearance(dialog, "save", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response(dialog, "save");
  adw_message_dialog_set_close_response(dialog, "cancel");
  g_signal_connect_object(dialog, "response", G_CALLBACK(on_answer), self, G_CONNECT_SWAPPED);
  self->asking = TRUE;
  gtk_window_present(GTK_WINDOW(dialog));
}

static void leave_flow(LtnWindow *self, LtnWindowFunc then) {
  if (self->asking)
    return;
  finish_typing(self);
  self->after_save = then;
  if (ltn_document_is_saved(self->document))
    then(self);
  else
    ask_to_save(self);
}

static void clear_flow(LtnWindow *self) {
  ltn_document_clear(self->document);
}

static void open_chosen(GtkWidget *owner, const char *path) {
  ltn_window_open(LTN_WINDOW(owner), path);
}

static void choose_flow(LtnWindow *self) {
  ltn_choose_file(GTK_WIDGET(self), LTN_CHOOSE_FLOW, ltn_document_path(self->document), NULL,
                  open_chosen);
}

static void open_webcam(LtnWindow *self) {
  ltn_document_load_example(self->document, "webcam");
}

static void destroy(LtnWindow *self) {
  gtk_window_destroy(GTK_WINDOW(self));
}

void ltn_window_new_flow(LtnWindow *self) {
  leave_flow(self, clear_flow);
}

void ltn_window_choose_flow(LtnWindow *self) {
  leave_flow(self, choose_flow);
}

void ltn_window_try_webcam(LtnWindow *self) {
  leave_flow(self, open_webcam);
}

void ltn_window_close(LtnWindow *self) {
  leave_flow(self, destroy);
}
