#!/usr/bin/env python3
"""Run by `meson install`: makes the installed manual's links lead to what is installed.

A link to a file that is only in the source becomes its words.

usage: relink.py DATADIR"""

import os
import re
import sys
from pathlib import Path

# Where a folder of the source is, under DATADIR.
PLACES = {"docs": "doc/lateen", "data": "lateen", "shaders": "lateen/shaders"}


def relink(page: Path, share: Path) -> None:
    source = "docs" / page.parent.relative_to(share / PLACES["docs"])

    def replace(link: re.Match[str]) -> str:
        top, *rest = Path(os.path.normpath(source / link["path"])).parts
        # The second is a link that an earlier run has changed.
        if top in ("docs", ".."):
            return link[0]
        if top in PLACES and (target := share.joinpath(PLACES[top], *rest)).exists():
            return f"{link['words']}({os.path.relpath(target, page.parent)})"
        return link["words"].strip("![]")

    text = page.read_text(encoding="utf-8")
    page.write_text(re.sub(r"(?P<words>!?\[[^]]*\])\((?P<path>\.\./[^)]*)\)", replace, text), encoding="utf-8")


def main(datadir: str) -> None:
    share = Path(os.environ["MESON_INSTALL_DESTDIR_PREFIX"]) / datadir
    for page in (share / PLACES["docs"]).rglob("*.md"):
        relink(page, share)


if __name__ == "__main__":
    main(sys.argv[1])
