"""The generators and the stylizing units, against plain maths and known answers."""

import numpy as np
from pytest import approx

from unit_cases import (HEIGHT, MIDDLE, OPAQUE, PICTURE, RGB, WIDTH, XY, Cases, ease, fade, flat, join, lerp,
                        luma, sample, unweigh, weigh)

cases = Cases()
add, check = cases.add, cases.check
AWAY = XY - MIDDLE
BLACK, WHITE = flat([0, 0, 0]), flat([1, 1, 1])

add("solid", flat([0.1, 0.2, 0.3, 0.4]), None, color=[0.1, 0.2, 0.3, 0.4])
add("gradient", fade(flat([1, 0, 0, 0]), WHITE, XY.real / WIDTH), None, start_color=[1, 0, 0, 0])
add("gradient", fade(BLACK, WHITE, np.minimum(abs(AWAY) / 22, 1)), None, shape="radial", start=[0.5, 0.5])
add("gradient", fade(BLACK, WHITE, np.angle(AWAY) / (2 * np.pi) % 1), None, shape="conic", start=[0.5, 0.5])
add("checker", fade(flat([0.8] * 3), flat([0.4] * 3), (np.indices((HEIGHT, WIDTH)) // 4).sum(0) % 2), None,
    size=4)
add("grid", fade(BLACK, WHITE, ((AWAY.real + 1) % 10 < 2) | ((AWAY.imag + 1) % 10 < 2)), None, size=10)
add("zone-plate", fade(BLACK, WHITE, np.cos(np.pi * abs(AWAY) ** 2 / WIDTH / 2) ** 2), None)
add("shape", WHITE * ((abs(AWAY.real) < 6) & (abs(AWAY.imag) < 12))[..., None], None, shape="rectangle",
    size=[0.8, 0.4], angle=90)
add("shape", fade(0 * WHITE, WHITE, ease(abs(AWAY), 12, 6)), None, feather=6)


def add_area(area, **params):
    @check("shape", None, **params)
    def it_covers_its_area(result):
        assert result[..., 3].sum() == approx(area, rel=0.02)


add_area(np.pi * 18 * 9, size=[1.2, 0.6])
add_area(np.pi * 18 * 2, line_width=2)
add_area(18**2 - (4 - np.pi) * 4.5**2, shape="rectangle", roundness=0.5)
add_area(3 * 18 * 12 * np.sin(np.pi / 3), shape="polygon", points=6, size=[1.2, 0.8])
add_area(1.5 * 15**2 * np.sin(np.pi / 3), shape="polygon", points=3, size=[1, 1])
add_area(5 * 15 * 6 * np.sin(np.pi / 5), shape="star", size=[1, 1])

CORNERWARD = np.hypot(AWAY.real / WIDTH, AWAY.imag / HEIGHT)[..., None] / np.hypot(0.5, 0.5)
add("vignette", join(RGB * (1 - 0.8 * ease(CORNERWARD, 0.4, 1))), amount=0.8)
add("cel-shade", join(RGB - luma(PICTURE) + np.round(3 * luma(PICTURE)) / 3), levels=4, softness=0)
add("grain", PICTURE, amount=0)
add("crt", PICTURE, scanlines=0, stripes=0, curvature=0)

SPLIT = [sample(PICTURE, XY + 3 * way * AWAY / abs(MIDDLE)) for way in (-1, 0, 1)]
add("chromatic-aberration", unweigh(np.dstack([SPLIT[0][..., 0], weigh(PICTURE)[..., 1], SPLIT[2][..., 2],
                                               np.max(SPLIT, 0)[..., 3]])), within=0.006, distance=3)

STEP = fade(flat([0.2, 0.2, 0.2]), flat([0.6, 0.6, 0.6]), XY.real > 22)
ON_STEP = abs(AWAY.real) < 1
add("emboss", fade(flat([0.5] * 3), flat([0.9] * 3), ON_STEP), STEP, angle=180)
add("ink", fade(STEP, flat([1, 0, 0]), ON_STEP), STEP, color=[1, 0, 0])
add("ink", fade(WHITE, BLACK, abs(AWAY.real) < 2), STEP, line_width=4, paper=[1, 1, 1])
add("cartoon", fade(fade(flat([0.25] * 3), WHITE, XY.real > 22), BLACK, ON_STEP),
    fade(STEP, WHITE, XY.real > 22), levels=5)


def add_tone(color, expected, **params):
    @check("halftone", flat(color, 200, 200), **params)
    def dots_keep_the_tone(result):
        assert result[..., :3].mean((0, 1)) == approx(expected, abs=0.03)
        assert np.isin(result[..., :3], [0, 1]).mean() > 0.5


for tone in (0, 0.2, 0.5, 0.8, 1):
    add_tone([tone] * 3, [tone] * 3, inks="black", size=16)
add_tone([0.9, 0.5, 0.2], [0.9, 0.5, 0.2], size=16)
add_tone([0.1, 0.3, 0.2], [0.1, 0.3, 0.2], size=16)


@check("crt", flat([0.25] * 3, 48, 48), curvature=0)
def lines_and_stripes_keep_the_brightness(result):
    assert result[..., :3].mean((0, 1)) == approx([0.25] * 3, abs=1e-3)
    lines = result[::-1, :, 1].mean(1)
    assert lines == approx(np.tile(lerp(0.25 * np.array([1.5, 1, 0.5, 1]), 0.25, 0.15), 12), abs=1e-3)
    assert result[0, :, :3].argmax(-1).tolist() == [0, 1, 2] * 16


@check("crt", OPAQUE, curvature=0.5)
def curved_glass_has_black_corners(result):
    assert (result[:: HEIGHT - 1, :: WIDTH - 1] == [0, 0, 0, 1]).all()


test_drawing = cases.as_test()
