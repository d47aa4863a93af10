/* What this machine remembers of a job that it submitted: the order, and all that no server is told
 * or asked: the paths, and the other servers. */
#pragma once

#include "ltn-job-order.h"
#include "ltn-jobs.h"

typedef struct {
  char *uri;    /* Of the absolute path, since that need not be UTF-8. */
  gint64 stamp; /* Of a source: changes when its files do. */
} LtnRecordPath;

typedef struct {
  int server; /* An index: whose queue has the task. */
} LtnRecordTask;

typedef struct {
  char id[LTN_JOB_ID_SIZE];
  gint64 submitted;
  GStrv servers; /* As the user gave them, so they may hold tokens. */
  gboolean batch, handed_over, fetched, canceled;
  GArray *sources; /* LtnRecordPath, for each of the order's. */
  GArray *outputs; /* LtnRecordPath, for each sink of each task; or of all, if it is split. */
  GArray *tasks;   /* LtnRecordTask */
  LtnJobOrder *order;
  gboolean reached; /* A server has taken the order since it was loaded. It is not saved. */
} LtnJobRecord;

/* With no order yet. */
LtnJobRecord *ltn_job_record_new(const char *id, const char *const *servers);
void ltn_job_record_free(LtnJobRecord *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnJobRecord, ltn_job_record_free)

/* Cuts the work into tasks, hashes the files, and deals the tasks out. Gives NULL if it adds to
 * @problems. */
LtnJobRecord *ltn_job_record_plan(const LtnClosure *closure, const LtnJobOptions *options,
                                  const LtnJobWatch *watch, LtnProblems *problems);

/* The ids that have a record. */
GPtrArray *ltn_job_records(void);

/* An id without one is G_FILE_ERROR_NOENT. */
LtnJobRecord *ltn_job_record_load(const char *id, GError **error);
gboolean ltn_job_record_save(const LtnJobRecord *record, GError **error);
void ltn_job_record_remove(const char *id);

/* The job's id on one of its servers. Each has its own, since two may share a store. */
char *ltn_job_record_remote_id(const LtnJobRecord *record, guint server);

void ltn_record_path_set(LtnRecordPath *entry, const char *path);
char *ltn_job_record_source(const LtnJobRecord *record, guint source);
char *ltn_job_record_output(const LtnJobRecord *record, int task, guint sink);

/* The path of a file of the order. NULL if the job was submitted elsewhere. */
char *ltn_job_record_file(const LtnJobRecord *record, const LtnJobFile *file);

/* A number that changes with the sizes and times of a file, or of a sequence's files. */
gint64 ltn_job_source_stamp(const char *path);

/* Puts this machine's paths in place of those that a worker knew. */
char *ltn_job_record_translate(const LtnJobRecord *record, int task, const char *text);
