/* LateenFlow: a flow, its options, and the run that it may be in. */
#include "ltn-api-run.h"

#include "ltn-builtins.h"
#include "ltn-chain.h"
#include "ltn-memory.h"
#include "ltn-override.h"

struct _LateenFlow {
  GObject parent;
  LtnLibrary *library;
  LtnFlow *flow;
  LtnApiOptions options;
  GHashTable *ports; /* By node: an output's LtnFormat, or NULL for an input. */
  LtnApiRun *run;
  gboolean emitting;
};

G_DEFINE_FINAL_TYPE(LateenFlow, lateen_flow, G_TYPE_OBJECT)

static guint progress_signal, warning_signal;

static void lateen_flow_finalize(GObject *object) {
  LateenFlow *self = LATEEN_FLOW(object);
  g_clear_pointer(&self->run, ltn_api_run_free);
  g_hash_table_unref(self->ports);
  ltn_api_options_clear(&self->options);
  ltn_flow_free(self->flow);
  ltn_library_free(self->library);
  G_OBJECT_CLASS(lateen_flow_parent_class)->finalize(object);
}

static void lateen_flow_class_init(LateenFlowClass *class) {
  G_OBJECT_CLASS(class)->finalize = lateen_flow_finalize;
  progress_signal = g_signal_new("progress", LATEEN_TYPE_FLOW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 2, G_TYPE_INT64, G_TYPE_INT64);
  warning_signal = g_signal_new("warning", LATEEN_TYPE_FLOW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void lateen_flow_init(LateenFlow *self) {
  self->library = ltn_library_new();
  self->flow = ltn_flow_new(NULL);
  self->options.end = -1;
  self->ports = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

/* Goes on with @flow, which it takes, if that is valid and a run can follow it. */
static gboolean adopt(LateenFlow *self, LtnFlow *flow, GError **error) {
  g_autoptr(LtnFlow) next = flow;
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(LtnClosure) closure = ltn_closure_new(self->library, next, problems);
  if (!ltn_api_report(problems, error))
    return FALSE;
  if (self->run && !ltn_api_run_update(self->run, g_steal_pointer(&closure)))
    return ltn_api_fail(error, LATEEN_ERROR_STATE,
                        "during a run, only what could have keyframes may change");
  ltn_flow_free(self->flow);
  self->flow = g_steal_pointer(&next);
  return TRUE;
}

static LateenFlow *load(LtnFlow *(*read)(LtnLibrary *, const char *, gboolean, GError **),
                        const char *text, GError **error) {
  g_return_val_if_fail(text, NULL);
  g_autoptr(LateenFlow) self = g_object_new(LATEEN_TYPE_FLOW, NULL);
  g_autoptr(GError) fault = NULL;
  LtnFlow *flow = read(self->library, text, FALSE, &fault);
  return ltn_api_pass(fault, error) && adopt(self, flow, error) ? g_steal_pointer(&self) : NULL;
}

static LtnFlow *parse_text(LtnLibrary *library, const char *text, gboolean has_input,
                           GError **error) {
  return ltn_flow_parse(text, NULL, error);
}

LateenFlow *lateen_flow_new_from_file(const char *path, GError **error) {
  return load(ltn_chain_open, path, error);
}

LateenFlow *lateen_flow_new_from_text(const char *text, GError **error) {
  return load(parse_text, text, error);
}

LateenFlow *lateen_flow_new_from_chain(const char *chain, GError **error) {
  return load(ltn_chain_parse, chain, error);
}

static gboolean override(LtnLibrary *library, LtnFlow *flow, const char *name, const char *value,
                         GError **error) {
  if (g_strv_contains((const char *const[]){"size", "rate", "precision", NULL}, name))
    return ltn_override_key(flow, name, value, error);
  const char *param = NULL;
  g_autofree char *id = ltn_split_reference(name, &param);
  if (!param)
    return ltn_wrong_call(error, "expected NODE.PARAM, size, rate or precision, not '%s'", name);
  g_autoptr(LtnProblems) later = ltn_problems_new();
  g_autoptr(LtnGraph) graph = ltn_library_bind(library, flow, later);
  return ltn_override_param(flow, graph, id, param, value, error);
}

gboolean lateen_flow_set(LateenFlow *flow, const char *name, const char *value, GError **error) {
  g_return_val_if_fail(LATEEN_IS_FLOW(flow) && name && value, FALSE);
  g_autoptr(LtnFlow) next = ltn_flow_copy(flow->flow);
  g_autoptr(GError) fault = NULL;
  override(flow->library, next, name, value, &fault);
  return ltn_api_pass(fault, error) && adopt(flow, g_steal_pointer(&next), error);
}

void lateen_flow_set_device(LateenFlow *flow, const char *device) {
  g_return_if_fail(LATEEN_IS_FLOW(flow));
  g_free(flow->options.device);
  flow->options.device = g_strdup(device);
}

void lateen_flow_set_servers(LateenFlow *flow, const char *const *servers) {
  g_return_if_fail(LATEEN_IS_FLOW(flow));
  g_strfreev(flow->options.servers);
  flow->options.servers = servers && *servers ? g_strdupv((char **)servers) : NULL;
}

gboolean lateen_flow_set_range(LateenFlow *flow, gint64 first, gint64 end, GError **error) {
  g_return_val_if_fail(LATEEN_IS_FLOW(flow), FALSE);
  if (first < 0 || first > G_MAXINT || (end != -1 && end <= first))
    return ltn_api_fail(error, LATEEN_ERROR_INVALID,
                        "a range has a first frame from 0 to %d, and an end after it or of -1",
                        G_MAXINT);
  flow->options.first = first;
  flow->options.end = end;
  return TRUE;
}

static gboolean check_idle(const LateenFlow *self, GError **error) {
  return !self->run || ltn_api_fail(error, LATEEN_ERROR_STATE, "the flow is running");
}

static gboolean check_running(const LateenFlow *self, GError **error) {
  if (self->emitting)
    return ltn_api_fail(error, LATEEN_ERROR_STATE, "a handler may not push, pull or finish");
  return self->run || ltn_api_fail(error, LATEEN_ERROR_STATE, "the flow is not running");
}

static gboolean make_source(LtnNode *node, GError **error) {
  if (!ltn_override_can_stand_in(node))
    return ltn_fail(error, LTN_ERROR_INVALID, (LtnPlace){.node = node->id},
                    "only a source or a generator can be an input");
  ltn_override_stand_in(node);
  return TRUE;
}

/* A sink's parameters are those of its file. */
static gboolean make_sink(LtnNode *node, GError **error) {
  const LtnUnit *unit = ltn_builtin_unit(ltn_node_type(node));
  if (!unit || (unit->kind != LTN_UNIT_SINK && unit->kind != LTN_UNIT_VIEWER))
    return ltn_fail(error, LTN_ERROR_INVALID, (LtnPlace){.node = node->id},
                    "only a sink or a viewer can be an output");
  ltn_node_set(node, "type", NULL, ltn_json_new_string("file-sink"));
  ltn_node_set(node, "params", NULL, NULL);
  return TRUE;
}

static gboolean add_port(LateenFlow *self, const char *id, const LtnFormat *format,
                         GError **error) {
  g_autoptr(LtnFlow) next = ltn_flow_copy(self->flow);
  g_autoptr(GError) fault = NULL;
  g_autofree char *path = g_strconcat(LTN_MEMORY_SCHEME, id, NULL);
  LtnNode *node = ltn_flow_require(next, id, &fault);
  if (node && (format ? make_sink : make_source)(node, &fault))
    ltn_node_set(node, "params", "path", ltn_json_new_string(path));
  if (!ltn_api_pass(fault, error) || !adopt(self, g_steal_pointer(&next), error))
    return FALSE;
  g_hash_table_insert(self->ports, g_strdup(id), g_memdup2(format, sizeof *format));
  return TRUE;
}

gboolean lateen_flow_add_input(LateenFlow *flow, const char *node, GError **error) {
  g_return_val_if_fail(LATEEN_IS_FLOW(flow) && node, FALSE);
  return check_idle(flow, error) && add_port(flow, node, NULL, error);
}

gboolean lateen_flow_add_output(LateenFlow *flow, const char *node, int channels,
                                LateenSample sample, GError **error) {
  g_return_val_if_fail(LATEEN_IS_FLOW(flow) && node, FALSE);
  LtnFormat format = {0};
  return check_idle(flow, error) && ltn_api_choose_format(&format, channels, sample, error) &&
         add_port(flow, node, &format, error);
}

static void emit_progress(gint64 done, gint64 total, gpointer data) {
  LateenFlow *self = data;
  self->emitting = TRUE;
  g_signal_emit(self, progress_signal, 0, done, total);
  self->emitting = FALSE;
}

static void emit_warning(const char *message, gpointer data) {
  LateenFlow *self = data;
  self->emitting = TRUE;
  g_signal_emit(self, warning_signal, 0, message);
  self->emitting = FALSE;
}

static void open_ports(const LateenFlow *self, LtnExchange *exchange) {
  for (guint i = 0; i < self->flow->nodes->len; i++) {
    const LtnNode *node = ltn_flow_node(self->flow, i);
    gpointer format = NULL;
    if (g_hash_table_lookup_extended(self->ports, node->id, NULL, &format) &&
        ltn_path_is_memory(ltn_json_string(ltn_node_get(node, "params", "path"))))
      ltn_exchange_add_port(exchange, node->id, format);
  }
}

gboolean lateen_flow_start(LateenFlow *flow, GCancellable *cancellable, GError **error) {
  g_return_val_if_fail(LATEEN_IS_FLOW(flow), FALSE);
  if (!check_idle(flow, error))
    return FALSE;
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  LtnClosure *closure = ltn_closure_new(flow->library, flow->flow, problems);
  if (!closure)
    return ltn_api_report(problems, error);
  flow->run = ltn_api_run_new(closure, &flow->options,
                              (LtnAudience){emit_progress, emit_warning, flow}, cancellable);
  open_ports(flow, ltn_api_run_exchange(flow->run));
  ltn_api_run_begin(flow->run);
  return TRUE;
}

gboolean lateen_flow_push(LateenFlow *flow, const char *node, LateenFrame *frame, GError **error) {
  g_return_val_if_fail(LATEEN_IS_FLOW(flow) && node && (!frame || LATEEN_IS_FRAME(frame)), FALSE);
  return check_running(flow, error) &&
         ltn_exchange_push(ltn_api_run_exchange(flow->run), node, frame, error);
}

LateenFrame *lateen_flow_pull(LateenFlow *flow, const char *node, GError **error) {
  g_return_val_if_fail(LATEEN_IS_FLOW(flow) && node, NULL);
  return check_running(flow, error)
             ? ltn_exchange_pull(ltn_api_run_exchange(flow->run), node, error)
             : NULL;
}

gboolean lateen_flow_finish(LateenFlow *flow, GError **error) {
  g_return_val_if_fail(LATEEN_IS_FLOW(flow), FALSE);
  if (!check_running(flow, error))
    return FALSE;
  gboolean whole = ltn_exchange_drain(ltn_api_run_exchange(flow->run), error);
  g_clear_pointer(&flow->run, ltn_api_run_free);
  return whole;
}

gboolean lateen_flow_run(LateenFlow *flow, GCancellable *cancellable, GError **error) {
  return lateen_flow_start(flow, cancellable, error) && lateen_flow_finish(flow, error);
}
