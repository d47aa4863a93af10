/* The media and units that a flow names and this machine lacks, and a dialog to find them. */
#pragma once

#include "ltn-document.h"

#include <gtk/gtk.h>

guint ltn_missing_count(LtnDocument *document);

/* It closes when nothing is missing. */
void ltn_missing_show(GtkWindow *parent, LtnDocument *document);
