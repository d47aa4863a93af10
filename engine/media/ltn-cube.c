/* Color lookup tables in the .cube format, read as a still array for the `lut` unit.
 *
 * The array is a list of triples in rows, padded with zeros: (minus the dimensions, the size, 0),
 * the domain's minimum, its maximum, and then the entries in the file's order. */
#include "ltn-limits.h"
#include "ltn-pixels.h"
#include "ltn-source-private.h"
#include "ltn-text.h"

#include <float.h>
#include <math.h>

#define SPACE " \t"

enum {
  ROW_TRIPLES = 512,
  HEAD_TRIPLES = 3,
  MOST_WORDS = 4,
};

typedef struct {
  LtnSource *source;
  LtnPlace place;
  int dimensions, size;
  float domain[2][3];
  int entries, filled;
} Reader;

static gboolean ends_line(int byte) {
  return byte == '\n' || byte == '\r' || byte < 0;
}

static gboolean is_space(int byte) {
  return byte == ' ' || byte == '\t';
}

static gboolean is_like_a_keyword(LtnInput *input, gsize at) {
  return ltn_input_has_at(input, at, "TITLE") || ltn_input_has_at(input, at, "LUT_") ||
         ltn_input_has_at(input, at, "DOMAIN_");
}

/* A heading of a CSV file may start as the other keywords do. */
static gboolean is_sure_sign(LtnInput *input, gsize at) {
  if (ltn_input_has_at(input, at, "LUT_1D_SIZE") || ltn_input_has_at(input, at, "LUT_3D_SIZE"))
    return is_space(ltn_input_peek_byte(input, at + strlen("LUT_3D_SIZE")));
  return ltn_input_has_at(input, at, "TITLE \"");
}

/* Looks past comments, which a CSV file has too, for as many as that may have. */
static gboolean recognize(LtnInput *input) {
  gboolean passing = FALSE, likely = FALSE;
  gsize at = ltn_input_starts_with(input, LTN_BYTE_ORDER_MARK) ? strlen(LTN_BYTE_ORDER_MARK) : 0;
  for (int byte; at <= LTN_MAX_CSV_LINE_BYTES && (byte = ltn_input_peek_byte(input, at)) > 0;
       at++) {
    if (passing || ends_line(byte) || byte == '#') {
      passing = !ends_line(byte);
    } else if (!is_space(byte)) {
      if (is_sure_sign(input, at))
        return TRUE;
      if (!is_like_a_keyword(input, at))
        return FALSE;
      passing = likely = TRUE;
    }
  }
  return likely;
}

static gboolean read_numbers(const Reader *reader, char **words, int count, float *numbers,
                             GError **error) {
  if ((int)g_strv_length(words) != count)
    return ltn_fail(error, LTN_ERROR_INVALID, reader->place, "this line must have %d number%s",
                    count, count == 1 ? "" : "s");
  for (int i = 0; i < count; i++) {
    double number;
    if (!ltn_text_to_number(words[i], &number) || fabs(number) > FLT_MAX) {
      g_autofree char *word = g_strescape(words[i], NULL);
      return ltn_fail(error, LTN_ERROR_INVALID, reader->place, "'%.40s' is not a number", word);
    }
    numbers[i] = (float)number;
  }
  return TRUE;
}

static gboolean read_size(Reader *reader, int dimensions, char **words, GError **error) {
  int most = dimensions == 1 ? LTN_MAX_LUT_1D_SIZE : LTN_MAX_LUT_3D_SIZE;
  float size;
  if (reader->dimensions)
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, reader->place,
                    "this is a second size; a file may hold one table, either 1D or 3D");
  if (!read_numbers(reader, words, 1, &size, error))
    return FALSE;
  if (size < 2 || size > (float)most || size != floorf(size))
    return ltn_fail(error, size > (float)most ? LTN_ERROR_LIMIT : LTN_ERROR_INVALID, reader->place,
                    "the size of a %dD table must be a whole number from 2 to %d", dimensions,
                    most);
  reader->dimensions = dimensions;
  reader->size = (int)size;
  reader->entries = dimensions == 1 ? reader->size : reader->size * reader->size * reader->size;
  return TRUE;
}

/* DaVinci Resolve's way of giving the domain. */
static gboolean read_range(Reader *reader, char **words, GError **error) {
  float range[2];
  if (!read_numbers(reader, words, 2, range, error))
    return FALSE;
  for (int i = 0; i < 6; i++)
    reader->domain[i / 3][i % 3] = range[i / 3];
  return TRUE;
}

static gboolean read_keyword(Reader *reader, char **words, GError **error) {
  const char *keyword = *words++;
  if (g_str_equal(keyword, "TITLE"))
    return TRUE;
  if (g_str_equal(keyword, "LUT_1D_SIZE") || g_str_equal(keyword, "LUT_3D_SIZE"))
    return read_size(reader, keyword[4] - '0', words, error);
  if (g_str_equal(keyword, "DOMAIN_MIN") || g_str_equal(keyword, "DOMAIN_MAX"))
    return read_numbers(reader, words, 3, reader->domain[g_str_has_suffix(keyword, "MAX")], error);
  if (g_str_equal(keyword, "LUT_1D_INPUT_RANGE") || g_str_equal(keyword, "LUT_3D_INPUT_RANGE"))
    return read_range(reader, words, error);
  g_autofree char *word = g_strescape(keyword, NULL);
  return ltn_fail(error, LTN_ERROR_UNSUPPORTED, reader->place, "the keyword '%.40s' is unknown",
                  word);
}

static float *triple_at(const LtnFrame *table, int index) {
  return (float *)ltn_frame_row(table, 0, index / ROW_TRIPLES) + 3 * (gsize)(index % ROW_TRIPLES);
}

static gboolean start_table(Reader *reader, GError **error) {
  if (!reader->dimensions)
    return ltn_fail(error, LTN_ERROR_INVALID, reader->place,
                    "LUT_3D_SIZE or LUT_1D_SIZE must come before the entries");
  int rows = (HEAD_TRIPLES + reader->entries + ROW_TRIPLES - 1) / ROW_TRIPLES;
  LtnFormat format = ltn_format_packed((LtnSize){ROW_TRIPLES, rows}, 3, 32);
  format.array = TRUE;
  reader->source->still = ltn_frame_new_black(&format, error);
  return reader->source->still != NULL;
}

static gboolean read_entry(Reader *reader, char **words, GError **error) {
  if (!reader->source->still && !start_table(reader, error))
    return FALSE;
  if (reader->filled == reader->entries)
    return ltn_fail(error, LTN_ERROR_INVALID, reader->place,
                    "there are more than the %d entries that the size calls for", reader->entries);
  float *entry = triple_at(reader->source->still, HEAD_TRIPLES + reader->filled++);
  return read_numbers(reader, words, 3, entry, error);
}

static gboolean parse_line(Reader *reader, char *line, GError **error) {
  char *words[MOST_WORDS + 2] = {0}, *rest = NULL;
  if (g_str_has_prefix(line, LTN_BYTE_ORDER_MARK))
    line += strlen(LTN_BYTE_ORDER_MARK);
  line[strcspn(line, "#")] = '\0';
  for (int i = 0; i <= MOST_WORDS; i++)
    words[i] = strtok_r(i == 0 ? line : NULL, SPACE, &rest);
  if (!words[0])
    return TRUE;
  return g_ascii_isupper(words[0][0]) ? read_keyword(reader, words, error)
                                      : read_entry(reader, words, error);
}

static gboolean finish_table(const Reader *reader, GError **error) {
  if (!reader->dimensions)
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "it has no LUT_3D_SIZE or LUT_1D_SIZE");
  if (reader->filled < reader->entries)
    return ltn_source_cut_short(reader->source, error, "it has %d of its %d entries",
                                reader->filled, reader->entries);
  for (int i = 0; i < 3; i++)
    if (reader->domain[0][i] >= reader->domain[1][i])
      return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                      "its DOMAIN_MAX must be above its DOMAIN_MIN");
  float *head = triple_at(reader->source->still, 0);
  head[0] = (float)-reader->dimensions;
  head[1] = (float)reader->size;
  memcpy(head + 3, reader->domain, sizeof reader->domain);
  return TRUE;
}

/* Takes any kind of line end, and leaves it off. */
static gboolean read_line(Reader *reader, char line[LTN_MAX_LUT_LINE_BYTES + 1], GError **error) {
  LtnInput *input = reader->source->input;
  int length = 0, byte;
  reader->place.line++;
  while (!ends_line(byte = ltn_input_byte(input))) {
    if (length == LTN_MAX_LUT_LINE_BYTES)
      return ltn_fail(error, LTN_ERROR_LIMIT, reader->place, "a line may have at most %d bytes",
                      LTN_MAX_LUT_LINE_BYTES);
    line[length++] = (char)byte;
  }
  line[length] = '\0';
  if (byte == '\r' && ltn_input_starts_with(input, "\n"))
    ltn_input_byte(input);
  return TRUE;
}

static gboolean open_cube(LtnSource *source, GError **error) {
  Reader reader = {source, LTN_IN_FILE(source->name), .domain = {{0, 0, 0}, {1, 1, 1}}};
  char line[LTN_MAX_LUT_LINE_BYTES + 1];
  while (ltn_input_peek(source->input, 1))
    if (!read_line(&reader, line, error) || !parse_line(&reader, line, error))
      return FALSE;
  return finish_table(&reader, error);
}

const LtnSourceClass ltn_cube_source = {sizeof(LtnSource), recognize, open_cube};

gboolean ltn_media_is_lut(const char *path) {
  g_autoptr(LtnInput) input =
      g_file_test(path, G_FILE_TEST_IS_REGULAR) ? ltn_input_open(path, NULL, NULL) : NULL;
  return input && recognize(input);
}
