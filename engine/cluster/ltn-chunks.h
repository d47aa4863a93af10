/* Cuts the requests of a stream into chunks. A chunk is a list of requests that any worker which
 * has loaded the flow can meet from the start, so it can be given to another at any time. Replies
 * come out in the order of the requests, each once.
 *
 * The partial results of a reduce are gathered at the end of each chunk, and kept here. Further
 * chunks merge them as they pile up, and the last draws what descends from the reduce. */
#pragma once

#include "ltn-executor.h"

typedef struct {
  /* There is one endless chunk, which forgets its start once it has more than @most frames. */
  gboolean whole;
  gboolean has_state; /* Feedback or a reduce, so that each chunk starts with a RESET. */
  guint preroll;
  guint least, most; /* Frames in a chunk. They grow as the run proves long. */
  guint ways;        /* How many workers share them. */
} LtnChunking;

typedef struct {
  GArray *steps;
  guint forgotten; /* Steps that are no longer at the start of that array. */
  guint length;    /* With those. */
  guint met;       /* Steps that some worker has met. */
  gboolean open;   /* More may be added. */

  /* For whoever hands chunks out. */
  guint holders;
  guint failures;
  gint64 moved; /* When it last was taken, made progress, or got work after it had none. */
} LtnChunk;

LtnChunk *ltn_chunk_ref(LtnChunk *chunk);
void ltn_chunk_unref(LtnChunk *chunk);

/* NULL if it has been forgotten. */
const LtnRequest *ltn_chunk_request(const LtnChunk *chunk, guint step);

typedef struct LtnChunks LtnChunks;

LtnChunks *ltn_chunks_new(const LtnChunking *chunking);
void ltn_chunks_free(LtnChunks *chunks);

/* Takes a SUBMIT, which must hold every input. */
void ltn_chunks_add(LtnChunks *chunks, LtnRequest *request);

/* The chunks (LtnChunk) that are not finished, oldest first. */
const GQueue *ltn_chunks_list(const LtnChunks *chunks);

/* Takes the good reply of @maker to a @step, and tells whether it is the first. */
gboolean ltn_chunks_meet(LtnChunks *chunks, LtnChunk *chunk, guint step, LtnReply *reply,
                         gpointer maker);

/* The reply to the oldest request, or NULL if it has none yet. */
LtnReply *ltn_chunks_take(LtnChunks *chunks, gpointer *maker);
