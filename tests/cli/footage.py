"""Makes clips and pictures for the media tests, and reads back what Lateen wrote."""

import json
import shlex
import subprocess

import numpy as np
import pytest

from support import BUILD

PRECISE = "-sws_flags bicubic+accurate_rnd+full_chroma_int+full_chroma_inp"
X264 = "-c:v libx264 -preset veryfast -crf 6"

# Environments in which no real video engine is found, and in which tests/unit/media/va-stand-in.c is.
NO_DEVICE = {"CUDA_VISIBLE_DEVICES": "", "LATEEN_TEST_HARDWARE": "/dev/null"}
STAND_IN = {**NO_DEVICE, "LD_PRELOAD": str(BUILD / "tests/unit/media/libva-stand-in.so")}


def mostly_slow(values, every):
    """Parameters of which only the first in `every` runs without --full."""
    rows = [value if isinstance(value, tuple) else (value,) for value in values]
    return [pytest.param(*row, marks=[pytest.mark.slow] if n % every else []) for n, row in enumerate(rows)]


def ffmpeg(arguments, feed=b""):
    command = ["ffmpeg", "-v", "error", "-nostdin", "-y", *shlex.split(arguments)]
    done = subprocess.run(command, input=feed, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout


def probe(path, options="-show_streams -show_format -show_chapters"):
    command = ["ffprobe", "-v", "error", "-of", "json", *options.split(), f"file:{path}"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def streams(path, kind):
    return [stream for stream in probe(path)["streams"] if stream["codec_type"] == kind]


def video(path):
    return streams(path, "video")[0]


def frame_times(path):
    frames = probe(path, "-select_streams v:0 -show_entries frame=best_effort_timestamp_time")["frames"]
    return np.array([float(frame["best_effort_timestamp_time"]) for frame in frames])


def all_but_coding(path):
    """What a player is told of a clip whose first track is its video, but how the pictures are coded."""
    tracks = "stream=codec_name,time_base,start_pts,duration_ts,nb_frames,pix_fmt"
    entries = f"packet=stream_index,pts,dts,duration,data_hash:{tracks}:format=duration:format_tags"
    facts = probe(path, f"-show_chapters -show_data_hash md5 -show_entries {entries}")
    packets = facts.pop("packets")
    shown = [packet for packet in packets if packet["stream_index"] == 0]
    facts["times"] = [sorted(packet.get(kind, -1e9) for packet in shown) for kind in ("pts", "dts")]
    facts["sound"] = [packet for packet in packets if packet["stream_index"] > 0]
    return facts


def tiles(width=96, height=64):
    """Three by two tiles of different colors, so that no turn or mirror image looks the same."""
    upper = [[190, 50, 40], [60, 170, 70], [40, 70, 200]]
    colors = np.uint8([upper, [[220, 200, 60], [30, 30, 30], [200, 200, 210]]])
    return colors[np.arange(height) * 2 // height][:, np.arange(width) * 3 // width]


def noise(*shape, top=255):
    return np.random.default_rng(5).integers(0, top + 1, shape).astype(np.uint8 if top < 256 else np.uint16)


def counting(count):
    """Gray frames whose left and right halves tell their numbers in base 16."""
    digits = np.stack(np.divmod(np.arange(count), 16), axis=1)
    return (digits * 14 + 20).astype(np.uint8)[:, None, :, None].repeat(32, 1).repeat(32, 2).repeat(3, 3)


def counts(frames):
    digits = np.rint((frames[:, 16, [16, 48], 1] - 20) / 14).astype(int)
    return list(digits @ [16, 1])


def write_clip(path, frames, options=X264, rate=25, layout="yuv420p", matrix="bt709", levels="tv", then="null"):
    """Encode RGB or RGBA frames, with true tags. `options` may start with more inputs."""
    height, width, channels = frames.shape[1:]
    source = f"-f rawvideo -pix_fmt {'rgba' if channels == 4 else 'rgb24'} -s {width}x{height} -r {rate} -i -"
    convert = f"scale=out_color_matrix={matrix.removesuffix('nc')}:out_range={levels},format={layout},{then}"
    tags = f"-colorspace {matrix} -color_range {levels}" if layout.startswith("yuv") else ""
    convert += f",setparams=colorspace={matrix}" if tags else ""
    output = f'{PRECISE} -vf "{convert}" {tags} -fps_mode passthrough file:{path}'
    ffmpeg(f"{source} {options} {output}", frames.tobytes())


def still_clip(path, picture, *options, **more):
    write_clip(path, np.stack([picture] * 3), *options, **more)


def samples(path, layout=None, decoder=""):
    """The bytes of every frame, as stored unless a layout is given."""
    convert = f"{PRECISE} -pix_fmt {layout}" if layout else ""
    source = f"-noautorotate {decoder} -i file:{path} -map 0:v:0 -fps_mode passthrough"
    return ffmpeg(f"{source} {convert} -f rawvideo -")


def read_clip(path, decoder=""):
    """N x H x W x RGBA in levels from 0 to 255."""
    if str(path).endswith(".npy"):
        array = np.load(path)
        return array.reshape(-1, *array.shape[-3:]) * 255
    facts = video(path)
    data = np.frombuffer(samples(path, "rgba", decoder), np.uint8)
    return data.reshape(-1, facts["height"], facts["width"], 4).astype(float)


def assert_looks_like(got, wanted, within=4):
    """Compare the size, and the color in the middle of each cell of a grid of six by six."""
    assert got.shape[-3:-1] == wanted.shape[:2]
    rows, columns = (np.arange(1, 12, 2) * side // 12 for side in wanted.shape[:2])
    error = got[..., : wanted.shape[2]] - wanted
    assert abs(error[..., rows, :, :][..., columns, :]).max() <= within


def tone(at, length=2, rate=48000):
    """An input for ffmpeg: silence, but for a tone of a tenth of a second."""
    return f"-f lavfi -i \"aevalsrc='sin(2*PI*700*t)*0.7*between(t,{at},{at + 0.1})':s={rate}:d={length}\""


def hear(path, track=0):
    """When a track's tone starts and when the track ends, in seconds from the first frame."""
    resample = "-af aresample=16000:async=1:min_hard_comp=0.005:first_pts=0 -ac 1"
    sound = np.frombuffer(ffmpeg(f"-copyts -i file:{path} -map 0:a:{track} {resample} -f f32le -"), "<f4")
    loud = np.flatnonzero(abs(sound) > 0.2)
    first = frame_times(path)[0]
    return loud[0] / 16000 - first, len(sound) / 16000 - first


def run_with(lateen, source, sink, options="", **more):
    """Pass a source through to a sink, each given as 'PATH name=value ...'."""
    words = [options]
    for flag, name, text in (("-i", "in", source), ("-o", "out", sink)):
        path, *params = text.split()
        words += [f"{flag} {path}", *(f"--set {name}.{param}" for param in params)]
    return lateen.run(" ".join(words), **more)
