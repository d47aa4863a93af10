/* Turns the user's intentions into edits. */
#include "ltn-commands.h"

#include "ltn-layout.h"
#include "ltn-paths.h"

#include <glib/gi18n.h>
#include <math.h>

/* Edits that are being gathered for one board. */
typedef struct {
  LtnDocument *document;
  LtnBoard *board;
  LtnEdit *group;
} Batch;

static Batch begin_batch(LtnDocument *document) {
  return (Batch){document, ltn_document_board(document), ltn_edit_group()};
}

static gboolean apply_batch(Batch *batch) {
  return ltn_document_apply(batch->document, g_steal_pointer(&batch->group), NULL);
}

static void place(Batch *batch, LtnCard *card, graphene_point_t at) {
  const double position[] = {roundf(at.x) + 0.0, roundf(at.y) + 0.0};
  card->bounds.origin = at;
  ltn_edit_append(batch->group,
                  ltn_edit_set(card->id, "position", NULL, ltn_json_new_numbers(position, 2)));
}

/* Once one node has a position all need one, or the file would open looking different. */
static void pin_cards(Batch *batch) {
  for (guint i = 0; i < batch->board->cards->len; i++) {
    LtnCard *card = batch->board->cards->pdata[i];
    if (!card->pinned)
      place(batch, card, card->bounds.origin);
  }
}

static char *reference_to(LtnSocket from) {
  const char *name = ltn_socket_name(from);
  if (from.index < from.card->known[LTN_SIDE_OUT] ? from.index == 0 : g_str_equal(name, "out"))
    return g_strdup(from.card->id);
  return g_strconcat(from.card->id, ".", name, NULL);
}

static void wire(Batch *batch, LtnSocket from, LtnSocket to) {
  g_autofree char *reference = from.card ? reference_to(from) : NULL;
  const LtnUnit *unit = to.card->vertex->settings.unit;
  ltn_edit_append(batch->group,
                  to.index < to.card->known[LTN_SIDE_IN]
                      ? ltn_edit_wire(to.card->id, unit, to.index, reference)
                      : ltn_edit_set(to.card->id, "inputs", ltn_socket_name(to),
                                     reference ? ltn_json_new_string(reference) : NULL));
}

/* A socket without a card if the unit has no such port. */
static LtnSocket socket_of(LtnCard *card, LtnSide side, guint index) {
  return index < card->known[side] ? (LtnSocket){card, side, index} : (LtnSocket){0};
}

static void join(Batch *batch, LtnSocket from, LtnSocket to) {
  if (from.card && to.card)
    wire(batch, from, to);
}

/* Pushes @reader, and all that lies as far right, clear of @card. */
static void make_way(Batch *batch, const LtnCard *card, const LtnCard *reader) {
  float edge = reader->bounds.origin.x, shift = card->bounds.origin.x + LTN_CARD_PITCH - edge;
  for (guint i = 0; shift > 0 && i < batch->board->cards->len; i++) {
    LtnCard *other = batch->board->cards->pdata[i];
    graphene_point_t at = other->bounds.origin;
    if (other != card && at.x >= edge)
      place(batch, other, (graphene_point_t){at.x + shift, at.y});
  }
}

static void splice(Batch *batch, LtnCard *card, const LtnCable *cable) {
  join(batch, cable->from, socket_of(card, LTN_SIDE_IN, 0));
  join(batch, socket_of(card, LTN_SIDE_OUT, 0), cable->to);
  float feeder = cable->from.card->bounds.origin.x;
  if (!ltn_card_can_splice(card) || cable->to.card->bounds.origin.x <= feeder)
    return;
  graphene_point_t at = card->bounds.origin;
  place(batch, card, (graphene_point_t){fmaxf(at.x, feeder + LTN_CARD_PITCH), at.y});
  make_way(batch, card, cable->to.card);
}

static void put_beside(Batch *batch, LtnCard *card, LtnCard *other) {
  gboolean after = card->known[LTN_SIDE_IN] > 0 && other->known[LTN_SIDE_OUT] > 0;
  graphene_point_t at = other->bounds.origin;
  LtnCable *feed = other->known[LTN_SIDE_IN] ? ltn_socket_cable((LtnSocket){other}) : NULL;
  if (after) {
    place(batch, card, (graphene_point_t){at.x + LTN_CARD_PITCH, at.y});
    wire(batch, socket_of(other, LTN_SIDE_OUT, 0), socket_of(card, LTN_SIDE_IN, 0));
    for (guint i = 0; card->known[LTN_SIDE_OUT] && i < other->cables[LTN_SIDE_OUT]->len; i++) {
      const LtnCable *cable = other->cables[LTN_SIDE_OUT]->pdata[i];
      if (cable->from.index == 0)
        splice(batch, card, cable);
    }
  } else if (feed && ltn_card_can_splice(card)) {
    place(batch, card, (graphene_point_t){at.x - LTN_CARD_PITCH, at.y});
    splice(batch, card, feed);
  } else {
    LtnSocket input = ltn_card_free_input(other);
    place(batch, card, (graphene_point_t){at.x - (input.card ? LTN_CARD_PITCH : 0), at.y});
    join(batch, socket_of(card, LTN_SIDE_OUT, 0), input);
  }
}

static void put_instead(Batch *batch, LtnCard *card, LtnCard *old) {
  ltn_edit_append(batch->group, ltn_edit_delete(ltn_document_flow(batch->document), old->id));
  place(batch, card, old->bounds.origin);
  for (guint i = 0; i < batch->board->cables->len; i++) {
    const LtnCable *cable = batch->board->cables->pdata[i];
    guint output = cable->from.index < card->known[LTN_SIDE_OUT] ? cable->from.index : 0;
    if (cable->to.card == old && cable->from.card != old)
      join(batch, cable->from, socket_of(card, LTN_SIDE_IN, cable->to.index));
    else if (cable->from.card == old && cable->to.card != old)
      join(batch, socket_of(card, LTN_SIDE_OUT, output), cable->to);
  }
}

/* Puts the card's first socket on @side at @at, where the wire was dropped. */
static void put_at_wire_end(Batch *batch, LtnCard *card, LtnSide side, graphene_point_t at) {
  graphene_point_t corner = card->bounds.origin;
  graphene_point_t socket = ltn_socket_center((LtnSocket){card, side});
  place(batch, card, (graphene_point_t){at.x + corner.x - socket.x, at.y + corner.y - socket.y});
}

static void put_at_socket(Batch *batch, LtnCard *card, LtnCard *other, LtnSpot spot) {
  LtnSide side = spot.kind == LTN_SPOT_OUTPUT ? LTN_SIDE_OUT : LTN_SIDE_IN;
  LtnSocket socket = {other, side, spot.port};
  if (spot.port >= other->ports[side]->len)
    return;
  if (spot.kind == LTN_SPOT_OUTPUT) {
    put_at_wire_end(batch, card, LTN_SIDE_IN, spot.at);
    join(batch, socket, socket_of(card, LTN_SIDE_IN, 0));
  } else if (spot.kind == LTN_SPOT_INPUT) {
    put_at_wire_end(batch, card, LTN_SIDE_OUT, spot.at);
    join(batch, socket_of(card, LTN_SIDE_OUT, 0), socket);
  } else if (ltn_socket_cable(socket)) {
    put_at_wire_end(batch, card, LTN_SIDE_IN, spot.at);
    splice(batch, card, ltn_socket_cable(socket));
  }
}

/* The node is already in the flow, since only that tells what ports it has. */
static void settle(LtnDocument *document, const char *id, LtnSpot spot) {
  Batch batch = begin_batch(document);
  LtnCard *card = ltn_board_find(batch.board, id), *other = ltn_board_find(batch.board, spot.node);
  graphene_size_t size = card->bounds.size;
  place(&batch, card, (graphene_point_t){spot.at.x - size.width / 2, spot.at.y - size.height / 2});
  if (other && spot.kind == LTN_SPOT_INSTEAD) {
    put_instead(&batch, card, other);
  } else {
    if (other && spot.kind == LTN_SPOT_BESIDE)
      put_beside(&batch, card, other);
    else if (other)
      put_at_socket(&batch, card, other, spot);
    place(&batch, card, ltn_layout_find_room(batch.board, card, card->bounds.origin));
  }
  apply_batch(&batch);
}

/* The node is named after @name. */
static void add_node(LtnDocument *document, const char *type, const char *name, const char *path,
                     LtnSpot spot) {
  g_autofree char *id = ltn_flow_new_id(ltn_document_flow(document), name);
  LtnNode *node = ltn_node_new(id, type);
  if (path)
    ltn_node_set(node, "params", "path", ltn_json_new_string(path));
  ltn_document_begin_step(document);
  Batch batch = begin_batch(document);
  pin_cards(&batch);
  ltn_edit_append(batch.group, ltn_edit_add(node));
  if (apply_batch(&batch)) {
    settle(document, id, spot);
    ltn_document_select_one(document, id);
  }
  ltn_document_end_step(document);
}

LtnSpot ltn_spot_at_socket(LtnSpotKind kind, LtnSocket socket, graphene_point_t at) {
  return (LtnSpot){kind, at, g_intern_string(socket.card->id), socket.index};
}

LtnSpot ltn_spot_at_card(LtnSpotKind kind, const LtnCard *card) {
  LtnSpot spot = {kind, .node = g_intern_string(card->id)};
  graphene_rect_get_center(&card->bounds, &spot.at);
  return spot;
}

void ltn_command_add(LtnDocument *document, const char *type, LtnSpot spot) {
  add_node(document, type, type, NULL, spot);
}

const char *const *ltn_unit_extensions(void) {
  static const char *const extensions[] = {"fs", "frag", "glsl", "isf", "flow", NULL};
  return extensions;
}

gboolean ltn_is_unit_file(const char *path) {
  const char *dot = strrchr(path, '.');
  g_autofree char *extension = g_ascii_strdown(dot ? dot + 1 : "", -1);
  return g_strv_contains(ltn_unit_extensions(), extension);
}

void ltn_command_add_unit_file(LtnDocument *document, const char *path, LtnSpot spot) {
  g_autofree char *held = ltn_document_adopt_path(document, path);
  g_autofree char *type = held ? ltn_path_to_type(held) : NULL;
  if (type)
    ltn_command_add(document, type, spot);
}

void ltn_command_add_file(LtnDocument *document, const char *path, LtnSpot spot) {
  if (ltn_is_unit_file(path)) {
    ltn_command_add_unit_file(document, path, spot);
    return;
  }
  g_autofree char *held = ltn_document_adopt_path(document, path);
  if (held)
    add_node(document, "file-source", held, held, spot);
}

void ltn_command_wire(LtnDocument *document, LtnSocket lifted, LtnSocket from, LtnSocket to) {
  const LtnCable *old = to.card ? ltn_socket_cable(to) : NULL;
  if (old && ltn_socket_equal(old->from, from) && (!lifted.card || ltn_socket_equal(lifted, to)))
    return;
  g_autofree char *objection =
      to.card ? ltn_board_objection(ltn_document_board(document), from, to) : NULL;
  if (objection) {
    ltn_document_refuse(document, objection);
    return;
  }
  Batch batch = begin_batch(document);
  if (lifted.card)
    wire(&batch, (LtnSocket){0}, lifted);
  join(&batch, from, to);
  apply_batch(&batch);
}

void ltn_command_move(LtnDocument *document, const GPtrArray *cards, const LtnCable *cable) {
  Batch batch = begin_batch(document);
  pin_cards(&batch);
  for (guint i = 0; i < cards->len; i++) {
    LtnCard *card = cards->pdata[i];
    place(&batch, card, card->bounds.origin);
  }
  if (cable)
    splice(&batch, cards->pdata[0], cable);
  apply_batch(&batch);
}

void ltn_command_delete(LtnDocument *document) {
  g_autoptr(GPtrArray) cards = ltn_document_selection(document);
  /* Each deletion is worked out from the flow that the one before leaves. */
  g_autoptr(LtnFlow) flow = ltn_flow_copy(ltn_document_flow(document));
  Batch batch = begin_batch(document);
  for (guint i = 0; i < cards->len; i++) {
    LtnEdit *edit = ltn_edit_delete(flow, ((LtnCard *)cards->pdata[i])->id);
    ltn_edit_free(ltn_edit_apply(edit, flow, NULL));
    ltn_edit_append(batch.group, edit);
  }
  apply_batch(&batch);
}

void ltn_command_toggle_bypass(LtnDocument *document) {
  g_autoptr(GPtrArray) cards = ltn_document_selection(document);
  gboolean any = FALSE;
  for (guint i = 0; i < cards->len; i++)
    any |= ((LtnCard *)cards->pdata[i])->vertex->bypass;
  Batch batch = begin_batch(document);
  for (guint i = 0; i < cards->len; i++) {
    const LtnCard *card = cards->pdata[i];
    if (any || ltn_card_can_bypass(card))
      ltn_edit_append(batch.group, ltn_edit_set(card->id, "bypass", NULL,
                                                any ? NULL : ltn_json_new_boolean(TRUE)));
  }
  apply_batch(&batch);
}

gboolean ltn_command_set_param(LtnDocument *document, const char *id, const LtnParam *param,
                               JsonNode *value, gboolean dragging) {
  g_autoptr(JsonNode) given = value;
  g_auto(LtnValue) checked = {0};
  g_autoptr(GError) error = NULL;
  const LtnNode *node = ltn_flow_require(ltn_document_flow(document), id, &error);
  if (!node || (given && !ltn_param_read(param, given, &checked, &error))) {
    const char *no_node = NULL;
    g_autofree char *why = ltn_document_explain(document, error, &no_node);
    ltn_document_refuse(document, why);
    return FALSE;
  }
  g_autoptr(JsonNode) json = given ? ltn_param_write(param, &checked) : NULL;
  if (ltn_json_equal(json, ltn_node_get(node, "params", param->name)))
    return TRUE;
  g_autofree char *gesture = dragging ? g_strconcat(id, ".", param->name, NULL) : NULL;
  return ltn_document_apply(
      document, ltn_edit_set(id, "params", param->name, g_steal_pointer(&json)), gesture);
}
