/* What the bytes of a file say and FFmpeg does not pass on: which way is up, and whether all of it
 * is there. */
#pragma once

#include "ltn-input.h"

typedef struct {
  int orientation; /* As in EXIF, or 0. */
  gboolean cut;    /* Its end is missing. */
  gboolean parent; /* The pictures that follow it in the file are its previews or gain maps. */
  gboolean premultiplied;
  gboolean animated; /* Said only of WebP. */
} LtnPictureFacts;

/* Knows JPEG, PNG, WebP and EXR. Of any other picture it says nothing. */
LtnPictureFacts ltn_sniff_picture(const guint8 *data, gsize size);

/* Whether a named AVI, Matroska, MPEG-TS, GIF or APNG file ends sooner than it should. */
gboolean ltn_sniff_is_cut(LtnInput *input);
