/* Pixel buffers that stay mapped, through which the device takes and gives frames while it draws
 * others. A frame that comes down is read where the device put it. */
#pragma once

#include "ltn-gl-context.h"

typedef struct LtnGlBuffers LtnGlBuffers;
typedef struct LtnGlBuffer LtnGlBuffer;

/* The context must have buffer storage. Frames may outlive the pool, and then keep the context. */
LtnGlBuffers *ltn_gl_buffers_new(LtnGlContext *context);
void ltn_gl_buffers_free(LtnGlBuffers *buffers);

/* Deletes the buffers that are not in use. */
void ltn_gl_buffers_trim(LtnGlBuffers *buffers);

/* Binds a buffer of @size bytes to @target, which is GL_PIXEL_PACK_BUFFER or
 * GL_PIXEL_UNPACK_BUFFER. NULL binds none: the pool is full, or else GL has an error pending. */
LtnGlBuffer *ltn_gl_buffers_take(LtnGlBuffers *buffers, GLenum target, gsize size);
guint8 *ltn_gl_buffer_memory(const LtnGlBuffer *buffer);

/* Unbinds a buffer for unpacking. It is taken again once the device has read it. */
void ltn_gl_buffer_hand_over(LtnGlBuffer *buffer);

/* A frame of @format in a buffer for packing, which is taken again once the frame is freed, on
 * whatever thread. Its samples are there when the device has done what it was told before. */
LtnFrame *ltn_gl_buffer_lend(LtnGlBuffer *buffer, const LtnFormat *format);
