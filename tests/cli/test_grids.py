"""Reads on a grid, which the planner shares between pixels and makes straight from a video's planes."""

import json

import numpy as np
import pytest

from support import node, write, write_flow, write_shader
from test_drawing import GL_33, read_y4m, to_planes, to_rgb, write_y4m
from unit_cases import centers, gaussian, join, sample

C420, C422, C444 = ("420jpeg", (1, 1), 8), ("422", (1, 0), 8), ("444p10", (0, 0), 10)
PARAMETER = {"NAME": "k", "TYPE": "float", "DEFAULT": 2}

# A read, the place x + iy that it stands for, the filter, and by how much the unit shrinks the picture.
READS = {
    "whole": ("IMG_PIXEL(p, gl_FragCoord.xy + vec2(-5, 3) * k)", lambda at: at - 10 + 6j, "linear", 1),
    "by-axis": (
        "IMG_NORM_PIXEL(p, vec2(uv.x + 3.0 / RENDERSIZE.x, uv.y - 1.0 / RENDERSIZE.y))",
        lambda at: at + 3 - 1j, "nearest", 1),
    "between": (
        "texture(p, (gl_FragCoord.xy + vec2(0.25, -1.5)) / RENDERSIZE)",
        lambda at: at + 0.25 - 1.5j, "linear", 1),
    "outside": ("IMG_PIXEL(p, gl_FragCoord.xy - vec2(100, -1))", lambda at: at - 100 + 1j, "nearest", 1),
    "aligned": ("IMG_PIXEL(p, gl_FragCoord.xy * 4.0 + 0.5)", lambda at: 4 * at + 0.5 + 0.5j, "nearest", 4),
    "odd": ("IMG_PIXEL(p, gl_FragCoord.xy * 3.0 - k)", lambda at: 3 * at - 2 - 2j, "nearest", 3),
    "uneven": ("IMG_PIXEL(p, 3.3 * gl_FragCoord.xy + 0.01)", lambda at: 3.3 * at + 0.01 + 0.01j, "nearest", 3),
    "mirrored": ("IMG_PIXEL(p, 24.0 - gl_FragCoord.xy)", lambda at: 24 + 24j - at, "nearest", 1),
    "enlarged": (
        "IMG_PIXEL(p, floor(gl_FragCoord.xy / 12.0 + k) + vec2(-0.5, 0.5))",
        lambda at: at / 12 + 1 + 2j, "nearest", 0.5),
    "off-block": ("IMG_PIXEL(p, gl_FragCoord.xy / 3.0)", lambda at: at / 3, "nearest", 0.5),
    "off-texel": ("IMG_PIXEL(p, gl_FragCoord.xy / 4.0 + 0.5)", lambda at: at / 4 + 0.5 + 0.5j, "nearest", 0.5),
}


def check_video(path, rgb, planes, shifts, depth, levels=0.6):
    wanted = to_planes(rgb, shifts, depth)
    got = read_y4m(path, [plane.astype(planes[0].dtype) for plane in wanted])
    assert max(abs(a - b).max() for a, b in zip(got, wanted)) <= levels * (1 << depth - 8), path


def check_reads(lateen, names, layout, width=48, height=24, before=None, **environment):
    """Draws the units in one run, compares each with plain maths, and gives the plan."""
    tag, shifts, depth = layout
    planes = write_y4m("in.y4m", width, height, tag, shifts, depth)
    picture = join(np.clip(to_rgb(planes, shifts, depth=depth), 0, 1), 1)
    nodes = [node("in", "file-source", path="in.y4m", chroma="nearest")]
    if before:
        nodes.append(node(before, before, "in"))
        picture = join(1 - picture[..., :3], 1)
    for name in names:
        read, _, sampling, shrink = READS[name]
        inputs = [{"NAME": "p", "TYPE": "image", "X_FILTER": sampling}, PARAMETER]
        head = {"INPUTS": inputs, "X_SIZE": {"WIDTH": f"$WIDTH / {shrink}", "HEIGHT": f"$HEIGHT / {shrink}"}}
        code = f"void main() {{ vec2 uv = isf_FragNormCoord; gl_FragColor = {read}; }}"
        write(f"{name}.fs", f"/*{json.dumps(head)}*/\n{code}")
        nodes.append(node(name, f"./{name}.fs", before or "in"))
        nodes.append(node(f"to-{name}", "file-sink", name, path=f"{name}.y4m"))
    write_flow("reads.flow", *nodes)
    lateen.run("reads.flow", **environment)
    for name in names:
        _, place, sampling, shrink = READS[name]
        at = place(centers(int(height / shrink), int(width / shrink)))
        if sampling == "nearest":
            at = np.floor(at.real) + 0.5 + 1j * (np.floor(at.imag) + 0.5)
        check_video(f"{name}.y4m", sample(picture, at)[..., :3], planes, shifts, depth)
    return lateen.call("plan reads.flow", **environment).stdout.decode()


def test_reads_are_made_from_planes(lateen):
    names = ["whole", "by-axis", "between", "outside", "aligned", "odd", "uneven"]
    plan = check_reads(lateen, names, C420)
    assert plan.count("shares  reads of in") == len(names) and "reads   texture" not in plan


def test_reads_of_a_texture_are_shared(lateen):
    plan = check_reads(lateen, list(READS), C420, before="invert")
    assert plan.count("shares  reads of invert") == len(READS)


@pytest.mark.parametrize("layout, context", [(C422, GL_33), (C444, {})], ids=["422", "444p10"])
def test_other_layouts(lateen, layout, context):
    assert "reads   texture" not in check_reads(lateen, ["by-axis", "odd"], layout, **context)


def test_a_size_that_blocks_do_not_cover(lateen):
    assert "shares  reads of in" in check_reads(lateen, ["whole", "by-axis", "enlarged"], C420, 21, 13)


@pytest.mark.parametrize("switch", ["neighbors", "constants"])
def test_it_can_be_switched_off(lateen, switch):
    assert "shares" not in check_reads(lateen, ["whole", "aligned"], C420, LATEEN_DISABLE=switch)


@pytest.mark.parametrize("sigma", [4, *(pytest.param(sigma, marks=pytest.mark.slow) for sigma in (1, 2.5, 14))])
def test_a_blur_of_video(lateen, sigma):
    tag, shifts, depth = C420
    planes = write_y4m("in.y4m", 96, 54, tag, shifts)
    job = f"-e 'gaussian-blur sigma={sigma}' -i in.y4m -o out.y4m"
    lateen.run(job)
    check_video("out.y4m", gaussian(np.clip(to_rgb(planes, shifts), 0, 1), sigma), planes, shifts, depth, 1.5)
    plan = lateen.call(f"plan {job}").stdout.decode()
    assert "shares  reads of gaussian-blur" in plan and ("shares  reads of in" in plan) == (sigma >= 4)


@pytest.mark.parametrize("body", ["k = 1.0;", "float a[int(k)];"])
def test_a_parameter_that_is_compiled_in_is_still_a_uniform_to_the_code(lateen, body):
    write_y4m("in.y4m", 8, 2, *C420)
    write_shader("f.fs", body, k=2)
    lateen.refuse("run f.fs -i in.y4m -o out.y4m", "f.fs:3")
