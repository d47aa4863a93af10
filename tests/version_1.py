"""The files of format version 1 (fixtures/README.md), and the maths of their flows."""

import os
from pathlib import Path

import numpy as np

FIXTURES = Path(__file__).parent / "fixtures/version-1"
MADE_IN = b"/tmp/lateen-fixture/work"
CLIP_TIME = 1700000000


def unpack(folder, target):
    """Copies one of the folders, as if its files had just been made in the current one."""
    for source in filter(Path.is_file, (FIXTURES / folder).rglob("*")):
        path = target / source.relative_to(FIXTURES / folder)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(source.read_bytes().replace(MADE_IN, os.getcwdb()))
        path.chmod(0o600)
        if path.name == "clip.ppm":
            os.utime(path, (CLIP_TIME, CLIP_TIME))


def faded():
    """What fade.flow writes."""
    pictures = np.fromfile(FIXTURES / "work/clip.ppm", np.uint8).reshape(8, -1)[:, len("P6\n6 4\n255\n"):]
    gain = 0.5 + 0.5 * np.minimum(np.arange(8) / 4, 1) ** 2
    return pictures.reshape(8, 4, 6, 3) / 255 * gain[:, None, None, None]


def look():
    """What look.flow writes."""
    halved = (1 - faded()) * 0.8 / 4
    return halved + np.concatenate([np.zeros_like(halved[:1]), halved[:-1]])
