#!/usr/bin/env python3
"""Compile the files that match a pattern into a GResource, so that no unit is registered by hand.

usage: embed.py GLIB-COMPILE-RESOURCES OUTPUT.c NAME FOLDER PATTERN

They lie under /lateen/NAME, once ltn_NAME_register_resource() is called.
The output is left alone when nothing changed, so that nothing is linked again.
"""

import subprocess
import sys
from pathlib import Path
from xml.sax.saxutils import escape


def main(compiler: str, output: Path, title: str, root: Path, pattern: str) -> None:
    names = sorted(path.relative_to(root).as_posix() for path in root.glob(pattern) if path.is_file())
    files = "".join(f"<file>{escape(name)}</file>" for name in names)
    listing, fresh = output.with_suffix(".xml"), output.with_suffix(".new.c")
    listing.write_text(f'<gresources><gresource prefix="/lateen/{title}">{files}</gresource></gresources>')
    options = ["--generate-source", "--manual-register", f"--c-name=ltn_{title}", f"--sourcedir={root}"]
    subprocess.run([compiler, *options, f"--target={fresh}", listing], check=True)
    if not output.exists() or output.read_bytes() != fresh.read_bytes():
        fresh.replace(output)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3], Path(sys.argv[4]), sys.argv[5])
