"""The color units, against plain maths and known answers."""

import numpy as np
from pytest import approx

from unit_cases import ALPHA, LUMA, PICTURE, RGB, Cases, ease, flat, join, lerp, luma, row

cases = Cases()
add, check = cases.add, cases.check
GRAY = luma(PICTURE)
RAMP = row(*np.linspace(0, 1, 257))


def decode(color):
    return np.where(color <= 0.04045, color / 12.92, (abs(color + 0.055) / 1.055) ** 2.4)


def encode(light):
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * abs(light) ** (1 / 2.4) - 0.055)


for neutral in ("exposure", "brightness-contrast", "levels", "curves", "white-balance", "hue-saturation",
                "lift-gamma-gain", "channel-mixer", "clamp", "lut"):
    add(neutral, PICTURE, within=1e-4)

add("invert", join(1 - RGB))
add("exposure", join(encode(decode(RGB) * 2**1.5)), stops=1.5)
add("brightness-contrast", join(2 * RGB - 0.4), brightness=0.1, contrast=2)
add("levels", join(0.1 + 0.8 * np.interp(RGB, [0.2, 0.7], [0, 1]) ** 0.5),
    in_black=0.2, in_white=0.7, gamma=2, out_black=0.1, out_white=0.9)
add("levels", join(2 * RGB - 0.5), in_black=0.25, in_white=0.75, clip=False)
add("srgb-to-linear", row(-0.01, 0, 0.21404, 1, 4.9538), row(-0.1292, 0, 0.5, 1, 2))
add("linear-to-srgb", join(encode(RGB)))
add("threshold", join(GRAY >= 0.4), level=0.4)
add("threshold", join(ease(GRAY, 0.4, 0.6)), softness=0.2)
add("posterize", join(np.round(RGB * 3) / 3), levels=4)
add("grayscale", join(GRAY))
add("sepia", join(lerp(RGB, GRAY ** [0.78, 1, 1.35], 0.5)), amount=0.5)
add("clamp", join(np.clip(RGB, 0.3, 0.6)), low=0.3, high=0.6)
add("channel-mixer", join(RGB @ np.array([[1, 0.5, 0], [0, 1, -1], [2, 0, 0]]).T),
    red_from_green=0.5, green_from_blue=-1, blue_from_red=2, blue_from_blue=0)
add("hue-saturation", join(np.roll(RGB, 1, -1)), hue=120)
add("hue-saturation", join(2 * RGB - GRAY), saturation=2)
add("vibrance", join(lerp(GRAY, RGB, 2 - np.ptp(RGB, -1, keepdims=True))), amount=1)
add("lift-gamma-gain", join(([1.2, 1.2, 0.6] * lerp(RGB, 1, np.array([0.2, 0.1, 0.1]))) ** [0.5, 1, 0.5]),
    lift=0.1, gamma=2, gain=1.2, lift_color=[0.6, 0.5, 0.5], gamma_color=[0.5, 0.25, 0.5],
    gain_color=[0.5, 0.5, 0.25])
add("gradient-map", join(np.dstack([np.interp(GRAY, [0, 0.5, 1], stops) for stops in np.eye(3)])),
    shadows=[1, 0, 0], midtones=[0, 1, 0], highlights=[0, 0, 1])
CAST = np.array([0.8, 0.6, 0.4])
add("white-balance", row(encode(1 / (LUMA @ (1 / decode(CAST))))), row(CAST), neutral=list(CAST))
add("curves", join(RGB, 1 - ALPHA), channel="alpha", blacks=1, shadows=0.75, highlights=0.25, whites=0)
add("curves", join(RGB * [1, 0.5, 1]), channel="green", shadows=0.125, midtones=0.25, highlights=0.375,
    whites=0.5)

LIGHT = np.array([0, 0.01, 0.18, 1, 4])
add("tone-map", row(*encode(1.25 * LIGHT / (1 + LIGHT))), row(*encode(LIGHT)), curve="reinhard", white=4)
add("tone-map", row(*encode(-np.expm1(-2 * LIGHT))), row(*encode(LIGHT)), curve="exponential", stops=1)
add("tone-map", row(0, encode(0.18), 1), row(0, encode(0.18), 30), white=1000)


@check("curves", RAMP, shadows=0.05, midtones=0.8, highlights=0.8)
def curve_is_smooth_and_never_falls(result):
    curve = result[0, :, 0]
    assert curve[::64] == approx([0, 0.05, 0.8, 0.8, 1], abs=1e-5)
    assert np.diff(curve).min() > -1e-6
    assert abs(np.diff(curve, 2)).max() < 0.002


@check("white-balance", row(0.5), temperature=3000, tint=1)
def warm_light_is_divided_out(result):
    meters = np.array([610e-9, 550e-9, 465e-9])
    daylight, lamp = (1 / np.expm1(6.626e-34 * 2.998e8 / (meters * 1.3807e-23 * k)) for k in (6500, 3000))
    gains = daylight / lamp * [1, 0.5, 1]
    assert decode(result[0, 0, :3]) == approx(decode(0.5) * gains / (gains @ LUMA), rel=0.005)


@check("split-tone", row(0, 0.2, 0.8, 1), shadows=[0, 0, 1], highlights=[1, 0, 0], amount=0.5)
def tints_keep_the_luma(result):
    tones = result[0, :, :3]
    assert tones @ LUMA == approx([0, 0.2, 0.8, 1], abs=1e-4)
    assert tones - tones[:, 1:2] == approx(0.32 * np.array([[0] * 3, [0, 0, 1], [1, 0, 0], [0] * 3]), abs=1e-4)


@check("dither", flat([19 / 64, 0, 0.25], 8, 8), levels=2)
def bayer_keeps_tones_exactly(result):
    assert np.isin(result, [0, 1]).all()
    assert result.sum((0, 1)).tolist() == [19, 0, 16, 64]
    assert (result[..., 2].reshape(4, 2, 4, 2).sum((1, 3)) == 1).all()


@check("dither", flat([0.3, 0, 1], 100, 100), levels=3, pattern="random")
def noise_keeps_tones_on_average(result):
    assert np.isin(result, [0, 0.5, 1]).all()
    assert result.mean((0, 1)) == approx([0.3, 0, 1, 1], abs=0.01)


test_color = cases.as_test()
