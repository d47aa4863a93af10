"""Clients of a server that connect, misbehave and vanish. Each takes its address and a source of chance."""

import contextlib
import random
import socket
import struct
from urllib.parse import urlsplit

import wire

SIDE = 96
FORMAT = {"size": {"width": SIDE, "height": SIDE}, **wire.RGBA}
WANTED = {"inputs": [{"node": "in"}], "outputs": [{"node": "unit", "format": wire.RGBA}]}
SHADER = """/*{"INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]}*/
void main() { gl_FragColor = 1.0 - IMG_THIS_PIXEL(inputImage) + %d.0e-12; }"""


def join(url: str, purpose: str = "stream") -> wire.Peer:
    peer, answer = wire.say_hello(url, wish={"purpose": purpose, "live": True})
    assert answer["type"] == "welcome", answer
    return peer


def load(peer: wire.Peer, variant: int = 0) -> None:
    reply = peer.ask("load", text=wire.closed_flow(SHADER % variant), inputs=[{"node": "in", "format": FORMAT}])
    assert "problems" not in reply, reply


def draw(peer: wire.Peer, chance: random.Random) -> None:
    level = chance.randrange(256)
    reply = peer.ask("submit", [(FORMAT, bytes([level]) * SIDE * SIDE * 4)], **WANTED)
    assert set(reply["frames"][0]["payload"]) == {255 - level}


def reset(peer: wire.Peer) -> None:
    peer.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


def begin_frame(peer: wire.Peer, size: int) -> None:
    peer.send({"type": "request", "kind": "submit", "frames": 1, **WANTED})
    peer.send({"type": "frame", "list": "inputs", "coding": "raw", "format": FORMAT}, bytes(size))


def draws_and_leaves(url: str, chance: random.Random) -> None:
    with join(url) as peer:
        load(peer)
        for _ in range(chance.randrange(1, 9)):
            draw(peer, chance)


def vanishes_with_frames_on_their_way(url: str, chance: random.Random) -> None:
    with join(url) as peer:
        load(peer)
        for _ in range(chance.randrange(1, 9)):
            begin_frame(peer, SIDE * SIDE * 4)
        reset(peer)


def falls_silent(url: str, chance: random.Random) -> None:
    with join(url) as peer:
        load(peer)
        draw(peer, chance)
        while peer.receive():
            pass


def sends_a_broken_shader(url: str, chance: random.Random) -> None:
    with join(url) as peer:
        assert peer.ask("load", text=wire.closed_flow("void main() {"))["problems"]
        reset(peer)


def sends_a_short_frame(url: str, chance: random.Random) -> None:
    with join(url) as peer:
        begin_frame(peer, chance.randrange(SIDE))
        assert "wrong length" in peer.receive()["cause"]


def stops_inside_a_message(url: str, chance: random.Random) -> None:
    with join(url) as peer:
        peer.socket.sendall(struct.pack(">IQ", 1000, 0) + b"{" * chance.randrange(1000))
        reset(peer)


def sends_noise(url: str, chance: random.Random) -> None:
    with join(url) as peer:
        peer.socket.sendall(b"\xff" + chance.randbytes(3000))
        assert peer.receive()["type"] == "error"


def asks_nonsense_of_jobs(url: str, chance: random.Random) -> None:
    with join(url, "jobs") as peer:
        peer.send({"type": "put", "digest": chance.randbytes(32).hex(), "size": 9000}, chance.randbytes(5000))
        for kind in ("list", "submit", "get"):
            peer.send({"type": kind, "job": chance.randbytes(5).hex()})
            assert peer.receive()
        reset(peer)


def has_no_token(url: str, chance: random.Random) -> None:
    peer, answer = wire.say_hello(url, token=chance.randbytes(20).hex())
    with peer:
        assert answer["type"] == "error"


def never_says_hello(url: str, chance: random.Random) -> None:
    with wire.connect(url) as peer, contextlib.suppress(OSError):
        peer.input.read()


def speaks_no_tls(url: str, chance: random.Random) -> None:
    with socket.create_connection(("127.0.0.1", urlsplit(url).port), timeout=120) as plain:
        plain.sendall(chance.choice([b"", b"\x16\x03\x01", b"GET / HTTP/1.1\r\n\r\n"]))
        with contextlib.suppress(ConnectionError):
            plain.makefile("rb").read()


# Each of the first kind starts a worker, which is what takes time.
DRAWING = [draws_and_leaves, vanishes_with_frames_on_their_way, falls_silent, sends_a_broken_shader]
OTHERS = [sends_a_short_frame, stops_inside_a_message, sends_noise, asks_nonsense_of_jobs, has_no_token,
          never_says_hello, speaks_no_tls]


def crowd(chance: random.Random, count: int) -> list:
    """Every kind of client, and then more at random."""
    return DRAWING + OTHERS + chance.choices(OTHERS, k=count - len(DRAWING + OTHERS))
