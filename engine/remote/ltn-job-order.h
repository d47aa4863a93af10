/* What clients, the store and workers tell each other about a job. docs/jobs.md has it as JSON.
 *
 * An order says all that there is to do, as tasks that are numbered from 1. It names no path: only
 * files by their content, and outputs by their extensions. A server does the tasks in its queue. */
#pragma once

#include "ltn-fields.h"
#include "ltn-piece.h"

enum {
  LTN_DIGEST_SIZE = 65, /* A SHA-256 in lower-case hex, with its NUL. */
  LTN_JOB_ID_SIZE = 24,
  LTN_EXTENSION_SIZE = 17,
};

typedef struct {
  char *node;
  char *name; /* Of its file or its sequence, without a folder. */
  int task;   /* The only one that reads it, or 0 for all. */
} LtnJobSource;

typedef struct {
  int source; /* An index. */
  char *name;
  char digest[LTN_DIGEST_SIZE];
  gint64 size;
} LtnJobFile;

typedef struct {
  char *node;
  char extension[LTN_EXTENSION_SIZE];
  gboolean numbered;
} LtnJobSink;

typedef struct {
  gint64 first, end, preroll; /* Of a piece, as in LtnPiece. */
  char *input;                /* In a batch: the name of its input, for people. */
} LtnJobTask;

typedef struct {
  char *title;
  char *flow; /* Closed. */
  char *device;
  gint64 memory; /* The bytes to set aside. */
  gint64 total;  /* An estimate of all the frames, or 0. */
  double date[4];
  gboolean has_range, no_fuse, salvage;
  LtnBackend backend;
  gint64 first, end, preroll;
  gboolean split; /* Its tasks are the pieces of one render. */
  GArray *sources, *files, *sinks, *tasks;

  GPtrArray *files_by_task; /* Made when first needed. */
} LtnJobOrder;

LtnJobOrder *ltn_job_order_new(void);
void ltn_job_order_free(LtnJobOrder *order);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnJobOrder, ltn_job_order_free)

JsonNode *ltn_job_order_to_json(const LtnJobOrder *order);

/* Refuses any name, digest or index that would not be safe to use as it is. */
LtnJobOrder *ltn_job_order_from_json(JsonNode *json, GError **error);

/* Those of the whole render. They point into @order. */
LtnRenderOptions ltn_job_order_options(const LtnJobOrder *order);
LtnPiece ltn_job_order_piece(const LtnJobOrder *order, int task);

/* The files (LtnJobFile) that only @task reads, or for 0 those that all do. */
const GPtrArray *ltn_job_order_files(LtnJobOrder *order, int task);

/* Where a worker finds a source, or one of its files, and writes a sink, from the job's folder. */
char *ltn_job_order_input_path(int source, const char *name);
char *ltn_job_order_output_path(const LtnJobOrder *order, guint sink);

#define LTN_JOB_INPUTS "in"
#define LTN_JOB_WORK "work"
#define LTN_JOB_PIECE LTN_JOB_WORK "/0.piece"

typedef struct {
  int sink;      /* An index; 0 for a piece. */
  gint64 number; /* In a sequence, or -1. */
  gint64 size;
} LtnResultFile;

/* How a task ended. */
typedef struct {
  gint64 frames;
  int passes;
  char *backend;
  char *renderer;
  GStrv warnings;
  GArray *files;
  LtnProblems *problems; /* If there are any, it failed and has no files. */
} LtnResult;

LtnResult *ltn_result_new(void);
void ltn_result_free(LtnResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnResult, ltn_result_free)

/* As a message of the type "result". */
JsonNode *ltn_result_to_json(const LtnResult *result);
LtnResult *ltn_result_from_json(JsonNode *json, GError **error);

typedef struct {
  int task;
  gboolean failed;
} LtnMark;

/* How a job stands on one server. */
typedef struct {
  /* What its client decides. */
  char job[LTN_JOB_ID_SIZE];
  char *title;
  gint64 submitted;
  int tasks;
  gint64 total;
  GArray *queue;    /* LtnMark */
  gboolean lacking; /* Files that the queue needs have not all come. */
  gboolean canceled, fetched;

  /* What its runner says. */
  gint64 frames; /* Of the tasks that have ended. */
  int current;   /* The task that waits in line or is being drawn, or 0. */
  int place;
  gint64 drawn, expected; /* Of that task. */

  GArray *ended; /* LtnMark */
  char *reason;  /* Why the first task that failed did. */
} LtnReport;

extern const LtnField ltn_report_client_fields[], ltn_report_runner_fields[];

LtnReport *ltn_report_new(void);
void ltn_report_free(LtnReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnReport, ltn_report_free)

/* As a message of the type "report". */
JsonNode *ltn_report_to_json(const LtnReport *report);
LtnReport *ltn_report_from_json(JsonNode *json, GError **error);

/* The tasks (LtnMark) in the queue that have not ended, in its order. */
GArray *ltn_report_pending(const LtnReport *report);

/* A file that a server lacks, or a part of one that is sent. */
typedef struct {
  char digest[LTN_DIGEST_SIZE];
  gint64 size;
  gint64 offset;
} LtnSpan;

extern const LtnField ltn_span_fields[];

/* The other members of the messages. Each uses a few of them. */
typedef struct {
  char job[LTN_JOB_ID_SIZE];
  int task;
  gint64 skip;
  gboolean unknown;
  GArray *queue;   /* LtnMark */
  GArray *missing; /* LtnSpan */
} LtnJobWords;

LtnJobWords *ltn_job_words_new(const char *job);
void ltn_job_words_free(LtnJobWords *words);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnJobWords, ltn_job_words_free)

JsonNode *ltn_job_words_to_json(const char *type, const LtnJobWords *words);
LtnJobWords *ltn_job_words_from_json(JsonNode *json, GError **error);

gboolean ltn_job_id_is_valid(const char *id);
gboolean ltn_digest_is_valid(const char *digest);

/* Files of JSON that only their owner may read, and that are replaced whole. */
gboolean ltn_job_file_save(const char *path, JsonNode *json, GError **error);
JsonNode *ltn_job_file_load(const char *path, GError **error);
