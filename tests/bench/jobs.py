"""How a submitted job grows with its servers, through a slow link."""

import contextlib
import json
import os
import resource
import subprocess
import sys
from pathlib import Path

from measure import verdict

sys.path.append(str(Path(__file__).resolve().parent.parent))

from servers import Relay, Server  # noqa: E402

LINK_BYTES = 100e6 / 8
CHAIN = "gaussian-blur sigma=3 ! hue-saturation saturation=1.3 ! vignette"


def write_footage(path: Path, frames: int, seed: int) -> None:
    """With grain, so that it has the bit rate of a camera's file. Each seed is a new upload."""
    picture = f"testsrc2=s=640x360:r=30,noise=alls=12:allf=t:all_seed={seed}"
    codec = "-c:v libx264 -preset ultrafast -b:v 5M -g 30 -pix_fmt yuv420p".split()
    source = ["-f", "lavfi", "-i", picture, "-frames:v", str(frames)]
    subprocess.run(["ffmpeg", "-v", "error", *source, *codec, path], check=True)


def submit(lateen: Path, clip: Path, *urls: str) -> tuple[float, float]:
    """The seconds from the start of the upload to the whole output, and those of the client's CPU."""
    command = [lateen, "submit", "-e", CHAIN, "-i", clip, "-o", clip.with_name("out.mp4"), "--wait"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        [*command, "--stats", "-", *(f"--server={url}" for url in urls)],
        env={**os.environ, "XDG_STATE_HOME": str(clip.parent)},
        capture_output=True,
    )
    if done.returncode:
        raise RuntimeError(done.stderr.decode())
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    used = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return json.loads(done.stdout)["seconds"], used


def run(lateen: Path, work: Path) -> bool:
    frames = 540
    print(f"A submitted job: {frames} frames of 360p H.264 on servers of one core, through 100 Mbit/s")
    clips = [work / f"{seed}.mp4" for seed in range(3)]
    for seed, clip in enumerate(clips):
        write_footage(clip, frames if seed else 2, seed)
    with contextlib.ExitStack() as stack:
        cores = sorted(os.sched_getaffinity(0))
        pinned = (["taskset", "-c", str(core)] for core in (cores[0], cores[-1]))
        servers = [
            stack.enter_context(Server(work / f"core{number}", before=before, LP_NUM_THREADS="1"))
            for number, before in enumerate(pinned)
        ]
        start, _ = submit(lateen, clips[0], *(server.url for server in servers))
        alone = stack.enter_context(Relay(servers[0], rate=LINK_BYTES))
        # Two servers share the link.
        halves = [stack.enter_context(Relay(server, rate=LINK_BYTES / 2)) for server in servers]
        one, _ = submit(lateen, clips[1], alone.url)
        two, client = submit(lateen, clips[2], *(relay.url for relay in halves))
    for what, figure in (
        ("a job of two frames", f"{start:.2f} s"),
        (f"{clips[1].stat().st_size / 1e6:.0f} MB on one server, and on two", f"{one:.2f}, {two:.2f} s"),
        ("the client's CPU, with the join", f"{client:.2f} s"),
    ):
        print(f"  {what:<44}{figure:>16}")
    return verdict("two servers against one", f"{one / two:.2f} x", ">= 1.5 x", one / two >= 1.5)
