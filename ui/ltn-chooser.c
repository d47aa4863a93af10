/* The desktop's file dialog, with titles and filters. */
#include "ltn-chooser.h"

#include "ltn-commands.h"

#include <glib/gi18n.h>

typedef struct {
  GtkWidget *owner;
  LtnChosenFunc chosen;
} Request;

static void add_filter(GtkFileChooser *chooser, const char *name, const char *const *suffixes) {
  g_autoptr(GtkFileFilter) filter = gtk_file_filter_new();
  gtk_file_filter_set_name(filter, name);
  if (!suffixes)
    gtk_file_filter_add_pattern(filter, "*");
  for (; suffixes && *suffixes; suffixes++)
    gtk_file_filter_add_suffix(filter, *suffixes);
  gtk_file_chooser_add_filter(chooser, filter);
}

/* Media have no filter, since an input is known by its content. */
static void add_filters(GtkFileChooser *chooser, LtnChooseKind kind) {
  if (kind == LTN_CHOOSE_INPUT || kind == LTN_CHOOSE_OUTPUT || kind == LTN_CHOOSE_FRAME)
    return;
  if (kind == LTN_CHOOSE_UNIT || kind == LTN_CHOOSE_NEW_SHADER)
    add_filter(chooser, _("Shaders and Flows"), ltn_unit_extensions());
  else
    add_filter(chooser, _("Flows"), (const char *const[]){"flow", NULL});
  add_filter(chooser, _("All Files"), NULL);
}

static void on_response(GtkNativeDialog *dialog, int response, Request *request) {
  g_autoptr(GFile) file =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file(GTK_FILE_CHOOSER(dialog)) : NULL;
  if (file && g_file_peek_path(file))
    request->chosen(request->owner, g_file_peek_path(file));
  g_object_unref(request->owner);
  g_free(request);
  g_object_unref(dialog);
}

void ltn_choose_file(GtkWidget *owner, LtnChooseKind kind, const char *near, const char *name,
                     LtnChosenFunc chosen) {
  static const char *const titles[] = {
      [LTN_CHOOSE_FLOW] = N_("Open Flow"),
      [LTN_CHOOSE_NEW_FLOW] = N_("Save Flow"),
      [LTN_CHOOSE_UNIT] = N_("Choose a Shader or Flow"),
      [LTN_CHOOSE_EXPORT] = N_("Export Flow"),
      [LTN_CHOOSE_NEW_SHADER] = N_("Save Shader"),
      [LTN_CHOOSE_INPUT] = N_("Choose a Video or Picture"),
      [LTN_CHOOSE_OUTPUT] = N_("Choose Where to Render"),
      [LTN_CHOOSE_FRAME] = N_("Save This Frame"),
  };
  gboolean creates = name != NULL && kind != LTN_CHOOSE_INPUT;
  GtkFileChooserNative *dialog = gtk_file_chooser_native_new(
      _(titles[kind]), GTK_WINDOW(gtk_widget_get_root(owner)),
      creates ? GTK_FILE_CHOOSER_ACTION_SAVE : GTK_FILE_CHOOSER_ACTION_OPEN, NULL, NULL);
  GtkFileChooser *chooser = GTK_FILE_CHOOSER(dialog);
  add_filters(chooser, kind);
  g_autofree char *folder_path = near ? g_path_get_dirname(near) : g_get_current_dir();
  g_autoptr(GFile) folder = g_file_new_for_path(folder_path);
  if (g_file_test(folder_path, G_FILE_TEST_IS_DIR))
    gtk_file_chooser_set_current_folder(chooser, folder, NULL);
  if (creates)
    gtk_file_chooser_set_current_name(chooser, name);
  Request request = {g_object_ref(owner), chosen};
  g_signal_connect(dialog, "response", G_CALLBACK(on_response),
                   g_memdup2(&request, sizeof request));
  gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(dialog), TRUE);
  gtk_native_dialog_show(GTK_NATIVE_DIALOG(dialog));
}
