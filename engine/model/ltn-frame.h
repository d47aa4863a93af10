/* Frames in memory, as they pass between files and an executor, and their formats and times. */
#pragma once

#include "ltn-error.h"

typedef struct {
  int width, height;
} LtnSize;

typedef struct {
  int num, den;
} LtnRatio;

gboolean ltn_size_equal(LtnSize a, LtnSize b);

/* Checks a size against ltn-limits.h. The error has no place. */
gboolean ltn_size_check(double width, double height, GError **error);

/* The size that holds a 1-D array: one row, or past LTN_MAX_UNFOLDED_LENGTH, rows of
 * LTN_FOLDED_WIDTH from the top, the last of them padded. The error has no place. */
gboolean ltn_size_fold(double length, LtnSize *size, GError **error);

/* What a 32-bit sample holds. */
typedef enum {
  LTN_NUMBER_FLOAT,
  LTN_NUMBER_INT,
  LTN_NUMBER_UINT,
} LtnNumber;

/* Color tags, numbered as in ITU-T H.273 and so as in FFmpeg. Other codes may be held too. */
typedef enum {
  LTN_MATRIX_RGB = 0,
  LTN_MATRIX_BT709 = 1,
  LTN_MATRIX_FCC = 4,
  LTN_MATRIX_BT470BG = 5,
  LTN_MATRIX_BT601 = 6,
  LTN_MATRIX_SMPTE240M = 7,
  LTN_MATRIX_YCGCO = 8,
  LTN_MATRIX_BT2020 = 9,
} LtnMatrix;

typedef enum {
  LTN_PRIMARIES_BT709 = 1,
  LTN_PRIMARIES_UNKNOWN = 2,
  LTN_PRIMARIES_BT2020 = 9,
  LTN_PRIMARIES_DISPLAY_P3 = 12,
} LtnPrimaries;

typedef enum {
  LTN_TRANSFER_BT709 = 1,
  LTN_TRANSFER_UNKNOWN = 2,
  LTN_TRANSFER_LINEAR = 8,
  LTN_TRANSFER_SRGB = 13,
  LTN_TRANSFER_PQ = 16,
  LTN_TRANSFER_HLG = 18,
} LtnTransfer;

/* Where a chroma sample stands along one axis of the pixels that it covers. */
typedef enum {
  LTN_SITING_CENTER,
  LTN_SITING_FIRST, /* On the left or top one. */
  LTN_SITING_LAST,
} LtnSiting;

/* What a sink must know to give an array back the form that it had in its file. */
typedef struct {
  /* Of an array that comes in blocks, the rows in all, or the elements if it is 1-D; otherwise 0.
   * A block has @overlap more of them at each end, and zeros where the array has none. */
  gint64 total;
  guint overlap;
  gboolean scalar; /* It had no axes. */
  gboolean across; /* It is 1-D, and was a row and not a column. */

  /* Of sound. The bits are 0 for floats, and the speakers are WAV's mask. */
  guint sample_rate, sample_bits, speakers;
} LtnFileFacts;

/* Row 0 is the top row, the picture is upright, alpha is straight, and samples are in the machine's
 * byte order. */
typedef struct {
  LtnSize size;

  /* Without @yuv, one plane of 1 to 4 interleaved channels: gray, gray and alpha, RGB or RGBA, or
   * an array's numbers. With it, a plane each for Y, U, V and, if @channels is 4, alpha. */
  gboolean yuv;
  guint channels;

  /* 8: bytes. 9 to 16: the low bits of 16-bit words. 32: floats, which YUV never has. */
  guint depth;

  /* Floats that are plain numbers: nothing is clamped, converted or taken for alpha. */
  gboolean array;
  /* NumPy's name ("int16") for the type that an array had in its file, or empty. */
  char dtype[8];
  LtnNumber number; /* Only an array's can be other than float. */
  int length;       /* Of a 1-D array, whose size is then from ltn_size_fold(); otherwise 0. */
  /* Of one frame, the last block of an array: how many elements, from the top left, come before its
   * padding. Otherwise 0. */
  int filled;
  LtnFileFacts file;

  /* Its alpha is there on purpose, as in video, and not by the way, as in most pictures. */
  gboolean meant_alpha;

  /* For YUV only. A chroma plane is smaller by 2 to the power of the shifts, rounded up. */
  guint shift_x, shift_y;
  LtnSiting siting_x, siting_y;
  LtnMatrix matrix;
  gboolean full_range;

  LtnPrimaries primaries;
  LtnTransfer transfer;
  LtnRatio aspect; /* A pixel's width over its height. */
} LtnFormat;

/* Square-pixelled sRGB of @channels interleaved samples. */
LtnFormat ltn_format_packed(LtnSize size, guint channels, guint depth);

/* Whether frames of the two formats hold the same samples for the same picture. Tags that do not
 * change how samples become values (primaries, transfer, aspect, dtype) are not compared. */
gboolean ltn_format_same_samples(const LtnFormat *a, const LtnFormat *b);

gboolean ltn_format_has_alpha(const LtnFormat *format);
gboolean ltn_format_is_420(const LtnFormat *format);
guint ltn_format_planes(const LtnFormat *format);
guint ltn_format_sample_bytes(const LtnFormat *format);
gboolean ltn_plane_is_chroma(guint plane);
LtnSize ltn_format_plane_size(const LtnFormat *format, guint plane);
gsize ltn_format_row_bytes(const LtnFormat *format, guint plane);

/* "1920x1080 yuv420 8-bit", for messages. */
char *ltn_format_to_string(const LtnFormat *format);

/* Once it has been handed on, a frame is immutable and may cross threads. */
typedef struct {
  LtnFormat format;
  guint8 *planes[4];
  gsize strides[4]; /* Bytes from a row to the next: a multiple of the sample's size. */
  GDestroyNotify release;
  gpointer owner;
} LtnFrame;

/* A frame with unset samples. Each row starts on a multiple of 64 bytes, and each plane has one
 * spare row, so that blocks of pixels can be written past its edges. */
LtnFrame *ltn_frame_new(const LtnFormat *format, GError **error);

/* The same in @memory, which is aligned to 64 and has ltn_frame_bytes(). It keeps @owner. */
LtnFrame *ltn_frame_new_in(const LtnFormat *format, guint8 *memory, gpointer owner,
                           GDestroyNotify release);
gsize ltn_frame_bytes(const LtnFormat *format);

/* Has ltn_frame_new() ask @allocate first, which may give NULL. Call it before any thread exists.
 */
void ltn_frame_set_allocator(LtnFrame *(*allocate)(const LtnFormat *format));

/* A frame whose planes and strides the caller fills in, and which keeps @owner until it is freed.
 */
LtnFrame *ltn_frame_wrap(const LtnFormat *format, gpointer owner, GDestroyNotify release);

LtnFrame *ltn_frame_ref(LtnFrame *frame);
void ltn_frame_unref(LtnFrame *frame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnFrame, ltn_frame_unref)

/* A frame's place in its stream. Both the index and the ticks are 0 at the stream's first frame. */
typedef struct {
  gint64 index;
  gint64 ticks;
  gint64 duration;
  LtnRatio tick; /* The seconds in one tick. */
} LtnStamp;

double ltn_stamp_seconds(const LtnStamp *stamp);

/* What a wire carries, as far as is known before the first frame. */
typedef struct {
  LtnSize size;
  guint channels;  /* 4 for a picture. */
  gboolean direct; /* It comes from a source with no unit between. */
  /* The format of the source that it descends from along first inputs, with its color tags as they
   * are on the wire. Without a source, this is 8-bit sRGB RGBA. */
  LtnFormat origin;
  LtnNumber number;
  int length; /* As in a format. */
} LtnWire;
