"""One run on several real servers: placement, chunks, stages, and waiting in line."""

import contextlib
import json
import os
import shlex
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

from footage import noise
from servers import LATEEN, Relay, Server
from support import node, wait_for, write_flow, write_shader

WIDTH, HEIGHT = 64, 48
HEADER = f"YUV4MPEG2 W{WIDTH} H{HEIGHT} F25:1 Ip A1:1 C420jpeg\n".encode()
CLOCKED = "gl_FragColor = fract(IMG_THIS_PIXEL(inputImage) * k + TIME * 0.37 + float(FRAMEINDEX) * 0.011);"


def frames(count):
    return [b"FRAME\n" + frame.tobytes() for frame in noise(count, WIDTH * HEIGHT * 3 // 2)]


def write_clip(path, count):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_bytes(HEADER + b"".join(frames(count)))


def write_chain(*middle, **keys):
    """A flow in which the nodes stand in a row, unless they have their own wire."""
    nodes = [node("in", "file-source")]
    for each in (*middle, node("out", "file-sink")):
        nodes.append({**each, "inputs": {"in": nodes[-1]["id"], **each["inputs"]}})
    write_flow("a.flow", *nodes, **keys)


def write_clocked():
    """A flow whose every frame shows its time, its index and a keyframed value."""
    write_shader("clocked.fs", CLOCKED, k=1)
    keys = {"k": [{"time": 0, "value": 1}, {"time": 3, "value": 4}]}
    write_chain(node("clocked", "./clocked.fs", keys={"keys": keys}))


def without_places(source, target):
    flow = json.loads(Path(source).read_text())
    nodes = [{key: n[key] for key in n if key not in ("server", "needs")} for n in flow.pop("nodes")]
    write_flow(target, *nodes, **flow)


def shares(path="stats.json"):
    return {server["name"]: server["frames"] for server in json.loads(Path(path).read_text())["servers"]}


def same(first, second):
    return Path(first).read_bytes() == Path(second).read_bytes()


def save(lateen, **servers):
    for name, server in servers.items():
        lateen.call(f"servers add {name} {server.url}")


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("a"), "--tag", "lab") as a:
        with Server(tmp_path_factory.mktemp("b"), "--memory", "1G", "--tag", "barn") as b:
            yield a, b


@pytest.fixture
def farm(lateen, pair):
    """The command line, with the servers `a` and `b` saved."""
    save(lateen, a=pair[0], b=pair[1])
    return lateen


class Fed:
    """A run that reads a clip from its standard input as the test gives it, so that it cannot end early."""

    def __init__(self, arguments, log="log"):
        self.log = Path(log)
        with self.log.open("w") as errors:
            command = [LATEEN, "run", "-i", "-", *shlex.split(arguments)]
            self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=errors)
        self.give([HEADER])

    def give(self, parts):
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.write(b"".join(parts))
            self.process.stdin.flush()

    def finish(self, parts=(), status=0):
        self.process.communicate(b"".join(parts), timeout=200)
        assert self.process.returncode == status, self.log.read_text()

    def __enter__(self):
        return self

    def __exit__(self, *fault):
        self.process.kill()
        self.process.wait()


@contextlib.contextmanager
def frozen(server):
    """Stops the server's first worker as soon as it has one, so that it holds its frames."""
    worker = os.pidfd_open(wait_for(server.workers, "a worker")[0])
    signal.pidfd_send_signal(worker, signal.SIGSTOP)
    try:
        yield
    finally:
        with contextlib.suppress(ProcessLookupError):
            signal.pidfd_send_signal(worker, signal.SIGKILL)
        os.close(worker)


def test_three_servers_one_slowed_and_one_killed_give_the_local_bytes(farm, pair, tmp_path):
    write_clocked()
    write_clip("in.y4m", 240)
    farm.run("a.flow -i in.y4m -o here.y4m")
    clip = frames(240)
    with Server(tmp_path / "doomed") as doomed, Relay(pair[1], rate=12000) as slow:
        save(farm, slow=slow, doomed=doomed)
        with Fed("a.flow -o there.y4m --server slow --server a --server doomed --stats stats.json") as run:
            run.give(clip[:80])
            with frozen(doomed):
                run.give(clip[80:160])
                doomed.stop()
            run.finish(clip[160:])
    assert same("here.y4m", "there.y4m")
    done = shares()
    assert list(done) == ["slow", "a", "doomed"] and sum(done.values()) == 240
    assert done["slow"] < done["a"] and done["doomed"] <= 160


@pytest.mark.parametrize("unit", ["invert", pytest.param("trails", marks=pytest.mark.slow)])
def test_a_stalled_server_is_passed_over(farm, tmp_path, unit):
    write_clip("in.y4m", 12)
    farm.run(f"-e {unit} -i in.y4m -o here.y4m")
    clip = frames(12)
    with Server(tmp_path / "stalled", "--frame-timeout", "1000") as stalled:
        save(farm, stalled=stalled)
        with Fed(f"-e {unit} -o there.y4m --server stalled --server a --stats stats.json") as run:
            run.give(clip[:4])
            with frozen(stalled):
                run.finish(clip[4:])
    assert same("here.y4m", "there.y4m")
    assert sum(shares().values()) == 12 and shares()["a"] > 0


def test_feedback_is_drawn_again_when_its_server_dies(farm, tmp_path):
    write_clip("in.y4m", 12)
    farm.run("-e trails -i in.y4m -o here.y4m")
    clip = frames(12)
    with Server(tmp_path / "doomed") as doomed, Relay(doomed) as relay:
        save(farm, doomed=relay)
        with Fed("-e trails -o there.y4m --server doomed --server a") as run:
            run.give(clip[:6])
            # On a machine that is very busy, the other may have taken over already.
            wait_for(lambda: relay.down > 3 * len(clip[0]) or "server a" in run.log.read_text(), "some frames")
            doomed.stop()
            run.finish(clip[6:])
    assert same("here.y4m", "there.y4m")


def test_a_run_fails_when_every_server_has_died(lateen, tmp_path):
    clip = frames(8)
    with Server(tmp_path / "a") as a, Server(tmp_path / "b") as b:
        with Fed(f"-e invert -o there.y4m --server {a.url} --server {b.url}") as run:
            run.give(clip[:4])
            wait_for(lambda: a.workers() or b.workers(), "a worker")
            a.stop()
            b.stop()
            run.finish(clip[4:], status=1)
    assert "every server has failed" in run.log.read_text() and a.token not in run.log.read_text()
    assert not list(Path().glob("*there*"))


@pytest.mark.slow
def test_a_frame_that_never_ends_has_three_tries(lateen, tmp_path):
    spin = "for (int i = 0; i < 60000; i++) gl_FragColor = sin(gl_FragColor * 3.0 + gl_FragCoord);"
    write_shader("spin.fs", spin, images=())
    with Server(tmp_path / "a", "--frame-timeout", "0.2") as a:
        call = f"run spin.fs --size 2000x2000 -o out.ppm --server {a.url} --server {a.url}"
        lateen.refuse(call, "longer than the limit", "three tries")


def test_an_interrupt_ends_the_workers_and_leaves_nothing(farm, pair):
    with Fed("-e invert -o there.y4m --server a --server b") as run:
        run.give(frames(8))
        wait_for(lambda: "CPU" in run.log.read_text(), "a worker")
        run.process.send_signal(signal.SIGINT)
        assert run.process.wait(200) == 1
    wait_for(lambda: not pair[0].workers() and not pair[1].workers(), "the workers to end")
    assert not list(Path().glob("*there*"))


def test_a_server_that_does_not_answer_is_left_out(farm, pair, tmp_path):
    with Server(tmp_path / "gone") as gone:
        pass
    servers = f"--server {gone.url} --server {pair[0].url}"
    done = farm.run(f"-e checker --size 8x8 -o out.ppm {servers} --stats stats.json")
    assert list(shares().values()) == [0, 1]
    assert str(gone.port) in done.stderr and "draws on its CPU" in done.stderr
    assert not any(s.token in done.stderr + Path("stats.json").read_text() for s in (gone, pair[0]))
    assert "llvmpipe" in json.loads(Path("stats.json").read_text())["renderer"]


def test_feedback_is_kept_whole_or_given_a_preroll(farm):
    write_clip("in.y4m", 24)
    write_chain(node("old", "delay"), node("older", "delay"), node("mixed", "mix", inputs={"layer": "in"}))
    call = "a.flow -i in.y4m"
    farm.run(f"{call} -o here.y4m")
    said = farm.run(f"{call} -o whole.y4m --server a --server b").stderr
    assert "kept whole" in said and "--preroll 2 would" in said
    assert "preroll of 2 frames" in farm.run(f"{call} -o split.y4m --server a --server b --preroll 5").stderr
    assert "forgets" in farm.run(f"{call} -o short.y4m --server a --server b --preroll 1").stderr
    assert same("here.y4m", "whole.y4m") and same("here.y4m", "split.y4m") and not same("here.y4m", "short.y4m")


def test_a_batch_is_shared_out_by_clips(farm):
    write_clocked()
    for number in range(4):
        write_clip(f"clips/{number}.y4m", 3 + number)
    farm.run("a.flow -i clips -o 'here/{name}.y4m'")
    farm.run("a.flow -i clips -o 'there/{name}.y4m' --server a --server local --stats stats.json")
    assert all(same(f"here/{number}.y4m", f"there/{number}.y4m") for number in range(4))
    assert list(shares()) == ["a", "local"] and sum(shares().values()) == 18


@pytest.mark.parametrize("precision", ["auto", "byte"])
def test_two_stages_equal_the_local_run(farm, precision):
    write_clip("in.y4m", 8)
    write_shader("wild.fs", "gl_FragColor = IMG_THIS_PIXEL(inputImage) * k - 0.7;", k=1)
    write_shader("tame.fs", "gl_FragColor = IMG_NORM_PIXEL(inputImage, isf_FragNormCoord * 0.83) / 3.0 + 0.3;")
    keys = {"k": [{"time": 0, "value": 2}, {"time": 1, "value": 4}]}
    first = node("wild", "./wild.fs", keys={"server": "a", "keys": keys})
    write_chain(first, node("tame", "./tame.fs", keys={"server": "b"}), precision=precision)
    without_places("a.flow", "plain.flow")
    farm.run("plain.flow -i in.y4m -o here.y4m")
    farm.run("a.flow -i in.y4m -o there.y4m --stats stats.json")
    assert same("here.y4m", "there.y4m") and shares() == {"a": 8, "b": 8}


def test_a_later_stage_knows_the_padding_of_a_block_that_was_widened(farm):
    np.save("a.npy", np.ones((7, 2), np.float32))
    np.save("b.npy", np.ones((2, 3), np.float32))
    write_flow(
        "a.flow",
        node("a", "file-source", path="a.npy", block=4),
        node("b", "file-source", path="b.npy"),
        node("product", "matrix-multiply", "a", {"b": "b"}, keys={"server": "a"}),
        node("total", "frame-sum", "product", keys={"server": "b"}),
        node("out", "file-sink", "total", path="out.npy"),
    )
    farm.run("a.flow")
    assert np.load("out.npy").ravel().tolist() == [24, 18]


def test_stages_carry_branches_feedback_and_several_sinks(farm):
    write_clip("in.y4m", 6)
    outputs = {"X_OUTPUTS": [{"NAME": "mask", "CHANNELS": 1}]}
    two = "gl_FragColor = IMG_THIS_PIXEL(inputImage); mask = gl_FragColor.gggg * 9.0;"
    write_shader("two.fs", two, header=outputs)
    add = "gl_FragColor = IMG_THIS_PIXEL(inputImage) * 0.5 + IMG_THIS_PIXEL(other) * 0.25;"
    write_shader("add.fs", add, images=("inputImage", "other"))
    write_flow(
        "a.flow",
        node("in", "file-source", path="in.y4m"),
        node("two", "./two.fs", "in"),
        node("echo", "./add.fs", "two.mask", {"other": "before"}, keys={"needs": {"tags": ["lab"]}}),
        node("before", "delay", "echo"),
        node("join", "./add.fs", "echo", {"other": "two"}),
        node("last", "./add.fs", "join", {"other": "in"}),
        node("video", "file-sink", "last"),
        node("numbers", "file-sink", "echo"),
        node("copy", "file-sink", "in"),
    )
    without_places("a.flow", "plain.flow")
    sinks = "-o video={0}.y4m -o numbers={0}.npy -o copy={0}-copy.y4m"
    farm.run(f"plain.flow {sinks.format('here')}")
    farm.run(f"a.flow {sinks.format('there')} --server b --server a")
    assert same("here.y4m", "there.y4m") and same("here-copy.y4m", "there-copy.y4m")
    assert np.array_equal(np.load("here.npy"), np.load("there.npy")) and np.load("there.npy").max() > 2


def test_plan_gives_the_assignment_and_its_reasons(farm):
    write_flow("sub.flow", node("i", "input"), node("soft", "gaussian-blur", "i"), node("o", "output", "soft"),
               needs={"memory": "2G"})
    write_chain(node("dark", "invert"), node("part", "./sub.flow", keys={"needs": {"tags": ["lab"]}}))
    first, second = farm.call("plan a.flow --server a --server b").stdout.decode().split("stage 2: ")
    assert "stage 1: dark\n" in first and "a runs it" in first and "b runs it" in first
    assert second.startswith("part/soft, out\n") and "a runs it" in second
    assert "b lacks 2G of memory (it lends 1G), the tag lab" in second


def test_when_nothing_fits_the_error_says_what_each_server_lacks(farm):
    write_clip("in.y4m", 1)
    write_chain(node("dark", "invert"), needs={"gpu": True, "gl": "9.9", "tags": ["barn"]})
    said = farm.refuse("run a.flow -i in.y4m -o out.y4m --server a --server b", "no server can run").stderr
    a, b = said.splitlines()[-2:]
    assert a.startswith("  a lacks a GPU") and "GL 9.9 (it has 4." in a and a.endswith("the tag barn")
    assert b.startswith("  b lacks a GPU") and "tag" not in b
    farm.refuse("run a.flow -i in.y4m -o out.y4m", "local lacks a GPU")
    huge = "run -e 'checker ! gaussian-blur' --size 12000x12000 -o out.ppm --server b"
    farm.refuse(huge, "b lacks", "of memory (it lends 1G)")
    wide = "--size 60000x2 -o out.ppm --server b"
    farm.refuse(f"run -e 'checker ! flip' {wide}", "textures of 60000 pixels a side")
    farm.run(f"-e 'checker ! sobel' {wide}")


def test_a_cycle_is_not_cut(farm):
    mixed = node("mixed", "blend", inputs={"layer": "before"}, keys={"server": "a"})
    write_chain(mixed, node("before", "delay", keys={"server": "b"}))
    farm.refuse("plan a.flow", "'a'", "'b'", "one cycle")


@pytest.mark.parametrize(
    "keys, words",
    [
        ({"needs": {"memory": "lots"}}, '"4G", not lots'),
        ({"needs": {"gl": 4}}, 'a version such as "4.3"'),
        ({"needs": {"tags": ["a b"]}}, "a tag must be"),
        ({"needs": {"cuda": True}}, "unknown key 'cuda'"),
        ({"needs": ["gpu"]}, "must be an object"),
        ({"server": "lateen://secret@127.0.0.1:1/f"}, "not an address"),
        ({"server": "nowhere"}, "nowhere"),
    ],
)
def test_bad_demands_are_refused_at_their_node(lateen, keys, words):
    write_chain(node("dark", "invert", keys=keys))
    assert "secret" not in lateen.refuse("plan a.flow", "a.flow:3: node 'dark'", words).stderr


def test_work_that_does_not_fit_yet_waits_with_its_place_in_line(lateen, tmp_path):
    write_chain(node("dark", "invert"), needs={"memory": "600M"})
    clip = frames(4)
    with Server(tmp_path / "small", "--memory", "1G") as server, contextlib.ExitStack() as stack:
        runs = []
        for place, words in enumerate(("CPU", "number 1 in line", "number 2 in line")):
            run = stack.enter_context(Fed(f"a.flow -o {place}.y4m --server {server.url}", f"log{place}"))
            run.give(clip)
            runs.append(run)
            wait_for(lambda: words in run.log.read_text(), words)
        assert len(server.workers()) == 1
        for run in runs:
            run.finish()
    assert same("0.y4m", "1.y4m") and same("0.y4m", "2.y4m")


def write_sums(**places):
    """A sum and a fold that is not commutative, of values whose rounding shows their order."""
    np.save("in.npy", (np.random.default_rng(3).normal(size=(77, 6, 8)) ** 5).astype(np.float32))
    write_shader("map.fs", "gl_FragColor = IMG_THIS_PIXEL(inputImage) * (1.0 + TIME);")
    later = "gl_FragColor = IMG_THIS_PIXEL(inputImage) * 0.75 + IMG_THIS_PIXEL(later);"
    write_shader("op.fs", later, images=("inputImage", "later"))
    keys = {name: {"server": server} for name, server in places.items()}
    write_flow(
        "a.flow",
        node("in", "file-source", path="in.npy", stream=True),
        node("map", "./map.fs", "in", keys=keys.get("map")),
        node("mean", "reduce", "map", op="mean"),
        node("fold", "reduce", "map", op="./op.fs"),
        node("after", "invert", "mean", keys=keys.get("after")),
        *(node(f"{name}-out", "file-sink", name) for name in ("map", "after", "fold")),
    )


def run_sums(lateen, flow, tag, options=""):
    lateen.run(f"{flow} -o map-out={tag}0.npy -o after-out={tag}1.npy -o fold-out={tag}2.npy {options}")
    return [Path(f"{tag}{number}.npy").read_bytes() for number in range(3)]


def test_a_reduce_over_several_servers_has_the_local_bits(farm):
    write_sums()
    here = run_sums(farm, "a.flow", "here", "--frames 3:")
    assert here == run_sums(farm, "a.flow", "there", "--frames 3: --server a --server b --stats stats.json")
    assert sum(shares().values()) == 74
    assert np.allclose(np.load("there1.npy")[..., 0], 1 - np.load("there0.npy")[..., 0].mean(0), atol=1e-3)


def test_the_map_the_reduce_and_what_follows_may_be_stages(farm):
    write_sums(map="a", after="b")
    without_places("a.flow", "plain.flow")
    assert run_sums(farm, "plain.flow", "here") == run_sums(farm, "a.flow", "there", "--server a --server b")


def test_a_reduce_counts_a_dead_servers_frames_once(farm, tmp_path):
    write_chain(node("total", "reduce", op="sum"))
    write_clip("in.y4m", 60)
    farm.run("a.flow -i in.y4m -o here.npy")
    clip = frames(60)
    with Server(tmp_path / "doomed") as doomed:
        with Fed(f"a.flow -o there.npy --server {doomed.url} --server a") as run:
            run.give(clip[:31])
            wait_for(lambda: f"{doomed.port} has no GPU" in run.log.read_text(), "its worker")
            doomed.stop()
            run.finish(clip[31:])
    assert same("here.npy", "there.npy")


def test_a_repeat_stays_in_one_stage(farm):
    write_clip("in.y4m", 3)
    lab = {"needs": {"tags": ["lab"]}}
    inner = node("soft", "sobel", "i"), node("dark", "invert", "soft", keys=lab)
    write_flow("sub.flow", node("i", "input"), *inner, node("o", "output", "dark"))
    write_chain(node("loop", "./sub.flow", keys={"repeat": {"count": 3}}), node("last", "vignette"))
    plan = farm.call("plan a.flow --server a --server b").stdout.decode()
    assert "stage 1: loop/soft, loop/dark\n" in plan and "stage 2: last, out\n" in plan
    farm.run("a.flow -i in.y4m -o there.y4m --server a --server b")
    without_places("sub.flow", "sub.flow")
    farm.run("a.flow -i in.y4m -o here.y4m")
    assert same("here.y4m", "there.y4m")


def test_integers_and_a_short_last_block_cross_a_cut(farm):
    numbers = np.arange(20, dtype=np.int32) + (1 << 30)
    np.save("in.npy", numbers)
    port = {"NAME": "x", "TYPE": "image", "X_FORMAT": "int"}
    whole = {"NAME": "whole", "FORMAT": "int", "CHANNELS": 1}
    write_shader("first.fs", "whole = X_AT(x, X_INDEX) + 1;", header={"INPUTS": [port], "X_OUTPUTS": [whole]})
    header = {"INPUTS": [port], "X_OUTPUTS": [{"NAME": "out", "FORMAT": "int", "CHANNELS": "x"}]}
    write_shader("second.fs", "gl_FragColor = X_AT(x, X_INDEX) + X_LENGTH(x);", header=header)
    second = node("second", "./second.fs", "first.whole", keys={"server": "b"})
    write_chain(node("first", "./first.fs", keys={"server": "a"}), second)
    farm.run("a.flow -i in.npy --set in.block=8 -o out.npy")
    assert np.array_equal(np.load("out.npy"), numbers + 1 + np.repeat([8, 4], [16, 4]))
