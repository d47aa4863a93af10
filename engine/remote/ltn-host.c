/* Finds what this machine can offer, and lends it to workers. */
#include "ltn-host.h"

#include "ltn-confine.h"
#include "ltn-dial.h"
#include "ltn-limits.h"
#include "ltn-needs.h"

static LtnOffer *probe(gboolean confined, gint64 memory, GError **error) {
  g_autoptr(LtnConnection) worker = ltn_worker_start(
      &(LtnWorkerOptions){.confined = confined, .memory = memory, .describe = TRUE}, error);
  if (!worker)
    return NULL;
  ltn_channel_set_deadline(worker->channel, LTN_MAX_COMPILE_SECONDS, "the GL driver did not start");
  g_autoptr(GError) fault = NULL;
  g_autoptr(JsonNode) message = ltn_channel_receive(worker->channel, NULL, &fault);
  if (message)
    return ltn_offer_from_json(ltn_json_member(message, "offer"), error);
  g_autofree char *words = fault->code == LTN_ERROR_IO ? ltn_connection_last_words(worker) : NULL;
  ltn_set_error(error, LTN_ERROR_DEVICE, LTN_NOWHERE, "%s", words ?: fault->message);
  return NULL;
}

static gboolean has_gpu(const LtnOffer *offer) {
  return offer && !ltn_offer_device(offer, 0)->software;
}

static gboolean may_have_gpu(void) {
  return g_file_test("/dev/dri", G_FILE_TEST_EXISTS) ||
         g_file_test("/proc/driver/nvidia", G_FILE_TEST_EXISTS);
}

static void probe_confined(LtnHost *host) {
  g_clear_pointer(&host->offer, ltn_offer_free);
  g_clear_error(&host->not_confined);
  if (ltn_confine_check(&host->not_confined))
    host->offer = probe(TRUE, host->options.memory, &host->not_confined);
}

/* A driver that cannot live confined must not leave the server drawing on its CPU without a word.
 */
static gboolean find_devices(LtnHost *host, GError **error) {
  probe_confined(host);
  gboolean in_doubt = !host->offer || (!has_gpu(host->offer) && may_have_gpu());
  g_autoptr(LtnOffer) unconfined = in_doubt ? probe(FALSE, 0, host->offer ? NULL : error) : NULL;
  /* NVIDIA's driver makes its device nodes at its first use, which only that worker could. */
  if (has_gpu(unconfined))
    probe_confined(host);
  if (has_gpu(unconfined) && host->offer && !has_gpu(host->offer)) {
    g_clear_pointer(&host->offer, ltn_offer_free);
    ltn_set_error(&host->not_confined, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                  "the driver of %s does not start in a confined process",
                  ltn_offer_device(unconfined, 0)->renderer);
  }
  host->offer = host->offer ?: g_steal_pointer(&unconfined);
  if (host->offer)
    host->offer->confined = !host->not_confined;
  return host->offer != NULL;
}

static int find_device(const LtnOffer *offer, const char *wanted, GError **error) {
  for (guint i = 0; i < offer->devices->len; i++)
    if (ltn_device_is_chosen(wanted, i, ltn_offer_device(offer, i)->renderer))
      return (int)i;
  ltn_set_error(error, LTN_ERROR_DEVICE, LTN_NOWHERE, "there is no device '%s'", wanted);
  return -1;
}

static gboolean choose_devices(LtnHost *host, GError **error) {
  LtnOffer *offer = host->offer;
  int only = host->options.device ? find_device(offer, host->options.device, error) : -1;
  if (host->options.device && only < 0)
    return FALSE;
  g_autoptr(GStrvBuilder) numbers = g_strv_builder_new();
  gboolean any_gpu = has_gpu(offer);
  for (guint number = 0, count = offer->devices->len, i = 0; number < count; number++) {
    LtnOfferDevice *device = ltn_offer_device(offer, i);
    if (only >= 0 ? (int)number != only : device->software && any_gpu) {
      g_array_remove_index(offer->devices, i);
      continue;
    }
    g_autofree char *text = g_strdup_printf("%u", number);
    g_strv_builder_add(numbers, text);
    device->memory = device->software || !device->memory ? host->options.memory : device->memory;
    i++;
  }
  host->device_numbers = g_strv_builder_end(numbers);
  return TRUE;
}

static gboolean open_line(LtnHost *host, GError **error) {
  guint count = host->offer->devices->len;
  g_autofree guint64 *memory = g_new0(guint64, count);
  for (guint i = 0; i < count; i++)
    memory[i] = ltn_offer_device(host->offer, i)->memory;
  /* The sessions of one account share a line, and a server that listens has its own. */
  g_autofree char *numbers = g_strjoinv("-", host->device_numbers);
  g_autofree char *name = host->options.stdio ? g_strconcat("stdio-", numbers, NULL)
                                              : g_strdup_printf("server-%d", (int)getpid());
  host->admission = ltn_admission_new(
      &(LtnAdmissionOptions){name, count, memory, host->options.concurrency}, error);
  return host->admission != NULL;
}

LtnHost *ltn_host_new(const LtnHostOptions *options, GError **error) {
  g_autoptr(LtnHost) host = g_new0(LtnHost, 1);
  host->options = *options;
  if (!options->memory)
    host->options.memory = (gint64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2;
  if (!find_devices(host, error) || !choose_devices(host, error) || !open_line(host, error))
    return NULL;
  host->offer->cores = (int)g_get_num_processors();
  if (options->tags) {
    g_strfreev(host->offer->tags);
    host->offer->tags = g_strdupv(options->tags);
  }
  return g_steal_pointer(&host);
}

void ltn_host_free(LtnHost *host) {
  g_clear_pointer(&host->admission, ltn_admission_free);
  g_clear_pointer(&host->offer, ltn_offer_free);
  g_clear_error(&host->not_confined);
  g_strfreev(host->device_numbers);
  g_free(host);
}

LtnTicket *ltn_host_admit(const LtnHost *host, LtnWork work, const char *device, LtnPlaceFunc told,
                          gpointer data, GCancellable *cancellable, GError **error) {
  work.device = device ? find_device(host->offer, device, error) : -1;
  if (device && work.device < 0)
    return NULL;
  return ltn_admission_enter(host->admission, &work, told, data, cancellable, error);
}

/* One user's workers must not be able to leave compiled code for another's. */
LtnConnection *ltn_host_start_worker(const LtnHost *host, const LtnTicket *ticket, const char *user,
                                     const LtnWorkerJob *job, GError **error) {
  g_autofree char *cache =
      g_build_filename(g_get_user_cache_dir(), "lateen", "shaders", user, NULL);
  LtnWorkerOptions options = {host->device_numbers[ltn_ticket_device(ticket)],
                              host->offer->confined, host->options.memory, cache,
                              .job = job ? *job : (LtnWorkerJob){0}};
  return ltn_worker_start(&options, error);
}
