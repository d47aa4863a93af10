"""Where arrays could give a wrong result in silence: each is right, refused or warned of."""

import wave
from pathlib import Path

import numpy as np
import pytest

from support import node, write_flow, write_shader
from test_loops import ONE, THIS, numbers, refuse, run, sink, source


def warnings_of(lateen, *nodes):
    write_flow("test.flow", *nodes)
    return lateen.run("test.flow").stderr


def write_adder():
    write_shader("add.fs", "gl_FragColor = IMG_THIS_PIXEL(a) + IMG_THIS_PIXEL(b);", ("a", "b"), ONE)


@pytest.mark.parametrize("columns", [1, 3])
def test_padding_stays_out_after_a_change_of_width(lateen, columns):
    a, b = numbers(7, 2), numbers(2, columns, seed=1)
    product = node("product", "matrix-multiply", "a", {"b": "b"})
    mean = node("mean", "frame-mean", "product")
    sources = source("a", a, block=4), source("b", b)
    means = run(lateen, *sources, product, mean, sink("mean"), sink("product", "all"))
    assert np.allclose(means.ravel(), [(a[:4] @ b).mean(), (a[4:] @ b).mean()], atol=1e-6)
    assert np.allclose(np.load("all.npy"), a @ b, atol=1e-6)


@pytest.mark.parametrize("size", [{"LENGTH": "$b.rows"}, {"WIDTH": 1, "HEIGHT": "min($b.rows, 4)"}])
def test_rows_may_come_from_any_input(lateen, size):
    body = "gl_FragColor = X_CELL(b, X_ROW, 1) + X_AT(a, 0);"
    write_shader("pick.fs", body, ("a", "b"), {**ONE, "X_SIZE": size})
    b = numbers(7, 3)
    sources = source("a", np.float32([5, 0, 0, 0])), source("b", b, block=4)
    units = node("pick", "./pick.fs", "a", {"b": "b"}), node("least", "frame-min", "pick")
    picked = run(lateen, *sources, *units, sink("pick"), sink("least", "min"))
    assert np.array_equal(picked.ravel(), b[:, 1] + 5)
    assert np.load("min.npy").ravel().tolist() == [picked[:4].min(), picked[4:].min()]


def test_a_histogram_as_long_as_a_block_keeps_all_its_bins(lateen):
    values = np.arange(300, dtype=np.float32) / 300
    counts = run(lateen, source("a", values, block=256), node("h", "histogram", "a"), sink("h"))
    assert counts.shape == (2, 1, 256) and counts.sum((1, 2)).tolist() == [256, 44]


def test_a_square_block_that_is_transposed_is_not_cut(lateen):
    size = {"WIDTH": "$inputImage.rows", "HEIGHT": "$inputImage.columns"}
    body = "gl_FragColor = X_CELL(inputImage, X_COLUMN, X_ROW);"
    write_shader("turn.fs", body, header={**ONE, "X_SIZE": size})
    a = numbers(5, 3)
    turned = run(lateen, source("a", a, block=3), node("turn", "./turn.fs", "a"), sink("turn"))
    assert np.array_equal(turned, [a[:3].T, np.pad(a[3:], [(0, 1), (0, 0)]).T])


@pytest.mark.parametrize("a, b", [(20000, 16000), (16000, 20000), (20000, 19999)])
@pytest.mark.parametrize("kind, port", [("./add.fs", "b"), ("delay", "initial")])
def test_a_folded_array_is_not_stretched(lateen, a, b, kind, port):
    write_adder()
    nodes = source("a", numbers(a)), source("b", numbers(b)), node("n", kind, "a", {port: "b"}), sink("n")
    refuse(lateen, nodes, str(a), str(b), "one length")


def test_one_number_is_spread_over_a_folded_array(lateen):
    write_adder()
    nodes = source("a", numbers(20000)), source("b", np.float32([2])), node("n", "./add.fs", "a", {"b": "b"})
    assert np.array_equal(run(lateen, *nodes, sink("n")), numbers(20000) + 2)


@pytest.mark.parametrize("dtype, step", [(np.uint8, 1), (np.uint16, 257)])
def test_integers_for_a_picture_get_advice_that_works(lateen, dtype, step):
    pixels = np.arange(256, dtype=np.uint8).repeat(3).reshape(16, 16, 3)
    np.save("in.npy", pixels.astype(dtype) * step)
    warning = lateen.run("-i in.npy -o out.ppm").stderr
    assert dtype.__name__ in warning
    advice = warning[warning.index("-e '"):].strip()
    assert lateen.run(f"{advice} -i in.npy -o out.ppm --set out.depth=8").stderr == ""
    assert Path("out.ppm").read_bytes().endswith(pixels.tobytes())


@pytest.mark.parametrize("first", [np.float32([[0.5]]), np.uint32([[4_000_000_000]])], ids=["float", "uint"])
def test_a_delay_of_integers_refuses_another_initial_type(lateen, first):
    sources = source("a", np.int32([[[1]], [[2]]]), stream=True), source("b", first)
    nodes = *sources, node("late", "delay", "a", {"initial": "b"}), sink("late")
    refuse(lateen, nodes, "late", "'initial'", first.dtype.name)


@pytest.mark.parametrize("channels", [2, 4])
def test_csv_and_wav_keep_the_channels_that_a_unit_states(lateen, channels):
    outputs = {"X_OUTPUTS": [{"NAME": "out", "CHANNELS": channels}]}
    write_shader("fan.fs", f"gl_FragColor = {THIS}.r * vec4(1, 2, 3, 4);", header=outputs)
    write_shader("plain.fs", f"gl_FragColor = {THIS};")
    units = node("fan", "./fan.fs", "a"), node("plain", "./plain.fs", "fan")
    table = node("c", "file-sink", "plain", path="out.csv")
    sinks = table, node("w", "file-sink", "fan", path="out.wav", depth=16)
    warnings_of(lateen, source("a", np.float32([0.125, -0.125])), *units, *sinks)
    expected = np.outer([0.125, -0.125], range(1, channels + 1))
    assert np.array_equal(np.loadtxt("out.csv", delimiter=","), expected)
    with wave.open("out.wav") as sound:
        assert (sound.getnchannels(), sound.getnframes()) == (channels, 2)


@pytest.mark.parametrize(
    "given, asked, op, warned",
    [("int64", "auto", "sum", True), ("int32", "int64", "sum", True), ("int32", "auto", "sum", False),
     ("int64", "int64", "max", False)],
)
def test_a_sum_of_integers_warns_whoever_expects_64_bits(lateen, given, asked, op, warned):
    a = source("a", np.full((3, 1, 1), 10**9, given), stream=True)
    out = node("out", "file-sink", "all", path="out.npy", dtype=asked)
    assert ("wraps around" in warnings_of(lateen, a, node("all", "reduce", "a", op=op), out)) == warned


@pytest.mark.parametrize("value, warned", [(1.005, False), (1.5, True), (-0.1, True)])
def test_a_picture_that_is_clipped_to_bytes_warns(lateen, value, warned):
    write_shader("flat.fs", f"gl_FragColor = vec4({value});", ())
    warning = lateen.run("flat.fs --size 2x2 -o out.npy --set out.dtype=uint8").stderr
    assert ("clamped" in warning) == warned
    assert (np.load("out.npy") == (255 if value > 0 else 0)).all()


@pytest.mark.parametrize("unit", ["fir", "biquad"])
def test_a_unit_that_remembers_refuses_overlap(lateen, unit):
    nodes = source("a", numbers(100), block=10, overlap=2), node("filter", unit, "a"), sink("filter")
    refuse(lateen, nodes, "filter", "overlap")
