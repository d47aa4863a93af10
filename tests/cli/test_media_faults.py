"""Damaged inputs, outputs that cannot be written, and awkward names."""

import os
import re
import resource
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from footage import X264, counting, counts, ffmpeg, noise, probe, read_clip, tiles, tone, write_clip
from support import node, write_flow

CLIPS = {
    "in.mp4": f"{tone(0)} {X264} -movflags +faststart",
    "fragments.mp4": f"{X264} -g 10 -movflags +frag_keyframe+empty_moov",
    "in.mkv": X264,
    "unsized.mkv": f"{X264} -live 1",
    "in.avi": "-c:v mjpeg -strict -1",
    "in.flv": X264,
    "in.ts": X264,
    "in.gif": "",
    "in.y4m": "",
}


def cut_clip(name, inside):
    """A clip of 50 frames that ends at the start of the 36th packet of video, or inside it."""
    write_clip(name, counting(50), CLIPS[name], layout="gray" if name == "in.gif" else "yuv420p", levels="pc")
    packet = probe(name, "-select_streams v -show_entries packet=pos,size")["packets"][35]
    os.truncate(name, int(packet["pos"]) + inside * (int(packet["size"]) // 2 + 4))


@pytest.mark.parametrize(
    "name, inside", [(name, True) for name in CLIPS] + [(f"in.{kind}", False) for kind in ("mp4", "mkv", "avi")]
)
def test_a_cut_clip_is_refused_or_salvaged(lateen, name, inside):
    cut_clip(name, inside)
    lateen.refuse(f"run -i {name} -o out.mkv", name, "cut short", "--salvage")
    assert lateen.run(f"-i {name} -o out.mkv --salvage").stderr.count("cut short") == 1
    got = counts(read_clip("out.mkv"))
    assert got[:30] == list(range(30)) and len(got) <= 36


@pytest.mark.parametrize("name", ["in.y4m", "in.mkv", "in.mp4"])
def test_a_pipe_that_is_cut(lateen, name):
    cut_clip(name, True)
    lateen.refuse("run -i - -o out.mkv", "standard input", "cut short", feed=Path(name).read_bytes())


def test_a_cut_array_is_refused_or_salvaged(lateen):
    np.save("in.npy", noise(5, 4, 4, 3))
    os.truncate("in.npy", Path("in.npy").stat().st_size - 50)
    lateen.refuse("run -i in.npy -o out.npy", "in.npy", "cut short")
    lateen.run("-i in.npy -o out.npy --salvage")
    assert np.array_equal(np.load("out.npy"), noise(5, 4, 4, 3)[:3])


def test_an_mp4_without_its_index(lateen):
    write_clip("in.mp4", counting(50))
    os.truncate("in.mp4", Path("in.mp4").read_bytes().index(b"moov") - 20)
    lateen.refuse("run -i in.mp4 -o out.mp4", "in.mp4", "cut short")


@pytest.mark.parametrize("share", [0.3, 0.9])
@pytest.mark.parametrize("kind", ["png", "jpg", "webp", "tif", "bmp", "gif", "exr", "ppm"])
def test_a_cut_picture_is_refused(lateen, kind, share):
    Image.fromarray(noise(64, 64, 3)).save("whole.png")
    ffmpeg(f"-i whole.png in.{kind}")
    os.truncate(f"in.{kind}", int(Path(f"in.{kind}").stat().st_size * share))
    lateen.refuse(f"run -i in.{kind} -o out.npy", f"in.{kind}")


@pytest.mark.parametrize("codec", ["libx264", "mpeg2video", "mpeg4", "mjpeg"])
def test_concealed_damage_is_counted(lateen, codec):
    ffmpeg(f"-f lavfi -i testsrc2=s=160x128:d=1.2 -c:v {codec} -g 1 in.mov")
    data = bytearray(Path("in.mov").read_bytes())
    for packet in probe("in.mov", "-show_entries packet=pos,size")["packets"][5::10]:
        end, half = int(packet["pos"]) + int(packet["size"]), int(packet["size"]) // 2
        junk = b"\xff\0" if codec == "mjpeg" else b"\0"
        data[end - half : end - 8] = (junk * half)[: half - 8]
    Path("in.mov").write_bytes(data)
    warning = lateen.run("-i in.mov -o out.y4m").stderr
    assert re.search(r"in\.mov: .* damage in 3 frames", warning) and warning.count("\n") == 1
    assert len(read_clip("out.y4m")) == 30


def test_inputs_that_are_no_pictures(lateen):
    Path("notes.mp4").write_text("Remember to copy the clip from the card.\n" * 50)
    ffmpeg(f"{tone(0)} song.wav song.flac")
    lateen.refuse("run -i missing.mp4 -o out.mp4", "missing.mp4", "No such file")
    lateen.refuse("run -i notes.mp4 -o out.mp4", "notes.mp4", "not a video")
    lateen.refuse("run -i song.wav -o out.mp4", "out.mp4", "is sound, with no video")
    lateen.refuse("run -i song.flac -o out.mp4", "song.flac", "no video")
    lateen.refuse("run -i f%04d.png -o out.mp4", "f0001.png")


def test_a_playlist_cannot_have_other_files_read(lateen):
    write_clip("private.mkv", counting(3))
    Path("in.mp4").write_text("ffconcat version 1.0\nfile private.mkv\n")
    lateen.refuse("run -i in.mp4 -o out.mp4", "in.mp4")


@pytest.mark.parametrize("name", ["out.mp4", "out.mkv", "out.y4m", "out.npy", "f%d.png"])
def test_a_disk_that_fills_leaves_the_earlier_output(lateen, name):
    write_clip("in.y4m", noise(20, 64, 64, 3), "")
    Path(name.replace("%d", "0")).write_text("earlier")
    done = subprocess.run(
        [lateen.program, "run", "-i", "in.y4m", "-o", name],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000)),
        env={**os.environ, "MESA_SHADER_CACHE_DISABLE": "true"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and name.replace("%d", "0") + ": cannot write" in done.stderr
    assert [path.read_text() for path in Path().iterdir() if path.name != "in.y4m"] == ["earlier"]


@pytest.mark.parametrize("name", ["out.mp4", "out.y4m", "out.png"])
def test_a_full_device(lateen, name):
    Image.fromarray(tiles()).save("in.png")
    os.symlink("/dev/full", name)
    lateen.refuse(f"run -i in.png -o {name}", name, "No space left")


def test_a_closed_pipe(lateen):
    write_clip("in.y4m", counting(5), "")
    reader, writer = os.pipe()
    os.close(reader)
    command = [lateen.program, "run", "-i", "in.y4m", "-o", "-"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.returncode == 1 and b"closed the pipe" in done.stderr


@pytest.mark.parametrize(
    "sink, words",
    [
        ("nowhere/out.mp4", ["nowhere", "does not exist"]),
        ("nowhere/f%d.png", ["nowhere", "does not exist"]),
        ("/proc/out.mp4", ["/proc"]),
        ("out.xyz", ["out.xyz", ".mp4"]),
        ("out.webm --set out.codec=h264", ["WebM", "vp9"]),
        ("out.y4m --set out.codec=hevc", ["codec"]),
        ("out.mp4 --set out.depth=16", ["H.264", "depth=10"]),
        ("out.mp4 --set out.channels=4", ["alpha"]),
        ("f%d.jpg --set out.depth=16", ["JPEG", "depth=8"]),
    ],
)
def test_a_sink_is_refused_before_the_first_frame(lateen, sink, words):
    # Reading a frame of this would be another error.
    lateen.refuse(f"run -i - -o {sink}", *words, feed=b"YUV4MPEG2 W64 H64 F25:1\nno frame\n")


def test_one_failed_sink_leaves_no_output_of_the_others(lateen):
    write_clip("in.mp4", counting(5))
    sinks = [node("a", "file-sink", "clip", path="a.mp4"), node("b", "file-sink", "clip", path="/dev/full")]
    write_flow("two.flow", node("clip", "file-source", path="in.mp4"), *sinks)
    lateen.refuse("run two.flow", "/dev/full")


def test_no_input_is_replaced_under_any_name(lateen):
    write_clip("in.mp4", counting(3))
    ffmpeg("-i in.mp4 f%d.png")
    os.symlink("in.mp4", "link.mp4")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for arguments in ("in.mp4 -o link.mp4", "f%d.png -o ./f%d.png", "f%d.png --frames 0:1 -o f2.png"):
        lateen.refuse(f"run -i {arguments}", "would replace the input")
    assert before == {path: path.read_bytes() for path in Path().iterdir()}


def test_an_earlier_output_keeps_its_link_and_mode(lateen):
    write_clip("in.mp4", counting(3))
    Path("real.mp4").touch(0o600)
    os.symlink("real.mp4", "link.mp4")
    lateen.run("-i in.mp4 -o link.mp4")
    assert Path("link.mp4").is_symlink() and Path("real.mp4").stat().st_mode & 0o777 == 0o600
    assert len(read_clip("real.mp4")) == 3


@pytest.mark.parametrize("name", ["my clip é", "http:take1", "concat:a|b", "50%_off 100%s", "x" * 245])
def test_names_are_plain(lateen, name):
    write_clip("plain.mp4", counting(3), f"{tone(0, 0.1)} {X264}")
    shutil.copy("plain.mp4", f"{name}.mp4")
    lateen.run(f"-i '{name}.mp4' -o '{name}-2.mp4'")
    os.rename(f"{name}-2.mp4", "out.mp4")
    assert counts(read_clip("out.mp4")) == [0, 1, 2] and len(probe("out.mp4")["streams"]) == 2
