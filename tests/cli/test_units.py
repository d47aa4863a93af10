"""What holds for the whole library: each unit is described, tested and in the manual."""

import importlib
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT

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
        assert re.fullmatch(r"[a-z]+(-[a-z]+)*", unit["name"])
        for part in [unit, *unit["params"], *unit["inputs"][1:]]:
            assert part["description"].endswith("."), unit["name"]
        for param in unit["params"]:
            assert re.fullmatch(r"[a-z][a-z0-9_]*", param["name"]), unit["name"]


def test_the_manual_is_current(lateen):
    made = subprocess.run([sys.executable, DOCS / "units/make.py", lateen.program, "--print"],
                          capture_output=True, text=True, check=True).stdout
    assert (DOCS / "units.md").read_text() == made, "run ./dev docs"
    pictures = {DOCS / name for name in re.findall(r"!\[.*?\]\((.*?)\)", made)}
    assert pictures == set(DOCS.glob("units/*.jpg")), "run ./dev docs"
    assert sum(path.stat().st_size for path in pictures) < 1_500_000
