"""Measure Lateen, and say which of its targets hold. Give the names of some parts to run only those.

`soak [MINUTES]` runs the soak, which takes half an hour and so is not among the parts.
"""

import importlib
import os
import sys
import tempfile
from pathlib import Path

PARTS = [
    "video", "filters", "still", "transcode", "start", "growth", "graphs", "gpu", "loops",
]
PARTS += ["camera", "remote", "cluster", "signals", "jobs", "editor", "canvas", "limits"]


def main(names: list[str]) -> int:
    options = []
    if names[:1] == ["soak"] and "".join(names[1:]).isdecimal():
        names, options = names[:1], [int(names[1])]
    if unknown := set(names) - {*PARTS, "soak"}:
        print(f"unknown: {', '.join(unknown)}; the parts are {', '.join(PARTS)} and soak", file=sys.stderr)
        return 2
    lateen = Path(os.environ["LATEEN_BUILD"]).resolve() / "app/lateen"
    met = True
    for name in names or PARTS:
        with tempfile.TemporaryDirectory(prefix="lateen-bench-") as work:
            met &= importlib.import_module(name).run(lateen, Path(work), *options)
        print(flush=True)
    print("Every target was met." if met else "Some targets were MISSED.")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
