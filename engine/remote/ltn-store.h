/* One user's part of a server's store: uploaded files by their content, and jobs. docs/jobs.md has
 * the layout. Any number of threads and processes may use it at once, each through an LtnStore of
 * its own. What is marked "Locked" needs ltn_store_lock(). */
#pragma once

#include "ltn-host.h"
#include "ltn-job-order.h"

typedef struct {
  char *folder;
  char *user;
  gint64 quota;
  double keep_seconds;
  int lock;
} LtnStore;

/* Makes what is missing. Whoever logs in to the account has a part apart from every token's. */
LtnStore *ltn_store_open(const LtnHostOptions *options, const char *user, GError **error);
void ltn_store_free(LtnStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnStore, ltn_store_free)

/* Fails with the cause in errno, and no path, since a client reads it. */
gboolean ltn_store_fail_to_write(GError **error);

/* The names of the tokens' users who have a part. */
GPtrArray *ltn_store_users(void);

/* For a g_autoptr(LtnStoreLock). It is not nested, nor held while the network is waited for. */
typedef LtnStore LtnStoreLock;
LtnStoreLock *ltn_store_lock(LtnStore *store);
void ltn_store_unlock(LtnStoreLock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnStoreLock, ltn_store_unlock)

/* Locked. Sees that @bytes more fit the quota. If need be it removes, oldest first, the files that
 * no queue needs, and the jobs that were fetched or canceled, but for @spared. */
gboolean ltn_store_make_room(LtnStore *store, gint64 bytes, const char *spared, GError **error);

/* Locked. Removes the jobs, and the files that no queue needs, that have not been used for long. */
void ltn_store_expire(LtnStore *store);

/* Files. */

char *ltn_store_file_path(const LtnStore *store, const char *digest);
gboolean ltn_store_has_files(const LtnStore *store, const GPtrArray *files);

/* Locked. Adds to @missing (LtnSpan) what the pending tasks of a job lack, in their order, and sets
 * room aside for it. */
gboolean ltn_store_expect(LtnStore *store, LtnJobOrder *order, const LtnReport *report,
                          GArray *missing, GError **error);

/* Writes parts of the files that are expected. */
typedef struct LtnUpload LtnUpload;

/* Both must outlive it. */
LtnUpload *ltn_upload_new(const LtnStore *store, GCancellable *cancellable);
void ltn_upload_free(LtnUpload *upload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnUpload, ltn_upload_free)

/* A file takes its name when its last byte has come and its digest is right. Two may send the same
 * file at once. */
gboolean ltn_upload_write(LtnUpload *upload, const LtnSpan *span, GBytes *data, GError **error);

/* Jobs. An @id must be valid. */

GPtrArray *ltn_store_jobs(const LtnStore *store);

/* The file @name in a job's folder, or with NULL that folder. */
char *ltn_store_job_path(const LtnStore *store, const char *id, const char *name);

gboolean ltn_store_has_job(const LtnStore *store, const char *id);

/* Locked. */
gboolean ltn_store_add_job(LtnStore *store, const char *id, const LtnJobOrder *order,
                           GError **error);
LtnJobOrder *ltn_store_order(const LtnStore *store, const char *id, GError **error);

/* Locked. */
LtnReport *ltn_store_report(const LtnStore *store, const char *id, GError **error);

/* Locked. Keeps what the client decides. */
gboolean ltn_store_decide(const LtnStore *store, const LtnReport *report, GError **error);

/* Locked. Whether that may have changed since the call that set *seen, which starts as NULL. */
gboolean ltn_store_has_decided(const LtnStore *store, const char *id, char **seen);

/* Keeps what the runner says. */
void ltn_store_tell(const LtnStore *store, const LtnReport *report);

/* Locked. The right to run a job, as a descriptor to unlock and close; or -1 if another has it. */
int ltn_store_claim(const LtnStore *store, const char *id);
void ltn_store_release(int claim);
gboolean ltn_store_is_claimed(const LtnStore *store, const char *id);

/* Moves what a worker wrote into a folder beside it, which no worker can reach, with @result and
 * the list of those files. */
gboolean ltn_store_gather(const LtnStore *store, const char *id, LtnResult *result, GError **error);

/* Locked. Makes what was gathered the end of a task. */
gboolean ltn_store_commit(const LtnStore *store, const char *id, LtnMark mark, GError **error);

/* Removes what was written or gathered. */
void ltn_store_discard(const LtnStore *store, const char *id);

LtnResult *ltn_store_result(const LtnStore *store, const char *id, LtnMark mark, GError **error);

/* A descriptor to read, or -1. */
int ltn_store_open_output(const LtnStore *store, const char *id, int task,
                          const LtnResultFile *file, GError **error);
