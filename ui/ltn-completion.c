/* A provider that offers every name once, and then filters them by what has been typed. */
#include "ltn-completion.h"

enum {
  /* Unless it is asked for, completion waits for so many letters. */
  FEWEST_LETTERS = 2,
};

/* Each group is a hint, and then names. A name may be followed by its arguments. */
static const char *const groups[][2] = {
    {"vec4", "IMG_THIS_PIXEL(image) IMG_THIS_NORM_PIXEL(image) IMG_PIXEL(image,xy) "
             "IMG_NORM_PIXEL(image,uv) gl_FragColor gl_FragCoord DATE iDate iMouse "
             "texture(image,uv) texelFetch(image,xy,level)"},
    {"vec2", "IMG_SIZE(image) RENDERSIZE isf_FragNormCoord"},
    {"vec3", "iResolution cross(a,b)"},
    {"float", "TIME TIMEDELTA iTime iTimeDelta length(v) distance(a,b) dot(a,b)"},
    {"int", "FRAMEINDEX PASSINDEX iFrame"},
    {"image", "iChannel0 iChannel1 iChannel2 iChannel3"},
    {"", "atan(y,x) ceil(x) clamp(x,low,high) degrees(x) floor(x) fract(x) fwidth(x) inverse(m) "
         "mix(a,b,t) mod(x,y) normalize(v) pow(x,y) radians(x) reflect(v,normal) round(x) sign(x) "
         "smoothstep(low,high,x) sqrt(x) step(edge,x) transpose(m)"},
    {"ISF", "DESCRIPTION INPUTS IMPORTED PASSES NAME LABEL TYPE DEFAULT MIN MAX VALUES LABELS PATH "
            "TARGET WIDTH HEIGHT PERSISTENT FLOAT X_OUTPUTS CHANNELS X_SIZE X_FILTER X_WRAP X_UNIT "
            "point2D audioFFT"},
};

#define LTN_TYPE_PROPOSAL (ltn_proposal_get_type())
G_DECLARE_FINAL_TYPE(LtnProposal, ltn_proposal, LTN, PROPOSAL, GObject)

struct _LtnProposal {
  GObject parent_instance;
  char *name, *arguments;
  const char *hint;
};

G_DEFINE_FINAL_TYPE_WITH_CODE(LtnProposal, ltn_proposal, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(GTK_SOURCE_TYPE_COMPLETION_PROPOSAL, NULL))

static void finalize_proposal(GObject *object) {
  g_free(LTN_PROPOSAL(object)->name);
  g_free(LTN_PROPOSAL(object)->arguments);
  G_OBJECT_CLASS(ltn_proposal_parent_class)->finalize(object);
}

static void ltn_proposal_class_init(LtnProposalClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize_proposal;
}

static void ltn_proposal_init(LtnProposal *self) {
}

#define LTN_TYPE_COMPLETION (ltn_completion_get_type())
G_DECLARE_FINAL_TYPE(LtnCompletion, ltn_completion, LTN, COMPLETION, GObject)

struct _LtnCompletion {
  GObject parent_instance;
};

static void offer(GListStore *store, GHashTable *seen, const char *word, const char *hint) {
  gsize length = strcspn(word, "(");
  if (!g_hash_table_add(seen, g_strndup(word, length)))
    return;
  g_autoptr(LtnProposal) proposal = g_object_new(LTN_TYPE_PROPOSAL, NULL);
  g_auto(GStrv) arguments = g_strsplit(word + length, ",", -1);
  proposal->name = g_strndup(word, length);
  proposal->arguments = g_strjoinv(", ", arguments);
  proposal->hint = hint;
  g_list_store_append(store, proposal);
}

static GListModel *list_names(GtkTextBuffer *buffer, const char *typed) {
  GListStore *store = g_list_store_new(LTN_TYPE_PROPOSAL);
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_hash_table_add(seen, g_strdup(typed));
  for (guint g = 0; g < G_N_ELEMENTS(groups); g++) {
    g_auto(GStrv) words = g_strsplit(groups[g][1], " ", -1);
    for (guint i = 0; words[i]; i++)
      offer(store, seen, words[i], groups[g][0]);
  }
  g_autofree char *text = NULL;
  g_object_get(buffer, "text", &text, NULL);
  g_auto(GStrv) words =
      g_strsplit(g_strcanon(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_", ' '), " ", -1);
  for (guint i = 0; words[i]; i++)
    if (strlen(words[i]) > FEWEST_LETTERS + 1 && !g_ascii_isdigit(words[i][0]))
      offer(store, seen, words[i], "");
  return G_LIST_MODEL(store);
}

static gboolean fits(gpointer item, gpointer context) {
  g_autofree char *typed = gtk_source_completion_context_get_word(context);
  const char *name = LTN_PROPOSAL(item)->name;
  gboolean asked = gtk_source_completion_context_get_activation(context) ==
                   GTK_SOURCE_COMPLETION_ACTIVATION_USER_REQUESTED;
  return (asked || strlen(typed) >= FEWEST_LETTERS) && !g_str_equal(name, typed) &&
         g_ascii_strncasecmp(name, typed, strlen(typed)) == 0;
}

static void populate_async(GtkSourceCompletionProvider *provider,
                           GtkSourceCompletionContext *context, GCancellable *cancellable,
                           GAsyncReadyCallback callback, gpointer data) {
  g_autoptr(GTask) task = g_task_new(provider, cancellable, callback, data);
  g_autofree char *typed = gtk_source_completion_context_get_word(context);
  GtkTextBuffer *buffer = GTK_TEXT_BUFFER(gtk_source_completion_context_get_buffer(context));
  GtkFilter *filter = GTK_FILTER(gtk_custom_filter_new(fits, context, NULL));
  g_task_return_pointer(task, gtk_filter_list_model_new(list_names(buffer, typed), filter),
                        g_object_unref);
}

static GListModel *populate_finish(GtkSourceCompletionProvider *provider, GAsyncResult *result,
                                   GError **error) {
  return g_task_propagate_pointer(G_TASK(result), error);
}

static void refilter(GtkSourceCompletionProvider *provider, GtkSourceCompletionContext *context,
                     GListModel *model) {
  gtk_filter_changed(gtk_filter_list_model_get_filter(GTK_FILTER_LIST_MODEL(model)),
                     GTK_FILTER_CHANGE_DIFFERENT);
}

static void display(GtkSourceCompletionProvider *provider, GtkSourceCompletionContext *context,
                    GtkSourceCompletionProposal *item, GtkSourceCompletionCell *cell) {
  const LtnProposal *proposal = LTN_PROPOSAL(item);
  GtkSourceCompletionColumn column = gtk_source_completion_cell_get_column(cell);
  const char *text = column == GTK_SOURCE_COMPLETION_COLUMN_TYPED_TEXT ? proposal->name
                     : column == GTK_SOURCE_COMPLETION_COLUMN_BEFORE   ? proposal->hint
                     : column == GTK_SOURCE_COMPLETION_COLUMN_AFTER    ? proposal->arguments
                                                                       : NULL;
  gtk_source_completion_cell_set_text(cell, text);
}

static void activate(GtkSourceCompletionProvider *provider, GtkSourceCompletionContext *context,
                     GtkSourceCompletionProposal *item) {
  GtkTextBuffer *buffer = GTK_TEXT_BUFFER(gtk_source_completion_context_get_buffer(context));
  GtkTextIter start, end;
  gtk_text_buffer_begin_user_action(buffer);
  if (gtk_source_completion_context_get_bounds(context, &start, &end))
    gtk_text_buffer_delete(buffer, &start, &end);
  gtk_text_buffer_insert_at_cursor(buffer, LTN_PROPOSAL(item)->name, -1);
  gtk_text_buffer_end_user_action(buffer);
}

static void init_provider(GtkSourceCompletionProviderInterface *provider) {
  provider->populate_async = populate_async;
  provider->populate_finish = populate_finish;
  provider->refilter = refilter;
  provider->display = display;
  provider->activate = activate;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(LtnCompletion, ltn_completion, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(GTK_SOURCE_TYPE_COMPLETION_PROVIDER,
                                                    init_provider))

static void ltn_completion_class_init(LtnCompletionClass *class) {
}

static void ltn_completion_init(LtnCompletion *self) {
}

GtkSourceCompletionProvider *ltn_completion_new(void) {
  return g_object_new(LTN_TYPE_COMPLETION, NULL);
}
