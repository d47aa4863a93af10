"""Stands for a file manager: a window from which the file that is named can be dragged, once."""

import sys
from pathlib import Path

import gi

gi.require_version("Gtk", "4.0")
from gi.repository import Gdk, GLib, Gtk  # noqa: E402


def on_begin(source, drag):
    drag.connect("notify::selected-action", lambda *_: drag.get_selected_action() and Path("agreed").touch())


loop = GLib.MainLoop()
uris = GLib.Bytes.new(Path(sys.argv[1]).resolve().as_uri().encode() + b"\r\n")
source = Gtk.DragSource(content=Gdk.ContentProvider.new_for_bytes("text/uri-list", uris))
source.connect("drag-begin", on_begin)
source.connect("drag-end", lambda *_: loop.quit())
window = Gtk.Window(title="Files", default_width=200, default_height=200)
window.add_controller(source)
window.present()
loop.run()
