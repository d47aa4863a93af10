"""One flow over many inputs."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

from support import node, write, write_flow, write_shader


@pytest.fixture(autouse=True)
def clips(lateen):
    """Three arrays of different sizes, and a flow that adds each frame to those before it."""
    os.mkdir("clips")
    for n, name in enumerate(["a", "b c.1", "d"], 1):
        np.save(f"clips/{name}.npy", np.full((n + 1, 2, 2), n, np.float32))
    write("clips/.hidden", "")
    write_shader("sum.fs", "gl_FragColor = IMG_THIS_PIXEL(a) + IMG_THIS_PIXEL(b);", images="ab")
    write_flow(
        "sum.flow",
        node("in", "file-source", stream=True),
        node("sum", "./sum.fs", "in", {"b": "last"}),
        node("last", "delay", "sum"),
        node("out", "file-sink", "sum"),
    )


def results():
    return {path.stem: np.load(path)[:, 0, 0, 0].tolist() for path in Path("out").iterdir()}


def statuses():
    return [(file["input"], file["status"]) for file in json.loads(Path("stats.json").read_text())["files"]]


ALL = {"a": [1, 2], "b c.1": [2, 4, 6], "d": [3, 6, 9, 12]}


@pytest.mark.parametrize(
    "inputs",
    [
        "-i clips",
        "-i clips/ --jobs 3",
        "-i clips/a.npy -i 'in=clips/b c.1.npy' -i clips/d.npy",
        "-i clips/a.npy 'clips/b c.1.npy' clips/d.npy",
    ],
)
def test_each_input_starts_afresh(lateen, inputs):
    done = lateen.run(f"sum.flow {inputs} -o 'out/{{name}}.npy' --stats stats.json")
    assert results() == ALL and done.stderr == "3 done, 0 skipped, 0 failed\n"
    assert json.loads(Path("stats.json").read_text())["frames"] == 9


def test_a_bad_file_stops_nothing_and_a_second_run_resumes(lateen):
    write("clips/broken.npy", "not an array")
    call = "run sum.flow -i clips -o 'out/{name}.npy' --stats stats.json"
    assert "3 done, 0 skipped, 1 failed: clips/broken.npy" in lateen.call(call, status=1).stderr
    assert results() == ALL and ("clips/broken.npy", "failed") in statuses()

    np.save("clips/broken.npy", np.ones((1, 2, 2), np.float32))
    np.save("clips/a.npy", np.zeros((1, 2, 2), np.float32))
    assert "1 done, 3 skipped, 0 failed" in lateen.call(f"{call} --skip-existing").stderr
    assert results() == {**ALL, "broken": [1]}
    assert [status for _, status in statuses()] == ["skipped", "skipped", "done", "skipped"]


def test_collisions_are_refused_first(lateen):
    lateen.refuse("run sum.flow -i clips -o all.npy", "all.npy", "{name}")
    lateen.refuse("run sum.flow -i clips -o './clips/{name}.npy'", "clips/a.npy", "it is an input")
    write("clips/d.y4m", "")
    lateen.refuse("run sum.flow -i clips -o 'out/{name}.npy'", "out/d.npy", "clips/d.npy", "clips/d.y4m")
    os.mkdir("empty")
    lateen.refuse("run sum.flow -i empty -o 'out/{name}.npy'", "empty: the folder holds no files")


def test_a_fault_of_the_flow_is_told_once(lateen):
    write_shader("sum.fs", "gl_FragColor = typo;", images="ab")
    said = lateen.call("run sum.flow -i clips -o 'out/{name}.npy'", status=1).stderr
    assert "2 not begun" in said and "b c.1" not in said and results() == {}


def test_a_name_never_makes_or_overlaps_a_sequence(lateen):
    np.save("50%discount.npy", np.ones((2, 2), np.float32))
    lateen.run("-i 50%discount.npy -o 'out/{name}.pgm'")
    assert os.listdir("out") == ["50%discount.pgm"]
    lateen.refuse("run -i 50%discount.npy -o 'out/{name}-%d.pgm'", "50%discount.npy", "sequence")
    os.rename("clips/d.npy", "clips/a1.npy")
    lateen.refuse("run sum.flow -i clips -o 'out/{name}%d.pgm'", "a1%d.pgm", "put a dash")
    lateen.run("sum.flow -i clips -o 'out/{name}-%d.pgm'")
    assert len(os.listdir("out")) == 1 + 9


def test_no_input_is_replaced_by_any_route(lateen):
    before = Path("clips/d.npy").read_bytes()
    os.mkdir("out")
    os.symlink("../clips/d.npy", "out/a.npy")
    lateen.refuse("run sum.flow -i clips -o 'out/{name}.npy'", "it is an input")
    lateen.refuse("run sum.flow -i clips -o 'new/{name}.npy' --stats clips/d.npy", "--stats needs another")
    lateen.refuse("run sum.flow -i clips/a.npy -o new.npy --stats sum.fs", "--stats needs another")
    lateen.refuse("run sum.flow -i clips/d.npy -o clips/d.npy --skip-existing", "would replace the input")
    for keys in ({}, {"bypass": True}):
        unread = node("unread", "file-source", path="clips/d.npy", keys=keys)
        write_flow("a.flow", unread, node("card", "test-card"), node("out", "file-sink", "card"))
        lateen.refuse("run a.flow -o out/a.npy", "node 'unread'", "would replace the input")
    assert Path("clips/d.npy").read_bytes() == before


def test_a_flow_may_name_its_own_outputs(lateen):
    write_flow("a.flow", node("in", "file-source"), node("out", "file-sink", "in", path="out/{name}.npy"))
    lateen.run("a.flow -i clips/d.npy")
    assert os.listdir("out") == ["d.npy"]
