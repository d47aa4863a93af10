/* The editor. It draws in child processes of the `lateen` that lies beside it. */
#include "ltn-application.h"

int main(int argc, char **argv) {
  return ltn_application_run(argc, argv);
}
