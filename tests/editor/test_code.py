"""The code pane, and shader files that other programs change."""

import os
from pathlib import Path

import numpy as np
import pytest

from dialogs import KEEP, PAINT, go_to_body, has_text, write_chain
from support import node, write, write_flow, write_shader
from test_webcam import start

RED = [200, 40, 30]


def is_marked(editor):
    """Whether the gutter has the red dot of a problem."""
    x, y, _, height = editor.box("Shader Code")
    gutter = np.asarray(editor.desktop.screenshot().crop((x, y, x + 60, y + height)).convert("RGB"))
    return (gutter == [0xE0, 0x1B, 0x24]).all(axis=2).any()


def test_a_typo_is_marked_and_mended_while_the_camera_plays_on(edit, pipewire):
    camera = pipewire.plug("cam", layout="RGB", color=RED, rate=10)
    write_shader("mine.fs", KEEP + " gl_FragColor.g = FRAMEINDEX % 2 == 0 ? 0.0 : 1.0;")
    original = Path("mine.fs").read_text()
    write_flow("a.flow", node("cam", "camera"), node("mine", "./mine.fs", "cam"), size=[160, 120])
    editor = start(edit, pipewire, "a.flow")
    editor.click("Allow")

    def plays(red, blue):
        for green in (0, 255, 0):
            editor.wait(lambda: np.abs(editor.picture()[60:] - [red, green, blue]).max() <= 3, "the camera")

    plays(200, 30)
    go_to_body(editor)
    editor.type(" gl_FragColor.rb = gl_FragColr.br;")
    editor.wait_for_text("mine.fs:3: ")
    editor.wait_for_text("gl_FragColr")
    editor.wait(lambda: is_marked(editor), "the mark on the line")
    plays(200, 30)
    assert camera.poll() is None and Path("mine.fs").read_text() == original

    editor.press(*["Left"] * 5, "o")
    plays(30, 200)
    editor.wait_for_text("No problems")
    editor.wait(lambda: not is_marked(editor), "the mark to go")
    editor.save("a.flow")
    editor.wait_for_title("a.flow")
    assert Path("mine.fs").read_text() == original.replace("\n}", " gl_FragColor.rb = gl_FragColor.br;\n}")


def test_code_is_undone_with_the_flow_also_past_a_save(edit, lateen):
    write_chain()
    original = Path("mine.fs").read_text()
    editor = edit("a.flow")
    go_to_body(editor)
    editor.type(" gl_FragColor.r = 0.0;")
    editor.wait_for_color([0, *PAINT[1:]])
    editor.press("ctrl+f")
    editor.type("r = 0.0")
    editor.wait_for_text("1 match")
    editor.click("Replacement")
    editor.type("b = 1.0")
    editor.click("Replace All")
    editor.wait_for_color([*PAINT[:2], 255])
    editor.save("a.flow")
    editor.wait_for_title("a.flow")
    assert "gl_FragColor.b = 1.0;" in Path("mine.fs").read_text()
    assert "unsaved" not in Path("a.flow").read_text()

    editor.press("ctrl+z")
    editor.wait_for_color([0, *PAINT[1:]])
    editor.press("ctrl+z")
    editor.wait_for_color(PAINT)
    editor.save("a.flow")
    editor.wait_for_title("a.flow")
    assert Path("mine.fs").read_text() == original


def test_a_copy_of_a_built_in_unit_and_a_template_are_kept_in_the_flow(edit, lateen):
    write_chain()
    write_flow(
        "a.flow",
        node("paint", "file-source", path="paint.png"),
        node("mine", "exposure", "paint", stops=-1),
        node("out", "file-sink", "mine", path="out.png"),
    )
    lateen.run("a.flow -o built-in.png")
    editor = edit("a.flow")
    editor.click("Node mine")
    editor.press("ctrl+e")
    editor.click("Edit a Copy")
    mine = editor.save("a.flow")["mine"]
    assert "type" not in mine and "#include" not in mine["source"]
    lateen.run("a.flow")
    assert Path("out.png").read_bytes() == Path("built-in.png").read_bytes()

    editor.press("ctrl+End", "Left", "Left", "Left")
    editor.type(" gl_FragColor = IMG_THIS_N")
    editor.wait_for_text("IMG_THIS_NORM_PIXEL")
    editor.press("Down", "Return")
    editor.type("(inputImage).bgra;")
    editor.wait_for_color(PAINT[::-1])

    editor.press("ctrl+shift+n")
    editor.wait_for_color((PAINT[::-1] + PAINT[[1, 0, 2]]) / 2)
    assert editor.save("a.flow")["out"]["inputs"] == {"in": "filter"}


def save_by_rename(path, text):
    write("scratch", text)
    os.replace("scratch", path)


def test_files_that_another_program_changes_are_read_again(edit, lateen):
    write_chain()
    write("lib/gain.glsl", "#define GAIN 1.0\n")
    write_shader("mine.fs", '#include "lib/gain.glsl"\n' + KEEP + " gl_FragColor.rgb *= GAIN;")
    ports = node("in", "input"), node("mine", "./mine.fs", "in")
    write_flow("inner.flow", *ports, node("out", "output", "mine"))
    paint = node("paint", "file-source", path="paint.png")
    write_flow("a.flow", paint, node("inner", "./inner.flow", "paint"))
    editor = edit("a.flow")
    editor.wait_for_color(PAINT)
    for gain in (0.5, 0.25):
        save_by_rename("lib/gain.glsl", f"#define GAIN {gain}\n")
        editor.wait_for_color(PAINT * gain)
    write_flow("inner.flow", *ports, node("not", "invert", "mine"), node("out", "output", "not"))
    editor.wait_for_color(255 - PAINT / 4)

    write_flow("a.flow", paint, node("mine", "./mine.fs", "paint"))
    editor.wait_for_color(PAINT / 4)
    editor.wait_for_title("a.flow")
    editor.click("Node mine")
    editor.press("ctrl+e", "ctrl+End", "Left", "Left", "Left")
    editor.type(" gl_FragColor.b = 1.0;")
    editor.wait_for_color([50, 25, 255])
    write_shader("mine.fs", KEEP)
    editor.wait_for_color(PAINT)
    editor.press("ctrl+z")
    editor.wait_for_color([50, 25, 255])


@pytest.mark.slow
def test_a_new_input_gets_a_control_and_a_removed_one_is_forgotten(edit, lateen):
    write_chain()
    write_shader("mine.fs", KEEP, old=1)
    write_flow("a.flow", node("paint", "solid"), node("mine", "./mine.fs", "paint", old=2), size=[64, 36])
    editor = edit("a.flow")
    editor.click("Node mine")
    editor.press("ctrl+f")
    editor.type("old")
    editor.press("Escape")
    editor.type("fresh")
    editor.box("Fresh", "text box")
    editor.click("Forget Them")
    editor.wait_for_text("No problems")
    assert "params" not in editor.save("a.flow")["mine"]


@pytest.mark.slow
def test_a_runaway_shader_leaves_the_window_responsive(edit, lateen):
    write_chain()
    write_flow("a.flow", node("mine", "./mine.fs"), size=[1024, 1024])
    write_shader("mine.fs", "gl_FragColor = vec4(0.2, 0.4, 0.6, 1.0);", ())
    editor = edit("a.flow", LATEEN_PREVIEW_TIMEOUT="")
    editor.wait_for_color([51, 102, 153])
    go_to_body(editor)
    editor.type(" while (gl_FragColor.r < 9.0) gl_FragColor.r = sin(gl_FragColor.r + gl_FragCoord.x);")
    assert editor.save("a.flow")["mine"]["type"] == "./mine.fs"
    editor.wait(lambda: has_text(editor, "5 s") and not has_text(editor, "No problems"), "the node's problem")
    editor.press("ctrl+z")
    editor.type(" gl_FragColor.r = 1.0;")
    editor.wait_for_color([255, 102, 153])
