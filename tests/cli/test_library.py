"""liblateen as it is installed: its names, and the example built with pkg-config."""

import io
import os
import re
import shlex
import subprocess

import numpy as np
import pytest

from servers import Server
from support import ROOT

pytestmark = pytest.mark.plain

# Programs depend on these. A release may add names under a version of its own, and never takes one away.
EXPORTS = {
    "LATEEN_0.1": """
        error_quark
        frame_get_type frame_new frame_get_width frame_get_height frame_get_channels frame_get_sample
        frame_get_time frame_to_bytes
        flow_get_type flow_new_from_file flow_new_from_text flow_new_from_chain flow_set flow_set_device
        flow_set_servers flow_set_range flow_add_input flow_add_output flow_start flow_push flow_pull
        flow_finish flow_run
    """,
}
HEAD = b"P6\n64 36\n255\n"


def output_of(*command, **environment):
    done = subprocess.run(command, capture_output=True, env={**os.environ, **environment}, timeout=240)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


@pytest.fixture(scope="module")
def example(prefix, tmp_path_factory):
    """Runs the example, and gives what it writes."""
    folder = next(prefix.rglob("lateen.pc")).parent
    flags = output_of("pkg-config", "--cflags", "--libs", "lateen", PKG_CONFIG_PATH=str(folder)).decode()
    program = tmp_path_factory.mktemp("example") / "example"
    strict = ["-std=c99", "-Wall", "-Wpedantic", "-Werror"]
    output_of("cc", *strict, "-x", "c", ROOT / "engine/api/example.c", "-o", program, *shlex.split(flags))
    environment = {"LD_LIBRARY_PATH": str(folder.parent), "G_DEBUG": "fatal-criticals"}
    return lambda *words: output_of(program, *words, **environment)


def bars():
    frames = np.zeros((8, 36, 64), np.uint8)
    for i, frame in enumerate(frames):
        frame[:, 8 * i:8 * i + 8] = 255
    return frames


def pictures(stream):
    rows = np.frombuffer(stream, np.uint8).reshape(8, -1)
    assert all(row[:len(HEAD)].tobytes() == HEAD for row in rows)
    return rows[:, len(HEAD):].reshape(8, 36, 64, 3)


def test_only_the_headers_names_are_exported(prefix):
    library = next(prefix.rglob("liblateen.so.0"))
    lines = io.BytesIO(output_of("nm", "-D", "--defined-only", library))
    exported = {line.split()[-1].decode() for line in lines if line.split()[1] != b"A"}
    assert exported == {f"lateen_{name}@@{version}" for version in EXPORTS for name in EXPORTS[version].split()}
    header = next(prefix.rglob("lateen.h")).read_text()
    assert set(re.findall(r"\b(lateen_\w+)\(", header)) == {name.split("@")[0] for name in exported}
    dynamic = output_of("objdump", "-p", library).decode()
    assert re.search(r"SONAME +liblateen\.so\.0\n", dynamic) and "gtk" not in dynamic


def test_the_example_blurs_as_numpy_does(lateen, example):
    padded = np.pad(bars().astype(float), ((0, 0), (0, 0), (2, 2)), "edge")
    blurred = sum(padded[..., i:i + 64] for i in range(5)) / 5
    assert np.abs(pictures(example("box-blur radius=2 ! invert")) - (255 - blurred[..., None])).max() <= 1


def test_the_example_gives_the_pixels_of_lateen_run_here_and_on_a_server(lateen, example):
    chain = "gaussian-blur sigma=2 ! trails ! vignette"
    with open("bars.pgm", "wb") as clip:
        clip.writelines(b"P5\n64 36\n255\n" + frame.tobytes() for frame in bars())
    lateen.run(f"-e '{chain}' -i bars.pgm -o f%d.ppm --set out.channels=3")
    expected = b"".join(open(name, "rb").read() for name in sorted(os.listdir()) if name.endswith(".ppm"))
    assert len(np.unique(pictures(expected))) > 50
    assert example(chain) == expected
    with Server("server") as server:
        assert example(chain, server.url) == expected
        with pytest.raises(AssertionError, match="127.0.0.1.*token"):
            example(chain, server.url.replace(server.token, "0" * len(server.token)))


def test_the_command_line_has_no_frames_in_memory(lateen):
    lateen.refuse("run -i memory://in -o out.png", "memory://in", "liblateen")
    lateen.refuse("run -e test-card --size 8x8 -o memory://out", "memory://out", "liblateen")
