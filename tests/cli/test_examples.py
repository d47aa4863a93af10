"""Runs every example, and checks that it does what it says."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import test_loop_examples
import test_signal_examples
from support import ROOT, write
from unit_cases import centers, flat, gaussian, luma, speckles

EXAMPLES = ROOT / "data/examples"
CHECKS = {}

PHOTO = 0.5 + 3 * (gaussian(speckles(0, 180, 320), 2) - 0.5)
PHOTO[..., 3] = 1
BLUE, GREEN, SKIN = [0.1, 0.2, 0.9], [0.05, 0.7, 0.2], [0.9, 0.65, 0.5]


def example(function):
    CHECKS[function.__name__.replace("_", "-")] = function


def with_square(picture, color, left=140):
    picture = picture.copy()
    picture[70:110, left : left + 40, :3] = color
    return picture


def roughness(picture):
    return abs(np.diff(picture, axis=1)).mean()


@example
def first_light(run):
    first, *_, last = run(None, "--frames 0:6 --rate 2")
    assert np.ptp(first, axis=-1).mean() > 0.2
    assert abs(first - last).mean() > 0.05


@example
def film_look(run):
    first, second = run(np.array([with_square(flat([0.3] * 3, 180, 320), 1)] * 2))
    red, _, blue = first[60:120, 60:100].mean((0, 1))
    assert blue > red + 0.03
    assert first[70:110, 135:140, 0].mean() > red + 0.04
    assert (first - second).std() > 0.01


@example
def lut_grade(run):
    write("negative.cube", "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n")
    assert abs(run(PHOTO, "-i table=negative.cube") - (1 - PHOTO[..., :3].clip(0, 1))).max() < 0.001


@example
def green_screen(run):
    result = run(with_square(flat(GREEN, 180, 320), SKIN), background=flat(BLUE))
    assert result[540, 960] == approx(SKIN, abs=0.001)
    assert result[100, 100] == approx(BLUE, abs=0.001)


@example
def watermark(run):
    result = run(flat(BLUE, 180, 320))
    rows, columns = np.nonzero(abs(result - BLUE).max(-1) > 0.001)
    assert rows.min() > 150 and columns.min() >= 240 and result[..., 0].max() > 0.7


@example
def picture_in_picture(run):
    result = run(PHOTO, inset=flat(BLUE))
    assert result[50, 250] == approx(BLUE, abs=0.001)
    assert abs(result[:, :200] - PHOTO[:, :200, :3]).max() < 0.001


@example
def vertical_video(run):
    result = run(PHOTO)
    assert result.shape == (1920, 1080, 3)
    assert roughness(result[:600]) < roughness(result[700:1200]) / 10


@example
def hide_region(run):
    result = run(PHOTO)
    assert roughness(result[72:96, 144:168]) < 1e-5
    assert abs(result[:, :100] - PHOTO[:, :100, :3]).max() < 0.001


@example
def miniature(run):
    result = run(PHOTO)
    assert roughness(result[:10]) < roughness(result[85:95]) / 4


@example
def clean_scan(run):
    page = flat([0.9] * 3, 180, 320)
    page[10::20] = [0.2, 0.2, 0.2, 1]
    lit = page.copy()
    lit[..., :3] *= (0.5 + centers(180, 320).real / 640)[..., None]
    assert abs(run(lit) - (page[..., :3] > 0.5)).max() < 0.1


@example
def motion_highlight(run):
    last = run(np.array([with_square(flat([0.6] * 3, 180, 320), 0, left) for left in (0, 100, 200)]))[-1]
    color = np.ptp(last, axis=-1)
    assert color[90, 220] > color[90, 120] > 0.5 and color[10].max() < 0.001


@example
def old_television(run):
    result = run(flat([0.4] * 3, 180, 320))
    assert result[0, 0].max() < 0.05
    assert np.ptp(luma(result[80:100, 140:180]).mean(1)) > 0.2


@example
def shadertoy_buffers(run):
    """The first drop's ring spreads at the wave equation's half a pixel a frame."""
    frames = run(None, "--frames 0:12 --size 96x96")
    radius = abs(centers(96, 96) - (48 + 48j))
    reach = [radius[abs(frame - frame[:, :1]).max(-1) > 0.01].max() for frame in frames]
    assert reach[11] - reach[1] == approx(5, abs=1)


@example
def webcam(run):
    result = run(flat(SKIN, 180, 320))
    assert np.ptp(result[90, 160]) > np.ptp(SKIN) and result[0, 0].sum() < 0.5 * sum(SKIN)


@example
def webcam_cartoon(run):
    result = run(with_square(flat(BLUE, 180, 320), SKIN))
    assert result[75:105, 139:141].max() < 0.001 and result[90, 160, 0] > 0.8


def with_files_for_cameras(flow):
    for node in flow["nodes"]:
        node["type"] = {"camera": "file-source", "camera-sink": "file-sink"}.get(node["type"], node["type"])
    return flow


NUMERIC = test_loop_examples.TESTED | test_signal_examples.TESTED
PICTORIAL = [path for path in sorted(EXAMPLES.glob("*.flow")) if path.stem not in NUMERIC]


@pytest.mark.parametrize("path", PICTORIAL, ids=lambda path: path.stem)
def test_example(lateen, path):
    flow = json.loads(path.read_text())
    places = {tuple(node["position"]) for node in flow["nodes"]}
    assert flow["description"] and len(places) == len(flow["nodes"])
    for folder in filter(Path.is_dir, EXAMPLES.iterdir()):
        Path(folder.name).symlink_to(folder)
    write("example.flow", json.dumps(with_files_for_cameras(flow)))

    def run(picture, options="", **more):
        for name, source in ({} if picture is None else {flow["nodes"][0]["id"]: picture, **more}).items():
            np.save(f"{name}.npy", source.astype(np.float32))
            options += f" -i {name}={name}.npy"
        assert lateen.run(f"example.flow -o out.npy {options}").stderr == ""
        result = np.load("out.npy")
        assert abs(result[..., 3] - 1).max() < 0.001
        return result[..., :3]

    CHECKS[path.stem](run)


def test_the_manual_lists_each_example_with_settings_that_it_has(lateen):
    units = {unit["name"]: unit for unit in json.loads(lateen.call("units --json").stdout)}
    rows = dict(re.findall(r"^\| `([\w-]+)` \|(.*)", (ROOT / "docs/examples.md").read_text(), re.M))
    assert set(rows) == {path.stem for path in EXAMPLES.glob("*.flow")}
    for name, row in rows.items():
        flow = json.loads((EXAMPLES / f"{name}.flow").read_text())
        types = {node["id"]: node["type"] for node in flow["nodes"]}
        for node, param in re.findall(r"`(\w+)\.(\w+)`", row):
            unit = units.get(types[node])
            unit = unit or json.loads(lateen.call(f"units --json '{EXAMPLES / types[node]}'").stdout)[0]
            assert param in [known["name"] for known in unit["params"]]
