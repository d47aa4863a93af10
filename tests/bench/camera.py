"""The delay from a camera to whoever watches a camera-sink, on a private PipeWire.

The fake camera draws the time into each picture, so the delay includes both trips through PipeWire.
Run it by itself as `camera.py [LATEEN]`.
"""

import itertools
import json
import signal
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))

from measure import verdict  # noqa: E402
from pipewire import PipeWire, private_pipewire  # noqa: E402

GRADE = "exposure stops=0.3 ! white-balance temperature=5500 ! hue-saturation saturation=1.2"
WARM_UP_SECONDS = 2
RATE = 30
AIM_MILLISECONDS = 50
# Of the late delay over the early one. A queue that fills would multiply it.
NOISE = 1.25

# It keeps the picture, but the compiler cannot know that.
BURDEN = """
void main() {
  float x = isf_FragNormCoord.x + TIME;
  for (int i = 0; i < rounds; i++)
    x = sin(x * 1.3 + float(i));
  gl_FragColor = IMG_THIS_PIXEL(inputImage) + step(2.0, x);
}
"""


def watch(pipewire: PipeWire, lateen: Path, work: Path, units: str, seconds: float) -> list[dict]:
    """The frames that a watcher sees in that time, once the run has settled."""
    process = pipewire.start(lateen, "run", "-e", f"camera device=bench ! {units} ! camera-sink", cwd=work)
    frames = pipewire.watch("Lateen")
    start = next(frames)["seen"] + WARM_UP_SECONDS * 1000
    timed = itertools.takewhile(lambda frame: frame["seen"] < start + seconds * 1000, frames)
    seen = [frame for frame in timed if frame["seen"] >= start]
    frames.close()
    process.send_signal(signal.SIGINT)
    if process.wait() != 0:
        raise RuntimeError(f"lateen exited with {process.returncode}")
    return seen


def delays(frames: list[dict]) -> list[int]:
    return [frame["seen"] - frame["made"] for frame in frames]


def measure_delay(pipewire: PipeWire, lateen: Path, work: Path) -> bool:
    seconds = 6
    frames = watch(pipewire, lateen, work, GRADE, seconds)
    median, worst = statistics.median(delays(frames)), statistics.quantiles(delays(frames), n=20)[-1]
    print(f"  three color units: {len(frames) / seconds:.1f} frames a second, 95% within {worst:.0f} ms")
    return verdict("median delay", f"{median:.0f} ms", f"< {AIM_MILLISECONDS} ms", median < AIM_MILLISECONDS)


def overload(pipewire: PipeWire, lateen: Path, work: Path) -> int:
    """The rounds of the burden at which this machine draws under half of the frames."""
    inputs = [{"NAME": "inputImage", "TYPE": "image"}, {"NAME": "rounds", "TYPE": "long", "DEFAULT": 1}]
    (work / "burden.fs").write_text(f"/*{json.dumps({'INPUTS': inputs})}*/{BURDEN}")
    rounds = 32
    while len(watch(pipewire, lateen, work, f"burden.fs rounds={rounds}", 1)) > RATE / 2 and rounds < 1 << 20:
        rounds *= 4
    return rounds


def measure_growth(pipewire: PipeWire, lateen: Path, work: Path) -> bool:
    seconds = 15
    frames = watch(pipewire, lateen, work, f"burden.fs rounds={overload(pipewire, lateen, work)}", seconds)
    third = len(frames) // 3
    early, late = statistics.median(delays(frames[:third])), statistics.median(delays(frames[-third:]))
    print(f"  overloaded: {len(frames) / seconds:.1f} frames a second for {seconds} s")
    figure = f"{early:.0f}, {late:.0f} ms"
    return verdict("delay in the first and last third", figure, "no growth", late < early * NOISE)


def run(lateen: Path, work: Path) -> bool:
    print(f"Camera to camera-sink, 1280x720 YUY2 at {RATE} frames a second")
    with private_pipewire() as pipewire:
        pipewire.plug("bench", size=(1280, 720), rate=RATE)
        return all([measure_delay(pipewire, lateen, work), measure_growth(pipewire, lateen, work)])


if __name__ == "__main__":
    default = Path(__file__).resolve().parents[2] / "build/app/lateen"
    with tempfile.TemporaryDirectory(prefix="lateen-bench-") as folder:
        sys.exit(not run(Path(sys.argv[1]).resolve() if sys.argv[1:] else default, Path(folder)))
