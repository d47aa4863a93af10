"""Integers, folded arrays and array constants, as units see them."""

import numpy as np
import pytest

from support import node, write_shader
from test_loops import ONE, numbers, refuse, repeated, run, sink, source

# As floats, these bits would be denormals, infinities and NaNs of both kinds.
BITS = np.uint32(
    [[0, 1, 0x7FFFFF, 0x1000001, 0x7F800000], [0x7F800001, 0x7FFFFFFF, 0x80000000, 0xFFC00001, 0xFFFFFFFF]]
)


def write_unit(path, body, inputs, output=None, **header):
    ports = [{"NAME": name, "TYPE": "image", "X_FORMAT": "float", **keys} for name, keys in inputs.items()]
    outputs = [{"NAME": "out", "CHANNELS": next(iter(inputs)), **(output or {})}]
    write_shader(path, body, header={"INPUTS": ports, "X_OUTPUTS": outputs, **header})


@pytest.mark.parametrize("kind", ["int", "uint"])
@pytest.mark.parametrize("options", ["", "--no-fuse --precision byte"])
def test_integers_cross_units_repeats_delays_and_reduces_exactly(lateen, kind, options):
    values, port = BITS.view(f"{kind}32"), {"x": {"X_FORMAT": kind}}
    write_unit("same.fs", "gl_FragColor = IMG_THIS_PIXEL(x);", port, {"FORMAT": kind})
    write_unit("step.fs", f"gl_FragColor = X_AT(x, X_INDEX) + {kind}(1);", port, {"FORMAT": kind})
    frames = np.array([values, values[::-1], values[:, ::-1]])
    result = run(
        lateen,
        source("a", frames, stream=True),
        node("same", "./same.fs", "a"),
        repeated("step", "./step.fs", "same", count=3),
        node("late", "delay", "step", {"initial": "a"}),
        sink("late"),
        node("most", "reduce", "same", op="max"),
        sink("most", "max"),
        node("all", "reduce", "same"),
        sink("all", "sum"),
        options=options,
    )
    assert result.dtype == values.dtype and np.array_equal(result, [values, *(frames[:2] + 3)])
    assert np.array_equal(np.load("max.npy"), frames.max(0))
    assert np.array_equal(np.load("sum.npy"), frames.sum(0, dtype=values.dtype))


def test_floats_cross_a_unit_bit_for_bit(lateen):
    write_unit("move.fs", "gl_FragColor = X_CELL(x, X_ROW, X_COLUMN);", {"x": {}})
    move = repeated("move", "./move.fs", "a", count=2)
    result = run(lateen, source("a", BITS.view(np.float32)), move, sink("move"))
    assert np.array_equal(result.view(np.uint32), BITS)


def test_a_port_converts_what_it_is_given(lateen):
    write_unit("whole.fs", "gl_FragColor = IMG_THIS_PIXEL(x);", {"x": {"X_FORMAT": "int"}}, {"FORMAT": "int"})
    write_shader("half.fs", "gl_FragColor = IMG_THIS_PIXEL(inputImage) / 2.0;", header=ONE)
    a = source("a", np.float32([[-2.6, 2.5, 3.5, np.nan, 1e20, -np.inf]]))
    units = node("w", "./whole.fs", "a"), node("h", "./half.fs", "w")
    whole = run(lateen, a, *units, sink("w"), sink("h", "half"))
    assert whole.tolist() == [[-3, 2, 4, 0, 2**31 - 1, -(2**31)]]
    assert np.load("half.npy").tolist() == [[-1.5, 1, 2, 0, 2**30, -(2**30)]]


@pytest.mark.parametrize("length", [1, 16384, 16385, 70001])
def test_a_long_array_is_indexed_as_if_it_were_not_folded(lateen, length):
    body = "gl_FragColor = X_AT(x, X_LENGTH(x) - X_INDEX) + X_CELL(x, X_ROW - 1, X_COLUMN);"
    write_unit("both.fs", body, {"x": {}}, X_SIZE={"LENGTH": "$x.length + 2"})
    write_shader("plain.fs", "gl_FragColor = IMG_THIS_PIXEL(inputImage) + 1.0;", header=ONE)
    values = numbers(length)
    nodes = source("a", values), node("plain", "./plain.fs", "a"), node("both", "./both.fs", "plain")
    assert np.array_equal(run(lateen, *nodes, sink("both")), np.pad((values + 1)[::-1] + (values + 1), 1))


def test_a_table_is_indexed_from_its_top_row(lateen):
    body = "gl_FragColor = X_AT(x, X_COLUMN * X_COLUMNS(x) + X_ROW) + float(100 * X_ROWS(x));"
    write_unit("turn.fs", body, {"x": {}}, X_SIZE={"WIDTH": "$x.rows", "HEIGHT": "$x.columns"})
    table = np.arange(30, dtype=np.float32).reshape(3, 5, 2)
    result = run(lateen, source("a", table), node("turn", "./turn.fs", "a"), sink("turn"))
    assert np.array_equal(result, table.transpose(1, 0, 2) + 300)


@pytest.fixture
def look_up(lateen):
    ports = {"x": {"X_FORMAT": "int"}, "table": {"X_FORMAT": "int", "DEFAULT": [7, 2**31 - 1, -5]}}
    write_unit("look.fs", "gl_FragColor = X_AT(table, IMG_THIS_PIXEL(x).r);", ports, {"FORMAT": "int"})
    return source("a", np.int32([[2, 0, 1, 3]]))


def test_an_array_constant_is_a_parameter_until_it_is_wired(lateen, look_up):
    nodes = look_up, node("look", "./look.fs", "a"), sink("look")
    assert run(lateen, *nodes).tolist() == [[-5, 7, 2**31 - 1, 0]]
    assert run(lateen, *nodes, options="--set look.table=1,2,3,4").tolist() == [[3, 1, 2, 4]]
    given = node("look", "./look.fs", "a", table=[[1, 2], [3, 4]])
    assert run(lateen, look_up, given, sink("look")).tolist() == [[3, 1, 2, 4]]
    wired = node("look", "./look.fs", "a", {"table": "a"})
    assert run(lateen, look_up, wired, sink("look")).tolist() == [[1, 2, 0, 3]]


@pytest.mark.parametrize(
    "table, words",
    [
        ([], "empty"),
        ([[1, 2], [3]], "one length"),
        ([1, "a"], '"a" is not'),
        (True, "a list"),
        ([0.5], "32-bit integer"),
    ],
)
def test_a_wrong_constant_is_refused(lateen, look_up, table, words):
    refuse(lateen, [look_up, node("look", "./look.fs", "a", table=table), sink("look")], "test.flow:3", words)


def test_a_unit_refuses_the_shapes_that_it_does_not_take(lateen):
    square = {"$x.rows == $x.columns": "x must be square"}
    write_unit("square.fs", "gl_FragColor = X_AT(x, 0);", {"x": {}}, X_REQUIRES=square)
    nodes = node("square", "./square.fs", "a"), sink("square")
    refuse(lateen, [source("a", numbers(2, 3)), *nodes], "node 'square'", "x must be square", "'x' is 2 by 3")
    assert run(lateen, source("a", numbers(3, 3)), *nodes).shape == (3, 3)
    lateen.call("check square.fs")


@pytest.mark.parametrize(
    "body, words",
    [("X_AT(x)", "an index"), ("X_CELL(x, 1)", "a row and a column"), ("X_AT(y, 1)", "needs an image")],
)
def test_a_wrong_macro_is_refused_at_its_line(lateen, body, words):
    write_unit("bad.fs", f"gl_FragColor = {body};", {"x": {}})
    lateen.refuse("check bad.fs", "bad.fs:3", words)
