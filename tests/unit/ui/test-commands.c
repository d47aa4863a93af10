/* The editor's commands, on a document without widgets. */
#include "ltn-commands.h"
#include "ltn-suggestions.h"

#include <glib/gstdio.h>

#define SHADER "void main() { gl_FragColor = vec4(1.0); }"

static const char sample[] =
    "{'lateen': 1, 'clock': 'clip', 'expose': {'soft': 'blur.sigma'}, 'x-own': [1],"
    " 'x-canvas': {'frames': [7, {'text': 'A', 'position': [170, -40], 'size': [400, 200],"
    "                             'x': 1}]},"
    " 'nodes': ["
    "{'id': 'clip', 'type': 'file-source', 'params': {'path': 'media/clip.png'}},"
    "{'id': 'blur', 'type': 'gaussian-blur', 'params': {'sigma': 2}, 'inputs': {'in': 'clip'}},"
    "{'id': 'neg', 'type': 'invert', 'inputs': {'inputImage': 'blur'}},"
    "{'id': 'mix', 'type': 'blend', 'inputs': {'in': 'neg', 'layer': 'past'}},"
    "{'id': 'past', 'type': 'delay', 'inputs': {'in': 'mix', 'initial': 'clip'}},"
    "{'id': 'odd', 'type': 'hologram', 'inputs': {'left': 'blur.out'}, 'later': true},"
    "{'id': 'out', 'type': 'file-sink', 'inputs': {'in': 'mix'}}]}";

static LtnDocument *open_sample(void) {
  g_autofree char *text = g_strdelimit(g_strdup(sample), "'", '"');
  g_autofree char *path = g_build_filename(g_get_user_cache_dir(), "a.flow", NULL);
  g_mkdir_with_parents(g_get_user_cache_dir(), 0700);
  g_assert_true(g_file_set_contents(path, text, -1, NULL));
  LtnDocument *document = ltn_document_new();
  g_assert_true(ltn_document_load(document, path, NULL));
  return document;
}

static char *text_of(LtnDocument *document) {
  return ltn_flow_to_text(ltn_document_flow(document));
}

static void select_ids(LtnDocument *document, const char *ids) {
  g_auto(GStrv) words = g_strsplit(ids, " ", -1);
  g_autoptr(GPtrArray) cards = g_ptr_array_new();
  for (guint i = 0; words[i]; i++)
    g_ptr_array_add(cards, ltn_board_find(ltn_document_board(document), words[i]));
  ltn_document_select(document, cards);
}

/* Of the node @id, or of the flow for NULL. */
static const char *string_at(const LtnFlow *flow, const char *id, const char *key,
                             const char *member) {
  return ltn_json_string(id ? ltn_node_get(ltn_flow_find(flow, id), key, member)
                            : ltn_flow_get(flow, key, member));
}

static gpointer pick(GRand *dice, const GPtrArray *items) {
  return items->len ? items->pdata[g_rand_int_range(dice, 0, (int)items->len)] : NULL;
}

static LtnSocket pick_socket(GRand *dice, LtnCard *card, LtnSide side) {
  int count = (int)card->ports[side]->len;
  return count ? (LtnSocket){card, side, g_rand_int_range(dice, 0, count)} : (LtnSocket){0};
}

static void select_some(GRand *dice, LtnDocument *document) {
  g_autoptr(GPtrArray) cards = g_ptr_array_new();
  for (int count = g_rand_int_range(dice, 1, 4); count > 0; count--)
    g_ptr_array_add(cards, pick(dice, ltn_document_board(document)->cards));
  ltn_document_select(document, cards);
}

static void add_something(GRand *dice, LtnDocument *document, LtnSpot spot) {
  static const char *const types[] = {"invert", "blend", "solid", "delay", "viewer", "nonsense"};
  g_autofree char *copied = ltn_command_copy(document);
  int choice = g_rand_int_range(dice, -4, G_N_ELEMENTS(types));
  if (choice >= 0)
    ltn_command_add(document, types[choice], spot);
  else if (choice == -1)
    ltn_command_add_file(document, "/media/a b.mp4", spot);
  else if (choice == -2)
    ltn_command_duplicate(document);
  else
    ltn_command_paste(document, choice == -3 ? copied : SHADER, spot);
}

static void change_wires(GRand *dice, LtnDocument *document, LtnCard *card) {
  const LtnBoard *board = ltn_document_board(document);
  LtnSocket from = pick_socket(dice, card, LTN_SIDE_OUT);
  LtnSocket to = pick_socket(dice, pick(dice, board->cards), LTN_SIDE_IN);
  LtnCable *cable = pick(dice, board->cables);
  g_autoptr(GPtrArray) cut = g_ptr_array_new();
  g_ptr_array_add(cut, cable);
  if (cable && g_rand_boolean(dice))
    ltn_command_cut_cables(document, cut);
  else if (from.card && to.card)
    ltn_command_wire(document, cable ? cable->to : (LtnSocket){0}, from, to);
}

static void arrange(GRand *dice, LtnDocument *document, LtnCard *card, graphene_point_t at) {
  const LtnBoard *board = ltn_document_board(document);
  g_autoptr(GPtrArray) cards = g_ptr_array_new();
  g_ptr_array_add(cards, card);
  LtnMemo *memo = pick(dice, board->memos);
  int choice = g_rand_int_range(dice, 0, 5);
  if (choice == 0) {
    card->bounds.origin = at;
    ltn_command_move(document, cards, ltn_card_can_splice(card) ? pick(dice, board->cables) : NULL);
  } else if (choice == 1) {
    ltn_command_tidy(document);
  } else if (choice == 2 || !memo) {
    ltn_command_add_memo(document, g_rand_boolean(dice), "<a> \"b\"", at);
  } else if (choice == 3) {
    ltn_command_set_memo(document, memo, g_rand_boolean(dice) ? NULL : "other");
  } else {
    memo->bounds.origin = at;
    ltn_command_move_memo(document, cards);
  }
}

static void change_params(GRand *dice, LtnDocument *document, const LtnCard *card) {
  const LtnUnit *unit = card->vertex->settings.unit;
  const LtnParam *param = unit ? pick(dice, unit->params) : NULL;
  g_autofree char *reference = param ? g_strconcat(card->id, ".", param->name, NULL) : NULL;
  if (param && g_rand_boolean(dice))
    ltn_command_set_param(document, card->id, param, ltn_json_new_number(g_rand_double(dice)),
                          FALSE);
  else
    ltn_command_expose(document, card->id, (const char *[]){reference, NULL});
}

static void run_command(GRand *dice, LtnDocument *document) {
  LtnCard *card = pick(dice, ltn_document_board(document)->cards);
  graphene_point_t at = {g_rand_int_range(dice, -300, 900), g_rand_int_range(dice, -300, 300)};
  g_autofree char *name = g_strdup_printf("n%u", g_rand_int(dice));
  if (!card) {
    ltn_command_add(document, "solid", (LtnSpot){0});
    return;
  }
  select_some(dice, document);
  int choice = g_rand_int_range(dice, 0, 14);
  LtnSpotKind kind = g_rand_int_range(dice, 0, LTN_SPOT_INSTEAD + 1);
  if (choice < 3)
    add_something(dice, document, ltn_spot_at_socket(kind, (LtnSocket){card}, at));
  else if (choice < 6)
    change_wires(dice, document, card);
  else if (choice < 8)
    arrange(dice, document, card, at);
  else if (choice == 8)
    change_params(dice, document, card);
  else if (choice == 9)
    g_free(ltn_command_rename(document, card->id, name));
  else if (choice == 10)
    g_free(ltn_command_group(document, name, g_rand_boolean(dice), (const char *[]){NULL}));
  else if (choice == 11)
    ltn_command_toggle_bypass(document);
  else
    (choice == 12 ? ltn_command_delete : ltn_command_dissolve)(document);
}

static void assert_text(LtnDocument *document, const char *wanted) {
  g_autofree char *text = text_of(document);
  g_assert_cmpstr(text, ==, wanted);
}

static void check_random_commands(guint32 seed) {
  g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
  g_autoptr(LtnDocument) document = open_sample();
  g_autofree char *original = text_of(document), *last = text_of(document);
  for (int step = 0; step < 60; step++) {
    run_command(dice, document);
    g_autofree char *before = g_steal_pointer(&last);
    last = text_of(document);
    g_autoptr(LtnFlow) saved = ltn_flow_parse(last, NULL, NULL);
    g_assert_nonnull(saved);
    if (g_str_equal(before, last))
      continue;
    /* Each command is one step. */
    ltn_document_undo(document);
    assert_text(document, before);
    ltn_document_redo(document);
  }
  g_assert_cmpstr(last, !=, original);
  while (ltn_history_can_undo(ltn_document_history(document)))
    ltn_document_undo(document);
  assert_text(document, original);
  g_assert_true(ltn_document_is_saved(document));
  while (ltn_history_can_redo(ltn_document_history(document)))
    ltn_document_redo(document);
  assert_text(document, last);
}

static void test_random_commands_undo(void) {
  for (guint32 seed = 1; seed <= 12; seed++)
    check_random_commands(seed);
}

static void test_rename(void) {
  g_autoptr(LtnDocument) document = open_sample();
  const LtnFlow *flow = ltn_document_flow(document);
  g_autofree char *taken = ltn_command_rename(document, "blur", "neg");
  g_autofree char *wrong = ltn_command_rename(document, "blur", "a.b");
  g_assert_true(taken && wrong && ltn_document_is_saved(document));
  g_assert_null(ltn_command_rename(document, "blur", "haze"));
  g_assert_null(ltn_command_rename(document, "clip", "film"));
  g_assert_cmpstr(ltn_flow_node(flow, 1)->id, ==, "haze");
  g_assert_cmpstr(string_at(flow, "haze", "inputs", "in"), ==, "film");
  g_assert_cmpstr(string_at(flow, "odd", "inputs", "left"), ==, "haze.out");
  g_assert_cmpstr(string_at(flow, NULL, "expose", "soft"), ==, "haze.sigma");
  g_assert_cmpstr(string_at(flow, NULL, "clock", NULL), ==, "film");
}

static void test_dissolve(void) {
  g_autoptr(LtnDocument) document = open_sample();
  const LtnFlow *flow = ltn_document_flow(document);
  select_ids(document, "blur neg past");
  ltn_command_dissolve(document);
  g_assert_cmpstr(string_at(flow, "mix", "inputs", "in"), ==, "clip");
  g_assert_cmpstr(string_at(flow, "odd", "inputs", "left"), ==, "clip");
  /* Without its delay, the loop is not closed again. */
  g_assert_null(string_at(flow, "mix", "inputs", "layer"));
}

static void test_paste(void) {
  g_autoptr(LtnDocument) document = open_sample();
  g_autoptr(LtnDocument) other = ltn_document_new();
  const LtnFlow *flow = ltn_document_flow(document);
  select_ids(document, "clip blur mix");
  g_autofree char *text = ltn_command_copy(document);
  ltn_command_paste(document, text, (LtnSpot){0});
  g_assert_cmpstr(string_at(flow, "blur-2", "inputs", "in"), ==, "clip-2");
  g_assert_cmpstr(string_at(flow, "clip-2", "params", "path"), ==, "media/clip.png");
  g_assert_null(ltn_node_get(ltn_flow_find(flow, "mix-2"), "inputs", NULL));
  select_ids(document, "blur-2");
  ltn_command_duplicate(document);
  g_assert_cmpstr(string_at(flow, "blur-3", "inputs", "in"), ==, "clip-2");

  ltn_command_paste(other, "{\"lateen\": 1", (LtnSpot){0});
  ltn_command_paste(other, "a shopping list", (LtnSpot){0});
  g_assert_true(ltn_document_is_saved(other));
  ltn_command_paste(other, text, (LtnSpot){0});
  const char *path = string_at(ltn_document_flow(other), "clip", "params", "path");
  g_assert_true(g_path_is_absolute(path) && g_str_has_suffix(path, "/media/clip.png"));
}

static void test_code_keeps_its_includes(void) {
  static const char code[] = "#include \"lib/red.glsl\"\n" SHADER;
  g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "lib", NULL);
  g_autofree char *included = g_build_filename(folder, "red.glsl", NULL);
  g_mkdir_with_parents(folder, 0700);
  g_assert_true(g_file_set_contents(included, "#define RED 1\n", -1, NULL));
  g_autoptr(LtnDocument) document = open_sample();
  g_autoptr(LtnDocument) other = ltn_document_new();
  ltn_command_add_source(document, "red", code, (LtnSpot){0});

  g_autofree char *text = ltn_command_copy(document);
  ltn_command_paste(other, text, (LtnSpot){0});
  g_assert_cmpstr(ltn_document_problems(other, "red"), ==, NULL);
  ltn_command_paste(document, text, (LtnSpot){0});
  g_assert_cmpstr(string_at(ltn_document_flow(document), "red-2", "source", NULL), ==, code);

  g_assert_null(ltn_command_group(document, "look", TRUE, (const char *const[]){NULL}));
  g_assert_cmpstr(ltn_document_problems(document, "look"), ==, NULL);
}

static void test_group(void) {
  g_autoptr(LtnDocument) document = open_sample();
  const LtnFlow *flow = ltn_document_flow(document);
  const char *exposed[] = {"mix.opacity", NULL};
  select_ids(document, "blur mix");
  g_autofree char *between = ltn_command_group(document, "look", FALSE, exposed);
  g_assert_nonnull(strstr(between, "“neg” lies between"));
  select_ids(document, "blur neg mix past out");
  g_autofree char *taken = ltn_command_group(document, "a", FALSE, exposed);
  g_assert_nonnull(strstr(taken, "already"));

  g_assert_null(ltn_command_group(document, "look", FALSE, exposed));
  g_assert_cmpuint(flow->nodes->len, ==, 4);
  g_assert_cmpstr(string_at(flow, "look", "inputs", "in"), ==, "clip");
  g_assert_cmpstr(string_at(flow, NULL, "expose", "soft"), ==, "look.sigma");
  g_assert_null(ltn_document_problems(document, "look"));
  g_autofree char *path = ltn_command_find_sub_flow(document, ltn_document_selected_card(document));
  g_autoptr(LtnFlow) inner = ltn_flow_load(path, NULL);
  g_assert_cmpstr(string_at(inner, "past", "inputs", "initial"), ==, "in");
  g_assert_cmpstr(string_at(inner, NULL, "expose", "opacity"), ==, "mix.opacity");
  /* The first output, which bypass and the viewer use, is the one that lies farthest downstream. */
  g_assert_cmpstr(string_at(flow, "out", "inputs", "in"), ==, "look");
  g_assert_cmpstr(string_at(inner, "out", "inputs", "in"), ==, "mix");
  g_assert_cmpstr(string_at(flow, "odd", "inputs", "left"), ==, "look.blur-out");
  g_assert_cmpstr(string_at(inner, "blur-out", "inputs", "in"), ==, "blur");
}

static void test_tidy(void) {
  g_autoptr(LtnDocument) document = open_sample();
  const GPtrArray *cards = ltn_document_board(document)->cards;
  for (guint i = 0; i < cards->len; i++)
    graphene_point_init(&((LtnCard *)cards->pdata[i])->bounds.origin, 200, 0);
  ltn_command_move(document, cards, NULL);
  ltn_command_tidy(document);
  const LtnBoard *board = ltn_document_board(document);
  const LtnMemo *frame = board->memos->pdata[0];
  for (guint i = 0; i < board->cards->len; i++) {
    const LtnCard *card = board->cards->pdata[i];
    g_autoptr(GPtrArray) here = ltn_board_cards_in(board, card->bounds);
    g_assert_cmpuint(here->len, ==, 1);
    g_assert_true(graphene_rect_contains_rect(&frame->bounds, &card->bounds));
  }
  g_autofree char *text = text_of(document);
  g_assert_true(strstr(text, "\"x\": 1") && strstr(text, ", 7]"));
}

static void test_search(void) {
  static const char *const cases[][2] = {
      {"invert", "invert"},           {"gblur", "gaussian-blur"},
      {"gausian", "gaussian-blur"},   {"vingette", "vignette"},
      {"BOX bl", "box-blur"},         {"lgg", "lift-gamma-gain"},
      {"green screen", "chroma-key"}, {"zzzqx", NULL},
  };
  g_autoptr(LtnDocument) document = ltn_document_new();
  g_autoptr(GPtrArray) suggestions = ltn_suggest_types(document, LTN_SPOT_FREE);
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GPtrArray) matches = ltn_suggestions_match(suggestions, cases[i][0]);
    g_assert_cmpstr(matches->len ? ((LtnSuggestion *)matches->pdata[0])->title : NULL, ==,
                    cases[i][1]);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func("/commands/random-commands-undo", test_random_commands_undo);
  g_test_add_func("/commands/rename", test_rename);
  g_test_add_func("/commands/dissolve", test_dissolve);
  g_test_add_func("/commands/paste", test_paste);
  g_test_add_func("/commands/includes", test_code_keeps_its_includes);
  g_test_add_func("/commands/group", test_group);
  g_test_add_func("/commands/tidy", test_tidy);
  g_test_add_func("/commands/search", test_search);
  return g_test_run();
}
