/* What the parts of the document share: ltn-document.c has the flow as it is edited, and
 * ltn-document-files.c all that lies on disk: the flow's file, shader files and the draft. */
#pragma once

#include "ltn-consent.h"
#include "ltn-document.h"
#include "ltn-draft.h"
#include "ltn-watcher.h"

struct _LtnDocument {
  GObject parent_instance;
  LtnLibrary *library;
  GPtrArray *catalog;

  char *path;
  char *title;    /* What it is called until it has a path, or NULL. */
  gboolean moved; /* It was saved to a folder that it was not read from. */
  LtnFlow *flow;
  LtnHistory *history;
  gboolean in_step;
  LtnConsent *consent;

  char *stamp;         /* Of its file, when that was last read or written. */
  gboolean overtaken;  /* Another program removed its file, or wrote what was not taken in. */
  GHashTable *shaders; /* What is on disk of each shader that was edited, by its flow key. */
  LtnWatcher *watcher;
  LtnDraft *draft;
  guint draft_timer;

  LtnGraph *graph;
  LtnBoard *board;
  GHashTable *places;
  LtnProblems *problems, *run_problems, *notes;
  GHashTable *explanations; /* Text by id, and by "" for the flow. */

  GHashTable *selection; /* Ids. */
  char *watched;
};

/* Holds @flow, which it takes, in place of all that it had. */
void ltn_document_take(LtnDocument *self, LtnFlow *flow, const char *title, const char *reach);

void ltn_document_init_files(LtnDocument *self);
void ltn_document_clear_files(LtnDocument *self);

/* Watches the files that the flow now names, and keeps the draft in step. */
void ltn_document_follow_files(LtnDocument *self);
