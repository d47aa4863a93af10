/* Three pages: what will be written, the progress, and the outcome. */
#include "ltn-render-dialog.h"

#include "ltn-chooser.h"
#include "ltn-chore.h"
#include "ltn-jobs.h"
#include "ltn-paths.h"
#include "ltn-remote-executor.h"
#include "ltn-sequence.h"
#include "ltn-widgets.h"

#include <glib/gi18n.h>

enum {
  MOST_FILES_UNSCROLLED = 3,
};

struct _LtnRenderDialog {
  AdwWindow parent_instance;
  LtnDocument *document;
  char *sought; /* The sink for which a file is being chosen, or NULL for a new one. */
  char *first_output;
  gboolean live;
  gboolean range_touched;
  LtnChore *chore;
  gint64 started;

  GtkStack *pages;
  GtkScrolledWindow *form;
  GtkListBox *files;
  GtkLabel *objection, *progress_text;
  GtkSwitch *some_frames, *as_job;
  GtkSpinButton *first, *count;
  AdwComboRow *where;
  GtkProgressBar *bar;
  AdwStatusPage *outcome;
  GtkWidget *start, *stop, *job_row, *show, *back, *done;
};

G_DEFINE_FINAL_TYPE(LtnRenderDialog, ltn_render_dialog, ADW_TYPE_WINDOW)

/* All that the thread has. */
typedef struct {
  LtnFlow *flow;
  char *server;
  gboolean as_job;
  LtnRenderOptions options;
  LtnRenderStats stats;
  gboolean canceled;
} Order;

static void free_order(gpointer data) {
  Order *order = data;
  ltn_flow_free(order->flow);
  g_free(order->server);
  ltn_render_stats_clear(&order->stats);
  g_free(order);
}

static void report_frames(gint64 done, gint64 total, gpointer chore) {
  ltn_chore_report(chore, (LtnChoreProgress){LTN_JOB_STEP_RENDER, done, total});
}

static void submit(LtnChore *chore, Order *order, const LtnClosure *closure,
                   LtnProblems *problems) {
  const char *const servers[] = {order->server, NULL};
  LtnJobOptions options = {servers, .render = order->options, .preroll = -1};
  LtnJobWatch watch = ltn_chore_watch_job(chore);
  g_free(ltn_jobs_submit(closure, &options, &watch, problems));
}

static void render(LtnChore *chore, Order *order, const LtnClosure *closure,
                   LtnProblems *problems) {
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnAddress) address = ltn_address_new(order->server, &error);
  ltn_problems_take(problems, &error);
  if (!address)
    return;
  g_autoptr(LtnExecutor) executor = ltn_remote_executor_new(address, NULL);
  order->options.media = (LtnMediaContext){ltn_chore_cancellable(chore), ltn_chore_warn, chore};
  order->options.progress = report_frames;
  order->options.progress_data = chore;
  ltn_render(closure, executor, &order->options, &order->stats, problems);
}

static void work(LtnChore *chore, gpointer data, LtnProblems *problems) {
  Order *order = data;
  g_autoptr(LtnLibrary) library = ltn_library_new();
  g_autoptr(LtnClosure) closure = ltn_closure_new(library, order->flow, problems);
  if (closure)
    (order->as_job ? submit : render)(chore, order, closure, problems);
  order->canceled = g_cancellable_is_cancelled(ltn_chore_cancellable(chore));
}

static double seconds_spent(LtnRenderDialog *self) {
  return (double)(g_get_monotonic_time() - self->started) / G_USEC_PER_SEC;
}

static char *describe_progress(LtnRenderDialog *self, LtnChoreProgress now) {
  if (now.done <= 0)
    return g_strdup(_("Starting…"));
  if (now.step == LTN_JOB_STEP_UPLOAD) {
    g_autofree char *sent = g_format_size(now.done);
    return g_strdup_printf(_("%s sent"), sent);
  }
  if (now.total < now.done)
    return g_strdup_printf(_("Frame %ld"), (long)now.done);
  long left = (long)(seconds_spent(self) * (double)(now.total - now.done) / (double)now.done + 0.5);
  return g_strdup_printf(_("Frame %ld of %ld, about %ld:%02ld left"), (long)now.done,
                         (long)now.total, left / 60, left % 60);
}

static void progressed(GtkWidget *owner, LtnChoreProgress now, gpointer data) {
  LtnRenderDialog *self = LTN_RENDER_DIALOG(owner);
  g_autofree char *text = describe_progress(self, now);
  gtk_label_set_label(self->progress_text, text);
  ltn_progress_bar_show(self->bar, now.done, now.total);
}

static void show_outcome(LtnRenderDialog *self, const char *title, const char *text,
                         gboolean whole) {
  g_autofree char *markup = g_markup_escape_text(text, -1);
  adw_status_page_set_icon_name(self->outcome,
                                whole ? "emblem-ok-symbolic" : "dialog-warning-symbolic");
  adw_status_page_set_title(self->outcome, title);
  adw_status_page_set_description(self->outcome, markup);
  gtk_widget_set_visible(self->show, whole && self->first_output);
  gtk_widget_set_visible(self->back, !whole);
  gtk_stack_set_visible_child_name(self->pages, "outcome");
  gtk_widget_grab_focus(whole ? self->done : self->back);
}

static void show_success(LtnRenderDialog *self, const LtnRenderStats *stats, const char *notes) {
  g_autofree char *title = g_strdup_printf(
      ngettext("Rendered %ld frame", "Rendered %ld frames", stats->frames), (long)stats->frames);
  g_autofree char *how =
      g_strdup_printf(_("In %.1f seconds, by %s"), seconds_spent(self), stats->renderer ?: "");
  g_autofree char *text = g_strjoin("\n", how, notes, NULL);
  show_outcome(self, title, text, TRUE);
}

static void fill(LtnRenderDialog *self);

static void show_settings(LtnRenderDialog *self) {
  fill(self);
  gtk_stack_set_visible_child_name(self->pages, "settings");
  gtk_widget_grab_focus(self->start);
}

static void finished(GtkWidget *owner, const char *failure, const char *notes, gpointer data) {
  LtnRenderDialog *self = LTN_RENDER_DIALOG(owner);
  const Order *order = data;
  self->chore = NULL;
  if (failure && order->canceled) {
    show_settings(self);
  } else if (failure) {
    show_outcome(self, _("Could Not Render"), failure, FALSE);
  } else if (order->as_job) {
    g_signal_emit_by_name(self, "submitted");
    gtk_window_close(GTK_WINDOW(self));
  } else {
    show_success(self, &order->stats, notes);
  }
}

static gboolean is_remote(LtnRenderDialog *self) {
  return adw_combo_row_get_selected(self->where) > 0;
}

static Order *take_order(LtnRenderDialog *self) {
  Order *order = g_new0(Order, 1);
  order->flow = ltn_flow_copy(ltn_document_flow(self->document));
  order->server = g_strdup(
      is_remote(self) ? gtk_string_object_get_string(adw_combo_row_get_selected_item(self->where))
                      : LTN_LOCAL);
  order->as_job = is_remote(self) && gtk_switch_get_active(self->as_job);
  if (gtk_switch_get_active(self->some_frames)) {
    gtk_spin_button_update(self->first);
    gtk_spin_button_update(self->count);
    order->options.has_range = TRUE;
    order->options.first = gtk_spin_button_get_value_as_int(self->first);
    order->options.end = order->options.first + gtk_spin_button_get_value_as_int(self->count);
  }
  return order;
}

static void on_start(LtnRenderDialog *self) {
  static const LtnChoreKind kind = {work, progressed, finished, free_order};
  if (self->chore)
    return;
  self->started = g_get_monotonic_time();
  self->chore = ltn_chore_start(GTK_WIDGET(self), &kind, take_order(self));
  gtk_progress_bar_set_fraction(self->bar, 0);
  gtk_label_set_label(self->progress_text, _("Starting…"));
  gtk_button_set_label(GTK_BUTTON(self->stop), self->live ? _("Stop") : _("Cancel"));
  gtk_stack_set_visible_child_name(self->pages, "progress");
  gtk_widget_grab_focus(self->stop);
}

static void on_stop(LtnRenderDialog *self) {
  if (self->chore)
    g_cancellable_cancel(ltn_chore_cancellable(self->chore));
}

static void on_show(LtnRenderDialog *self) {
  g_autofree char *folder = g_path_get_dirname(self->first_output);
  g_autoptr(GFile) file = g_file_new_for_path(folder);
  g_autofree char *uri = g_file_get_uri(file);
  gtk_show_uri(GTK_WINDOW(self), uri, GDK_CURRENT_TIME);
}

/* What the viewer shows, as a wire names it; or NULL. */
static const char *shown_output(LtnDocument *document) {
  const LtnCard *card = ltn_document_watched(document);
  if (!card || card->known[LTN_SIDE_OUT] > 0)
    return card ? card->id : NULL;
  return ltn_json_string(ltn_node_get(card->vertex->node, "inputs", "in"));
}

static LtnEdit *add_sink(LtnDocument *document, const char *held) {
  g_autofree char *id = ltn_flow_new_id(ltn_document_flow(document), "out");
  LtnNode *node = ltn_node_new(id, "file-sink");
  ltn_node_set(node, "params", "path", ltn_json_new_string(held));
  if (shown_output(document))
    ltn_node_set(node, "inputs", "in", ltn_json_new_string(shown_output(document)));
  return ltn_edit_add(node);
}

static void on_chosen(GtkWidget *owner, const char *path) {
  LtnRenderDialog *self = LTN_RENDER_DIALOG(owner);
  g_autofree char *held = ltn_document_adopt_path(self->document, path);
  if (!held)
    return;
  /* One Enter too many in the file dialog must not start anything. */
  gtk_window_set_focus(GTK_WINDOW(self), NULL);
  ltn_document_apply(self->document,
                     self->sought
                         ? ltn_edit_set(self->sought, "params", "path", ltn_json_new_string(held))
                         : add_sink(self->document, held),
                     NULL);
}

static void on_choose(LtnRenderDialog *self, GObject *button) {
  const char *path = g_object_get_data(button, "path");
  g_autofree char *name = path ? g_filename_display_basename(path) : g_strdup("out.mp4");
  g_free(self->sought);
  self->sought = g_strdup(g_object_get_data(button, "sink"));
  ltn_choose_file(GTK_WIDGET(self), LTN_CHOOSE_OUTPUT, path ?: ltn_document_path(self->document),
                  name, on_chosen);
}

static void add_chooser(LtnRenderDialog *self, GtkWidget *row, const char *sink, const char *path) {
  GtkWidget *button = gtk_button_new_with_label(_("Choose…"));
  g_autofree char *label = g_strdup_printf(_("Choose the File of %s"), sink ?: "out");
  g_object_set_data_full(G_OBJECT(button), "sink", g_strdup(sink), g_free);
  g_object_set_data_full(G_OBJECT(button), "path", g_strdup(path), g_free);
  g_signal_connect_swapped(button, "clicked", G_CALLBACK(on_choose), self);
  ltn_row_add_button(row, button, label);
}

static gboolean is_movie(const char *path) {
  return ltn_path_is_sequence(path) ||
         g_regex_match_simple("\\.(mp4|m4v|mov|mkv|webm|avi|ts|y4m|gif)$", path, G_REGEX_CASELESS,
                              0);
}

/* The whole path is shown, since starting is how the user agrees to have it written. */
static GtkWidget *new_file_row(const char *path) {
  g_autofree char *name = g_filename_display_basename(path);
  g_autofree char *folder = ltn_path_folder_for_people(path);
  g_autofree char *place = g_build_filename(folder, name, NULL);
  g_autofree char *warning = g_strdup_printf(_("Replaces %s"), place);
  return ltn_row_new(name, g_file_test(path, G_FILE_TEST_EXISTS) ? warning : place);
}

static void add_sink_row(LtnRenderDialog *self, const LtnClosure *closure, const LtnVertex *sink) {
  const char *path = ltn_closure_path(closure, sink), *id = sink->node->id;
  gboolean lacking = ltn_closure_lacks_path(closure, sink);
  g_autofree char *file =
      path && !ltn_media_is_stream(path) ? g_canonicalize_filename(path, NULL) : NULL;
  const char *other = lacking ? _("It has no file yet") : _("A camera for other programs");
  GtkWidget *row = file ? new_file_row(file) : ltn_row_new(id, path ? path : other);
  if ((path || lacking) && ltn_flow_find(ltn_document_flow(self->document), id))
    add_chooser(self, row, id, file);
  gtk_list_box_append(self->files, row);
  if (!self->first_output)
    self->first_output = g_steal_pointer(&file);
}

/* Tells whether every sink has somewhere to write. */
static gboolean list_sinks(LtnRenderDialog *self, const LtnClosure *closure) {
  gboolean has_clip = FALSE, ready = TRUE;
  self->live = FALSE;
  for (guint i = 0; i < closure->graph->vertices->len; i++) {
    const LtnVertex *vertex = ltn_graph_vertex(closure->graph, i);
    self->live |= g_str_has_prefix(ltn_node_type(vertex->node), "camera");
    has_clip |= ltn_vertex_is(vertex, LTN_UNIT_SOURCE) && ltn_closure_path(closure, vertex);
    if (!ltn_vertex_is(vertex, LTN_UNIT_SINK))
      continue;
    add_sink_row(self, closure, vertex);
    ready &= !ltn_closure_lacks_path(closure, vertex);
  }
  /* Left to itself, a flow that only generates would be one frame long. */
  if (!self->range_touched && !has_clip && !self->live && self->first_output &&
      is_movie(self->first_output))
    gtk_switch_set_active(self->some_frames, TRUE);
  return ready && gtk_list_box_get_row_at_index(self->files, 0);
}

static char *find_objection(LtnRenderDialog *self, const LtnProblems *problems) {
  const char *id = NULL;
  if (ltn_document_pending_reaches(self->document)->len > 0)
    return g_strdup(_("This flow opens a camera or a stream. Allow that first, above the viewer."));
  if (problems->len == 0)
    return NULL;
  g_autofree char *cause = ltn_document_explain(self->document, problems->pdata[0], &id);
  return id ? g_strdup_printf("%s: %s", id, cause) : g_steal_pointer(&cause);
}

static void fill(LtnRenderDialog *self) {
  if (self->chore)
    return;
  g_autoptr(LtnLibrary) library = ltn_library_new();
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(LtnClosure) closure =
      ltn_closure_new(library, ltn_document_flow(self->document), problems);
  g_autofree char *objection = find_objection(self, problems);
  g_clear_pointer(&self->first_output, g_free);
  ltn_list_box_clear(self->files);
  gboolean ready = closure && list_sinks(self, closure);
  if (closure && !gtk_list_box_get_row_at_index(self->files, 0)) {
    GtkWidget *row = ltn_row_new(_("No File Yet"), _("Choose one for what the viewer shows"));
    add_chooser(self, row, NULL, NULL);
    gtk_list_box_append(self->files, row);
  }
  gtk_widget_set_visible(GTK_WIDGET(self->files), closure != NULL);
  /* A window that scrolls does not grow for lines that wrap. */
  gboolean is_long = gtk_list_box_get_row_at_index(self->files, MOST_FILES_UNSCROLLED) != NULL;
  gtk_scrolled_window_set_policy(self->form, GTK_POLICY_NEVER,
                                 is_long ? GTK_POLICY_AUTOMATIC : GTK_POLICY_NEVER);
  ltn_label_show(self->objection, objection);
  gtk_widget_set_sensitive(self->start, ready && !objection);
}

static void on_range_touched(LtnRenderDialog *self) {
  self->range_touched = TRUE;
}

static void on_where(LtnRenderDialog *self) {
  gtk_widget_set_visible(self->job_row, is_remote(self));
}

static void list_servers(LtnRenderDialog *self, const char *wanted) {
  g_autoptr(GPtrArray) servers = ltn_servers_list(NULL);
  g_autoptr(GtkStringList) names = gtk_string_list_new((const char *[]){_("This Computer"), NULL});
  guint selected = 0;
  for (guint i = 0; servers && i < servers->len; i++) {
    const LtnAddress *server = servers->pdata[i];
    gtk_string_list_append(names, server->name);
    selected = g_str_equal(server->name, wanted) ? i + 1 : selected;
  }
  adw_combo_row_set_model(self->where, G_LIST_MODEL(names));
  adw_combo_row_set_selected(self->where, selected);
}

GtkWindow *ltn_render_dialog_new(GtkWindow *parent, LtnDocument *document, const char *server) {
  LtnRenderDialog *self = g_object_new(LTN_TYPE_RENDER_DIALOG, "transient-for", parent, NULL);
  self->document = g_object_ref(document);
  g_signal_connect_swapped(document, "changed", G_CALLBACK(fill), self);
  list_servers(self, server);
  show_settings(self);
  return GTK_WINDOW(self);
}

/* A stray Escape should not end an hour's render. */
static gboolean on_escape(GtkWidget *widget, GVariant *arguments, gpointer data) {
  if (!LTN_RENDER_DIALOG(widget)->chore)
    gtk_window_close(GTK_WINDOW(widget));
  return GDK_EVENT_STOP;
}

/* The question outlives its answer, and must not be left with a parent that is gone. */
static void on_stop_agreed(GtkWindow *window, const char *response, GtkWindow *question) {
  gtk_window_set_transient_for(question, NULL);
  gtk_window_destroy(window);
}

static gboolean close_request(GtkWindow *window) {
  if (!LTN_RENDER_DIALOG(window)->chore)
    return GTK_WINDOW_CLASS(ltn_render_dialog_parent_class)->close_request(window);
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(
      window, _("Stop Rendering?"),
      LTN_RENDER_DIALOG(window)->live ? _("Closing this window ends the recording.")
                                      : _("The frames that are done will be lost.")));
  adw_message_dialog_add_responses(dialog, "cancel", _("_Keep Rendering"), "stop", _("_Stop"),
                                   NULL);
  adw_message_dialog_set_response_appearance(dialog, "stop", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_default_response(dialog, "cancel");
  adw_message_dialog_set_close_response(dialog, "cancel");
  g_signal_connect_object(dialog, "response::stop", G_CALLBACK(on_stop_agreed), window,
                          G_CONNECT_SWAPPED);
  gtk_window_present(GTK_WINDOW(dialog));
  return GDK_EVENT_STOP;
}

static void dispose(GObject *object) {
  LtnRenderDialog *self = LTN_RENDER_DIALOG(object);
  if (self->document)
    g_signal_handlers_disconnect_by_data(self->document, self);
  g_clear_object(&self->document);
  g_clear_pointer(&self->sought, g_free);
  g_clear_pointer(&self->first_output, g_free);
  G_OBJECT_CLASS(ltn_render_dialog_parent_class)->dispose(object);
}

static void ltn_render_dialog_class_init(LtnRenderDialogClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  GTK_WINDOW_CLASS(class)->close_request = close_request;
  g_signal_new("submitted", LTN_TYPE_RENDER_DIALOG, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 0);
  gtk_widget_class_add_binding(widget, GDK_KEY_Escape, 0, on_escape, NULL);
  gtk_widget_class_set_template_from_resource(widget, LTN_RESOURCES "/ltn-render-dialog.ui");
  gtk_widget_class_bind_template_child(widget, LtnRenderDialog, pages);
  gtk_widget_class_bind_template_child(widget, LtnRenderDialog, files);
  gtk_widget_class_bind_template_child(widget, LtnRenderDialog, form);
  gtk_widget_class_bind_template_child(widget, LtnRenderDialog, objection);
  gtk_widget_class_bind_template_child(widget, LtnRenderDialog, progress_text);
  gtk_widget_class_bind_template_child(widget, LtnRenderDialog, some_frames);
  gtk_widget_class_bind_template_child(widget, LtnRenderDialog, as_job);
  gtk_widget_class_bind_template_child(widget, LtnRenderDialog, first);
  gtk_widget_class_bind_template_child(widget, LtnRenderDialog, count);
  gtk_widget_class_bind_template_child(widget, LtnRenderDialog, where);
  gtk_widget_class_bind_template_child(widget, LtnRenderDialog, bar);
  gtk_widget_class_bind_template_child(widget, LtnRenderDialog, outcome);
  gtk_widget_class_bind_template_child(widget, LtnRenderDialog, start);
  gtk_widget_class_bind_template_child(widget, LtnRenderDialog, stop);
  gtk_widget_class_bind_template_child(widget, LtnRenderDialog, job_row);
  gtk_widget_class_bind_template_child(widget, LtnRenderDialog, show);
  gtk_widget_class_bind_template_child(widget, LtnRenderDialog, back);
  gtk_widget_class_bind_template_child(widget, LtnRenderDialog, done);
  gtk_widget_class_bind_template_callback(widget, on_start);
  gtk_widget_class_bind_template_callback(widget, on_stop);
  gtk_widget_class_bind_template_callback(widget, on_show);
  gtk_widget_class_bind_template_callback(widget, show_settings);
  gtk_widget_class_bind_template_callback(widget, on_range_touched);
  gtk_widget_class_bind_template_callback(widget, on_where);
}

static void ltn_render_dialog_init(LtnRenderDialog *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
