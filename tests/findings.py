"""A pytest plugin that fails a test if a sanitizer reported in any process while it ran."""

import os
import re
import tempfile

import pytest

from support import SANITIZER_LOG

FINDING = re.compile(r"ERROR: \w+Sanitizer|WARNING: ThreadSanitizer|runtime error: |CHECK failed")


class Findings:
    def __init__(self):
        self.log = tempfile.NamedTemporaryFile("r", prefix="lateen-sanitizer-", errors="replace")
        os.environ[SANITIZER_LOG] = self.log.name

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self):
        report = (yield).get_result()
        if FINDING.search(news := self.log.read()):
            report.outcome, report.longrepr = "failed", f"{news}\n{report.longreprtext}"

    def pytest_unconfigure(self):
        self.log.close()
