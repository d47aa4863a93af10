/* Each ticket is a file that holds one Entry and that its owner keeps locked. Those who wait look
 * at the folder again and again, and let themselves in under the folder's own lock. */
#include "ltn-admission.h"

#include "ltn-folder.h"
#include "ltn-needs.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

/* In microseconds. */
enum {
  LOOK_EVERY = 50000,
  /* How long after a frame a preview still counts as drawing. */
  LIVE_FOR = 200000,
  /* A stream that has sent no frame for so long keeps its memory, but not its slot. */
  IDLE_AFTER = 10000000,
  /* How long after a frame batch work still counts as a rival. */
  RIVAL_FOR = 3000000,
  /* How long work draws between rests. A job's frames in flight go on into its rest. */
  STREAM_TURN = 250000,
  JOB_TURN = 750000,
  LONGEST_REST = 4000000,
};

enum {
  /* Beside a preview, batch work rests this many times as long as it draws. */
  REST_FOR_PREVIEW = 3,
  /* To take a number. */
  MOST_TRIES = 100,
};

struct LtnAdmission {
  char *folder;
  guint devices;
  guint64 *memory;
  guint concurrency;
};

/* Times are of the monotonic clock, which all processes share. */
typedef struct {
  guint64 id;
  gint64 came;
  gint64 drew;
  guint64 memory;
  char client[48]; /* A digest. */
  gint32 kind;
  gint32 device;
  gint32 running;
} Entry;

struct LtnTicket {
  LtnAdmission *admission;
  Entry entry;
  char *path;
  int file;
  gint64 looked;
  guint rest;         /* How many times as long as it draws, as of that look. */
  gboolean previewed; /* Likewise. */
  gint64 awake_since; /* In that company. */
};

static gboolean fail_errno(GError **error, const char *path) {
  return ltn_fail(error, LTN_ERROR_IO, LTN_IN_FILE(path), "cannot keep the server's line: %s",
                  g_strerror(errno));
}

/* A file that holds an entry and is not locked was left by a process that died. */
static void read_entry(const char *path, GArray *entries) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  Entry entry;
  if (file < 0)
    return;
  if (read(file, &entry, sizeof entry) == sizeof entry) {
    if (flock(file, LOCK_SH | LOCK_NB) == 0)
      g_unlink(path);
    else
      g_array_append_val(entries, entry);
  }
  close(file);
}

static GArray *read_line(const char *line) {
  GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
  g_autoptr(GDir) folder = g_dir_open(line, 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    g_autofree char *path = g_build_filename(line, name, NULL);
    read_entry(path, entries);
  }
  return entries;
}

/* Servers that were killed have left their lines. */
static void remove_empty_lines(const char *parent, const char *prefix) {
  g_autoptr(GPtrArray) names = ltn_folder_list(parent);
  for (guint i = 0; i < names->len; i++) {
    g_autofree char *line = g_build_filename(parent, names->pdata[i], NULL);
    if (g_str_has_prefix(names->pdata[i], prefix)) {
      g_array_unref(read_line(line));
      g_rmdir(line);
    }
  }
}

LtnAdmission *ltn_admission_new(const LtnAdmissionOptions *options, GError **error) {
  g_autofree char *parent = g_build_filename(g_get_user_runtime_dir(), "lateen", NULL);
  g_autofree char *prefix = g_strdup_printf("line-%s-", g_get_host_name());
  if (g_mkdir_with_parents(parent, 0700) != 0) {
    fail_errno(error, parent);
    return NULL;
  }
  remove_empty_lines(parent, prefix);
  LtnAdmission *admission = g_new(LtnAdmission, 1);
  *admission =
      (LtnAdmission){g_strconcat(parent, "/", prefix, options->name, NULL), options->devices,
                     g_memdup2(options->memory, options->devices * sizeof(guint64)),
                     options->concurrency ?: LTN_DEFAULT_CONCURRENCY};
  return admission;
}

void ltn_admission_free(LtnAdmission *admission) {
  g_free(admission->folder);
  g_free(admission->memory);
  g_free(admission);
}

static const Entry *entry_at(const GArray *line, guint index) {
  return &g_array_index(line, Entry, index);
}

static gboolean same_client(const Entry *a, const Entry *b) {
  return memcmp(a->client, b->client, sizeof a->client) == 0;
}

static gboolean is_batch_on(const Entry *entry, int device, gint64 now) {
  return entry->running && (device < 0 || entry->device == device) &&
         (entry->kind == LTN_WORK_JOB ||
          (entry->kind == LTN_WORK_STREAM && now - entry->drew < IDLE_AFTER));
}

typedef struct {
  guint streams, jobs;
} Share;

/* What the client of @whose has running on @device, or on all for -1. */
static Share share_of(const GArray *line, const Entry *whose, int device, gint64 now) {
  Share share = {0};
  for (guint i = 0; i < line->len; i++) {
    const Entry *entry = entry_at(line, i);
    if (is_batch_on(entry, device, now) && same_client(entry, whose))
      *(entry->kind == LTN_WORK_JOB ? &share.jobs : &share.streams) += 1;
  }
  return share;
}

typedef struct {
  guint64 memory;
  guint workers;
  guint slots;
  guint clients;
} Use;

static Use use_of(const GArray *line, int device, gint64 now) {
  Use use = {0};
  g_autoptr(GHashTable) clients = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < line->len; i++) {
    const Entry *entry = entry_at(line, i);
    if (!entry->running || entry->device != device)
      continue;
    use.memory += entry->memory;
    use.workers++;
    if (is_batch_on(entry, device, now) && g_hash_table_add(clients, (gpointer)entry->client)) {
      Share share = share_of(line, entry, device, now);
      use.slots += share.jobs + MIN(share.streams, 1);
      use.clients++;
    }
  }
  return use;
}

/* A newcomer also gets in where another client holds several slots, who must then take turns. */
static gboolean has_slot(const LtnAdmission *admission, const Entry *entry, Share own, Use use) {
  return entry->kind == LTN_WORK_LIVE || use.slots < admission->concurrency ||
         (entry->kind == LTN_WORK_STREAM && own.streams > 0) ||
         (own.streams + own.jobs == 0 && use.clients < admission->concurrency);
}

static gboolean could_use(const LtnAdmission *admission, const Entry *entry, guint device) {
  return (entry->device < 0 || entry->device == (int)device) &&
         entry->memory <= admission->memory[device];
}

/* Live work passes all who wait, and so does a further stage of a pipeline that is running. */
static gboolean is_ahead(const GArray *line, const Entry *a, const Entry *b, gint64 now) {
  gint64 ranks[2];
  for (guint i = 0; i < 2; i++) {
    const Entry *entry = i ? b : a;
    Share share = share_of(line, entry, -1, now);
    ranks[i] = entry->kind == LTN_WORK_LIVE ? -2
               : entry->kind == LTN_WORK_STREAM && share.streams
                   ? -1
                   : (int)(share.streams + share.jobs);
  }
  return ranks[0] != ranks[1] ? ranks[0] < ranks[1]
         : a->came != b->came ? a->came < b->came
                              : a->id < b->id;
}

/* Gives @entry's place in line, or 0 and a device. Nobody passes one who waits for the same device,
 * so that large work is not starved by small. */
static guint judge(const LtnAdmission *admission, const GArray *line, const Entry *entry,
                   int *device) {
  gint64 now = g_get_monotonic_time();
  g_autofree gboolean *promised = g_new0(gboolean, admission->devices);
  guint place = 1, fewest = G_MAXUINT;
  for (guint i = 0; i < line->len; i++) {
    const Entry *other = entry_at(line, i);
    if (other->running || !is_ahead(line, other, entry, now))
      continue;
    place++;
    for (guint d = 0; d < admission->devices; d++)
      promised[d] |= could_use(admission, other, d);
  }
  for (guint d = 0; d < admission->devices; d++) {
    Use use = use_of(line, (int)d, now);
    if (promised[d] || !could_use(admission, entry, d) || use.workers >= fewest ||
        use.memory + entry->memory > admission->memory[d] ||
        !has_slot(admission, entry, share_of(line, entry, (int)d, now), use))
      continue;
    fewest = use.workers;
    *device = (int)d;
    place = 0;
  }
  return place;
}

static gboolean publish(const LtnTicket *ticket) {
  return pwrite(ticket->file, &ticket->entry, sizeof(Entry), 0) == sizeof(Entry);
}

/* Sets *place only if it got the folder's lock, which a stopped process may hold for long. */
static void try_to_enter(LtnTicket *ticket, guint *place) {
  int folder = open(ticket->admission->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0)
    return;
  if (flock(folder, LOCK_EX | LOCK_NB) == 0) {
    g_autoptr(GArray) line = read_line(ticket->admission->folder);
    *place = judge(ticket->admission, line, &ticket->entry, &ticket->entry.device);
    ticket->entry.running = *place == 0;
    ticket->entry.drew = g_get_monotonic_time() - LIVE_FOR;
    publish(ticket);
    flock(folder, LOCK_UN);
  }
  close(folder);
}

static gboolean check_fits(const LtnAdmission *admission, const Entry *entry, GError **error) {
  guint64 most = 0;
  if (entry->device >= (int)admission->devices)
    return ltn_fail(error, LTN_ERROR_DEVICE, LTN_NOWHERE, "the server has no device %d",
                    entry->device);
  for (guint d = 0; d < admission->devices; d++)
    if (entry->device < 0 || entry->device == (int)d)
      most = MAX(most, admission->memory[d]);
  g_autofree char *needed = ltn_memory_to_string(entry->memory), *has = ltn_memory_to_string(most);
  return entry->memory <= most ||
         ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE,
                  "the flow needs %s of memory, and the server lends %s", needed, has);
}

static gboolean take_number(LtnTicket *ticket, GError **error) {
  guint tries = 0;
  /* Whoever leaves the line empty removes its folder, even between these two steps. */
  do {
    if (g_mkdir_with_parents(ticket->admission->folder, 0700) != 0 && errno != ENOENT)
      break;
    g_free(ticket->path);
    ticket->path = g_build_filename(ticket->admission->folder, "XXXXXX", NULL);
    ticket->file = g_mkstemp_full(ticket->path, O_RDWR | O_CLOEXEC, 0600);
  } while (ticket->file < 0 && errno == ENOENT && ++tries < MOST_TRIES);
  return (ticket->file >= 0 && flock(ticket->file, LOCK_EX) == 0 && publish(ticket)) ||
         fail_errno(error, ticket->admission->folder);
}

static LtnTicket *new_ticket(LtnAdmission *admission, const LtnWork *work) {
  LtnTicket *ticket = g_new0(LtnTicket, 1);
  ticket->admission = admission;
  ticket->file = -1;
  Entry *entry = &ticket->entry;
  entry->id = (guint64)g_random_int() << 32 | g_random_int();
  entry->came = g_get_monotonic_time();
  entry->memory = work->memory;
  entry->kind = (gint32)work->kind;
  entry->device = work->device;
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, work->client, -1);
  g_strlcpy(entry->client, digest, sizeof entry->client);
  return ticket;
}

LtnTicket *ltn_admission_enter(LtnAdmission *admission, const LtnWork *work, LtnPlaceFunc told,
                               gpointer data, GCancellable *cancellable, GError **error) {
  g_autoptr(LtnTicket) ticket = new_ticket(admission, work);
  if (!check_fits(admission, &ticket->entry, error) || !take_number(ticket, error))
    return NULL;
  for (guint place = 0; ltn_check_cancelled(cancellable, error); g_usleep(LOOK_EVERY)) {
    guint before = place;
    try_to_enter(ticket, &place);
    if (ticket->entry.running)
      return g_steal_pointer(&ticket);
    if (told && place != before)
      told(place, data);
  }
  return NULL;
}

void ltn_ticket_free(LtnTicket *ticket) {
  if (ticket->file >= 0) {
    g_unlink(ticket->path);
    close(ticket->file);
    g_rmdir(ticket->admission->folder);
  }
  g_free(ticket->path);
  g_free(ticket);
}

guint ltn_ticket_device(const LtnTicket *ticket) {
  return (guint)ticket->entry.device;
}

static gboolean is_previewing(const GArray *line, int device, gint64 now) {
  for (guint i = 0; i < line->len; i++) {
    const Entry *entry = entry_at(line, i);
    if (entry->running && entry->kind == LTN_WORK_LIVE && entry->device == device &&
        now - entry->drew < LIVE_FOR)
      return TRUE;
  }
  return FALSE;
}

/* While clients share a device, the workers of each draw as much as one would. */
static guint rest_for_rivals(const GArray *line, const Entry *own, gint64 now) {
  guint siblings = 0;
  gboolean shared = FALSE;
  for (guint i = 0; i < line->len; i++) {
    const Entry *entry = entry_at(line, i);
    if (entry->id == own->id || !is_batch_on(entry, own->device, now) ||
        now - entry->drew > RIVAL_FOR)
      continue;
    shared |= !same_client(entry, own);
    siblings += same_client(entry, own);
  }
  return shared ? siblings : 0;
}

static void look_around(LtnTicket *ticket, gint64 now) {
  if (now - ticket->looked < LOOK_EVERY)
    return;
  ticket->looked = ticket->entry.drew = now;
  publish(ticket);
  if (ticket->entry.kind == LTN_WORK_LIVE)
    return;
  if (ticket->rest == 0)
    ticket->awake_since = now;
  g_autoptr(GArray) line = read_line(ticket->admission->folder);
  ticket->previewed = is_previewing(line, ticket->entry.device, now);
  ticket->rest = rest_for_rivals(line, &ticket->entry, now);
  ticket->rest = MAX(ticket->rest, ticket->previewed ? REST_FOR_PREVIEW : 0);
}

gboolean ltn_ticket_must_rest(LtnTicket *ticket) {
  gint64 now = g_get_monotonic_time();
  look_around(ticket, now);
  gint64 turn = ticket->entry.kind == LTN_WORK_JOB ? JOB_TURN : ticket->previewed ? 0 : STREAM_TURN;
  return ticket->rest > 0 && now - ticket->awake_since >= turn;
}

void ltn_ticket_pace(LtnTicket *ticket, GCancellable *cancellable) {
  if (!ltn_ticket_must_rest(ticket))
    return;
  gint64 start = g_get_monotonic_time(), now = start, awake = start - ticket->awake_since;
  for (gint64 left; (left = start + MIN(awake * ticket->rest, LONGEST_REST) - now) > 0 &&
                    !g_cancellable_is_cancelled(cancellable);) {
    g_usleep(MIN(left, LOOK_EVERY));
    now = g_get_monotonic_time();
    look_around(ticket, now);
  }
  ticket->awake_since = now;
}

LtnAdmissionLoad ltn_admission_load(LtnAdmission *admission) {
  g_autoptr(GArray) line = read_line(admission->folder);
  LtnAdmissionLoad load = {0};
  for (guint i = 0; i < line->len; i++) {
    const Entry *entry = entry_at(line, i);
    *(entry->running ? &load.running : &load.waiting) += 1;
    load.memory += entry->running ? entry->memory : 0;
  }
  return load;
}
