/* Ranks suggestions by how well a query fits their texts. */
#include "ltn-suggestions.h"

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

static int match(const LtnSuggestion *suggestion, char **words) {
  g_autofree char *about = g_strjoin(" ", suggestion->description, suggestion->family, NULL);
  g_autofree char *title = g_utf8_casefold(suggestion->title, -1),
                  *purpose = g_utf8_casefold(about, -1);
  int sum = 0;
  for (; *words && sum < MATCH_NONE; words++)
    sum += **words ? match_word(title, purpose, *words) : 0;
  return sum;
}

static int compare_scores(gconstpointer a, gconstpointer b, gpointer scores) {
  return GPOINTER_TO_INT(g_hash_table_lookup(scores, *(gconstpointer const *)a)) -
         GPOINTER_TO_INT(g_hash_table_lookup(scores, *(gconstpointer const *)b));
}

GPtrArray *ltn_suggestions_match(const GPtrArray *suggestions, const char *query) {
  g_autofree char *text = g_utf8_casefold(query, -1);
  g_auto(GStrv) words = g_strsplit(text, " ", -1);
  g_autoptr(GHashTable) scores = g_hash_table_new(NULL, NULL);
  GPtrArray *matches = g_ptr_array_new();
  for (guint i = 0; i < suggestions->len; i++) {
    int score = match(suggestions->pdata[i], words);
    g_hash_table_insert(scores, suggestions->pdata[i], GINT_TO_POINTER(score));
    if (score < MATCH_NONE)
      g_ptr_array_add(matches, suggestions->pdata[i]);
  }
  g_ptr_array_sort_with_data(matches, compare_scores, scores);
  return matches;
}
