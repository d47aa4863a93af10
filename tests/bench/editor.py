"""How soon the editor's picture follows a launch, a slider and a keystroke, seen on a private X desktop."""

import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from Xlib import XK, X
from Xlib.ext import xtest

from measure import verdict

sys.path += [str(Path(__file__).parent.parent), str(Path(__file__).parent.parent / "editor")]
from desktop import Desktop, Editor  # noqa: E402
from dialogs import go_to_body  # noqa: E402
from support import node, write_flow, write_shader  # noqa: E402

Point = tuple[int, int]
TRIES = 7


def read_pixel(desktop: Desktop, point: Point) -> tuple[int, int, int]:
    data = desktop.x.screen().root.get_image(*point, 1, 1, X.ZPixmap, 0xFFFFFF).data
    blue, green, red = (data if isinstance(data, bytes) else data.encode())[:3]
    return red, green, blue


def time_until(start: Callable[[], object], done: Callable[[], bool]) -> float:
    """In milliseconds."""
    began = time.perf_counter()
    start()
    while not done():
        assert time.perf_counter() - began < 20, "the picture did not follow"
        time.sleep(0.003)
    return (time.perf_counter() - began) * 1000


def time_key(desktop: Desktop, point: Point, key: str, channel: int) -> float:
    """From the key's press until that channel of the picture changes."""
    before = read_pixel(desktop, point)[channel]
    code = desktop.x.keysym_to_keycode(XK.string_to_keysym(key))

    def press() -> None:
        xtest.fake_input(desktop.x, X.KeyPress, code)
        xtest.fake_input(desktop.x, X.KeyRelease, code)

    return time_until(press, lambda: read_pixel(desktop, point)[channel] != before)


def write_scene(work: Path) -> Path:
    """A graded 720p clip. In its middle, red is a slider, and green the length of a number in the code."""
    clip = ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "testsrc2=s=1280x720:r=30:d=2", "-preset", "veryfast"]
    subprocess.run([*clip, "-pix_fmt", "yuv420p", work / "clip.mp4"], check=True)
    middle = "length(isf_FragNormCoord - 0.5) < 0.1"
    # Each run has a salt of its own, so that no edit is found in the driver's cache.
    patch = f"vec4(level, log(float(2)) / 24.0, 1.0 + {random.random():.6f}, 1.0)"
    body = f"gl_FragColor = {middle} ? {patch} : IMG_THIS_PIXEL(inputImage);"
    write_shader(work / "mine.fs", body, level=0.2)
    write_flow(
        work / "a.flow",
        node("clip", "file-source", path="clip.mp4"),
        node("grade", "vibrance", "clip"),
        node("mine", "./mine.fs", "grade"),
        node("out", "viewer", "mine"),
    )
    return work / "a.flow"


def time_edits(editor: Editor) -> tuple[list[float], list[float]]:
    desktop = editor.desktop
    editor.click("Node mine")
    editor.click(editor.center("Level", "text box"))
    editor.press("Tab")
    point, slides, edits = editor.center("Picture"), [], []
    for turn in range(2 * TRIES):
        time.sleep(random.uniform(0.3, 0.4))
        slides.append(time_key(desktop, point, ("Next", "Prior")[turn % 2], 0))
    go_to_body(editor)
    editor.press(*["Left"] * len(")) / 24.0, 1.0 + 0.123456, 1.0) : IMG_THIS_PIXEL(inputImage);"))
    time.sleep(0.5)
    point = editor.center("Picture")
    for _ in range(TRIES):
        time.sleep(random.uniform(0.8, 0.9))
        edits.append(time_key(desktop, point, "0", 1))
    return slides, edits


def time_launch(desktop: Desktop, lateen: Path, flow: Path, point: Point) -> float:
    def shown() -> bool:
        red, _, blue = read_pixel(desktop, point)
        return (red, blue) == (51, 255)

    time_until(lambda: None, lambda: not shown())
    spent = time_until(lambda: desktop.start(lateen.with_name("lateen-editor"), flow), shown)
    desktop.processes[-1].kill()
    desktop.processes[-1].wait()
    return spent


def report(what: str, times: list[float], target: int) -> bool:
    median = statistics.median(times)
    return verdict(what, f"{median:.0f} ms ({max(times):.0f})", f"{target} ms", median <= target)


def run(lateen: Path, work: Path) -> bool:
    print("The editor, playing a graded 720p clip with thumbnails: the median, and the worst")
    flow = write_scene(work)
    (work / "desktop").mkdir()
    desktop = Desktop(work / "desktop")
    try:
        editor = Editor(desktop, work / "editor.log")
        editor.start(flow, XDG_STATE_HOME=str(work / "state"))
        point = editor.center("Picture")
        editor.wait(lambda: read_pixel(desktop, point)[::2] == (51, 255), "the picture")
        slides, edits = time_edits(editor)
        editor.stop()
        launches = [time_launch(desktop, lateen, flow, point) for _ in range(3)]
    finally:
        desktop.close()
    met = report("from launch to the first picture", launches, 1000)
    met &= report("from a slider to the picture", slides, 100)
    return report("from a key in the code to the picture", edits, 400) and met
