"""The units that remember frames or move by themselves. The run starts at frame 2, where feedback must
start afresh although FRAMEINDEX is not 0."""

from itertools import accumulate

import numpy as np
from pytest import approx

from unit_cases import HEIGHT, WIDTH, XY, Cases, ease, flat, join, lerp, over, speckles, unweigh, weigh

cases = Cases("--frames 2:14 --rate 4")
add, check = cases.add, cases.check
CLIP = np.array([speckles(seed) for seed in range(14)])
SHOWN = weigh(CLIP[2:])
TIMES = np.arange(2, 14)[:, None, None] / 4


def fold(step, frames=SHOWN):
    return np.array(list(accumulate(frames, step)))


add("trails", unweigh(fold(lambda past, now: np.maximum(now, 0.9 * past))), CLIP)
add("trails", unweigh(fold(lambda past, now: lerp(now, past, 0.7))), CLIP, mode="average", decay=0.7)
add("trails", fold(lambda past, now: over(now, past * [1, 1, 1, 0.9]), CLIP[2:]), CLIP, mode="behind")
add("frame-difference", join(2 * abs(np.diff(SHOWN, axis=0, prepend=SHOWN[:1]))[..., :3], 1), CLIP, gain=2)

LEARNED = fold(lambda past, now: lerp(past, now, 0.1))
MOVED = ease(np.linalg.norm(SHOWN - LEARNED, axis=-1, keepdims=True), 0.4, 0.6)
for result, expected in [("background", unweigh(LEARNED)), ("mask", join(MOVED, 1)),
                         ("foreground", unweigh(SHOWN * MOVED))]:
    add("background-subtraction", expected, CLIP, rate=0.1, threshold=0.5, softness=0.2, result=result)


def scan(past, now):
    return np.hstack([past[:, 3:22], now[:, 22:23].repeat(3, 1), now[:, 22:]])


add("slit-scan", fold(scan, CLIP[2:]), CLIP, speed=3)

CLEAN = np.array([flat([0.3] * 3)] * 14)
for index, frame in enumerate(CLEAN):
    frame[5:15, 3 * index : 3 * index + 6, :3] = 0.9
NOISY = CLEAN + join(np.random.default_rng(0).normal(0, 0.02, CLEAN[..., :3].shape), 0)


@check("temporal-denoise", NOISY)
def noise_falls_and_motion_leaves_no_ghost(result):
    error = (result - CLEAN[2:])[..., :3]
    assert result[0] == approx(NOISY[2], abs=1e-5)
    # An exponential average with weight a leaves (1 - a) / (1 + a) of the variance.
    assert error[-1, 18:].std() == approx(0.02 / 3, rel=0.15)
    assert abs(error).max() < 0.1


@check("grain", np.array([flat([0.5] * 3, 64, 64)] * 14), amount=0.05, saturation=0.5)
def grain_has_its_strength_and_is_new_in_each_frame(result):
    grain = result[..., :3] - 0.5
    assert grain.mean() == approx(0, abs=0.002)
    assert grain.std() == approx(0.05, rel=0.03)
    assert abs(np.corrcoef(grain[0].ravel(), grain[1].ravel())[0, 1]) < 0.08


@check("noise", None, size=4, octaves=1, speed=1, colored=True)
def noise_is_even_and_smooth_in_space_and_time(result):
    noise = result[..., :3]
    assert 0 <= noise.min() < 0.1 and 0.9 < noise.max() <= 1
    assert noise.mean() == approx(0.5, abs=0.03)
    for axis in range(3):
        assert 0.2 < abs(np.diff(noise, axis=axis)).max() < 1.5 / 4
    assert abs(np.corrcoef(noise[..., 0].ravel(), noise[..., 1].ravel())[0, 1]) < 0.15


@check("test-card", None)
def bars_are_in_order_and_the_hand_turns(result):
    bars = ["111", "110", "011", "010", "101", "100", "001", "000"]
    assert (result[0, 1, np.arange(8) * 11 // 2 + 2, :3] == 0.75 * np.array([*map(list, bars)], int)).all()
    assert result[0, -1, :, 0] == approx(XY.real[0] / WIDTH, abs=1e-5)
    right, below = np.s_[HEIGHT // 2, WIDTH // 2 + 3, 0], np.s_[HEIGHT // 2 + 3, WIDTH // 2, 0]
    assert result[2][right] > result[6][right] + 0.1 and result[6][below] > result[2][below] + 0.1


ACROSS, UP = 4 * (XY.real - WIDTH / 2) / HEIGHT, 4 * (XY.imag - HEIGHT / 2) / HEIGHT
PHASE = (0.8 * ACROSS + 0.5 * UP + 0.4 * TIMES + np.pi / 2)[..., None]
CREST = (np.sin(3 * UP - 1.8 * ACROSS)[..., None] + 1) / 2
SILK = ([0.58, 0.45, 0.62] + [0.42, 0.36, 0.33] * np.cos(PHASE + [0, 1.7, 3.2])) * lerp(0.12, 1, CREST)
add("plasma", join(lerp(SILK, 1, 0.45 * CREST**40), 1), None, warp=0, speed=2, hue=90)

test_time = cases.as_test()
