/* A painted card, under empty widgets that give its parts names, tooltips and cursors. The canvas
 * handles the pointer. */
#include "ltn-node-view.h"

#include "ltn-card-paint.h"
#include "ltn-widgets.h"

#include <glib/gi18n.h>
#include <math.h>

enum {
  SOCKET_SIDE = 16,
};

struct _LtnNodeView {
  GtkWidget parent_instance;
  LtnDocument *document;
  char *id;
  float zoom;
  LtnCardLook look;
  char *look_shown, *ports_shown; /* Equal for cards that look the same. */

  GtkWidget *head, *eye, *picture;
  GPtrArray *sockets;
  GtkWidget *problem; /* NULL unless there is one. */
};

G_DEFINE_FINAL_TYPE(LtnNodeView, ltn_node_view, GTK_TYPE_WIDGET)

static LtnCard *card_of(LtnNodeView *self) {
  return ltn_board_find(ltn_document_board(self->document), self->id);
}

/* Takes @text, and gives whether it differs from what *@place had. */
static gboolean replace_text(char **place, char *text) {
  g_autofree char *old = *place;
  *place = text;
  return g_strcmp0(old, text) != 0;
}

/* It takes @name. */
static GtkWidget *add_part(LtnNodeView *self, GtkAccessibleRole role, char *name) {
  GtkWidget *part = g_object_new(ADW_TYPE_BIN, "accessible-role", role, NULL);
  ltn_widget_set_accessible_label(part, name);
  gtk_widget_set_parent(part, GTK_WIDGET(self));
  g_free(name);
  return part;
}

static void describe(GtkWidget *part, const char *text) {
  gtk_accessible_update_property(GTK_ACCESSIBLE(part), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text,
                                 -1);
}

/* GTK's own setter asks the display where the pointer is, which is too slow for so many parts. */
static void set_tip(GtkWidget *part, const char *text) {
  g_object_set_data_full(G_OBJECT(part), "tip", g_strdup(text), g_free);
}

static gboolean query_tooltip(GtkWidget *widget, int x, int y, gboolean by_key,
                              GtkTooltip *tooltip) {
  GtkWidget *part = gtk_widget_pick(widget, x, y, GTK_PICK_DEFAULT);
  const char *text = part ? g_object_get_data(G_OBJECT(part), "tip") : NULL;
  gtk_tooltip_set_text(tooltip, text);
  return text != NULL;
}

static char *describe_socket(LtnSocket socket) {
  const LtnCable *cable = ltn_socket_cable(socket);
  const char *name = ltn_socket_label(socket);
  if (socket.side == LTN_SIDE_OUT)
    return g_strdup_printf(_("“%s”: drag to an input, or to empty space for a new node"), name);
  if (cable)
    return g_strdup_printf(_("“%s”, from “%s”: drag to move or remove the wire"), name,
                           cable->from.card->id);
  return g_strdup_printf(_("“%s”: drag to an output, or to empty space for a new node"), name);
}

static void add_socket(LtnNodeView *self, LtnSocket socket) {
  GtkWidget *part = add_part(
      self, GTK_ACCESSIBLE_ROLE_IMG,
      g_strdup_printf(socket.side == LTN_SIDE_IN ? _("Input %s of %s") : _("Output %s of %s"),
                      ltn_socket_label(socket), self->id));
  g_autofree char *tip = describe_socket(socket);
  set_tip(part, tip);
  describe(part, tip);
  gtk_widget_set_cursor_from_name(part, "crosshair");
  g_ptr_array_add(self->sockets, part);
}

static char *summarize_ports(LtnCard *card) {
  GString *text = g_string_new(NULL);
  for (LtnSide side = LTN_SIDE_IN; side <= LTN_SIDE_OUT; side++) {
    for (LtnSocket socket = {card, side}; socket.index < card->ports[side]->len; socket.index++) {
      const LtnCable *cable = ltn_socket_cable(socket);
      g_string_append_printf(text, "%d %s %s\n", side, cable ? cable->from.card->id : "",
                             ltn_socket_name(socket));
    }
  }
  return g_string_free(text, FALSE);
}

static void update_ports(LtnNodeView *self, LtnCard *card) {
  if (!replace_text(&self->ports_shown, summarize_ports(card)))
    return;
  g_ptr_array_set_size(self->sockets, 0);
  for (LtnSide side = LTN_SIDE_IN; side <= LTN_SIDE_OUT; side++)
    for (LtnSocket socket = {card, side}; socket.index < card->ports[side]->len; socket.index++)
      add_socket(self, socket);
  gtk_widget_queue_allocate(GTK_WIDGET(self));
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

/* What tells most about the node, beside its id; or NULL if the id says it all. */
static char *subtitle_of(const LtnCard *card, const char *family) {
  const LtnNode *node = card->vertex->node;
  const char *type = ltn_node_type(node);
  const char *path = ltn_json_string(ltn_node_get(node, "params", "path"));
  if (card->vertex->bypass)
    return g_strdup(_("bypassed"));
  if (path && path[0] && g_strcmp0(family, "io") == 0)
    return g_path_get_basename(path);
  if (!type || !type[0])
    return g_strdup(_("shader"));
  return g_str_equal(type, card->id) ? NULL : g_path_get_basename(type);
}

static char *repeat_of(const LtnNode *node) {
  double count = 0;
  if (!ltn_json_number(ltn_node_get(node, "repeat", "count"), &count))
    return NULL;
  return g_strdup_printf(ltn_node_get(node, "repeat", "until") ? _("up to %.0f×") : _("%.0f×"),
                         count);
}

static char *demand_of(const LtnNode *node) {
  const char *server = ltn_json_string(ltn_node_get(node, "server", NULL));
  if (server)
    return g_strdup_printf(_("on %s"), server);
  g_autoptr(GPtrArray) names = ltn_json_names(ltn_node_get(node, "needs", NULL));
  return names->len ? g_strdup_printf(_("needs %s"), (char *)names->pdata[0]) : NULL;
}

static void add_line(GString *text, const char *line) {
  if (line && line[0])
    g_string_append_printf(text, text->len ? "\n%s" : "%s", line);
}

static void update_look(LtnNodeView *self, LtnCard *card, const char *group) {
  LtnCardLook *look = &self->look;
  const LtnUnit *unit = card->vertex->settings.unit;
  replace_text(&look->family, g_strdup(ltn_document_family(self->document, card->vertex)));
  replace_text(&look->subtitle, subtitle_of(card, look->family));
  replace_text(&look->repeat, repeat_of(card->vertex->node));
  replace_text(&look->demand, demand_of(card->vertex->node));
  look->selected = ltn_document_is_selected(self->document, card->id);
  look->watched = ltn_document_watched(self->document) == card;
  look->broken = ltn_document_problems(self->document, card->id) != NULL;

  g_autoptr(GString) about = g_string_new(NULL);
  g_autofree char *repeats = look->repeat ? g_strdup_printf(_("Runs %s"), look->repeat) : NULL;
  g_autofree char *purpose = unit ? g_utf8_make_valid(unit->description, -1) : NULL;
  const char *lines[] = {look->subtitle, purpose, repeats, look->demand, group};
  for (guint i = 0; i < G_N_ELEMENTS(lines); i++)
    add_line(about, lines[i]);
  gboolean dark = adw_style_manager_get_dark(adw_style_manager_get_default());
  if (!replace_text(&self->look_shown,
                    g_strdup_printf("%d%d%d%d %s %s", look->selected, look->watched, look->broken,
                                    dark, look->family ?: "", about->str)))
    return;
  set_tip(self->head, group);
  describe(self->head, about->str);
  gtk_accessible_update_state(GTK_ACCESSIBLE(self->head), GTK_ACCESSIBLE_STATE_SELECTED,
                              look->selected, -1);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void update_problem(LtnNodeView *self) {
  const char *problems = ltn_document_problems(self->document, self->id);
  g_autofree char *note = problems ? NULL : ltn_document_note(self->document, self->id);
  const char *text = problems ?: note;
  if (!replace_text(&self->look.problem, text ? g_strndup(text, strcspn(text, "\n")) : NULL))
    return;
  g_clear_pointer(&self->problem, gtk_widget_unparent);
  if (text) {
    self->problem = add_part(self, GTK_ACCESSIBLE_ROLE_LABEL, g_strdup(text));
    gtk_widget_insert_after(self->problem, GTK_WIDGET(self), self->picture);
    set_tip(self->problem, text);
  }
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

void ltn_node_view_update(LtnNodeView *self, LtnCard *card, const char *group) {
  update_look(self, card, group);
  update_ports(self, card);
  update_problem(self);
}

void ltn_node_view_set_zoom(LtnNodeView *self, float zoom) {
  if (zoom == self->zoom)
    return;
  self->zoom = zoom;
  gtk_widget_queue_allocate(GTK_WIDGET(self));
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static char *format_cost(double milliseconds) {
  if (milliseconds < 0)
    return NULL;
  return g_strdup_printf(_("%.*f ms"), milliseconds < 9.95, milliseconds);
}

/* Most thumbnails that are drawn again come out the same, and comparing is cheaper than painting.
 */
static gboolean look_alike(const LtnFrame *a, const LtnFrame *b) {
  if (a == b || !a || !b)
    return a == b;
  LtnSize size = a->format.size;
  gboolean alike = ltn_size_equal(size, b->format.size);
  for (int row = 0; alike && row < size.height; row++)
    alike = memcmp(a->planes[0] + row * a->strides[0], b->planes[0] + row * b->strides[0],
                   (gsize)size.width * 4) == 0;
  return alike;
}

gboolean ltn_node_view_report(LtnNodeView *self, LtnNodeReport report) {
  LtnCardLook *look = &self->look;
  LtnSize size = report.size;
  gboolean changed = replace_text(&look->cost, format_cost(report.milliseconds));
  changed |= replace_text(&look->size,
                          size.width ? g_strdup_printf("%d × %d", size.width, size.height) : NULL);
  if (changed) {
    g_autofree char *facts = g_strjoin(", ", look->size ?: "", look->cost, NULL);
    describe(self->picture, facts);
  }
  if (!changed && look_alike(report.thumbnail, look->thumbnail))
    return FALSE;
  g_autoptr(LtnFrame) old G_GNUC_UNUSED = look->thumbnail;
  look->thumbnail = report.thumbnail ? ltn_frame_ref(report.thumbnail) : NULL;
  gtk_widget_queue_draw(GTK_WIDGET(self));
  return TRUE;
}

static void allocate_part(LtnNodeView *self, GtkWidget *part, graphene_rect_t rect) {
  graphene_rect_scale(&rect, self->zoom, self->zoom, &rect);
  GtkAllocation box = {(int)roundf(rect.origin.x), (int)roundf(rect.origin.y),
                       (int)roundf(rect.size.width), (int)roundf(rect.size.height)};
  ltn_widget_put(part, box, 1);
}

static void allocate_sockets(LtnNodeView *self, LtnCard *card) {
  guint next = 0;
  for (LtnSide side = LTN_SIDE_IN; side <= LTN_SIDE_OUT; side++) {
    for (LtnSocket socket = {card, side};
         socket.index < card->ports[side]->len && next < self->sockets->len; socket.index++) {
      graphene_rect_t rect = {ltn_socket_center(socket), {SOCKET_SIDE, SOCKET_SIDE}};
      graphene_rect_offset(&rect, -card->bounds.origin.x - SOCKET_SIDE / 2.0F,
                           -card->bounds.origin.y - SOCKET_SIDE / 2.0F);
      allocate_part(self, self->sockets->pdata[next++], rect);
    }
  }
}

static void size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  LtnNodeView *self = LTN_NODE_VIEW(widget);
  LtnCard *card = card_of(self);
  if (!card)
    return;
  float middle = card->bounds.size.height - LTN_CARD_HEAD - LTN_CARD_FOOT;
  graphene_rect_t picture = {{0, LTN_CARD_HEAD}, {LTN_CARD_WIDTH, middle}};
  allocate_part(self, self->head, (graphene_rect_t){{0, 0}, {LTN_CARD_WIDTH, LTN_CARD_HEAD}});
  allocate_part(self, self->eye, ltn_card_eye());
  allocate_part(self, self->picture, picture);
  if (self->problem)
    allocate_part(self, self->problem, picture);
  allocate_sockets(self, card);
}

static cairo_surface_t *paint_image(LtnNodeView *self, LtnCard *card, int fringe) {
  GtkWidget *widget = GTK_WIDGET(self);
  int factor = gtk_widget_get_scale_factor(widget);
  cairo_surface_t *image = cairo_image_surface_create(
      CAIRO_FORMAT_ARGB32, (gtk_widget_get_width(widget) + 2 * fringe) * factor,
      (gtk_widget_get_height(widget) + 2 * fringe) * factor);
  cairo_t *cr = cairo_create(image);
  cairo_translate(cr, fringe * factor, fringe * factor);
  ltn_card_paint(cr, widget, card, &self->look, self->zoom, self->zoom * factor);
  cairo_destroy(cr);
  cairo_surface_set_device_scale(image, factor, factor);
  return image;
}

/* Not a texture, which GTK 4.8's cairo renderer converts by way of floats at each repaint. */
static void snapshot_view(GtkWidget *widget, GtkSnapshot *snapshot) {
  LtnNodeView *self = LTN_NODE_VIEW(widget);
  int fringe = (int)ceilf(LTN_CARD_FRINGE * self->zoom);
  if (!card_of(self))
    return;
  graphene_rect_t area = {{0, 0}, {gtk_widget_get_width(widget), gtk_widget_get_height(widget)}};
  graphene_rect_inset(&area, -fringe, -fringe);
  cairo_surface_t *image = paint_image(self, card_of(self), fringe);
  cairo_t *cr = gtk_snapshot_append_cairo(snapshot, &area);
  cairo_set_source_surface(cr, image, -fringe, -fringe);
  cairo_paint(cr);
  cairo_destroy(cr);
  cairo_surface_destroy(image);
}

static void dispose(GObject *object) {
  LtnNodeView *self = LTN_NODE_VIEW(object);
  LtnCardLook *look = &self->look;
  char **texts[] = {&self->id,       &self->look_shown, &self->ports_shown, &look->family,
                    &look->subtitle, &look->repeat,     &look->demand,      &look->size,
                    &look->cost,     &look->problem};
  for (guint i = 0; i < G_N_ELEMENTS(texts); i++)
    replace_text(texts[i], NULL);
  g_clear_pointer(&look->thumbnail, ltn_frame_unref);
  g_clear_pointer(&self->sockets, g_ptr_array_unref);
  ltn_widget_remove_children(GTK_WIDGET(object));
  G_OBJECT_CLASS(ltn_node_view_parent_class)->dispose(object);
}

static void ltn_node_view_class_init(LtnNodeViewClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  widget->size_allocate = size_allocate;
  widget->query_tooltip = query_tooltip;
  widget->snapshot = snapshot_view;
  gtk_widget_class_set_css_name(widget, "node");
}

static void ltn_node_view_init(LtnNodeView *self) {
  self->sockets = g_ptr_array_new_with_free_func((GDestroyNotify)gtk_widget_unparent);
  g_signal_connect(self, "notify::scale-factor", G_CALLBACK(gtk_widget_queue_draw), NULL);
}

LtnNodeView *ltn_node_view_new(LtnDocument *document, const char *id) {
  LtnNodeView *self = g_object_new(LTN_TYPE_NODE_VIEW, "has-tooltip", TRUE, NULL);
  self->document = document;
  self->id = g_strdup(id);
  self->head = add_part(self, GTK_ACCESSIBLE_ROLE_GROUP, g_strdup_printf(_("Node %s"), id));
  self->eye = add_part(self, GTK_ACCESSIBLE_ROLE_BUTTON, g_strdup_printf(_("Show %s"), id));
  self->picture =
      add_part(self, GTK_ACCESSIBLE_ROLE_IMG, g_strdup_printf(_("Thumbnail of %s"), id));
  set_tip(self->eye, _("Show in the Viewer (V)"));
  gtk_widget_set_cursor_from_name(self->eye, "pointer");
  return self;
}
