/* The editor. It draws in child processes of the `lateen` that lies beside it. */
#include "ltn-application.h"

#include <glib.h>

int main(int argc, char **argv) {
  /* SVT-AV1 has no other switch for its log. */
  g_setenv("SVT_LOG", "0", FALSE);
  return ltn_application_run(argc, argv);
}
