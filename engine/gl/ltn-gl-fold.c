/* Keeps partial results in order, and combines siblings. */
#include "ltn-gl-fold.h"

typedef struct {
  gint64 first, count;
  GLuint texture;
} Partial;

struct LtnGlFold {
  LtnFormat format;
  GArray *partials; /* Partial, by their first frames. */
  GLuint spare;
  GLuint shown;
  /* The newest frame stays the last partial, and alone, since it may be drawn again. */
  gboolean has_newest;
  gint64 newest;
  gboolean skipped; /* Frames were left out, as in real time, so places are not indices. */
};

#define refuse(error, ...) ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, __VA_ARGS__)

LtnGlFold *ltn_gl_fold_new(const LtnWire *wire) {
  LtnGlFold *fold = g_new0(LtnGlFold, 1);
  fold->format = ltn_format_packed(wire->size, 4, 32);
  fold->format.array = TRUE;
  fold->format.number = wire->number;
  fold->partials = g_array_new(FALSE, FALSE, sizeof(Partial));
  return fold;
}

static Partial *partial_at(const LtnGlFold *fold, guint index) {
  return &g_array_index(fold->partials, Partial, index);
}

static void empty(LtnGlFold *fold) {
  for (guint i = 0; i < fold->partials->len; i++)
    glDeleteTextures(1, &partial_at(fold, i)->texture);
  g_array_set_size(fold->partials, 0);
  fold->has_newest = fold->skipped = FALSE;
}

void ltn_gl_fold_free(LtnGlFold *fold) {
  empty(fold);
  glDeleteTextures(2, (const GLuint[]){fold->spare, fold->shown});
  g_array_unref(fold->partials);
  g_free(fold);
}

gboolean ltn_gl_fold_suits(const LtnGlFold *fold, const LtnWire *wire) {
  return ltn_size_equal(fold->format.size, wire->size) && fold->format.number == wire->number;
}

gint64 ltn_gl_fold_count(const LtnGlFold *fold) {
  gint64 count = 0;
  for (guint i = 0; i < fold->partials->len; i++)
    count += partial_at(fold, i)->count;
  return count;
}

static GLuint take_spare(LtnGlFold *fold) {
  GLuint spare = fold->spare;
  fold->spare = 0;
  return spare
             ?: ltn_gl_texture_new(
                    &(LtnSlot){LTN_SLOT_SCRATCH, fold->format.size, 4, LTN_TEXEL_FLOAT});
}

static void discard(LtnGlFold *fold, GLuint texture) {
  if (fold->spare)
    glDeleteTextures(1, &texture);
  else
    fold->spare = texture;
}

/* 0 on failure. */
static GLuint combine(LtnGlFold *fold, const LtnGlCombiner *combiner, GLuint earlier, GLuint later,
                      GError **error) {
  const LtnLoop *loop = combiner->loop;
  ltn_gl_textures_lend(combiner->textures, loop->operands[0], earlier);
  ltn_gl_textures_lend(combiner->textures, loop->operands[1], later);
  if (!combiner->run(loop, combiner->data, error))
    return 0;
  return ltn_gl_textures_trade(combiner->textures, loop->combined, take_spare(fold));
}

static gboolean are_siblings(const Partial *a, const Partial *b) {
  return a->count == b->count && (a->first ^ a->count) == b->first;
}

static gboolean join_siblings(LtnGlFold *fold, const LtnGlCombiner *combiner, GError **error) {
  fold->has_newest = FALSE;
  for (guint i = 1; i < fold->partials->len;) {
    Partial *a = partial_at(fold, i - 1), *b = a + 1;
    if (!are_siblings(a, b)) {
      i++;
      continue;
    }
    GLuint both = combine(fold, combiner, a->texture, b->texture, error);
    if (!both)
      return FALSE;
    discard(fold, a->texture);
    discard(fold, b->texture);
    *a = (Partial){a->first, 2 * a->count, both};
    g_array_remove_index(fold->partials, i);
    i = MAX(i - 1, 1);
  }
  return TRUE;
}

static gint64 end_of(const Partial *partial) {
  return partial->first + partial->count;
}

gboolean ltn_gl_fold_add_frame(LtnGlFold *fold, const LtnGlCombiner *combiner, gint64 index,
                               GError **error) {
  if (index < 0 || index > G_MAXINT64 / 4)
    return refuse(error, "there is no frame %" G_GINT64_FORMAT, index);
  if (!fold->has_newest || index != fold->newest) {
    if (!join_siblings(fold, combiner, error))
      return FALSE;
    guint count = fold->partials->len;
    Partial next = {count ? end_of(partial_at(fold, count - 1)) : index, 1, take_spare(fold)};
    g_array_append_val(fold->partials, next);
    fold->skipped |= next.first != index;
  }
  Partial *last = partial_at(fold, fold->partials->len - 1);
  last->texture = ltn_gl_textures_trade(combiner->textures, combiner->loop->frame, last->texture);
  fold->has_newest = TRUE;
  fold->newest = index;
  return TRUE;
}

/* The tree parts a run of them where their indices differ in the highest bit. */
static guint find_root(const LtnGlFold *fold, guint first, guint end) {
  guint root = first + 1;
  for (guint i = root + 1; i < end; i++)
    if ((partial_at(fold, i - 1)->first ^ partial_at(fold, i)->first) >
        (partial_at(fold, root - 1)->first ^ partial_at(fold, root)->first))
      root = i;
  return root;
}

/* The texture is the caller's, unless it is that of a lone partial result. */
static GLuint combine_run(LtnGlFold *fold, const LtnGlCombiner *combiner, guint first, guint end,
                          GError **error) {
  if (end - first == 1)
    return partial_at(fold, first)->texture;
  guint root = find_root(fold, first, end);
  GLuint earlier = combine_run(fold, combiner, first, root, error);
  GLuint later = earlier ? combine_run(fold, combiner, root, end, error) : 0;
  GLuint both = later ? combine(fold, combiner, earlier, later, error) : 0;
  if (root - first > 1)
    discard(fold, earlier);
  if (end - root > 1)
    discard(fold, later);
  return both;
}

gboolean ltn_gl_fold_show(LtnGlFold *fold, const LtnGlCombiner *combiner, GError **error) {
  guint count = fold->partials->len;
  for (guint i = 1; i < count; i++)
    if (end_of(partial_at(fold, i - 1)) != partial_at(fold, i)->first)
      return refuse(error, "frames %" G_GINT64_FORMAT ":%" G_GINT64_FORMAT " are missing from it",
                    end_of(partial_at(fold, i - 1)), partial_at(fold, i)->first);
  discard(fold, fold->shown);
  GLuint all = count ? combine_run(fold, combiner, 0, count, error) : 0;
  fold->shown = count > 1 ? all : 0;
  ltn_gl_textures_lend(combiner->textures, combiner->loop->result, all);
  return all || count == 0;
}

static gboolean is_subtree(const LtnParcel *partial) {
  gint64 first = partial->first, count = partial->count;
  return first >= 0 && count > 0 && MAX(first, count) <= G_MAXINT64 / 4 &&
         (count & (count - 1)) == 0 && first % count == 0;
}

/* Like every frame, a partial result has its top row first. */
static void copy_rows(const LtnFrame *frame, gboolean up) {
  LtnSize size = frame->format.size;
  for (int y = 0; y < size.height; y++) {
    guint8 *row = frame->planes[0] + (gsize)(size.height - 1 - y) * frame->strides[0];
    if (up)
      glTexSubImage2D(GL_TEXTURE_2D, 0, 0, y, size.width, 1, GL_RGBA, GL_FLOAT, row);
    else
      glReadPixels(0, y, size.width, 1, GL_RGBA, GL_FLOAT, row);
  }
}

gboolean ltn_gl_fold_merge(LtnGlFold *fold, const LtnGlCombiner *combiner, const LtnParcel *partial,
                           GError **error) {
  if (!partial->frame || !is_subtree(partial) ||
      !ltn_format_same_samples(&partial->frame->format, &fold->format))
    return refuse(error, "a partial result does not fit it; was it made by another flow?");
  Partial added = {partial->first, partial->count};
  guint at = 0;
  while (at < fold->partials->len && end_of(partial_at(fold, at)) <= added.first)
    at++;
  if (at < fold->partials->len && partial_at(fold, at)->first < end_of(&added))
    return refuse(error, "it was given frame %" G_GINT64_FORMAT " twice",
                  MAX(added.first, partial_at(fold, at)->first));
  added.texture = take_spare(fold);
  glBindTexture(GL_TEXTURE_2D, added.texture);
  copy_rows(partial->frame, TRUE);
  g_array_insert_val(fold->partials, at, added);
  return join_siblings(fold, combiner, error);
}

static LtnFrame *download(LtnGlFold *fold, const LtnGlCombiner *combiner, GLuint texture,
                          GError **error) {
  LtnFrame *frame = ltn_frame_new(&fold->format, error);
  guint slot = combiner->loop->operands[0];
  ltn_gl_textures_lend(combiner->textures, slot, texture);
  ltn_gl_textures_target(combiner->textures, &slot, 1);
  if (frame)
    copy_rows(frame, FALSE);
  return frame;
}

gboolean ltn_gl_fold_gather(LtnGlFold *fold, const LtnGlCombiner *combiner, GArray *partials,
                            GError **error) {
  if (fold->skipped)
    return refuse(error, "its frames did not follow each other, so it has no partial results");
  if (!join_siblings(fold, combiner, error))
    return FALSE;
  for (guint i = 0; i < fold->partials->len; i++) {
    const Partial *partial = partial_at(fold, i);
    LtnParcel *parcel = ltn_parcels_add(partials, combiner->loop->vertex->node->id);
    parcel->first = partial->first;
    parcel->count = partial->count;
    if (!(parcel->frame = download(fold, combiner, partial->texture, error)))
      return FALSE;
  }
  empty(fold);
  return TRUE;
}
