"""Planted faults are found, and fail the test in whose processes they happen."""

import subprocess
import sys
from xml.etree import ElementTree

import pytest

from leaks import sanitizer
from support import ROOT

EXPECTED = {
    "address": {
        "test_planted[overflow]": "heap-buffer-overflow",
        "test_planted[wrap]": "signed integer overflow",
        "test_planted[leak]": "detected memory leaks",
        "test_leak_of_a_killed_process": "detected memory leaks",
        "test_confined_worker": "AddressSanitizer: SEGV",
    },
    "thread": {"test_planted[race]": "data race", "test_confined_worker": "ThreadSanitizer: SEGV"},
}


@pytest.mark.sanitized
def test_a_report_from_any_process_fails_the_test(tmp_path):
    expected = EXPECTED[sanitizer()]
    words = ["sanitize/careless.py", f"--junitxml={tmp_path}/results.xml", f"--basetemp={tmp_path}/inner"]
    subprocess.run([sys.executable, "-m", "pytest", *words], cwd=ROOT / "tests", capture_output=True)
    cases = ElementTree.parse(tmp_path / "results.xml").iter("testcase")
    failures = {case.get("name"): "".join(case.itertext()) for case in cases if len(case)}
    assert failures.keys() == expected.keys()
    for name, words in expected.items():
        assert words in failures[name]
