""".cube files, and the unit that applies them."""

from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

from support import node, write, write_flow
from unit_cases import PICTURE, RGB, join, lerp


def entries(table):
    return "".join(f"{red:.6f} {green:.6f} {blue:.6f}\n" for red, green, blue in table.reshape(-1, 3))


def tetrahedral(table, color):
    """Of the six ways from corner to corner of a cell, the one whose weights are not negative."""
    at = color.clip(0, 1) * (len(table) - 1)
    cell = np.minimum(at.astype(int), len(table) - 2)
    result = np.zeros_like(color)
    for order in permutations(range(3)):
        steps = np.vstack([[0, 0, 0], np.eye(3, dtype=int)[list(order)].cumsum(0)])
        weights = np.insert(at - cell, 3, 1, -1) @ np.linalg.inv(np.insert(steps, 3, 1, -1))
        corners = table[tuple((cell[..., None, :] + steps).transpose(3, 0, 1, 2)[::-1])]
        inside = weights.min(-1, keepdims=True) > -1e-9
        result = np.where(inside, (weights[..., None] * corners).sum(2), result)
    return result


@pytest.fixture
def grade(lateen):
    """Makes grade.flow, and gives a function that runs it on the bytes of a table."""
    np.save("in.npy", PICTURE.astype(np.float32))
    write_flow("grade.flow", node("in", "file-source", path="in.npy"),
               node("table", "file-source", path="look"), node("lut", "lut", "in", {"table": "table"}),
               node("out", "file-sink", "lut", path="out.npy"))

    def run(content, options=""):
        Path("look").write_bytes(content)
        lateen.run(f"grade.flow {options}", feed=content)
        return np.load("out.npy")

    return run


@pytest.mark.parametrize("size", [2, 17, 33])
def test_a_3d_table_is_interpolated_in_tetrahedra(grade, size):
    table = np.random.default_rng(size).uniform(-0.2, 1.2, (size, size, size, 3))
    result = grade(f"LUT_3D_SIZE {size}\n{entries(table)}".encode())
    assert abs(result - join(tetrahedral(table, RGB))).max() < 1e-4


@pytest.mark.parametrize("size", [5, 65536])
def test_a_1d_table_is_three_curves_over_its_domain(grade, size):
    table = np.linspace(0, 1, size)[:, None] ** [0.9, 2, 3]
    text = f"DOMAIN_MIN 0.1 -1 0\nDOMAIN_MAX 0.8 1 2\nLUT_1D_SIZE {size}\n{entries(table)}"
    domains = np.linspace([0.1, -1, 0], [0.8, 1, 2], size)
    graded = np.dstack([np.interp(RGB[..., c], domains[:, c], table[:, c]) for c in range(3)])
    assert abs(grade(text.encode(), "--set lut.amount=0.5") - join(lerp(RGB, graded, 0.5))).max() < 1e-4


@pytest.mark.parametrize("options", ["", "-i table=-"])
@pytest.mark.parametrize("text", [
    '\ufeff# Made on Windows\r\n\r\nTITLE "a # b c d e f"\r\nLUT_1D_SIZE 2\r\n1 1 1\r\n0 0 0\r\n\r\n',
    "# A long license.\n" * 500 + "LUT_1D_SIZE\t2\n  1e0\t+1. 1 # white\n# black\n.0 -0 0",
    "LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE -1 3\n2 2 2\n-2 -2 -2\n",
    "# Made on a Mac\rTITLE no quotes\rDOMAIN_MIN 0 0 0\rLUT_1D_SIZE 2\r1 1 1\r0 0 0\r",
], ids=["windows", "comments", "range", "old mac"])
def test_tables_are_read_as_programs_write_them(grade, text, options):
    assert abs(grade(text.encode(), options) - join(1 - RGB)).max() < 1e-4


@pytest.mark.parametrize("text, place, cause", [
    ("LUT_1D_SIZE 2\n0 0 0\n1 1,0 1\n", "look:3:", "'1,0' is not a number"),
    ("LUT_1D_SIZE 2\n0 0 0\n1 nan 1\n", "look:3:", "'nan' is not a number"),
    ("LUT_1D_SIZE 2\n0 0 0\n1 1e99 1\n", "look:3:", "'1e99' is not a number"),
    ("LUT_1D_SIZE 2\r\n\r\n0 0\r\n", "look:3:", "3 numbers"),
    ("LUT_1D_SIZE 2\n0 0 0 0\n", "look:2:", "3 numbers"),
    ("LUT_1D_SIZE 2\n0 0 0\n1 1 1\n1 1 1\n", "look:4:", "more than the 2 entries"),
    ("LUT_3D_SIZE 2\n0 0 0\n", "look:", "1 of its 8 entries"),
    ("# huge\nLUT_3D_SIZE 99999999999\n", "look:2:", "from 2 to 144"),
    ("LUT_3D_SIZE 2.5\n", "look:1:", "whole number"),
    ("LUT_1D_SIZE 2\nLUT_3D_SIZE 2\n", "look:2:", "one table"),
    ('TITLE "no size"\n0 0 0\n', "look:2:", "LUT_3D_SIZE"),
    ('TITLE "nothing"\n', "look:", "LUT_3D_SIZE"),
    ("LUT_1D_SIZE 2\nLUT_COLOR 1\n", "look:2:", "'LUT_COLOR' is unknown"),
    ("LUT_1D_SIZE 2\nDOMAIN_MAX 1 0 1\n0 0 0\n1 1 1\n", "look:", "DOMAIN_MAX must be above"),
    pytest.param("LUT_1D_SIZE 2\n" + "0" * 9000, "look:2:", "at most 8192 bytes", id="long"),
])
def test_a_bad_table_is_refused_with_its_line(lateen, grade, text, place, cause):
    write("look", text)
    lateen.refuse("run grade.flow", place, cause)
