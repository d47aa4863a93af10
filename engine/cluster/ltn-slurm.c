/* Writes the two batch scripts of a job, and hands them to sbatch. Users' text reaches a script
 * only in quotes, and sbatch only as whole arguments. */
#include "ltn-slurm.h"

#include "ltn-connection.h"
#include "ltn-slurm-call.h"
#include "ltn-slurm-queue.h"

#include <glib/gstdio.h>

typedef struct {
  const LtnSlurmOptions *options;
  LtnOrder *order;
  LtnNeeds needs;
  gboolean join_draws;
  char *missing; /* The chunks that are, as "0-3,7"; empty if none is. */
} Submission;

static void clear_submission(Submission *self) {
  g_clear_pointer(&self->order, ltn_order_free);
  ltn_needs_clear(&self->needs);
  g_free(self->missing);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Submission, clear_submission)

/* The first of the user's options that starts with one of @starts, or NULL. */
static const char *find_option(const LtnSlurmOptions *options, const char *const *starts) {
  for (const char *const *word = options->sbatch; word && *word; word++)
    for (const char *const *start = starts; *start; start++)
      if (g_str_has_prefix(*word, *start))
        return *word;
  return NULL;
}

#define FIND_OPTION(options, ...) find_option(options, (const char *const[]){__VA_ARGS__, NULL})

static gboolean check_options(const LtnSlurmOptions *options, GError **error) {
  const char *own = FIND_OPTION(options, "--array", "-a", "--wrap", "--chdir", "-D");
  for (const char *const *word = options->sbatch; word && *word; word++) {
    gboolean lacks_value = strlen(*word) == 2 && !strchr("HkOQsv", (*word)[1]);
    if ((*word)[0] != '-' || lacks_value) {
      g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                  "--sbatch takes a whole option, as in --sbatch=--time=30, not '%s'", *word);
      return FALSE;
    }
  }
  if (own)
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                "--sbatch cannot take %s, which Lateen sets itself", own);
  return !own;
}

static gboolean is_missing(const LtnOrder *order, guint chunk) {
  g_autofree char *path = ltn_order_file(order->folder, (int)chunk, "piece");
  return !(order->pieces->len > 0 ? ltn_piece_is_whole(path)
                                  : g_file_test(path, G_FILE_TEST_EXISTS));
}

static char *list_missing(const LtnOrder *order) {
  GString *list = g_string_new(NULL);
  for (guint first = 0, end; first < order->chunks; first = end + 1) {
    for (end = first; end < order->chunks && is_missing(order, end);)
      end++;
    if (end > first)
      g_string_append_printf(list, "%s%u", list->len ? "," : "", first);
    if (end > first + 1)
      g_string_append_printf(list, "-%u", end - 1);
  }
  return g_string_free(list, FALSE);
}

static gboolean prepare(Submission *self, const LtnClosure *closure, LtnProblems *problems) {
  g_autoptr(GError) error = NULL;
  if (check_options(self->options, &error))
    self->order = ltn_order_new(closure, self->options, problems);
  if (self->order && strchr(self->order->folder, '\\'))
    ltn_set_error(&error, LTN_ERROR_UNSUPPORTED, LTN_IN_FILE(self->order->output),
                  "Slurm cannot write logs in a folder whose path has a backslash");
  gboolean ready = self->order && !error;
  ltn_problems_take(problems, &error);
  ltn_needs_of_flow(closure->flow, &self->needs);
  self->join_draws = ready && !self->options->batch && ltn_piece_join_draws(closure);
  return ready;
}

/* sbatch refuses two ways of asking for one thing, so the user's way stands alone. */
static void append_needs(GString *script, const Submission *self) {
  LtnNeeds needs = self->needs;
  needs.gpu &= !FIND_OPTION(self->options, "--gpus", "-G");
  needs.memory = FIND_OPTION(self->options, "--mem-per-") ? 0 : needs.memory;
  g_auto(GStrv) demands = ltn_slurm_demands(&needs);
  for (char **demand = demands; *demand; demand++)
    g_string_append_printf(script, "#SBATCH %s\n", *demand);
}

static void append_word(GString *line, const char *word) {
  static const char plain[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+,-./:=@_";
  g_autofree char *quoted = g_shell_quote(word);
  g_string_append_printf(line, " %s", *word && !word[strspn(word, plain)] ? word : quoted);
}

static char *write_script(const Submission *self, gboolean join) {
  GString *script = g_string_new("#!/bin/sh\n");
  g_string_append_printf(script, "#SBATCH --job-name=lateen%s\n", join ? "-join" : "");
  g_string_append(script, "#SBATCH --open-mode=truncate\n#SBATCH --requeue\n");
  if (!join || self->join_draws)
    append_needs(script, self);
  g_string_append(script, "exec");
  append_word(script, ltn_program_path());
  append_word(script, "slurm-task");
  if (self->options->device) {
    g_autofree char *device = g_strconcat("--device=", self->options->device, NULL);
    append_word(script, device);
  }
  append_word(script, self->order->folder);
  g_string_append(script, join ? " join\n" : " \"$SLURM_ARRAY_TASK_ID\"\n");
  return g_string_free(script, FALSE);
}

static void add_option(GStrvBuilder *words, const char *name, const char *value) {
  g_autofree char *word = g_strconcat(name, value, NULL);
  g_strv_builder_add(words, word);
}

/* The join waits for the array of the number @array, if there is one. */
static GStrv write_command(const Submission *self, gboolean join, const char *array) {
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_strv_builder_add_many(words, "sbatch", "--parsable", NULL);
  g_autoptr(GString) log = g_string_new(self->order->folder);
  g_string_replace(log, "%", "%%", 0);
  g_string_append(log, join ? "/join.log" : "/chunk-%a.log");
  add_option(words, "--output=", log->str);
  if (self->options->sbatch)
    g_strv_builder_addv(words, (const char **)self->options->sbatch);
  add_option(words, "--chdir=", self->order->folder);
  if (!join)
    add_option(words, "--array=", self->missing);
  if (array)
    add_option(words, "--dependency=afterok:", array);
  g_strv_builder_add(words, "--kill-on-invalid-dep=yes");
  return g_strv_builder_end(words);
}

static void show(GString *text, const Submission *self, gboolean join) {
  g_auto(GStrv) words = write_command(self, join, join && *self->missing ? "ARRAY" : NULL);
  g_autofree char *script = write_script(self, join);
  g_string_append(text, words[0]);
  for (char **word = words + 1; *word; word++)
    append_word(text, *word);
  g_string_append_printf(text, " <<'END'\n%sEND\n", script);
}

char *ltn_slurm_dry_run(const LtnClosure *closure, const LtnSlurmOptions *options,
                        LtnProblems *problems) {
  g_auto(Submission) self = {options};
  if (!prepare(&self, closure, problems))
    return NULL;
  self.missing = list_missing(self.order);
  GString *text = g_string_new(NULL);
  if (*self.missing) {
    g_string_append(text, "# The chunks. ARRAY, below, is the number that this prints.\n");
    show(text, &self, FALSE);
    g_string_append_c(text, '\n');
  }
  g_string_append(text, "# The join.\n");
  show(text, &self, TRUE);
  return g_string_free(text, FALSE);
}

/* Gives the last line that sbatch printed, since a site's filters may print others. */
static char *send_script(const Submission *self, gboolean join, const char *array, GError **error) {
  g_autofree char *number = array ? ltn_slurm_number_of(array) : NULL;
  g_auto(GStrv) words = write_command(self, join, number);
  g_autofree char *script = write_script(self, join);
  g_autofree char *said = ltn_slurm_call((const char *const *)words, script, error);
  if (!said)
    return NULL;
  const char *last = strrchr(said, '\n') ? strrchr(said, '\n') + 1 : said;
  if (g_regex_match_simple("^[0-9]+(;.+)?$", last, 0, 0))
    return g_strdup(last);
  ltn_set_error(error, LTN_ERROR_IO, LTN_NOWHERE, "sbatch gave no job's number, but '%s'", said);
  return NULL;
}

/* They would be taken for this job's. */
static void remove_old_logs(const LtnOrder *order) {
  for (int chunk = -1; chunk < (int)order->chunks; chunk++) {
    g_autofree char *log = ltn_order_file(order->folder, chunk, "log");
    g_unlink(log);
  }
}

static char *send_scripts(const Submission *self, GError **error) {
  g_autofree char *array = *self->missing ? send_script(self, FALSE, NULL, error) : NULL;
  g_autofree char *join = array || !*self->missing ? send_script(self, TRUE, array, error) : NULL;
  char *id = join ? ltn_slurm_remember(self->order, array, join, error) : NULL;
  if (!id && join)
    ltn_slurm_withdraw(join);
  if (!id && array)
    ltn_slurm_withdraw(array);
  return id;
}

static char *submit(Submission *self, const LtnGraph *graph, GError **error) {
  char *id = NULL;
  if (!ltn_slurm_make_way(self->order, &id, error) || id)
    return id;
  gboolean fresh = !g_file_test(self->order->folder, G_FILE_TEST_EXISTS);
  if (ltn_order_save(self->order, error)) {
    remove_old_logs(self->order);
    ltn_order_forget_lost_items(self->order, graph);
    self->missing = list_missing(self->order);
    id = send_scripts(self, error);
  }
  if (!id && fresh)
    ltn_order_remove(self->order->folder);
  return id;
}

char *ltn_slurm_submit(const LtnClosure *closure, const LtnSlurmOptions *options,
                       LtnProblems *problems) {
  g_auto(Submission) self = {options};
  g_autoptr(GError) error = NULL;
  char *id = prepare(&self, closure, problems) ? submit(&self, closure->graph, &error) : NULL;
  ltn_problems_take(problems, &error);
  return id;
}
