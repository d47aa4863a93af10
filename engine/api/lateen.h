/* liblateen runs Lateen's flows inside another program. Build with `pkg-config lateen`.
 *
 * Make a LateenFlow, set it up, and call lateen_flow_run(). For frames in memory, call
 * lateen_flow_start(), then push and pull, then lateen_flow_finish(). A flow can run again.
 *
 * A flow is used by one thread at a time, and different flows by any threads at once. A run works
 * on threads of its own, with a GL context of its own, and needs no main loop. Signals are emitted
 * only inside push, pull, finish and run, on the thread that called. Their handlers may set
 * parameters and cancel, but not push, pull or finish.
 *
 * Later releases add to this file, and change nothing in it. */
#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/**
 * LateenError:
 * @LATEEN_ERROR_INVALID: a flow, shader, value, frame or file is wrong
 * @LATEEN_ERROR_UNSUPPORTED: it may be right, but this build or version cannot take it
 * @LATEEN_ERROR_LIMIT: it is past one of Lateen's limits, or past the device's
 * @LATEEN_ERROR_IO: a file or a server failed
 * @LATEEN_ERROR_DEVICE: there is no such device, or it failed
 * @LATEEN_ERROR_STATE: the call came at the wrong time, and has changed nothing
 *
 * A message names the file, the line or node, and the cause, with a line for each problem. A run
 * that is cancelled fails with %G_IO_ERROR_CANCELLED instead.
 */
typedef enum {
  LATEEN_ERROR_INVALID,
  LATEEN_ERROR_UNSUPPORTED,
  LATEEN_ERROR_LIMIT,
  LATEEN_ERROR_IO,
  LATEEN_ERROR_DEVICE,
  LATEEN_ERROR_STATE,
} LateenError;

#define LATEEN_ERROR (lateen_error_quark())
GQuark lateen_error_quark(void);

/**
 * LateenSample:
 * @LATEEN_SAMPLE_UINT8: a picture of bytes
 * @LATEEN_SAMPLE_UINT16: a picture of 16-bit words
 * @LATEEN_SAMPLE_FLOAT: a picture of floats, with white at 1
 * @LATEEN_SAMPLE_ARRAY: floats that are plain numbers, with no color or alpha
 *
 * A picture's 1 to 4 channels are gray, gray and alpha, RGB or RGBA, in sRGB with straight alpha.
 * Channels are interleaved, samples are in the machine's byte order, and the top row comes first.
 */
typedef enum {
  LATEEN_SAMPLE_UINT8,
  LATEEN_SAMPLE_UINT16,
  LATEEN_SAMPLE_FLOAT,
  LATEEN_SAMPLE_ARRAY,
} LateenSample;

/**
 * LateenFrame:
 *
 * A picture or an array in memory. It never changes, may cross threads, and may outlive its flow.
 */
#define LATEEN_TYPE_FRAME (lateen_frame_get_type())
G_DECLARE_FINAL_TYPE(LateenFrame, lateen_frame, LATEEN, FRAME, GObject)

/**
 * lateen_frame_new:
 * @width: in pixels
 * @height: in pixels
 * @channels: 1 to 4
 * @sample: what each channel holds
 * @data: the samples, aligned for their type. They are not copied, and may be released on any
 * thread
 * @stride: bytes from one row to the next, or 0 for rows without padding
 * @error: return location for an error
 *
 * Returns: (transfer full): a frame, or %NULL if the arguments do not fit together
 */
LateenFrame *lateen_frame_new(int width, int height, int channels, LateenSample sample,
                              GBytes *data, gsize stride, GError **error);

int lateen_frame_get_width(LateenFrame *frame);
int lateen_frame_get_height(LateenFrame *frame);
int lateen_frame_get_channels(LateenFrame *frame);
LateenSample lateen_frame_get_sample(LateenFrame *frame);

/**
 * lateen_frame_get_time:
 * @frame: a frame
 *
 * Returns: of a frame that was pulled, the seconds since the clock's first frame; otherwise 0
 */
double lateen_frame_get_time(LateenFrame *frame);

/**
 * lateen_frame_to_bytes:
 * @frame: a frame
 *
 * Returns: (transfer full): the samples, in rows without padding
 */
GBytes *lateen_frame_to_bytes(LateenFrame *frame);

/**
 * LateenFlow:
 *
 * A flow, with how and where to run it.
 */
#define LATEEN_TYPE_FLOW (lateen_flow_get_type())
G_DECLARE_FINAL_TYPE(LateenFlow, lateen_flow, LATEEN, FLOW, GObject)

/**
 * LateenFlow::progress:
 * @flow: the flow
 * @done: the frames that are finished. Numbers may be skipped, but never the last
 * @total: an estimate, or -1
 */

/**
 * LateenFlow::warning:
 * @flow: the flow
 * @message: what `lateen run` would have printed
 */

/**
 * lateen_flow_new_from_file:
 * @path: (type filename): a flow, or a shader to stand between a source `in` and a sink `out`
 * @error: return location for an error
 *
 * Returns: (transfer full): the flow, or %NULL
 */
LateenFlow *lateen_flow_new_from_file(const char *path, GError **error);

/**
 * lateen_flow_new_from_text:
 * @text: what a flow's file would hold. Its paths start from the current folder
 * @error: return location for an error
 *
 * Returns: (transfer full): the flow, or %NULL
 */
LateenFlow *lateen_flow_new_from_text(const char *text, GError **error);

/**
 * lateen_flow_new_from_chain:
 * @chain: `UNIT k=v ! UNIT k=v`, to stand between a source `in` and a sink `out`
 * @error: return location for an error
 *
 * Returns: (transfer full): the flow, or %NULL
 */
LateenFlow *lateen_flow_new_from_chain(const char *chain, GError **error);

/**
 * lateen_flow_set:
 * @flow: a flow
 * @name: `NODE.PARAM`, such as `in.path`; or the flow's `size`, `rate` or `precision`
 * @value: as on the command line, such as `0.5`, `1,0.5,0` or `1920x1080`, in any locale
 * @error: return location for an error
 *
 * During a run, only what could have keyframes may change. That takes effect with the next frame
 * to be pushed or, where nothing is pushed, after the frames that have been drawn ahead.
 *
 * Returns: whether it was set. If not, the flow is as it was
 */
gboolean lateen_flow_set(LateenFlow *flow, const char *name, const char *value, GError **error);

/**
 * lateen_flow_set_device:
 * @flow: a flow
 * @device: (nullable): a number from `lateen devices` or a part of a name; %NULL for the first GPU
 *
 * Chooses the device of later runs, here or on each server.
 */
void lateen_flow_set_device(LateenFlow *flow, const char *device);

/**
 * lateen_flow_set_servers:
 * @flow: a flow
 * @servers: (nullable) (array zero-terminated=1): saved names, addresses, or `local` for a child
 *   process; %NULL to draw in this process
 *
 * Chooses where later runs are drawn.
 */
void lateen_flow_set_servers(LateenFlow *flow, const char *const *servers);

/**
 * lateen_flow_set_range:
 * @flow: a flow
 * @first: the first frame to render, counted from 0
 * @end: the frame to stop before, or -1 for the clock's end
 * @error: return location for an error
 *
 * Limits later runs. Without an end, a flow that has no moving source gives one frame.
 *
 * Returns: whether that is a range
 */
gboolean lateen_flow_set_range(LateenFlow *flow, gint64 first, gint64 end, GError **error);

/**
 * lateen_flow_add_input:
 * @flow: a flow that is not running
 * @node: the id of a source or a generator
 * @error: return location for an error
 *
 * Has the node give the frames that are pushed, one for each frame of the run, until its `path` is
 * set. As the clock it runs at the flow's `rate`. Otherwise it holds its last frame once it ends.
 *
 * Returns: whether there is such a node
 */
gboolean lateen_flow_add_input(LateenFlow *flow, const char *node, GError **error);

/**
 * lateen_flow_add_output:
 * @flow: a flow that is not running
 * @node: the id of a sink or a viewer
 * @channels: 1 to 4. A picture without alpha is laid over black
 * @sample: what each channel is to hold
 * @error: return location for an error
 *
 * Has the node keep its frames to be pulled, until its `path` is set.
 *
 * Returns: whether there is such a node and such a format
 */
gboolean lateen_flow_add_output(LateenFlow *flow, const char *node, int channels,
                                LateenSample sample, GError **error);

/**
 * lateen_flow_start:
 * @flow: a flow that is not running
 * @cancellable: (nullable): stops the run, from any thread
 * @error: return location for an error
 *
 * Begins a run, and does not wait for it. What goes wrong later is the error of push, pull and
 * finish. Dropping the flow's last reference cancels the run, and waits for it to stop.
 *
 * Returns: whether the run began, and so needs lateen_flow_finish()
 */
gboolean lateen_flow_start(LateenFlow *flow, GCancellable *cancellable, GError **error);

/**
 * lateen_flow_push:
 * @flow: a running flow
 * @node: one of its inputs
 * @frame: (nullable): the next frame, in the size and format of the first; %NULL ends the input
 * @error: return location for an error
 *
 * Waits while 8 of the input's frames are unread. Where that wait could never end, because the run
 * needs another push or a pull first, it fails with %LATEEN_ERROR_STATE. Frames past the run's end
 * are dropped.
 *
 * Returns: whether the frame was taken. A frame that is refused does no harm to the run
 */
gboolean lateen_flow_push(LateenFlow *flow, const char *node, LateenFrame *frame, GError **error);

/**
 * lateen_flow_pull:
 * @flow: a running flow
 * @node: one of its outputs
 * @error: return location for an error
 *
 * Waits for the output's next frame. Where that wait could never end, because the run needs a push
 * or another pull first, it fails with %LATEEN_ERROR_STATE.
 *
 * Returns: (transfer full) (nullable): the frame; or %NULL, with no error at the run's end
 */
LateenFrame *lateen_flow_pull(LateenFlow *flow, const char *node, GError **error);

/**
 * lateen_flow_finish:
 * @flow: a running flow
 * @error: return location for an error
 *
 * Ends the inputs, drops the frames that were not pulled, and waits for the run's end.
 *
 * Returns: whether every output is whole. If not, the run has left no file
 */
gboolean lateen_flow_finish(LateenFlow *flow, GError **error);

/**
 * lateen_flow_run:
 * @flow: a flow that is not running
 * @cancellable: (nullable): stops the run, from any thread
 * @error: return location for an error
 *
 * Starts and finishes a run.
 *
 * Returns: whether every output is whole
 */
gboolean lateen_flow_run(LateenFlow *flow, GCancellable *cancellable, GError **error);

G_END_DECLS
