"""The editor that `meson install` gives."""

import os

import pytest

from desktop import Editor
from servers import children


@pytest.mark.plain
def test_it_plays_an_example_in_the_worker_beside_it(edit, prefix, monkeypatch):
    monkeypatch.setattr(Editor, "program", prefix / "bin/lateen-editor")
    editor = edit()
    editor.click(editor.center("First Light", "button"))
    editor.wait_for_title("First Light")
    editor.wait(lambda: editor.picture().std() > 3, "the picture")

    def programs():
        return [os.path.realpath(f"/proc/{pid}/exe") for pid in children(editor.process.pid)]

    editor.wait(lambda: str(prefix / "bin/lateen") in programs(), "the installed worker")
