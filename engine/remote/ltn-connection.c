/* Picks the transport of an address, and says hello. */
#include "ltn-connection.h"

#include "ltn-dial.h"
#include "ltn-hello.h"
#include "ltn-limits.h"
#include "ltn-tls.h"

enum {
  NOT_FOUND_STATUS = 127,
};

static void add_ssh(GStrvBuilder *words, const LtnAddress *address) {
  g_autofree char *timeout = g_strdup_printf("ConnectTimeout=%d", LTN_MAX_HANDSHAKE_SECONDS);
  g_autofree char *port = g_strdup_printf("%d", address->port);
  g_autofree char *program = g_shell_quote(address->program ?: "lateen");
  g_strv_builder_add_many(words, "ssh", "-T", "-e", "none", "-o", timeout, NULL);
  if (address->port > 0)
    g_strv_builder_add_many(words, "-p", port, NULL);
  if (address->user)
    g_strv_builder_add_many(words, "-l", address->user, NULL);
  g_strv_builder_add_many(words, "--", address->host, address->program ? program : "lateen", NULL);
}

GStrv ltn_slurm_demands(const LtnNeeds *needs) {
  GPtrArray *words = g_ptr_array_new_null_terminated(3, NULL, TRUE);
  g_autofree char *tags = needs->tags ? g_strjoinv("&", needs->tags) : NULL;
  if (needs->gpu)
    g_ptr_array_add(words, g_strdup("--gres=gpu:1"));
  if (needs->memory)
    g_ptr_array_add(words, g_strdup_printf("--mem=%" G_GUINT64_FORMAT "M",
                                           (needs->memory + (1 << 20) - 1) >> 20));
  if (tags && *tags)
    g_ptr_array_add(words, g_strconcat("--constraint=", tags, NULL));
  return (GStrv)g_ptr_array_free(words, FALSE);
}

static void add_srun(GStrvBuilder *words, const LtnAddress *address, const LtnWish *wish) {
  LtnNeeds needs = wish && wish->needs ? *wish->needs : (LtnNeeds){0};
  /* The variable can name a kind of GPU, and an option would overrule it. */
  needs.gpu &= !g_getenv("SLURM_GRES");
  g_auto(GStrv) demands = ltn_slurm_demands(&needs);
  g_autofree char *partition = g_strconcat("--partition=", address->host, NULL);
  g_strv_builder_add_many(words, "srun", "--unbuffered", "--ntasks=1", "--job-name=lateen", NULL);
  if (*address->host)
    g_strv_builder_add(words, partition);
  g_strv_builder_addv(words, (const char **)demands);
  g_strv_builder_add(words, ltn_program_path());
}

static LtnConnection *start_server(const LtnAddress *address, const LtnWish *wish, GError **error) {
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  if (address->kind == LTN_ADDRESS_SSH)
    add_ssh(words, address);
  else if (address->kind == LTN_ADDRESS_SLURM)
    add_srun(words, address, wish);
  else
    g_strv_builder_add(words, ltn_program_path());
  g_strv_builder_add_many(words, "serve", "--stdio", NULL);
  g_auto(GStrv) argv = g_strv_builder_end(words);
  g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);
  return ltn_connection_spawn(launcher, (const char *const *)argv, error);
}

static LtnConnection *open_transport(const LtnAddress *address, const LtnWish *wish,
                                     GCancellable *cancellable, GError **error) {
  if (address->kind != LTN_ADDRESS_TLS)
    return start_server(address, wish, error);
  LtnConnection connection = {ltn_tls_connect(address, cancellable, error)};
  return connection.channel ? g_memdup2(&connection, sizeof connection) : NULL;
}

/* Slurm's queue takes as long as it takes. */
static double patience_with(const LtnAddress *address) {
  if (address->kind == LTN_ADDRESS_SSH && isatty(STDERR_FILENO))
    return LTN_MAX_PASSWORD_SECONDS;
  return address->kind == LTN_ADDRESS_SLURM ? 0
         : address->kind == LTN_ADDRESS_TLS ? LTN_MAX_HANDSHAKE_SECONDS
                                            : LTN_MAX_LOGIN_SECONDS;
}

static gboolean say_hello(LtnConnection *connection, const LtnAddress *address, const LtnWish *wish,
                          GError **error) {
  LtnChannel *channel = connection->channel;
  g_autoptr(JsonNode) hello = ltn_hello_new("hello", address->token, wish);
  if (!ltn_channel_expect_greeting(channel, connection->process ? LTN_MAX_LOGIN_NOISE_BYTES : 0,
                                   error))
    return FALSE;
  gint64 start = g_get_monotonic_time();
  g_autoptr(JsonNode) answer =
      ltn_channel_greet(channel, error) && ltn_channel_send(channel, hello, NULL, error)
          ? ltn_channel_receive(channel, NULL, error)
          : NULL;
  connection->round_trip = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
  g_auto(LtnHello) welcome = {0};
  if (!answer || !ltn_hello_read(&welcome, answer, "welcome", error))
    return FALSE;
  connection->zstd = ltn_hello_has_zstd(&welcome);
  connection->offer = ltn_offer_from_json(ltn_json_member(answer, "offer"), error);
  return connection->offer != NULL;
}

/* What ssh or srun said tells more than a closed pipe. */
static void explain(LtnConnection *connection, const LtnAddress *address, GError **fault) {
  if (!connection || !connection->process || !g_error_matches(*fault, LTN_ERROR, LTN_ERROR_IO))
    return;
  GSubprocess *process = connection->process;
  g_autofree char *words = ltn_connection_last_words(connection);
  g_autoptr(GError) old = g_steal_pointer(fault);
  if (address->kind == LTN_ADDRESS_SSH && !g_subprocess_get_identifier(process) &&
      g_subprocess_get_if_exited(process) &&
      g_subprocess_get_exit_status(process) == NOT_FOUND_STATUS)
    ltn_set_error(fault, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                  "Lateen was not found there (%s). Install it, or give its path, as in "
                  "ssh://HOST/opt/lateen/bin/lateen",
                  words ?: "no such command");
  else
    ltn_set_error(fault, LTN_ERROR_IO, LTN_NOWHERE, "it cannot be reached: %s",
                  words ?: ltn_error_cause(old));
}

LtnConnection *ltn_connection_open(const LtnAddress *address, const LtnWish *wish,
                                   GCancellable *cancellable, GError **error) {
  g_autoptr(GError) fault = NULL;
  g_autoptr(LtnConnection) connection = open_transport(address, wish, cancellable, &fault);
  if (connection) {
    ltn_channel_follow(connection->channel, cancellable);
    ltn_channel_set_deadline(connection->channel, patience_with(address),
                             "it did not answer in time");
  }
  if (connection && say_hello(connection, address, wish, &fault)) {
    ltn_channel_set_deadline(connection->channel, 0, NULL);
    ltn_channel_keep_alive(connection->channel);
    return g_steal_pointer(&connection);
  }
  explain(connection, address, &fault);
  if (ltn_check_cancelled(cancellable, error))
    ltn_set_error(error, fault->domain == LTN_ERROR ? fault->code : LTN_ERROR_IO, LTN_NOWHERE,
                  "server %s: %s", address->name, fault->message);
  return NULL;
}

LtnOffer *ltn_connection_ask(const LtnAddress *address, GCancellable *cancellable, GError **error) {
  g_autoptr(LtnConnection) connection =
      ltn_connection_open(address, &(LtnWish){.purpose = (char *)"status"}, cancellable, error);
  return connection ? g_steal_pointer(&connection->offer) : NULL;
}
