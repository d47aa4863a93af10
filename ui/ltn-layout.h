/* Finds places for the nodes that have no "position". */
#pragma once

#include "ltn-board.h"

/* Puts each card that is not pinned to the right of what feeds it, clear of the others. @places
 * (ids to graphene_point_t, both freed with g_free) remembers them, so that edits do not shuffle
 * the board. It may be NULL. */
void ltn_layout_place(LtnBoard *board, GHashTable *places);

/* The first place at or below @at where @card would touch no other. */
graphene_point_t ltn_layout_find_room(const LtnBoard *board, const LtnCard *card,
                                      graphene_point_t at);
