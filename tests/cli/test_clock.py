"""Which source sets the pace, and which frames the others give."""

from pathlib import Path

import numpy as np
import pytest

from support import node, write_flow, write_shader


def write_counter(path, frames, rate):
    """A clip of one gray pixel, whose level is the frame's number plus one."""
    head = f"YUV4MPEG2 W1 H1 F{rate}:1 Cmono XCOLORRANGE=FULL\n".encode()
    Path(path).write_bytes(head + b"".join(b"FRAME\n" + bytes([n + 1]) for n in range(frames)))


def levels(lateen, options="", clock=None, **second):
    """The levels that a 5 fps clip of 3 frames shows beside a 10 fps clip of 16."""
    write_counter("fast.y4m", 16, 10)
    write_counter("slow.y4m", 3, 5)
    write_shader("pick.fs", "gl_FragColor = IMG_THIS_PIXEL(b);", images="ab")
    write_flow(
        "a.flow",
        node("unused", "file-source", path="missing.mp4"),
        node("fast", "file-source", path="fast.y4m"),
        node("slow", "file-source", path="slow.y4m", **second),
        node("pick", "./pick.fs", "fast", {"b": "slow"}),
        node("out", "file-sink", "pick", path="out.npy", channels=1),
        **({"clock": clock} if clock else {}),
    )
    lateen.run(f"a.flow {options}")
    return "".join(str(round(level * 255)) for level in np.load("out.npy").ravel())


@pytest.mark.parametrize(
    "second, wanted",
    [
        ({}, "1122333333333333"),
        ({"end": "loop"}, "1122331122331122"),
        ({"end": "clear"}, "1122330000000000"),
        ({"start": 0.3}, "1111122333333333"),
        ({"start": 0.3, "end": "clear"}, "0001122330000000"),
        ({"start": -0.3, "end": "loop"}, "2331122331122331"),
    ],
)
def test_other_sources_follow_the_clock(lateen, second, wanted):
    assert levels(lateen, **second) == wanted
    assert levels(lateen, "--frames 7:12", **second) == wanted[7:12]


def test_a_named_clock(lateen):
    assert levels(lateen, clock="slow") == "123"


def test_time_stays_absolute_in_a_part(lateen):
    write_shader("time.fs", "gl_FragColor = vec4(TIME, TIMEDELTA, FRAMEINDEX, DATE.w);", images=())
    step = 1001 / 30000
    for first in (0, 100):
        lateen.run(f"time.fs --size 1x1 --rate 30000/1001 --frames {first}:{first + 3} -o out.npy")
        seen = np.load("out.npy")[:, 0, 0]
        wanted = [[n * step, step * (n > 0), n] for n in range(first, first + 3)]
        np.testing.assert_allclose(seen[:, :3], wanted, rtol=1e-6)
        assert len(set(seen[:, 3])) == 1
    lateen.run("time.fs --size 1x1 -o still.npy")
    assert np.load("still.npy").shape == (1, 1, 4)


def test_ranges_past_the_end(lateen):
    write_counter("in.y4m", 5, 10)
    assert "has only 5 frames" in lateen.run("-i in.y4m --frames 3:9 -o out.npy").stderr
    assert len(np.load("out.npy")) == 2
    assert lateen.run("-i in.y4m --frames 1: -o out.npy").stderr == ""
    assert len(np.load("out.npy")) == 4
    lateen.refuse("run -i in.y4m --frames 5:9 -o none.npy", "no frame 5")
    lateen.refuse("run -e test-card --frames 5: -o none.npy", "needs an end")


def test_the_first_clip_is_the_clock_even_if_nothing_reads_it(lateen):
    write_counter("short.y4m", 2, 10)
    write_counter("long.y4m", 5, 10)
    write_flow("inner.flow", node("clip", "file-source", path="short.y4m"), node("out", "output", "clip"))
    header = {"IMPORTED": {"x": {"PATH": "short.y4m"}}}
    write_shader("imports.fs", "gl_FragColor = IMG_THIS_PIXEL(x);", header=header)
    for first, read, frames in (
        (node("a", "file-source", path="short.y4m"), "b", 2),
        (node("a", "./inner.flow"), "a", 5),
        (node("a", "./imports.fs", "b"), "a", 5),
    ):
        write_flow("a.flow", first, node("b", "file-source", path="long.y4m"), node("out", "file-sink", read))
        lateen.run("a.flow -o out.npy")
        assert len(np.load("out.npy")) == frames


def test_a_loop_with_rounded_timestamps_does_not_drift(lateen):
    write_counter("five.y4m", 5, 60)
    lateen.run("-i five.y4m -o five.mkv --set out.codec=ffv1")
    write_counter("clock.y4m", 255, 60)
    loop = node("loop", "file-source", path="five.mkv", end="loop", start=-1000)
    write_flow("a.flow", node("clock", "file-source", path="clock.y4m"), loop, node("out", "file-sink", "loop"))
    lateen.run("a.flow -o out.npy")
    assert np.round(np.load("out.npy")[:, 0, 0, 0] * 255).tolist() == [n % 5 + 1 for n in range(255)]
