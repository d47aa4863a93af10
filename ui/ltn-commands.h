/* What the user can do to a flow, each as one step of undo. Cards, sockets and cables are those of
 * the document's board, and are gone when a command returns. */
#pragma once

#include "ltn-document.h"

typedef enum {
  LTN_SPOT_FREE,
  LTN_SPOT_OUTPUT,  /* Fed by an output of the node. */
  LTN_SPOT_INPUT,   /* Feeding an input of the node. */
  LTN_SPOT_CABLE,   /* In the wire to an input of the node. */
  LTN_SPOT_BESIDE,  /* After the node if the new one has an input, and otherwise before it. */
  LTN_SPOT_INSTEAD, /* In the node's place, with its wires. */
} LtnSpotKind;

/* Where a new node goes. It outlives boards, and counts as free once its node is gone. */
typedef struct {
  LtnSpotKind kind;
  graphene_point_t at;
  const char *node; /* Interned. */
  guint port;
} LtnSpot;

LtnSpot ltn_spot_at_socket(LtnSpotKind kind, LtnSocket socket, graphene_point_t at);
LtnSpot ltn_spot_at_card(LtnSpotKind kind, const LtnCard *card);

/* Each adds a node and selects it. The file at the absolute @path is a shader or a flow if its
 * extension says so, and otherwise a source. */
void ltn_command_add(LtnDocument *document, const char *type, LtnSpot spot);
void ltn_command_add_unit_file(LtnDocument *document, const char *path, LtnSpot spot);
void ltn_command_add_file(LtnDocument *document, const char *path, LtnSpot spot);

/* The extensions of shaders and flows, ending in NULL. */
const char *const *ltn_unit_extensions(void);
gboolean ltn_is_unit_file(const char *path);

/* Unwires the input @lifted, and wires @from to @to. @lifted and @to may each be without a card. */
void ltn_command_wire(LtnDocument *document, LtnSocket lifted, LtnSocket from, LtnSocket to);

/* Writes down where @cards now lie, and puts the first into @cable unless that is NULL. */
void ltn_command_move(LtnDocument *document, const GPtrArray *cards, const LtnCable *cable);

/* These act on the selection. */
void ltn_command_delete(LtnDocument *document);
void ltn_command_toggle_bypass(LtnDocument *document);

/* Sets a parameter, or resets it for NULL. It takes @value, and refuses one that is wrong. */
gboolean ltn_command_set_param(LtnDocument *document, const char *id, const LtnParam *param,
                               JsonNode *value, gboolean dragging);
