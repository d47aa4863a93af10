/* What the parts of the viewer share. */
#pragma once

#include "ltn-histogram.h"
#include "ltn-screen.h"
#include "ltn-timeline.h"
#include "ltn-viewer.h"

struct _LtnViewer {
  AdwBin parent_instance;
  LtnDocument *document;
  LtnPlayer *player;
  GSimpleActionGroup *actions;
  char *shown; /* The id that the player was given. */
  char *compared;
  gboolean stale;
  char *clock;
  LtnProblems *told_problems, *told_notes; /* What the document was last given. */
  gint64 first, end;                       /* The range of frames that is played. */

  guint frame_source;
  LtnFrame *frame; /* The one on the screen. */
  gboolean shows_data;
  gboolean counting;
  guint frames_counted;
  gint64 counted_since;

  GtkWindow *projector; /* The full-screen window, or NULL. */
  LtnScreen *projection;

  LtnScreen *screen;
  LtnHistogram *histogram;
  LtnTimeline *timeline;
  GtkWidget *notice, *strip, *caption, *back, *recording, *scope, *readout, *live;
  GtkImage *notice_icon;
  GtkLabel *notice_title, *notice_text, *strip_title, *strip_text;
  GtkLabel *time, *index, *watched, *size, *rate, *zoom, *channel, *probe_place, *probe_values;
  GtkButton *play;
};

/* Adds the action group "viewer", and its keys, to the viewer's window. */
void ltn_viewer_add_actions(LtnViewer *self);
void ltn_viewer_enable_actions(LtnViewer *self);

/* The state of one of those actions, which is a boolean or an int. */
int ltn_viewer_get(LtnViewer *self, const char *action);
void ltn_viewer_set(LtnViewer *self, const char *action, gboolean on);

/* Has the player and the screen follow those states. */
void ltn_viewer_apply(LtnViewer *self);
void ltn_viewer_set_range(LtnViewer *self, gint64 first, gint64 end);

/* The labels and scopes around the picture: for a new frame, and for a new zoom or probe. */
void ltn_viewer_show_readings(LtnViewer *self, gboolean new_picture);
void ltn_viewer_show_probe(LtnViewer *self);

/* The handles of the selected node's points. */
void ltn_viewer_show_points(LtnViewer *self);
void ltn_viewer_drag_point(LtnViewer *self, guint handle, double x, double y);
