"""Time a command, and report against a target."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def measure(command: Sequence[str | Path], stdin: IO[bytes] | None = None, **environment: str) -> Cost:
    """Wall time from start to exit, and peak resident memory.

    GNU time starts the command, since a child of this process would count this one's memory as its own.
    """
    with tempfile.NamedTemporaryFile("r") as peak:
        started = time.perf_counter()
        subprocess.run(
            ["/usr/bin/time", "-f", "%M", "-o", peak.name, *command],
            stdin=stdin or subprocess.DEVNULL,
            env={**os.environ, **environment},
            check=True,
        )
        return Cost(time.perf_counter() - started, int(peak.read()) * 1024 / 1e6)


def small_build(lateen: Path, wanted: Callable[[Path], list[Path]]) -> Path:
    """The folder of a build with no optional feature, inside that of `lateen`, with the `wanted` files made."""
    build = lateen.parent.parent / "small"
    if not (build / "build.ninja").exists():
        setup = ["meson", "setup", build, ROOT, "--auto-features=disabled", "-Ddebug=false"]
        subprocess.run(setup, check=True, stdout=subprocess.DEVNULL)
    ninja = ["ninja", "--quiet", "-C", build]
    subprocess.run([*ninja, "build.ninja"], check=True, stdout=subprocess.DEVNULL)
    subprocess.run([*ninja, *(path.relative_to(build) for path in wanted(build))], check=True)
    return build


def verdict(what: str, figure: str, target: str, met: bool) -> bool:
    print(f"  {what:<44}{figure:>16}   target {target:<12} {'met' if met else 'MISSED'}", flush=True)
    return met
