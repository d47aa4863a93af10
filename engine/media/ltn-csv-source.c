/* Reads a table of numbers in text. It is parsed once, into a scratch file of doubles, so that a
 * fault anywhere shows before the first frame and any block can then be read. */
#include "ltn-array-source.h"
#include "ltn-csv-cell.h"
#include "ltn-csv-rows.h"
#include "ltn-limits.h"
#include "ltn-text.h"

enum {
  /* The decimal mark and the empty margins are judged by the rows in this much text. */
  HEAD_BYTES = 1 << 18,
  SMALL_FILE_BYTES = 1 << 22,
};

typedef struct {
  LtnArraySource *array;
  LtnCsvRows *rows;
  char decimal;      /* 0 until a cell shows it. */
  GArray *picked;    /* guint: the columns to read. */
  gboolean chosen;   /* The user picked them. */
  GPtrArray *names;  /* The cells of the last heading. */
  int first_line;    /* Of the numbers. */
  guint width;       /* Cells in that line. */
  guint left, right; /* The columns outside these are an empty margin. */
  gint64 gaps;
  int gap_line;
  int rounded_line;
  int hole_line; /* The first row of numbers that follows one of empty cells. */
} Table;

static const char *cell_at(const Table *table, guint column) {
  return ltn_csv_rows_cell(table->rows, column);
}

static LtnPlace here(const Table *table) {
  return (LtnPlace){.line = table->rows->line};
}

static guint picked_at(const Table *table, guint index) {
  return table->picked->len ? g_array_index(table->picked, guint, index) : index;
}

static guint count_picked(const Table *table) {
  return table->picked->len ?: table->rows->count;
}

/* "3" or "2-4", counted from 1. */
static gboolean pick_range(Table *table, const char *word) {
  g_auto(GStrv) ends = g_strsplit(word, "-", 2);
  guint64 first = 0, last = 0;
  if (!ends[0] || !g_ascii_string_to_unsigned(ends[0], 10, 1, LTN_MAX_SIDE, &first, NULL) ||
      !g_ascii_string_to_unsigned(ends[1] ?: ends[0], 10, first, LTN_MAX_SIDE, &last, NULL))
    return FALSE;
  for (guint column = first - 1; column < last && table->picked->len <= LTN_MAX_SIDE; column++)
    g_array_append_val(table->picked, column);
  return TRUE;
}

static gboolean pick_name(Table *table, const char *word) {
  for (guint column = 0; column < table->rows->count; column++)
    if (g_str_equal(cell_at(table, column), word))
      return g_array_append_val(table->picked, column) != NULL;
  return FALSE;
}

/* Gives the first word that is neither a range nor a name in this row, or NULL. */
static const char *pick_columns(Table *table, char **words) {
  g_array_set_size(table->picked, 0);
  for (; *words; words++)
    if (!pick_range(table, g_strstrip(*words)) && !pick_name(table, *words))
      return *words;
  return NULL;
}

static void note_names(Table *table) {
  g_ptr_array_set_size(table->names, 0);
  for (guint column = 0; column < table->rows->count; column++)
    g_ptr_array_add(table->names, g_utf8_make_valid(cell_at(table, column), -1));
}

static gboolean has_number(const Table *table) {
  for (guint i = 0; i < count_picked(table); i++)
    if (ltn_cell_is_number(ltn_cell_read_either(cell_at(table, picked_at(table, i)))))
      return TRUE;
  return FALSE;
}

/* "x1" and "-" are names, but "1.2.3", "$5" and "#REF!" are faulty data. */
static gboolean is_name(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  const char *at = valid;
  while (*at && !g_unichar_isalnum(g_utf8_get_char(at)))
    at = g_utf8_next_char(at);
  return ltn_cell_read_either(text).kind == LTN_CELL_TEXT && *text != '#' &&
         !g_unichar_isdigit(g_utf8_get_char(at));
}

static gboolean has_name(const Table *table) {
  for (guint column = 0; column < table->rows->count; column++)
    if (is_name(cell_at(table, column)))
      return TRUE;
  return FALSE;
}

/* Leaves the reader at the heading that has the names in `columns`, if there are any. */
static gboolean find_columns(Table *table, GError **error) {
  const char *wanted = ltn_settings_text(&table->array->source.settings, "columns");
  g_auto(GStrv) words = g_strsplit(wanted, ",", -1);
  table->chosen = words[0] != NULL;
  for (const char *unknown; (unknown = pick_columns(table, words));) {
    g_array_set_size(table->picked, 0);
    if (table->rows->count && !has_number(table))
      note_names(table);
    if (table->rows->at < HEAD_BYTES && !ltn_csv_rows_next(table->rows, error))
      return FALSE;
    if (table->rows->count && (table->rows->at < HEAD_BYTES || !pick_columns(table, words)))
      continue;
    g_autofree char *hint = ltn_text_suggest(unknown, table->names);
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "it has no column named '%s'%s", unknown,
                    hint);
  }
  return TRUE;
}

/* "#REF!", "#NAME?" or "#N/A N/A", which stand in place of a number. @text starts with #. */
static gboolean is_spreadsheet_error(const char *text) {
  return g_str_has_prefix(text, "#N/A") ||
         (text[1] != '#' && !strchr(text, ' ') && strchr("!?", text[strlen(text) - 1]));
}

/* Such as "## Run 3" or "########", which start as those do. Spaces may have split it. */
static gboolean may_be_comment(const Table *table) {
  const char *text = cell_at(table, 0);
  if (*text != '#' || is_spreadsheet_error(text) || (table->chosen && has_number(table)))
    return FALSE;
  return table->rows->count == 1 || (table->rows->separator == ' ' && has_name(table));
}

static gboolean find_numbers(Table *table, GError **error) {
  int doubtful = 0; /* A line that is a faulty cell if the table has one column. */
  for (;;) {
    if (!ltn_csv_rows_next(table->rows, error))
      return FALSE;
    if (!table->rows->count)
      return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "it is text, but holds no numbers%s",
                      table->chosen ? " in the columns asked for" : "");
    if (has_name(table) && !has_number(table)) {
      note_names(table);
      doubtful = 0;
    } else if (!may_be_comment(table)) {
      break;
    } else if (table->rows->count == 1 && !strchr(cell_at(table, 0), ' ')) {
      doubtful = table->rows->line;
    }
  }
  table->width = table->rows->count;
  table->first_line = table->width == 1 && doubtful ? doubtful : table->rows->line;
  return TRUE;
}

static void learn_decimal(Table *table, const char *text) {
  if (table->decimal || !strpbrk(text, ".,"))
    return;
  gboolean point = ltn_cell_is_number(ltn_cell_read(text, '.'));
  if (point != ltn_cell_is_number(ltn_cell_read(text, ',')))
    table->decimal = point ? '.' : ',';
}

static void widen_margins(Table *table, guint column) {
  table->left = MIN(table->left, column);
  table->right = MAX(table->right, column + 1);
}

/* "1,05" is hardly two numbers, nor is "1,5" under a single name. */
static gboolean may_be_one_column(const Table *table) {
  const char *first = cell_at(table, 0), *second = cell_at(table, 1);
  return table->rows->separator == ',' && table->rows->count == 2 &&
         ltn_cell_read(first, '.').kind == LTN_CELL_WHOLE && g_ascii_isdigit(*second) &&
         ltn_cell_read(second, '.').kind == LTN_CELL_WHOLE;
}

static gboolean study_head(Table *table, GError **error) {
  gboolean asked = table->decimal != 0, pairs = TRUE, suspect = table->names->len == 1;
  table->left = G_MAXUINT;
  for (gsize start = table->rows->at; table->rows->count && table->rows->at - start < HEAD_BYTES;) {
    for (guint i = 0; i < count_picked(table); i++) {
      const char *text = cell_at(table, picked_at(table, i));
      learn_decimal(table, text);
      if (*text && i < table->width)
        widen_margins(table, i);
    }
    pairs &= may_be_one_column(table);
    suspect |= cell_at(table, 1)[0] == '0' && cell_at(table, 1)[1];
    if (!ltn_csv_rows_next(table->rows, error))
      return FALSE;
  }
  if (pairs && suspect && !asked && table->names->len != 2)
    return ltn_fail(error, LTN_ERROR_INVALID, (LtnPlace){.line = table->first_line},
                    "its commas may part two columns or be decimal commas; set the source's "
                    "parameter decimal to point or comma");
  return TRUE;
}

/* A spreadsheet saves the empty columns to the left of a table, and some programs end each line
 * with a separator. */
static void pick_all(Table *table) {
  for (guint i = 0; table->names->len > 1 && i < MIN(table->names->len, table->width); i++)
    if (*(char *)table->names->pdata[i])
      widen_margins(table, i);
  for (guint column = table->left; column < table->right; column++)
    g_array_append_val(table->picked, column);
}

static gboolean check_width(const Table *table, GError **error) {
  guint count = table->rows->count, needed = table->chosen ? table->width : table->right;
  gboolean fits = count >= needed;
  for (guint column = 0; column < count; column++)
    fits &=
        (column < needed && (table->chosen || column >= table->left)) || !*cell_at(table, column);
  if (fits)
    return TRUE;
  if (count == table->width)
    return ltn_fail(error, LTN_ERROR_INVALID, here(table),
                    "it has a value in a column that was empty until here; name the columns to "
                    "read in the source's parameter columns");
  gboolean commas = table->rows->separator == ',' && MAX(count, table->width) == 2;
  return ltn_fail(
      error, LTN_ERROR_INVALID, here(table), "column %u: this row has %u %s, but line %d has %u%s",
      MIN(count, table->width) + 1, count, count == 1 ? "cell" : "cells", table->first_line,
      table->width, commas ? "; for decimal commas, set the source's parameter decimal=comma" : "");
}

/* A single row is a 1-D array, as is each row of a stream. Any other table is a frame. */
static gboolean check_size(const Table *table, GError **error) {
  return table->array->rows != 1 || ltn_settings_number(&table->array->source.settings, "stream") ||
         ltn_size_check(table->picked->len ?: 1, 2, error);
}

static gboolean refuse_cell(const Table *table, guint column, GError **error) {
  const char *text = cell_at(table, column), *mend = "";
  if (strlen(text) > LTN_MAX_TOKEN_BYTES)
    return ltn_fail(error, LTN_ERROR_LIMIT, here(table),
                    "column %u: a number may have at most %d bytes", column + 1,
                    LTN_MAX_TOKEN_BYTES);
  g_autofree char *shown = g_utf8_make_valid(text, MIN(strlen(text), 40));
  if (ltn_cell_is_number(ltn_cell_read_either(text)))
    mend = table->decimal == ',' ? " with a decimal comma" : " with a decimal point";
  else if (table->rows->line == table->first_line)
    mend = "; the source's parameter columns picks the columns to read, and skip passes over lines";
  return ltn_fail(error, LTN_ERROR_INVALID, here(table), "column %u: '%s' is not a number%s",
                  column + 1, shown, mend);
}

/* For 1.234 or 1,234 with no other number to go by. Semicolons go with decimal commas. */
static gboolean settle_decimal(Table *table, guint column, GError **error) {
  const char *text = cell_at(table, column), *mark = strpbrk(text, ".,");
  learn_decimal(table, text);
  if (table->decimal || !mark || !ltn_cell_is_number(ltn_cell_read_either(text)))
    return TRUE;
  table->decimal = *mark;
  gboolean semicolons = table->rows->separator == ';' && table->width > 1;
  return (*mark == ',') == semicolons ||
         ltn_fail(error, LTN_ERROR_INVALID, here(table),
                  "column %u: '%s' may be a fraction or have thousands set off; set the source's "
                  "parameter decimal to point or comma",
                  column + 1, text);
}

static gboolean read_cell(Table *table, guint column, double *value, GError **error) {
  if (!table->decimal && !settle_decimal(table, column, error))
    return FALSE;
  if (column >= table->rows->count)
    return ltn_fail(error, LTN_ERROR_INVALID, here(table), "it has no column %u", column + 1);
  LtnCell cell = ltn_cell_read(cell_at(table, column), table->decimal ?: '.');
  if (cell.kind == LTN_CELL_TEXT)
    return refuse_cell(table, column, error);
  if (cell.kind == LTN_CELL_EMPTY && table->gaps++ == 0)
    table->gap_line = table->rows->line;
  if (!table->rounded_line && ltn_cell_loses_digits(cell))
    table->rounded_line = table->rows->line;
  table->array->whole_numbers &= cell.kind == LTN_CELL_WHOLE;
  *value = cell.value;
  return TRUE;
}

static gboolean copy_numbers(Table *table, FILE *scratch, GError **error) {
  g_autofree double *values = g_new(double, table->picked->len);
  for (ltn_csv_rows_rewind(table->rows, TRUE); ltn_csv_rows_next(table->rows, error);) {
    if (!table->rows->count)
      return TRUE;
    if (table->rows->line < table->first_line)
      continue;
    if (!check_width(table, error) || !check_size(table, error))
      return FALSE;
    gboolean hole = table->width == 1 ? table->rows->after_blank : table->rows->after_empty;
    if (hole && table->array->rows > 0 && !table->hole_line)
      table->hole_line = table->rows->line;
    for (guint i = 0; i < table->picked->len; i++)
      if (!read_cell(table, picked_at(table, i), &values[i], error))
        return FALSE;
    if (!ltn_scratch_write(scratch, values, table->picked->len * sizeof *values, error))
      return FALSE;
    table->array->rows++;
  }
  return FALSE;
}

static gboolean convert(Table *table, GError **error) {
  LtnInput *input = table->array->source.input;
  if (!find_columns(table, error) || !find_numbers(table, error) || !study_head(table, error))
    return FALSE;
  if (!table->chosen)
    pick_all(table);
  gint64 size = ltn_input_size(input);
  g_autoptr(FILE) scratch = ltn_scratch_open(size >= 0 && size < SMALL_FILE_BYTES, error);
  return scratch && copy_numbers(table, scratch, error) &&
         ltn_input_adopt(input, scratch, 0, error);
}

/* One column or one row is a 1-D array. */
static void set_shape(LtnArraySource *array, guint columns) {
  if (ltn_settings_number(&array->source.settings, "stream")) {
    array->frames = array->rows;
    array->rows = columns;
  } else if (columns > 1 && array->rows == 1) {
    array->facts.across = TRUE;
    array->rows = columns;
  } else if (columns > 1) {
    array->columns = columns;
  }
}

static void warn_of_losses(const Table *table) {
  const LtnSource *source = &table->array->source;
  if (table->gaps)
    ltn_media_warn(&source->context, source->name,
                   "empty cells are read as NaN: %" G_GINT64_FORMAT " of them, from line %d",
                   table->gaps, table->gap_line);
  if (table->hole_line)
    ltn_media_warn(&source->context, source->name,
                   "rows with no value are left out, the first of them before line %d",
                   table->hole_line);
  if (table->rounded_line && source->info.format.number == LTN_NUMBER_FLOAT)
    ltn_media_warn(&source->context, source->name,
                   "some of its numbers, from line %d, have more digits than a wire holds, and are "
                   "rounded to float32",
                   table->rounded_line);
}

static gboolean open_source(LtnSource *source, GError **error) {
  LtnArraySource *array = (LtnArraySource *)source;
  const LtnSettings *settings = &source->settings;
  g_auto(LtnCsvRows) rows;
  g_autoptr(GArray) picked = g_array_new(FALSE, FALSE, sizeof(guint));
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  Table table = {array, &rows, .picked = picked, .names = names};
  if (!ltn_settings_is(settings, "decimal", "auto"))
    table.decimal = ltn_settings_is(settings, "decimal", "comma") ? ',' : '.';
  ltn_csv_rows_init(&rows, source->input, ltn_settings_number(settings, "skip"), table.decimal);
  array->type = ltn_dtype_find("float64");
  array->channels = 1;
  array->whole_numbers = array->hushed = TRUE;
  if (!convert(&table, error))
    return FALSE;
  set_shape(array, picked->len);
  if (!ltn_array_source_start(array, error))
    return FALSE;
  warn_of_losses(&table);
  return TRUE;
}

const LtnSourceClass ltn_csv_source = {
    sizeof(LtnArraySource), ltn_csv_recognize,     open_source,
    ltn_array_source_read,  ltn_array_source_seek, ltn_array_source_clear};
