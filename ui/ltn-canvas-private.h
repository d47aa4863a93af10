/* What the parts of the canvas share: ltn-canvas.c has the view and the widgets, ltn-canvas-drag.c
 * what the first button does, ltn-canvas-input.c all other input, and ltn-canvas-paint.c the wires.
 * Points are on the board unless they are said to be on the screen. */
#pragma once

#include "ltn-canvas.h"
#include "ltn-search.h"

typedef enum {
  LTN_DRAG_NONE,
  LTN_DRAG_CARDS,
  LTN_DRAG_WIRE,
  LTN_DRAG_BOX,
} LtnDragKind;

/* It points into the board, and so ends when the document changes. */
typedef struct {
  LtnDragKind kind;
  graphene_point_t start, now;
  gboolean moved; /* Far enough to be no click. */
  gboolean extend;
  GPtrArray *cards;       /* Those that move, or those that were selected before the box. */
  const LtnCable *splice; /* The cable that the moving card would go into. */
  LtnSocket anchor;       /* The wire's fixed end. */
  LtnSocket lifted;       /* The input that it was taken off. */
  LtnSocket target;       /* Where its loose end would go. */
  char *objection;
} LtnDrag;

struct _LtnCanvas {
  GtkWidget parent_instance;
  LtnDocument *document;
  GHashTable *views; /* LtnNodeView by id, for the cards in sight. */

  graphene_point_t origin; /* The point at the top left corner. */
  float zoom;
  gboolean wants_fit;
  gboolean steered; /* Until the user pans or zooms, the view is fitted to each new size. */
  graphene_size_t size;
  gboolean layout_queued;

  graphene_point_t pointer; /* On the screen. */
  gboolean has_pointer;
  graphene_point_t grip; /* What a pan holds. */
  float pinch_zoom;
  LtnDrag drag;

  LtnSearch *search;
  LtnSpot spot; /* What the search is for. */
  GtkPopover *menu;
  GtkLabel *objection;
};

graphene_point_t ltn_canvas_to_board(LtnCanvas *self, double x, double y);
graphene_point_t ltn_canvas_to_screen(LtnCanvas *self, graphene_point_t point);
graphene_rect_t ltn_canvas_sight(LtnCanvas *self);

/* Call it when cards or the view have moved. */
void ltn_canvas_queue_layout(LtnCanvas *self);

/* Sets the view, so that @point lies at (@x, @y) on the screen. */
void ltn_canvas_look(LtnCanvas *self, graphene_point_t point, double x, double y, float zoom);

/* Brings a new node, which is selected, into sight. */
void ltn_canvas_reveal(LtnCanvas *self);

void ltn_canvas_add_input(LtnCanvas *self);
void ltn_canvas_add_drag(LtnCanvas *self);

/* Forgets the drag, without touching the board. */
void ltn_canvas_clear_drag(LtnCanvas *self);

/* Where a node goes that is put at @point: into a wire there, or else free. */
LtnSpot ltn_canvas_spot_at(LtnCanvas *self, graphene_point_t point);

void ltn_canvas_paint_below(LtnCanvas *self, GtkSnapshot *snapshot);
void ltn_canvas_paint_above(LtnCanvas *self, GtkSnapshot *snapshot);
