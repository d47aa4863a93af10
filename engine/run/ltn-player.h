/* Plays a flow at its own pace, for an editor. All reading, closing and drawing happens off the
 * caller's thread, and no call waits for it. Only what feeds the watched node is played, so a
 * mistake elsewhere does not stop the picture.
 *
 * Its signals are emitted in the main context in which it was made. What its getters give is its
 * own, and lasts until the next signal.
 *
 * "frame": ltn_player_view() is new. Frames are dropped if that context lags.
 * "status": ltn_player_status() may have changed.
 * "nodes": ltn_player_report() may have changed, for any node.
 * "written" (const char *id, const char *path, const GError *error): the recording of the sink @id
 * has ended, or for NULL a frame was saved. @error is NULL if all went well. */
#pragma once

#include "ltn-executor.h"
#include "ltn-flow.h"

#define LTN_TYPE_PLAYER (ltn_player_get_type())
G_DECLARE_FINAL_TYPE(LtnPlayer, ltn_player, LTN, PLAYER, GObject)

/* A player keeps a reference to each executor that it is given, which nothing else may use. It
 * starts playing, in a loop. */
LtnPlayer *ltn_player_new(LtnExecutor *executor);

/* Moves the picture to @executor, whatever the old one is busy with. @understudy, which may be
 * NULL, draws on the same device: it tries each edit while the flow before plays on. A @distant
 * executor is given several frames at once. */
void ltn_player_run_on(LtnPlayer *player, LtnExecutor *executor, LtnExecutor *understudy,
                       gboolean distant);

/* Has @executor draw thumbnails, and look for mistakes in nodes that are not played. Call it at
 * most once, before ltn_player_set_visible(). */
void ltn_player_sketch_on(LtnPlayer *player, LtnExecutor *executor);

/* Shows the node @watched (a sink's or a viewer's input, otherwise its first output) of a copy of
 * @flow, or nothing if that is NULL. Call it after every edit, also of a file that the flow names:
 * it works out the least that must be done, so a moved node costs nothing and a changed parameter
 * only sets a uniform. If the edit is wrong, the flow before it plays on. */
void ltn_player_show(LtnPlayer *player, const LtnFlow *flow, const char *watched);

/* Draws the node @id beside the watched one, or none for NULL. */
void ltn_player_compare(LtnPlayer *player, const char *id);

/* Draws at 1/@reduction of the size, with lengths in pixels scaled to match. Flows that compute on
 * arrays, or that are being recorded, keep their size. */
void ltn_player_set_reduction(LtnPlayer *player, guint reduction);

/* Whether pictures come as floats, neither clamped nor rounded. Data always does. */
void ltn_player_set_exact(LtnPlayer *player, gboolean exact);

/* Time */

/* "status" tells of a change at once. */
void ltn_player_set_playing(LtnPlayer *player, gboolean playing);

/* Pauses at the very frame of ltn_player_view(), though later ones may be on their way. */
void ltn_player_pause_here(LtnPlayer *player);

/* Plays the frames from @first and before @end, which may be -1 for all. After the last it starts
 * again if @looping, and otherwise pauses. */
void ltn_player_set_range(LtnPlayer *player, gint64 first, gint64 end, gboolean looping);

/* Goes to frame @index, or the last if there are fewer, and starts feedback afresh. */
void ltn_player_seek(LtnPlayer *player, gint64 index);
void ltn_player_rewind(LtnPlayer *player);

/* Goes @frames on or back. Steps forward keep feedback. */
void ltn_player_step(LtnPlayer *player, int frames);

/* Writing */

/* While the sink @id is armed, it is given each new frame that is played. No other is written.
 * Whatever ends its recording disarms it. */
void ltn_player_arm(LtnPlayer *player, const char *id, gboolean armed);
gboolean ltn_player_is_armed(LtnPlayer *player, const char *id);
const char *const *ltn_player_armed(LtnPlayer *player);

/* Writes the current frame of the watched node, at its full size, as a file-sink would. */
void ltn_player_save_frame(LtnPlayer *player, const char *path);

/* What comes back */

/* One node's output. */
typedef struct {
  LtnFrame *frame; /* 8-bit RGBA, or floats. NULL if there is none. */
  LtnWire wire;    /* With its full size, of which the frame may be a reduction. */
  gboolean data;   /* It holds numbers, and not colors. */
} LtnPicture;

typedef struct {
  LtnPicture watched; /* After a problem it stays the last good one. */
  LtnPicture compared;
  LtnStamp stamp;
  LtnRatio rate;
  gint64 frames; /* How many the clock has, or -1 if there is no end to them. */
  gboolean seekable;
  gboolean moves; /* Time changes the picture. If not, it goes on without anything being drawn. */
  guint reduction;
} LtnView;

const LtnView *ltn_player_view(LtnPlayer *player);

typedef struct {
  /* What keeps the newest edit from being shown: missing files, shaders that do not compile (with
   * their files and lines), a worker that died, and so on. */
  LtnProblems *problems;
  /* The same, of other nodes that have thumbnails. */
  LtnProblems *side_problems;
  /* What does not stop the picture, by node, such as a camera that is offline. */
  LtnProblems *notes;
  gboolean running; /* Some flow is being shown, though with problems it is an older one. */
  gboolean playing;
  char *clock;    /* The id of the source that sets the pace, or NULL. */
  char *renderer; /* May be NULL. */
} LtnPlayerStatus;

const LtnPlayerStatus *ltn_player_status(LtnPlayer *player);

/* Wants thumbnails that fit @box of just the nodes @ids, which end in NULL. They yield to the main
 * picture: they are drawn in a small share of the time, and not at all while nothing changes. */
void ltn_player_set_visible(LtnPlayer *player, const char *const *ids, LtnSize box);

typedef struct {
  LtnFrame *thumbnail; /* 8-bit RGBA with square pixels, or NULL. */
  LtnSize size;        /* Of its first output, or of a sink's input. 0x0 if it is not known. */
  double milliseconds; /* Its share of each frame that is played; below 0 if it has none. */
  guint group;         /* Equal for nodes that are fused into one pass, and otherwise 0. */
} LtnNodeReport;

/* Of the node @id of the flow that was shown. */
LtnNodeReport ltn_player_report(LtnPlayer *player, const char *id);
