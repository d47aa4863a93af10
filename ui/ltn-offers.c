/* Lists of offers, fuzzy matching, and the pictures of units. */
#include "ltn-offers.h"

#include "ltn-widgets.h"

#include <glib/gi18n.h>

/* Made by shaders/embed.py. */
void ltn_pictures_register_resource(void);

/* How a word matches. Lower is better. */
enum {
  MATCH_WHOLE = 0,
  MATCH_START = 100,
  MATCH_WORD = 200,
  MATCH_INSIDE = 300,
  MATCH_PURPOSE = 400,
  MATCH_LETTERS = 500,
  MATCH_SLIP = 700,
  MATCH_NONE = 1 << 20,
  /* A shorter word with a slip in it would match nearly anything. */
  SHORTEST_WITH_SLIP = 4,
};

static void free_offer(gpointer data) {
  LtnOffer *offer = data;
  g_free(offer->key);
  g_free(offer->feeder);
  g_free(offer->title);
  g_free(offer->description);
  g_free(offer->family);
  g_free(offer->picture);
  g_free(offer);
}

static LtnOffer *add_offer(GPtrArray *offers, LtnOfferKind kind, const char *key, const char *title,
                           const char *description, const char *family) {
  LtnOffer offer = {kind, g_strdup(key), .title = g_strdup(title),
                    .description = g_utf8_make_valid(description, -1), .family = g_strdup(family)};
  g_ptr_array_add(offers, g_memdup2(&offer, sizeof offer));
  return offers->pdata[offers->len - 1];
}

static gboolean needs_input(LtnSpotKind spot) {
  return spot == LTN_SPOT_OUTPUT || spot == LTN_SPOT_CABLE;
}

static gboolean fits(const LtnUnit *unit, LtnSpotKind spot) {
  return (ltn_unit_count_wired(unit) > 0 || !needs_input(spot)) &&
         (unit->outputs->len > 0 || (spot != LTN_SPOT_INPUT && spot != LTN_SPOT_CABLE));
}

GPtrArray *ltn_offer_types(LtnDocument *document, LtnSpotKind spot) {
  GPtrArray *offers = g_ptr_array_new_with_free_func(free_offer);
  add_offer(offers, LTN_OFFER_LIBRARY, NULL, _("Browse the Library…"),
            _("Shows every node with a picture."), NULL);
  if (!needs_input(spot))
    add_offer(offers, LTN_OFFER_MEDIA, NULL, _("Video or Picture File…"),
              _("Plays a clip or shows an image of your own."), "io");
  add_offer(offers, LTN_OFFER_UNIT, NULL, _("Shader or Flow File…"),
            _("Uses your own ISF shader, or another flow."), "user");
  add_offer(offers, LTN_OFFER_SHADER, "filter", _("New Shader"),
            _("Starts a filter that you write in GLSL."), "user");
  const GPtrArray *catalog = ltn_document_catalog(document);
  for (guint i = 0; i < catalog->len; i++) {
    const LtnListing *listing = catalog->pdata[i];
    if (listing->unit && !fits(listing->unit, spot))
      continue;
    const char *text = listing->unit ? listing->unit->description : ltn_error_cause(listing->error);
    add_offer(offers, LTN_OFFER_TYPE, listing->type, listing->type, text, listing->family)
        ->picture = g_strdup(listing->type);
  }
  return offers;
}

static LtnOffer *offer_card(GPtrArray *offers, LtnDocument *document, LtnOfferKind kind,
                            const LtnCard *card, const char *title, const char *description) {
  LtnOffer *offer = add_offer(offers, kind, card->id, title, description,
                              ltn_document_family(document, card->vertex));
  offer->picture = g_strdup(ltn_node_type(card->vertex->node));
  return offer;
}

GPtrArray *ltn_offer_nodes(LtnDocument *document) {
  GPtrArray *offers = g_ptr_array_new_with_free_func(free_offer);
  const GPtrArray *cards = ltn_document_board(document)->cards;
  for (guint i = 0; i < cards->len; i++) {
    const LtnCard *card = cards->pdata[i];
    offer_card(offers, document, LTN_OFFER_NODE, card, card->id,
               ltn_node_type(card->vertex->node) ?: _("shader"));
  }
  return offers;
}

/* A port is named only where its node has several. */
static char *name_socket(LtnSocket socket) {
  gboolean several = socket.card->ports[socket.side]->len > 1;
  return g_strjoin(".", socket.card->id, several ? ltn_socket_label(socket) : NULL, NULL);
}

static void offer_wire(GPtrArray *offers, LtnDocument *document, LtnSocket from, LtnSocket to) {
  const LtnCable *old = ltn_socket_cable(to);
  if (old && ltn_socket_equal(old->from, from))
    return;
  g_autofree char *title = name_socket(to), *source = name_socket(from);
  g_autofree char *description =
      old ? g_strdup_printf(_("From %s, in place of %s"), source, old->from.card->id)
          : g_strdup_printf(_("From %s"), source);
  LtnOffer *offer = offer_card(offers, document, LTN_OFFER_WIRE, to.card, title, description);
  offer->feeder = g_strdup(from.card->id);
  offer->input = to.index;
  offer->output = from.index;
}

static void offer_inputs(GPtrArray *offers, LtnDocument *document, LtnSocket from, gboolean wired) {
  const GPtrArray *cards = ltn_document_board(document)->cards;
  for (guint i = 0; i < cards->len; i++)
    for (LtnSocket to = {cards->pdata[i]}; to.index < to.card->known[LTN_SIDE_IN]; to.index++)
      if (to.card != from.card && (ltn_socket_cable(to) != NULL) == wired)
        offer_wire(offers, document, from, to);
}

GPtrArray *ltn_offer_wires(LtnDocument *document, LtnCard *card) {
  GPtrArray *offers = g_ptr_array_new_with_free_func(free_offer);
  for (int wired = FALSE; wired <= TRUE; wired++)
    for (LtnSocket from = {card, LTN_SIDE_OUT}; from.index < card->known[from.side]; from.index++)
      offer_inputs(offers, document, from, wired);
  return offers;
}

GPtrArray *ltn_offer_unwires(LtnDocument *document, const LtnCard *card) {
  GPtrArray *offers = g_ptr_array_new_with_free_func(free_offer);
  for (LtnSide side = LTN_SIDE_IN; side <= LTN_SIDE_OUT; side++) {
    for (guint i = 0; i < card->cables[side]->len; i++) {
      const LtnCable *cable = card->cables[side]->pdata[i];
      g_autofree char *from = name_socket(cable->from), *to = name_socket(cable->to);
      g_autofree char *description = g_strdup_printf(_("The wire from %s to %s"), from, to);
      offer_card(offers, document, LTN_OFFER_UNWIRE, cable->to.card,
                 side == LTN_SIDE_IN ? from : to, description)
          ->input = cable->to.index;
    }
  }
  return offers;
}

/* How many runs of @title are passed over to find the letters of @word, but the one at @slip, in
 * order; or -1 if they are not there. */
static int count_gaps(const char *title, const char *word, const char *slip) {
  int gaps = 0;
  for (; *word; word = g_utf8_next_char(word)) {
    if (word == slip)
      continue;
    const char *found = g_utf8_strchr(title, -1, g_utf8_get_char(word));
    if (!found)
      return -1;
    /* The first letters of words are what people abbreviate with. */
    gaps += found == title ? 0 : g_ascii_ispunct(found[-1]) || found[-1] == ' ' ? 1 : 3;
    title = g_utf8_next_char(found);
  }
  return gaps;
}

/* The same, for the best of the words of @title to start from. */
static int count_fewest_gaps(const char *title, const char *word, const char *slip) {
  int fewest = count_gaps(title, word, slip);
  for (const char *rest = title; fewest > 0 && (rest = strpbrk(rest, " -_.:")); rest++) {
    int gaps = count_gaps(rest + 1, word, slip);
    fewest = gaps < 0 ? fewest : MIN(fewest, gaps);
  }
  return fewest;
}

static int match_letters(const char *title, const char *word) {
  int gaps = count_fewest_gaps(title, word, NULL), best = MATCH_NONE;
  if (gaps >= 0)
    return MATCH_LETTERS + gaps;
  if (g_utf8_strlen(word, -1) < SHORTEST_WITH_SLIP)
    return MATCH_NONE;
  for (const char *slip = word; *slip; slip = g_utf8_next_char(slip))
    if ((gaps = count_fewest_gaps(title, word, slip)) >= 0 && gaps <= 2 * SHORTEST_WITH_SLIP)
      best = MIN(best, MATCH_SLIP + gaps);
  return best;
}

static int match_word(const char *title, const char *purpose, const char *word) {
  const char *found = strstr(title, word);
  if (found == title)
    return title[strlen(word)] ? MATCH_START : MATCH_WHOLE;
  if (found)
    return g_ascii_isalnum(found[-1]) ? MATCH_INSIDE : MATCH_WORD;
  for (found = purpose; (found = strstr(found, word)); found++)
    if (found == purpose || !g_ascii_isalnum(found[-1]))
      return MATCH_PURPOSE;
  return match_letters(title, word);
}

static int match(const LtnOffer *offer, char **words) {
  g_autofree char *about = g_strjoin(" ", offer->description, offer->family, NULL);
  g_autofree char *title = g_utf8_casefold(offer->title, -1), *purpose = g_utf8_casefold(about, -1);
  int sum = 0;
  for (; *words && sum < MATCH_NONE; words++)
    sum += **words ? match_word(title, purpose, *words) : 0;
  return sum;
}

static int compare_scores(gconstpointer a, gconstpointer b, gpointer scores) {
  return GPOINTER_TO_INT(g_hash_table_lookup(scores, *(gconstpointer const *)a)) -
         GPOINTER_TO_INT(g_hash_table_lookup(scores, *(gconstpointer const *)b));
}

GPtrArray *ltn_offers_match(const GPtrArray *offers, const char *query) {
  g_autofree char *text = g_utf8_casefold(query, -1);
  g_auto(GStrv) words = g_strsplit(text, " ", -1);
  g_autoptr(GHashTable) scores = g_hash_table_new(NULL, NULL);
  GPtrArray *matches = g_ptr_array_new();
  for (guint i = 0; i < offers->len; i++) {
    int score = match(offers->pdata[i], words);
    g_hash_table_insert(scores, offers->pdata[i], GINT_TO_POINTER(score));
    if (score < MATCH_NONE)
      g_ptr_array_add(matches, offers->pdata[i]);
  }
  g_ptr_array_sort_with_data(matches, compare_scores, scores);
  return matches;
}

/* NULL if the type has no picture. It is read at the size shown, so that drawing scales nothing. */
static GdkTexture *find_texture(const char *type, int width, int height) {
  static GHashTable *textures;
  if (!textures) {
    ltn_pictures_register_resource();
    textures = g_hash_table_new(g_str_hash, g_str_equal);
  }
  g_autofree char *key = g_strdup_printf("%d %s", width, type);
  if (!g_hash_table_contains(textures, key)) {
    g_autofree char *path = g_strconcat("/lateen/pictures/units/", type, ".jpg", NULL);
    g_autoptr(GdkPixbuf) pixels =
        gdk_pixbuf_new_from_resource_at_scale(path, width, height, TRUE, NULL);
    g_hash_table_insert(textures, g_strdup(key),
                        pixels ? gdk_texture_new_for_pixbuf(pixels) : NULL);
  }
  return g_hash_table_lookup(textures, key);
}

static const char *icon_of(const LtnOffer *offer) {
  if (offer->kind == LTN_OFFER_LIBRARY)
    return "view-grid-symbolic";
  if (offer->kind == LTN_OFFER_MEDIA || offer->kind == LTN_OFFER_UNIT)
    return "document-open-symbolic";
  if (offer->kind == LTN_OFFER_SHADER)
    return "document-edit-symbolic";
  if (offer->picture && g_str_has_prefix(offer->picture, "camera"))
    return "camera-web-symbolic";
  return g_strcmp0(offer->family, "io") == 0 ? "video-display-symbolic"
                                             : "application-x-addon-symbolic";
}

GtkWidget *ltn_offer_picture_new(int width, int height) {
  GtkWidget *overlay =
      g_object_new(GTK_TYPE_OVERLAY, "width-request", width, "height-request", height, "halign",
                   GTK_ALIGN_CENTER, "valign", GTK_ALIGN_CENTER, "overflow", GTK_OVERFLOW_HIDDEN,
                   "child", gtk_image_new(), NULL);
  gtk_widget_add_css_class(overlay, "swatch");
  gtk_overlay_add_overlay(GTK_OVERLAY(overlay), gtk_picture_new());
  return overlay;
}

void ltn_offer_picture_show(GtkWidget *picture, const LtnOffer *offer) {
  int width = 0, height = 0, scale = gtk_widget_get_scale_factor(picture);
  gtk_widget_get_size_request(picture, &width, &height);
  GdkTexture *texture =
      offer->picture ? find_texture(offer->picture, width * scale, height * scale) : NULL;
  GtkImage *icon = GTK_IMAGE(gtk_widget_get_first_child(picture));
  gtk_image_set_from_icon_name(icon, texture ? NULL : icon_of(offer));
  gtk_image_set_pixel_size(icon, height > 64 ? 32 : 16);
  gtk_picture_set_paintable(GTK_PICTURE(gtk_widget_get_last_child(picture)),
                            GDK_PAINTABLE(texture));
  ltn_widget_set_family(picture, offer->family);
}
