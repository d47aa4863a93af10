/* What the parts of the window share: ltn-window.c has the widgets, ltn-window-actions.c all that
 * menus and keys can do, and ltn-window-files.c the dialogs of opening and saving. */
#pragma once

#include "ltn-canvas.h"
#include "ltn-inspector.h"
#include "ltn-viewer.h"
#include "ltn-window.h"

typedef void (*LtnWindowFunc)(LtnWindow *self);

struct _LtnWindow {
  AdwApplicationWindow parent_instance;
  LtnDocument *document;
  LtnWindowFunc after_save; /* What waits for the dialog that is open. */
  gboolean asking;

  AdwWindowTitle *title;
  AdwToastOverlay *toasts;
  GtkWidget *empty;
  LtnViewer *viewer;
  LtnCanvas *canvas;
  LtnInspector *inspector;
};

void ltn_window_add_actions(LtnWindow *self);
void ltn_window_enable_actions(LtnWindow *self);

/* These ask first if there are changes to lose. */
void ltn_window_new_flow(LtnWindow *self);
void ltn_window_choose_flow(LtnWindow *self);
void ltn_window_try_webcam(LtnWindow *self);
void ltn_window_close(LtnWindow *self);

void ltn_window_save(LtnWindow *self);
void ltn_window_save_as(LtnWindow *self);
