/* A flow as it lies on the canvas: a card for each node, with sockets, and cables between them. It
 * has every wire that the file has, also to types and ports that are unknown. It points into the
 * graph, so make a new one after an edit. Lengths are pixels at a zoom of 1. */
#pragma once

#include "ltn-graph.h"

#include <graphene.h>

enum {
  LTN_CARD_WIDTH = 144,
  LTN_CARD_HEAD = 42,
  LTN_CARD_ROW = 22,
  LTN_CARD_PADDING = 5, /* Above and below the rows. */
  LTN_CARD_GAP = 44,    /* Between cards that are placed for the user. */
  LTN_CARD_PITCH = LTN_CARD_WIDTH + LTN_CARD_GAP,
};

typedef enum {
  LTN_SIDE_IN,
  LTN_SIDE_OUT,
} LtnSide;

typedef struct {
  const char *id;
  const LtnVertex *vertex;
  graphene_rect_t bounds;
  gboolean pinned;      /* Its place is the node's "position". */
  GPtrArray *ports[2];  /* Names, by side. */
  guint known[2];       /* How many of them are the unit's. The rest are only named by wires. */
  GPtrArray *cables[2]; /* LtnCable, by side. */
} LtnCard;

/* The card is NULL if there is none. */
typedef struct {
  LtnCard *card;
  LtnSide side;
  guint index;
} LtnSocket;

typedef struct {
  LtnSocket from, to;
} LtnCable;

typedef struct {
  const LtnGraph *graph;
  GPtrArray *cards; /* LtnCard, in the file's order. */
  GPtrArray *cables;
} LtnBoard;

/* Cards that are not pinned lie at the origin until ltn_layout_place(). */
LtnBoard *ltn_board_new(const LtnGraph *graph);
void ltn_board_free(LtnBoard *board);

/* NULL if there is none, or if @id is NULL. */
LtnCard *ltn_board_find(const LtnBoard *board, const char *id);

graphene_rect_t ltn_board_bounds(const LtnBoard *board);

/* What lies at @point, or within @reach of it. */
LtnCard *ltn_board_card_at(const LtnBoard *board, graphene_point_t point);
LtnSocket ltn_board_socket_at(const LtnBoard *board, LtnSide side, graphene_point_t point,
                              float reach);
LtnCable *ltn_board_cable_at(const LtnBoard *board, graphene_point_t point, float reach);

/* Why the output @from cannot feed the input @to, for people; or NULL if it can. */
char *ltn_board_objection(const LtnBoard *board, LtnSocket from, LtnSocket to);

/* Whether bypass can be turned on or off. */
gboolean ltn_card_can_bypass(const LtnCard *card);

/* Whether the card has an input, an output and no wires, and so can be put into a cable. */
gboolean ltn_card_can_splice(const LtnCard *card);

/* The card's first input without a wire, if it has one. */
LtnSocket ltn_card_free_input(LtnCard *card);

gboolean ltn_socket_equal(LtnSocket a, LtnSocket b);
const char *ltn_socket_name(LtnSocket socket);
graphene_point_t ltn_socket_center(LtnSocket socket);

/* The first cable at @socket, or NULL. */
LtnCable *ltn_socket_cable(LtnSocket socket);

/* The four control points of a wire from an output at @from to an input at @to. */
void ltn_cable_curve(graphene_point_t from, graphene_point_t to, graphene_point_t *curve);
