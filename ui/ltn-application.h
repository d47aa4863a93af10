/* The editor as a program: a window for each flow on its command line. */
#pragma once

/* Gives the exit status. */
int ltn_application_run(int argc, char **argv);
