"""`lateen export`: one file that gives the same pixels from an empty folder."""

import base64
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from support import node, write, write_flow, write_shader

INVERTING_LUT = "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MESA_SHADER_CACHE_DIR", os.path.expanduser("~/.cache"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


def write_picture(path, seed, side=8):
    samples = np.random.default_rng(seed).integers(0, 256, (side, side, 3), dtype=np.uint8)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(b"P6\n%d %d\n255\n" % (side, side) + samples.tobytes())
    return samples / 255


def write_scaler(path, include):
    write(path, f'/*{{"INPUTS": [{{"NAME": "i", "TYPE": "image"}}]}}*/\n#include "{include}"\n'
          "void main() { gl_FragColor = vec4(IMG_THIS_PIXEL(i).rgb * FACTOR, 1.0); }\n")


def chain(*middle, source="in.ppm"):
    """A source, the nodes given as (type, keys, params), and a sink."""
    nodes = [node("in", "file-source", path=source)]
    for number, (kind, keys, params) in enumerate(middle):
        nodes.append(node(f"n{number}", kind, nodes[-1]["id"], keys=keys, **params))
    return [*nodes, node("out", "file-sink", nodes[-1]["id"], path="out.npy")]


def leave_only(path):
    """Removes all but one file, which is moved to the top."""
    kept = Path(path).read_bytes()
    for entry in Path().iterdir():
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    Path(Path(path).name).write_bytes(kept)


def test_every_kind_of_file_comes_along(lateen, tmp_path):
    picture, mask = write_picture("show/in.ppm", 1), write_picture("lib/art/mask.ppm", 2)
    for folder, factor in (("a", 0.5), ("b", 0.25)):
        write_scaler(f"{folder}/units/scale.fs", "../factor.glsl")
        write(f"{folder}/factor.glsl", f"#define FACTOR {factor}\n")
    write("absolute.glsl", "#define FACTOR 3.0\n")
    write_scaler("user/triple.fs", Path("absolute.glsl").resolve())
    write_shader(
        "lib/masked.fs",
        "gl_FragColor = IMG_THIS_PIXEL(inputImage) * IMG_THIS_PIXEL(mask);",
        header={"IMPORTED": {"mask": {"PATH": "art/mask.ppm"}}},
    )
    write("lib/table.txt", INVERTING_LUT)
    write_flow(
        "lib/look.flow",
        node("in", "input"),
        node("table", "file-source", path="table.txt"),
        node("graded", "lut", "in", {"table": "table"}),
        node("masked", "./masked.fs", "graded"),
        node("out", "output", "masked"),
    )
    write("show/near.glsl", "#define FACTOR 2.0\n")
    write_scaler("inline", "near.glsl")
    kinds = ["../lib/look.flow", "../a/units/scale.fs", "../b/units/scale.fs", "user:triple"]
    inline = ("x", {"source": Path("inline").read_text(), "x-note": 1, "position": [3, 4]}, {})
    write_flow("show/main.flow", *chain(*[(kind, {}, {}) for kind in kinds], inline))
    lateen.call("export show/main.flow -o one.flow --with-media", LATEEN_UNIT_PATH="user")
    leave_only("one.flow")

    lateen.run("one.flow")
    assert np.allclose(np.load("out.npy")[..., :3], (1 - picture) * mask * 0.5 * 0.25 * 3 * 2, atol=2e-3)
    assert json.loads(Path("one.flow").read_text())["nodes"][-2]["position"] == [3, 4]
    first = Path("out.npy").read_bytes()
    lateen.call("export one.flow -o two.flow")
    leave_only("two.flow")
    shutil.rmtree(tmp_path / "cache")
    lateen.run("two.flow")
    assert Path("out.npy").read_bytes() == first


def test_a_table_is_known_under_any_name_and_comments(lateen):
    write("table.txt", "# A long license.\n" * 500 + INVERTING_LUT)
    write_flow("main.flow", *chain(source="table.txt"))
    assert "stays outside" not in lateen.call("export main.flow -o one.flow").stderr
    leave_only("one.flow")
    lateen.run("one.flow")
    assert np.load("out.npy")[0, 3:5].tolist() == [[1, 1, 1], [0, 0, 0]]


def test_built_in_units_are_the_flows_own(lateen):
    picture = write_picture("in.ppm", 3)
    write_flow("main.flow", *chain(("invert", {}, {})))
    assert "in.ppm stays outside" in lateen.call("export main.flow -o one.flow").stderr
    flow = json.loads(Path("one.flow").read_text())
    assert flow["nodes"][0]["params"]["path"] == "in.ppm"
    write_shader("other.fs", "gl_FragColor = IMG_THIS_PIXEL(inputImage).gbra;")
    flow["embedded"][flow["nodes"][1]["type"].removeprefix("embedded:")]["text"] = Path("other.fs").read_text()
    write("one.flow", json.dumps(flow, indent=1))
    lateen.run("one.flow")
    assert np.allclose(np.load("out.npy")[..., :3], picture[..., [1, 2, 0]], atol=1e-3)


def test_sequences_and_exposed_paths(lateen):
    frames = [write_picture(f"shots/f{number:03d}.ppm", number) for number in (7, 8, 9)]
    write_flow(
        "parts/reader.flow",
        node("file", "file-source", path="placeholder.ppm"),
        node("copy", "file-sink", "file", path="copy.npy"),
        node("out", "output", "file"),
        expose={"clip": "file.path"},
    )
    write_flow(
        "main.flow",
        node("in", "./parts/reader.flow", clip="shots/f%03d.ppm"),
        node("out", "file-sink", "in", path="out.npy"),
    )
    lateen.call("export main.flow -o one.flow --with-media")
    leave_only("one.flow")
    Path("parts").mkdir()
    lateen.run("one.flow")
    for path in ("out.npy", "parts/copy.npy"):
        assert np.allclose(np.load(path)[..., :3], frames, atol=1e-3)


def test_the_op_of_a_reduce_comes_along(lateen):
    frames = [write_picture(f"f{number}.ppm", number) for number in range(3)]
    write_shader("ops/times.fs", "gl_FragColor = IMG_THIS_PIXEL(a) * IMG_THIS_PIXEL(b);", images=("a", "b"))
    write_flow("main.flow", *chain(("reduce", {}, {"op": "./ops/times.fs"}), source="f%d.ppm"))
    lateen.call("export main.flow -o one.flow --with-media")
    leave_only("one.flow")
    lateen.run("one.flow")
    assert np.allclose(np.load("out.npy")[..., :3], np.prod(frames, axis=0), atol=1e-3)


def test_media_may_pass_the_limit_on_text(lateen):
    picture = write_picture("in.ppm", 4, side=2100)
    write_flow("main.flow", *chain())
    lateen.call("export main.flow -o one.flow --with-media")
    leave_only("one.flow")
    assert Path("one.flow").stat().st_size > 16 << 20
    lateen.run("one.flow -o o.ppm")
    assert Path("o.ppm").read_bytes().endswith(np.rint(picture * 255).astype(np.uint8).tobytes())


def test_a_key_of_the_users_own_may_be_called_base64(lateen):
    write_picture("in.ppm", 5)
    write_flow("main.flow", *chain(), **{"x-mine": {"base64": "AAAA"}})
    lateen.call("export main.flow -o one.flow --with-media")
    lateen.call("export one.flow -o two.flow")
    flow = json.loads(Path("two.flow").read_text())
    assert flow["x-mine"] == {"base64": "AAAA"}
    assert base64.b64decode(flow["embedded"]["in.ppm"]["base64"]) == Path("in.ppm").read_bytes()


def test_refusals(lateen):
    write_flow("main.flow", *chain())
    lateen.refuse("export main.flow -o one.flow --with-media", "in.ppm", "No such file")
    lateen.refuse("export main.flow -o ./main.flow", "would replace")
    lateen.refuse("export main.flow -o one.zip", ".flow", status=2)
    with open("in.ppm", "wb") as sparse:
        sparse.truncate(800 << 20)
    lateen.refuse("export main.flow -o one.flow --with-media", "1024 MiB", "submit")
    write_flow("main.flow", *chain(("./missing.fs", {}, {})))
    lateen.refuse("export main.flow -o one.flow", "main.flow:3", "missing.fs")


@pytest.mark.parametrize("name", ["../up.ppm", "/tmp/up.ppm", "a/../../up.ppm", "", "."])
def test_a_name_cannot_lead_outside(lateen, cache, name):
    write_flow("bad.flow", *chain(source=f"embedded:{name}"), embedded={name: {"base64": "AAAA"}})
    lateen.refuse("run bad.flow", "bad.flow", "relative name")
    assert not (cache / "lateen").exists()


def test_faults_in_embedded_files(lateen):
    write_picture("in.ppm", 6)
    write("factor.glsl", "#define FACTOR 1.0\n")
    for include in ("factor.glsl", "../factor.glsl", Path("factor.glsl").resolve()):
        write_scaler("a.fs", include)
        embedded = {"a.fs": {"text": Path("a.fs").read_text()}}
        write_flow("bad.flow", *chain(("embedded:a.fs", {}, {})), embedded=embedded)
        lateen.refuse("run bad.flow", "bad.flow#/a.fs:2", "no embedded file")
    write_flow("bad.flow", *chain(source="embedded:../in.ppm"), embedded={})
    lateen.refuse("run bad.flow", "node 'in'", "no embedded file '../in.ppm'")
    lateen.refuse("run bad.flow -i in.ppm -o embedded:x.ppm", "node 'out'", "cannot write")
    write_flow("bad.flow", *chain(), embedded={"a": {"base64": "A$AA"}})
    lateen.refuse("run bad.flow", "'a'", "base64")
    write_flow("bad.flow", node("a", "embedded:me.flow"), node("b", "embedded:me.flow"))
    embedded = {"me.flow": {"text": Path("bad.flow").read_text()}}
    write_flow("loop.flow", node("a", "embedded:me.flow"), embedded=embedded)
    lateen.refuse("check loop.flow", "inside itself")
