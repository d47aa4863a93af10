/* What the parts of the window share: ltn-window.c has the widgets, ltn-window-actions.c all that
 * menus and keys can do, ltn-window-files.c opening and saving, and ltn-window-send.c rendering and
 * servers. */
#pragma once

#include "ltn-address.h"
#include "ltn-canvas.h"
#include "ltn-code-pane.h"
#include "ltn-inspector.h"
#include "ltn-viewer.h"
#include "ltn-window.h"

typedef void (*LtnWindowFunc)(LtnWindow *self);

struct _LtnWindow {
  AdwApplicationWindow parent_instance;
  LtnDocument *document;
  LtnWindowFunc after_save; /* What waits for the dialog that is open. */
  char *wanted;             /* The file, example or draft that it is for. */
  gboolean asking;
  gboolean code_was_shown;

  AdwWindowTitle *title;
  AdwToastOverlay *toasts;
  GtkStack *pages;
  GtkPaned *code_split;
  GtkWidget *header, *start_tools, *end_tools, *code_toggle, *inspector_toggle;
  GtkWidget *consent_bar, *missing_bar, *welcome;
  GtkLabel *consent_text, *missing_text;
  LtnCodePane *code;
  GtkMenuButton *run_on;
  AdwButtonContent *run_on_content;
  LtnViewer *viewer;
  LtnCanvas *canvas;
  LtnInspector *inspector;
};

void ltn_window_add_actions(LtnWindow *self);
void ltn_window_enable_actions(LtnWindow *self);

/* Shows examples, recent files and drafts until a flow is opened. */
void ltn_window_welcome(LtnWindow *self);
gboolean ltn_window_is_welcoming(LtnWindow *self);

/* Shows @text for a while, with a button for the window's @action unless @label is NULL. */
void ltn_window_toast(LtnWindow *self, const char *text, const char *label, const char *action);

void ltn_window_show_failure(LtnWindow *self, const char *heading, const char *text);

/* What is being typed in a field counts once the field loses the focus. */
void ltn_window_finish_typing(LtnWindow *self);

/* Replaces the flow without asking, or tells the user why it cannot. If a draft of that file was
 * left behind, it is recovered. */
void ltn_window_open(LtnWindow *self, const char *path);

/* Opens the flow at @path in a window of its own, or raises the one that has it. */
void ltn_window_enter_flow(LtnWindow *self, const char *path);

/* These ask first if there are changes to lose. */
void ltn_window_new_flow(LtnWindow *self);
void ltn_window_choose_flow(LtnWindow *self);
void ltn_window_go_home(LtnWindow *self);
void ltn_window_open_example(LtnWindow *self, const char *name);
void ltn_window_open_uri(LtnWindow *self, const char *uri);
void ltn_window_recover(LtnWindow *self, const char *draft);
void ltn_window_close(LtnWindow *self);

void ltn_window_save(LtnWindow *self);
void ltn_window_save_as(LtnWindow *self);

/* An executor for the preview, on @address or for NULL in a child process. */
LtnExecutor *ltn_window_new_executor(const LtnAddress *address, gboolean background);

/* Gives the player, which has @executor, its other executors, and adds the action "run-on". */
void ltn_window_set_up_places(LtnWindow *self, LtnExecutor *executor);

void ltn_window_choose_place(LtnWindow *self);
void ltn_window_show_servers(LtnWindow *self);
void ltn_window_show_jobs(LtnWindow *self);
void ltn_window_render(LtnWindow *self);
void ltn_window_export(LtnWindow *self);
void ltn_window_export_with_media(LtnWindow *self);
