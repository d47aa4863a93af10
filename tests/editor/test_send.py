"""Rendering, exporting, and servers, from the editor."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from dialogs import PAINT, add_server, close, dialog, go_to_body, has_text, write_chain
from servers import Server
from support import node, write, write_flow


def pixels(path):
    return np.asarray(Image.open(path).convert("RGB"), int)


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / ".server") as server:
        yield server


def test_a_render_and_an_export_have_the_code_as_it_is_edited(edit, lateen):
    write_chain()
    editor = edit("a.flow")
    go_to_body(editor)
    editor.type(" gl_FragColor.r = 0.0;")
    editor.press("ctrl+r")
    render = dialog(editor, "Render")
    render.wait_for_text("/work/out.png")
    render.click("Start Render")
    render.wait_for_text("Rendered 1 frame")
    assert (pixels("out.png") == [0, *PAINT[1:]]).all()
    close(editor, render)

    Path("sent").mkdir()
    editor.press("ctrl+shift+e")
    editor.choose("Export Flow", "sent/b.flow")
    editor.wait(Path("sent/b.flow").exists, "the export")
    Path("mine.fs").unlink()
    lateen.run("sent/b.flow -i paint.png -o again.png")
    assert np.array_equal(pixels("again.png"), pixels("out.png"))


def answer_closing(render, key):
    def is_asked():
        return render.xdotool("getactivewindow") not in ("", render.window)

    render.desktop.ask_to_close(render.window)
    render.wait_for_text("Stop Rendering?")
    render.wait(is_asked, "the question")
    render.press(key)


@pytest.mark.slow
def test_a_canceled_render_leaves_nothing_and_a_failed_one_says_why(edit, lateen):
    write_flow("a.flow", node("flat", "solid"), size=[16, 16])
    Path("films").mkdir()
    editor = edit("a.flow")
    editor.press("ctrl+r")
    render = dialog(editor, "Render")
    render.click("Choose the File of out")
    render.choose("Choose Where to Render", "films/long.y4m")
    render = dialog(editor, "Render")
    x, y, _, height = render.box("Number of Frames", "spin button")
    render.click((x + 20, y + height // 2))
    render.press("ctrl+a")
    render.type("900000000")
    render.click("Start Render")
    render.wait_for_text(" of 900000000")
    answer_closing(render, "alt+k")
    render.wait_for_title("Render")
    render.press("Return")
    render.box("Start Render")
    render.wait(lambda: not list(Path("films").iterdir()), "the part to be removed")

    Path("films").rmdir()
    write("films", "")
    render.click("Start Render")
    render.wait_for_text("Could Not Render")
    render.wait_for_text("long.y4m: ")

    Path("films").unlink()
    Path("films").mkdir()
    render.press("Return")
    render.click("Start Render")
    render.wait(lambda: list(Path("films").iterdir()), "a part")
    answer_closing(render, "alt+s")
    editor.wait(lambda: not editor.desktop.geometry(render.window), "the dialog to close")
    editor.wait(lambda: not list(Path("films").iterdir()), "the part to be removed")


def test_the_preview_moves_to_a_server_and_back(edit, lateen, home, server):
    write_chain()
    editor = edit("a.flow", **home)
    editor.wait_for_color(PAINT)
    servers = add_server(editor, server.url)
    servers.wait_for_text(" · OpenGL ")
    servers.wait_for_text(" cores · 0 running")
    assert not has_text(editor, server.token)
    close(editor, servers)

    editor.press("ctrl+shift+r")
    editor.wait_for_text("Run the Preview On")
    editor.press("Down", "Return")
    editor.wait(server.workers, "a worker on the server")
    go_to_body(editor)
    editor.type(" gl_FragColor.r = 0.0;")
    editor.wait_for_color([0, *PAINT[1:]])

    editor.press("ctrl+shift+r")
    editor.wait_for_text("Run the Preview On")
    editor.press("Home", "Return")
    editor.wait(lambda: not server.workers(), "the server to be let go")
    server.stop()
    editor.press("ctrl+z")
    editor.wait_for_color(PAINT)
    assert server.token not in editor.log.read_text()


def test_a_job_is_sent_and_fetched(edit, lateen, home, server):
    write_chain()
    lateen.call(f"servers add big {server.url}", **home)
    editor = edit("a.flow", **home)
    editor.press("ctrl+r")
    render = dialog(editor, "Render")
    render.click("Render On")
    render.wait_for_text("big")
    render.press("Down", "Return")
    render.wait_for_text("Send as a Job")
    render.press("alt+j", "alt+s")
    jobs = dialog(editor, "Servers")
    jobs.wait_for_text("Ready on big")
    assert not Path("out.png").exists()
    jobs.click("Fetch out.png")
    jobs.wait_for_text("Saved as ")
    assert (pixels("out.png") == PAINT).all()
