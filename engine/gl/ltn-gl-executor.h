/* The executor that draws in this process, on a thread and a GL context of its own. */
#pragma once

#include "ltn-executor.h"

/* @device is a number from ltn_gl_list_devices() or a part of a renderer's name; NULL takes the
 * first GPU, or else the CPU. It returns at once, and a lack of GL is a problem of every reply. */
LtnExecutor *ltn_gl_executor_new(const char *device);

/* While a frame is being drawn, the id of the node that the device is on, as far as that can be
 * known; otherwise NULL, also while shaders compile. It may be called from any thread. */
char *ltn_gl_executor_busy_node(LtnExecutor *executor);

typedef struct {
  char *renderer;
  char *version;
  gboolean software; /* It draws on the CPU. */
  int max_side;
  int gl;        /* 43 for OpenGL 4.3. */
  gint64 memory; /* Bytes, or 0 if the driver does not tell. */
} LtnGlDevice;

/* The devices (LtnGlDevice) that offer GL 3.3 or later, GPUs first. With none, the error says what
 * to install. The calling thread must have no GL context of its own. */
GPtrArray *ltn_gl_list_devices(GError **error);
