"""Tests that pay no heed to what becomes of their processes. test_findings.py runs them, and they must fail."""

import os
import signal
import subprocess

import pytest

import wire
from leaks import CHECKABLE, check_for_leaks, sanitizer
from servers import Server
from support import BUILD


@pytest.mark.parametrize("fault", ["overflow", "wrap", "leak", "race", "none"])
def test_planted(fault):
    subprocess.run([BUILD / "tests/sanitize/planted", fault], stderr=subprocess.DEVNULL)


if sanitizer() == "address":

    def test_leak_of_a_killed_process():
        command = [BUILD / "tests/sanitize/planted", "leak", "linger"]
        process = subprocess.Popen(command, stdout=subprocess.PIPE, env={**os.environ, **CHECKABLE})
        with process:
            process.stdout.readline()
            check_for_leaks(process.pid)
            process.kill()


def test_confined_worker(tmp_path):
    with Server(tmp_path) as server:
        peer, welcome = wire.say_hello(server.url)
        with peer:
            assert welcome["offer"]["confined"]
            peer.ask("finish")
            os.kill(server.workers()[0], signal.SIGSEGV)
            server.wait_until_idle()
