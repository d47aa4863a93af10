"""Eight color steps from H.264 to H.264, beside FFmpeg's filters with the same encoder settings."""

import re
import subprocess
from pathlib import Path

import numpy as np

import grade
from measure import verdict
from video import FRAME_BYTES, Contender, ffmpeg, from_planes, to_planes, write_clip

FRAMES, ROUNDS = 60, 3
# Lateen's at its default quality. They are compared with what x264 writes into each file.
X264 = ["-c:v", "libx264", "-preset", "faster", "-crf", "18"]
TAGS = ["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709", "-color_range", "tv"]


def settings_of(clip: Path) -> str:
    found = re.search(rb"x264 - core.*? options: ([ -~]*)", clip.read_bytes())
    assert found, f"x264 did not make {clip}"
    return found[1].decode()


def last_frame(clip: Path) -> np.ndarray:
    """It fails unless the clip has just as many frames as it should."""
    words = ["ffmpeg", "-v", "error", "-i", clip, "-vf", f"trim=start_frame={FRAMES - 1}"]
    words += ["-fps_mode", "passthrough"]
    done = subprocess.run([*words, "-f", "rawvideo", "-"], stdout=subprocess.PIPE, check=True)
    return np.frombuffer(done.stdout, np.uint8).reshape(FRAME_BYTES)


def run(lateen: Path, work: Path) -> bool:
    raw, clip = work / "clip.y4m", work / "clip.mp4"
    write_clip(raw, FRAMES)
    subprocess.run(["ffmpeg", "-v", "error", "-i", raw, *X264, *TAGS, clip], check=True)
    raw.unlink()
    filters = ffmpeg().words
    ours, theirs = everyone = [
        Contender("Lateen", [str(lateen), "run", str(grade.write_flow(work)), "-i", "IN", "-o", "OUT"]),
        Contender("FFmpeg filters", [*filters[: filters.index("-f")], *X264, *TAGS, "-y", "OUT"]),
    ]
    outputs = [work / "ours.mp4", work / "theirs.mp4"]
    for _ in range(ROUNDS):
        for contender, output in zip(everyone, outputs):
            contender.costs.append(contender.run(clip, output))

    print(f"Eight color steps, {FRAMES} frames of 1080p from H.264 to H.264; median of {ROUNDS}")
    exact = to_planes(grade.exact(from_planes(last_frame(clip))))
    errors = [np.abs(last_frame(output) - exact).mean() for output in outputs]
    for contender, output, error in zip(everyone, outputs, errors):
        size = output.stat().st_size / 1e6
        print(
            f"  {contender.name:<20}{contender.seconds:6.2f} s{FRAMES / contender.seconds:7.1f} fps"
            f"{contender.megabytes:6.0f} MB   off by {error:.2f} levels, {size:.2f} MB file"
        )
    equal = settings_of(outputs[0]) == settings_of(outputs[1])
    ratio = theirs.seconds / ours.seconds
    return all(
        [
            verdict("encoder settings", "equal" if equal else "unequal", "equal", equal),
            verdict("mean error", f"{errors[0]:.2f} levels", "<= FFmpeg's", errors[0] <= errors[1]),
            verdict("speed over FFmpeg", f"{ratio:.2f} x", "> 1", ratio > 1),
        ]
    )
