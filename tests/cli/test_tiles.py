"""Pictures that are drawn in tiles equal those that are drawn whole."""

import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from support import ROOT, node, write, write_flow, write_shader
from test_units import extremes

# The tests that draw each kind of pass name their back ends themselves.
BACKENDS = ()
BOTH = ["fragment", "compute"]
STATED = {path.stem for path in ROOT.glob("shaders/*/*.fs") if "X_REACH" in path.read_text()}
# Their reach grows with the picture, or their size with a parameter, so the ends of their ranges are whole.
SCALING = {
    "crop": [{"left": 9, "top": 14}, {"right": 13, "bottom": 7}],
    "crt": [{"curvature": 0.5}],
    "fit": [{"width": 90, "height": 70, "mode": mode, "align": [1, 0]} for mode in ("contain", "cover")],
    "pad": [{"left": 21, "top": 14}, {"right": 19, "bottom": 23}],
    "radial-blur": [{"zoom": 0.1, "center": [0, 1]}, {"zoom": 0, "angle": 6, "center": [1, 0]}],
    "resize": [{"scale": 0.31}, {"scale": 1.7}, {"width": 200, "height": 50, "method": "area"}],
}
GENTLE = {"sigma": 5, "radius": 5, "size": 11, "amplitude": 13, "spacing": 9, "line_width": 18}
NOISE = """uint x = uint(gl_FragCoord.x) * 7919u + uint(gl_FragCoord.y) * 104729u;
x = (x ^ (x >> 9)) * 0x7feb352du; x = (x ^ (x >> 15)) * 0x846ca68bu;
vec4 waves = sin(mat2x4(0.003, 0.02, 0.1, 0.01, 0.1, 0.003, 0.02, 0.01) * gl_FragCoord.xy);
gl_FragColor = 0.4 * vec4(uvec4(x, x >> 8, x >> 16, x >> 24) & 255u) / 255.0 + 0.25 * waves + 0.35;"""


def small(side):
    return {"LATEEN_TEST_MAX_SIDE": str(side)}


def count_tiles(lateen, arguments, **environment):
    found = re.search(r"in (\d+) tiles", lateen.call(f"plan {arguments}", **environment).stdout.decode())
    return int(found[1]) if found else 1


def draw_both(lateen, arguments, side, paths, load=np.load):
    """For each path, what is drawn whole and what on a device that allows only `side`."""
    lateen.run(arguments)
    whole = [load(path) for path in paths]
    lateen.run(arguments, **small(side))
    # Without tiles it does not fit, so there have been some.
    lateen.refuse(f"run {arguments}", "they are off", LATEEN_DISABLE="tiles", **small(side))
    return zip(paths, whole, (load(path) for path in paths))


def check_flow(lateen, nodes, side, words="", tolerance=2e-4):
    write_shader("noise.fs", NOISE, images=())
    write_flow("a.flow", *nodes)
    paths = [item["params"]["path"] for item in nodes if item["type"] == "file-sink"]
    for path, whole, tiled in draw_both(lateen, f"a.flow {words}", side, paths):
        assert whole.shape == tiled.shape
        assert abs(whole - tiled).max() <= tolerance, path


def noise(name, width, height):
    return node(name, "./noise.fs", keys={"size": [width, height]})


def sink(source):
    return node(f"to-{source.replace('.', '-')}", "file-sink", source, path=f"{source}.npy")


def check_cases(lateen, cases, side, size, tolerance=2e-3):
    """Each case has a size of its own, since pictures of one size would share the widest halo."""
    nodes = []
    for index, (unit, params) in enumerate(cases):
        name = f"{unit['name']}-{index}"
        wires = dict.fromkeys({port["name"] for port in unit["inputs"]} - {"kernel", "table"}, f"in{index}")
        own = size(index)
        nodes += [noise(f"in{index}", *own), sink(name)]
        nodes.append(node(name, unit["name"], inputs=wires, keys=None if wires else {"size": own}, **params))
    check_flow(lateen, nodes, side, tolerance=tolerance)


@pytest.fixture
def units(lateen):
    return {unit["name"]: unit for unit in json.loads(lateen.call("units --json").stdout)}


def gentle_cases(units, names):
    for name in sorted(names):
        own = {param["name"] for param in units[name]["params"]} if name in STATED else set()
        for params in SCALING.get(name, [{key: GENTLE[key] for key in own & set(GENTLE)}]):
            yield units[name], params


def odd_size(index):
    return [171 + index, 140 + 2 * index % 7]


def test_units_with_a_stated_reach_have_no_seams(lateen, units):
    check_cases(lateen, list(gentle_cases(units, STATED)), 128, odd_size)


@pytest.mark.slow
def test_the_other_units_tile_unless_they_are_known_not_to(lateen, units):
    whole = set("corner-pin displace flip kaleidoscope lens-distortion push quarter-turn stack swirl transform"
                " place".split())
    names = {name for name, unit in units.items()
             if unit["family"] in "color composite filter generate geometry stylize".split()}
    check_cases(lateen, list(gentle_cases(units, names - STATED - whole)), 128, odd_size)
    for name in whole - {"place"}:
        lateen.refuse(f"plan -e 'noise ! {name}' --size 200x200 -o out.npy", name, "anywhere", **small(128))


def sets_a_length(unit, params):
    return any(param.get("unit") == "pixels" and param["name"] in params for param in unit["params"])


@pytest.mark.slow
@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("side, least, most", [(256, 0, 16), (2048, 17, 256), (8192, 257, 2000)])
def test_stated_reaches_hold_at_the_ends_of_each_range(lateen, units, axis, side, least, most):
    cases = [
        (units[name], {**params, **({"angle": 90 * axis} if name == "directional-blur" else {})})
        for name in sorted(STATED - set(SCALING))
        for params in extremes(units[name])
        if sets_a_length(units[name], params) and least <= np.abs([*params.values()]).max() <= most
    ]
    check_cases(lateen, cases, side, lambda index: [side + 3 + index, 2][:: 1 - 2 * axis], tolerance=5e-3)


OWN = {
    "position": "gl_FragColor = IMG_THIS_PIXEL(inputImage) * vec4(isf_FragNormCoord, gl_FragCoord.xy / 99.0)"
    " + vec4(RENDERSIZE, IMG_SIZE(inputImage)) / 999.0;",
    "offsets": "gl_FragColor = IMG_PIXEL(inputImage, gl_FragCoord.xy + vec2(10.5, -11.0))"
    " + texelFetch(inputImage, ivec2(gl_FragCoord.xy), 0);",
    "loops": "for (int y = -3; y <= 3; y++) for (float x = -1.0; x < 2.0; x += 1.0) gl_FragColor +="
    " texture(inputImage, isf_FragNormCoord - 4.0 * vec2(x, y) / RENDERSIZE) / 21.0;",
    "derivatives": "gl_FragColor = fwidth(IMG_THIS_PIXEL(inputImage));",
    "indices": "gl_FragColor = IMG_THIS_PIXEL(inputImage)"
    " + vec4(X_ROW, X_COLUMN, X_INDEX, X_ROWS(inputImage));",
}


@pytest.mark.parametrize("backend", BOTH)
def test_own_units_need_no_key_where_their_reach_is_proved(lateen, backend):
    nodes = []
    for index, (name, body) in enumerate(OWN.items()):
        write_shader(f"{name}.fs", body)
        nodes += [noise(f"in{index}", 101 + index, 75), node(name, f"./{name}.fs", f"in{index}"), sink(name)]
    check_flow(lateen, nodes, 64, f"--backend {backend}")


def write_wave(reach, wrap="clamp"):
    image = {"NAME": "inputImage", "TYPE": "image", "X_WRAP": wrap, **({"X_REACH": reach} if reach else {})}
    inputs = [image, {"NAME": "table", "TYPE": "image"}, {"NAME": "far", "TYPE": "float", "DEFAULT": 14}]
    body = """vec4 pixel = IMG_PIXEL(inputImage, gl_FragCoord.xy + far * sin(gl_FragCoord.yx / 5.0));
    gl_FragColor = pixel + IMG_NORM_PIXEL(table, 1.0 - isf_FragNormCoord);"""
    write_shader("wave.fs", body, header={"INPUTS": inputs})
    return [noise("in", 131, 97), noise("table", 40, 30), node("wave", "./wave.fs", "in", {"table": "table"}),
            sink("wave")]


@pytest.mark.parametrize("wrap", ["clamp", "mirror", "zero"])
def test_a_stated_reach_covers_its_input_and_leaves_the_others_whole(lateen, wrap):
    check_flow(lateen, write_wave("$far", wrap), 64)


def test_a_reach_that_is_too_short_shows(lateen):
    with pytest.raises(AssertionError, match="wave.npy"):
        check_flow(lateen, write_wave("$far / 4"), 64)


def test_a_reach_follows_its_parameter_from_frame_to_frame(lateen):
    nodes = write_wave("$far")[:3]
    nodes[2]["keys"] = {"far": [{"time": 0, "value": 1}, {"time": 0.1, "value": 20}]}
    write_shader("noise.fs", NOISE, images=())
    write_flow("a.flow", *nodes, node("out", "file-sink", "wave", path="%d.npy"), rate=10)
    lateen.run("a.flow --frames 0:2")
    for _, whole, tiled in draw_both(lateen, "a.flow --frames 0:2", 64, sorted(Path().glob("*.npy"))):
        assert abs(whole - tiled).max() < 2e-4


@pytest.mark.parametrize("backend", BOTH)
def test_inputs_and_outputs_of_several_sizes(lateen, backend):
    write_shader("two.fs", "gl_FragColor = IMG_THIS_PIXEL(inputImage); edge = IMG_THIS_PIXEL(other);",
                 images=("inputImage", "other"), header={"X_OUTPUTS": [{"NAME": "edge"}]})
    nodes = [noise("a", 303, 277), noise("b", 250, 199), node("blur", "gaussian-blur", "a", sigma=3),
             node("two", "./two.fs", "blur", {"other": "b"}), node("lines", "sobel", "two.edge"),
             node("less", "invert", "lines", keys={"size": [177, 160]}),
             node("kept", "file-sink", "two", keys={"size": [220, 311]}, path="kept.npy")]
    check_flow(lateen, [*nodes, *map(sink, ("two", "lines", "less", "b"))], 256, f"--backend {backend}")


def write_y4m(path, width, height, kind, shifts):
    chroma = -(-width >> shifts[0]) * -(-height >> shifts[1])
    frames = np.random.default_rng(1).integers(40, 210, (2, width * height + 2 * chroma), np.uint8)
    head = f"YUV4MPEG2 W{width} H{height} F25:1 C{kind}\n".encode()
    Path(path).write_bytes(head + b"".join(b"FRAME\n" + frame.tobytes() for frame in frames))


@pytest.mark.parametrize(
    "backend, size, kind, shifts, chain",
    [
        ("fragment", (152, 100), "420jpeg", (1, 1), "vignette"),
        ("compute", (151, 101), "420mpeg2", (1, 1), "vignette ! sobel"),
        ("fragment", (302, 134), "420jpeg", (1, 1), "gaussian-blur sigma=4"),
        ("fragment", (150, 99), "422", (1, 0), "exposure stops=0.2"),
    ],
)
def test_video(lateen, backend, size, kind, shifts, chain):
    write_y4m("in.y4m", *size, kind, shifts)
    nodes = [node("in", "file-source", path="in.y4m")]
    for index, link in enumerate(chain.split(" ! ")):
        name, *settings = link.split()
        params = {key: float(value) for key, value in (setting.split("=") for setting in settings)}
        nodes.append(node(f"n{index}", name, nodes[-1]["id"], **params))
    paths = {"out.y4m": nodes[-1]["id"], "out.ppm": nodes[-1]["id"], "copy.y4m": "in"}
    sinks = [node(path[:-4] + path[-3:], "file-sink", source, path=path.replace("out.ppm", "out%d.ppm"))
             for path, source in paths.items()]
    write_flow("a.flow", *nodes, *sinks)
    lateen.run("a.flow")
    results = sorted(path for path in Path().iterdir() if path.name.startswith(("out", "copy")))
    side = 128 if "blur" in chain else 64
    for path, whole, tiled in draw_both(lateen, f"a.flow --backend {backend}", side, results,
                                        lambda path: np.fromfile(path, np.uint8).astype(int)):
        assert abs(whole - tiled).max() <= 1 and (whole != tiled).mean() < 0.01, path


def write_rounds(**repeat):
    write_shader("step.fs", "gl_FragColor = IMG_PIXEL(inputImage, gl_FragCoord.xy + vec2(3.0, -2.0)) + 0.01;")
    return [noise("in", 150, 141), node("loop", "./step.fs", "in", keys={"repeat": repeat}), sink("loop")]


def test_a_repeat_reaches_further_with_each_round(lateen):
    check_flow(lateen, write_rounds(count=7), 128)
    write_flow("a.flow", *write_rounds(count=70))
    lateen.refuse("run a.flow", "loop", "over all its rounds", **small(128))


@pytest.mark.parametrize(
    "chain, name, reason",
    [
        ("invert ! flip ! sepia", "flip", "it may read 'inputImage' anywhere, and no X_REACH says otherwise"),
        ("trails ! invert", "trails", "it keeps a picture for the next frame"),
        ("sobel ! box-blur radius=40 ! invert", "box-blur", "it needs up to 44 pixels around each"),
        ("./handed.fs", "handed", "it hands 'inputImage' to a function"),
        ("./wrapped.fs", "wrapped", "'inputImage' repeats beyond its edges"),
    ],
)
def test_what_cannot_be_tiled_is_refused_with_the_node_and_the_reason(lateen, chain, name, reason):
    image = {"NAME": "inputImage", "TYPE": "image", "X_REACH": 1}
    write_shader("handed.fs", "gl_FragColor = textureOffset(inputImage, isf_FragNormCoord, ivec2(1));",
                 header={"INPUTS": [image]})
    write_shader("wrapped.fs", "gl_FragColor = IMG_PIXEL(inputImage, gl_FragCoord.xy + 1.0);",
                 header={"INPUTS": [{**image, "X_WRAP": "repeat"}]})
    np.save("in.npy", np.zeros((9, 100, 4), np.uint8))
    lateen.refuse(f"run -e '{chain}' -i in.npy -o out.npy", f"node '{name}'", "100x9", "allows 64", reason,
                  **small(64))


def test_a_wrong_formula_is_an_error_of_the_header(lateen):
    write_flow("a.flow", *write_wave("$fra"))
    write("noise.fs", "void main() {}")
    lateen.refuse("check a.flow", "wave.fs:1", "X_REACH", "$fra")


def write_pnm(path, pixels):
    height, width, channels = pixels.shape
    head = f"P{5 if channels == 1 else 6}\n{width} {height}\n{np.iinfo(pixels.dtype).max}\n".encode()
    Path(path).write_bytes(head + pixels.astype(pixels.dtype.newbyteorder(">")).tobytes())


def read_pnm(path, like):
    samples = np.frombuffer(Path(path).read_bytes()[-like.nbytes:], like.dtype.newbyteorder(">"))
    return samples.reshape(like.shape).astype(int)


def test_a_picture_wider_than_any_device_allows(lateen):
    pixels = np.random.default_rng(2).integers(0, 256, (5, 40001, 3), np.uint8)
    write_pnm("in.ppm", pixels)
    job = "-e 'box-blur radius=2' -i in.ppm -o out.ppm"
    assert count_tiles(lateen, job) > 1
    lateen.run(job)
    padded = np.pad(pixels.astype(float), [(2, 2), (2, 2), (0, 0)], "edge")
    means = np.lib.stride_tricks.sliding_window_view(padded, (5, 5), (0, 1)).mean((3, 4))
    assert abs(read_pnm("out.ppm", pixels) - means).max() < 0.51


@pytest.fixture(scope="module")
def large():
    """A still that is large enough to stay in its file."""
    return np.random.default_rng(3).integers(0, 65536, (2100, 2003, 1), np.uint16)


@pytest.mark.parametrize("side", [1200, 4096])
def test_a_large_still_is_read_in_parts(lateen, large, side):
    write_pnm("in.pgm", large)
    write_flow("a.flow", node("in", "file-source", path="in.pgm"), node("invert", "invert", "in"),
               node("out", "file-sink", "invert", path="out.pgm"),
               node("copy", "file-sink", "in", path="copy.pgm"))
    lateen.run("a.flow", **small(side))
    assert abs(read_pnm("out.pgm", large) - (65535 - large)).max() <= 1
    assert (read_pnm("copy.pgm", large) == large).all()


@pytest.mark.parametrize("side, output", [(1200, "out.pgm"), (2048, "out.pgm"), (2048, "out.npy")])
def test_a_large_still_is_written_in_strips(lateen, large, side, output):
    write_pnm("in.pgm", large)
    write_shader("move.fs", "gl_FragColor = IMG_PIXEL(inputImage, gl_FragCoord.xy + vec2(0.0, 1.0));")
    lateen.run(f"-e ./move.fs -i in.pgm -o {output}", **small(side))
    moved = read_pnm(output, large) if output == "out.pgm" else 65535 * np.load(output)[..., :1]
    # Where a sample misses a texel's center by a float's last bit, some of its neighbor comes in.
    assert abs(moved[1:] - large[:-1]).max() < 32


def test_a_sink_that_fails_ends_the_strips(lateen, large):
    write_pnm("in.pgm", large)
    os.symlink("/dev/full", "out.pgm")
    lateen.refuse("run -e invert -i in.pgm -o out.pgm", "out.pgm", "No space", **small(400))


@pytest.mark.parametrize("side", [1200, 4096])
@pytest.mark.parametrize("change", ["truncated", "rewritten"])
def test_a_still_that_changes_while_it_is_read_is_an_error(lateen, large, side, change):
    write_pnm("in.pgm", large)
    os.utime("in.pgm", (0, 0))
    os.mkfifo("gate.pgm")
    write_flow("a.flow", node("a", "file-source", path="in.pgm"), node("b", "file-source", path="gate.pgm"),
               node("mix", "mix", "a", {"layer": "b"}), node("out", "file-sink", "mix", path="out.pgm"))
    with subprocess.Popen([lateen.program, "run", "a.flow"], stderr=subprocess.PIPE, text=True,
                          env={**os.environ, **small(side)}) as process:
        with open("gate.pgm", "wb") as gate:
            # More than a pipe holds, so it is being read: the first source is open, and nothing is drawn yet.
            gate.write(b"P5\n1100 1100\n255\n" + bytes(1100 * 1100 - 1))
            gate.flush()
            with open("in.pgm", "r+b") as file:
                file.truncate(5000) if change == "truncated" else file.write(b"P5")
            gate.write(b"\0")
        assert "in.pgm: the file changed while it was being read" in process.stderr.read()
    assert process.returncode == 1 and not Path("out.pgm").exists()
