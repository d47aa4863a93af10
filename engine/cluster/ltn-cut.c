/* Writes the flow of a stage. */
#include "ltn-cut.h"

#include "ltn-stages.h"

#define BYTES_FILE "<lateen>/cut.fs"

/* Bytes are filtered less exactly than floats, so a wire of bytes must become a texture of bytes
 * again for its readers to see what they would have seen. */
static const char bytes_shader[] =
    "/*{\"ISFVSN\": \"2\", \"INPUTS\": [{\"NAME\": \"inputImage\", \"TYPE\": \"image\"}]}*/\n"
    "void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage); }\n";

gboolean ltn_cut_crosses(const LtnCutting *cutting, LtnLink link, int stage) {
  int from = link.vertex ? cutting->stages[link.vertex->index] : LTN_NO_STAGE;
  return from != LTN_NO_STAGE && from != stage;
}

static char *id_of(LtnLink link) {
  return g_strdup_printf("%s/~cut%u", link.vertex->node->id, link.output);
}

static gboolean holds_bytes(const LtnScene *scene, LtnLink link) {
  const LtnVertex *giver = ltn_scene_follow(link).vertex;
  LtnWire wire = ltn_scene_wire(scene, link);
  return giver && ltn_vertex_is(giver, LTN_UNIT_SHADER) && wire.number == LTN_NUMBER_FLOAT &&
         wire.channels == 4 && wire.length == 0 &&
         (giver->precision ?: scene->graph->precision) == LTN_PRECISION_BYTE;
}

void ltn_cut_add(const LtnCutting *cutting, LtnLink link, GArray *parcels) {
  g_autofree char *id = id_of(link);
  if (ltn_parcels_find(parcels, id))
    return;
  const LtnVertex *giver = ltn_scene_follow(link).vertex ?: link.vertex;
  const LtnVertex *filler = cutting->whole->facts[giver->index].filler;
  LtnWire wire = ltn_scene_wire(cutting->whole, link);
  gboolean bytes = holds_bytes(cutting->whole, link);
  LtnParcel *parcel = ltn_parcels_add(parcels, id);
  parcel->format = ltn_format_packed(wire.size, wire.channels, bytes ? 8 : 32);
  parcel->format.array = !bytes;
  parcel->format.transfer = wire.origin.transfer;
  parcel->format.number = wire.number;
  parcel->format.length = wire.length;
  parcel->param = filler ? g_strdup(filler->node->id) : NULL;
}

LtnFrame *ltn_cut_pass(const LtnParcel *cut, LtnFrame *frame, const GArray *frames) {
  const LtnParcel *filler = cut->param ? ltn_parcels_find(frames, cut->param) : NULL;
  if (!filler || !filler->frame || filler->frame->format.filled == 0)
    return ltn_frame_ref(frame);
  LtnFrame *part =
      ltn_frame_wrap(&frame->format, ltn_frame_ref(frame), (GDestroyNotify)ltn_frame_unref);
  part->format.filled =
      ltn_scene_filled(&filler->frame->format, frame->format.size, cut->format.length);
  part->planes[0] = frame->planes[0];
  part->strides[0] = frame->strides[0];
  return part;
}

static LtnNode *add_node(LtnFlow *flow, const char *id, const char *type, const char *input) {
  LtnNode *node = ltn_node_new(id, type);
  if (input)
    ltn_node_set(node, "inputs", "in", ltn_json_new_string(input));
  ltn_flow_insert(flow, -1, node);
  return node;
}

static void add_exit(LtnFlow *flow, LtnLink link) {
  g_autofree char *id = id_of(link);
  g_autofree char *wire =
      g_strconcat(link.vertex->node->id, ".",
                  ltn_unit_output(link.vertex->settings.unit, link.output)->name, NULL);
  if (!ltn_flow_find(flow, id))
    add_node(flow, id, "viewer", wire);
}

/* Gives the id of the node that stands for @link. */
static char *add_entry(const LtnCutting *cutting, LtnFlow *flow, LtnLink link, GArray *formats) {
  g_autofree char *id = id_of(link);
  gboolean bytes = holds_bytes(cutting->whole, link);
  char *last = g_strconcat(id, bytes ? "/~bytes" : "", NULL);
  if (ltn_flow_find(flow, id))
    return last;
  ltn_cut_add(cutting, link, formats);
  ltn_node_set(add_node(flow, id, "file-source", NULL), "params", "color",
               ltn_json_new_string("keep"));
  if (bytes) {
    ltn_flow_set(flow, "files", BYTES_FILE, ltn_json_new_string(bytes_shader));
    ltn_node_set(add_node(flow, last, LTN_CLOSED_TYPE_PREFIX BYTES_FILE, id), "precision", NULL,
                 ltn_json_new_string(ltn_precision_name(LTN_PRECISION_BYTE)));
  }
  return last;
}

static void add_source(const LtnCutting *cutting, LtnFlow *flow, const LtnVertex *source,
                       GArray *formats) {
  if (ltn_flow_find(flow, source->node->id))
    return;
  LtnNode *node = ltn_node_copy(source->node);
  if (ltn_scene_has_automatic_chroma(cutting->whole, source, cutting->nearest))
    ltn_node_set(node, "params", "chroma", ltn_json_new_string("nearest"));
  ltn_flow_insert(flow, -1, node);
  if (ltn_vertex_is(source, LTN_UNIT_SOURCE))
    ltn_parcels_add(formats, node->id)->format = cutting->whole->facts[source->index].format;
}

static void add_member(const LtnCutting *cutting, LtnFlow *flow, const LtnVertex *vertex,
                       GArray *formats) {
  LtnNode *node = ltn_node_copy(vertex->node);
  ltn_flow_insert(flow, -1, node);
  for (guint i = 0; i < ltn_vertex_count_inputs(vertex); i++) {
    LtnLink link = vertex->inputs[i];
    if (ltn_cut_crosses(cutting, link, cutting->stages[vertex->index])) {
      g_autofree char *entry = add_entry(cutting, flow, link, formats);
      if (i == 0)
        ltn_node_set(node, "inputs", "in", NULL);
      ltn_node_set(node, "inputs", ltn_unit_input(vertex->settings.unit, i)->name,
                   ltn_json_new_string(entry));
    } else if (link.vertex && cutting->stages[link.vertex->index] == LTN_NO_STAGE) {
      add_source(cutting, flow, link.vertex, formats);
    }
  }
}

LtnRequest *ltn_cut_load(const LtnCutting *cutting, int stage, const LtnRequest *whole) {
  const LtnGraph *graph = cutting->whole->graph;
  g_autoptr(LtnFlow) flow = ltn_flow_new(NULL);
  flow->closed = TRUE;
  json_node_unref(flow->keys);
  flow->keys = ltn_json_copy(graph->flow->keys);
  ltn_flow_set(flow, "clock", NULL, NULL);
  g_autofree gboolean *needed = ltn_stages_needed(graph);
  LtnRequest *load = ltn_request_copy(whole);
  g_array_set_size(load->inputs, 0);
  for (guint v = 0; v < graph->vertices->len; v++) {
    const LtnVertex *vertex = ltn_graph_vertex(graph, v);
    if (!needed[v])
      continue;
    if (cutting->stages[v] == stage)
      add_member(cutting, flow, vertex, load->inputs);
    for (guint i = 0; cutting->stages[v] > stage && i < ltn_vertex_count_inputs(vertex); i++)
      if (vertex->inputs[i].vertex && cutting->stages[vertex->inputs[i].vertex->index] == stage)
        add_exit(flow, vertex->inputs[i]);
  }
  g_free(load->text);
  load->text = ltn_flow_to_text(flow);
  return load;
}
