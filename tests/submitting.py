"""What the tests of jobs share."""

import json
import re
from pathlib import Path

import numpy as np

from support import wait_for

ENDLESS = "-e test-card --size 16x16 --frames 0:2000000000 -o endless.y4m"


def write_y4m(path, frames, width=32, height=16, seed=1):
    """Noise, which no transport can make smaller."""
    planes = np.random.default_rng(seed).integers(16, 236, (frames, width * height * 3 // 2), dtype=np.uint8)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    head = f"YUV4MPEG2 W{width} H{height} F25:1 Ip A1:1 C420jpeg\n".encode()
    Path(path).write_bytes(head + b"".join(b"FRAME\n" + frame.tobytes() for frame in planes))


def submit(lateen, arguments, *urls, **options):
    """Gives the job's id."""
    servers = " ".join(f"--server {url}" for url in urls)
    job = lateen.call(f"submit {arguments} {servers}", **options).stdout.decode()
    assert re.fullmatch("[0-9a-f]{10}\n", job)
    return job.strip()


def listed(lateen, arguments="", **options):
    return {job["id"]: job for job in json.loads(lateen.call(f"jobs --json {arguments}", **options).stdout)}


def in_store(server, pattern):
    """Paths in the part of a server's store that has any."""
    store = server.folder / "state/lateen/store"
    return sorted([*store.glob(f"users/*/{pattern}"), *store.glob(f"login/{pattern}")])


def progress_of(server, job):
    paths = in_store(server, f"jobs/{job}*/progress.json")
    return json.loads(paths[0].read_text()) if paths else {}


def block(lateen, server):
    """Takes the one slot of a server with a job that never ends, and gives its id."""
    job = submit(lateen, ENDLESS, server.url)
    wait_for(lambda: progress_of(server, job).get("drawn"), "the endless job to draw")
    return job


def same(first, second):
    return Path(first).read_bytes() == Path(second).read_bytes()
