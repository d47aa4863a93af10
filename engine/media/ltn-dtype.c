/* The number types of array files. */
#include "ltn-dtype.h"

#include <math.h>

#define ACCESSORS(type)                                                                            \
  static long double load_##type(const void *from) {                                               \
    return *(const type *)from;                                                                    \
  }                                                                                                \
  static void store_##type(void *to, double number) {                                              \
    *(type *)to = number; /* NOLINT(bugprone-macro-parentheses) */                                 \
  }

ACCESSORS(gint8)
ACCESSORS(guint8)
ACCESSORS(gint16)
ACCESSORS(guint16)
ACCESSORS(gint32)
ACCESSORS(guint32)
ACCESSORS(gint64)
ACCESSORS(guint64)
ACCESSORS(float)
ACCESSORS(double)

static long double load_half(const void *from) {
  guint16 bits = *(const guint16 *)from;
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  float size = exponent ? ldexpf(1024 + fraction, exponent - 25) : ldexpf(fraction, -24);
  if (exponent == 31)
    size = fraction ? NAN : INFINITY;
  return bits >> 15 ? -size : size;
}

/* Sound has these, and NumPy has not. */
static long double load_int24(const void *from) {
  gint32 wide = 0;
  memcpy((guint8 *)&wide + (G_BYTE_ORDER == G_LITTLE_ENDIAN), from, 3);
  return wide >> 8;
}

static void store_int24(void *to, double number) {
  gint32 wide = number * 256;
  memcpy(to, (guint8 *)&wide + (G_BYTE_ORDER == G_LITTLE_ENDIAN), 3);
}

/* The bounds of the 64-bit integers are the nearest doubles inside them. */
static const LtnDtype types[] = {
    {"bool", "b1", 1, TRUE, 0, 1, load_guint8, store_guint8},
    {"int8", "i1", 1, TRUE, G_MININT8, G_MAXINT8, load_gint8, store_gint8},
    {"uint8", "u1", 1, TRUE, 0, G_MAXUINT8, load_guint8, store_guint8},
    {"int16", "i2", 2, TRUE, G_MININT16, G_MAXINT16, load_gint16, store_gint16},
    {"uint16", "u2", 2, TRUE, 0, G_MAXUINT16, load_guint16, store_guint16},
    {"int24", "i3", 3, TRUE, -0x800000, 0x7fffff, load_int24, store_int24},
    {"int32", "i4", 4, TRUE, G_MININT32, G_MAXINT32, load_gint32, store_gint32},
    {"uint32", "u4", 4, TRUE, 0, G_MAXUINT32, load_guint32, store_guint32},
    {"int64", "i8", 8, TRUE, -0x1p63, 0x1p63 - 1024, load_gint64, store_gint64},
    {"uint64", "u8", 8, TRUE, 0, 0x1p64 - 2048, load_guint64, store_guint64},
    {"float16", "f2", 2, .load = load_half},
    {"float32", "f4", 4, .load = load_float, store_float},
    {"float64", "f8", 8, .load = load_double, store_double},
};

const LtnDtype *ltn_dtype_find(const char *word) {
  for (guint i = 0; i < G_N_ELEMENTS(types); i++)
    if (g_str_equal(word, types[i].name) || g_str_equal(word, types[i].code))
      return &types[i];
  return NULL;
}

const LtnDtype *ltn_dtype_of(LtnNumber number) {
  return ltn_dtype_find(number == LTN_NUMBER_INT ? "i4" : number == LTN_NUMBER_UINT ? "u4" : "f4");
}

LtnNumber ltn_number_for(double least, double most) {
  if (least >= G_MININT32 && most <= G_MAXINT32)
    return LTN_NUMBER_INT;
  return least >= 0 && most <= G_MAXUINT32 ? LTN_NUMBER_UINT : LTN_NUMBER_FLOAT;
}

gboolean ltn_dtype_convert(const LtnDtype *from_type, const void *from, double scale,
                           const LtnDtype *to_type, void *to, gsize count) {
  if (from_type == to_type && scale == 1) {
    memcpy(to, from, count * to_type->size);
    return TRUE;
  }
  gboolean held = TRUE;
  for (gsize i = 0; i < count; i++) {
    long double exact = from_type->load((const guint8 *)from + i * from_type->size) * scale;
    double number = exact;
    if (to_type->integer) {
      double whole = isnan(number) ? 0 : rint(number);
      number = CLAMP(whole, to_type->least, to_type->most);
      held &= number == whole;
    } else if (to_type->size == sizeof(float)) {
      held &= (float)number == exact || isnan(number);
    }
    to_type->store((guint8 *)to + i * to_type->size, number);
  }
  return held;
}
