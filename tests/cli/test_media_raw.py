"""Y4M, PNM and NPY, which need no library."""

import os
import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from footage import assert_looks_like, counting, counts, ffmpeg, noise, read_clip, run_with, samples, still_clip
from footage import mostly_slow, tiles, video, write_clip
from support import write_shader

Y4M_LAYOUTS = "yuv420p yuv422p yuv444p yuv411p yuva444p gray yuv420p10le yuv422p12le yuv444p16le gray16le"


@pytest.mark.parametrize("layout", Y4M_LAYOUTS.split())
def test_y4m_keeps_its_samples(lateen, layout):
    ffmpeg(f"-f lavfi -i testsrc=s=68x35:r=30000/1001 -frames:v 3 -pix_fmt {layout} -strict -1 in.y4m")
    lateen.run("-i in.y4m -o out.y4m")
    assert samples("out.y4m") == samples("in.y4m")
    for key in ("pix_fmt", "r_frame_rate", "sample_aspect_ratio"):
        assert video("out.y4m")[key] == video("in.y4m")[key]


@pytest.mark.parametrize("levels", ["tv", "pc"])
@pytest.mark.parametrize("layout", ["yuv420p", "yuv422p10le", "yuv444p"])
def test_y4m_colors(lateen, layout, levels):
    still_clip("in.y4m", tiles(), "-strict -1", layout=layout, matrix="smpte170m", levels=levels)
    lateen.run("-i in.y4m -o out.npy")
    assert_looks_like(read_clip("out.npy"), tiles(), 3)


def test_y4m_gray_in_limited_range(lateen):
    Path("in.y4m").write_bytes(b"YUV4MPEG2 W2 H2 F25:1 Cmono XCOLORRANGE=LIMITED\nFRAME\n\x10\xeb\x10\xeb")
    lateen.run("-i in.y4m -o out.npy")
    assert np.allclose(np.load("out.npy")[0, 0, :, :3], [[0], [1]], atol=0.002)


def test_y4m_remembers_a_matrix_that_its_size_does_not_imply(lateen):
    still_clip("in.mp4", tiles())
    lateen.run("-i in.mp4 -o out.y4m")
    lateen.run("-i out.y4m -o out.npy")
    assert samples("out.y4m") == samples("in.mp4")
    assert_looks_like(read_clip("out.npy"), tiles())


def test_y4m_frames_with_fields_of_their_own(lateen):
    frames = [b"FRAME" + b" Ip" * (n % 3) + b"\n" + bytes([n]) * 16 for n in range(9)]
    Path("in.y4m").write_bytes(b"YUV4MPEG2 W4 H4 F25:1 Cmono\n" + b"".join(frames))
    lateen.run("-i in.y4m --frames 5:8 -o out.y4m")
    assert samples("out.y4m")[::16] == bytes([5, 6, 7])


def test_y4m_through_pipes_and_devices(lateen):
    write_clip("in.y4m", counting(40), "")
    done = lateen.run("-i - -o - --frames 3:30", feed=Path("in.y4m").read_bytes())
    Path("piped.y4m").write_bytes(done.stdout)
    assert counts(read_clip("piped.y4m")) == list(range(3, 30))
    lateen.run("-i in.y4m -o /dev/null")
    assert Path("/dev/null").is_char_device()
    os.mkfifo("pipe")
    reader = threading.Thread(target=lambda: Path("got.y4m").write_bytes(Path("pipe").read_bytes()))
    reader.daemon = True
    reader.start()
    lateen.run("-i in.y4m -o pipe")
    reader.join()
    assert samples("got.y4m") == samples("in.y4m")


@pytest.mark.parametrize(
    "content, wanted",
    [
        (b"P1\n# a comment\n3 1\n010", [1, 0, 1]),
        (b"P2 3 1 # a comment\r\n 4\r\n0 1 4", [0, 0.25, 1]),
        (b"P3\n1 1\n255\n51 102 255\n", [[0.2, 0.4, 1]]),
        (b"P4\n9 1\n\x40\x80", [1, 0, 1, 1, 1, 1, 1, 1, 0]),
        (b"P5\n2 1\n255\n\n#", [10 / 255, 35 / 255]),
        (b"P5\r\n2 1\r\n255\r\n\x33\xff", [0.2, 1]),
        (b"P5 2 1 1023\n\x03\xff\x01\x00", [1, 256 / 1023]),
        (b"P5 2 1 1000\n\x01\xf4\x00\x01", [0.5, 0.001]),
        (b"P6 1 1 65535\n\xff\xff\x00\x01\x80\x00", [[1, 1 / 65535, 32768 / 65535]]),
        (b"P7\nWIDTH 1\nHEIGHT 1\nDEPTH 2\nMAXVAL 15\nTUPLTYPE X\nENDHDR\n\x03\x06", [[0.2, 0.2, 0.2, 0.4]]),
        (b"Pf\n1 2\n1.0\n" + np.array([0.25, 7.5], ">f4").tobytes(), [7.5, 0.25]),
    ],
)
def test_pnm_kinds(lateen, content, wanted):
    Path("in.pnm").write_bytes(content)
    lateen.run("-i in.pnm -o out.npy --precision float")
    wanted = np.reshape(wanted, (len(wanted), -1))
    assert np.allclose(np.load("out.npy").reshape(-1, 4)[:, : wanted.shape[1]], wanted, atol=1e-5, rtol=0)


@pytest.mark.parametrize(
    "name, layout", [("pgm", "gray"), ("ppm", "rgb24"), ("ppm", "rgb48be"), ("pam", "rgba64be")]
)
def test_pnm_is_written_as_it_was_read(lateen, name, layout):
    ffmpeg(f"-f lavfi -i testsrc=s=37x21 -frames:v 1 -pix_fmt {layout} in.{name}")
    lateen.run(f"-i in.{name} -o out.{name}")
    assert Path(f"out.{name}").read_bytes() == Path(f"in.{name}").read_bytes()


def test_pfm_is_written_bottom_up(lateen):
    Image.fromarray(tiles()).save("in.ppm")
    lateen.run("-i in.ppm -o out.pfm")
    floats = np.frombuffer(Path("out.pfm").read_bytes().split(b"\n", 3)[3], "<f4")
    assert np.allclose(floats.reshape(64, 96, 3)[::-1] * 255, tiles(), atol=0.1)


@pytest.mark.parametrize("order", mostly_slow("CF", 2))
@pytest.mark.parametrize("dtype", "? i1 u1 <i2 >u2 >i4 <u4 <i8 >u8 <f2 <f4 >f4 >f8".split())
def test_npy_types_and_orders(lateen, dtype, order):
    values = noise(5, 7, 3, top=100).astype(int) - (0 if "u" in dtype else 50)
    array = (values / 4 if "f" in dtype else values).astype(dtype, order=order)
    np.save("in.npy", array)
    assert lateen.run("-i in.npy -o out.npy").stderr == ""
    got = np.load("out.npy")
    assert got.dtype == (np.float32 if "f" in dtype else array.dtype.newbyteorder("="))
    assert np.array_equal(got, array)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    "shape, params, written",
    [
        ((), "", ()),
        ((9,), "", (9,)),
        ((4, 9), "", (4, 9)),
        ((4, 9, 1), "", (4, 9)),
        ((4, 9, 2), "", (4, 9, 2)),
        ((3, 4, 9, 4), "", (3, 4, 9, 4)),
        ((3, 9), "stream=true", (3, 1, 9)),
        ((3, 4, 9), "stream=true", (3, 4, 9)),
    ],
)
def test_npy_shapes(lateen, shape, params, written, order):
    array = np.array(noise(*shape) - 100.5, np.float32, order=order)
    np.save("in.npy", array)
    run_with(lateen, f"in.npy {params}", "out.npy")
    assert np.array_equal(np.load("out.npy"), array.reshape(written))


def test_npy_complex_numbers_are_two_channels(lateen):
    np.save("in.npy", np.array([[1 + 2j, 3 - 4j]]))
    lateen.run("-i in.npy -o out.npy")
    assert np.load("out.npy").tolist() == [[[1, 2], [3, -4]]]


def test_npy_numbers_pass_a_unit_unscaled(lateen):
    np.save("in.npy", np.int16([[-300, 7, 32000]]))
    write_shader("half.fs", "gl_FragColor = IMG_THIS_PIXEL(inputImage) * 0.5;")
    run_with(lateen, "in.npy", "out.npy channels=1", "half.fs")
    assert np.load("out.npy").tolist() == [[-150, 3.5, 16000]]
    assert "clamped" in run_with(lateen, "in.npy", "out.npy channels=1 dtype=int8", "half.fs").stderr
    assert np.load("out.npy").tolist() == [[-128, 4, 127]]


def test_npy_of_a_picture_as_bytes(lateen):
    Image.fromarray(noise(8, 8, 4)).save("in.png")
    run_with(lateen, "in.png", "out.npy dtype=uint8 channels=3")
    assert np.array_equal(np.load("out.npy"), noise(8, 8, 4)[..., :3])


@pytest.mark.parametrize("array", [np.float64([0.1]), np.int64([2**62 + 1]), np.float64([1e300])])
def test_npy_says_what_a_float_cannot_hold(lateen, array):
    np.save("in.npy", array)
    assert "cannot be held exactly" in lateen.run("-i in.npy -o out.npy").stderr


@pytest.mark.parametrize(
    "array, word",
    [
        (np.zeros((3, 8, 8)), "stream=true"),
        (np.zeros((1, 1, 1, 1, 1)), "more axes"),
        (np.zeros((0, 4)), "no numbers"),
        (np.array(["text"]), "U4"),
        (np.zeros(3, [("a", "f4")]), "record"),
    ],
)
def test_npy_refusals(lateen, array, word):
    np.save("in.npy", array)
    lateen.refuse("run -i in.npy -o out.npy", "in.npy", word)


@pytest.mark.parametrize(
    "content, word",
    [
        (b"", "empty"),
        (b"YUV4MPEG2 W0 H4\n", "no pixels"),
        (b"YUV4MPEG2 W900000 H900000\nFRAME\n", "too large"),
        (b"YUV4MPEG2 W4 H4 C555\n", "C555"),
        (b"YUV4MPEG2 W1 H1 Cmono\nFRAME\n12FRAME\n1", "frame 1"),
        (b"P6 4 four 255\n", "four"),
        (b"P2 2 1 9\n3 10", "column 1"),
        (b"P5 4 4 70000\n", "65535"),
        (b"P5 4 4 255\n123", "cut short"),
        (b"\x93NUMPY\x01\x00\x40\x00{", "cut short"),
    ],
)
def test_bad_files_are_named_with_the_cause(lateen, content, word):
    Path("bad").write_bytes(content)
    lateen.refuse("run -i bad -o out.npy", "bad", word)
