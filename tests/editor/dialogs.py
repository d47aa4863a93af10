"""The editor's dialogs, and a flow for the tests of its window to start from."""

import copy

import numpy as np
from PIL import Image

from desktop import REGISTRY
from support import node, write_flow, write_shader

PAINT = np.array([200, 100, 40])
KEEP = "gl_FragColor = IMG_THIS_PIXEL(inputImage);"


def dialog(editor, title):
    """The dialog that is opening, to be used as the editor is."""
    editor.wait_for_title(title)
    window = copy.copy(editor)
    window.window, window.known = editor.xdotool("getactivewindow"), {}

    def find_frame():
        frames = editor.ask((editor.frame[0], REGISTRY[1]), "GetChildren")
        return next((frame for frame in frames if editor.name_of(frame) == title), None)

    window.frame = editor.wait(find_frame, "the dialog on the bus")
    return window


def close(editor, window):
    window.press("Escape")
    editor.wait(lambda: editor.xdotool("getactivewindow") == editor.window, "the editor's focus")


def has_text(editor, part):
    return any(part in name for _, name in editor.walk())


def write_chain(body=KEEP, path="a.flow"):
    """A flat picture, through the shader mine.fs, to a sink."""
    Image.new("RGB", (64, 36), tuple(PAINT)).save("paint.png")
    write_shader("mine.fs", body)
    write_flow(
        path,
        node("paint", "file-source", path="paint.png"),
        node("mine", "./mine.fs", "paint"),
        node("out", "file-sink", "mine", path="out.png"),
    )


def go_to_body(editor, name="mine"):
    """Puts the cursor of the code pane at the end of line 3, where write_shader() has its body."""
    editor.click(f"Node {name}")
    editor.press("ctrl+e", "ctrl+End", "Left", "Left", "Left")


def add_server(editor, url, name="big"):
    """Gives the dialog of servers."""
    editor.press("ctrl+shift+r")
    editor.wait_for_text("Run the Preview On")
    editor.press("s")
    servers = dialog(editor, "Servers")
    servers.type(url)
    servers.press("Tab")
    servers.type(name)
    servers.press("Return")
    return servers
