/* The sinks that a preview writes: those that are armed, and one for a frame that is being saved.
 * It blocks, and is used by one thread. Private to the runner. */
#pragma once

#include "ltn-playhead.h"

typedef struct LtnRecorder LtnRecorder;

/* Is told when a sink has been closed, as for the player's signal "written". */
typedef void (*LtnWrittenFunc)(const char *id, const char *path, const GError *error,
                               gpointer data);

LtnRecorder *ltn_recorder_new(LtnWrittenFunc written, gpointer data);

/* Finishes its recordings. */
void ltn_recorder_free(LtnRecorder *recorder);

/* Makes the sinks among the ends of @excerpt, which may be NULL, the ones that are recorded, and
 * finishes the rest. Each is opened by ltn_recorder_take(), once its wire is known. */
void ltn_recorder_follow(LtnRecorder *recorder, const LtnExcerpt *excerpt);

/* Finishes the sinks that are not in @armed, which may be NULL. */
void ltn_recorder_keep(LtnRecorder *recorder, const char *const *armed);

gboolean ltn_recorder_is_idle(const LtnRecorder *recorder);

/* Has @shot also draw for each open sink. Only those that have moved are written, but leaving the
 * others out would change the plan. */
void ltn_recorder_ask(LtnRecorder *recorder, LtnShot *shot);

/* Writes what a shot that was drawn has for the sinks, and opens those that are not open yet.
 * Tells whether it opened any, for which the frame has to be drawn again. */
gboolean ltn_recorder_take(LtnRecorder *recorder, const LtnShot *shot, const LtnPlayhead *head);

/* The two halves of saving one frame of the first end. @wire is its wire. The first gives FALSE if
 * the shot is not needed after all. */
gboolean ltn_recorder_ask_still(LtnRecorder *recorder, LtnShot *shot, const char *path,
                                const LtnWire *wire, const LtnPlayhead *head);
void ltn_recorder_take_still(LtnRecorder *recorder, const LtnShot *shot);

/* Tells of a frame that was asked for and will not come. */
void ltn_recorder_drop_still(LtnRecorder *recorder);
