"""The folders use each other, and other libraries, only as the table in docs/architecture.md says."""

import re
from pathlib import Path

from support import ROOT

# The table's name for each library that only some folders may use, by the start of its headers' paths.
LIBRARIES = {
    "gtk/": "GTK", "gdk/": "GTK", "adwaita": "libadwaita", "gtksourceview/": "GtkSourceView",
    "libav": "FFmpeg", "libsw": "FFmpeg", "gst/": "GStreamer", "pipewire/": "libpipewire", "tiff": "LibTIFF",
    "lcms": "lcms2", "segyio/": "segyio", "gnutls/": "GnuTLS", "zstd": "zstd", "seccomp": "libseccomp",
    "epoxy/": "libepoxy",
}
SOURCES = [path.relative_to(ROOT) for top in ("engine", "ui", "app") for path in (ROOT / top).rglob("*.[ch]")]


def read_table():
    """What each folder uses directly, by the last part of its name."""
    section = (ROOT / "docs/architecture.md").read_text().split("## Folders")[1].split("\n## ")[0]
    rows = re.findall(r"^\| `([\w/]+)` \|.*\|(.*)\|$", section, re.M)
    return {Path(folder).name: {name.strip() for name in uses.split(",")} for folder, uses in rows}


def below(table, folder):
    """A folder may also use the folders that those in its row use."""
    if "all" in table[folder]:
        return set(table)
    return {folder}.union(*(below(table, other) for other in table[folder] & set(table)))


def trespasses(table):
    homes = {path.name: path.parent.name for path in SOURCES if path.suffix == ".h"}
    for path in SOURCES:
        folder = path.parent.name
        for header in re.findall(r'^#include ["<](.*)[">]', (ROOT / path).read_text(), re.M):
            home = homes.get(header, folder)
            library = next((name for start, name in LIBRARIES.items() if header.startswith(start)), None)
            private = home != folder and header.endswith("-private.h")
            if private or home not in below(table, folder) or library and library not in table[folder]:
                yield f"{path} includes {header}"


def test_every_include_follows_the_table():
    table = read_table()
    assert {path.parent.name for path in SOURCES} <= set(table)
    assert not list(trespasses(table))


def test_a_missing_permission_is_noticed():
    table = read_table()
    found = list(trespasses({**table, "gl": {"model"}}))
    assert any(line.endswith("ltn-plan.h") for line in found) and any("epoxy/" in line for line in found)
