/* Each frame is copied into a persistently mapped buffer, goes to the device's own memory, and
 * comes back into another such buffer, where it stays. Nothing is drawn. */
#include "ceiling.h"

#include "ltn-gl-context.h"

enum {
  IN_FLIGHT = 4,
};

typedef struct {
  const char *name;
  guint texel_bytes; /* 0 for a buffer in place of a texture. */
  gboolean client;   /* The upload buffer is asked to be in main memory. */
} Way;

static const Way ways[] = {
    {"through an R8 texture", 1},    {"through an R8 texture, from client storage", 1, TRUE},
    {"through an RGBA8 texture", 4}, {"through an RGBA8 texture, from client storage", 4, TRUE},
    {"through a buffer", 0},         {"through a buffer, from client storage", 0, TRUE},
};

/* A frame's three planes go as one block, with the width of the first. */
typedef struct {
  GLuint up, down, middle;
  guint8 *sent, *back;
  const LtnFrame *frame; /* That is in @sent. */
  GLsync fence;
} Slot;

static gsize bytes_of(LtnSize size) {
  return (gsize)size.width * size.height * 3 / 2;
}

static guint8 *map_new(GLenum target, GLuint *buffer, gsize bytes, GLbitfield access,
                       gboolean client) {
  GLbitfield flags = access | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
  glGenBuffers(1, buffer);
  glBindBuffer(target, *buffer);
  glBufferStorage(target, bytes, NULL, flags | (client ? GL_CLIENT_STORAGE_BIT : 0));
  return glMapBufferRange(target, 0, bytes, flags);
}

static void init_slot(Slot *slot, const Way *way, LtnSize size) {
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
  if (way->texel_bytes) {
    glGenTextures(1, &slot->middle);
    glBindTexture(GL_TEXTURE_2D, slot->middle);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 0);
    glTexImage2D(GL_TEXTURE_2D, 0, way->texel_bytes == 1 ? GL_R8 : GL_RGBA8,
                 size.width / way->texel_bytes, size.height * 3 / 2, 0, GL_RED, GL_UNSIGNED_BYTE,
                 NULL);
  } else {
    glGenBuffers(1, &slot->middle);
    glBindBuffer(GL_COPY_WRITE_BUFFER, slot->middle);
    glBufferStorage(GL_COPY_WRITE_BUFFER, bytes_of(size), NULL, 0);
  }
  slot->sent =
      map_new(GL_PIXEL_UNPACK_BUFFER, &slot->up, bytes_of(size), GL_MAP_WRITE_BIT, way->client);
  slot->back = map_new(GL_PIXEL_PACK_BUFFER, &slot->down, bytes_of(size), GL_MAP_READ_BIT, TRUE);
  if (!slot->sent || !slot->back)
    g_error("the driver cannot map a buffer");
}

static void clear_slot(Slot *slot, const Way *way) {
  glDeleteBuffers(2, (const GLuint[]){slot->up, slot->down});
  if (way->texel_bytes)
    glDeleteTextures(1, &slot->middle);
  else
    glDeleteBuffers(1, &slot->middle);
}

static void pack(guint8 *to, const LtnFrame *frame) {
  for (guint p = 0; p < 3; p++) {
    LtnSize plane = ltn_format_plane_size(&frame->format, p);
    int rows = frame->strides[p] == (gsize)plane.width ? plane.height : 1;
    for (int y = 0; y < plane.height; y += rows, to += (gsize)plane.width * rows)
      memcpy(to, frame->planes[p] + y * frame->strides[p], (gsize)plane.width * rows);
  }
}

static void send_round(Slot *slot, const Way *way, LtnSize size) {
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, slot->up);
  glBindBuffer(GL_PIXEL_PACK_BUFFER, slot->down);
  if (way->texel_bytes) {
    GLenum layout = way->texel_bytes == 1 ? GL_RED : GL_RGBA;
    glBindTexture(GL_TEXTURE_2D, slot->middle);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, size.width / way->texel_bytes, size.height * 3 / 2,
                    layout, GL_UNSIGNED_BYTE, NULL);
    glGetTexImage(GL_TEXTURE_2D, 0, layout, GL_UNSIGNED_BYTE, NULL);
  } else {
    glBindBuffer(GL_COPY_WRITE_BUFFER, slot->middle);
    glCopyBufferSubData(GL_PIXEL_UNPACK_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, bytes_of(size));
    glCopyBufferSubData(GL_COPY_WRITE_BUFFER, GL_PIXEL_PACK_BUFFER, 0, 0, bytes_of(size));
  }
  slot->fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
  glFlush();
}

static void await(Slot *slot) {
  while (slot->fence && glClientWaitSync(slot->fence, 0, G_USEC_PER_SEC) == GL_TIMEOUT_EXPIRED)
    continue;
  g_clear_pointer(&slot->fence, glDeleteSync);
}

/* Gives the count of frames that it moved. */
static gint64 move(Slot *slots, const Way *way, const Sample *sample, Stint stint) {
  gint64 count = 0, until = g_get_monotonic_time() + (gint64)(stint.seconds * G_USEC_PER_SEC);
  do {
    Slot *slot = &slots[count % IN_FLIGHT];
    await(slot);
    if (stint.copies)
      pack(slot->sent, slot->frame = sample->frames[count % SAMPLE_FRAMES]);
    send_round(slot, way, sample->format.size);
    count++;
  } while (stint.frames ? count < stint.frames : g_get_monotonic_time() < until);
  for (guint i = 0; i < IN_FLIGHT; i++)
    await(&slots[i]);
  return count;
}

static double measure_way(const Way *way, const Sample *sample, Stint stint) {
  Slot slots[IN_FLIGHT] = {0};
  gsize bytes = bytes_of(sample->format.size);
  for (guint i = 0; i < IN_FLIGHT; i++)
    init_slot(&slots[i], way, sample->format.size);
  move(slots, way, sample, (Stint){IN_FLIGHT, .copies = TRUE});
  gint64 start = g_get_monotonic_time();
  gint64 count = move(slots, way, sample, stint);
  double rate = (double)count * G_USEC_PER_SEC / (double)(g_get_monotonic_time() - start);
  g_autofree guint8 *wanted = g_malloc(bytes);
  pack(wanted, slots[0].frame);
  if (glGetError() != GL_NO_ERROR || memcmp(wanted, slots[0].back, bytes) != 0)
    g_error("a frame did not come back %s as it was sent", way->name);
  for (guint i = 0; i < IN_FLIGHT; i++)
    clear_slot(&slots[i], way);
  return rate;
}

double measure_ceiling(const Sample *sample, Stint stint, const char **way) {
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnGlContext) context = ltn_gl_context_new(NULL, &error);
  if (!context)
    g_error("%s", error->message);
  if (context->device.gl < 44 && !epoxy_has_gl_extension("GL_ARB_buffer_storage"))
    return 0;
  double best = 0;
  for (guint i = 0; i < G_N_ELEMENTS(ways); i++) {
    double rate = measure_way(&ways[i], sample, stint);
    if (rate > best)
      *way = ways[i].name;
    best = MAX(best, rate);
  }
  return best;
}
