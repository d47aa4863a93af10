"""A render in pieces equals the whole one. The pieces are made by the scripts for Slurm, which a
stand-in for sbatch runs on the spot; test_slurm.py has the real thing."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from footage import X264, all_but_coding, counting, counts, ffmpeg, mostly_slow, noise, read_clip, samples
from footage import NO_DEVICE, STAND_IN, probe, tone, write_clip
from submitting import listed
from support import node, write, write_flow, write_shader

# It notes each task in `ran`, and leaves out those in $SKIP.
SBATCH = """#!/bin/bash
script=$(cat)
for word; do
  case $word in
  --chdir=*) cd "${word#*=}" ;;
  --array=*) array=${word#*=} ;;
  esac
done
task() {
  [[ " $SKIP " == *" $1 "* ]] && return
  echo "$1" >>"$RAN"
  SLURM_ARRAY_TASK_ID=$1 sh -c "$script" >"$2.log" 2>&1
}
for range in ${array//,/ }; do
  for n in $(seq "${range%-*}" "${range#*-}"); do task "$n" "chunk-$n"; done
done
[[ $array ]] || task join join
echo $$
"""


class Spot:
    def __init__(self, lateen, ran):
        self.lateen = lateen
        self.log = ran

    def submit(self, arguments, chunks=3, **options):
        self.log.write_text("")
        return self.lateen.call(f"submit --slurm --wait --chunks {chunks} {arguments}", **options)

    def both(self, arguments, name, chunks=3):
        """Render to a/NAME whole, and to b/NAME in pieces, with the same warnings."""
        for folder in "ab":
            Path(folder).mkdir(exist_ok=True)
        whole = self.lateen.run(f"{arguments} -o a/{name}").stderr
        split = self.submit(f"{arguments} -o b/{name}", chunks).stderr
        assert split.replace(f"{Path.cwd()}/b/", "a/") == whole
        assert sorted(os.listdir("a")) == sorted(os.listdir("b"))

    def ran(self):
        return self.log.read_text().split()


@pytest.fixture
def spot(lateen, tmp_path, monkeypatch):
    for name, text in (("sbatch", SBATCH), ("squeue", "#!/bin/sh\n"), ("scontrol", "#!/bin/sh\n")):
        write(tmp_path / "bin" / name, text)
        (tmp_path / "bin" / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("RAN", str(tmp_path / "ran"))
    return Spot(lateen, tmp_path / "ran")


def assert_same_but_for_coding(name):
    assert all_but_coding(f"b/{name}") == all_but_coding(f"a/{name}")
    complaints = subprocess.run(f"ffprobe -v error -count_frames b/{name}".split(), capture_output=True)
    assert complaints.stderr == b""


def same_bytes():
    names = os.listdir("a")
    return names and all(Path("a", name).read_bytes() == Path("b", name).read_bytes() for name in names)


def write_timed_shader():
    body = "gl_FragColor = IMG_THIS_PIXEL(inputImage) * vec4(fract(TIME), fract(float(FRAMEINDEX) / 7.), "
    write_shader("timed.fs", body + "TIMEDELTA * 9., 1);")


UNEVEN = "setpts='(N+floor(N/5)*2)/25/TB'"


@pytest.mark.parametrize(
    "name, codec",
    mostly_slow(
        [("out.mp4", codec) for codec in ("h264", "hevc", "av1")]
        + [("out.webm", "vp9"), ("out.mkv", "hevc")]
        + [(f"out.{container}", "h264") for container in ("avi", "ts", "flv")],
        8,
    ),
)
def test_lossy_video_keeps_its_times_sound_and_metadata(spot, name, codec):
    write("facts", ";FFMETADATA1\ntitle=Sails\n[CHAPTER]\nTIMEBASE=1/10\nSTART=2\nEND=9\ntitle=Wind\n")
    options = f"{tone(0.4)} -i facts -map_metadata 2 -map 0 -map 1 {X264}"
    write_clip("in.mp4", counting(28).repeat(2, 1), options, then=UNEVEN)
    spot.both(f"-i in.mp4 --set out.codec={codec}", name)
    assert spot.ran() == ["0", "1", "2", "join"]
    assert_same_but_for_coding(name)
    assert counts(read_clip(f"b/{name}")) == list(range(28))


@pytest.mark.parametrize(
    "name, more",
    mostly_slow([("out.mkv", "--set out.codec=ffv1 --frames 3:20"), ("out.mov", "--set out.codec=prores")], 2),
)
def test_video_of_key_frames_is_the_same(spot, name, more):
    write_timed_shader()
    write_clip("in.mkv", counting(23), f"{tone(0.4)} {X264}", rate="30000/1001", then=UNEVEN)
    spot.both(f"timed.fs -i in.mkv {more}", name)
    assert_same_but_for_coding(name)
    assert samples(f"a/{name}") == samples(f"b/{name}")


@pytest.mark.parametrize("name", ["out.y4m", "out.npy", "f%03d.png", "out.gif"])
def test_lossless_files_are_the_same_bytes(spot, name):
    write_timed_shader()
    write_clip("in.mp4", noise(11, 18, 34, 3), then=UNEVEN)
    spot.both("timed.fs -i in.mp4 --frames 2:", name)
    assert same_bytes()


@pytest.mark.slow
def test_alpha_outlasts_the_join(spot):
    frames = np.concatenate([counting(6), counting(6)[..., :1]], axis=3)
    write_clip("in.mkv", frames, "-c:v ffv1", layout="yuva420p")
    spot.both("-i in.mkv", "out.webm", chunks=2)
    assert abs(read_clip("b/out.webm", "-c:v libvpx-vp9") - frames)[:, 16, [16, 48]].max() <= 4


@pytest.mark.parametrize("frames", mostly_slow([3, 2], 2))
def test_pieces_of_one_frame(spot, frames):
    write_clip("in.mp4", counting(frames))
    spot.both("-i in.mp4", "out.mp4", chunks=9)
    assert len(spot.ran()) == frames + 1
    assert_same_but_for_coding("out.mp4")
    assert counts(read_clip("b/out.mp4")) == list(range(frames))


def test_an_av1_encoder_that_gets_no_frame_does_not_hang(lateen):
    write_clip("in.mp4", counting(2).repeat(2, 1))
    lateen.refuse("run -i in.mp4 --frames 9: -o out.mp4 --set out.codec=av1", "no frame 9")


def test_a_still_and_a_generator(spot):
    spot.both("-e test-card --size 32x16", "card.png")
    spot.both("-e plasma --size 32x16 --frames 5:9", "plasma.y4m", chunks=2)
    assert same_bytes()


@pytest.mark.parametrize(
    "source, options, then",
    [
        ("in.h264", X264, "null"),
        ("sound-goes-on.mkv", f"{tone(0.2, length=3)} {X264}", "null"),
        ("faster-later.ts", f"{X264} -enc_time_base 1/100", "settb=1/100,setpts='if(lt(N,12),N*4,24+N*2)'"),
    ],
)
def test_a_clip_of_unknown_length_comes_out_whole(spot, source, options, then):
    write_clip(source, counting(30), options, then=then)
    spot.both(f"-i {source} --set out.codec=ffv1", "out.mkv")
    assert len(spot.ran()) == 4
    assert_same_but_for_coding("out.mkv")
    assert counts(read_clip("b/out.mkv")) == list(range(30))


def test_a_range_past_the_end(spot):
    write_clip("in.mp4", counting(6))
    spot.both("-i in.mp4 --frames 2:50", "out.y4m", chunks=2)
    assert same_bytes()
    assert "no frame 9" in spot.submit("-i in.mp4 --frames 9: -o none.y4m", status=1).stderr


def test_every_sink_is_joined_and_the_date_is_one(spot):
    write_shader("date.fs", "gl_FragColor = DATE;", images=())
    sinks = [node(name, "file-sink", "date", path=f"{name}.npy") for name in ("one", "two")]
    write_flow("f.flow", node("date", "./date.fs"), *sinks, size=[1, 1])
    spot.submit("f.flow --frames 0:4", chunks=2, status=1, SKIP="1")
    spot.submit("f.flow --frames 0:4", chunks=2, TZ="UTC-7")
    assert spot.ran() == ["1", "join"]
    dates = np.concatenate([np.load("one.npy"), np.load("two.npy")]).reshape(8, 4)
    assert dates[0, 0] > 2000 and (dates == dates[0]).all()


def test_feedback_is_kept_whole_or_warmed_up(spot):
    write_clip("in.mp4", noise(9, 16, 16, 3))
    spot.lateen.run("-e trails -i in.mp4 -o whole.y4m")
    assert "kept whole" in spot.submit("-e trails -i in.mp4 -o one.y4m").stderr
    assert spot.ran() == ["0", "join"]
    assert "preroll of 6" in spot.submit("-e trails -i in.mp4 -o warm.y4m --preroll 6").stderr
    assert len(spot.ran()) == 4
    assert Path("one.y4m").read_bytes() == Path("warm.y4m").read_bytes() == Path("whole.y4m").read_bytes()


def test_a_delay_gets_its_preroll_by_itself(spot):
    write_clip("in.mp4", noise(9, 16, 16, 3))
    spot.lateen.run("-e 'delay ! delay' -i in.mp4 --frames 1: -o whole.y4m")
    assert "preroll of 2" in spot.submit("-e 'delay ! delay' -i in.mp4 --frames 1: -o split.y4m").stderr
    assert Path("split.y4m").read_bytes() == Path("whole.y4m").read_bytes()


def test_a_reduction_beside_a_stream_has_the_same_bits(spot):
    np.save("in.npy", np.random.default_rng(1).normal(size=(37, 5, 6)).astype(np.float32) ** 5)
    for folder in "ab":
        write_flow(
            f"{folder}/f.flow",
            node("in", "file-source", path="../in.npy", stream=True),
            node("mean", "reduce", "in", op="mean"),
            node("still", "file-sink", "mean", path="mean.npy"),
            node("all", "file-sink", "in", path="all.npy"),
        )
    spot.lateen.run("a/f.flow --frames 2:")
    spot.submit("b/f.flow --frames 2:")
    assert same_bytes()
    assert np.load("b/mean.npy") == pytest.approx(np.load("in.npy")[2:].mean(0), abs=1e-4)


def test_a_still_beside_a_clip_is_written_once(spot):
    write_clip("in.y4m", counting(5), "")
    for folder in "ab":
        write_flow(
            f"{folder}/f.flow",
            node("in", "file-source", path="../in.y4m"),
            node("board", "checker"),
            node("still", "file-sink", "board", path="board.npy"),
            node("all", "file-sink", "in", path="all.y4m"),
            size=[8, 8],
        )
    spot.lateen.run("a/f.flow")
    spot.submit("b/f.flow", chunks=2)
    assert same_bytes()


def test_a_batch_has_a_task_for_each_clip(spot):
    for count in (2, 3):
        write(f"clips/{count}%d.mp4", "")
        write_clip("clip.mp4", counting(count))
        os.replace("clip.mp4", f"clips/{count}%d.mp4")
    spot.submit("-i clips -o 'out/{name}.mp4'", status=1, SKIP="0 join")
    spot.submit("-i clips -o 'out/{name}.mp4'")
    assert spot.ran() == ["0", "join"]
    assert sorted(os.listdir("out")) == ["2%d.mp4", "3%d.mp4"]
    assert [len(read_clip(f"out/{count}%d.mp4")) for count in (2, 3)] == [2, 3]


def test_a_repeated_batch_makes_what_was_deleted(spot):
    os.mkdir("clips")
    for name in "abc":
        write_clip(f"clips/{name}.y4m", counting(2), "")
    spot.submit("-i clips -o 'out/{name}.y4m'", status=1, SKIP="0 join")
    os.remove("out/c.y4m")
    spot.submit("-i clips -o 'out/{name}.y4m'")
    assert spot.ran() == ["0", "2", "join"]
    assert sorted(os.listdir("out")) == ["a.y4m", "b.y4m", "c.y4m"]


def test_a_wait_outlasts_a_controller_that_fails_once(spot, tmp_path):
    write_clip("in.y4m", counting(2), "")
    join = f"'{spot.lateen.program}' slurm-task \"$PWD\"/.lateen-slurm-* join"
    (tmp_path / "bin/squeue").write_text(f"#!/bin/sh\nmkdir ../asked 2>&- && exit 1\n{join}\n")
    spot.submit("-i in.y4m -o out.y4m", chunks=1, SKIP="join")
    assert (tmp_path / "asked").exists() and counts(read_clip("out.y4m")) == [0, 1]


def test_a_repeated_submit_that_slurm_has_forgotten_is_done_and_the_first_stays_failed(spot):
    call = "-e test-card --size 8x8 --frames 0:2 -o out.y4m"
    first = spot.submit(call, chunks=1, status=1, SKIP="join").stdout.decode().strip()
    second = spot.lateen.call(f"submit --slurm --chunks 1 {call}").stdout.decode().strip()
    assert {job: row["state"] for job, row in listed(spot.lateen).items()} == {first: "failed", second: "done"}


def job_folder():
    (folder,) = Path().glob(".lateen-slurm-*")
    return folder


def test_a_changed_flow_or_input_starts_afresh(spot):
    write_clip("in.y4m", counting(4), "")
    call = "-e invert -i in.y4m -o out.y4m"
    spot.submit(f"{call} --precision byte", chunks=2, status=1, SKIP="1")
    spot.submit(call, chunks=2, status=1, SKIP="1")
    assert spot.ran() == ["0", "join"]
    times = os.stat("in.y4m")
    write_clip("in.y4m", counting(4)[::-1], "")
    os.utime("in.y4m", ns=(times.st_atime_ns, times.st_mtime_ns))
    spot.submit(call, chunks=2)
    assert spot.ran() == ["0", "1", "join"]
    assert counts(255 - read_clip("out.y4m")) == [3, 2, 1, 0]
    assert sorted(os.listdir()) == ["in.y4m", "out.y4m"]


def test_an_input_that_changes_under_a_job_stops_it(spot):
    write_clip("in.y4m", counting(4), "")
    spot.submit("-i in.y4m -o out.y4m", chunks=1, status=1, SKIP="join")
    write_clip("in.y4m", counting(5), "")
    spot.lateen.refuse(f"slurm-task {job_folder()} join", "in.y4m", "changed since the submit")


def test_damaged_pieces_are_refused_and_made_again(spot):
    write_clip("in.mp4", counting(6))
    call = "-i in.mp4 -o out.mp4"
    spot.submit(call, status=1, SKIP="join")
    first, second, third = (job_folder() / f"chunk-{n}.piece" for n in range(3))
    whole = second.read_bytes()
    record = whole.index(b"video of .mp4") - 56
    for damaged in (
        whole[:-9],
        third.read_bytes(),
        whole.replace(b"video of .mp4", b"video of .mov"),
        whole[: record + 8] + b"\xff" * 8 + whole[record + 16 :],
        whole[:record] + whole[-56:],
    ):
        second.write_bytes(damaged)
        assert second.name in spot.lateen.call(f"slurm-task {job_folder().absolute()} join", status=1).stderr
        assert not second.exists() and first.exists() and not Path("out.mp4").exists()
    spot.submit(call)
    assert spot.ran() == ["1", "join"]
    assert counts(read_clip("out.mp4")) == list(range(6))


@pytest.mark.parametrize("codec", mostly_slow(["h264", "hevc"], 2))
def test_encoders_that_were_set_up_differently_still_join(spot, codec):
    """As on machines with different releases of an encoder."""
    write_clip("in.mp4", counting(9))
    call = f"-i in.mp4 -o out.mp4 --set out.codec={codec}"
    spot.submit(f"{call} --set out.quality=99", status=1, SKIP="0 2 join")
    other = (job_folder() / "chunk-1.piece").read_bytes()
    spot.submit(call, status=1, SKIP="join")
    piece = job_folder() / "chunk-1.piece"
    own, start = piece.read_bytes(), b"video of .mp4"
    piece.write_bytes(own[: own.index(start)] + other[other.index(start) :])
    spot.submit(call)
    assert counts(read_clip("out.mp4")) == list(range(9))
    assert ffmpeg("-ss 0.24 -i out.mp4 -f rawvideo -") == samples("out.mp4")[6 * 3072 :]


def test_what_cannot_work_is_refused_at_the_submit(spot):
    write_clip("in.mp4", counting(3))
    os.mkfifo("pipe")
    os.mkdir("a\\b")
    for arguments, words, status in [
        ("-i in.mp4 -o out.mp4 --set out.codec=ffv1", ["out.mp4", "cannot hold ffv1"], 1),
        ("-i in.mp4 -o in.mp4", ["replace"], 1),
        ("-i gone.mp4 -o out.mp4", ["gone.mp4"], 1),
        ("-i pipe -o out.mp4", ["'in'", "pipes"], 1),
        ("-i in.mp4 -o 'a\\b/out.mp4'", ["backslash"], 1),
        ("-i in.mp4 -o -", ["'out'", "pipes"], 1),
        ("-i in.mp4 -o out.mp4 --sbatch=--array=1", ["--array=1"], 2),
        ("-i in.mp4 -o out.mp4 --sbatch=gpu", ["whole option"], 2),
    ]:
        spot.lateen.refuse(f"submit --slurm {arguments}", *words, status=status)
    spot.lateen.refuse("submit --slurm -i in.mp4 -o out.mp4", "sbatch", "login node", PATH="/nowhere")


def test_a_dry_run_prints_the_scripts_and_leaves_nothing(lateen):
    needs = {"needs": {"gpu": True, "memory": "1.5G", "tags": ["lab"]}}
    card = node("card", "test-card", keys={"needs": {"tags": ["big"]}})
    write_flow("f.flow", card, node("out", "file-sink", "card", path="o.mp4"), size=[32, 32], **needs)
    call = "submit --slurm --dry-run f.flow --frames 0:99 '--sbatch=--comment=a b'"
    chunks, join = lateen.call(call, PATH="/nowhere").stdout.decode().split("\n\n")
    for wanted in ("--gres=gpu:1\n", "--mem=1536M\n", "--constraint=big&lab\n", "--array=0-15 "):
        assert wanted in chunks and wanted not in join
    assert "'--comment=a b'" in chunks and "'--comment=a b'" in join and "--dependency=afterok:" in join
    assert os.listdir() == ["f.flow"]


@pytest.mark.plain
@pytest.mark.parametrize("codec", mostly_slow(["h264", "hevc"], 2))
def test_pieces_of_hardware_and_software_encoders_join(spot, codec):
    write_clip("in.mp4", counting(30))
    # Only the middle task has a device.
    device = " ".join(f"{name}={value}" for name, value in STAND_IN.items())
    script = Path(os.environ["RAN"]).with_name("bin") / "sbatch"
    script.write_text(SBATCH.replace("sh -c", f'env $([[ $1 == 1 ]] && echo "{device}") sh -c'))
    spot.submit(f"-i in.mp4 -o out.mkv --set out.hardware=true --set out.codec={codec}", **NO_DEVICE)
    assert counts(read_clip("out.mkv")) == list(range(30))
    frames = probe("out.mkv", "-show_entries frame=pict_type")["frames"]
    has_b_frames = [any(frame["pict_type"] == "B" for frame in frames[n : n + 10]) for n in (0, 10, 20)]
    assert has_b_frames == [True, False, True]
