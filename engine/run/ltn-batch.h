/* One flow over many inputs. {name} in a sink's path stands for each input's name without its
 * extension. */
#pragma once

#include "ltn-render.h"

#define LTN_BATCH_NAME "{name}"

typedef enum {
  LTN_BATCH_WAITING,
  LTN_BATCH_DONE,
  LTN_BATCH_SKIPPED,
  LTN_BATCH_FAILED,
} LtnBatchState;

typedef struct {
  char *input;
  GHashTable *paths; /* As in LtnClosure. */
  LtnBatchState state;
  LtnRenderStats stats;
  LtnProblems *problems;
} LtnBatchItem;

/* An item (LtnBatchItem) for each of @inputs (paths), or for each file in those that are folders,
 * as what the node @source reads. It refuses outputs that would replace each other or an input. */
GPtrArray *ltn_batch_new(const LtnClosure *closure, const char *source, const GPtrArray *inputs,
                         GError **error);

/* Makes the folders of the sinks. A failure is reported by the sink that then cannot be opened. */
void ltn_batch_make_folders(const LtnClosure *closure);

/* Whether each sink's file exists. An output takes its name only when it is whole. */
gboolean ltn_batch_outputs_exist(const LtnClosure *closure);

typedef struct {
  LtnRenderOptions render;
  gboolean skip_existing;
  /* Told of each item as it ends, on any thread but one at a time. */
  void (*ended)(const LtnBatchItem *item, gpointer data);
  gpointer data;
} LtnBatchOptions;

/* Renders as many items at once as there are @executors, making the folders of their outputs. It
 * goes on after a bad input, but not after a cancel or a fault that every item would meet. */
void ltn_batch_run(const LtnClosure *closure, GPtrArray *items, const GPtrArray *executors,
                   const LtnBatchOptions *options);
