/* What is assumed of a device, what is measured, and where that is kept. */
#include "ltn-gl-tuning.h"

#include "ltn-gl-trial.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define GROUP "choices"

enum {
  /* Each of these helps on some devices, and hinders on others. */
  MEASURED = LTN_SPEEDUP_HALF | LTN_SPEEDUP_OVERLAP | LTN_SPEEDUP_PACKING | LTN_SPEEDUP_NEAREST |
             LTN_SPEEDUP_NEIGHBORS,
  /* A CPU has no texture units, so it always gains from fewer and plainer reads. */
  ALWAYS_ON_A_CPU = LTN_SPEEDUP_PACKING | LTN_SPEEDUP_NEAREST | LTN_SPEEDUP_NEIGHBORS,
  /* Until they are measured, these are off. */
  NOT_ON_A_CPU = LTN_SPEEDUP_HALF | LTN_SPEEDUP_OVERLAP,
  /* On a CPU, measuring would take longer than a job of smaller frames stands to gain. */
  LEAST_PIXELS = 1 << 18,
};

struct LtnGlTuning {
  LtnGlContext *context;
  LtnBackend backend;
  guint disabled, enabled;
  char *path;
  gboolean settled;
  LtnPlanOptions best;
};

/* Another driver, or another release of Lateen, is measured anew. */
static char *record_path(const LtnGlDevice *device) {
  g_autofree char *identity =
      g_strdup_printf("%s\n%s\n" LTN_VERSION "\n%d", device->renderer, device->version, MEASURED);
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
  g_autofree char *name = g_strdup_printf("%.16s.ini", digest);
  return g_build_filename(g_get_user_cache_dir(), "lateen", "devices", name, NULL);
}

static guint impossible(const LtnGlContext *context) {
  return context->has_buffer_storage ? 0 : LTN_SPEEDUP_OVERLAP;
}

LtnGlTuning *ltn_gl_tuning_new(LtnGlContext *context) {
  LtnGlTuning tuning = {
      context,
      .disabled = ltn_speedups_parse(g_getenv("LATEEN_DISABLE")) | impossible(context),
      .enabled = ltn_speedups_parse(g_getenv("LATEEN_ENABLE")),
      .path = record_path(&context->device),
      .best = context->limits,
  };
  ltn_backend_parse(g_getenv("LATEEN_BACKEND"), &tuning.backend);
  tuning.best.disabled = impossible(context) | (context->device.software ? NOT_ON_A_CPU : 0);
  tuning.settled = (tuning.disabled & LTN_SPEEDUP_TUNING) != 0;
  return g_memdup2(&tuning, sizeof tuning);
}

void ltn_gl_tuning_free(LtnGlTuning *tuning) {
  g_free(tuning->path);
  g_free(tuning);
}

static gboolean recall(LtnGlTuning *tuning) {
  g_autoptr(GKeyFile) record = g_key_file_new();
  if (!g_key_file_load_from_file(record, tuning->path, G_KEY_FILE_NONE, NULL))
    return FALSE;
  g_autofree char *name = g_key_file_get_string(record, GROUP, "backend", NULL);
  g_autofree char *disabled = g_key_file_get_string(record, GROUP, "disabled", NULL);
  LtnBackend backend = LTN_BACKEND_AUTO;
  if (!disabled || !ltn_backend_parse(name, &backend))
    return FALSE;
  tuning->best.compute = backend == LTN_BACKEND_COMPUTE;
  tuning->best.disabled = ltn_speedups_parse(disabled) & MEASURED;
  return TRUE;
}

const char *ltn_gl_backend_name(const LtnPlanOptions *options) {
  return ltn_backend_name(options->compute ? LTN_BACKEND_COMPUTE : LTN_BACKEND_FRAGMENT);
}

/* If this fails, the next process measures again. */
static void remember(const LtnGlTuning *tuning) {
  g_autoptr(GKeyFile) record = g_key_file_new();
  g_autofree char *disabled = ltn_speedups_to_string(tuning->best.disabled);
  g_key_file_set_string(record, GROUP, "renderer", tuning->context->device.renderer);
  g_key_file_set_string(record, GROUP, "backend", ltn_gl_backend_name(&tuning->best));
  g_key_file_set_string(record, GROUP, "disabled", disabled);
  g_key_file_save_to_file(record, tuning->path, NULL);
}

static void challenge(LtnGlTuning *tuning, LtnGlTrial *trial, gboolean compute, guint disabled) {
  LtnPlanOptions challenger = tuning->best;
  challenger.compute = compute;
  challenger.disabled = disabled;
  if (ltn_gl_trial_prefers(trial, &challenger, &tuning->best))
    tuning->best = challenger;
}

static void measure(LtnGlTuning *tuning) {
  g_autoptr(LtnGlTrial) trial = ltn_gl_trial_new(tuning->context);
  LtnPlanOptions plain = tuning->best;
  plain.disabled |= MEASURED;
  if (plain.disabled != tuning->best.disabled && !ltn_gl_trial_trusts(trial, &tuning->best, &plain))
    tuning->best = plain;
  if (tuning->context->has_compute)
    challenge(tuning, trial, TRUE, tuning->best.disabled);
  guint known =
      impossible(tuning->context) | (tuning->context->device.software ? ALWAYS_ON_A_CPU : 0);
  for (guint speedup = 1; speedup <= MEASURED; speedup <<= 1)
    if (speedup & MEASURED & ~known)
      challenge(tuning, trial, tuning->best.compute, tuning->best.disabled ^ speedup);
}

/* Two that measured at once would spoil each other's times, so the second goes without. So does one
 * that has nowhere to remember. */
static gboolean measure_alone(LtnGlTuning *tuning) {
  g_autofree char *folder = g_path_get_dirname(tuning->path);
  int lock = g_mkdir_with_parents(folder, 0700) == 0 && access(folder, W_OK) == 0
                 ? open(folder, O_RDONLY | O_CLOEXEC)
                 : -1;
  if (lock < 0)
    return FALSE;
  gboolean alone = flock(lock, LOCK_EX | LOCK_NB) == 0;
  if (alone) {
    measure(tuning);
    remember(tuning);
  }
  close(lock);
  return alone;
}

static gboolean is_worth_measuring(const LtnGlTuning *tuning, const LtnRequest *load,
                                   const LtnScene *scene) {
  if (!tuning->context->device.software)
    return TRUE;
  for (guint i = 0; !load->one_frame && !load->interactive && i < scene->graph->vertices->len; i++)
    if ((gint64)scene->facts[i].wire.size.width * scene->facts[i].wire.size.height >=
            LEAST_PIXELS &&
        !scene->facts[i].guessed)
      return TRUE;
  return FALSE;
}

gboolean ltn_gl_tuning_choose(LtnGlTuning *tuning, const LtnRequest *load, const LtnScene *scene,
                              LtnPlanOptions *options, GError **error) {
  const LtnGlContext *context = tuning->context;
  if (load->backend == LTN_BACKEND_COMPUTE && !context->has_compute)
    return ltn_fail(
        error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
        "the compute back end needs OpenGL 4.3, and %s has %d.%d; use --backend fragment",
        context->device.renderer, context->device.gl / 10, context->device.gl % 10);
  tuning->settled = tuning->settled || recall(tuning) ||
                    (is_worth_measuring(tuning, load, scene) && measure_alone(tuning));
  LtnBackend backend = load->backend ?: tuning->backend;
  *options = tuning->best;
  options->compute =
      context->has_compute && (backend ? backend == LTN_BACKEND_COMPUTE : options->compute);
  options->interactive = load->interactive;
  options->disabled = (options->disabled & ~tuning->enabled) | tuning->disabled |
                      (load->no_fuse ? LTN_SPEEDUP_FUSE : 0) |
                      (load->one_frame ? LTN_SPEEDUP_CACHE | LTN_SPEEDUP_OVERLAP : 0);
  return TRUE;
}
