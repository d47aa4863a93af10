/* Options, messages and signals for the command line. */
#include "ltn-cli.h"

#include <errno.h>
#include <glib-unix.h>
#include <malloc.h>
#include <stdio.h>

static GCancellable *interrupt;
static gboolean skip_exit_handlers;

gboolean ltn_cli_parse(const LtnHelp *help, const GOptionEntry *entries, const GOptionEntry *more,
                       int *argc, char ***argv) {
  g_autoptr(GOptionContext) context = g_option_context_new(help->usage);
  g_autofree char *examples = g_strconcat("Examples:\n", help->examples, NULL);
  g_option_context_set_summary(context, help->summary);
  g_option_context_set_description(context, examples);
  g_option_context_add_main_entries(context, entries, NULL);
  if (more)
    g_option_context_add_main_entries(context, more, NULL);
  g_autoptr(GError) error = NULL;
  if (!g_option_context_parse(context, argc, argv, &error)) {
    ltn_cli_wrong_call("%s", error->message);
    return FALSE;
  }
  /* GLib keeps the -- before a name that starts with a dash. */
  for (int i = 1; i < *argc; i++) {
    if (g_str_equal((*argv)[i], "--")) {
      memmove(*argv + i, *argv + i + 1, (*argc - i) * sizeof(char *));
      (*argc)--;
      break;
    }
  }
  return TRUE;
}

int ltn_cli_wrong_call(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  fprintf(stderr, "lateen: %s\nTry `%s --help`.\n", message, g_get_prgname());
  return LTN_EXIT_WRONG_CALL;
}

int ltn_cli_report(const LtnProblems *problems) {
  for (guint i = 0; i < problems->len; i++) {
    const GError *error = problems->pdata[i];
    if (error->domain == G_OPTION_ERROR)
      return ltn_cli_wrong_call("%s", error->message);
    fprintf(stderr, "lateen: %s\n", error->message);
  }
  return problems->len > 0 ? LTN_EXIT_FAILED : LTN_EXIT_OK;
}

static gboolean on_signal(gpointer unused) {
  if (g_cancellable_is_cancelled(interrupt))
    _exit(LTN_EXIT_FAILED);
  g_cancellable_cancel(interrupt);
  return G_SOURCE_CONTINUE;
}

static gpointer watch_signals(gpointer context) {
  for (;;)
    g_main_context_iteration(context, TRUE);
  return NULL;
}

GCancellable *ltn_cli_interrupt(void) {
  static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
  if (interrupt)
    return interrupt;
  interrupt = g_cancellable_new();
  GMainContext *context = g_main_context_new();
  for (guint i = 0; i < G_N_ELEMENTS(signals); i++) {
    struct sigaction before;
    /* nohup asks that a hang-up be ignored. */
    if (signals[i] == SIGHUP && sigaction(SIGHUP, NULL, &before) == 0 &&
        before.sa_handler == SIG_IGN)
      continue;
    g_autoptr(GSource) source = g_unix_signal_source_new(signals[i]);
    g_source_set_callback(source, on_signal, NULL, NULL);
    g_source_attach(source, context);
  }
  g_thread_unref(g_thread_new("lateen-signals", watch_signals, context));
  return interrupt;
}

/* glibc grows a thread's heap by a page at a time, which costs a shader compiler thousands of
 * system calls. Asking for more fixes its other limits too, so they are set where frames would take
 * them. */
void ltn_cli_widen_heaps(void) {
#ifdef __GLIBC__
  mallopt(M_TOP_PAD, 16 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
}

void ltn_cli_release(gpointer executor) {
  if (!g_cancellable_is_cancelled(interrupt))
    g_object_unref(executor);
}

void ltn_cli_skip_exit_handlers(void) {
  skip_exit_handlers = TRUE;
}

void ltn_cli_exit(int status) {
  if ((fflush(stdout) != 0 || ferror(stdout)) && status == LTN_EXIT_OK) {
    if (errno != EPIPE)
      fprintf(stderr, "lateen: cannot write to standard output: %s\n", g_strerror(errno));
    status = LTN_EXIT_FAILED;
  }
  /* A driver's exit handlers would wait for a draw that is still going on. */
  if (skip_exit_handlers || g_cancellable_is_cancelled(interrupt))
    _exit(status);
  exit(status);
}
