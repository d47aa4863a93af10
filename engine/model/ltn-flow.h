/* A flow as its file has it: nodes and keys, held as JSON so that whatever is unknown or wrong
 * survives a load and a save. ltn-graph.h gives it meaning, and ltn-edit.h changes it. A flow
 * belongs to one thread; give another thread ltn_flow_copy(). */
#pragma once

#include "ltn-embedded.h"

enum {
  LTN_FLOW_VERSION = 1,
};

/* In a closed flow, the type of a shader is this and the name of its file. */
#define LTN_CLOSED_TYPE_PREFIX "file:"
/* The shader with which closing gives a "size" to nodes that do no drawing of their own. */
#define LTN_RESAMPLER "<lateen>/common/resample.glsl"

typedef struct {
  char *id;
  JsonNode *keys; /* An object of all but the id. "params" and "inputs", if there, are objects. */
  int line;       /* Where it stood when the file was read, or 0. */
} LtnNode;

LtnNode *ltn_node_new(const char *id, const char *type);
LtnNode *ltn_node_copy(const LtnNode *node);
void ltn_node_free(LtnNode *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnNode, ltn_node_free)

/* The value of @key, or of its @member if that is not NULL; or NULL. */
JsonNode *ltn_node_get(const LtnNode *node, const char *key, const char *member);

/* Takes @value, or removes the key or member if that is NULL. */
void ltn_node_set(LtnNode *node, const char *key, const char *member, JsonNode *value);

/* NULL if it has none. */
const char *ltn_node_type(const LtnNode *node);

typedef struct {
  char *path;        /* Names it in errors, and anchors its relative paths. May be NULL. */
  JsonNode *keys;    /* An object of all but the version and the nodes. */
  GPtrArray *nodes;  /* LtnNode, in the file's order. */
  GHashTable *by_id; /* The same nodes. */
  /* It names no path and has no sub-flow or bypass. Its key "files" holds its shaders by name, ids
   * are "outer/inner", and each node's "origin" says where it was written. */
  gboolean closed;
  LtnEmbedded *embedded; /* Its key of that name, which copies share; or NULL. */
} LtnFlow;

LtnFlow *ltn_flow_new(const char *path);
LtnFlow *ltn_flow_copy(const LtnFlow *flow);
void ltn_flow_free(LtnFlow *flow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnFlow, ltn_flow_free)

/* These refuse only what could not be held or saved again; ltn_graph_new() finds the rest. */
LtnFlow *ltn_flow_load(const char *path, GError **error);
LtnFlow *ltn_flow_parse(const char *text, const char *path, GError **error);
LtnFlow *ltn_flow_parse_closed(const char *text, GError **error);

/* The same flow always gives the same text. */
char *ltn_flow_to_text(const LtnFlow *flow);

/* Replaces the file whole or not at all. It does not change the flow's own path. */
gboolean ltn_flow_save(const LtnFlow *flow, const char *path, GError **error);

LtnNode *ltn_flow_node(const LtnFlow *flow, guint index);
LtnNode *ltn_flow_find(const LtnFlow *flow, const char *id);

/* As ltn_flow_find(), with an error that has no place and offers the nearest id. */
LtnNode *ltn_flow_require(const LtnFlow *flow, const char *id, GError **error);

/* Takes @node, whose id must be new, and puts it at @index or, for -1, at the end. */
void ltn_flow_insert(LtnFlow *flow, int index, LtnNode *node);

/* Takes the node out and gives it to the caller. */
LtnNode *ltn_flow_steal(LtnFlow *flow, guint index);

/* As ltn_node_get() and ltn_node_set(), for the flow's own keys. */
JsonNode *ltn_flow_get(const LtnFlow *flow, const char *key, const char *member);
void ltn_flow_set(LtnFlow *flow, const char *key, const char *member, JsonNode *value);

/* Where @node was written. The strings are the flow's. */
LtnPlace ltn_flow_place(const LtnFlow *flow, const LtnNode *node);

/* Whether @path ends in .flow, in any case. */
gboolean ltn_is_flow_name(const char *path);

gboolean ltn_id_is_valid(const char *id);

/* An unused id for a node of @type: its name, then with -2, -3 and so on. */
char *ltn_flow_new_id(const LtnFlow *flow, const char *type);

/* The path by which to open @path, which is written in the flow. */
char *ltn_flow_resolve(const LtnFlow *flow, const char *path);

/* Splits "node.name" at its first dot. Gives the node, and sets *name to the rest or to NULL. */
char *ltn_split_reference(const char *reference, const char **name);
