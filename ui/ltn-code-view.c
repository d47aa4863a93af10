/* Sets up a GtkSourceView for ISF. */
#include "ltn-code-view.h"

#include "ltn-completion.h"

#include <adwaita.h>

#define PROBLEM "problem"

struct _LtnCodeView {
  GtkSourceView parent_instance;
  GtkTextBuffer *buffer;
  gboolean setting, in_action, dirty, new_line;
};

G_DEFINE_FINAL_TYPE(LtnCodeView, ltn_code_view, GTK_SOURCE_TYPE_VIEW)

char *ltn_code_view_text(LtnCodeView *self) {
  GtkTextIter start, end;
  gtk_text_buffer_get_bounds(self->buffer, &start, &end);
  return gtk_text_buffer_get_text(self->buffer, &start, &end, TRUE);
}

static void show_cursor(LtnCodeView *self, const GtkTextIter *at) {
  gtk_text_buffer_place_cursor(self->buffer, at);
  gtk_text_view_scroll_to_mark(GTK_TEXT_VIEW(self), gtk_text_buffer_get_insert(self->buffer), 0.1,
                               FALSE, 0, 0);
}

void ltn_code_view_open(LtnCodeView *self, const char *text) {
  GtkTextIter start;
  self->setting = TRUE;
  gtk_text_buffer_set_text(self->buffer, text, -1);
  gtk_text_buffer_get_start_iter(self->buffer, &start);
  show_cursor(self, &start);
  self->setting = FALSE;
}

void ltn_code_view_update(LtnCodeView *self, const char *text) {
  g_autofree char *old = ltn_code_view_text(self);
  if (g_str_equal(old, text))
    return;
  glong old_end = 0, new_end = 0, first = 0;
  g_autofree gunichar *before = g_utf8_to_ucs4_fast(old, -1, &old_end);
  g_autofree gunichar *after = g_utf8_to_ucs4_fast(text, -1, &new_end);
  while (first < MIN(old_end, new_end) && before[first] == after[first])
    first++;
  for (; first < MIN(old_end, new_end) && before[old_end - 1] == after[new_end - 1]; old_end--)
    new_end--;

  g_autofree char *middle = g_utf8_substring(text, first, new_end);
  GtkTextIter start, end;
  gtk_text_buffer_get_iter_at_offset(self->buffer, &start, (int)first);
  gtk_text_buffer_get_iter_at_offset(self->buffer, &end, (int)old_end);
  GtkSourceCompletion *completion = gtk_source_view_get_completion(GTK_SOURCE_VIEW(self));
  gtk_source_completion_block_interactive(completion);
  self->setting = TRUE;
  gtk_text_buffer_delete(self->buffer, &start, &end);
  gtk_text_buffer_insert(self->buffer, &start, middle, -1);
  show_cursor(self, &start);
  self->setting = FALSE;
  gtk_source_completion_unblock_interactive(completion);
}

void ltn_code_view_clear_marks(LtnCodeView *self) {
  GtkTextIter start, end;
  gtk_text_buffer_get_bounds(self->buffer, &start, &end);
  gtk_source_buffer_remove_source_marks(GTK_SOURCE_BUFFER(self->buffer), &start, &end, PROBLEM);
}

void ltn_code_view_mark(LtnCodeView *self, int line, const char *message) {
  GtkTextIter at;
  gtk_text_buffer_get_iter_at_line(self->buffer, &at, line - 1);
  gtk_text_iter_set_line_offset(&at, 0);
  GtkSourceMark *mark =
      gtk_source_buffer_create_source_mark(GTK_SOURCE_BUFFER(self->buffer), NULL, PROBLEM, &at);
  g_object_set_data_full(G_OBJECT(mark), PROBLEM, g_strdup(message), g_free);
}

void ltn_code_view_go_to(LtnCodeView *self, int line) {
  GtkTextIter at;
  gtk_text_buffer_get_iter_at_line(self->buffer, &at, line - 1);
  show_cursor(self, &at);
  gtk_widget_grab_focus(GTK_WIDGET(self));
}

static char *explain_mark(GtkSourceMarkAttributes *attributes, GObject *mark) {
  return g_strdup(g_object_get_data(mark, PROBLEM));
}

static void set_up_marks(LtnCodeView *self) {
  g_autoptr(GtkSourceMarkAttributes) attributes = gtk_source_mark_attributes_new();
  gtk_source_mark_attributes_set_icon_name(attributes, "lateen-problem");
  gtk_source_mark_attributes_set_background(attributes, &(GdkRGBA){0.88F, 0.11F, 0.14F, 0.2F});
  g_signal_connect(attributes, "query-tooltip-text", G_CALLBACK(explain_mark), NULL);
  gtk_source_view_set_mark_attributes(GTK_SOURCE_VIEW(self), PROBLEM, attributes, 1);
}

static void set_up_completion(LtnCodeView *self) {
  g_autoptr(GtkSourceCompletionProvider) provider = ltn_completion_new();
  GtkSourceCompletion *completion = gtk_source_view_get_completion(GTK_SOURCE_VIEW(self));
  gtk_source_completion_add_provider(completion, provider);
  g_object_set(completion, "show-icons", FALSE, NULL);
}

static void follow_style(LtnCodeView *self) {
  gboolean dark = adw_style_manager_get_dark(adw_style_manager_get_default());
  gtk_source_buffer_set_style_scheme(
      GTK_SOURCE_BUFFER(self->buffer),
      gtk_source_style_scheme_manager_get_scheme(gtk_source_style_scheme_manager_get_default(),
                                                 dark ? "Adwaita-dark" : "Adwaita"));
}

static void tell_of_edit(LtnCodeView *self) {
  if (!self->dirty || self->in_action)
    return;
  self->dirty = FALSE;
  g_signal_emit_by_name(self, "edited");
  if (self->new_line)
    g_signal_emit_by_name(self, "paused");
  self->new_line = FALSE;
}

static void on_changed(LtnCodeView *self) {
  self->dirty |= !self->setting;
  tell_of_edit(self);
}

static void on_insert(LtnCodeView *self, GtkTextIter *at, const char *text, int length) {
  self->new_line |= !self->setting && memchr(text, '\n', length);
}

static void on_begin_action(LtnCodeView *self) {
  self->in_action = TRUE;
}

static void on_end_action(LtnCodeView *self) {
  self->in_action = FALSE;
  tell_of_edit(self);
}

static void on_mark_set(LtnCodeView *self, GtkTextIter *at, GtkTextMark *mark) {
  if (!self->setting && !self->in_action && mark == gtk_text_buffer_get_insert(self->buffer))
    g_signal_emit_by_name(self, "paused");
}

static void follow(LtnCodeView *self, gpointer sender, const char *signal, GCallback handler) {
  g_signal_connect_object(sender, signal, handler, self, G_CONNECT_SWAPPED);
}

static void constructed(GObject *object) {
  LtnCodeView *self = LTN_CODE_VIEW(object);
  G_OBJECT_CLASS(ltn_code_view_parent_class)->constructed(object);
  self->buffer = gtk_text_view_get_buffer(GTK_TEXT_VIEW(self));
  gtk_text_buffer_set_enable_undo(self->buffer, FALSE);
  g_object_set(
      self->buffer, "implicit-trailing-newline", FALSE, "language",
      gtk_source_language_manager_get_language(gtk_source_language_manager_get_default(), "isf"),
      NULL);
  follow_style(self);
  set_up_marks(self);
  set_up_completion(self);
  follow(self, adw_style_manager_get_default(), "notify::dark", G_CALLBACK(follow_style));
  follow(self, self->buffer, "changed", G_CALLBACK(on_changed));
  follow(self, self->buffer, "insert-text", G_CALLBACK(on_insert));
  follow(self, self->buffer, "begin-user-action", G_CALLBACK(on_begin_action));
  follow(self, self->buffer, "end-user-action", G_CALLBACK(on_end_action));
  follow(self, self->buffer, "mark-set", G_CALLBACK(on_mark_set));
}

static void ltn_code_view_class_init(LtnCodeViewClass *class) {
  G_OBJECT_CLASS(class)->constructed = constructed;
  g_signal_new("edited", LTN_TYPE_CODE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               0);
  g_signal_new("paused", LTN_TYPE_CODE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               0);
  gtk_source_language_manager_append_search_path(gtk_source_language_manager_get_default(),
                                                 "resource://" LTN_RESOURCES "/languages");
}

static void ltn_code_view_init(LtnCodeView *self) {
}
