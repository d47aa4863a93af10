/* The canvas's popovers: what each asks, and what is done with the answer. */
#include "ltn-canvas-private.h"

#include "ltn-chooser.h"

#include <glib/gi18n.h>

/* The key of the box that is not a parameter. */
#define IN_LIBRARY ""

static void point_at(LtnCanvas *self, gpointer popover, graphene_point_t point) {
  graphene_point_t at = ltn_canvas_to_screen(self, point);
  GdkRectangle target = {(int)CLAMP(at.x, 0, self->size.width - 1),
                         (int)CLAMP(at.y, 0, self->size.height - 1), 1, 1};
  gtk_popover_set_pointing_to(popover, &target);
}

static graphene_point_t above(graphene_rect_t area) {
  return (graphene_point_t){area.origin.x + area.size.width / 2, area.origin.y - 8};
}

static graphene_point_t above_selection(LtnCanvas *self) {
  g_autoptr(GPtrArray) cards = ltn_document_selection(self->document);
  const LtnMemo *memo = ltn_canvas_selected_memo(self);
  if (memo)
    return above(memo->bounds);
  return cards->len ? above(ltn_cards_bounds(cards)) : ltn_canvas_free_point(self);
}

void ltn_canvas_open_menu(LtnCanvas *self, graphene_point_t point) {
  g_autoptr(GPtrArray) cards = ltn_document_selection(self->document);
  GtkPopover *menu =
      cards->len > 0 || ltn_canvas_selected_memo(self) ? self->node_menu : self->board_menu;
  point_at(self, menu, point);
  gtk_popover_popup(menu);
}

static char *heading_for(LtnSpot spot) {
  switch (spot.kind) {
  case LTN_SPOT_OUTPUT:
    return g_strdup_printf(_("Add After “%s”"), spot.node);
  case LTN_SPOT_INPUT:
  case LTN_SPOT_CABLE:
    return g_strdup_printf(_("Add Before “%s”"), spot.node);
  case LTN_SPOT_BESIDE:
    return g_strdup_printf(_("Add Next to “%s”"), spot.node);
  case LTN_SPOT_INSTEAD:
    return g_strdup_printf(_("Replace “%s”"), spot.node);
  default:
    return g_strdup(_("Add a Node"));
  }
}

void ltn_canvas_search(LtnCanvas *self, LtnSpot spot) {
  g_autofree char *heading = heading_for(spot);
  gboolean at_card = spot.kind == LTN_SPOT_BESIDE || spot.kind == LTN_SPOT_INSTEAD;
  self->spot = spot;
  point_at(self, self->search, at_card ? above_selection(self) : spot.at);
  ltn_search_open(self->search, heading, _("Search the library"),
                  ltn_suggest_types(self->document, spot.kind));
}

void ltn_canvas_browse(LtnCanvas *self, LtnSpot spot) {
  self->spot = spot;
  point_at(self, self->shelf,
           ltn_canvas_to_board(self, self->size.width / 2, self->size.height - 48));
  ltn_shelf_open(self->shelf, ltn_suggest_types(self->document, spot.kind));
}

void ltn_canvas_ask_node(LtnCanvas *self) {
  point_at(self, self->search, ltn_canvas_free_point(self));
  ltn_search_open(self->search, _("Go to a Node"), _("Search the nodes"),
                  ltn_suggest_nodes(self->document));
}

void ltn_canvas_ask_wire(LtnCanvas *self) {
  LtnCard *card = ltn_document_selected_card(self->document);
  g_autofree char *heading = g_strdup_printf(_("Wire “%s” To"), card->id);
  point_at(self, self->search, above_selection(self));
  ltn_search_open(self->search, heading, _("Search the inputs"),
                  ltn_suggest_wires(self->document, card));
}

void ltn_canvas_ask_unwire(LtnCanvas *self) {
  const LtnCard *card = ltn_document_selected_card(self->document);
  g_autofree char *heading = g_strdup_printf(_("Unwire “%s” From"), card->id);
  point_at(self, self->search, above_selection(self));
  ltn_search_open(self->search, heading, _("Search the wires"),
                  ltn_suggest_unwires(self->document, card));
}

static void add_media(GtkWidget *owner, const char *path) {
  LtnCanvas *self = LTN_CANVAS(owner);
  ltn_command_add_file(self->document, path, self->spot);
  ltn_canvas_reveal(self);
}

static void add_unit(GtkWidget *owner, const char *path) {
  LtnCanvas *self = LTN_CANVAS(owner);
  ltn_command_add_unit_file(self->document, path, self->spot);
  ltn_canvas_reveal(self);
}

/* It has no card if the port has gone since it was suggested. */
static LtnSocket find_socket(LtnCanvas *self, const char *id, LtnSide side, guint index) {
  LtnCard *card = ltn_board_find(ltn_canvas_board(self), id);
  return card && index < card->ports[side]->len ? (LtnSocket){card, side, index} : (LtnSocket){0};
}

static void take_wire(LtnCanvas *self, const LtnSuggestion *suggestion) {
  LtnSocket to = find_socket(self, suggestion->key, LTN_SIDE_IN, suggestion->input), none = {0};
  LtnSocket from = find_socket(self, suggestion->feeder, LTN_SIDE_OUT, suggestion->output);
  if (to.card && suggestion->kind == LTN_SUGGEST_UNWIRE)
    ltn_command_wire(self->document, to, none, none);
  else if (to.card && from.card)
    ltn_command_wire(self->document, none, from, to);
}

void ltn_canvas_take_suggestion(LtnCanvas *self, const LtnSuggestion *suggestion) {
  GtkWidget *widget = GTK_WIDGET(self);
  switch (suggestion->kind) {
  case LTN_SUGGEST_LIBRARY:
    ltn_canvas_browse(self, self->spot);
    return;
  case LTN_SUGGEST_MEDIA:
    ltn_choose_file(widget, LTN_CHOOSE_INPUT, ltn_document_path(self->document), NULL, add_media);
    return;
  case LTN_SUGGEST_UNIT:
    ltn_choose_file(widget, LTN_CHOOSE_UNIT, ltn_document_path(self->document), NULL, add_unit);
    return;
  case LTN_SUGGEST_TYPE:
    ltn_command_add(self->document, suggestion->key, self->spot);
    break;
  case LTN_SUGGEST_SHADER:
    self->holds_spot = TRUE;
    gtk_widget_activate_action(widget, "win.new-shader", "s", suggestion->key);
    self->holds_spot = FALSE;
    break;
  case LTN_SUGGEST_NODE:
    ltn_document_select_one(self->document, suggestion->key);
    break;
  default:
    take_wire(self, suggestion);
  }
  ltn_canvas_reveal(self);
}

static void open_prompt(LtnCanvas *self) {
  self->spot = (LtnSpot){LTN_SPOT_FREE, ltn_canvas_free_point(self)};
  point_at(self, self->prompt, above_selection(self));
  ltn_prompt_open(self->prompt);
}

static char *on_name(GtkWidget *asker, const char *text, const char *const *ticked) {
  LtnCanvas *self = LTN_CANVAS(asker);
  const LtnCard *card = ltn_document_selected_card(self->document);
  if (ltn_canvas_selected_memo(self))
    ltn_command_set_memo(self->document, ltn_canvas_selected_memo(self), text);
  return card ? ltn_command_rename(self->document, card->id, text) : NULL;
}

void ltn_canvas_ask_name(LtnCanvas *self) {
  const LtnMemo *memo = ltn_canvas_selected_memo(self);
  if (!memo)
    ltn_prompt_begin(self->prompt, _("Node Name"), ltn_document_selected_card(self->document)->id,
                     _("Rename"), on_name);
  else
    ltn_prompt_begin(self->prompt, memo->kind == LTN_MEMO_FRAME ? _("Frame Label") : _("Note Text"),
                     memo->text, _("Change"), on_name);
  open_prompt(self);
}

static char *add_memo(LtnCanvas *self, LtnMemoKind kind, const char *text) {
  ltn_command_add_memo(self->document, kind, text, self->spot.at);
  const GPtrArray *memos = ltn_canvas_board(self)->memos;
  const LtnMemo *newest = NULL;
  for (guint i = 0; i < memos->len; i++)
    if (((LtnMemo *)memos->pdata[i])->kind == kind)
      newest = memos->pdata[i];
  ltn_canvas_select_memo(self, newest);
  ltn_canvas_reveal(self);
  return NULL;
}

static char *on_frame(GtkWidget *asker, const char *text, const char *const *ticked) {
  return add_memo(LTN_CANVAS(asker), LTN_MEMO_FRAME, text);
}

static char *on_note(GtkWidget *asker, const char *text, const char *const *ticked) {
  return add_memo(LTN_CANVAS(asker), LTN_MEMO_NOTE, text);
}

void ltn_canvas_ask_frame(LtnCanvas *self) {
  ltn_prompt_begin(self->prompt, _("Frame Label"), "", _("Add Frame"), on_frame);
  open_prompt(self);
}

void ltn_canvas_ask_note(LtnCanvas *self) {
  ltn_prompt_begin(self->prompt, _("Note Text"), "", _("Add Note"), on_note);
  open_prompt(self);
}

static gboolean is_exposed(const LtnGraph *graph, const LtnVertex *vertex, guint param) {
  for (guint i = 0; i < graph->exposed->len; i++) {
    const LtnExposed *exposed = &g_array_index(graph->exposed, LtnExposed, i);
    if (exposed->vertex == vertex && exposed->param == param)
      return TRUE;
  }
  return FALSE;
}

/* Those that are exposed start ticked, and with @changed_too those that the node sets. */
static void add_param_boxes(LtnCanvas *self, const LtnCard *card, gboolean changed_too) {
  const LtnUnit *unit = card->vertex->settings.unit;
  g_autofree char *caption = g_strdup_printf(_("Expose from “%s”"), card->id);
  if (unit->params->len > 0)
    ltn_prompt_add_caption(self->prompt, caption);
  for (guint i = 0; i < unit->params->len; i++) {
    const char *name = ltn_unit_param(unit, i)->name;
    g_autofree char *key = g_strconcat(card->id, ".", name, NULL);
    gboolean changed = ltn_node_get(card->vertex->node, "params", name) &&
                       !ltn_node_get(card->vertex->node, "keys", name);
    ltn_prompt_add_box(self->prompt, key, name,
                       (changed && changed_too) ||
                           is_exposed(ltn_canvas_board(self)->graph, card->vertex, i));
  }
}

static char *on_group(GtkWidget *asker, const char *text, const char *const *ticked) {
  gboolean in_library = g_strcmp0(ticked[0], IN_LIBRARY) == 0;
  return ltn_command_group(LTN_CANVAS(asker)->document, text, in_library, ticked + in_library);
}

void ltn_canvas_ask_group(LtnCanvas *self) {
  g_autofree char *objection = ltn_command_group_objection(self->document);
  if (objection) {
    ltn_document_refuse(self->document, objection);
    return;
  }
  g_autofree char *name = ltn_flow_new_id(ltn_document_flow(self->document), "group");
  ltn_prompt_begin(self->prompt, _("Sub-Flow Name"), name, _("Group"), on_group);
  GtkWidget *box = ltn_prompt_add_box(self->prompt, IN_LIBRARY, _("Keep in my library"),
                                      !ltn_document_path(self->document));
  gtk_widget_set_tooltip_text(box, _("Otherwise its file goes beside this flow"));
  g_autoptr(GPtrArray) cards = ltn_document_selection(self->document);
  for (guint i = 0; i < cards->len; i++)
    if (ltn_card_can_group(cards->pdata[i]))
      add_param_boxes(self, cards->pdata[i], TRUE);
  open_prompt(self);
}

static char *on_exposed(GtkWidget *asker, const char *text, const char *const *ticked) {
  LtnDocument *document = LTN_CANVAS(asker)->document;
  const LtnCard *card = ltn_document_selected_card(document);
  if (card)
    ltn_command_expose(document, card->id, ticked);
  return NULL;
}

void ltn_canvas_ask_exposed(LtnCanvas *self) {
  ltn_prompt_begin(self->prompt, _("Parameters of This Flow"), NULL, _("Apply"), on_exposed);
  add_param_boxes(self, ltn_document_selected_card(self->document), FALSE);
  open_prompt(self);
}

static char *on_library_name(GtkWidget *asker, const char *text, const char *const *ticked) {
  LtnDocument *document = LTN_CANVAS(asker)->document;
  const LtnCard *card = ltn_document_selected_card(document);
  g_autofree char *path = card ? ltn_command_find_sub_flow(document, card) : NULL;
  return path ? ltn_command_save_to_library(document, path, text) : NULL;
}

void ltn_canvas_ask_library_name(LtnCanvas *self) {
  ltn_prompt_begin(self->prompt, _("Name in My Library"),
                   ltn_document_selected_card(self->document)->id, _("Save"), on_library_name);
  open_prompt(self);
}
