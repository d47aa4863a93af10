"""What a process holds, and the rule by which that stays flat."""

import contextlib
import os
import statistics
import struct
from pathlib import Path

# What the median of a run's last third may have over that of its middle third. The first is for warming up.
ALLOWED = {"megabytes": 2.0, "descriptors": 2, "threads": 1, "GL objects": 4}


def vitals(pid: int) -> dict[str, float]:
    """Memory is what is resident or swapped, without the files that are mapped."""
    folder = Path(f"/proc/{pid}")
    status = dict(line.split(":", 1) for line in (folder / "status").read_text().splitlines())
    descriptors, objects = list((folder / "fd").iterdir()), 0
    for descriptor in descriptors:
        with contextlib.suppress(FileNotFoundError):
            if os.readlink(descriptor).startswith("/memfd:gl-census"):
                (objects,) = struct.unpack("i", descriptor.read_bytes())
    kilobytes = sum(int(status[key].split()[0]) for key in ("RssAnon", "RssShmem", "VmSwap"))
    return dict(zip(ALLOWED, (kilobytes * 1024 / 1e6, len(descriptors), int(status["Threads"]), objects)))


def thirds(samples: list[dict[str, float]], what: str) -> tuple[float, float]:
    """The medians of the middle third and of the last."""
    values, third = [sample[what] for sample in samples], len(samples) // 3
    return statistics.median(values[-2 * third:-third]), statistics.median(values[-third:])


def is_flat(samples: list[dict[str, float]], what: str) -> bool:
    middle, last = thirds(samples, what)
    return last - middle <= ALLOWED[what]
