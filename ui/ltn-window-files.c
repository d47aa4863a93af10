/* Opening, saving, and asking before changes are lost. */
#include "ltn-window-private.h"

#include "ltn-chooser.h"
#include "ltn-draft.h"
#include "ltn-text.h"
#include "ltn-welcome.h"

#include <glib/gi18n.h>

void ltn_window_show_failure(LtnWindow *self, const char *heading, const char *text) {
  g_autofree char *body = g_utf8_make_valid(text, -1);
  GtkWidget *dialog = adw_message_dialog_new(GTK_WINDOW(self), heading, body);
  adw_message_dialog_add_response(ADW_MESSAGE_DIALOG(dialog), "close", _("_Close"));
  adw_message_dialog_set_default_response(ADW_MESSAGE_DIALOG(dialog), "close");
  gtk_window_present(GTK_WINDOW(dialog));
}

/* Tells whether there are drafts of other flows. */
static gboolean find_draft(const char *path, char **found) {
  g_autoptr(GPtrArray) names = ltn_drafts_list();
  gboolean others = FALSE;
  for (guint i = 0; i < names->len; i++) {
    g_auto(LtnWork) work = {0};
    if (!ltn_draft_read(names->pdata[i], &work, NULL))
      continue;
    if (!*found && ltn_path_same_target(path, work.path))
      *found = g_strdup(names->pdata[i]);
    else
      others = TRUE;
  }
  return others;
}

void ltn_window_open(LtnWindow *self, const char *path) {
  g_autoptr(GError) error = NULL;
  g_autofree char *draft = NULL;
  gboolean other_drafts = find_draft(path, &draft);
  if (draft && ltn_document_recover(self->document, draft, NULL)) {
    ltn_window_toast(self, _("Unsaved changes were recovered"), _("_Undo"), "win.undo");
  } else if (!ltn_document_load(self->document, path, &error)) {
    ltn_window_show_failure(self, _("Could Not Open the Flow"), error->message);
    return;
  } else if (other_drafts) {
    ltn_window_toast(self, _("There is unsaved work from before"), _("_Show"), "win.welcome");
  }
  ltn_welcome_remember(path);
}

void ltn_window_enter_flow(LtnWindow *self, const char *path) {
  GtkApplication *application = gtk_window_get_application(GTK_WINDOW(self));
  for (GList *link = gtk_application_get_windows(application); link; link = link->next) {
    if (LTN_IS_WINDOW(link->data) &&
        ltn_path_same_target(path, ltn_document_path(LTN_WINDOW(link->data)->document))) {
      gtk_window_present(link->data);
      return;
    }
  }
  ltn_window_launch(application, path);
}

static void write_flow(GtkWidget *owner, const char *path) {
  LtnWindow *self = LTN_WINDOW(owner);
  g_autoptr(GError) error = NULL;
  if (!ltn_document_save(self->document, path, ltn_viewer_clock(self->viewer), &error)) {
    ltn_window_show_failure(self, _("Could Not Save the Flow"), error->message);
    return;
  }
  ltn_welcome_remember(ltn_document_path(self->document));
  if (self->after_save)
    self->after_save(self);
}

void ltn_window_finish_typing(LtnWindow *self) {
  if (GTK_IS_EDITABLE(gtk_window_get_focus(GTK_WINDOW(self))))
    gtk_widget_grab_focus(GTK_WIDGET(self->canvas));
}

static void save(LtnWindow *self, gboolean elsewhere, LtnWindowFunc then) {
  ltn_window_finish_typing(self);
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
  ltn_window_finish_typing(self);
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

static void go_home(LtnWindow *self) {
  ltn_document_clear(self->document);
  ltn_window_welcome(self);
}

static void open_example(LtnWindow *self) {
  ltn_document_load_example(self->document, self->wanted);
}

static void open_uri(LtnWindow *self) {
  g_autofree char *path = g_filename_from_uri(self->wanted, NULL, NULL);
  ltn_window_open(self, path ? path : self->wanted);
}

static void recover(LtnWindow *self) {
  g_autoptr(GError) error = NULL;
  if (!ltn_document_recover(self->document, self->wanted, &error))
    ltn_window_show_failure(self, _("Could Not Recover the Draft"), error->message);
}

static void leave_flow_for(LtnWindow *self, LtnWindowFunc then, const char *wanted) {
  g_free(self->wanted);
  self->wanted = g_strdup(wanted);
  leave_flow(self, then);
}

static void destroy(LtnWindow *self) {
  ltn_document_abandon(self->document);
  gtk_window_destroy(GTK_WINDOW(self));
}

void ltn_window_new_flow(LtnWindow *self) {
  leave_flow(self, clear_flow);
}

void ltn_window_choose_flow(LtnWindow *self) {
  leave_flow(self, choose_flow);
}

void ltn_window_go_home(LtnWindow *self) {
  leave_flow(self, go_home);
}

void ltn_window_open_example(LtnWindow *self, const char *name) {
  leave_flow_for(self, open_example, name);
}

void ltn_window_open_uri(LtnWindow *self, const char *uri) {
  leave_flow_for(self, open_uri, uri);
}

void ltn_window_recover(LtnWindow *self, const char *draft) {
  leave_flow_for(self, recover, draft);
}

void ltn_window_close(LtnWindow *self) {
  leave_flow(self, destroy);
}
