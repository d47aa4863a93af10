/* Matrices, ranges, transfer curves and tone mapping, as shader text. */
#include "ltn-convert.h"

#include "ltn-shader.h"
#include "ltn-text.h"

/* out = m * in + offset, with m by rows. */
typedef struct {
  double m[3][3];
  double offset[3];
} Affine;

static void append_numbers(GString *text, const char *type, const double *numbers, guint count) {
  g_string_append_printf(text, "%s(", type);
  for (guint i = 0; i < count; i++) {
    g_string_append(text, i ? ", " : "");
    ltn_text_append_number(text, numbers[i]);
  }
  g_string_append_c(text, ')');
}

/* The brackets hold what pixels with one chroma sample have in common, which is then done once. */
static void write_affine(LtnCode *code, const char *pixel, const Affine *map) {
  static const char *const joints[] = {" + (", " + ", " + "};
  g_autoptr(GString) text = g_string_new(NULL);
  for (int c = 0; c < 3; c++) {
    g_string_append_printf(text, "%s[%d] * ", pixel, c);
    append_numbers(text, "vec3", (const double[]){map->m[0][c], map->m[1][c], map->m[2][c]}, 3);
    g_string_append(text, joints[c]);
  }
  append_numbers(text, "vec3", map->offset, 3);
  ltn_code_printf(code, "  %s.rgb = %s);\n", pixel, text->str);
}

static void write_scale(LtnCode *code, const char *pixel, const char *channels, double scale) {
  g_autoptr(GString) text = g_string_new(NULL);
  append_numbers(text, "float", &scale, 1);
  if (scale != 1)
    ltn_code_printf(code, "  %s.%s *= %s;\n", pixel, channels, text->str);
}

static Affine inverse_of(const Affine *map) {
  const double(*m)[3] = map->m;
  Affine inverse = {0};
  double determinant = 0;
  for (int r = 0; r < 3; r++)
    for (int c = 0; c < 3; c++)
      inverse.m[c][r] = m[(r + 1) % 3][(c + 1) % 3] * m[(r + 2) % 3][(c + 2) % 3] -
                        m[(r + 1) % 3][(c + 2) % 3] * m[(r + 2) % 3][(c + 1) % 3];
  for (int c = 0; c < 3; c++)
    determinant += m[0][c] * inverse.m[c][0];
  for (int r = 0; r < 3; r++) {
    for (int c = 0; c < 3; c++) {
      inverse.m[r][c] /= determinant;
      inverse.offset[r] -= inverse.m[r][c] * map->offset[c];
    }
  }
  return inverse;
}

static Affine from_luma_weights(double red, double blue) {
  double green = 1 - red - blue, u = 2 * (1 - blue), v = 2 * (1 - red);
  return (Affine){{{red, green, blue}, {-red / u, -green / u, 0.5}, {0.5, -green / v, -blue / v}}};
}

static Affine color_difference(LtnMatrix matrix) {
  switch (matrix) {
  case LTN_MATRIX_RGB:
    return (Affine){{{0, 1, 0}, {0, 0, 1}, {1, 0, 0}}};
  case LTN_MATRIX_YCGCO:
    return (Affine){{{0.25, 0.5, 0.25}, {-0.25, 0.5, -0.25}, {0.5, 0, -0.5}}};
  case LTN_MATRIX_FCC:
    return from_luma_weights(0.30, 0.11);
  case LTN_MATRIX_BT470BG:
  case LTN_MATRIX_BT601:
    return from_luma_weights(0.299, 0.114);
  case LTN_MATRIX_SMPTE240M:
    return from_luma_weights(0.212, 0.087);
  case LTN_MATRIX_BT2020:
    return from_luma_weights(0.2627, 0.0593);
  default:
    return from_luma_weights(0.2126, 0.0722);
  }
}

/* The code that a texture calls 1.0. */
static double storage_top(const LtnFormat *format) {
  return format->depth == 8 ? 255 : 65535;
}

/* What a texture calls the format's highest code. */
static double full_scale(const LtnFormat *format) {
  return format->depth == 32 ? 1 : ((1 << format->depth) - 1) / storage_top(format);
}

/* From RGB to YUV samples, as a texture holds them. */
static Affine yuv_of_rgb(const LtnFormat *format) {
  Affine map = color_difference(format->matrix);
  double level = (1 << (format->depth - 8)) / storage_top(format);
  for (int r = 0; r < 3; r++) {
    gboolean chroma = r > 0 && format->matrix != LTN_MATRIX_RGB;
    double span = format->full_range ? full_scale(format) : (chroma ? 224 : 219) * level;
    for (int c = 0; c < 3; c++)
      map.m[r][c] *= span;
    map.offset[r] = (chroma ? 128 : format->full_range ? 0 : 16) * level;
  }
  return map;
}

void ltn_convert_write_helpers(LtnCode *code, gboolean samples) {
  ltn_code_printf(code, "vec4 ltn_fetch(sampler2D image, ivec2 at) { return %s; }\n",
                  samples ? "texture(image, (vec2(at) + 0.5) / vec2(textureSize(image, 0)))"
                          : "texelFetch(image, at, 0)");
  ltn_code_printf(
      code,
      "vec4 ltn_to_bytes(vec4 c) {\n"
      "  c = clamp(mix(c, vec4(0.0), isnan(c)), 0.0, 1.0);\n"
      "  return floor(c * 255.0 + 0.5) / 255.0;\n"
      "}\n"
      /* Drivers may truncate to a half float, which would darken a picture with every pass. */
      "vec4 ltn_to_half(vec4 c) {\n"
      "  return mix(uintBitsToFloat((floatBitsToUint(c) + 0x1000u) & 0xffffe000u), c, isnan(c));\n"
      "}\n"
      "vec3 ltn_from_srgb(vec3 c) {\n"
      "  vec3 curve = pow((abs(c) + 0.055) / 1.055, vec3(2.4)) * sign(c);\n"
      "  return mix(curve, c / 12.92, lessThanEqual(abs(c), vec3(0.04045)));\n"
      "}\n"
      "vec3 ltn_to_srgb(vec3 c) {\n"
      "  vec3 curve = (1.055 * pow(abs(c), vec3(1.0 / 2.4)) - 0.055) * sign(c);\n"
      "  return mix(curve, c * 12.92, lessThanEqual(abs(c), vec3(0.0031308)));\n"
      "}\n"
      "float ltn_bilinear(sampler2D plane, vec2 at) {\n"
      "  ivec2 last = textureSize(plane, 0) - 1, cell = ivec2(floor(at));\n"
      "  ivec2 a = clamp(cell, ivec2(0), last), b = min(cell + 1, last);\n"
      "  vec2 t = fract(at);\n"
      "  return mix(mix(ltn_fetch(plane, a).r, ltn_fetch(plane, ivec2(b.x, a.y)).r, t.x),\n"
      "             mix(ltn_fetch(plane, ivec2(a.x, b.y)).r, ltn_fetch(plane, b).r, t.x),\n"
      "             t.y);\n"
      "}\n");
}

/* How far chroma sample 0 stands from the center of pixel 0, in pixels. */
static double siting_offset(LtnSiting siting, guint shift) {
  double span = (1 << shift) - 1;
  return siting == LTN_SITING_FIRST ? 0 : siting == LTN_SITING_LAST ? span : span / 2;
}

char *ltn_convert_smooth_chroma(const char *sampler, const char *at, const LtnFormat *format) {
  const double offset[] = {siting_offset(format->siting_x, format->shift_x),
                           siting_offset(format->siting_y, format->shift_y)};
  const double scale[] = {1.0 / (1 << format->shift_x), 1.0 / (1 << format->shift_y)};
  GString *text = g_string_new(NULL);
  g_string_printf(text, "ltn_bilinear(%s, (vec2(%s)", sampler, at);
  append_numbers(text, " - vec2", offset, 2);
  append_numbers(text, ") * vec2", scale, 2);
  g_string_append_c(text, ')');
  return g_string_free(text, FALSE);
}

void ltn_convert_write_decode(LtnCode *code, const char *pixel, const LtnFormat *format) {
  if (format->yuv) {
    Affine forward = yuv_of_rgb(format), back = inverse_of(&forward);
    write_affine(code, pixel, &back);
  }
  write_scale(code, pixel, format->yuv ? "a" : "rgba", 1 / full_scale(format));
  if (format->channels == 2 && !format->array)
    ltn_code_printf(code, "  %s = %s.rrrg;\n", pixel, pixel);
  else if (format->channels == 1)
    ltn_code_printf(code, "  %s = vec4(%s.rrr, 1.0);\n", pixel, pixel);
  else if (format->channels < 4)
    ltn_code_printf(code, "  %s.a = 1.0;\n", pixel);
}

/* To linear light in which 1.0 is diffuse white. For HDR that is 203 cd/m2 (ITU-R BT.2408), and HLG
 * is shown as on a display of 1000 cd/m2 (ITU-R BT.2100). */
static const char *linearizer(LtnTransfer transfer) {
  switch (transfer) {
  case LTN_TRANSFER_LINEAR:
    return "";
  case LTN_TRANSFER_SRGB:
    return "c = ltn_from_srgb(c);";
  case LTN_TRANSFER_PQ:
    return "c = pow(clamp(c, 0.0, 1.0), vec3(1.0 / 78.84375));\n"
           "  c = max(c - 0.8359375, 0.0) / (18.8515625 - 18.6875 * c);\n"
           "  c = pow(c, vec3(1.0 / 0.1593017578125)) * (10000.0 / 203.0);";
  case LTN_TRANSFER_HLG:
    return "c = clamp(c, 0.0, 1.0);\n"
           "  c = mix((exp((c - 0.55991073) / 0.17883277) + 0.28466892) / 12.0, c * c / 3.0,\n"
           "          lessThanEqual(c, vec3(0.5)));\n"
           "  c *= pow(max(dot(c, vec3(0.2627, 0.678, 0.0593)), 1e-9), 0.2) * (1000.0 / 203.0);";
  default:
    return "c = pow(max(c, 0.0), vec3(2.4));";
  }
}

/* Leaves the lower half of the range alone, and bends the rest so that 1000 cd/m2 reaches white.
 * All channels are scaled alike, which keeps hues. */
static const char tone_map[] =
    "c = max(c, 0.0);\n"
    "  float top = max(max(c.r, c.g), max(c.b, 0.5)), over = top * 2.0 - 1.0;\n"
    "  float peak = 2000.0 / 203.0 - 1.0;\n"
    "  c *= min(0.5 + 0.5 * over * (1.0 + over / (peak * peak)) / (1.0 + over), 1.0) / top;";

void ltn_convert_write_display(LtnCode *code, const char *pixel, const LtnFormat *format) {
  static const Affine from_bt2020 = {{{1.660491, -0.587641, -0.072850},
                                      {-0.124550, 1.132900, -0.008349},
                                      {-0.018151, -0.100579, 1.118730}}};
  static const Affine from_p3 = {
      {{1.224940, -0.224940, 0}, {-0.042057, 1.042057, 0}, {-0.019638, -0.078636, 1.098274}}};
  LtnTransfer transfer = format->transfer;
  gboolean hdr = transfer == LTN_TRANSFER_PQ || transfer == LTN_TRANSFER_HLG;
  ltn_code_printf(code, "  {\n  vec3 c = %s.rgb;\n  %s\n", pixel, linearizer(transfer));
  if (format->primaries == LTN_PRIMARIES_DISPLAY_P3)
    write_affine(code, "c", &from_p3);
  else if (format->primaries == LTN_PRIMARIES_BT2020 ||
           (hdr && format->primaries == LTN_PRIMARIES_UNKNOWN))
    write_affine(code, "c", &from_bt2020);
  gboolean srgb = transfer == LTN_TRANSFER_LINEAR || transfer == LTN_TRANSFER_SRGB;
  ltn_code_printf(code, "  %s\n  %s.rgb = %s;\n  }\n", hdr ? tone_map : "", pixel,
                  srgb ? "ltn_to_srgb(c)" : "pow(max(c, 0.0), vec3(1.0 / 2.4))");
}

void ltn_convert_write_encode(LtnCode *code, const char *pixel, const LtnFormat *format,
                              LtnTransfer from) {
  const char *p = pixel;
  if (format->array)
    return;
  ltn_code_printf(code, "  %s = mix(%s, vec4(0.0), isnan(%s));\n", p, p, p);
  if (format->transfer == LTN_TRANSFER_LINEAR && from != LTN_TRANSFER_LINEAR)
    ltn_code_printf(code, "  %s.rgb = ltn_from_srgb(%s.rgb);\n", p, p);
  if (format->depth != 32)
    ltn_code_printf(code, "  %s = clamp(%s, 0.0, 1.0);\n", p, p);
  if (!ltn_format_has_alpha(format))
    ltn_code_printf(code, "  %s.rgb *= clamp(%s.a, 0.0, 1.0);\n", p, p);
  if (format->channels <= 2)
    ltn_code_printf(code, "  %s.rg = vec2(dot(%s.rgb, vec3(0.2126, 0.7152, 0.0722)), %s.a);\n", p,
                    p, p);
  if (format->yuv) {
    Affine map = yuv_of_rgb(format);
    write_affine(code, pixel, &map);
  }
  write_scale(code, pixel, format->yuv ? "a" : "rgba", full_scale(format));
}

/* The largest integers are no floats, so the clamp stops at the float below them. */
void ltn_convert_write_number(LtnCode *code, const char *pixel, LtnNumber from, LtnNumber to) {
  static const char *const conversions[3][3] = {
      [LTN_NUMBER_FLOAT][LTN_NUMBER_INT] =
          "intBitsToFloat(ivec4(roundEven(clamp(mix(p, vec4(0.0), isnan(p)), -2147483648.0, "
          "2147483520.0))) | ivec4(greaterThan(p, vec4(2147483520.0))) * 127)",
      [LTN_NUMBER_FLOAT][LTN_NUMBER_UINT] =
          "uintBitsToFloat(uvec4(roundEven(clamp(mix(p, vec4(0.0), isnan(p)), 0.0, 4294967040.0)))"
          " | uvec4(greaterThan(p, vec4(4294967040.0))) * 255u)",
      [LTN_NUMBER_INT][LTN_NUMBER_FLOAT] = "vec4(floatBitsToInt(p))",
      [LTN_NUMBER_INT][LTN_NUMBER_UINT] = "intBitsToFloat(max(floatBitsToInt(p), 0))",
      [LTN_NUMBER_UINT][LTN_NUMBER_FLOAT] = "vec4(floatBitsToUint(p))",
      [LTN_NUMBER_UINT][LTN_NUMBER_INT] = "uintBitsToFloat(min(floatBitsToUint(p), 0x7fffffffu))",
  };
  if (from != to)
    ltn_code_printf(code, "  { vec4 p = %s; %s = %s; }\n", pixel, pixel, conversions[from][to]);
}

char *ltn_convert_widened(const char *value, LtnNumber number, guint channels) {
  static const char *const rests[] = {".rrr, 1", ".rg, 0, 1", ".rgb, 1", ""};
  const LtnNumberWords *words = ltn_number_words(number);
  return g_strdup_printf("%s(%s(%s%s))", words->to_bits, words->type, value, rests[channels - 1]);
}

void ltn_convert_write_widening(LtnCode *code, const char *pixel, LtnNumber number,
                                guint channels) {
  g_autofree char *value = g_strdup_printf("%s(%s)", ltn_number_words(number)->from_bits, pixel);
  g_autofree char *wide = ltn_convert_widened(value, number, channels);
  ltn_code_printf(code, "  %s = %s;\n", pixel, wide);
}
