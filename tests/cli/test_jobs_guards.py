"""What a client cannot make a server's store do, and what a server cannot make `fetch` do."""

import hashlib
import json
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from submitting import in_store, listed, submit, write_y4m
from servers import Relay, Server
from support import ROOT, wait_for, write
from wire import say_hello

PICTURE = b"P6\n2 2\n255\n" + bytes(range(12))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


def ask(peer, kind, **members):
    peer.send({"type": kind, **members})
    return peer.receive()


def order_for(data=PICTURE, source=None, **changes):
    """A job that copies one file to a picture."""
    nodes = [{"id": "in", "type": "file-source", **(source or {})}]
    nodes += [{"id": "out", "type": "file-sink", "inputs": {"in": "in"}}]
    return {
        "flow": json.dumps({"lateen": 1, "nodes": nodes}),
        "sources": [{"node": "in", "name": "a"}],
        "files": [{"name": "a", "digest": hashlib.sha256(data).hexdigest(), "size": len(data)}],
        "sinks": [{"node": "out", "extension": "ppm"}],
        "tasks": [{}],
        **changes,
    }


def run_order(peer, job, order, data=PICTURE):
    """Gives the result and its bytes."""
    assert ask(peer, "submit", job=job, order=order)["type"] == "ok"
    for span in ask(peer, "queue", job=job, queue=[{"task": 1}]).get("missing", []):
        peer.send({"type": "put", **span}, data)
    assert "missing" not in ask(peer, "queue", job=job, queue=[{"task": 1}])
    wait_for(lambda: ask(peer, "status", job=job).get("ended"), "the task to end")
    result, output = ask(peer, "get", job=job, task=1), b""
    while (message := peer.receive())["type"] == "data":
        output += message["payload"]
    return result, output


def test_a_flow_names_nothing_on_the_server(server):
    secret = server.folder / "secret.ppm"
    secret.write_bytes(b"P6\n1 1\n255\nabc")
    with say_hello(server.url, "jobs")[0] as peer:
        named = {"params": {"path": str(secret)}}
        assert run_order(peer, "a", order_for(source=named))[1] == PICTURE
        ask(peer, "get", job="a", task=1, skip=5)
        assert [peer.receive()["payload"] for _ in range(2)] == [PICTURE[5:], b""]
        refused = {
            "no file to read": order_for(source=named, sources=[], files=[]),
            "camera": order_for(source={"type": "camera"}),
            "does not hold": order_for(source={"type": f"file:{secret}"}),
        }
        for number, (word, order) in enumerate(refused.items()):
            result, output = run_order(peer, f"b{number}", order)
            assert word in result["problems"][0]["cause"] and not output
        for number, text in enumerate(
            (
                f"ffconcat version 1.0\nfile '{secret}'\n",
                "ffconcat version 1.0\nfile 'secret.ppm'\n",
                f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nfile:{secret}\n#EXT-X-ENDLIST\n",
            )
        ):
            result, output = run_order(peer, f"c{number}", order_for(text.encode()), text.encode())
            assert result["problems"] and not output


def test_names_and_uploads_are_checked(server):
    good = order_for(b"other bytes")
    span = good["files"][0]
    with say_hello(server.url, "jobs")[0] as peer:
        for change in (
            {"sources": [{"node": "in", "name": "../../../../secret.ppm"}]},
            {"files": [{**span, "name": "../a"}]},
            {"files": [{**span, "digest": "../" * 21 + "a"}]},
            {"files": [{**span, "source": 1}]},
            {"sinks": [{"node": "out", "extension": "/../../x"}]},
            {"tasks": []},
        ):
            assert ask(peer, "submit", job="d", order={**good, **change})["type"] == "error"
        assert ask(peer, "submit", job="../d", order=good)["type"] == "error"
        assert ask(peer, "submit", job="d", order=good)["type"] == "ok"
        assert ask(peer, "queue", job="d", queue=[{"task": 2}])["type"] == "error"
        for members, data, word in (
            (span, b"other bytes", "no job is waiting"),
            (span, b"other bytes!", "past its size"),
            ({**span, "offset": 6}, b"bytes", "gap"),
            (span, b"wrong bytes", "hash"),
        ):
            peer.send({"type": "put", **members}, data)
            assert word in json.dumps({**ask(peer, "status", job="d"), "payload": None})
            assert len(ask(peer, "queue", job="d", queue=[{"task": 1}])["missing"]) == 1
    assert not in_store(server, f"files/{span['digest']}")


def test_an_upload_goes_on_where_it_stopped(lateen, server):
    write_y4m("in.y4m", 4, 512, 512, seed=7)
    data = Path("in.y4m").read_bytes()
    order = order_for(data)
    with say_hello(server.url, "jobs")[0] as peer:
        ask(peer, "submit", job="half", order=order)
        (span,) = ask(peer, "queue", job="half", queue=[{"task": 1}])["missing"]
        peer.send({"type": "put", **span}, data[: len(data) // 2])
        ask(peer, "status", job="half")
    assert listed(lateen, f"--server {server.url}")["half"]["state"] == "uploading"
    with Relay(server) as relay:
        submit(lateen, "-i in.y4m -o out.y4m --wait", relay.url)
        assert len(data) * 0.5 < relay.up < len(data) * 0.6
    assert [path.read_bytes() for path in in_store(server, f"files/{span['digest']}*")] == [data]


def test_an_upload_that_was_removed_cannot_go_on(tmp_path):
    first, second = order_for(bytes(700_000)), order_for(b"x" * 700_000)
    with Server(tmp_path, "--quota", "1M") as small, say_hello(small.url, "jobs")[0] as peer:
        ask(peer, "submit", job="a", order=first)
        (span,) = ask(peer, "queue", job="a", queue=[{"task": 1}])["missing"]
        peer.send({"type": "put", **span}, bytes(1))
        ask(peer, "cancel", job="a")
        ask(peer, "submit", job="b", order=second)
        assert ask(peer, "queue", job="b", queue=[{"task": 1}])["missing"]
        peer.send({"type": "put", **span, "offset": 1}, bytes(1000))
        assert "no job is waiting" in str(ask(peer, "status", job="b"))


def test_a_user_learns_nothing_of_another(lateen, server):
    write_y4m("in.y4m", 2, 256, 256)
    ada, bob = (server.manage("--grant", name) for name in ("ada", "bob"))
    job = submit(lateen, "-i in.y4m -o out.y4m --wait", ada)
    assert listed(lateen, f"--server {bob}") == {}
    for command in ("fetch", "cancel"):
        hers = lateen.refuse(f"{command} {job} --server {bob}", "no job").stderr
        nobodys = lateen.refuse(f"{command} 0123456789 --server {bob}").stderr
        assert hers.replace(job, "0123456789") == nobodys
    with Relay(server) as relay:
        submit(lateen, "-i in.y4m -o out.y4m --wait", relay.url.replace(server.token, urlsplit(bob).username))
        assert relay.up > Path("in.y4m").stat().st_size
    assert listed(lateen, f"--server {ada}")[job]["state"] == "fetched"


MOCK = """
import json, os, socket, sys
sys.path.insert(0, {tests!r})
from wire import Peer
result, missing = json.loads(os.environ["ANSWERS"])
peer = Peer(socket.socket(fileno=0))
peer.greet()
peer.receive()
offer = {{"version": "0", "devices": [{{"renderer": "mock", "version": "0"}}]}}
peer.send({{"type": "welcome", "protocol": 1, "oldest": 1, "offer": offer}})
while message := peer.receive():
    if message["type"] == "status":
        peer.send({{"type": "report", "job": message["job"], "tasks": 1, "ended": [{{"task": 1}}]}})
    elif message["type"] == "get":
        peer.send({{"type": "result", **result}})
        for _ in result["files"]:
            peer.send({{"type": "data"}}, b"data")
        peer.send({{"type": "ok"}})
    else:
        peer.send({{"type": "ok", "missing": missing}})
"""


def test_a_server_cannot_choose_what_is_written_or_read(lateen, tmp_path):
    write(tmp_path / "bin/ssh", f"#!{sys.executable}" + MOCK.format(tests=str(ROOT / "tests")))
    (tmp_path / "bin/ssh").chmod(0o755)
    write("private", "not the job's")
    private = {"digest": hashlib.sha256(b"not the job's").hexdigest(), "size": 13}
    one = {"size": 4, "number": -1}

    def answers(files, missing=()):
        return {"PATH": str(tmp_path / "bin"), "ANSWERS": json.dumps([{"files": files}, missing])}

    command = "submit -e test-card --frames 3:5 --wait --server ssh://mock -o"
    for output, words, told in (
        ("out.y4m", "not asked for", answers([{**one, "sink": 1}])),
        ("out.y4m", "not asked for", answers([{**one, "number": 3}])),
        ("out.y4m", "not asked for", answers([one, one])),
        ("f%d.ppm", "not asked for", answers([{**one, "number": 5}])),
        ("out.y4m", "lacks an output", answers([])),
        ("out.y4m", "another size", answers([{**one, "size": 3}])),
        ("out.y4m", "another size", answers([{**one, "size": 5}])),
        ("out.y4m", "not the job's", answers([one], [private])),
    ):
        lateen.refuse(f"{command} {output}", words, **told)
    lateen.call(f"{command} out.y4m", **answers([{**one, "name": "../escaped", "path": "escaped"}]))
    assert Path("out.y4m").read_bytes() == b"data" and not list(tmp_path.rglob("escaped"))
