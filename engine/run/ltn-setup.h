/* What rendering, previewing and inspecting all do before a first frame. */
#pragma once

#include "ltn-feed.h"
#include "ltn-render.h"
#include "ltn-sink.h"

/* The vertices of one kind, in the file's order. */
GPtrArray *ltn_setup_find(const LtnClosure *closure, LtnUnitKind kind);

/* Whether each vertex, by index, is one of @ends or feeds one, in a new array. */
gboolean *ltn_setup_needed(const LtnGraph *graph, const GPtrArray *ends);

/* Tells the user of something at @place, if @context has anyone to tell. */
void ltn_setup_warn(const LtnMediaContext *context, LtnPlace place, const char *text);

/* Refuses any of @ends (sinks or viewers) that has nothing wired to it. */
gboolean ltn_setup_check_wired(const LtnClosure *closure, const GPtrArray *ends, GError **error);

/* Now, as a LOAD request has it. */
void ltn_setup_date(double *date);

/* The LOAD request for @closure. @feed and @options may be NULL. */
LtnRequest *ltn_setup_load_request(const LtnClosure *closure, const LtnFeed *feed,
                                   const LtnRenderOptions *options);

/* What the sink @vertex will be given by the whole of @feed, from the reply to that request. */
LtnSinkInput ltn_setup_sink_input(const LtnFeed *feed, const LtnReply *loaded,
                                  const LtnVertex *vertex);

/* Whether a %d in the path of the sink @vertex came from an input's name. */
gboolean ltn_setup_has_plain_name(const LtnRenderOptions *options, const LtnVertex *vertex);

/* Sets *limit to how many frames a render reads at most, or to -1. */
gboolean ltn_setup_find_limit(const LtnRenderOptions *options, gboolean moving, gint64 *limit,
                              GError **error);

/* Refuses a render that found no frame, and warns of one that found fewer than its @limit. */
gboolean ltn_setup_check_count(const LtnRenderOptions *options, const LtnFeed *feed, gint64 frames,
                               gint64 limit, GError **error);

/* As ltn_setup_sink_input(), for the sink of a stream in a render of at most @limit frames. */
LtnSinkInput ltn_setup_stream_input(const LtnRenderOptions *options, const LtnFeed *feed,
                                    const LtnReply *loaded, const LtnVertex *vertex, gint64 limit);
