"""Streaming to a server: the same bytes as here, over each transport and through a bad link."""

import json
import os
import signal
import socket
import ssl
import stat
import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import wire
from footage import noise
from piped import PipedRun, clip
from servers import LATEEN, Relay, Server, Sshd, children
from support import node, wait_for, write, write_flow, write_shader


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server"), "--tag", "lab") as running:
        yield running


@pytest.fixture
def sshd(lateen, tmp_path, monkeypatch):
    with Sshd(tmp_path / "sshd") as daemon:
        monkeypatch.setenv("PATH", daemon.variables["PATH"])
        yield daemon


def write_job():
    """A clip of an odd size under a still, through an included file and feedback, into two kinds of sink."""
    Path("in.y4m").write_bytes(b"".join(clip(6, 231, 163)))
    Image.fromarray(noise(120, 150, 4)).save("logo.png")
    write("parts/gain.glsl", "float gain() { return 0.9 + 0.1 * sin(TIME * 9.0 + float(FRAMEINDEX)); }\n")
    write_shader("parts/dim.fs", "gl_FragColor = IMG_THIS_PIXEL(inputImage) * gain();")
    write("parts/dim.fs", Path("parts/dim.fs").read_text().replace("void", '#include "gain.glsl"\nvoid'))
    write_flow(
        "job.flow",
        node("in", "file-source", path="in.y4m"),
        node("logo", "file-source", path="logo.png"),
        node("dim", "parts/dim.fs", "in"),
        node("both", "mix", "dim", {"layer": "logo"}),
        node("trail", "trails", "both"),
        node("video", "file-sink", "trail", path="out.y4m"),
        node("numbers", "file-sink", "dim", path="out.npy"),
    )


def outputs():
    found = Path("out.y4m").read_bytes(), Path("out.npy").read_bytes()
    Path("out.y4m").unlink()
    Path("out.npy").unlink()
    return found


def test_every_transport_gives_the_bytes_of_a_local_run(lateen, server, sshd):
    write_job()
    lateen.run("job.flow")
    expected = outputs()
    assert len(set(np.frombuffer(expected[0][-9999:], np.uint8))) > 20
    for address in ("local", server.url, sshd.url, sshd.jump_url, f"{sshd.url}{LATEEN}"):
        done = lateen.run(f"job.flow --server {address} --stats stats.json")
        assert outputs() == expected, address
        assert server.token not in done.stderr + Path("stats.json").read_text()


def test_yuv_travels_as_yuv_and_a_still_once(lateen, server):
    Path("in.y4m").write_bytes(b"".join(clip(12, 160, 120)))
    Image.fromarray(noise(120, 160, 4)).save("logo.png")
    ends = node("in", "file-source", path="in.y4m"), node("logo", "file-source", path="logo.png")
    write_flow("a.flow", *ends, node("both", "mix", "in", {"layer": "logo"}), node("out", "file-sink", "both"))
    with Relay(server) as relay:
        lateen.run(f"a.flow -o out.y4m --server {relay.url}")
    video, still, words = 12 * 160 * 120 * 3 // 2, 160 * 120 * 4, 50_000
    assert video + still < relay.up < video + still + words
    assert video < relay.down < video + words


def test_a_slow_link_gets_compressed_frames_and_loses_nothing(lateen, server):
    data = b"".join(clip(40, 320, 240, noise=3))
    expected = lateen.run("-e invert -i - -o -", feed=data).stdout
    with Relay(server, rate=2e6) as relay:
        assert lateen.run(f"-e invert -i - -o - --server {relay.url}", feed=data).stdout == expected
    assert max(relay.up, relay.down) < 0.8 * len(data)


@pytest.mark.parametrize("chain", ["invert", "trails"])
def test_a_dropped_link_loses_and_doubles_no_frame(lateen, server, chain):
    Path("in.y4m").write_bytes(b"".join(clip(40)))
    Image.fromarray(noise(48, 64, 3)).save("logo.png")
    write_flow(
        "a.flow",
        node("in", "file-source", path="in.y4m"),
        node("logo", "file-source", path="logo.png"),
        node("both", "mix", "in", {"layer": "logo"}),
        node("unit", chain, "both"),
        node("out", "file-sink", "unit", path="-"),
    )
    expected = lateen.run("a.flow").stdout
    with Relay(server, cut_after=[50_000, 170_000]) as relay:
        done = lateen.run(f"a.flow --server {relay.url}")
    assert not relay.cut_after and "trying again" in done.stderr
    assert done.stdout == expected


def test_a_run_outlasts_a_restart_of_its_server(lateen, tmp_path):
    parts = clip(20)
    expected = lateen.run("-e trails -i - -o -", feed=b"".join(parts)).stdout
    with Server(tmp_path / "server") as own:
        run = PipedRun(f"-e trails --server {own.url}", parts)
        address = own.url
        own.stop()
        own.start()
        assert own.url == address
        assert run.finish() == expected


def test_a_run_outlasts_its_ssh(lateen, sshd):
    parts = clip(20)
    expected = lateen.run("-e trails -i - -o -", feed=b"".join(parts)).stdout
    run = PipedRun(f"-e trails --server {sshd.url}", parts)
    for ssh in children(run.process.pid):
        os.kill(ssh, signal.SIGKILL)
    assert run.finish() == expected and "trying again" in run.stderr


def test_a_camera_here_is_drawn_there(lateen, server, pipewire):
    pipewire.plug("Desk", color=(16, 128, 128))
    with Relay(server, round_trip=0.05) as relay:
        lateen.run(f"-e 'camera ! invert' --frames 0:10 -o out.npy --server {relay.url}")
    frames = np.load("out.npy")
    assert len(frames) >= 2 and np.abs(frames[:, -1] - 1).max() < 0.01


@pytest.mark.slow
def test_feedback_that_cannot_be_rebuilt_fails_the_run(lateen, server):
    header, frame = clip(1, 2048, 2048)
    with Relay(server) as relay:
        chain = "resize width=8 height=8 method=nearest ! trails"
        run = PipedRun(f"-e '{chain}' --server {relay.url}", [header, *[frame] * 100])
        run.wait_for_frames(46)
        relay.cut()
        run.finish(status=1)
    assert "too many to send again" in run.stderr


@pytest.mark.slow
def test_a_server_that_stays_away_fails_the_run(lateen, tmp_path):
    with Server(tmp_path / "server") as own:
        run = PipedRun(f"-e invert --server {own.url}", clip(20))
        own.stop()
        run.finish(status=1)
    assert "cannot be reached" in run.stderr


def test_an_error_names_file_line_node_and_renderer(lateen, server):
    write_shader("bad.fs", "float x = 1.0;\ngl_FragColor = nonsense;")
    nodes = node("paint", "test-card"), node("mine", "./bad.fs", "paint"), node("out", "file-sink", "mine")
    write_flow("a.flow", *nodes)
    words = "bad.fs:4:", "node 'mine'", "nonsense", f"on server lateen://127.0.0.1:{server.port}, "
    done = lateen.refuse(f"run a.flow -o out.png --server {server.url}", *words)
    renderer = wire.say_hello(server.url, "status")[1]["offer"]["devices"][0]["renderer"]
    assert renderer in done.stderr


def refuse_address(lateen, address, *words, **options):
    return lateen.refuse(f"run -e test-card --size 8x8 -o out.png --server '{address}'", *words, **options)


def test_each_way_of_not_getting_in_has_its_own_message(lateen, server, sshd):
    wrong = "0" * len(server.token)
    assert wrong not in refuse_address(lateen, server.url.replace(server.token, wrong), "token", "wrong").stderr
    refuse_address(lateen, server.url[:-64] + "a" * 64, "certificate is not the one")
    assert server.token not in refuse_address(lateen, server.url[:-9], "not whole").stderr
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        port = unused.getsockname()[1]
        for nobody in (server.url.replace(f":{server.port}/", f":{port}/"), f"ssh://127.0.0.1:{port}"):
            refuse_address(lateen, nobody, "cannot be reached", "refused")
    refuse_address(lateen, f"{sshd.url}/no/such/lateen", "Lateen was not found there")
    refuse_address(lateen, "ssh://-oProxyCommand=touch%20x", "an ssh address is")
    refuse_address(lateen, "labb", "there is no server 'labb'")
    assert server.token not in server.log() and wrong not in server.log()


def test_a_program_path_stays_one_word_for_the_remote_shell(lateen, sshd):
    Path("odd; $(touch x)").mkdir()
    Path("odd; $(touch x)/lateen").symlink_to(LATEEN)
    address = f"{sshd.url}{Path.cwd()}/odd;%20$(touch%20x)/lateen"
    lateen.run(f"-e test-card --size 8x8 -o out.png --server '{address}'")
    assert Image.open("out.png").size == (8, 8)


def play_server(server, play):
    """The address of a server with the real one's certificate, for which `play` speaks after the hello."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(server.folder / "config/lateen/serve/identity.pem")
    listener = socket.create_server(("127.0.0.1", 0))

    def answer():
        with wire.Peer(context.wrap_socket(listener.accept()[0], server_side=True)) as peer:
            peer.greet()
            peer.receive()
            play(peer)
            while peer.receive():
                pass

    def answer_all():
        while True:
            answer()

    threading.Thread(target=answer_all, daemon=True).start()
    return server.url.replace(f":{server.port}/", f":{listener.getsockname()[1]}/")


def test_ends_that_share_no_version_say_which_to_update(lateen, server):
    future = {"type": "welcome", "protocol": 9, "oldest": 7, "version": "9.0"}
    address = play_server(server, lambda peer: peer.send(future))
    refuse_address(lateen, address, "Lateen 9.0", "update the client")
    assert "update the client" in wire.say_hello(server.url, protocol=0, oldest=0)[1]["cause"]
    assert "update the server" in wire.say_hello(server.url, protocol=9, oldest=7)[1]["cause"]
    assert wire.say_hello(server.url, protocol=9, features=["new"], novelty=1)[1]["type"] == "welcome"


def test_a_server_cannot_harm_its_client(lateen, server):
    welcome = {key: value for key, value in wire.say_hello(server.url, "status")[1].items() if key != "payload"}

    def answer_wrongly(reply):
        def play(peer):
            peer.send(welcome)
            if peer.receive():
                peer.send(reply)

        return play_server(server, play)

    refuse_address(lateen, answer_wrongly({"type": "reply", "kind": "load"}), "does not answer its request")
    painted = {"type": "reply", "kind": "load", "problems": [{"cause": "\x1b[2Jwiped"}]}
    assert "\x1b" not in refuse_address(lateen, answer_wrongly(painted), "wiped").stderr


def test_servers_are_saved_shown_and_forgotten(lateen, server):
    lateen.call("servers add lab -", feed=f"{server.url}\n".encode())
    lateen.call(f"servers add old {server.url[:-64]}{'b' * 64}")
    shown = lateen.call("servers").stdout.decode()
    device = wire.say_hello(server.url, "status")[1]["offer"]["devices"][0]
    for words in (device["renderer"], f"OpenGL {device['gl'] / 10}", "of memory", "load ", "tags: lab"):
        assert words in shown
    assert "certificate is not the one" in shown and server.token not in shown
    saved = Path(os.environ["XDG_CONFIG_HOME"]) / "lateen/servers/lab"
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600

    done = lateen.run("-e test-card --size 8x8 -o out.png --server lab --stats stats.json")
    assert json.loads(Path("stats.json").read_text())["servers"][0]["name"] == "lab"
    assert ("CPU" in done.stderr) == device.get("software", False)
    lateen.refuse("servers remove lap", "did you mean 'lab'")
    lateen.refuse("servers add ../up ssh://host", "name")
    lateen.refuse("servers add local ssh://host", "always names this machine")
    lateen.refuse("servers add web http://host", "ssh://")
    lateen.call("servers remove lab")
    assert not saved.exists()


def test_a_token_is_granted_and_revoked_while_the_server_runs(lateen, server):
    address = server.manage("--grant", "ada")
    assert address != server.url and address == server.manage("--grant", "ada")
    assert server.manage("--users").split() == ["ada", "owner"]
    secrets = [path for path in (server.folder / "config").rglob("*") if path.is_file()]
    assert len(secrets) >= 3 and {stat.S_IMODE(path.stat().st_mode) for path in secrets} == {0o600}

    run = PipedRun(f"-e invert --server {address}", clip(12))
    server.manage("--revoke", "ada")
    wait_for(lambda: "the user has been revoked" in server.log(), "the server to end the connection")
    run.finish(status=1)
    assert "revoked" in run.stderr
    lateen.run(f"-e test-card --size 8x8 -o out.png --server {server.url}")
