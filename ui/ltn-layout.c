/* A layout in columns, filled from the top, in time that grows with the nodes and wires. */
#include "ltn-layout.h"

#include <math.h>

enum {
  ROW_GAP = 26,
  /* Columns that are kept clear for a wire that passes over them. */
  LONGEST_LANE = 16,
};

typedef struct {
  guint waiting; /* Wires from cards that are not yet in order. */
  gboolean ordered, placed;
  int column;
} Slot;

typedef struct {
  LtnBoard *board;
  Slot *slots;
  GPtrArray *order;
  GHashTable *floors; /* By column, the first free height. */
} Layout;

static Slot *slot_of(const Layout *layout, const LtnCard *card) {
  return &layout->slots[card->vertex->index];
}

static LtnCard *neighbor(const LtnCard *card, LtnSide side, guint index) {
  const LtnCable *cable = card->cables[side]->pdata[index];
  return side == LTN_SIDE_IN ? cable->from.card : cable->to.card;
}

static void enqueue(Layout *layout, LtnCard *card) {
  if (!slot_of(layout, card)->ordered)
    g_ptr_array_add(layout->order, card);
  slot_of(layout, card)->ordered = TRUE;
}

static void release_readers(Layout *layout, const LtnCard *card) {
  for (guint i = 0; i < card->cables[LTN_SIDE_OUT]->len; i++) {
    LtnCard *reader = neighbor(card, LTN_SIDE_OUT, i);
    Slot *slot = slot_of(layout, reader);
    if (slot->ordered)
      continue;
    slot->column = MAX(slot->column, slot_of(layout, card)->column + 1);
    if (--slot->waiting == 0)
      enqueue(layout, reader);
  }
}

/* The graph's own order lacks the wires of unknown types, so it serves only to break loops. */
static void sort_cards(Layout *layout) {
  const GPtrArray *cards = layout->board->cards, *fallback = layout->board->graph->order;
  for (guint i = 0; i < cards->len; i++) {
    LtnCard *card = cards->pdata[i];
    layout->slots[i].waiting = card->cables[LTN_SIDE_IN]->len;
    if (layout->slots[i].waiting == 0)
      enqueue(layout, card);
  }
  for (guint done = 0, next = 0; done < cards->len; done++) {
    while (done == layout->order->len)
      enqueue(layout, cards->pdata[((LtnVertex *)fallback->pdata[next++])->index]);
    release_readers(layout, layout->order->pdata[done]);
  }
}

static int floor_of(const Layout *layout, int column) {
  return GPOINTER_TO_INT(g_hash_table_lookup(layout->floors, GINT_TO_POINTER(column)));
}

static void fill_columns(Layout *layout, const LtnCard *card, int first, int last) {
  int bottom = (int)(card->bounds.origin.y + card->bounds.size.height) + ROW_GAP;
  for (int column = first; column <= last; column++)
    g_hash_table_insert(layout->floors, GINT_TO_POINTER(column),
                        GINT_TO_POINTER(MAX(bottom, floor_of(layout, column))));
}

static void occupy(Layout *layout, const LtnCard *card) {
  float column = card->bounds.origin.x / LTN_CARD_PITCH;
  fill_columns(layout, card, (int)floorf(column), (int)ceilf(column));
  slot_of(layout, card)->placed = TRUE;
}

static int longest_wire(const Layout *layout, const LtnCard *card) {
  int span = 0;
  for (guint i = 0; i < card->cables[LTN_SIDE_OUT]->len; i++) {
    int reader = slot_of(layout, neighbor(card, LTN_SIDE_OUT, i))->column;
    span = MAX(span, reader - slot_of(layout, card)->column);
  }
  return span;
}

/* A card stands right of all its feeders, and level with the farthest, whose wire has a lane. */
static void place_card(Layout *layout, LtnCard *card) {
  float left = INFINITY, right = -LTN_CARD_PITCH, y = 0;
  for (guint i = 0; i < card->cables[LTN_SIDE_IN]->len; i++) {
    const LtnCard *feeder = neighbor(card, LTN_SIDE_IN, i);
    graphene_point_t at = feeder->bounds.origin;
    if (!slot_of(layout, feeder)->placed)
      continue;
    if (at.x < left || (at.x == left && at.y < y)) {
      left = at.x;
      y = at.y;
    }
    right = fmaxf(right, at.x);
  }
  int column = (int)ceilf(right / LTN_CARD_PITCH) + 1;
  graphene_point_init(&card->bounds.origin, column * LTN_CARD_PITCH,
                      fmaxf(y, floor_of(layout, column)));
  occupy(layout, card);
  int span = longest_wire(layout, card);
  fill_columns(layout, card, column + 1, column + MIN(span - 1, LONGEST_LANE));
}

void ltn_layout_place(LtnBoard *board, GHashTable *places) {
  g_autofree Slot *slots = g_new0(Slot, board->cards->len);
  g_autoptr(GPtrArray) order = g_ptr_array_new();
  g_autoptr(GHashTable) floors = g_hash_table_new(NULL, NULL);
  Layout layout = {board, slots, order, floors};
  for (guint i = 0; i < board->cards->len; i++) {
    LtnCard *card = board->cards->pdata[i];
    const graphene_point_t *place =
        card->pinned || !places ? NULL : g_hash_table_lookup(places, card->id);
    if (place)
      card->bounds.origin = *place;
    if (place || card->pinned)
      occupy(&layout, card);
  }
  sort_cards(&layout);
  for (guint i = 0; i < order->len; i++) {
    LtnCard *card = order->pdata[i];
    if (slot_of(&layout, card)->placed)
      continue;
    place_card(&layout, card);
    if (places)
      g_hash_table_insert(places, g_strdup(card->id),
                          g_memdup2(&card->bounds.origin, sizeof card->bounds.origin));
  }
}

graphene_point_t ltn_layout_find_room(const LtnBoard *board, const LtnCard *card,
                                      graphene_point_t at) {
  graphene_rect_t wanted = {at, card->bounds.size};
  for (gboolean moved = TRUE; moved;) {
    moved = FALSE;
    for (guint i = 0; i < board->cards->len; i++) {
      const LtnCard *other = board->cards->pdata[i];
      if (other != card && graphene_rect_intersection(&wanted, &other->bounds, NULL)) {
        wanted.origin.y = other->bounds.origin.y + other->bounds.size.height + ROW_GAP;
        moved = TRUE;
      }
    }
  }
  return wanted.origin;
}
