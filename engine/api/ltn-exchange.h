/* Where a program's thread meets the threads of one run: frames both ways, changed parameters,
 * progress, warnings and the result. Errors for the program are public ones. */
#pragma once

#include "ltn-api.h"
#include "ltn-render.h"

typedef struct LtnExchange LtnExchange;

/* Told on the program's thread, while that is in push, pull or drain. */
typedef struct {
  LtnProgressFunc progress;
  LtnWarnFunc warn;
  gpointer data;
} LtnAudience;

/* @cancellable is the run's. */
LtnExchange *ltn_exchange_new(LtnAudience audience, GCancellable *cancellable);
void ltn_exchange_free(LtnExchange *self);

/* Before the run. @format, as from ltn_api_choose_format(), is NULL for an input. */
void ltn_exchange_add_port(LtnExchange *self, const char *node, const LtnFormat *format);

/* Has a render with @options report here, and be cancelled as the exchange is. */
void ltn_exchange_attach(LtnExchange *self, LtnRenderOptions *options);

/* For the run's thread, last. It takes @error, which is NULL if every output is whole. */
void ltn_exchange_conclude(LtnExchange *self, GError *error);

/* For the program's thread, as the functions of lateen.h. */
gboolean ltn_exchange_push(LtnExchange *self, const char *node, LateenFrame *frame, GError **error);
LateenFrame *ltn_exchange_pull(LtnExchange *self, const char *node, GError **error);
gboolean ltn_exchange_drain(LtnExchange *self, GError **error);

/* Sets @values (LtnParcel) from the next frame that is pushed. */
void ltn_exchange_change(LtnExchange *self, const GArray *values);
