"""What the first release wrote and said must be accepted for ever."""

import contextlib
import hashlib
import io
import json
import os
import shutil
import socket
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from servers import LATEEN, Server, home_of, wait_for
from stand_ins import stand_in_for
from submitting import listed
from support import ROOT
from version_1 import FIXTURES, faded, look, unpack
from wire import GREETING, Peer

FINISHED, KILLED = "5047fb80b8", "3d9274280d"


def assert_close(path, expected):
    np.testing.assert_allclose(np.load(path), expected, atol=1e-5)


def assert_look():
    assert_close("frames.npy", look())
    assert_close("mean.npy", look().mean(0))


def test_the_fixtures_are_as_they_were_made():
    digest = hashlib.sha256()
    for name in sorted(str(path.relative_to(FIXTURES)) for path in FIXTURES.rglob("*") if path.is_file()):
        digest.update(name.encode() + b"\0" + (FIXTURES / name).read_bytes())
    assert digest.hexdigest() == "279ee70bf944cf427d424a47dd7100e0ac5246588cbdc72ed317e623aefe4c27"


def test_a_saved_flow_runs(lateen):
    unpack("work", ".")
    lateen.run("look.flow")
    assert_look()


def test_an_export_runs_alone(lateen, tmp_path):
    shutil.copy(FIXTURES / "work/exported.flow", ".")
    lateen.run("exported.flow -o out=frames.npy -o still=mean.npy", XDG_CACHE_HOME=str(tmp_path))
    assert_look()


@pytest.fixture
def old_server(lateen, tmp_path):
    """A server on the old store, and a client that has it as `lab`, by the old token and fingerprint."""
    unpack("work", ".")
    unpack("client", tmp_path)
    unpack("server", tmp_path / "server")
    user = tmp_path / "server/state/lateen/store/users/@ada"
    (user / f"jobs/{KILLED}/in/0").mkdir(parents=True)
    (user / f"jobs/{KILLED}/in/0/clip.ppm").symlink_to(next(user.glob("files/*")))
    old_place = (tmp_path / "server/config/lateen/serve/place").read_text().strip()
    with Server(tmp_path / "server") as server:
        saved = tmp_path / "config/lateen/servers/lab"
        assert old_place in saved.read_text()
        saved.write_text(saved.read_text().replace(old_place, f"127.0.0.1:{server.port}"))
        yield server


def test_keys_and_saved_servers_still_work(lateen, old_server):
    assert old_server.token == "0" * 40 and "ada" in old_server.manage("--users")
    ssh = stand_in_for("ssh", f'echo "$@" > {Path.cwd()}/called; exec {LATEEN} serve --stdio')
    lateen.run("look.flow --server lab")
    assert_look()
    lateen.run("fade.flow --server big", XDG_RUNTIME_DIR=home_of("login")["XDG_RUNTIME_DIR"], **ssh)
    assert_close("faded.npy", faded())
    called = Path("called").read_text()
    assert all(part in called for part in ("2222", "ada", "big.example", "/opt/lateen/lateen"))


def test_a_finished_job_is_fetched_and_a_killed_one_goes_on(lateen, old_server):
    jobs = listed(lateen)
    assert set(jobs) == {FINISHED, KILLED} and jobs[FINISHED]["state"] == "done"
    assert jobs[FINISHED]["frames"] == 8 and jobs[KILLED]["chunks"] == 4
    wait_for(lambda: listed(lateen)[KILLED]["state"] == "done", "the killed job")
    piece = f"server/state/lateen/store/users/@ada/jobs/{KILLED}/ended/2/0"
    assert (old_server.folder.parent / piece).read_bytes() == (FIXTURES / piece).read_bytes()
    lateen.call(f"fetch {FINISHED}")
    assert_look()
    lateen.call(f"fetch {KILLED}")
    assert_close("faded.npy", faded())
    assert_close("most.npy", faded().max(0))


def recorded(name):
    """The messages of one end of a connection, without its pulses, each with its bytes under "raw"."""
    stream = io.BytesIO((FIXTURES / "wire" / name).read_bytes())
    assert stream.read(len(GREETING)) == GREETING
    messages = []
    while head := stream.read(12):
        length, size = struct.unpack(">IQ", head)
        text, payload = stream.read(length), stream.read(size)
        messages += [{**json.loads(text), "raw": head + text + payload}] if length else []
    return messages


@contextlib.contextmanager
def connection():
    """To today's `lateen serve --stdio`."""
    near, far = socket.socketpair()
    near.settimeout(120)
    with far:
        environment = {**os.environ, **home_of("login")}
        server = subprocess.Popen([LATEEN, "serve", "--stdio"], stdin=far, stdout=far, env=environment)
    try:
        with Peer(near) as peer:
            peer.greet()
            yield peer
    finally:
        server.terminate()
        server.wait()


def answer(peer):
    while (message := peer.receive())["type"] == "waiting":
        continue
    assert message["type"] != "error" and not message.get("problems"), message
    return message


def numbers(frame):
    assert frame["coding"] == "raw"
    return np.frombuffer(frame["payload"], "<f4").reshape(4, 6, 3)


def test_an_old_client_gets_the_answers_of_its_stream(lateen):
    with connection() as peer:
        peer.socket.sendall(b"".join(message["raw"] for message in recorded("stream.client")))
        pairs = [(old, answer(peer)) for old in recorded("stream.server")]
    for old, new in pairs:
        steady = ("type", "kind", "oldest", "frames", "list", "item", "format", "wires")
        assert holds(new, {key: old[key] for key in steady if key in old}), (old, new)
    frames = [numbers(new) for _, new in pairs if new["type"] == "frame"]
    np.testing.assert_allclose(frames, [*look(), look().mean(0)], atol=1e-5)


def holds(new, old):
    """Whether `new` says all that `old` did. It may say more."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(holds(new.get(key), value) for key, value in old.items())
    if isinstance(old, list):
        return isinstance(new, list) and len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_an_old_client_submits_and_fetches(lateen):
    def ask(peer, message):
        peer.socket.sendall(message["raw"])
        return message["type"] == "put" or answer(peer)

    with connection() as peer:
        answers = [ask(peer, message) for message in recorded("submit.client")]
    assert answers[2]["missing"][0]["size"] == 664 and not answers[-1].get("missing")
    said = {message["type"]: message for message in recorded("fetch.client")}
    with connection() as peer:
        ask(peer, said["hello"])
        ask(peer, said["queue"])
        wait_for(lambda: ask(peer, said["status"]).get("ended"), "the job")
        files = ask(peer, said["get"])["files"]
        data = io.BytesIO(b"".join(iter(lambda: answer(peer)["payload"], b"")))
        assert ask(peer, said["fetched"])["type"] == "ok"
    for file in files:
        Path(("frames.npy", "mean.npy")[file.get("sink", 0)]).write_bytes(data.read(file["size"]))
    assert_look()


def play_old_server():
    """Answers each message with the next that the old server sent for one of its kind."""
    peer = Peer(socket.socket(fileno=0))
    peer.greet()
    purpose = peer.receive()["wish"]["purpose"]
    welcome, *rest = recorded(f"{purpose}.server")
    peer.socket.sendall(welcome["raw"])
    while message := peer.receive():
        if message["type"] == "request":
            first = next(i for i, old in enumerate(rest) if old.get("kind") == message["kind"])
            for _ in range(1 + rest[first].get("frames", 0)):
                peer.socket.sendall(rest.pop(first)["raw"])


def test_an_old_server_s_replies_make_the_outputs(lateen):
    unpack("work", ".")
    play = f"{sys.executable} -c 'import test_version_1 as this; this.play_old_server()'"
    ssh = stand_in_for("ssh", f"PYTHONPATH={ROOT}/tests:{ROOT}/tests/cli exec {play}")
    lateen.run("look.flow --server ssh://recorded", **ssh)
    assert_look()
