/* The page of a window that has no flow yet: drafts that were left behind, examples and recent
 * files. It only names the window's actions. */
#pragma once

#include <adwaita.h>

#define LTN_TYPE_WELCOME (ltn_welcome_get_type())
G_DECLARE_FINAL_TYPE(LtnWelcome, ltn_welcome, LTN, WELCOME, AdwBin)

/* Puts the flow at @path among the recent files. */
void ltn_welcome_remember(const char *path);
