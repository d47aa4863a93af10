/* The parts of which commands are made. */
#include "ltn-change.h"

#include <math.h>

LtnChange ltn_change_begin(LtnDocument *document) {
  return (LtnChange){document, ltn_document_board(document), ltn_edit_group()};
}

gboolean ltn_change_apply(LtnChange *change) {
  if (ltn_document_apply(change->document, g_steal_pointer(&change->group), NULL))
    return TRUE;
  /* Cards may have been moved. */
  ltn_document_refresh(change->document);
  return FALSE;
}

void ltn_change_apply_and_select(LtnChange *change, const GPtrArray *ids) {
  if (!ltn_change_apply(change))
    return;
  g_autoptr(GPtrArray) cards = g_ptr_array_new();
  for (guint i = 0; i < ids->len; i++)
    g_ptr_array_add(cards, ltn_board_find(ltn_document_board(change->document), ids->pdata[i]));
  ltn_document_select(change->document, cards);
}

JsonNode *ltn_point_to_json(graphene_point_t point) {
  /* Adding zero turns -0 into 0. */
  const double numbers[] = {roundf(point.x) + 0.0, roundf(point.y) + 0.0};
  return ltn_json_new_numbers(numbers, 2);
}

void ltn_change_place(LtnChange *change, LtnCard *card, graphene_point_t at) {
  card->bounds.origin = at;
  ltn_edit_append(change->group, ltn_edit_set(card->id, "position", NULL, ltn_point_to_json(at)));
}

void ltn_change_pin(LtnChange *change) {
  for (guint i = 0; i < change->board->cards->len; i++) {
    LtnCard *card = change->board->cards->pdata[i];
    if (!card->pinned)
      ltn_change_place(change, card, card->bounds.origin);
  }
}

void ltn_change_move(LtnChange *change, const GPtrArray *cards) {
  ltn_change_pin(change);
  for (guint i = 0; i < cards->len; i++) {
    LtnCard *card = cards->pdata[i];
    ltn_change_place(change, card, card->bounds.origin);
  }
}

void ltn_change_wire(LtnChange *change, LtnSocket from, LtnSocket to) {
  g_autofree char *reference = from.card ? ltn_socket_reference(from) : NULL;
  const LtnUnit *unit = to.card->vertex->settings.unit;
  ltn_edit_append(change->group,
                  to.index < to.card->known[LTN_SIDE_IN]
                      ? ltn_edit_wire(to.card->id, unit, to.index, reference)
                      : ltn_edit_set(to.card->id, "inputs", ltn_socket_name(to),
                                     reference ? ltn_json_new_string(reference) : NULL));
}

void ltn_change_delete(LtnChange *change, const GPtrArray *cards) {
  /* Each deletion is worked out from the flow that the one before leaves. */
  g_autoptr(LtnFlow) flow = ltn_flow_copy(ltn_document_flow(change->document));
  for (guint i = 0; i < cards->len; i++) {
    LtnEdit *edit = ltn_edit_delete(flow, ((LtnCard *)cards->pdata[i])->id);
    ltn_edit_free(ltn_edit_apply(edit, flow, NULL));
    ltn_edit_append(change->group, edit);
  }
}

const char *ltn_socket_key(LtnSocket socket) {
  const char *name = ltn_socket_name(socket);
  gboolean first = socket.index == 0 && socket.card->known[LTN_SIDE_IN] > 0;
  return first && !ltn_node_get(socket.card->vertex->node, "inputs", name) ? "in" : name;
}

LtnFlow *ltn_cards_to_flow(LtnDocument *document, const GPtrArray *cards) {
  LtnFlow *flow = ltn_flow_new(ltn_document_flow(document)->path);
  for (guint i = 0; i < cards->len; i++) {
    const LtnCard *card = cards->pdata[i];
    LtnNode *node = ltn_node_copy(card->vertex->node);
    ltn_node_set(node, "position", NULL, ltn_point_to_json(card->bounds.origin));
    ltn_node_set(node, "inputs", NULL, NULL);
    ltn_flow_insert(flow, -1, node);
  }
  const GPtrArray *cables = ltn_document_board(document)->cables;
  for (guint i = 0; i < cables->len; i++) {
    const LtnCable *cable = cables->pdata[i];
    LtnNode *reader = ltn_flow_find(flow, cable->to.card->id);
    g_autofree char *reference = ltn_socket_reference(cable->from);
    if (reader && ltn_flow_find(flow, cable->from.card->id))
      ltn_node_set(reader, "inputs", ltn_socket_key(cable->to), ltn_json_new_string(reference));
  }
  return flow;
}
