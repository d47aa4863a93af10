/* Where named units are kept: inside the program, and in the user's folders. A built-in file has a
 * name that starts with "<lateen>/". */
#pragma once

#include "ltn-flow.h"

typedef struct {
  char *type;
  char *family;
  char *file;
} LtnCatalogEntry;

/* Entries (LtnCatalogEntry) for the built-in shaders and flows. They live for ever. */
const GPtrArray *ltn_catalog_builtin(void);

/* Entries for the user's units. Of two with one name, the one in the earlier folder counts. */
GPtrArray *ltn_catalog_scan_user(void);

const LtnCatalogEntry *ltn_catalog_find(const GPtrArray *entries, const char *type);

/* ltn_text_read() that also knows built-in files. */
char *ltn_catalog_read(const char *file, gboolean lenient, GError **error);

/* ltn_flow_load() that also knows built-in files. */
LtnFlow *ltn_catalog_load_flow(const char *file, GError **error);

/* A string that changes when the file does, or appears, or goes. */
char *ltn_catalog_stamp(const char *file);
