/* Reads and writes the number in a cell. */
#include "ltn-csv-cell.h"

#include "ltn-limits.h"

#include <float.h>
#include <math.h>

typedef struct {
  const char *at;
  char plain[LTN_MAX_TOKEN_BYTES + 1]; /* The number as C writes it. */
  gsize length;
} Scanner;

static gboolean take(Scanner *scanner, const char *word) {
  gsize size = strlen(word);
  if (scanner->at[0] != word[0] || strncmp(scanner->at, word, size) != 0)
    return FALSE;
  scanner->at += size;
  return TRUE;
}

static int copy_digits(Scanner *scanner) {
  int count = 0;
  for (; g_ascii_isdigit(*scanner->at); count++)
    scanner->plain[scanner->length++] = *scanner->at++;
  return count;
}

static void copy_sign(Scanner *scanner) {
  if (!take(scanner, "+") && (take(scanner, "-") || take(scanner, "−")))
    scanner->plain[scanner->length++] = '-';
}

static gboolean take_group_mark(Scanner *scanner, char decimal) {
  /* The last is the no-break space of Windows' code pages. */
  static const char *const marks[] = {" ", "'", "’", "\u00a0", "\u202f", "\u2009", "\xa0"};
  for (guint i = 0; i < G_N_ELEMENTS(marks); i++)
    if (take(scanner, marks[i]))
      return TRUE;
  return take(scanner, decimal == '.' ? "," : ".");
}

/* The digits before the decimal mark, or -1 if they are grouped but not in threes. */
static int copy_whole_part(Scanner *scanner, char decimal) {
  gboolean may_group = *scanner->at != '0';
  int count = copy_digits(scanner);
  may_group &= count >= 1 && count <= 3;
  for (; may_group && *scanner->at && take_group_mark(scanner, decimal); count += 3)
    if (copy_digits(scanner) != 3)
      return -1;
  return count;
}

static int count_last_zeros(const Scanner *scanner) {
  int zeros = 0;
  for (gsize i = scanner->length; i-- > 0 && strchr("0.", scanner->plain[i]);)
    zeros += scanner->plain[i] == '0';
  return zeros;
}

/* Fortran writes D for E. */
static gboolean copy_exponent(Scanner *scanner, LtnCell *cell) {
  if (!*scanner->at || !strchr("eEdD", *scanner->at))
    return TRUE;
  scanner->at++;
  scanner->plain[scanner->length++] = 'e';
  const char *digits = scanner->plain + scanner->length;
  copy_sign(scanner);
  int count = copy_digits(scanner);
  scanner->plain[scanner->length] = '\0';
  gint64 exponent = g_ascii_strtoll(digits, NULL, 10);
  cell->place += CLAMP(exponent, -9999, 9999);
  cell->kind = LTN_CELL_REAL;
  return count > 0;
}

static gboolean is_one_of(const char *text, const char *const *words) {
  for (; *words; words++)
    if (g_ascii_strcasecmp(text, *words) == 0)
      return TRUE;
  return FALSE;
}

static LtnCell read_word(const char *text, const Scanner *after_sign) {
  static const char *const infinite[] = {"inf", "infinity", "∞", NULL};
  static const char *const missing[] = {"NA", "N/A", "#N/A", "null", "None", NULL};
  if (is_one_of(after_sign->at, infinite))
    return (LtnCell){LTN_CELL_REAL, after_sign->length ? -INFINITY : INFINITY};
  if (g_ascii_strcasecmp(after_sign->at, "nan") == 0)
    return (LtnCell){LTN_CELL_REAL, NAN};
  return (LtnCell){is_one_of(text, missing) ? LTN_CELL_MISSING : LTN_CELL_TEXT, NAN};
}

/* Those are the first letters of the words above. */
gboolean ltn_cell_may_start(char byte) {
  return !g_ascii_isalpha(byte) || strchr("iInN", byte);
}

LtnCell ltn_cell_read(const char *text, char decimal) {
  const LtnCell none = {*text ? LTN_CELL_TEXT : LTN_CELL_EMPTY, NAN};
  if (!*text || strlen(text) > LTN_MAX_TOKEN_BYTES)
    return none;
  Scanner scanner;
  scanner.at = text;
  scanner.length = 0;
  copy_sign(&scanner);
  if (!g_ascii_isdigit(*scanner.at) && *scanner.at != decimal)
    return read_word(text, &scanner);
  LtnCell cell = {LTN_CELL_WHOLE};
  int whole = copy_whole_part(&scanner, decimal), fraction = 0;
  if (take(&scanner, (char[]){decimal, '\0'})) {
    scanner.plain[scanner.length++] = '.';
    fraction = copy_digits(&scanner);
    cell.kind = LTN_CELL_REAL;
  }
  cell.place = count_last_zeros(&scanner) - fraction;
  if (whole < 0 || whole + fraction == 0 || !copy_exponent(&scanner, &cell) || *scanner.at)
    return none;
  scanner.plain[scanner.length] = '\0';
  cell.value = g_ascii_strtod(scanner.plain, NULL);
  if (cell.value == 0 && signbit(cell.value))
    cell.kind = LTN_CELL_REAL;
  return cell;
}

LtnCell ltn_cell_read_either(const char *text) {
  LtnCell cell = ltn_cell_read(text, '.');
  return cell.kind == LTN_CELL_TEXT && strpbrk(text, ".,") ? ltn_cell_read(text, ',') : cell;
}

gboolean ltn_cell_loses_digits(LtnCell cell) {
  float held = (float)cell.value;
  return held != cell.value && !isnan(held) &&
         (isinf(held) || fabs(held - cell.value) > 0.501 * pow(10, cell.place));
}

void ltn_cell_append_float(GString *text, float number) {
  static const char *const formats[] = {"%.1g", "%.2g", "%.3g", "%.4g", "%.5g",
                                        "%.6g", "%.7g", "%.8g", "%.9g"};
  char digits[G_ASCII_DTOSTR_BUF_SIZE] = "nan";
  /* A normal float that needs fewer than FLT_DIG digits gets them, as zeros are left off. */
  for (guint i = isnormal(number) ? FLT_DIG - 1 : 0; !isnan(number) && i < G_N_ELEMENTS(formats);
       i++)
    if ((float)g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, formats[i], number), NULL) ==
        number)
      break;
  g_string_append(text, digits);
}
