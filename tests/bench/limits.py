"""How long the refusal of each input that is past a limit takes, with memory capped at 1 GB."""

import contextlib
import os
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

from measure import verdict

sys.path.append(str(Path(__file__).parent.parent))
from excesses import EXCESSES, Excess, cap_memory  # noqa: E402
from servers import Server, home_of  # noqa: E402


def time_refusal(excess: Excess, far: bool, url: str, work: Path) -> float:
    with tempfile.TemporaryDirectory(dir=work) as folder, contextlib.chdir(folder):
        with excess.prepare(far) as provoke:
            started = time.perf_counter()
            refusal = provoke(url)
            seconds = time.perf_counter() - started
    assert excess.words in refusal, f"{excess.name}: {refusal[:2000]}"
    return seconds


def run(lateen: Path, work: Path) -> bool:
    print(f"Refusals of {len(EXCESSES)} inputs, just past their limit and far past it, in 1 GB of memory")
    met = True
    server = Server(work / "server", "--memory", "900M", preexec_fn=cap_memory)
    with server, mock.patch.dict(os.environ, home_of(work / "client")):
        for excess in EXCESSES:
            just, far = (time_refusal(excess, far, server.url, work) for far in (False, True))
            met &= verdict(excess.name, f"{just:.2f}, {far:.2f} s", "< 1 s", max(just, far) < 1)
    return met
