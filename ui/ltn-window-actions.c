/* Every action of the window, with its keys and when it is enabled. */
#include "ltn-window-private.h"

#include "ltn-examples.h"
#include "ltn-missing.h"
#include "ltn-shortcuts.h"
#include "ltn-widgets.h"

#include <glib/gi18n.h>

static void undo(LtnWindow *self) {
  ltn_document_undo(self->document);
}

static void redo(LtnWindow *self) {
  ltn_document_redo(self->document);
}

static void reload(LtnWindow *self) {
  ltn_document_reload(self->document);
  ltn_document_reload_catalog(self->document);
}

static void show_result(LtnWindow *self) {
  ltn_document_watch(self->document, NULL);
}

static void edit_code(LtnWindow *self) {
  gtk_widget_show(GTK_WIDGET(self->code));
  gtk_widget_grab_focus(GTK_WIDGET(self->code));
}

static gboolean holds_focus(LtnWindow *self, gpointer pane) {
  GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(self));
  return focus && (focus == pane || gtk_widget_is_ancestor(focus, pane));
}

static void toggle_code(LtnWindow *self) {
  if (holds_focus(self, self->code))
    gtk_widget_hide(GTK_WIDGET(self->code));
  else
    edit_code(self);
}

static void find(LtnWindow *self) {
  gtk_widget_show(GTK_WIDGET(self->code));
  ltn_code_pane_find(self->code);
}

static void new_shader(LtnWindow *self, const char *template) {
  g_autofree char *text = ltn_template_text(template);
  if (!text)
    return;
  ltn_command_add_source(self->document, template, text, ltn_canvas_next_spot(self->canvas));
  ltn_canvas_reveal(self->canvas);
  edit_code(self);
}

static void new_filter(LtnWindow *self) {
  new_shader(self, "filter");
}

static void toggle_inspector(LtnWindow *self) {
  GtkWidget *inspector = GTK_WIDGET(self->inspector);
  if (holds_focus(self, inspector))
    gtk_widget_grab_focus(GTK_WIDGET(self->canvas));
  gtk_widget_set_visible(inspector, !gtk_widget_get_visible(inspector));
}

static void next_pane(LtnWindow *self) {
  gpointer panes[] = {self->canvas, self->code, self->inspector, self->viewer, self->header};
  guint count = G_N_ELEMENTS(panes), at = 0;
  while (at + 1 < count && !holds_focus(self, panes[at]))
    at++;
  for (guint step = 1; step < count; step++) {
    GtkWidget *pane = panes[(at + step) % count];
    if (gtk_widget_get_mapped(pane) &&
        (gtk_widget_grab_focus(pane) || gtk_widget_child_focus(pane, GTK_DIR_TAB_FORWARD)))
      return;
  }
}

static void allow(LtnWindow *self) {
  ltn_document_agree(self->document);
}

static void relink(LtnWindow *self) {
  ltn_missing_show(GTK_WINDOW(self), self->document);
}

static void shortcuts(LtnWindow *self) {
  ltn_shortcuts_show(GTK_WINDOW(self));
}

static void about(LtnWindow *self) {
  adw_show_about_window(GTK_WINDOW(self), "application-name", "Lateen", "application-icon",
                        LTN_APP_ID, "version", LTN_VERSION, "license-type", GTK_LICENSE_MIT_X11,
                        "comments", _("Wire shaders into flows, and run them on video."), NULL);
}

static gboolean has_nodes(LtnDocument *document) {
  return ltn_document_flow(document)->nodes->len > 0;
}

static gboolean can_undo(LtnDocument *document) {
  return ltn_history_can_undo(ltn_document_history(document));
}

static gboolean can_redo(LtnDocument *document) {
  return ltn_history_can_redo(ltn_document_history(document));
}

typedef struct {
  const char *name;
  LtnWindowFunc run;
  gboolean (*enabled)(LtnDocument *document); /* NULL for always. */
  const char *keys;                           /* These work wherever the focus is, */
  const char *spare_keys; /* and these unless the focused widget has a use for them. */
  void (*run_with)(LtnWindow *self, const char *target); /* In place of @run. */
  gboolean welcomes;                                     /* It works on the welcome page too. */
} Action;

static const Action actions[] = {
    {"new", ltn_window_new_flow, .keys = "<Control>n", .welcomes = TRUE},
    {"open", ltn_window_choose_flow, .keys = "<Control>o", .welcomes = TRUE},
    {"welcome", ltn_window_go_home, .keys = "<Alt>Home"},
    {"open-example", .run_with = ltn_window_open_example, .welcomes = TRUE},
    {"open-recent", .run_with = ltn_window_open_uri, .welcomes = TRUE},
    {"recover", .run_with = ltn_window_recover, .welcomes = TRUE},
    {"enter-flow", .run_with = ltn_window_enter_flow},
    {"allow", allow},
    {"relink", relink},
    {"save", ltn_window_save, .keys = "<Control>s"},
    {"save-as", ltn_window_save_as, .keys = "<Control><Shift>s"},
    {"render", ltn_window_render, has_nodes, .keys = "<Control>r"},
    {"export", ltn_window_export, has_nodes, .keys = "<Control><Shift>e"},
    {"export-with-media", ltn_window_export_with_media, has_nodes},
    {"choose-place", ltn_window_choose_place, .keys = "<Control><Shift>r"},
    {"servers", ltn_window_show_servers, .welcomes = TRUE},
    {"jobs", ltn_window_show_jobs, .welcomes = TRUE},
    {"close", ltn_window_close, .keys = "<Control>w|<Control>q", .welcomes = TRUE},
    {"reload", reload, .keys = "F5"},
    {"undo", undo, can_undo, .keys = "<Control>z"},
    {"redo", redo, can_redo, .keys = "<Control><Shift>z|<Control>y"},
    {"show-result", show_result, .spare_keys = "<Shift>v"},
    {"edit-code", edit_code},
    {"toggle-code", toggle_code, .keys = "<Control>e"},
    {"find", find, .keys = "<Control>f"},
    {"new-shader", .run_with = new_shader},
    {"new-filter", new_filter, .keys = "<Control><Shift>n"},
    {"toggle-inspector", toggle_inspector, .keys = "F9"},
    {"next-pane", next_pane, .keys = "F6"},
    {"shortcuts", shortcuts, .keys = "<Control>question", .welcomes = TRUE},
    {"about", about, .welcomes = TRUE},
};

static void on_activate(GAction *action, GVariant *parameter, LtnWindow *self) {
  for (guint i = 0; i < G_N_ELEMENTS(actions); i++) {
    if (!g_str_equal(actions[i].name, g_action_get_name(action)))
      continue;
    if (parameter)
      actions[i].run_with(self, g_variant_get_string(parameter, NULL));
    else
      actions[i].run(self);
  }
}

void ltn_window_add_actions(LtnWindow *self) {
  GtkShortcutController *first = ltn_widget_add_shortcuts(GTK_WIDGET(self), GTK_PHASE_CAPTURE);
  GtkShortcutController *last = ltn_widget_add_shortcuts(GTK_WIDGET(self), GTK_PHASE_BUBBLE);
  for (guint i = 0; i < G_N_ELEMENTS(actions); i++) {
    g_autoptr(GSimpleAction) action =
        g_simple_action_new(actions[i].name, actions[i].run_with ? G_VARIANT_TYPE_STRING : NULL);
    g_signal_connect(action, "activate", G_CALLBACK(on_activate), self);
    g_action_map_add_action(G_ACTION_MAP(self), G_ACTION(action));
    ltn_add_shortcut(first, actions[i].keys, "win", actions[i].name);
    ltn_add_shortcut(last, actions[i].spare_keys, "win", actions[i].name);
  }
}

void ltn_window_enable_actions(LtnWindow *self) {
  for (guint i = 0; i < G_N_ELEMENTS(actions); i++) {
    GAction *action = g_action_map_lookup_action(G_ACTION_MAP(self), actions[i].name);
    g_simple_action_set_enabled(G_SIMPLE_ACTION(action),
                                ltn_window_is_welcoming(self)
                                    ? actions[i].welcomes
                                    : !actions[i].enabled || actions[i].enabled(self->document));
  }
}
