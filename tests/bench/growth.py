"""How time and memory grow with a clip's length and size. graphs.py has the same for the size of a flow."""

import json
import subprocess
from pathlib import Path

from measure import Cost, measure, verdict

CHAIN = "gaussian-blur sigma=4 ! hue-saturation saturation=1.2 ! vignette"
ROUNDS = 2
# The second has ten times the pixels of the first, to within one in a thousand.
SIZES = "608x340", "1920x1076"


def cost_of(lateen: Path, work: Path, size: str, frames: int, kind: str) -> Cost:
    """From a file to one of the same kind, or for Y4M to nowhere."""
    clip, stats = work / f"clip.{kind}", work / "stats.json"
    source = ["-f", "lavfi", "-i", f"testsrc2=size={size}", "-frames", str(frames)]
    coding = ["-preset", "ultrafast"] if kind == "mp4" else []
    subprocess.run(["ffmpeg", "-v", "error", *source, *coding, "-y", clip], check=True)
    output = work / "out.mp4" if kind == "mp4" else Path("/dev/null")
    command: list[str | Path] = [lateen, "run", "-e", CHAIN, "-i", clip, "-o", output, "--stats", stats]
    measure([*command, "--frames", "0:1"])
    best = min((measure(command) for _ in range(ROUNDS)), key=lambda cost: cost.seconds)
    assert json.loads(stats.read_text())["frames"] == frames
    return best


def grows_in_step(what: str, small: Cost, large: Cost) -> bool:
    figure = f"{small.seconds:.2f}, {large.seconds:.2f} s"
    return verdict(what, figure, "<= 11 x", large.seconds <= 11 * small.seconds)


def run(lateen: Path, work: Path) -> bool:
    print(f"Ten times the frames or the pixels, through {CHAIN}; best of {ROUNDS}")
    met = True
    for kind, name in (("y4m", "Y4M"), ("mp4", "H.264")):
        short, long = (cost_of(lateen, work, SIZES[0], frames, kind) for frames in (100, 1000))
        met &= grows_in_step(f"100 and 1000 frames of {name}", short, long)
        figure = f"{short.megabytes:.0f}, {long.megabytes:.0f} MB"
        met &= verdict("their peak memory", figure, "within 5%", long.megabytes <= 1.05 * short.megabytes)
    small, large = (cost_of(lateen, work, size, 60, "y4m") for size in SIZES)
    return grows_in_step(f"60 frames of {SIZES[0]} and {SIZES[1]}", small, large) and met
