/* Unsaved work, kept in the user's state folder so that it outlives a crash. A draft is locked by
 * the one window that has it, so the drafts that nobody has are those that were left behind. */
#pragma once

#include "ltn-flow.h"

typedef struct {
  char *path;        /* Of the flow's file, or NULL if it has none. */
  LtnFlow *flow;     /* As it would be saved there, with its unsaved shader files. */
  GPtrArray *agreed; /* Reaches, as in ltn-consent.h. */
  gint64 time;       /* In seconds since 1970. */
} LtnWork;

void ltn_work_clear(LtnWork *work);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LtnWork, ltn_work_clear)

typedef struct LtnDraft LtnDraft;

/* It has no file until it is first written. */
LtnDraft *ltn_draft_new(void);

/* Waits for what is being written, and leaves the file. */
void ltn_draft_free(LtnDraft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnDraft, ltn_draft_free)

/* These return at once, and take effect in order. The error is that of an earlier write. */
gboolean ltn_draft_write(LtnDraft *draft, const LtnWork *work, GError **error);
void ltn_draft_erase(LtnDraft *draft);

/* The names of the drafts that were left behind, newest first. */
GPtrArray *ltn_drafts_list(void);

/* Reads a draft without taking it. It refuses one of a later version. */
gboolean ltn_draft_read(const char *name, LtnWork *work, GError **error);

/* Takes a draft that was left behind, unless another window has been quicker. */
LtnDraft *ltn_draft_claim(const char *name, GError **error);
