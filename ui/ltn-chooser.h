/* Asks the user for a file. */
#pragma once

#include <gtk/gtk.h>

typedef enum {
  LTN_CHOOSE_FLOW,
  LTN_CHOOSE_NEW_FLOW,
  LTN_CHOOSE_EXPORT,
  LTN_CHOOSE_UNIT,
  LTN_CHOOSE_NEW_SHADER,
  LTN_CHOOSE_INPUT,
  LTN_CHOOSE_OUTPUT,
  LTN_CHOOSE_FRAME,
} LtnChooseKind;

/* @path is absolute. It is not called if the user cancels. */
typedef void (*LtnChosenFunc)(GtkWidget *owner, const char *path);

/* Starts beside the file @near, which may be NULL. A new file is first named @name. */
void ltn_choose_file(GtkWidget *owner, LtnChooseKind kind, const char *near, const char *name,
                     LtnChosenFunc chosen);
