"""A small picture, from start to exit, with warm caches."""

import os
import statistics
import time
from pathlib import Path

import numpy as np

from measure import small_build, verdict

WIDTH, HEIGHT, ROUNDS = 320, 180, 15
HEADER = f"P6\n{WIDTH} {HEIGHT}\n255\n".encode()


def milliseconds_of(*command: str | Path) -> float:
    """The median, with no program in between, whose own start would count."""
    times = []
    for _ in range(1 + ROUNDS):
        started = time.perf_counter()
        quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
        _, status = os.waitpid(os.posix_spawn(command[0], command, os.environ, file_actions=quiet), 0)
        times.append(1000 * (time.perf_counter() - started))
        assert status == 0, command
    return statistics.median(times[1:])


def run(lateen: Path, work: Path) -> bool:
    small = small_build(lateen, lambda build: [build / "app/lateen"]) / "app/lateen"
    picture, result = work / "in.ppm", work / "out.ppm"
    samples = np.random.default_rng(1).integers(0, 256, WIDTH * HEIGHT * 3, np.uint8)
    picture.write_bytes(HEADER + samples.tobytes())
    print(f"Inverting a PPM of {WIDTH}x{HEIGHT}, from start to exit; median of {ROUNDS}")
    whole, right = {}, True
    for name, program in (("small build", small), ("full build", lateen)):
        whole[name] = milliseconds_of(program, "run", "-e", "invert", "-i", picture, "-o", result)
        right &= result.read_bytes().endswith((255 - samples).tobytes())
        result.unlink()
        loading = milliseconds_of(program, "--version")
        print(f"  {name:<20}{whole[name]:6.0f} ms, of which {loading:.0f} load the program and its libraries")
    return all(
        [
            verdict("the result", "exact" if right else "wrong", "exact", right),
            verdict("the small build", f"{whole['small build']:.0f} ms", "< 100", whole["small build"] < 100),
        ]
    )
