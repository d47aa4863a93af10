/* The lists of suggestions. */
#include "ltn-suggestions.h"

#include <glib/gi18n.h>

static void free_suggestion(gpointer data) {
  LtnSuggestion *suggestion = data;
  g_free(suggestion->key);
  g_free(suggestion->feeder);
  g_free(suggestion->title);
  g_free(suggestion->description);
  g_free(suggestion->family);
  g_free(suggestion->picture);
  g_free(suggestion);
}

static LtnSuggestion *add_suggestion(GPtrArray *suggestions, LtnSuggestionKind kind,
                                     const char *key, const char *title, const char *description,
                                     const char *family) {
  LtnSuggestion suggestion = {kind, g_strdup(key), .title = g_strdup(title),
                              .description = g_utf8_make_valid(description, -1),
                              .family = g_strdup(family)};
  g_ptr_array_add(suggestions, g_memdup2(&suggestion, sizeof suggestion));
  return suggestions->pdata[suggestions->len - 1];
}

static gboolean needs_input(LtnSpotKind spot) {
  return spot == LTN_SPOT_OUTPUT || spot == LTN_SPOT_CABLE;
}

static gboolean fits(const LtnUnit *unit, LtnSpotKind spot) {
  return (ltn_unit_count_wired(unit) > 0 || !needs_input(spot)) &&
         (unit->outputs->len > 0 || (spot != LTN_SPOT_INPUT && spot != LTN_SPOT_CABLE));
}

GPtrArray *ltn_suggest_types(LtnDocument *document, LtnSpotKind spot) {
  GPtrArray *suggestions = g_ptr_array_new_with_free_func(free_suggestion);
  add_suggestion(suggestions, LTN_SUGGEST_LIBRARY, NULL, _("Browse the Library…"),
                 _("Shows every node with a picture."), NULL);
  if (!needs_input(spot))
    add_suggestion(suggestions, LTN_SUGGEST_MEDIA, NULL, _("Video or Picture File…"),
                   _("Plays a clip or shows an image of your own."), "io");
  add_suggestion(suggestions, LTN_SUGGEST_UNIT, NULL, _("Shader or Flow File…"),
                 _("Uses your own ISF shader, or another flow."), "user");
  add_suggestion(suggestions, LTN_SUGGEST_SHADER, "filter", _("New Shader"),
                 _("Starts a filter that you write in GLSL."), "user");
  const GPtrArray *catalog = ltn_document_catalog(document);
  for (guint i = 0; i < catalog->len; i++) {
    const LtnListing *listing = catalog->pdata[i];
    if (listing->unit && !fits(listing->unit, spot))
      continue;
    const char *text = listing->unit ? listing->unit->description : ltn_error_cause(listing->error);
    add_suggestion(suggestions, LTN_SUGGEST_TYPE, listing->type, listing->type, text,
                   listing->family)
        ->picture = g_strdup(listing->type);
  }
  return suggestions;
}

static LtnSuggestion *suggest_card(GPtrArray *suggestions, LtnDocument *document,
                                   LtnSuggestionKind kind, const LtnCard *card, const char *title,
                                   const char *description) {
  LtnSuggestion *suggestion = add_suggestion(suggestions, kind, card->id, title, description,
                                             ltn_document_family(document, card->vertex));
  suggestion->picture = g_strdup(ltn_node_type(card->vertex->node));
  return suggestion;
}

GPtrArray *ltn_suggest_nodes(LtnDocument *document) {
  GPtrArray *suggestions = g_ptr_array_new_with_free_func(free_suggestion);
  const GPtrArray *cards = ltn_document_board(document)->cards;
  for (guint i = 0; i < cards->len; i++) {
    const LtnCard *card = cards->pdata[i];
    suggest_card(suggestions, document, LTN_SUGGEST_NODE, card, card->id,
                 ltn_node_type(card->vertex->node) ?: _("shader"));
  }
  return suggestions;
}

/* A port is named only where its node has several. */
static char *name_socket(LtnSocket socket) {
  gboolean several = socket.card->ports[socket.side]->len > 1;
  return g_strjoin(".", socket.card->id, several ? ltn_socket_label(socket) : NULL, NULL);
}

static void suggest_wire(GPtrArray *suggestions, LtnDocument *document, LtnSocket from,
                         LtnSocket to) {
  const LtnCable *old = ltn_socket_cable(to);
  if (old && ltn_socket_equal(old->from, from))
    return;
  g_autofree char *title = name_socket(to), *source = name_socket(from);
  g_autofree char *description =
      old ? g_strdup_printf(_("From %s, in place of %s"), source, old->from.card->id)
          : g_strdup_printf(_("From %s"), source);
  LtnSuggestion *suggestion =
      suggest_card(suggestions, document, LTN_SUGGEST_WIRE, to.card, title, description);
  suggestion->feeder = g_strdup(from.card->id);
  suggestion->input = to.index;
  suggestion->output = from.index;
}

static void suggest_inputs(GPtrArray *suggestions, LtnDocument *document, LtnSocket from,
                           gboolean wired) {
  const GPtrArray *cards = ltn_document_board(document)->cards;
  for (guint i = 0; i < cards->len; i++)
    for (LtnSocket to = {cards->pdata[i]}; to.index < to.card->known[LTN_SIDE_IN]; to.index++)
      if (to.card != from.card && (ltn_socket_cable(to) != NULL) == wired)
        suggest_wire(suggestions, document, from, to);
}

GPtrArray *ltn_suggest_wires(LtnDocument *document, LtnCard *card) {
  GPtrArray *suggestions = g_ptr_array_new_with_free_func(free_suggestion);
  for (int wired = FALSE; wired <= TRUE; wired++)
    for (LtnSocket from = {card, LTN_SIDE_OUT}; from.index < card->known[from.side]; from.index++)
      suggest_inputs(suggestions, document, from, wired);
  return suggestions;
}

GPtrArray *ltn_suggest_unwires(LtnDocument *document, const LtnCard *card) {
  GPtrArray *suggestions = g_ptr_array_new_with_free_func(free_suggestion);
  for (LtnSide side = LTN_SIDE_IN; side <= LTN_SIDE_OUT; side++) {
    for (guint i = 0; i < card->cables[side]->len; i++) {
      const LtnCable *cable = card->cables[side]->pdata[i];
      g_autofree char *from = name_socket(cable->from), *to = name_socket(cable->to);
      g_autofree char *description = g_strdup_printf(_("The wire from %s to %s"), from, to);
      suggest_card(suggestions, document, LTN_SUGGEST_UNWIRE, cable->to.card,
                   side == LTN_SIDE_IN ? from : to, description)
          ->input = cable->to.index;
    }
  }
  return suggestions;
}
