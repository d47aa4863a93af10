/* The saved servers with what each says of itself, and the jobs that were sent to them. It emits
 * "removed" (const char *name) for a server that the user removes. */
#pragma once

#include <adwaita.h>

#define LTN_TYPE_SERVERS_DIALOG (ltn_servers_dialog_get_type())
G_DECLARE_FINAL_TYPE(LtnServersDialog, ltn_servers_dialog, LTN, SERVERS_DIALOG, AdwWindow)

GtkWindow *ltn_servers_dialog_new(GtkWindow *parent, gboolean on_jobs);
