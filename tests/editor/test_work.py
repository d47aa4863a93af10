"""Work is not lost, and a flow from someone else does nothing unasked."""

import json
import shutil
import socket
from pathlib import Path

import pytest

from desktop import read_nodes
from dialogs import PAINT, dialog, go_to_body, has_text, write_chain
from support import PATIENCE, ROOT, node, write, write_flow, write_shader


def drafts():
    return sorted(Path("../.state/lateen/drafts").glob("*.json"))


def wait_for_draft(editor, part):
    editor.wait(lambda: any(part in path.read_text() for path in drafts()), "the draft")


def test_a_killed_editor_s_work_comes_back_and_is_not_taken_from_a_living_one(edit, lateen):
    write_chain()
    files = {name: Path(name).read_text() for name in ("a.flow", "mine.fs")}
    first = edit("a.flow")
    first.click("Node paint")
    first.press("Tab")
    first.search("invert")
    go_to_body(first)
    first.type(" gl_FragColor.r = 0.0;")
    changed = [0, *(255 - PAINT[1:])]
    first.wait_for_color(changed)
    wait_for_draft(first, "r = 0.0;")

    second = edit("a.flow")
    second.wait_for_title("a.flow")
    second.stop()
    first.stop()
    assert len(drafts()) == 1 and files == {name: Path(name).read_text() for name in files}

    third = edit("a.flow")
    third.wait_for_color(changed)
    third.wait_for_title("• a.flow")
    assert "invert" in third.save("a.flow")
    third.wait(lambda: not drafts(), "the draft to go")
    assert "r = 0.0;" in Path("mine.fs").read_text()


def test_a_draft_of_version_1_is_offered_and_a_later_one_is_left_alone(edit, lateen):
    flow = {"lateen": 1, "size": [64, 36], "nodes": [node("flat", "solid", color=[0.2, 0.4, 0.6, 1])]}
    draft = {"lateen-draft": 1, "time": 1700000000, "flow": json.dumps(flow), "shaders": {}, "agreed": {}}
    write("../.state/lateen/drafts/old.json", json.dumps(draft))
    write("../.state/lateen/drafts/new.json", json.dumps({**draft, "lateen-draft": 2}))
    write("../.state/lateen/drafts/torn.json", "{")
    editor = edit()
    editor.click("Recover New Flow")
    editor.wait_for_color([51, 102, 153])
    editor.press("ctrl+w")
    editor.wait_for_text("Save Changes?")
    editor.wait(lambda: editor.xdotool("getactivewindow") != editor.window, "the question")
    editor.desktop.run("xdotool", "key", "alt+d")
    assert editor.process.wait(PATIENCE) == 0
    assert [path.name for path in drafts()] == ["new.json", "torn.json"]


def test_what_is_missing_is_listed_saved_and_relinked(edit, lateen):
    write_chain()
    flow = json.loads(Path("a.flow").read_text())
    write_flow("a.flow", *flow["nodes"], node("future", "hologram", "paint", depth=3))
    before = read_nodes("a.flow")
    Path("moved").mkdir()
    for name in ("paint.png", "mine.fs"):
        shutil.move(name, "moved")
    editor = edit("a.flow")
    editor.wait_for_text("3 files or units are missing")
    assert editor.save("a.flow") == before

    editor.click("Relink…")
    missing = dialog(editor, "Missing Files")
    missing.box("Locate hologram")
    missing.click("Locate paint.png")
    missing.choose("Choose a Video or Picture", "moved/paint.png")
    editor.wait_for_text("1 file or unit is missing")
    dialog(editor, "Missing Files").press("Escape")
    editor.wait_for_title("• a.flow")
    editor.wait_for_color(PAINT)
    before["paint"]["params"]["path"], before["mine"]["type"] = "moved/paint.png", "moved/mine.fs"
    assert editor.save("a.flow") == before


@pytest.mark.slow
def test_save_as_keeps_the_includes_of_code_in_the_flow(edit, lateen):
    write("lib/red.glsl", "#define RED vec4(1, 0, 0, 1)\n")
    source = '#include "lib/red.glsl"\nvoid main() { gl_FragColor = RED; }\n'
    write_flow("a.flow", {"id": "red", "source": source}, node("out", "file-sink", "red"), size=[8, 8])
    Path("elsewhere").mkdir()
    editor = edit("a.flow")
    editor.press("ctrl+shift+s")
    editor.choose("Save Flow", "elsewhere/b.flow")
    editor.wait_for_title("b.flow")
    lateen.run("elsewhere/b.flow -o red.png")

    editor.press("alt+Home")
    editor.wait_for_title("Lateen")
    editor.click(editor.center("b.flow", "list item"))
    editor.wait_for_color([255, 0, 0])


@pytest.fixture
def listener():
    """A port of this test's own, which takes no connection until it is asked for one."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


def was_called(listener):
    try:
        listener.accept()[0].close()
    except BlockingIOError:
        return False
    return True


def test_a_stranger_s_flow_opens_no_url_and_writes_no_file_until_it_is_allowed(edit, lateen, listener):
    url = f"http://user:secret@127.0.0.1:{listener.getsockname()[1]}/clip.ts"
    write("list.m3u8", f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n")
    write_flow("inner.flow", node("far", "file-source", path=url), node("out", "output", "far"))
    write_shader("flat.fs", "gl_FragColor = vec4(0.2, 0.4, 0.6, 1.0) + 1e-6 * IMG_THIS_PIXEL(inputImage);")
    write_flow(
        "a.flow",
        node("inner", "./inner.flow"),
        node("flat", "./flat.fs", "inner"),
        node("out", "file-sink", "flat", path="out.png"),
        node("list", "file-source", path="list.m3u8"),
        size=[64, 36],
    )
    editor = edit("a.flow")
    editor.wait_for_text("wants to open http://127.0.0.1.")
    editor.wait_for_color([51, 102, 153])
    editor.click("Node list", times=2)
    editor.wait_for_text("list.m3u8: ")
    editor.press("shift+v")
    editor.wait_for_color([51, 102, 153])
    assert not was_called(listener) and not Path("out.png").exists()

    editor.click("Allow")
    editor.wait(lambda: was_called(listener), "the connection")
    editor.stop()
    assert not any("secret" in path.read_text() + path.name for path in Path("../.state").rglob("agreed/*"))

    shutil.copy("a.flow", "copy.flow")
    for name, asks in (("a.flow", False), ("copy.flow", True)):
        editor = edit(name)
        editor.box("Node inner")
        assert has_text(editor, "wants to open") == asks
        editor.stop()


@pytest.mark.slow
def test_a_camera_that_the_user_adds_needs_no_agreement(edit, pipewire):
    pipewire.plug("cam", layout="RGB", color=[200, 40, 30], rate=10)
    editor = edit(**{key: value for key, value in pipewire.variables.items() if "DBUS" not in key})
    editor.press("ctrl+n", "Tab")
    editor.search("camera")
    editor.wait(lambda: abs(editor.picture()[60:] - [200, 40, 30]).max() <= 3, "the camera")
    assert not has_text(editor, "wants to open")


@pytest.mark.slow
def test_every_example_of_the_welcome_page_plays(edit):
    editor = edit()
    titles = ["First Light", "Film Look", "Green Screen", "Old Television", "Rain on Water", "Hide a Region"]
    for title in (*titles, "Motion Highlight"):
        editor.click(editor.center(title, "button"))
        editor.wait_for_title(title)
        editor.wait(lambda: editor.picture().std() > 3 and not has_text(editor, "Problem"), title)
        editor.press("alt+Home")
        editor.wait_for_title("Lateen")


def test_every_file_with_strings_is_listed_for_gettext():
    marks = (" _(", "(_(", "N_(", "ngettext(", "translatable=")
    files = [path for kind in ("c", "ui") for path in (ROOT / "ui").glob(f"*.{kind}")]
    wanted = {f"ui/{path.name}" for path in files if any(mark in path.read_text() for mark in marks)}
    listed = {name for name in (ROOT / "po/POTFILES").read_text().split() if name.startswith("ui/")}
    assert wanted <= listed <= {f"ui/{path.name}" for path in files}
