/* An open flow, with its history, its board, its problems, and what is selected and watched. It
 * knows no widget, and speaks through signals:
 *
 * "replaced": it holds another flow. "changed" follows.
 * "changed": the flow changed, and so the graph and the board are new. "marked" follows.
 * "marked": the selection, the watched node, the problems or the saved state may have changed.
 * "refused" (const char *why): something that the user tried cannot be done. */
#pragma once

#include "ltn-board.h"
#include "ltn-history.h"
#include "ltn-library.h"

#define LTN_TYPE_DOCUMENT (ltn_document_get_type())
G_DECLARE_FINAL_TYPE(LtnDocument, ltn_document, LTN, DOCUMENT, GObject)

/* It starts with an empty flow. */
LtnDocument *ltn_document_new(void);
void ltn_document_clear(LtnDocument *self);

/* On failure the document stays as it was. */
gboolean ltn_document_load(LtnDocument *self, const char *path, GError **error);

/* Holds a copy of the example called @name, which has no file until it is saved. */
void ltn_document_load_example(LtnDocument *self, const char *name);

/* Takes over a draft that was left behind: its flow's file is loaded, and its changes are one step
 * of undo. On failure the document stays as it was. */
gboolean ltn_document_recover(LtnDocument *self, const char *draft_name, GError **error);

/* While it has unsaved changes it keeps a draft of them. This removes that, before it returns. */
void ltn_document_abandon(LtnDocument *self);

/* It saves the shader files that were edited too.
 * @clock, which may be NULL, is written as the flow's "clock" if it has none. */
gboolean ltn_document_save(LtnDocument *self, const char *path, const char *clock, GError **error);

/* NULL until it is saved. */
const char *ltn_document_path(LtnDocument *self);
char *ltn_document_name(LtnDocument *self);
gboolean ltn_document_is_saved(LtnDocument *self);

/* The flow keeps its first folder, so that undo stays true after saving elsewhere. These turn a
 * path that the flow holds into what its file says, and back. */
char *ltn_document_export_path(LtnDocument *self, const char *held);
char *ltn_document_import_path(LtnDocument *self, const char *written);

/* What the flow should hold for the absolute @path: a relative path, if the file is nearby. It
 * is NULL, after "refused", if no flow can hold it. */
char *ltn_document_adopt_path(LtnDocument *self, const char *path);

const LtnFlow *ltn_document_flow(LtnDocument *self);

/* The flow to play: the test card stands in for each camera and URL that awaits agreement. */
const LtnFlow *ltn_document_playable(LtnDocument *self);

/* What awaits agreement, as in ltn-consent.h, and agreeing to all of it. */
const GPtrArray *ltn_document_pending_reaches(LtnDocument *self);
void ltn_document_agree(LtnDocument *self);

/* The node's code as it is edited, until the next "changed". */
LtnShaderTexts ltn_document_texts(LtnDocument *self, const LtnCard *card);

/* Changes one of those texts. Changes that follow each other are one step until the gesture ends.
 */
void ltn_document_set_text(LtnDocument *self, const LtnCard *card, const char *file,
                           const char *text);

LtnBoard *ltn_document_board(LtnDocument *self);

/* LtnListing */
const GPtrArray *ltn_document_catalog(LtnDocument *self);

/* Lists the user's units again. The old catalog is gone after it. */
void ltn_document_reload_catalog(LtnDocument *self);

/* The family of a node's type: "user" for a file, and NULL if the type is unknown. */
const char *ltn_document_family(LtnDocument *self, const LtnVertex *vertex);

/* As ltn_history_apply(), with a failure told by "refused". */
gboolean ltn_document_apply(LtnDocument *self, LtnEdit *edit, const char *gesture);
void ltn_document_end_gesture(LtnDocument *self);

/* The edits between these two are one step, with one "changed" at its end. */
void ltn_document_begin_step(LtnDocument *self);
void ltn_document_end_step(LtnDocument *self);

const LtnHistory *ltn_document_history(LtnDocument *self);
void ltn_document_undo(LtnDocument *self);
void ltn_document_redo(LtnDocument *self);

/* Looks again at the files that nodes name. */
void ltn_document_refresh(LtnDocument *self);

/* Takes in what other programs have changed. It does so by itself where it can watch the files. */
void ltn_document_reload(LtnDocument *self);

void ltn_document_refuse(LtnDocument *self, const char *why);

/* Selects just @cards, or just the node @id, or none for NULL. */
void ltn_document_select(LtnDocument *self, const GPtrArray *cards);
void ltn_document_select_one(LtnDocument *self, const char *id);
gboolean ltn_document_is_selected(LtnDocument *self, const char *id);

/* A new array of the selected cards. */
GPtrArray *ltn_document_selection(LtnDocument *self);

/* NULL unless exactly one is selected. */
LtnCard *ltn_document_selected_card(LtnDocument *self);

/* Watches the node @id, or for NULL the flow's result: its viewer, or else its first sink, or else
 * its last node. */
void ltn_document_watch(LtnDocument *self, const char *id);
const LtnCard *ltn_document_watched(LtnDocument *self);
gboolean ltn_document_watches_result(LtnDocument *self);

/* Replaces the problems that showed only when the flow ran, and the notes, which do not stop it. */
void ltn_document_set_run_problems(LtnDocument *self, const LtnProblems *problems,
                                   const LtnProblems *notes);

/* The first note on the node @id, or NULL. */
char *ltn_document_note(LtnDocument *self, const char *id);

/* The problems of the node @id, or for NULL those of no node: a line each, or NULL for none. */
const char *ltn_document_problems(LtnDocument *self, const char *id);

/* A new array of all the problems, which stay the document's. */
GPtrArray *ltn_document_list_problems(LtnDocument *self);

/* One problem for people, without the place in this flow. *id is set to its node's, or NULL. */
char *ltn_document_explain(LtnDocument *self, const GError *problem, const char **id);
