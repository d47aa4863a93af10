/* Publishes frames as a PipeWire camera. GStreamer's pipewiresink is not used, since it stops for
 * good when a watcher keeps a buffer, or dies with one. */
#include "ltn-camera-outlet.h"

#include "ltn-camera-device.h"
#include "ltn-limits.h"

#include <pipewire/pipewire.h>
#include <spa/param/video/format-utils.h>

enum {
  MOST_BUFFERS = 16,
  POD_BYTES = 1024,
};

/* The loop's lock guards all of it. */
typedef struct {
  LtnOutlet outlet;
  LtnRepacker *repacker;
  struct pw_thread_loop *loop;
  struct pw_stream *stream;
  GPtrArray *buffers; /* struct spa_buffer */
  guint64 sent;
} Publisher;

/* A watcher that is killed never gives back what it held, so that is done once all have gone. */
static void on_state(void *data, enum pw_stream_state old, enum pw_stream_state state,
                     const char *message) {
  Publisher *self = data;
  for (guint i = 0; state == PW_STREAM_STATE_PAUSED && i < self->buffers->len; i++) {
    struct spa_meta_busy *busy =
        spa_buffer_find_meta_data(self->buffers->pdata[i], SPA_META_Busy, sizeof *busy);
    if (busy)
      busy->count = 0;
  }
  pw_thread_loop_signal(self->loop, false);
}

static void on_param(void *data, uint32_t id, const struct spa_pod *param) {
  Publisher *self = data;
  if (id != SPA_PARAM_Format || !param)
    return;
  const GstVideoInfo *info = ltn_repacker_exported(self->repacker);
  guint8 memory[POD_BYTES];
  struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(memory, sizeof memory);
  const struct spa_pod *wishes[2];
  wishes[0] = spa_pod_builder_add_object(
      &builder, SPA_TYPE_OBJECT_ParamBuffers, SPA_PARAM_Buffers, SPA_PARAM_BUFFERS_buffers,
      SPA_POD_CHOICE_RANGE_Int(MOST_BUFFERS / 2, 2, MOST_BUFFERS), SPA_PARAM_BUFFERS_blocks,
      SPA_POD_Int(1), SPA_PARAM_BUFFERS_size, SPA_POD_Int(info->size), SPA_PARAM_BUFFERS_stride,
      SPA_POD_Int(info->stride[0]), SPA_PARAM_BUFFERS_dataType,
      SPA_POD_CHOICE_FLAGS_Int(1 << SPA_DATA_MemFd | 1 << SPA_DATA_MemPtr));
  wishes[1] =
      spa_pod_builder_add_object(&builder, SPA_TYPE_OBJECT_ParamMeta, SPA_PARAM_Meta,
                                 SPA_PARAM_META_type, SPA_POD_Id(SPA_META_Header),
                                 SPA_PARAM_META_size, SPA_POD_Int(sizeof(struct spa_meta_header)));
  pw_stream_update_params(self->stream, wishes, G_N_ELEMENTS(wishes));
}

static void on_add_buffer(void *data, struct pw_buffer *buffer) {
  g_ptr_array_add(((Publisher *)data)->buffers, buffer->buffer);
}

static void on_remove_buffer(void *data, struct pw_buffer *buffer) {
  g_ptr_array_remove(((Publisher *)data)->buffers, buffer->buffer);
}

static gboolean check_stream(Publisher *self, GError **error) {
  const char *message = NULL;
  return pw_stream_get_state(self->stream, &message) > PW_STREAM_STATE_UNCONNECTED ||
         ltn_fail(error, LTN_ERROR_DEVICE, LTN_NOWHERE, "cannot publish it through PipeWire: %s",
                  message ?: "the daemon has gone");
}

static void fill(Publisher *self, struct spa_buffer *buffer, const LtnFrame *frame) {
  const GstVideoInfo *info = ltn_repacker_exported(self->repacker);
  struct spa_data *plane = &buffer->datas[0];
  gboolean fits = plane->data && plane->maxsize >= info->size;
  if (fits)
    ltn_repacker_export(self->repacker, frame, plane->data);
  *plane->chunk = (struct spa_chunk){.size = fits ? info->size : 0, .stride = info->stride[0]};
  struct spa_meta_header *header =
      spa_buffer_find_meta_data(buffer, SPA_META_Header, sizeof *header);
  if (header)
    *header = (struct spa_meta_header){.pts = g_get_monotonic_time() * 1000, .seq = self->sent++};
}

/* Taking a buffer fails for one that a watcher still reads, and then moves on to the next. */
static void hand_over(Publisher *self, const LtnFrame *frame) {
  struct pw_buffer *buffer = NULL;
  for (guint tries = 0; !buffer && tries < self->buffers->len; tries++)
    buffer = pw_stream_dequeue_buffer(self->stream);
  if (buffer) {
    fill(self, buffer->buffer, frame);
    pw_stream_queue_buffer(self->stream, buffer);
  }
  pw_stream_trigger_process(self->stream);
}

static gboolean send_frame(LtnOutlet *outlet, const LtnFrame *frame, GError **error) {
  Publisher *self = (Publisher *)outlet;
  pw_thread_loop_lock(self->loop);
  if (pw_stream_get_state(self->stream, NULL) == PW_STREAM_STATE_STREAMING)
    hand_over(self, frame);
  gboolean alive = check_stream(self, error);
  pw_thread_loop_unlock(self->loop);
  return alive;
}

static void free_outlet(LtnOutlet *outlet) {
  Publisher *self = (Publisher *)outlet;
  if (self->loop)
    pw_thread_loop_stop(self->loop);
  g_clear_pointer(&self->stream, pw_stream_destroy);
  g_clear_pointer(&self->loop, pw_thread_loop_destroy);
  g_ptr_array_unref(self->buffers);
  g_free(self);
}

static gboolean create_stream(Publisher *self, const char *name) {
  static const struct pw_stream_events events = {
      PW_VERSION_STREAM_EVENTS, .state_changed = on_state, .param_changed = on_param,
      .add_buffer = on_add_buffer, .remove_buffer = on_remove_buffer};
  if (!(self->loop = pw_thread_loop_new("lateen-publish", NULL)))
    return FALSE;
  struct pw_properties *properties = pw_properties_new(
      PW_KEY_MEDIA_CLASS, "Video/Source", PW_KEY_MEDIA_ROLE, "Camera", PW_KEY_NODE_NAME, name,
      PW_KEY_NODE_DESCRIPTION, name, LTN_CAMERA_PUBLISHED, "true", NULL);
  self->stream =
      pw_stream_new_simple(pw_thread_loop_get_loop(self->loop), name, properties, &events, self);
  return self->stream != NULL;
}

static gboolean connect_stream(Publisher *self) {
  const GstVideoInfo *info = ltn_repacker_exported(self->repacker);
  struct spa_video_info_raw raw = {.format = SPA_VIDEO_FORMAT_YUY2,
                                   .size = {info->width, info->height},
                                   .framerate = {info->fps_n, info->fps_d}};
  guint8 memory[POD_BYTES];
  struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(memory, sizeof memory);
  const struct spa_pod *format = spa_format_video_raw_build(&builder, SPA_PARAM_EnumFormat, &raw);
  return pw_stream_connect(self->stream, PW_DIRECTION_OUTPUT, PW_ID_ANY,
                           PW_STREAM_FLAG_DRIVER | PW_STREAM_FLAG_MAP_BUFFERS, &format, 1) >= 0;
}

static gboolean start(Publisher *self, const char *name, GError **error) {
  if (!create_stream(self, name) || !connect_stream(self) || pw_thread_loop_start(self->loop) < 0)
    return ltn_fail(error, LTN_ERROR_DEVICE, LTN_NOWHERE,
                    "cannot publish it through PipeWire, which does not seem to be running; "
                    "without it, set device to the path of a v4l2loopback device");
  pw_thread_loop_lock(self->loop);
  while (pw_stream_get_state(self->stream, NULL) == PW_STREAM_STATE_CONNECTING &&
         pw_thread_loop_timed_wait(self->loop, LTN_MAX_CAMERA_START_SECONDS) == 0)
    continue;
  gboolean alive = check_stream(self, error);
  pw_thread_loop_unlock(self->loop);
  return alive;
}

LtnOutlet *ltn_pipewire_outlet_new(const char *name, LtnRepacker *repacker, GError **error) {
  pw_init(NULL, NULL);
  Publisher *self = g_new(Publisher, 1);
  *self = (Publisher){{send_frame, free_outlet}, repacker, .buffers = g_ptr_array_new()};
  if (start(self, name, error))
    return &self->outlet;
  free_outlet(&self->outlet);
  return NULL;
}
