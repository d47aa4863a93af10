"""A shader of each dialect draws what its text says, fused and unfused."""

import json
import re

import numpy as np
import pytest
from PIL import Image

from support import ROOT, node, write, write_flow, write_shader

WIDTH, HEIGHT = 24, 16
# Pixel centers as shaders see them, in arrays whose first row is the top.
X, Y = np.meshgrid(np.arange(WIDTH) + 0.5, HEIGHT - 0.5 - np.arange(HEIGHT))
U, V = X / WIDTH, Y / HEIGHT
MANUAL = (ROOT / "docs/shaders.md").read_text()


def picture(path, seed=0):
    samples = np.random.default_rng(seed).integers(0, 256, (HEIGHT, WIDTH, 4), dtype=np.uint8)
    Image.fromarray(samples).save(path)
    return samples / 255


def rgba(*channels):
    return np.stack(np.broadcast_arrays(*channels, X)[:4], axis=-1)


def source(name):
    return node(name, "file-source", path=f"{name}.png")


def draw(lateen, *nodes, take="unit", options=""):
    """The output `take` of a flow, which must be the same fused and unfused."""
    sink = node("out", "file-sink", take, path="out.npy")
    write_flow("test.flow", *nodes, sink, size=[WIDTH, HEIGHT], precision="float", rate=10)
    lateen.run(f"test.flow {options}")
    lateen.run(f"test.flow {options} --no-fuse -o plain.npy")
    assert_close(np.load("out.npy"), np.load("plain.npy"))
    return np.load("out.npy")


def assert_close(result, wanted):
    np.testing.assert_allclose(result, wanted, atol=1e-4)


def passes(lateen):
    lateen.run("test.flow --stats stats.json")
    with open("stats.json") as stats:
        return json.load(stats)["passes"]


def test_the_manuals_unit_runs(lateen):
    a = picture("a.png")
    write("tint.fs", re.search(r"```glsl\n(.*?)```", MANUAL, re.S)[1])
    lateen.run("tint.fs -i a.png -o out.npy --set tint.amount=0.6")
    wanted = a * [0.4, 0.4, 0.4, 1] + np.array([1, 0.5, 0, 0]) * 0.6
    np.testing.assert_allclose(np.load("out.npy"), wanted, atol=2e-3)


def test_isf_inputs_of_every_type(lateen):
    inputs = [
        {"NAME": "on", "TYPE": "bool", "DEFAULT": 1},
        {"NAME": "kick", "TYPE": "event"},
        {"NAME": "mode", "TYPE": "long", "VALUES": [3, 5], "LABELS": ["three", "five"]},
        {"NAME": "at", "TYPE": "point2D", "DEFAULT": [1, 2]},
        {"NAME": "ink", "TYPE": "color", "DEFAULT": [0, 0.25, 0, 1]},
        {"NAME": "wave", "TYPE": "audio"},
        {"NAME": "bins", "TYPE": "audioFFT", "MAX": 8},
    ]
    body = """gl_FragColor = vec4(on && !kick ? mode : 0, at.y, ink.g,
                                  IMG_NORM_PIXEL(wave, vec2(0.3)).r + IMG_THIS_PIXEL(bins).r);"""
    write_shader("unit.fs", body, header={"INPUTS": inputs})
    assert_close(draw(lateen, node("unit", "./unit.fs", mode="five")), rgba(5, 2, 0.25, 0.5))


def test_isf_passes_have_their_own_sizes(lateen):
    a = picture("a.png")
    half = {"TARGET": "half", "WIDTH": "$WIDTH / $k", "HEIGHT": "$HEIGHT / $k", "X_FILTER": "nearest"}
    body = "gl_FragColor = PASSINDEX == 0 ? IMG_THIS_PIXEL(inputImage) : IMG_THIS_PIXEL(half);"
    write_shader("unit.fs", body, header={"PASSES": [half, {}]}, k=2)
    means = a.reshape(HEIGHT // 2, 2, WIDTH // 2, 2, 4).mean(axis=(1, 3))
    result = draw(lateen, source("a"), node("unit", "./unit.fs", "a"))
    assert_close(result, means.repeat(2, axis=0).repeat(2, axis=1))


@pytest.mark.parametrize("header", [
    {"PASSES": [{"TARGET": "sum", "PERSISTENT": True, "FLOAT": True}]},
    {"ISFVSN": None, "PERSISTENT_BUFFERS": ["sum"], "PASSES": [{"TARGET": "sum"}]},
])
def test_isf_persistent_targets_accumulate(lateen, header):
    body = "gl_FragColor = IMG_NORM_PIXEL(sum, vv_FragNormCoord) + vec4(1, TIME, TIMEDELTA, FRAMEINDEX);"
    write_shader("unit.fs", body, images=(), header=header)
    result = draw(lateen, node("unit", "./unit.fs"), options="--frames 0:3")
    assert_close(result, [rgba(1, 0, 0, 0), rgba(2, 0.1, 0.1, 1), rgba(3, 0.3, 0.2, 3)])


def test_isf_imports_and_includes_from_its_own_folder(lateen):
    write("units/lib/twice.glsl", "#define TWICE(x) ((x) * 2.0)\n")
    logo = picture("units/logo.png")
    write_shader("units/unit.fs", '#include "lib/twice.glsl"\ngl_FragColor = TWICE(IMG_THIS_PIXEL(logo));',
                 images=(), header={"IMPORTED": [{"NAME": "logo", "PATH": "logo.png"}]})
    assert_close(draw(lateen, node("unit", "./units/unit.fs")), logo * 2)


@pytest.mark.parametrize("face, direction", enumerate(
    ["1, y, -x", "-1, y, x", "x, 1, -y", "x, -1, y", "x, y, 1", "-x, y, -1"]))
def test_isf_cube_map_faces_lie_as_in_opengl(lateen, face, direction):
    faces = [picture(f"{i}.png", i) for i in range(6)]
    body = f"""float x = isf_FragNormCoord.x * 2.0 - 1.0, y = isf_FragNormCoord.y * 2.0 - 1.0;
               gl_FragColor = textureCube(sky, 3.0 * vec3({direction}));"""
    sky = {"PATH": [f"{i}.png" for i in range(6)], "X_FILTER": "nearest"}
    write_shader("unit.fs", body, images=(), header={"IMPORTED": {"sky": sky}})
    assert_close(draw(lateen, node("unit", "./unit.fs")), faces[face])


def test_isf_vertex_shader_moves_what_is_drawn(lateen):
    a = picture("a.png")
    write("unit.fs", """
        /*{"INPUTS": [{"NAME": "inputImage", "TYPE": "image"}, {"NAME": "k", "TYPE": "float"}]}*/
        varying vec2 flipped;
        void main() { gl_FragColor = IMG_NORM_PIXEL(inputImage, flipped) * k; }""")
    write("unit.vs", """varying vec2 flipped;
        void main() {
          isf_vertShaderInit();
          gl_Position.y += k * 0.25;
          flipped = vec2(1.0 - isf_FragNormCoord.x, isf_FragNormCoord.y);
        }""")
    wanted = np.zeros_like(a)
    wanted[:-4] = a[4:, ::-1] * 2
    assert_close(draw(lateen, source("a"), node("unit", "./unit.fs", "a", k=2)), wanted)


@pytest.mark.parametrize("wrap, mode", [("clamp", "edge"), ("repeat", "wrap"), ("mirror", "symmetric"),
                                        ("zero", "constant")])
def test_x_size_and_x_wrap(lateen, wrap, mode):
    a = picture("a.png")
    header = {
        "INPUTS": [{"NAME": "inputImage", "TYPE": "image", "X_WRAP": wrap, "X_FILTER": "nearest"},
                   {"NAME": "margin", "TYPE": "point2D", "DEFAULT": [5, 3], "X_UNIT": "pixels"}],
        "X_SIZE": {"WIDTH": "$inputImage.width + 2 * $margin.x", "HEIGHT": "$HEIGHT + 2 * $margin.y"},
    }
    body = "gl_FragColor = IMG_PIXEL(inputImage, gl_FragCoord.xy - margin + 0.3);"
    write_shader("unit.fs", body, header=header)
    result = draw(lateen, source("a"), node("unit", "./unit.fs", "a"))
    assert_close(result, np.pad(a, ((3, 3), (5, 5), (0, 0)), mode))


def test_x_outputs_and_discard(lateen):
    a = picture("a.png")
    body = "gl_FragColor = vec4(1); mask = IMG_THIS_PIXEL(inputImage).gggg; if (gl_FragCoord.y < 4.0) discard;"
    write_shader("unit.fs", body, header={"X_OUTPUTS": [{"NAME": "mask", "CHANNELS": 1}]})
    result = draw(lateen, source("a"), node("unit", "./unit.fs", "a"), take="unit.mask")
    assert_close(result, a[..., 1] * (Y > 4))


@pytest.mark.parametrize("keep", [False, True])
def test_shadertoy(lateen, keep):
    a, b = picture("a.png"), picture("b.png", 1)
    write("toy.glsl", """void mainImage(out vec4 color, in vec2 at) {
          vec2 uv = at / iResolution.xy;
          color = texture(iChannel0, uv) * uv.y + texelFetch(iChannel2, ivec2(at), 0) * iMouse.x;
          color.r += iChannelResolution[2].y;
        }""")
    unit = node("unit", "./toy.glsl", "a", {"iChannel2": "b"}, iMouse=[3, 4], keepAlpha=keep)
    wanted = a * V[..., None] + b * 3 + [HEIGHT, 0, 0, 0]
    if not keep:
        wanted[..., 3] = 1
    assert_close(draw(lateen, source("a"), source("b"), unit), wanted)
    assert passes(lateen) == 1


def test_shadertoy_needs_an_input_only_if_it_reads_one(lateen):
    write("ramp.glsl", "void mainImage(out vec4 o, vec2 at) { o.rg = at / iResolution.xy; }")
    lateen.run(f"ramp.glsl --size {WIDTH}x{HEIGHT} -o out.npy")
    assert_close(np.load("out.npy"), rgba(U, V, 0, 1))
    write("filter.glsl", "void mainImage(out vec4 o, vec2 at) { o = texture(iChannel0, at); }")
    lateen.refuse("run filter.glsl -o out.png", "node 'in'")


def test_shadertoy_reads_a_direction_from_a_panorama(lateen):
    a = picture("a.png")
    write("toy.glsl", """void mainImage(out vec4 color, in vec2 at) {
          vec2 angle = radians((at / iResolution.xy - 0.5) * vec2(360, 180));
          color = texture(iChannel0, vec3(sin(angle.x), tan(angle.y), cos(angle.x)));
        }""")
    result = draw(lateen, source("a"), node("unit", "./toy.glsl", "a", keepAlpha=True))
    np.testing.assert_allclose(result, a, atol=0.01)


def test_shadertoy_buffers_as_the_manual_wires_them(lateen):
    write("common.glsl", "#define HERE(channel) texture(channel, at / iResolution.xy)\n")
    start = '#include "common.glsl"\nvoid mainImage(out vec4 o, vec2 at) '
    write("buffer-a.glsl", start + "{ o = HERE(iChannel0) + 2.; }")
    write("image.glsl", start + "{ o += HERE(iChannel0).a; }")
    write("toy.flow", re.search(r'```json\n({"lateen".*?)```', MANUAL, re.S)[1])
    lateen.run(f"toy.flow --size {WIDTH}x{HEIGHT} --frames 0:3 -o out.npy")
    assert_close(np.load("out.npy"), [rgba(total, total, total, 1) for total in (2, 4, 6)])


def test_gl_transition(lateen):
    a, b = picture("a.png"), picture("b.png", 1)
    write("wipe.glsl", """uniform vec3 edgeColor; // = vec3(1.0, 0.5, 0.0)
        uniform ivec2 bands /* = ivec2(2) */;
        float front = progress * ratio;
        vec4 transition(vec2 p) {
          return p.x < front ? getToColor(p) : getFromColor(p) + vec4(edgeColor, bands.y);
        }""")
    unit = node("unit", "./wipe.glsl", "a", {"endImage": "b"}, progress=0.5)
    result = draw(lateen, source("a"), source("b"), unit)
    assert_close(result, np.where(U[..., None] < 0.75, b, a + [1, 0.5, 0, 2]))
    assert passes(lateen) == 1


PLAIN = {
    "110": """uniform sampler2D image; uniform float gain;
        void main() { gl_FragColor = texture2D(image, gl_TexCoord[0].st) * gain + gl_TexCoord[0].t; }""",
    "gstreamer": """#version 100
        precision mediump float;
        varying vec2 v_texcoord; uniform sampler2D tex; uniform float time, height, gain;
        void main() { gl_FragColor = texture2D(tex, v_texcoord) * gain + gl_FragCoord.y / height + time; }""",
    "glslviewer": """uniform sampler2D u_tex0; uniform vec2 u_tex0Resolution, u_resolution; uniform float gain;
        void main() {
          vec2 st = gl_FragCoord.st / u_resolution;
          gl_FragColor = texture2D(u_tex0, st) * gain + gl_FragCoord.y / u_tex0Resolution.y;
        }""",
    "es-300": """#version 300 es
        precision highp float; in vec2 uv; out vec4 color; uniform lowp sampler2D image; uniform int gain;
        void main() { color = texture(image, uv) * float(gain) + uv.y; }""",
    "460": """#version 460 core
        layout(location = 0) in vec2 uv; layout(location = 0) out vec4 color;
        layout(binding = 3) uniform sampler2D image; layout(location = 2) uniform float gain = 1.0;
        void main() { color = texelFetch(image, ivec2(gl_FragCoord.xy), 0) * gain + uv.y; }""",
}


@pytest.mark.parametrize("name", PLAIN)
def test_plain_shaders_fuse_with_themselves(lateen, name):
    a = picture("a.png")
    write("unit.frag", PLAIN[name])
    result = draw(lateen, source("a"), node("first", "./unit.frag", "a", gain=2),
                  node("unit", "./unit.frag", "first", gain=3))
    assert_close(result, a * 6 + V[..., None] * 4)
    assert passes(lateen) == 1


def test_an_error_in_a_fused_include_names_its_file_line_and_node(lateen):
    picture("a.png")
    write("lib.glsl", "\n#define SCALE(x) ((x) * gian)\nvec4 scale(vec4 c) {\n  return SCALE(c);\n}\n")
    write("bad.glsl", '#include "lib.glsl"\nvoid mainImage(out vec4 o, vec2 at) {\n'
                      "  o = scale(texture(iChannel0, at / iResolution.xy));\n}\n")
    write_shader("good.fs", "gl_FragColor = IMG_THIS_PIXEL(inputImage);")
    write_flow("test.flow", source("a"), node("fine", "./good.fs", "a"), node("broken", "./bad.glsl", "fine"),
               node("out", "file-sink", "broken", path="out.png"))
    lateen.refuse("run test.flow", "lib.glsl:4: node 'broken': 'gian' undeclared")
