"""The eight color steps on a server over loopback TLS, and through a link with a round trip of 50 ms."""

import statistics
import sys
from pathlib import Path

import grade
from measure import measure, verdict
from video import FRAMES, ROUNDS, write_clip

sys.path.append(str(Path(__file__).parent.parent))
from servers import Relay, Server  # noqa: E402

ROUND_TRIP = 0.05


def run(lateen: Path, work: Path) -> bool:
    write_clip(work / "clip.y4m", FRAMES)
    words = [lateen, "run", grade.write_flow(work), "-i", work / "clip.y4m", "-o", "/dev/null"]
    with Server(work / "server") as server, Relay(server) as near, Relay(server, ROUND_TRIP) as far:
        places = {"in this process": None, "in a child process": "local", "over TLS": server.url}
        places |= {"through the relay": near.url, "with 50 ms added": far.url}
        times: dict[str, list[float]] = {name: [] for name in places}
        for _ in range(1 + ROUNDS):
            for name, address in places.items():
                times[name].append(measure(words + (["--server", address] if address else [])).seconds)

    seconds = {name: statistics.median(runs[1:]) for name, runs in times.items()}
    print(f"Eight color steps, {FRAMES} frames of 1080p, with the server on this machine; median of {ROUNDS}")
    for name, taken in seconds.items():
        print(f"  {name:<20}{taken:6.2f} s{FRAMES / taken:7.1f} fps")
    share = seconds["in this process"] / seconds["over TLS"]
    added = seconds["with 50 ms added"] / seconds["through the relay"] - 1
    return all(
        [
            verdict("rate over TLS, of the local rate", f"{share:.0%}", ">= 70%", share >= 0.7),
            verdict("cost of a 50 ms round trip", f"{added:+.1%}", "< 10%", added < 0.1),
        ]
    )
