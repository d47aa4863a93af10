/* Runs sbatch, squeue, scontrol and scancel. */
#include "ltn-slurm-call.h"

static char *to_text(GBytes *bytes) {
  gsize size;
  const char *data = g_bytes_get_data(bytes, &size);
  return g_strstrip(g_utf8_make_valid(data ?: "", (gssize)size));
}

char *ltn_slurm_call(const char *const *words, const char *input, GError **error) {
  g_autoptr(GError) lack = NULL;
  g_autoptr(GSubprocess) child =
      g_subprocess_newv(words,
                        G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE |
                            (input ? G_SUBPROCESS_FLAGS_STDIN_PIPE : 0),
                        &lack);
  if (!child) {
    ltn_set_error(error, LTN_ERROR_IO, LTN_NOWHERE,
                  "%s; Slurm's commands are on a cluster's login node", lack->message);
    return NULL;
  }
  /* One that refuses its options does not read, and a script fits in a pipe. */
  if (input) {
    GOutputStream *pipe = g_subprocess_get_stdin_pipe(child);
    g_output_stream_write_all(pipe, input, strlen(input), NULL, NULL, NULL);
  }
  g_autoptr(GBytes) nothing = input ? g_bytes_new(NULL, 0) : NULL, said = NULL, complaint = NULL;
  if (!g_subprocess_communicate(child, nothing, NULL, &said, &complaint, error))
    return NULL;
  if (g_subprocess_get_successful(child))
    return to_text(said);
  g_autofree char *reason = to_text(complaint);
  ltn_set_error(error, LTN_ERROR_IO, LTN_NOWHERE, "%s failed: %s", words[0], reason);
  return NULL;
}

char *ltn_slurm_number_of(const char *printed) {
  return g_strndup(printed, strcspn(printed, ";"));
}

const char *ltn_slurm_cluster_of(const char *printed) {
  const char *mark = strchr(printed, ';');
  return mark ? mark + 1 : "";
}

char *ltn_slurm_call_on(const char *cluster, const char *const *words, GError **error) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_autofree char *where = g_strconcat("--clusters=", cluster, NULL);
  for (; *words; words++)
    if (**words)
      g_strv_builder_add(builder, *words);
  if (*cluster)
    g_strv_builder_add(builder, where);
  g_auto(GStrv) all = g_strv_builder_end(builder);
  return ltn_slurm_call((const char *const *)all, NULL, error);
}

const char *ltn_slurm_this_cluster(GError **error) {
  static char *name;
  if (name)
    return name;
  g_autofree char *settings =
      ltn_slurm_call((const char *const[]){"scontrol", "show", "config", NULL}, NULL, error);
  if (!settings)
    return NULL;
  g_autoptr(GRegex) line = g_regex_new("^ClusterName *= *(\\S+)", G_REGEX_MULTILINE, 0, NULL);
  g_autoptr(GMatchInfo) found = NULL;
  name = g_regex_match(line, settings, 0, &found) ? g_match_info_fetch(found, 1) : g_strdup("");
  return name;
}

void ltn_slurm_withdraw(const char *printed) {
  g_autofree char *number = ltn_slurm_number_of(printed);
  g_free(ltn_slurm_call_on(ltn_slurm_cluster_of(printed),
                           (const char *const[]){"scancel", number, NULL}, NULL));
}
