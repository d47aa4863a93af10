"""Cameras in and out, on a private PipeWire."""

import itertools
import json
import shlex
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from fake_camera import now, read_bars
from support import ROOT, node, wait_for, write_flow, write_shader

BLACK = [16, 128, 128]
FIRST = [120, 90, 170]
SECOND = [150, 160, 100]
LARGER_THAN_A_PIPE = (1024, 700)


def to_rgb(yuv, kr=0.299, kb=0.114):
    y, u, v = (yuv[0] - 16) / 219, (yuv[1] - 128) / 224, (yuv[2] - 128) / 224
    r, b = y + 2 * (1 - kr) * v, y + 2 * (1 - kb) * u
    return 255 * np.clip([r, (y - kr * r - kb * b) / (1 - kr - kb), b], 0, 1)


def to_yuv(rgb, kr=0.299, kb=0.114):
    r, g, b = np.array(rgb) / 255
    y = kr * r + (1 - kr - kb) * g + kb * b
    return [16 + 219 * y, 128 + 112 * (b - y) / (1 - kb), 128 + 112 * (r - y) / (1 - kr)]


class Live:
    """A run in the background."""

    def __init__(self, lateen, pipewire, arguments):
        with open("messages", "w") as messages:
            self.process = pipewire.start(
                lateen.program,
                "run",
                *shlex.split(arguments),
                variables={"G_DEBUG": "fatal-criticals"},
                stdout=subprocess.PIPE,
                stderr=messages,
            )
        self.frames = self.read_y4m()

    @property
    def messages(self):
        return Path("messages").read_text()

    def read_y4m(self):
        """The Y, U and V planes of each frame on its standard output."""
        pipe = self.process.stdout
        tags = {word[:1]: word[1:] for word in pipe.readline().decode().split()}
        assert tags, self.messages
        width, height = int(tags["W"]), int(tags["H"])
        down, across = {"420": (2, 2), "422": (1, 2), "444": (1, 1)}[tags["C"][:3]]
        small = height // down, width // across
        while pipe.readline():
            shapes = (height, width), small, small
            yield [np.frombuffer(pipe.read(h * w), np.uint8).reshape(h, w) for h, w in shapes]

    def colors(self, count):
        return [[int(p[len(p) * 5 // 8, 0]) for p in planes] for planes in itertools.islice(self.frames, count)]

    def await_color(self, color):
        """Gives the colors that came before it."""
        seen = []
        wait_for(lambda: seen.extend(self.colors(3)) or seen[-1] == color, f"a frame of {color}")
        return {tuple(c) for c in seen if c != color}

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        self.process.communicate(timeout=60)
        assert self.process.returncode == 0, self.messages


def write_camera_flow(clock):
    """f.flow sends a camera to standard output, beside a long clip."""
    np.save("clip.npy", np.zeros((9000, 2, 2), np.uint8))
    sources = node("clip", "file-source", path="clip.npy", stream=True), node("cam", "camera")
    write_flow("f.flow", *sources, node("out", "file-sink", "cam", path="-"), clock=clock)


def decode(path, size=(160, 120), layout="gray"):
    command = f"ffmpeg -v quiet -i {path} -fps_mode passthrough -f rawvideo -pix_fmt {layout} -"
    data = subprocess.run(command.split(), capture_output=True).stdout
    return np.frombuffer(data, np.uint8).reshape(-1, size[1], size[0], 1 if layout == "gray" else 3)


def test_devices_lists_cameras_after_the_gpus(lateen, pipewire):
    assert lateen.call("devices").stdout.decode().endswith("Cameras\n  none\n")
    pipewire.plug("rear", layout="MJPEG", size=(320, 240), rate=15)
    pipewire.plug("front", label="Front Camera")
    listing = lateen.call("devices").stdout.decode()
    assert listing.startswith("GPUs\n")
    assert listing.endswith(
        "Cameras\n  front  (Front Camera)\n     YUY2 160x120 at 30\n  rear\n     MJPEG 320x240 at 15\n"
    )


def test_without_a_daemon_runs_are_refused(lateen):
    lateen.refuse("run -e camera -o out.mkv", "node 'camera': no camera is connected")
    lateen.refuse("run -e 'test-card ! camera-sink'", "camera 'Lateen'", "cannot publish it through PipeWire")
    lateen.refuse("run -e 'test-card ! camera-sink device=/dev/null'", "/dev/null", "v4l2loopback")
    lateen.call(f"check {ROOT}/data/examples/webcam.flow")
    assert b"1280x720" in lateen.call(f"plan {ROOT}/data/examples/webcam.flow").stdout


def test_other_runs_do_not_start_gstreamer(lateen):
    lateen.run("-e test-card --size 16x16 -o card.ppm", GST_DEBUG="4", GST_DEBUG_FILE="log")
    assert not Path("log").exists()
    lateen.call("devices", GST_DEBUG="4", GST_DEBUG_FILE="log")
    assert Path("log").exists()


@pytest.mark.parametrize(
    "layout, size, color, rgb",
    [
        ("YUY2", (162, 122), FIRST, to_rgb(FIRST)),
        ("YUY2", (1280, 720), FIRST, to_rgb(FIRST, 0.2126, 0.0722)),
        ("NV12", (160, 120), SECOND, to_rgb(SECOND)),
        ("BGRx", (160, 120), [200, 100, 30, 0], [30, 100, 200]),
        ("MJPEG", (160, 120), [200, 100, 30], [200, 100, 30]),
    ],
)
def test_each_format_gives_its_colors_upright(lateen, pipewire, layout, size, color, rgb):
    pipewire.plug("cam", layout=layout, size=size, color=color, rate=10)
    started = now()
    assert lateen.run("-e 'camera ! invert' --frames 0:1 -o still.png").stderr == ""
    picture = 255 - np.array(Image.open("still.png").convert("RGB"), float)
    assert picture.shape == (size[1], size[0], 3)
    assert np.abs(picture[size[1] // 2 :] - rgb).max() <= 2
    assert started - 5000 < read_bars(picture[..., 1], now())


def test_a_name_opens_only_that_camera(lateen, pipewire):
    odd = "b ! fakesink, x=1"
    pipewire.plug("a", color=FIRST)
    pipewire.plug(odd, color=SECOND)
    for device, color in ("", FIRST), (odd, SECOND):
        write_flow("f.flow", node("cam", "camera", device=device), node("out", "file-sink", "cam", path="-"))
        live = Live(lateen, pipewire, "f.flow")
        assert live.colors(2) == [color] * 2
        live.interrupt()
    lateen.refuse("run -e 'camera device=c' -o out.mkv", "the camera 'c' is not connected", "'a'", odd)
    lateen.refuse("run -e 'test-card ! camera-sink device=a'", "already a camera of that name")
    pipewire.plug("a")
    lateen.refuse("run -e 'camera device=a' -o out.mkv", "2 cameras are called 'a'")


@pytest.mark.parametrize(
    "wish, tags",
    [
        ("-e 'camera width=200 height=100 rate=12.5'", "W200 H100 F25:2"),
        ("-e 'camera height=90'", "W160 H90 F30:1"),
        ("-e camera --size 320x200 --rate 10", "W320 H200 F10:1"),
    ],
)
def test_the_size_and_rate_are_the_nodes_or_else_the_flows(lateen, pipewire, wish, tags):
    pipewire.plug_scaler("any")
    assert lateen.run(f"{wish} --frames 0:1 -o -").stdout.startswith(f"YUV4MPEG2 {tags} ".encode())


def test_a_wish_that_cannot_be_met_is_a_warning(lateen, pipewire):
    pipewire.plug("cam")
    done = lateen.run("-e 'camera width=1920 rate=60' --frames 0:1 -o still.png")
    assert "no mode is as large and as fast as wanted; using 160x120 at 30" in done.stderr


@pytest.mark.parametrize("layout", ["MJPEG", "RGB"])
def test_corrupt_frames_are_skipped(lateen, pipewire, layout):
    pipewire.plug("cam", layout=layout, color=[200, 100, 30], corrupt=True)
    done = lateen.run("-e camera --frames 0:20 -o take.npy")
    assert done.stderr.count("sent a corrupt frame") == 1
    frames = np.load("take.npy") * 255
    assert len(frames) == 20
    assert np.abs(frames[:, 60:, :, :3] - [200, 100, 30]).max() <= 2


@pytest.mark.parametrize("clock", ["cam", "clip"])
def test_an_unplugged_camera_is_black_until_it_is_back(lateen, pipewire, clock):
    camera = pipewire.plug("mine", color=FIRST)
    write_camera_flow(clock)
    live = Live(lateen, pipewire, "f.flow")
    assert live.colors(1) == [FIRST]
    pipewire.plug("another", color=SECOND)
    pipewire.unplug(camera, "mine")
    assert live.await_color(BLACK) <= {tuple(FIRST)}
    assert "warning: the camera 'mine' is offline: it was unplugged" in live.messages
    assert live.colors(30) == [BLACK] * 30

    pipewire.plug("mine", color=[100, 128, 128], size=(320, 240))
    assert live.await_color([100, 128, 128]) <= {tuple(BLACK)}
    assert "the camera 'mine' is back" in live.messages
    assert next(live.frames)[0].shape == (120, 160)
    live.interrupt()


def test_a_camera_that_falls_silent_is_offline(lateen, pipewire):
    camera = pipewire.plug("cam", color=FIRST)
    live = Live(lateen, pipewire, "-e camera -o -")
    assert live.colors(1) == [FIRST]
    camera.send_signal(signal.SIGSTOP)
    live.await_color(BLACK)
    assert "the camera 'cam' is offline: it sends no frames" in live.messages
    camera.send_signal(signal.SIGCONT)
    live.await_color(FIRST)
    live.interrupt()


@pytest.mark.parametrize("clock", ["cam", "clip"])
def test_a_stalled_run_goes_on_with_the_newest_frame(lateen, pipewire, clock):
    pipewire.plug("cam", size=LARGER_THAN_A_PIPE, rate=15)
    write_camera_flow(clock)
    live = Live(lateen, pipewire, "f.flow")
    live.colors(3)
    stalled = now()
    next(frame for frame in pipewire.watch("cam") if frame["made"] > stalled + 1500)
    # One frame was being written, and one had been drawn.
    live.colors(2)
    assert read_bars(next(live.frames)[0], now()) > stalled + 700
    live.interrupt()


def test_stamps_follow_the_time_of_capture(lateen, pipewire):
    pipewire.plug("cam", rate=30, true_rate=8)
    lateen.run("-e camera --frames 0:12 -o take.mkv --set out.codec=ffv1")
    probe = "ffprobe -v error -show_entries frame=pts_time -of csv=p=0 take.mkv"
    lines = subprocess.check_output(probe.split(), text=True).split()
    stamps = np.array([float(line.strip(",")) for line in lines])
    made = np.array([read_bars(frame[..., 0], now()) for frame in decode("take.mkv")]) / 1000
    assert stamps[0] == 0 and len(stamps) == 12
    assert np.median(np.diff(stamps)) == pytest.approx(np.median(np.diff(made)), rel=0.3)


@pytest.mark.parametrize("name, end", [("take.mp4", "ctrl-c"), ("take.mp4", "kill"), ("take.mkv", "kill")])
def test_a_recording_plays_however_it_ends(lateen, pipewire, name, end):
    pipewire.plug("cam", color=FIRST)
    live = Live(lateen, pipewire, f"-e 'camera ! invert' -o {name}")
    wait_for(lambda: len(decode(name)) >= 5, "frames on the disk")
    if end == "kill":
        live.process.kill()
        live.process.wait()
    else:
        live.interrupt()
    frames = decode(name, layout="rgb24")
    assert len(frames) >= 5
    assert np.abs(frames[:, 60:] - (255 - to_rgb(FIRST))).max() <= 6


def test_camera_sink_publishes_to_one_watcher_after_another(lateen, pipewire):
    pipewire.plug("cam", color=FIRST)
    live = Live(lateen, pipewire, "-e 'camera ! invert ! camera-sink'")
    for _ in range(2):
        frames = list(itertools.islice(pipewire.watch("Lateen"), 10))
        assert frames[-1]["size"] == [160, 120]
        assert frames[-1]["color"] == pytest.approx(to_yuv(255 - to_rgb(FIRST)), abs=1)
        assert len({frame["made"] for frame in frames}) > 1
    assert lateen.call("devices").stdout.decode().endswith("  Lateen\n     YUY2 160x120 at 30\n")
    live.interrupt()
    assert live.messages == ""
    wait_for(lambda: pipewire.count("Lateen") == 0, "the camera to go")


def test_camera_sink_outlives_watchers_that_keep_its_buffers_and_die(lateen, pipewire):
    live = Live(lateen, pipewire, "-e 'test-card ! camera-sink' --size 64x64 --rate 100")
    for _ in range(4):
        assert len(list(itertools.islice(pipewire.watch("Lateen", hoard=4), 25))) == 25
    live.interrupt()


@pytest.mark.parametrize("size", [(1280, 720), (161, 121)])
def test_a_still_is_published_until_the_end_and_comes_back_the_same(lateen, pipewire, size):
    Image.new("RGB", size, (200, 100, 30)).save("still.png")
    live = Live(lateen, pipewire, "-e 'camera-sink device=slide' -i still.png --rate 10")
    wait_for(lambda: pipewire.count("slide"), "the camera")
    lateen.run("-e 'camera device=slide' --frames 3:4 -o back.png")
    back = np.array(Image.open("back.png").convert("RGB"), int)
    assert back.shape == (size[1], size[0], 3)
    assert np.abs(back - [200, 100, 30]).max() <= 2
    live.interrupt()


@pytest.mark.parametrize("chain", ["-e 'test-card ! camera-sink' --frames 0:12", "-e camera-sink -i clip.npy"])
def test_camera_sink_is_never_fed_faster_than_real_time(lateen, pipewire, chain):
    np.save("clip.npy", np.zeros((12, 2, 2), np.uint8))
    started = time.monotonic()
    lateen.run(f"{chain} --size 32x32 --rate 5 --stats stats.json" + " --set in.stream=true" * ("-i" in chain))
    assert time.monotonic() - started >= 10 / 5
    assert 3 <= json.loads(Path("stats.json").read_text())["frames"] <= 12


def test_a_published_flow_that_is_late_skips_ahead(lateen, pipewire):
    write_shader("count.fs", "gl_FragColor = vec4(vec3(float(FRAMEINDEX) / 219.0), 1.0);", images=())
    sinks = node("virtual", "camera-sink", "count"), node("out", "file-sink", "count", path="-")
    write_flow("f.flow", node("count", "./count.fs"), *sinks, size=LARGER_THAN_A_PIPE, rate=10)
    live = Live(lateen, pipewire, "f.flow")
    before = live.colors(3)[-1][0]
    time.sleep(1.5)
    assert live.colors(3)[-1][0] - before >= 10
    live.interrupt()
