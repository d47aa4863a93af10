/* A client's calls about one job on one server. A job that the server does not have is
 * G_FILE_ERROR_NOENT. The errors do not name the server. */
#pragma once

#include "ltn-connection.h"
#include "ltn-job-record.h"

typedef struct {
  LtnChannel *channel;
  const char *job; /* Its id there. */
  /* Told of each block of a file that is sent or received. May be NULL. */
  void (*moved)(gint64 bytes, gpointer data);
  gpointer data;
} LtnJobLink;

LtnConnection *ltn_job_connect(const LtnAddress *address, GCancellable *cancellable,
                               GError **error);

/* For "cancel" and "fetched". */
gboolean ltn_job_link_say(const LtnJobLink *link, const char *type, GError **error);

gboolean ltn_job_link_submit(const LtnJobLink *link, const LtnJobOrder *order, GError **error);
LtnJobOrder *ltn_job_link_describe(const LtnJobLink *link, GError **error);
LtnReport *ltn_job_link_status(const LtnJobLink *link, GError **error);

/* A report (LtnReport) on each of the user's jobs. */
GPtrArray *ltn_job_link_list(LtnChannel *channel, GError **error);

/* Sets the queue (LtnMark), and gives the files (LtnSpan) that the server lacks for it. */
GArray *ltn_job_link_queue(const LtnJobLink *link, const GArray *queue, GError **error);

/* Sends the rest of each. Whether they were taken shows at the next call. */
gboolean ltn_job_link_upload(const LtnJobLink *link, const LtnJobRecord *record,
                             const GArray *missing, GError **error);

/* A task's outputs on their way here. Their names come from the record alone. */
typedef struct LtnDelivery LtnDelivery;

/* A piece goes to the path @piece, which is NULL for any other task. */
LtnDelivery *ltn_delivery_new(const LtnJobRecord *record, int task, const char *piece);

/* Removes what has come, unless all did. */
void ltn_delivery_free(LtnDelivery *delivery);

int ltn_delivery_task(const LtnDelivery *delivery);

/* The bytes that have come, and that there are. */
gint64 ltn_delivery_progress(const LtnDelivery *delivery, gint64 *total);

/* Gives the result, once its files have their names. After a dropped link, another call goes on
 * where this one stopped. */
LtnResult *ltn_job_link_get(const LtnJobLink *link, LtnDelivery *delivery, GError **error);
