"""Jobs on one server: submit, jobs, fetch and cancel."""

import contextlib
import json
import os
import signal
import stat
import subprocess
from pathlib import Path

import pytest

from footage import ffmpeg, streams, tone
from submitting import ENDLESS, block, in_store, listed, progress_of, same, submit, write_y4m
from servers import Relay, Server, Sshd, children
from support import node, wait_for, write, write_flow, write_shader


@pytest.fixture
def server(lateen, tmp_path):
    with Server(tmp_path / "server", "--concurrency", "1") as running:
        yield running


def is_running(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"


def test_a_job_gives_the_bytes_of_a_run(lateen, server, tmp_path):
    write_y4m("in.y4m", 9)
    write_shader("clock.fs", "gl_FragColor = IMG_THIS_PIXEL(inputImage) * (0.5 + TIME);")
    write_flow(
        "look.flow",
        node("in", "file-source", path="in.y4m"),
        node("lit", "./clock.fs", "in"),
        node("clip", "file-sink", "lit", path="clip.y4m"),
        node("stills", "file-sink", "lit", path="f%03d.ppm"),
    )
    job = submit(lateen, "look.flow --frames 2:7", server.url)
    wait_for(lambda: in_store(server, f"jobs/{job}/ended/1"), "the job to end with no client")
    assert not Path("clip.y4m").exists()
    row = lateen.call("jobs").stdout.decode().splitlines()[1]
    assert row.split()[:4] == [job, "done", "5", "frames"] and row.endswith("clip.y4m")
    assert server.token not in row
    record = tmp_path / "state/lateen/jobs" / job
    assert stat.S_IMODE(record.stat().st_mode) == 0o600

    Path("here").mkdir()
    lateen.run("look.flow --frames 2:7 -o clip=here/clip.y4m -o stills=here/f%03d.ppm")
    with contextlib.chdir("here"):
        lateen.call(f"fetch {job}")
    names = sorted(path.name for path in Path("here").iterdir())
    assert names == ["clip.y4m", *(f"f00{number}.ppm" for number in range(2, 7))]
    assert all(same(name, f"here/{name}") for name in names)
    assert listed(lateen)[job]["state"] == "fetched"

    lateen.refuse(f"fetch {job} -o clip=in.y4m", "would replace an input")
    lateen.refuse(f"fetch {job} -o clip=other.mp4", "NAME.y4m")
    elsewhere = {"XDG_STATE_HOME": str(tmp_path / "elsewhere")}
    lateen.refuse(f"fetch {job}", "--server", **elsewhere)
    lateen.refuse(f"fetch {job} --server {server.url}", "-o clip=NAME.y4m", **elsewhere)
    lateen.call(f"fetch {job} --server {server.url} -o clip=again.y4m -o stills=g%d.ppm", **elsewhere)
    assert same("again.y4m", "clip.y4m") and same("g6.ppm", "f006.ppm")


def test_codecs_sound_sequences_and_text_work_confined(lateen, server):
    ffmpeg(f"-f lavfi -i testsrc=s=64x48:r=25:d=0.4 {tone(0.1, 0.4)} -pix_fmt yuv420p in.mp4")
    ffmpeg("-i in.mp4 -frames:v 3 'take %02d.png'")
    write_flow(
        "look.flow",
        node("in", "file-source", path="in.mp4"),
        node("takes", "file-source", path="take %02d.png"),
        node("title", "text", text="Ag", size=20, padding=2),
        node("mixed", "blend", "in", {"layer": "takes"}, opacity=0.5),
        node("titled", "blend", "mixed", {"layer": "title"}),
        node("out", "file-sink", "titled", path="there.mp4"),
        node("exact", "file-sink", "titled", path="there.npy"),
    )
    submit(lateen, "look.flow --wait --stats stats.json", server.url)
    lateen.run("look.flow -o out=here.mp4 -o exact=here.npy")
    assert same("there.npy", "here.npy")
    assert len(streams("there.mp4", "audio")) == 1 and streams("there.mp4", "video")[0]["nb_frames"] == "10"
    stats = json.loads(Path("stats.json").read_text())
    assert stats["frames"] == stats["servers"][0]["frames"] == 10 and stats["renderer"]


def test_a_file_is_sent_once_and_a_download_goes_on_after_a_cut(lateen, server):
    write_y4m("in.y4m", 8, 512, 512)
    size = Path("in.y4m").stat().st_size
    with Relay(server, cut_after=[size * 0.9]) as relay:
        submit(lateen, "-i in.y4m -o out.y4m --wait", relay.url)
        assert not relay.cut_after and size < relay.up < size * 1.1
        Path("in.y4m").rename("renamed.y4m")
        submit(lateen, "-i renamed.y4m -o again.y4m --wait", relay.url)
        assert relay.up < size * 1.1
    lateen.run("-i renamed.y4m -o here.y4m")
    assert same("out.y4m", "here.y4m") and same("again.y4m", "here.y4m")


@pytest.mark.slow
def test_a_submit_that_loses_its_link_can_be_finished(lateen, server):
    write_y4m("in.y4m", 8, 512, 512)
    command = [lateen.program, "submit", "-i", "in.y4m", "-o", "out.y4m", "--server"]
    with Relay(server, rate=50_000) as relay:
        client = subprocess.Popen([*command, relay.url], stderr=subprocess.PIPE, text=True)
        wait_for(lambda: in_store(server, "files/*.part"), "the upload to begin")
    told = client.communicate()[1]
    (job,) = listed(lateen)
    assert client.returncode == 1 and f"`lateen fetch {job}` sends the rest" in told
    lateen.call(f"fetch {job} --server {server.url}")
    lateen.run("-i in.y4m -o here.y4m")
    assert same("out.y4m", "here.y4m")


def test_jobs_wait_in_line_survive_a_restart_and_can_be_canceled(lateen, server):
    write_y4m("in.y4m", 5)
    endless = block(lateen, server)
    job = submit(lateen, "-e invert -i in.y4m -o out.y4m", server.url)
    wait_for(lambda: progress_of(server, job).get("place") == 1, "a place in line")
    table = lateen.call("jobs").stdout.decode()
    assert "number 1 in line" in table and "/2000000000 frames" in table
    (worker,) = server.workers()
    server.stop()
    wait_for(lambda: not is_running(worker), "the worker to end with its server")
    assert listed(lateen)[job]["state"] == "unknown"
    lateen.refuse(f"fetch {job}", "127.0.0.1")

    server.start()
    wait_for(server.workers, "the jobs to be taken up with no client")
    lateen.call(f"cancel {endless}")
    lateen.call(f"fetch {job}")
    lateen.run("-e invert -i in.y4m -o here.y4m")
    assert same("out.y4m", "here.y4m")
    wait_for(lambda: not server.workers() and not in_store(server, "jobs/*/work"), "the endless job to be gone")
    assert listed(lateen, f"--server {server.url}")[endless]["state"] == "canceled"
    lateen.refuse(f"fetch {endless}", "canceled")


def test_a_worker_that_dies_is_replaced_a_few_times(lateen, server):
    job, killed = submit(lateen, ENDLESS, server.url), []
    for _ in range(3):
        killed += wait_for(lambda: set(server.workers()) - set(killed), "another worker")
        os.kill(killed[-1], signal.SIGKILL)
    lateen.refuse(f"fetch {job}", "died each of 3 times")
    assert listed(lateen)[job]["state"] == "failed" and server.is_up()


def test_a_revoked_users_job_stops(lateen, server):
    job = submit(lateen, ENDLESS, server.manage("--grant", "ada"))
    wait_for(lambda: progress_of(server, job).get("drawn"), "frames")
    server.manage("--revoke", "ada")
    wait_for(lambda: in_store(server, f"jobs/{job}/ended/1.failed") and not server.workers(), "the job to fail")


def test_over_ssh_a_job_outlives_its_connection(lateen, tmp_path):
    write_y4m("in.y4m", 5)
    with Sshd(tmp_path / "sshd") as sshd:
        endless = submit(lateen, ENDLESS, sshd.url, **sshd.variables)
        try:
            job = submit(lateen, "-e invert -i in.y4m -o out.y4m", sshd.url, **sshd.variables)
            wait_for(lambda: all(session.poll() is not None for session in sshd.sessions), "ssh to end")
            drawn = progress_of(sshd, endless).get("drawn", 0)
            wait_for(lambda: progress_of(sshd, endless).get("drawn", 0) > drawn, "more frames")
        finally:
            lateen.call(f"cancel {endless}", **sshd.variables)
        wait_for(lambda: in_store(sshd, f"jobs/{job}/ended/1"), "the job to end")
        lateen.call(f"fetch {job}", **sshd.variables)
        wait_for(lambda: not in_store(sshd, "jobs/*/work"), "the runners to end")
    lateen.run("-e invert -i in.y4m -o here.y4m")
    assert same("out.y4m", "here.y4m")


def test_errors_name_node_line_and_renderer(lateen, server):
    write_y4m("in.y4m", 5)
    write_shader("bad.fs", "gl_FragColor = vec4(1.0, 2.0, IMG_THIS_PIXEL(inputImage), 3.0);")
    done = lateen.call(f"submit bad.fs -i in.y4m -o out.y4m --wait --server {server.url}", status=1)
    renderer = lateen.call("devices").stdout.decode().split("(")[0].split()[-1]
    assert "bad.fs:3: node 'bad'" in done.stderr and f"{server.port}, {renderer}" in done.stderr
    assert "bad.fs:3" in lateen.call("jobs").stdout.decode() and not Path("out.y4m").exists()
    write_y4m("clips/short.y4m", 5)
    os.truncate("clips/short.y4m", 3000)
    arguments = f"submit -i clips/short.y4m -o out.y4m --wait --server {server.url}"
    lateen.refuse(arguments, "lateen: clips/short.y4m: ", "cut short")
    assert "warning: clips/short.y4m: it is cut short" in lateen.call(f"{arguments} --salvage").stderr


def test_what_cannot_be_a_job_is_refused_here(lateen):
    write_y4m("in.y4m", 2)
    write_flow("camera.flow", node("eye", "camera"), node("out", "file-sink", "eye", path="out.y4m"))
    for arguments, word in (
        ("camera.flow", "camera"),
        ("-i - -o out.y4m", "stream"),
        ("-i in.y4m -o /dev/null", "devices"),
        ("-i missing.y4m -o out.y4m", "missing.y4m"),
        ("-i in.y4m -o in.y4m", "replace"),
        ("-i in.y4m -o nowhere/out.y4m", "nowhere"),
    ):
        lateen.refuse(f"submit {arguments} --server local", word)
    lateen.refuse("submit -i in.y4m -o out.y4m", "--server", status=2)
    lateen.refuse("fetch ../x", "not the id")
    assert listed(lateen) == {}


def test_the_watchdog_ends_a_runaway_shader(lateen, tmp_path):
    body = "float x = 0.; for (int i = 0; i < 60000; i++) x = sin(x + gl_FragCoord.x); gl_FragColor = vec4(x);"
    write_shader("slow.fs", body, images=())
    with Server(tmp_path / "server", "--frame-timeout", "0.5") as server:
        arguments = f"submit slow.fs --size 4000x4000 -o out.ppm --wait --server {server.url}"
        lateen.refuse(arguments, "more than 0.5 s", "--frame-timeout")
        wait_for(lambda: not children(server.process.pid), "the worker to be ended")


def test_the_list_names_the_output_of_a_batch_that_failed(lateen, tmp_path):
    write_y4m("clips/a.y4m", 1)
    write_y4m("clips/b.y4m", 4, 256, 256)
    with Server(tmp_path / "server", "--quota", "1M") as server:
        job = submit(lateen, "-i clips -o out/{name}.npy", server.url)
        wait_for(lambda: in_store(server, f"jobs/{job}/ended/2.failed"), "the second clip to fail")
        assert listed(lateen)[job]["reason"].startswith("out/b.npy")


def test_quota_and_expiry(lateen, tmp_path):
    for seed in range(3):
        write_y4m(f"in{seed}.y4m", 4, 256, 256, seed)
    write_y4m("large.y4m", 11, 256, 256)
    with Server(tmp_path / "server", "--quota", "1M", "--keep-days", "2") as server:
        there = f"--server {server.url}"
        lateen.refuse(f"submit -i large.y4m -o out.y4m {there}", "quota of 1M")
        lateen.refuse(f"submit {ENDLESS} --size 256x256 --wait {there}", "quota of 1M")
        lateen.refuse(f"submit -e test-card --size 256x256 --frames 0:8 -o f%d.ppm --wait {there}", "quota")
        for seed in range(3):
            submit(lateen, f"-i in{seed}.y4m -o out.y4m --wait", server.url)
        assert sum(path.stat().st_size for path in in_store(server, "**/*") if path.is_file()) < 1 << 20
        job = submit(lateen, "-i in2.y4m -o out.y4m --frames 0:1", server.url)
        wait_for(lambda: in_store(server, f"jobs/{job}/ended/1"), "its end")

        def expire(*paths):
            for path in paths:
                with contextlib.suppress(FileNotFoundError):
                    os.utime(path, (0, path.stat().st_mtime - 3 * 86400))
            return listed(lateen, there)

        assert job in listed(lateen, there)
        wait_for(lambda: job not in expire(*in_store(server, f"jobs/{job}")), "the job to expire")
        assert in_store(server, "files/*")
        lateen.refuse(f"fetch {job}", "expired")
        expire(*in_store(server, "files/*"))
        assert not in_store(server, "files/*")
        write(server.folder / "state/lateen/store/format", "2\n")
        lateen.refuse(f"jobs {there}", "format", "upgrade")
