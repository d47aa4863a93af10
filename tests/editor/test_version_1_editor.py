"""The editor takes up what its first release left in a user's folders."""

import hashlib
import json
from pathlib import Path

import pytest

from desktop import read_nodes
from dialogs import has_text
from version_1 import FIXTURES, MADE_IN, unpack


def agreement(folder):
    """The name of the file which says that the camera of webcam.flow may be used."""
    return hashlib.sha256(folder + b"/webcam.flow\ncamera").hexdigest()


def test_the_draft_is_recovered_and_saved(edit, tmp_path):
    unpack("work", ".")
    unpack("client/state", tmp_path / ".state")
    editor = edit("drafted.flow")
    editor.wait_for_color([0, 153, 102])
    editor.wait_for_title("• drafted.flow")
    assert editor.save("drafted.flow")["mine"]["inputs"] == {"in": "invert"}
    editor.wait(lambda: "gl_FragColor.r = 0.0;" in Path("mine.fs").read_text(), "the shader")


@pytest.mark.slow
def test_recent_flows_and_agreements_are_kept(edit, tmp_path):
    unpack("work", ".")
    unpack("client/data", tmp_path / ".data")
    unpack("client/state/lateen/agreed", agreed := tmp_path / ".state/lateen/agreed")
    (agreed / agreement(MADE_IN)).rename(agreed / agreement(bytes(Path.cwd())))
    editor = edit()
    editor.click(editor.center("webcam.flow", "list item"))
    editor.box("Node cam")
    assert not has_text(editor, "wants to")

    editor.press("alt+Home")
    editor.wait_for_title("Lateen")
    editor.click(editor.center("look.flow", "list item"))
    editor.wait_for_title("look.flow")
    assert editor.save("look.flow") == read_nodes(FIXTURES / "work/look.flow")
    assert json.loads(Path("look.flow").read_text())["x-canvas"]["frames"][0]["text"] == "Look"
