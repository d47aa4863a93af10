/* Reads numbered files as the frames of one clip. */
#include "ltn-fit.h"
#include "ltn-sequence.h"
#include "ltn-source-private.h"

enum {
  GAPS_NAMED = 6
};

typedef struct {
  LtnSource source;
  GArray *numbers; /* gint64 */
  LtnFitter *fitter;
  LtnHush hush;
} SequenceSource;

static gint64 number_at(const SequenceSource *self, guint index) {
  return g_array_index(self->numbers, gint64, index);
}

static void report_gaps(const SequenceSource *self) {
  g_autoptr(GString) list = g_string_new(NULL);
  guint gaps = 0;
  for (guint i = 1; i < self->numbers->len; i++) {
    gint64 first = number_at(self, i - 1) + 1, last = number_at(self, i) - 1;
    if (first > last || ++gaps > GAPS_NAMED)
      continue;
    g_string_append_printf(list, "%s%" G_GINT64_FORMAT, list->len ? ", " : "", first);
    if (last > first)
      g_string_append_printf(list, " to %" G_GINT64_FORMAT, last);
  }
  if (gaps > GAPS_NAMED)
    g_string_append_printf(list, " and %u more gaps", gaps - GAPS_NAMED);
  if (gaps)
    ltn_media_warn(&self->source.context, self->source.name,
                   "the sequence lacks number %s; the files on either side follow one another",
                   list->str);
}

static void note_files(SequenceSource *self) {
  for (guint i = 0; i < self->numbers->len; i++) {
    g_autofree char *path = ltn_sequence_path(self->source.path, number_at(self, i));
    struct stat file;
    if (stat(path, &file) == 0)
      ltn_file_set_add(self->source.files, &file);
  }
}

static LtnSource *open_member(const SequenceSource *self, guint index,
                              const LtnMediaContext *context, GError **error) {
  const LtnSource *source = &self->source;
  g_autofree char *path = ltn_sequence_path(source->path, number_at(self, index));
  g_autoptr(LtnSource) member =
      ltn_source_open_as(NULL, path, &source->settings, source->info.rate, context, error);
  if (!member || member->info.frames == 1)
    return g_steal_pointer(&member);
  ltn_set_error(error, LTN_ERROR_INVALID, LTN_IN_FILE(path),
                "it is a clip, but each file of a sequence must be one picture");
  return NULL;
}

/* Programs that optimize pictures save a black first frame as gray, and an opaque one without
 * alpha, so the first file alone does not tell what the others need. */
static gboolean choose_format(SequenceSource *self, GError **error) {
  LtnSource *source = &self->source;
  LtnMediaContext quiet = {.cancellable = source->context.cancellable};
  g_autoptr(LtnSource) first = open_member(self, 0, &quiet, error);
  if (!first)
    return FALSE;
  source->info.format = first->info.format;
  source->profile = g_steal_pointer(&first->profile);
  guint others[] = {self->numbers->len / 2, self->numbers->len - 1};
  for (guint i = 0; i < G_N_ELEMENTS(others); i++) {
    g_autoptr(LtnSource) other = open_member(self, others[i], &quiet, NULL);
    if (other)
      ltn_format_widen(&source->info.format, &other->info.format);
  }
  return TRUE;
}

static gboolean open_source(LtnSource *source, GError **error) {
  SequenceSource *self = (SequenceSource *)source;
  if (!(self->numbers = ltn_sequence_list(source->path, error)))
    return FALSE;
  if (self->numbers->len == 0) {
    g_autofree char *example = ltn_sequence_path(source->path, 1);
    return ltn_fail(error, LTN_ERROR_IO, LTN_NOWHERE, "there are no files with names like %s",
                    example);
  }
  source->info.moving = source->info.seekable = TRUE;
  source->info.frames = self->numbers->len;
  ltn_hush_init(&self->hush, &source->context, source->name);
  note_files(self);
  report_gaps(self);
  self->fitter = ltn_fitter_new(source);
  return choose_format(self, error);
}

static gboolean read_frame(LtnSource *source, LtnFrame **frame, LtnStamp *stamp, GError **error) {
  SequenceSource *self = (SequenceSource *)source;
  if (source->next >= self->numbers->len)
    return TRUE;
  g_autoptr(GError) failure = NULL;
  g_autoptr(LtnSource) member = open_member(self, source->next, &self->hush.context, &failure);
  gboolean last = source->next + 1 == self->numbers->len;
  if (last && g_error_matches(failure, LTN_ERROR, LTN_ERROR_INVALID))
    return ltn_source_cut_short(source, error, "its last picture is not whole (%s)",
                                failure->message);
  if (!member) {
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
  }
  g_autoptr(LtnFrame) read = NULL;
  if (!ltn_source_read(member, &read, &(LtnStamp){0}, error))
    return FALSE;
  *frame = read ? ltn_fitter_fit(self->fitter, read, error) : NULL;
  return !read || *frame;
}

static gboolean seek(LtnSource *source, gint64 index, GError **error) {
  source->next = MIN(index, source->info.frames);
  return TRUE;
}

static void clear_source(LtnSource *source) {
  SequenceSource *self = (SequenceSource *)source;
  g_clear_pointer(&self->numbers, g_array_unref);
  g_clear_pointer(&self->fitter, ltn_fitter_free);
}

const LtnSourceClass ltn_sequence_source = {
    sizeof(SequenceSource), NULL, open_source, read_frame, seek, clear_source};
