/* What rendering, previewing and inspecting all do before a first frame. Private to the runner. */
#pragma once

#include "ltn-feed.h"
#include "ltn-sink.h"

/* The vertices of one kind, in the file's order. */
GPtrArray *ltn_setup_find(const LtnClosure *closure, LtnUnitKind kind);

/* Refuses any of @ends (sinks or viewers) that has nothing wired to it. */
gboolean ltn_setup_check_wired(const LtnClosure *closure, const GPtrArray *ends, GError **error);

/* The LOAD request for @closure, dated now. @feed may be NULL. */
LtnRequest *ltn_setup_load_request(const LtnClosure *closure, const LtnFeed *feed,
                                   gboolean no_fuse);

/* What the sink @vertex will be given by the whole of @feed, from the reply to that request. */
LtnSinkInput ltn_setup_sink_input(const LtnFeed *feed, const LtnReply *loaded,
                                  const LtnVertex *vertex);
