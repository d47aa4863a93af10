"""Arrays in NPY, WAV and SEG-Y files, whole and in blocks."""

import struct
import wave
from pathlib import Path

import numpy as np
import pytest

import seismic
from footage import ffmpeg, mostly_slow, probe, run_with
from support import write_shader


def numbers(*shape):
    return np.random.default_rng(7).standard_normal(shape).astype(np.float32)


def assert_same(path, array):
    got = np.load(path)
    assert (got.shape, got.dtype) == (array.shape, array.dtype)
    assert got.tobytes() == array.tobytes()


def write_doubler(channels=1):
    write_shader("twice.fs", "gl_FragColor = IMG_THIS_PIXEL(inputImage) * 2.0;",
                 header={"X_OUTPUTS": [{"NAME": "out", "CHANNELS": channels}]})


@pytest.mark.parametrize(
    "array",
    [
        np.int32([-(2**31), 2**24 + 1, 2**31 - 1]),
        np.uint32([0, 2**32 - 1, 2**31 + 1]),
        np.int64([[-(2**31), 2**31 - 1], [3, 4]]),
        np.int64([0, 2**32 - 1]),
        np.float32([np.nan, -np.inf, -0.0, 1e-45, 3.4028235e38]),
    ],
    ids=lambda array: array.dtype.name,
)
def test_numbers_of_32_bits_cross_exactly(lateen, array):
    np.save("in.npy", array)
    assert lateen.run("-i - -o out.npy", feed=Path("in.npy").read_bytes()).stderr == ""
    assert_same("out.npy", array)


def test_integers_past_32_bits_are_rounded_and_not_wrapped(lateen):
    np.save("in.npy", np.int64([-1, 2**40 + 1]))
    assert "int64" in lateen.run("-i in.npy -o out.npy").stderr
    assert_same("out.npy", np.int64([-1, 2**40]))


@pytest.mark.parametrize(
    "shape, params, order",
    mostly_slow([
        ((100_003,), "", "C"),
        ((1000,), "block=64", "C"),
        ((1000,), "block=1000000", "C"),
        ((50_001,), "block=20000 overlap=33", "C"),
        ((101, 7), "block=10 overlap=25", "F"),
        ((101, 7), "block=1", "C"),
        ((101, 7, 3), "block=32", "F"),
        ((128, 7, 2), "block=32 overlap=1", "C"),
    ], 1),
)
def test_blocks_are_joined_to_the_shape_of_the_input(lateen, shape, params, order):
    array = numbers(*shape)
    np.save("in.npy", np.asarray(array, order=order))
    write_doubler(shape[2] if len(shape) == 3 else 1)
    assert run_with(lateen, f"in.npy {params}", "out.npy", "twice.fs").stderr == ""
    assert_same("out.npy", array * 2)


@pytest.mark.parametrize("order", "CF")
def test_blocks_from_a_pipe_and_a_range_of_them(lateen, order):
    np.save("in.npy", np.asarray(numbers(95, 3), order=order))
    run_with(lateen, "- block=10 overlap=2", "out.npy", "--frames 7:10", feed=Path("in.npy").read_bytes())
    assert_same("out.npy", numbers(95, 3)[70:])


def test_a_table_too_tall_for_a_frame_goes_in_blocks(lateen):
    np.save("in.npy", numbers(70_000, 2))
    write_doubler()
    assert "in blocks of 8192 rows" in lateen.run("twice.fs -i in.npy -o out.npy").stderr
    assert_same("out.npy", numbers(70_000, 2) * 2)


def test_a_block_holds_its_neighbors_and_then_zeros(lateen):
    np.save("in.npy", np.float32([[1, 1], [2, 2], [3, 3]]))
    write_shader("turn.fs", "gl_FragColor = IMG_PIXEL(inputImage, vec2(0.5, 4.0 - gl_FragCoord.x));",
                 header={"X_SIZE": {"WIDTH": 4, "HEIGHT": 1}})
    run_with(lateen, "in.npy block=2 overlap=1", "out.npy channels=1", "turn.fs")
    assert np.load("out.npy").tolist() == [[[0, 1, 2, 3]], [[2, 3, 0, 0]]]


def test_an_array_that_is_cut_short(lateen):
    np.save("whole.npy", numbers(100))
    Path("in.npy").write_bytes(Path("whole.npy").read_bytes()[:-42])
    lateen.refuse("run -i in.npy -o out.npy", "in.npy", "cut short")
    lateen.refuse("run -i - -o out.npy --set in.block=8", "cut short", feed=Path("in.npy").read_bytes())
    assert "cut short" in lateen.run("-i in.npy -o out.npy --salvage").stderr
    assert_same("out.npy", numbers(100)[:89])


def decode(path, channels):
    return np.frombuffer(ffmpeg(f"-i {path} -f f64le -"), "<f8").reshape(-1, channels).squeeze()


def encode(path, codec, channels, options=""):
    """Noise that 24 bits hold exactly."""
    sound = np.random.default_rng(3).integers(-(2**23), 2**23, (1001, channels)) / 2**23
    return ffmpeg(f"-f f64le -ar 44100 -ac {channels} -i - -c:a pcm_{codec} {options} {path}", sound.tobytes())


@pytest.mark.parametrize(
    "codec, channels, options",
    mostly_slow([("u8", 1, ""), ("s32le", 4, ""), ("s16le", 2, ""), ("f64le", 1, ""), ("s24le", 6, ""),
                 ("s24le", 1, ""), ("f32le", 3, "-rf64 always")], 2),
)
def test_wav_is_read_as_ffmpeg_reads_it_and_written_back(lateen, codec, channels, options):
    encode("in.wav", codec, channels, options)
    assert run_with(lateen, "in.wav block=300", "out.npy").stderr == ""
    assert_same("out.npy", decode("in.wav", channels).astype(np.float32))
    assert run_with(lateen, "in.wav block=300", "out.WAV").stderr == ""
    assert np.array_equal(decode("out.WAV", channels), decode("in.wav", channels))
    before, after = (probe(name)["streams"][0] for name in ("in.wav", "out.WAV"))
    assert (after["sample_rate"], after["channels"]) == ("44100", channels)
    assert after["codec_name"] == before["codec_name"].replace("64", "32")
    assert channels <= 2 or after["channel_layout"] == before["channel_layout"]


def write_wave(path, samples, rate=8000):
    with wave.open(path, "wb") as file:
        file.setparams((1, samples.itemsize, rate, 0, "NONE", ""))
        file.writeframes(samples.tobytes())


def test_wav_of_32_bits_is_exact_as_integers(lateen):
    samples = np.int32([2**31 - 1, -(2**31), 2**24 + 1])
    write_wave("in.wav", samples)
    assert "raw=true" in lateen.run("-i in.wav -o out.npy").stderr
    assert run_with(lateen, "in.wav raw=true", "out.wav").stderr == ""
    assert Path("out.wav").read_bytes() == Path("in.wav").read_bytes()


def test_wav_through_an_ordinary_unit_keeps_its_channels_and_tells_of_clipping(lateen):
    write_wave("in.wav", np.int16([100, -20000, 20000]))
    write_shader("twice.fs", "gl_FragColor = IMG_THIS_PIXEL(inputImage) * 2.0;")
    assert "clipped" in lateen.run("twice.fs -i in.wav -o out.wav").stderr
    assert (decode("out.wav", 1) * 32768).tolist() == [200, -32768, 32767]
    assert run_with(lateen, "in.wav", "out.wav depth=32", "twice.fs").stderr == ""
    assert (decode("out.wav", 1) * 32768).tolist() == [200, -40000, 40000]


def test_wav_of_unknown_length_from_a_pipe(lateen):
    piped = encode("-f wav -", "s16le", 2)
    Path("in.wav").write_bytes(piped)
    lateen.run("-i - -o out.npy", feed=piped)
    assert_same("out.npy", decode("in.wav", 2).astype(np.float32))


def test_wav_in_big_endian_with_a_chunk_of_odd_size(lateen):
    form = struct.pack(">4sIHHIIHH", b"fmt ", 16, 1, 1, 8000, 24000, 3, 24)
    Path("in.wav").write_bytes(b"RIFX\0\0\0\0WAVEnote\0\0\0\1a\0" + form + b"data\0\0\0\6\x40\0\0\xff\xff\xff")
    lateen.run("-i in.wav -o out.npy")
    assert np.load("out.npy").tolist() == [0.5, -(2**-23)]


def test_wav_from_a_table_of_numbers(lateen):
    np.save("in.npy", numbers(50, 2) / 8)
    assert "48000" in lateen.run("-i in.npy -o out.wav").stderr
    assert run_with(lateen, "in.npy", "out.wav sample_rate=250").stderr == ""
    assert np.array_equal(decode("out.wav", 2), numbers(50, 2) / 8)
    assert probe("out.wav")["streams"][0]["sample_rate"] == "250"
    lateen.refuse("run -i in.npy -o bad.wav --set out.depth=10", "bad.wav", "8, 16, 24 or 32")


def test_bad_wav_files(lateen):
    encode("law.wav", "mulaw", 1)
    lateen.refuse("run -i law.wav -o out.npy", "law.wav", "format 7", "ffmpeg")
    write_wave("in.wav", np.int16([1, 2, 3]))
    whole = Path("in.wav").read_bytes()
    for content, word in ((whole[:-2], "cut short"), (whole[:30], "cut short"),
                          (whole[:22] + b"\0\0" + whole[24:], "0 channels")):
        Path("in.wav").write_bytes(content)
        lateen.refuse("run -i in.wav -o out.npy", "in.wav", word)


@pytest.mark.parametrize(
    "code, order, dtype",
    [(seismic.IBM, ">", "f4"), (seismic.IEEE, "<", "f4"), (seismic.INT32, ">", "i4"),
     (seismic.INT16, "<", "i2"), (seismic.INT8, ">", "i1")],
)
def test_segy_samples(lateen, code, order, dtype):
    traces = (np.round(numbers(21, 33) * 30) / (64 if dtype == "f4" else 1)).astype(dtype) + np.zeros(1, dtype)
    seismic.write_segy("traces", traces, code, order, extended=1)
    assert run_with(lateen, "traces block=8", "out.npy").stderr == ""
    assert_same("out.npy", traces)


@pytest.mark.parametrize("order", "<>")
def test_segy_headers_reach_the_wire_with_their_scalars(lateen, order):
    seismic.write_segy(
        "in.sgy", np.int16([[1, 2], [3, 4], [5, 6]]), seismic.INT16, order, 40000, kind=[1, 2, 0], delay=25,
        time_scalar=[0, -10, 10], scalar=[-100, 0, 10], source_x=150, source_y=-250, group_x=350, group_y=450,
        cdp_x=550, cdp_y=650, z_scalar=-2, source_z=7, group_z=9, offset=-11, record=12, cdp=13, inline=14,
        crossline=15,
    )
    run_with(lateen, "- headers=true", "out.npy", feed=Path("in.sgy").read_bytes())
    rows = [[live, delay, 0.04, 150 * by, -250 * by, 3.5, 350 * by, 450 * by, 4.5, 550 * by, 650 * by, -11,
             12, 13, 14, 15, first, first + 1]
            for live, delay, by, first in ((1, 0.025, 0.01, 1), (0, 0.0025, 1, 3), (1, 0.25, 10, 5))]
    assert_same("out.npy", np.float32(rows))


def test_bad_segy_files(lateen):
    seismic.write_segy("in.sgy", numbers(3, 10), samples=[10, 10, 12])
    lateen.refuse("run -i in.sgy -o out.npy", "in.sgy", "trace 3 has 12 samples")
    whole = Path("in.sgy").read_bytes()
    for content, word in ((whole[:3600], "no traces"), (whole[:3225] + b"\4" + whole[3226:], "format 4"),
                          (whole[:-1], "cut short")):
        Path("in.sgy").write_bytes(content)
        lateen.refuse("run -i in.sgy -o out.npy", "in.sgy", word)
    lateen.run("-i in.sgy -o out.npy --salvage")
    assert_same("out.npy", numbers(3, 10)[:2])
