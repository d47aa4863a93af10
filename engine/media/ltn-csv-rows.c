/* Splits the text of a CSV file into rows of cells. */
#include "ltn-csv-rows.h"

#include "ltn-csv-cell.h"
#include "ltn-limits.h"

#include <errno.h>

/* In the order in which they are believed: a comma may also be a decimal mark. */
#define SEPARATORS "\t;|, "
#define NO_BREAK_SPACE "\u00a0"

enum {
  PIECE_BYTES = 1 << 16,
  LINES_JUDGED = 100,
  BYTES_JUDGED = 1 << 20,
  END = -1,
};

static const char *wide_encoding(LtnInput *input) {
  if (ltn_input_starts_with(input, "\xff\xfe"))
    return "UTF-16LE";
  return ltn_input_starts_with(input, "\xfe\xff") ? "UTF-16BE" : NULL;
}

static gboolean is_binary(int byte) {
  return byte < ' ' && !g_ascii_isspace(byte);
}

/* NULL if it is not text. It looks no further than it must, as a pipe may be slow. */
static char *peek_text(LtnInput *input) {
  const char *wide = wide_encoding(input);
  gsize size = 0, read = 0;
  for (int byte; size < LTN_INPUT_AHEAD && (byte = ltn_input_peek_byte(input, size)) >= 0; size++)
    if (!wide && is_binary(byte))
      return NULL;
  const char *head = (const char *)ltn_input_peek(input, size);
  return wide ? g_convert(head, size, "UTF-8", wide, &read, NULL, NULL) : g_strndup(head, size);
}

/* Pictures, playlists, sessions, flows and shaders that start as text. */
static gboolean is_other_text(const char *text) {
  static const char *const starts[] = {
      "<?xml",   "<!",   "<svg", "<html",    "<MPD",  "{",     "/*",
      "#define", "#EXT", "#?R",  "ffconcat", "v=0\n", "v=0\r", "SIMPLE  =",
  };
  for (guint i = 0; i < G_N_ELEMENTS(starts); i++)
    if (g_str_has_prefix(text, starts[i]))
      return TRUE;
  return FALSE;
}

gboolean ltn_csv_recognize(LtnInput *input) {
  g_autofree char *head = peek_text(input);
  if (!head)
    return FALSE;
  const char *text =
      head + (g_str_has_prefix(head, LTN_BYTE_ORDER_MARK) ? strlen(LTN_BYTE_ORDER_MARK) : 0);
  if (is_other_text(text))
    return FALSE;
  g_auto(GStrv) words = g_strsplit_set(text, SEPARATORS "\"\r\n", -1);
  for (char **word = words; *word; word++)
    if (ltn_cell_is_number(ltn_cell_read(*word, '.')))
      return TRUE;
  return strcspn(text, "\t;,") < strcspn(text, "\r\n") ||
         ltn_input_peek(input, LTN_INPUT_AHEAD + 1);
}

static void decode(LtnCsvRows *rows, const char *piece, gsize size) {
  g_string_append_len(rows->undecoded, piece, size);
  char *from = rows->undecoded->str;
  gsize left = rows->undecoded->len, room = 2 * left, known = rows->text->len;
  char *to = g_string_set_size(rows->text, known + room)->str + known;
  gboolean bad = g_iconv(rows->utf16, &from, &left, &to, &room) == (gsize)-1 && errno != EINVAL;
  g_string_truncate(rows->text, to - rows->text->str);
  g_string_erase(rows->undecoded, 0, from - rows->undecoded->str);
  if (bad || (size == 0 && left > 0))
    ltn_set_error(&rows->failure, LTN_ERROR_INVALID, LTN_NOWHERE,
                  "it starts as UTF-16, but does not go on so; save it as UTF-8");
}

static gboolean read_more(LtnCsvRows *rows) {
  if (!rows->keeps && rows->at > 0) {
    g_string_erase(rows->text, 0, rows->at);
    rows->at = 0;
  }
  if (!rows->failure && MAX(rows->text->len, rows->cells->len) > LTN_MAX_CSV_LINE_BYTES)
    ltn_set_error(&rows->failure, LTN_ERROR_LIMIT, (LtnPlace){.line = rows->line},
                  "a row, and all that is above the first, may have at most %d MiB",
                  LTN_MAX_CSV_LINE_BYTES >> 20);
  if (rows->failure)
    return FALSE;
  char piece[PIECE_BYTES];
  gsize size = ltn_input_read_some(rows->input, piece, sizeof piece);
  if (rows->utf16)
    decode(rows, piece, size);
  else
    g_string_append_len(rows->text, piece, size);
  return size > 0;
}

static inline int peek(LtnCsvRows *rows, gsize ahead) {
  while (rows->at + ahead >= rows->text->len)
    if (!read_more(rows))
      return END;
  return (guint8)rows->text->str[rows->at + ahead];
}

static gboolean take(LtnCsvRows *rows, const char *word) {
  gsize length = 0;
  for (; word[length]; length++)
    if (peek(rows, length) != (guint8)word[length])
      return FALSE;
  rows->at += length;
  return TRUE;
}

static gboolean ends_line(int byte) {
  return byte == '\n' || byte == '\r' || byte == END;
}

static inline gboolean take_line_end(LtnCsvRows *rows) {
  int byte = peek(rows, 0);
  if (byte != '\n' && byte != '\r')
    return FALSE;
  gsize length = byte == '\r' && peek(rows, 1) == '\n' ? 2 : 1;
  rows->at += length;
  rows->next_line += rows->next_line < G_MAXINT;
  return TRUE;
}

/* The bytes up to the line's end, which are then all at hand. */
static gsize measure_line(LtnCsvRows *rows) {
  gsize length = 0;
  while (!ends_line(peek(rows, length)))
    length += MAX(strcspn(rows->text->str + rows->at + length, "\r\n"), 1);
  return length;
}

static gboolean pass_line(LtnCsvRows *rows) {
  gsize length = measure_line(rows);
  rows->at += length;
  return take_line_end(rows);
}

static void pass_spaces(LtnCsvRows *rows) {
  while (take(rows, " ") || (rows->separator != '\t' && take(rows, "\t")) ||
         take(rows, NO_BREAK_SPACE))
    continue;
}

static gboolean ends_cell(const LtnCsvRows *rows, int byte) {
  return ends_line(byte) || byte == rows->separator || (byte == '\t' && rows->separator == ' ');
}

static void read_quoted(LtnCsvRows *rows) {
  int line = rows->next_line;
  for (int byte; (byte = peek(rows, 0)) != END;) {
    gsize plain = strcspn(rows->text->str + rows->at, "\"\r\n");
    g_string_append_len(rows->cells, rows->text->str + rows->at, (gssize)plain);
    rows->at += plain;
    if (plain > 0)
      continue;
    if (take_line_end(rows))
      byte = ' ';
    else if (rows->at++, byte == '"' && !take(rows, "\""))
      return;
    g_string_append_c(rows->cells, byte ?: '?');
  }
  if (!rows->failure)
    ltn_set_error(&rows->failure, LTN_ERROR_INVALID, (LtnPlace){.line = line},
                  "column %u: its quote is never closed", rows->starts->len);
}

static void trim_cell(GString *cells, gsize start) {
  g_string_erase(cells, start, strspn(cells->str + start, " \t"));
  for (gsize cut = 1; cut && cells->len > start; g_string_truncate(cells, cells->len - cut))
    cut = g_str_has_suffix(cells->str + MAX(start + 2, cells->len) - 2, NO_BREAK_SPACE)
              ? 2
              : g_ascii_isspace(cells->str[cells->len - 1]);
}

static void read_cell(LtnCsvRows *rows) {
  guint start = rows->cells->len;
  g_array_append_val(rows->starts, start);
  if (take(rows, "\"") || take(rows, "=\""))
    read_quoted(rows);
  for (int byte; !ends_cell(rows, byte = peek(rows, 0)); rows->at++)
    g_string_append_c(rows->cells, byte ?: '?');
  trim_cell(rows->cells, start);
  g_string_append_c(rows->cells, '\0');
}

static gboolean take_separator(LtnCsvRows *rows) {
  gboolean there = !ends_line(peek(rows, 0));
  rows->at += there;
  pass_spaces(rows);
  return there && (rows->separator != ' ' || !ends_line(peek(rows, 0)));
}

/* A spreadsheet's errors, such as #N/A and #DIV/0!, start as a comment does. */
static inline gboolean at_comment(LtnCsvRows *rows) {
  return peek(rows, 0) == '#' && peek(rows, 1) != '#' &&
         !(g_ascii_isupper(peek(rows, 1)) &&
           (g_ascii_isupper(peek(rows, 2)) || peek(rows, 2) == '/'));
}

/* FALSE if it holds nothing. */
static gboolean read_line(LtnCsvRows *rows) {
  g_string_truncate(rows->cells, 0);
  g_array_set_size(rows->starts, 0);
  rows->line = rows->next_line;
  /* A line that is too long shows far sooner this way than cell by cell. */
  measure_line(rows);
  if (rows->failure)
    return FALSE;
  pass_spaces(rows);
  if (!at_comment(rows))
    do
      read_cell(rows);
    while (take_separator(rows));
  pass_line(rows);
  return rows->cells->len > rows->starts->len;
}

gboolean ltn_csv_rows_next(LtnCsvRows *rows, GError **error) {
  rows->count = 0;
  rows->after_blank = rows->after_empty = FALSE;
  while (!rows->count && peek(rows, 0) != END && !rows->failure) {
    rows->count = read_line(rows) ? rows->starts->len : 0;
    rows->after_blank |= !rows->count && rows->starts->len > 0;
    rows->after_empty |= !rows->count && rows->starts->len > 1;
  }
  if (rows->failure)
    g_propagate_error(error, g_error_copy(rows->failure));
  return !rows->failure && ltn_input_check(rows->input, error);
}

const char *ltn_csv_rows_cell(const LtnCsvRows *rows, guint index) {
  return index < rows->count ? rows->cells->str + g_array_index(rows->starts, guint, index) : "";
}

void ltn_csv_rows_rewind(LtnCsvRows *rows, gboolean for_good) {
  rows->at = rows->first_at;
  rows->next_line = rows->first_line;
  rows->keeps = !for_good;
}

/* Titles, which have no number, have no say. Nor has a tab that only follows a comma. */
static gboolean is_well_split(const LtnCsvRows *rows) {
  const char *first = ltn_csv_rows_cell(rows, 0);
  if (rows->count < 2 || g_str_has_suffix(first, ",") || g_str_has_suffix(first, ";"))
    return FALSE;
  for (guint column = 0; column < rows->count; column++)
    if (ltn_cell_is_number(ltn_cell_read_either(ltn_csv_rows_cell(rows, column))))
      return TRUE;
  return FALSE;
}

/* Splits at every separator, and at each byte of a no-break space. */
static gboolean ends_word(int byte) {
  return ends_line(byte) || byte == '\t' || byte == ';' || byte == '|' || byte == ',' ||
         byte == ' ' || byte == '"' || byte == 0xc2 || byte == 0xa0;
}

static gboolean is_value(const char *word, gsize length) {
  char text[LTN_MAX_TOKEN_BYTES + 1];
  if (length >= sizeof text || !ltn_cell_may_start(*word))
    return FALSE;
  *(char *)mempcpy(text, word, length) = '\0';
  return ltn_cell_read_either(text).kind != LTN_CELL_TEXT;
}

/* FALSE if the line may have a value, whatever the separator is, or is the last. */
static gboolean pass_title(LtnCsvRows *rows) {
  gboolean comment = at_comment(rows);
  for (gsize length = 0, word = 0;; length++) {
    int byte = peek(rows, length);
    if (!ends_word(byte))
      continue;
    if (!comment && length > word && is_value(rows->text->str + rows->at + word, length - word))
      return FALSE;
    word = length + 1;
    if (ends_line(byte)) {
      rows->at += length;
      return take_line_end(rows);
    }
  }
}

/* Goes past a long head, which would leave no numbers to judge by. A short one is kept, since lines
 * are not rows where a heading has line ends in quotes. */
static void pass_long_head(LtnCsvRows *rows) {
  while (pass_title(rows))
    continue;
  if (rows->next_line - rows->first_line < LINES_JUDGED / 2 &&
      rows->at - rows->first_at < PIECE_BYTES)
    ltn_csv_rows_rewind(rows, FALSE);
}

/* How many of the next rows it splits well. It stays where it is. */
static guint judge_separator(LtnCsvRows *rows, char separator) {
  gsize start = rows->at;
  int line = rows->next_line;
  guint score = 0;
  rows->separator = separator;
  for (guint i = 0; i < LINES_JUDGED && (i < 2 || rows->at - start < BYTES_JUDGED) &&
                    ltn_csv_rows_next(rows, NULL) && rows->count;
       i++) {
    score += is_well_split(rows);
  }
  rows->at = start;
  rows->next_line = line;
  return score;
}

static char find_separator(LtnCsvRows *rows, char decimal) {
  char best = ';';
  guint most = 0;
  pass_long_head(rows);
  for (const char *separator = SEPARATORS; *separator; separator++) {
    guint score = *separator == ',' && decimal == ',' ? 0 : judge_separator(rows, *separator);
    if (score > 2 * most) {
      best = *separator;
      most = score;
    }
  }
  ltn_csv_rows_rewind(rows, FALSE);
  return best;
}

/* Excel reads and writes a first line such as "sep=;". */
static char take_stated_separator(LtnCsvRows *rows) {
  if (!take(rows, "sep=") && !take(rows, "\"sep="))
    return 0;
  int separator = peek(rows, 0);
  pass_line(rows);
  return ends_line(separator) ? 0 : (char)separator;
}

void ltn_csv_rows_init(LtnCsvRows *rows, LtnInput *input, int skip, char decimal) {
  const char *wide = wide_encoding(input);
  *rows = (LtnCsvRows){.input = input,
                       .utf16 = wide ? g_iconv_open("UTF-8", wide) : NULL,
                       .undecoded = g_string_new(NULL),
                       .text = g_string_new(NULL),
                       .next_line = 1,
                       .cells = g_string_new(NULL),
                       .starts = g_array_new(FALSE, FALSE, sizeof(guint))};
  take(rows, LTN_BYTE_ORDER_MARK);
  char stated = take_stated_separator(rows);
  while (rows->next_line <= skip && pass_line(rows))
    continue;
  rows->first_at = rows->at;
  rows->first_line = rows->next_line;
  rows->keeps = TRUE;
  rows->separator = stated ?: find_separator(rows, decimal);
}

void ltn_csv_rows_clear(LtnCsvRows *rows) {
  g_clear_pointer(&rows->utf16, g_iconv_close);
  g_string_free(rows->undecoded, TRUE);
  g_string_free(rows->text, TRUE);
  g_string_free(rows->cells, TRUE);
  g_array_unref(rows->starts);
  g_clear_error(&rows->failure);
}
