"""The soak's measures are real, and its rule can fail."""

import os
import random

import pytest

import rabble
import wire
from servers import Server
from support import BUILD
from vitals import is_flat, vitals


def test_the_rule_passes_over_warming_up_and_spikes_and_sees_a_slow_leak():
    def flat(values):
        return is_flat([{"descriptors": value} for value in values], "descriptors")

    assert flat(min(n, 30) + 50 * (n % 7 == 0) for n in range(90))
    assert not flat(20 + n // 10 for n in range(90))


def test_descriptors_and_memory_are_counted(tmp_path):
    before = vitals(os.getpid())
    with open(tmp_path / "file", "w"):
        ballast = b"x" * 100_000_000
        after = vitals(os.getpid())
    assert after["descriptors"] == before["descriptors"] + 1
    assert after["megabytes"] - before["megabytes"] == pytest.approx(len(ballast) / 1e6, rel=0.3)


def test_a_workers_gl_objects_are_counted(tmp_path):
    with Server(tmp_path, program=BUILD / "tests/soak/lateen") as server, wire.say_hello(server.url)[0] as peer:
        counts = []
        for variant in range(3):
            rabble.load(peer, variant)
            rabble.draw(peer, random.Random(variant))
            counts.append(vitals(server.workers()[0])["GL objects"])
    assert 0 < counts[0] < counts[1] < counts[2], "each new program is kept"
