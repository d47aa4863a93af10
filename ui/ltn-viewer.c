/* The player's picture, its state, and the controls of time. */
#include "ltn-viewer.h"

#include "ltn-player.h"
#include "ltn-screen.h"
#include "ltn-widgets.h"

#include <glib/gi18n.h>

struct _LtnViewer {
  AdwBin parent_instance;
  LtnDocument *document;
  LtnPlayer *player;
  gboolean playing;
  char *shown; /* The id that the player was given. */
  gboolean stale;
  char *clock;
  guint frame_source;

  LtnScreen *screen;
  GtkWidget *notice, *eye, *back;
  GtkImage *notice_icon;
  GtkLabel *notice_title, *notice_text, *time, *watched, *size;
  GtkButton *play;
};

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

static void show_problem(LtnViewer *self, const GError *problem) {
  const char *id = NULL;
  g_autofree char *text = ltn_document_explain(self->document, problem, &id);
  g_autofree char *title =
      id ? g_strdup_printf(_("Problem in “%s”"), id) : g_strdup(_("The Flow Cannot Play"));
  show_notice(self, title, text, TRUE);
}

/* Whether the card only shows its input, and has none. */
static gboolean is_unfed(const LtnCard *card) {
  return card->vertex->settings.unit && card->known[LTN_SIDE_OUT] == 0 &&
         !ltn_node_get(card->vertex->node, "inputs", NULL);
}

static void show_state(LtnViewer *self) {
  const LtnCard *card = ltn_document_watched(self->document);
  const LtnProblems *problems = ltn_player_status(self->player)->problems;
  g_autofree char *advice =
      card ? g_strdup_printf(_("Drag a wire from a node’s output to “%s”."), card->id) : NULL;
  if (!self->shown)
    show_notice(self, _("Nothing to Show"),
                card ? advice : _("The picture appears here as soon as there is a node."), FALSE);
  else if (problems->len > 0)
    show_problem(self, problems->pdata[0]);
  else
    show_notice(self, NULL, NULL, FALSE);
  ltn_label_show(self->watched, card ? card->id : NULL);
  gtk_widget_set_visible(self->eye, card != NULL);
  gtk_widget_set_visible(self->back, !ltn_document_watches_result(self->document));
}

static void show_frame(LtnViewer *self) {
  LtnStamp stamp = ltn_player_view(self->player)->stamp;
  LtnFrame *frame = self->shown ? ltn_player_view(self->player)->watched.frame : NULL;
  ltn_screen_show(self->screen, frame);
  gint64 hundredths = frame ? (gint64)(ltn_stamp_seconds(&stamp) * 100 + 0.5) : 0;
  g_autofree char *time = g_strdup_printf("%d:%02d.%02d", (int)(hundredths / 6000),
                                          (int)(hundredths / 100 % 60), (int)(hundredths % 100));
  g_autofree char *size =
      frame ? g_strdup_printf("%d × %d", frame->format.size.width, frame->format.size.height)
            : NULL;
  gtk_label_set_label(self->time, time);
  ltn_label_show(self->size, size);
}

static void show_waiting_frame(gpointer data) {
  LtnViewer *self = data;
  self->frame_source = 0;
  show_frame(self);
}

/* Where painting is slow, frames would otherwise keep all of GTK's idle work from ever running. */
static void on_frame(LtnViewer *self) {
  if (!self->frame_source)
    self->frame_source = g_idle_add_once(show_waiting_frame, self);
}

static void on_status(LtnViewer *self) {
  const char *renderer = ltn_player_status(self->player)->renderer;
  g_autofree char *tip = renderer ? g_strdup_printf(_("Drawn by %s"), renderer) : NULL;
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->size), tip);
  /* Another node may have another clock, since only what feeds it runs. */
  if (ltn_document_watches_result(self->document)) {
    g_free(self->clock);
    self->clock = g_strdup(ltn_player_status(self->player)->clock);
  }
  ltn_document_set_run_problems(self->document, ltn_player_status(self->player)->problems,
                                ltn_player_status(self->player)->notes);
}

static void on_marked(LtnViewer *self) {
  const LtnCard *card = ltn_document_watched(self->document);
  const char *id = card && !is_unfed(card) ? card->id : NULL;
  if (self->stale || g_strcmp0(id, self->shown) != 0) {
    g_free(self->shown);
    self->shown = g_strdup(id);
    self->stale = FALSE;
    ltn_player_show(self->player, ltn_document_playable(self->document), id);
    if (!id)
      show_frame(self);
  }
  show_state(self);
}

static void on_changed(LtnViewer *self) {
  self->stale = TRUE;
  if (!ltn_document_watches_result(self->document))
    g_clear_pointer(&self->clock, g_free);
}

static void set_playing(LtnViewer *self, gboolean playing) {
  self->playing = playing;
  ltn_player_set_playing(self->player, playing);
  gtk_button_set_icon_name(self->play, playing ? "media-playback-pause-symbolic"
                                               : "media-playback-start-symbolic");
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->play),
                              playing ? _("Pause (Space)") : _("Play (Space)"));
  ltn_widget_set_accessible_label(GTK_WIDGET(self->play), playing ? _("Pause") : _("Play"));
}

static void on_replaced(LtnViewer *self) {
  g_clear_pointer(&self->clock, g_free);
  ltn_player_show(self->player, ltn_document_playable(self->document), NULL);
  ltn_player_rewind(self->player);
  ltn_screen_show(self->screen, NULL);
  set_playing(self, TRUE);
}

void ltn_viewer_bind(LtnViewer *self, LtnDocument *document, LtnExecutor *executor) {
  self->document = g_object_ref(document);
  self->player = ltn_player_new(executor);
  g_signal_connect_object(document, "replaced", G_CALLBACK(on_replaced), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(document, "marked", G_CALLBACK(on_marked), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->player, "frame", G_CALLBACK(on_frame), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->player, "status", G_CALLBACK(on_status), self, G_CONNECT_SWAPPED);
  set_playing(self, TRUE);
  on_marked(self);
  show_frame(self);
}

void ltn_viewer_toggle_playing(LtnViewer *self) {
  set_playing(self, !self->playing);
}

void ltn_viewer_rewind(LtnViewer *self) {
  ltn_player_rewind(self->player);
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
  g_clear_object(&self->player);
  g_clear_object(&self->document);
  g_clear_pointer(&self->shown, g_free);
  g_clear_pointer(&self->clock, g_free);
  G_OBJECT_CLASS(ltn_viewer_parent_class)->dispose(object);
}

static void ltn_viewer_class_init(LtnViewerClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  g_type_ensure(LTN_TYPE_SCREEN);
  gtk_widget_class_set_css_name(widget, "viewer");
  gtk_widget_class_set_template_from_resource(widget, LTN_RESOURCES "/ltn-viewer.ui");
  gtk_widget_class_bind_template_child(widget, LtnViewer, screen);
  gtk_widget_class_bind_template_child(widget, LtnViewer, notice);
  gtk_widget_class_bind_template_child(widget, LtnViewer, notice_icon);
  gtk_widget_class_bind_template_child(widget, LtnViewer, notice_title);
  gtk_widget_class_bind_template_child(widget, LtnViewer, notice_text);
  gtk_widget_class_bind_template_child(widget, LtnViewer, back);
  gtk_widget_class_bind_template_child(widget, LtnViewer, eye);
  gtk_widget_class_bind_template_child(widget, LtnViewer, time);
  gtk_widget_class_bind_template_child(widget, LtnViewer, watched);
  gtk_widget_class_bind_template_child(widget, LtnViewer, size);
  gtk_widget_class_bind_template_child(widget, LtnViewer, play);
}

static void ltn_viewer_init(LtnViewer *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
