/* Fills the welcome page whenever it is shown. */
#include "ltn-welcome.h"

#include "ltn-draft.h"
#include "ltn-examples.h"
#include "ltn-paths.h"
#include "ltn-widgets.h"

#include <glib/gi18n.h>

#define FLOW_TYPE "application/x-lateen-flow"

enum {
  MOST_RECENT_FILES = 6,
};

struct _LtnWelcome {
  AdwBin parent_instance;
  GtkFlowBox *examples;
  GtkListBox *drafts, *recent;
  GtkWidget *drafts_group, *recent_group, *start;
};

G_DEFINE_FINAL_TYPE(LtnWelcome, ltn_welcome, ADW_TYPE_BIN)

void ltn_welcome_remember(const char *path) {
  g_autofree char *uri = g_filename_to_uri(path, NULL, NULL);
  GtkRecentData data = {.mime_type = (char *)FLOW_TYPE,
                        .app_name = (char *)"Lateen",
                        .app_exec = (char *)"lateen-editor %f"};
  if (uri)
    gtk_recent_manager_add_full(gtk_recent_manager_get_default(), uri, &data);
}

static void set_action(GtkWidget *widget, const char *action, GVariant *target) {
  gtk_actionable_set_action_target_value(GTK_ACTIONABLE(widget), target);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(widget), action);
}

static void add_example(LtnWelcome *self, const LtnExample *example) {
  g_autofree char *path =
      g_strconcat(LTN_RESOURCES "/examples/pictures/", example->name, ".jpg", NULL);
  g_autoptr(LtnFlow) flow = ltn_example_load(example->name);
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *picture = gtk_picture_new_for_resource(path);
  gtk_picture_set_content_fit(GTK_PICTURE(picture), GTK_CONTENT_FIT_COVER);
  GtkWidget *frame = gtk_overlay_new();
  gtk_overlay_add_overlay(GTK_OVERLAY(frame), picture);
  gtk_widget_set_size_request(frame, 192, 120);
  gtk_box_append(GTK_BOX(box), frame);
  gtk_box_append(GTK_BOX(box), gtk_label_new(_(example->title)));

  GtkWidget *button =
      g_object_new(GTK_TYPE_BUTTON, "child", box, "overflow", GTK_OVERFLOW_HIDDEN, "tooltip-text",
                   ltn_json_string(ltn_flow_get(flow, "description", NULL)), NULL);
  gtk_widget_add_css_class(button, "card");
  ltn_widget_set_accessible_label(button, _(example->title));
  set_action(button, "win.open-example", g_variant_new_string(example->name));
  gtk_flow_box_append(self->examples, button);
  gtk_widget_set_focusable(gtk_widget_get_parent(button), FALSE);
}

static void fill_drafts(LtnWelcome *self);

static void on_discard_agreed(LtnWelcome *self, const char *response, GObject *dialog) {
  LtnDraft *draft = ltn_draft_claim(g_object_get_data(dialog, "draft"), NULL);
  if (draft) {
    ltn_draft_erase(draft);
    ltn_draft_free(draft);
  }
  gtk_widget_grab_focus(self->start);
  fill_drafts(self);
}

static void on_discard(GtkWidget *button, const char *name) {
  GtkWidget *widget =
      adw_message_dialog_new(GTK_WINDOW(gtk_widget_get_root(button)),
                             _("Discard the Unsaved Work?"), _("It cannot be brought back."));
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(widget);
  adw_message_dialog_add_responses(dialog, "close", _("_Cancel"), "discard", _("_Discard"), NULL);
  adw_message_dialog_set_response_appearance(dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  g_object_set_data_full(G_OBJECT(dialog), "draft", g_strdup(name), g_free);
  g_signal_connect_object(dialog, "response::discard", G_CALLBACK(on_discard_agreed),
                          gtk_widget_get_ancestor(button, LTN_TYPE_WELCOME), G_CONNECT_SWAPPED);
  gtk_window_present(GTK_WINDOW(dialog));
}

static char *describe_work(const LtnWork *work) {
  g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(work->time);
  g_autofree char *when = g_date_time_format(time, "%x %R");
  guint count = work->flow->nodes->len;
  return g_strdup_printf(ngettext("%u node, changed %s", "%u nodes, changed %s", count), count,
                         when);
}

static void add_draft(LtnWelcome *self, const char *name) {
  g_auto(LtnWork) work = {0};
  if (!ltn_draft_read(name, &work, NULL))
    return;
  g_autofree char *title =
      work.path ? g_filename_display_basename(work.path) : g_strdup(_("New Flow"));
  g_autofree char *subtitle = describe_work(&work);
  g_autofree char *recover_label = g_strdup_printf(_("Recover %s"), title);
  g_autofree char *discard_label = g_strdup_printf(_("Discard %s"), title);
  GtkWidget *row = ltn_row_new(title, subtitle);
  GtkWidget *recover = gtk_button_new_with_label(_("Recover"));
  GtkWidget *discard = gtk_button_new_with_label(_("Discard"));
  gtk_widget_add_css_class(recover, "suggested-action");
  set_action(recover, "win.recover", g_variant_new_string(name));
  g_signal_connect_data(discard, "clicked", G_CALLBACK(on_discard), g_strdup(name),
                        (GClosureNotify)(GCallback)g_free, 0);
  ltn_row_add_button(row, discard, discard_label);
  ltn_row_add_button(row, recover, recover_label);
  gtk_list_box_append(self->drafts, row);
}

static void fill_drafts(LtnWelcome *self) {
  g_autoptr(GPtrArray) names = ltn_drafts_list();
  ltn_list_box_clear(self->drafts);
  for (guint i = 0; i < names->len; i++)
    add_draft(self, names->pdata[i]);
  gtk_widget_set_visible(self->drafts_group,
                         gtk_list_box_get_row_at_index(self->drafts, 0) != NULL);
}

static int latest_first(gconstpointer a, gconstpointer b) {
  return g_date_time_compare(gtk_recent_info_get_modified((GtkRecentInfo *)b),
                             gtk_recent_info_get_modified((GtkRecentInfo *)a));
}

static gboolean add_recent(LtnWelcome *self, GtkRecentInfo *info) {
  g_autofree char *path = g_filename_from_uri(gtk_recent_info_get_uri(info), NULL, NULL);
  if (!path || !gtk_recent_info_has_application(info, "Lateen") || !gtk_recent_info_exists(info))
    return FALSE;
  g_autofree char *name = g_filename_display_basename(path);
  g_autofree char *folder = ltn_path_folder_for_people(path);
  GtkWidget *row = ltn_row_new(name, folder);
  gtk_list_box_row_set_activatable(GTK_LIST_BOX_ROW(row), TRUE);
  adw_action_row_add_suffix(ADW_ACTION_ROW(row), gtk_image_new_from_icon_name("go-next-symbolic"));
  set_action(row, "win.open-recent", g_variant_new_string(gtk_recent_info_get_uri(info)));
  gtk_list_box_append(self->recent, row);
  return TRUE;
}

static void fill_recent(LtnWelcome *self) {
  GList *items =
      g_list_sort(gtk_recent_manager_get_items(gtk_recent_manager_get_default()), latest_first);
  guint count = 0;
  ltn_list_box_clear(self->recent);
  for (GList *item = items; item && count < MOST_RECENT_FILES; item = item->next)
    count += add_recent(self, item->data);
  g_list_free_full(items, (GDestroyNotify)gtk_recent_info_unref);
  gtk_widget_set_visible(self->recent_group, count > 0);
}

static void map(GtkWidget *widget) {
  LtnWelcome *self = LTN_WELCOME(widget);
  if (!gtk_flow_box_get_child_at_index(self->examples, 0))
    for (const LtnExample *example = ltn_examples(); example->name; example++)
      add_example(self, example);
  fill_drafts(self);
  fill_recent(self);
  GTK_WIDGET_CLASS(ltn_welcome_parent_class)->map(widget);
}

static gboolean grab_focus(GtkWidget *widget) {
  return gtk_widget_grab_focus(LTN_WELCOME(widget)->start);
}

/* The window's letters are for a canvas and a viewer, which are hidden. */
static gboolean on_key(GtkEventController *keys, guint key, guint code, GdkModifierType state) {
  return g_unichar_isgraph(gdk_keyval_to_unicode(key)) &&
         !(state & (GDK_CONTROL_MASK | GDK_ALT_MASK));
}

static void ltn_welcome_class_init(LtnWelcomeClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  widget->map = map;
  widget->grab_focus = grab_focus;
  gtk_widget_class_set_css_name(widget, "welcome");
  gtk_widget_class_set_template_from_resource(widget, LTN_RESOURCES "/ltn-welcome.ui");
  gtk_widget_class_bind_template_child(widget, LtnWelcome, examples);
  gtk_widget_class_bind_template_child(widget, LtnWelcome, drafts);
  gtk_widget_class_bind_template_child(widget, LtnWelcome, drafts_group);
  gtk_widget_class_bind_template_child(widget, LtnWelcome, recent);
  gtk_widget_class_bind_template_child(widget, LtnWelcome, recent_group);
  gtk_widget_class_bind_template_child(widget, LtnWelcome, start);
  gtk_widget_class_bind_template_callback(widget, on_key);
}

static void ltn_welcome_init(LtnWelcome *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
