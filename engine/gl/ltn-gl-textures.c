/* Textures, the framebuffer, samplers and transfers. */
#include "ltn-gl-textures.h"

#include "ltn-limits.h"

typedef struct {
  GLuint id;
  LtnSlot slot; /* It owns the name of the state. */
  gboolean fresh;
  gboolean drawn; /* Into, since feedback last advanced. */
  LtnFrame *uploaded;
  guint uploads;
} Texture;

struct LtnGlTextures {
  GArray *textures; /* Texture, by slot. Each LTN_SLOT_BEFORE is followed by its LTN_SLOT_AFTER. */
  GLuint framebuffer;
  guint attached;
  guint advances;
  GLuint samplers[LTN_FILTER_NEAREST + 1][LTN_WRAP_ZERO + 1];
};

static const GLenum layouts[] = {GL_RED, GL_RG, GL_RGB, GL_RGBA};

static const struct {
  GLenum type;
  GLint storage[4]; /* By channels. */
} texels[] = {
    [LTN_TEXEL_BYTE] = {GL_UNSIGNED_BYTE, {GL_R8, GL_RG8, GL_RGB8, GL_RGBA8}},
    [LTN_TEXEL_WORD] = {GL_UNSIGNED_SHORT, {GL_R16, GL_RG16, GL_RGB16, GL_RGBA16}},
    [LTN_TEXEL_HALF] = {GL_HALF_FLOAT, {GL_R16F, GL_RG16F, GL_RGB16F, GL_RGBA16F}},
    [LTN_TEXEL_FLOAT] = {GL_FLOAT, {GL_R32F, GL_RG32F, GL_RGB32F, GL_RGBA32F}},
};

static Texture *texture_at(const LtnGlTextures *textures, guint slot) {
  return &g_array_index(textures->textures, Texture, slot);
}

static void clear_texture(gpointer data) {
  Texture *texture = data;
  if (texture->slot.kind != LTN_SLOT_LENT)
    glDeleteTextures(1, &texture->id);
  g_free((char *)texture->slot.state);
  g_clear_pointer(&texture->uploaded, ltn_frame_unref);
}

static GArray *new_texture_array(void) {
  GArray *array = g_array_new(FALSE, TRUE, sizeof(Texture));
  g_array_set_clear_func(array, clear_texture);
  return array;
}

static GLuint new_sampler(LtnFilter filter, LtnWrap wrap) {
  static const GLint wraps[] = {[LTN_WRAP_CLAMP] = GL_CLAMP_TO_EDGE,
                                [LTN_WRAP_REPEAT] = GL_REPEAT,
                                [LTN_WRAP_MIRROR] = GL_MIRRORED_REPEAT,
                                [LTN_WRAP_ZERO] = GL_CLAMP_TO_BORDER};
  GLint sampling = filter == LTN_FILTER_NEAREST ? GL_NEAREST : GL_LINEAR;
  GLuint sampler = 0;
  glGenSamplers(1, &sampler);
  glSamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, sampling);
  glSamplerParameteri(sampler, GL_TEXTURE_MAG_FILTER, sampling);
  glSamplerParameteri(sampler, GL_TEXTURE_WRAP_S, wraps[wrap]);
  glSamplerParameteri(sampler, GL_TEXTURE_WRAP_T, wraps[wrap]);
  return sampler;
}

LtnGlTextures *ltn_gl_textures_new(void) {
  LtnGlTextures *textures = g_new0(LtnGlTextures, 1);
  textures->textures = new_texture_array();
  glGenFramebuffers(1, &textures->framebuffer);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  glDisable(GL_DITHER);
  for (LtnFilter filter = 0; filter <= LTN_FILTER_NEAREST; filter++)
    for (LtnWrap wrap = 0; wrap <= LTN_WRAP_ZERO; wrap++)
      textures->samplers[filter][wrap] = new_sampler(filter, wrap);
  return textures;
}

void ltn_gl_textures_free(LtnGlTextures *textures) {
  g_array_unref(textures->textures);
  glDeleteFramebuffers(1, &textures->framebuffer);
  for (LtnFilter filter = 0; filter <= LTN_FILTER_NEAREST; filter++)
    glDeleteSamplers(LTN_WRAP_ZERO + 1, textures->samplers[filter]);
  g_free(textures);
}

void ltn_gl_textures_target(LtnGlTextures *textures, const guint *slots, guint count) {
  GLenum buffers[LTN_MAX_UNIT_OUTPUTS];
  glBindFramebuffer(GL_FRAMEBUFFER, textures->framebuffer);
  for (guint i = 0; i < MAX(count, textures->attached); i++) {
    buffers[i] = GL_COLOR_ATTACHMENT0 + i;
    glFramebufferTexture2D(GL_FRAMEBUFFER, buffers[i], GL_TEXTURE_2D,
                           i < count ? texture_at(textures, slots[i])->id : 0, 0);
  }
  textures->attached = count;
  if (count == 0)
    return;
  Texture *first = texture_at(textures, slots[0]);
  first->drawn = TRUE;
  glDrawBuffers((GLsizei)count, buffers);
  glViewport(0, 0, first->slot.size.width, first->slot.size.height);
}

LtnSize ltn_gl_textures_store_to(LtnGlTextures *textures, const guint *slots, guint count) {
  for (guint i = 0; i < count; i++) {
    const Texture *texture = texture_at(textures, slots[i]);
    glBindImageTexture(i, texture->id, 0, GL_FALSE, 0, GL_WRITE_ONLY,
                       texels[texture->slot.texel].storage[texture->slot.channels - 1]);
  }
  Texture *first = texture_at(textures, slots[0]);
  first->drawn = TRUE;
  return first->slot.size;
}

static void wipe(LtnGlTextures *textures, guint slot) {
  ltn_gl_textures_target(textures, &slot, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  texture_at(textures, slot)->fresh = TRUE;
}

GLuint ltn_gl_texture_new(const LtnSlot *slot) {
  GLuint id = 0;
  glGenTextures(1, &id);
  glBindTexture(GL_TEXTURE_2D, id);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 0);
  glTexImage2D(GL_TEXTURE_2D, 0, texels[slot->texel].storage[slot->channels - 1], slot->size.width,
               slot->size.height, 0, layouts[slot->channels - 1], texels[slot->texel].type, NULL);
  if (slot->kind == LTN_SLOT_SCRATCH && slot->channels == 1)
    glTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_RGBA,
                     (const GLint[]){GL_RED, GL_RED, GL_RED, GL_ONE});
  return id;
}

static gboolean fits(const LtnSlot *a, const LtnSlot *b) {
  return a->kind == b->kind && ltn_size_equal(a->size, b->size) && a->channels == b->channels &&
         a->texel == b->texel && g_strcmp0(a->state, b->state) == 0;
}

static Texture take_over(GArray *old, const LtnSlot *slot) {
  Texture texture = {.slot = *slot};
  for (guint i = 0; i < old->len; i++) {
    Texture *candidate = &g_array_index(old, Texture, i);
    if (candidate->id && slot->kind != LTN_SLOT_LENT && fits(&candidate->slot, slot)) {
      texture = (Texture){candidate->id, *slot, candidate->fresh, candidate->drawn};
      candidate->id = 0;
      break;
    }
  }
  texture.slot.state = g_strdup(slot->state);
  return texture;
}

gboolean ltn_gl_textures_adopt(LtnGlTextures *textures, const LtnPlan *plan, GError **error) {
  ltn_gl_textures_target(textures, NULL, 0);
  GArray *old = textures->textures;
  textures->textures = new_texture_array();
  for (guint i = 0; plan && i < plan->slots->len; i++) {
    Texture texture = take_over(old, ltn_plan_slot(plan, i));
    g_array_append_val(textures->textures, texture);
  }
  g_array_unref(old);

  for (guint i = 0; i < textures->textures->len; i++) {
    Texture *texture = texture_at(textures, i);
    if (texture->id || texture->slot.kind == LTN_SLOT_LENT)
      continue;
    texture->id = ltn_gl_texture_new(&texture->slot);
    if (!ltn_gl_check("making textures", error)) {
      g_array_set_size(textures->textures, 0);
      return FALSE;
    }
    if (texture->slot.kind == LTN_SLOT_BLANK || texture->slot.kind == LTN_SLOT_BEFORE)
      wipe(textures, i);
  }
  return TRUE;
}

void ltn_gl_textures_advance(LtnGlTextures *textures) {
  textures->advances++;
  for (guint i = 0; i < textures->textures->len; i++) {
    Texture *before = texture_at(textures, i), *after = before + 1;
    if (before->slot.kind != LTN_SLOT_BEFORE || !after->drawn)
      continue;
    GLuint id = before->id;
    before->id = after->id;
    after->id = id;
    before->fresh = after->drawn = FALSE;
  }
}

void ltn_gl_textures_reset(LtnGlTextures *textures) {
  textures->advances++;
  for (guint i = 0; i < textures->textures->len; i++) {
    if (texture_at(textures, i)->slot.kind == LTN_SLOT_BEFORE) {
      wipe(textures, i);
      texture_at(textures, i + 1)->drawn = FALSE;
    }
  }
}

gboolean ltn_gl_textures_is_fresh(const LtnGlTextures *textures, guint slot) {
  return texture_at(textures, slot)->fresh;
}

guint ltn_gl_textures_count_advances(const LtnGlTextures *textures) {
  return textures->advances;
}

guint ltn_gl_textures_count_uploads(const LtnGlTextures *textures, guint slot) {
  return texture_at(textures, slot)->uploads;
}

void ltn_gl_textures_bind(LtnGlTextures *textures, guint unit, const LtnBinding *binding) {
  glActiveTexture(GL_TEXTURE0 + unit);
  glBindTexture(GL_TEXTURE_2D, texture_at(textures, binding->slot)->id);
  glBindSampler(unit, textures->samplers[binding->filter][binding->wrap]);
}

static gsize texel_bytes(const LtnPlaneCopy *copy, const LtnFrame *frame) {
  return (gsize)copy->channels * ltn_format_sample_bytes(&frame->format);
}

/* GL takes a stride in whole texels; any other goes up a row at a time. */
static void upload_directly(const LtnSlot *slot, const LtnPlaneCopy *copy, const LtnFrame *frame) {
  gsize stride = frame->strides[copy->plane], bytes = texel_bytes(copy, frame);
  int rows = stride % bytes == 0 ? slot->size.height : 1;
  glPixelStorei(GL_UNPACK_ROW_LENGTH, (GLint)(stride / bytes));
  for (int y = 0; y < slot->size.height; y += rows)
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, y, slot->size.width, rows, layouts[copy->channels - 1],
                    texels[slot->texel].type, frame->planes[copy->plane] + y * stride);
}

static gboolean upload_through(LtnGlBuffers *buffers, const LtnSlot *slot, const LtnPlaneCopy *copy,
                               const LtnFrame *frame) {
  gsize row = slot->size.width * texel_bytes(copy, frame);
  LtnGlBuffer *buffer =
      ltn_gl_buffers_take(buffers, GL_PIXEL_UNPACK_BUFFER, row * slot->size.height);
  if (!buffer)
    return FALSE;
  for (int y = 0; y < slot->size.height; y++)
    memcpy(ltn_gl_buffer_memory(buffer) + y * row,
           frame->planes[copy->plane] + y * frame->strides[copy->plane], row);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, slot->size.width, slot->size.height,
                  layouts[copy->channels - 1], texels[slot->texel].type, NULL);
  ltn_gl_buffer_hand_over(buffer);
  return TRUE;
}

void ltn_gl_textures_upload(LtnGlTextures *textures, const LtnPlaneCopy *copy, LtnFrame *frame,
                            LtnGlBuffers *buffers) {
  Texture *texture = texture_at(textures, copy->slot);
  if (texture->uploaded == frame)
    return;
  g_clear_pointer(&texture->uploaded, ltn_frame_unref);
  texture->uploaded = ltn_frame_ref(frame);
  texture->uploads++;
  glBindTexture(GL_TEXTURE_2D, texture->id);
  if (!buffers || !upload_through(buffers, &texture->slot, copy, frame))
    upload_directly(&texture->slot, copy, frame);
}

/* While a buffer is bound, GL takes an offset into it in the guise of a pointer. */
static void download_rows(LtnGlTextures *textures, const LtnPlaneCopy *copy, const LtnFrame *frame,
                          const LtnGlBuffer *bound) {
  const LtnSlot *slot = &texture_at(textures, copy->slot)->slot;
  gsize stride = frame->strides[copy->plane];
  guint8 *rows = frame->planes[copy->plane] + copy->first_row * stride;
  ltn_gl_textures_target(textures, &copy->slot, 1);
  glPixelStorei(GL_PACK_ROW_LENGTH, (GLint)(stride * copy->row_step / texel_bytes(copy, frame)));
  glReadPixels(0, 0, slot->size.width, slot->size.height, layouts[copy->channels - 1],
               texels[slot->texel].type,
               bound ? GSIZE_TO_POINTER(rows - ltn_gl_buffer_memory(bound)) : rows);
}

LtnFrame *ltn_gl_textures_download(LtnGlTextures *textures, const LtnPlanOutput *output,
                                   LtnGlBuffers *buffers, GError **error) {
  const LtnFormat *format = &output->format;
  LtnGlBuffer *buffer =
      buffers ? ltn_gl_buffers_take(buffers, GL_PIXEL_PACK_BUFFER, ltn_frame_bytes(format)) : NULL;
  LtnFrame *frame = buffer ? ltn_gl_buffer_lend(buffer, format) : ltn_frame_new(format, error);
  for (guint i = 0; frame && i < output->downloads->len; i++)
    download_rows(textures, &g_array_index(output->downloads, LtnPlaneCopy, i), frame, buffer);
  glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  return frame;
}

GLuint ltn_gl_textures_trade(LtnGlTextures *textures, guint slot, GLuint other) {
  GLuint own = texture_at(textures, slot)->id;
  texture_at(textures, slot)->id = other;
  return own;
}

void ltn_gl_textures_swap(LtnGlTextures *textures, LtnSwap swap) {
  GLuint out = texture_at(textures, swap.out)->id;
  ltn_gl_textures_trade(textures, swap.out, ltn_gl_textures_trade(textures, swap.in, out));
}

void ltn_gl_textures_lend(LtnGlTextures *textures, guint slot, GLuint texture) {
  texture_at(textures, slot)->id = texture;
}
