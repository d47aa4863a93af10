"""Pictures and numbered sequences."""

import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps

from footage import assert_looks_like, counting, counts, ffmpeg, frame_times, noise, read_clip, run_with
from footage import mostly_slow, samples, tiles, video, write_clip
from support import write_shader

COPY = "gl_FragColor = IMG_THIS_PIXEL(inputImage);"


def rgba(path):
    return np.asarray(Image.open(path).convert("RGBA")).astype(float)


def decode_srgb(values):
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def encode_srgb(light):
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * np.maximum(light, 0) ** (1 / 2.4) - 0.055)


def linear_profile(space):
    """An ICC profile for linear light, which is gray or has sRGB's primaries with red and blue exchanged."""
    points = {b"wtpt": (0.9642, 1, 0.8249)}
    if space == b"RGB ":
        points |= {b"bXYZ": (0.4361, 0.2225, 0.0139), b"gXYZ": (0.3851, 0.7169, 0.0971)}
        points |= {b"rXYZ": (0.1431, 0.0606, 0.7141)}
    tags = {name: struct.pack(">4s4x3i", b"XYZ ", *(int(v * 65536) for v in at)) for name, at in points.items()}
    for name in (b"rTRC", b"gTRC", b"bTRC") if space == b"RGB " else (b"kTRC",):
        tags[name] = b"curv".ljust(20, b"\0")
    first = 132 + 12 * len(tags)
    table = b"".join(struct.pack(">4sII", name, first + 20 * n, 20) for n, name in enumerate(tags))
    size = first + 20 * len(tags)
    head = struct.pack(">I4xB3x4s4s4s12x4s88xI", size, 2, b"mntr", space, b"XYZ ", b"acsp", len(tags))
    return head + table + b"".join(tags.values())


@pytest.mark.parametrize(
    "kind, mode, options",
    [
        *[("png", mode, {}) for mode in ("1", "L", "LA", "P", "RGB", "RGBA")],
        ("png", "P", {"transparency": 3}),
        ("png", "P", {"bits": 2}),
        *[("tiff", mode, {"compression": "tiff_lzw"}) for mode in ("1", "L", "P", "RGB", "RGBA", "CMYK")],
        *[("bmp", mode, {}) for mode in ("1", "P", "RGB")],
        ("webp", "RGBA", {"lossless": True}),
        ("gif", "P", {}),
    ],
)
def test_lossless_pictures_are_known_by_content(lateen, kind, mode, options):
    picture = Image.fromarray(np.maximum(noise(23, 37, 4), 1))
    picture = picture.convert("RGB").quantize(4) if mode == "P" else picture.convert(mode)
    picture.save("in.jpg", kind, **options)
    assert lateen.run("-i in.jpg -o out.npy").stderr == ""
    assert np.load("out.npy").shape == (23, 37, 4)
    assert abs(np.load("out.npy") * 255 - rgba("in.jpg")).max() <= (1.01 if mode == "CMYK" else 0.1)


@pytest.mark.parametrize(
    "kind, mode, options",
    [
        *[("jpeg", "RGB", {"subsampling": n}) for n in range(3)],
        ("jpeg", "RGB", {"progressive": True}),
        ("jpeg", "L", {}),
        ("jpeg", "CMYK", {}),
        ("webp", "RGB", {}),
    ],
)
def test_lossy_pictures(lateen, kind, mode, options):
    Image.fromarray(tiles(99, 67)).convert(mode).save("in", kind, quality=95, **options)
    assert lateen.run("-i in -o out.png").stderr == ""
    assert_looks_like(rgba("out.png"), rgba("in"), 3)


@pytest.mark.parametrize(
    "options",
    [
        "-define tiff:tile-geometry=32x32 in.tif",
        "-interlace plane -depth 16 -endian msb in.tif",
        "-compress jpeg in.tif",
        "-colorspace cmyk -depth 16 in.tif",
        "-depth 32 -define quantum:format=floating-point -compress zip in.tif",
        "-alpha set -channel a -evaluate set 60% -define tiff:alpha=associated in.tif",
        "tiff64:in.tif",
        "-interlace png in.png",
        "-sampling-factor 4x2 in.jpg",
        "-colorspace cmyk in.jpg",
        "-colorspace cmyk -sampling-factor 2x2,1x1,1x1,2x2 in.jpg",
    ],
)
def test_less_usual_layouts(lateen, options):
    Image.fromarray(tiles(99, 67)).save("plain.ppm")
    subprocess.run(f"convert plain.ppm -define png:color-type=2 -quality 98 {options}".split(), check=True)
    assert lateen.run(f"-i in{options[-4:]} -o out.png").stderr == ""
    assert_looks_like(rgba("out.png"), tiles(99, 67))


def test_further_pages_are_mentioned(lateen):
    Image.fromarray(tiles()).save("in.tif", save_all=True, append_images=[Image.new("L", (8, 8))])
    assert "first page" in lateen.run("-i in.tif -o out.png").stderr
    assert_looks_like(rgba("out.png"), tiles(), 0)


@pytest.mark.parametrize("layout, channels", [("gray16", 1), ("ya16", 2), ("rgb48", 3), ("rgba64", 4)])
@pytest.mark.parametrize("name", ["out.png", "out.tif"])
def test_sixteen_bits_are_kept(lateen, name, layout, channels):
    levels = noise(9, 11, channels, top=65535).astype("<u2").tobytes()
    ffmpeg(f"-f rawvideo -pix_fmt {layout}le -s 11x9 -i - -pix_fmt {layout}be in.png", levels)
    lateen.run(f"-i in.png -o {name}")
    assert video(name)["pix_fmt"].startswith(layout)
    got = np.frombuffer(samples(name), ">u2" if name == "out.png" else "<u2")
    assert got.astype("<u2").tobytes() == levels


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(
    "kind, size", mostly_slow([("jpeg", (99, 67)), ("jpeg", (96, 64)), ("png", (99, 67))], 3)
)
def test_exif_orientations(lateen, kind, size, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(tiles(*size)).save("in", kind, exif=exif, quality=95)
    lateen.run("-i in -o out.png")
    assert_looks_like(rgba("out.png"), np.asarray(ImageOps.exif_transpose(Image.open("in"))), 3)


@pytest.mark.parametrize("kind", ["tiff", "webp", "png"])
def test_orientation_in_other_formats(lateen, kind):
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(tiles()).save("in", kind, exif=exif, lossless=True)
    lateen.run("-i in -o out.png")
    assert np.array_equal(rgba("out.png")[..., :3], np.rot90(tiles(), -1))


def test_a_photo_with_a_second_image_inside_is_a_still(lateen):
    Image.fromarray(tiles()).save("in.jpg", "mpo", save_all=True, append_images=[Image.new("RGB", (96, 64))])
    lateen.run("-i in.jpg -o out.png")
    assert_looks_like(rgba("out.png"), tiles(), 8)


@pytest.mark.parametrize("kind", ["png", "jpeg", "tiff", "webp"])
def test_icc_profiles_are_converted(lateen, kind):
    Image.fromarray(tiles()).save("in", kind, icc_profile=linear_profile(b"RGB "), quality=100, lossless=True)
    assert lateen.run("-i in -o out.png").stderr == ""
    assert_looks_like(rgba("out.png"), encode_srgb(tiles()[..., ::-1] / 255) * 255, 3)
    assert "icc_profile" not in Image.open("out.png").info


def test_gray_icc_profile_with_alpha(lateen):
    picture = noise(8, 8, 2)
    Image.fromarray(picture).save("in.png", icc_profile=linear_profile(b"GRAY"))
    lateen.run("-i in.png -o out.png")
    assert abs(rgba("out.png")[..., 0] - encode_srgb(picture[..., 0] / 255) * 255).max() <= 1
    assert np.array_equal(rgba("out.png")[..., 3], picture[..., 1])


@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_an_srgb_profile_changes_nothing(lateen, mode):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    Image.fromarray(noise(16, 16, 3)).convert(mode).save("in.png", icc_profile=profile)
    assert lateen.run("-i in.png -o out.png").stderr == ""
    assert np.array_equal(rgba("out.png"), rgba("in.png"))


def test_a_kept_profile_goes_with_its_values(lateen):
    Image.fromarray(tiles()).save("in.png", icc_profile=linear_profile(b"RGB "))
    write_shader("copy.fs", COPY)
    run_with(lateen, "in.png color=keep", "out.png", "copy.fs")
    assert np.array_equal(rgba("out.png"), rgba("in.png"))
    assert Image.open("out.png").info["icc_profile"] == linear_profile(b"RGB ")


def test_a_broken_profile_is_a_warning(lateen):
    Image.fromarray(tiles()).save("in.png", icc_profile=b"nonsense" * 30)
    assert "ICC profile is not applied" in lateen.run("-i in.png -o out.png").stderr


def test_exr_is_linear_and_premultiplied(lateen):
    picture = np.dstack([tiles(), np.full((64, 96), 102, np.uint8)])
    Image.fromarray(picture).save("in.png")
    lateen.run("-i in.png -o out.exr")
    green, _, _, alpha = np.frombuffer(samples("out.exr"), "<f4").reshape(4, 64, 96)
    assert np.allclose(alpha, 0.4, atol=1e-3)
    assert np.allclose(green, decode_srgb(picture[..., 1] / 255) * 0.4, atol=1e-3)
    lateen.run("-i out.exr -o back.npy")
    assert abs(read_clip("back.npy") - picture).max() < 0.5


def test_exr_keeps_its_values_when_asked(lateen):
    light = (noise(3, 8, 8) / 16).astype("<f4").tobytes()
    ffmpeg("-f rawvideo -pix_fmt gbrpf32le -s 8x8 -i - in.exr", light)
    run_with(lateen, "in.exr color=keep", "out.exr")
    assert samples("out.exr") == light


@pytest.mark.parametrize(
    "name, within", [("a.PNG", 0), ("a.tiff", 0), ("a.bmp", 0), ("a.jpeg", 3), ("a.webp", 4)]
)
def test_picture_sinks(lateen, name, within):
    Image.fromarray(tiles(99, 67)).save("in.png")
    lateen.run(f"-i in.png -o {name}")
    assert Image.open(name).format == name[2:].upper()
    assert_looks_like(rgba(name), tiles(99, 67), within)


@pytest.mark.parametrize("kind", ["jpg", "webp"])
def test_quality_of_pictures(lateen, kind):
    Image.fromarray(noise(16, 16, 3)).resize((128, 128), Image.BICUBIC).save("in.png")
    errors = []
    for quality in (10, 75, 100):
        run_with(lateen, "in.png", f"out.{kind} quality={quality}")
        errors.append(abs(rgba(f"out.{kind}") - rgba("in.png")).mean())
    assert errors[0] > errors[1] > errors[2]


@pytest.mark.parametrize("kind", ["gif", "png"])
def test_animations_keep_their_frames_and_pauses(lateen, kind):
    first, *others = [Image.fromarray(frame) for frame in counting(4)]
    first.save("in", kind, save_all=True, append_images=others, duration=[500, 40, 120, 700], loop=0)
    lateen.run("-i in -o out.gif")
    assert np.array_equal(read_clip("out.gif")[..., :3], counting(4))
    assert np.allclose(frame_times("out.gif"), [0, 0.5, 0.54, 0.66])
    last = Image.open("out.gif")
    last.seek(3)
    assert last.info["duration"] == 700


def test_gif_chooses_its_colors_and_keeps_transparency(lateen):
    picture = np.array(Image.fromarray(noise(4, 4, 3)).resize((128, 96), Image.BICUBIC).convert("RGBA"))
    picture[:20, :, 3] = 0
    Image.fromarray(picture).save("in.png")
    lateen.run("-i in.png -o out.gif")
    assert np.array_equal(rgba("out.gif")[..., 3], picture[..., 3])
    assert abs(rgba("out.gif") - picture)[20:, :, :3].mean() < 6


def save_counting(pattern, numbers):
    for number, frame in zip(numbers, counting(len(numbers))):
        Image.fromarray(frame).save(pattern % number)


def test_sequences_are_in_numeric_order_at_the_flows_rate(lateen):
    save_counting("f%d.png", range(7, 19))
    save_counting("f%03d.png", [1])
    assert lateen.run("-i f%d.png --rate 12 -o out.mkv").stderr == ""
    assert counts(read_clip("out.mkv")) == list(range(12))
    assert video("out.mkv")["r_frame_rate"] == "12/1"


def test_gaps_in_a_sequence_are_named(lateen):
    save_counting("f%04d.jpg", [1, 2, 4, 5, 9])
    assert "3, 6 to 8" in lateen.run("-i f%04d.jpg -o out.npy").stderr
    assert counts(read_clip("out.npy")) == list(range(5))


def test_a_sequence_does_not_repeat_a_warning_for_every_file(lateen):
    for number in range(9):
        Image.fromarray(tiles()).save(f"f{number}.png", icc_profile=b"nonsense" * 30)
    warnings = lateen.run("-i f%d.png -o out.npy").stderr.splitlines()
    assert len(warnings) == 4 and "f0.png" in warnings[0] and "further warnings" in warnings[3]


def test_a_sequence_that_starts_gray_keeps_its_color(lateen):
    Image.new("L", (96, 64), 9).save("f0.png")
    Image.fromarray(tiles()).save("f1.png")
    assert lateen.run("-i f%d.png -o out.npy").stderr == ""
    got = read_clip("out.npy")[..., :3]
    assert abs(got[0] - 9).max() < 0.1 and abs(got[1] - tiles()).max() < 0.1


def test_written_sequences_are_numbered_by_frame(lateen):
    write_clip("in.mp4", counting(9))
    Path("100%d").mkdir()
    lateen.run("-i in.mp4 --frames 6:9 -o 100%d/f%03d.png")
    names = sorted(Path("100%d").iterdir())
    assert [name.name for name in names] == ["f006.png", "f007.png", "f008.png"]
    assert counts(np.stack([rgba(name) for name in names])) == [6, 7, 8]


def test_a_file_with_a_patterns_name_is_itself(lateen):
    save_counting("f%d.png", range(3))
    Image.fromarray(tiles()).save("f%d.png")
    lateen.run("-i f%d.png -o out.png")
    assert_looks_like(rgba("out.png"), tiles(), 0)


def test_a_clip_does_not_fit_one_picture(lateen):
    write_clip("in.mp4", counting(3))
    lateen.refuse("run -i in.mp4 -o out.png", "out%04d.png", "--frames")
    lateen.run("-i in.mp4 --frames 2:3 -o out.png")
    assert counts(rgba("out.png")[None]) == [2]
    write_clip("one.mkv", counting(1))
    lateen.run("-i one.mkv -o one.png")
