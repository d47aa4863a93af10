/* What a flow or a node asks of a machine: the keys "needs" and "server". */
#pragma once

#include "ltn-flow.h"

/* All zeros asks for nothing. */
typedef struct {
  gboolean gpu;
  guint64 memory; /* Bytes. */
  int gl;         /* 43 for GL 4.3. */
  GStrv tags;     /* Sorted and unique, of letters, digits and _.-; or NULL. */
  int side;       /* Pixels along a side of the largest texture. Only a plan implies this. */
} LtnNeeds;

void ltn_needs_clear(LtnNeeds *needs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LtnNeeds, ltn_needs_clear)

/* Raises @needs to ask for @more too. */
void ltn_needs_join(LtnNeeds *needs, const LtnNeeds *more);

/* Joins in the value of a "needs" key, which may be NULL. The error has no place. */
gboolean ltn_needs_read(JsonNode *json, LtnNeeds *needs, GError **error);

/* Joins in what a valid flow and all its nodes need. */
void ltn_needs_of_flow(const LtnFlow *flow, LtnNeeds *needs);

/* "a GPU, 4G of memory, GL 4.3, the tag lab". It is empty if nothing is needed. */
char *ltn_needs_to_string(const LtnNeeds *needs);

/* "4G", "1.5G" or "512M", in powers of 1024. The error has no place. */
gboolean ltn_memory_parse(const char *text, guint64 *bytes, GError **error);
char *ltn_memory_to_string(guint64 bytes);

/* Whether the @choice of --device means the device of that @number and @renderer: it is that
 * number, or a part of that name in any case. NULL means every device. */
gboolean ltn_device_is_chosen(const char *choice, guint number, const char *renderer);

/* Whether the GL renderer of that name draws on the CPU. */
gboolean ltn_renderer_is_software(const char *renderer);

/* Checks "needs" and "server" among the @keys of a flow or a node. The error has no place. */
gboolean ltn_needs_check_keys(JsonNode *keys, GError **error);

/* Gives @node the needs among the valid @keys of what holds it, and their server if it has none. */
void ltn_needs_inherit(LtnNode *node, JsonNode *keys);
