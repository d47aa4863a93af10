"""Which back end draws, how `auto` chooses, and the switches of the optimizations."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from servers import Server
from support import node, write_flow, write_shader

GL_33 = {"MESA_GL_VERSION_OVERRIDE": "3.3", "MESA_GLSL_VERSION_OVERRIDE": "330"}
NUMBERS = np.random.default_rng(3).random((13, 37), np.float32)
THIS = "IMG_THIS_PIXEL(inputImage)"
RIGHT = "IMG_PIXEL(inputImage, gl_FragCoord.xy + vec2(1.0, 0.0))"
LARGE = "-e 'plasma' --size 640x480 --frames 0:2 -o out.y4m --stats stats.json"


def stats():
    return json.loads(Path("stats.json").read_text())


def dispatches(plan):
    return [", compute" in line for line in re.findall(r"^pass .*", plan.stdout.decode(), re.M)]


def test_conversions_are_dispatches_too(lateen):
    lateen.run("-e test-card --size 64x36 --frames 0:1 -o in.y4m")
    job = "-e 'gaussian-blur ! invert' -i in.y4m -o out.y4m --no-fuse"
    assert set(dispatches(lateen.call(f"plan {job} --backend compute"))) == {True}
    assert set(dispatches(lateen.call(f"plan {job} --backend fragment"))) == {False}


@pytest.mark.parametrize("term", [f"0.0 * dFdx({THIS})", "vec4(gl_FrontFacing ? 0.0 : 0.0)"])
def test_what_needs_fragments_falls_back(lateen, term):
    np.save("in.npy", NUMBERS)
    write_shader("shift.fs", f"gl_FragColor = {RIGHT};")
    write_shader("odd.fs", f"gl_FragColor = {RIGHT} + {term};")
    job = "-e 'shift.fs ! odd.fs ! shift.fs' -i in.npy -o out.npy --backend compute"
    kinds = dispatches(lateen.call(f"plan {job}"))
    assert kinds[-3:] == [True, False, True]
    lateen.run(f"{job} --stats stats.json")
    assert stats()["backend"] == "compute"
    wanted = np.pad(NUMBERS, ((0, 0), (0, 3)), "edge")[:, 3:]
    assert np.allclose(np.load("out.npy").reshape(13, 37, -1)[..., 0], wanted, atol=1e-5)


def test_a_mistake_is_told_once_and_alike(lateen):
    np.save("in.npy", NUMBERS)
    write_shader("wrong.fs", "gl_FragColor = vec3(1.0);")
    job = "run wrong.fs -i in.npy -o out.npy --backend"
    assert lateen.refuse(f"{job} compute", "wrong.fs:3").stderr == lateen.refuse(f"{job} fragment").stderr


def test_compute_needs_a_newer_gl(lateen):
    job = "run -e plasma --size 16x16 -o out.png"
    lateen.refuse(f"{job} --backend compute", "needs OpenGL 4.3", "has 3.3", **GL_33)
    lateen.refuse(f"{job} --backend vulkan", "auto, fragment or compute", status=2)
    lateen.call(f"{job} --stats stats.json", LATEEN_BACKEND="compute", **GL_33)
    assert stats()["backend"] == "fragment"


@pytest.fixture
def records(lateen, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("LATEEN_DISABLE", raising=False)
    monkeypatch.delenv("LATEEN_BACKEND", raising=False)
    return lambda: list((tmp_path / "cache").rglob("devices/*.ini"))


def test_auto_measures_once_and_remembers(lateen, records):
    lateen.run("-e plasma --size 64x48 --frames 0:2 -o out.y4m")
    lateen.run(LARGE, LATEEN_DISABLE="tuning")
    assert records() == []
    lateen.run(LARGE)
    (record,) = records()
    assert f"backend={stats()['backend']}\n" in record.read_text()
    assert stats()["renderer"] in record.read_text()

    for backend, other in (("compute", "fragment"), ("fragment", "compute")):
        record.write_text(f"[choices]\nbackend={backend}\ndisabled=\n")
        lateen.run(LARGE)
        assert stats()["backend"] == backend
        lateen.run(f"{LARGE} --backend {other}")
        assert stats()["backend"] == other

    record.write_bytes(b"[choices]\nback\xff")
    lateen.run(LARGE)
    assert stats()["renderer"] in record.read_text()


def test_auto_needs_no_cache_folder(lateen, records):
    lateen.run(LARGE, XDG_CACHE_HOME="/dev/null", MESA_SHADER_CACHE_DISABLE="true")
    assert stats()["backend"] == "fragment"


def test_a_confined_worker_measures_and_takes_a_back_end(lateen, records, tmp_path):
    with Server(tmp_path / "server", LATEEN_ENABLE="overlap") as server:
        lateen.run(f"{LARGE} --server {server.url} --backend compute")
        assert stats()["backend"] == "compute"
    assert len(list(tmp_path.rglob("shaders/*/lateen/devices/*.ini"))) == 1
    remote = np.fromfile("out.y4m", np.uint8).astype(int)
    lateen.run(LARGE, LATEEN_DISABLE="all")
    assert abs(remote - np.fromfile("out.y4m", np.uint8)).max() <= 1


def test_a_still_is_worked_on_once(lateen):
    np.save("in.npy", NUMBERS)
    write_shader("sum.fs", f"for (int i = 0; i < 3; i++) gl_FragColor += {THIS};")
    write_shader("count.fs", f"gl_FragColor = {THIS} + float(FRAMEINDEX);")
    job = "-e 'sum.fs ! count.fs' -i in.npy -o out.npy"
    assert "does not change with time" in lateen.call(f"plan {job} --frames 0:4").stdout.decode()
    assert "1 pass a frame" in lateen.call(f"plan {job}").stdout.decode()
    for disabled, passes in (("tuning,fuse", 2), ("tuning,fuse,cache", 4), ("tuning", 1)):
        lateen.run(f"{job} --frames 0:4 --stats stats.json", LATEEN_DISABLE=disabled)
        assert stats()["passes"] == passes
        wanted = 3 * NUMBERS + np.arange(4)[:, None, None]
        assert np.allclose(np.load("out.npy").reshape(4, 13, 37, -1)[..., 0], wanted, atol=1e-5)


def test_many_frames_on_the_device_keep_their_order(lateen):
    frames = np.random.default_rng(4).random((40, 9, 21), np.float32)
    np.save("in.npy", frames)
    write_shader("twice.fs", f"gl_FragColor = 2.0 * {THIS};")
    write_flow(
        "test.flow",
        node("in", "file-source", path="in.npy", stream=True),
        node("twice", "./twice.fs", "in"),
        node("late", "delay", "twice"),
        node("total", "reduce", "twice", op="sum"),
        *(node(f"{name}-out", "file-sink", name, path=f"{name}.npy", channels=1) for name in ("late", "total")),
    )
    lateen.run("test.flow", LATEEN_ENABLE="overlap")
    assert np.array_equal(np.load("late.npy"), np.concatenate([0 * frames[:1], 2 * frames[:-1]]))
    assert np.allclose(np.load("total.npy"), 2 * frames.sum(0, np.float64), rtol=1e-6)
