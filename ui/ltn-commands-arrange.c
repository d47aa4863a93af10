/* Commands that change only how a flow looks: its layout, its frames and its notes. */
#include "ltn-commands.h"

#include "ltn-change.h"
#include "ltn-layout.h"

enum {
  NOTE_HEIGHT = 96,
};

static JsonNode *memo_to_json(const LtnMemo *memo) {
  g_autoptr(LtnNode) entry = ltn_node_new("", NULL);
  graphene_size_t size = memo->bounds.size;
  ltn_node_set(entry, "text", NULL, ltn_json_new_string(memo->text));
  ltn_node_set(entry, "position", NULL, ltn_point_to_json(memo->bounds.origin));
  ltn_node_set(entry, "size", NULL, ltn_point_to_json((graphene_point_t){size.width, size.height}));
  g_autoptr(GPtrArray) names = ltn_json_names(memo->json);
  for (guint i = 0; i < names->len; i++)
    if (!ltn_node_get(entry, names->pdata[i], NULL))
      ltn_node_set(entry, names->pdata[i], NULL,
                   ltn_json_copy(ltn_json_member(memo->json, names->pdata[i])));
  return json_node_ref(entry->keys);
}

/* Memos without text are left out. Entries that are no memos stay. */
static void write_memos(LtnChange *change, LtnMemoKind kind) {
  const char *name = ltn_memo_list_name(kind);
  JsonNode *old = ltn_flow_get(ltn_document_flow(change->document), LTN_MEMO_KEY, name);
  g_autoptr(JsonArray) list = json_array_new();
  g_autoptr(GHashTable) read = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < change->board->memos->len; i++) {
    const LtnMemo *memo = change->board->memos->pdata[i];
    g_hash_table_add(read, memo->json);
    if (memo->kind == kind && memo->text)
      json_array_add_element(list, memo_to_json(memo));
  }
  JsonArray *before = ltn_json_array(old);
  for (guint i = 0; before && i < json_array_get_length(before); i++)
    if (!g_hash_table_contains(read, json_array_get_element(before, i)))
      json_array_add_element(list, ltn_json_copy(json_array_get_element(before, i)));
  gboolean any = json_array_get_length(list) > 0;
  JsonNode *json = any ? json_node_init_array(json_node_alloc(), list) : NULL;
  if (any || before)
    ltn_edit_append(change->group, ltn_edit_set(NULL, LTN_MEMO_KEY, name, json));
}

static void apply_with_memos(LtnChange *change) {
  write_memos(change, LTN_MEMO_FRAME);
  write_memos(change, LTN_MEMO_NOTE);
  ltn_change_apply(change);
}

static graphene_rect_t frame_around(const GPtrArray *cards) {
  graphene_rect_t bounds = ltn_cards_bounds(cards);
  graphene_rect_inset(&bounds, -LTN_FRAME_PADDING, -LTN_FRAME_PADDING);
  bounds.origin.y -= LTN_FRAME_HEAD - LTN_FRAME_PADDING;
  bounds.size.height += LTN_FRAME_HEAD - LTN_FRAME_PADDING;
  return bounds;
}

void ltn_command_add_memo(LtnDocument *document, LtnMemoKind kind, const char *text,
                          graphene_point_t at) {
  g_autoptr(GPtrArray) cards = ltn_document_selection(document);
  LtnChange change = ltn_change_begin(document);
  LtnMemo memo = {kind, NULL, text, {at, {LTN_CARD_PITCH, NOTE_HEIGHT}}};
  if (kind == LTN_MEMO_NOTE)
    memo.bounds.origin = ltn_layout_find_room(change.board, &(LtnCard){.bounds = memo.bounds}, at);
  else if (cards->len > 0)
    memo.bounds = frame_around(cards);
  else
    graphene_size_init(&memo.bounds.size, 2 * LTN_CARD_PITCH, LTN_CARD_PITCH);
  g_ptr_array_add(change.board->memos, g_memdup2(&memo, sizeof memo));
  ltn_change_pin(&change);
  apply_with_memos(&change);
}

void ltn_command_move_memo(LtnDocument *document, const GPtrArray *cards) {
  LtnChange change = ltn_change_begin(document);
  ltn_change_move(&change, cards);
  apply_with_memos(&change);
}

void ltn_command_set_memo(LtnDocument *document, LtnMemo *memo, const char *text) {
  if (g_strcmp0(memo->text, text) == 0)
    return;
  LtnChange change = ltn_change_begin(document);
  memo->text = text;
  apply_with_memos(&change);
}

/* A board of the same graph, laid out as if no node had a position. */
static LtnBoard *lay_out_afresh(const LtnBoard *board) {
  LtnBoard *fresh = ltn_board_new(board->graph);
  for (guint i = 0; i < fresh->cards->len; i++)
    ((LtnCard *)fresh->cards->pdata[i])->pinned = FALSE;
  ltn_layout_place(fresh, NULL);
  return fresh;
}

static LtnCard *twin_of(const LtnBoard *board, const LtnCard *card) {
  return board->cards->pdata[card->vertex->index];
}

static void follow_cards(LtnMemo *memo, const LtnBoard *board, const LtnBoard *fresh) {
  g_autoptr(GPtrArray) cards = ltn_board_cards_in(board, memo->bounds);
  for (guint i = 0; i < cards->len; i++)
    cards->pdata[i] = twin_of(fresh, cards->pdata[i]);
  if (memo->kind == LTN_MEMO_NOTE)
    memo->bounds.origin =
        ltn_layout_find_room(fresh, &(LtnCard){.bounds = memo->bounds}, memo->bounds.origin);
  else if (cards->len > 0)
    memo->bounds = frame_around(cards);
}

static gboolean lies_alike(const LtnBoard *board, const LtnBoard *fresh) {
  for (guint i = 0; i < board->cards->len; i++) {
    const LtnCard *card = board->cards->pdata[i];
    if (!graphene_rect_equal(&card->bounds, &twin_of(fresh, card)->bounds))
      return FALSE;
  }
  return TRUE;
}

void ltn_command_tidy(LtnDocument *document) {
  LtnBoard *board = ltn_document_board(document);
  g_autoptr(LtnBoard) fresh = lay_out_afresh(board);
  if (lies_alike(board, fresh))
    return;
  LtnChange change = ltn_change_begin(document);
  for (guint i = 0; i < board->memos->len; i++)
    follow_cards(board->memos->pdata[i], board, fresh);
  for (guint i = 0; i < board->cards->len; i++) {
    LtnCard *card = board->cards->pdata[i];
    ltn_change_place(&change, card, twin_of(fresh, card)->bounds.origin);
  }
  apply_with_memos(&change);
}
