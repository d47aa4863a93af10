/* Finds the units that nodes name: built in, in the user's folders, at a path, or in the node's own
 * text. It remembers what it has parsed, and notices when a file changes. A library belongs to one
 * thread. */
#pragma once

#include "ltn-graph.h"

typedef struct LtnLibrary LtnLibrary;

LtnLibrary *ltn_library_new(void);
void ltn_library_free(LtnLibrary *library);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnLibrary, ltn_library_free)

/* A type that can be added by name. It has a unit, or else an error. */
typedef struct {
  char *type;
  char *family; /* "io", "flow", a folder of built-in units such as "filter", or "user". */
  LtnUnit *unit;
  GError *error;
} LtnListing;

/* Every such type (LtnListing), by family and name. */
GPtrArray *ltn_library_list(LtnLibrary *library);

/* A new reference to the unit of @type, as @flow (which may be NULL) would name it. */
LtnUnit *ltn_library_describe(LtnLibrary *library, const LtnFlow *flow, const char *type,
                              GError **error);

/* ltn_graph_new() with this library's units. */
LtnGraph *ltn_library_bind(LtnLibrary *library, const LtnFlow *flow, LtnProblems *problems);

/* The text of a shader and of what it includes. */
typedef struct {
  const char *file;  /* Its name in errors; NULL if there is no shader. */
  GHashTable *texts; /* By name, its own among them. */
  gboolean in_place; /* Its own is a node's "source". */
} LtnShaderTexts;

/* These tell of the last ltn_library_bind(), and what they give lasts until the next other call. */

/* As much as could be read, also of a shader that does not load. */
LtnShaderTexts ltn_library_texts(LtnLibrary *library, const LtnNode *node);

/* A new array with the name of every file that was looked for, found or not. Some may repeat. */
GPtrArray *ltn_library_files(LtnLibrary *library);
