"""The programs of the benchmark archive, run from the build: they pass what is right and fail what is wrong."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from support import BUILD, ROOT

pytestmark = pytest.mark.slow


def script(*parts, **environment):
    done = subprocess.run(["sh", "run", *parts], capture_output=True, text=True, env=os.environ | environment)
    return done.returncode, done.stdout + done.stderr


@pytest.fixture
def unpacked(lateen):
    Path("bin").mkdir()
    Path("run").symlink_to(ROOT / "tests/bench/bare/run")
    for program in ("app/lateen", "tests/bench/bare/gpu-units", "tests/bench/bare/gpu-speed"):
        Path("bin", Path(program).name).symlink_to(BUILD / program)


def test_units_are_compared_with_their_plain_selves(unpacked):
    status, report = script("units", UNITS="cartoon trails")
    assert status == 0 and "2 units: 2 within 1 level" in report, report
    assert script("units", UNITS="no-such-unit")[0] == 1
    mixed = "bin/gpu-units give invert | bin/gpu-units compare sepia"
    done = subprocess.run(mixed, shell=True, capture_output=True, text=True)
    assert done.returncode == 1 and "sepia, compute, on 4:2:0: FAILED" in done.stdout


def test_the_grade_is_checked_as_it_is_measured(unpacked):
    write = "import gpu, pathlib; gpu.write_grade(pathlib.Path('grade'))"
    environment = {**os.environ, "PYTHONPATH": ROOT / "tests/bench"}
    subprocess.run([sys.executable, "-c", write], env=environment, check=True)
    status, report = script("speed", FRAMES="3", SIZES="1280x720")
    assert status == 0 and report.count("off by at most 0.5") == 4, report
    gain = Path("grade/gain.fs")
    gain.write_text(gain.read_text().replace("1.1", "1.12"))
    status, report = script("speed", FRAMES="3", SIZES="1280x720")
    assert status == 1 and report.count("WRONG") == 4, report
