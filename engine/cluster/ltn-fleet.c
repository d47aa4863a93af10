/* Finds a run's servers, asks them what they have, and compares that with what is needed. */
#include "ltn-fleet.h"

#include "ltn-connection.h"
#include "ltn-limits.h"
#include "ltn-stages.h"

gboolean ltn_fleet_is_called_for(const LtnGraph *graph) {
  gboolean called = ltn_flow_get(graph->flow, "needs", NULL) != NULL;
  for (guint i = 0; i < graph->vertices->len; i++) {
    const LtnNode *node = ltn_graph_vertex(graph, i)->node;
    called |= ltn_node_get(node, "needs", NULL) || ltn_node_get(node, "server", NULL);
  }
  return called;
}

static void free_server(gpointer data) {
  LtnServer *server = data;
  ltn_address_unref(server->address);
  g_clear_pointer(&server->offer, ltn_offer_free);
  g_clear_error(&server->error);
  g_free(server);
}

static gboolean add_server(LtnFleet *fleet, const char *name, gboolean for_all, GError **error) {
  if (fleet->servers->len == LTN_MAX_SERVERS)
    return ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE,
                    "a run takes %d servers at most; for more, use `lateen submit --slurm`",
                    LTN_MAX_SERVERS);
  LtnServer server = {ltn_address_new(name, error), for_all};
  if (server.address)
    g_ptr_array_add(fleet->servers, g_memdup2(&server, sizeof server));
  return server.address != NULL;
}

static gboolean has_name(gconstpointer server, gconstpointer name) {
  return g_str_equal(((const LtnServer *)server)->address->name, name);
}

/* Adds the servers that the sinks' nodes name. *is_open tells whether any is left to others. */
static gboolean add_named(LtnFleet *fleet, const LtnGraph *graph, gboolean *is_open,
                          GError **error) {
  g_autofree guint *kinds = g_new0(guint, graph->vertices->len + 1);
  g_autofree gboolean *needed = ltn_stages_needed(graph);
  g_autoptr(GArray) demands = ltn_stages_demands(graph, kinds, error);
  for (guint i = 0; demands && i < graph->vertices->len; i++) {
    const LtnVertex *vertex = ltn_graph_vertex(graph, i);
    const char *name = g_array_index(demands, LtnDemand, kinds[i]).server;
    if (!needed[i] || !ltn_stages_hold(vertex))
      continue;
    *is_open |= !name;
    if (name && !g_ptr_array_find_with_equal_func(fleet->servers, name, has_name, NULL) &&
        !add_server(fleet, name, FALSE, error)) {
      ltn_error_locate(error, ltn_flow_place(graph->flow, vertex->node));
      return FALSE;
    }
  }
  return demands != NULL;
}

static gboolean add_servers(LtnFleet *fleet, const LtnGraph *graph, GError **error) {
  const char *const *names = fleet->options.names;
  for (guint i = 0; names && names[i]; i++)
    if (!add_server(fleet, names[i], TRUE, error))
      return FALSE;
  gboolean is_open = FALSE;
  if (graph && !add_named(fleet, graph, &is_open, error))
    return FALSE;
  if (names || (!is_open && fleet->servers->len > 0))
    return TRUE;
  guint local = 0;
  if (!g_ptr_array_find_with_equal_func(fleet->servers, LTN_LOCAL, has_name, &local))
    return add_server(fleet, LTN_LOCAL, TRUE, error);
  ((LtnServer *)fleet->servers->pdata[local])->for_all = TRUE;
  return TRUE;
}

void ltn_fleet_free(LtnFleet *fleet) {
  g_ptr_array_unref(fleet->servers);
  g_hash_table_unref(fleet->said);
  g_free(fleet->renderer);
  g_free(fleet->backend);
  g_mutex_clear(&fleet->lock);
  g_free(fleet);
}

void ltn_fleet_say(LtnFleet *fleet, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&fleet->lock);
  if (g_hash_table_add(fleet->said, message) && fleet->options.warn)
    fleet->options.warn(message, fleet->options.warn_data);
}

static void ask(gpointer data, gpointer cancellable) {
  LtnServer *server = data;
  if (server->address->kind != LTN_ADDRESS_SLURM)
    server->offer = ltn_connection_ask(server->address, cancellable, &server->error);
}

static gboolean ask_all(LtnFleet *fleet, LtnProblems *problems) {
  GCancellable *cancellable = fleet->options.cancellable;
  GThreadPool *askers = g_thread_pool_new(ask, cancellable, -1, FALSE, NULL);
  for (guint i = 0; i < fleet->servers->len; i++)
    g_thread_pool_push(askers, fleet->servers->pdata[i], NULL);
  g_thread_pool_free(askers, FALSE, TRUE);
  g_autoptr(GError) error = NULL;
  if (!ltn_check_cancelled(cancellable, &error)) {
    ltn_problems_take(problems, &error);
    return FALSE;
  }
  g_autoptr(GPtrArray) faults = g_ptr_array_new();
  for (guint i = 0; i < fleet->servers->len; i++)
    if (((LtnServer *)fleet->servers->pdata[i])->error)
      g_ptr_array_add(faults, ((LtnServer *)fleet->servers->pdata[i])->error);
  if (faults->len == fleet->servers->len) {
    ltn_problems_extend(problems, faults);
    return FALSE;
  }
  for (guint i = 0; i < faults->len; i++)
    ltn_fleet_say(fleet, "%s", ((GError *)faults->pdata[i])->message);
  return TRUE;
}

LtnFleet *ltn_fleet_new(const LtnFleetOptions *options, const LtnGraph *graph,
                        LtnProblems *problems) {
  g_autoptr(LtnFleet) fleet = g_new0(LtnFleet, 1);
  fleet->options = *options;
  fleet->servers = g_ptr_array_new_with_free_func(free_server);
  fleet->said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_mutex_init(&fleet->lock);
  g_autoptr(GError) error = NULL;
  gboolean ok = add_servers(fleet, graph, &error) && ask_all(fleet, problems);
  ltn_problems_take(problems, &error);
  return ok ? g_steal_pointer(&fleet) : NULL;
}

void ltn_fleet_note_loaded(LtnFleet *fleet, const char *renderer, const char *backend) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&fleet->lock);
  fleet->renderer = fleet->renderer ?: g_strdup(renderer);
  fleet->backend = fleet->backend ?: g_strdup(backend);
}

const LtnOfferDevice *ltn_site_device(LtnSite site) {
  return site.server->offer ? ltn_offer_device(site.server->offer, MAX(site.device, 0)) : NULL;
}

static GString *next_lack(GString *text) {
  return g_string_append(text, text->len ? ", " : "lacks ");
}

static GString *lacks_of(const LtnOffer *offer, const LtnOfferDevice *device,
                         const LtnNeeds *needs) {
  GString *text = g_string_new(NULL);
  g_autofree char *wanted = ltn_memory_to_string(needs->memory);
  g_autofree char *lent = ltn_memory_to_string((guint64)device->memory);
  if (needs->gpu && device->software)
    g_string_append_printf(next_lack(text), "a GPU (it has only %s)", device->renderer);
  if (needs->memory > (guint64)device->memory)
    g_string_append_printf(next_lack(text), "%s of memory (it lends %s)", wanted, lent);
  if (needs->gl > device->gl)
    g_string_append_printf(next_lack(text), "GL %d.%d (it has %d.%d)", needs->gl / 10,
                           needs->gl % 10, device->gl / 10, device->gl % 10);
  if (needs->side > device->max_side)
    g_string_append_printf(next_lack(text), "textures of %d pixels a side (it allows %d)",
                           needs->side, device->max_side);
  for (guint i = 0; needs->tags && needs->tags[i]; i++)
    if (!offer->tags || !g_strv_contains((const char *const *)offer->tags, needs->tags[i]))
      g_string_append_printf(next_lack(text), "the tag %s", needs->tags[i]);
  return text;
}

char *ltn_fleet_match(const LtnFleet *fleet, LtnServer *server, const LtnNeeds *needs,
                      GArray *sites) {
  if (server->error)
    return g_strdup("did not answer");
  if (!server->offer && sites)
    g_array_append_vals(sites, &(LtnSite){server, -1}, 1);
  g_autoptr(GString) least = NULL;
  for (guint i = 0; server->offer && i < server->offer->devices->len; i++) {
    const LtnOfferDevice *device = ltn_offer_device(server->offer, i);
    if (!ltn_device_is_chosen(fleet->options.device, i, device->renderer))
      continue;
    g_autoptr(GString) lacks = lacks_of(server->offer, device, needs);
    if (lacks->len == 0 && sites)
      g_array_append_vals(sites, &(LtnSite){server, (int)i}, 1);
    if (!least || lacks->len < least->len)
      least = g_string_assign(least ?: g_string_new(NULL), lacks->str);
  }
  if (server->offer && !least)
    return g_strdup_printf("lacks a device '%s'", fleet->options.device);
  return least && least->len ? g_strdup(least->str) : NULL;
}

guint ltn_fleet_count_devices(const LtnFleet *fleet) {
  g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(LtnSite));
  for (guint i = 0; i < fleet->servers->len; i++)
    g_free(ltn_fleet_match(fleet, fleet->servers->pdata[i], &(LtnNeeds){0}, sites));
  return MAX(sites->len, 1);
}
