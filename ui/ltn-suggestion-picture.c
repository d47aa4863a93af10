/* The pictures of units, from the editor's resources, and icons for all else. */
#include "ltn-suggestion-picture.h"

#include "ltn-widgets.h"

/* Made by shaders/embed.py. */
void ltn_pictures_register_resource(void);

/* NULL if the type has no picture. It is read at the size shown, so that drawing scales nothing. */
static GdkTexture *find_texture(const char *type, int width, int height) {
  static GHashTable *textures;
  if (!textures) {
    ltn_pictures_register_resource();
    textures = g_hash_table_new(g_str_hash, g_str_equal);
  }
  g_autofree char *key = g_strdup_printf("%d %s", width, type);
  if (!g_hash_table_contains(textures, key)) {
    g_autofree char *path = g_strconcat("/lateen/pictures/units/", type, ".jpg", NULL);
    g_autoptr(GdkPixbuf) pixels =
        gdk_pixbuf_new_from_resource_at_scale(path, width, height, TRUE, NULL);
    g_hash_table_insert(textures, g_strdup(key),
                        pixels ? gdk_texture_new_for_pixbuf(pixels) : NULL);
  }
  return g_hash_table_lookup(textures, key);
}

static const char *icon_of(const LtnSuggestion *suggestion) {
  if (suggestion->kind == LTN_SUGGEST_LIBRARY)
    return "view-grid-symbolic";
  if (suggestion->kind == LTN_SUGGEST_MEDIA || suggestion->kind == LTN_SUGGEST_UNIT)
    return "document-open-symbolic";
  if (suggestion->kind == LTN_SUGGEST_SHADER)
    return "document-edit-symbolic";
  if (suggestion->picture && g_str_has_prefix(suggestion->picture, "camera"))
    return "camera-web-symbolic";
  return g_strcmp0(suggestion->family, "io") == 0 ? "video-display-symbolic"
                                                  : "application-x-addon-symbolic";
}

GtkWidget *ltn_suggestion_picture_new(int width, int height) {
  GtkWidget *overlay =
      g_object_new(GTK_TYPE_OVERLAY, "width-request", width, "height-request", height, "halign",
                   GTK_ALIGN_CENTER, "valign", GTK_ALIGN_CENTER, "overflow", GTK_OVERFLOW_HIDDEN,
                   "child", gtk_image_new(), NULL);
  gtk_widget_add_css_class(overlay, "swatch");
  gtk_overlay_add_overlay(GTK_OVERLAY(overlay), gtk_picture_new());
  return overlay;
}

void ltn_suggestion_picture_show(GtkWidget *picture, const LtnSuggestion *suggestion) {
  int width = 0, height = 0, scale = gtk_widget_get_scale_factor(picture);
  gtk_widget_get_size_request(picture, &width, &height);
  GdkTexture *texture =
      suggestion->picture ? find_texture(suggestion->picture, width * scale, height * scale) : NULL;
  GtkImage *icon = GTK_IMAGE(gtk_widget_get_first_child(picture));
  gtk_image_set_from_icon_name(icon, texture ? NULL : icon_of(suggestion));
  gtk_image_set_pixel_size(icon, height > 64 ? 32 : 16);
  gtk_picture_set_paintable(GTK_PICTURE(gtk_widget_get_last_child(picture)),
                            GDK_PAINTABLE(texture));
  ltn_widget_set_family(picture, suggestion->family);
}
