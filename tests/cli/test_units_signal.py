"""The filters of signals, on one frame. test_signal_examples.py takes them across blocks."""

from signal_maths import convolve_2d, recurse
from unit_cases import OPAQUE, Cases

cases = Cases()
TAPS, KERNEL = [0.5, -1, 0, 2], [[1, 0, -2, 0.5], [0.25, 3, 0, 0], [0, 0, 1, -1]]


def equal_to(wanted):
    def check(result):
        assert abs(result - wanted).max() < 1e-5

    return check


cases.add("fir", equal_to(recurse(TAPS, [], OPAQUE)), OPAQUE, taps=TAPS)
cases.add("fir-2d", equal_to(convolve_2d(OPAQUE, KERNEL)), OPAQUE, kernel=KERNEL)
# Complex poles, two real ones, a double one, and none.
for a1, a2 in ((-1.2, 0.7), (0.3, -0.4), (1, 0.25), (0, 0)):
    wanted = recurse([0.3, -0.2, 0.5], [a1, a2], OPAQUE)
    cases.add("biquad", equal_to(wanted), OPAQUE, b0=0.3, b1=-0.2, b2=0.5, a1=a1, a2=a2)

test_unit = cases.as_test()
