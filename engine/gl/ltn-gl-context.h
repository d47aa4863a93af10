/* A GL context on an EGL device, with no display. It is current on the thread that made it, and
 * only that thread may use or free it. */
#pragma once

#include "ltn-gl-executor.h"
#include "ltn-plan.h"

#include <epoxy/egl.h>
#include <epoxy/gl.h>

typedef struct {
  EGLDisplay display;
  EGLContext context;
  LtnGlDevice device;
  LtnPlanOptions limits; /* With no choice made yet. */
  gboolean has_compute;
  gboolean has_buffer_storage;
} LtnGlContext;

/* @device is as for ltn_gl_executor_new(). */
LtnGlContext *ltn_gl_context_new(const char *device, GError **error);
void ltn_gl_context_free(LtnGlContext *context);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnGlContext, ltn_gl_context_free)

/* A reference keeps mapped memory valid after the context is freed, and any thread may drop it. */
LtnGlContext *ltn_gl_context_ref(LtnGlContext *context);
void ltn_gl_context_unref(LtnGlContext *context);

/* Turns GL's pending error, if there is one, into a GError. */
gboolean ltn_gl_check(const char *doing, GError **error);
