"""repeat, delay and reduce, against the same loops in NumPy."""

import json

import numpy as np
import pytest

from support import node, write_flow, write_shader

ONE = {"X_OUTPUTS": [{"NAME": "out", "CHANNELS": 1}]}
DONE = {"X_OUTPUTS": [{"NAME": "out", "CHANNELS": 1}, {"NAME": "done", "CHANNELS": 1}]}
THIS = "IMG_THIS_PIXEL(inputImage)"


def numbers(*shape, seed=0):
    return np.random.default_rng(seed).uniform(-1, 1, shape).astype(np.float32)


def source(name, array, **params):
    np.save(f"{name}.npy", array)
    return node(name, "file-source", path=f"{name}.npy", **params)


def sink(wire, name="out"):
    return node(name, "file-sink", wire, path=f"{name}.npy")


def repeated(name, kind, wire=None, inputs=None, **repeat):
    return node(name, kind, wire, inputs, keys={"repeat": repeat})


def run(lateen, *nodes, options="", **keys):
    write_flow("test.flow", *nodes, **keys)
    lateen.run(f"test.flow {options} --stats stats.json")
    return np.load("out.npy")


def refuse(lateen, nodes, *words):
    write_flow("test.flow", *nodes)
    lateen.refuse("run test.flow", *words)


def draws():
    with open("stats.json") as stats:
        return json.load(stats)["passes"]


@pytest.mark.parametrize("count, options", [(1, ""), (2, ""), (7, ""), (7, "--no-fuse")])
def test_a_round_reads_the_round_before_and_costs_one_draw(lateen, count, options):
    body = "gl_FragColor = X_CELL(inputImage, X_ROW, X_COLUMN - 1) + float(X_ROUND);"
    write_shader("shift.fs", body, header=ONE)
    expected = start = numbers(5, 9)
    for number in range(count):
        expected = np.pad(expected, [(0, 0), (1, 0)])[:, :-1] + np.float32(number)
    nodes = source("a", start), repeated("shift", "./shift.fs", "a", count=count), sink("shift")
    assert np.array_equal(run(lateen, *nodes, options=options), expected)
    assert options or draws() == count + 2


def test_each_frame_starts_afresh_and_time_stands_still(lateen):
    write_shader("add.fs", f"gl_FragColor = {THIS} + float(FRAMEINDEX) + 4.0 * TIME;", header=ONE)
    frames = np.arange(24, dtype=np.float32).reshape(4, 2, 3)
    nodes = source("a", frames, stream=True), repeated("add", "./add.fs", "a", count=3), sink("add")
    assert np.array_equal(run(lateen, *nodes, rate=4), frames + 6 * np.arange(4)[:, None, None])


def test_several_pairs_are_swapped_and_an_unwired_one_starts_at_zero(lateen):
    header = {"X_OUTPUTS": [{"NAME": "out", "CHANNELS": 1}, {"NAME": "kept", "CHANNELS": 1}]}
    body = "kept = IMG_THIS_PIXEL(last); gl_FragColor = kept + IMG_THIS_PIXEL(before);"
    write_shader("sum.fs", body, images=("before", "last"), header=header)
    step = repeated("step", "./sum.fs", inputs={"last": "a"}, count=10, swap={"last": "out", "before": "kept"})
    result = run(lateen, source("a", np.float32([[1, 2]])), step, sink("step"), sink("step.kept", "kept"))
    assert result.tolist() == [[89, 178]] and np.load("kept.npy").tolist() == [[55, 110]]


@pytest.mark.parametrize(
    "repeat, rounds", [({"check": 1}, 21), ({"check": 5}, 25), ({}, 32), ({"count": 9}, 9)]
)
def test_until_waits_for_every_element_and_is_tested_every_check_rounds(lateen, repeat, rounds):
    write_shader("up.fs", f"gl_FragColor = {THIS} + 1.0; done = step(20.0, gl_FragColor);", header=DONE)
    start = np.full((40, 70), 15, np.float32)
    start[39, 69] = -1
    up = repeated("up", "./up.fs", "a", **{"count": 1000, "until": "done", **repeat})
    assert np.array_equal(run(lateen, source("a", start), up, sink("up")), start + rounds)


def test_until_ignores_the_padding_of_a_folded_array(lateen):
    write_shader("up.fs", f"gl_FragColor = {THIS} + 1.0; done = step(20.0, gl_FragColor);", header=DONE)
    up = repeated("up", "./up.fs", "a", count=99, until="done", check=1)
    assert (run(lateen, source("a", np.full(20000, 18, np.float32)), up, sink("up")) == 20).all()


@pytest.mark.parametrize("options", ["", "--no-fuse"])
def test_repeats_nest_in_sub_flows_and_what_never_changes_is_drawn_once(lateen, options):
    write_shader("half.fs", f"gl_FragColor = {THIS} * 0.5 + float(X_ROUND);", header=ONE)
    write_shader("flip.fs", "gl_FragColor = X_CELL(inputImage, X_COLUMN, X_ROW);", header=ONE)
    body = "gl_FragColor = IMG_THIS_PIXEL(a) + IMG_THIS_PIXEL(b) * float(X_ROUND);"
    write_shader("add.fs", body, ("a", "b"), ONE)
    write_flow(
        "round.flow",
        node("x", "input"),
        node("fixed", "input"),
        repeated("half", "./half.fs", "x", count=3),
        node("turned", "./flip.fs", "half"),
        node("once", "./flip.fs", "fixed"),
        node("add", "./add.fs", "turned", {"b": "once"}),
        node("y", "output", "add"),
    )
    expected, fixed = numbers(6, 6), numbers(6, 6, seed=1)
    rounds = repeated("all", "./round.flow", "a", {"fixed": "b"}, count=5)
    nodes = source("a", expected), source("b", fixed), rounds
    for outer in range(5):
        for inner in range(3):
            expected = expected * 0.5 + inner
        expected = expected.T + fixed.T * outer
    assert abs(run(lateen, *nodes, sink("all"), options=options) - expected).max() < 1e-5
    assert options or draws() == 4 + 5 * (1 + 3 + 1)
    plan = lateen.call("plan test.flow").stdout.decode()
    assert "in all/half/~repeat, 3 times" in plan and "dropped" not in plan


def test_a_sub_flow_may_exchange_its_inputs_without_drawing(lateen):
    ports = node("p", "input"), node("q", "input"), node("r", "output", "q"), node("s", "output", "p")
    write_flow("cross.flow", *ports)
    a, b = numbers(2, 3), numbers(2, 3, seed=1)
    cross = repeated("cross", "./cross.flow", "a", {"q": "b"}, count=3, swap={"p": "r", "q": "s"})
    assert np.array_equal(run(lateen, source("a", a), source("b", b), cross, sink("cross")), b)


def test_a_repeat_starts_and_feeds_a_delay(lateen):
    write_shader("twice.fs", f"gl_FragColor = {THIS} * 2.0;", header=ONE)
    result = run(
        lateen,
        source("a", np.float32([[1, 3]])),
        repeated("first", "./twice.fs", "a", count=4),
        node("last", "delay", "next", {"initial": "first"}),
        repeated("next", "./twice.fs", "last", count=3),
        sink("next"),
        options="--frames 0:3",
    )
    assert result.tolist() == [[[128 * 8**i, 384 * 8**i]] for i in range(3)]
    assert draws() == 1 + 3 + 2


def test_a_repeated_unit_takes_its_size_and_can_be_bypassed(lateen):
    write_shader("up.fs", f"gl_FragColor = {THIS} + 1.0;", header=ONE)
    keys = {"repeat": {"count": 3}, "size": [4, 2]}
    a = source("a", np.ones((5, 5), np.float32))
    assert run(lateen, a, node("up", "./up.fs", "a", keys=keys), sink("up")).tolist() == [[4] * 4] * 2
    assert (run(lateen, a, node("up", "./up.fs", "a", keys={**keys, "bypass": True}), sink("up")) == 1).all()


@pytest.mark.parametrize(
    "repeat, words",
    [
        (3, "must be an object with a count"),
        ({"count": 0}, "count must be a whole number from 1"),
        ({"count": 1e9}, "to 10000000"),
        ({"count": 2, "check": 0.5}, "check must be"),
        ({"count": 2, "swap": {"on": "out"}}, "unknown input port 'on'"),
        ({"count": 2, "swap": {"in": "other"}}, "unknown output port 'other'"),
        ({"count": 2, "until": "finished"}, "unknown output port 'finished'"),
        ({"count": 2, "times": 2}, "unknown key 'times'"),
    ],
)
def test_a_wrong_repeat_is_refused_at_its_node(lateen, repeat, words):
    nodes = source("a", numbers(2, 2)), node("x", "invert", "a", keys={"repeat": repeat}), sink("x")
    refuse(lateen, nodes, "test.flow:3: node 'x'", words)


def test_what_cannot_be_repeated_is_refused(lateen):
    a = source("a", numbers(8, 8))
    write_shader("shrink.fs", f"gl_FragColor = {THIS};", header={"X_SIZE": {"WIDTH": "$WIDTH / 2"}})
    refuse(lateen, [a, repeated("x", "./shrink.fs", "a", count=2), sink("x")], "node 'x'", "turns 8x8 into 4x8")
    refuse(lateen, [a, repeated("x", "delay", "a", count=2), sink("x")], "only a unit or a sub-flow")
    write_flow("late.flow", node("i", "input"), node("d", "delay", "i"), node("o", "output", "d"))
    refuse(lateen, [a, repeated("x", "./late.flow", "a", count=2), sink("x")], "node 'x/d'", "inside a repeat")
    inner = repeated("n", "invert", "i", count=5000)
    write_flow("many.flow", node("i", "input"), inner, node("o", "output", "n"))
    refuse(lateen, [a, repeated("x", "./many.flow", "a", count=5000), sink("x")], "25000000 rounds")


def test_a_cycle_that_could_never_start_is_drawn(lateen):
    a = source("a", numbers(2, 2))
    nodes = a, node("d", "delay", "a", {"initial": "x"}), node("x", "invert", "d"), sink("x")
    refuse(lateen, nodes, "d -> x -> d", "'initial'")
    write_flow("late.flow", node("i", "input"), node("d", "delay", "i"), node("n", "invert", "i"),
               node("o", "output", "n"), node("p", "output", "d"))
    refuse(lateen, [node("s", "./late.flow", "x"), node("x", "invert", "s"), sink("x")], "s/n -> x -> s/n")


def tree(frames, combine, first=0):
    """Folds over the binary tree of indices, in which a missing half leaves the other as it is."""
    level = dict(enumerate(frames, first))
    while len(level) > 1:
        pairs = {}
        for index, frame in level.items():
            pairs[index // 2] = combine(pairs[index // 2], frame) if index // 2 in pairs else frame
        level = pairs
    return level.popitem()[1]


def test_the_four_operations_run_beside_a_stream_and_a_still(lateen):
    frames, still = numbers(13, 4, 5), numbers(3, 2)
    frames[6, 0, 0] = np.nan
    nodes = [source("a", frames, stream=True), source("b", still), sink("a"), sink("b", "still")]
    for op in ("sum", "mean", "min", "max"):
        nodes += [node(f"{op}-of", "reduce", "a", op=op), sink(f"{op}-of", op)]
    np.testing.assert_array_equal(run(lateen, *nodes), frames)
    np.testing.assert_array_equal(np.load("still.npy"), still)
    np.testing.assert_array_equal(np.load("sum.npy"), tree(frames, np.add))
    np.testing.assert_allclose(np.load("mean.npy"), frames.mean(0), atol=1e-6)
    np.testing.assert_array_equal(np.load("min.npy"), frames.min(0))
    np.testing.assert_array_equal(np.load("max.npy"), frames.max(0))


@pytest.mark.parametrize(
    "op, first, end", [("./op.fs", 0, 11), ("./op.fs", 5, 19), ("./op.flow", 3, 4), ("./op.flow", 3, 9)]
)
def test_a_unit_folds_in_the_tree_of_frame_indices(lateen, op, first, end):
    """The unit is neither associative nor commutative, so only that very tree gives these numbers."""
    write_shader("op.fs", "gl_FragColor = 2.0 * IMG_THIS_PIXEL(p) - IMG_THIS_PIXEL(q) + TIME;", ("p", "q"), ONE)
    write_flow("op.flow", node("p", "input"), node("q", "input"), node("op", "./op.fs", "p", {"q": "q"}),
               node("o", "output", "op"))
    frames = np.random.default_rng(0).integers(-9, 9, (20, 3, 2)).astype(np.float32)
    nodes = source("a", frames, stream=True), node("all", "reduce", "a", op=op), sink("all")
    result = run(lateen, *nodes, options=f"--frames {first}:{end}")
    assert np.array_equal(result, tree(frames[first:end], lambda p, q: 2 * p - q, first))


def test_the_result_goes_on_with_stills_into_a_picture(lateen):
    write_shader("scale.fs", "gl_FragColor = IMG_THIS_PIXEL(a) * IMG_THIS_PIXEL(b);", ("a", "b"))
    frames, gain = abs(numbers(5, 4, 4)), abs(numbers(4, 4, seed=1))
    result = run(
        lateen,
        source("a", frames, stream=True),
        source("b", gain),
        node("all", "reduce", "a", op="max"),
        node("scaled", "./scale.fs", "all", {"b": "b"}),
        sink("scaled"),
        node("picture", "file-sink", "scaled", path="result.ppm"),
        node("other", "file-sink", "b", path="still.pgm"),
    )
    assert np.array_equal(result[..., 0], frames.max(0) * gain) and (result[..., 3] == 1).all()
    assert "for each pair that all combines" in lateen.call("plan test.flow").stdout.decode()


def test_a_still_beside_a_clip_lasts_as_long_in_a_video(lateen):
    a, b = source("a", numbers(3, 2, 2), stream=True), source("b", numbers(2, 2))
    run(lateen, a, b, sink("a"), node("video", "file-sink", "b", path="still.y4m"))
    with open("still.y4m", "rb") as video:
        assert video.read().count(b"FRAME\n") == 3


@pytest.mark.slow
def test_a_sum_of_100000_frames_keeps_six_digits(lateen):
    frames = (0.1 + abs(numbers(100_000, 1, 2)) / 100).astype(np.float32)
    result = run(lateen, source("a", frames, stream=True), node("all", "reduce", "a"), sink("all"))
    assert abs(result / frames.sum(0, dtype=float) - 1).max() < 5e-7


def test_a_result_is_no_stream(lateen):
    a, folded = source("a", numbers(3, 2, 2), stream=True), node("all", "reduce", "a")
    mixed = node("x", "blend", "all", {"layer": "a"})
    refuse(lateen, [a, folded, mixed, sink("x")], "test.flow:4: node 'x'", "stream from 'a'")
    refuse(lateen, [a, folded, node("x", "delay", "all"), sink("x")], "node 'x'", "takes a stream")
    refuse(lateen, [a, folded, node("x", "reduce", "all"), sink("x")], "node 'x'", "takes a stream")
    refuse(lateen, [node("d", "delay", "x"), node("x", "reduce", "d"), sink("x")], "node 'x'", "cycle")


@pytest.mark.parametrize(
    "op, words", [("middle", "sum, mean, min, max"), ("invert", "two inputs"), ("./no.fs", "no.fs")]
)
def test_a_wrong_op_is_refused(lateen, op, words):
    refuse(lateen, [source("a", numbers(2, 2)), node("x", "reduce", "a", op=op), sink("x")], "node 'x'", words)
