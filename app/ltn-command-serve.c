/* `lateen serve`, and the worker that it starts. */
#include "ltn-cli.h"

#include "ltn-guest.h"
#include "ltn-job-server.h"
#include "ltn-keyring.h"
#include "ltn-limits.h"
#include "ltn-needs.h"
#include "ltn-server.h"
#include "ltn-text.h"
#include "ltn-worker.h"

#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <glib-unix.h>
#include <stdio.h>

static const LtnHelp help = {
    "",
    "Draws flows for other machines. The first line that it prints is its address, which holds a\n"
    "secret token. Each client gets a confined process that can open none of this machine's files.",
    "  lateen serve --listen 0.0.0.0:7420 --tag lab\n"
    "  lateen serve --grant ada\n"
    "  lateen serve --revoke ada",
};

typedef struct {
  LtnHostOptions host;
  char *listen, *grant, *revoke;
  gboolean users, allow_unconfined;
  LtnHost *running;
} Serve;

static gboolean read_amount(const char *flag, const char *word, double *amount) {
  if (!word || (ltn_text_to_number(word, amount) && *amount > 0 && *amount <= 1e6))
    return TRUE;
  ltn_cli_wrong_call("%s takes a number above 0, not '%s'", flag, word);
  return FALSE;
}

static gboolean read_bytes(const char *flag, const char *word, gint64 *bytes) {
  guint64 read = 0;
  if (word && (!ltn_memory_parse(word, &read, NULL) || read == 0)) {
    ltn_cli_wrong_call("%s takes a size such as 512M or 8G, not '%s'", flag, word);
    return FALSE;
  }
  *bytes = word ? (gint64)read : *bytes;
  return TRUE;
}

static gboolean parse(Serve *serve, int argc, char **argv) {
  LtnHostOptions *host = &serve->host;
  g_autofree char *timeout = NULL, *memory = NULL, *quota = NULL, *days = NULL;
  const GOptionEntry entries[] = {
      {"listen", 0, 0, G_OPTION_ARG_STRING, &serve->listen,
       "Where to listen (127.0.0.1:7420); port 0 picks a free one", "HOST:PORT"},
      {"stdio", 0, 0, G_OPTION_ARG_NONE, &host->stdio,
       "Serve one client on standard input and output, as ssh:// does", NULL},
      {"tag", 0, 0, G_OPTION_ARG_STRING_ARRAY, &host->tags,
       "A word that a flow's needs can ask for", "TAG"},
      {"device", 0, 0, G_OPTION_ARG_STRING, &host->device, "Use only this GPU of `lateen devices`",
       "GPU"},
      {"frame-timeout", 0, 0, G_OPTION_ARG_STRING, &timeout, "Stop a frame that takes longer (60)",
       "SECONDS"},
      {"memory", 0, 0, G_OPTION_ARG_STRING, &memory,
       "What one client's process may use (half of the machine's)", "SIZE"},
      {"concurrency", 0, 0, G_OPTION_ARG_INT, &host->concurrency,
       "Renders at once on each GPU; the rest wait in line", "N"},
      {"quota", 0, 0, G_OPTION_ARG_STRING, &quota, "What each user's jobs may store (20G)", "SIZE"},
      {"keep-days", 0, 0, G_OPTION_ARG_STRING, &days, "How long jobs and their media are kept (7)",
       "DAYS"},
      {"allow-unconfined", 0, 0, G_OPTION_ARG_NONE, &serve->allow_unconfined,
       "Listen beyond loopback even if clients cannot be confined", NULL},
      {"grant", 0, 0, G_OPTION_ARG_STRING, &serve->grant,
       "Print an address with USER's own token, and end", "USER"},
      {"revoke", 0, 0, G_OPTION_ARG_STRING, &serve->revoke, "Take USER's token back, and end",
       "USER"},
      {"users", 0, 0, G_OPTION_ARG_NONE, &serve->users, "List those who have a token, and end",
       NULL},
      G_OPTION_ENTRY_NULL,
  };
  if (!ltn_cli_parse(&help, entries, NULL, &argc, &argv))
    return FALSE;
  if (argc > 1)
    ltn_cli_wrong_call("unexpected '%s'", argv[1]);
  else if (!!serve->grant + !!serve->revoke + serve->users + host->stdio > 1 ||
           (host->stdio && serve->listen))
    ltn_cli_wrong_call("--stdio goes with no --listen, and --stdio, --grant, --revoke and --users "
                       "with none of the others");
  else if (host->concurrency > LTN_MAX_CONCURRENCY)
    ltn_cli_wrong_call("--concurrency takes a number from 1 to %d", LTN_MAX_CONCURRENCY);
  else
    return read_amount("--frame-timeout", timeout, &host->frame_timeout) &&
           read_amount("--keep-days", days, &host->keep_days) &&
           read_bytes("--memory", memory, &host->memory) &&
           read_bytes("--quota", quota, &host->quota);
  return FALSE;
}

static gboolean print_address(const char *user, const char *host, guint16 port, GError **error) {
  g_autofree char *place = host ? g_strdup_printf("%s:%u", host, port) : NULL;
  g_autofree char *address = ltn_keyring_grant(user, place, error);
  return address && puts(address) >= 0 && fflush(stdout) == 0;
}

static void grant(const Serve *serve, GError **error) {
  g_autofree char *host = NULL;
  g_autoptr(GInetSocketAddress) address =
      serve->listen ? ltn_server_resolve(serve->listen, &host, error) : NULL;
  if (address || !serve->listen)
    print_address(serve->grant, host, address ? g_inet_socket_address_get_port(address) : 0, error);
}

static void list_users(GError **error) {
  g_autoptr(GPtrArray) users = ltn_keyring_users(error);
  for (guint i = 0; users && i < users->len; i++)
    puts(users->pdata[i]);
}

static char *identify_owner(const char *token, gpointer data, GError **error) {
  return g_strdup(LTN_OWNER);
}

static void serve_stdio(LtnHost *host, GError **error) {
  /* A write that blocks could not be given up. */
  g_unix_set_fd_nonblocking(STDOUT_FILENO, TRUE, NULL);
  g_autoptr(GInputStream) input = g_unix_input_stream_new(STDIN_FILENO, FALSE);
  g_autoptr(GOutputStream) output = g_unix_output_stream_new(STDOUT_FILENO, FALSE);
  g_autoptr(GIOStream) stream = g_simple_io_stream_new(input, output);
  g_autoptr(LtnChannel) channel = ltn_channel_new(stream);
  ltn_channel_follow(channel, ltn_cli_interrupt());
  ltn_guest_serve(host, channel, identify_owner, NULL, error);
}

static void log_line(const char *line, gpointer unused) {
  fprintf(stderr, "lateen: %s\n", line);
}

static void describe(const LtnHost *host, gboolean loopback) {
  for (guint i = 0; i < host->offer->devices->len; i++) {
    const LtnOfferDevice *device = ltn_offer_device(host->offer, i);
    fprintf(stderr, "lateen: drawing with %s%s\n", device->renderer,
            device->software ? ", on the CPU" : "");
  }
  if (host->not_confined)
    fprintf(stderr, "lateen: warning: clients are not confined: %s\n", host->not_confined->message);
  if (loopback)
    log_line("only this machine can connect; --listen 0.0.0.0:PORT lets others", NULL);
}

static void wake(GCancellable *cancellable, gpointer unused) {
  g_main_context_wakeup(NULL);
}

static void listen_until_stopped(const Serve *serve, LtnHost *host, GError **error) {
  g_autofree char *name = NULL;
  g_autoptr(GInetSocketAddress) address =
      ltn_server_resolve(serve->listen ?: "127.0.0.1", &name, error);
  if (!address)
    return;
  gboolean loopback = g_inet_address_get_is_loopback(g_inet_socket_address_get_address(address));
  if (host->not_confined && !loopback && !serve->allow_unconfined) {
    ltn_set_error(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                  "clients cannot be confined here (%s), so only loopback is allowed; if you trust "
                  "everyone who has a token, add --allow-unconfined",
                  host->not_confined->message);
    return;
  }
  GCancellable *stop = ltn_cli_interrupt();
  guint16 port = ltn_server_start(host, address, log_line, error);
  if (!port || !ltn_job_resume(host, error) || !print_address(LTN_OWNER, name, port, error))
    return;
  describe(host, loopback);
  g_cancellable_connect(stop, G_CALLBACK(wake), NULL, NULL);
  while (!g_cancellable_is_cancelled(stop))
    g_main_context_iteration(NULL, TRUE);
}

/* Threads may use the host and the options until the process ends, so neither is freed. */
int ltn_command_serve(int argc, char **argv) {
  static Serve serve = {.host = {.frame_timeout = 60, .quota = 20LL << 30, .keep_days = 7}};
  if (!parse(&serve, argc, argv))
    return LTN_EXIT_WRONG_CALL;
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(GError) error = NULL;
  if (serve.grant)
    grant(&serve, &error);
  else if (serve.revoke)
    ltn_keyring_revoke(serve.revoke, &error);
  else if (serve.users)
    list_users(&error);
  else if ((serve.running = ltn_host_new(&serve.host, &error)) && serve.host.stdio)
    serve_stdio(serve.running, &error);
  else if (serve.running)
    listen_until_stopped(&serve, serve.running, &error);
  ltn_problems_take(problems, &error);
  return ltn_cli_report(problems);
}

int ltn_command_worker(int argc, char **argv) {
  ltn_worker_main(argc == 2 ? argv[1] : "");
}
