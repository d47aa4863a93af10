/* Counts connections, and ends those of users who have been revoked. */
#include "ltn-server.h"

#include "ltn-guest.h"
#include "ltn-keyring.h"
#include "ltn-limits.h"
#include "ltn-tls.h"

#include <pthread.h>
#include <sys/resource.h>

#define CROWDED "too many others have not yet said hello"

enum {
  /* GIO does every TLS handshake of a process in one small pool of threads, which peers that stall
   * would fill. So only a few are under way, and when others wait, none for long. */
  MOST_HANDSHAKES = 16,
  TURN_MICROSECONDS = 1000000,
  STACK_BYTES = 1 << 20,
};

typedef struct {
  LtnHost *host;
  GTlsCertificate *identity;
  LtnWarnFunc log;
  GMutex lock;
  GQueue strangers; /* Visit, the oldest first. */
  GQueue shaking;   /* Those of them that are in a TLS handshake. */
  GQueue guests;
  GCond changed;
} Server;

typedef struct {
  Server *server;
  LtnChannel *channel;
  GSocket *socket;
  char *peer;
  gint64 turn_ends;
  char *user;
  char *token;
} Visit;

static gboolean check_room(const Server *server, const char *user, GError **error) {
  guint own = 0;
  for (GList *link = server->guests.head; link; link = link->next)
    own += g_str_equal(((Visit *)link->data)->user, user);
  return (own < LTN_MAX_USER_CONNECTIONS && server->guests.length < LTN_MAX_CONNECTIONS) ||
         ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE,
                  "it has all the connections that it takes: %d of one user, and %d in all",
                  LTN_MAX_USER_CONNECTIONS, LTN_MAX_CONNECTIONS);
}

static char *identify(const char *token, gpointer data, GError **error) {
  Visit *visit = data;
  Server *server = visit->server;
  g_autofree char *user = ltn_keyring_identify(token ?: "");
  if (!user) {
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                  "the token in the address is wrong or has been revoked; the server's owner can "
                  "give a new address");
    return NULL;
  }
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
  if (!check_room(server, user, error))
    return NULL;
  visit->user = g_strdup(user);
  visit->token = g_strdup(token);
  g_queue_remove(&server->strangers, visit);
  g_queue_push_tail(&server->guests, visit);
  return g_steal_pointer(&user);
}

static void take_turn(Visit *visit) {
  Server *server = visit->server;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
  while (server->shaking.length >= MOST_HANDSHAKES) {
    gint64 turn_ends = ((Visit *)g_queue_peek_head(&server->shaking))->turn_ends;
    if (g_get_monotonic_time() >= turn_ends)
      ltn_channel_break(((Visit *)g_queue_pop_head(&server->shaking))->channel, CROWDED);
    else
      g_cond_wait_until(&server->changed, &server->lock, turn_ends);
  }
  visit->turn_ends = g_get_monotonic_time() + TURN_MICROSECONDS;
  g_queue_push_tail(&server->shaking, visit);
}

/* A failure breaks the channel, whose first use then tells why. */
static void shake_hands(Visit *visit) {
  Server *server = visit->server;
  GCancellable *broken = ltn_channel_broken(visit->channel);
  g_autoptr(GError) error = NULL;
  ltn_channel_set_deadline(visit->channel, LTN_MAX_HANDSHAKE_SECONDS,
                           "it did not say hello in time");
  if (g_socket_condition_wait(visit->socket, G_IO_IN, broken, &error)) {
    take_turn(visit);
    g_tls_connection_handshake(G_TLS_CONNECTION(ltn_channel_stream(visit->channel)), broken,
                               &error);
  }
  if (error)
    ltn_channel_break(visit->channel, error->message);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
  g_queue_remove(&server->shaking, visit);
  g_cond_broadcast(&server->changed);
}

static gpointer attend(gpointer data) {
  g_autofree Visit *visit = data;
  Server *server = visit->server;
  g_autoptr(GError) error = NULL;
  shake_hands(visit);
  if (!ltn_guest_serve(server->host, visit->channel, identify, visit, &error)) {
    g_autofree char *cause = g_strdelimit(g_strdup(error->message), "\n", ' ');
    g_autofree char *line =
        g_strdup_printf("%s from %s: %.300s", visit->user ?: "a stranger", visit->peer, cause);
    server->log(line, NULL);
  }
  g_mutex_lock(&server->lock);
  g_queue_remove(&server->strangers, visit);
  g_queue_remove(&server->guests, visit);
  g_mutex_unlock(&server->lock);
  ltn_channel_unref(visit->channel);
  g_free(visit->peer);
  g_free(visit->user);
  g_free(visit->token);
  return NULL;
}

/* The oldest stranger makes room, so that silent connections cannot keep a user out. */
static gboolean on_incoming(GSocketService *service, GSocketConnection *socket, GObject *unused,
                            Server *server) {
  g_autoptr(GSocketAddress) peer = g_socket_connection_get_remote_address(socket, NULL);
  LtnChannel *channel = peer ? ltn_tls_accept(socket, server->identity, NULL) : NULL;
  if (!channel)
    return TRUE;
  Visit *visit = g_memdup2(&(Visit){server, channel, g_socket_connection_get_socket(socket),
                                    g_socket_connectable_to_string(G_SOCKET_CONNECTABLE(peer))},
                           sizeof(Visit));
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
  if (server->strangers.length >= LTN_MAX_STRANGERS)
    ltn_channel_break(((Visit *)g_queue_pop_head(&server->strangers))->channel, CROWDED);
  g_queue_push_tail(&server->strangers, visit);
  g_thread_unref(g_thread_new("lateen-guest", attend, visit));
  return TRUE;
}

static gboolean expel_revoked(gpointer data) {
  Server *server = data;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
  for (GList *link = server->guests.head; link; link = link->next) {
    const Visit *visit = link->data;
    if (!ltn_keyring_holds(visit->user, visit->token))
      ltn_channel_break(visit->channel, "the user has been revoked");
  }
  return G_SOURCE_CONTINUE;
}

GInetSocketAddress *ltn_server_resolve(const char *listen, char **shown, GError **error) {
  g_autoptr(GSocketConnectable) place = g_network_address_parse(listen, LTN_DEFAULT_PORT, error);
  if (!place)
    return NULL;
  const char *given = g_network_address_get_hostname(G_NETWORK_ADDRESS(place));
  g_autoptr(GResolver) resolver = g_resolver_get_default();
  g_autolist(GInetAddress) found =
      g_resolver_lookup_by_name(resolver, *given ? given : "0.0.0.0", NULL, error);
  if (!found)
    return NULL;
  const char *name = g_inet_address_get_is_any(found->data) ? g_get_host_name() : given;
  *shown = strchr(name, ':') ? g_strdup_printf("[%s]", name) : g_strdup(name);
  return G_INET_SOCKET_ADDRESS(
      g_inet_socket_address_new(found->data, g_network_address_get_port(G_NETWORK_ADDRESS(place))));
}

/* Each frame in shared memory holds a descriptor. */
static void allow_more_descriptors(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){MIN(limit.rlim_max, 1 << 16), limit.rlim_max});
}

/* A stream has five threads. Their stacks count in full against a limit on memory, and GLib ends
 * the process if a thread cannot be made. */
static void use_small_stacks(void) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

guint16 ltn_server_start(LtnHost *host, GInetSocketAddress *address, LtnWarnFunc log,
                         GError **error) {
  static Server server;
  static GSocketService *service;
  g_autoptr(GSocketAddress) bound = NULL;
  server = (Server){host, ltn_keyring_identity(error), log};
  service = g_socket_service_new();
  g_socket_listener_set_backlog(G_SOCKET_LISTENER(service), LTN_MAX_CONNECTIONS);
  if (!server.identity || !g_socket_listener_add_address(
                              G_SOCKET_LISTENER(service), G_SOCKET_ADDRESS(address),
                              G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, NULL, &bound, error))
    return 0;
  allow_more_descriptors();
  use_small_stacks();
  g_signal_connect(service, "incoming", G_CALLBACK(on_incoming), &server);
  g_timeout_add_seconds(1, expel_revoked, &server);
  return g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(bound));
}
