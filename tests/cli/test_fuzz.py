"""Every fuzz target takes its seeds and the findings that are kept."""

import os
import subprocess

import pytest

from fuzz import rewire, seeds
from support import BUILD

REPLAY = BUILD / "tests/fuzz/replay"


def test_every_target_has_seeds_and_every_finding_a_target():
    assert subprocess.check_output([REPLAY], text=True).split() == list(seeds.TARGETS)
    assert {folder.name for folder in seeds.FINDINGS.iterdir()} <= set(seeds.TARGETS)


def replay(target, paths):
    done = subprocess.run([REPLAY, target, *paths], capture_output=True, errors="replace", timeout=240)
    assert done.returncode == 0, f"{done.stdout.splitlines()[-1:]}\n{done.stderr}"
    assert paths and done.stdout.splitlines() == list(map(os.fspath, paths))


@pytest.mark.parametrize("target", seeds.TARGETS)
def test_a_target_takes_its_seeds_and_findings(target, tmp_path):
    replay(target, seeds.write_seeds(target, tmp_path))


def test_a_flow_that_is_wired_at_random_is_planned_or_refused(tmp_path):
    paths = [tmp_path / str(number) for number in range(2000)]
    for path, text in zip(paths, rewire.flows(1, len(paths))):
        path.write_text(text)
    replay("flow", paths)
