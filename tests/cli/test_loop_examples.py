"""The examples that iterate, each against an answer that was found another way."""

import numpy as np
import pytest

import ldpc
from support import ROOT

EXAMPLES = ROOT / "data/examples"
TESTED = {"heat", "matrix-product", "fft", "life", "reaction-diffusion", "ldpc"}


def run(lateen, name, options="", **sources):
    for source, array in sources.items():
        np.save(f"{source.rstrip('_')}.npy", array)
        options += " -i {0}={0}.npy".format(source.rstrip("_"))
    assert lateen.run(f"'{EXAMPLES}/{name}.flow' -o out.npy {options}").stderr == ""
    return np.load("out.npy")


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape).astype(np.float32)


def test_heat_settles_on_a_harmonic_function(lateen):
    y, x = np.mgrid[:24, :33] / 32
    exact = x * x - y * y + x * y
    start = exact.astype(np.float32)
    start[1:-1, 1:-1] = 0
    result = run(lateen, "heat", in_=start)
    assert abs(result - exact).max() < 3e-4
    assert np.array_equal(result[0], start[0]) and np.array_equal(result[:, -1], start[:, -1])


def test_matrix_product(lateen):
    a, b = noise(37, 120), noise(120, 21)
    assert abs(run(lateen, "matrix-product", a=a, b=b) - a.astype(float) @ b).max() < 1e-4
    assert abs(run(lateen, "matrix-product", a=a, b=b[:, 0])[:, 0] - a.astype(float) @ b[:, 0]).max() < 1e-4
    command = f"run '{EXAMPLES}/matrix-product.flow' -i a=a.npy -i b=a.npy -o no.npy"
    lateen.refuse(command, "as many columns", "37 by 120")


@pytest.mark.parametrize("shape", [(1,), (2,), (1024,), (2 * 3 * 5 * 49,), (257,), (1 << 15,), (24, 5)])
def test_fft_and_its_inverse(lateen, shape):
    signal = noise(*shape)
    spectrum, exact = run(lateen, "fft", in_=signal) @ [1, 1j], np.fft.fft(signal, axis=0)
    assert spectrum.shape == shape and abs(spectrum - exact).max() < 2e-6 * abs(exact).max()
    back = run(lateen, "fft", "--set spectrum.inverse=true", in_=exact.astype(np.complex64)) @ [1, 1j]
    assert abs(back - signal).max() < 1e-5


def test_life_keeps_conways_rules(lateen):
    cells = run(lateen, "life", "--size 48x32 --frames 0:12 --set paint.zoom=1")[..., 0] == 1
    around = sum(np.roll(cells, (y, x), (1, 2)).astype(int) for y in (-1, 0, 1) for x in (-1, 0, 1)) - cells
    assert np.array_equal(cells[1:], ((around == 3) | cells & (around == 2))[:-1])
    assert 0.1 < cells[-1].mean() < 0.5


def test_reaction_diffusion_follows_gray_and_scott(lateen):
    red = run(lateen, "reaction-diffusion", "--size 80x60 --frames 0:10 --set paint.zoom=1")[-1, ..., 0]
    y, x = np.mgrid[-30:30, -40:40]
    u, v = np.ones((60, 80)), 1.0 * (x * x + x * y + y * y < 20)
    for _ in range(160):
        flow_u, flow_v = (sum(np.roll(a, by, axis) - a for by in (-1, 1) for axis in (0, 1)) for a in (u, v))
        u, v = u + 0.2 * flow_u - u * v * v + 0.055 * (1 - u), v + 0.1 * flow_v + u * v * v - 0.117 * v
    assert abs((red - 0.02) / 0.98 / 2.5 - v).max() < 1e-4 and v.max() > 0.3


def test_ldpc_decodes_the_words_that_a_plain_decoder_does(lateen):
    words, llrs = ldpc.transmit(75, 1.5, seed=1)
    assert ldpc.CHECKS.sum() == 1824 and not (words @ ldpc.CHECKS.T % 2).any() and 0.45 < words.mean() < 0.55
    bits = run(lateen, "ldpc", in_=llrs)
    assert bits.shape == words.shape and bits.dtype == np.uint8
    right = (bits == words).all(1)
    plain = np.array([(ldpc.decode(row) == word).all() for row, word in zip(llrs, words)])
    # Rounding may tip a word that wanders for most of its hundred rounds.
    assert (right != plain).sum() <= 1 and 3 <= (~plain).sum() <= 20


def test_ldpc_refuses_rows_of_another_length(lateen):
    np.save("in.npy", noise(3, 575))
    lateen.refuse(f"run '{EXAMPLES}/ldpc.flow' -i in.npy -o out.npy", "576 LLRs")


def test_examples_run_on_their_own_samples(lateen):
    def result(name):
        lateen.run(f"'{EXAMPLES}/{name}.flow' -o out.npy")
        return np.load("out.npy")

    def sample(path):
        return np.loadtxt(EXAMPLES / path, delimiter=",")

    assert (result("matrix-product") == sample("matrices/a.csv") @ sample("matrices/b.csv")).all()
    assert (result("ldpc") == ldpc.transmit(8, 2.5, seed=4)[0]).all()
    plate = result("heat")
    around = plate[:-2, 1:-1] + plate[2:, 1:-1] + plate[1:-1, :-2] + plate[1:-1, 2:]
    assert plate[1:-1, 1:-1].min() > 0 and abs(around / 4 - plate[1:-1, 1:-1]).max() < 1e-3
    signal = np.genfromtxt(EXAMPLES / "signals/noisy.csv")
    assert abs(result("fft") @ [1, 1j] - np.fft.fft(signal[~np.isnan(signal)])).max() < 1e-2
