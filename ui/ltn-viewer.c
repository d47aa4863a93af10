/* Keeps the player in step with the document, and shows its picture and its state. */
#include "ltn-viewer-private.h"
#include "ltn-widgets.h"

#include <glib/gi18n.h>

G_DEFINE_FINAL_TYPE(LtnViewer, ltn_viewer, ADW_TYPE_BIN)

static void show_notice(LtnViewer *self, const char *title, const char *text, gboolean problem) {
  gtk_widget_set_visible(self->notice, title != NULL);
  ltn_widget_set_class(GTK_WIDGET(self->screen), "stopped", title != NULL);
  ltn_widget_set_class(self->notice, "problem", problem);
  gtk_image_set_from_icon_name(self->notice_icon,
                               problem ? "dialog-warning-symbolic" : "video-display-symbolic");
  ltn_label_show(self->notice_title, title);
  ltn_label_show(self->notice_text, text);
}

/* While an older flow plays on, the problem keeps out of its way. */
static void show_problem(LtnViewer *self, const GError *problem, gboolean running) {
  const char *id = NULL;
  g_autofree char *text = ltn_document_explain(self->document, problem, &id);
  g_autofree char *title =
      id ? g_strdup_printf(_("Problem in “%s”"), id) : g_strdup(_("The Flow Cannot Play"));
  show_notice(self, running ? NULL : title, running ? NULL : text, TRUE);
  ltn_label_show(self->strip_title, running ? title : NULL);
  ltn_label_show(self->strip_text, running ? text : NULL);
}

/* Whether the card only shows its input, and has none. */
static gboolean is_unfed(const LtnCard *card) {
  return card->vertex->settings.unit && card->known[LTN_SIDE_OUT] == 0 &&
         !ltn_node_get(card->vertex->node, "inputs", NULL);
}

static void show_state(LtnViewer *self) {
  const LtnCard *card = ltn_document_watched(self->document);
  const LtnPlayerStatus *status = ltn_player_status(self->player);
  gboolean has_problem = self->shown && status->problems->len > 0;
  g_autofree char *advice =
      card ? g_strdup_printf(_("Drag a wire from a node’s output to “%s”."), card->id) : NULL;
  ltn_label_show(self->strip_title, NULL);
  ltn_label_show(self->strip_text, NULL);
  if (!self->shown)
    show_notice(self, _("Nothing to Show"),
                card ? advice : _("The picture appears here as soon as there is a node."), FALSE);
  else if (has_problem)
    show_problem(self, status->problems->pdata[0], status->running);
  else
    show_notice(self, NULL, NULL, FALSE);
  gtk_widget_set_visible(self->strip, has_problem && status->running);
  ltn_label_show(self->watched, card ? card->id : NULL);
  gtk_widget_set_visible(self->caption, card != NULL);
  gtk_widget_set_visible(self->back, !ltn_document_watches_result(self->document));
  gtk_widget_set_visible(self->recording, ltn_player_armed(self->player)[0] != NULL);
}

static void show_frame(LtnViewer *self) {
  const LtnView *view = self->shown ? ltn_player_view(self->player) : NULL;
  LtnFrame *frame = view ? view->watched.frame : NULL;
  gboolean is_new = frame != self->frame;
  if (is_new) {
    g_clear_pointer(&self->frame, ltn_frame_unref);
    self->frame = frame ? ltn_frame_ref(frame) : NULL;
    ltn_screen_show(self->screen, view);
    if (self->projection)
      ltn_screen_show(self->projection, view);
    ltn_viewer_show_points(self);
  }
  if (frame && view->watched.data != self->shows_data) {
    self->shows_data = view->watched.data;
    ltn_viewer_set(self, "heat-map", self->shows_data);
    ltn_viewer_apply(self);
  }
  ltn_timeline_follow(self->timeline);
  ltn_viewer_show_readings(self, is_new);
  ltn_viewer_enable_actions(self);
}

static gboolean show_waiting_frame(gpointer data) {
  LtnViewer *self = data;
  self->frame_source = 0;
  show_frame(self);
  return G_SOURCE_REMOVE;
}

/* Where painting is slow, frames would otherwise keep all of GTK's idle work from ever running. */
static void on_frame(LtnViewer *self) {
  if (!self->frame_source)
    self->frame_source = g_idle_add(show_waiting_frame, self);
}

static void show_playing(LtnViewer *self, gboolean playing) {
  const char *icon = playing ? "media-playback-pause-symbolic" : "media-playback-start-symbolic";
  if (g_strcmp0(icon, gtk_button_get_icon_name(self->play)) == 0)
    return;
  gtk_button_set_icon_name(self->play, icon);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->play),
                              playing ? _("Pause (Space)") : _("Play (Space)"));
  ltn_widget_set_accessible_label(GTK_WIDGET(self->play), playing ? _("Pause") : _("Play"));
  on_frame(self);
}

static void on_status(LtnViewer *self) {
  const LtnPlayerStatus *status = ltn_player_status(self->player);
  g_autofree char *tip =
      status->renderer ? g_strdup_printf(_("Drawn by %s"), status->renderer) : NULL;
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->size), tip);
  show_playing(self, status->playing);
  /* Another node may have another clock, since only what feeds it runs. */
  if (ltn_document_watches_result(self->document) && !self->compared &&
      !ltn_player_armed(self->player)[0]) {
    g_free(self->clock);
    self->clock = g_strdup(status->clock);
  }
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  ltn_problems_extend(problems, status->problems);
  ltn_problems_extend(problems, status->side_problems);
  gboolean is_news = !ltn_problems_equal(problems, self->told_problems) ||
                     !ltn_problems_equal(status->notes, self->told_notes);
  if (!is_news) {
    show_state(self);
    return;
  }
  g_ptr_array_set_size(self->told_problems, 0);
  g_ptr_array_set_size(self->told_notes, 0);
  ltn_problems_extend(self->told_problems, problems);
  ltn_problems_extend(self->told_notes, status->notes);
  ltn_document_set_run_problems(self->document, problems, status->notes);
}

static void on_written(LtnViewer *self, const char *id, const char *path, const GError *error) {
  if (error) {
    const char *node = NULL;
    g_autofree char *why = ltn_document_explain(self->document, error, &node);
    ltn_document_refuse(self->document, why);
  } else if (path && !strstr(path, "://")) {
    g_autofree char *name = g_filename_display_basename(path);
    g_autofree char *text = g_strdup_printf(id ? _("Recorded “%s”") : _("Saved “%s”"), name);
    ltn_widget_toast(GTK_WIDGET(self), text, NULL, NULL);
  }
}

static void on_marked(LtnViewer *self) {
  const LtnCard *card = ltn_document_watched(self->document);
  const char *id = card && !is_unfed(card) ? card->id : NULL;
  if (self->compared && !ltn_board_find(ltn_document_board(self->document), self->compared))
    ltn_viewer_set(self, "wipe", FALSE);
  if (self->stale || g_strcmp0(id, self->shown) != 0) {
    g_free(self->shown);
    self->shown = g_strdup(id);
    self->stale = FALSE;
    ltn_player_show(self->player, ltn_document_playable(self->document), id);
    ltn_screen_set_names(self->screen, self->compared, id);
    if (!id)
      show_frame(self);
  }
  ltn_viewer_show_points(self);
  show_state(self);
}

static void on_changed(LtnViewer *self) {
  self->stale = TRUE;
  if (!ltn_document_watches_result(self->document))
    g_clear_pointer(&self->clock, g_free);
}

static void on_replaced(LtnViewer *self) {
  g_clear_pointer(&self->clock, g_free);
  g_clear_pointer(&self->shown, g_free);
  g_ptr_array_set_size(self->told_problems, 0);
  g_ptr_array_set_size(self->told_notes, 0);
  ltn_player_show(self->player, NULL, NULL);
  ltn_player_rewind(self->player);
  ltn_viewer_set(self, "wipe", FALSE);
  ltn_viewer_set_range(self, 0, -1);
  show_frame(self);
  ltn_player_set_playing(self->player, TRUE);
}

void ltn_viewer_set_range(LtnViewer *self, gint64 first, gint64 end) {
  self->first = first;
  self->end = end;
  ltn_timeline_set_range(self->timeline, first, end);
  ltn_player_set_range(self->player, first, end, ltn_viewer_get(self, "loop"));
}

void ltn_viewer_apply(LtnViewer *self) {
  gboolean probe = ltn_viewer_get(self, "probe"), heat = ltn_viewer_get(self, "heat-map");
  int channel = ltn_viewer_get(self, "channel");
  ltn_player_set_exact(self->player, probe || heat);
  ltn_player_set_reduction(self->player, ltn_viewer_get(self, "reduction"));
  ltn_player_compare(self->player, self->compared);
  ltn_viewer_set_range(self, self->first, self->end);
  ltn_screen_set_look(self->screen, channel, heat);
  ltn_screen_set_names(self->screen, self->compared, self->shown);
  ltn_screen_set_probing(self->screen, probe || self->shows_data);
  if (self->projection)
    ltn_screen_set_look(self->projection, channel, heat);
  ltn_viewer_show_readings(self, TRUE);
}

void ltn_viewer_bind(LtnViewer *self, LtnDocument *document, LtnExecutor *executor) {
  const GConnectFlags swapped = G_CONNECT_SWAPPED;
  self->document = g_object_ref(document);
  self->player = ltn_player_new(executor);
  ltn_timeline_bind(self->timeline, document, self->player);
  ltn_viewer_add_actions(self);
  g_signal_connect_object(document, "replaced", G_CALLBACK(on_replaced), self, swapped);
  g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), self, swapped);
  g_signal_connect_object(document, "marked", G_CALLBACK(on_marked), self, swapped);
  g_signal_connect_object(self->player, "frame", G_CALLBACK(on_frame), self, swapped);
  g_signal_connect_object(self->player, "status", G_CALLBACK(on_status), self, swapped);
  g_signal_connect_object(self->player, "written", G_CALLBACK(on_written), self, swapped);
  g_signal_connect_swapped(self->screen, "moved", G_CALLBACK(ltn_viewer_show_probe), self);
  g_signal_connect_swapped(self->screen, "dragged", G_CALLBACK(ltn_viewer_drag_point), self);
  g_signal_connect_swapped(self->screen, "gripped", G_CALLBACK(ltn_document_end_gesture), document);
  show_playing(self, TRUE);
  ltn_viewer_apply(self);
  on_marked(self);
}

LtnPlayer *ltn_viewer_player(LtnViewer *self) {
  return self->player;
}

const char *ltn_viewer_clock(LtnViewer *self) {
  return self->clock;
}

static void dispose(GObject *object) {
  LtnViewer *self = LTN_VIEWER(object);
  g_clear_handle_id(&self->frame_source, g_source_remove);
  g_clear_pointer(&self->projector, gtk_window_destroy);
  /* Others may hold the player longer, but its recordings and cameras end with the viewer. */
  if (self->player)
    ltn_player_show(self->player, NULL, NULL);
  G_OBJECT_CLASS(ltn_viewer_parent_class)->dispose(object);
  g_clear_object(&self->player);
  g_clear_object(&self->document);
  g_clear_object(&self->actions);
  g_clear_pointer(&self->frame, ltn_frame_unref);
  g_clear_pointer(&self->told_problems, g_ptr_array_unref);
  g_clear_pointer(&self->told_notes, g_ptr_array_unref);
  g_clear_pointer(&self->shown, g_free);
  g_clear_pointer(&self->compared, g_free);
  g_clear_pointer(&self->clock, g_free);
}

static void ltn_viewer_class_init(LtnViewerClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  g_type_ensure(LTN_TYPE_HISTOGRAM);
  g_type_ensure(LTN_TYPE_SCREEN);
  g_type_ensure(LTN_TYPE_TIMELINE);
  gtk_widget_class_set_css_name(widget, "viewer");
  gtk_widget_class_set_template_from_resource(widget, LTN_RESOURCES "/ltn-viewer.ui");
  gtk_widget_class_bind_template_child(widget, LtnViewer, screen);
  gtk_widget_class_bind_template_child(widget, LtnViewer, histogram);
  gtk_widget_class_bind_template_child(widget, LtnViewer, timeline);
  gtk_widget_class_bind_template_child(widget, LtnViewer, notice);
  gtk_widget_class_bind_template_child(widget, LtnViewer, strip);
  gtk_widget_class_bind_template_child(widget, LtnViewer, caption);
  gtk_widget_class_bind_template_child(widget, LtnViewer, back);
  gtk_widget_class_bind_template_child(widget, LtnViewer, recording);
  gtk_widget_class_bind_template_child(widget, LtnViewer, scope);
  gtk_widget_class_bind_template_child(widget, LtnViewer, readout);
  gtk_widget_class_bind_template_child(widget, LtnViewer, live);
  gtk_widget_class_bind_template_child(widget, LtnViewer, notice_icon);
  gtk_widget_class_bind_template_child(widget, LtnViewer, notice_title);
  gtk_widget_class_bind_template_child(widget, LtnViewer, notice_text);
  gtk_widget_class_bind_template_child(widget, LtnViewer, strip_title);
  gtk_widget_class_bind_template_child(widget, LtnViewer, strip_text);
  gtk_widget_class_bind_template_child(widget, LtnViewer, time);
  gtk_widget_class_bind_template_child(widget, LtnViewer, index);
  gtk_widget_class_bind_template_child(widget, LtnViewer, watched);
  gtk_widget_class_bind_template_child(widget, LtnViewer, size);
  gtk_widget_class_bind_template_child(widget, LtnViewer, rate);
  gtk_widget_class_bind_template_child(widget, LtnViewer, zoom);
  gtk_widget_class_bind_template_child(widget, LtnViewer, channel);
  gtk_widget_class_bind_template_child(widget, LtnViewer, probe_place);
  gtk_widget_class_bind_template_child(widget, LtnViewer, probe_values);
  gtk_widget_class_bind_template_child(widget, LtnViewer, play);
}

static void ltn_viewer_init(LtnViewer *self) {
  self->end = -1;
  self->told_problems = ltn_problems_new();
  self->told_notes = ltn_problems_new();
  gtk_widget_init_template(GTK_WIDGET(self));
}
