"""Runs the commands of the README and the docs, each block in a folder of its own.

The files that they read are made up from their names. Every server is on this machine: the saved ones are a
`lateen serve` on loopback, `--listen` is moved to loopback, and `ssh` is a script that reaches no host.
A job's id is that of the last `submit`, and a long render from frame 0 is cut short.
"""

import contextlib
import glob
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import seismic
from footage import ffmpeg
from manual import code_blocks, programs, scripts, words
from servers import LATEEN, Server, home_of
from stand_ins import stand_in_for
from support import ROOT, write, write_shader

# Any other program builds, installs or administers. tests/editor runs the commands of `lateen-editor`.
PROGRAMS = {"lateen", "cd", "python3", "ffmpeg", "ffplay"}
LEFT_OUT = {
    r"\b(?!ssh:)[a-z]+://": "it names another host",
    r"slurm": "it needs a cluster; test_slurm.py starts one",
    r"\bcamera\b": "it needs a camera, and runs until Ctrl-C; test_camera.py does that",
    r"nvenc|vaapi|--device": "it needs a GPU",
}
# The other pages are left to `./dev test --full`.
QUICK = ("README.md", "docs/command-line.md", "docs/editor.md", "docs/shaders.md", "docs/remote.md")


def can_run(command):
    text = " ".join(words(command))
    return set(programs(command)) <= PROGRAMS and not any(re.search(pattern, text) for pattern in LEFT_OUT)


def cases():
    for place, commands in scripts().items():
        runnable = [command for command in commands if can_run(command)]
        if any("lateen" in programs(command) for command in runnable):
            yield pytest.param(runnable, id=place, marks=() if place.startswith(QUICK) else pytest.mark.slow)


def first_block(page, language):
    return next(text for _, kind, text in code_blocks(page) if kind == language)


def make_array(path):
    shapes = {"taps": 9, "complex": (1, 64, 2), "llrs": (2, 576), "left": (3, 2), "signal": 64}
    np.save(path, np.random.default_rng(1).random(shapes.get(path.stem, (24, 24)), np.float32) + 1)


def make_media(path, frames):
    """A clip, a picture or a sequence."""
    still = path.suffix in (".jpg", ".png") and "%" not in path.name
    ffmpeg(f"-f lavfi -i testsrc2=size=64x48:rate=25 -frames:v {1 if still else frames} {path}")


def make_input(name, frames):
    path = Path(name.replace("*", "one") + ("one.mp4" if name.endswith("/") else ""))
    if name == "-" or path.exists() or name.startswith("data/"):
        return
    path.parent.mkdir(exist_ok=True)
    if path.suffix == ".flow":
        assert not (ROOT / "data/examples" / path.name).exists(), f"the example {name} is not in this folder"
        write(path, first_block("docs/flows.md", "json"))
        make_input("tint.fs", frames)
        make_input("clip.mp4", frames)
    elif path.name == "tint.fs":
        write(path, first_block("docs/shaders.md", "glsl"))
    elif path.suffix == ".fs":
        write_shader(path, "gl_FragColor = IMG_THIS_PIXEL(inputImage);")
    elif path.suffix == ".npy":
        make_array(path)
    elif path.suffix == ".csv":
        write(path, "speed,load\n1,2\n3,5\n")
    elif path.suffix == ".cube":
        write(path, "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n")
    elif path.suffix == ".sgy":
        seismic.write_segy(path, np.ones((2, 16), np.float32))
    elif path.suffix == ".wav":
        ffmpeg(f"-f lavfi -i sine=duration=0.05 {path}")
    else:
        make_media(path, frames)


def values_of(option, command):
    given = words(command)
    return [re.sub(r"^[\w-]+=", "", value) for flag, value in zip(given, given[1:]) if flag == option]


def make_inputs(command):
    given = words(command)
    named = [word for flag, word in zip(given, given[1:]) if flag != "-o" and word.endswith((".flow", ".fs"))]
    first = max((int(span.split(":")[0] or 0) for span in values_of("--frames", command)), default=0)
    for name in values_of("-i", command):
        if first:
            Path(name).unlink(missing_ok=True)
        make_input(name, first + 4)
    for name in named:
        make_input(name, 4)


class Reader:
    """Someone who types the commands of a block."""

    def __init__(self, lateen, commands, stack):
        self.stack, self.job, self.pasted = stack, None, ""
        self.environment = {**os.environ, **stand_in_for("ssh", f"exec {LATEEN} serve --stdio")}
        self.environment.update(XDG_RUNTIME_DIR=home_of("login")["XDG_RUNTIME_DIR"], G_DEBUG="fatal-criticals")
        stand_in_for("ffplay", "exec ffmpeg -v error -i - -f null -")
        Path("bin/lateen").symlink_to(LATEEN)
        Path("bin/python3").symlink_to(sys.executable)
        Path("build").mkdir()
        Path("build/app").symlink_to(LATEEN.parent)
        shutil.copytree(ROOT / "data/examples", "data/examples")
        names = {name for command in commands for name in values_of("--server", command) if ":" not in name}
        if names - {"local"}:
            self.pasted = stack.enter_context(Server("server")).url
        for name in names - {"local"}:
            lateen.call(f"servers add {name} {self.pasted}")

    def serve(self, command):
        options = re.sub(r"--listen[ =]\S+", "", " ".join(words(command)[2:])).split()
        kept = {name: value for name, value in self.environment.items() if name.startswith("XDG_")}
        self.stack.enter_context(Server("lent", *options, **kept))

    def type(self, command):
        if words(command)[0] == "cd":
            return os.chdir(words(command)[1])
        if words(command)[1:2] == ["serve"] and not re.search("--(grant|revoke|users|help)", command):
            return self.serve(command)
        make_inputs(command)
        command = re.sub(r"\b[0-9a-f]{10}\b", lambda _: self.job, command)
        command = re.sub(r"--frames 0:\d{2,}", "--frames 0:4", command)
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            input=self.pasted, capture_output=True, text=True, env=self.environment, timeout=240,
        )
        assert done.returncode == 0, f"`{command}` exited {done.returncode}:\n{done.stderr}"
        if "submit" in words(command):
            self.job = done.stdout.strip()
        writes = "--wait" in command or {"run", "export"} & set(words(command))
        for name in values_of("-o", command) if writes else ():
            written = glob.glob(re.sub(r"\{name\}|%\d*d", "*", name))
            assert name == "-" or written and all(map(os.path.getsize, written)), f"`{command}` wrote no {name}"


@pytest.mark.parametrize("commands", cases())
def test_the_commands_of_a_block_work(lateen, commands):
    with contextlib.ExitStack() as stack:
        reader = Reader(lateen, commands, stack)
        for command in commands:
            reader.type(command)


def test_the_readme_and_the_guide_have_commands_that_are_run():
    assert {"README.md", "docs/command-line.md"} <= {case.id.split(":")[0] for case in cases()}
    assert not can_run("sudo lateen serve") and not can_run("lateen run -i rtsp://elsewhere/a -o a.mkv")
