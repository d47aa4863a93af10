"""Whole jobs in the editor, by pointer and keys, judged by the viewer's pixels and the saved file."""

import json
import signal
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from desktop import read_nodes
from support import PATIENCE, ROOT, node, write, write_flow, write_shader

PAINT = np.array([200, 100, 40])
NEGATIVE = 255 - PAINT


def at(x, y=0):
    return {"position": [x, y]}


def wires(nodes):
    return {name: each["inputs"] for name, each in nodes.items() if each.get("inputs")}


def pixels(path):
    return np.asarray(Image.open(path).convert("RGB"), int)


@pytest.fixture
def chain(lateen):
    """a.flow: a flat picture, wired straight to a sink."""
    Image.new("RGB", (64, 36), tuple(PAINT)).save("paint.png")
    write_flow(
        "a.flow",
        node("paint", "file-source", keys=at(0), path="paint.png"),
        node("out", "file-sink", "paint", keys=at(600), path="out.png"),
    )


def test_nodes_that_are_wired_with_the_pointer_render_from_the_shell(edit, lateen):
    photo = np.random.default_rng(1).integers(0, 256, (36, 64, 3), np.uint8)
    photo[6:30, 20:44] = PAINT
    Image.fromarray(photo).save("photo.png")
    write_flow(
        "a.flow",
        node("photo", "file-source", path="photo.png", keys=at(0)),
        node("negative", "invert", keys=at(250, 40)),
        node("out", "file-sink", path="out.png", keys=at(500)),
    )
    editor = edit("a.flow")
    editor.wait_for_text("Nothing to Show")
    editor.drag("Output out of photo", "Input in of negative")
    editor.drag("Input in of out", "Output out of negative")
    editor.wait_for_color(NEGATIVE)
    editor.wait_for_title("• a.flow")
    assert wires(editor.save("a.flow")) == {"negative": {"in": "photo"}, "out": {"in": "negative"}}
    editor.wait_for_title("a.flow")

    lateen.run("a.flow")
    assert np.array_equal(pixels("out.png"), 255 - photo)


def test_add_move_bypass_and_delete_are_each_one_step(edit, chain):
    editor = edit("a.flow")
    states = [editor.save("a.flow")]

    editor.click("Node paint")
    editor.press("Tab")
    editor.search("invert")
    editor.wait_for_color(NEGATIVE)
    states.append(editor.save("a.flow"))
    assert wires(states[-1]) == {"invert": {"in": "paint"}, "out": {"in": "invert"}}

    x, y = editor.center("Node invert")
    editor.drag((x, y), (x + 90, y - 45))
    states.append(editor.save("a.flow"))
    assert np.subtract(*(state["invert"]["position"] for state in states[:0:-1])).tolist() == [90, -45]

    editor.press("b")
    editor.wait_for_color(PAINT)
    states.append(editor.save("a.flow"))
    assert states[-1]["invert"]["bypass"] is True

    editor.press("Delete")
    states.append(editor.save("a.flow"))
    assert list(states[-1]) == ["paint", "out"] and wires(states[-1]) == {}

    for state in states[-2::-1]:
        editor.press("ctrl+z")
        assert editor.save("a.flow") == state
    for state in states[1:]:
        editor.press("ctrl+shift+z")
        assert editor.save("a.flow") == state


def test_wires_are_moved_removed_extended_and_refused(edit, chain):
    write_flow(
        "a.flow",
        node("paint", "file-source", keys=at(0), path="paint.png"),
        node("one", "invert", "paint", keys=at(200)),
        node("two", "invert", "one", keys=at(400)),
        node("loose", "invert", keys=at(200, 160)),
    )
    editor = edit("a.flow")
    editor.drag("Output out of two", "Input in of one", release=False)
    editor.wait_for_text("“one” would feed itself")
    editor.xdotool("mouseup", 1)
    assert wires(editor.save("a.flow")) == {"one": {"in": "paint"}, "two": {"in": "one"}}

    editor.drag("Input in of one", "Input in of loose")
    assert wires(editor.save("a.flow")) == {"loose": {"in": "paint"}, "two": {"in": "one"}}

    x, y = editor.center("Output out of two")
    editor.drag("Input in of two", (x + 80, y))
    assert wires(editor.save("a.flow")) == {"loose": {"in": "paint"}}

    editor.drag((x, y), (x + 50, y))
    editor.search("viewer")
    editor.box("Node viewer")
    assert wires(editor.save("a.flow")) == {"loose": {"in": "paint"}, "viewer": {"in": "two"}}


def test_a_node_is_dropped_into_a_wire_and_a_box_selects(edit, chain):
    editor = edit("a.flow")
    (left, y), (right, _) = editor.center("Output out of paint"), editor.center("Input in of out")
    editor.click(((left + right) // 2, y + 70), times=2)
    editor.search("invert")
    editor.box("Node invert")
    assert wires(editor.save("a.flow")) == {"out": {"in": "paint"}}

    editor.drag("Node invert", (editor.center("Node invert")[0], editor.center("Node paint")[1]))
    editor.wait_for_color(NEGATIVE)
    editor.click("Node paint", times=2)
    editor.wait_for_color(PAINT)
    editor.click("Back to Result")
    editor.wait_for_color(NEGATIVE)

    x, y, _, _ = editor.box("Node invert")
    editor.drag((x - 15, y - 12), editor.center("Node out"))
    editor.wait_for_text("2 nodes selected")
    editor.press("Delete")
    assert list(editor.save("a.flow")) == ["paint"]


def test_a_stall_does_not_split_a_double_click(edit, chain):
    editor = edit("a.flow")
    x, y, _, _ = editor.box("Canvas")
    editor.xdotool("mousemove", x + 20, y + 20, "mousedown", 1)
    editor.process.send_signal(signal.SIGSTOP)
    editor.desktop.run("xdotool", "mouseup", 1, "click", 1)
    time.sleep(2)
    editor.process.send_signal(signal.SIGCONT)
    editor.wait_for_text("Search the library")


def test_the_view_pans_and_zooms_about_the_pointer(edit, chain):
    editor = edit("a.flow")
    (x, y), (far, _) = editor.center("Output out of paint"), editor.center("Input in of out")
    editor.drag((x + 100, y - 80), (x + 160, y - 50), button=2)
    editor.wait(lambda: editor.center("Output out of paint") == (x + 60, y + 30), "the pan")

    editor.xdotool("mousemove", x + 60, y + 30, "keydown", "ctrl", "click", "--repeat", 5, 5, "keyup", "ctrl")
    editor.wait(lambda: abs(editor.center("Input in of out")[0] - (x + 60) - (far - x) / 2) < 4, "the zoom")
    assert np.abs(np.subtract(editor.center("Output out of paint"), (x + 60, y + 30))).max() < 4

    editor.press("f")
    editor.wait(lambda: editor.center("Output out of paint") == (x, y), "the fit")
    assert editor.title() == "a.flow"


def test_a_decimal_comma_changes_neither_the_picture_nor_the_file(edit, german):
    write_shader("flat.fs", "gl_FragColor = vec4(red, green, 0.2, 1.0);", images=(), red=0.4, green=0)
    write_flow("a.flow", node("flat", "./flat.fs", green=0.6), node("out", "viewer", "flat"), size=[64, 36])
    editor = edit("a.flow", **german)
    editor.wait_for_color([102, 153, 51])
    editor.click("Node flat")
    editor.click(editor.center("Red", "text box"))
    editor.press("ctrl+a")
    editor.type("0,8")
    editor.press("Return")
    editor.wait_for_color([204, 153, 51])
    assert editor.save("a.flow")["flat"]["params"] == {"red": 0.8, "green": 0.6}


def test_the_window_follows_the_desktop_s_style(edit, chain, home):
    def prefer(scheme):
        write("scratch", f"[org/gnome/desktop/interface]\ncolor-scheme='{scheme}'\n")
        Path("scratch").replace(settings)

    def wait_for_colors(canvas, card):
        def colors():
            screen = editor.desktop.screenshot()
            (x, y, _, _), (left, top, _, height) = editor.box("Canvas"), editor.box("Thumbnail of paint")
            ground = np.median(np.asarray(screen.crop((x, y, x + 40, y + 40))), axis=(0, 1))
            return tuple(ground), screen.getpixel((left + 75, top + height + 9))

        editor.wait(lambda: colors() == (canvas, card), f"a canvas of {canvas}")

    settings = Path(home["XDG_CONFIG_HOME"], "glib-2.0/settings/keyfile")
    settings.parent.mkdir(parents=True)
    prefer("prefer-dark")
    editor = edit("a.flow", **home, GSETTINGS_BACKEND="keyfile", ADW_DISABLE_PORTAL="1")
    dark = (30, 30, 33), (54, 54, 59)
    wait_for_colors(*dark)
    prefer("default")
    wait_for_colors((244, 244, 246), (255, 255, 255))
    prefer("prefer-dark")
    wait_for_colors(*dark)


def test_the_inspector_changes_the_picture_and_the_file(edit, lateen):
    inputs = [
        {"NAME": "red", "TYPE": "float", "DEFAULT": 0.4, "MIN": 0, "MAX": 1},
        {"NAME": "green", "TYPE": "bool", "DEFAULT": False},
        {"NAME": "blue", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 3], "LABELS": ["none", "some"]},
        {"NAME": "odd", "TYPE": "float", "DEFAULT": 7, "MIN": 0, "MAX": 1, "LABEL": "<b>&"},
        {"NAME": "tint", "TYPE": "color", "DEFAULT": [2, 0.123456789, 0, 1]},
        {"NAME": "spot", "TYPE": "point2D", "DEFAULT": [3, -4]},
    ]
    body = "gl_FragColor = vec4(red, green ? 1.0 : 0.0, float(blue) / 5.0, 1.0);"
    write_shader("flat.fs", body, header={"INPUTS": inputs})
    write_flow("a.flow", node("flat", "./flat.fs"), node("out", "viewer", "flat"), size=[64, 36])
    editor = edit("a.flow")
    editor.click("Node flat")
    editor.wait_for_text("<b>&")
    editor.wait_for_color([102, 0, 0])
    assert editor.title() == "a.flow"

    def type_red(text):
        editor.click(editor.center("Red", "text box"))
        editor.press("ctrl+a")
        editor.type(text)
        editor.press("Return")

    type_red("0.8")
    editor.wait_for_color([204, 0, 0])
    # A toast goes away by itself, so a slow look may need another.
    editor.wait(lambda: type_red("<2") or editor.find("“<2” is not a number"), "the toast")
    editor.click(editor.center("Green", "switch"))
    editor.wait_for_color([204, 255, 0])
    editor.click(editor.center("Blue", "combo box"))
    editor.wait_for_text("some")
    editor.press("Down", "Return")
    editor.wait_for_color([204, 255, 153])
    assert editor.save("a.flow")["flat"]["params"] == {"red": 0.8, "green": True, "blue": "some"}

    x, y, width, height = editor.box("Red", "slider")
    editor.drag((x + width // 2, y + height // 2), (x + width + 20, y + height // 2))
    editor.wait_for_color([255, 255, 153])
    editor.press("ctrl+z")
    editor.wait_for_color([204, 255, 153])
    editor.click("Reset Red")
    editor.wait_for_color([102, 255, 153])
    assert editor.save("a.flow")["flat"]["params"] == {"green": True, "blue": "some"}


def test_the_viewer_plays_pauses_and_rewinds(edit):
    write_shader("time.fs", "gl_FragColor = vec4(FRAMEINDEX == 0 ? 0.0 : 1.0, fract(TIME), 0.0, 1.0);", ())
    write_flow("a.flow", node("time", "./time.fs"), size=[64, 36])
    editor = edit("a.flow")
    seen = set()
    editor.wait(lambda: seen.add(tuple(editor.picture()[0, 0])) or len(seen) > 4, "the picture to move")
    editor.click("Pause")
    editor.click("Rewind")
    editor.wait_for_color([0, 0, 0])
    editor.wait_for_text("0:00.00")
    editor.press("space")
    editor.wait(lambda: editor.picture()[0, 0, 0] == 255, "a later frame")


def test_the_viewer_keeps_pixel_aspect_and_shows_alpha(edit):
    write("wide.y4m", "YUV4MPEG2 W8 H8 F25:1 Ip A2:1 C444\nFRAME\n" + "~" * 64 + "\1" * 128)
    write_shader("hole.fs", "gl_FragColor = vec4(1.0, 0.0, 1.0, step(0.25, abs(isf_FragNormCoord.x - 0.5)));")
    write_flow("a.flow", node("wide", "file-source", path="wide.y4m"), node("hole", "./hole.fs", "wide"))
    editor = edit("a.flow")
    editor.wait(lambda: len(np.unique(editor.picture())) == 2, "the two grays of a checkerboard")
    x, y, width, height = editor.box("Picture")
    shown = np.asarray(editor.desktop.screenshot().crop((x, y, x + width, y + height)))
    rows, columns = np.nonzero((shown == [255, 0, 255]).all(axis=2))
    assert np.ptp(columns) / np.ptp(rows) == pytest.approx(2, abs=0.03)


def test_unknown_and_broken_nodes_are_shown_and_saved_unharmed(edit, chain):
    write_shader("typo.fs", "gl_FragColor = vec4(0.0, grean, 0.0, 1.0);", green=1)
    strange = {"x-note": [1, {"a": None}], "later": True}
    write_flow(
        "a.flow",
        node("paint", "file-source", path="paint.png"),
        node("typo", "./typo.fs", "paint"),
        node("out", "viewer", "typo"),
        node("future", "hologram", inputs={"left": "paint"}, keys=strange, depth=3),
        node("after", "invert", "future.beam"),
    )
    before = read_nodes("a.flow")
    editor = edit("a.flow")
    editor.wait_for_text("Problem in “typo”")
    editor.wait_for_text("typo.fs:3: ")
    editor.wait_for_text("'hologram'")
    assert editor.center("Input left of future")[0] > editor.center("Output out of paint")[0]
    assert editor.center("Output beam of future")[0] < editor.center("Input in of after")[0]
    assert editor.save("a.flow") == before

    write_shader("typo.fs", "gl_FragColor = vec4(0.0, green, 0.0, 1.0);", green=1)
    editor.press("F5")
    editor.wait_for_color([0, 255, 0])


def test_a_newcomer_swaps_the_example_to_a_clip_and_saves_elsewhere(edit, lateen):
    write("first-light.flow", (ROOT / "data/examples/first-light.flow").read_text())
    nodes = read_nodes("first-light.flow")
    source = next(name for name, each in nodes.items() if "inputs" not in each)
    write("clip.y4m", "YUV4MPEG2 W32 H18 F25:1 Ip A1:1 C444\n" + ("FRAME\n" + "~" * 32 * 18 * 3) * 3)
    Path("elsewhere").mkdir()
    editor = edit("first-light.flow")
    editor.press("space")
    editor.click(f"Node {source}")
    editor.press("r")
    editor.search("video or")
    editor.choose("Choose a Video or Picture", "clip.y4m")
    editor.wait_for_text("32 × 18")
    editor.wait_for_title("• first-light.flow")
    editor.press("ctrl+shift+s")
    editor.choose("Save Flow", "elsewhere/mine.flow")
    editor.wait_for_title("mine.flow")

    saved = json.loads(Path("elsewhere/mine.flow").read_text())
    assert saved["clock"] == "clip"
    assert read_nodes("elsewhere/mine.flow")["clip"]["params"] == {"path": "../clip.y4m"}
    lateen.run("elsewhere/mine.flow -o mine.y4m")
    assert Path("mine.y4m").read_bytes().count(b"FRAME\n") == 3

    editor.press("ctrl+z")
    undone = editor.save("elsewhere/mine.flow")
    assert set(undone) == set(nodes)
    assert undone["out"]["params"]["path"] == "../" + nodes["out"]["params"]["path"]


def test_dropped_files_make_a_flow_and_closing_asks(edit, chain, desktop, lateen):
    write_shader("swap.fs", "gl_FragColor = IMG_THIS_PIXEL(inputImage).bgra;")
    editor = edit()
    editor.press("ctrl+n")

    def drop(path, target):
        script = Path(__file__).with_name("drag_source.py")
        environment = {**desktop.environment, "GSK_RENDERER": "cairo"}
        source = desktop.start(sys.executable, script, path, env=environment)
        editor.xdotool("windowmove", "--sync", editor.activate(source), 1000, 100)
        editor.drag((1100, 200), target, release=False)
        x, y = target
        # A drop counts only once the two programs have agreed on it, which takes some motion.
        wiggle = ("mousemove", x + 1, y, "mousemove", x, y)
        editor.wait(lambda: editor.xdotool(*wiggle) or Path("agreed").exists(), "the agreement")
        editor.xdotool("mouseup", 1)
        editor.wait(lambda: source.poll() == 0, "the drop")
        Path("agreed").unlink()

    drop("paint.png", editor.center("Canvas"))
    editor.wait_for_color(PAINT)
    drop("swap.fs", editor.center("Node paint"))
    editor.wait_for_color(PAINT[::-1])

    editor.activate(editor.process)
    editor.wait_for_title("• New Flow")
    editor.press("ctrl+w")
    editor.wait_for_text("Save Changes?")
    editor.wait(lambda: editor.xdotool("getactivewindow") != editor.window, "the question")
    editor.press("Return")
    editor.choose("Save Flow", "new.flow")
    assert editor.process.wait(PATIENCE) == 0
    nodes = read_nodes("new.flow")
    assert (nodes["paint"]["params"]["path"], nodes["swap"]["type"]) == ("paint.png", "./swap.fs")


def test_a_file_that_is_no_flow_is_refused_with_its_line(edit):
    write("a<&>.flow", '{"lateen": 1,\n"nodes": [}')
    editor = edit("a<&>.flow")
    editor.wait_for_text("Could Not Open the Flow")
    editor.wait_for_text("a<&>.flow:2")
