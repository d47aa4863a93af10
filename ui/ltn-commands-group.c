/* Sub-flows: making one of the selection, publishing parameters, and keeping one in the library. */
#include "ltn-commands.h"

#include "ltn-catalog.h"
#include "ltn-change.h"
#include "ltn-paths.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

/* A sub-flow in the making. */
typedef struct {
  LtnBoard *board;
  GPtrArray *cards;
  graphene_rect_t bounds;
  LtnFlow *flow;
  /* The cables that cross its edge, and the name of the port that each goes through. */
  GPtrArray *crossings, *ports;
  GHashTable *port_by_feeder;
  guint port_count[2];
} Group;

static void clear_group(Group *group) {
  g_ptr_array_unref(group->cards);
  ltn_flow_free(group->flow);
  g_ptr_array_unref(group->crossings);
  g_ptr_array_unref(group->ports);
  g_hash_table_unref(group->port_by_feeder);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Group, clear_group)

gboolean ltn_card_can_group(const LtnCard *card) {
  return card->known[LTN_SIDE_OUT] > 0 && !ltn_vertex_is(card->vertex, LTN_UNIT_INPUT);
}

static GPtrArray *cards_to_group(LtnDocument *document) {
  g_autoptr(GPtrArray) selected = ltn_document_selection(document);
  GPtrArray *cards = g_ptr_array_new();
  for (guint i = 0; i < selected->len; i++)
    if (ltn_card_can_group(selected->pdata[i]))
      g_ptr_array_add(cards, selected->pdata[i]);
  return cards;
}

static gboolean is_taken_in(LtnDocument *document, const LtnCard *card) {
  return ltn_card_can_group(card) && ltn_document_is_selected(document, card->id);
}

/* A card outside that both reads the group and feeds it in one frame, or NULL. */
static const LtnCard *find_card_between(LtnDocument *document, GPtrArray *queue) {
  g_autofree gboolean *seen = g_new0(gboolean, ltn_document_board(document)->cards->len);
  for (guint next = 0; next < queue->len; next++) {
    const LtnCard *card = queue->pdata[next];
    for (guint i = 0; i < card->cables[LTN_SIDE_OUT]->len; i++) {
      LtnCard *reader = ((LtnCable *)card->cables[LTN_SIDE_OUT]->pdata[i])->to.card;
      gboolean inside = is_taken_in(document, reader);
      if (inside && !is_taken_in(document, card))
        return card;
      if (!inside && !seen[reader->vertex->index] && !ltn_vertex_is(reader->vertex, LTN_UNIT_DELAY))
        g_ptr_array_add(queue, reader);
      seen[reader->vertex->index] = TRUE;
    }
  }
  return NULL;
}

char *ltn_command_group_objection(LtnDocument *document) {
  g_autoptr(GPtrArray) cards = cards_to_group(document);
  if (cards->len == 0)
    return g_strdup(_("Select the nodes to group. Sinks, viewers and ports stay outside."));
  const LtnCard *between = find_card_between(document, cards);
  return between ? g_strdup_printf(_("“%s” lies between the selected nodes, so select it too"),
                                   between->id)
                 : NULL;
}

static const char *add_port(Group *group, LtnSide side, LtnSocket feeder) {
  gboolean input = side == LTN_SIDE_IN;
  guint index = group->port_count[side]++;
  g_autofree char *later = g_strconcat(feeder.card->id, input ? "" : "-out", NULL);
  g_autofree char *id = ltn_flow_new_id(group->flow, index ? later : input ? "in" : "out");
  g_autofree char *reference = ltn_socket_reference(feeder);
  LtnNode *node = ltn_node_new(id, input ? "input" : "output");
  graphene_point_t at = group->bounds.origin;
  at.x += input ? -LTN_CARD_PITCH : group->bounds.size.width + LTN_CARD_GAP;
  at.y += index * LTN_CARD_PITCH;
  ltn_node_set(node, "position", NULL, ltn_point_to_json(at));
  if (!input)
    ltn_node_set(node, "inputs", "in", ltn_json_new_string(reference));
  ltn_flow_insert(group->flow, input ? (int)index : -1, node);
  g_hash_table_insert(group->port_by_feeder, g_steal_pointer(&reference), node->id);
  return node->id;
}

static void add_crossing(Group *group, LtnCable *cable, LtnSide side) {
  g_autofree char *reference = ltn_socket_reference(cable->from);
  const char *port =
      g_hash_table_lookup(group->port_by_feeder, reference) ?: add_port(group, side, cable->from);
  if (side == LTN_SIDE_IN)
    ltn_node_set(ltn_flow_find(group->flow, cable->to.card->id), "inputs",
                 ltn_socket_key(cable->to), ltn_json_new_string(port));
  g_ptr_array_add(group->crossings, cable);
  g_ptr_array_add(group->ports, (gpointer)port);
}

static LtnCard *last_card(const GPtrArray *cards) {
  LtnCard *last = cards->pdata[0];
  for (guint i = 1; i < cards->len; i++)
    if (((LtnCard *)cards->pdata[i])->vertex->component > last->vertex->component)
      last = cards->pdata[i];
  return last;
}

static gboolean leaves_group(LtnDocument *document, const LtnCable *cable) {
  return is_taken_in(document, cable->from.card) && !is_taken_in(document, cable->to.card);
}

/* What should be the first output: of those that leave the group, the one farthest downstream. */
static LtnSocket find_result(LtnDocument *document, const Group *group) {
  LtnSocket result = {0};
  for (guint i = 0; i < group->board->cables->len; i++) {
    const LtnCable *cable = group->board->cables->pdata[i];
    if (leaves_group(document, cable) &&
        (!result.card || cable->from.card->vertex->component > result.card->vertex->component))
      result = cable->from;
  }
  return result.card ? result : (LtnSocket){last_card(group->cards), LTN_SIDE_OUT};
}

static Group make_group(LtnDocument *document) {
  GPtrArray *cards = cards_to_group(document);
  Group group = {ltn_document_board(document),
                 cards,
                 ltn_cards_bounds(cards),
                 ltn_cards_to_flow(document, cards),
                 g_ptr_array_new(),
                 g_ptr_array_new(),
                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  add_port(&group, LTN_SIDE_OUT, find_result(document, &group));
  for (guint i = 0; i < group.board->cables->len; i++) {
    LtnCable *cable = group.board->cables->pdata[i];
    gboolean enters = is_taken_in(document, cable->to.card);
    if (enters != is_taken_in(document, cable->from.card))
      add_crossing(&group, cable, enters ? LTN_SIDE_IN : LTN_SIDE_OUT);
  }
  return group;
}

/* Gives the name under which @flow publishes @reference ("node.param"), as it does from now on. */
static char *publish(LtnFlow *flow, const char *reference) {
  g_autoptr(GPtrArray) names = ltn_json_names(ltn_flow_get(flow, "expose", NULL));
  for (guint i = 0; i < names->len; i++)
    if (g_strcmp0(ltn_json_string(ltn_flow_get(flow, "expose", names->pdata[i])), reference) == 0)
      return g_strdup(names->pdata[i]);
  const char *param = NULL;
  g_autofree char *node = g_strdelimit(ltn_split_reference(reference, &param), "-", '_');
  char *name = g_strdup(param);
  while (ltn_flow_get(flow, "expose", name)) {
    g_autofree char *taken = name;
    name = g_strconcat(node, "_", taken, NULL);
  }
  ltn_flow_set(flow, "expose", name, ltn_json_new_string(reference));
  return name;
}

/* What the outer flow publishes of the group's nodes now goes through the node @id. */
static LtnEdit *pass_on_exposed(Group *group, const char *id) {
  LtnEdit *edits = ltn_edit_group();
  const GArray *all = group->board->graph->exposed;
  for (guint i = 0; i < all->len; i++) {
    const LtnExposed *exposed = &g_array_index(all, LtnExposed, i);
    if (!g_ptr_array_find(group->cards, group->board->cards->pdata[exposed->vertex->index], NULL))
      continue;
    JsonNode *inner = ltn_flow_get(group->board->graph->flow, "expose", exposed->name);
    g_autofree char *name = publish(group->flow, ltn_json_string(inner));
    g_autofree char *outer = g_strconcat(id, ".", name, NULL);
    ltn_edit_append(edits, ltn_edit_set(NULL, "expose", exposed->name, ltn_json_new_string(outer)));
  }
  return edits;
}

static void wire_crossing(LtnChange *change, const char *id, const LtnCable *cable,
                          const char *port) {
  gboolean enters = is_taken_in(change->document, cable->to.card);
  g_autofree char *reference =
      enters ? ltn_socket_reference(cable->from)
             : g_strjoin(".", id, g_str_equal(port, "out") ? NULL : port, NULL);
  ltn_edit_append(change->group, ltn_edit_set(enters ? id : cable->to.card->id, "inputs",
                                              enters ? port : ltn_socket_key(cable->to),
                                              ltn_json_new_string(reference)));
}

/* It takes @node and @then. */
static void replace_cards(LtnDocument *document, const Group *group, LtnNode *node, LtnEdit *then) {
  g_autofree char *id = g_strdup(node->id);
  graphene_point_t at = last_card(group->cards)->bounds.origin;
  ltn_node_set(node, "position", NULL, ltn_point_to_json(at));
  LtnChange change = ltn_change_begin(document);
  ltn_change_pin(&change);
  ltn_change_delete(&change, group->cards);
  ltn_edit_append(change.group, ltn_edit_add(node));
  for (guint i = 0; i < group->crossings->len; i++)
    wire_crossing(&change, id, group->crossings->pdata[i], group->ports->pdata[i]);
  ltn_edit_append(change.group, then);
  if (ltn_change_apply(&change))
    ltn_document_select_one(document, id);
}

static char *library_folder(void) {
  return g_build_filename(g_get_user_data_dir(), "lateen", "units", NULL);
}

static gboolean is_in_library(const char *name) {
  g_autoptr(GPtrArray) entries = ltn_catalog_scan_user();
  g_autofree char *type = g_strconcat("user:", name, NULL);
  return ltn_catalog_find(entries, type) != NULL;
}

/* Writes @flow as @name in @folder, or for NULL in the library. Gives NULL, or why it cannot. */
static char *write_sub_flow(LtnDocument *document, const LtnFlow *flow, const char *folder,
                            const char *name) {
  if (!ltn_id_is_valid(name))
    return g_strdup(_("Start with a letter, and use only A to Z, digits, - and _"));
  g_autofree char *library = library_folder();
  g_autofree char *path = g_strconcat(folder ?: library, "/", name, ".flow", NULL);
  if (g_file_test(path, G_FILE_TEST_EXISTS) || (!folder && is_in_library(name)))
    return g_strdup_printf(_("There is a “%s” already"), name);
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(LtnFlow) carried = ltn_flow_carry(flow, folder, problems);
  const char *node = NULL;
  if (problems->len > 0)
    return ltn_document_explain(document, problems->pdata[0], &node);
  if (!folder)
    g_mkdir_with_parents(library, 0777);
  g_autoptr(GError) error = NULL;
  return ltn_flow_save(carried, path, &error) ? NULL : g_utf8_make_valid(error->message, -1);
}

static char *type_of_sub_flow(LtnDocument *document, const char *name, gboolean in_library) {
  if (in_library)
    return g_strconcat("user:", name, NULL);
  g_autofree char *file = g_strconcat(name, ".flow", NULL);
  g_autofree char *held = ltn_document_import_path(document, file);
  return ltn_path_to_type(held);
}

char *ltn_command_group(LtnDocument *document, const char *name, gboolean to_library,
                        const char *const *exposed) {
  char *objection = ltn_command_group_objection(document);
  if (objection)
    return objection;
  if (!to_library && !ltn_document_path(document))
    return g_strdup(_("Save this flow first, or keep the sub-flow in your library"));
  g_auto(Group) group = make_group(document);
  for (; *exposed; exposed++)
    g_free(publish(group.flow, *exposed));
  g_autofree char *id = ltn_flow_new_id(ltn_document_flow(document), name);
  g_autoptr(LtnEdit) passed_on = pass_on_exposed(&group, id);
  g_autofree char *folder = to_library ? NULL : ltn_path_folder(ltn_document_path(document));
  if ((objection = write_sub_flow(document, group.flow, folder, name)))
    return objection;
  g_autofree char *type = type_of_sub_flow(document, name, to_library);
  replace_cards(document, &group, ltn_node_new(id, type), g_steal_pointer(&passed_on));
  if (to_library)
    ltn_document_reload_catalog(document);
  return NULL;
}

void ltn_command_expose(LtnDocument *document, const char *id, const char *const *exposed) {
  JsonNode *before = ltn_flow_get(ltn_document_flow(document), "expose", NULL);
  g_autoptr(LtnFlow) scratch = ltn_flow_new(NULL);
  g_autoptr(GPtrArray) names = ltn_json_names(before);
  g_autofree char *prefix = g_strconcat(id, ".", NULL);
  for (guint i = 0; i < names->len; i++) {
    JsonNode *value = ltn_json_member(before, names->pdata[i]);
    const char *reference = ltn_json_string(value) ?: "";
    if (!g_str_has_prefix(reference, prefix) || g_strv_contains(exposed, reference))
      ltn_flow_set(scratch, "expose", names->pdata[i], ltn_json_copy(value));
  }
  for (; *exposed; exposed++)
    g_free(publish(scratch, *exposed));
  JsonNode *after = ltn_flow_get(scratch, "expose", NULL);
  if (!ltn_json_equal(before, after))
    ltn_document_apply(document, ltn_edit_set(NULL, "expose", NULL, ltn_json_copy(after)), NULL);
}

char *ltn_command_find_sub_flow(LtnDocument *document, const LtnCard *card) {
  const char *type = ltn_node_type(card->vertex->node) ?: "";
  g_autofree char *path = NULL;
  if (strchr(type, '/')) {
    path = ltn_flow_resolve(ltn_document_flow(document), type);
  } else if (g_str_has_prefix(type, "user:")) {
    g_autoptr(GPtrArray) entries = ltn_catalog_scan_user();
    const LtnCatalogEntry *entry = ltn_catalog_find(entries, type);
    path = entry ? g_strdup(entry->file) : NULL;
  }
  return path && ltn_is_flow_name(path) ? g_canonicalize_filename(path, NULL) : NULL;
}

char *ltn_command_save_to_library(LtnDocument *document, const char *path, const char *name) {
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnFlow) flow = ltn_flow_load(path, &error);
  char *objection =
      flow ? write_sub_flow(document, flow, NULL, name) : g_utf8_make_valid(error->message, -1);
  ltn_document_reload_catalog(document);
  return objection;
}
