/* Splits the text of a CSV file into rows of cells. It reads UTF-16 that has a byte-order mark, and
 * takes all else as bytes. Blank lines and comments are no rows. */
#pragma once

#include "ltn-input.h"

typedef struct {
  char separator; /* A space stands for any run of spaces and tabs. */
  int line;       /* Where the row starts. */
  guint count;    /* Its cells; 0 at the end of the file. */
  /* Whether a line with no value was passed to get here, and whether that had separators. */
  gboolean after_blank, after_empty;

  LtnInput *input;
  GIConv utf16;
  GString *undecoded;
  GString *text;
  gsize at, first_at;
  int next_line, first_line;
  gboolean keeps; /* Nothing is forgotten, so that it can rewind. */
  GString *cells;
  GArray *starts;
  GError *failure;
} LtnCsvRows;

/* Whether the input starts as text with a number or a separator, or whose numbers may be to come.
 */
gboolean ltn_csv_recognize(LtnInput *input);

/* Passes @skip lines, and finds the separator, which is no comma if that is the @decimal mark. */
void ltn_csv_rows_init(LtnCsvRows *rows, LtnInput *input, int skip, char decimal);
void ltn_csv_rows_clear(LtnCsvRows *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LtnCsvRows, ltn_csv_rows_clear)

gboolean ltn_csv_rows_next(LtnCsvRows *rows, GError **error);

/* Without quotes or spaces around it; empty past the row's end. */
const char *ltn_csv_rows_cell(const LtnCsvRows *rows, guint index);

/* Goes back to the first row. This can be done until it is done with @for_good. */
void ltn_csv_rows_rewind(LtnCsvRows *rows, gboolean for_good);
