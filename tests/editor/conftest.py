"""The desktop that the editor's tests share, and the editor on it."""

import re
import shutil
from pathlib import Path

import pytest

from desktop import Desktop, Editor

# GtkTextView may finish its layout while it is painted, which moves its scrollbar too late for that frame.
LATE_SCROLLBAR = r".*Trying to snapshot GtkGizmo \S+ without a current allocation"


@pytest.fixture(scope="session")
def desktop(tmp_path_factory):
    desktop = Desktop(tmp_path_factory.mktemp("desktop"))
    yield desktop
    desktop.close()


@pytest.fixture
def home(desktop, tmp_path):
    """The variable that gives the editor settings, such as its servers, of its own."""
    shutil.copytree(Path(desktop.environment["XDG_CONFIG_HOME"], "gtk-4.0"), tmp_path / ".config/gtk-4.0")
    return {"XDG_CONFIG_HOME": str(tmp_path / ".config")}


@pytest.fixture
def edit(desktop, lateen, tmp_path):
    """Starts the editor in the test's folder. It must have nothing to complain of."""
    editors = []
    folders = {f"XDG_{kind}_HOME": str(tmp_path / f".{kind.lower()}") for kind in ("DATA", "STATE")}

    def start(*arguments, **environment):
        # On a busy machine, any frame may take longer than the preview allows by default.
        environment = {**folders, "LATEEN_PREVIEW_TIMEOUT": "60", **environment}
        editors.append(Editor(desktop, tmp_path / "editor.log"))
        editors[-1].start(*arguments, **environment)
        return editors[-1]

    yield start
    for editor in editors:
        editor.stop()
        log = re.sub(LATE_SCROLLBAR, "", editor.log.read_text())
        assert "CRITICAL **" not in log and "WARNING **" not in log, log
