/* Turns the types that nodes name into units, and keeps them while their files stay the same. */
#include "ltn-library-private.h"

#include "ltn-builtins.h"
#include "ltn-catalog.h"
#include "ltn-limits.h"
#include "ltn-text.h"
#include "ltn-unpack.h"

struct LtnLibrary {
  GHashTable *definitions; /* By the identity of their file. */
  GHashTable *by_unit;     /* Those that were used in this round. */
  GHashTable *holders;     /* For each LtnEmbedded of this round, the path of its flow. */
  GPtrArray *user_entries; /* Scanned when first needed in a round. */
  /* Each public call is a round, in which a file is looked at once however many nodes name it. */
  guint round;
  guint depth;
  const LtnFlow *bound; /* While it is being bound; its unsaved texts count. */
  GHashTable *by_node;  /* The shader of each of its nodes, broken or not. */
  LtnDefinition *last;  /* The one that was asked for last. */
};

static LtnUnit *describe_node(const LtnFlow *flow, const LtnNode *node, gpointer data,
                              GError **error);

LtnLibrary *ltn_library_new(void) {
  LtnLibrary *library = g_new0(LtnLibrary, 1);
  library->definitions =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)ltn_definition_free);
  library->by_unit = g_hash_table_new(NULL, NULL);
  library->holders = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  library->by_node = g_hash_table_new(NULL, NULL);
  return library;
}

static void start_round(LtnLibrary *library) {
  library->round++;
  g_hash_table_remove_all(library->by_unit);
  g_hash_table_remove_all(library->holders);
  g_hash_table_remove_all(library->by_node);
  g_clear_pointer(&library->user_entries, g_ptr_array_unref);
}

void ltn_library_free(LtnLibrary *library) {
  g_clear_pointer(&library->user_entries, g_ptr_array_unref);
  g_hash_table_unref(library->by_unit);
  g_hash_table_unref(library->holders);
  g_hash_table_unref(library->by_node);
  g_hash_table_unref(library->definitions);
  g_free(library);
}

static const GPtrArray *user_entries(LtnLibrary *library) {
  if (!library->user_entries)
    library->user_entries = ltn_catalog_scan_user();
  return library->user_entries;
}

LtnParamUse ltn_library_follow_param(LtnLibrary *library, LtnParamUse use) {
  while (ltn_vertex_is(use.vertex, LTN_UNIT_FLOW)) {
    const LtnGraph *graph = ltn_library_definition(library, use.vertex->settings.unit)->graph;
    const LtnExposed *exposed = &g_array_index(graph->exposed, LtnExposed, use.param);
    use = (LtnParamUse){graph->flow, exposed->vertex, exposed->param};
  }
  return use;
}

static gboolean unpack_media(LtnLibrary *library, const LtnFlow *flow, const LtnVertex *vertex,
                             GError **error) {
  const LtnUnit *unit = vertex->settings.unit;
  for (guint i = 0; unit && i < unit->params->len; i++) {
    const char *name = ltn_embedded_name(flow->embedded, vertex->settings.values[i].text);
    if (!name || ltn_unit_param(unit, i)->type != LTN_PARAM_PATH)
      continue;
    if (ltn_vertex_is(ltn_library_follow_param(library, (LtnParamUse){flow, vertex, i}).vertex,
                      LTN_UNIT_SINK))
      return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                      "a sink cannot write to an embedded file");
    if (!ltn_unpack(flow->embedded, name, error))
      return FALSE;
  }
  return TRUE;
}

static LtnGraph *bind_flow(LtnLibrary *library, const LtnFlow *flow, LtnProblems *problems) {
  LtnGraph *graph = ltn_graph_new(flow, describe_node, library, problems);
  for (guint i = 0; flow->embedded && i < graph->vertices->len; i++) {
    const LtnVertex *vertex = ltn_graph_vertex(graph, i);
    g_autoptr(GError) error = NULL;
    unpack_media(library, flow, vertex, &error);
    ltn_error_locate(&error, ltn_flow_place(flow, vertex->node));
    ltn_problems_take(problems, &error);
  }
  return graph;
}

static void load_flow(LtnLibrary *library, LtnDefinition *definition) {
  if (!ltn_definition_read_flow(definition))
    return;
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  definition->loading = TRUE;
  library->depth++;
  definition->graph = bind_flow(library, definition->flow, problems);
  library->depth--;
  definition->loading = FALSE;
  if (problems->len > 0)
    definition->error = g_ptr_array_steal_index(problems, 0);
  else
    ltn_definition_describe_flow(definition);
}

static LtnDefinition *definition_of(LtnLibrary *library, const char *file, LtnOrigin origin) {
  g_autofree char *identity =
      origin.embedded ? g_strconcat("//", file, "//", origin.name, NULL) : ltn_path_identity(file);
  LtnDefinition *definition = g_hash_table_lookup(library->definitions, identity);
  if (definition)
    return definition;
  definition = ltn_definition_new(file);
  g_hash_table_insert(library->definitions, g_steal_pointer(&identity), definition);
  return definition;
}

/* A sub-flow is read in every round, since its unit depends on those inside it. */
static void refresh(LtnLibrary *library, LtnDefinition *definition, LtnOrigin origin) {
  gboolean is_flow = !origin.source && ltn_is_flow_name(definition->file);
  if (definition->checked != library->round &&
      (is_flow || !ltn_definition_is_current(definition, origin, library->bound))) {
    ltn_definition_reset(definition, origin);
    if (is_flow)
      load_flow(library, definition);
    else
      ltn_definition_load_shader(definition, origin.source, library->bound);
  }
  definition->checked = library->round;
}

static LtnUnit *describe_file(LtnLibrary *library, const char *file, LtnOrigin origin,
                              GError **error) {
  LtnDefinition *definition = definition_of(library, file, origin);
  if (definition->loading) {
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE, "%s is used inside itself", file);
    return NULL;
  }
  if (library->depth > LTN_MAX_FLOW_DEPTH) {
    ltn_set_error(error, LTN_ERROR_LIMIT, LTN_NOWHERE, "sub-flows are nested more than %d deep",
                  LTN_MAX_FLOW_DEPTH);
    return NULL;
  }
  refresh(library, definition, origin);
  library->last = definition;
  if (!definition->unit) {
    g_propagate_error(error, g_error_copy(definition->error));
    return NULL;
  }
  g_hash_table_insert(library->by_unit, definition->unit, definition);
  return ltn_unit_ref(definition->unit);
}

static void refuse_type(LtnLibrary *library, const LtnFlow *flow, const char *type,
                        GError **error) {
  g_autofree char *beside = flow ? ltn_flow_resolve(flow, type) : g_strdup(type);
  if (g_file_test(beside, G_FILE_TEST_IS_REGULAR)) {
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                  "unknown type '%s'; for the file of that name, write './%s'", type, type);
    return;
  }
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (const char *const *name = ltn_builtin_names(); *name; name++)
    g_ptr_array_add(names, (gpointer)*name);
  const GPtrArray *lists[] = {ltn_catalog_builtin(), user_entries(library)};
  for (guint list = 0; list < G_N_ELEMENTS(lists); list++)
    for (guint i = 0; i < lists[list]->len; i++)
      g_ptr_array_add(names, ((LtnCatalogEntry *)lists[list]->pdata[i])->type);
  g_autofree char *hint = ltn_text_suggest(type, names);
  ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE, "unknown type '%s'%s", type,
                hint[0] ? hint : "; `lateen units` lists the types");
}

static LtnUnit *describe_embedded(LtnLibrary *library, const LtnFlow *flow, const char *name,
                                  GError **error) {
  if (!g_hash_table_contains(library->holders, flow->embedded))
    g_hash_table_insert(library->holders, flow->embedded, g_strdup(flow->path ?: ""));
  const char *holder = g_hash_table_lookup(library->holders, flow->embedded);
  gboolean is_flow = ltn_is_flow_name(name);
  g_autofree char *file = g_strconcat(holder, is_flow ? "#" : "#/", name, NULL);
  if (is_flow)
    g_strdelimit(file + strlen(holder), "/", ':');
  return describe_file(library, file, (LtnOrigin){NULL, flow->embedded, name}, error);
}

static LtnUnit *describe_type(LtnLibrary *library, const LtnFlow *flow, const char *type,
                              GError **error) {
  if (ltn_builtin_unit(type))
    return ltn_unit_ref(ltn_builtin_unit(type));
  if (flow && ltn_embedded_name(flow->embedded, type))
    return describe_embedded(library, flow, ltn_embedded_name(flow->embedded, type), error);
  if (strchr(type, '/')) {
    g_autofree char *file = flow ? ltn_flow_resolve(flow, type) : g_strdup(type);
    return describe_file(library, file, (LtnOrigin){0}, error);
  }
  const LtnCatalogEntry *entry = ltn_catalog_find(
      g_str_has_prefix(type, "user:") ? user_entries(library) : ltn_catalog_builtin(), type);
  if (!entry && error)
    refuse_type(library, flow, type, error);
  return entry ? describe_file(library, entry->file, (LtnOrigin){0}, error) : NULL;
}

static LtnUnit *describe_node(const LtnFlow *flow, const LtnNode *node, gpointer data,
                              GError **error) {
  const char *source = ltn_json_string(ltn_node_get(node, "source", NULL));
  g_autofree char *name = source ? g_strconcat(flow->path ?: "", "#", node->id, NULL) : NULL;
  LtnLibrary *library = data;
  library->last = NULL;
  LtnUnit *unit = source ? describe_file(library, name, (LtnOrigin){source}, error)
                         : describe_type(library, flow, ltn_node_type(node), error);
  if (flow == library->bound && library->last)
    g_hash_table_insert(library->by_node, (gpointer)node, library->last);
  if (unit || !error)
    return unit;
  /* A line of a shader is place enough. Anything else is told as a fault of this node. */
  LtnPlace place = ltn_error_place(*error);
  if (place.node || place.line == 0) {
    g_autoptr(GError) inner = g_steal_pointer(error);
    ltn_set_error(error, inner->code, LTN_NOWHERE, "%s", inner->message);
  }
  return NULL;
}

LtnUnit *ltn_library_describe(LtnLibrary *library, const LtnFlow *flow, const char *type,
                              GError **error) {
  start_round(library);
  return describe_type(library, flow, type, error);
}

LtnUnit *ltn_library_describe_op(LtnLibrary *library, const LtnFlow *flow, const char *op,
                                 GError **error) {
  g_autoptr(GError) cause = NULL;
  g_autoptr(LtnUnit) unit = describe_type(library, flow, op, &cause);
  if (cause && ltn_error_place(cause).line > 0)
    g_propagate_error(error, g_steal_pointer(&cause));
  else if (cause)
    ltn_set_error(error, cause->code, LTN_NOWHERE,
                  "its op must be sum, mean, min, max or a unit: %s", cause->message);
  else if ((unit->kind != LTN_UNIT_SHADER && unit->kind != LTN_UNIT_FLOW) ||
           ltn_unit_count_wired(unit) != 2 || unit->outputs->len == 0)
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                  "its op, %s, must be a unit with two inputs and an output", op);
  else
    return g_steal_pointer(&unit);
  return NULL;
}

LtnGraph *ltn_library_bind(LtnLibrary *library, const LtnFlow *flow, LtnProblems *problems) {
  start_round(library);
  library->bound = flow;
  LtnGraph *graph = bind_flow(library, flow, problems);
  library->bound = NULL;
  return graph;
}

LtnShaderTexts ltn_library_texts(LtnLibrary *library, const LtnNode *node) {
  const LtnDefinition *definition = g_hash_table_lookup(library->by_node, node);
  if (!definition || !g_hash_table_contains(definition->texts, definition->file))
    return (LtnShaderTexts){0};
  return (LtnShaderTexts){definition->file, definition->texts, definition->in_place};
}

static void add_file(gpointer name, gpointer stamp, gpointer files) {
  g_ptr_array_add(files, name);
}

GPtrArray *ltn_library_files(LtnLibrary *library) {
  GPtrArray *files = g_ptr_array_new();
  GHashTableIter definitions;
  gpointer value;
  g_hash_table_iter_init(&definitions, library->definitions);
  while (g_hash_table_iter_next(&definitions, NULL, &value)) {
    const LtnDefinition *definition = value;
    if (definition->checked != library->round || definition->embedded)
      continue;
    if (!definition->in_place)
      g_ptr_array_add(files, definition->file);
    g_hash_table_foreach(definition->stamps, add_file, files);
  }
  return files;
}

const LtnDefinition *ltn_library_definition(LtnLibrary *library, const LtnUnit *unit) {
  return g_hash_table_lookup(library->by_unit, unit);
}

const LtnDefinition *ltn_library_builtin_file(LtnLibrary *library, const char *file) {
  LtnDefinition *definition = definition_of(library, file, (LtnOrigin){0});
  refresh(library, definition, (LtnOrigin){0});
  g_assert_no_error(definition->error);
  return definition;
}

static void free_listing(gpointer data) {
  LtnListing *listing = data;
  g_free(listing->type);
  g_free(listing->family);
  g_clear_pointer(&listing->unit, ltn_unit_unref);
  g_clear_error(&listing->error);
  g_free(listing);
}

static void add_listing(LtnLibrary *library, GPtrArray *listings, const char *type,
                        const char *family) {
  LtnListing *listing = g_new0(LtnListing, 1);
  listing->type = g_strdup(type);
  listing->family = g_strdup(family);
  listing->unit = describe_type(library, NULL, type, &listing->error);
  g_ptr_array_add(listings, listing);
}

static int compare_listings(gconstpointer a, gconstpointer b) {
  const LtnListing *first = *(LtnListing *const *)a, *second = *(LtnListing *const *)b;
  return strcmp(first->family, second->family) ?: strcmp(first->type, second->type);
}

GPtrArray *ltn_library_list(LtnLibrary *library) {
  start_round(library);
  GPtrArray *listings = g_ptr_array_new_with_free_func(free_listing);
  for (const char *const *name = ltn_builtin_names(); *name; name++) {
    LtnUnitKind kind = ltn_builtin_unit(*name)->kind;
    gboolean is_io = kind == LTN_UNIT_SOURCE || kind == LTN_UNIT_SINK || kind == LTN_UNIT_VIEWER;
    add_listing(library, listings, *name, is_io ? "io" : "flow");
  }
  const GPtrArray *lists[] = {ltn_catalog_builtin(), user_entries(library)};
  for (guint list = 0; list < G_N_ELEMENTS(lists); list++) {
    for (guint i = 0; i < lists[list]->len; i++) {
      const LtnCatalogEntry *entry = lists[list]->pdata[i];
      add_listing(library, listings, entry->type, entry->family);
    }
  }
  g_ptr_array_sort(listings, compare_listings);
  return listings;
}
