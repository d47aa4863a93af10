/* What draws a closed flow. Requests go in without waiting, and each gets one reply, in order, so
 * that several frames can be in flight. Both are plain data, with no pointer into their sender and
 * no path to open, so that they can cross a socket as they are. */
#pragma once

#include "ltn-frame.h"
#include "ltn-param.h"

typedef enum {
  /* Replaces the flow. Feedback is kept where a node of the same id has the same size. A flow that
   * is refused leaves none loaded. */
  LTN_REQUEST_LOAD,
  /* Changes one parameter of a unit, for the frames that follow. Each reduce after it starts
   * afresh. */
  LTN_REQUEST_SET,
  /* Plans and compiles for some outputs, as the first SUBMIT would, and describes the plan. */
  LTN_REQUEST_PREPARE,
  /* Draws a frame. Given the index of the frame before, it draws that again without advancing
   * feedback. */
  LTN_REQUEST_SUBMIT,
  /* Starts feedback afresh, and empties every reduce. */
  LTN_REQUEST_RESET,
  /* Lets go of the flow and its memory. */
  LTN_REQUEST_FINISH,
  /* Gives back the partial results of the reduce nodes in @folds, and empties them. */
  LTN_REQUEST_GATHER,
  /* Adds the partial results in @folds to their reduce nodes. They may come in any order. */
  LTN_REQUEST_MERGE,
} LtnRequestKind;

/* What a SUBMIT does to the reduce nodes that it names or that its outputs descend from. Whatever
 * descends from one shows the result of all that it holds by then. */
typedef enum {
  LTN_FOLD_FRAME,   /* The frame is folded in. Drawn again, it takes its own place. */
  LTN_FOLD_PREROLL, /* What feeds them is drawn, for its feedback, but does not count. */
  LTN_FOLD_NOTHING, /* What feeds them is not drawn. */
} LtnFoldMode;

/* How passes are run. Those that need fragments are drawn on any back end. */
typedef enum {
  LTN_BACKEND_AUTO,
  LTN_BACKEND_FRAGMENT,
  LTN_BACKEND_COMPUTE,
} LtnBackend;

const char *ltn_backend_name(LtnBackend backend);
gboolean ltn_backend_parse(const char *name, LtnBackend *backend);

/* Something that belongs to one node. Which fields count depends on the list that holds it. */
typedef struct {
  char *node;
  LtnFormat format;
  gboolean still; /* With a source's format: it is not expected to have a second frame. */
  LtnFrame *frame;
  LtnWire wire;
  double seconds;
  guint pass; /* With @seconds: the last pass that it shares in, counted from 1. */
  char *param;
  char *value; /* As JSON. */
  /* A partial result is a @frame of four 32-bit channels that stands for @count frames from @first.
   * The count is a power of two, and the first a multiple of it. */
  gint64 first;
  gint64 count;
} LtnParcel;

/* Lists of parcels are GArrays that own their contents. The result is valid until the next add. */
GArray *ltn_parcels_new(void);
LtnParcel *ltn_parcels_add(GArray *parcels, const char *node);
LtnParcel *ltn_parcels_at(const GArray *parcels, guint index);
LtnParcel *ltn_parcels_find(const GArray *parcels, const char *node);
void ltn_parcels_append(GArray *parcels, const GArray *more);
/* Whether both name the same nodes in the same order, in formats that one plan would draw. */
gboolean ltn_parcels_same_formats(const GArray *a, const GArray *b);
void ltn_parcels_add_value(GArray *parcels, const char *node, const LtnParam *param,
                           const LtnValue *value);

typedef struct {
  LtnRequestKind kind;

  /* LOAD: a closed flow's text. SET: the value, as JSON. */
  char *text;
  /* LOAD: one pass for each pass of each unit, and one for each conversion. */
  gboolean no_fuse;
  LtnBackend backend; /* LOAD */
  /* LOAD: any parameter may change, so the results of passes are worth the memory to keep them. */
  gboolean interactive;
  gboolean one_frame; /* LOAD: no second is expected, so nothing is worth keeping. */
  /* LOAD: the year, month, day and seconds since midnight that units see as DATE. */
  double date[4];

  /* SET */
  char *node;
  char *param;

  /* SUBMIT */
  gint64 index;
  double time;
  double delta;
  gboolean measure; /* Time each pass, at the cost of waiting for it. */

  /* LOAD: the format of each source. SUBMIT: the frame of each source that has a new one; a NULL
   * frame is transparent black. */
  GArray *inputs;
  /* PREPARE and SUBMIT: the nodes wanted, each in a format. Of a sink or a viewer, that is its
   * input. A size of 0x0 is the wire's own. */
  GArray *outputs;
  /* SUBMIT: parameters to change first, as SET would. */
  GArray *values;
  /* PREPARE and SUBMIT: reduce nodes to fold into, though no output descends from them. GATHER:
   * reduce nodes. MERGE: partial results. */
  GArray *folds;
  LtnFoldMode fold_mode; /* PREPARE and SUBMIT */
} LtnRequest;

LtnRequest *ltn_request_new(LtnRequestKind kind);
/* The copy shares the frames. */
LtnRequest *ltn_request_copy(const LtnRequest *request);
void ltn_request_free(LtnRequest *request);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnRequest, ltn_request_free)

typedef struct {
  LtnRequestKind kind;
  LtnProblems *problems; /* Empty if the request was met. */

  char *renderer; /* LOAD */
  char *backend;  /* LOAD */
  GArray *wires;  /* LOAD and SET: the wire of each node. */

  char *plan;   /* PREPARE: for people. */
  guint passes; /* PREPARE and SUBMIT: draws in each frame after the first; of SUBMIT, in all
                   rounds. */

  GArray *outputs; /* SUBMIT: the frames, in the order asked for. GATHER: partial results. */
  GArray *timings; /* SUBMIT, if measured: seconds by node. Fused nodes share theirs by weight. */
} LtnReply;

LtnReply *ltn_reply_new(LtnRequestKind kind);
void ltn_reply_free(LtnReply *reply);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnReply, ltn_reply_free)

#define LTN_TYPE_EXECUTOR (ltn_executor_get_type())
G_DECLARE_DERIVABLE_TYPE(LtnExecutor, ltn_executor, LTN, EXECUTOR, GObject)

struct _LtnExecutorClass {
  GObjectClass parent_class;
  void (*send)(LtnExecutor *executor, LtnRequest *request);
  void (*cancel)(LtnExecutor *executor);
  guint (*depth)(LtnExecutor *executor); /* Optional. */
};

/* These may be called from any thread. */

/* Takes @request, and returns at once. */
void ltn_executor_send(LtnExecutor *executor, LtnRequest *request);

/* Waits for the next reply. NULL means that @cancellable ended the wait. */
LtnReply *ltn_executor_receive(LtnExecutor *executor, GCancellable *cancellable);

/* Has every request that is not yet begun answered with LTN_ERROR_CANCELLED. One that is in a
 * repeat may be too. */
void ltn_executor_cancel(LtnExecutor *executor);

/* How many frames must be in flight to keep it busy. It is known once a flow is loaded. */
guint ltn_executor_depth(LtnExecutor *executor);

/* Sends and receives, when nothing else is in flight. On failure it gives NULL, and adds to
 * @problems. */
LtnReply *ltn_executor_call(LtnExecutor *executor, LtnRequest *request, GCancellable *cancellable,
                            LtnProblems *problems);

/* As ltn_executor_call(), for a request that was sent before. */
LtnReply *ltn_executor_expect(LtnExecutor *executor, GCancellable *cancellable,
                              LtnProblems *problems);

/* For subclasses: takes @reply, and hands it to whoever receives. */
void ltn_executor_deliver(LtnExecutor *executor, LtnReply *reply);
