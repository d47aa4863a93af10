"""The canvas's gestures and keys, judged by the saved file, the screen and a render."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
from PIL import Image

from dialogs import dialog
from support import node, write_flow, write_shader
from test_editor import NEGATIVE, PAINT, at, pixels, wires


def write_chain(*filters, **keys):
    """a.flow: a flat picture that goes through `filters` to a sink."""
    Image.new("RGB", (64, 36), tuple(PAINT)).save("paint.png")
    nodes = [node("paint", "file-source", path="paint.png"), *filters, node("out", "file-sink", path="out.png")]
    for index, each in enumerate(nodes):
        each.update(at(200 * index), inputs={"in": nodes[index - 1]["id"]} if index else {})
    write_flow("a.flow", *nodes, **keys)


def memos(editor):
    editor.save("a.flow")
    return json.loads(Path("a.flow").read_text()).get("x-canvas")


def test_a_green_screen_flow_goes_from_nothing_to_a_rendered_file(edit):
    Path("clip").mkdir()
    frames = np.full((3, 36, 64, 3), (0, 178, 64), np.uint8)
    for index, frame in enumerate(frames):
        frame[8:28, 4 + 4 * index:14 + 4 * index] = (200, 40, 90)
        Image.fromarray(frame).save(f"clip/{index}.png")
    subprocess.run("ffmpeg -v error -r 5 -i clip/%d.png -c:v ffv1 actor.mkv".split(), check=True)
    Image.new("RGB", (64, 36), (30, 60, 220)).save("sky.png")
    editor = edit()
    editor.press("ctrl+n")
    x, y = editor.center("Canvas")
    editor.click((x - 300, y), times=2)
    editor.search("video")
    editor.choose("Choose a Video or Picture", "actor.mkv")
    editor.box("Node actor")
    editor.activate(editor.process)
    editor.press("Tab")
    editor.search("green screen")

    x, y = editor.center("Output out of chroma-key")
    editor.drag((x, y), (x + 260, y))
    editor.search("over")
    editor.drag("Input in of over", "Input layer of over")
    x, y = editor.center("Input in of over")
    editor.drag((x, y), (x - 50, y))
    editor.search("video")
    editor.choose("Choose a Video or Picture", "sky.png")
    editor.box("Node sky")
    editor.activate(editor.process)
    editor.click("Show over")
    editor.wait_for_color([30, 60, 220])

    editor.press("t", "ctrl+r")
    render = dialog(editor, "Render")
    render.click("Choose the File of out")
    render.choose("Choose Where to Render", "shot%d.png")
    render = dialog(editor, "Render")
    render.click("Start Render")
    render.wait_for_text("Rendered 3 frames")
    shots = [pixels(path) for path in sorted(Path().glob("shot?.png"))]
    assert np.abs(shots - np.where(frames[..., :1] > 0, frames, (30, 60, 220))).max() <= 2


def test_cards_show_pictures_sizes_costs_fusion_and_errors(edit):
    write_shader("typo.fs", "gl_FragColor = grean;")
    write_chain(node("negative", "invert"), node("again", "invert"))
    editor = edit("a.flow")

    def wait_for_thumbnail(name, rgb):
        editor.wait(lambda: np.abs(editor.picture(f"Thumbnail of {name}", 20) - rgb).max() <= 2, name)

    for name, rgb in {"paint": PAINT, "negative": NEGATIVE, "again": PAINT}.items():
        wait_for_thumbnail(name, rgb)
    facts = re.compile(r"64 × 36, [\d.]+ ms")
    editor.wait(lambda: facts.fullmatch(editor.description("Thumbnail of again")), "the cost")
    editor.press("u")
    for name in ("negative", "again"):
        editor.wait(lambda: editor.description(f"Node {name}").endswith("Fused pass 1"), "the fused pass")
    editor.press("Right", "Right", "b")
    wait_for_thumbnail("again", NEGATIVE)

    editor.press("Tab")
    editor.search("shader or flow")
    editor.choose("Choose a Shader or Flow", "typo.fs")
    editor.wait(lambda: any("typo.fs:3: " in name for _, name in editor.walk(editor.canvas)), "the error")


def test_a_flow_is_built_and_rewired_without_the_pointer(edit):
    write_chain()
    editor = edit("a.flow")
    editor.press("Right", "Tab")
    editor.search("invrt")
    editor.wait_for_color(NEGATIVE)
    editor.press("F2")
    editor.search("paint", "Node Name")
    editor.wait_for_text("Another node is called “paint”")
    editor.press("ctrl+a")
    editor.search("negative", "Node Name")
    assert editor.description("Canvas") == "Selected: negative"

    editor.press("ctrl+d", "shift+w")
    editor.search("paint", "Search the wires")
    editor.press("w")
    editor.search("out", "Search the inputs")
    editor.press("slash")
    editor.search("negative", "Search the nodes")
    editor.press("w")
    editor.search("neg2", "Search the inputs")
    nodes = editor.save("a.flow")
    chain = {"negative": {"in": "paint"}, "negative-2": {"in": "negative"}, "out": {"in": "negative-2"}}
    assert wires(nodes) == chain
    editor.wait_for_color(PAINT)

    def close_the_loop():
        editor.press("w")
        editor.search("negative", "Search the inputs")
        return editor.find("“negative” would feed itself: a loop needs a delay node")

    editor.press("Down")
    # A toast goes away by itself, so a slow look may need another.
    editor.wait(close_the_loop, "the toast")
    editor.press("alt+Right")
    moved = editor.save("a.flow")["negative-2"]["position"]
    assert np.subtract(moved, nodes["negative-2"]["position"]).tolist() == [24, 0]

    editor.press("shift+x", "t")
    nodes = editor.save("a.flow")
    assert wires(nodes) == {"negative": {"in": "paint"}, "out": {"in": "negative"}}
    assert [nodes[name]["position"] for name in ("paint", "negative", "out")] == [[0, 0], [188, 0], [376, 0]]


def test_a_stroke_cuts_wires_and_a_frame_carries_its_nodes(edit):
    write_chain(node("one", "invert"), node("two", "invert"))
    editor = edit("a.flow")
    (left, y), (right, _) = editor.center("Output out of paint"), editor.center("Input in of two")
    editor.drag((left + 25, y - 30), (left + 25, y + 30), button=3, release=False)
    editor.xdotool("mousemove", right - 25, y + 30, "mousemove", right - 25, y - 30, "mouseup", 3)
    assert wires(editor.save("a.flow")) == {"out": {"in": "two"}}
    editor.press("ctrl+z")
    before = editor.save("a.flow")
    assert len(wires(before)) == 3

    editor.click("Node one")
    editor.press("shift+Right", "ctrl+j")
    editor.search("<b>Both", "Frame Label")
    frame = {"text": "<b>Both", "position": [184, -34], "size": [376, 184]}
    assert memos(editor) == {"frames": [frame]}
    x, y, _, _ = editor.box("Node one")
    editor.drag((x + 200, y - 18), (x + 210, y - 3))
    assert memos(editor)["frames"][0]["position"] == [194, -19]
    places = {name: each["position"] for name, each in editor.save("a.flow").items()}
    assert places == {"paint": [0, 0], "one": [210, 15], "two": [410, 15], "out": [600, 0]}
    editor.press("ctrl+z")
    assert editor.save("a.flow") == before
    editor.drag((x + 357, y + 147), (x + 367, y + 157))
    assert memos(editor) == {"frames": [{**frame, "size": [386, 194]}]}

    editor.press("Delete", "n")
    editor.search("Mind the gap", "Note Text")
    editor.click("Note Mind the gap", times=2)
    editor.search("Done", "Note Text")
    texts = {kind: [each["text"] for each in some] for kind, some in memos(editor).items()}
    assert texts == {"notes": ["Done"]}
    assert editor.save("a.flow") == before

    # A wire that is held past the edge pulls the view along, until the node that it came from is gone.
    x, y, width, _ = editor.box("Canvas")
    editor.drag("Output out of paint", (x + width + 60, y + 60), release=False)
    editor.wait(lambda: not editor.find("Node paint"), "the view to follow")
    editor.press("Escape")
    editor.xdotool("mouseup", 1)
    assert editor.save("a.flow") == before


def test_drags_outlast_a_reload(edit):
    write_chain(node("one", "invert"))
    editor = edit("a.flow")

    def drag_with_reloads(start, end, button=1):
        editor.xdotool("mousemove", *start, "mousedown", button, "key", "F5")
        editor.xdotool("mousemove", *end, "key", "F5", "mouseup", button)
        return editor.save("a.flow")

    x, y = editor.center("Node one")
    assert drag_with_reloads((x, y), (x + 10, y + 20))["one"]["position"] == [210, 20]
    nodes = drag_with_reloads(editor.center("Output out of paint"), editor.center("Input in of out"))
    assert wires(nodes) == {"one": {"in": "paint"}, "out": {"in": "paint"}}
    x, y = editor.center("Output out of paint")
    assert wires(drag_with_reloads((x + 30, y - 30), (x + 30, y + 50), button=3)) == {}


def paste(editor, text, kind):
    """From another program, beside the node "negative"."""
    clipboard = ("xclip", "-selection", "clipboard", "-t", kind)
    Path("clipboard").write_bytes(text.encode())
    editor.desktop.start(*clipboard, "-quiet", "clipboard")
    # The editor asks what is offered once it hears of it, and a later question is answered later.
    for key in ("Escape", "slash"):
        editor.wait(lambda: editor.desktop.run(*clipboard, "-o") == text.encode(), "the clipboard")
        editor.press(key)
    editor.search("negative", "Search the nodes")
    editor.press("ctrl+v")


def test_nodes_shader_text_and_files_are_pasted(edit, desktop):
    write_chain(node("negative", "invert"))
    editor = edit("a.flow")
    editor.press("Right", "shift+Right", "ctrl+c")
    copied = json.loads(editor.wait(lambda: desktop.run("xclip", "-o", "-selection", "clipboard"), "the copy"))
    assert [each["id"] for each in copied["nodes"]] == ["paint", "negative"]
    editor.press("ctrl+v")
    editor.box("Node negative-2")
    assert wires(editor.save("a.flow"))["negative-2"] == {"in": "paint-2"}

    code = "void mainImage(out vec4 color, in vec2 at) { color = texture(iChannel0, vec2(0.5)).bgra; }"
    paste(editor, code, "UTF8_STRING")
    editor.wait_for_color(NEGATIVE[::-1])
    assert editor.save("a.flow")["shader"]["source"] == code

    write_flow("whole.flow", node("flat", "solid"), size=[16, 16])
    paste(editor, Path("whole.flow").resolve().as_uri() + "\r\n", "text/uri-list")
    editor.wait_for_title("whole.flow")


def test_a_group_renders_alike_and_goes_into_the_library(edit, lateen, tmp_path):
    write_chain(node("negative", "invert"), node("dim", "exposure", stops=-1))
    lateen.run("a.flow -o before.png")
    editor = edit("a.flow")
    editor.press("Right", "Right", "shift+Right", "ctrl+g")
    editor.search("look", "Sub-Flow Name")
    nodes = editor.save("a.flow")
    assert nodes["look"]["type"] == "./look.flow"
    assert wires(nodes) == {"look": {"in": "paint"}, "out": {"in": "look"}}
    lateen.run("a.flow")
    assert np.array_equal(pixels("out.png"), pixels("before.png"))
    lateen.run("a.flow --set look.stops=0")
    assert np.abs(pixels("out.png") - NEGATIVE).max() <= 1

    editor.press("shift+e")
    editor.search("mine", "Name in My Library")
    assert (tmp_path / ".data/lateen/units/mine.flow").read_text() == Path("look.flow").read_text()
    editor.press("l")
    editor.wait_for_text("My Library")
    editor.search("mine", "Filter the library")
    assert editor.save("a.flow")["mine"]["type"] == "user:mine"

    editor.press("Left", "Return")
    editor.wait_for_title("look.flow")
    editor.wait_for_text("Node dim")


def test_cards_show_their_repeats_and_stages(edit):
    far = node("far", "invert", keys={"server": "lab", "repeat": {"count": 3}})
    write_chain(node("near", "invert"), far)
    editor = edit("a.flow")
    editor.wait(lambda: editor.description("Node far").endswith("Runs 3×\non lab\nStage 2"), "the badges")
    assert editor.description("Node near").endswith("Stage 1")

    def colors_above_cards():
        screen = editor.desktop.screenshot()
        corners = [editor.box(f"Node {name}")[:2] for name in ("paint", "near", "far", "out")]
        return {screen.getpixel((x + 60, y - 7)) for x, y in corners}

    editor.wait(lambda: len(colors_above_cards()) == 3, "a color for each stage")
