/* The editor's window: a viewer, a canvas and an inspector on one document. */
#pragma once

#include "ltn-executor.h"

#include <adwaita.h>

#define LTN_TYPE_WINDOW (ltn_window_get_type())
G_DECLARE_FINAL_TYPE(LtnWindow, ltn_window, LTN, WINDOW, AdwApplicationWindow)

/* Nothing else may use @executor. */
LtnWindow *ltn_window_new(GtkApplication *application, LtnExecutor *executor);

/* Shows examples, recent files and drafts until a flow is opened. */
void ltn_window_welcome(LtnWindow *self);

/* Replaces the flow without asking, or tells the user why it cannot. If a draft of that file was
 * left behind, it is recovered. */
void ltn_window_open(LtnWindow *self, const char *path);
