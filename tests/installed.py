"""An installed copy of a build."""

import json
import re
import subprocess


def install(build, folder):
    """Gives the prefix, which lies under `folder`. Its pkg-config files say so."""
    command = ["meson", "install", "-C", build, "--no-rebuild", "--quiet", "--destdir", folder]
    subprocess.run(command, check=True)
    options = json.loads((build / "meson-info/intro-buildoptions.json").read_text())
    prefix = folder / next(option["value"] for option in options if option["name"] == "prefix").lstrip("/")
    for path in prefix.rglob("*.pc"):
        path.write_text(re.sub("(?m)^prefix=.*", f"prefix={prefix}", path.read_text()))
    return prefix
