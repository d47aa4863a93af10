"""The viewer's tools, time and keyframes, by pointer and keys."""

import os
import signal
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from servers import children
from support import node, write_flow, write_shader

MAGENTA = [255, 0, 255]


def screen(editor, name="Picture"):
    x, y, width, height = editor.box(name)
    return np.asarray(editor.desktop.screenshot().crop((x, y, x + width, y + height)).convert("RGB"), int)


def count(editor, rgb):
    return (np.abs(screen(editor) - rgb).max(axis=2) <= 1).sum()


def scrub(editor, frame, frames):
    x, y, width, _ = editor.box("Timeline")
    editor.xdotool("mousemove", x + 8 + round((width - 16) * frame / (frames - 1)), y + 6, "click", 1)
    editor.wait_for_text(f"Frame {frame}")


def enter(editor, field, text):
    editor.click(editor.center(field, "text box"))
    editor.press("ctrl+a")
    editor.type(text)
    editor.press("Return")


def write_steps(path, frames):
    """A gray clip whose frame i has the value 4 i."""
    head = b"YUV4MPEG2 W16 H9 F25:1 Cmono XCOLORRANGE=FULL\n"
    Path(path).write_bytes(head + b"".join(b"FRAME\n" + bytes([4 * i]) * 144 for i in range(frames)))


def read_steps(path):
    """The first value of each frame that has been written so far."""
    frames = Path(path).read_bytes().split(b"FRAME\n")[1:] if Path(path).exists() else []
    return [frame[0] for frame in frames if frame]


def test_a_picture_is_probed_soloed_compared_and_zoomed(edit):
    write_shader("paint.fs", "gl_FragColor = vec4(0.2, 0.4, 0.8, 1.0);", ())
    spot = "ivec2(gl_FragCoord.xy) == ivec2(321, 179) ? vec4(1.5, -0.125, 1.0, 1.0)"
    write_shader("mark.fs", f"gl_FragColor = {spot} : IMG_THIS_PIXEL(inputImage).bgra;")
    write_flow("a.flow", node("paint", "./paint.fs"), node("mark", "./mark.fs", "paint"), size=[640, 360])
    editor = edit("a.flow")
    editor.wait(lambda: count(editor, [204, 102, 51]) > 50_000, "the picture")
    editor.press("space", "alt+3")
    editor.wait(lambda: count(editor, [102, 102, 102]) > 50_000, "green alone")
    editor.press("alt+1", "c")
    editor.wait(lambda: count(editor, [51, 102, 204]) > 50_000, "the source beside it")
    x, y = editor.center("Picture")
    half = count(editor, [51, 102, 204])
    editor.drag((x, y), (x - 200, y))
    editor.wait(lambda: 0 < count(editor, [51, 102, 204]) < half / 2, "the wipe to move")

    editor.xdotool("mousemove", x, y)
    editor.press("c", "p", "alt+9", *["alt+plus"] * 5)
    editor.wait_for_text("3200%")
    editor.wait(lambda: 27 * 27 <= count(editor, MAGENTA) <= 32 * 32, "one square pixel")
    rows, columns = np.nonzero((screen(editor) == MAGENTA).all(axis=2))
    left, top, _, _ = editor.box("Picture")
    editor.xdotool("mousemove", left + int(columns.mean()), top + int(rows.mean()))
    editor.wait_for_text("x 321  y 179")
    editor.wait_for_text("R 1.5  G -0.125  B 1  A 1")
    editor.press("Left")
    editor.wait_for_text("x 320  y 179")

    editor.press("alt+0", "h", "alt+2")
    name = "Histogram of the Picture"
    spike = editor.wait(lambda: np.nonzero(screen(editor, name)[20] @ [1, -1, 0] > 60)[0].tolist(), "a spike")
    assert np.mean(spike) / editor.box(name)[2] == pytest.approx(0.8, abs=0.03)


def test_data_is_a_heat_map_or_a_plot_with_exact_values(edit, desktop):
    field = np.arange(15, dtype=np.float32).reshape(3, 5) / 3
    field[1, 3] = np.nan
    np.save("field.npy", field)
    np.save("wave.npy", np.arange(101, dtype=np.float32) ** 2)
    write_flow("a.flow", *(node(name, "file-source", path=f"{name}.npy") for name in ("wave", "field")))
    # The probe starts in the middle, unless the pointer is on the picture.
    desktop.run("xdotool", "mousemove", 0, 0)
    editor = edit("a.flow")
    editor.wait_for_text("[1, 2]")
    editor.wait_for_text("2.3333333")
    editor.press("space")
    editor.wait(lambda: count(editor, MAGENTA) > 5000, "NaN to be marked")
    assert count(editor, [12, 10, 48]) > 5000 and count(editor, [255, 244, 160]) > 5000
    editor.click("Node wave")
    editor.press("v")
    editor.wait_for_text("[50]")
    editor.wait_for_text("2500")

    def curve():
        rows, columns = np.nonzero((screen(editor) @ [-1, 0, 1]) > 100)
        return len(rows) < 5000 and (rows, columns)

    rows, columns = editor.wait(curve, "the plot")
    rise, run = (rows.max() - rows) / np.ptp(rows), (columns - columns.min()) / np.ptp(columns)
    assert np.abs(rise - run**2).max() < 0.03


def test_a_clip_is_scrubbed_stepped_saved_and_recorded(edit):
    write_steps("steps.y4m", 40)
    out = node("out", "file-sink", "clip", path="o.y4m")
    write_flow("a.flow", node("clip", "file-source", path="steps.y4m"), out)
    editor = edit("a.flow")
    editor.wait_for_text("16 × 9")
    scrub(editor, 17, 40)
    editor.wait_for_color([68] * 3)
    editor.press("period", "period", "comma")
    editor.wait_for_text("Frame 18")
    editor.wait_for_color([72] * 3)
    editor.press("ctrl+shift+p")
    editor.choose("Save This Frame", "still.png")
    editor.wait(Path("still.png").exists, "the still, which gets its name once it is whole")
    assert (np.asarray(Image.open("still.png").convert("RGB")) == 72).all()
    assert not Path("o.y4m").exists()

    editor.wait_for_title("a.flow")
    scrub(editor, 33, 40)
    editor.press("bracketright", "shift+l")
    scrub(editor, 30, 40)
    editor.click("Node out")
    editor.click(editor.center("Armed", "switch"))
    editor.click("Play")
    editor.wait_for_text("Frame 33")
    editor.click("Stop Recording")
    editor.wait(lambda: len(read_steps("o.y4m")) >= 4, "the recording")
    assert read_steps("o.y4m") == [120, 124, 128, 132]


def test_keyframes_are_set_eased_moved_and_rendered(edit, lateen):
    write_steps("steps.y4m", 41)
    write_shader("level.fs", "gl_FragColor = vec4(vec3(gain), 1.0);", gain=0)
    write_flow(
        "a.flow",
        node("clip", "file-source", path="steps.y4m"),
        node("level", "./level.fs", "clip"),
        node("out", "file-sink", "level", path="out.npy"),
    )
    editor = edit("a.flow")
    editor.wait_for_text("16 × 9")
    editor.click("Node level")
    scrub(editor, 10, 41)
    editor.click("Add a Keyframe of Gain")
    scrub(editor, 20, 41)
    enter(editor, "Gain", "0.8")
    editor.wait_for_text("2 keys")
    x, y, width, _ = editor.box("Timeline")
    editor.drag((x + width // 2, y + 22), (x + 8 + (width - 16) * 3 // 4, y + 22))
    editor.wait_for_text("Frame 30")
    scrub(editor, 20, 41)
    editor.wait_for_color([102] * 3)
    editor.click("Easing")
    editor.wait_for_text("Ease in and out")
    editor.press("Down", "Return")
    editor.wait_for_color([51] * 3)
    assert editor.save("a.flow")["level"]["keys"] == {
        "gain": [{"time": 0.4, "value": 0, "ease": "in"}, {"time": 1.2, "value": 0.8}]
    }
    lateen.run("a.flow")
    wanted = 0.8 * np.clip((np.arange(41) - 10) / 20, 0, 1) ** 2
    np.testing.assert_allclose(np.load("out.npy")[:, 0, 0, 0], wanted, atol=1e-5)


def test_a_point_is_dragged_and_a_node_is_repeated_and_placed(edit, lateen, home):
    # Nothing connects to it.
    lateen.call("servers add lab ssh://localhost", **home)
    point = {"NAME": "spot", "TYPE": "point2D", "DEFAULT": [0.5, 0.5], "MIN": [0, 0], "MAX": [1, 1]}
    inputs = [{"NAME": "inputImage", "TYPE": "image"}, point]
    body = "gl_FragColor = vec4(spot, IMG_THIS_PIXEL(inputImage).b + 0.2, 1.0);"
    write_shader("spot.fs", body, header={"INPUTS": inputs})
    write_shader("black.fs", "gl_FragColor = vec4(0.0);", ())
    write_flow("a.flow", node("black", "./black.fs"), node("spot", "./spot.fs", "black"), size=[64, 64])
    editor = edit("a.flow", **home)
    editor.wait_for_color([128, 128, 51])
    editor.press("space")
    editor.click("Node spot")
    x, y = editor.center("Picture")
    side = editor.box("Picture")[3]
    editor.drag((x, y), (x - round(0.3 * side), y - round(0.3 * side)))
    editor.wait_for_color([51, 204, 51])
    left, top, _, height = editor.box("Repeat", "spin button")
    editor.click((left + 10, top + height // 2))
    editor.press("ctrl+a", "3", "Return")
    editor.wait_for_color([51, 204, 153])
    editor.click(editor.center("Server", "combo box"))
    editor.wait_for_text("lab")
    editor.press("Down", "Down", "Return")
    saved = editor.save("a.flow")["spot"]
    assert saved["params"]["spot"] == pytest.approx([0.2, 0.8], abs=0.01)
    assert (saved["repeat"], saved["server"]) == ({"count": 3}, "lab")
    editor.press("ctrl+z", "ctrl+z", "ctrl+z")
    assert "params" not in editor.save("a.flow")["spot"]


@pytest.fixture
def blinking(lateen):
    """a.flow: red rises with each frame. A `load` above 0 makes it run away."""
    loop = "float sum = gl_FragCoord.x;\nfor (int i = 0; i < int(load); i++) sum = sin(sum) + cos(sum * 3.0);"
    color = "gl_FragColor = vec4(fract(TIME / 9.0), step(-9.0, sum), 0.0, 1.0);"
    write_shader("busy.fs", f"{loop}\n{color}", (), load=0)
    write_flow("a.flow", node("busy", "./busy.fs"), node("flip", "flip", "busy"), size=[64, 36])


def wait_for_motion(editor):
    seen = set()

    def moves():
        red, green, _ = editor.picture()[0, 0]
        seen.update([red] if green == 255 else [])
        return len(seen) > 2

    editor.wait(moves, "the picture to move")


def test_the_preview_outlives_its_workers_and_fills_the_screen(edit, blinking):
    editor = edit("a.flow")
    wait_for_motion(editor)
    for worker in children(editor.process.pid):
        os.kill(worker, signal.SIGKILL)
    editor.wait_for_text("was started again")
    wait_for_motion(editor)
    editor.press("F11")
    editor.wait_for_title("Lateen Preview")
    editor.wait(lambda: (np.asarray(editor.desktop.screenshot())[..., 1] == 255).all(), "a full screen")
    editor.press("Escape")
    editor.wait_for_title("a.flow")


@pytest.mark.slow
def test_a_runaway_shader_is_marked_and_the_flow_before_it_plays(edit, blinking):
    write_flow("a.flow", node("busy", "./busy.fs"), node("flip", "flip", "busy"), size=[960, 540])
    editor = edit("a.flow", LIBGL_ALWAYS_SOFTWARE="1", LATEEN_PREVIEW_TIMEOUT="")
    wait_for_motion(editor)
    editor.click("Node busy")
    enter(editor, "Load", "60000")
    editor.wait_for_text("Problem in “busy”")
    wait_for_motion(editor)
    editor.press("ctrl+z")
    editor.wait(lambda: all("Problem in" not in name for _, name in editor.walk()), "the problem to go")
    wait_for_motion(editor)
