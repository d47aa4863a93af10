"""Hardware decoding and encoding: FFmpeg's VA-API codecs on a stand-in device, and the ways back to the CPU."""

import json
from pathlib import Path

import pytest

from footage import NO_DEVICE, STAND_IN, ffmpeg, frame_times, mostly_slow, samples, video
from servers import Server

# A sanitizer must be the first library that is loaded.
stand_in = pytest.mark.plain

ASK = "--set in.hardware=true"

CODINGS = {
    "h264.mp4": "-c:v libx264 -preset veryfast -g 20",
    "hevc10.mkv": "-c:v libx265 -preset ultrafast -x265-params log-level=none:keyint=20 -pix_fmt yuv420p10le",
    "full.mov": "-c:v libx264 -preset veryfast -pix_fmt yuvj420p",
    "vp9.webm": "-c:v libvpx-vp9 -deadline realtime -g 20",
    "h264.ts": "-c:v libx264 -preset veryfast -g 20",
}


def make(name, coding=None, size="100x70"):
    """No two packets are alike, and the size is not one of whole blocks."""
    ffmpeg(f"-f lavfi -i testsrc2=s={size}:r=25:d=2,noise=alls=30:allf=t {coding or CODINGS[name]} {name}")


def run(lateen, arguments, environment=STAND_IN, **more):
    """What was used, and the warnings."""
    done = lateen.run(f"{arguments} --stats stats.json", **environment, **more)
    return json.loads(Path("stats.json").read_text())["hardware"], done.stderr


def decode(lateen, clip, options="", **more):
    """What was used for a result that is the CPU's to the byte, with the same warnings if a device began."""
    _, warnings = run(lateen, f"-i {clip} -o cpu.y4m {options}", NO_DEVICE)
    used, told = run(lateen, f"-i {clip} -o out.y4m {ASK} {options}", STAND_IN_CLIP=clip, **more)
    assert Path("out.y4m").read_bytes() == Path("cpu.y4m").read_bytes()
    fallback = f"lateen: warning: {clip}: the CPU decodes it, for want of a hardware decoder: "
    assert told == warnings.replace("cpu.y4m", "out.y4m") if used else fallback in told
    return used


@stand_in
@pytest.mark.parametrize("clip", mostly_slow(["h264.mp4", "full.mov", "hevc10.mkv", "vp9.webm", "h264.ts"], 2))
def test_a_device_decodes_the_same_samples(lateen, clip):
    make(clip)
    assert decode(lateen, clip) == ["vaapi-decode"]
    assert samples("out.y4m") == samples(clip)


@stand_in
def test_a_range_lands_on_its_frames_and_keeps_their_times(lateen):
    make("h264.mp4", f"-vf \"setpts='(N+N*N/30)/25/TB'\" -fps_mode passthrough {CODINGS['h264.mp4']}")
    assert decode(lateen, "h264.mp4", "--frames 23:45") == ["vaapi-decode"]
    assert run(lateen, f"-i h264.mp4 -o out.mkv --set out.codec=ffv1 {ASK}", STAND_IN_CLIP="h264.mp4")[0]
    assert frame_times("out.mkv") == pytest.approx(frame_times("h264.mp4"), abs=1e-3)


@stand_in
def test_a_clip_that_loops_goes_back_to_its_start(lateen):
    make("h264.mp4")
    ffmpeg("-f lavfi -i color=s=100x70:r=25:d=4.4 clock.y4m")
    flow = [
        {"id": "clock", "type": "file-source", "params": {"path": "clock.y4m"}},
        {"id": "in", "type": "file-source", "params": {"end": "loop", "hardware": True}},
        {"id": "mix", "type": "blend", "inputs": {"in": "clock", "layer": "in"}},
        {"id": "out", "type": "file-sink", "inputs": {"in": "mix"}},
    ]
    Path("loop.flow").write_text(json.dumps({"lateen": 1, "clock": "clock", "nodes": flow}))
    run(lateen, "loop.flow -i in=h264.mp4 -o cpu.y4m", NO_DEVICE)
    assert run(lateen, "loop.flow -i in=h264.mp4 -o out.y4m", STAND_IN_CLIP="h264.mp4")[0] == ["vaapi-decode"]
    assert samples("out.y4m") == samples("cpu.y4m")


@stand_in
@pytest.mark.parametrize("fault", mostly_slow(["pixels", "driver", "0", "size", "profile"], 2))
def test_a_device_that_fails_its_trial_is_not_used_to_decode(lateen, fault):
    make("h264.mp4")
    assert decode(lateen, "h264.mp4", STAND_IN_FAULT=fault) == []


@stand_in
@pytest.mark.parametrize("pictures", mostly_slow([44, 13], 2))
def test_the_cpu_takes_over_from_a_device_that_fails_midway(lateen, pictures):
    make("h264.mp4")
    assert decode(lateen, "h264.mp4", STAND_IN_FAULT=str(pictures)) == ["vaapi-decode"]


def test_the_cpu_decodes_a_pipe_and_where_there_is_no_device(lateen):
    make("h264.ts")
    used, warning = run(lateen, f"-i h264.ts -o out.y4m {ASK}", NO_DEVICE)
    assert used == [] and "the CPU decodes it" in warning and "none was found" in warning
    used, warning = run(lateen, f"-i - -o piped.y4m {ASK}", NO_DEVICE, feed=Path("h264.ts").read_bytes())
    assert used == [] and "only named files" in warning
    assert samples("out.y4m") == samples("piped.y4m") == samples("h264.ts")


@stand_in
def test_a_change_of_size_and_a_cut_get_their_usual_warnings(lateen):
    make("a.ts", CODINGS["h264.ts"])
    make("b.ts", f"{CODINGS['h264.ts']} -output_ts_offset 2", "64x48")
    Path("both.ts").write_bytes(Path("a.ts").read_bytes() + Path("b.ts").read_bytes())
    assert decode(lateen, "both.ts") == ["vaapi-decode"]
    make("whole.mkv", CODINGS["h264.mp4"])
    Path("cut.mkv").write_bytes(Path("whole.mkv").read_bytes()[:-9000])
    decode(lateen, "cut.mkv", "--salvage")
    lateen.refuse(f"run -i cut.mkv -o no.y4m {ASK}", "cut short", STAND_IN_CLIP="cut.mkv", **STAND_IN)


@stand_in
def test_a_lost_packet_is_concealed_and_told_by_the_cpu(lateen):
    make("h264.ts")
    whole = Path("h264.ts").read_bytes()
    # A packet of the video that starts no frame, two thirds of the way in.
    starts = range(len(whole) // 282 * 188, len(whole), 188)
    gap = next(at for at in starts if whole[at + 1 : at + 3] == b"\1\0")
    Path("lossy.ts").write_bytes(whole[:gap] + whole[gap + 188 :])
    used, warning = run(lateen, f"-i lossy.ts -o out.y4m {ASK}", STAND_IN_CLIP="h264.ts")
    assert used == ["vaapi-decode"] and "concealed damage in 1 frame" in warning
    assert len(frame_times("out.y4m")) == 50


@stand_in
def test_no_device_is_used_unasked_and_the_switch_stops_both(lateen):
    make("h264.mp4")
    assert run(lateen, "-i h264.mp4 -o out.mp4", STAND_IN_CLIP="h264.mp4") == ([], "")
    asked = f"-i h264.mp4 -o off.mp4 {ASK} --set out.hardware=true"
    assert run(lateen, asked, LATEEN_DISABLE="hardware") == ([], "")
    assert Path("off.mp4").read_bytes() == Path("out.mp4").read_bytes()


@stand_in
@pytest.mark.parametrize(
    "name, codec, layout",
    mostly_slow(
        [("out.mp4", "h264", "yuv420p"), ("out.ts", "h264", "yuv420p"), ("out.mkv", "hevc", "yuv420p10le")], 2
    ),
)
def test_a_device_encodes_every_frame(lateen, name, codec, layout):
    make("in.y4m", f"-pix_fmt {layout} -strict -1", "96x64")
    asked = f"-i in.y4m -o {name} --set out.hardware=true --set out.codec={codec}"
    assert run(lateen, asked) == (["vaapi-encode"], "")
    assert (video(name)["codec_name"], video(name)["pix_fmt"]) == (codec, layout)
    got, wanted = (samples(path, "yuv420p") for path in (name, "in.y4m"))
    assert len(got) == len(wanted) and max(abs(a - b) for a, b in zip(got, wanted)) <= 4
    times = frame_times(name)
    assert times - times[0] == pytest.approx(frame_times("in.y4m"), abs=1e-3)


@pytest.mark.parametrize(
    "fault, options, reason",
    [
        (None, "", "none was found"),
        pytest.param(None, "--set out.codec=vp9", "only those of H.264 and HEVC", marks=pytest.mark.slow),
        pytest.param("0", "", "cannot encode a trial frame with h264_vaapi", marks=stand_in),
        pytest.param("pixels", "", "h264_vaapi spoiled a trial frame", marks=stand_in),
        *(
            pytest.param(*case, marks=[stand_in, pytest.mark.slow])
            for case in [
                ("driver", "", "none was found"),
                ("size", "", "does not support encoding at size"),
                ("header", "", "gives no header"),
                ("", "--set out.depth=10", "No usable encoding profile"),
            ]
        ),
    ],
)
def test_the_cpu_encodes_what_no_device_can(lateen, fault, options, reason):
    make("in.y4m", "-frames 5")
    environment = NO_DEVICE if fault is None else {**STAND_IN, "STAND_IN_FAULT": fault}
    used, warning = run(lateen, f"-i in.y4m -o out.mp4 --set out.hardware=true {options}", environment)
    assert used == [] and warning.count("\n") == 1
    assert "out.mp4: the CPU encodes it" in warning and reason in warning
    lateen.run(f"-i in.y4m -o cpu.mp4 {options}")
    assert Path("out.mp4").read_bytes() == Path("cpu.mp4").read_bytes()


@stand_in
def test_an_encoder_that_fails_midway_leaves_no_file(lateen):
    make("in.y4m", "-frames 20")
    asked = "run -i in.y4m -o out.mp4 --set out.hardware=true"
    lateen.refuse(asked, "out.mp4", "cannot encode it", STAND_IN_FAULT="9", **STAND_IN)


def test_a_confined_job_may_look_for_devices(lateen, tmp_path):
    make("h264.mp4")
    (tmp_path / "server").mkdir()
    with Server(tmp_path / "server", **NO_DEVICE) as server:
        asked = f"-i h264.mp4 -o out.mp4 {ASK} --set out.hardware=true --server {server.url} --wait"
        warnings = lateen.call(f"submit {asked}").stderr
    assert "the CPU decodes it" in warnings and "the CPU encodes it" in warnings
    assert len(frame_times("out.mp4")) == 50
