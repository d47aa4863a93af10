"""The objects that a window made are gone once it has closed, as census/census.c counts them."""

import re

import pytest

from dialogs import PAINT, close, dialog, go_to_body, write_chain
from support import BUILD, PATIENCE


def use_the_canvas(editor):
    editor.click("Node paint")
    editor.press("Tab")
    editor.search("invert")
    editor.wait_for_color(255 - PAINT)
    editor.press("b", "l")
    editor.search("exposure", "Filter the library")
    editor.click("Add a Keyframe of Stops")
    editor.click("Node mine")
    editor.press("ctrl+j")
    editor.search("Mine", "Frame Label")
    editor.box("Frame Mine")
    editor.drag("Output out of paint", "Input in of mine")
    editor.wait_for_color(PAINT)


def use_the_code_pane(editor):
    go_to_body(editor)
    editor.type(" gl_FragColor = IMG_THIS_N")
    editor.wait_for_text("IMG_THIS_NORM_PIXEL")
    editor.press("Down", "Return")
    editor.type("(inputImage).bgra;")
    editor.wait_for_color(PAINT[::-1])
    editor.press("ctrl+f", "Escape", "ctrl+e")


def use_other_windows(editor):
    editor.press("ctrl+r")
    render = dialog(editor, "Render")
    render.click("Start Render")
    render.wait_for_text("Rendered 1 frame")
    close(editor, render)
    editor.press("ctrl+shift+r")
    editor.wait_for_text("Run the Preview On")
    editor.press("j")
    close(editor, dialog(editor, "Servers"))
    editor.press("F11")
    close(editor, dialog(editor, "Lateen Preview"))


@pytest.mark.sanitized
def test_a_window_that_was_used_leaves_no_object(edit):
    write_chain()
    editor = edit("a.flow", GIO_EXTRA_MODULES=f"{BUILD}/tests/editor/census:{BUILD}/tests/editor/places")
    use_the_canvas(editor)
    use_the_code_pane(editor)
    use_other_windows(editor)
    editor.save("a.flow")
    editor.wait_for_title("a.flow")
    editor.desktop.ask_to_close(editor.window)
    assert editor.process.wait(PATIENCE) == 0, editor.log.read_text()
    counts = dict(re.findall(r"^census: (\w+) (\S+)", editor.log.read_text(), re.MULTILINE))
    assert counts.keys() >= {"LtnWindow", "LtnNodeView", "LtnParamRow", "LtnPlayer", "LtnRenderDialog"}
    assert {name: left for name, left in counts.items() if left != "0"} == {}
