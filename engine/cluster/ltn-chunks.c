/* Builds chunks, and puts their replies back in order. */
#include "ltn-chunks.h"

enum {
  /* A chunk is at most this part of what each worker has had so far, so all end close together. */
  GROWTH = 4,
  /* New partial results that make a chunk of merging worth its transfers. */
  MERGE_AFTER = 8,
};

typedef struct {
  LtnReply *reply;
  gpointer maker;
} Answer;

typedef struct {
  LtnRequest *request;
  Answer *answer; /* NULL if nobody waits for its reply. */
} Step;

struct LtnChunks {
  LtnChunking chunking;
  GQueue list;
  GQueue answers;
  GQueue recent; /* The requests that the next chunk's preroll repeats. */
  guint64 seen;

  LtnChunk *open;
  guint open_frames;
  guint open_most;

  GArray *folds;  /* The reduce nodes, once a frame has been folded. */
  GArray *inputs; /* The latest, since an op may read a picture of its own. */
  GArray *partials;
  guint new_partials;
  Step last; /* The request for what descends from them, until every other chunk is finished. */
};

static void clear_step(gpointer step) {
  g_clear_pointer(&((Step *)step)->request, ltn_request_free);
}

static void clear_chunk(gpointer chunk) {
  g_array_unref(((LtnChunk *)chunk)->steps);
}

LtnChunk *ltn_chunk_ref(LtnChunk *chunk) {
  return g_rc_box_acquire(chunk);
}

void ltn_chunk_unref(LtnChunk *chunk) {
  g_rc_box_release_full(chunk, clear_chunk);
}

static Step *step_at(const LtnChunk *chunk, guint step) {
  return &g_array_index(chunk->steps, Step, step - chunk->forgotten);
}

const LtnRequest *ltn_chunk_request(const LtnChunk *chunk, guint step) {
  return step < chunk->forgotten ? NULL : step_at(chunk, step)->request;
}

LtnChunks *ltn_chunks_new(const LtnChunking *chunking) {
  LtnChunks *chunks = g_new0(LtnChunks, 1);
  chunks->chunking = *chunking;
  chunks->folds = ltn_parcels_new();
  chunks->inputs = ltn_parcels_new();
  chunks->partials = ltn_parcels_new();
  return chunks;
}

static void free_answer(gpointer data) {
  Answer *answer = data;
  g_clear_pointer(&answer->reply, ltn_reply_free);
  g_free(answer);
}

void ltn_chunks_free(LtnChunks *chunks) {
  g_queue_clear_full(&chunks->list, (GDestroyNotify)ltn_chunk_unref);
  g_queue_clear_full(&chunks->answers, free_answer);
  g_queue_clear_full(&chunks->recent, (GDestroyNotify)ltn_request_free);
  g_array_unref(chunks->folds);
  g_array_unref(chunks->inputs);
  g_array_unref(chunks->partials);
  clear_step(&chunks->last);
  g_free(chunks);
}

static void add_step(LtnChunk *chunk, LtnRequest *request, Answer *answer) {
  if (chunk->met == chunk->length)
    chunk->moved = g_get_monotonic_time();
  g_array_append_vals(chunk->steps, &(Step){request, answer}, 1);
  chunk->length++;
}

static LtnChunk *add_chunk(LtnChunks *chunks) {
  LtnChunk *chunk = g_rc_box_new0(LtnChunk);
  chunk->steps = g_array_new(FALSE, FALSE, sizeof(Step));
  g_array_set_clear_func(chunk->steps, clear_step);
  g_queue_push_tail(&chunks->list, chunk);
  if (chunks->chunking.has_state || chunks->chunking.whole)
    add_step(chunk, ltn_request_new(LTN_REQUEST_RESET), NULL);
  return chunk;
}

static void add_gather(const LtnChunks *chunks, LtnChunk *chunk) {
  LtnRequest *gather = ltn_request_new(LTN_REQUEST_GATHER);
  ltn_parcels_append(gather->folds, chunks->folds);
  add_step(chunk, gather, NULL);
}

/* The chunk takes the partial results with it. */
static LtnChunk *add_merging_chunk(LtnChunks *chunks) {
  LtnChunk *chunk = add_chunk(chunks);
  for (guint i = 0; i < chunks->partials->len; i++) {
    const LtnParcel *partial = ltn_parcels_at(chunks->partials, i);
    LtnRequest *merge = ltn_request_new(LTN_REQUEST_MERGE);
    ltn_parcels_append(merge->inputs, chunks->inputs);
    LtnParcel *copy = ltn_parcels_add(merge->folds, partial->node);
    copy->format = partial->format;
    copy->frame = ltn_frame_ref(partial->frame);
    copy->first = partial->first;
    copy->count = partial->count;
    add_step(chunk, merge, NULL);
  }
  g_array_set_size(chunks->partials, 0);
  chunks->new_partials = 0;
  return chunk;
}

static void settle(LtnChunks *chunks, LtnChunk *chunk) {
  if (!chunk->open && chunk->met == chunk->length && g_queue_remove(&chunks->list, chunk))
    ltn_chunk_unref(chunk);
  if (chunks->last.request && g_queue_is_empty(&chunks->list))
    add_step(add_merging_chunk(chunks), g_steal_pointer(&chunks->last.request),
             chunks->last.answer);
  else if (chunks->new_partials >= MERGE_AFTER && !chunks->last.request)
    add_gather(chunks, add_merging_chunk(chunks));
}

static void open_chunk(LtnChunks *chunks) {
  const LtnChunking *chunking = &chunks->chunking;
  LtnChunk *chunk = chunks->open = add_chunk(chunks);
  chunk->open = TRUE;
  for (GList *link = chunks->recent.head; link; link = link->next) {
    LtnRequest *again = ltn_request_copy(link->data);
    again->fold_mode = LTN_FOLD_PREROLL;
    add_step(chunk, again, NULL);
  }
  guint64 grown = chunks->seen / GROWTH / MAX(chunking->ways, 1);
  chunks->open_most = CLAMP(grown, chunking->least, chunking->most);
  chunks->open_frames = 0;
}

static void close_chunk(LtnChunks *chunks) {
  LtnChunk *chunk = g_steal_pointer(&chunks->open);
  if (chunks->folds->len > 0)
    add_gather(chunks, chunk);
  chunk->open = FALSE;
  settle(chunks, chunk);
}

/* A folded chunk ends where a subtree does, so that it gives one partial result. */
static gboolean is_full(const LtnChunks *chunks, gint64 index) {
  if (chunks->chunking.whole)
    return FALSE;
  if (chunks->folds->len == 0)
    return chunks->open_frames == chunks->open_most;
  return (index + 1) % (G_GINT64_CONSTANT(1) << (g_bit_storage(chunks->open_most) - 1)) == 0;
}

static void add_frame(LtnChunks *chunks, LtnRequest *request, Answer *answer) {
  if (!chunks->open)
    open_chunk(chunks);
  if (chunks->folds->len == 0)
    ltn_parcels_append(chunks->folds, request->folds);
  g_array_set_size(chunks->inputs, 0);
  ltn_parcels_append(chunks->inputs, request->inputs);
  g_queue_push_tail(&chunks->recent, ltn_request_copy(request));
  if (chunks->recent.length > chunks->chunking.preroll)
    ltn_request_free(g_queue_pop_head(&chunks->recent));
  add_step(chunks->open, request, answer);
  chunks->open_frames++;
  chunks->seen++;
  if (is_full(chunks, request->index))
    close_chunk(chunks);
}

void ltn_chunks_add(LtnChunks *chunks, LtnRequest *request) {
  Answer *answer = g_new0(Answer, 1);
  g_queue_push_tail(&chunks->answers, answer);
  if (chunks->chunking.whole || request->fold_mode != LTN_FOLD_NOTHING) {
    add_frame(chunks, request, answer);
    return;
  }
  if (chunks->open)
    close_chunk(chunks);
  if (g_queue_is_empty(&chunks->list))
    add_step(add_merging_chunk(chunks), request, answer);
  else
    chunks->last = (Step){request, answer};
}

const GQueue *ltn_chunks_list(const LtnChunks *chunks) {
  return &chunks->list;
}

gboolean ltn_chunks_meet(LtnChunks *chunks, LtnChunk *chunk, guint step, LtnReply *reply,
                         gpointer maker) {
  if (step != chunk->met) {
    ltn_reply_free(reply);
    return FALSE;
  }
  if (step_at(chunk, step)->request->kind == LTN_REQUEST_GATHER) {
    ltn_parcels_append(chunks->partials, reply->outputs);
    chunks->new_partials++;
  }
  if (step_at(chunk, step)->answer)
    *step_at(chunk, step)->answer = (Answer){reply, maker};
  else
    ltn_reply_free(reply);
  chunk->met++;
  chunk->moved = g_get_monotonic_time();
  if (chunks->chunking.whole && chunk->met > chunks->chunking.most) {
    g_array_remove_range(chunk->steps, 0, chunk->met - chunk->forgotten);
    chunk->forgotten = chunk->met;
  }
  settle(chunks, chunk);
  return TRUE;
}

LtnReply *ltn_chunks_take(LtnChunks *chunks, gpointer *maker) {
  const Answer *oldest = g_queue_peek_head(&chunks->answers);
  if (!oldest || !oldest->reply)
    return NULL;
  g_autofree Answer *answer = g_queue_pop_head(&chunks->answers);
  *maker = answer->maker;
  return answer->reply;
}
