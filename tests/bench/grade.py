"""A color grade of eight steps, each written once for GLSL, for FFmpeg and in float64."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.float64]
GSTREAMER_HEAD = "#version 100\nprecision highp float;\nvarying vec2 v_texcoord;\nuniform sampler2D tex;\n"


@dataclass(frozen=True)
class Step:
    """`glsl` is an expression in the vec3 `c` and, if there is a `value`, the float `k`."""

    name: str
    glsl: str
    value: float | None
    ffmpeg: str
    exact: Callable[[Pixels], Pixels]


def table(*channels: str) -> str:
    """FFmpeg's fastest filter for a curve: a table for each channel, of an expression in X from 0 to 1."""
    curves = (channels * 3)[:3]
    entries = (f"{key}='clip(255*({curve})+0.5,0,255)'" for key, curve in zip("rgb", curves))
    return "lutrgb=" + ":".join(entries).replace("X", "(val/255)")


def mixer(matrix: Pixels) -> str:
    cells = (f"{'rgb'[row]}{'rgb'[column]}={weight:.5f}" for (row, column), weight in np.ndenumerate(matrix))
    return "colorchannelmixer=" + ":".join(cells)


LUMA = np.array([0.2126, 0.7152, 0.0722])
SATURATE = 1.2 * np.eye(3) - 0.2 * LUMA
CROSSTALK = np.array([[0.8, 0.15, 0.05], [0.1, 0.85, 0.05], [0.05, 0.15, 0.8]])

STEPS = [
    Step("gain", "k * c", 1.1, table("1.1*X"), lambda c: 1.1 * c),
    Step("contrast", "mix(vec3(0.5), c, k)", 1.15, table("1.15*X-0.075"), lambda c: 1.15 * c - 0.075),
    Step(
        "saturate",
        f"k * c + (1.0 - k) * dot(vec3{tuple(LUMA.tolist())}, c)",
        1.2,
        mixer(SATURATE),
        lambda c: c @ SATURATE.T,
    ),
    Step("power", "pow(c, vec3(k))", 0.9, table("pow(X,0.9)"), lambda c: c**0.9),
    Step(
        "warm",
        "c + c * vec3(k, 0.0, -k)",
        0.05,
        table("1.05*X", "X", "0.95*X"),
        lambda c: c * (1.05, 1, 0.95),
    ),
    Step(
        "crosstalk",
        f"c * mat3{tuple(CROSSTALK.ravel().tolist())}",
        None,
        mixer(CROSSTALK),
        lambda c: c @ CROSSTALK.T,
    ),
    Step("s-curve", "smoothstep(0.0, 1.0, c)", None, table("X*X*(3-2*X)"), lambda c: c * c * (3 - 2 * c)),
    Step("fade", "mix(vec3(k), vec3(1.0 - k), c)", 0.05, table("0.9*X+0.05"), lambda c: 0.9 * c + 0.05),
]


def exact(pixels: Pixels) -> Pixels:
    """The grade of RGB values from 0 to 1."""
    for step in STEPS:
        pixels = np.clip(step.exact(pixels), 0, 1)
    return pixels


def main_of(step: Step, pixel: str) -> str:
    return (
        f"void main() {{\n  vec4 p = {pixel};\n  vec3 c = p.rgb;\n"
        f"  gl_FragColor = vec4(clamp({step.glsl}, 0.0, 1.0), p.a);\n}}\n"
    )


def write_flow(folder: Path) -> Path:
    """Write a unit for each step, and a flow of them from the source `in` to the sink `out`."""
    nodes: list[dict[str, object]] = [{"id": "in", "type": "file-source"}]
    for step in STEPS:
        inputs: list[dict[str, object]] = [{"NAME": "inputImage", "TYPE": "image"}]
        if step.value is not None:
            inputs.append({"NAME": "k", "TYPE": "float", "DEFAULT": step.value})
        header = json.dumps({"ISFVSN": "2", "INPUTS": inputs})
        (folder / f"{step.name}.fs").write_text(f"/*{header}*/\n" + main_of(step, "IMG_THIS_PIXEL(inputImage)"))
        nodes.append({"id": step.name, "type": f"./{step.name}.fs", "inputs": {"in": nodes[-1]["id"]}})
    nodes.append({"id": "out", "type": "file-sink", "inputs": {"in": nodes[-1]["id"]}})
    flow = folder / "grade.flow"
    flow.write_text(json.dumps({"lateen": 1, "nodes": nodes}))
    return flow


def gstreamer_shaders() -> list[str]:
    return [
        f"{GSTREAMER_HEAD}const float k = {step.value or 0.0};\n" + main_of(step, "texture2D(tex, v_texcoord)")
        for step in STEPS
    ]


def ffmpeg_filters() -> str:
    return ",".join(["format=rgb24", *(step.ffmpeg for step in STEPS), "format=yuv420p"])
