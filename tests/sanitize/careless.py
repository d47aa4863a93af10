"""Tests that pay no heed to what becomes of their processes. test_findings.py runs them, and they must fail."""

import os
import signal
import subprocess

import pytest

import wire
from servers import Server
from support import BUILD


@pytest.mark.parametrize("fault", ["overflow", "wrap", "leak", "race", "none"])
def test_planted(fault):
    subprocess.run([BUILD / "tests/sanitize/planted", fault], stderr=subprocess.DEVNULL)


def test_confined_worker(tmp_path):
    with Server(tmp_path) as server:
        peer, welcome = wire.say_hello(server.url)
        with peer:
            assert welcome["offer"]["confined"]
            peer.ask("finish")
            os.kill(server.workers()[0], signal.SIGSEGV)
            server.wait_until_idle()
