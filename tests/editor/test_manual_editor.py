"""Runs the commands of the README and the docs that open the editor."""

import shutil
from pathlib import Path

import pytest

from manual import programs, scripts, words
from support import ROOT

COMMANDS = {line for block in scripts().values() for line in block if programs(line) == ["lateen-editor"]}


@pytest.mark.slow
@pytest.mark.parametrize("command", sorted(COMMANDS))
def test_the_editor_opens_what_the_manual_names(edit, command):
    shutil.copytree(ROOT / "data/examples", "data/examples")
    arguments = words(command)[1:]
    edit(*arguments).wait_for_title(Path(arguments[0]).name if arguments else "Lateen")
    assert all(Path(argument).exists() for argument in arguments)
