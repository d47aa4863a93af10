#!/usr/bin/env python3
"""Take the screenshots of docs/editor.md, of the real editor on a private display. `./dev docs` runs this."""

import os
import shutil
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from typing import Any

from PIL import Image

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
sys.path[:0] = [str(ROOT / "tests"), str(ROOT / "tests/editor")]
desktop, dialogs, servers, support = map(import_module, ("desktop", "dialogs", "servers", "support"))

# Without a compositor, GTK draws a border in place of a shadow.
BORDER = 5


def capture(window: Any, path: Path, scale: float = 1, pause: float = 1) -> None:
    window.xdotool("mousemove", 0, 0)
    time.sleep(pause)
    x, y, width, height = window.desktop.geometry(window.window)
    inside = (x + BORDER, y + BORDER, x + width - BORDER, y + height - BORDER)
    picture = window.desktop.screenshot().crop(inside)
    picture = picture.convert("RGB").resize([round(side * scale) for side in picture.size], Image.LANCZOS)
    picture.save(path, optimize=True, quality=88)


def start(screen: Any, home: Path, style: str, *arguments: str) -> Any:
    editor = desktop.Editor(screen, home / "log")
    editor.start(*arguments, HOME=str(home), ADW_DEBUG_COLOR_SCHEME=f"prefer-{style}")
    return editor


def take_main(editor: Any) -> None:
    editor.click("Node mirrors")
    editor.wait(lambda: editor.picture().std() > 10, "the picture")
    time.sleep(3)
    # Thumbnails yield to a picture that plays.
    editor.press("space")
    capture(editor, HERE.parent / "screenshot.png", pause=12)


def take_dialogs(editor: Any, url: str) -> None:
    editor.press("ctrl+r")
    render = dialogs.dialog(editor, "Render")
    capture(render, HERE / "render.png")
    dialogs.close(editor, render)
    window = dialogs.add_server(editor, url, "studio")
    window.wait_for_text(" · OpenGL ")
    capture(window, HERE / "servers.png")


def take_code(editor: Any) -> None:
    editor.click("Node boat")
    editor.press("space", "ctrl+shift+n", "ctrl+f")
    editor.type("gbr")
    editor.press("Escape")
    editor.type("bgr")
    editor.press("End", "Return")
    time.sleep(5)
    editor.type("color *= 1.0 + amont;")
    editor.wait_for_text("'amont'")
    capture(editor, HERE / "code.png", pause=3)


def write_boat() -> None:
    shutil.copy(ROOT / "data/examples/scene/scene.fs", ".")
    nodes = support.node("boat", "./scene.fs"), support.node("out", "file-sink", "boat", path="boat.mp4")
    support.write_flow("boat.flow", *nodes, size=[640, 360])


def main(home: Path) -> None:
    (home / "Videos").mkdir()
    (home / "desktop").mkdir()
    os.chdir(home / "Videos")
    shutil.copy(ROOT / "data/examples/first-light.flow", ".")
    screen = desktop.Desktop(home / "desktop", "1360x900")
    try:
        editor = start(screen, home, "dark", "first-light.flow")
        take_main(editor)
        editor.stop()
        with servers.Server(home / "server") as server:
            editor = start(screen, home, "light", "first-light.flow")
            take_dialogs(editor, server.url)
            editor.stop()
        editor = start(screen, home, "light")
        capture(editor, HERE / "welcome.jpg", 0.7)
        editor.stop()
        write_boat()
        take_code(start(screen, home, "light", "boat.flow"))
    finally:
        screen.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
