"""Whether an editor's player and a server hold no more at the end of a long run than in its middle.

The player shows a fake camera under continual edits (soak/editing.c). The server has one client that draws all
the while, and rounds of 16 that misbehave (soak/rabble.py); it is measured between rounds. The caches of
programs are filled in the first 5 minutes, so a run of under 15 minutes shows them as growth.
"""

import collections
import contextlib
import random
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
sys.path += [str(TESTS), str(TESTS / "soak")]

import rabble  # noqa: E402
from measure import verdict  # noqa: E402
from pipewire import PipeWire, private_pipewire  # noqa: E402
from servers import Server, children, home_of  # noqa: E402
from support import BUILD, node, wait_for, write_flow  # noqa: E402
from vitals import ALLOWED, OF_WORKERS, allowance, is_flat, thirds, vitals  # noqa: E402

PROGRAMS = BUILD / "tests/soak"
MINUTES = 30
CLIENTS = 16
RATE = 15
WARMING_LOADS = 200
CODE = """/*{"INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]}*/
void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage); }"""

Samples = dict[str, list[dict[str, float]]]


def workers_of(pid: int) -> list[int]:
    """GStreamer starts a process too."""
    found = []
    for child in children(pid):
        with contextlib.suppress(OSError):
            found += [child] if b"\0worker\0" in Path(f"/proc/{child}/cmdline").read_bytes() else []
    return found


def total(pids: list[int]) -> dict[str, float]:
    each = [vitals(pid) for pid in pids]
    return {what: sum(sample[what] for sample in each) for what in ALLOWED}


def edit(pipewire: PipeWire, work: Path, samples: Samples, stop: threading.Event) -> bool:
    for name in ("soak", "other"):
        pipewire.plug(name, size=(128, 96), rate=RATE)
    code = {"id": "code", "source": CODE, "inputs": {"in": "light"}}
    nodes = node("camera", "camera", device="soak"), node("light", "exposure", "camera"), code
    write_flow(work / "soak.flow", *nodes, node("trails", "trails", "code"))
    home = {**home_of(work / "editor"), **pipewire.variables}
    player = pipewire.start(PROGRAMS / "editing", work / "soak.flow", variables=home, stdout=subprocess.PIPE)
    counts, workers = [], set()
    while not stop.is_set():
        counts.append([int(word) for word in player.stdout.readline().split()])
        assert counts[-1], "the player has ended"
        workers.update(workers_of(player.pid))
        samples["player"].append(vitals(player.pid))
        samples["player's workers"].append(total(workers_of(player.pid)))
    third = len(counts) // 3
    rate = (counts[-1][0] - counts[-1 - third][0]) / third
    print(f"  the player showed {counts[-1][0]} frames under {counts[-1][1]} edits")
    lively = verdict("its frames a second, last third", f"{rate:.1f}", f"> {RATE // 3}", rate > RATE // 3)
    # A worker that was replaced would take its growth with it.
    return lively & verdict("workers that it ever started", str(len(workers)), "3", len(workers) == 3)


def reside(server: Server, stop: threading.Event) -> None:
    chance = random.Random(0)
    with rabble.join(server.url) as peer:
        for count in range(sys.maxsize):
            if count % 8 == 0 or count < WARMING_LOADS:
                rabble.load(peer, count)
            rabble.draw(peer, chance)
            if stop.wait(0.25):
                return


def at_rest(server: Server, resident: int) -> dict[str, float]:
    """The least of a few samples, since the threads of those who have left take a moment to end."""
    wait_for(lambda: server.workers() == [resident], "the crowd's workers to end")
    samples = [time.sleep(0.2) or vitals(server.process.pid) for _ in range(5)]
    return {what: min(sample[what] for sample in samples) for what in ALLOWED}


def besiege(server: Server, samples: Samples, end: float) -> None:
    (resident,), chance = wait_for(server.workers, "the resident's worker"), random.Random(1)
    urls = [server.manage("--grant", f"user{number % 4}") for number in range(CLIENTS)]
    with ThreadPoolExecutor(CLIENTS) as pool:
        while time.monotonic() < end:
            visits = zip(rabble.crowd(chance, CLIENTS), urls)
            for visit in [pool.submit(client, url, random.Random(chance.random())) for client, url in visits]:
                visit.result()
            samples["server"].append(at_rest(server, resident))
            samples["resident's worker"].append(vitals(resident))
    print(f"  the server had {len(samples['server'])} rounds of {CLIENTS} clients")


def judge(samples: Samples) -> bool:
    print("  Medians of the middle and the last third:")
    met = True
    for name, series in samples.items():
        for what in ALLOWED:
            if what not in OF_WORKERS or "worker" in name:
                figure = "{:.4g}, {:.4g}".format(*thirds(series, what))
                target = f"+{allowance(series, what):.2g} at most"
                met &= verdict(f"{name}: {what}", figure, target, is_flat(series, what))
    return met


def run(lateen: Path, work: Path, minutes: float = MINUTES) -> bool:
    print(f"Soak of {minutes:g} minutes", flush=True)
    samples: Samples = collections.defaultdict(list)
    stop = threading.Event()
    with contextlib.ExitStack() as stack:
        pipewire = stack.enter_context(private_pipewire())
        server = stack.enter_context(Server(work / "server", program=PROGRAMS / "lateen"))
        pool = stack.enter_context(ThreadPoolExecutor(2))
        stack.callback(stop.set)
        editing, residing = pool.submit(edit, pipewire, work, samples, stop), pool.submit(reside, server, stop)
        besiege(server, samples, time.monotonic() + max(minutes, 1) * 60)
    residing.result()
    return editing.result() & judge(samples)
