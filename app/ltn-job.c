/* Reads the options that describe a render, and applies them to its flow. */
#include "ltn-job-private.h"

#include "ltn-batch.h"
#include "ltn-chain.h"

void ltn_job_clear(LtnJob *job) {
  char *strings[] = {job->file,   job->chain,   job->size,   job->rate,        job->precision,
                     job->device, job->backend, job->frames, job->preroll_word};
  for (guint i = 0; i < G_N_ELEMENTS(strings); i++)
    g_free(strings[i]);
  g_strfreev(job->inputs);
  g_strfreev(job->outputs);
  g_strfreev(job->settings);
  g_strfreev(job->servers);
  g_free(job->batch_source);
  g_clear_pointer(&job->batch_inputs, g_ptr_array_unref);
}

/* Words are taken as file names, that is as bytes, so that no locale can refuse them. */
GOptionEntry *ltn_job_options(LtnJob *job) {
  const GOptionArg one = G_OPTION_ARG_FILENAME, many = G_OPTION_ARG_FILENAME_ARRAY;
  const GOptionEntry entries[] = {
      {"chain", 'e', 0, one, &job->chain, "Units in a row, in place of a flow",
       "'UNIT k=v ! UNIT'"},
      {"input", 'i', 0, many, &job->inputs, "The file that a source reads", "[NODE=]PATH"},
      {"output", 'o', 0, many, &job->outputs, "The file that a sink writes", "[NODE=]PATH"},
      {"set", 0, 0, many, &job->settings, "Set a parameter", "NODE.PARAM=VALUE"},
      {"frames", 0, 0, one, &job->frames, "Only these frames, counted from 0; END is left out",
       "FIRST:END"},
      {"preroll", 0, 0, one, &job->preroll_word,
       "Draw N frames before a range or a chunk, so that feedback has built up", "N"},
      {"salvage", 0, 0, G_OPTION_ARG_NONE, &job->render.media.salvage,
       "Render what there is of a clip that is cut short", NULL},
      {"size", 0, 0, one, &job->size, "The size of nodes that have no input", "WxH"},
      {"rate", 0, 0, one, &job->rate, "Frames a second, where no source has its own", "R"},
      {"precision", 0, 0, one, &job->precision, "auto, float or byte", "P"},
      {"server", 0, 0, many, &job->servers, "Work on this server; may be repeated", "NAME|URL"},
      {"device", 0, 0, one, &job->device, "A number or a name from `lateen devices`", "GPU"},
      {"backend", 0, 0, one, &job->backend, "auto, fragment or compute", "B"},
      {"no-fuse", 0, 0, G_OPTION_ARG_NONE, &job->render.no_fuse, "Draw each unit by itself", NULL},
      G_OPTION_ENTRY_NULL,
  };
  return g_memdup2(entries, sizeof entries);
}

static gboolean names_outputs(const LtnJob *job) {
  for (char **output = job->outputs; output && *output; output++)
    if (strstr(*output, LTN_BATCH_NAME))
      return TRUE;
  return FALSE;
}

static gboolean is_program_name(const char *path) {
  static const char *const shaders[] = {".fs", ".frag", ".glsl", NULL};
  return ltn_is_flow_name(path) || g_strv_contains(shaders, strrchr(path, '.') ?: "");
}

static gboolean read_range(const char *word, LtnRenderOptions *options) {
  g_auto(GStrv) ends = g_strsplit(word, ":", -1);
  options->has_range = TRUE;
  options->end = -1;
  return g_strv_length(ends) == 2 &&
         (!ends[0][0] ||
          g_ascii_string_to_signed(ends[0], 10, 0, G_MAXINT, &options->first, NULL)) &&
         (!ends[1][0] || g_ascii_string_to_signed(ends[1], 10, options->first + 1, G_MAXINT64,
                                                  &options->end, NULL));
}

static gboolean read_numbers(LtnJob *job, GError **error) {
  job->preroll = -1;
  if (job->frames && !read_range(job->frames, &job->render))
    return ltn_wrong_call(
        error, "--frames takes FIRST:END with END after FIRST, as in 0:100, not '%s'", job->frames);
  if (job->preroll_word &&
      !g_ascii_string_to_signed(job->preroll_word, 10, 0, G_MAXINT, &job->preroll, NULL))
    return ltn_wrong_call(error, "--preroll takes a number of frames, not '%s'", job->preroll_word);
  job->render.preroll = MAX(job->preroll, 0);
  return TRUE;
}

static gboolean take_words(LtnJob *job, int argc, char **argv, GError **error) {
  for (int i = 1; i < argc; i++) {
    /* The shell turns -i *.mp4 into one input and more words. */
    if (job->inputs && names_outputs(job) && !is_program_name(argv[i])) {
      guint count = g_strv_length(job->inputs);
      job->inputs = g_renew(char *, job->inputs, count + 2);
      job->inputs[count] = g_strdup(argv[i]);
      job->inputs[count + 1] = NULL;
    } else if (job->file || job->chain) {
      return ltn_wrong_call(error,
                            "'%s' is one word too many: give one flow, shader or chain, and for "
                            "several inputs an output such as 'out/" LTN_BATCH_NAME ".mp4'",
                            argv[i]);
    } else {
      job->file = g_strdup(argv[i]);
    }
  }
  if (!job->file && !job->chain && !job->inputs)
    return ltn_wrong_call(error, "give a flow, a shader, a chain (-e) or an input (-i)");
  if (job->backend && !ltn_backend_parse(job->backend, &job->render.backend))
    return ltn_wrong_call(error, "--backend must be auto, fragment or compute, not '%s'",
                          job->backend);
  return TRUE;
}

static gboolean apply_setting(LtnFlow *flow, const LtnGraph *graph, const char *word,
                              GError **error) {
  const char *assignment = NULL;
  g_autofree char *id = ltn_split_reference(word, &assignment);
  if (!assignment || strchr(id, '=') || !strchr(assignment, '='))
    return ltn_wrong_call(error, "--set takes NODE.PARAM=VALUE, not '%s'", word);
  g_autofree char *name = g_strndup(assignment, strcspn(assignment, "="));
  return ltn_override_param(flow, graph, id, name, assignment + strlen(name) + 1, error);
}

static gboolean apply_settings(LtnFlow *flow, LtnLibrary *library, char **words, GError **error) {
  g_autoptr(LtnProblems) later = ltn_problems_new();
  g_autoptr(LtnGraph) graph = words ? ltn_library_bind(library, flow, later) : NULL;
  for (; words && *words; words++)
    if (!apply_setting(flow, graph, *words, error))
      return FALSE;
  return TRUE;
}

static gboolean apply_key(LtnFlow *flow, const char *name, const char *word, GError **error) {
  if (!word || ltn_override_key(flow, name, word, error))
    return TRUE;
  g_prefix_error(error, "--");
  return FALSE;
}

static gboolean apply_flow_keys(const LtnJob *job, LtnFlow *flow, GError **error) {
  return apply_key(flow, "rate", job->rate, error) &&
         apply_key(flow, "precision", job->precision, error) &&
         apply_key(flow, "size", job->size, error);
}

static LtnFlow *make_flow(LtnJob *job, LtnLibrary *library, int argc, char **argv, GError **error) {
  if (!read_numbers(job, error) || !take_words(job, argc, argv, error))
    return NULL;
  g_autoptr(LtnFlow) flow = job->file
                                ? ltn_chain_open(library, job->file, job->inputs != NULL, error)
                                : ltn_chain_parse(library, job->chain, job->inputs != NULL, error);
  if (flow && apply_flow_keys(job, flow, error) && ltn_job_set_outputs(job, flow, error) &&
      ltn_job_set_inputs(job, flow, error) && apply_settings(flow, library, job->settings, error))
    return g_steal_pointer(&flow);
  return NULL;
}

LtnClosure *ltn_job_close(LtnJob *job, int argc, char **argv, LtnProblems *problems) {
  g_autoptr(LtnLibrary) library = ltn_library_new();
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnFlow) flow = make_flow(job, library, argc, argv, &error);
  ltn_problems_take(problems, &error);
  return flow ? ltn_closure_new(library, flow, problems) : NULL;
}
