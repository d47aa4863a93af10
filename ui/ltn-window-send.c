/* Where the flow runs, and the ways of sending it off: a render, a job and an export. */
#include "ltn-window-private.h"

#include "ltn-chooser.h"
#include "ltn-chore.h"
#include "ltn-export.h"
#include "ltn-limits.h"
#include "ltn-remote-executor.h"
#include "ltn-render-dialog.h"
#include "ltn-servers-dialog.h"
#include "ltn-text.h"
#include "ltn-widgets.h"

#include <glib/gi18n.h>

static void toast_news(gpointer data) {
  g_autofree char *message = data;
  GtkWindow *window =
      gtk_application_get_active_window(GTK_APPLICATION(g_application_get_default()));
  if (LTN_IS_WINDOW(window))
    ltn_window_toast(LTN_WINDOW(window), message, NULL, NULL);
}

/* An executor may outlive its window. */
static void tell(const char *message, gpointer unused) {
  g_idle_add_once(toast_news, g_strdup(message));
}

static double frame_timeout(void) {
  double seconds = 0;
  if (ltn_text_to_number(g_getenv("LATEEN_PREVIEW_TIMEOUT") ?: "", &seconds) && seconds > 0)
    return MIN(seconds, (double)G_TIME_SPAN_DAY / G_TIME_SPAN_SECOND);
  return LTN_MAX_PREVIEW_FRAME_SECONDS;
}

LtnExecutor *ltn_window_new_executor(const LtnAddress *address, gboolean background) {
  LtnRemoteOptions options = {
      .wish.live = TRUE, .frame_timeout = frame_timeout(), .background = background, .tell = tell};
  return ltn_remote_executor_new(address, &options);
}

static char *current_server(LtnWindow *self) {
  g_autoptr(GVariant) state = g_action_group_get_action_state(G_ACTION_GROUP(self), "run-on");
  return g_variant_dup_string(state, NULL);
}

static void on_run_on(GSimpleAction *action, GVariant *name, LtnWindow *self) {
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnAddress) address = ltn_address_new(g_variant_get_string(name, NULL), &error);
  if (!address) {
    ltn_window_toast(self, error->message, NULL, NULL);
    return;
  }
  gboolean distant = address->kind != LTN_ADDRESS_LOCAL;
  g_autoptr(LtnExecutor) executor = ltn_window_new_executor(address, FALSE);
  g_autoptr(LtnExecutor) understudy = ltn_window_new_executor(address, FALSE);
  ltn_player_run_on(ltn_viewer_player(self->viewer), executor, understudy, distant);
  g_simple_action_set_state(action, name);
  g_object_set(self->run_on_content, "label", distant ? address->name : _("This Computer"),
               "icon-name", distant ? "network-server-symbolic" : "computer-symbolic", NULL);
}

static void list_places(GtkMenuButton *button, gpointer unused) {
  g_autoptr(GMenu) menu = g_menu_new(), places = g_menu_new(), more = g_menu_new();
  g_autoptr(GPtrArray) servers = ltn_servers_list(NULL);
  ltn_menu_add_choice(places, _("This Computer"), "win.run-on", LTN_LOCAL);
  for (guint i = 0; servers && i < servers->len; i++) {
    const LtnAddress *server = servers->pdata[i];
    if (server->kind != LTN_ADDRESS_SLURM)
      ltn_menu_add_choice(places, server->name, "win.run-on", server->name);
  }
  g_menu_append(more, _("_Servers…"), "win.servers");
  g_menu_append(more, _("_Jobs…"), "win.jobs");
  g_menu_append_section(menu, _("Run the Preview On"), G_MENU_MODEL(places));
  g_menu_append_section(menu, NULL, G_MENU_MODEL(more));
  gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
}

void ltn_window_set_up_places(LtnWindow *self, LtnExecutor *executor) {
  g_autoptr(GSimpleAction) action = g_simple_action_new_stateful("run-on", G_VARIANT_TYPE_STRING,
                                                                 g_variant_new_string(LTN_LOCAL));
  g_signal_connect(action, "change-state", G_CALLBACK(on_run_on), self);
  g_action_map_add_action(G_ACTION_MAP(self), G_ACTION(action));
  gtk_menu_button_set_create_popup_func(self->run_on, list_places, NULL, NULL);
  g_autoptr(LtnExecutor) understudy = ltn_window_new_executor(NULL, FALSE);
  g_autoptr(LtnExecutor) sketcher = ltn_window_new_executor(NULL, TRUE);
  ltn_player_run_on(ltn_viewer_player(self->viewer), executor, understudy, FALSE);
  ltn_player_sketch_on(ltn_viewer_player(self->viewer), sketcher);
}

void ltn_window_choose_place(LtnWindow *self) {
  gtk_menu_button_popup(self->run_on);
}

static void on_server_removed(LtnWindow *self, const char *name) {
  g_autofree char *current = current_server(self);
  if (g_str_equal(name, current))
    g_action_group_change_action_state(G_ACTION_GROUP(self), "run-on",
                                       g_variant_new_string(LTN_LOCAL));
}

static void show_servers(LtnWindow *self, gboolean on_jobs) {
  GtkWindow *dialog = ltn_servers_dialog_new(GTK_WINDOW(self), on_jobs);
  g_signal_connect_object(dialog, "removed", G_CALLBACK(on_server_removed), self,
                          G_CONNECT_SWAPPED);
  gtk_window_present(dialog);
}

void ltn_window_show_servers(LtnWindow *self) {
  show_servers(self, FALSE);
}

void ltn_window_show_jobs(LtnWindow *self) {
  show_servers(self, TRUE);
}

static void play_on(LtnPlayer *player) {
  ltn_player_set_playing(player, TRUE);
}

/* The preview rests meanwhile, and leaves the machine to the render. */
void ltn_window_render(LtnWindow *self) {
  ltn_window_finish_typing(self);
  g_autofree char *server = current_server(self);
  GtkWindow *dialog = ltn_render_dialog_new(GTK_WINDOW(self), self->document, server);
  LtnPlayer *player = ltn_viewer_player(self->viewer);
  if (ltn_player_status(player)->playing)
    g_signal_connect_object(dialog, "unmap", G_CALLBACK(play_on), player, G_CONNECT_SWAPPED);
  ltn_player_set_playing(player, FALSE);
  g_signal_connect_object(dialog, "submitted", G_CALLBACK(ltn_window_show_jobs), self,
                          G_CONNECT_SWAPPED);
  gtk_window_present(dialog);
}

typedef struct {
  LtnFlow *flow;
  char *path;
  gboolean with_media;
} Export;

static void free_export(gpointer data) {
  Export *export = data;
  ltn_flow_free(export->flow);
  g_free(export->path);
  g_free(export);
}

static void write_export(LtnChore *chore, gpointer data, LtnProblems *problems) {
  const Export *export = data;
  LtnExportOptions options = {export->with_media, ltn_chore_cancellable(chore)};
  ltn_export(export->flow, export->path, &options, problems);
}

static void on_exported(GtkWidget *owner, const char *failure, const char *notes, gpointer data) {
  g_autofree char *name = g_filename_display_basename(((Export *)data)->path);
  g_autofree char *text = g_strdup_printf(_("Exported “%s”"), name);
  if (failure)
    ltn_window_show_failure(LTN_WINDOW(owner), _("Could Not Export the Flow"), failure);
  else
    ltn_window_toast(LTN_WINDOW(owner), text, NULL, NULL);
}

static void start_export(GtkWidget *owner, const char *path, gboolean with_media) {
  static const LtnChoreKind kind = {write_export, NULL, on_exported, free_export};
  Export export = {ltn_flow_copy(ltn_document_flow(LTN_WINDOW(owner)->document)), g_strdup(path),
                   with_media};
  ltn_chore_start(owner, &kind, g_memdup2(&export, sizeof export));
}

static void export_bare(GtkWidget *owner, const char *path) {
  start_export(owner, path, FALSE);
}

static void export_whole(GtkWidget *owner, const char *path) {
  ltn_window_toast(LTN_WINDOW(owner), _("Exporting…"), NULL, NULL);
  start_export(owner, path, TRUE);
}

static void choose_export(LtnWindow *self, LtnChosenFunc chosen) {
  ltn_window_finish_typing(self);
  g_autofree char *stem = ltn_document_name(self->document);
  if (ltn_is_flow_name(stem))
    *strrchr(stem, '.') = '\0';
  g_autofree char *name = g_strdup_printf(_("%s-export.flow"), stem);
  ltn_choose_file(GTK_WIDGET(self), LTN_CHOOSE_EXPORT, ltn_document_path(self->document), name,
                  chosen);
}

void ltn_window_export(LtnWindow *self) {
  choose_export(self, export_bare);
}

void ltn_window_export_with_media(LtnWindow *self) {
  choose_export(self, export_whole);
}
