"""Leak checks of processes that are still running."""

import json
import os
import signal
from pathlib import Path

from support import BUILD, SANITIZER_LOG, wait_for

# In the environment of a process that is to be checked.
CHECKABLE = {"LATEEN_LEAK_CHECKS": "1"}


def sanitizer():
    """That of the build: "address", "thread" or "none"."""
    options = json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
    return next(option["value"] for option in options if option["name"] == "b_sanitize").split(",")[0]


def check_for_leaks(pid):
    """Returns once the check is over. What it finds fails the test, as any report does."""
    log, line = Path(os.environ[SANITIZER_LOG]), f"checked {pid} for leaks\n".encode()
    before = log.read_bytes().count(line)
    os.kill(pid, signal.SIGUSR2)
    wait_for(lambda: log.read_bytes().count(line) > before, "the leak check")
