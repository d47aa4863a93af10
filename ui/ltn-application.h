/* The editor as a program: a window for each flow on its command line. */
#pragma once

#include "ltn-executor.h"

struct _GtkApplication;

/* Makes what draws one window's pictures. */
typedef LtnExecutor *(*LtnExecutorFactory)(void);

/* Gives the exit status. */
int ltn_application_run(LtnExecutorFactory new_executor, int argc, char **argv);

/* Shows a new window, on the flow at @path or for NULL on the welcome page. */
void ltn_application_open(struct _GtkApplication *application, const char *path);
