/* A flow as it lies on the canvas: a card for each node, with sockets, and cables between them. It
 * has every wire that the file has, also to types and ports that are unknown. It points into the
 * graph, so make a new one after an edit. Lengths are pixels at a zoom of 1. */
#pragma once

#include "ltn-graph.h"

#include <graphene.h>

enum {
  LTN_CARD_WIDTH = 144,
  LTN_CARD_HEAD = 34,
  LTN_CARD_PICTURE = 81, /* The least height between head and foot. */
  LTN_CARD_FOOT = 19,
  LTN_CARD_ROW = 22,
  LTN_CARD_PADDING = 5, /* Above and below the rows of ports, which lie on the picture. */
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

/* The flow's key whose members "frames" and "notes" list its memos. */
#define LTN_MEMO_KEY "x-canvas"

typedef enum {
  LTN_MEMO_FRAME, /* A labeled area, which carries the cards in it. */
  LTN_MEMO_NOTE,
} LtnMemoKind;

enum {
  LTN_FRAME_HEAD = 34,
  LTN_FRAME_PADDING = 16,
};

typedef struct {
  LtnMemoKind kind;
  JsonNode *json; /* Its entry in the flow. */
  const char *text;
  graphene_rect_t bounds;
} LtnMemo;

const char *ltn_memo_list_name(LtnMemoKind kind);

/* It stays large enough to be picked up. */
void ltn_memo_resize(LtnMemo *memo, float width, float height);

typedef struct {
  const LtnGraph *graph;
  GPtrArray *cards; /* LtnCard, in the file's order. */
  GPtrArray *cables;
  GPtrArray *memos; /* LtnMemo: the frames, and then the notes. */
} LtnBoard;

/* Cards that are not pinned lie at the origin until ltn_layout_place(). */
LtnBoard *ltn_board_new(const LtnGraph *graph);
void ltn_board_free(LtnBoard *board);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnBoard, ltn_board_free)

/* NULL if there is none, or if @id is NULL. */
LtnCard *ltn_board_find(const LtnBoard *board, const char *id);

graphene_rect_t ltn_board_bounds(const LtnBoard *board);
graphene_rect_t ltn_cards_bounds(const GPtrArray *cards);

/* A new array of the cards whose middles lie in @area. */
GPtrArray *ltn_board_cards_in(const LtnBoard *board, graphene_rect_t area);

/* The nearest card from @card in the direction (@dx, @dy), or NULL. */
LtnCard *ltn_board_neighbor(const LtnBoard *board, const LtnCard *card, int dx, int dy);

/* What lies at @point, or within @reach of it. */
LtnCard *ltn_board_card_at(const LtnBoard *board, graphene_point_t point);
LtnSocket ltn_board_socket_at(const LtnBoard *board, LtnSide side, graphene_point_t point,
                              float reach);
LtnCable *ltn_board_cable_at(const LtnBoard *board, graphene_point_t point, float reach);

/* A frame is there only with its head and its corner, so that boxes can be drawn inside it. */
LtnMemo *ltn_board_memo_at(const LtnBoard *board, graphene_point_t point);
gboolean ltn_memo_has_corner_at(const LtnMemo *memo, graphene_point_t point);

/* Whether the line from @a to @b crosses @cable. */
gboolean ltn_cable_crosses(const LtnCable *cable, graphene_point_t a, graphene_point_t b);

/* Why the output @from cannot feed the input @to, for people; or NULL if it can. */
char *ltn_board_objection(const LtnBoard *board, LtnSocket from, LtnSocket to);

/* Whether bypass can be turned on or off. */
gboolean ltn_card_can_bypass(const LtnCard *card);

/* Whether the card has an input, an output and no wires, and so can be put into a cable. */
gboolean ltn_card_can_splice(const LtnCard *card);

/* Where the button that shows the card in the viewer lies, from the card's corner. */
graphene_rect_t ltn_card_eye(void);

/* The card's first input without a wire, if it has one. */
LtnSocket ltn_card_free_input(LtnCard *card);

gboolean ltn_socket_equal(LtnSocket a, LtnSocket b);
const char *ltn_socket_name(LtnSocket socket);

/* Its name for people. */
const char *ltn_socket_label(LtnSocket socket);

/* How an input names the output @socket. */
char *ltn_socket_reference(LtnSocket socket);

graphene_point_t ltn_socket_center(LtnSocket socket);

/* The first cable at @socket, or NULL. */
LtnCable *ltn_socket_cable(LtnSocket socket);

/* The four control points of a wire from an output at @from to an input at @to. */
void ltn_cable_curve(graphene_point_t from, graphene_point_t to, graphene_point_t *curve);
