"""What a process holds, and the rule by which that stays flat."""

import contextlib
import os
import statistics
import struct
from pathlib import Path

# What the median of a run's last third may have over that of its middle third. The first is for warming up.
ALLOWED = {"megabytes": 2.0, "descriptors": 2, "threads": 1, "GL objects": 4, "heap megabytes": 2.0}
# Only a worker tells these, and its heap whenever it makes a program.
OF_WORKERS = ("GL objects", "heap megabytes")
# Compiling fragments a worker's heap, so its resident memory settles long after what it uses has.
FRAGMENTATION = 0.1


def vitals(pid: int) -> dict[str, float]:
    """Memory is what is resident or swapped, without the files that are mapped."""
    folder = Path(f"/proc/{pid}")
    status = dict(line.split(":", 1) for line in (folder / "status").read_text().splitlines())
    descriptors, objects, heap = list((folder / "fd").iterdir()), 0, 0
    for descriptor in descriptors:
        with contextlib.suppress(FileNotFoundError):
            if os.readlink(descriptor).startswith("/memfd:gl-census"):
                objects, heap = struct.unpack("ii", descriptor.read_bytes())
    kilobytes = sum(int(status[key].split()[0]) for key in ("RssAnon", "RssShmem", "VmSwap"))
    values = kilobytes * 1024 / 1e6, len(descriptors), int(status["Threads"]), objects, heap * 1024 / 1e6
    return dict(zip(ALLOWED, values))


def thirds(samples: list[dict[str, float]], what: str) -> tuple[float, float]:
    """The medians of the middle third and of the last."""
    values, third = [sample[what] for sample in samples], len(samples) // 3
    return statistics.median(values[-2 * third:-third]), statistics.median(values[-third:])


def allowance(samples: list[dict[str, float]], what: str) -> float:
    is_fragmented = what == "megabytes" and samples[-1].get("heap megabytes")
    return thirds(samples, what)[0] * FRAGMENTATION if is_fragmented else ALLOWED[what]


def is_flat(samples: list[dict[str, float]], what: str) -> bool:
    middle, last = thirds(samples, what)
    return last - middle <= allowance(samples, what)
