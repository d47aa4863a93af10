"""SIGKILL at seeded steps of saving, rendering, uploading and committing damages nothing that is stored.

tripwire.c counts the steps that change a file. Each test counts them in a run that is left alone, and then
kills a run at some of them; `./dev test --full` at more.
"""

import hashlib
import json
import os
import random
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from servers import Server
from submitting import in_store, listed, same, submit, write_y4m
from support import BUILD, node, wait_for, write_flow

# A sanitizer's runtime will not have another library loaded before it.
pytestmark = pytest.mark.plain


def tries(quick, thorough):
    return pytest.mark.parametrize("kills", [quick, pytest.param(thorough, marks=pytest.mark.slow)])


class Tripwire:
    def __init__(self, tmp_path):
        self.count = tmp_path / "count"

    def variables(self, folder, step=0):
        self.count.write_text("")
        settings = {"FOLDER": folder, "COUNT": self.count, "STEP": step}
        preload = {"LD_PRELOAD": str(BUILD / "tests/kill/libtripwire.so")}
        return {**preload, **{f"TRIPWIRE_{name}": str(value) for name, value in settings.items()}}

    def steps(self):
        return self.count.stat().st_size

    def choose(self, kills, first=1):
        """One step at random from each of so many equal stretches of the last run."""
        steps, seeded = range(first, self.steps() + 1), random.Random(kills)
        assert len(steps) >= 3
        stretches = [steps[len(steps) * n // kills:len(steps) * (n + 1) // kills] for n in range(kills)]
        return [seeded.choice(stretch) for stretch in stretches if stretch]

    def call(self, lateen, arguments, folder, step=0):
        """Tells whether it was killed. A run may have fewer steps than the one that was counted."""
        environment = {**os.environ, **self.variables(folder, step)}
        done = subprocess.run([lateen.program, *shlex.split(arguments)], env=environment, capture_output=True)
        assert done.returncode in (0, -signal.SIGKILL), done.stderr
        return done.returncode != 0


@pytest.fixture
def tripwire(tmp_path):
    return Tripwire(tmp_path)


def contents():
    return {path.name: path.is_file() and path.read_bytes() for path in Path().iterdir()}


def check_replacing(lateen, tripwire, command, outputs, kills):
    """Each of `outputs` is the earlier file or the whole new one, and what is left over does not pile up."""
    assert not tripwire.call(lateen, command, Path.cwd())
    whole, killed = contents(), 0
    for step in tripwire.choose(kills):
        for name in outputs:
            Path(name).write_bytes(b"earlier")
        before = contents()
        killed += tripwire.call(lateen, command, Path.cwd(), step)
        after = contents()
        assert all(after[name] in (b"earlier", whole[name]) for name in outputs), step
        left = after.keys() - whole.keys()
        assert all(name.startswith(".") for name in left), step
        assert not left & before.keys() or left <= before.keys(), step
    lateen.call(command)
    assert killed and contents() == whole


def test_a_save(lateen, tripwire):
    """`export` saves its flow as the editor saves flows, drafts and code."""
    write_flow("a.flow", node("card", "test-card"), node("out", "file-sink", "card"))
    check_replacing(lateen, tripwire, "export a.flow -o saved.flow", ["saved.flow"], kills=10)


@tries(5, 30)
def test_a_render(lateen, tripwire, kills):
    outputs = {"clip": "a.y4m", "coded": "a.mp4", "array": "a.npy", "stills": "a%d.png"}
    sinks = [node(name, "file-sink", "card", path=path) for name, path in outputs.items()]
    write_flow("a.flow", node("card", "test-card"), *sinks, size=[32, 16])
    names = ["a.y4m", "a.mp4", "a.npy", "a0.png", "a1.png", "a2.png"]
    check_replacing(lateen, tripwire, "run a.flow --frames 0:3", names, kills)


@tries(3, 12)
def test_a_fetch_that_joins_chunks(lateen, tripwire, tmp_path, kills):
    write_y4m("in.y4m", 8)
    with Server(tmp_path / "server") as server:
        job = submit(lateen, "-e invert -i in.y4m -o out.y4m --chunks 2", server.url)
        check_replacing(lateen, tripwire, f"fetch {job}", ["out.y4m"], kills)


def test_the_temporary_of_a_living_run_is_left_alone(lateen):
    write_y4m("in.y4m", 4)
    clip = Path("in.y4m").read_bytes()
    command = [lateen.program, *"run -e invert -i - -o slow.y4m".split()]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as slow:
        slow.stdin.write(clip[:-1])
        slow.stdin.flush()
        wait_for(lambda: list(Path().glob(".lateen-*")), "its temporary")
        lateen.run("-e invert -i in.y4m -o quick.y4m")
        slow.stdin.write(clip[-1:])
    assert slow.returncode == 0 and same("slow.y4m", "quick.y4m")


def test_another_systems_temporary_stays_for_a_month(lateen):
    names = [f".lateen-0123456789ab-999999999-{name}" for name in ("recent", "oldest")] + [".lateen-notes"]
    for name in names:
        Path(name).touch()
    for name in names[1:]:
        os.utime(name, (0, 0))
    lateen.run("-e test-card --size 8x8 -o out.ppm")
    assert contents().keys() == {names[0], names[2], "out.ppm"}


def check_store(server):
    """Whatever has its final name is whole."""
    for path in in_store(server, "files/*"):
        assert path.suffix == ".part" or hashlib.sha256(path.read_bytes()).hexdigest() == path.name
    for path in in_store(server, "jobs/[!.]*/*.json") + in_store(server, "jobs/*/ended/*/*.json"):
        assert json.loads(path.read_text())


SUBMIT = "submit -e invert -i in.y4m -o out.y4m --chunks 2"


@pytest.fixture
def clip(lateen):
    """It is uploaded in several messages."""
    write_y4m("in.y4m", 8, 512, 512)
    lateen.run("-e invert -i in.y4m -o here.y4m")


def finish(lateen, server):
    """The job that the client knows of ends with the right bytes. Tells whether there was one."""
    for job in (jobs := listed(lateen)):
        lateen.call(f"fetch {job}")
        assert same("out.y4m", "here.y4m")
        Path("out.y4m").unlink()
    check_store(server)
    shutil.rmtree(Path(os.environ["XDG_STATE_HOME"], "lateen/jobs"), ignore_errors=True)
    return bool(jobs)


@tries(4, 24)
def test_a_server_during_upload_and_commit(lateen, tripwire, tmp_path, clip, kills):
    def run_job(name, step):
        folder = tmp_path / name
        with Server(folder, **tripwire.variables(folder / "state/lateen/store/users", step)) as server:
            with subprocess.Popen([lateen.program, *SUBMIT.split(), "--server", server.url]) as client:
                wait_for(lambda: not server.is_up() or in_store(server, "jobs/*/ended/2"), "an end")
                killed = not server.is_up()
                server.stop()
                check_store(server)
                del server.environment["LD_PRELOAD"]
                server.start()
            assert finish(lateen, server) or client.returncode == 1
            wait_for(lambda: not in_store(server, "jobs/*/work"), "the runner to end")
            assert not in_store(server, "**/.lateen-*") + in_store(server, "files/*.part"), step
            wait_for(lambda: not list(folder.glob("run/lateen/*")), "the line to be gone")
        return killed

    assert not run_job("counted", 0)
    assert any([run_job(f"killed-{step}", step) for step in tripwire.choose(kills)])


def test_a_server_removes_the_scratch_of_a_runner_that_died_with_no_task_left(lateen, tmp_path, clip):
    with Server(tmp_path / "server") as server:
        lateen.call(f"{SUBMIT} --server {server.url}")
        wait_for(lambda: in_store(server, "jobs/*/ended/2"), "the last commit")
        server.stop()
        scratch = [in_store(server, "jobs/*")[0] / name for name in ("work", "in", "gathered")]
        for folder in scratch:
            folder.mkdir(exist_ok=True)
            (folder / "left").write_text("half a frame")
        server.start()
        assert finish(lateen, server)
        wait_for(lambda: not any(folder.exists() for folder in scratch), "the scratch to be gone")


@tries(2, 10)
def test_a_client_during_submit(lateen, tripwire, tmp_path, clip, kills):
    state = os.environ["XDG_STATE_HOME"]
    with Server(tmp_path / "server") as server:
        command = f"{SUBMIT} --server {server.url}"
        assert not tripwire.call(lateen, command, state)
        steps = tripwire.choose(kills)
        assert finish(lateen, server)
        for step in steps:
            assert tripwire.call(lateen, command, state, step) or step > tripwire.steps()
            finish(lateen, server)
