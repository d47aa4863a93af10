/* A pool of sealed memory files. */
#include "ltn-share.h"

#include "ltn-fields.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum {
  /* A smaller frame is sooner copied through the socket. */
  LEAST_BYTES = 32 << 10,
  /* Each holds a descriptor. */
  MOST_SLABS = 96,
  MOST_IDLE = 12,
};

struct LtnShare {
  GMutex lock;
  GQueue idle; /* Slab, the last used first. */
  int slabs;
  LtnAllowance *allowance;
};

typedef struct {
  LtnShare *share;
  int fd;
  guint8 *memory;
  gsize size;
} Slab;

static void free_slab(gpointer data) {
  Slab *slab = data;
  g_atomic_int_add(&slab->share->slabs, -1);
  ltn_allowance_give_back(slab->share->allowance, slab->size);
  if (slab->memory != MAP_FAILED)
    munmap(slab->memory, slab->size);
  if (slab->fd >= 0)
    close(slab->fd);
  g_free(slab);
}

static Slab *new_slab(LtnShare *share, gsize size) {
  if (!ltn_allowance_take(share->allowance, size, NULL))
    return NULL;
  Slab *slab = g_memdup2(&(Slab){share, -1, MAP_FAILED, size}, sizeof(Slab));
  if (g_atomic_int_add(&share->slabs, 1) < MOST_SLABS)
    slab->fd = memfd_create("lateen-frame", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  /* Whoever has it mapped would crash if the other end could shorten it. */
  if (slab->fd >= 0 && ftruncate(slab->fd, (off_t)size) == 0 &&
      fcntl(slab->fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
    slab->memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, slab->fd, 0);
  if (slab->memory == MAP_FAILED)
    g_clear_pointer(&slab, free_slab);
  return slab;
}

LtnShare *ltn_share_new(LtnAllowance *allowance) {
  LtnShare *share = g_atomic_rc_box_new0(LtnShare);
  share->allowance = allowance;
  g_mutex_init(&share->lock);
  return share;
}

LtnShare *ltn_share_ref(LtnShare *share) {
  return g_atomic_rc_box_acquire(share);
}

static void clear_share(gpointer data) {
  LtnShare *share = data;
  g_queue_clear_full(&share->idle, free_slab);
  g_mutex_clear(&share->lock);
}

void ltn_share_unref(LtnShare *share) {
  g_atomic_rc_box_release_full(share, clear_share);
}

static void give_back(gpointer data) {
  g_autoptr(LtnShare) share = ((Slab *)data)->share;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&share->lock);
  g_queue_push_head(&share->idle, data);
  if (share->idle.length > MOST_IDLE)
    free_slab(g_queue_pop_tail(&share->idle));
}

static Slab *take_idle(LtnShare *share, gsize size) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&share->lock);
  for (GList *link = share->idle.head; link; link = link->next) {
    Slab *slab = link->data;
    if (slab->size == size) {
      g_queue_delete_link(&share->idle, link);
      return slab;
    }
  }
  return NULL;
}

LtnFrame *ltn_share_take(LtnShare *share, const LtnFormat *format) {
  gsize size = ltn_frame_bytes(format);
  Slab *slab = size < LEAST_BYTES ? NULL : take_idle(share, size) ?: new_slab(share, size);
  if (!slab)
    return NULL;
  slab->share = ltn_share_ref(share);
  return ltn_frame_new_in(format, slab->memory, slab, give_back);
}

typedef struct {
  LtnFrame *frame;
  LtnAllowance *allowance;
  gsize size;
} Counted;

static void free_counted(gpointer data) {
  g_autofree Counted *counted = data;
  ltn_frame_unref(counted->frame);
  ltn_allowance_give_back(counted->allowance, counted->size);
}

static LtnFrame *new_counted(LtnAllowance *allowance, const LtnFormat *format, GError **error) {
  Counted counted = {NULL, allowance, ltn_frame_bytes(format)};
  if (!ltn_allowance_take(allowance, counted.size, error))
    return NULL;
  if (!(counted.frame = ltn_frame_new(format, error))) {
    ltn_allowance_give_back(allowance, counted.size);
    return NULL;
  }
  return ltn_frame_new_in(format, counted.frame->planes[0], g_memdup2(&counted, sizeof counted),
                          free_counted);
}

LtnFrame *ltn_share_new_frame(LtnShare *share, const LtnFormat *format, GError **error) {
  LtnFrame *frame = ltn_share_take(share, format) ?: new_counted(share->allowance, format, NULL);
  if (frame)
    return frame;
  g_mutex_lock(&share->lock);
  g_queue_clear_full(&share->idle, free_slab);
  g_mutex_unlock(&share->lock);
  return new_counted(share->allowance, format, error);
}

int ltn_share_fd(const LtnFrame *frame) {
  return frame->release == give_back ? ((const Slab *)frame->owner)->fd : -1;
}

typedef struct {
  guint8 *memory;
  gsize size;
  GAsyncQueue *returns;
  guint loan;
} Mapping;

static void unmap(gpointer data) {
  g_autofree Mapping *mapping = data;
  munmap(mapping->memory, mapping->size);
  g_async_queue_push(mapping->returns, GUINT_TO_POINTER(mapping->loan));
  g_async_queue_unref(mapping->returns);
}

LtnFrame *ltn_share_map(int fd, const LtnFormat *format, GAsyncQueue *returns, guint loan,
                        GError **error) {
  Mapping mapping = {MAP_FAILED, ltn_frame_bytes(format), returns, loan};
  struct stat file;
  int seals = fcntl(fd, F_GET_SEALS);
  if (loan > 0 && seals > 0 && (seals & F_SEAL_SHRINK) && fstat(fd, &file) == 0 &&
      (gsize)file.st_size >= mapping.size)
    mapping.memory = mmap(NULL, mapping.size, PROT_READ, MAP_SHARED | MAP_POPULATE, fd, 0);
  if (mapping.memory == MAP_FAILED) {
    ltn_protocol_fault(error, "shared memory that cannot be mapped");
    return NULL;
  }
  g_async_queue_ref(returns);
  return ltn_frame_new_in(format, mapping.memory, g_memdup2(&mapping, sizeof mapping), unmap);
}
