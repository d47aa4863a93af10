/* One render, on a thread of its own, which keeps GL, main contexts and signals from the program's.
 */
#pragma once

#include "ltn-exchange.h"

typedef struct LtnApiRun LtnApiRun;

/* How and where to render. */
typedef struct {
  char *device;
  GStrv servers; /* NULL to draw in this process. */
  gint64 first, end;
} LtnApiOptions;

void ltn_api_options_clear(LtnApiOptions *wishes);

/* It takes @closure, and copies @wishes. @cancellable may be NULL. */
LtnApiRun *ltn_api_run_new(LtnClosure *closure, const LtnApiOptions *wishes, LtnAudience audience,
                           GCancellable *cancellable);

/* Cancels a render that is not over, and waits for it. */
void ltn_api_run_free(LtnApiRun *run);

LtnExchange *ltn_api_run_exchange(const LtnApiRun *run);

/* Call it once, when the exchange has its ports. */
void ltn_api_run_begin(LtnApiRun *run);

/* Goes on with the values of @closure, which it takes. FALSE if that differs in more than values.
 */
gboolean ltn_api_run_update(LtnApiRun *run, LtnClosure *closure);
