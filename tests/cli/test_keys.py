"""Keyframes: easing, sub-flows, --set, and what is refused."""

import numpy as np
import pytest

from support import node, write_flow, write_shader

TIMES = np.arange(16) / 10
PART = np.clip((TIMES - 0.2) / 1.0, 0, 1)


def ramp(first, last, ease="linear"):
    return [{"time": 0.2, "value": first, "ease": ease}, {"time": 1.2, "value": last}]


def keyed(name, kind, **keys):
    return node(name, kind, keys={"keys": keys})


@pytest.fixture
def play(lateen):
    """Runs a node named `a` at 10 frames a second, and gives one pixel of each frame."""
    write_shader("level.fs", "gl_FragColor = vec4(k);", images=(), k=7)

    def run(first, arguments="--frames 0:16"):
        write_flow("a.flow", first, node("out", "file-sink", "a", path="out.npy"), size=[2, 2], rate=10)
        lateen.run(f"a.flow {arguments}")
        return np.load("out.npy")[:, 0, 0]

    return run


@pytest.mark.parametrize(
    "ease, way",
    [
        ("linear", PART),
        ("in", PART**2),
        ("out", 1 - (1 - PART) ** 2),
        ("in-out", 3 * PART**2 - 2 * PART**3),
        ("hold", TIMES >= 1.2),
    ],
)
def test_easing(play, ease, way):
    levels = play(keyed("a", "./level.fs", k=ramp(-2, 6, ease)))[:, 0]
    np.testing.assert_allclose(levels, -2 + 8 * way, atol=1e-5)


def test_points_colors_whole_numbers_and_menus(play):
    inputs = [
        {"NAME": "p", "TYPE": "point2D"},
        {"NAME": "c", "TYPE": "color"},
        {"NAME": "n", "TYPE": "long"},
        {"NAME": "m", "TYPE": "long", "VALUES": [0, 5], "LABELS": ["off", "on"]},
    ]
    write_shader("all.fs", "gl_FragColor = vec4(p.y, c.g, float(n), float(m));", header={"INPUTS": inputs})
    keys = dict(p=ramp([0, 1], [0, 3]), c=ramp("#000000", [0, 0.5, 0]), n=ramp(0, 2), m=ramp("off", "on"))
    wanted = np.stack([1 + 2 * PART, PART / 2, np.round(2 * PART), 5 * (TIMES >= 1.2)], axis=1)
    np.testing.assert_allclose(play(keyed("a", "./all.fs", **keys)), wanted, atol=1e-5)


def test_a_range_of_frames_has_the_values_of_a_whole_run(play):
    first = keyed("a", "./level.fs", k=ramp(0, 1, "in-out"))
    np.testing.assert_array_equal(play(first, "--frames 6:9"), play(first)[6:9])


def test_set_replaces_keys(play):
    assert (play(keyed("a", "./level.fs", k=ramp(0, 1)), "--frames 0:4 --set a.k=3") == 3).all()


def test_the_outermost_node_that_speaks_decides(play):
    inner = keyed("level", "./level.fs", k=ramp(0, 1))
    write_flow("inner.flow", inner, node("out", "output", "level"), expose={"gain": "level.k"})
    write_flow("outer.flow", node("s", "./inner.flow"), node("out", "output", "s"), expose={"g": "s.gain"})
    np.testing.assert_allclose(play(node("a", "./outer.flow"))[:, 0], PART, atol=1e-5)
    np.testing.assert_allclose(play(keyed("a", "./outer.flow", g=ramp(4, 2)))[:, 0], 4 - 2 * PART, atol=1e-5)
    assert (play(node("a", "./outer.flow", g=7)) == 7).all()


def test_a_keyed_size_is_stretched_to_the_first(lateen):
    grows = node("big", "resize", "flat", keys={"keys": {"width": ramp(4, 12), "height": ramp(2, 6)}})
    write_flow("a.flow", node("flat", "solid"), grows, node("out", "file-sink", "big", path="out.npy"), rate=10)
    lateen.run("a.flow --frames 0:14 --size 8x8")
    frames = np.load("out.npy")
    assert frames.shape == (14, 2, 4, 4)
    np.testing.assert_allclose(frames[13], frames[0], atol=1e-5)


@pytest.mark.parametrize(
    "keys, words",
    [
        ([], '"keys" must be an object'),
        ({"sigme": ramp(1, 2)}, "did you mean 'sigma'"),
        ({"sigma": 4}, "the keys of 'sigma' must be a list"),
        ({"sigma": []}, "the keys of 'sigma' must be a list"),
        ({"sigma": [{"time": 0}]}, 'with a "time" and a "value"'),
        ({"sigma": [{"time": "1s", "value": 1}]}, "a number of seconds"),
        ({"sigma": ramp(1, 2)[::-1]}, "keyframe 2 of 'sigma': \"time\" must be later"),
        ({"sigma": ramp(1, -2)}, "keyframe 2 of 'sigma': parameter 'sigma' must be at least 0"),
        ({"sigma": ramp(1, 2, "bounce")}, "linear, in, out, in-out or hold"),
        ({"sigma": [{"time": 0, "value": 1, "easing": "in"}]}, "unknown key 'easing'"),
    ],
)
def test_wrong_keys_are_refused(lateen, keys, words):
    write_flow("a.flow", node("soft", "gaussian-blur", keys={"keys": keys}), node("out", "file-sink", "soft"))
    lateen.refuse("run a.flow -o out.png", "a.flow:2", "'soft'", words)


def test_a_source_takes_no_keys_even_through_a_sub_flow(lateen):
    write_flow("title.flow", node("name", "text"), node("out", "output", "name"), expose={"big": "name.size"})
    write_flow("a.flow", keyed("a", "./title.flow", big=ramp(10, 20)), node("out", "file-sink", "a"))
    lateen.refuse("run a.flow -o out.png", "'a/name'", "'size' cannot have keys")
