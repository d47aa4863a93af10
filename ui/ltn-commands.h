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

/* The node holds the shader text @source, and is named after @name. */
void ltn_command_add_source(LtnDocument *document, const char *name, const char *source,
                            LtnSpot spot);

/* The extensions of shaders and flows, ending in NULL. */
const char *const *ltn_unit_extensions(void);
gboolean ltn_is_unit_file(const char *path);

/* Unwires the input @lifted, and wires @from to @to. @lifted and @to may each be without a card. */
void ltn_command_wire(LtnDocument *document, LtnSocket lifted, LtnSocket from, LtnSocket to);

/* Writes down where @cards now lie, and puts the first into @cable unless that is NULL. */
void ltn_command_move(LtnDocument *document, const GPtrArray *cards, const LtnCable *cable);

void ltn_command_cut_cables(LtnDocument *document, const GPtrArray *cables);

/* These act on the selection. Dissolving deletes, and joins the wires that went through. */
void ltn_command_delete(LtnDocument *document);
void ltn_command_dissolve(LtnDocument *document);
void ltn_command_toggle_bypass(LtnDocument *document);
void ltn_command_duplicate(LtnDocument *document);

/* Gives NULL, or else why the node @id cannot be called @name. */
char *ltn_command_rename(LtnDocument *document, const char *id, const char *name);

/* The selection as the text of a flow, with absolute paths. */
char *ltn_command_copy(LtnDocument *document);

/* Adds and selects the nodes of the flow @text, or one node if it is a shader. */
void ltn_command_paste(LtnDocument *document, const char *text, LtnSpot spot);

/* Lays all cards out afresh. Frames follow their cards. */
void ltn_command_tidy(LtnDocument *document);

/* A frame goes around the selection if there is one, and otherwise a memo goes at @at. */
void ltn_command_add_memo(LtnDocument *document, LtnMemoKind kind, const char *text,
                          graphene_point_t at);

/* Writes down where the memos and @cards now lie. */
void ltn_command_move_memo(LtnDocument *document, const GPtrArray *cards);

/* Changes the text of @memo, or deletes it for NULL. */
void ltn_command_set_memo(LtnDocument *document, LtnMemo *memo, const char *text);

/* Moves the selection into the new sub-flow @name, which is written beside the flow or, with
 * @to_library, among the user's units. It publishes the parameters @exposed ("node.param").
 * Gives NULL, or else why it cannot. Undo leaves the file. */
char *ltn_command_group(LtnDocument *document, const char *name, gboolean to_library,
                        const char *const *exposed);

/* Why the selection cannot be grouped under any name, or NULL. */
char *ltn_command_group_objection(LtnDocument *document);

/* Whether a group would take in @card. Sinks, viewers and ports stay outside. */
gboolean ltn_card_can_group(const LtnCard *card);

/* Makes @exposed ("node.param") the published parameters of the node @id. */
void ltn_command_expose(LtnDocument *document, const char *id, const char *const *exposed);

/* The absolute path of the sub-flow of @card, or NULL if it has no such file. */
char *ltn_command_find_sub_flow(LtnDocument *document, const LtnCard *card);

/* Copies the sub-flow at @path to the user's units. Gives NULL, or else why it cannot. */
char *ltn_command_save_to_library(LtnDocument *document, const char *path, const char *name);

/* Sets a parameter, or resets it for NULL. It takes @value, and refuses one that is wrong. */
gboolean ltn_command_set_param(LtnDocument *document, const char *id, const LtnParam *param,
                               JsonNode *value, gboolean dragging);
