/* The files that Lateen reads without a library, as files and through pipes. */
#include "targets.h"

#include "ltn-address.h"
#include "ltn-builtins.h"
#include "ltn-piece.h"
#include "ltn-sniff.h"
#include "ltn-source-private.h"
#include "ltn-spool.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  MOST_FRAMES = 6,
};

typedef struct {
  int fd;
  char path[32];
} Stream;

static void close_stream(Stream *stream) {
  close(stream->fd);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stream, close_stream)

/* A pipe is cut short at what it can hold. */
static Stream open_stream(const char *data, gsize size, gboolean piped) {
  int ends[2];
  if (piped)
    g_assert_no_errno(pipe2(ends, O_NONBLOCK));
  else
    g_assert_no_errno(ends[0] = ends[1] = memfd_create("input", 0));
  g_assert_no_errno((int)write(ends[1], data, size));
  if (piped)
    close(ends[1]);
  Stream stream = {.fd = ends[0]};
  g_snprintf(stream.path, sizeof stream.path, "/proc/self/fd/%d", stream.fd);
  return stream;
}

/* Whatever no reader of ours takes would go to FFmpeg, which follows the links in playlists. */
static gboolean is_kind(const LtnSourceClass *class, const char *data, gsize size) {
  g_auto(Stream) stream = open_stream(data, size, FALSE);
  g_autoptr(LtnInput) input = ltn_input_open(stream.path, NULL, NULL);
  return class->recognize(input);
}

/* Reads each row's ends, for a sanitizer to see. */
static void expect_frame(const LtnFrame *frame, const LtnFormat *format) {
  g_assert_true(ltn_format_same_samples(&frame->format, format));
  for (guint p = 0; p < ltn_format_planes(format); p++) {
    const volatile guint8 *plane = frame->planes[p];
    gsize last_row = ltn_format_plane_size(format, p).height - 1;
    (void)plane[0];
    (void)plane[last_row * frame->strides[p] + ltn_format_row_bytes(format, p) - 1];
  }
}

static gboolean read_frames(LtnSource *source) {
  for (guint i = 0; i < MOST_FRAMES; i++) {
    g_autoptr(LtnFrame) frame = NULL;
    g_autoptr(GError) error = NULL;
    gboolean done = ltn_source_read(source, &frame, &(LtnStamp){0}, &error);
    if (!expect_outcome(done, error) || !frame)
      return done;
    expect_frame(frame, &ltn_source_info(source)->format);
  }
  return TRUE;
}

static void ignore_warning(const char *message, gpointer data) {
}

static void read_source(const char *path, const LtnSettings *settings, gboolean salvage) {
  g_autoptr(GError) error = NULL;
  LtnMediaContext context = {.warn = ignore_warning, .salvage = salvage};
  g_autoptr(LtnSource) source =
      ltn_source_open(path, settings, (LtnRatio){30, 1}, &context, &error);
  if (!expect_outcome(source != NULL, error))
    return;
  const LtnSourceInfo *info = ltn_source_info(source);
  g_assert_true(ltn_size_check(info->format.size.width, info->format.size.height, NULL));
  g_assert_true(info->rate.num > 0 && info->rate.den > 0);
  if (read_frames(source) && ltn_source_seek(source, info->seekable ? 1 : 20, NULL))
    read_frames(source);
}

/* A first line of JSON holds the source's parameters, and may ask for a "pipe" and to "salvage". */
static void try_source(const LtnSourceClass *class, const char *data, gsize size) {
  gsize skipped = data[0] == '{' ? MIN(strcspn(data, "\n") + 1, size) : 0;
  if (!is_kind(class, data + skipped, size - skipped))
    return;
  g_autofree char *line = g_utf8_make_valid(data, (gssize)skipped);
  g_autoptr(JsonNode) params = ltn_json_parse(line, &(LtnJsonOptions){0}, NULL);
  g_autoptr(GPtrArray) names = ltn_json_names(params);
  g_auto(LtnSettings) settings = {0};
  ltn_settings_init(&settings, ltn_builtin_unit("file-source"));
  for (guint i = 0; i < names->len; i++)
    ltn_settings_set(&settings, names->pdata[i], ltn_json_member(params, names->pdata[i]), NULL);
  g_auto(Stream) stream =
      open_stream(data + skipped, size - skipped, ltn_json_member(params, "pipe") != NULL);
  read_source(stream.path, &settings, ltn_json_member(params, "salvage") != NULL);
}

void fuzz_y4m(const char *data, gsize size) {
  try_source(&ltn_y4m_source, data, size);
}

void fuzz_pnm(const char *data, gsize size) {
  try_source(&ltn_pnm_source, data, size);
}

void fuzz_npy(const char *data, gsize size) {
  try_source(&ltn_npy_source, data, size);
}

void fuzz_csv(const char *data, gsize size) {
  try_source(&ltn_csv_source, data, size);
}

void fuzz_cube(const char *data, gsize size) {
  try_source(&ltn_cube_source, data, size);
}

static void read_piece(const char *path) {
  g_autoptr(LtnSpool) spool = ltn_spool_open(path, NULL, NULL);
  g_auto(LtnRecord) record = {0};
  while (spool && ltn_spool_read(spool, &record, NULL)) {
    const char *text = record.kind == LTN_RECORD_HEAD ? g_bytes_get_data(record.data, NULL) : NULL;
    g_autoptr(JsonNode) json = ltn_json_parse(text ?: "", &(LtnJsonOptions){0}, NULL);
    ltn_piece_from_json(json, &(LtnPiece){0}, NULL);
  }
}

/* Without the "://" it would be the name of a saved server, which is a file. */
static void read_address(const char *text) {
  if (!strstr(text, "://"))
    return;
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnAddress) address = ltn_address_new(text, &error);
  expect_outcome(address != NULL, error);
  /* Only ssh gets these as words of their own, and its settings may put them into a command. */
  if (address && address->kind == LTN_ADDRESS_SSH)
    g_assert_true(address->host[0] != '-' && (!address->user || address->user[0] != '-'));
}

/* WAV and SEG-Y files, pieces, addresses, and what is read from pictures beside FFmpeg. */
void fuzz_others(const char *data, gsize size) {
  try_source(&ltn_wav_source, data, size);
  try_source(&ltn_segy_source, data, size);
  read_address(data);
  g_auto(Stream) stream = open_stream(data, size, FALSE);
  read_piece(stream.path);
  g_autoptr(LtnInput) input = ltn_input_open(stream.path, NULL, NULL);
  ltn_sniff_is_cut(input);
  ltn_sniff_picture((const guint8 *)data, size);
}
