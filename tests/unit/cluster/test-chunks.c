/* Chunks that are met in any order, and some more than once, still answer and fold each frame once.
 */
#include "ltn-chunks.h"

enum {
  FIRST = 5,
  FRAMES = 300,
  AHEAD = 40,
};

/* What a worker holds. Its replies carry the frame's index, or the count of a result, in @passes.
 */
typedef struct {
  gint64 folded;
  gint64 history; /* Frames that it has drawn since the last RESET. */
} Worker;

static LtnReply *draw(Worker *worker, const LtnRequest *request, guint preroll) {
  LtnReply *reply = ltn_reply_new(request->kind);
  if (request->kind == LTN_REQUEST_RESET)
    *worker = (Worker){0};
  if (request->kind == LTN_REQUEST_MERGE)
    worker->folded += ltn_parcels_at(request->folds, 0)->count;
  if (request->kind == LTN_REQUEST_GATHER) {
    LtnParcel *partial = ltn_parcels_add(reply->outputs, "sum");
    partial->frame = ltn_frame_wrap(&(LtnFormat){0}, NULL, g_free);
    partial->count = worker->folded;
  }
  if (request->kind != LTN_REQUEST_SUBMIT)
    return reply;
  if (request->fold_mode == LTN_FOLD_FRAME)
    g_assert_cmpint(worker->history, >=, MIN(preroll, request->index - FIRST));
  worker->history++;
  worker->folded += request->fold_mode == LTN_FOLD_FRAME;
  reply->passes = request->fold_mode == LTN_FOLD_NOTHING ? worker->folded : request->index;
  return reply;
}

/* A fresh worker starts a chunk, and may die before its end. */
static void attempt(LtnChunks *chunks, GRand *random, guint preroll) {
  GQueue *list = (GQueue *)ltn_chunks_list(chunks);
  LtnChunk *chunk = ltn_chunk_ref(g_queue_peek_nth(list, g_rand_int(random) % list->length));
  Worker worker = {.folded = 1000};
  for (guint step = 0; step < chunk->length && g_rand_int_range(random, 0, 50) > 0; step++)
    ltn_chunks_meet(chunks, chunk, step, draw(&worker, ltn_chunk_request(chunk, step), preroll),
                    NULL);
  ltn_chunk_unref(chunk);
}

static void add(LtnChunks *chunks, int number) {
  LtnRequest *request = ltn_request_new(LTN_REQUEST_SUBMIT);
  request->index = FIRST + number;
  request->fold_mode = number == FRAMES ? LTN_FOLD_NOTHING : LTN_FOLD_FRAME;
  ltn_parcels_add(request->folds, "sum");
  ltn_chunks_add(chunks, request);
}

static void test_any_order(void) {
  for (guint seed = 0; seed < 20; seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    LtnChunking chunking = {FALSE, TRUE, seed % 4, 1 + seed % 2, 2 + seed % 9, 3};
    LtnChunks *chunks = ltn_chunks_new(&chunking);
    gpointer maker = NULL;
    for (int sent = 0, taken = 0; taken <= FRAMES;) {
      while (sent <= FRAMES && sent < taken + AHEAD)
        add(chunks, sent++);
      attempt(chunks, random, chunking.preroll);
      for (LtnReply *reply; (reply = ltn_chunks_take(chunks, &maker)); ltn_reply_free(reply)) {
        g_assert_cmpint(reply->passes, ==, taken < FRAMES ? FIRST + taken : FRAMES);
        taken++;
      }
    }
    g_assert_cmpuint(ltn_chunks_list(chunks)->length, ==, 0);
    ltn_chunks_free(chunks);
  }
}

static void test_whole_forgets(void) {
  LtnChunks *chunks = ltn_chunks_new(&(LtnChunking){.whole = TRUE, .most = 10});
  add(chunks, 0);
  LtnChunk *chunk = ltn_chunks_list(chunks)->head->data;
  for (guint step = 0; step < 30; step++) {
    add(chunks, (int)step + 1);
    ltn_chunks_meet(chunks, chunk, step, ltn_reply_new(LTN_REQUEST_SUBMIT), NULL);
    g_assert_true((ltn_chunk_request(chunk, 0) != NULL) == (step < 10));
    g_assert_cmpuint(chunk->steps->len, <=, 12);
  }
  ltn_chunks_free(chunks);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/chunks/any-order", test_any_order);
  g_test_add_func("/chunks/whole-forgets", test_whole_forgets);
  return g_test_run();
}
