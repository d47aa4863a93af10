"""The command line itself: words, reports, progress and interrupts."""

import json
import os
import pty
import re
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from support import node, write, write_flow, write_shader


@pytest.mark.parametrize("command", ["", "run", "check", "plan", "units", "devices"])
def test_help_shows_examples(lateen, command):
    assert re.search(rf"Examples:\n  lateen {command}", lateen.call(f"{command} --help").stdout.decode())


@pytest.mark.parametrize(
    "call, cause",
    [
        ("", "Usage"),
        ("rnu", "did you mean 'run'?"),
        ("run", "give a flow"),
        ("run --colour", "--colour"),
        ("run a.flow b.flow", "'b.flow' is one word too many"),
        ("run -e 'invert !'", "empty link"),
        ("run -e 'gaussian-blur 4'", "PARAM=VALUE"),
        ("run -e invert --frames 5", "FIRST:END"),
        ("run -e invert --frames 5:5", "FIRST:END"),
        ("run -e invert --size 640", "WxH"),
        ("run -e invert --rate fast", "--rate"),
        ("run -e invert --precision half", "auto, float or byte"),
        ("run -e invert --set sigma=4.5", "NODE.PARAM=VALUE"),
        ("run -e invert -o a.png -o b.png", "twice"),
        ("run -e invert --jobs 0", "--jobs"),
        ("check", "give the shaders"),
    ],
)
def test_wrong_calls_exit_2(lateen, call, cause):
    lateen.refuse(call, cause, status=2)


def test_bad_names_and_values_exit_1(lateen):
    lateen.refuse("run -e 'test-card ! sobl' -o a.png", "did you mean 'sobel'?")
    lateen.refuse("run -e 'gaussian-blur sigma=1,5' -o a.png", "'sigma' must be a number, not \"1,5\"")
    lateen.refuse("run -e sobel --set sobl.gain=2 -o a.png", "no node 'sobl'; did you mean 'sobel'?")
    lateen.refuse("run -e test-card", "node 'out'", "-o")
    lateen.refuse("run -e test-card -o a.png --device 63", "no device '63'")
    lateen.refuse("run -e test-card -o a.png --stats a.png", "--stats needs another")
    lateen.refuse("units blnd", "did you mean 'blend'?")


def test_values_of_every_type(lateen):
    inputs = [
        {"NAME": "on", "TYPE": "bool"},
        {"NAME": "pick", "TYPE": "long", "VALUES": [3, 7], "LABELS": ["low", "high"], "DEFAULT": 3},
        {"NAME": "at", "TYPE": "point2D"},
        {"NAME": "tint", "TYPE": "color"},
    ]
    body = "gl_FragColor = gl_FragCoord.x < 1.0 ? vec4(on, pick, at) : tint;"
    write_shader("my fx.fs", body, header={"INPUTS": inputs})
    chain = "\"'my fx.fs' on=true pick=high at=1.5,-2 'tint=#ff003380'\""
    lateen.run(f"-e {chain} --size 2x1 -o a.npy")
    np.testing.assert_allclose(np.load("a.npy")[0], [[1, 7, 1.5, -2], [1, 0, 0.2, 128 / 255]], atol=1e-6)
    lateen.run("'my fx.fs' --set my-fx.pick=7 --set 'my-fx.tint=[0.5, 2, 0]' --size 2x1 -o a.npy")
    assert np.load("a.npy")[0].tolist() == [[0, 7, 0, 0], [0.5, 2, 0, 1]]


def test_chain_nodes_are_numbered_and_node_prefixes_are_optional(lateen):
    np.save("k=1.npy", np.float32([[1]]))
    write_shader("mul.fs", "gl_FragColor = k * IMG_THIS_PIXEL(inputImage);", k=1)
    lateen.run("-e 'mul.fs k=2 ! mul.fs ! mul.fs' --set mul-2.k=3 --set mul-3.k=5 -i k=1.npy -o out=a.npy")
    assert np.load("a.npy")[0, 0, 0] == 30
    write_flow("two.flow", node("a", "file-source"), node("b", "file-source"), node("out", "file-sink", "b"))
    lateen.refuse("run two.flow -i k=1.npy -o b.npy", "say which", "'a', 'b'", status=2)
    lateen.run("two.flow -i b=k=1.npy -o b.npy")
    assert np.load("b.npy").tolist() == [[1]]


def test_a_file_stands_in_for_a_generator(lateen):
    np.save("in.npy", np.float32([[0.25]]))
    ends = [node("negative", "invert", "a"), node("out", "file-sink", "negative", channels=1)]
    write_flow("one.flow", node("a", "solid", color=[1, 1, 1, 1]), *ends)
    write_flow("two.flow", node("a", "camera"), node("b", "test-card"), *ends)
    lateen.refuse("run two.flow -i in.npy -o out.npy", "name the generator", status=2)
    lateen.refuse("run one.flow -i negative=in.npy -o out.npy", "-i negative=in.npy", status=2)
    for call in ("one.flow -i in.npy", "two.flow -i a=in.npy"):
        lateen.run(f"{call} -o out.npy")
        assert np.load("out.npy").tolist() == [[0.75]]


def test_a_decimal_comma_changes_nothing(lateen, german):
    call = "-e 'test-card ! gaussian-blur sigma=1.5' --size 32x18 --rate 12.5 --frames 1:3 -o -"
    clip = lateen.run(f"{call} --stats s.json", **german).stdout
    assert clip == lateen.run(call).stdout and b" F25:2 " in clip
    assert json.loads(Path("s.json").read_text())["seconds"] > 0


def test_check_goes_on_after_a_failure(lateen):
    write_shader("good.fs", "gl_FragColor = vec4(1.0);")
    write_shader("typo.fs", "gl_FragColor = vec4(1.0);\ngl_FragColor.r = mistyped;")
    write_flow("unused.flow", node("good", "./good.fs"), node("spare", "./typo.fs", "good"))
    done = lateen.call("check --json typo.fs gone.fs unused.flow good.fs", status=1)
    typo, gone, unused, good = map(json.loads, done.stdout.splitlines())
    assert good == {"path": "good.fs", "ok": True, "errors": []}
    assert (typo["ok"], typo["errors"][0]["line"]) == (False, 4) and "mistyped" in typo["errors"][0]["message"]
    assert "gone.fs: cannot open it" in gone["errors"][0]["message"]
    assert [unused["errors"][0][key] for key in ("file", "line", "node")] == ["typo.fs", 4, "spare"]
    done = lateen.call("check typo.fs good.fs", status=1)
    assert done.stdout == b"good.fs: ok\n" and done.stderr.startswith("lateen: typo.fs:4: ")


def test_plan_tells_what_run_does_and_writes_nothing(lateen):
    lateen.run("-e test-card --size 64x48 --frames 0:2 -o in.y4m")
    call = "-e 'invert ! sobel ! invert' -i in.y4m -o out.mp4"
    plan = lateen.call(f"plan {call}").stdout.decode()
    assert os.listdir() == ["in.y4m"]
    assert "pass 1, 64x48: in + invert\n" in plan and "because it is read at other pixels" in plan
    stats = json.loads(lateen.run(f"{call} --stats -").stdout)
    assert re.search(rf"^{stats['passes']} passes a frame, \d+ textures, [\d.]+ MB$", plan, re.M)
    assert (stats["frames"], stats["backend"]) == (2, "fragment")
    assert stats["renderer"] in lateen.call("devices").stdout.decode()
    assert "in has no file" in lateen.call("plan -e invert").stdout.decode()


def test_units(lateen):
    names = {unit["name"] for unit in json.loads(lateen.call("units --json").stdout)}
    assert {"gaussian-blur", "sobel", "blend", "test-card", "file-source", "delay"} <= names
    listing = lateen.call("units").stdout.decode()
    assert all(re.search(rf"^  {name} +\S", listing, re.M) for name in names)
    page = lateen.call("units gaussian-blur").stdout.decode()
    assert re.search(r"sigma +float in pixels, from 0, up to \d+, default", page)


def test_progress_shows_only_on_a_terminal(lateen):
    call = "run -e test-card --size 32x32 --frames 0:40 -o out.y4m"
    assert lateen.call(call).stderr == ""
    ours, theirs = pty.openpty()
    with subprocess.Popen([lateen.program, *call.split()], stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        while b" frames in " not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    assert process.returncode == 0
    assert re.search(rb"\d+%  \d+/40 frames  [\d.]+ fps  \d+:\d\d left", shown) and b"40 frames in " in shown


ENDLESS = "run -e test-card --size 64x64 --frames 0:100000000 -o out.mkv"
STALLED = "run -i - -o out.y4m"


@pytest.mark.parametrize(
    "call, sign", [(ENDLESS, signal.SIGINT), (ENDLESS, signal.SIGTERM), (STALLED, signal.SIGINT)]
)
def test_an_interrupt_exits_1_and_keeps_the_earlier_output(lateen, call, sign):
    name = call.split()[-1]
    write(name, "earlier")
    command = [lateen.program, *call.split()]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdin.write(b"YUV4MPEG2 W1 H1 F25:1 Cmono\nFRAME\nA")
        run.stdin.flush()
        while len(os.listdir()) < 2 and run.poll() is None:
            time.sleep(0.01)
        run.send_signal(sign)
        assert run.wait(60) == 1 and b"interrupted" in run.stderr.read()
    assert os.listdir() == [name] and Path(name).read_text() == "earlier"


def test_reading_waits_for_a_stalled_output(lateen):
    """With its output unread, a run must stop taking input after a few frames."""
    frame = b"FRAME\n" + bytes(1 << 20)
    command = [lateen.program, "run", "-e", "invert", "-i", "-", "-o", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as run:
        run.stdin.write(b"YUV4MPEG2 W1024 H1024 F25:1 Cmono\n" + frame)
        run.stdout.read(1)
        os.set_blocking(run.stdin.fileno(), False)
        taken = idle = 0
        while idle < 50 and taken < 20 * len(frame):
            count = run.stdin.write(frame[taken % len(frame) :])
            taken, idle = (taken + count, 0) if count else (taken, idle + 1)
            time.sleep(0 if count else 0.02)
        run.kill()
    assert len(frame) <= taken < 6 * len(frame)
