"""Measure Lateen, and say which of its targets hold. Give the names of some parts to run only those."""

import importlib
import os
import sys
import tempfile
from pathlib import Path

PARTS = ["video", "graphs", "loops", "camera", "remote", "cluster", "signals", "jobs", "editor", "canvas"]


def main(names: list[str]) -> int:
    if unknown := set(names) - set(PARTS):
        print(f"unknown: {', '.join(unknown)}; the parts are {', '.join(PARTS)}", file=sys.stderr)
        return 2
    lateen = Path(os.environ["LATEEN_BUILD"]).resolve() / "app/lateen"
    met = True
    for name in names or PARTS:
        with tempfile.TemporaryDirectory(prefix="lateen-bench-") as work:
            met &= importlib.import_module(name).run(lateen, Path(work))
        print(flush=True)
    print("Every target was met." if met else "Some targets were MISSED.")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
