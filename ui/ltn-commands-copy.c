/* Copying, pasting and duplicating. What travels is the text of a flow. */
#include "ltn-commands.h"

#include "ltn-change.h"
#include "ltn-layout.h"
#include "ltn-limits.h"
#include "ltn-paths.h"

#include <glib/gi18n.h>

char *ltn_command_copy(LtnDocument *document) {
  g_autoptr(GPtrArray) cards = ltn_document_selection(document);
  g_autoptr(LtnFlow) part = ltn_cards_to_flow(document, cards);
  g_autoptr(LtnFlow) carried = ltn_flow_carry(part, NULL, NULL);
  return ltn_flow_to_text(carried);
}

/* "blur" for "blur-2". */
static char *stem_of(const char *id) {
  const char *dash = strrchr(id, '-');
  gboolean numbered = dash && dash[1] && !dash[1 + strspn(dash + 1, G_CSET_DIGITS)];
  return numbered ? g_strndup(id, dash - id) : g_strdup(id);
}

/* The ids that the nodes of @part get in @flow, by their own. */
static GHashTable *choose_ids(const LtnFlow *part, const LtnFlow *flow) {
  GHashTable *ids = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
  g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < part->nodes->len; i++) {
    char *own = ltn_flow_node(part, i)->id, *id = g_strdup(own), *stem = stem_of(own);
    guint count = MAX(1, GPOINTER_TO_UINT(g_hash_table_lookup(counts, stem)));
    while (ltn_flow_find(flow, id) || (!g_str_equal(id, own) && ltn_flow_find(part, id))) {
      g_free(id);
      id = g_strdup_printf("%s-%u", stem, ++count);
    }
    g_hash_table_insert(counts, stem, GUINT_TO_POINTER(count));
    g_hash_table_insert(ids, own, id);
  }
  return ids;
}

/* Wires from nodes that have no new id are kept only with @keep_feeders. */
static LtnNode *copy_node(const LtnNode *old, GHashTable *ids, gboolean keep_feeders) {
  LtnNode *node = ltn_node_copy(old);
  g_free(node->id);
  node->id = g_strdup(g_hash_table_lookup(ids, old->id));
  node->line = 0;
  g_autoptr(GPtrArray) ports = ltn_json_names(ltn_node_get(old, "inputs", NULL));
  for (guint i = 0; i < ports->len; i++) {
    const char *reference = ltn_json_string(ltn_node_get(old, "inputs", ports->pdata[i])) ?: "";
    const char *output = NULL;
    g_autofree char *feeder = ltn_split_reference(reference, &output);
    const char *id = g_hash_table_lookup(ids, feeder);
    g_autofree char *renamed = id ? g_strjoin(".", id, output, NULL) : NULL;
    if (id || !keep_feeders)
      ltn_node_set(node, "inputs", ports->pdata[i], id ? ltn_json_new_string(renamed) : NULL);
  }
  return node;
}

/* Adds the nodes of @part as they lie to each other, around @middle or in free room below it. */
static void add_part(LtnDocument *document, const LtnFlow *part, graphene_point_t middle,
                     gboolean keep_feeders) {
  g_autoptr(LtnLibrary) library = ltn_library_new();
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(LtnGraph) graph = ltn_library_bind(library, part, problems);
  g_autoptr(LtnBoard) board = ltn_board_new(graph);
  ltn_layout_place(board, NULL);

  LtnChange change = ltn_change_begin(document);
  ltn_change_pin(&change);
  graphene_rect_t all = ltn_cards_bounds(board->cards);
  graphene_point_t corner = {middle.x - all.size.width / 2, middle.y - all.size.height / 2};
  corner = ltn_layout_find_room(change.board, &(LtnCard){.bounds = all}, corner);
  g_autoptr(GHashTable) ids = choose_ids(part, ltn_document_flow(document));
  g_autoptr(GPtrArray) added = g_ptr_array_new();
  for (guint i = 0; i < board->cards->len; i++) {
    LtnCard *card = board->cards->pdata[i];
    LtnNode *node = copy_node(card->vertex->node, ids, keep_feeders);
    graphene_rect_offset(&card->bounds, corner.x - all.origin.x, corner.y - all.origin.y);
    ltn_node_set(node, "position", NULL, ltn_point_to_json(card->bounds.origin));
    g_ptr_array_add(added, g_hash_table_lookup(ids, card->id));
    ltn_edit_append(change.group, ltn_edit_add(node));
  }
  ltn_change_apply_and_select(&change, added);
}

void ltn_command_duplicate(LtnDocument *document) {
  g_autoptr(GPtrArray) cards = ltn_document_selection(document);
  g_autoptr(LtnFlow) part = ltn_cards_to_flow(document, cards);
  for (guint i = 0; i < cards->len; i++) {
    JsonNode *inputs = ltn_node_get(((LtnCard *)cards->pdata[i])->vertex->node, "inputs", NULL);
    ltn_node_set(ltn_flow_node(part, i), "inputs", NULL, ltn_json_copy(inputs));
  }
  graphene_rect_t all = ltn_cards_bounds(cards);
  graphene_point_t middle;
  graphene_rect_get_center(&all, &middle);
  if (cards->len > 0)
    add_part(document, part, middle, TRUE);
}

static void paste_flow(LtnDocument *document, const char *text, graphene_point_t at) {
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnFlow) part = ltn_flow_parse(text, NULL, &error);
  if (!part || part->nodes->len == 0) {
    g_autofree char *why = g_strdup_printf(_("Could not paste: %s"),
                                           part ? _("the flow is empty") : ltn_error_cause(error));
    ltn_document_refuse(document, why);
    return;
  }
  part->path = g_strdup(ltn_document_flow(document)->path);
  g_autofree char *folder = part->path ? ltn_path_folder(part->path) : NULL;
  g_autoptr(LtnFlow) carried = ltn_flow_carry(part, folder, NULL);
  add_part(document, carried, at, FALSE);
}

static gboolean is_shader(const char *text) {
  return g_regex_match_simple("\\b(void\\s+main(Image)?|vec4\\s+transition)\\s*\\(", text, 0, 0);
}

void ltn_command_paste(LtnDocument *document, const char *text, LtnSpot spot) {
  if (strlen(text) > LTN_MAX_TEXT_BYTES)
    ltn_document_refuse(document, _("The text is too long to paste"));
  else if (text[strspn(text, " \t\r\n")] == '{')
    paste_flow(document, text, spot.at);
  else if (is_shader(text))
    ltn_command_add_source(document, "shader", text, spot);
  else
    ltn_document_refuse(document, _("Only nodes, shader code and files can be pasted"));
}
