/* A text view for one shader file: highlighting, completion, and marks on the lines that have
 * problems. It has no undo of its own. Its signals:
 *
 * "edited": the user has changed the text.
 * "paused": a run of typing has ended, with a new line or a move of the cursor. */
#pragma once

#include <gtksourceview/gtksource.h>

#define LTN_TYPE_CODE_VIEW (ltn_code_view_get_type())
G_DECLARE_FINAL_TYPE(LtnCodeView, ltn_code_view, LTN, CODE_VIEW, GtkSourceView)

char *ltn_code_view_text(LtnCodeView *self);

/* Shows another file, from its start. */
void ltn_code_view_open(LtnCodeView *self, const char *text);

/* Shows a new text of the same file, and puts the cursor at what has changed. */
void ltn_code_view_update(LtnCodeView *self, const char *text);

/* Lines count from 1. */
void ltn_code_view_clear_marks(LtnCodeView *self);
void ltn_code_view_mark(LtnCodeView *self, int line, const char *message);
void ltn_code_view_go_to(LtnCodeView *self, int line);
