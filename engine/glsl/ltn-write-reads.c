/* Writes what a shader asks of its images. A pixel is a value that the host gives, a sample of the
 * whole picture or of a tile's window, a read on a grid, or an element of an array. */
#include "ltn-grid.h"
#include "ltn-limits.h"
#include "ltn-writer.h"

static LtnRead read_of(const LtnInstance *instance, guint image) {
  return ltn_shader_pass(instance->shader, instance->pass)->reads[image];
}

gboolean ltn_instance_has_value(const LtnInstance *instance, guint image) {
  return read_of(instance, image) == LTN_READ_OWN_PIXEL && instance->by_value &&
         instance->by_value[image];
}

gboolean ltn_instance_has_sampler(const LtnInstance *instance, guint image) {
  return read_of(instance, image) != LTN_READ_NEVER && !ltn_instance_has_value(instance, image);
}

gboolean ltn_instance_has_grid(const LtnInstance *instance, guint image) {
  return instance->on_grid && instance->on_grid[image];
}

static void write_size(LtnWriter *writer, const LtnToken *call) {
  int image = ltn_token_image_read(call);
  ltn_put(writer, call, "%s(", call->name->kind == LTN_NAME_READ_WHOLE_SIZE ? "ivec2" : "vec2");
  if (image >= 0) {
    ltn_put_symbol(writer, call, LTN_SYMBOL_SIZE, image);
  } else {
    ltn_put(writer, call, "textureSize(");
    ltn_write_range(writer, call + 2, ltn_token_item_end(call + 2));
    ltn_put(writer, call, ", 0)");
  }
  ltn_put(writer, call, ")");
}

/* Goes on from a position in the picture that @call reads to the one in its window. */
static void write_window(LtnWriter *writer, const LtnToken *call, const LtnToken *place) {
  int image = ltn_token_image_read(call);
  if (!writer->instance->tiled || image < 0)
    return;
  g_autofree char *window = ltn_shader_symbol(writer->instance, LTN_SYMBOL_WINDOW, image);
  g_autofree char *size = ltn_shader_symbol(writer->instance, LTN_SYMBOL_SIZE, image);
  if (call->name->kind == LTN_NAME_READ_TEXEL)
    ltn_put(writer, place, "- ivec2(%s)", window);
  else
    ltn_put(writer, place, "* (%s / %s.zw) - %s.xy / %s.zw", size, window, window, window);
}

static void write_position(LtnWriter *writer, const LtnToken *call, const LtnToken *first,
                           const LtnToken *end) {
  LtnNameKind kind = call->name->kind;
  if (writer->instance->shader->has_panoramas &&
      (kind == LTN_NAME_READ_NORM || kind == LTN_NAME_READ_LEVEL))
    ltn_put(writer, first, "ltn%ut_texture", writer->instance->position);
  ltn_put(writer, first, "(");
  ltn_write_range(writer, first, end);
  ltn_put(writer, end, ")");
  if (kind == LTN_NAME_READ_PIXEL) {
    ltn_put(writer, end, "/");
    write_size(writer, call);
  }
  write_window(writer, call, end);
}

static void write_sampling(LtnWriter *writer, const LtnToken *call) {
  const LtnToken *comma = ltn_token_item_end(call + 2), *close = call + 1 + call[1].span;
  ltn_put(writer, call, "%s", call->name->spelling);
  if (call->name->kind == LTN_NAME_READ_THIS) {
    g_autofree char *norm =
        ltn_spell_name(writer, &(LtnName){LTN_NAME_NORM, .spelling = "ltn_norm"});
    ltn_write_range(writer, call + 1, close);
    ltn_put(writer, call, ", %s", norm);
    write_window(writer, call, call);
    ltn_put(writer, call, ")");
  } else if (comma < close) {
    const LtnToken *rest = ltn_token_item_end(comma + 1);
    ltn_write_range(writer, call + 1, comma + 1);
    write_position(writer, call, comma + 1, rest);
    ltn_write_range(writer, rest, close + 1);
  } else {
    ltn_write_range(writer, call + 1, close + 1);
  }
}

static GHashTable *mentions_of(const LtnWriter *writer) {
  return ltn_shader_pass_entry(writer->instance->shader, writer->instance->pass)->mentions;
}

static const LtnToken *write_mention(LtnWriter *writer, const LtnToken *token,
                                     const LtnMention *mention) {
  static const char *const parts[] = {[LTN_AXES_X] = "x", "y", "xy"};
  g_autofree char *size = ltn_spell_pass_size(writer->instance);
  ltn_put(writer, token, "(vec2(%s) / %s).%s", writer->probe, mention->normalized ? size : "1.0",
          parts[mention->axes]);
  return mention->end;
}

const LtnToken *ltn_write_probed(LtnWriter *writer, const LtnToken *token) {
  const LtnMention *mention =
      writer->probe ? g_hash_table_lookup(mentions_of(writer), token) : NULL;
  return mention ? write_mention(writer, token, mention) : NULL;
}

/* Where @call would read, in the image's pixels, if gl_FragCoord.xy were @probe. */
static void write_probe(const LtnWriter *writer, const LtnToken *call, const char *probe) {
  LtnWriter prober = {writer->code, writer->instance, writer->module, probe};
  const LtnToken *floored = ltn_grid_floored(call), *close = call + 1 + call[1].span;
  ltn_put(&prober, call, "(");
  if (call->name->kind == LTN_NAME_READ_THIS) {
    write_mention(&prober, call, &(LtnMention){LTN_AXES_BOTH, TRUE});
  } else if (floored) {
    ltn_write_range(&prober, floored, floored + floored->span + 1);
    ltn_put(&prober, call, "+ floor(vec2(0.0)");
    ltn_write_range(&prober, floored + floored->span + 1, close + 1);
  } else {
    ltn_write_range(&prober, ltn_token_item_end(call + 2) + 1, close);
  }
  ltn_put(&prober, call, call->name->kind == LTN_NAME_READ_PIXEL ? ")" : ") *");
  if (call->name->kind != LTN_NAME_READ_PIXEL)
    write_size(&prober, call);
  ltn_put(&prober, call, ",");
}

static void write_grid_read(LtnWriter *writer, const LtnToken *call, guint image) {
  const LtnToken *close = call + 1 + call[1].span;
  ltn_put_symbol(writer, call, LTN_SYMBOL_GRID, image);
  ltn_put(writer, call, "(");
  write_probe(writer, call, "0.0");
  write_probe(writer, call, LTN_GRID_FAR);
  if (call->name->kind == LTN_NAME_READ_THIS)
    ltn_put(writer, call, "ltn_norm");
  else
    write_position(writer, call, ltn_token_item_end(call + 2) + 1, close);
  ltn_put(writer, close, ")");
}

static void write_indexing(LtnWriter *writer, const LtnToken *call, guint image) {
  ltn_put(writer, call, "%s", call->name->spelling);
  ltn_write_range(writer, call + 1, call + 4);
  ltn_put_symbol(writer, call, LTN_SYMBOL_SIZE, image);
  g_autofree char *window = ltn_shader_symbol(writer->instance, LTN_SYMBOL_WINDOW, image);
  ltn_put(writer, call, ", ivec2(%s),", writer->instance->tiled ? window : "0");
  ltn_put_symbol(writer, call, LTN_SYMBOL_SHAPE, image);
  ltn_write_range(writer, call + 3, call + 2 + call[1].span);
}

static void write_pixel_read(LtnWriter *writer, const LtnToken *call, int image) {
  LtnNameKind kind = call->name->kind;
  LtnNumber number =
      image >= 0 ? ltn_shader_image(writer->instance->shader, image)->number : LTN_NUMBER_FLOAT;
  if (number != LTN_NUMBER_FLOAT)
    ltn_put(writer, call, "%s(", ltn_number_words(number)->from_bits);
  if (kind == LTN_NAME_READ_ELEMENT || kind == LTN_NAME_READ_CELL)
    write_indexing(writer, call, image);
  else if (image >= 0 && ltn_instance_has_value(writer->instance, image))
    ltn_put_symbol(writer, call, LTN_SYMBOL_VALUE, image);
  else if (image >= 0 && ltn_instance_has_grid(writer->instance, image) &&
           g_hash_table_contains(mentions_of(writer), call))
    write_grid_read(writer, call, image);
  else
    write_sampling(writer, call);
  if (number != LTN_NUMBER_FLOAT)
    ltn_put(writer, call + 1 + call[1].span, ")");
}

const LtnToken *ltn_write_read(LtnWriter *writer, const LtnToken *call) {
  int image = ltn_token_image_read(call);
  LtnNameKind kind = call->name->kind;
  if (kind == LTN_NAME_READ_SIZE || (kind == LTN_NAME_READ_WHOLE_SIZE && image >= 0)) {
    write_size(writer, call);
  } else if (kind == LTN_NAME_READ_SHAPE) {
    ltn_put_symbol(writer, call, LTN_SYMBOL_SHAPE, image);
    ltn_put(writer, call, ".%s", call->name->spelling);
  } else {
    write_pixel_read(writer, call, image);
  }
  return call + 2 + call[1].span;
}

/* Arrays count rows from the top, and textures from the bottom. The rows of a 1-D array are
 * folded by a shift, which is too large to matter if it has one row of texels. */
void ltn_write_indexers(LtnCode *code) {
  ltn_code_printf(
      code,
      "ivec2 ltn_own(vec2 size) { return ivec2(ltn_coord.x, size.y - ltn_coord.y); }\n"
      "int ltn_own_index(vec2 size, ivec4 shape) {\n"
      "  return ltn_own(size).y * int(size.x) + ltn_own(size).x;\n"
      "}\n"
      "int ltn_own_row(vec2 size, ivec4 shape) {\n"
      "  return shape.w != 0 ? ltn_own_index(size, shape) : ltn_own(size).y;\n"
      "}\n"
      "int ltn_own_column(vec2 size, ivec4 shape) { return shape.w != 0 ? 0 : ltn_own(size).x; }\n"
      "vec4 ltn_cell(sampler2D image, vec2 size, ivec2 corner, ivec4 shape, int row, int column) "
      "{\n"
      "  int shift = shape.w == 0 ? 0 : size.y > 1.0 ? %u : 30;\n"
      "  ivec2 at = ivec2(column + (row & ((1 << shift) - 1)), int(size.y) - 1 - (row >> shift));\n"
      "  bool inside = uint(row) < uint(shape.x) && uint(column) < uint(shape.y);\n"
      "  vec4 value = texelFetch(image, inside ? at - corner : ivec2(0), 0);\n"
      "  return inside ? value : vec4(0.0);\n"
      "}\n"
      "vec4 ltn_element(sampler2D image, vec2 size, ivec2 corner, ivec4 shape, int index) {\n"
      "  int row = uint(index) < uint(shape.z) ? index / shape.y : -1;\n"
      "  return ltn_cell(image, size, corner, shape, row, index - row * shape.y);\n"
      "}\n",
      g_bit_storage(LTN_FOLDED_WIDTH) - 1);
}
