/* The editor as a program: a window for each flow on its command line. */
#pragma once

#include "ltn-executor.h"

/* Makes what draws one window's pictures. */
typedef LtnExecutor *(*LtnExecutorFactory)(void);

/* Gives the exit status. */
int ltn_application_run(LtnExecutorFactory new_executor, int argc, char **argv);
