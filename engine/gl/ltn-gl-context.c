/* Finds EGL devices, and makes contexts on them. */
#include "ltn-gl-context.h"

#include "ltn-needs.h"
#include "ltn-tiling.h"

#include <dlfcn.h>

enum {
  MOST_DEVICES = 64,
  MOST_SAMPLERS = 32,
  MOST_ERRORS = 16,
};

static void refuse(GError **error, const char *cause) {
  ltn_set_error(
      error, LTN_ERROR_DEVICE, LTN_NOWHERE,
      "there is no usable OpenGL: %s. Install your GPU's driver with EGL support, or Mesa, "
      "which can also draw on the CPU (Debian and Ubuntu: apt install libegl1 libgl1 "
      "libegl-mesa0 libgl1-mesa-dri; Fedora: dnf install mesa-libEGL mesa-libGL "
      "mesa-dri-drivers)",
      cause);
}

/* libepoxy aborts when a library that it needs is missing, so look first. */
static gboolean check_libraries(GError **error) {
  if (!epoxy_has_egl())
    refuse(error, "libEGL.so.1 is missing");
  else if (!dlopen("libGL.so.1", RTLD_LAZY) && !dlopen("libOpenGL.so.0", RTLD_LAZY))
    refuse(error, "libGL.so.1 is missing");
  else
    return TRUE;
  return FALSE;
}

static gboolean has_egl(const char *extension) {
  return epoxy_has_egl_extension(EGL_NO_DISPLAY, extension);
}

static gboolean device_has(EGLDeviceEXT device, const char *extension) {
  return epoxy_extension_in_string(eglQueryDeviceStringEXT(device, EGL_EXTENSIONS) ?: "",
                                   extension);
}

static gboolean is_software(EGLDeviceEXT device) {
  return device_has(device, "EGL_MESA_device_software");
}

/* Slurm names a job's GPUs in CUDA_VISIBLE_DEVICES. NVIDIA's EGL still lists them all, but only
 * those have a CUDA number. */
static gboolean is_withheld(EGLDeviceEXT device) {
  EGLAttrib number = -1;
  return (g_getenv("SLURM_JOB_GPUS") || g_getenv("SLURM_STEP_GPUS")) &&
         g_getenv("CUDA_VISIBLE_DEVICES") && device_has(device, "EGL_NV_device_cuda") &&
         !(eglQueryDeviceAttribEXT(device, EGL_CUDA_DEVICE_NV, &number) && number >= 0);
}

/* One display for each device, GPUs first. */
static GPtrArray *list_displays(void) {
  GPtrArray *displays = g_ptr_array_new();
  EGLDeviceEXT devices[MOST_DEVICES];
  EGLint count = 0;
  if (has_egl("EGL_EXT_platform_device") && !eglQueryDevicesEXT(MOST_DEVICES, devices, &count))
    count = 0;
  for (int software = FALSE; software <= TRUE; software++)
    for (EGLint i = 0; i < count; i++)
      if (is_software(devices[i]) == software && !is_withheld(devices[i]))
        g_ptr_array_add(displays,
                        eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL));
  if (count == 0 && has_egl("EGL_MESA_platform_surfaceless"))
    g_ptr_array_add(displays, eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA,
                                                       EGL_DEFAULT_DISPLAY, NULL));
  return displays;
}

/* Some drivers give exactly the version asked for, and units in the wild need the newest. */
static EGLContext create_context(EGLDisplay display) {
  static const int versions[] = {46, 45, 44, 43, 42, 41, 40, 33};
  const EGLint wanted[] = {EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_SURFACE_TYPE, 0, EGL_NONE};
  EGLConfig config = EGL_NO_CONFIG_KHR;
  EGLint found = 0;
  if (!epoxy_has_egl_extension(display, "EGL_KHR_no_config_context"))
    eglChooseConfig(display, wanted, &config, 1, &found);
  EGLContext context = EGL_NO_CONTEXT;
  for (guint i = 0; context == EGL_NO_CONTEXT && i < G_N_ELEMENTS(versions); i++) {
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION,
                                 versions[i] / 10,
                                 EGL_CONTEXT_MINOR_VERSION,
                                 versions[i] % 10,
                                 EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                 EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                 EGL_NONE};
    context = eglCreateContext(display, config, EGL_NO_CONTEXT, attributes);
  }
  return context;
}

static int get_integer(GLenum name) {
  GLint value = 0;
  glGetIntegerv(name, &value);
  return value;
}

static gint64 get_memory(void) {
  GLint kibibytes[4] = {0};
  if (epoxy_has_gl_extension("GL_NVX_gpu_memory_info"))
    glGetIntegerv(GL_GPU_MEMORY_INFO_DEDICATED_VIDMEM_NVX, kibibytes);
  else if (epoxy_has_gl_extension("GL_ATI_meminfo"))
    glGetIntegerv(GL_TEXTURE_FREE_MEMORY_ATI, kibibytes);
  return (gint64)kibibytes[0] << 10;
}

/* The variable lets tests draw small pictures in tiles. */
static int get_max_side(void) {
  int side = get_integer(GL_MAX_TEXTURE_SIZE);
  guint64 lower = 0;
  return g_ascii_string_to_unsigned(g_getenv("LATEEN_TEST_MAX_SIDE") ?: "", 10, 1, side, &lower,
                                    NULL)
             ? (int)lower
             : side;
}

static void describe(LtnGlContext *context) {
  const char *renderer = (const char *)glGetString(GL_RENDERER) ?: "unknown";
  gboolean llvmpipe = strstr(renderer, "llvmpipe") != NULL;
  context->device = (LtnGlDevice){
      .renderer = g_strdup(renderer),
      .version = g_strdup((const char *)glGetString(GL_VERSION)),
      .software = ltn_renderer_is_software(renderer),
      .max_side = get_max_side(),
      .gl = epoxy_gl_version(),
      .memory = get_memory(),
  };
  context->has_compute = epoxy_gl_version() >= 43;
  context->has_buffer_storage =
      epoxy_gl_version() >= 44 || epoxy_has_gl_extension("GL_ARB_buffer_storage");
  guint samplers = get_integer(GL_MAX_TEXTURE_IMAGE_UNITS);
  context->limits = (LtnPlanOptions){
      .glsl_version = epoxy_gl_version() * 10,
      .max_side = context->device.max_side,
      .max_samplers = MIN(samplers, MOST_SAMPLERS),
      .max_uniforms = get_integer(GL_MAX_FRAGMENT_UNIFORM_COMPONENTS) / 4,
      .caps_loops = llvmpipe,
      .max_bytes = context->device.memory / 2 ?: LTN_USUAL_UNTILED_BYTES,
      .max_pixels = context->device.software ? LTN_USUAL_UNTILED_PIXELS : 0,
  };
}

/* Displays are shared by the whole process, so they are never terminated. */
static LtnGlContext *open_display(EGLDisplay display) {
  if (display == EGL_NO_DISPLAY || !eglInitialize(display, NULL, NULL) ||
      !eglBindAPI(EGL_OPENGL_API))
    return NULL;
  g_autoptr(LtnGlContext) context = g_atomic_rc_box_new0(LtnGlContext);
  context->display = display;
  context->context = create_context(display);
  if (context->context == EGL_NO_CONTEXT ||
      !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context->context))
    return NULL;
  describe(context);
  return g_steal_pointer(&context);
}

#define NO_DEVICE "no EGL device offers OpenGL 3.3 core"

LtnGlContext *ltn_gl_context_new(const char *device, GError **error) {
  if (!check_libraries(error))
    return NULL;
  g_autoptr(GPtrArray) displays = list_displays();
  guint usable = 0;
  for (guint i = 0; i < displays->len; i++) {
    g_autoptr(LtnGlContext) context = open_display(displays->pdata[i]);
    if (context && ltn_device_is_chosen(device, usable++, context->device.renderer))
      return g_steal_pointer(&context);
  }
  if (usable > 0)
    ltn_set_error(error, LTN_ERROR_DEVICE, LTN_NOWHERE,
                  "there is no device '%s'; `lateen devices` lists them", device);
  else
    refuse(error, NO_DEVICE);
  return NULL;
}

static void clear_device(LtnGlDevice *device) {
  g_free(device->renderer);
  g_free(device->version);
}

LtnGlContext *ltn_gl_context_ref(LtnGlContext *context) {
  return g_atomic_rc_box_acquire(context);
}

static void destroy(gpointer data) {
  LtnGlContext *context = data;
  if (context->context != EGL_NO_CONTEXT)
    eglDestroyContext(context->display, context->context);
  clear_device(&context->device);
}

void ltn_gl_context_unref(LtnGlContext *context) {
  g_atomic_rc_box_release_full(context, destroy);
}

void ltn_gl_context_free(LtnGlContext *context) {
  eglMakeCurrent(context->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  ltn_gl_context_unref(context);
  eglReleaseThread();
}

static void free_device(gpointer device) {
  clear_device(device);
  g_free(device);
}

GPtrArray *ltn_gl_list_devices(GError **error) {
  if (!check_libraries(error))
    return NULL;
  g_autoptr(GPtrArray) displays = list_displays();
  g_autoptr(GPtrArray) devices = g_ptr_array_new_with_free_func(free_device);
  for (guint i = 0; i < displays->len; i++) {
    g_autoptr(LtnGlContext) context = open_display(displays->pdata[i]);
    if (!context)
      continue;
    g_ptr_array_add(devices, g_memdup2(&context->device, sizeof context->device));
    context->device = (LtnGlDevice){0};
  }
  if (devices->len > 0)
    return g_steal_pointer(&devices);
  refuse(error, NO_DEVICE);
  return NULL;
}

gboolean ltn_gl_check(const char *doing, GError **error) {
  GLenum code = glGetError();
  /* A driver may hold several, and none must be left for the next request. */
  for (int i = 0; code != GL_NO_ERROR && i < MOST_ERRORS && glGetError() != GL_NO_ERROR; i++)
    continue;
  if (code == GL_OUT_OF_MEMORY)
    return ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE,
                    "the device ran out of memory while %s; `lateen plan` shows what a flow needs",
                    doing);
  return code == GL_NO_ERROR || ltn_fail(error, LTN_ERROR_DEVICE, LTN_NOWHERE,
                                         "the GL driver gave error 0x%04x while %s", code, doing);
}
