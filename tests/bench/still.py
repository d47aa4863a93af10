"""Eight color steps over a still of 24 megapixels, from PPM to PPM, beside libvips."""

import statistics
import subprocess
from pathlib import Path

import numpy as np

import grade
from measure import Cost, measure, verdict

WIDTH, HEIGHT, ROUNDS = 6000, 4000, 5
HEADER = f"P6\n{WIDTH} {HEIGHT}\n255\n".encode()
BAND = 250
MATRICES = {"saturate": grade.SATURATE, "crosstalk": grade.CROSSTALK}


def write_picture(path: Path) -> None:
    """Broad waves of color under mild noise."""
    random = np.random.default_rng(1)
    x = np.arange(WIDTH, dtype=np.float32)[:, None] / HEIGHT * np.float32([5, 3, 1])
    with path.open("wb") as file:
        file.write(HEADER)
        for top in range(0, HEIGHT, BAND):
            y = np.arange(top, top + BAND, dtype=np.float32)[:, None, None] / HEIGHT * np.float32([2, -4, 7])
            noise = random.integers(0, 7, (BAND, WIDTH, 3), np.uint8)
            file.write(((125 + 120 * np.sin(x + y)).astype(np.uint8) + noise).tobytes())


def errors_of(picture: Path, result: Path) -> tuple[float, float]:
    """The mean and the greatest distance from float64 maths, in levels, on a diagonal lattice that has some of
    every row and every column."""
    whole = (np.fromfile(path, np.uint8)[-WIDTH * HEIGHT * 3 :] for path in (picture, result))
    given, got = (samples.reshape(-1, 3)[::23] for samples in whole)
    errors = np.abs(got - 255 * grade.exact(given / 255))
    return float(errors.mean()), float(errors.max())


def libvips(work: Path, picture: Path, result: Path) -> list[str | Path]:
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "vips"], text=True).split()
    source = Path(__file__).parent / "peers/grade-vips.c"
    subprocess.run(["cc", "-O2", "-o", work / "grade-vips", source, *flags], check=True)
    levels = np.arange(256)[:, None].repeat(3, 1) / 255
    for step in grade.STEPS:
        table = np.round(255 * np.clip(step.exact(levels), 0, 1)).astype(np.uint8)
        MATRICES.get(step.name, table).tofile(work / step.name)
    return [work / "grade-vips", picture, result, *(work / step.name for step in grade.STEPS)]


def run(lateen: Path, work: Path) -> bool:
    picture, result = work / "picture.ppm", work / "result.ppm"
    write_picture(picture)
    commands: dict[str, list[str | Path]] = {
        "Lateen": [lateen, "run", grade.write_flow(work), "-i", picture, "-o", result],
        "libvips": libvips(work, picture, result),
    }
    errors: dict[str, tuple[float, float]] = {}
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    # The first round warms the caches, and is the one that is checked.
    for _ in range(1 + ROUNDS):
        for name, command in commands.items():
            costs[name].append(measure(command))
            errors[name] = errors.get(name) or errors_of(picture, result)
            result.unlink()

    seconds = {name: statistics.median(cost.seconds for cost in costs[name][1:]) for name in commands}
    peaks = {name: max(cost.megabytes for cost in costs[name]) for name in commands}
    print(f"Eight color steps on a PPM of {WIDTH}x{HEIGHT}; median of {ROUNDS}")
    for name, (mean, worst) in errors.items():
        print(
            f"  {name:<20}{seconds[name]:6.2f} s{peaks[name]:6.0f} MB"
            f"   off by {mean:.2f} levels, at most {worst:.2f}"
        )
    ratio, worst = seconds["libvips"] / seconds["Lateen"], errors["Lateen"][1]
    return all(
        [
            verdict("worst error", f"{worst:.2f} levels", "<= 1", worst <= 1),
            verdict("speed over libvips", f"{ratio:.1f} x", ">= 1.5", ratio >= 1.5),
            verdict("peak memory", f"{peaks['Lateen']:.0f} MB", "< 200", peaks["Lateen"] < 200),
        ]
    )
