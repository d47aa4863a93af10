"""A server and its workers, which never exit in order, have lost no memory after each kind of work."""

import json
import os

import pytest

import wire
from leaks import CHECKABLE, check_for_leaks, sanitizer
from servers import Server, hide_landlock
from submitting import block, listed, submit, write_y4m
from support import wait_for, write_shader

__test__ = sanitizer() == "address"
pytestmark = pytest.mark.sanitized

SHADER = """/*{"INPUTS": [{"NAME": "inputImage", "TYPE": "image"}, {"NAME": "gain", "TYPE": "float"}]}*/
void main() { gl_FragColor = %s * IMG_THIS_PIXEL(inputImage); }"""


@pytest.fixture
def server(tmp_path):
    """Its workers are not confined, or they could not be checked."""
    with Server(tmp_path / "server", "--concurrency", "1", preexec_fn=hide_landlock, **CHECKABLE) as running:
        yield running
        check_for_leaks(running.process.pid)


def flow_with(gain):
    flow = json.loads(wire.closed_flow(SHADER % gain))
    flow["nodes"].append({"id": "sum", "type": "reduce", "inputs": {"in": "unit"}})
    return json.dumps(flow)


@pytest.mark.parametrize("side", [2, 128], ids=["copied", "shared"])
def test_a_stream_of_every_request(server, side):
    form = {"size": {"width": side, "height": side}, **wire.RGBA}
    load = {"inputs": [{"node": "in", "format": form}], "interactive": True}
    draw = {"outputs": [{"node": "unit", "format": wire.RGBA}], "folds": [{"node": "sum"}]}
    value = {"node": "unit", "param": "gain"}
    with wire.say_hello(server.url)[0] as peer:

        def met(kind, *frames, **members):
            return "problems" not in peer.ask(kind, frames, **members)

        assert not met("load", text="{") and not met("submit", **draw)
        assert not (met("load", text=flow_with("missing"), **load) and met("prepare", **draw))
        for gain in ("gain", "2.0 * gain"):
            assert met("load", text=flow_with(gain), **load) and met("prepare", **draw)
            assert met("set", text="0.5", **value) and not met("set", text='"much"', **value)
            for index in range(3):
                more = {"inputs": [{"node": "in"}], "values": [{**value, "value": "1"}], "measure": index == 1}
                assert met("submit", (form, bytes(side * side * 4)), index=index, **draw, **more)
            assert met("gather", folds=draw["folds"]) and met("reset")
        assert met("finish")
        check_for_leaks(*server.workers())
    server.wait_until_idle()


def test_a_worker_after_several_tasks(server):
    nodes = [{"id": "card", "type": "file:u.fs"}, {"id": "out", "type": "file-sink", "inputs": {"in": "card"}}]
    files = {"u.fs": "void main() { gl_FragColor = vec4(1.0); }"}
    order = {
        "flow": json.dumps({"lateen": 1, "size": [16, 16], "nodes": nodes, "files": files}),
        "sinks": [{"node": "out", "extension": "mp4"}],
        "has_range": True,
        "end": 1 << 31,
        "split": True,
        "tasks": [{"end": 2}, {"first": 2, "end": 4}, {"first": 4, "end": 1 << 31}],
    }
    with wire.say_hello(server.url, "jobs")[0] as peer:

        def ask(kind, **members):
            peer.send({"type": kind, "job": "a", **members})
            return peer.receive()

        ask("submit", order=order)
        ask("queue", queue=[{"task": task} for task in (1, 2, 3)])
        wait_for(lambda: (now := ask("status")).get("current") == 3 or "reason" in now, "the last task")
        assert ask("status")["ended"] == [{"task": 1}, {"task": 2}]
    check_for_leaks(*server.workers())


def test_a_server_after_clients_of_every_kind(lateen, server):
    write_y4m("in.y4m", 4, 256, 256)
    write_shader("bad.fs", "gl_FragColor = vec4(missing);")
    lateen.run(f"-e trails -i in.y4m -o - --server {server.url}")
    submit(lateen, "-e invert -i in.y4m -o out.y4m --chunks 2 --wait", server.url)
    lateen.call(f"submit bad.fs -i in.y4m -o bad.y4m --wait --server {server.url}", status=1)
    jobs = [block(lateen, server), submit(lateen, "-i in.y4m -o late.y4m", server.url)]
    assert len(listed(lateen, f"--server {server.url}")) == 4
    for job in reversed(jobs):
        lateen.call(f"cancel {job}")
    for members in ({"token": ""}, {"oldest": 2}, {"wish": {"purpose": "other"}}):
        peer, answer = wire.say_hello(server.url, **members)
        with peer:
            assert answer["type"] == "error"
    server.wait_until_idle()
    assert sorted(os.listdir()) == ["bad.fs", "in.y4m", "out.y4m"]
