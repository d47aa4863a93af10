/* A frame as a texture. */
#include "ltn-screen.h"

#include "ltn-widgets.h"

#include <math.h>

enum {
  CHECK = 8,
};

struct _LtnScreen {
  GtkWidget parent_instance;
  GdkTexture *texture;
  double shape; /* The picture's width over its height. */
};

G_DEFINE_FINAL_TYPE(LtnScreen, ltn_screen, GTK_TYPE_WIDGET)

GdkTexture *ltn_frame_texture(LtnFrame *frame) {
  LtnSize size = frame->format.size;
  g_autoptr(GBytes) bytes =
      g_bytes_new_with_free_func(frame->planes[0], frame->strides[0] * size.height,
                                 (GDestroyNotify)ltn_frame_unref, ltn_frame_ref(frame));
  return gdk_memory_texture_new(size.width, size.height, GDK_MEMORY_R8G8B8A8, bytes,
                                frame->strides[0]);
}

void ltn_screen_show(LtnScreen *self, LtnFrame *frame) {
  g_clear_object(&self->texture);
  gtk_widget_queue_draw(GTK_WIDGET(self));
  if (!frame)
    return;
  LtnSize size = frame->format.size;
  LtnRatio aspect = frame->format.aspect;
  self->texture = ltn_frame_texture(frame);
  self->shape = (double)size.width / size.height;
  if (aspect.num > 0 && aspect.den > 0)
    self->shape *= (double)aspect.num / aspect.den;
}

static void append_checkerboard(GtkWidget *widget, GtkSnapshot *snapshot, graphene_rect_t area) {
  GdkRGBA light = ltn_widget_color(widget, "check_light_color");
  GdkRGBA dark = ltn_widget_color(widget, "check_dark_color");
  graphene_rect_t tile = {area.origin, {2 * CHECK, 2 * CHECK}},
                  check = {area.origin, {CHECK, CHECK}};
  gtk_snapshot_push_repeat(snapshot, &area, &tile);
  gtk_snapshot_append_color(snapshot, &light, &tile);
  gtk_snapshot_append_color(snapshot, &dark, &check);
  graphene_rect_offset(&check, CHECK, CHECK);
  gtk_snapshot_append_color(snapshot, &dark, &check);
  gtk_snapshot_pop(snapshot);
}

static void snapshot_screen(GtkWidget *widget, GtkSnapshot *snapshot) {
  LtnScreen *self = LTN_SCREEN(widget);
  if (!self->texture)
    return;
  double room_x = gtk_widget_get_width(widget), room_y = gtk_widget_get_height(widget);
  double width = fmax(1, round(fmin(room_x, room_y * self->shape)));
  double height = fmax(1, round(fmin(room_y, room_x / self->shape)));
  graphene_rect_t area = {{floor((room_x - width) / 2), floor((room_y - height) / 2)},
                          {width, height}};
  append_checkerboard(widget, snapshot, area);
  gtk_snapshot_append_texture(snapshot, self->texture, &area);
}

static void dispose(GObject *object) {
  g_clear_object(&LTN_SCREEN(object)->texture);
  G_OBJECT_CLASS(ltn_screen_parent_class)->dispose(object);
}

static void ltn_screen_class_init(LtnScreenClass *class) {
  G_OBJECT_CLASS(class)->dispose = dispose;
  GTK_WIDGET_CLASS(class)->snapshot = snapshot_screen;
  gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_IMG);
}

static void ltn_screen_init(LtnScreen *self) {
}
