"""A server stays up, and a second client's run stays whole, whatever one client does."""

import contextlib
import json
import os
import signal
import socket
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest

import wire
from piped import PipedRun, clip
from servers import LATEEN, Server, hide_landlock, home_of
from support import node, wait_for, write_flow, write_shader

SIZED = {"size": {"width": 2, "height": 1}, **wire.RGBA}
SHADER = '/*{"INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]}*/\n%s\nvoid main() { gl_FragColor = %s; }\n'
FLIP = SHADER % ("", "1.0 - IMG_THIS_PIXEL(inputImage)")
RUNAWAY = """vec4 sum = IMG_THIS_PIXEL(inputImage);
while (sum.a > -1.0) sum = abs(sin(sum + IMG_NORM_PIXEL(inputImage, sum.xy))) + 1.0;
gl_FragColor = sum;"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server"), "--memory", "1G", SECRET_OF_THE_OWNER="1") as running:
        yield running


@contextlib.contextmanager
def bystander(lateen, server):
    """Another user's run, which is midway all the while."""
    parts = clip(12)
    expected = lateen.run("-e trails -i - -o -", feed=b"".join(parts)).stdout
    server.wait_until_idle()
    run = PipedRun(f"-e trails --server {server.manage('--grant', 'bystander')}", parts)
    try:
        yield run
    finally:
        assert run.finish() == expected and "trying again" not in run.stderr
    assert server.is_up()


def load(peer, text):
    return peer.ask("load", text=text, inputs=[{"node": "in", "format": SIZED}])


def test_a_client_written_from_the_docs_gets_its_frame(server):
    peer, welcome = wire.say_hello(server.url)
    with peer:
        assert welcome["protocol"] == 1 and welcome["offer"]["confined"]
        assert "problems" not in load(peer, wire.closed_flow(FLIP))
        wanted = {"inputs": [{"node": "in"}], "outputs": [{"node": "unit", "format": wire.RGBA}]}
        reply = peer.ask("submit", [(SIZED, bytes([0, 10, 20, 30, 255, 128, 64, 0]))], **wanted)
        assert list(reply["frames"][0]["payload"]) == [255, 245, 235, 225, 0, 127, 191, 255]


@pytest.mark.plain
def test_a_worker_is_confined(server):
    server.wait_until_idle()
    with wire.say_hello(server.url)[0] as peer:
        load(peer, wire.closed_flow(FLIP))
        (worker,) = [Path(f"/proc/{pid}") for pid in server.workers()]
        for thread in worker.glob("task/*/status"):
            status = dict(line.split(":\t", 1) for line in thread.read_text().splitlines())
            assert (status["Seccomp"], status["NoNewPrivs"], int(status["CapEff"], 16)) == ("2", "1", 0)
        assert str(1 << 30) in next(line for line in (worker / "limits").open() if "data size" in line)
        assert b"SECRET_OF_THE_OWNER" not in (worker / "environ").read_bytes()
    server.wait_until_idle()


def test_a_flow_can_name_nothing_on_the_server(server, tmp_path):
    secret = tmp_path / "secret.glsl"
    secret.write_text("#error the secret\n")
    flows = [
        wire.closed_flow(SHADER % (f'#include "{secret}"', "vec4(1)")),
        wire.closed_flow(FLIP, type=str(secret)),
        wire.closed_flow(FLIP, type=f"file:{secret}"),
        wire.closed_flow(FLIP, type="user:secret"),
        wire.closed_flow(FLIP, type="file-source", inputs={}, params={"path": str(secret)}),
        wire.closed_flow(FLIP, type="camera", inputs={}),
    ]
    with wire.say_hello(server.url)[0] as peer:
        for flow in flows:
            reply = load(peer, flow)
            if "problems" not in reply:
                reply = peer.ask("submit", outputs=[{"node": "unit", "format": wire.RGBA}])
            assert reply["problems"] and not reply["frames"] and "the secret" not in str(reply)


def frame_after(form, payload=b"", **label):
    def send(peer):
        peer.send({"type": "request", "kind": "submit", "frames": 1, "inputs": [{"node": "in"}]})
        peer.send({"type": "frame", "list": "inputs", "coding": "raw", "format": form, **label}, payload)

    return send


def sized(width, height, **more):
    return {**wire.RGBA, "size": {"width": width, "height": height}, **more}


def raw(data):
    return lambda peer: peer.socket.sendall(data)


def text(data):
    return raw(struct.pack(">IQ", len(data), 0) + data)


LOAD = {"type": "request", "kind": "load", "text": wire.closed_flow(FLIP)}
ABUSES = [
    (raw(np.random.default_rng(1).bytes(5000)), "past the limit"),
    (raw(struct.pack(">IQ", 0xFFFFFFFF, 0)), "past the limit"),
    (raw(struct.pack(">IQ", 12, 1 << 62) + b'{"type":"x"}'), "more than its message may have"),
    (text(b'{"type": "x", "a": [' + b"{}," * 300_000 + b"{}]}"), "values is past the limit"),
    (text(b"[" * 200_000), "no JSON object"),
    (text(b'{"type": "request", "kind": "load", "text": "\xff"}'), "no JSON object"),
    (text(b'{"type": "request", "kind": "format"}'), '"kind"'),
    (text(b'{"type": "request", "kind": "set"}'), "not whole"),
    (text(b'{"type": "request", "kind": "submit", "inputs": [7]}'), "no object"),
    (text(b'{"type": "request", "kind": "submit", "index": 1e300}'), '"index"'),
    (text(b'{"type": "x\\u1x"}'), "no JSON object"),
    (lambda peer: peer.send({**LOAD, "inputs": [{"node": "in", "format": wire.RGBA}]}), "0x0"),
    (frame_after(sized(70_000, 1)), "too large"),
    (frame_after(sized(16_000, 16_000, depth=32)), "MiB at a time"),
    (frame_after(sized(2, 1), b"short"), "wrong length"),
    (frame_after(sized(2, 1, channels=1, yuv=True)), "no frame can have"),
    (frame_after(sized(2, 1), item=3), "belongs nowhere"),
    (frame_after(sized(2, 1), coding="same"), '"coding"'),
    (frame_after(sized(2, 1), coding="shared", loan=1), '"coding"'),
    (frame_after(sized(2, 1), b"not zstd", coding="zstd"), "damaged"),
]


def test_garbage_and_oversized_messages_end_only_their_own_connection(lateen, server):
    with bystander(lateen, server):
        for abuse, words in ABUSES:
            with wire.say_hello(server.url, features=["zstd"])[0] as peer:
                abuse(peer)
                assert words in peer.receive()["cause"]
        with socket.create_connection(("127.0.0.1", server.port)) as plain, contextlib.suppress(OSError):
            plain.sendall(b"GET / HTTP/1.1\r\n\r\n" * 9)
            assert b"LATEEN" not in plain.makefile("rb").read()
        assert "past the limit" in wire.say_hello(server.url, padding="x" * 5000)[1]["cause"]
        assert "token" in wire.say_hello(server.url, token="")[1]["cause"]


@pytest.mark.plain
def test_silent_clients_are_dropped_and_keep_nobody_out(lateen, server):
    """Under a sanitizer, setting up 70 TLS sessions can take longer than a handshake may."""
    with bystander(lateen, server), contextlib.ExitStack() as stack:
        address = ("127.0.0.1", server.port)
        silent = [stack.enter_context(socket.create_connection(address, timeout=90)) for _ in range(70)]
        for stalling in silent[-30:]:
            stalling.sendall(b"\x16\x03\x01")
        lateen.run(f"-e test-card --size 8x8 -o out.png --server {server.url}")
        for connection in silent:
            with contextlib.suppress(ConnectionError):
                assert b"LATEEN" not in connection.makefile("rb").read()
        assert "too many others" in server.log()
        wait_for(lambda: "did not say hello in time" in server.log(), "the rest to be dropped")


@pytest.mark.slow
def test_a_client_that_falls_silent_loses_its_worker_and_an_idle_one_does_not(lateen, server):
    with bystander(lateen, server), wire.say_hello(server.url)[0] as peer:
        load(peer, wire.closed_flow(FLIP))
        assert len(server.workers()) == 2
        assert peer.receive() is None
        wait_for(lambda: len(server.workers()) == 1, "its worker to end")


def test_one_user_cannot_take_every_connection(lateen, server):
    address = server.manage("--grant", "greedy")
    with contextlib.ExitStack() as stack:
        answers = []
        for _ in range(33):
            # Those that are silent for long would be dropped, and make room.
            for peer, _ in answers:
                peer.pulse()
            answers.append(wire.say_hello(address))
            stack.enter_context(answers[-1][0])
        assert [answer["type"] for _, answer in answers] == ["welcome"] * 32 + ["error"]
        lateen.run(f"-e test-card --size 8x8 -o out.png --server {server.url}")


def test_one_users_frames_are_bounded_over_all_connections(lateen, server):
    address, side = server.manage("--grant", "hoarder"), 10_000
    form = sized(side, side)
    label = json.dumps({"type": "frame", "list": "inputs", "coding": "raw", "format": form}).encode()
    with contextlib.ExitStack() as stack:
        peers = [stack.enter_context(wire.say_hello(address)[0]) for _ in range(5)]
        # Each begins a frame of 381 MiB, of which four fit.
        for peer in peers:
            peer.send({"type": "request", "kind": "submit", "frames": 1, "inputs": [{"node": "in"}]})
            peer.socket.sendall(struct.pack(">IQ", len(label), side * side * 4) + label)
        wait_for(lambda: "1536 MiB that the server holds for one user" in server.log(), "the refusal")
        lateen.run(f"-e invert -i - -o - --server {server.url}", feed=b"".join(clip(2, 256, 256)))
    assert server.log().count("holds for one user") == 1


def test_a_killed_worker_fails_only_its_own_run(lateen, server):
    with bystander(lateen, server):
        before = set(server.workers())
        run = PipedRun(f"-e invert --server {server.url}", clip(12))
        (worker,) = set(server.workers()) - before
        os.kill(worker, signal.SIGKILL)
        run.finish(status=1)
        assert "the process that draws has died" in run.stderr and "on server" in run.stderr


@pytest.mark.plain
def test_a_flow_past_the_memory_limit_is_refused(lateen, server):
    with bystander(lateen, server), wire.say_hello(server.url)[0] as peer:
        load(peer, wire.closed_flow(SHADER % ("", "vec4(TIME)"), size=[16000, 16000], precision="float"))
        wanted = [{"node": "unit", "format": {"channels": 4, "depth": 32}}]
        assert "memory" in peer.ask("submit", outputs=wanted)["problems"][0]["cause"]


def test_a_runaway_shader_is_stopped_and_named(lateen, tmp_path):
    write_shader("spin.fs", RUNAWAY)
    nodes = node("card", "test-card"), node("spin", "./spin.fs", "card"), node("last", "invert", "spin")
    write_flow("a.flow", *nodes, node("out", "file-sink", "last"), size=[3840, 2160])
    with Server(tmp_path / "server", "--frame-timeout", "5") as own, bystander(lateen, own):
        lateen.refuse(f"run a.flow -o out.png --server {own.url}", "node 'spin'", "limit of 5 s for a frame")
        wait_for(lambda: len(own.workers()) == 1, "its worker to end")


def test_the_reply_to_a_slow_frame_does_not_wait_for_the_next(tmp_path):
    """Each reply winds the watchdog, which would otherwise take the frames in flight for one."""
    work = """vec4 work() {
    vec4 sum = gl_FragCoord;
    for (float left = TIME; left > 0.0; left -= 1.0) sum = sin(sum + sum.yzwx);
    return sum; }"""
    frame = {"outputs": [{"node": "unit", "format": wire.RGBA}]}
    with Server(tmp_path, LATEEN_ENABLE="overlap") as own, wire.say_hello(own.url)[0] as peer:

        def seconds_for(rounds):
            reply = peer.ask("submit", time=rounds, measure=True, **frame)
            assert "problems" not in reply
            return sum(timing.get("seconds", 0) for timing in reply["timings"])

        assert "problems" not in load(peer, wire.closed_flow(SHADER % (work, "work()"), size=[1024, 1024]))
        # Frames overlap only while they take less than 0.2 s.
        rounds = next(count for count in (2**power for power in range(24)) if seconds_for(count) > 0.2)
        # The second would not end within the limit for a frame.
        for time in (rounds + 1, rounds * 10_000):
            peer.send({"type": "request", "kind": "submit", "time": time, **frame})
        reply = peer.receive()
        assert "problems" not in reply and reply["frames"] == 1


def test_a_server_that_cannot_confine_says_so_and_keeps_to_loopback(lateen, tmp_path):
    with Server(tmp_path / "server", preexec_fn=hide_landlock) as own:
        lateen.run(f"-e test-card --size 8x8 -o out.png --server {own.url}")
        assert "clients are not confined: the kernel offers no Landlock" in own.log()
        assert "confined" not in wire.say_hello(own.url, "status")[1]["offer"]

    # The address is kept for documentation, so no machine has it and nothing can listen on it.
    def listen(*options):
        command = [LATEEN, "serve", "--listen", "192.0.2.1:0", *options]
        environment = {**os.environ, **home_of(tmp_path / "server")}
        done = subprocess.run(command, env=environment, preexec_fn=hide_landlock, capture_output=True)
        assert done.returncode == 1 and not done.stdout
        return done.stderr.decode()

    assert "add --allow-unconfined" in listen()
    assert "Error binding" in listen("--allow-unconfined")
