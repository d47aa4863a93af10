"""Lateen's protocol, written from docs/protocol.md alone, to play a client or a server."""

import json
import socket
import ssl
import struct
from urllib.parse import urlsplit

GREETING = b"LATEEN\n"
RGBA = {"channels": 4, "depth": 8}


class Peer:
    def __init__(self, tls):
        self.socket, self.input = tls, tls.makefile("rb")

    def send(self, message, payload=b""):
        text = json.dumps(message).encode()
        self.socket.sendall(struct.pack(">IQ", len(text), len(payload)) + text + payload)

    def pulse(self):
        self.socket.sendall(struct.pack(">IQ", 0, 0))

    def receive(self):
        """The next message, with its payload under "payload"; None once the other end has gone."""
        try:
            while len(head := self.input.read(12)) == 12:
                length, size = struct.unpack(">IQ", head)
                if length:
                    return {**json.loads(self.input.read(length)), "payload": self.input.read(size)}
        except (ConnectionError, ssl.SSLError):
            pass
        return None

    def greet(self):
        self.socket.sendall(GREETING)
        assert self.input.read(len(GREETING)) == GREETING

    def ask(self, kind, frames=(), **members):
        """Sends a request with `frames`, which are (format, bytes) for its inputs, and gives the reply."""
        self.send({"type": "request", "kind": kind, "frames": len(frames), **members})
        for item, (form, samples) in enumerate(frames):
            label = {"type": "frame", "list": "inputs", "item": item, "coding": "raw", "format": form}
            self.send(label, samples)
        reply = self.receive()
        reply["frames"] = [self.receive() for _ in range(reply.get("frames", 0))]
        return reply

    def __enter__(self):
        return self

    def __exit__(self, *fault):
        self.input.close()
        self.socket.close()


def connect(url):
    """A TLS connection on which nothing has been said."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    place = urlsplit(url)
    return Peer(context.wrap_socket(socket.create_connection((place.hostname, place.port), timeout=120)))


def say_hello(url, purpose="stream", **members):
    """Gives the connection, and the server's answer."""
    peer = connect(url)
    peer.greet()
    hello = {"type": "hello", "protocol": 1, "oldest": 1, "token": urlsplit(url).username}
    peer.send({**hello, "wish": {"purpose": purpose}, **members})
    return peer, peer.receive()


def closed_flow(shader, **node):
    """A source "in" and a node "unit", as the text of a load request."""
    unit = {"id": "unit", "type": "file:u.fs", "inputs": {"in": "in"}, **node}
    nodes = [{"id": "in", "type": "file-source"}, unit]
    return json.dumps({"lateen": 1, "nodes": nodes, "files": {"u.fs": shader}})
