/* Every action of the viewer, with its keys and when it is enabled. */
#include "ltn-chooser.h"
#include "ltn-viewer-private.h"
#include "ltn-widgets.h"

#include <glib/gi18n.h>

#define ZOOM_STEP 2.0

static const LtnView *view_of(LtnViewer *self) {
  return ltn_player_view(self->player);
}

static void play(LtnViewer *self, int unused) {
  ltn_player_set_playing(self->player, !ltn_player_status(self->player)->playing);
}

static void go_to_start(LtnViewer *self, int unused) {
  ltn_player_seek(self->player, self->first);
}

static void go_to_end(LtnViewer *self, int unused) {
  ltn_player_set_playing(self->player, FALSE);
  ltn_player_seek(self->player,
                  (self->end >= 0 ? self->end : ltn_timeline_span(self->timeline)) - 1);
}

static void step(LtnViewer *self, int frames) {
  ltn_player_set_playing(self->player, FALSE);
  ltn_player_step(self->player, frames);
}

static void go_to_key(LtnViewer *self, int direction) {
  ltn_timeline_go_to_key(self->timeline, direction);
}

static void mark_start(LtnViewer *self, int unused) {
  gint64 here = view_of(self)->stamp.index;
  ltn_viewer_set_range(self, here, self->end > here ? self->end : -1);
}

static void mark_end(LtnViewer *self, int unused) {
  gint64 here = view_of(self)->stamp.index;
  ltn_viewer_set_range(self, self->first <= here ? self->first : 0, here + 1);
}

static void clear_range(LtnViewer *self, int unused) {
  ltn_viewer_set_range(self, 0, -1);
}

static void zoom_to(LtnViewer *self, int zoom) {
  ltn_screen_set_zoom(self->screen, zoom);
}

static void zoom_by(LtnViewer *self, int direction) {
  gboolean fits = FALSE;
  double zoom = ltn_screen_zoom(self->screen, &fits);
  ltn_screen_set_zoom(self->screen, direction > 0 ? zoom * ZOOM_STEP : zoom / ZOOM_STEP);
}

/* The selected node, or else what the watched one starts from. */
static const char *find_compared(LtnViewer *self) {
  const LtnCard *watched = ltn_document_watched(self->document);
  const LtnCard *selected = ltn_document_selected_card(self->document);
  const LtnVertex *vertex = watched ? watched->vertex : NULL;
  if (vertex && watched->known[LTN_SIDE_OUT] == 0 && ltn_vertex_count_inputs(vertex) > 0)
    vertex = vertex->inputs[0].vertex;
  const LtnVertex *shown = vertex;
  if (selected && selected->vertex != shown && selected->known[LTN_SIDE_OUT] > 0)
    return selected->id;
  guint left = ltn_document_flow(self->document)->nodes->len;
  while (vertex && left-- > 0 && ltn_vertex_count_inputs(vertex) > 0 && vertex->inputs[0].vertex)
    vertex = vertex->inputs[0].vertex;
  return vertex && vertex != shown ? vertex->node->id : NULL;
}

static void wipe(LtnViewer *self, int on) {
  g_free(self->compared);
  self->compared = on ? g_strdup(find_compared(self)) : NULL;
  if (on && !self->compared) {
    ltn_viewer_set(self, "wipe", FALSE);
    ltn_document_refuse(self->document, _("Select another node to compare this one with"));
  }
}

static void disarm(LtnViewer *self, int unused) {
  while (ltn_player_armed(self->player)[0])
    ltn_player_arm(self->player, ltn_player_armed(self->player)[0], FALSE);
}

static void save_frame_as(GtkWidget *viewer, const char *path) {
  ltn_player_save_frame(LTN_VIEWER(viewer)->player, path);
}

static void save_frame(LtnViewer *self, int unused) {
  g_autofree char *name = g_strdup_printf(
      "%s-%04d.%s", self->shown, (int)view_of(self)->stamp.index, self->shows_data ? "npy" : "png");
  ltn_player_set_playing(self->player, FALSE);
  ltn_choose_file(GTK_WIDGET(self), LTN_CHOOSE_FRAME, ltn_document_path(self->document), name,
                  save_frame_as);
}

static gboolean has_picture(LtnViewer *self) {
  return self->frame != NULL;
}

static gboolean can_seek(LtnViewer *self) {
  return self->frame && view_of(self)->seekable;
}

static gboolean has_range(LtnViewer *self) {
  return self->first > 0 || self->end >= 0;
}

static void full_screen(LtnViewer *self, int on);

/* With a @state, in the text form of a GVariant, it is a switch or a choice. */
typedef struct {
  const char *name;
  void (*run)(LtnViewer *self, int argument); /* May be NULL, if it has a state. */
  int argument;
  const char *keys;
  gboolean (*enabled)(LtnViewer *self); /* NULL for always. */
  const char *state;
} Action;

static const Action actions[] = {
    {"play", play, .keys = "space"},
    {"start", go_to_start, .keys = "Home"},
    {"end", go_to_end, 0, "End", can_seek},
    {"step-back", step, -1, "comma", can_seek},
    {"step", step, 1, "period"},
    {"previous-key", go_to_key, -1, "less", can_seek},
    {"next-key", go_to_key, 1, "greater", can_seek},
    {"mark-start", mark_start, 0, "bracketleft", can_seek},
    {"mark-end", mark_end, 0, "bracketright", can_seek},
    {"clear-range", clear_range, 0, "backslash", has_range},
    {"loop", .keys = "<Shift>l", .state = "true"},
    {"fit", zoom_to, 0, "<Alt>0", has_picture},
    {"actual-pixels", zoom_to, 1, "<Alt>9", has_picture},
    {"zoom-in", zoom_by, 1, "<Alt>plus|<Alt>equal", has_picture},
    {"zoom-out", zoom_by, -1, "<Alt>minus", has_picture},
    {"probe", .keys = "p", .state = "false"},
    {"histogram", .keys = "h", .state = "false"},
    {"wipe", wipe, .keys = "c", .state = "false"},
    {"heat-map", .keys = "m", .state = "false"},
    {"channel", .state = "-1"},
    {"reduction", .state = "1"},
    {"full-screen", full_screen, .keys = "F11", .state = "false"},
    {"save-frame", save_frame, 0, "<Control><Shift>p", has_picture},
    {"disarm", disarm},
};

static const Action *describe(GAction *action) {
  guint i = 0;
  while (!g_str_equal(actions[i].name, g_action_get_name(action)))
    i++;
  return &actions[i];
}

static void on_activate(GAction *action, GVariant *parameter, LtnViewer *self) {
  describe(action)->run(self, describe(action)->argument);
  ltn_viewer_enable_actions(self);
}

static void on_state(GAction *action, GParamSpec *property, LtnViewer *self) {
  if (describe(action)->run)
    describe(action)->run(self, ltn_viewer_get(self, g_action_get_name(action)));
  ltn_viewer_apply(self);
}

int ltn_viewer_get(LtnViewer *self, const char *action) {
  g_autoptr(GVariant) state =
      g_action_group_get_action_state(G_ACTION_GROUP(self->actions), action);
  return g_variant_is_of_type(state, G_VARIANT_TYPE_BOOLEAN) ? g_variant_get_boolean(state)
                                                             : g_variant_get_int32(state);
}

void ltn_viewer_set(LtnViewer *self, const char *action, gboolean on) {
  g_action_group_change_action_state(G_ACTION_GROUP(self->actions), action,
                                     g_variant_new_boolean(on));
}

void ltn_viewer_enable_actions(LtnViewer *self) {
  for (guint i = 0; i < G_N_ELEMENTS(actions); i++) {
    GAction *action = g_action_map_lookup_action(G_ACTION_MAP(self->actions), actions[i].name);
    g_simple_action_set_enabled(G_SIMPLE_ACTION(action),
                                !actions[i].enabled || actions[i].enabled(self));
  }
}

/* The window would press a focused switch or button for Space, but only after these shortcuts. */
static gboolean on_key(GtkEventController *keys, guint key, guint code, GdkModifierType state) {
  GtkWindow *window = GTK_WINDOW(gtk_event_controller_get_widget(keys));
  GtkWidget *focus = gtk_window_get_focus(window);
  return key == GDK_KEY_space && focus && gtk_widget_activate(focus);
}

static GtkShortcutController *serve_window(LtnViewer *self, GtkWidget *window) {
  static const char *const channel_keys[] = {"<Alt>1", "<Alt>2", "<Alt>3", "<Alt>4", "<Alt>5"};
  GtkShortcutController *shortcuts = ltn_widget_add_shortcuts(window, GTK_PHASE_BUBBLE);
  for (guint i = 0; i < G_N_ELEMENTS(actions); i++)
    ltn_add_shortcut(shortcuts, actions[i].keys, "viewer", actions[i].name);
  for (int i = 0; i < (int)G_N_ELEMENTS(channel_keys); i++)
    gtk_shortcut_set_arguments(ltn_add_shortcut(shortcuts, channel_keys[i], "viewer", "channel"),
                               g_variant_new_int32(i + LTN_ALL_CHANNELS));
  GtkEventController *keys = gtk_event_controller_key_new();
  g_signal_connect(keys, "key-pressed", G_CALLBACK(on_key), NULL);
  gtk_widget_add_controller(window, keys);
  gtk_widget_insert_action_group(window, "viewer", G_ACTION_GROUP(self->actions));
  return shortcuts;
}

/* One that the editor is not on, if there is one. */
static GdkMonitor *find_monitor(GtkWidget *widget) {
  GdkDisplay *display = gtk_widget_get_display(widget);
  GdkSurface *surface = gtk_native_get_surface(gtk_widget_get_native(widget));
  GListModel *monitors = gdk_display_get_monitors(display);
  GdkMonitor *own = gdk_display_get_monitor_at_surface(display, surface);
  for (guint i = 0; i < g_list_model_get_n_items(monitors); i++) {
    g_autoptr(GdkMonitor) monitor = g_list_model_get_item(monitors, i);
    if (monitor != own)
      return monitor;
  }
  return own;
}

static gboolean on_projector_closed(LtnViewer *self) {
  ltn_viewer_set(self, "full-screen", FALSE);
  return GDK_EVENT_STOP;
}

static void full_screen(LtnViewer *self, int on) {
  self->projection = NULL;
  g_clear_pointer(&self->projector, gtk_window_destroy);
  if (!on)
    return;
  self->projection = g_object_new(LTN_TYPE_SCREEN, NULL);
  self->projector =
      g_object_new(GTK_TYPE_WINDOW, "title", _("Lateen Preview"), "child", self->projection, NULL);
  GtkWidget *window = GTK_WIDGET(self->projector);
  gtk_widget_add_css_class(window, "projector");
  ltn_widget_set_accessible_label(GTK_WIDGET(self->projection), _("Full-Screen Picture"));
  ltn_add_shortcut(serve_window(self, window), "Escape", "viewer", "full-screen");
  g_signal_connect_swapped(window, "close-request", G_CALLBACK(on_projector_closed), self);
  ltn_screen_show(self->projection, self->frame ? view_of(self) : NULL);
  gtk_window_fullscreen_on_monitor(self->projector, find_monitor(GTK_WIDGET(self)));
  gtk_window_present(self->projector);
}

static GSimpleAction *new_action(const Action *action) {
  if (!action->state)
    return g_simple_action_new(action->name, NULL);
  g_autoptr(GVariant) state = g_variant_parse(NULL, action->state, NULL, NULL, NULL);
  gboolean is_switch = g_variant_is_of_type(state, G_VARIANT_TYPE_BOOLEAN);
  return g_simple_action_new_stateful(action->name, is_switch ? NULL : G_VARIANT_TYPE_INT32, state);
}

void ltn_viewer_add_actions(LtnViewer *self) {
  self->actions = g_simple_action_group_new();
  for (guint i = 0; i < G_N_ELEMENTS(actions); i++) {
    g_autoptr(GSimpleAction) action = new_action(&actions[i]);
    if (actions[i].state)
      g_signal_connect_object(action, "notify::state", G_CALLBACK(on_state), self, 0);
    else
      g_signal_connect_object(action, "activate", G_CALLBACK(on_activate), self, 0);
    g_action_map_add_action(G_ACTION_MAP(self->actions), G_ACTION(action));
  }
  serve_window(self, GTK_WIDGET(gtk_widget_get_root(GTK_WIDGET(self))));
}
