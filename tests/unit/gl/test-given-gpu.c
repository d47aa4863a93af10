/* Which GPU a Slurm task takes. NVIDIA's three devices are stand-ins, which all draw with Mesa. */
#include "ltn-gl-context.h"

static char gpus[3];
static EGLDeviceEXT opened[G_N_ELEMENTS(gpus)];
static guint count_opened;

static EGLBoolean list_gpus(EGLint most, EGLDeviceEXT *devices, EGLint *count) {
  for (*count = 0; *count < (EGLint)G_N_ELEMENTS(gpus); ++*count)
    devices[*count] = &gpus[*count];
  return EGL_TRUE;
}

static const char *name_extensions(EGLDeviceEXT device, EGLint name) {
  return "EGL_EXT_device_drm EGL_NV_device_cuda";
}

/* CUDA sees only the second, and calls it its first. */
static EGLBoolean give_number(EGLDeviceEXT device, EGLint name, EGLAttrib *number) {
  if (name != EGL_CUDA_DEVICE_NV || device != &gpus[1])
    return EGL_FALSE;
  *number = 0;
  return EGL_TRUE;
}

static EGLDisplay open_gpu(EGLenum platform, void *device, const EGLint *attributes) {
  PFNEGLGETPLATFORMDISPLAYEXTPROC real =
      (PFNEGLGETPLATFORMDISPLAYEXTPROC)eglGetProcAddress("eglGetPlatformDisplayEXT");
  opened[count_opened++] = device;
  return real(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
}

static EGLDeviceEXT chosen_gpu(void) {
  count_opened = 0;
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnGlContext) context = ltn_gl_context_new(NULL, &error);
  g_assert_no_error(error);
  g_assert_nonnull(context);
  return opened[0];
}

static void test_given_gpu(void) {
  epoxy_eglQueryDevicesEXT = list_gpus;
  epoxy_eglQueryDeviceStringEXT = name_extensions;
  epoxy_eglQueryDeviceAttribEXT = give_number;
  epoxy_eglGetPlatformDisplayEXT = open_gpu;
  g_assert_true(chosen_gpu() == &gpus[1]);
  g_assert_cmpuint(count_opened, ==, 1);
}

int main(int argc, char **argv) {
  g_setenv("SLURM_JOB_GPUS", "1", TRUE);
  g_setenv("CUDA_VISIBLE_DEVICES", "1", TRUE);
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/gl/given-gpu", test_given_gpu);
  return g_test_run();
}
