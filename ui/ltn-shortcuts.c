/* The keys as people read them. Three columns show more at once than the pages of
 * GtkShortcutsWindow. */
#include "ltn-shortcuts.h"

#include "ltn-widgets.h"

#include <glib/gi18n.h>

/* A row without keys begins a group. Keys are as in GtkShortcutLabel:accelerator. */
static const struct {
  const char *title, *keys;
} rows[] = {
    {N_("Flow")},
    {N_("New"), "<Control>n"},
    {N_("Open"), "<Control>o"},
    {N_("Save"), "<Control>s"},
    {N_("Save as"), "<Control><Shift>s"},
    {N_("Render"), "<Control>r"},
    {N_("Export"), "<Control><Shift>e"},
    {N_("Undo"), "<Control>z"},
    {N_("Redo"), "<Control><Shift>z"},
    {N_("Close"), "<Control>w"},

    {N_("Window")},
    {N_("Examples and recent flows"), "<Alt>Home"},
    {N_("Next pane"), "F6"},
    {N_("Show or hide the inspector"), "F9"},
    {N_("Main menu"), "F10"},
    {N_("Where to run"), "<Control><Shift>r"},
    {N_("Keyboard shortcuts"), "<Control>question"},

    {N_("Code")},
    {N_("Show or hide the code"), "<Control>e"},
    {N_("New shader"), "<Control><Shift>n"},
    {N_("Find and replace"), "<Control>f"},
    {N_("Complete a name"), "<Control>space"},
    {N_("Read files again"), "F5"},

    {N_("Nodes")},
    {N_("Add"), "Tab <Shift>a"},
    {N_("Browse the library"), "l"},
    {N_("Replace"), "r"},
    {N_("Rename"), "F2"},
    {N_("Bypass"), "b"},
    {N_("Duplicate"), "<Control>d"},
    {N_("Copy, paste"), "<Control>c <Control>v"},
    {N_("Delete"), "Delete x"},
    {N_("Delete and rejoin"), "<Shift>x"},

    {N_("Wires and Groups")},
    {N_("Connect"), "w"},
    {N_("Disconnect"), "<Shift>w"},
    {N_("Group into a sub-flow"), "<Control>g"},
    {N_("Enter a sub-flow"), "Return"},
    {N_("Save it to your library"), "<Shift>e"},
    {N_("Expose parameters"), "e"},
    {N_("Put a frame around"), "<Control>j"},
    {N_("Add a note"), "n"},
    {N_("Next frame or note"), "<Shift>n"},

    {N_("Canvas")},
    {N_("Select the next node"), "Left Right Up Down"},
    {N_("Go to a node by name"), "slash"},
    {N_("Select all"), "<Control>a"},
    {N_("Move the selection"), "<Alt>Right"},
    {N_("Tidy up"), "t"},
    {N_("Show what is fused"), "u"},
    {N_("Pan"), "<Control>Right"},
    {N_("Zoom to fit"), "f"},
    {N_("Zoom in and out"), "<Control>plus <Control>minus"},

    {N_("Time")},
    {N_("Play or pause"), "space"},
    {N_("First and last frame"), "Home End"},
    {N_("Step a frame"), "comma period"},
    {N_("Previous and next keyframe"), "less greater"},
    {N_("Loop"), "<Shift>l"},
    {N_("Start and end of the loop"), "bracketleft bracketright"},
    {N_("Play the whole range"), "backslash"},

    {N_("Viewer")},
    {N_("Show the selected node"), "v"},
    {N_("Show the result"), "<Shift>v"},
    {N_("Probe"), "p"},
    {N_("Histogram"), "h"},
    {N_("Wipe"), "c"},
    {N_("Heat map"), "m"},
    {N_("Channels"), "<Alt>1...5"},
    {N_("Fit the picture"), "<Alt>0"},
    {N_("Actual pixels"), "<Alt>9"},
    {N_("Full screen"), "F11"},
    {N_("Save this frame"), "<Control><Shift>p"},
};

enum {
  GROUPS_IN_COLUMN = 3,
};

static void add_row(GtkGrid *column, int line, guint i) {
  GtkWidget *title =
      g_object_new(GTK_TYPE_LABEL, "label", _(rows[i].title), "xalign", 0.0, "hexpand", TRUE, NULL);
  gtk_grid_attach(column, title, 0, line, rows[i].keys ? 1 : 2, 1);
  if (!rows[i].keys) {
    gtk_widget_add_css_class(title, "heading");
    return;
  }
  GtkWidget *keys = gtk_shortcut_label_new(rows[i].keys);
  gtk_widget_set_halign(keys, GTK_ALIGN_END);
  gtk_grid_attach(column, keys, 1, line, 1, 1);
}

static GtkWidget *new_columns(void) {
  GtkWidget *columns = g_object_new(GTK_TYPE_BOX, "spacing", 36, "halign", GTK_ALIGN_CENTER, NULL);
  GtkGrid *column = NULL;
  gtk_widget_add_css_class(columns, "keys");
  for (guint i = 0, groups = 0; i < G_N_ELEMENTS(rows); i++) {
    if (!rows[i].keys && groups++ % GROUPS_IN_COLUMN == 0) {
      column = g_object_new(GTK_TYPE_GRID, "column-spacing", 12, NULL);
      gtk_box_append(GTK_BOX(columns), GTK_WIDGET(column));
    }
    add_row(column, (int)i, i);
  }
  return columns;
}

void ltn_shortcuts_show(GtkWindow *parent) {
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
  gtk_box_append(GTK_BOX(box), adw_header_bar_new());
  gtk_box_append(GTK_BOX(box),
                 g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", new_columns(), "vexpand", TRUE,
                              "propagate-natural-width", TRUE, "focusable", TRUE, NULL));
  GtkWidget *window = g_object_new(ADW_TYPE_WINDOW, "title", _("Keyboard Shortcuts"), "content",
                                   box, "default-height", 640, "transient-for", parent, "modal",
                                   TRUE, "destroy-with-parent", TRUE, NULL);
  ltn_add_shortcut(ltn_widget_add_shortcuts(window, GTK_PHASE_BUBBLE), "Escape", "window", "close");
  gtk_window_present(GTK_WINDOW(window));
}
