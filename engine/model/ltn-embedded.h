/* The files inside an exported flow, which is its key "embedded". They are kept apart from the
 * flow's JSON because they can be large. Once built, they are immutable and may cross threads. */
#pragma once

#include "ltn-json.h"

/* A type or a path that starts with this names one of them. */
#define LTN_EMBEDDED_PREFIX "embedded:"

typedef struct LtnEmbedded LtnEmbedded;

LtnEmbedded *ltn_embedded_new(void);
LtnEmbedded *ltn_embedded_ref(LtnEmbedded *embedded);
void ltn_embedded_unref(LtnEmbedded *embedded);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnEmbedded, ltn_embedded_unref)

/* The name in a type or a path, or NULL if that names no embedded file. Both may be NULL. */
const char *ltn_embedded_name(const LtnEmbedded *embedded, const char *reference);

/* The name that @path leads to from the folder of the file @from, or from the top if that is NULL.
 * No path leads above the top. */
char *ltn_embedded_join(const char *from, const char *path);

/* Each replaces a file of that name. */
void ltn_embedded_add_text(LtnEmbedded *embedded, const char *name, const char *text);
void ltn_embedded_add_data(LtnEmbedded *embedded, const char *name, GBytes *data);

/* Sorted. The strings stay its own. */
GPtrArray *ltn_embedded_list(const LtnEmbedded *embedded);

/* The SHA-256 of the file as it is written, or NULL if there is no such file. */
const char *ltn_embedded_digest(const LtnEmbedded *embedded, const char *name);

/* A missing file is LTN_ERROR_IO. The errors have no place. */
GBytes *ltn_embedded_read(const LtnEmbedded *embedded, const char *name, GError **error);
char *ltn_embedded_read_text(const LtnEmbedded *embedded, const char *name, GError **error);

/* For a flow's text. */

/* Gives @text with each "base64" string replaced by its index in @runs (GBytes), so that no JSON
 * parser has to go through it. NULL if more than LTN_MAX_TEXT_BYTES remain. */
char *ltn_embedded_lift(GBytes *text, GPtrArray *runs);

/* From the key's value. It sets *used to the number of @runs that belong to it. */
LtnEmbedded *ltn_embedded_from_json(JsonNode *json, const GPtrArray *runs, guint *used,
                                    GError **error);

/* Appends the key's value, with a file to a line. */
void ltn_embedded_append(const LtnEmbedded *embedded, GString *text);
