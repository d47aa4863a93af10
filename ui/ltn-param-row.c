/* A switch, a menu, a color, a path, or sliders with fields, as the parameter's type asks. */
#include "ltn-param-row.h"

#include "ltn-camera.h"
#include "ltn-chooser.h"
#include "ltn-keyframes.h"
#include "ltn-slider.h"
#include "ltn-text.h"
#include "ltn-widgets.h"

#include <glib/gi18n.h>
#include <math.h>

enum {
  MOST_NUMBERS = 4,
};

struct _LtnParamRow {
  GtkListBoxRow parent_instance;
  LtnDocument *document;
  LtnPlayer *player;
  char *node;
  LtnParam *param;
  gboolean writes;    /* Its path is a sink's. */
  gboolean of_camera; /* Its text names a camera. */
  LtnValue value;
  LtnCurve *curve;
  gboolean updating;

  GtkWidget *control; /* A switch, a menu or a color button. */
  GtkWidget *fields[MOST_NUMBERS], *sliders[MOST_NUMBERS];

  GtkBox *lines, *first_line;
  GtkLabel *label;
  GtkWidget *reset, *key_line;
  GtkButton *key;
  GtkLabel *key_count;
  GtkDropDown *ease;
};

G_DEFINE_FINAL_TYPE(LtnParamRow, ltn_param_row, GTK_TYPE_LIST_BOX_ROW)

static const LtnChoice *choice_at(const LtnParam *param, guint index) {
  return &g_array_index(param->choices, LtnChoice, index);
}

static guint index_of(GtkWidget *const *widgets, gconstpointer widget) {
  guint index = 0;
  while (widgets[index] != widget)
    index++;
  return index;
}

#define KNOB(self) (&(LtnKnob){(self)->document, (self)->player, (self)->node, (self)->param})

static void commit(LtnParamRow *self, JsonNode *json, gboolean dragging) {
  if (!self->updating)
    ltn_knob_set(KNOB(self), json, dragging);
  else if (json)
    json_node_unref(json);
}

static void commit_value(LtnParamRow *self, const LtnValue *value, gboolean dragging) {
  if (!ltn_value_equal(value, &self->value))
    commit(self, ltn_param_write(self->param, value), dragging);
}

static void on_reset(LtnParamRow *self) {
  commit(self, NULL, FALSE);
}

static void on_key_clicked(LtnParamRow *self) {
  LtnValue value = self->value;
  ltn_knob_toggle_key(KNOB(self), &value);
}

static void go_to_key(LtnParamRow *self, int direction) {
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(gint64));
  ltn_add_curve_frames(self->player, self->curve, frames);
  ltn_go_to_key(self->player, frames, direction);
}

static void on_previous_key(LtnParamRow *self) {
  go_to_key(self, -1);
}

static void on_next_key(LtnParamRow *self) {
  go_to_key(self, 1);
}

static void on_ease_picked(LtnParamRow *self) {
  if (!self->updating && self->curve)
    ltn_knob_set_ease(KNOB(self), gtk_drop_down_get_selected(self->ease));
}

static void on_switched(LtnParamRow *self) {
  commit_value(self, &(LtnValue){{gtk_switch_get_active(GTK_SWITCH(self->control))}}, FALSE);
}

static void on_picked(LtnParamRow *self) {
  const LtnChoice *choice =
      choice_at(self->param, gtk_drop_down_get_selected(GTK_DROP_DOWN(self->control)));
  LtnValue value =
      self->param->size ? (LtnValue){{choice->number}} : (LtnValue){{0}, choice->label};
  commit_value(self, &value, FALSE);
}

static void on_color_set(LtnParamRow *self) {
  GdkRGBA color;
  gtk_color_chooser_get_rgba(GTK_COLOR_CHOOSER(self->control), &color);
  LtnValue value = {{color.red, color.green, color.blue, color.alpha}};
  for (guint i = 0; i < MOST_NUMBERS; i++)
    value.numbers[i] = round(value.numbers[i] * 1e4) / 1e4;
  commit_value(self, &value, FALSE);
}

static char *field_text(LtnParamRow *self, guint index) {
  if (self->param->type == LTN_PARAM_PATH)
    return ltn_document_export_path(self->document, self->value.text);
  if (self->param->size == 0)
    return g_strdup(self->value.text);
  GString *text = g_string_new(NULL);
  ltn_text_append_number(text, self->value.numbers[index]);
  return g_string_free(text, FALSE);
}

static void show_field(LtnParamRow *self, guint index) {
  g_autofree char *text = field_text(self, index);
  GtkEditable *field = GTK_EDITABLE(self->fields[index]);
  if (g_str_equal(text, gtk_editable_get_text(field)))
    return;
  gtk_editable_set_text(field, text);
  /* The end of a path says the most. */
  if (self->param->type == LTN_PARAM_PATH)
    gtk_editable_set_position(field, -1);
}

static void commit_typed(LtnParamRow *self, guint index, const char *text) {
  if (self->param->size == 0) {
    gboolean is_path = self->param->type == LTN_PARAM_PATH;
    g_autofree char *held = is_path ? ltn_document_import_path(self->document, text) : NULL;
    commit(self, ltn_json_new_string(held ? held : text), FALSE);
    return;
  }
  LtnValue value = self->value;
  g_autofree char *plain = g_strdelimit(g_strstrip(g_strdup(text)), ",", '.');
  if (ltn_text_to_number(plain, &value.numbers[index])) {
    commit_value(self, &value, FALSE);
    return;
  }
  g_autofree char *why = g_strdup_printf(_("“%s” is not a number"), text);
  ltn_document_refuse(self->document, why);
}

static void on_field_done(LtnParamRow *self, GtkWidget *field) {
  /* The edit may take this row away. */
  g_autoptr(LtnParamRow) hold = g_object_ref(self);
  guint index = index_of(hold->fields, field);
  g_autofree char *shown = field_text(self, index);
  g_autofree char *typed = g_strdup(gtk_editable_get_text(GTK_EDITABLE(field)));
  if (!g_str_equal(shown, typed))
    commit_typed(self, index, typed);
  show_field(self, index);
}

/* A row that is being taken away still hears that its field lost the focus. */
static void on_field_left(LtnParamRow *self, GtkEventController *focus) {
  if (gtk_widget_get_mapped(GTK_WIDGET(self)))
    on_field_done(self, gtk_event_controller_get_widget(focus));
}

static void on_slid(LtnParamRow *self, double number, GtkWidget *slider) {
  LtnValue value = self->value;
  value.numbers[index_of(self->sliders, slider)] = number;
  commit_value(self, &value, TRUE);
}

static void set_path(GtkWidget *owner, const char *path) {
  LtnParamRow *self = LTN_PARAM_ROW(owner);
  g_autofree char *held = ltn_document_adopt_path(self->document, path);
  if (held)
    commit(self, ltn_json_new_string(held), FALSE);
}

static void on_browse(LtnParamRow *self) {
  const char *held = self->value.text;
  g_autofree char *near = held[0] ? ltn_flow_resolve(ltn_document_flow(self->document), held)
                                  : g_strdup(ltn_document_path(self->document));
  g_autofree char *name = g_path_get_basename(held[0] ? held : "out.mp4");
  ltn_choose_file(GTK_WIDGET(self), self->writes ? LTN_CHOOSE_OUTPUT : LTN_CHOOSE_INPUT, near, name,
                  set_path);
}

static void add_control(LtnParamRow *self, GtkWidget *control, const char *signal,
                        void (*changed)(LtnParamRow *)) {
  self->control = control;
  gtk_widget_set_valign(control, GTK_ALIGN_CENTER);
  ltn_widget_set_accessible_label(control, gtk_label_get_label(self->label));
  ltn_widget_prefer_accessible_label(control);
  g_signal_connect_swapped(control, signal, G_CALLBACK(changed), self);
  gtk_box_append(self->first_line, control);
}

static GtkWidget *new_menu(const LtnParam *param) {
  GtkStringList *labels = gtk_string_list_new(NULL);
  for (guint i = 0; i < param->choices->len; i++)
    gtk_string_list_append(labels, choice_at(param, i)->label);
  return gtk_drop_down_new(G_LIST_MODEL(labels), NULL);
}

static GtkWidget *new_field(LtnParamRow *self, guint index, const char *name) {
  GtkWidget *field = self->fields[index] = gtk_entry_new();
  GtkEventController *focus = gtk_event_controller_focus_new();
  g_signal_connect_swapped(focus, "leave", G_CALLBACK(on_field_left), self);
  g_signal_connect_swapped(field, "activate", G_CALLBACK(on_field_done), self);
  gtk_widget_add_controller(field, focus);
  ltn_widget_set_accessible_label(field, name);
  if (self->param->size)
    g_object_set(field, "width-chars", 6, "max-width-chars", 6, "xalign", 1.0, NULL);
  else
    gtk_widget_set_hexpand(field, TRUE);
  return field;
}

static GtkWidget *new_slider(LtnParamRow *self, guint index, const char *name) {
  GtkWidget *slider = self->sliders[index] = ltn_slider_new(self->param, index);
  g_signal_connect_swapped(slider, "slid", G_CALLBACK(on_slid), self);
  g_signal_connect_swapped(slider, "gripped", G_CALLBACK(ltn_document_end_gesture), self->document);
  ltn_widget_set_accessible_label(slider, name);
  return slider;
}

static GtkBox *add_line(LtnParamRow *self, int spacing) {
  GtkWidget *line = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, spacing);
  gtk_box_append(self->lines, line);
  return GTK_BOX(line);
}

static void add_numbers(LtnParamRow *self) {
  static const char *const axes[MOST_NUMBERS] = {"X", "Y", "Z", "W"};
  const char *label = gtk_label_get_label(self->label);
  if (self->param->size == 1) {
    gtk_box_append(self->first_line, new_field(self, 0, label));
    gtk_box_append(self->lines, new_slider(self, 0, label));
    return;
  }
  for (guint i = 0; i < self->param->size; i++) {
    g_autofree char *name = g_strjoin(" ", label, axes[i], NULL);
    GtkBox *line = add_line(self, 12);
    GtkWidget *axis = gtk_label_new(axes[i]);
    gtk_widget_add_css_class(axis, "dim-label");
    gtk_box_append(line, axis);
    gtk_box_append(line, new_slider(self, i, name));
    gtk_box_append(line, new_field(self, i, name));
  }
}

static void pick_camera(GtkWidget *row, const char *action, GVariant *name) {
  commit(LTN_PARAM_ROW(row), ltn_json_new_string(g_variant_get_string(name, NULL)), FALSE);
}

static void list_cameras(GtkMenuButton *button, gpointer unused) {
  g_autoptr(GPtrArray) cameras = ltn_camera_list(NULL);
  g_autoptr(GMenu) menu = g_menu_new();
  for (guint i = 0; cameras && i < cameras->len; i++) {
    const LtnCamera *camera = cameras->pdata[i];
    ltn_menu_add_choice(menu, camera->label, "row.pick-camera", camera->name);
  }
  if (!cameras || cameras->len == 0)
    g_menu_append(menu, _("No Camera Is Connected"), "row.none");
  gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
  gtk_popover_set_has_arrow(gtk_menu_button_get_popover(button), FALSE);
}

static GtkWidget *new_camera_menu(void) {
  GtkWidget *button = g_object_new(GTK_TYPE_MENU_BUTTON, "icon-name", "camera-web-symbolic",
                                   "tooltip-text", _("Choose a Camera"), NULL);
  ltn_widget_set_accessible_label(button, _("Choose a Camera"));
  gtk_menu_button_set_create_popup_func(GTK_MENU_BUTTON(button), list_cameras, NULL, NULL);
  return button;
}

static gboolean is_camera(const LtnVertex *vertex) {
  return ltn_vertex_is(vertex, LTN_UNIT_SOURCE) && ltn_is_camera(&vertex->settings);
}

static void add_text(LtnParamRow *self) {
  GtkBox *line = add_line(self, 0);
  gtk_widget_add_css_class(GTK_WIDGET(line), "linked");
  gtk_box_append(line, new_field(self, 0, gtk_label_get_label(self->label)));
  if (self->of_camera)
    gtk_box_append(line, new_camera_menu());
  if (self->param->type != LTN_PARAM_PATH)
    return;
  GtkWidget *browse = gtk_button_new_from_icon_name("document-open-symbolic");
  gtk_widget_set_tooltip_text(browse, _("Choose a File"));
  ltn_widget_set_accessible_label(browse, _("Choose a File"));
  g_signal_connect_swapped(browse, "clicked", G_CALLBACK(on_browse), self);
  gtk_box_append(line, browse);
}

static void add_controls(LtnParamRow *self) {
  const LtnParam *param = self->param;
  if (param->choices->len > 0)
    add_control(self, new_menu(param), "notify::selected", on_picked);
  else if (param->type == LTN_PARAM_BOOL || param->type == LTN_PARAM_EVENT)
    add_control(self, gtk_switch_new(), "notify::active", on_switched);
  else if (param->type == LTN_PARAM_COLOR)
    add_control(self,
                g_object_new(GTK_TYPE_COLOR_BUTTON, "use-alpha", TRUE, "show-editor", TRUE, NULL),
                "color-set", on_color_set);
  else if (param->size > 0)
    add_numbers(self);
  else
    add_text(self);
}

static guint find_choice(const LtnParam *param, const LtnValue *value) {
  for (guint i = 0; i < param->choices->len; i++)
    if (value->text ? g_str_equal(value->text, choice_at(param, i)->label)
                    : value->numbers[0] == choice_at(param, i)->number)
      return i;
  return 0;
}

static void show_control(LtnParamRow *self) {
  const double *numbers = self->value.numbers;
  if (GTK_IS_DROP_DOWN(self->control)) {
    gtk_drop_down_set_selected(GTK_DROP_DOWN(self->control),
                               find_choice(self->param, &self->value));
  } else if (GTK_IS_SWITCH(self->control)) {
    gtk_switch_set_active(GTK_SWITCH(self->control), numbers[0] != 0);
  } else if (self->control) {
    GdkRGBA color = {CLAMP(numbers[0], 0, 1), CLAMP(numbers[1], 0, 1), CLAMP(numbers[2], 0, 1),
                     CLAMP(numbers[3], 0, 1)};
    gtk_color_chooser_set_rgba(GTK_COLOR_CHOOSER(self->control), &color);
  }
}

static void show_keys(LtnParamRow *self, gboolean on_key) {
  const char *icon = on_key ? "lateen-key-on-symbolic" : "lateen-key-symbolic";
  guint count = self->curve->len;
  ltn_widget_set_class(GTK_WIDGET(self->key), "keyed", count > 0);
  gtk_widget_set_visible(self->key_line, count > 0);
  if (count > 0)
    gtk_drop_down_set_selected(
        self->ease,
        ltn_curve_key(self->curve, ltn_curve_stretch(self->curve, ltn_player_seconds(self->player)))
            ->ease);
  if (g_strcmp0(icon, gtk_button_get_icon_name(self->key)) == 0)
    return;
  g_autofree char *name =
      g_strdup_printf(on_key ? _("Remove the Keyframe of %s") : _("Add a Keyframe of %s"),
                      gtk_label_get_label(self->label));
  gtk_button_set_icon_name(self->key, icon);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->key), name);
  ltn_widget_set_accessible_label(GTK_WIDGET(self->key), name);
}

static void show_value(LtnParamRow *self, const LtnValue *value, gboolean on_key) {
  /* What is being typed survives edits elsewhere. */
  gboolean changed = !ltn_value_equal(value, &self->value);
  ltn_value_clear(&self->value);
  ltn_value_copy(value, &self->value);
  self->updating = TRUE;
  show_keys(self, on_key);
  show_control(self);
  for (guint i = 0; i < MOST_NUMBERS && self->fields[i]; i++) {
    if (changed || !(gtk_widget_get_state_flags(self->fields[i]) & GTK_STATE_FLAG_FOCUS_WITHIN))
      show_field(self, i);
    if (self->sliders[i])
      ltn_slider_show(LTN_SLIDER(self->sliders[i]), value->numbers[i]);
  }
  self->updating = FALSE;
}

/* Between keys it has a few digits, which is what a new key there is given. */
static double shortened(double number) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  return g_ascii_strtod(
      g_ascii_formatd(text, sizeof text, fabs(number) < 1e3 ? "%.4g" : "%.0f", number), NULL);
}

void ltn_param_row_follow_time(LtnParamRow *self) {
  double time = ltn_player_seconds(self->player);
  gboolean on_key = FALSE;
  if (self->curve->len == 0)
    return;
  ltn_curve_find(self->curve, time, &on_key);
  LtnValue value = ltn_curve_at(self->curve, self->param, time);
  for (guint i = 0; !on_key && self->param->type != LTN_PARAM_INT && i < self->param->size; i++)
    value.numbers[i] = CLAMP(shortened(value.numbers[i]), self->param->min[i], self->param->max[i]);
  show_value(self, &value, on_key);
}

void ltn_param_row_update(LtnParamRow *self, const LtnVertex *vertex, guint index) {
  const char *name = self->param->name;
  g_clear_pointer(&self->curve, g_array_unref);
  self->curve = ltn_curve_of(vertex->node, self->param);
  guint count = self->curve->len;
  g_autofree char *keys = g_strdup_printf(ngettext("%u key", "%u keys", count), count);
  gtk_label_set_label(self->key_count, keys);
  gtk_widget_set_visible(GTK_WIDGET(self->key),
                         ltn_curve_suits(vertex->settings.unit, self->param));
  gtk_widget_set_sensitive(self->reset, ltn_node_get(vertex->node, "params", name) ||
                                            ltn_node_get(vertex->node, "keys", name));
  if (count > 0)
    ltn_param_row_follow_time(self);
  else
    show_value(self, &vertex->settings.values[index], FALSE);
}

const char *ltn_param_row_node(LtnParamRow *self) {
  return self->node;
}

static gboolean same_choices(const LtnParam *a, const LtnParam *b) {
  for (guint i = 0; a->choices->len == b->choices->len && i < a->choices->len; i++)
    if (!g_str_equal(choice_at(a, i)->label, choice_at(b, i)->label) ||
        choice_at(a, i)->number != choice_at(b, i)->number)
      return FALSE;
  return a->choices->len == b->choices->len;
}

gboolean ltn_param_row_fits(LtnParamRow *self, const LtnVertex *vertex, guint index) {
  const LtnParam *a = self->param, *b = ltn_unit_param(vertex->settings.unit, index);
  for (guint i = 0; i < MOST_NUMBERS; i++)
    if (a->min[i] != b->min[i] || a->max[i] != b->max[i])
      return FALSE;
  return g_str_equal(self->node, vertex->node->id) && g_str_equal(a->name, b->name) &&
         g_strcmp0(a->label, b->label) == 0 && a->type == b->type && a->size == b->size &&
         self->writes == ltn_vertex_is(vertex, LTN_UNIT_SINK) && same_choices(a, b);
}

static void set_labels(LtnParamRow *self) {
  const LtnParam *param = self->param;
  g_autofree char *label = g_strdup(param->label && param->label[0] ? param->label : param->name);
  label[0] = g_ascii_toupper(label[0]);
  gtk_label_set_label(self->label, label);
  g_autofree char *reset = g_strdup_printf(_("Reset %s"), label);
  ltn_widget_set_accessible_label(self->reset, reset);
  /* The tooltip gives the name that --set takes. */
  g_autofree char *tip = g_markup_printf_escaped("<tt>%s.%s</tt>%s%s", self->node, param->name,
                                                 param->description ? "\n" : "",
                                                 param->description ? param->description : "");
  gtk_widget_set_tooltip_markup(GTK_WIDGET(self->label), tip);
}

GtkWidget *ltn_param_row_new(LtnDocument *document, LtnPlayer *player, const LtnVertex *vertex,
                             guint index) {
  const LtnParam *param = ltn_unit_param(vertex->settings.unit, index);
  LtnParamRow *self = g_object_new(LTN_TYPE_PARAM_ROW, NULL);
  self->document = g_object_ref(document);
  self->player = g_object_ref(player);
  self->node = g_strdup(vertex->node->id);
  self->param = ltn_param_copy(param, param->name);
  self->writes = ltn_vertex_is(vertex, LTN_UNIT_SINK);
  self->of_camera = is_camera(vertex);
  set_labels(self);
  add_controls(self);
  gtk_widget_insert_before(self->key_line, GTK_WIDGET(self->lines), NULL);
  ltn_param_row_update(self, vertex, index);
  return GTK_WIDGET(self);
}

static void finalize(GObject *object) {
  LtnParamRow *self = LTN_PARAM_ROW(object);
  g_object_unref(self->document);
  g_object_unref(self->player);
  g_array_unref(self->curve);
  g_free(self->node);
  ltn_param_free(self->param);
  ltn_value_clear(&self->value);
  G_OBJECT_CLASS(ltn_param_row_parent_class)->finalize(object);
}

static void ltn_param_row_class_init(LtnParamRowClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  gtk_widget_class_set_template_from_resource(widget, LTN_RESOURCES "/ltn-param-row.ui");
  gtk_widget_class_bind_template_child(widget, LtnParamRow, lines);
  gtk_widget_class_bind_template_child(widget, LtnParamRow, first_line);
  gtk_widget_class_bind_template_child(widget, LtnParamRow, label);
  gtk_widget_class_bind_template_child(widget, LtnParamRow, reset);
  gtk_widget_class_bind_template_child(widget, LtnParamRow, key);
  gtk_widget_class_bind_template_child(widget, LtnParamRow, key_line);
  gtk_widget_class_bind_template_child(widget, LtnParamRow, key_count);
  gtk_widget_class_bind_template_child(widget, LtnParamRow, ease);
  gtk_widget_class_bind_template_callback(widget, on_reset);
  gtk_widget_class_bind_template_callback(widget, on_key_clicked);
  gtk_widget_class_bind_template_callback(widget, on_previous_key);
  gtk_widget_class_bind_template_callback(widget, on_next_key);
  gtk_widget_class_bind_template_callback(widget, on_ease_picked);
  gtk_widget_class_install_action(widget, "row.pick-camera", "s", pick_camera);
}

static void ltn_param_row_init(LtnParamRow *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  ltn_widget_prefer_accessible_label(GTK_WIDGET(self->ease));
}
