/* The textures behind a plan's slots, and the moving of planes to and from them. Textures outlast
 * plans: a new plan takes over those that fit it, and with them its feedback. */
#pragma once

#include "ltn-gl-buffers.h"

typedef struct LtnGlTextures LtnGlTextures;

LtnGlTextures *ltn_gl_textures_new(void);
void ltn_gl_textures_free(LtnGlTextures *textures);

/* Gives each slot of @plan a texture, and deletes the rest. A NULL plan has no slots. */
gboolean ltn_gl_textures_adopt(LtnGlTextures *textures, const LtnPlan *plan, GError **error);

/* Moves feedback on by a frame, by exchanging its textures. */
void ltn_gl_textures_advance(LtnGlTextures *textures);

/* Clears feedback to zero, and marks it as fresh until it next advances. */
void ltn_gl_textures_reset(LtnGlTextures *textures);
gboolean ltn_gl_textures_is_fresh(const LtnGlTextures *textures, guint slot);

/* These change whenever feedback, or a slot that is uploaded to, may have. */
guint ltn_gl_textures_count_advances(const LtnGlTextures *textures);
guint ltn_gl_textures_count_uploads(const LtnGlTextures *textures, guint slot);

/* Binds a slot to the texture unit @unit. */
void ltn_gl_textures_bind(LtnGlTextures *textures, guint unit, const LtnBinding *binding);

/* Makes the @count @slots what is drawn into. */
void ltn_gl_textures_target(LtnGlTextures *textures, const guint *slots, guint count);

/* Makes them the images that a dispatch stores to, and gives their size. */
LtnSize ltn_gl_textures_store_to(LtnGlTextures *textures, const guint *slots, guint count);

/* Does nothing if the slot holds that frame already. With @buffers it need not wait for the device.
 */
void ltn_gl_textures_upload(LtnGlTextures *textures, const LtnPlaneCopy *copy, LtnFrame *frame,
                            LtnGlBuffers *buffers);

/* A new frame of @output. With @buffers, its samples are there only once the device has done all
 * that it was given. */
LtnFrame *ltn_gl_textures_download(LtnGlTextures *textures, const LtnPlanOutput *output,
                                   LtnGlBuffers *buffers, GError **error);

/* Exchanges the textures of two slots that are alike. */
void ltn_gl_textures_swap(LtnGlTextures *textures, LtnSwap swap);

/* A texture that belongs to the caller. */
GLuint ltn_gl_texture_new(const LtnSlot *slot);

/* Gives the caller a slot's texture, and takes @other, which is like it, in its place. */
GLuint ltn_gl_textures_trade(LtnGlTextures *textures, guint slot, GLuint other);

/* Makes an LTN_SLOT_LENT stand for the caller's @texture. */
void ltn_gl_textures_lend(LtnGlTextures *textures, guint slot, GLuint texture);
