"""The units that move pixels, against NumPy and Pillow."""

import numpy as np
from PIL import Image

from unit_cases import (HEIGHT, LAYER, MIDDLE, OPAQUE, PICTURE, WIDTH, XY, Cases, flat, join, rotor,
                        sample, separable, unweigh, weigh)

cases = Cases()
add, check = cases.add, cases.check
# Alpha stays clear of 0 and 1, where overshoot is cut off.
VEILED = join(PICTURE[..., :3], 0.4 + 0.2 * PICTURE[..., 3:])


def pillow(picture, width, height, method="lanczos"):
    planes = weigh(picture).astype(np.float32).transpose(2, 0, 1)
    kernel = Image.Resampling[method.upper()]
    return unweigh(np.dstack([Image.fromarray(plane).resize((width, height), kernel) for plane in planes]))


def coverage(before, after):
    return np.repeat(np.eye(before), after, 0).reshape(after, before, before).mean(1)


def framed(picture, color, left=0, right=0, top=0, bottom=0):
    height, width, _ = picture.shape
    frame = flat(color, top + height + bottom, left + width + right)
    frame[top : top + height, left : left + width] = picture
    return frame


for width, height in [(13, 7), (101, 67), (WIDTH, 11), (1, 1)]:
    for method in ("lanczos", "bicubic", "bilinear"):
        add("resize", pillow(VEILED, width, height, method), VEILED, width=width, height=height, method=method)
    add("resize", unweigh(separable(weigh(PICTURE), coverage(HEIGHT, height), coverage(WIDTH, width))),
        width=width, height=height, method="area")
add("resize", PICTURE.repeat(3, 0).repeat(3, 1), scale=3, method="nearest")
add("resize", pillow(VEILED, 22, 15), VEILED, width=22)
add("resize", pillow(VEILED, 15, 10), VEILED, height=10)

STRIPES = join((np.arange(600) % 2 * np.ones((60, 1)))[..., None], 1)


@check("resize", STRIPES, width=71)
def fine_stripes_turn_gray(result):
    assert abs(result[:, 3:-3, :3] - 0.5).max() < 1 / 255


add("fit", framed(pillow(VEILED, 22, 15), [1, 0, 0], top=3, bottom=3), VEILED, width=22, height=21,
    background=[1, 0, 0])
add("fit", framed(pillow(VEILED, 22, 15), [0, 0, 0], left=8), VEILED, width=30, height=15, align=[1, 1])
add("fit", pillow(VEILED, 88, 60)[:, 14:74], VEILED, width=60, height=60, mode="cover")
add("crop", PICTURE[3:-4, 1:-2], left=1, right=2, top=3, bottom=4)
add("pad", framed(PICTURE, [0, 0, 1], 1, 2, 3, 4), left=1, right=2, top=3, bottom=4, color=[0, 0, 1])
for axis, axes in [("horizontal", 1), ("vertical", 0), ("both", (0, 1))]:
    add("flip", np.flip(PICTURE, axes), axis=axis)
for turn, quarters in [("clockwise", -1), ("half", 2), ("counterclockwise", 1)]:
    add("quarter-turn", np.rot90(PICTURE, quarters), turn=turn)

for neutral in ("resize", "transform", "corner-pin"):
    add(neutral, PICTURE)
for edge, mode in [("transparent", "constant"), ("clamp", "edge"), ("repeat", "wrap"), ("mirror", "symmetric")]:
    add("transform", unweigh(sample(PICTURE, XY - (7 - 4j), mode)), offset=[7, -4], edge=edge)
add("transform", unweigh(sample(PICTURE, (XY - 3) / rotor(20) / 1.5)), within=0.006, scale=1.5, angle=20,
    offset=[3, 0], center=[0, 0], edge="clamp")
QUARTERED = unweigh(weigh(PICTURE).reshape(15, 2, 22, 2, 4).mean((1, 3)))
add("transform", framed(QUARTERED, [0, 0, 0, 0], right=22, top=15), scale=0.5, center=[0, 0])

# A picture of positions shows where each pixel came from, and averaging does not change it.
PLACES = join(np.dstack([XY.real / WIDTH, XY.imag / HEIGHT, 0 * XY.real]), 1)


def add_warp(unit, source, within=0.002, **params):
    @check(unit, PLACES, **params)
    def pixels_come_from_there(result):
        at = np.dstack([source.real / WIDTH, source.imag / HEIGHT])
        inside = (abs(at - 0.5) < 0.44).all(-1)
        assert inside.sum() > 200
        assert abs(result[..., :2] - at)[inside].max() < within
        assert (result[..., 3][(abs(at - 0.5) > 0.56).any(-1)] == 0).all()


def project(matrix, x, y):
    u, v, w = np.tensordot(matrix, [x, y, np.ones_like(x)], 1)
    return u / w, v / w


VIEW = np.array([[0.9, 0.2, 0.1], [-0.1, 0.8, 0.15], [0.3, 0.1, 1]])
CORNERS = {name: project(VIEW, *at) for name, at in
           dict(top_left=(0, 1), top_right=(1, 1), bottom_left=(0, 0), bottom_right=(1, 0)).items()}
for reverse, matrix in [(True, VIEW), (False, np.linalg.inv(VIEW))]:
    across, up = project(matrix, PLACES[..., 0], PLACES[..., 1])
    add_warp("corner-pin", across * WIDTH + 1j * up * HEIGHT, reverse=reverse, **CORNERS)

AWAY = XY - MIDDLE
RADIUS = abs(AWAY / 1.1) / abs(MIDDLE)
add_warp("lens-distortion", MIDDLE + AWAY / 1.1 * (1 + 0.3 * RADIUS**2 + 0.1 * RADIUS**4), k1=0.3, k2=0.1,
         scale=1.1)
add_warp("swirl", MIDDLE + AWAY / rotor(90 * np.maximum(1 - abs(AWAY) / 15, 0) ** 2), 0.004, angle=90)
add("ripple", unweigh(sample(PICTURE, XY + 2 * np.sin(abs(AWAY) * np.pi / 5) * AWAY / np.maximum(abs(AWAY), 10),
                             "symmetric")), within=0.006, amplitude=2, wavelength=10)
PUSH = 6 * (LAYER[..., :2] - 0.5) @ [1, 1j] * LAYER[..., 3]
add("displace", unweigh(sample(PICTURE, XY + PUSH)), inputs={"map": LAYER}, within=0.006, distance=6)
FOLDED = abs(AWAY) * np.exp(1j * np.arccos(np.cos(5 * np.angle(AWAY))) / 5) * rotor(20)
add("kaleidoscope", unweigh(sample(OPAQUE, MIDDLE + FOLDED, "symmetric")), OPAQUE, within=0.01, segments=5,
    angle=20)

BLOCKS = weigh(PICTURE)
for top in range(0, HEIGHT, 7):
    for left in range(0, WIDTH, 7):
        block = BLOCKS[top : top + 7, left : left + 7]
        block[:] = block.mean((0, 1))
add("pixelate", unweigh(BLOCKS), size=7)

test_geometry = cases.as_test()
