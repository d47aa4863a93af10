/* A popover that asks for a line of text, for some ticks, or for both. Its parent is the one who
 * asks. */
#pragma once

#include <gtk/gtk.h>

#define LTN_TYPE_PROMPT (ltn_prompt_get_type())
G_DECLARE_FINAL_TYPE(LtnPrompt, ltn_prompt, LTN, PROMPT, GtkPopover)

/* @ticked has the keys of the ticked boxes. It gives NULL to close the prompt, or else what is
 * wrong with the answer. */
typedef char *(*LtnAnswerFunc)(GtkWidget *asker, const char *text, const char *const *ticked);

/* Forgets the last question. There is no field if @text is NULL. */
void ltn_prompt_begin(LtnPrompt *self, const char *heading, const char *text, const char *verb,
                      LtnAnswerFunc answer);
void ltn_prompt_add_caption(LtnPrompt *self, const char *caption);
GtkWidget *ltn_prompt_add_box(LtnPrompt *self, const char *key, const char *label, gboolean ticked);
void ltn_prompt_open(LtnPrompt *self);
