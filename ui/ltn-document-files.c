/* Loading and saving, drafts, and changes that other programs make to the flow's files. Whatever
 * comes in from disk is an edit like any other, so that undo brings back what it replaced. */
#include "ltn-document-private.h"

#include "ltn-catalog.h"
#include "ltn-paths.h"
#include "ltn-text.h"
#include "ltn-unsaved.h"

#include <glib/gi18n.h>

enum {
  /* From the first change. Later ones do not put it off. */
  DRAFT_MILLISECONDS = 1000,
};

gboolean ltn_document_load(LtnDocument *self, const char *path, GError **error) {
  g_autofree char *stamp = ltn_catalog_stamp(path);
  LtnFlow *flow = ltn_flow_load(path, error);
  if (!flow)
    return FALSE;
  ltn_document_take(self, flow, NULL, NULL);
  self->stamp = g_steal_pointer(&stamp);
  return TRUE;
}

static const char *edited_text(LtnDocument *self, const char *key) {
  return ltn_json_string(ltn_flow_get(self->flow, key, NULL));
}

static gboolean differs_from_disk(gpointer key, gpointer on_disk, gpointer self) {
  return g_strcmp0(edited_text(self, key), on_disk) != 0;
}

gboolean ltn_document_is_saved(LtnDocument *self) {
  return ltn_history_is_saved(self->history) && !self->overtaken &&
         !g_hash_table_find(self->shaders, differs_from_disk, self);
}

/* The text that a file had goes in behind the history's back. Undo then comes back to that text,
 * and not to whatever has been saved since. */
static LtnEdit *edit_file(LtnDocument *self, const char *path, const char *before,
                          const char *text) {
  g_autofree char *key = ltn_unsaved_key(path);
  if (!g_hash_table_contains(self->shaders, key)) {
    g_hash_table_insert(self->shaders, g_strdup(key), g_strdup(before));
    ltn_flow_set(self->flow, key, NULL, ltn_json_new_string(before));
  }
  return ltn_edit_set(NULL, key, NULL, ltn_json_new_string(text));
}

void ltn_document_set_text(LtnDocument *self, const LtnCard *card, const char *file,
                           const char *text) {
  LtnShaderTexts shader = ltn_document_texts(self, card);
  g_autofree char *gesture = g_strconcat("typing in ", file, NULL);
  ltn_document_apply(self,
                     shader.in_place && g_str_equal(file, shader.file)
                         ? ltn_edit_set(card->id, "source", NULL, ltn_json_new_string(text))
                         : edit_file(self, file, g_hash_table_lookup(shader.texts, file), text),
                     gesture);
}

static LtnFlow *flow_for(LtnDocument *self, const char *path, gboolean *moved) {
  g_autofree char *from = ltn_path_folder(self->flow->path ? self->flow->path : path);
  g_autofree char *to = ltn_path_folder(path);
  *moved = self->moved || !self->path || !g_str_equal(from, to);
  return *moved ? ltn_paths_move_flow(self->graph, from, to) : ltn_flow_copy(self->flow);
}

static void write_clock(LtnDocument *self, LtnFlow *copy, const char *clock) {
  const LtnCard *card = ltn_board_find(self->board, clock);
  if (card && ltn_vertex_is(card->vertex, LTN_UNIT_SOURCE) && !ltn_flow_get(copy, "clock", NULL))
    ltn_flow_set(copy, "clock", NULL, ltn_json_new_string(clock));
}

static gboolean save_shaders(LtnDocument *self, GError **error) {
  GHashTableIter shaders;
  gpointer key, on_disk;
  g_hash_table_iter_init(&shaders, self->shaders);
  while (g_hash_table_iter_next(&shaders, &key, &on_disk)) {
    g_autofree char *path = ltn_unsaved_path(key);
    if (!differs_from_disk(key, on_disk, self))
      continue;
    if (!ltn_text_write(path, edited_text(self, key), error))
      return FALSE;
    ltn_watcher_expect(self->watcher, path);
    g_hash_table_iter_replace(&shaders, g_strdup(edited_text(self, key)));
  }
  return TRUE;
}

gboolean ltn_document_save(LtnDocument *self, const char *path, const char *clock, GError **error) {
  gboolean moved = FALSE;
  g_autoptr(LtnFlow) copy = flow_for(self, path, &moved);
  write_clock(self, copy, clock);
  if (!ltn_flow_save(copy, path, error))
    return FALSE;

  /* @path may be the document's own. */
  char *new_path = g_strdup(path);
  g_free(self->path);
  self->path = new_path;
  self->moved = moved;
  self->overtaken = FALSE;
  g_free(self->stamp);
  self->stamp = ltn_catalog_stamp(new_path);
  if (!self->flow->path)
    self->flow->path = g_strdup(new_path);
  ltn_watcher_expect(self->watcher, new_path);
  ltn_consent_remember(self->consent, new_path);
  ltn_history_mark_saved(self->history);
  gboolean whole = save_shaders(self, error);
  ltn_document_refresh(self);
  return whole;
}

static void copy_keys(LtnEdit *group, const LtnFlow *named_by, const LtnFlow *wanted) {
  g_autoptr(GPtrArray) keys = ltn_json_names(named_by->keys);
  for (guint i = 0; i < keys->len; i++)
    if (!ltn_is_unsaved_key(keys->pdata[i]))
      ltn_edit_append(group,
                      ltn_edit_set(NULL, keys->pdata[i], NULL,
                                   ltn_json_copy(ltn_flow_get(wanted, keys->pdata[i], NULL))));
}

/* The edit that turns the flow into @wanted. */
static LtnEdit *edit_into(LtnDocument *self, const LtnFlow *wanted) {
  LtnEdit *group = ltn_edit_group();
  for (guint i = self->flow->nodes->len; i > 0; i--)
    ltn_edit_append(group, ltn_edit_remove(ltn_flow_node(self->flow, i - 1)->id));
  for (guint i = 0; i < wanted->nodes->len; i++)
    ltn_edit_append(group, ltn_edit_add(ltn_node_copy(ltn_flow_node(wanted, i))));
  copy_keys(group, self->flow, wanted);
  copy_keys(group, wanted, wanted);
  return group;
}

static void tell_of_change(LtnDocument *self, const char *path, gboolean replaced) {
  g_autofree char *name = g_filename_display_basename(path);
  g_autofree char *message =
      replaced ? g_strdup_printf(_("Another program changed “%s”. Undo brings back yours."), name)
               : g_strdup_printf(_("Another program changed “%s”. Saving will replace it."), name);
  ltn_document_refuse(self, message);
}

static void take_changed_shaders(LtnDocument *self) {
  GHashTableIter shaders;
  gpointer key, on_disk;
  g_hash_table_iter_init(&shaders, self->shaders);
  while (g_hash_table_iter_next(&shaders, &key, &on_disk)) {
    g_autofree char *path = ltn_unsaved_path(key);
    g_autofree char *text = ltn_text_read(path, TRUE, NULL);
    if (!text || g_str_equal(text, on_disk))
      continue;
    if (differs_from_disk(key, on_disk, self))
      tell_of_change(self, path, TRUE);
    ltn_history_apply(self->history, ltn_edit_set(NULL, key, NULL, ltn_json_new_string(text)), NULL,
                      NULL);
    g_hash_table_iter_replace(&shaders, g_steal_pointer(&text));
  }
}

static gboolean is_same_flow(const LtnFlow *a, const LtnFlow *b) {
  g_autofree char *first = ltn_flow_to_text(a), *second = ltn_flow_to_text(b);
  return g_str_equal(first, second);
}

/* After Save As, the paths of the edited flow still start from the folder that it was read from. */
static LtnFlow *read_again(LtnDocument *self) {
  g_autoptr(LtnFlow) flow = ltn_flow_load(self->path, NULL);
  g_autofree char *from = ltn_path_folder(self->path), *to = ltn_path_folder(self->flow->path);
  return flow && !g_str_equal(from, to) ? ltn_flow_carry(flow, to, NULL) : g_steal_pointer(&flow);
}

static void tell_of_removal(LtnDocument *self) {
  g_autofree char *name = ltn_document_name(self);
  g_autofree char *message =
      g_strdup_printf(_("Another program removed “%s”. Saving will bring it back."), name);
  ltn_document_refuse(self, message);
}

static void take_changed_flow(LtnDocument *self, gboolean was_saved) {
  g_autofree char *stamp = self->stamp ? ltn_catalog_stamp(self->path) : NULL;
  if (!stamp || g_str_equal(stamp, self->stamp))
    return;
  g_free(self->stamp);
  self->stamp = g_steal_pointer(&stamp);
  g_autoptr(LtnFlow) flow = read_again(self);
  self->overtaken = !flow || !was_saved;
  if (flow && is_same_flow(flow, self->flow))
    return;
  /* An edit does not reach embedded files. */
  self->overtaken |= flow && (flow->embedded || self->flow->embedded);
  if (!self->overtaken)
    ltn_history_apply(self->history, edit_into(self, flow), NULL, NULL);
  else if (self->stamp[0])
    tell_of_change(self, self->path, FALSE);
  else
    tell_of_removal(self);
}

void ltn_document_reload(LtnDocument *self) {
  gboolean was_saved = ltn_history_is_saved(self->history);
  take_changed_flow(self, was_saved);
  take_changed_shaders(self);
  if (was_saved)
    ltn_history_mark_saved(self->history);
  ltn_document_refresh(self);
}

/* A file that the user has not changed is left out, or recovery would undo others' changes. */
static void drop_if_saved(gpointer key, gpointer on_disk, gpointer flow) {
  if (g_strcmp0(ltn_json_string(ltn_flow_get(flow, key, NULL)), on_disk) == 0)
    ltn_flow_set(flow, key, NULL, NULL);
}

static void write_draft(gpointer data) {
  LtnDocument *self = data;
  gboolean moved = FALSE;
  g_autoptr(LtnFlow) flow =
      self->path ? flow_for(self, self->path, &moved) : ltn_flow_copy(self->flow);
  g_hash_table_foreach(self->shaders, drop_if_saved, flow);
  LtnWork work = {self->path, flow, (GPtrArray *)ltn_consent_agreed(self->consent),
                  g_get_real_time() / G_USEC_PER_SEC};
  g_autoptr(GError) error = NULL;
  self->draft_timer = 0;
  if (ltn_draft_write(self->draft, &work, &error))
    return;
  g_autofree char *why = g_strdup_printf(_("No draft can be kept: %s"), error->message);
  ltn_document_refuse(self, why);
}

static void erase_draft(LtnDocument *self) {
  g_clear_handle_id(&self->draft_timer, g_source_remove);
  ltn_draft_erase(self->draft);
}

void ltn_document_abandon(LtnDocument *self) {
  erase_draft(self);
  ltn_draft_free(self->draft);
  self->draft = ltn_draft_new();
}

static LtnEdit *edit_into_work(LtnDocument *self, const LtnWork *work) {
  LtnEdit *group = edit_into(self, work->flow);
  g_autoptr(GPtrArray) keys = ltn_json_names(work->flow->keys);
  for (guint i = 0; i < keys->len; i++) {
    g_autofree char *path = ltn_unsaved_path(keys->pdata[i]);
    g_autofree char *before = path ? ltn_text_read(path, TRUE, NULL) : NULL;
    if (path)
      ltn_edit_append(group,
                      edit_file(self, path, before ? before : "",
                                ltn_json_string(ltn_flow_get(work->flow, keys->pdata[i], NULL))));
  }
  return group;
}

gboolean ltn_document_recover(LtnDocument *self, const char *draft_name, GError **error) {
  g_auto(LtnWork) work = {0};
  g_autoptr(LtnDraft) draft = ltn_draft_claim(draft_name, error);
  if (!draft || !ltn_draft_read(draft_name, &work, error))
    return FALSE;
  if (!work.path || !ltn_document_load(self, work.path, NULL)) {
    LtnFlow *empty = ltn_flow_copy(work.flow);
    while (empty->nodes->len > 0)
      ltn_node_free(ltn_flow_steal(empty, empty->nodes->len - 1));
    ltn_unsaved_drop(empty);
    ltn_document_take(self, empty, NULL, NULL);
  }
  ltn_draft_free(self->draft);
  self->draft = g_steal_pointer(&draft);
  for (guint i = 0; i < work.agreed->len; i++)
    ltn_consent_agree(self->consent, work.agreed->pdata[i]);
  ltn_history_apply(self->history, edit_into_work(self, &work), NULL, NULL);
  ltn_document_refresh(self);
  return TRUE;
}

void ltn_document_follow_files(LtnDocument *self) {
  g_autoptr(GPtrArray) files = ltn_library_files(self->library);
  if (self->path)
    g_ptr_array_add(files, self->path);
  ltn_watcher_set(self->watcher, files);
  if (ltn_document_is_saved(self))
    erase_draft(self);
  else if (!self->draft_timer)
    self->draft_timer = g_timeout_add_once(DRAFT_MILLISECONDS, write_draft, self);
}

void ltn_document_init_files(LtnDocument *self) {
  self->shaders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  self->watcher = ltn_watcher_new((GSourceOnceFunc)ltn_document_reload, self);
  self->draft = ltn_draft_new();
}

void ltn_document_clear_files(LtnDocument *self) {
  g_clear_handle_id(&self->draft_timer, g_source_remove);
  ltn_draft_free(self->draft);
  ltn_watcher_free(self->watcher);
  g_hash_table_unref(self->shaders);
}
