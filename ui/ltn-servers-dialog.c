/* The list of servers, each asked on a thread, and the form that adds one. */
#include "ltn-servers-dialog.h"

#include "ltn-chore.h"
#include "ltn-connection.h"
#include "ltn-job-list.h"
#include "ltn-widgets.h"

#include <glib/gi18n.h>

struct _LtnServersDialog {
  AdwWindow parent_instance;
  AdwViewStack *pages;
  GtkListBox *list;
  GtkWidget *list_group, *add;
  GtkEditable *address, *name;
  GtkLabel *objection;
};

G_DEFINE_FINAL_TYPE(LtnServersDialog, ltn_servers_dialog, ADW_TYPE_WINDOW)

typedef struct {
  LtnAddress *address;
  LtnOffer *offer;
} Question;

static void free_question(gpointer data) {
  Question *question = data;
  ltn_address_unref(question->address);
  g_clear_pointer(&question->offer, ltn_offer_free);
  g_free(question);
}

static void ask(LtnChore *chore, gpointer data, LtnProblems *problems) {
  Question *question = data;
  g_autoptr(GError) error = NULL;
  question->offer = ltn_connection_ask(question->address, ltn_chore_cancellable(chore), &error);
  ltn_problems_take(problems, &error);
}

static char *describe_offer(const LtnAddress *address, const LtnOffer *offer) {
  GString *text = g_string_new(address->shown);
  for (guint i = 0; i < offer->devices->len; i++) {
    const LtnOfferDevice *device = ltn_offer_device(offer, i);
    g_autofree char *memory = g_format_size_full(device->memory, G_FORMAT_SIZE_IEC_UNITS);
    g_string_append_c(text, '\n');
    g_string_append_printf(text, _("%s · OpenGL %d.%d · %s"), device->renderer, device->gl / 10,
                           device->gl % 10, memory);
  }
  g_string_append_c(text, '\n');
  g_string_append_printf(text, _("Load %.1f on %d cores · %d running · %d waiting"), offer->load,
                         offer->cores, offer->running, offer->waiting);
  if (ltn_offer_device(offer, 0)->software)
    g_string_append_printf(text, "\n%s", _("It has no GPU, and draws on its CPU"));
  return g_string_free(text, FALSE);
}

static void answered(GtkWidget *row, const char *failure, const char *notes, gpointer data) {
  const Question *question = data;
  g_autofree char *text = failure ? NULL : describe_offer(question->address, question->offer);
  GtkWidget *light = g_object_get_data(G_OBJECT(row), "light");
  ltn_row_set_subtitle(row, failure ? failure : text);
  gtk_widget_add_css_class(light, failure ? "down" : "up");
}

static void on_row_realized(GtkWidget *row, const LtnAddress *address) {
  static const LtnChoreKind kind = {ask, NULL, answered, free_question};
  Question question = {ltn_address_ref(address)};
  ltn_chore_start(row, &kind, g_memdup2(&question, sizeof question));
}

static void object(LtnServersDialog *self, const GError *error) {
  g_autofree char *text = error ? g_utf8_make_valid(error->message, -1) : NULL;
  ltn_label_show(self->objection, text);
}

static void fill(LtnServersDialog *self);

static void on_remove(GtkWidget *button, const LtnAddress *address) {
  LtnServersDialog *self = LTN_SERVERS_DIALOG(gtk_widget_get_root(button));
  g_autoptr(GError) error = NULL;
  if (ltn_servers_remove(address->name, &error))
    g_signal_emit_by_name(self, "removed", address->name);
  gtk_widget_grab_focus(GTK_WIDGET(self->address));
  fill(self);
  if (error)
    object(self, error);
}

static void add_row(LtnServersDialog *self, LtnAddress *address) {
  g_autofree char *waiting = g_strdup_printf(_("Asking %s…"), address->shown);
  g_autofree char *label = g_strdup_printf(_("Remove %s"), address->name);
  GtkWidget *row = ltn_row_new(address->name, waiting);
  GtkWidget *light = g_object_new(GTK_TYPE_BOX, "valign", GTK_ALIGN_CENTER, NULL);
  GtkWidget *remove = gtk_button_new_from_icon_name("user-trash-symbolic");
  gtk_widget_add_css_class(light, "light");
  gtk_widget_add_css_class(remove, "flat");
  gtk_widget_set_tooltip_text(remove, label);
  adw_action_row_add_prefix(ADW_ACTION_ROW(row), light);
  ltn_row_add_button(row, remove, label);
  g_object_set_data(G_OBJECT(row), "light", light);
  g_object_set_data_full(G_OBJECT(row), "address", ltn_address_ref(address),
                         (GDestroyNotify)ltn_address_unref);
  g_signal_connect(remove, "clicked", G_CALLBACK(on_remove), address);
  g_signal_connect(row, "realize", G_CALLBACK(on_row_realized), address);
  gtk_list_box_append(self->list, row);
}

static void fill(LtnServersDialog *self) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) servers = ltn_servers_list(&error);
  ltn_list_box_clear(self->list);
  for (guint i = 0; servers && i < servers->len; i++)
    add_row(self, servers->pdata[i]);
  gtk_widget_set_visible(self->list_group, servers && servers->len > 0);
  object(self, error);
}

static char *typed(GtkEditable *entry) {
  return g_strstrip(g_strdup(gtk_editable_get_text(entry)));
}

/* A name that was not asked for must not replace another server. */
static char *name_after_host(const LtnAddress *address) {
  g_autofree char *host = g_strdup(address->host && address->host[0] ? address->host : "server");
  g_strcanon(host, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-", '-');
  g_autofree char *stem = g_strconcat(g_ascii_isalpha(host[0]) ? "" : "server-", host, NULL);
  for (guint n = 1;; n++) {
    g_autofree char *name = n == 1 ? g_strdup(stem) : g_strdup_printf("%s-%u", stem, n);
    g_autoptr(LtnAddress) taken = ltn_address_new(name, NULL);
    if (!taken)
      return g_steal_pointer(&name);
  }
}

static void on_add(LtnServersDialog *self) {
  g_autofree char *url = typed(self->address), *given = typed(self->name);
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnAddress) address = ltn_address_new(url, &error);
  g_autofree char *name = address && !given[0] ? name_after_host(address) : g_strdup(given);
  if (!address || !ltn_servers_add(name, url, &error)) {
    object(self, error);
    return;
  }
  gtk_widget_grab_focus(GTK_WIDGET(self->address));
  gtk_editable_set_text(self->address, "");
  gtk_editable_set_text(self->name, "");
  fill(self);
}

/* Only an address that is known to hold no token can be read. */
static void on_address_typed(LtnServersDialog *self) {
  const char *text = gtk_editable_get_text(self->address);
  gtk_entry_set_visibility(GTK_ENTRY(self->address),
                           g_str_has_prefix("ssh://", text) || g_str_has_prefix(text, "ssh://"));
  gtk_widget_set_sensitive(self->add, text[0] != '\0');
}

GtkWindow *ltn_servers_dialog_new(GtkWindow *parent, gboolean on_jobs) {
  LtnServersDialog *self = g_object_new(LTN_TYPE_SERVERS_DIALOG, "transient-for", parent, NULL);
  fill(self);
  adw_view_stack_set_visible_child_name(self->pages, on_jobs ? "jobs" : "servers");
  if (!on_jobs)
    gtk_window_set_focus(GTK_WINDOW(self), GTK_WIDGET(self->address));
  return GTK_WINDOW(self);
}

static void ltn_servers_dialog_class_init(LtnServersDialogClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  g_signal_new("removed", LTN_TYPE_SERVERS_DIALOG, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 1, G_TYPE_STRING);
  g_type_ensure(LTN_TYPE_JOB_LIST);
  gtk_widget_class_add_binding_action(widget, GDK_KEY_Escape, 0, "window.close", NULL);
  gtk_widget_class_set_template_from_resource(widget, LTN_RESOURCES "/ltn-servers-dialog.ui");
  gtk_widget_class_bind_template_child(widget, LtnServersDialog, pages);
  gtk_widget_class_bind_template_child(widget, LtnServersDialog, list);
  gtk_widget_class_bind_template_child(widget, LtnServersDialog, list_group);
  gtk_widget_class_bind_template_child(widget, LtnServersDialog, add);
  gtk_widget_class_bind_template_child(widget, LtnServersDialog, address);
  gtk_widget_class_bind_template_child(widget, LtnServersDialog, name);
  gtk_widget_class_bind_template_child(widget, LtnServersDialog, objection);
  gtk_widget_class_bind_template_callback(widget, fill);
  gtk_widget_class_bind_template_callback(widget, on_add);
  gtk_widget_class_bind_template_callback(widget, on_address_typed);
}

static void ltn_servers_dialog_init(LtnServersDialog *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
