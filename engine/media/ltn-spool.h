/* The file of a piece: records, from a head to an end. Its errors name the path. */
#pragma once

#include "ltn-frame.h"

/* What the numbers and the data of each kind hold. */
typedef enum {
  LTN_RECORD_HEAD = 1, /* Data: the piece, as JSON. */
  LTN_RECORD_FORMAT,   /* Data: words that are equal for sinks that take the same records. */
  LTN_RECORD_FRAME,    /* Its index, ticks and duration. Data: samples, a whole file, or none. */
  LTN_RECORD_SETUP,    /* Data: what a decoder needs before the packets. */
  LTN_RECORD_SIDE,     /* Its type. Data: something that goes with the next packet. */
  LTN_RECORD_PACKET,   /* The index of its frame, and whether it is a key. Data: encoded video. */
  LTN_RECORD_CLOCK,    /* The count of frames, whether the clock ended, and if it was cut short. */
  LTN_RECORD_PARTIAL,  /* Its first frame and count, its size, and its kind of number. */
  LTN_RECORD_END,
} LtnRecordKind;

typedef struct {
  LtnRecordKind kind;
  guint track; /* Which sink or reduction it belongs to. */
  gint64 numbers[5];
  GBytes *data; /* Only when it is read. A zero byte comes after it. */
} LtnRecord;

void ltn_record_clear(LtnRecord *record);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LtnRecord, ltn_record_clear)

/* The data as a frame of @format. */
LtnFrame *ltn_record_frame(const LtnRecord *record, const LtnFormat *format, GError **error);

/* Fails with the words for a record that makes no sense, and no place. */
gboolean ltn_record_refuse(GError **error);

typedef struct LtnSpool LtnSpool;

/* These two make one to write and one to read. @cancellable must outlive it. */
LtnSpool *ltn_spool_create(const char *path, GCancellable *cancellable, GError **error);
LtnSpool *ltn_spool_open(const char *path, GCancellable *cancellable, GError **error);

/* Removes what was written, unless it was committed. */
void ltn_spool_free(LtnSpool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnSpool, ltn_spool_free)

const char *ltn_spool_path(const LtnSpool *spool);

gboolean ltn_spool_put(LtnSpool *spool, LtnRecord record, const void *data, gsize size,
                       GError **error);
gboolean ltn_spool_put_frame(LtnSpool *spool, LtnRecord record, const LtnFrame *frame,
                             GError **error);

/* Puts the end, and gives the file its name once its bytes would outlast the machine. */
gboolean ltn_spool_commit(LtnSpool *spool, GError **error);

/* Replaces @record, which starts out as zeros. A file that stops before its end is not opened. */
gboolean ltn_spool_read(LtnSpool *spool, LtnRecord *record, GError **error);
