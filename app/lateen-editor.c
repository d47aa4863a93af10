/* The editor, drawing with this machine's GL. */
#include "ltn-application.h"
#include "ltn-gl-executor.h"

static LtnExecutor *new_executor(void) {
  return ltn_gl_executor_new(NULL);
}

int main(int argc, char **argv) {
  return ltn_application_run(new_executor, argc, argv);
}
