"""The filters, against plain maths."""

import numpy as np

from unit_cases import (MIDDLE, OPAQUE, PICTURE, RGB, XY, Cases, centers, ease, flat, gaussian, join, luma,
                        rotor, sample, unweigh, weigh, windows)

cases = Cases()
add = cases.add
WEIGHED, SQUARE = weigh(PICTURE), (-2, -1)


def hard_to_blur():
    """Rings of every fineness, blocks of many sizes, and a border one pixel wide, at full contrast."""
    at = centers(301, 403)
    rings = np.cos(np.pi * abs(at - (200 + 150j)) ** 2 / 403) > 0
    blocks = (np.floor(np.log2(at.real) * 1.5) + np.floor(np.log2(at.imag) * 1.5)) % 2
    border = np.pad(np.zeros((299, 401)), 1, constant_values=1)
    return join(np.dstack([rings, blocks, border]), 1)


HARD = hard_to_blur()
# Each shrinking factor is least exact at the first sigma that uses it.
for sigma in (0.3, 0.5, 1, 2, 2.31, 3, 3.03, 4, 7.6, 7.64, 9, 12, 14, 19.25, 30, 48.6, 123, 200, 308):
    add("gaussian-blur", gaussian(HARD, sigma), HARD, within=3 / 255, sigma=sigma)
for sigma in (1.5, 5):
    add("gaussian-blur", unweigh(gaussian(WEIGHED, sigma)), within=0.004, sigma=sigma)
add("gaussian-blur", flat([0.2, 0.4, 0.6], 1, 1), flat([0.2, 0.4, 0.6], 1, 1), sigma=200)

for unit, off in [("gaussian-blur", "sigma"), ("box-blur", "radius"), ("directional-blur", "distance"),
                  ("radial-blur", "zoom"), ("bilateral", "sigma"), ("median", "radius"), ("erode", "radius"),
                  ("kuwahara", "radius"), ("unsharp-mask", "amount"), ("bloom", "amount")]:
    add(unit, PICTURE, **{off: 0})

DETAIL = RGB - unweigh(gaussian(WEIGHED, 2))[..., :3]
add("unsharp-mask", join(RGB + 1.5 * np.sign(DETAIL) * np.maximum(abs(DETAIL) - 0.1, 0)), within=0.005,
    sigma=2, amount=1.5, threshold=0.1)
add("adaptive-threshold", join(ease(luma(DETAIL), -0.3, 0.1)), within=0.01, sigma=2, offset=0.1, softness=0.4)

GLOW = gaussian(weigh(join(np.maximum(RGB - 0.5, 0))), 2)[..., :3] * [2, 1, 0]
add("bloom", unweigh(WEIGHED + join(GLOW, (1 - PICTURE[..., 3:]) * GLOW.max(-1, keepdims=True))),
    threshold=0.5, sigma=2, amount=2, color=[1, 0.5, 0])

add("box-blur", unweigh(windows(WEIGHED, 3).mean(SQUARE)), radius=3)
ENDS = np.array([0.25, 1, 1, 1, 0.25]) / 3.5
add("box-blur", unweigh(windows(WEIGHED, 2) @ ENDS @ ENDS), radius=1.25)
add("directional-blur", unweigh(np.mean([sample(PICTURE, XY + i * rotor(30)) for i in range(-3, 4)], 0)),
    distance=7, angle=30)


def smeared(picture, zoom, angle):
    parts = (np.arange(100) - 49.5) / 100
    places = [MIDDLE + (XY - MIDDLE) * (1 + zoom * part) * rotor(angle * part) for part in parts]
    return unweigh(np.mean([sample(picture, at) for at in places], 0))


SOFT = gaussian(PICTURE, 1)
add("radial-blur", smeared(SOFT, 0.5, 0), SOFT, within=0.01, zoom=0.5)
add("radial-blur", smeared(SOFT, 0.2, 40), SOFT, within=0.01, zoom=0.2, angle=40)

for radius in (1, 2, 4):
    add("median", unweigh(np.median(windows(WEIGHED, radius), SQUARE)), radius=radius)
add("erode", windows(OPAQUE, 2).min(SQUARE), OPAQUE, radius=2)
add("erode", join(RGB, windows(WEIGHED, 1).min(SQUARE)[..., 3:]), alpha_only=True)
add("dilate", unweigh(windows(WEIGHED, 1).max(SQUARE)))

SOBEL = np.outer([1, 2, 1], [-1, 0, 1])
SLOPES = [(windows(WEIGHED[..., :3], 1) * kernel).sum(SQUARE) for kernel in (SOBEL, SOBEL.T)]
add("sobel", join(0.5 * np.hypot(*SLOPES)), gain=0.5)

KERNEL = dict(top_left=1, top=2, top_right=-3, left=4, center=5, right=6, bottom_left=-7, bottom=8,
              bottom_right=9)
WEIGHTS = np.reshape(list(KERNEL.values()), (3, 3))
add("convolve", join((windows(OPAQUE[..., :3], 2)[..., ::2, ::2] * WEIGHTS).sum(SQUARE) / 25 + 0.1, 1), OPAQUE,
    normalized=True, bias=0.1, spacing=2, **KERNEL)
HIDDEN = np.where(PICTURE[..., 3:] == 0, PICTURE, join(np.array([0.5, 0.2, 0.1])))
add("convolve", HIDDEN, HIDDEN, center=3, left=-1, top=-1)


def bilateral(sigma, spread):
    around, line = windows(WEIGHED, 2 * sigma), np.arange(-2 * sigma, 2 * sigma + 1)
    unlike = ((around - WEIGHED[..., None, None]) ** 2).sum(2, keepdims=True)
    weights = np.exp(-np.add.outer(line**2, line**2) / (2 * sigma**2) - unlike / (2 * spread**2))
    return unweigh((around * weights).sum(SQUARE) / weights.sum(SQUARE))


def kuwahara(radius):
    halves = slice(radius + 1), slice(radius, None)
    squares = [windows(WEIGHED, radius)[..., rows, columns] for rows in halves for columns in halves]
    calm = [(square.var(SQUARE).sum(-1, keepdims=True) + 1e-4) ** -4 for square in squares]
    return unweigh(sum(square.mean(SQUARE) * weight for square, weight in zip(squares, calm)) / sum(calm))


add("bilateral", bilateral(2, 0.3), range=0.3)
add("kuwahara", kuwahara(3), radius=3)
CORNER = np.where(((XY.real > 20) & (XY.imag > 12))[..., None], flat([1, 0.5, 0]), flat([0, 0, 0.5]))
add("kuwahara", CORNER, CORNER)

test_filter = cases.as_test()
