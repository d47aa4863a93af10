/* The one way in which an open flow changes. An edit is a value; applying it gives the edit that
 * undoes it. Edits keep a flow savable, but need not keep it valid. */
#pragma once

#include "ltn-flow.h"
#include "ltn-unit.h"

typedef struct LtnEdit LtnEdit;

void ltn_edit_free(LtnEdit *edit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnEdit, ltn_edit_free)

/* Adds @node, which it takes, at the end. */
LtnEdit *ltn_edit_add(LtnNode *node);

/* Removes a node and nothing else. */
LtnEdit *ltn_edit_remove(const char *id);

/* Removes a node, with the wires that leave it and the flow's keys that name it. */
LtnEdit *ltn_edit_delete(const LtnFlow *flow, const char *id);

/* Gives the node @id, which must be there, the id @name. It keeps its place in the file, its wires
 * and the flow's keys that name it. */
LtnEdit *ltn_edit_rename(const LtnFlow *flow, const char *id, const char *name);

/* As ltn_node_set() on the node @id, or as ltn_flow_set() if that is NULL. It takes @value. */
LtnEdit *ltn_edit_set(const char *id, const char *key, const char *member, JsonNode *value);

/* Wires an input of the node @id, whose unit is @unit, to @from ("node" or "node.output"), or
 * unwires it if that is NULL. */
LtnEdit *ltn_edit_wire(const char *id, const LtnUnit *unit, guint input, const char *from);

/* Edits that are applied in order, all or none. The group takes each @edit. */
LtnEdit *ltn_edit_group(void);
void ltn_edit_append(LtnEdit *group, LtnEdit *edit);

/* Gives the inverse, or NULL and an error with the flow unchanged. */
LtnEdit *ltn_edit_apply(const LtnEdit *edit, LtnFlow *flow, GError **error);
