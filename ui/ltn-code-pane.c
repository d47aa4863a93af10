/* Keeps a code view in step with one file of one node, and lists that node's problems. */
#include "ltn-code-pane.h"

#include "ltn-chooser.h"
#include "ltn-code-view.h"
#include "ltn-find-bar.h"
#include "ltn-includes.h"
#include "ltn-paths.h"
#include "ltn-text.h"
#include "ltn-widgets.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

struct _LtnCodePane {
  AdwBin parent_instance;
  LtnDocument *document;
  char *node;
  char *file;
  GStrv files; /* The node's own, and then those that it includes. */
  gboolean updating;
  int problem_line; /* Of the first problem that is in the file shown, or 0. */

  GtkStack *pages;
  GtkLabel *title, *subtitle, *status;
  GtkDropDown *chooser;
  GtkImage *status_icon;
  GtkWidget *swatch, *locked, *save_button, *status_bar, *tidy;
  LtnFindBar *find_bar;
  LtnCodeView *view;
};

G_DEFINE_FINAL_TYPE(LtnCodePane, ltn_code_pane, ADW_TYPE_BIN)

static const LtnCard *shown_card(LtnCodePane *self) {
  return ltn_board_find(ltn_document_board(self->document), self->node);
}

static gboolean has_code(LtnCodePane *self, const LtnCard *card) {
  return card && ltn_document_texts(self->document, card).file;
}

static gboolean is_in_place(LtnShaderTexts shader, const char *file) {
  return shader.in_place && g_str_equal(file, shader.file);
}

static int compare_names(gconstpointer a, gconstpointer b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

static GStrv list_files(LtnShaderTexts shader) {
  GPtrArray *files = g_ptr_array_new();
  GHashTableIter texts;
  gpointer name;
  g_hash_table_iter_init(&texts, shader.texts);
  while (g_hash_table_iter_next(&texts, &name, NULL))
    if (!g_str_equal(name, shader.file))
      g_ptr_array_add(files, g_strdup(name));
  g_ptr_array_sort(files, compare_names);
  g_ptr_array_insert(files, 0, g_strdup(shader.file));
  g_ptr_array_add(files, NULL);
  return (GStrv)g_ptr_array_free(files, FALSE);
}

static char *label_of(LtnShaderTexts shader, const char *file) {
  return is_in_place(shader, file) ? g_strdup(_("Kept in the flow"))
                                   : g_filename_display_basename(file);
}

static void show_files(LtnCodePane *self, LtnShaderTexts shader) {
  g_auto(GStrv) files = list_files(shader);
  if (!self->files || !g_strv_equal((const char **)files, (const char **)self->files)) {
    g_autoptr(GtkStringList) labels = gtk_string_list_new(NULL);
    for (guint i = 0; files[i]; i++)
      gtk_string_list_take(labels, label_of(shader, files[i]));
    gtk_drop_down_set_model(self->chooser, G_LIST_MODEL(labels));
    g_strfreev(self->files);
    self->files = g_steal_pointer(&files);
  }
  for (guint i = 0; self->files[i]; i++)
    if (g_str_equal(self->files[i], self->file))
      gtk_drop_down_set_selected(self->chooser, i);
  g_autofree char *label = label_of(shader, shader.file);
  ltn_label_show(self->subtitle, self->files[1] ? NULL : label);
  gtk_widget_set_visible(GTK_WIDGET(self->chooser), self->files[1] != NULL);
}

static void show_text(LtnCodePane *self, LtnShaderTexts shader) {
  if (self->file && g_hash_table_contains(shader.texts, self->file)) {
    ltn_code_view_update(self->view, g_hash_table_lookup(shader.texts, self->file));
  } else {
    g_free(self->file);
    self->file = g_strdup(shader.file);
    ltn_code_view_open(self->view, g_hash_table_lookup(shader.texts, self->file));
  }
  gboolean editable = is_in_place(shader, self->file) ||
                      (g_path_is_absolute(self->file) && g_access(self->file, W_OK) == 0);
  gtk_text_view_set_editable(GTK_TEXT_VIEW(self->view), editable);
  gtk_widget_set_visible(self->locked, !editable && !shader.in_place);
}

static void mark_lines(LtnCodePane *self) {
  g_autoptr(GPtrArray) problems = ltn_document_list_problems(self->document);
  ltn_code_view_clear_marks(self->view);
  self->problem_line = 0;
  for (guint i = 0; i < problems->len; i++) {
    LtnPlace place = ltn_error_place(problems->pdata[i]);
    if (place.line == 0 || g_strcmp0(place.file, self->file) != 0)
      continue;
    g_autofree char *cause = g_utf8_make_valid(ltn_error_cause(problems->pdata[i]), -1);
    ltn_code_view_mark(self->view, place.line, cause);
    self->problem_line = self->problem_line ?: place.line;
  }
}

/* Removes what the node says of parameters and inputs that its header no longer has, and tells
 * how many there are. @group may be NULL. */
static guint drop_leftovers(const LtnCard *card, LtnEdit *group) {
  static const char *const keys[] = {"params", "keys", "inputs"};
  const LtnUnit *unit = card->vertex->settings.unit;
  guint count = 0;
  for (guint k = 0; unit && k < G_N_ELEMENTS(keys); k++) {
    g_autoptr(GPtrArray) names = ltn_json_names(ltn_node_get(card->vertex->node, keys[k], NULL));
    for (guint i = 0; i < names->len; i++) {
      if ((g_str_equal(keys[k], "inputs") ? ltn_unit_find_input(unit, names->pdata[i], NULL)
                                          : ltn_unit_find_param(unit, names->pdata[i], NULL)) >= 0)
        continue;
      count++;
      if (group)
        ltn_edit_append(group, ltn_edit_set(card->id, keys[k], names->pdata[i], NULL));
    }
  }
  return count;
}

static void show_status(LtnCodePane *self, const LtnCard *card) {
  const char *problems = ltn_document_problems(self->document, card->id);
  mark_lines(self);
  gtk_label_set_label(self->status, problems ? problems : _("No problems"));
  gtk_image_set_from_icon_name(self->status_icon,
                               problems ? "dialog-warning-symbolic" : "object-select-symbolic");
  ltn_widget_set_class(self->status_bar, "failing", problems != NULL);
  gtk_widget_set_visible(self->tidy, drop_leftovers(card, NULL) > 0);
}

static void show_node(LtnCodePane *self, const LtnCard *card) {
  LtnShaderTexts shader = ltn_document_texts(self->document, card);
  gtk_label_set_label(self->title, card->id);
  ltn_widget_set_family(self->swatch, ltn_document_family(self->document, card->vertex));
  gtk_widget_set_visible(self->save_button, shader.in_place);
  show_text(self, shader);
  show_files(self, shader);
  show_status(self, card);
}

static void update(LtnCodePane *self) {
  if (!gtk_widget_get_visible(GTK_WIDGET(self)))
    return;
  const LtnCard *selected = ltn_document_selected_card(self->document);
  if (has_code(self, selected) && selected != shown_card(self)) {
    g_free(self->node);
    self->node = g_strdup(selected->id);
    g_clear_pointer(&self->file, g_free);
  }
  gboolean found = has_code(self, shown_card(self));
  self->updating = TRUE;
  if (found)
    show_node(self, shown_card(self));
  gtk_stack_set_visible_child_name(self->pages, found ? "code" : "empty");
  self->updating = FALSE;
}

static void on_replaced(LtnCodePane *self) {
  g_clear_pointer(&self->node, g_free);
}

static void on_file_chosen(LtnCodePane *self) {
  guint index = gtk_drop_down_get_selected(self->chooser);
  if (self->updating || !self->files || index >= g_strv_length(self->files))
    return;
  g_free(self->file);
  self->file = g_strdup(self->files[index]);
  LtnShaderTexts shader = ltn_document_texts(self->document, shown_card(self));
  ltn_code_view_open(self->view, g_hash_table_lookup(shader.texts, self->file));
  update(self);
}

static void on_edited(LtnCodePane *self) {
  g_autofree char *text = ltn_code_view_text(self->view), *file = g_strdup(self->file);
  if (has_code(self, shown_card(self)))
    ltn_document_set_text(self->document, shown_card(self), file, text);
}

static void on_paused(LtnCodePane *self) {
  if (self->document)
    ltn_document_end_gesture(self->document);
}

static void on_status_clicked(LtnCodePane *self) {
  if (self->problem_line > 0)
    ltn_code_view_go_to(self->view, self->problem_line);
}

static void on_tidy(LtnCodePane *self) {
  LtnEdit *group = ltn_edit_group();
  drop_leftovers(shown_card(self), group);
  gtk_widget_grab_focus(GTK_WIDGET(self->view));
  ltn_document_apply(self->document, group, NULL);
}

/* The node gets one of @type and @source, and loses the other. */
static void set_code(LtnCodePane *self, const char *type, const char *source) {
  LtnEdit *group = ltn_edit_group();
  ltn_edit_append(group,
                  ltn_edit_set(self->node, "type", NULL, type ? ltn_json_new_string(type) : NULL));
  ltn_edit_append(
      group, ltn_edit_set(self->node, "source", NULL, source ? ltn_json_new_string(source) : NULL));
  gtk_widget_grab_focus(GTK_WIDGET(self->view));
  ltn_document_apply(self->document, group, NULL);
}

static char *flow_folder(LtnCodePane *self) {
  return ltn_path_folder(ltn_document_flow(self->document)->path ?: ".");
}

static void on_copy(LtnCodePane *self) {
  LtnShaderTexts shader = ltn_document_texts(self->document, shown_card(self));
  g_autofree char *joined = ltn_shader_texts_join(shader);
  g_autofree char *from = ltn_path_folder(shader.file), *to = flow_folder(self);
  g_autofree char *text = ltn_paths_move_shader(joined, from, to);
  set_code(self, NULL, text);
}

static void save_in_file(GtkWidget *owner, const char *path) {
  LtnCodePane *self = LTN_CODE_PANE(owner);
  g_autofree char *held = ltn_document_adopt_path(self->document, path);
  if (!held || !has_code(self, shown_card(self)))
    return;
  g_autofree char *from = flow_folder(self), *to = ltn_path_folder(path);
  LtnShaderTexts shader = ltn_document_texts(self->document, shown_card(self));
  g_autofree char *text =
      ltn_paths_move_shader(g_hash_table_lookup(shader.texts, shader.file), from, to);
  g_autofree char *type = ltn_path_to_type(held);
  g_autoptr(GError) error = NULL;
  if (!ltn_text_write(path, text, &error)) {
    ltn_document_refuse(self->document, error->message);
    return;
  }
  set_code(self, type, NULL);
  ltn_document_reload_catalog(self->document);
}

static void on_save(LtnCodePane *self) {
  g_autofree char *name = g_strconcat(self->node, ".fs", NULL);
  ltn_choose_file(GTK_WIDGET(self), LTN_CHOOSE_NEW_SHADER, ltn_document_path(self->document), name,
                  save_in_file);
}

void ltn_code_pane_find(LtnCodePane *self) {
  if (has_code(self, shown_card(self)))
    ltn_find_bar_open(self->find_bar);
}

void ltn_code_pane_bind(LtnCodePane *self, LtnDocument *document) {
  self->document = g_object_ref(document);
  g_signal_connect_object(document, "replaced", G_CALLBACK(on_replaced), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(document, "marked", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
  g_signal_connect(self, "notify::visible", G_CALLBACK(update), NULL);
}

static gboolean grab_focus(GtkWidget *widget) {
  LtnCodePane *self = LTN_CODE_PANE(widget);
  if (has_code(self, shown_card(self)))
    return gtk_widget_grab_focus(GTK_WIDGET(self->view));
  return gtk_widget_child_focus(GTK_WIDGET(self->pages), GTK_DIR_TAB_FORWARD);
}

static void dispose(GObject *object) {
  LtnCodePane *self = LTN_CODE_PANE(object);
  self->updating = TRUE;
  if (self->document)
    g_signal_handlers_disconnect_by_data(self->document, self);
  g_clear_object(&self->document);
  g_clear_pointer(&self->node, g_free);
  g_clear_pointer(&self->file, g_free);
  g_clear_pointer(&self->files, g_strfreev);
  G_OBJECT_CLASS(ltn_code_pane_parent_class)->dispose(object);
}

static void ltn_code_pane_class_init(LtnCodePaneClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  widget->grab_focus = grab_focus;
  g_type_ensure(LTN_TYPE_CODE_VIEW);
  g_type_ensure(LTN_TYPE_FIND_BAR);
  gtk_widget_class_set_css_name(widget, "codepane");
  gtk_widget_class_set_template_from_resource(widget, LTN_RESOURCES "/ltn-code-pane.ui");
  gtk_widget_class_bind_template_child(widget, LtnCodePane, pages);
  gtk_widget_class_bind_template_child(widget, LtnCodePane, swatch);
  gtk_widget_class_bind_template_child(widget, LtnCodePane, title);
  gtk_widget_class_bind_template_child(widget, LtnCodePane, subtitle);
  gtk_widget_class_bind_template_child(widget, LtnCodePane, chooser);
  gtk_widget_class_bind_template_child(widget, LtnCodePane, save_button);
  gtk_widget_class_bind_template_child(widget, LtnCodePane, locked);
  gtk_widget_class_bind_template_child(widget, LtnCodePane, find_bar);
  gtk_widget_class_bind_template_child(widget, LtnCodePane, view);
  gtk_widget_class_bind_template_child(widget, LtnCodePane, status_bar);
  gtk_widget_class_bind_template_child(widget, LtnCodePane, status_icon);
  gtk_widget_class_bind_template_child(widget, LtnCodePane, status);
  gtk_widget_class_bind_template_child(widget, LtnCodePane, tidy);
  gtk_widget_class_bind_template_callback(widget, on_file_chosen);
  gtk_widget_class_bind_template_callback(widget, on_edited);
  gtk_widget_class_bind_template_callback(widget, on_paused);
  gtk_widget_class_bind_template_callback(widget, on_status_clicked);
  gtk_widget_class_bind_template_callback(widget, on_tidy);
  gtk_widget_class_bind_template_callback(widget, on_copy);
  gtk_widget_class_bind_template_callback(widget, on_save);
}

static void ltn_code_pane_init(LtnCodePane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  ltn_widget_prefer_accessible_label(GTK_WIDGET(self->chooser));
  ltn_find_bar_bind(self->find_bar, GTK_SOURCE_VIEW(self->view));
}
