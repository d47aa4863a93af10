/* `lateen check`. */
#include "ltn-cli.h"

#include "ltn-chain.h"
#include "ltn-gl-executor.h"
#include "ltn-inspect.h"

#include <stdio.h>

static const LtnHelp help = {
    "FILE...",
    "Loads and compiles shaders and flows, and goes on after one that fails.",
    "  lateen check tint.fs look.flow\n"
    "  lateen check --json shaders/*.fs",
};

static void check_file(const char *path, LtnExecutor *executor, LtnProblems *problems) {
  g_autoptr(LtnLibrary) library = ltn_library_new();
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnFlow) flow =
      ltn_is_flow_name(path) ? ltn_flow_load(path, &error) : ltn_chain_wrap_shader(path);
  ltn_problems_take(problems, &error);
  g_autoptr(LtnClosure) closure = flow ? ltn_closure_new(library, flow, problems) : NULL;
  if (closure)
    ltn_inspect_compile(closure, executor, NULL, problems);
}

/* The node around a lone shader is ours, and would only puzzle its author. */
static GError *without_node(const GError *error) {
  LtnPlace place = ltn_error_place(error);
  place.node = NULL;
  return ltn_error_new(LTN_ERROR_INVALID, place, "%s", ltn_error_cause(error));
}

static void append_member(GString *line, const char *name, const char *value) {
  if (!value)
    return;
  g_string_append_printf(line, ", \"%s\": ", name);
  ltn_json_append_string(line, value);
}

static void print_json(const char *path, const LtnProblems *problems) {
  g_autoptr(GString) line = g_string_new("{\"path\": ");
  ltn_json_append_string(line, path);
  g_string_append_printf(line, ", \"ok\": %s, \"errors\": [", problems->len ? "false" : "true");
  for (guint i = 0; i < problems->len; i++) {
    const GError *error = problems->pdata[i];
    LtnPlace place = ltn_error_place(error);
    g_string_append_printf(line, "%s{\"line\": %d", i ? ", " : "", place.line);
    append_member(line, "file", place.file);
    append_member(line, "node", place.node);
    append_member(line, "message", error->message);
    g_string_append_c(line, '}');
  }
  printf("%s]}\n", line->str);
}

int ltn_command_check(int argc, char **argv) {
  gboolean json = FALSE;
  g_autofree char *device = NULL;
  const GOptionEntry entries[] = {
      {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print a line of JSON for each file", NULL},
      {"device", 0, 0, G_OPTION_ARG_FILENAME, &device, "A number or a name from `lateen devices`",
       "GPU"},
      G_OPTION_ENTRY_NULL,
  };
  if (!ltn_cli_parse(&help, entries, NULL, &argc, &argv))
    return LTN_EXIT_WRONG_CALL;
  if (argc < 2)
    return ltn_cli_wrong_call("give the shaders or flows to check");

  ltn_cli_widen_heaps();
  g_autoptr(LtnExecutor) executor = ltn_gl_executor_new(device);
  int status = LTN_EXIT_OK;
  for (int i = 1; i < argc; i++) {
    g_autoptr(LtnProblems) problems = ltn_problems_new();
    check_file(argv[i], executor, problems);
    for (guint p = 0; !ltn_is_flow_name(argv[i]) && p < problems->len; p++) {
      g_autoptr(GError) old = problems->pdata[p];
      problems->pdata[p] = without_node(old);
    }
    if (json)
      print_json(argv[i], problems);
    else if (ltn_cli_report(problems) == LTN_EXIT_OK)
      printf("%s: ok\n", argv[i]);
    fflush(stdout);
    if (problems->len > 0)
      status = LTN_EXIT_FAILED;
  }
  return status;
}
