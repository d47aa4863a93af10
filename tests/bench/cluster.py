"""How a run grows with its servers, what they cost the client, and what neighbors cost a flow."""

import contextlib
import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from measure import verdict
from video import write_clip

sys.path.append(str(Path(__file__).resolve().parent.parent))

from servers import Server  # noqa: E402

HEAVY = """/*{"ISFVSN": "2"}*/
void main() {
  vec2 p = isf_FragNormCoord;
  for (int i = 0; i < 150; i++)
    p = vec2(sin(p.y * 3.1 + TIME), cos(p.x * 2.7 + p.y));
  gl_FragColor = vec4(p * 0.5 + 0.5, 0.5, 1.0);
}
"""
SECONDS_ON_ONE = 15
NEIGHBORS = {
    "a CPU-bound program": "while True: pass",
    "a memory-bound program": "a, b = bytearray(1 << 28), bytearray(1 << 28)\nwhile True: a[:] = b",
}
Command = Sequence[str | Path]


def seconds_of(*commands: Command) -> list[float]:
    """Starts them together, and gives the time that each reports."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    runs = [subprocess.Popen([*command, "--stats", "-"], **pipes) for command in commands]
    answers = [run.communicate() for run in runs]
    if any(run.returncode for run in runs):
        raise RuntimeError(b"".join(errors for _, errors in answers).decode())
    return [json.loads(stats)["seconds"] for stats, _ in answers]


def show(what: str, figure: str) -> None:
    print(f"  {what:<44}{figure:>16}", flush=True)


def heavy(lateen: Path, work: Path, frames: int, *urls: str) -> Command:
    options = ["--size", "480x270", "--frames", f"0:{frames}", "-o", work / "null.y4m"]
    return [lateen, "run", work / "heavy.fs", *options, *(f"--server={url}" for url in urls)]


def scaling(lateen: Path, work: Path) -> bool:
    print("Servers of one core each: a heavy shader at 480x270")
    with contextlib.ExitStack() as stack:
        cores = sorted(os.sched_getaffinity(0))
        pinned = (["taskset", "-c", str(core)] for core in (cores[0], cores[-1]))
        urls = [
            stack.enter_context(Server(work / f"core{number}", before=before, LP_NUM_THREADS="1")).url
            for number, before in enumerate(pinned)
        ]
        seconds_of(heavy(lateen, work, 4, *urls))
        (start,), (ten,) = (seconds_of(heavy(lateen, work, frames, urls[0])) for frames in (1, 11))
        frames = round(SECONDS_ON_ONE * 10 / (ten - start))
        (one,), (two,) = (seconds_of(heavy(lateen, work, frames, *urls[:count])) for count in (1, 2))
    show("asking, connecting and a first frame", f"{start:.2f} s")
    show(f"{frames} frames on one server, and on two", f"{one:.2f}, {two:.2f} s")
    return verdict("two servers against one", f"{one / two:.2f} x", ">= 1.7 x", one / two >= 1.7)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def client_cost(lateen: Path, work: Path) -> None:
    print("The client's own work: 1080p 4:2:0 from Y4M, to a server over TLS and back")
    with Server(work / "far") as server:
        costs = []
        for frames in (10, 60):
            before = children_seconds()
            options = ["--frames", f"0:{frames}", "-o", work / "null.y4m", "--server", server.url]
            seconds_of([lateen, "run", "-e", "invert", "-i", work / "in.y4m", *options])
            costs.append(children_seconds() - before)
    show("CPU time for each frame", f"{(costs[1] - costs[0]) / 50 * 1000:.1f} ms")


@contextlib.contextmanager
def beside(program: str) -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", program]) as neighbor:
        time.sleep(0.5)
        yield
        neighbor.kill()


def neighbors(lateen: Path, work: Path) -> None:
    print("Sharing one machine: 16 frames of 1080p through sobel and vignette")
    options = ["-i", work / "in.y4m", "--frames", "0:16", "-o", work / "null.y4m"]
    flow = [lateen, "run", "-e", "sobel ! vignette", *options]
    alone = min(seconds_of(flow)[0] for _ in range(3))
    show("alone", f"{alone:.2f} s")
    for name, program in NEIGHBORS.items():
        with beside(program):
            show(f"beside {name}", f"{seconds_of(flow)[0] / alone:.2f} x as long")
    for count in (2, 3, 4):
        slowed = max(seconds_of(*[flow] * count)) / alone
        show(f"{count} at once, which do {count / slowed:.2f} x the work of one", f"{slowed:.2f} x as long")


def fairness(lateen: Path, work: Path) -> None:
    print("Fair shares: one client's run beside three of another client's")
    with Server(work / "shared") as server:
        granted = server.manage("--grant", "ada", "--listen", f"127.0.0.1:{server.port}")
        modest, endless = heavy(lateen, work, 30, granted), heavy(lateen, work, 10000, server.url)
        alone = min(seconds_of(modest)[0] for _ in range(2))
        greedy = [subprocess.Popen(endless, stderr=subprocess.DEVNULL) for _ in range(3)]
        time.sleep(1)
        (shared,) = seconds_of(modest)
        for each in greedy:
            each.terminate()
            each.wait()
    show("it takes (2 is fair by client, 4 by run)", f"{shared / alone:.2f} x as long")


def run(lateen: Path, work: Path) -> bool:
    (work / "heavy.fs").write_text(HEAVY)
    (work / "null.y4m").symlink_to("/dev/null")
    write_clip(work / "in.y4m", 60)
    met = scaling(lateen, work)
    client_cost(lateen, work)
    neighbors(lateen, work)
    fairness(lateen, work)
    return met
