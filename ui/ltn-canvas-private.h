/* What the parts of the canvas share. Points are on the board unless they are said to be on the
 * screen.
 *
 * ltn-canvas.c: the view.                    ltn-canvas-views.c: widgets for what is in sight.
 * ltn-canvas-drag.c: dragging.               ltn-canvas-input.c: other pointer input, and arrows.
 * ltn-canvas-actions.c: menus and keys.      ltn-canvas-ask.c: the popovers.
 * ltn-canvas-paint.c: grid, halos, wires. */
#pragma once

#include "ltn-canvas.h"
#include "ltn-prompt.h"
#include "ltn-search.h"
#include "ltn-shelf.h"

typedef enum {
  LTN_DRAG_NONE,
  LTN_DRAG_CARDS,
  LTN_DRAG_WIRE,
  LTN_DRAG_BOX,
  LTN_DRAG_MEMO,
  LTN_DRAG_CORNER, /* Of the selected memo. */
  LTN_DRAG_KNIFE,
} LtnDragKind;

/* It points into the board, and so begins again when the document changes. */
typedef struct {
  LtnDragKind kind;
  graphene_point_t start, now;
  graphene_point_t pointer; /* On the screen. */
  gboolean moved;           /* Far enough to be no click. */
  gboolean extend;
  GPtrArray *cards;       /* Those that move, or those that were selected before the box. */
  const LtnCable *splice; /* The cable that the moving card would go into. */
  LtnSocket anchor;       /* The wire's fixed end. */
  LtnSocket lifted;       /* The input that it was taken off. */
  LtnSocket target;       /* Where its loose end would go. */
  char *objection;
  GPtrArray *memos;     /* Those that move. */
  graphene_size_t size; /* Of the memo before its corner moved. */
  GArray *stroke;       /* The points that the knife went through, */
  GPtrArray *cut;       /* and the cables. */
} LtnDrag;

struct _LtnCanvas {
  GtkWidget parent_instance;
  LtnDocument *document;
  GSimpleActionGroup *actions;
  GtkWidget *sheet;      /* The parent of these two. */
  GHashTable *views;     /* LtnNodeView by id, for the cards in sight. */
  GPtrArray *memo_views; /* As the board's memos. */
  gboolean views_stale;
  float sheet_zoom;   /* At which they were last placed. */
  int memo;           /* The index of the selected memo, or -1. */
  const char *cursor; /* Interned: the node that the arrows last went to. */

  LtnPlayer *player;
  GStrv in_sight;    /* The ids whose thumbnails were asked for, */
  LtnSize thumbnail; /* at this size. */
  GQueue unreported; /* Ids of views that have yet to get the player's news. */
  gboolean has_news, reporting;
  gboolean shows_fused;
  /* By card, its fused group if those are shown and otherwise its stage; 0 for none. */
  GArray *halos;
  GskRenderNode *ground; /* What lies below cards and memos, until that changes. */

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
  gint64 pulled_at; /* When a drag last pulled the view; 0 while none does. */

  LtnSearch *search;
  LtnShelf *shelf;
  LtnPrompt *prompt;
  LtnSpot spot; /* What the popover is for. */
  gboolean holds_spot;
  GtkPopover *node_menu, *board_menu;
  GtkLabel *objection;
  GtkWidget *tools, *empty;
};

graphene_point_t ltn_canvas_to_board(LtnCanvas *self, double x, double y);
graphene_point_t ltn_canvas_to_screen(LtnCanvas *self, graphene_point_t point);
graphene_rect_t ltn_canvas_sight(LtnCanvas *self);

/* Call it when cards or the view have moved. */
void ltn_canvas_queue_layout(LtnCanvas *self);

/* Sets the view, so that @point lies at (@x, @y) on the screen. */
void ltn_canvas_look(LtnCanvas *self, graphene_point_t point, double x, double y, float zoom);

/* Zooms about the middle. */
void ltn_canvas_zoom(LtnCanvas *self, float factor);
void ltn_canvas_fit(LtnCanvas *self);

/* Pans as little as brings @area into sight. */
void ltn_canvas_pan_to(LtnCanvas *self, graphene_rect_t area);

/* The pointer, or else the middle. */
graphene_point_t ltn_canvas_free_point(LtnCanvas *self);

LtnBoard *ltn_canvas_board(LtnCanvas *self);

/* A memo is selected alone, or not at all. */
LtnMemo *ltn_canvas_selected_memo(LtnCanvas *self);
void ltn_canvas_select_memo(LtnCanvas *self, const LtnMemo *memo);

/* Whether (@x, @y) on the screen is on the canvas's own buttons. */
gboolean ltn_canvas_has_tool_at(LtnCanvas *self, double x, double y);

/* Makes widgets for what is in sight, and drops the others. It must not run during a layout. */
void ltn_canvas_update_views(LtnCanvas *self);
void ltn_canvas_add_sheet(LtnCanvas *self);

/* Asks the player for the thumbnails of the cards in sight, and for no others. */
void ltn_canvas_want_thumbnails(LtnCanvas *self);
void ltn_canvas_take_reports(LtnCanvas *self);

void ltn_canvas_add_actions(LtnCanvas *self);
void ltn_canvas_enable_actions(LtnCanvas *self);

/* Each opens a popover, about the selection unless it is given a spot. */
void ltn_canvas_search(LtnCanvas *self, LtnSpot spot);
void ltn_canvas_browse(LtnCanvas *self, LtnSpot spot);
void ltn_canvas_ask_node(LtnCanvas *self);
void ltn_canvas_ask_wire(LtnCanvas *self);
void ltn_canvas_ask_unwire(LtnCanvas *self);
void ltn_canvas_ask_name(LtnCanvas *self);
void ltn_canvas_ask_frame(LtnCanvas *self);
void ltn_canvas_ask_note(LtnCanvas *self);
void ltn_canvas_ask_group(LtnCanvas *self);
void ltn_canvas_ask_exposed(LtnCanvas *self);
void ltn_canvas_ask_library_name(LtnCanvas *self);
void ltn_canvas_open_menu(LtnCanvas *self, graphene_point_t point);

void ltn_canvas_take_suggestion(LtnCanvas *self, const LtnSuggestion *suggestion);

/* Adds @files (GFile) at @point, as if they were dropped there. */
void ltn_canvas_add_files(LtnCanvas *self, const GSList *files, graphene_point_t point);

/* Opens the sub-flow of @card, and gives whether it has one. */
gboolean ltn_canvas_enter(LtnCanvas *self, const LtnCard *card);

/* Moves the selected memo with all that lies in it, or the selected cards, as one step. */
void ltn_canvas_nudge(LtnCanvas *self, float dx, float dy);

void ltn_canvas_add_input(LtnCanvas *self);
void ltn_canvas_add_drag(LtnCanvas *self);

/* Forgets the drag, without touching the board. */
void ltn_canvas_clear_drag(LtnCanvas *self);

/* Takes the drag over to a new board, which a file that was saved may bring at any time. */
void ltn_canvas_resume_drag(LtnCanvas *self);

/* Where a node goes that is put at @point: into a wire there, or else free. */
LtnSpot ltn_canvas_spot_at(LtnCanvas *self, graphene_point_t point);

void ltn_canvas_paint_ground(LtnCanvas *self, GtkSnapshot *snapshot);
void ltn_canvas_paint_above(LtnCanvas *self, GtkSnapshot *snapshot);
