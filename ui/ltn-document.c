/* The state of an open flow. */
#include "ltn-document-private.h"

#include "ltn-examples.h"
#include "ltn-layout.h"
#include "ltn-paths.h"

#include <glib/gi18n.h>

G_DEFINE_FINAL_TYPE(LtnDocument, ltn_document, G_TYPE_OBJECT)

enum {
  REPLACED,
  CHANGED,
  MARKED,
  REFUSED,
  N_SIGNALS,
};

static guint signals[N_SIGNALS];

static void announce(LtnDocument *self, guint signal) {
  if (self->in_step)
    return;
  for (; signal <= MARKED; signal++)
    g_signal_emit(self, signals[signal], 0);
}

char *ltn_document_explain(LtnDocument *self, const GError *problem, const char **id) {
  LtnPlace place = ltn_error_place(problem);
  g_autofree char *outer = place.node ? g_strndup(place.node, strcspn(place.node, "/")) : NULL;
  const LtnCard *card = ltn_board_find(self->board, outer);
  *id = card ? card->id : NULL;

  g_autofree char *cause = g_utf8_make_valid(ltn_error_cause(problem), -1);
  if (!place.file || g_strcmp0(place.file, self->flow->path) == 0) {
    /* A first word with more than letters in it may be a file's name. */
    if (cause[strspn(cause, G_CSET_a_2_z)] == ' ')
      cause[0] = g_ascii_toupper(cause[0]);
    return g_steal_pointer(&cause);
  }
  LtnShaderTexts shader = card ? ltn_document_texts(self, card) : (LtnShaderTexts){0};
  if (shader.in_place && g_str_equal(place.file, shader.file))
    return place.line ? g_strdup_printf(_("Line %d: %s"), place.line, cause)
                      : g_steal_pointer(&cause);
  g_autofree char *name = g_filename_display_basename(place.file);
  return place.line ? g_strdup_printf("%s:%d: %s", name, place.line, cause)
                    : g_strdup_printf("%s: %s", name, cause);
}

static void add_explanations(LtnDocument *self, const LtnProblems *problems) {
  for (guint i = 0; i < problems->len; i++) {
    const char *id = NULL;
    g_autofree char *line = ltn_document_explain(self, problems->pdata[i], &id);
    const char *before = ltn_document_problems(self, id);
    if (!before || !strstr(before, line))
      g_hash_table_insert(self->explanations, g_strdup(id ? id : ""),
                          before ? g_strjoin("\n", before, line, NULL) : g_strdup(line));
  }
}

static void explain_problems(LtnDocument *self) {
  g_hash_table_remove_all(self->explanations);
  add_explanations(self, self->problems);
  add_explanations(self, self->run_problems);
}

static gboolean is_gone(gpointer id, gpointer value, gpointer flow) {
  return !ltn_flow_find(flow, id);
}

static void drop_graph(LtnDocument *self) {
  g_clear_pointer(&self->board, ltn_board_free);
  g_clear_pointer(&self->graph, ltn_graph_free);
  g_ptr_array_set_size(self->problems, 0);
}

static void bind_graph(LtnDocument *self, gboolean by_user) {
  drop_graph(self);
  self->graph = ltn_library_bind(self->library, self->flow, self->problems);
  self->board = ltn_board_new(self->graph);
  ltn_layout_place(self->board, self->places);
  explain_problems(self);
  ltn_consent_update(self->consent, self->graph, by_user);
  ltn_document_follow_files(self);
  g_hash_table_foreach_remove(self->selection, is_gone, self->flow);
  if (!ltn_board_find(self->board, self->watched))
    g_clear_pointer(&self->watched, g_free);
}

static void forget_flow(LtnDocument *self) {
  drop_graph(self);
  g_clear_pointer(&self->history, ltn_history_free);
  g_clear_pointer(&self->flow, ltn_flow_free);
  g_clear_pointer(&self->consent, ltn_consent_free);
  g_clear_pointer(&self->path, g_free);
  g_clear_pointer(&self->title, g_free);
  g_clear_pointer(&self->stamp, g_free);
  g_hash_table_remove_all(self->shaders);
  g_clear_pointer(&self->watched, g_free);
  g_hash_table_remove_all(self->places);
  g_hash_table_remove_all(self->selection);
  g_ptr_array_set_size(self->run_problems, 0);
  g_ptr_array_set_size(self->notes, 0);
}

void ltn_document_take(LtnDocument *self, LtnFlow *flow, const char *title, const char *reach) {
  forget_flow(self);
  self->flow = flow;
  self->path = g_strdup(flow->path);
  self->title = g_strdup(title);
  self->moved = self->overtaken = FALSE;
  self->history = ltn_history_new(flow);
  self->consent = ltn_consent_new(flow->path);
  if (reach)
    ltn_consent_agree(self->consent, reach);
  bind_graph(self, FALSE);
  announce(self, REPLACED);
}

void ltn_document_clear(LtnDocument *self) {
  ltn_document_take(self, ltn_flow_new(NULL), NULL, NULL);
}

void ltn_document_load_example(LtnDocument *self, const char *name) {
  for (const LtnExample *example = ltn_examples(); example->name; example++)
    if (g_str_equal(example->name, name))
      ltn_document_take(self, ltn_example_load(name), _(example->title),
                        g_str_equal(name, "webcam") ? LTN_REACH_CAMERA : NULL);
}

const char *ltn_document_path(LtnDocument *self) {
  return self->path;
}

char *ltn_document_name(LtnDocument *self) {
  return self->path ? g_filename_display_basename(self->path)
                    : g_strdup(self->title ?: _("New Flow"));
}

/* @path, which is written in the flow file @from, for the flow file @to. */
static char *carry_path(const char *path, const char *from, const char *to) {
  if (!from)
    return g_strdup(path);
  g_autofree char *from_folder = ltn_path_folder(from), *to_folder = ltn_path_folder(to);
  return ltn_path_rebase(path, from_folder, to_folder);
}

char *ltn_document_export_path(LtnDocument *self, const char *held) {
  return carry_path(held, self->flow->path, self->path);
}

char *ltn_document_import_path(LtnDocument *self, const char *written) {
  return carry_path(written, self->path, self->flow->path);
}

char *ltn_document_adopt_path(LtnDocument *self, const char *path) {
  g_autofree char *folder = self->path ? ltn_path_folder(self->path) : NULL;
  g_autofree char *written = folder ? ltn_path_shorten(path, folder) : g_strdup(path);
  g_autofree char *held = ltn_document_import_path(self, written);
  if (g_utf8_validate(held, -1, NULL))
    return g_steal_pointer(&held);
  ltn_document_refuse(self, _("A flow cannot name this file, since its path is not UTF-8"));
  return NULL;
}

const LtnFlow *ltn_document_flow(LtnDocument *self) {
  return self->flow;
}

const LtnFlow *ltn_document_playable(LtnDocument *self) {
  return ltn_consent_harmless(self->consent) ?: self->flow;
}

const GPtrArray *ltn_document_pending_reaches(LtnDocument *self) {
  return ltn_consent_pending(self->consent);
}

void ltn_document_agree(LtnDocument *self) {
  const GPtrArray *pending = ltn_consent_pending(self->consent);
  for (guint i = 0; i < pending->len; i++)
    ltn_consent_agree(self->consent, pending->pdata[i]);
  if (self->path)
    ltn_consent_remember(self->consent, self->path);
  ltn_document_refresh(self);
}

LtnShaderTexts ltn_document_texts(LtnDocument *self, const LtnCard *card) {
  return ltn_library_texts(self->library, card->vertex->node);
}

void ltn_document_reload_catalog(LtnDocument *self) {
  g_ptr_array_unref(self->catalog);
  self->catalog = ltn_library_list(self->library);
  ltn_document_refresh(self);
}

LtnBoard *ltn_document_board(LtnDocument *self) {
  return self->board;
}

const GPtrArray *ltn_document_catalog(LtnDocument *self) {
  return self->catalog;
}

const char *ltn_document_family(LtnDocument *self, const LtnVertex *vertex) {
  if (!vertex->settings.unit && !ltn_library_texts(self->library, vertex->node).file)
    return NULL;
  for (guint i = 0; i < self->catalog->len; i++) {
    const LtnListing *listing = self->catalog->pdata[i];
    if (g_strcmp0(listing->type, ltn_node_type(vertex->node)) == 0)
      return listing->family;
  }
  return "user";
}

gboolean ltn_document_apply(LtnDocument *self, LtnEdit *edit, const char *gesture) {
  g_autoptr(GError) error = NULL;
  if (!ltn_history_apply(self->history, edit, self->in_step ? "step" : gesture, &error)) {
    ltn_document_refuse(self, error->message);
    return FALSE;
  }
  bind_graph(self, TRUE);
  announce(self, CHANGED);
  return TRUE;
}

void ltn_document_end_gesture(LtnDocument *self) {
  ltn_history_end_gesture(self->history);
}

void ltn_document_begin_step(LtnDocument *self) {
  self->in_step = TRUE;
}

void ltn_document_end_step(LtnDocument *self) {
  self->in_step = FALSE;
  ltn_history_end_gesture(self->history);
  announce(self, CHANGED);
}

const LtnHistory *ltn_document_history(LtnDocument *self) {
  return self->history;
}

void ltn_document_undo(LtnDocument *self) {
  ltn_history_undo(self->history);
  ltn_document_refresh(self);
}

void ltn_document_redo(LtnDocument *self) {
  ltn_history_redo(self->history);
  ltn_document_refresh(self);
}

void ltn_document_refresh(LtnDocument *self) {
  bind_graph(self, FALSE);
  announce(self, CHANGED);
}

void ltn_document_refuse(LtnDocument *self, const char *why) {
  g_signal_emit(self, signals[REFUSED], 0, why);
}

void ltn_document_select(LtnDocument *self, const GPtrArray *cards) {
  g_hash_table_remove_all(self->selection);
  for (guint i = 0; i < cards->len; i++)
    g_hash_table_add(self->selection, g_strdup(((LtnCard *)cards->pdata[i])->id));
  announce(self, MARKED);
}

void ltn_document_select_one(LtnDocument *self, const char *id) {
  g_autoptr(GPtrArray) cards = g_ptr_array_new();
  if (ltn_board_find(self->board, id))
    g_ptr_array_add(cards, ltn_board_find(self->board, id));
  ltn_document_select(self, cards);
}

gboolean ltn_document_is_selected(LtnDocument *self, const char *id) {
  return g_hash_table_contains(self->selection, id);
}

GPtrArray *ltn_document_selection(LtnDocument *self) {
  GPtrArray *cards = g_ptr_array_new();
  for (guint i = 0; i < self->board->cards->len; i++) {
    LtnCard *card = self->board->cards->pdata[i];
    if (ltn_document_is_selected(self, card->id))
      g_ptr_array_add(cards, card);
  }
  return cards;
}

LtnCard *ltn_document_selected_card(LtnDocument *self) {
  g_autoptr(GPtrArray) cards = ltn_document_selection(self);
  return cards->len == 1 ? cards->pdata[0] : NULL;
}

static const LtnCard *find_result(const LtnBoard *board) {
  static const LtnUnitKind kinds[] = {LTN_UNIT_VIEWER, LTN_UNIT_SINK, LTN_UNIT_OUTPUT};
  const LtnCard *last = NULL;
  for (guint k = 0; k < G_N_ELEMENTS(kinds); k++) {
    for (guint i = 0; i < board->cards->len; i++) {
      const LtnCard *card = board->cards->pdata[i];
      if (ltn_vertex_is(card->vertex, kinds[k]))
        return card;
      if (!last || card->cables[LTN_SIDE_OUT]->len == 0)
        last = card;
    }
  }
  return last;
}

void ltn_document_watch(LtnDocument *self, const char *id) {
  const LtnCard *card = ltn_board_find(self->board, id);
  g_free(self->watched);
  self->watched = card && card != find_result(self->board) ? g_strdup(card->id) : NULL;
  announce(self, MARKED);
}

const LtnCard *ltn_document_watched(LtnDocument *self) {
  return self->watched ? ltn_board_find(self->board, self->watched) : find_result(self->board);
}

gboolean ltn_document_watches_result(LtnDocument *self) {
  return self->watched == NULL;
}

void ltn_document_set_run_problems(LtnDocument *self, const LtnProblems *problems,
                                   const LtnProblems *notes) {
  g_ptr_array_set_size(self->notes, 0);
  ltn_problems_extend(self->notes, notes);
  g_ptr_array_set_size(self->run_problems, 0);
  ltn_problems_extend(self->run_problems, problems);
  explain_problems(self);
  announce(self, MARKED);
}

char *ltn_document_note(LtnDocument *self, const char *id) {
  for (guint i = 0; i < self->notes->len; i++) {
    const char *node = NULL;
    g_autofree char *note = ltn_document_explain(self, self->notes->pdata[i], &node);
    if (g_strcmp0(node, id) == 0)
      return g_steal_pointer(&note);
  }
  return NULL;
}

GPtrArray *ltn_document_list_problems(LtnDocument *self) {
  GPtrArray *all = g_ptr_array_new();
  g_ptr_array_extend(all, self->problems, NULL, NULL);
  g_ptr_array_extend(all, self->run_problems, NULL, NULL);
  return all;
}

const char *ltn_document_problems(LtnDocument *self, const char *id) {
  return g_hash_table_lookup(self->explanations, id ? id : "");
}

static void finalize(GObject *object) {
  LtnDocument *self = LTN_DOCUMENT(object);
  forget_flow(self);
  ltn_document_clear_files(self);
  g_hash_table_unref(self->places);
  g_hash_table_unref(self->selection);
  g_hash_table_unref(self->explanations);
  g_ptr_array_unref(self->problems);
  g_ptr_array_unref(self->run_problems);
  g_ptr_array_unref(self->notes);
  g_ptr_array_unref(self->catalog);
  ltn_library_free(self->library);
  G_OBJECT_CLASS(ltn_document_parent_class)->finalize(object);
}

static void ltn_document_class_init(LtnDocumentClass *class) {
  static const char *const names[] = {"replaced", "changed", "marked", "refused"};
  G_OBJECT_CLASS(class)->finalize = finalize;
  for (guint i = 0; i < N_SIGNALS; i++)
    signals[i] = g_signal_new(names[i], LTN_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                              G_TYPE_NONE, i == REFUSED ? 1 : 0, G_TYPE_STRING);
}

static void ltn_document_init(LtnDocument *self) {
  self->library = ltn_library_new();
  self->catalog = ltn_library_list(self->library);
  self->places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  self->selection = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  self->explanations = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  self->problems = ltn_problems_new();
  self->run_problems = ltn_problems_new();
  self->notes = ltn_problems_new();
  ltn_document_init_files(self);
  ltn_document_clear(self);
}

LtnDocument *ltn_document_new(void) {
  return g_object_new(LTN_TYPE_DOCUMENT, NULL);
}
