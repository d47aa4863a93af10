"""Streams in and out, with servers that the tests start on the loopback address."""

import contextlib
import functools
import http.server
import os
import re
import shlex
import signal
import socket
import socketserver
import struct
import subprocess
import threading
import time
from pathlib import Path

import pytest

from footage import X264, counting, counts, ffmpeg, hear, read_clip, tone, write_clip


def free_port(kind):
    with socket.socket(type=kind) as holder:
        holder.bind(("127.0.0.1", 0))
        return holder.getsockname()[1]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextlib.contextmanager
def running(*command):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def listening(arguments, table, port):
    """An ffmpeg that waits for one caller. Asking it whether it is ready would use that up."""
    with running("ffmpeg", "-v", "error", *shlex.split(arguments)) as process:
        wait_until(lambda: f"0100007F:{port:04X} " in Path("/proc/net", table).read_text())
        yield process


@contextlib.contextmanager
def serving(handler):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


class Files(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Broadcast(Files):
    """Sends a file with no length, and then goes quiet as a stalled camera does."""

    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(Path(self.path[1:]).read_bytes())
        self.rfile.read()


class Camera(socketserver.StreamRequestHandler):
    """As much of RTSP as it takes to play in.h264, whose units each fit a packet."""

    description = "v=0\r\ns=camera\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:video\r\n"

    def handle(self):
        while request := b"".join(iter(lambda: self.rfile.readline().strip() + b"\n", b"\n")).decode():
            body = self.description if request.startswith("DESCRIBE") else ""
            fields = [re.search("CSeq: .*", request)[0], "Session: 1", "Transport: RTP/AVP/TCP;interleaved=0-1"]
            lines = ["RTSP/1.0 200 OK", *fields, f"Content-Length: {len(body)}", "", body]
            self.wfile.write("\r\n".join(lines).encode())
            if request.startswith("PLAY"):
                return self.play()

    def play(self):
        frame = 0
        for number, unit in enumerate(re.split(b"\0?\0\0\1", Path("in.h264").read_bytes())[1:]):
            ends_frame = unit[0] & 31 in (1, 5)
            packet = struct.pack(">BBHII", 0x80, 96 | ends_frame << 7, number, 3600 * frame + 5000, 1) + unit
            self.wfile.write(struct.pack(">cBH", b"$", 0, len(packet)) + packet)
            frame += ends_frame


def test_http(lateen):
    write_clip("in.mp4", counting(50), f"{tone(1.2)} {X264} -movflags +faststart")
    with serving(functools.partial(Files, directory=os.getcwd())) as host:
        assert lateen.run(f"-i http://{host}/in.mp4 --frames 20:50 -o out.mp4").stderr == ""
        done = lateen.refuse(f"run -i http://me:secret@{host}/gone.mp4?key=secret -o no.mp4", "gone.mp4", "404")
    assert "secret" not in done.stderr
    assert counts(read_clip("out.mp4")) == list(range(20, 50))
    assert hear("out.mp4")[0] == pytest.approx(0.4, abs=0.02)


def test_a_download_that_breaks_off(lateen):
    class Failing(Files):
        def copyfile(self, source, to):
            to.write(source.read()[:-300])

    write_clip("in.mkv", counting(50))
    with serving(functools.partial(Failing, directory=os.getcwd())) as host:
        lateen.refuse(f"run -i http://{host}/in.mkv -o out.mp4", "in.mkv", "cut short")


def test_rtsp(lateen):
    write_clip("in.h264", counting(40), f"{X264} -bf 0")
    with serving(Camera) as host:
        lateen.run(f"-i rtsp://{host}/camera --frames 0:30 -o out.mkv")
    assert counts(read_clip("out.mkv")) == list(range(30))


def test_srt_in(lateen):
    write_clip("in.ts", counting(100), f"{tone(0.6, 4)} {X264} -g 10")
    port = free_port(socket.SOCK_DGRAM)
    url = f"srt://127.0.0.1:{port}"
    with listening(f"-re -i in.ts -c copy -f mpegts {url}?mode=listener", "udp", port):
        lateen.run(f"-i {url} --frames 0:30 -o out.mp4")
    assert counts(read_clip("out.mp4")) == list(range(30))
    assert hear("out.mp4")[0] == pytest.approx(0.6, abs=0.03)


@pytest.mark.parametrize(
    "url, listen, kind, table",
    [
        ("rtmp://127.0.0.1:{}/live/key", "-listen 1 -i {}", socket.SOCK_STREAM, "tcp"),
        ("srt://127.0.0.1:{}", "-i {}?mode=listener", socket.SOCK_DGRAM, "udp"),
    ],
)
def test_streams_out(lateen, url, listen, kind, table):
    write_clip("in.mov", counting(30), f"{tone(0.6, 1.2)} -c:a pcm_s16le {X264}")
    port = free_port(kind)
    with listening(listen.format(url.format(port)) + " -c copy got.mkv", table, port) as server:
        lateen.run(f"-i in.mov -o {url.format(port)}")
        server.wait(60)
    assert counts(read_clip("got.mkv")) == list(range(30))
    assert hear("got.mkv")[0] == pytest.approx(0.6, abs=0.03)


def test_a_server_that_is_not_there(lateen):
    write_clip("in.mp4", counting(3))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{closed.getsockname()[1]}"
        lateen.refuse(f"run -i rtsp://{host}/camera -o out.mp4", host, "refused")
        lateen.refuse(f"run -i in.mp4 -o rtmp://{host}/live", host, "cannot connect")


@pytest.mark.slow
def test_a_stream_that_falls_silent_ends_its_recording(lateen):
    write_clip("in.ts", counting(200))
    with serving(Broadcast) as host:
        assert "timed out" in lateen.run(f"-i http://{host}/in.ts -o out.mp4").stderr
    assert counts(read_clip("out.mp4"))[:190] == list(range(190))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("name", ["out.mp4", "out.mkv"])
def test_a_live_recording_plays_however_it_ends(lateen, name, stop):
    write_clip("in.ts", counting(200), f"{tone(0.6, 8)} {X264}")

    def has_frames():
        with contextlib.suppress(AssertionError):
            return ffmpeg(f"-i {name} -an -f framecrc -").count(b"\n") > 150

    record = [lateen.program, "run", "-o", name, "-i"]
    with serving(Broadcast) as host, running(*record, f"http://{host}/in.ts") as run:
        wait_until(has_frames)
        run.send_signal(stop)
        assert run.wait(60) == (0 if stop == signal.SIGINT else -signal.SIGKILL), run.stderr.read()
    got = counts(read_clip(name))
    assert len(got) > 140 and got == list(range(len(got)))
    assert hear(name)[0] == pytest.approx(0.6, abs=0.03)
    assert sorted(os.listdir()) == ["in.ts", name]
