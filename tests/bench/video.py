"""Eight color steps over 1080p video, beside GStreamer's glshader and FFmpeg's filters."""

import json
import statistics
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import grade
from measure import Cost, measure, verdict

WIDTH, HEIGHT, FRAMES, ROUNDS = 1920, 1080, 120, 3
FRAME_BYTES = WIDTH * HEIGHT * 3 // 2
HEADER = f"YUV4MPEG2 W{WIDTH} H{HEIGHT} F30:1 Ip A1:1 C420jpeg\n".encode()
MARK = b"FRAME\n"

# BT.709, from RGB of 0 to 1 to limited-range levels.
BLUE, RED = np.eye(3)[2], np.eye(3)[0]
TO_YUV = np.array([219 * grade.LUMA, 224 * (BLUE - grade.LUMA) / 1.8556, 224 * (RED - grade.LUMA) / 1.5748])
BLACK = np.array([16, 128, 128])


def to_planes(rgb: grade.Pixels) -> grade.Pixels:
    yuv = rgb @ TO_YUV.T + BLACK
    chroma = yuv.reshape(HEIGHT // 2, 2, WIDTH // 2, 2, 3).mean(axis=(1, 3))
    return np.concatenate([yuv[..., 0].ravel(), chroma[..., 1].ravel(), chroma[..., 2].ravel()])


def from_planes(planes: NDArray[np.uint8]) -> grade.Pixels:
    luma = planes[: WIDTH * HEIGHT].reshape(1, HEIGHT, WIDTH)
    chroma = planes[WIDTH * HEIGHT :].reshape(2, HEIGHT // 2, WIDTH // 2).repeat(2, 1).repeat(2, 2)
    yuv = np.concatenate([luma, chroma]).transpose(1, 2, 0)
    return np.clip((yuv - BLACK) @ np.linalg.inv(TO_YUV).T, 0, 1)


def waves() -> grade.Pixels:
    y, x = np.mgrid[:HEIGHT, :WIDTH] / HEIGHT
    return 0.5 + 0.4 * np.sin(np.dstack([5 * x + 2 * y, 3 * x - 4 * y + 1, 7 * y + x * x]))


def write_clip(path: Path, frames: int, draw: Callable[[], grade.Pixels] = waves) -> None:
    """A picture, by default broad waves of color, under mild noise that changes with each frame."""
    scene = to_planes(draw())
    noise = np.random.default_rng(1).integers(-3, 4, FRAME_BYTES + frames, np.int16)
    levels = np.round(scene).astype(np.int16)
    with path.open("wb") as clip:
        clip.write(HEADER)
        for n in range(frames):
            clip.write(MARK + (levels + noise[n : n + FRAME_BYTES]).astype(np.uint8).tobytes())


def last_frame(path: Path) -> NDArray[np.uint8]:
    return np.fromfile(path, np.uint8, offset=path.stat().st_size - FRAME_BYTES)


@dataclass
class Contender:
    """`words` is a command in which IN and OUT stand for the files."""

    name: str
    words: list[str]
    environment: dict[str, str] = field(default_factory=dict)
    costs: list[Cost] = field(default_factory=list)

    def run(self, clip: Path, output: Path) -> Cost:
        files = {"IN": str(clip), "OUT": str(output)}
        files |= {f"location={key}": f"location={value}" for key, value in files.items()}
        return measure([files.get(word, word) for word in self.words], None, **self.environment)

    @property
    def seconds(self) -> float:
        return statistics.median(cost.seconds for cost in self.costs)

    @property
    def megabytes(self) -> float:
        return max(cost.megabytes for cost in self.costs)

    def errors(self, clip: Path, exact: grade.Pixels) -> grade.Pixels:
        """How far each sample of its last frame lies from `exact`. This run also warms the caches."""
        output = clip.with_name("result.y4m")
        self.run(clip, output)
        return np.abs(last_frame(output) - exact)

    def report(self, errors: grade.Pixels) -> None:
        print(
            f"  {self.name:<20}{self.seconds:6.2f} s{FRAMES / self.seconds:7.1f} fps"
            f"{self.megabytes:6.0f} MB   off by {errors.mean():.2f} levels, at most {errors.max():.2f}"
        )


def gstreamer(shaders: list[str]) -> Contender:
    words = f"gst-launch-1.0 -q filesrc location=IN blocksize={FRAME_BYTES + len(MARK)} ! y4mdec".split()
    words += "! glupload ! glcolorconvert ! video/x-raw(memory:GLMemory),format=RGBA".split()
    for shader in shaders:
        words += ["!", "glshader", f'fragment="{shader}"']
    words += "! gldownload ! video/x-raw,format=RGBA ! videoconvert ! video/x-raw,format=I420".split()
    words += "! y4menc ! filesink location=OUT".split()
    headless = {"GST_GL_PLATFORM": "egl", "GST_GL_WINDOW": "egl-device", "GST_GL_API": "opengl3"}
    return Contender("GStreamer glshader", words, headless)


def ffmpeg(filters: str = grade.ffmpeg_filters(), name: str = "FFmpeg filters") -> Contender:
    words = ["ffmpeg", "-v", "error", "-colorspace", "bt709", "-i", "IN", "-vf"]
    words += [filters.replace("format=yuv420p", "scale=out_color_matrix=bt709,format=yuv420p")]
    return Contender(name, words + ["-f", "yuv4mpegpipe", "-y", "OUT"])


def piped(words: list[str], clip: Path, times: int) -> Cost:
    """Run on the clip played several times over, through a pipe so that no long file is needed."""
    script = 'cat "$1"; for _ in $(seq 2 "$2"); do tail -c "+$3" "$1"; done'
    player = ["sh", "-c", script, "sh", str(clip), str(times), str(len(HEADER) + 1)]
    with subprocess.Popen(player, stdout=subprocess.PIPE) as source:
        return measure([{"IN": "-", "OUT": "/dev/null"}.get(word, word) for word in words], source.stdout)


def run(lateen: Path, work: Path) -> bool:
    clip, stats = work / "clip.y4m", work / "stats.json"
    words = [str(lateen), "run", str(grade.write_flow(work)), "-i", "IN", "-o", "OUT", "--stats", str(stats)]
    everyone = [Contender("Lateen", words), gstreamer(grade.gstreamer_shaders()), ffmpeg()]
    ours, gst, filters = everyone
    write_clip(clip, 2)
    exact = to_planes(grade.exact(from_planes(last_frame(clip))))
    errors = [contender.errors(clip, exact) for contender in everyone]
    write_clip(clip, FRAMES)
    for _ in range(ROUNDS):
        for contender in everyone:
            contender.costs.append(contender.run(clip, Path("/dev/null")))

    facts = json.loads(stats.read_text())
    print(f"Eight color steps, {facts['frames']} frames of 1080p, on {facts['renderer']}; median of {ROUNDS}")
    for contender, error in zip(everyone, errors):
        contender.report(error)
    short, long = piped(words, clip, 1), piped(words, clip, 10)
    played = json.loads(stats.read_text())["frames"]
    over_gst, over_filters = gst.seconds / ours.seconds, filters.seconds / ours.seconds
    return all(
        [
            verdict("worst error", f"{errors[0].max():.2f} levels", "<= 1", errors[0].max() <= 1),
            verdict("passes a frame", str(facts["passes"]), "<= 2", facts["passes"] <= 2),
            verdict("speed over GStreamer", f"{over_gst:.1f} x", ">= 10", over_gst >= 10),
            verdict("speed over FFmpeg", f"{over_filters:.1f} x", ">= 2.5", over_filters >= 2.5),
            verdict("peak memory", f"{ours.megabytes:.0f} MB", "< 200", ours.megabytes < 200),
            verdict(
                f"peak memory from a pipe, {FRAMES} and {played} frames",
                f"{short.megabytes:.0f}, {long.megabytes:.0f} MB",
                "within 5%",
                played == 10 * FRAMES and long.megabytes <= 1.05 * short.megabytes,
            ),
        ]
    )
