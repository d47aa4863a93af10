"""What holds for the whole library: each unit is described, tested and in the manual."""

import importlib
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from support import ROOT, node, write_flow
from unit_cases import Cases, speckles

DOCS = ROOT / "docs"


@pytest.fixture
def library(lateen):
    units = json.loads(lateen.call("units --json").stdout)
    return [unit for unit in units if unit["family"] not in ("io", "flow", "user")]


def test_each_unit_has_a_test(library):
    modules = [importlib.import_module(path.stem) for path in Path(__file__).parent.glob("test_units_*.py")]
    tested = {unit for module in modules if hasattr(module, "cases") for unit, *_ in module.cases.items}
    assert {unit["name"] for unit in library} == tested


def test_each_unit_and_parameter_is_named_and_described_alike(library):
    for unit in library:
        assert re.fullmatch(r"[a-z]+(-[a-z0-9]+)*", unit["name"])
        for part in [unit, *unit["params"], *unit["inputs"][1:]]:
            assert part["description"].endswith("."), unit["name"]
        for param in unit["params"]:
            assert re.fullmatch(r"[a-z][a-z0-9_]*", param["name"]), unit["name"]


def test_a_filter_stretches_its_input_to_a_size_of_its_own(lateen, library):
    quarters = speckles(0, 2, 2, opaque=True).repeat(60, 0).repeat(60, 1)
    np.save("in.npy", quarters.astype(np.float32))
    names = [unit["name"] for unit in library if unit["family"] == "filter"]
    nodes = [node("in", "file-source", path="in.npy")]
    for name in names:
        for side in (120, 80):
            nodes.append(node(f"{name}-{side}", name, "in", keys={"size": [side, side]}))
            nodes.append(node(f"out-{name}-{side}", "file-sink", f"{name}-{side}", path=f"{name}-{side}.npy"))
    write_flow("sizes.flow", *nodes)
    lateen.run("sizes.flow")
    for name in names:
        usual, small = np.load(f"{name}-120.npy"), np.load(f"{name}-80.npy")
        assert abs(usual[16::87, 16::87] - small[10::59, 10::59]).max() < 0.02, name


def extremes(unit):
    """One parameter at a time, at each end of its range and on each item of its menu."""
    for param in unit["params"]:
        ends = [param[end] for end in ("min", "max") if end in param and param["type"] != "color"]
        for value in [[0, 0, 0, 0], [1, 1, 1, 1]] if param["type"] == "color" else param.get("choices", ends):
            # These would make the largest picture that a device allows, or a larger one.
            if not (unit["name"] in ("pad", "resize") and value == 16384):
                yield {param["name"]: value}


@pytest.mark.slow
@pytest.mark.parametrize("family", "color composite filter generate geometry stylize time".split())
def test_no_setting_gives_nan_or_an_error(library, tmp_path, family):
    picture, cases = speckles(0, 3, 3), Cases()
    picture[0, :, :3] = [[0], [1], [-0.5]]
    for unit in (unit for unit in library if unit["family"] == family):
        for params in extremes(unit):
            wires = {port["name"]: picture for port in unit["inputs"]}
            cases.add(unit["name"], None, None, wires, **params)
    for (name, params, *_), result in zip(cases.items, cases.draw(tmp_path)):
        assert np.isfinite(result).all(), (name, params)


def test_the_manual_is_current(lateen):
    made = subprocess.run([sys.executable, DOCS / "units/make.py", lateen.program, "--print"],
                          capture_output=True, text=True, check=True).stdout
    assert (DOCS / "units.md").read_text() == made, "run ./dev docs"
    pictures = {DOCS / name for name in re.findall(r"!\[.*?\]\((.*?)\)", made)}
    assert pictures == set(DOCS.glob("units/*.jpg")), "run ./dev docs"
    assert sum(path.stat().st_size for path in pictures) < 1_500_000
