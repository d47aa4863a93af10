"""Closing a flow: sub-flows, exposed parameters, bypass, paths, and the user's own units."""

import json

import numpy as np
import pytest
from PIL import Image

from support import node, write, write_flow, write_shader

START = np.arange(12, dtype=np.float32).reshape(3, 4)


@pytest.fixture(autouse=True)
def parts(lateen):
    """lib/affine.flow gives gain * x + offset as `y`, and gain * x as `scaled`."""
    np.save("in.npy", START)
    write_shader("lib/mul.fs", "gl_FragColor = k * IMG_THIS_PIXEL(inputImage);", k=1)
    write_shader("lib/add.fs", "gl_FragColor = k + IMG_THIS_PIXEL(inputImage);", k=0)
    write_flow(
        "lib/affine.flow",
        node("x", "input"),
        node("mul", "./mul.fs", "x", k=2),
        node("add", "./add.fs", "mul", k=1),
        node("y", "output", "add"),
        node("scaled", "output", "mul"),
        expose={"gain": "mul.k", "offset": "add.k"},
    )


def result(lateen, *middle, last="n", options=""):
    source, sink = node("in", "file-source", path="in.npy"), node("out", "file-sink", last, channels=1)
    write_flow("a.flow", source, *middle, sink)
    lateen.run(f"a.flow -o out.npy {options}")
    return np.load("out.npy")


def test_exposed_parameters_and_ports(lateen):
    affine = node("n", "./lib/affine.flow", "in", offset=5)
    assert (result(lateen, affine) == 2 * START + 5).all()
    assert (result(lateen, affine, options="--set n.gain=3") == 3 * START + 5).all()
    assert (result(lateen, affine, last="n.scaled") == 2 * START).all()
    unit = json.loads(lateen.call("units --json lib/affine.flow").stdout)[0]
    assert [(p["name"], p["default"]) for p in unit["params"]] == [("gain", 2), ("offset", 1)]
    assert [port["name"] for port in unit["inputs"] + unit["outputs"]] == ["x", "y", "scaled"]


def test_nested_flows_fuse_into_one_pass(lateen):
    write_flow(
        "twice.flow",
        node("in", "input"),
        node("first", "./lib/affine.flow", "in", gain=10),
        node("second", "./lib/affine.flow", inputs={"x": "first"}),
        node("out", "output", "second"),
        expose={"last": "second.gain"},
    )
    got = result(lateen, node("n", "./twice.flow", "in", last=3), options="--stats stats.json")
    assert (got == 3 * (10 * START + 1) + 1).all()
    assert json.load(open("stats.json"))["passes"] == 1
    lateen.run("twice.flow -i in.npy -o direct.npy")
    assert (np.load("direct.npy")[..., 0] == 2 * (10 * START + 1) + 1).all()


def test_bypass(lateen):
    off = {"bypass": True}
    nodes = [
        node("a", "./lib/affine.flow", "in", keys=off),
        node("b", "delay", "a.scaled", keys=off),
        node("c", "./lib/mul.fs", "b", k=7, keys=off),
        node("n", "./lib/add.fs", "c", k=1, keys={"bypass": False}),
    ]
    assert (result(lateen, *nodes) == START + 1).all()


def test_precision_reaches_inside(lateen):
    got = result(lateen, node("n", "./lib/affine.flow", "in", gain=0.1, offset=0, keys={"precision": "byte"}))
    exact = np.minimum(0.1 * START, 1) * 255
    assert abs(got * 255 - exact).max() <= 0.501 and abs(got * 255 - np.round(got * 255)).max() < 1e-4


def test_size_on_nodes_that_do_not_draw(lateen):
    Image.fromarray(np.uint8([[0, 0, 255, 255]] * 2)).save("step.png")
    small = {"size": [2, 1]}
    for source, middle, sink in ((small, {}, {}), ({}, small, {}), ({}, {}, small)):
        write_flow("same.flow", node("in", "input"), node("out", "output", "in"))
        write_flow(
            "a.flow",
            node("in", "file-source", path="step.png", keys=source),
            node("n", "./same.flow", "in", keys=middle),
            node("out", "file-sink", "n", path="out.npy", channels=1, keys=sink),
        )
        lateen.run("a.flow")
        np.testing.assert_allclose(np.load("out.npy"), [[0.125, 0.875]], atol=1e-6)


def test_paths_start_from_the_file_that_names_them(lateen):
    np.save("lib/in.npy", START + 100)
    write_flow(
        "lib/still.flow",
        node("file", "file-source", path="in.npy"),
        node("out", "output", "file"),
        expose={"picture": "file.path"},
    )
    assert (result(lateen, node("n", "./lib/still.flow")) == START + 100).all()
    assert (result(lateen, node("n", "./lib/still.flow", picture="in.npy")) == START).all()
    write_flow("lib/whole.flow", node("in", "file-source"), node("out", "file-sink", "in"))
    lateen.run("lib/whole.flow -i in.npy --set out.path=here.npy")
    assert (np.load("here.npy") == START).all()


def test_a_cycle_may_pass_through_a_delay_inside(lateen):
    write_flow(
        "late.flow",
        node("in", "input"),
        node("wait", "delay", "in"),
        node("out", "output", "wait"),
        node("now", "output", "in"),
    )
    loop = [node("back", "./late.flow", "n"), node("n", "./lib/add.fs", "back", k=1)]
    assert result(lateen, *loop, options="--frames 0:3 --size 1x1").ravel().tolist() == [1, 2, 3]
    for middle in (node("n", "./lib/add.fs", "back.now"), node("n", "./late.flow", "n.now")):
        write_flow("b.flow", loop[0], middle, node("out", "file-sink", "n", path="b.npy"))
        lateen.refuse("run b.flow", ".flow:", "node 'n", "has no delay")


def test_mistakes_inside_name_both_places(lateen):
    write_shader("lib/add.fs", "gl_FragColor = vec4(k);\ngl_FragColor.r = typo;", k=0)
    write_flow("a.flow", node("n", "./lib/affine.flow"), node("out", "file-sink", "n", path="out.npy"))
    lateen.refuse("run a.flow", "lib/add.fs:4: node 'n/add': ", "typo")
    write_flow("lib/affine.flow", node("x", "inptu"))
    lateen.refuse("run a.flow", "a.flow:2: node 'n': lib/affine.flow:2: node 'x': unknown type 'inptu'")


def test_endless_and_huge_nesting_is_refused(lateen):
    write_flow("lib/self.flow", node("n", "../lib/self.flow"))
    lateen.refuse("check lib/self.flow", "self.flow is used inside itself")
    for level in range(40):
        write_flow(f"{level}.flow", *(node(name, f"./{level + 1}.flow") for name in "ab"))
    write_flow("40.flow", node("n", "invert"))
    lateen.refuse("check 0.flow", "nested more than 32 deep")
    lateen.refuse("check 10.flow", "10.flow: ", "limit of 20000 nodes")


def test_text_in_place_with_an_include(lateen):
    write("lib/three.glsl", "float three() { return 3.0; }\n")
    header = '/*{"INPUTS": [{"NAME": "x", "TYPE": "image"}]}*/\n#include "lib/three.glsl"\n'
    source = header + "void main() { gl_FragColor = three() * IMG_THIS_PIXEL(x); }"
    assert (result(lateen, {"id": "n", "source": source, "inputs": {"in": "in"}}) == 3 * START).all()


def test_user_units(lateen, tmp_path):
    data = tmp_path / "data"
    units = (("path", "first", 1), (data / "lateen/units", "first", 2), (data / "ISF/x", "deep", 3))
    for folder, name, k in units:
        write_shader(f"{folder}/{name}.fs", "gl_FragColor = k + IMG_THIS_PIXEL(inputImage);", k=k)
    write("path/broken.fs", '/*{"INPUTS": [{"NAME": "x", "TYPE": "flaot"}]}*/\nvoid main() {}')
    lateen.run("-e 'user:first ! user:deep' -i in.npy -o out.npy", LATEEN_UNIT_PATH="nowhere:path")
    assert (np.load("out.npy")[..., 0] == START + 4).all()
    listed = json.loads(lateen.call("units --json", LATEEN_UNIT_PATH="path").stdout)
    errors = {unit["name"]: unit.get("error") for unit in listed if unit["family"] == "user"}
    assert errors["user:first"] is None and "path/broken.fs:1: " in errors["user:broken"]
