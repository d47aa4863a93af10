/* A draft is NAME.json, beside NAME.lock, on which its window holds a flock(). Version 1, which
 * every later release must read, is an object of:
 *
 *   "lateen-draft": 1
 *   "time": seconds since 1970
 *   "uri": the flow's file, if it has one
 *   "flow": the text of the flow
 *   "shaders": {URI: text} for shader files with unsaved changes
 *   "agreed": {reach: true} */
#include "ltn-draft.h"

#include "ltn-text.h"
#include "ltn-unsaved.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <sys/file.h>

enum {
  DRAFT_VERSION = 1,
};

struct LtnDraft {
  char *name;
  int lock;            /* The writer's, like the files. */
  GThreadPool *writer; /* It is given LtnWork, of which one without a flow erases. */
  int waiting;         /* Atomic. How many of those there are. */
  GError *failure;     /* Atomic. */
  gboolean exists;
};

void ltn_work_clear(LtnWork *work) {
  g_clear_pointer(&work->path, g_free);
  g_clear_pointer(&work->flow, ltn_flow_free);
  g_clear_pointer(&work->agreed, g_ptr_array_unref);
}

static char *drafts_folder(void) {
  return g_build_filename(g_get_user_state_dir(), "lateen", "drafts", NULL);
}

static char *file_of(const char *name, const char *suffix) {
  g_autofree char *folder = drafts_folder();
  return g_strconcat(folder, "/", name, suffix, NULL);
}

/* Gives the descriptor that holds the lock, or -1 with errno set. */
static int lock(const char *name, int kind) {
  g_autofree char *path = file_of(name, ".lock");
  int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (fd < 0 || flock(fd, kind | LOCK_NB) == 0)
    return fd;
  close(fd);
  errno = EWOULDBLOCK;
  return -1;
}

static void unlock(LtnDraft *draft) {
  if (draft->lock >= 0)
    close(draft->lock);
  draft->lock = -1;
}

static void remove_files(LtnDraft *draft) {
  g_autofree char *text = file_of(draft->name, ".json"), *held = file_of(draft->name, ".lock");
  g_unlink(text);
  g_unlink(held);
  unlock(draft);
}

static gboolean write_files(LtnDraft *draft, const char *text, GError **error) {
  g_autofree char *folder = drafts_folder(), *path = file_of(draft->name, ".json");
  if (draft->lock < 0 &&
      (g_mkdir_with_parents(folder, 0700) < 0 || (draft->lock = lock(draft->name, LOCK_EX)) < 0))
    return ltn_fail(error, LTN_ERROR_IO, LTN_IN_FILE(folder), "%s", g_strerror(errno));
  return ltn_text_write(path, text, error);
}

static JsonNode *write_shaders(const LtnFlow *flow) {
  JsonNode *shaders = ltn_json_new_object();
  g_autoptr(GPtrArray) keys = ltn_json_names(flow->keys);
  for (guint i = 0; i < keys->len; i++) {
    g_autofree char *path = ltn_unsaved_path(keys->pdata[i]);
    g_autofree char *uri = path ? g_filename_to_uri(path, NULL, NULL) : NULL;
    if (uri)
      json_object_set_member(ltn_json_object(shaders), uri,
                             ltn_json_copy(ltn_flow_get(flow, keys->pdata[i], NULL)));
  }
  return shaders;
}

static char *write_work(const LtnWork *work) {
  g_autoptr(JsonNode) root = ltn_json_new_object();
  JsonObject *object = ltn_json_object(root), *agreed = json_object_new();
  g_autofree char *uri = work->path ? g_filename_to_uri(work->path, NULL, NULL) : NULL;
  g_autofree char *flow = ltn_flow_to_text(work->flow);
  for (guint i = 0; i < work->agreed->len; i++)
    json_object_set_boolean_member(agreed, work->agreed->pdata[i], TRUE);
  json_object_set_int_member(object, "lateen-draft", DRAFT_VERSION);
  json_object_set_int_member(object, "time", work->time);
  if (uri)
    json_object_set_string_member(object, "uri", uri);
  json_object_set_string_member(object, "flow", flow);
  json_object_set_member(object, "shaders", write_shaders(work->flow));
  json_object_set_object_member(object, "agreed", agreed);
  return ltn_json_to_string(root);
}

/* Embedded media can make it slow, so it skips what is already out of date. */
static void on_work(gpointer data, gpointer self) {
  g_autofree LtnWork *work = data;
  LtnDraft *draft = self;
  GError *error = NULL;
  gboolean newest = g_atomic_int_dec_and_test(&draft->waiting);
  g_autofree char *text = newest && work->flow ? write_work(work) : NULL;
  if (!work->flow)
    remove_files(draft);
  else if (text && !write_files(draft, text, &error))
    error = g_atomic_pointer_exchange(&draft->failure, error);
  g_clear_error(&error);
  ltn_work_clear(work);
}

static void hand_over(LtnDraft *draft, LtnWork work) {
  g_atomic_int_inc(&draft->waiting);
  g_thread_pool_push(draft->writer, g_memdup2(&work, sizeof work), NULL);
}

static LtnDraft *new_draft(char *name, int held) {
  LtnDraft *draft = g_new0(LtnDraft, 1);
  *draft = (LtnDraft){name, held, g_thread_pool_new(on_work, draft, 1, FALSE, NULL),
                      .exists = held >= 0};
  return draft;
}

LtnDraft *ltn_draft_new(void) {
  return new_draft(g_uuid_string_random(), -1);
}

void ltn_draft_free(LtnDraft *draft) {
  g_thread_pool_free(draft->writer, FALSE, TRUE);
  unlock(draft);
  g_clear_error(&draft->failure);
  g_free(draft->name);
  g_free(draft);
}

static GPtrArray *copy_strings(GPtrArray *strings) {
  GPtrArray *copy = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_extend(copy, strings, (GCopyFunc)(GCallback)g_strdup, NULL);
  return copy;
}

gboolean ltn_draft_write(LtnDraft *draft, const LtnWork *work, GError **error) {
  GError *failure = g_atomic_pointer_exchange(&draft->failure, NULL);
  draft->exists = TRUE;
  hand_over(draft, (LtnWork){g_strdup(work->path), ltn_flow_copy(work->flow),
                             copy_strings(work->agreed), work->time});
  if (!failure)
    return TRUE;
  g_propagate_error(error, failure);
  return FALSE;
}

void ltn_draft_erase(LtnDraft *draft) {
  if (draft->exists)
    hand_over(draft, (LtnWork){0});
  draft->exists = FALSE;
}

static void read_shaders(JsonNode *shaders, LtnFlow *flow) {
  g_autoptr(GPtrArray) uris = ltn_json_names(shaders);
  for (guint i = 0; i < uris->len; i++) {
    g_autofree char *path = g_filename_from_uri(uris->pdata[i], NULL, NULL);
    const char *text = ltn_json_string(ltn_json_member(shaders, uris->pdata[i]));
    g_autofree char *key = path && text ? ltn_unsaved_key(path) : NULL;
    if (key)
      ltn_flow_set(flow, key, NULL, ltn_json_new_string(text));
  }
}

static gboolean read_work(JsonNode *root, LtnWork *work, GError **error) {
  double version = 0, time = 0;
  const char *uri = ltn_json_string(ltn_json_member(root, "uri"));
  const char *flow = ltn_json_string(ltn_json_member(root, "flow"));
  ltn_json_number(ltn_json_member(root, "lateen-draft"), &version);
  ltn_json_number(ltn_json_member(root, "time"), &time);
  if (version != DRAFT_VERSION || !flow)
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE, "%s",
                    _("this Lateen cannot read the draft; a later one may have written it"));
  work->path = uri ? g_filename_from_uri(uri, NULL, NULL) : NULL;
  work->time = (gint64)CLAMP(time, 0, G_MAXUINT32);
  if (!(work->flow = ltn_flow_parse(flow, work->path, error)))
    return FALSE;
  read_shaders(ltn_json_member(root, "shaders"), work->flow);
  g_autoptr(GPtrArray) agreed = ltn_json_names(ltn_json_member(root, "agreed"));
  work->agreed = copy_strings(agreed);
  return TRUE;
}

gboolean ltn_draft_read(const char *name, LtnWork *work, GError **error) {
  g_autofree char *path = file_of(name, ".json"), *text = NULL;
  LtnJsonOptions options = {LTN_IN_FILE(path)};
  g_autoptr(JsonNode) root =
      g_file_get_contents(path, &text, NULL, error) ? ltn_json_parse(text, &options, error) : NULL;
  if (root && read_work(root, work, error))
    return TRUE;
  ltn_error_locate(error, options.place);
  return FALSE;
}

static gint64 changed_at(const char *name) {
  g_autofree char *path = file_of(name, ".json");
  GStatBuf info;
  return g_stat(path, &info) == 0 ? info.st_mtime : 0;
}

static int newest_first(gconstpointer a, gconstpointer b) {
  gint64 first = changed_at(*(char *const *)a), second = changed_at(*(char *const *)b);
  return (first < second) - (first > second);
}

GPtrArray *ltn_drafts_list(void) {
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *folder = drafts_folder();
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  for (const char *file; dir && (file = g_dir_read_name(dir));) {
    g_autofree char *name = g_strndup(file, strcspn(file, "."));
    int held = g_str_equal(file + strlen(name), ".json") ? lock(name, LOCK_SH) : -1;
    if (held < 0)
      continue;
    close(held);
    g_ptr_array_add(names, g_steal_pointer(&name));
  }
  g_ptr_array_sort(names, newest_first);
  return names;
}

LtnDraft *ltn_draft_claim(const char *name, GError **error) {
  int held = lock(name, LOCK_EX);
  if (held >= 0)
    return new_draft(g_strdup(name), held);
  ltn_set_error(error, LTN_ERROR_IO, LTN_NOWHERE, "%s",
                errno == EWOULDBLOCK ? _("Another window has recovered it") : g_strerror(errno));
  return NULL;
}
