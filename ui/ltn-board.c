/* Cards, sockets and cables, and what lies where. */
#include "ltn-board.h"

#include <glib/gi18n.h>
#include <math.h>

enum {
  /* Floats still count single pixels this far from the origin. */
  FARTHEST = 1 << 23,
  CURVE_STEPS = 24,
  CORNER = 18,
  LEAST_MEMO_SIDE = 48,
};

static void free_card(gpointer data) {
  LtnCard *card = data;
  for (LtnSide side = LTN_SIDE_IN; side <= LTN_SIDE_OUT; side++) {
    g_ptr_array_unref(card->ports[side]);
    g_ptr_array_unref(card->cables[side]);
  }
  g_free(card);
}

static void add_ports(LtnCard *card, LtnSide side, const GPtrArray *ports, guint count) {
  card->ports[side] = g_ptr_array_new_with_free_func(g_free);
  card->cables[side] = g_ptr_array_new();
  card->known[side] = count;
  for (guint i = 0; i < count; i++)
    g_ptr_array_add(card->ports[side], g_strdup(((LtnPort *)ports->pdata[i])->name));
}

static gboolean read_point(JsonNode *json, graphene_point_t *point) {
  double at[2];
  if (!ltn_json_numbers(json, at, 2))
    return FALSE;
  graphene_point_init(point, CLAMP(at[0], -FARTHEST, FARTHEST), CLAMP(at[1], -FARTHEST, FARTHEST));
  return TRUE;
}

static LtnCard *new_card(const LtnVertex *vertex) {
  const LtnUnit *unit = vertex->settings.unit;
  LtnCard *card = g_new0(LtnCard, 1);
  card->id = vertex->node->id;
  card->vertex = vertex;
  add_ports(card, LTN_SIDE_IN, unit ? unit->inputs : NULL, unit ? ltn_unit_count_wired(unit) : 0);
  add_ports(card, LTN_SIDE_OUT, unit ? unit->outputs : NULL, unit ? unit->outputs->len : 0);
  card->pinned = read_point(ltn_node_get(vertex->node, "position", NULL), &card->bounds.origin);
  return card;
}

/* Gives the card a port of this name if it has none. */
static LtnSocket name_socket(LtnCard *card, LtnSide side, const char *name) {
  LtnSocket socket = {card, side, 0};
  if (card->known[side] > 0 && g_str_equal(name, side == LTN_SIDE_IN ? "in" : "out"))
    return socket;
  if (!g_ptr_array_find_with_equal_func(card->ports[side], name, g_str_equal, &socket.index)) {
    socket.index = card->ports[side]->len;
    g_ptr_array_add(card->ports[side], g_strdup(name));
  }
  return socket;
}

static void add_cable(LtnBoard *board, LtnCard *card, const char *port) {
  const char *reference = ltn_json_string(ltn_node_get(card->vertex->node, "inputs", port));
  const char *output = NULL;
  g_autofree char *id = reference ? ltn_split_reference(reference, &output) : NULL;
  LtnCard *feeder = ltn_board_find(board, id);
  if (!feeder)
    return;
  LtnCable *cable = g_new(LtnCable, 1);
  cable->from = name_socket(feeder, LTN_SIDE_OUT, output ? output : "out");
  cable->to = name_socket(card, LTN_SIDE_IN, port);
  g_ptr_array_add(board->cables, cable);
  g_ptr_array_add(feeder->cables[LTN_SIDE_OUT], cable);
  g_ptr_array_add(card->cables[LTN_SIDE_IN], cable);
}

static void size_card(LtnCard *card) {
  guint rows = MAX(1, MAX(card->ports[LTN_SIDE_IN]->len, card->ports[LTN_SIDE_OUT]->len));
  /* The tags stand below the ports. */
  const LtnNode *node = card->vertex->node;
  rows += ltn_node_get(node, "repeat", NULL) || ltn_node_get(node, "server", NULL) ||
          ltn_node_get(node, "needs", NULL);
  guint middle = MAX(LTN_CARD_PICTURE, 2 * LTN_CARD_PADDING + rows * LTN_CARD_ROW);
  graphene_size_init(&card->bounds.size, LTN_CARD_WIDTH, LTN_CARD_HEAD + middle + LTN_CARD_FOOT);
}

const char *ltn_memo_list_name(LtnMemoKind kind) {
  return kind == LTN_MEMO_FRAME ? "frames" : "notes";
}

void ltn_memo_resize(LtnMemo *memo, float width, float height) {
  graphene_size_init(&memo->bounds.size, fmaxf(width, LEAST_MEMO_SIDE),
                     fmaxf(height, LEAST_MEMO_SIDE));
}

static void add_memos(LtnBoard *board, LtnMemoKind kind) {
  JsonArray *list =
      ltn_json_array(ltn_flow_get(board->graph->flow, LTN_MEMO_KEY, ltn_memo_list_name(kind)));
  for (guint i = 0; list && i < json_array_get_length(list); i++) {
    JsonNode *json = json_array_get_element(list, i);
    LtnMemo memo = {kind, json, ltn_json_string(ltn_json_member(json, "text")) ?: ""};
    graphene_point_t size;
    if (!read_point(ltn_json_member(json, "position"), &memo.bounds.origin) ||
        !read_point(ltn_json_member(json, "size"), &size))
      continue;
    ltn_memo_resize(&memo, size.x, size.y);
    g_ptr_array_add(board->memos, g_memdup2(&memo, sizeof memo));
  }
}

LtnBoard *ltn_board_new(const LtnGraph *graph) {
  LtnBoard *board = g_new(LtnBoard, 1);
  *board =
      (LtnBoard){graph, g_ptr_array_new_with_free_func(free_card),
                 g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free)};
  add_memos(board, LTN_MEMO_FRAME);
  add_memos(board, LTN_MEMO_NOTE);
  for (guint i = 0; i < graph->vertices->len; i++)
    g_ptr_array_add(board->cards, new_card(ltn_graph_vertex(graph, i)));
  for (guint i = 0; i < board->cards->len; i++) {
    LtnCard *card = board->cards->pdata[i];
    g_autoptr(GPtrArray) ports = ltn_json_names(ltn_node_get(card->vertex->node, "inputs", NULL));
    for (guint j = 0; j < ports->len; j++)
      add_cable(board, card, ports->pdata[j]);
  }
  for (guint i = 0; i < board->cards->len; i++)
    size_card(board->cards->pdata[i]);
  return board;
}

void ltn_board_free(LtnBoard *board) {
  g_ptr_array_unref(board->cards);
  g_ptr_array_unref(board->cables);
  g_ptr_array_unref(board->memos);
  g_free(board);
}

LtnCard *ltn_board_find(const LtnBoard *board, const char *id) {
  const LtnVertex *vertex = id ? ltn_graph_find(board->graph, id) : NULL;
  return vertex ? board->cards->pdata[vertex->index] : NULL;
}

graphene_rect_t ltn_cards_bounds(const GPtrArray *cards) {
  graphene_rect_t all = {0};
  for (guint i = 0; i < cards->len; i++) {
    const LtnCard *card = cards->pdata[i];
    graphene_rect_union(i ? &all : &card->bounds, &card->bounds, &all);
  }
  return all;
}

graphene_rect_t ltn_board_bounds(const LtnBoard *board) {
  graphene_rect_t all = ltn_cards_bounds(board->cards);
  for (guint i = 0; i < board->memos->len; i++) {
    const LtnMemo *memo = board->memos->pdata[i];
    graphene_rect_union(i || board->cards->len ? &all : &memo->bounds, &memo->bounds, &all);
  }
  return all;
}

GPtrArray *ltn_board_cards_in(const LtnBoard *board, graphene_rect_t area) {
  GPtrArray *cards = g_ptr_array_new();
  for (guint i = 0; i < board->cards->len; i++) {
    graphene_point_t middle;
    graphene_rect_get_center(&((LtnCard *)board->cards->pdata[i])->bounds, &middle);
    if (graphene_rect_contains_point(&area, &middle))
      g_ptr_array_add(cards, board->cards->pdata[i]);
  }
  return cards;
}

LtnCard *ltn_board_neighbor(const LtnBoard *board, const LtnCard *card, int dx, int dy) {
  LtnCard *nearest = NULL;
  float least = INFINITY;
  for (guint i = 0; i < board->cards->len; i++) {
    LtnCard *other = board->cards->pdata[i];
    float x = other->bounds.origin.x - card->bounds.origin.x;
    float y = other->bounds.origin.y - card->bounds.origin.y;
    float along = x * dx + y * dy, distance = along + 3 * fabsf(x * dy + y * dx);
    if (along > 0 && distance < least) {
      least = distance;
      nearest = other;
    }
  }
  return nearest;
}

gboolean ltn_memo_has_corner_at(const LtnMemo *memo, graphene_point_t point) {
  graphene_point_t corner;
  graphene_rect_get_bottom_right(&memo->bounds, &corner);
  return graphene_point_distance(&corner, &point, NULL, NULL) <= CORNER;
}

LtnMemo *ltn_board_memo_at(const LtnBoard *board, graphene_point_t point) {
  for (guint i = board->memos->len; i-- > 0;) {
    LtnMemo *memo = board->memos->pdata[i];
    graphene_rect_t handle = memo->bounds;
    if (memo->kind == LTN_MEMO_FRAME)
      handle.size.height = LTN_FRAME_HEAD;
    if (graphene_rect_contains_point(&handle, &point) || ltn_memo_has_corner_at(memo, point))
      return memo;
  }
  return NULL;
}

LtnCard *ltn_board_card_at(const LtnBoard *board, graphene_point_t point) {
  for (guint i = board->cards->len; i-- > 0;) {
    LtnCard *card = board->cards->pdata[i];
    if (graphene_rect_contains_point(&card->bounds, &point))
      return card;
  }
  return NULL;
}

LtnSocket ltn_board_socket_at(const LtnBoard *board, LtnSide side, graphene_point_t point,
                              float reach) {
  LtnSocket nearest = {0};
  for (guint i = 0; i < board->cards->len; i++) {
    LtnCard *card = board->cards->pdata[i];
    for (LtnSocket socket = {card, side}; socket.index < card->ports[side]->len; socket.index++) {
      graphene_point_t center = ltn_socket_center(socket);
      float distance = graphene_point_distance(&center, &point, NULL, NULL);
      if (distance <= reach) {
        reach = distance;
        nearest = socket;
      }
    }
  }
  return nearest;
}

static graphene_point_t point_on_curve(const graphene_point_t *curve, float t) {
  graphene_point_t points[4] = {curve[0], curve[1], curve[2], curve[3]};
  for (int count = 3; count > 0; count--)
    for (int i = 0; i < count; i++)
      graphene_point_interpolate(&points[i], &points[i + 1], t, &points[i]);
  return points[0];
}

static float distance_to_segment(graphene_point_t p, graphene_point_t a, graphene_point_t b) {
  float dx = b.x - a.x, dy = b.y - a.y;
  float t = ((p.x - a.x) * dx + (p.y - a.y) * dy) / MAX(dx * dx + dy * dy, 1e-6F);
  t = CLAMP(t, 0, 1);
  return hypotf(a.x + t * dx - p.x, a.y + t * dy - p.y);
}

static float distance_to_cable(const LtnCable *cable, graphene_point_t point) {
  graphene_point_t curve[4];
  ltn_cable_curve(ltn_socket_center(cable->from), ltn_socket_center(cable->to), curve);
  graphene_point_t last = curve[0];
  float nearest = INFINITY;
  for (int step = 1; step <= CURVE_STEPS; step++) {
    graphene_point_t next = point_on_curve(curve, (float)step / CURVE_STEPS);
    nearest = fminf(nearest, distance_to_segment(point, last, next));
    last = next;
  }
  return nearest;
}

LtnCable *ltn_board_cable_at(const LtnBoard *board, graphene_point_t point, float reach) {
  LtnCable *nearest = NULL;
  for (guint i = 0; i < board->cables->len; i++) {
    float distance = distance_to_cable(board->cables->pdata[i], point);
    if (distance <= reach) {
      reach = distance;
      nearest = board->cables->pdata[i];
    }
  }
  return nearest;
}

/* Its sign says on which side of the line through @a and @b the point @p is. */
static float side_of(graphene_point_t p, graphene_point_t a, graphene_point_t b) {
  return (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x);
}

gboolean ltn_cable_crosses(const LtnCable *cable, graphene_point_t a, graphene_point_t b) {
  graphene_point_t curve[4];
  ltn_cable_curve(ltn_socket_center(cable->from), ltn_socket_center(cable->to), curve);
  graphene_point_t last = curve[0];
  for (int step = 1; step <= CURVE_STEPS; step++) {
    graphene_point_t next = point_on_curve(curve, (float)step / CURVE_STEPS);
    if ((side_of(last, a, b) > 0) != (side_of(next, a, b) > 0) &&
        (side_of(a, last, next) > 0) != (side_of(b, last, next) > 0))
      return TRUE;
    last = next;
  }
  return FALSE;
}

static gboolean is_stray(LtnSocket socket) {
  return socket.card->vertex->settings.unit && socket.index >= socket.card->known[socket.side];
}

char *ltn_board_objection(const LtnBoard *board, LtnSocket from, LtnSocket to) {
  if (is_stray(from) || is_stray(to)) {
    LtnSocket stray = is_stray(from) ? from : to;
    return g_strdup_printf(_("“%s” has no port “%s”"), stray.card->id, ltn_socket_name(stray));
  }
  if (to.card->vertex->settings.unit &&
      ltn_graph_would_cycle(board->graph, from.card->vertex, to.card->vertex, to.index))
    return g_strdup_printf(_("“%s” would feed itself: a loop needs a delay node"), to.card->id);
  return NULL;
}

static gboolean is_filter(const LtnCard *card) {
  return card->known[LTN_SIDE_IN] > 0 && card->known[LTN_SIDE_OUT] > 0;
}

gboolean ltn_card_can_bypass(const LtnCard *card) {
  return card->vertex->bypass || is_filter(card);
}

gboolean ltn_card_can_splice(const LtnCard *card) {
  return is_filter(card) && card->cables[LTN_SIDE_IN]->len == 0 &&
         card->cables[LTN_SIDE_OUT]->len == 0;
}

graphene_rect_t ltn_card_eye(void) {
  return (graphene_rect_t){{LTN_CARD_WIDTH - 27, 5}, {24, 24}};
}

LtnSocket ltn_card_free_input(LtnCard *card) {
  for (LtnSocket socket = {card}; socket.index < card->known[LTN_SIDE_IN]; socket.index++)
    if (!ltn_socket_cable(socket))
      return socket;
  return (LtnSocket){0};
}

gboolean ltn_socket_equal(LtnSocket a, LtnSocket b) {
  return a.card == b.card && a.side == b.side && a.index == b.index;
}

const char *ltn_socket_name(LtnSocket socket) {
  return socket.card->ports[socket.side]->pdata[socket.index];
}

/* ISF's usual name for a first input says less than the "in" that flows write. */
const char *ltn_socket_label(LtnSocket socket) {
  const char *name = ltn_socket_name(socket);
  return socket.index == 0 && g_str_equal(name, "inputImage") ? "in" : name;
}

char *ltn_socket_reference(LtnSocket socket) {
  const char *name = ltn_socket_name(socket);
  gboolean known = socket.index < socket.card->known[LTN_SIDE_OUT];
  if (known ? socket.index == 0 : g_str_equal(name, "out"))
    return g_strdup(socket.card->id);
  return g_strconcat(socket.card->id, ".", name, NULL);
}

graphene_point_t ltn_socket_center(LtnSocket socket) {
  graphene_point_t corner = socket.card->bounds.origin;
  return (graphene_point_t){
      corner.x + (socket.side == LTN_SIDE_OUT ? LTN_CARD_WIDTH : 0),
      corner.y + LTN_CARD_HEAD + LTN_CARD_PADDING + (socket.index + 0.5F) * LTN_CARD_ROW,
  };
}

LtnCable *ltn_socket_cable(LtnSocket socket) {
  const GPtrArray *cables = socket.card->cables[socket.side];
  for (guint i = 0; i < cables->len; i++) {
    LtnCable *cable = cables->pdata[i];
    if (ltn_socket_equal(socket.side == LTN_SIDE_IN ? cable->to : cable->from, socket))
      return cable;
  }
  return NULL;
}

void ltn_cable_curve(graphene_point_t from, graphene_point_t to, graphene_point_t *curve) {
  float dx = to.x - from.x, rise = fabsf(to.y - from.y);
  float pull = dx >= 0 ? fmaxf(dx / 2, fminf(rise / 2, 40)) : fminf(40 - dx / 2, 160);
  /* A wire that runs back along its own row sags, so that the cards between do not hide it. */
  float sag = dx < 0 ? fmaxf(0, fminf(-dx, 90) - rise) : 0;
  curve[0] = from;
  curve[1] = (graphene_point_t){from.x + pull, from.y + sag};
  curve[2] = (graphene_point_t){to.x - pull, to.y + sag};
  curve[3] = to;
}
