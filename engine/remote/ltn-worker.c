/* Both ends of starting a worker. */
#include "ltn-worker.h"

#include "ltn-confine.h"
#include "ltn-dial.h"
#include "ltn-gl-executor.h"
#include "ltn-job-worker.h"
#include "ltn-session.h"

#include <sys/resource.h>

enum {
  /* How often it looks at what is being drawn. */
  LOOK_MICROSECONDS = 200000,
  /* Any nicer, and a busy CPU renderer beside it would starve it into its watchdog. */
  BACKGROUND_NICENESS = 5,
};

static const LtnField option_fields[] = {
    LTN_FIELD(LtnWorkerOptions, device, TEXT),
    LTN_FIELD(LtnWorkerOptions, confined, BOOL),
    LTN_FIELD(LtnWorkerOptions, memory, INT64, 0, LTN_FIELD_HUGE),
    LTN_FIELD(LtnWorkerOptions, cache, TEXT),
    LTN_FIELD(LtnWorkerOptions, background, BOOL),
    LTN_FIELD(LtnWorkerOptions, describe, BOOL),
    LTN_FIELD(LtnWorkerOptions, job.folder, TEXT),
    LTN_FIELD(LtnWorkerOptions, job.files, TEXT),
    LTN_FIELD(LtnWorkerOptions, job.quota, INT64, 0, LTN_FIELD_HUGE),
    {0},
};

static GSubprocessLauncher *new_launcher(const LtnWorkerOptions *options) {
  if (!options->confined)
    return g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);
  GSubprocessLauncher *launcher = ltn_confine_launcher(G_SUBPROCESS_FLAGS_NONE);
  if (options->cache && g_mkdir_with_parents(options->cache, 0700) == 0) {
    g_subprocess_launcher_setenv(launcher, "XDG_CACHE_HOME", options->cache, TRUE);
    g_subprocess_launcher_setenv(launcher, "MESA_SHADER_CACHE_DIR", options->cache, TRUE);
    g_subprocess_launcher_setenv(launcher, "MESA_SHADER_CACHE_MAX_SIZE", "64M", TRUE);
    g_subprocess_launcher_setenv(launcher, "__GL_SHADER_DISK_CACHE_PATH", options->cache, TRUE);
    g_subprocess_launcher_unsetenv(launcher, "MESA_SHADER_CACHE_DISABLE");
    g_subprocess_launcher_unsetenv(launcher, "__GL_SHADER_DISK_CACHE");
  }
  return launcher;
}

LtnConnection *ltn_worker_start(const LtnWorkerOptions *options, GError **error) {
  g_autoptr(JsonNode) json = ltn_fields_to_json(option_fields, options);
  g_autofree char *argument = ltn_json_to_string(json);
  g_autoptr(GSubprocessLauncher) launcher = new_launcher(options);
  return ltn_connection_spawn(
      launcher, (const char *const[]){ltn_program_path(), "worker", argument, NULL}, error);
}

LtnExecutor *ltn_worker_start_gl(const char *device) {
  LtnExecutor *executor = ltn_gl_executor_new(device);
  ltn_executor_send(executor, ltn_request_new(LTN_REQUEST_FINISH));
  ltn_reply_free(ltn_executor_receive(executor, NULL));
  return executor;
}

/* A driver may need calls to compile and draw that it did not need to start. */
static gboolean try_confined(GError **error) {
  g_autoptr(LtnExecutor) executor = ltn_worker_start_gl(NULL);
  if (!ltn_confine_calls(error))
    return FALSE;
  LtnRequest *load = ltn_request_new(LTN_REQUEST_LOAD);
  load->text = g_strdup("{\"lateen\": 1, \"size\": [1, 1], \"nodes\": [{\"id\": \"trial\", "
                        "\"type\": \"file:trial\"}],"
                        "\"files\": {\"trial\": \"void main() { gl_FragColor = vec4(1.0); }\"}}");
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(LtnRequest) submit = ltn_request_new(LTN_REQUEST_SUBMIT);
  ltn_parcels_add(submit->outputs, "trial")->format = ltn_format_packed((LtnSize){1, 1}, 4, 8);
  g_autoptr(LtnReply) loaded = ltn_executor_call(executor, load, NULL, problems);
  g_autoptr(LtnReply) drawn =
      loaded ? ltn_executor_call(executor, g_steal_pointer(&submit), NULL, problems) : NULL;
  if (drawn && ltn_parcels_at(drawn->outputs, 0)->frame->planes[0][0] == G_MAXUINT8)
    return TRUE;
  return ltn_fail(error, LTN_ERROR_DEVICE, LTN_NOWHERE,
                  "the driver cannot draw in a confined process: %s",
                  drawn ? "its picture is wrong" : ((GError *)problems->pdata[0])->message);
}

static gboolean describe(LtnChannel *channel, const LtnWorkerOptions *options, GError **error) {
  g_autoptr(GPtrArray) devices = ltn_gl_list_devices(error);
  if (!devices || (options->confined && !try_confined(error)))
    return FALSE;
  g_autoptr(LtnOffer) offer = ltn_offer_new();
  offer->version = g_strdup(LTN_VERSION);
  for (guint i = 0; i < devices->len; i++) {
    const LtnGlDevice *device = devices->pdata[i];
    LtnOfferDevice offered = {
        g_strdup(device->renderer), g_strdup(device->version), device->gl,
        device->software,           device->max_side,          device->memory};
    g_array_append_val(offer->devices, offered);
  }
  g_autoptr(JsonNode) message = ltn_message_new("welcome");
  json_object_set_member(json_node_get_object(message), "offer", ltn_offer_to_json(offer));
  return ltn_channel_send(channel, message, NULL, error);
}

static LtnShare *share;

static LtnFrame *allocate(const LtnFormat *format) {
  return ltn_share_take(share, format);
}

typedef struct {
  LtnChannel *channel;
  LtnExecutor *executor;
} Lookout;

/* Under the channel's lock, so that no node is named after the reply that it was drawn for. */
static gpointer look_out(gpointer data) {
  const Lookout *lookout = data;
  for (;;) {
    g_usleep(LOOK_MICROSECONDS);
    ltn_channel_lock(lookout->channel);
    g_autofree char *node = ltn_gl_executor_busy_node(lookout->executor);
    g_autoptr(JsonNode) message = node ? ltn_message_new("busy") : NULL;
    if (message)
      json_object_set_string_member(json_node_get_object(message), "node", node);
    if (message && !ltn_channel_send(lookout->channel, message, NULL, NULL))
      _exit(EXIT_SUCCESS);
    ltn_channel_unlock(lookout->channel);
  }
  return NULL;
}

void ltn_worker_look_out(LtnChannel *channel, LtnExecutor *executor) {
  static Lookout lookout;
  lookout = (Lookout){channel, executor};
  g_thread_unref(g_thread_new("lateen-lookout", look_out, &lookout));
}

static void draw(LtnChannel *channel, const LtnWorkerOptions *options, GError **error) {
  /* The kernel's limit does not count shared memory, and a frame drawn in tiles can be any size. */
  share = ltn_share_new(
      options->confined && options->memory ? ltn_allowance_of("worker", options->memory) : NULL);
  ltn_frame_set_allocator(allocate);
  LtnExecutor *executor = ltn_worker_start_gl(options->device);
  if (options->confined && !ltn_confine_calls(error))
    return;
  ltn_worker_look_out(channel, executor);
  g_autoptr(LtnCourier) courier =
      ltn_courier_new(channel, &(LtnCourierOptions){.shares = TRUE, .share = share});
  g_propagate_error(error, ltn_session_run(courier, executor, NULL, NULL));
}

static void work(LtnChannel *channel, const LtnWorkerOptions *options, GError **error) {
  const char *const writable[] = {options->cache, NULL};
  LtnConfinement confinement = {.memory = options->memory, .writable = writable};
  if (options->background)
    setpriority(PRIO_PROCESS, 0, BACKGROUND_NICENESS);
  if (options->confined && !ltn_confine_files(&confinement, error))
    return;
  if (options->describe)
    describe(channel, options, error);
  else
    draw(channel, options, error);
}

void ltn_worker_main(const char *argument) {
  LtnWorkerOptions options = {0};
  GError *error = NULL;
  JsonNode *json = ltn_json_parse(argument, &(LtnJsonOptions){0}, &error);
  GSocket *socket = json && ltn_fields_read(option_fields, json, &options, &error)
                        ? g_socket_new_from_fd(STDIN_FILENO, &error)
                        : NULL;
  if (!socket) {
    g_printerr("lateen: `worker` is for Lateen's own use: %s\n", error->message);
    _exit(EXIT_FAILURE);
  }
  json_node_unref(json);
  /* Drivers print, and the channel must not get that. */
  dup2(STDERR_FILENO, STDOUT_FILENO);
  LtnChannel *channel =
      ltn_channel_new(G_IO_STREAM(g_socket_connection_factory_create_connection(socket)));
  if (options.job.folder)
    ltn_job_work(channel, &options, &error);
  else
    work(channel, &options, &error);
  if (error)
    ltn_channel_send_error(channel, error);
  /* A driver's exit handlers would wait for a draw that is still going on. */
  _exit(EXIT_SUCCESS);
}
