"""What the planner and the GL executor draw, against float64 maths."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from bench import grade
from support import node, write, write_flow, write_shader

RANDOM = np.random.default_rng(7)
PICTURE = RANDOM.integers(0, 256, (30, 44, 3), np.uint8)
COPY = "gl_FragColor = IMG_THIS_PIXEL(inputImage);"
GL_33 = {"MESA_GL_VERSION_OVERRIDE": "3.3", "MESA_GLSL_VERSION_OVERRIDE": "330"}

# BT.601, from RGB of 0 to 1 to limited-range levels, which is what untagged small video has.
TO_YUV = np.array([[65.481, 128.553, 24.966], [-37.797, -74.203, 112], [112, -93.786, -18.214]])
BLACK = np.array([16, 128, 128])


def passes():
    return json.loads(Path("stats.json").read_text())["passes"]


@pytest.mark.parametrize("context", [{}, GL_33, {"LATEEN_ENABLE": "half"}], ids=["newest", "3.3", "half"])
def test_eight_color_steps_in_one_pass(lateen, context):
    flow = grade.write_flow(Path())
    Image.fromarray(PICTURE).save("in.png")
    results = []
    for option, wanted_passes in (("", 1), ("--no-fuse", 10)):
        lateen.run(f"{flow} -i in.png -o out.png --stats stats.json {option}", **context)
        results.append(np.asarray(Image.open("out.png"))[..., :3].astype(float))
        assert passes() == wanted_passes
        assert abs(results[-1] - 255 * grade.exact(PICTURE / 255)).max() <= 1
    assert abs(results[0] - results[1]).max() <= 1
    assert ("OpenGL 3.3" in lateen.call("devices", **context).stdout.decode()) == (context == GL_33)


def chroma_shape(height, width, shift_x, shift_y):
    return -(-height >> shift_y), -(-width >> shift_x)


def write_y4m(path, width, height, tag, shifts, depth=8):
    shapes = [(height, width), *[chroma_shape(height, width, *shifts)] * 2]
    planes = [RANDOM.integers(0, 1 << depth, shape).astype("u1" if depth == 8 else "<u2") for shape in shapes]
    head = f"YUV4MPEG2 W{width} H{height} F25:1 C{tag}\nFRAME\n".encode()
    Path(path).write_bytes(head + b"".join(plane.tobytes() for plane in planes))
    return planes


def read_y4m(path, like):
    data = np.frombuffer(Path(path).read_bytes().split(b"\n", 2)[2], like[0].dtype)
    ends = np.cumsum([plane.size for plane in like])
    assert len(data) == ends[-1]
    return [part.reshape(plane.shape) for part, plane in zip(np.split(data, ends[:-1]), like)]


def enlarge(plane, shape, shifts, offsets=None):
    """Nearest without `offsets`; else linear, with sample 0 that many pixels from the center of pixel 0."""
    for axis in (0, 1):
        step, pixels = 1 << shifts[1 - axis], np.arange(shape[axis])
        if offsets is None:
            plane = plane.take(pixels // step, axis)
        else:
            places = np.arange(plane.shape[axis]) * step + offsets[1 - axis]
            plane = np.apply_along_axis(lambda line: np.interp(pixels, places, line), axis, plane)
    return plane


def to_rgb(planes, shifts, offsets=None, depth=8):
    yuv = np.dstack([planes[0], *(enlarge(plane, planes[0].shape, shifts, offsets) for plane in planes[1:])])
    return (yuv / (1 << depth - 8) - BLACK) @ np.linalg.inv(TO_YUV).T


def to_planes(rgb, shifts, depth=8):
    yuv = (rgb @ TO_YUV.T + BLACK) * (1 << depth - 8)
    across, down = 1 << shifts[0], 1 << shifts[1]
    padded = np.pad(yuv, ((0, -len(yuv) % down), (0, -yuv.shape[1] % across), (0, 0)), "edge")
    chroma = padded.reshape(-1, down, padded.shape[1] // across, across, 3).mean(axis=(1, 3))
    return [yuv[..., 0], chroma[..., 1], chroma[..., 2]]


@pytest.mark.parametrize(
    "tag, shifts, offsets, depth",
    [
        ("420jpeg", (1, 1), (0.5, 0.5), 8),
        ("420mpeg2", (1, 1), (0, 0.5), 8),
        ("422", (1, 0), (0, 0), 8),
        ("444p10", (0, 0), (0, 0), 10),
    ],
)
def test_yuv_comes_in_at_its_siting(lateen, tag, shifts, offsets, depth):
    planes = write_y4m("in.y4m", 13, 7, tag, shifts, depth)
    for settings, wanted in (
        ("", np.clip(to_rgb(planes, shifts, offsets, depth), 0, 1)),
        ("--set in.chroma=nearest --set in.clamp=false", to_rgb(planes, shifts, None, depth)),
    ):
        lateen.run(f"-i in.y4m -o out.npy {settings}")
        np.testing.assert_allclose(np.load("out.npy")[0, ..., :3], wanted, atol=5e-5)


@pytest.mark.parametrize("width, height", [(16, 8), (18, 6), (13, 7), (1, 1)])
@pytest.mark.parametrize(
    "tag, shifts, depth", [("420mpeg2", (1, 1), 8), ("420p10", (1, 1), 10), ("444", (0, 0), 8)]
)
def test_yuv_goes_through_a_unit_in_one_pass(lateen, width, height, tag, shifts, depth):
    planes = write_y4m("in.y4m", width, height, tag, shifts, depth)
    write_shader("f.fs", "gl_FragColor = vec4(IMG_THIS_PIXEL(inputImage).gbr * isf_FragNormCoord.xyy, 1.0);")
    lateen.run("f.fs -i in.y4m -o out.y4m --stats stats.json")
    y, x = (np.mgrid[:height, :width] + 0.5) / [[[height]], [[width]]]
    rgb = np.clip(to_rgb(planes, shifts, None, depth), 0, 1)[..., [1, 2, 0]] * np.dstack([x, 1 - y, 1 - y])
    assert passes() == 1
    for got, wanted in zip(read_y4m("out.y4m", planes), to_planes(rgb, shifts, depth)):
        assert abs(got - wanted).max() <= 0.52


def test_chroma_is_decided_for_each_sink(lateen):
    planes = write_y4m("in.y4m", 16, 8, "420jpeg", (1, 1))
    write_shader("copy.fs", COPY)
    write_flow(
        "a.flow",
        node("in", "file-source", path="in.y4m", clamp=False),
        node("copy", "./copy.fs", "in"),
        node("video", "file-sink", "copy", path="out.y4m"),
        node("numbers", "file-sink", "copy", path="out.npy"),
        node("straight", "file-sink", "in", path="same.y4m"),
    )
    lateen.run("a.flow")
    np.testing.assert_allclose(np.load("out.npy")[0, ..., :3], to_rgb(planes, (1, 1), (0.5, 0.5)), atol=5e-5)
    nearest = to_planes(np.clip(to_rgb(planes, (1, 1)), 0, 1), (1, 1))
    video, straight = read_y4m("out.y4m", planes), read_y4m("same.y4m", planes)
    for got, same, wanted, plane in zip(video, straight, nearest, planes):
        assert abs(got - wanted).max() <= 0.52 and (same == plane).all()


@pytest.mark.parametrize("fusion", ["", "--no-fuse"])
def test_precision(lateen, fusion):
    Image.fromarray(PICTURE).save("in.png")
    write_shader("gain.fs", "gl_FragColor = vec4(k * IMG_THIS_PIXEL(inputImage).rgb, 1.0);", k=1)
    for k, precision, wanted in (
        (4, "auto", PICTURE),
        (4, "byte", np.minimum(PICTURE, 255 / 4)),
        (0.2, "byte", np.round(PICTURE * 0.2) * 5),
        (2**20, "float", PICTURE),
    ):
        chain = f"gain.fs k={k} ! gain.fs k={1 / k}"
        lateen.run(f"-e '{chain}' -i in.png -o out.ppm --precision {precision} {fusion}")
        assert abs(np.asarray(Image.open("out.ppm")) - wanted.astype(float)).max() <= 0.5


def test_byte_precision_rounds_only_what_leaves_a_unit(lateen):
    Image.new("RGBA", (8, 8), (200, 100, 30, 10)).save("in.png")
    lateen.run("-e gaussian-blur --precision byte -i in.png -o out.png")
    assert Image.open("out.png").getpixel((4, 4)) == (200, 100, 30, 10)
    header = {"X_OUTPUTS": [{"NAME": "more"}], "PASSES": [{"TARGET": "t", "FLOAT": True}]}
    write_shader("two.fs", "gl_FragColor = more = vec4(1.5, 0.21, -1.0, 1.0);", images=(), header=header)
    lateen.run("two.fs --precision byte --size 1x1 -o out.npy")
    np.testing.assert_allclose(np.load("out.npy")[0, 0], [1, 54 / 255, 0, 1], atol=1e-6)


def test_channels_survive_a_delay_and_a_size(lateen):
    np.save("gray.npy", np.ones((2, 2), np.float32))
    write_flow(
        "a.flow",
        node("gray", "file-source", path="gray.npy", keys={"size": [4, 4]}),
        node("card", "test-card"),
        node("last", "delay", "card", {"initial": "gray"}),
        node("a", "file-sink", "gray", path="a.npy"),
        node("b", "file-sink", "last", path="b.npy"),
    )
    lateen.run("a.flow")
    assert (np.load("a.npy").shape, np.load("b.npy").shape) == ((4, 4), (4, 4, 4))


def test_numbers_cross_exactly_and_nan_is_black(lateen):
    numbers = np.float32([[1e-30, -3.0000002, 16777215, 1e30, np.inf, np.nan]])
    np.save("in.npy", numbers)
    write_shader("gray.fs", "gl_FragColor = vec4(IMG_THIS_PIXEL(inputImage).rgb, 1.0);")
    lateen.run("-e 'gray.fs ! gray.fs' --no-fuse -i in.npy -o out.npy")
    np.testing.assert_array_equal(np.load("out.npy")[..., 1], numbers)
    lateen.run("gray.fs -i in.npy -o out.png --set out.depth=8")
    assert np.asarray(Image.open("out.png"))[0, :, 0].tolist() == [0, 0, 255, 255, 255, 0]


def test_a_format_without_alpha_shows_the_picture_over_black(lateen):
    write_shader("veil.fs", "gl_FragColor = vec4(1.0, 0.5, 0.0, 0.4);", images=())
    lateen.run("veil.fs --size 1x1 -o out.ppm")
    assert Image.open("out.ppm").getpixel((0, 0)) == (102, 51, 0)


@pytest.mark.parametrize("fusion", ["", "--no-fuse"])
def test_delays(lateen, fusion):
    write_shader("clock.fs", "gl_FragColor = vec4(FRAMEINDEX + 1);", images=())
    write_shader("sum.fs", "gl_FragColor = IMG_THIS_PIXEL(a) + IMG_THIS_PIXEL(b);", images="ab")
    nodes = [
        node("clock", "./clock.fs"),
        node("one", "delay", "clock"),
        node("twin", "delay", "clock", {"initial": "clock"}),
        node("two", "delay", "one"),
        node("last", "delay", "fibonacci", {"initial": "clock"}),
        node("before", "delay", "last"),
        node("fibonacci", "./sum.fs", "last", {"b": "before"}),
    ]
    wanted = {
        "one": [0, 1, 2, 3, 4],
        "twin": [1, 1, 2, 3, 4],
        "two": [0, 0, 1, 2, 3],
        "fibonacci": [1, 2, 3, 5, 8],
    }
    sinks = [node(f"to-{name}", "file-sink", name, path=f"{name}.npy", channels=1) for name in wanted]
    write_flow("a.flow", *nodes, *sinks, size=[1, 1])
    lateen.run(f"a.flow --frames 0:5 {fusion}")
    assert {name: np.load(f"{name}.npy").ravel().tolist() for name in wanted} == wanted
    lateen.run(f"a.flow --frames 2:4 {fusion}")
    assert np.load("one.npy").ravel().tolist() == [0, 3]


def test_passes_with_size_formulas_and_a_persistent_target(lateen):
    numbers = RANDOM.random((4, 8), np.float32)
    np.save("in.npy", numbers)
    targets = [
        {"TARGET": "half_size", "WIDTH": "floor($WIDTH / $k)", "HEIGHT": "max($HEIGHT / $k, 1)"},
        {"TARGET": "total", "PERSISTENT": True, "FLOAT": True, "WIDTH": 4, "HEIGHT": 2},
        {},
    ]
    body = """
        if (PASSINDEX == 0) gl_FragColor = IMG_NORM_PIXEL(inputImage, isf_FragNormCoord);
        else if (PASSINDEX == 1) gl_FragColor = IMG_THIS_PIXEL(total) + IMG_THIS_PIXEL(half_size);
        else gl_FragColor = IMG_PIXEL(total, floor(gl_FragCoord.xy / 2.0) + 0.5);"""
    write_shader("sum.fs", body, header={"PASSES": targets}, k=2)
    lateen.run("sum.fs -i in.npy --frames 0:3 -o out.npy")
    means = numbers.reshape(2, 2, 4, 2).mean(axis=(1, 3)).repeat(2, 0).repeat(2, 1)
    np.testing.assert_allclose(np.load("out.npy")[..., 0], [means, 2 * means, 3 * means], atol=1e-5)
    lateen.refuse("run sum.fs -i in.npy --set sum.k=1e-9 -o big.npy", "sum.fs", "too large")


def test_a_thousand_nodes_and_sixty_four_diamonds(lateen):
    np.save("in.npy", np.float32([[0, 5]]))
    write_shader("add.fs", "gl_FragColor = IMG_THIS_PIXEL(inputImage) + k;", k=1)
    write_shader("mean.fs", "gl_FragColor = 0.5 * (IMG_THIS_PIXEL(a) + IMG_THIS_PIXEL(b));", images="ab")
    row = [node(f"n{i + 1}", "./add.fs", f"n{i}", k=i) for i in range(1000)]
    diamonds = []
    for i in range(64):
        diamonds += [node(f"{side}{i}", "./add.fs", f"n{i}", k=k) for side, k in (("l", 1), ("r", 3))]
        diamonds.append(node(f"n{i + 1}", "./mean.fs", f"l{i}", {"b": f"r{i}"}))
    for middle, total in ((row, 499_500), (diamonds, 128)):
        sink = node("out", "file-sink", middle[-1]["id"], path="out.npy", channels=1)
        write_flow("a.flow", node("n0", "file-source", path="in.npy"), *middle, sink)
        lateen.run("a.flow --stats stats.json")
        assert np.load("out.npy").tolist() == [[total, total + 5]]
        assert passes() < len(middle) / 10


@pytest.mark.parametrize("vertex", [False, True])
def test_loops_are_never_cut_short_in_silence(lateen, vertex):
    if vertex:
        write("count.vs", "void main() { isf_vertShaderInit(); gl_Position.x *= 1.5; }")
    body = "float n = 0.0; for (float i = 0.0; i < k; i++) n += step(0.0, i); gl_FragColor = vec4(n);"
    write_shader("count.fs", body, images=(), k=60000)
    lateen.run("count.fs --size 2x2 -o out.npy --device llvmpipe")
    assert (np.load("out.npy") == 60000).all()
    call = "run count.fs --set count.k=70000 --size 2x2 -o cut.npy --device llvmpipe"
    lateen.refuse(call, "'count'", "65,535")


def test_a_picture_past_the_device_is_refused_unless_it_can_be_tiled(lateen):
    lateen.refuse("run -e 'test-card ! flip' --size 60000x2 -o out.npy", "node 'flip'", "60000x2 is too large")


def test_with_no_gl_the_error_says_what_to_install(lateen):
    write("none.json", "{}")
    for command in ("run -e test-card -o out.png", "devices"):
        lateen.refuse(command, "no usable OpenGL", "libegl-mesa0", __EGL_VENDOR_LIBRARY_FILENAMES="none.json")
