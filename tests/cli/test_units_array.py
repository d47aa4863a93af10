"""The units for arrays, against NumPy."""

import numpy as np

from unit_cases import PICTURE, Cases

cases = Cases()
RANDOM = np.random.default_rng(0)
LONG = RANDOM.uniform(1, 2, 1_100_001).astype(np.float32)
TABLE = RANDOM.normal(size=(9, 9)).astype(np.float32)


def gives(expected, within=1e-6):
    def check(result):
        assert result.squeeze().shape == np.shape(expected)
        assert abs(result.squeeze() - expected).max() <= within * abs(np.asarray(expected)).max()

    return check


for name, fold in {"sum": np.sum, "mean": np.mean, "min": np.min, "max": np.max}.items():
    cases.add(f"frame-{name}", gives(fold(PICTURE, (0, 1))))
    cases.add(f"frame-{name}", gives(fold(LONG.astype(float))), LONG)

COUNTS = np.stack([np.histogram(PICTURE[..., channel], 7, (0, 1))[0] for channel in range(4)], 1)
cases.add("histogram", gives(COUNTS, 0), bins=7)
cases.add("histogram", gives(np.histogram(LONG, 4, (-0.5, 1.5))[0], 0), LONG, bins=4, low=-0.5, high=1.5)
cases.add("matrix-multiply", gives(TABLE @ TABLE), TABLE, {"b": TABLE})
SPECTRUM = np.fft.fft(TABLE, axis=0)
cases.add("fft", gives(np.dstack([SPECTRUM.real, SPECTRUM.imag]), 1e-5), TABLE)

test_unit = cases.as_test()


def test_the_last_block_of_an_array_is_not_padded_for_a_mean(lateen):
    np.save("in.npy", np.arange(1, 11, dtype=np.float32))
    lateen.run("-e 'frame-mean ! reduce op=max' -i in.npy --set in.block=4 -o out.npy")
    assert np.load("out.npy").item() == 9.5


def test_the_extremes_of_a_frame_keep_nan(lateen):
    np.save("in.npy", np.float32([[1, np.nan, 3]]))
    for name in ("min", "max"):
        lateen.run(f"-e frame-{name} -i in.npy -o out.npy")
        assert np.isnan(np.load("out.npy")).all()
