/* A pool of persistently mapped buffers. */
#include "ltn-gl-buffers.h"

enum {
  /* Mapped memory cannot be paged out, and an encoder may hold on to a great many frames. */
  MOST_BYTES = 1 << 30,
  MOST_BUFFERS = 256,
  /* A buffer that so many takes have passed over is of a size that is no longer wanted. */
  STALE_TAKES = 64,
};

/* The pool and a lent frame each hold a reference. */
struct LtnGlBuffer {
  LtnGlContext *context;
  GLuint id;
  GLenum target;
  gsize size;
  guint8 *memory;
  guint64 taken; /* The pool's count of takes when it last was. */
  GLsync fence;  /* After the device's last read of it. */
  int in_use;    /* Atomic. */
};

struct LtnGlBuffers {
  LtnGlContext *context;
  GPtrArray *all;
  gsize bytes;
  guint64 takes;
};

static void clear_buffer(gpointer buffer) {
  ltn_gl_context_unref(((LtnGlBuffer *)buffer)->context);
}

static void unref_buffer(gpointer buffer) {
  g_atomic_rc_box_release_full(buffer, clear_buffer);
}

LtnGlBuffers *ltn_gl_buffers_new(LtnGlContext *context) {
  LtnGlBuffers buffers = {context, g_ptr_array_new_with_free_func(unref_buffer)};
  return g_memdup2(&buffers, sizeof buffers);
}

static void delete_idle(LtnGlBuffers *buffers, guint64 least_age) {
  for (guint i = buffers->all->len; i-- > 0;) {
    LtnGlBuffer *buffer = buffers->all->pdata[i];
    if (g_atomic_int_get(&buffer->in_use) || buffers->takes - buffer->taken < least_age)
      continue;
    glDeleteSync(buffer->fence);
    glDeleteBuffers(1, &buffer->id);
    buffers->bytes -= buffer->size;
    g_ptr_array_remove_index_fast(buffers->all, i);
  }
}

void ltn_gl_buffers_trim(LtnGlBuffers *buffers) {
  delete_idle(buffers, 0);
}

void ltn_gl_buffers_free(LtnGlBuffers *buffers) {
  ltn_gl_buffers_trim(buffers);
  g_ptr_array_unref(buffers->all);
  g_free(buffers);
}

static gboolean is_free(LtnGlBuffer *buffer) {
  if (buffer->fence && glClientWaitSync(buffer->fence, 0, 0) == GL_TIMEOUT_EXPIRED)
    return FALSE;
  glDeleteSync(buffer->fence);
  buffer->fence = NULL;
  return !g_atomic_int_get(&buffer->in_use);
}

static LtnGlBuffer *add_buffer(LtnGlBuffers *buffers, GLenum target, gsize size) {
  if (buffers->all->len >= MOST_BUFFERS || buffers->bytes + size > MOST_BYTES)
    return NULL;
  GLbitfield access = GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT |
                      (target == GL_PIXEL_PACK_BUFFER ? GL_MAP_READ_BIT : GL_MAP_WRITE_BIT);
  LtnGlBuffer buffer = {.target = target, .size = size, .taken = buffers->takes};
  glGenBuffers(1, &buffer.id);
  glBindBuffer(target, buffer.id);
  glBufferStorage(target, (GLsizeiptr)size, NULL, access | GL_CLIENT_STORAGE_BIT);
  buffer.memory = glMapBufferRange(target, 0, (GLsizeiptr)size, access);
  if (!buffer.memory) {
    glDeleteBuffers(1, &buffer.id);
    return NULL;
  }
  buffer.context = ltn_gl_context_ref(buffers->context);
  buffers->bytes += size;
  g_ptr_array_add(buffers->all, g_atomic_rc_box_dup(sizeof buffer, &buffer));
  return buffers->all->pdata[buffers->all->len - 1];
}

LtnGlBuffer *ltn_gl_buffers_take(LtnGlBuffers *buffers, GLenum target, gsize size) {
  buffers->takes++;
  for (guint i = 0; i < buffers->all->len; i++) {
    LtnGlBuffer *buffer = buffers->all->pdata[i];
    if (buffer->target == target && buffer->size == size && is_free(buffer)) {
      buffer->taken = buffers->takes;
      glBindBuffer(target, buffer->id);
      return buffer;
    }
  }
  delete_idle(buffers, STALE_TAKES);
  return add_buffer(buffers, target, size);
}

guint8 *ltn_gl_buffer_memory(const LtnGlBuffer *buffer) {
  return buffer->memory;
}

void ltn_gl_buffer_hand_over(LtnGlBuffer *buffer) {
  glBindBuffer(buffer->target, 0);
  buffer->fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
}

static void give_back(gpointer data) {
  LtnGlBuffer *buffer = data;
  g_atomic_int_set(&buffer->in_use, FALSE);
  unref_buffer(buffer);
}

LtnFrame *ltn_gl_buffer_lend(LtnGlBuffer *buffer, const LtnFormat *format) {
  g_atomic_int_set(&buffer->in_use, TRUE);
  return ltn_frame_new_in(format, buffer->memory, g_atomic_rc_box_acquire(buffer), give_back);
}
