/* The editor's window: a viewer, a canvas and an inspector on one document. */
#pragma once

#include <adwaita.h>

#define LTN_TYPE_WINDOW (ltn_window_get_type())
G_DECLARE_FINAL_TYPE(LtnWindow, ltn_window, LTN, WINDOW, AdwApplicationWindow)

/* Shows a new window, on the flow at @path or for NULL on the welcome page. */
void ltn_window_launch(GtkApplication *application, const char *path);
