"""One job on several servers."""

import contextlib
import json
import os
import subprocess
from pathlib import Path

import pytest

from footage import counting, counts, hear, read_clip, tone, write_clip
from submitting import block, in_store, listed, same, submit, write_y4m
from servers import Server
from support import node, wait_for, write, write_flow, write_shader


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("first"), "--tag", "lab") as first:
        with Server(tmp_path_factory.mktemp("second")) as second:
            yield first.url, second.url


def shares(path="stats.json"):
    return [server["frames"] for server in json.loads(Path(path).read_text())["servers"]]


def test_a_stalled_and_a_killed_server_leave_the_bytes_of_a_run(lateen, tmp_path):
    write_y4m("in.y4m", 90)
    write_shader("clock.fs", "gl_FragColor = IMG_THIS_PIXEL(inputImage) * fract(TIME * float(FRAMEINDEX));")
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(Server(tmp_path / name, "--concurrency", "1")) for name in "abc"]
        _, stalled, killed = servers
        block(lateen, stalled)
        command = [lateen.program, *"submit clock.fs -i in.y4m -o out.y4m --wait --stats stats.json".split()]
        with subprocess.Popen(command + [f"--server={server.url}" for server in servers]) as client:
            wait_for(lambda: in_store(killed, "jobs/*/progress.json") or client.poll() is not None, "a chunk")
            killed.stop()
        assert client.returncode == 0
    lateen.run("clock.fs -i in.y4m -o here.y4m")
    assert same("out.y4m", "here.y4m")
    assert sum(shares()) == 90 and shares()[0] > shares()[1] == 0
    assert not list(Path().glob(".lateen-*"))


def test_servers_finish_alone_and_a_dead_ones_chunks_are_made_again(lateen, tmp_path, pair):
    write_clip("in.mp4", counting(40), f"{tone(1.0, 1.6)} -c:v libx264 -crf 10 -g 12")
    with Server(tmp_path / "doomed") as doomed:
        job = submit(lateen, "-i in.mp4 -o out.mp4 --chunks 4", pair[0], doomed.url)
        wait_for(lambda: listed(lateen)[job]["state"] == "done", "both servers to end")
        assert [path.name for path in in_store(doomed, "jobs/*/ended/*")] == ["2", "4"]
    times = os.stat("in.mp4")
    os.utime("in.mp4")
    lateen.refuse(f"fetch {job}", "in.mp4", "changed")
    os.utime("in.mp4", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert "goes to the other servers" in lateen.call(f"fetch {job}").stderr
    assert counts(read_clip("out.mp4")) == list(range(40))
    assert hear("out.mp4")[0] == pytest.approx(1.0, abs=0.01)


def test_a_reduction_is_folded_on_the_servers(lateen, pair):
    write_y4m("in.y4m", 37)
    write_flow(
        "sum.flow",
        node("in", "file-source", path="in.y4m"),
        node("total", "reduce", "in", op="mean"),
        node("out", "file-sink", "total", path="there.npy"),
    )
    submit(lateen, "sum.flow --wait --stats stats.json", *pair)
    lateen.run("sum.flow -o here.npy")
    assert same("there.npy", "here.npy") and sum(shares()) == 37


def test_feedback_is_kept_whole_or_given_a_preroll(lateen, pair):
    write_y4m("in.y4m", 24)
    write_flow(
        "echo.flow",
        node("in", "file-source", path="in.y4m"),
        node("last", "delay", "in"),
        node("mix", "blend", "in", {"layer": "last"}, opacity=0.5),
        node("out", "file-sink", "mix", path="here.y4m"),
    )
    lateen.run("echo.flow")
    command = f"submit echo.flow -o there.y4m --wait --server {pair[0]} --server {pair[1]}"
    for option, words in (("", "kept whole"), ("--preroll 1", "preroll of 1")):
        told = lateen.call(f"{command} {option}").stderr
        assert words in told and "node 'last'" in told and same("there.y4m", "here.y4m")


def test_a_batch_spreads_and_goes_on_after_a_bad_file(lateen, pair):
    for number in range(4):
        write_y4m(f"clips/{number}.y4m", 2 + number, seed=number)
    write("clips/bad.y4m", "no clip")
    write("there/0.y4m", "kept")
    command = "submit -e invert -i clips -o there/{name}.y4m --skip-existing --wait --stats stats.json"
    assert "clips/bad.y4m" in lateen.call(f"{command} --server {pair[0]} --server {pair[1]}", status=1).stderr
    lateen.run("-e invert -i clips -o here/{name}.y4m", status=1)
    assert all(same(f"there/{number}.y4m", f"here/{number}.y4m") for number in (1, 2, 3))
    files = json.loads(Path("stats.json").read_text())["files"]
    assert [file["status"] for file in files] == ["skipped", "done", "done", "done", "failed"]
    assert Path("there/0.y4m").read_text() == "kept" and sum(shares()) == 12


def test_servers_that_lack_a_need_are_left_out(lateen, pair):
    nodes = node("card", "test-card"), node("out", "file-sink", "card", path="out.y4m")
    write_flow("lab.flow", *nodes, size=[16, 16], needs={"tags": ["lab"]})
    submit(lateen, "lab.flow --frames 0:8 --wait --stats stats.json", *reversed(pair))
    assert shares() == [0, 8]
    lateen.refuse(f"submit lab.flow --server {pair[1]}", "lacks", "lab")
