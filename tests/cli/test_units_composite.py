"""The units that combine pictures, against the formulas of CSS compositing and known answers."""

import numpy as np

from unit_cases import (ALPHA, HEIGHT, LAYER, MIDDLE, PICTURE, RGB, WIDTH, XY, Cases, ease, fade, flat,
                        gaussian, join, lerp, luma, over, row, speckles, unweigh, weigh)

cases = Cases()
add = cases.add
WIRED = {"layer": LAYER}


def hard_light(below, above):
    return np.where(above <= 0.5, below * 2 * above, 1 - (1 - below) * (2 - 2 * above))


def soft_light(below, above):
    lifted = np.where(below <= 0.25, ((16 * below - 12) * below + 4) * below, below**0.5)
    darker = below - (1 - 2 * above) * below * (1 - below)
    return np.where(above <= 0.5, darker, below + (2 * above - 1) * (lifted - below))


def lum(color):
    return color @ np.array([[0.3], [0.59], [0.11]])


def with_lum(color, of):
    gray = lum(of)
    color = color + gray - lum(color)
    low, high = color.min(-1, keepdims=True), color.max(-1, keepdims=True)
    color = np.where(low < 0, gray + (color - gray) * gray / (gray - low), color)
    return np.where(high > 1, gray + (color - gray) * (1 - gray) / (high - gray), color)


def with_sat(color, of):
    scale = np.ptp(of, -1, keepdims=True) / np.ptp(color, -1, keepdims=True)
    return (color - color.min(-1, keepdims=True)) * scale


MODES = {
    "normal": lambda below, above: above,
    "add": np.add,
    "multiply": np.multiply,
    "screen": lambda below, above: 1 - (1 - below) * (1 - above),
    "difference": lambda below, above: abs(below - above),
    "subtract": np.subtract,
    "divide": lambda below, above: below / np.maximum(above, 1e-4),
    "darken": np.minimum,
    "lighten": np.maximum,
    "overlay": lambda below, above: hard_light(above, below),
    "hard-light": hard_light,
    "soft-light": soft_light,
    "color-dodge": lambda below, above: np.minimum(1, below / (1 - above)),
    "color-burn": lambda below, above: 1 - np.minimum(1, (1 - below) / above),
    "exclusion": lambda below, above: lerp(below, 1 - below, above),
    "hue": lambda below, above: with_lum(with_sat(above, below), below),
    "saturation": lambda below, above: with_lum(with_sat(below, above), below),
    "color": lambda below, above: with_lum(above, below),
    "luminosity": lambda below, above: with_lum(below, above),
}
for mode, formula in MODES.items():
    mixed = lerp(LAYER[..., :3], formula(RGB, LAYER[..., :3]), ALPHA)
    add("blend", over(join(mixed, 0.8 * LAYER[..., 3:]), PICTURE), inputs=WIRED, mode=mode, opacity=0.8)

add("over", over(LAYER * [1, 1, 1, 0.5], PICTURE), inputs=WIRED, opacity=0.5)
add("over", PICTURE)
# A stretched layer's hidden green must not show.
RED = np.linspace(-0.5, 1.5, 2 * WIDTH + 1)[1::2].clip(0, 1)[:, None] * np.ones((HEIGHT, 1, 1))
add("over", over(join(np.array([1, 0, 0]), RED), PICTURE), within=0.005,
    inputs={"layer": np.array([[[0, 1, 0, 0], [1, 0, 0, 1]]])})
add("mix", fade(PICTURE, LAYER, 0.3), inputs=WIRED, amount=0.3)
add("flatten", join(lerp([0, 0.5, 1], RGB, ALPHA), 1), color=[0, 0.5, 1])
add("premultiply", join(RGB * ALPHA))
add("unpremultiply", PICTURE, weigh(PICTURE))
add("mask", join(RGB, ALPHA * luma(LAYER) * LAYER[..., 3:]), inputs={"mask": LAYER})
add("mask", join(RGB, ALPHA * (1 - LAYER[..., 3:])), inputs={"mask": LAYER}, channel="alpha", invert=True)
add("channel-shuffle", np.dstack([RGB[..., 2], luma(LAYER), np.ones_like(ALPHA), LAYER[..., 0]]), inputs=WIRED,
    red="blue", green="layer-luma", blue="one", alpha="layer-red")
add("luma-key", join(RGB, ALPHA * ease(luma(PICTURE), 0.3, 0.5)), level=0.4, softness=0.2)

SUBJECT = row([0.9, 0.65, 0.5], 0, 0.5, 1, [0.8, 0.1, 0.1], [0.9, 0.9, 0.1])
SCREEN = row([0, 0.7, 0.25], [0, 1, 0], [0.03, 0.3, 0.1], [0.25, 0.8, 0.3])
add("chroma-key", SUBJECT, SUBJECT)
add("chroma-key", 0 * SCREEN, SCREEN)
add("chroma-key", 0 * SCREEN, SCREEN[..., [0, 2, 1, 3]], color=[0, 0.25, 0.7])
add("chroma-key", row([0.7, 0.7, 0.6]), row([0.7, 0.78, 0.6]))
add("chroma-key", row([0.6, 0.8, 0.6]) * [1, 1, 1, 0.5], row([0.6, 1, 0.6]), color=[0, 1, 0], spill=0.5)

LOGO = speckles(4, 8, 12)


def pasted(picture, top, left):
    frame = flat([0, 0, 0, 0])
    frame[top : top + picture.shape[0], left : left + picture.shape[1]] = picture
    return over(frame, PICTURE)


add("place", pasted(LOGO, 11, 16), inputs={"layer": LOGO})
add("place", pasted(LOGO * [1, 1, 1, 0.5], 19, 29), inputs={"layer": LOGO}, align=[1, 0], margin=3, opacity=0.5)
add("place", pasted(unweigh(weigh(LOGO).reshape(2, 4, 3, 4, 4).mean((1, 3))), 0, 0), inputs={"layer": LOGO},
    align=[0, 1], width=6 / WIDTH, scale=0.5)
add("stack", np.hstack([PICTURE, LAYER]), inputs=WIRED)
BAR = flat([0, 0, 0], 8, 16)
add("stack", np.vstack([PICTURE, np.hstack([BAR, LOGO, BAR])]), inputs={"layer": LOGO}, axis="vertical")
add("split-screen", np.hstack([PICTURE[:, :10], flat([1, 1, 1], width=2), LAYER[:, 12:]]), inputs=WIRED,
    position=0.25)

BADGE = np.pad(LOGO, [(11, 11), (16, 16), (0, 0)])
SHADOW = np.roll(gaussian(BADGE, 1.5), (2, 3), (0, 1))[..., 3:]
add("drop-shadow", over(BADGE, join(np.zeros(3), 0.7 * SHADOW)), BADGE, sigma=1.5, offset=[3, -2])

for transition in ("wipe", "iris", "dip", "push"):
    add(transition, PICTURE, inputs=WIRED, progress=0)
    add(transition, LAYER, inputs=WIRED, progress=1)
add("wipe", fade(LAYER, PICTURE, ease(XY.imag / HEIGHT, 0.4, 0.6)), inputs=WIRED, angle=90, softness=0.2)
add("iris", fade(LAYER, PICTURE, abs(XY - MIDDLE) > abs(MIDDLE) / 2), inputs=WIRED, softness=0)
add("dip", fade(PICTURE, flat([1, 1, 1]), 0.5), inputs=WIRED, progress=0.25, color=[1, 1, 1])
add("push", np.hstack([PICTURE, LAYER])[:, 11:55], inputs=WIRED, progress=0.25)
add("push", np.vstack([LAYER, PICTURE])[24:54], inputs=WIRED, progress=0.2, toward="down")

test_composite = cases.as_test()
