/* What the parts of the screen share. */
#pragma once

#include "ltn-paint.h"
#include "ltn-screen.h"

typedef enum {
  LTN_GRIP_NONE,
  LTN_GRIP_PICTURE,
  LTN_GRIP_WIPE,
  LTN_GRIP_HANDLE,
} LtnGrip;

/* One side of the wipe. */
typedef struct {
  LtnPicture picture;
  char *name;
  GdkTexture *texture; /* NULL if it is out of date. */
  graphene_rect_t developed_for, covers;
  gboolean clear;
} LtnHalf;

struct _LtnScreen {
  GtkWidget parent_instance;
  LtnHalf watched, compared;
  LtnLook look;
  int length; /* Of the plot, or 0 if it shows none. */

  double magnify;            /* 1 is as large as fits. */
  double center_x, center_y; /* The place in the picture that is in the middle. */
  double wipe;               /* The part of the room that is left of it. */
  gboolean probing;
  double probe_x, probe_y;
  GArray *handles;

  graphene_point_t pointer;
  LtnGrip grip;
  guint handle;
  graphene_point_t grabbed; /* The place in the picture, or the pointer's offset from a handle. */
  double pinched;
};

/* The part of the widget that the picture may fill, and where the whole of it lies. */
graphene_rect_t ltn_screen_room(LtnScreen *self);
graphene_rect_t ltn_screen_area(LtnScreen *self);

/* Between the widget's coordinates and places in the picture. */
graphene_point_t ltn_screen_place(LtnScreen *self, graphene_point_t point);
graphene_point_t ltn_screen_point(LtnScreen *self, graphene_point_t place);

float ltn_screen_wipe_x(LtnScreen *self);

/* Magnifies so much, with @place of the picture at @point. */
void ltn_screen_aim(LtnScreen *self, double magnify, graphene_point_t place,
                    graphene_point_t point);
void ltn_screen_move_probe(LtnScreen *self, double x, double y);

void ltn_screen_add_input(LtnScreen *self);
void ltn_screen_snapshot(GtkWidget *widget, GtkSnapshot *snapshot);
void ltn_screen_paint_plot(LtnScreen *self, GtkSnapshot *snapshot);
