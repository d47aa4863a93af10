/* The numbers in the cells of a CSV file, as people and spreadsheets write them. */
#pragma once

#include <glib.h>

typedef enum {
  LTN_CELL_TEXT,
  LTN_CELL_EMPTY,
  LTN_CELL_MISSING, /* NA and the like. */
  LTN_CELL_WHOLE,
  LTN_CELL_REAL,
} LtnCellKind;

typedef struct {
  LtnCellKind kind;
  double value; /* NaN unless it is a number. */
  int place;    /* The power of 10 of its last digit that is not 0. */
} LtnCell;

/* Reads @text, whose decimal mark is @decimal: '.' or ','. The other mark, a space or an apostrophe
 * may set off thousands. */
LtnCell ltn_cell_read(const char *text, char decimal);

/* With whichever decimal mark makes a number of it. */
LtnCell ltn_cell_read_either(const char *text);

/* A quick test: FALSE if whatever starts with @byte is text. */
gboolean ltn_cell_may_start(char byte);

static inline gboolean ltn_cell_is_number(LtnCell cell) {
  return cell.kind >= LTN_CELL_WHOLE;
}

/* Whether a float would not give back the digits of @cell. */
gboolean ltn_cell_loses_digits(LtnCell cell);

/* Appends the shortest decimal that reads back as @number, whatever the locale. */
void ltn_cell_append_float(GString *text, float number);
