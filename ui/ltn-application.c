/* Starts GTK, and opens windows. */
#include "ltn-application.h"

#include "ltn-needs.h"
#include "ltn-window.h"

#include <epoxy/gl.h>
#include <glib/gi18n.h>
#include <gtksourceview/gtksource.h>

/* From glib-compile-resources. Calling it keeps the linker from leaving the resources out. */
void ltn_register_resource(void);

static gboolean display_has_gpu(void) {
  g_autoptr(GdkGLContext) context = gdk_display_create_gl_context(gdk_display_get_default(), NULL);
  if (!context || !gdk_gl_context_realize(context, NULL))
    return FALSE;
  gdk_gl_context_make_current(context);
  const char *name = (const char *)glGetString(GL_RENDERER);
  gboolean gpu = name && !ltn_renderer_is_software(name);
  gdk_gl_context_clear_current();
  return gpu;
}

static void on_dark(AdwStyleManager *styles, GParamSpec *unused, GtkStyleProvider *sheet) {
  if (adw_style_manager_get_dark(styles))
    gtk_style_context_add_provider_for_display(gdk_display_get_default(), sheet,
                                               GTK_STYLE_PROVIDER_PRIORITY_APPLICATION + 1);
  else
    gtk_style_context_remove_provider_for_display(gdk_display_get_default(), sheet);
}

/* libadwaita 1.9 warns of a style-dark.css, and GTK 4.8 lacks the media queries that replace it. */
static void follow_dark_style(void) {
  AdwStyleManager *styles = adw_style_manager_get_default();
  GtkCssProvider *sheet = gtk_css_provider_new();
  gtk_css_provider_load_from_resource(sheet, LTN_RESOURCES "/dark.css");
  g_object_set_data_full(G_OBJECT(styles), "lateen-dark", sheet, g_object_unref);
  g_signal_connect(styles, "notify::dark", G_CALLBACK(on_dark), sheet);
  on_dark(styles, NULL, GTK_STYLE_PROVIDER(sheet));
}

static void on_startup(GApplication *application) {
  /* On software GL, GTK's GL renderer takes ten times as long as its cairo one. */
  if (!g_getenv("GSK_RENDERER") && !display_has_gpu())
    g_setenv("GSK_RENDERER", "cairo", TRUE);
  follow_dark_style();
  gtk_source_init();
  gtk_window_set_default_icon_name(LTN_APP_ID);
}

static void on_activate(GtkApplication *application) {
  ltn_window_launch(application, NULL);
}

static void on_open(GtkApplication *application, GFile **files, int count) {
  for (int i = 0; i < count; i++) {
    g_autofree char *uri = g_file_get_uri(files[i]);
    ltn_window_launch(application, g_file_peek_path(files[i]) ?: uri);
  }
}

int ltn_application_run(int argc, char **argv) {
  bindtextdomain(GETTEXT_PACKAGE, LTN_LOCALE_DIR);
  bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
  textdomain(GETTEXT_PACKAGE);
  ltn_register_resource();
  g_set_application_name("Lateen");

  g_autoptr(AdwApplication) editor =
      adw_application_new(LTN_APP_ID, G_APPLICATION_HANDLES_OPEN | G_APPLICATION_NON_UNIQUE);
  GApplication *application = G_APPLICATION(editor);
  g_application_set_option_context_parameter_string(application, "[FLOW]");
  g_application_set_option_context_summary(application, _("Edit a flow, and watch it play."));
  g_signal_connect(application, "startup", G_CALLBACK(on_startup), NULL);
  g_signal_connect(application, "activate", G_CALLBACK(on_activate), NULL);
  g_signal_connect(application, "open", G_CALLBACK(on_open), NULL);
  return g_application_run(application, argc, argv);
}
