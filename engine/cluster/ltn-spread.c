/* Hands chunks to the hands that draw them, and takes them back from those that fail or stall. */
#include "ltn-spread.h"

#include "ltn-limits.h"

#define LOST "what the flow remembers was lost with its server, too late to draw it all again"

enum {
  /* Microseconds without progress after which a chunk is overdue, at the least. A worker that has
   * just started must also connect and compile. */
  PATIENCE = G_USEC_PER_SEC,
  FIRST_PATIENCE = 5 * G_USEC_PER_SEC,
  /* It is also not overdue before the hand that would take it could have done it this often. */
  PATIENCE_FACTOR = 2,
  /* The rest of a site that has failed, which doubles with each failure in a row. */
  FIRST_REST = G_USEC_PER_SEC / 2,
  MOST_DOUBLINGS = 6,
  /* How long a batch gives no clip to a server that has failed or stalled. */
  SHUN_SECONDS = 30,
};

/* A request that a lane has yet to answer. Its LOAD has no chunk. */
typedef struct {
  LtnChunk *chunk;
  guint step;
  gboolean holds; /* It is the chunk's last, and counts among the holders in place of its hand. */
} Debt;

typedef struct {
  LtnSite site;
  gboolean stands_by;
  LtnLane *lane; /* NULL until it is needed, and after a failure. */
  gboolean loaded;
  GQueue debts;
  guint allowance; /* How many it may have. */

  LtnChunk *chunk; /* The one that it is being sent. */
  guint next;

  gint64 busy_since;
  gint64 pace; /* Microseconds for a frame, or 0 before its first. */
  guint failures;
  gint64 rests_until;
} Hand;

struct LtnSpread {
  LtnLanes *lanes;
  const LtnStagePlan *stage;
  LtnRequest *load;
  LtnChunks *chunks;
  Hand *hands;
  guint count;
};

static int seconds_now(void) {
  return (int)(g_get_monotonic_time() / G_USEC_PER_SEC);
}

static void shun(const Hand *hand) {
  g_atomic_int_set(&hand->site.server->shunned_until, seconds_now() + SHUN_SECONDS);
}

static Hand *first_untroubled(LtnSpread *spread, guint from) {
  for (guint i = 0; i < spread->count; i++) {
    Hand *hand = &spread->hands[(from + i) % spread->count];
    if (g_atomic_int_get(&hand->site.server->shunned_until) <= seconds_now())
      return hand;
  }
  return &spread->hands[from % spread->count];
}

LtnSpread *ltn_spread_new(LtnLanes *lanes, const LtnStagePlan *stage, LtnRequest *load, int seat) {
  LtnSpread *spread = g_new0(LtnSpread, 1);
  *spread = (LtnSpread){lanes,
                        stage,
                        load,
                        .chunks = ltn_chunks_new(&stage->chunking),
                        .hands = g_new0(Hand, stage->sites->len),
                        .count = stage->sites->len};
  for (guint i = 0; i < spread->count; i++)
    spread->hands[i] = (Hand){g_array_index(stage->sites, LtnSite, i),
                              .stands_by = seat >= 0 || stage->chunking.whole};
  first_untroubled(spread, MAX(seat, 0))->stands_by = FALSE;
  return spread;
}

static void free_debt(gpointer data) {
  Debt *debt = data;
  if (debt->chunk && debt->holds)
    debt->chunk->holders--;
  g_clear_pointer(&debt->chunk, ltn_chunk_unref);
  g_free(debt);
}

static void stop_sending(Hand *hand) {
  if (!hand->chunk)
    return;
  Debt *last = g_queue_peek_tail(&hand->debts);
  if (!hand->chunk->open && last && last->chunk == hand->chunk &&
      last->step + 1 == hand->chunk->length)
    last->holds = TRUE;
  else
    hand->chunk->holders--;
  g_clear_pointer(&hand->chunk, ltn_chunk_unref);
}

static void dismiss(Hand *hand) {
  stop_sending(hand);
  g_queue_clear_full(&hand->debts, free_debt);
  g_clear_pointer(&hand->lane, ltn_lane_free);
  hand->loaded = FALSE;
}

void ltn_spread_free(LtnSpread *spread) {
  for (guint i = 0; i < spread->count; i++) {
    Hand *hand = &spread->hands[i];
    if (hand->lane && g_queue_is_empty(&hand->debts))
      ltn_lanes_keep(spread->lanes, g_steal_pointer(&hand->lane));
    dismiss(hand);
  }
  g_free(spread->hands);
  ltn_chunks_free(spread->chunks);
  ltn_request_free(spread->load);
  g_free(spread);
}

void ltn_spread_send(LtnSpread *spread, LtnRequest *request) {
  ltn_chunks_add(spread->chunks, request);
}

LtnReply *ltn_spread_take(LtnSpread *spread, LtnServer **maker) {
  return ltn_chunks_take(spread->chunks, (gpointer *)maker);
}

static void ask(Hand *hand, const LtnRequest *request, Debt debt) {
  if (g_queue_is_empty(&hand->debts))
    hand->busy_since = g_get_monotonic_time();
  g_queue_push_tail(&hand->debts, g_memdup2(&debt, sizeof debt));
  ltn_lane_send(hand->lane, request);
}

static void open_lane(LtnSpread *spread, Hand *hand) {
  hand->lane =
      ltn_lanes_take(spread->lanes, hand->site, spread->stage->needs.memory, spread->count == 1);
  hand->allowance = 2;
  hand->pace = 0;
  ask(hand, spread->load, (Debt){0});
}

static gboolean have_all_failed(const LtnSpread *spread) {
  for (guint i = 0; i < spread->count; i++)
    if (spread->hands[i].failures < LTN_MAX_TRIES)
      return FALSE;
  return TRUE;
}

static gboolean is_lost(const LtnSpread *spread) {
  const GList *oldest = ltn_chunks_list(spread->chunks)->head;
  const LtnChunk *chunk = oldest ? oldest->data : NULL;
  return chunk && chunk->forgotten > 0 && chunk->holders == 0;
}

/* @reply and @why may each be NULL. */
static gboolean give_up(const LtnReply *reply, const char *why, LtnProblems *problems) {
  if (reply)
    ltn_problems_extend(problems, reply->problems);
  if (why)
    g_ptr_array_add(problems, ltn_error_new(LTN_ERROR_IO, LTN_NOWHERE, "%s", why));
  return FALSE;
}

/* A mistake in the flow would be one anywhere. All else may be the server's. */
static gboolean take_failure(LtnSpread *spread, Hand *hand, const LtnReply *reply,
                             LtnProblems *problems) {
  const GError *fault = reply->problems->pdata[0];
  if (spread->count == 1 || g_error_matches(fault, LTN_ERROR, LTN_ERROR_INVALID))
    return give_up(reply, NULL, problems);
  LtnChunk *chunk = ((Debt *)g_queue_peek_head(&hand->debts))->chunk;
  if (chunk && chunk->met < chunk->length && ++chunk->failures == LTN_MAX_TRIES)
    return give_up(reply, "the same frames have failed on three tries", problems);
  hand->rests_until =
      g_get_monotonic_time() + ((gint64)FIRST_REST << MIN(hand->failures, MOST_DOUBLINGS));
  hand->failures++;
  shun(hand);
  dismiss(hand);
  if (is_lost(spread))
    return give_up(reply, LOST, problems);
  if (have_all_failed(spread))
    return give_up(reply, "every server has failed", problems);
  if (hand->failures == 1)
    ltn_fleet_say(spread->lanes->fleet, "%s; the other servers take over its work", fault->message);
  return TRUE;
}

static gboolean is_software(const Hand *hand, const char *renderer) {
  const LtnOfferDevice *device = ltn_site_device(hand->site);
  return device ? device->software : renderer && ltn_renderer_is_software(renderer);
}

static void take_loaded(LtnSpread *spread, Hand *hand, const LtnReply *reply) {
  const LtnAddress *address = hand->site.server->address;
  hand->loaded = TRUE;
  if (address->kind != LTN_ADDRESS_LOCAL && is_software(hand, reply->renderer))
    ltn_fleet_say(spread->lanes->fleet, "server %s has no GPU, and draws on its CPU (%s)",
                  address->name, reply->renderer);
  ltn_fleet_note_loaded(spread->lanes->fleet, reply->renderer, reply->backend);
}

/* Whether another hand has nothing to do while this one holds the oldest chunk. */
static gboolean holds_others_up(const LtnSpread *spread, const Hand *hand, const LtnChunk *chunk) {
  if (spread->stage->chunking.has_state || ltn_chunks_list(spread->chunks)->length == 0 ||
      ltn_chunks_list(spread->chunks)->head->data != chunk)
    return FALSE;
  for (const Hand *other = spread->hands; other < spread->hands + spread->count; other++)
    if (other->pace > 0 && other->pace < hand->pace && other->lane && other->debts.length == 0)
      return TRUE;
  return FALSE;
}

/* A hand that is behind on a chunk, and not clearly faster, would only draw all of it twice. */
static void call_off_followers(LtnSpread *spread, const Hand *leader, const LtnChunk *chunk) {
  for (Hand *hand = spread->hands; leader->chunk == chunk && hand < spread->hands + spread->count;
       hand++)
    if (hand != leader && hand->chunk == chunk && hand->next <= leader->next &&
        PATIENCE_FACTOR * hand->pace > leader->pace) {
      stop_sending(hand);
      hand->stands_by = spread->stage->chunking.whole;
    }
}

static void take_step(LtnSpread *spread, Hand *hand, const Debt *debt, LtnReply *reply) {
  gint64 now = g_get_monotonic_time(), took = MAX(now - hand->busy_since, 1);
  if (reply->kind == LTN_REQUEST_SUBMIT) {
    hand->pace = hand->pace ? (3 * hand->pace + took + 3) / 4 : took;
    hand->allowance = holds_others_up(spread, hand, debt->chunk) ? MAX(hand->allowance / 2, 1)
                                                                 : hand->allowance + 1;
    hand->allowance = MIN(hand->allowance, ltn_lane_depth(hand->lane));
    hand->failures = 0;
    g_atomic_int_set(&hand->site.server->shunned_until, 0);
    g_atomic_int_set(&hand->site.server->milliseconds, (int)(hand->pace / 1000));
  }
  hand->busy_since = now;
  if (ltn_chunks_meet(spread->chunks, debt->chunk, debt->step, reply, hand->site.server))
    call_off_followers(spread, hand, debt->chunk);
}

static gboolean take_replies(LtnSpread *spread, Hand *hand, LtnProblems *problems) {
  for (LtnReply *next; hand->lane && (next = ltn_lane_poll(hand->lane));) {
    g_autoptr(LtnReply) reply = next;
    if (reply->problems->len > 0)
      return take_failure(spread, hand, reply, problems);
    Debt *debt = g_queue_pop_head(&hand->debts);
    if (debt->chunk)
      take_step(spread, hand, debt, g_steal_pointer(&reply));
    else
      take_loaded(spread, hand, reply);
    free_debt(debt);
  }
  return TRUE;
}

static gboolean holds(const Hand *hand, const LtnChunk *chunk) {
  for (GList *link = hand->debts.head; link; link = link->next)
    if (((Debt *)link->data)->chunk == chunk)
      return TRUE;
  return hand->chunk == chunk;
}

/* A hand that has not drawn this flow goes by what its server did for the clip before. */
static gint64 pace_of(const Hand *hand) {
  return hand->pace ?: (gint64)g_atomic_int_get(&hand->site.server->milliseconds) * 1000;
}

static gboolean is_overdue(const LtnSpread *spread, const LtnChunk *chunk, const Hand *taker,
                           gint64 now) {
  gint64 patience = PATIENCE, waited = chunk->met < chunk->length ? now - chunk->moved : 0;
  for (const Hand *hand = spread->hands; waited > patience && hand < spread->hands + spread->count;
       hand++)
    if (holds(hand, chunk)) {
      gint64 pace = pace_of(taker) ?: pace_of(hand);
      patience = MAX(patience, hand->pace && taker->pace ? PATIENCE : FIRST_PATIENCE);
      patience = MAX(patience, PATIENCE_FACTOR * pace * (chunk->met + 1));
    }
  return waited > patience;
}

static gboolean is_anyone_at_work(const LtnSpread *spread) {
  for (const Hand *hand = spread->hands; hand < spread->hands + spread->count; hand++)
    if (!hand->stands_by && hand->failures == 0)
      return TRUE;
  return FALSE;
}

/* The oldest chunk that nobody holds or, for a hand with no debts, that is overdue. A hand that
 * waits for the rest of its own chunk leaves that only for an older one. */
static LtnChunk *find_chunk(const LtnSpread *spread, const Hand *hand, gint64 now) {
  gboolean idle = hand->debts.length == 0;
  gboolean takes_new = !hand->stands_by || !is_anyone_at_work(spread);
  for (GList *link = ltn_chunks_list(spread->chunks)->head; link; link = link->next) {
    LtnChunk *chunk = link->data;
    if (chunk == hand->chunk || (hand->chunk && !idle))
      break;
    if (chunk->forgotten == 0 &&
        (chunk->holders == 0 ? takes_new : idle && is_overdue(spread, chunk, hand, now)))
      return chunk;
  }
  return NULL;
}

/* Whoever is relieved gets no new chunk while it owes a reply, and stands by if its relief did. */
static void relieve(LtnSpread *spread, const LtnChunk *chunk, const Hand *relief) {
  for (Hand *hand = spread->hands; hand < spread->hands + spread->count; hand++) {
    if (!holds(hand, chunk))
      continue;
    hand->allowance = 1;
    hand->stands_by |= relief->stands_by;
    shun(hand);
  }
}

static void take_chunk(LtnSpread *spread, Hand *hand, LtnChunk *chunk, gint64 now) {
  stop_sending(hand);
  relieve(spread, chunk, hand);
  if (!hand->lane)
    open_lane(spread, hand);
  hand->stands_by = FALSE;
  hand->chunk = ltn_chunk_ref(chunk);
  hand->next = 0;
  chunk->holders++;
  chunk->moved = now;
}

/* Sends one request, if there is one to send. */
static gboolean feed(LtnSpread *spread, Hand *hand, gint64 now) {
  if (hand->failures > 0 && !hand->lane && now >= hand->rests_until)
    open_lane(spread, hand);
  if ((hand->failures > 0 && !hand->loaded) ||
      (hand->lane && hand->debts.length >= hand->allowance))
    return FALSE;
  LtnChunk *chunk = hand->chunk;
  if (chunk && (hand->next < chunk->forgotten ||
                (!chunk->open && MAX(hand->next, chunk->met) == chunk->length)))
    stop_sending(hand);
  if (!hand->chunk || hand->next == hand->chunk->length) {
    chunk = find_chunk(spread, hand, now);
    if (!chunk)
      return FALSE;
    take_chunk(spread, hand, chunk, now);
  }
  ask(hand, ltn_chunk_request(hand->chunk, hand->next),
      (Debt){ltn_chunk_ref(hand->chunk), hand->next});
  hand->next++;
  return TRUE;
}

/* The hand with the fewest debts is served first, so that few frames still reach every site. */
static void hand_out(LtnSpread *spread) {
  gint64 now = g_get_monotonic_time();
  g_autofree gboolean *served = g_new0(gboolean, spread->count);
  for (;;) {
    Hand *neediest = NULL;
    for (Hand *hand = spread->hands; hand < spread->hands + spread->count; hand++)
      if (!served[hand - spread->hands] &&
          (!neediest || hand->debts.length < neediest->debts.length))
        neediest = hand;
    if (!neediest)
      return;
    served[neediest - spread->hands] = !feed(spread, neediest, now);
  }
}

gboolean ltn_spread_work(LtnSpread *spread, LtnProblems *problems) {
  for (guint i = 0; i < spread->count; i++)
    if (!take_replies(spread, &spread->hands[i], problems))
      return FALSE;
  hand_out(spread);
  return !is_lost(spread) || give_up(NULL, LOST, problems);
}
