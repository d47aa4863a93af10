/* Turns the user's intentions into edits. */
#include "ltn-commands.h"

#include "ltn-change.h"
#include "ltn-layout.h"
#include "ltn-paths.h"

#include <glib/gi18n.h>
#include <math.h>

/* A socket without a card if the unit has no such port. */
static LtnSocket socket_of(LtnCard *card, LtnSide side, guint index) {
  return index < card->known[side] ? (LtnSocket){card, side, index} : (LtnSocket){0};
}

static void join(LtnChange *change, LtnSocket from, LtnSocket to) {
  if (from.card && to.card)
    ltn_change_wire(change, from, to);
}

/* Pushes @reader, and all that lies as far right, clear of @card. */
static void make_way(LtnChange *change, const LtnCard *card, const LtnCard *reader) {
  float edge = reader->bounds.origin.x, shift = card->bounds.origin.x + LTN_CARD_PITCH - edge;
  for (guint i = 0; shift > 0 && i < change->board->cards->len; i++) {
    LtnCard *other = change->board->cards->pdata[i];
    graphene_point_t at = other->bounds.origin;
    if (other != card && at.x >= edge)
      ltn_change_place(change, other, (graphene_point_t){at.x + shift, at.y});
  }
}

static void splice(LtnChange *change, LtnCard *card, const LtnCable *cable) {
  join(change, cable->from, socket_of(card, LTN_SIDE_IN, 0));
  join(change, socket_of(card, LTN_SIDE_OUT, 0), cable->to);
  float feeder = cable->from.card->bounds.origin.x;
  if (!ltn_card_can_splice(card) || cable->to.card->bounds.origin.x <= feeder)
    return;
  graphene_point_t at = card->bounds.origin;
  ltn_change_place(change, card, (graphene_point_t){fmaxf(at.x, feeder + LTN_CARD_PITCH), at.y});
  make_way(change, card, cable->to.card);
}

static void put_beside(LtnChange *change, LtnCard *card, LtnCard *other) {
  gboolean after = card->known[LTN_SIDE_IN] > 0 && other->known[LTN_SIDE_OUT] > 0;
  graphene_point_t at = other->bounds.origin;
  LtnCable *feed = other->known[LTN_SIDE_IN] ? ltn_socket_cable((LtnSocket){other}) : NULL;
  if (after) {
    ltn_change_place(change, card, (graphene_point_t){at.x + LTN_CARD_PITCH, at.y});
    ltn_change_wire(change, socket_of(other, LTN_SIDE_OUT, 0), socket_of(card, LTN_SIDE_IN, 0));
    for (guint i = 0; card->known[LTN_SIDE_OUT] && i < other->cables[LTN_SIDE_OUT]->len; i++) {
      const LtnCable *cable = other->cables[LTN_SIDE_OUT]->pdata[i];
      if (cable->from.index == 0)
        splice(change, card, cable);
    }
  } else if (feed && ltn_card_can_splice(card)) {
    ltn_change_place(change, card, (graphene_point_t){at.x - LTN_CARD_PITCH, at.y});
    splice(change, card, feed);
  } else {
    LtnSocket input = ltn_card_free_input(other);
    ltn_change_place(change, card,
                     (graphene_point_t){at.x - (input.card ? LTN_CARD_PITCH : 0), at.y});
    join(change, socket_of(card, LTN_SIDE_OUT, 0), input);
  }
}

static void put_instead(LtnChange *change, LtnCard *card, LtnCard *old) {
  ltn_edit_append(change->group, ltn_edit_delete(ltn_document_flow(change->document), old->id));
  ltn_change_place(change, card, old->bounds.origin);
  for (guint i = 0; i < change->board->cables->len; i++) {
    const LtnCable *cable = change->board->cables->pdata[i];
    guint output = cable->from.index < card->known[LTN_SIDE_OUT] ? cable->from.index : 0;
    if (cable->to.card == old && cable->from.card != old)
      join(change, cable->from, socket_of(card, LTN_SIDE_IN, cable->to.index));
    else if (cable->from.card == old && cable->to.card != old)
      join(change, socket_of(card, LTN_SIDE_OUT, output), cable->to);
  }
}

/* Puts the card's first socket on @side at @at, where the wire was dropped. */
static void put_at_wire_end(LtnChange *change, LtnCard *card, LtnSide side, graphene_point_t at) {
  graphene_point_t corner = card->bounds.origin;
  graphene_point_t socket = ltn_socket_center((LtnSocket){card, side});
  ltn_change_place(change, card,
                   (graphene_point_t){at.x + corner.x - socket.x, at.y + corner.y - socket.y});
}

static void put_at_socket(LtnChange *change, LtnCard *card, LtnCard *other, LtnSpot spot) {
  LtnSide side = spot.kind == LTN_SPOT_OUTPUT ? LTN_SIDE_OUT : LTN_SIDE_IN;
  LtnSocket socket = {other, side, spot.port};
  if (spot.port >= other->ports[side]->len)
    return;
  if (spot.kind == LTN_SPOT_OUTPUT) {
    put_at_wire_end(change, card, LTN_SIDE_IN, spot.at);
    join(change, socket, socket_of(card, LTN_SIDE_IN, 0));
  } else if (spot.kind == LTN_SPOT_INPUT) {
    put_at_wire_end(change, card, LTN_SIDE_OUT, spot.at);
    join(change, socket_of(card, LTN_SIDE_OUT, 0), socket);
  } else if (ltn_socket_cable(socket)) {
    put_at_wire_end(change, card, LTN_SIDE_IN, spot.at);
    splice(change, card, ltn_socket_cable(socket));
  }
}

/* The node is already in the flow, since only that tells what ports it has. */
static void settle(LtnDocument *document, const char *id, LtnSpot spot) {
  LtnChange change = ltn_change_begin(document);
  LtnCard *card = ltn_board_find(change.board, id),
          *other = ltn_board_find(change.board, spot.node);
  graphene_size_t size = card->bounds.size;
  ltn_change_place(&change, card,
                   (graphene_point_t){spot.at.x - size.width / 2, spot.at.y - size.height / 2});
  if (other && spot.kind == LTN_SPOT_INSTEAD) {
    put_instead(&change, card, other);
  } else {
    if (other && spot.kind == LTN_SPOT_BESIDE)
      put_beside(&change, card, other);
    else if (other)
      put_at_socket(&change, card, other, spot);
    ltn_change_place(&change, card, ltn_layout_find_room(change.board, card, card->bounds.origin));
  }
  ltn_change_apply(&change);
}

/* The node is named after @name. */
static LtnNode *new_node(LtnDocument *document, const char *type, const char *name) {
  g_autofree char *id = ltn_flow_new_id(ltn_document_flow(document), name);
  return ltn_node_new(id, type);
}

/* It takes @node. */
static void add_node(LtnDocument *document, LtnNode *node, LtnSpot spot) {
  g_autofree char *id = g_strdup(node->id);
  ltn_document_begin_step(document);
  LtnChange change = ltn_change_begin(document);
  ltn_change_pin(&change);
  ltn_edit_append(change.group, ltn_edit_add(node));
  if (ltn_change_apply(&change)) {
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
  add_node(document, new_node(document, type, type), spot);
}

void ltn_command_add_source(LtnDocument *document, const char *name, const char *source,
                            LtnSpot spot) {
  LtnNode *node = new_node(document, NULL, name);
  ltn_node_set(node, "source", NULL, ltn_json_new_string(source));
  add_node(document, node, spot);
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
  if (!held)
    return;
  LtnNode *node = new_node(document, "file-source", held);
  ltn_node_set(node, "params", "path", ltn_json_new_string(held));
  add_node(document, node, spot);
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
  LtnChange change = ltn_change_begin(document);
  if (lifted.card)
    ltn_change_wire(&change, (LtnSocket){0}, lifted);
  join(&change, from, to);
  ltn_change_apply(&change);
}

void ltn_command_move(LtnDocument *document, const GPtrArray *cards, const LtnCable *cable) {
  LtnChange change = ltn_change_begin(document);
  ltn_change_move(&change, cards);
  if (cable)
    splice(&change, cards->pdata[0], cable);
  ltn_change_apply(&change);
}

void ltn_command_cut_cables(LtnDocument *document, const GPtrArray *cables) {
  if (cables->len == 0)
    return;
  LtnChange change = ltn_change_begin(document);
  for (guint i = 0; i < cables->len; i++)
    ltn_change_wire(&change, (LtnSocket){0}, ((LtnCable *)cables->pdata[i])->to);
  ltn_change_apply(&change);
}

void ltn_command_delete(LtnDocument *document) {
  g_autoptr(GPtrArray) cards = ltn_document_selection(document);
  LtnChange change = ltn_change_begin(document);
  ltn_change_delete(&change, cards);
  ltn_change_apply(&change);
}

/* What reaches @from by way of the first inputs of selected cards. */
static LtnSocket feeder_past_selection(LtnDocument *document, LtnSocket from) {
  /* More steps than cards have gone round a loop. */
  for (guint steps = ltn_document_board(document)->cards->len; steps > 0; steps--) {
    if (!ltn_document_is_selected(document, from.card->id))
      return from;
    const LtnCable *cable = ltn_socket_cable((LtnSocket){from.card, LTN_SIDE_IN});
    if (!cable)
      break;
    from = cable->from;
  }
  return (LtnSocket){0};
}

void ltn_command_dissolve(LtnDocument *document) {
  g_autoptr(GPtrArray) cards = ltn_document_selection(document);
  LtnChange change = ltn_change_begin(document);
  ltn_change_delete(&change, cards);
  for (guint i = 0; i < change.board->cables->len; i++) {
    const LtnCable *cable = change.board->cables->pdata[i];
    if (!ltn_document_is_selected(document, cable->from.card->id) ||
        ltn_document_is_selected(document, cable->to.card->id))
      continue;
    LtnSocket from = feeder_past_selection(document, cable->from);
    g_autofree char *objection =
        from.card ? ltn_board_objection(change.board, from, cable->to) : NULL;
    if (!objection)
      join(&change, from, cable->to);
  }
  ltn_change_apply(&change);
}

char *ltn_command_rename(LtnDocument *document, const char *id, const char *name) {
  const LtnFlow *flow = ltn_document_flow(document);
  const LtnCard *card = ltn_board_find(ltn_document_board(document), id);
  if (!card || g_str_equal(id, name))
    return NULL;
  if (!ltn_id_is_valid(name))
    return g_strdup(_("Start with a letter, and use only A to Z, digits, - and _"));
  if (ltn_flow_find(flow, name))
    return g_strdup_printf(_("Another node is called “%s”"), name);
  gboolean watched = ltn_document_watched(document) == card;
  ltn_document_begin_step(document);
  LtnChange change = ltn_change_begin(document);
  ltn_change_pin(&change);
  ltn_edit_append(change.group, ltn_edit_rename(flow, id, name));
  ltn_change_apply(&change);
  ltn_document_select_one(document, name);
  if (watched)
    ltn_document_watch(document, name);
  ltn_document_end_step(document);
  return NULL;
}

void ltn_command_toggle_bypass(LtnDocument *document) {
  g_autoptr(GPtrArray) cards = ltn_document_selection(document);
  gboolean any = FALSE;
  for (guint i = 0; i < cards->len; i++)
    any |= ((LtnCard *)cards->pdata[i])->vertex->bypass;
  LtnChange change = ltn_change_begin(document);
  for (guint i = 0; i < cards->len; i++) {
    const LtnCard *card = cards->pdata[i];
    if (any || ltn_card_can_bypass(card))
      ltn_edit_append(change.group, ltn_edit_set(card->id, "bypass", NULL,
                                                 any ? NULL : ltn_json_new_boolean(TRUE)));
  }
  ltn_change_apply(&change);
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
