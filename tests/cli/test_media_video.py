"""Video in and out: geometry, color, time and codecs."""

import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from footage import X264, assert_looks_like, counting, counts, ffmpeg, frame_times, noise, probe, read_clip
from footage import mostly_slow, run_with, samples, still_clip, tiles, tone, video, write_clip
from support import node, write_flow, write_shader

COPY = "gl_FragColor = IMG_THIS_PIXEL(inputImage);"
VP9 = "-c:v libvpx-vp9"


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarters", range(4))
def test_rotation(lateen, quarters, mirrored):
    still_clip("in.mp4", tiles(), then="setsar=3/2")
    matrix = np.diag([-1 if mirrored else 1, 1]) @ np.linalg.matrix_power([[0, 1], [-1, 0]], quarters) * 65536
    data = bytearray(Path("in.mp4").read_bytes())
    struct.pack_into(">2i4x2i", data, data.index(b"tkhd") + 44, *matrix.flat)
    Path("in.mp4").write_bytes(data)
    lateen.run("-i in.mp4 -o out.mp4")
    assert_looks_like(read_clip("out.mp4"), np.rot90(tiles()[:, ::-1] if mirrored else tiles(), -quarters), 6)
    assert video("out.mp4")["sample_aspect_ratio"] == ("2:3" if quarters % 2 else "3:2")
    assert "side_data_list" not in video("out.mp4")


@pytest.mark.parametrize("name", ["out.mp4", "out.mkv", "out.webm", "out.y4m", "out.avi"])
def test_pixel_aspect_is_kept(lateen, name):
    still_clip("in.mkv", tiles(), then="setsar=4/3")
    lateen.run(f"-i in.mkv -o {name}")
    assert video(name)["sample_aspect_ratio"] == "4:3"


@pytest.mark.parametrize("turn, aspect", [("clockwise", "3:4"), ("half", "4:3")])
def test_pixel_aspect_turns_with_the_picture(lateen, turn, aspect):
    still_clip("in.mkv", tiles(), then="setsar=4/3")
    lateen.run(f"-e 'quarter-turn turn={turn}' -i in.mkv -o out.y4m")
    assert video("out.y4m")["sample_aspect_ratio"] == aspect


@pytest.mark.parametrize(
    "sink, size", [("out.mp4", (100, 68)), ("out.webm", (99, 67)), ("out.mkv codec=ffv1", (99, 67))]
)
def test_odd_sizes(lateen, sink, size):
    still_clip("in.mkv", tiles(99, 67), "-c:v ffv1")
    run_with(lateen, "in.mkv", sink)
    got = read_clip(sink.split()[0])
    assert_looks_like(got, tiles(*size), 6)
    assert abs(got[:, -1, -1, :3] - tiles()[-1, -1]).max() < 10


def test_a_spliced_clip_that_changes_size_is_fitted(lateen):
    still_clip("a.ts", tiles(96, 64))
    still_clip("b.ts", tiles(96, 128))
    Path("in.ts").write_bytes(Path("a.ts").read_bytes() + Path("b.ts").read_bytes())
    assert "96x128" in lateen.run("-i in.ts -o out.mkv").stderr
    got = read_clip("out.mkv")
    assert_looks_like(got[:3], tiles(), 6)
    assert_looks_like(got[3:, :, 24:72], tiles(48, 64), 12)
    assert got[3:, :, :16, :3].max() < 8
    assert np.allclose(frame_times("out.mkv"), np.arange(6) / 25)


@pytest.mark.parametrize("name, options", [("in.mkv", f"{X264} -flags +ildct"), ("in.y4m", "")])
def test_interlacing_draws_one_warning(lateen, name, options):
    still_clip(name, tiles(), options, then="setfield=tff")
    assert lateen.run(f"-i {name} -o out.mkv").stderr.count("is interlaced") == 1


def test_cover_art_is_not_the_video(lateen):
    Image.fromarray(tiles(300, 200)).save("cover.png")
    write_clip("plain.mp4", counting(5))
    ffmpeg("-i cover.png -i plain.mp4 -map 0 -map 1 -c copy -disposition:0 attached_pic in.mp4")
    lateen.run("-i in.mp4 -o out.npy")
    assert counts(read_clip("out.npy")) == list(range(5))
    ffmpeg(f"{tone(0)} -i cover.png -map 0 -map 1 -c:v copy song.mp3")
    lateen.run("-i song.mp3 -o out.png")
    assert_looks_like(read_clip("out.png"), tiles(300, 200), 0)


@pytest.mark.parametrize("levels", ["tv", "pc"])
@pytest.mark.parametrize("matrix", mostly_slow(["bt470bg", "bt709", "smpte240m", "bt2020nc"], 3))
def test_matrix_and_range_in_and_out(lateen, matrix, levels):
    still_clip("in.mp4", tiles(), matrix=matrix, levels=levels)
    write_shader("copy.fs", COPY)
    lateen.run("-i in.mp4 -o out.npy")
    lateen.run("copy.fs -i in.mp4 -o out.mp4")
    assert_looks_like(read_clip("out.npy"), tiles())
    assert_looks_like(read_clip("out.mp4"), tiles(), 6)
    assert {"color_space", "color_range", "color_primaries", "color_transfer"} <= set(video("out.mp4"))


@pytest.mark.parametrize("siting, first", [("left", 0), ("center", 0.5)])
def test_chroma_siting_in_and_out(lateen, siting, first):
    ramp = np.tile(np.arange(16) * 8 + 68, (8, 1))
    planes = np.concatenate([np.full(512, 126), np.full(128, 128), ramp.flat]).astype(np.uint8)
    options = f"-c:v ffv1 -colorspace bt709 -chroma_sample_location {siting}"
    ffmpeg(f"-f rawvideo -pix_fmt yuv420p -s 32x16 -i - {options} in.mkv", planes.tobytes())
    lateen.run("-i in.mkv -o out.npy")
    red_difference = (np.arange(32) - first) * 4 + 68 - 128
    wanted = 110 / 219 + 1.5748 * red_difference / 224
    assert abs(np.load("out.npy")[0, 8, :, 0] - wanted)[2:-2].max() < 0.004
    lateen.run("-i in.mkv -o out.mp4")
    assert video("out.mp4")["chroma_location"] == siting


@pytest.mark.parametrize(
    "layout",
    "nv12 nv21 yuyv422 uyvy422 yuv410p yuv411p yuv440p yuv444p12be".split()
    + "bgr0 argb bgr24 rgb565le gbrp10le bgr48be".split(),
)
def test_pixel_formats(lateen, layout):
    still_clip("in.nut", tiles(192, 128), "-c:v rawvideo", layout=layout, matrix="smpte170m")
    lateen.run("-i in.nut -o out.npy")
    assert_looks_like(read_clip("out.npy"), tiles(192, 128), 8 if "565" in layout else 3)


@pytest.mark.parametrize("layout", "yuv420p yuv422p10le yuv444p12le yuva420p bgr0 bgra gbrp16le gray".split())
def test_ffv1_keeps_every_sample(lateen, layout):
    write_clip("in.mkv", noise(2, 70, 66, 4), "-c:v ffv1", layout=layout, levels="pc")
    run_with(lateen, "in.mkv", "out.mkv codec=ffv1")
    assert video("out.mkv")["pix_fmt"] == layout
    plain = "rgb24" if layout == "bgr0" else None
    assert samples("out.mkv", plain) == samples("in.mkv", plain)


@pytest.mark.parametrize(
    "sink, layout",
    [
        ("out.mp4", "yuv420p10le"),
        ("out.mp4 codec=hevc", "yuv420p12le"),
        ("out.mp4 depth=8", "yuv420p"),
        ("out.webm", "yuv420p12le"),
    ],
)
def test_depth_is_the_sources_as_far_as_the_codec_allows(lateen, sink, layout):
    still_clip("in.mkv", tiles(), "-c:v ffv1", layout="yuv420p12le")
    run_with(lateen, "in.mkv", sink)
    assert video(sink.split()[0])["pix_fmt"] == layout
    assert_looks_like(read_clip(sink.split()[0]), tiles(), 6)


@pytest.mark.parametrize(
    "name, options, layout, decoder",
    [("a.webm", VP9, "yuva420p", VP9), ("a.mov", "-c:v prores_ks -profile:v 4", "yuva444p10le", "")],
)
def test_alpha_in_and_out(lateen, name, options, layout, decoder):
    veiled = np.dstack([tiles(), tiles()[::-1, :, 0]])
    still_clip(name, veiled, options, layout=layout)
    write_shader("copy.fs", COPY)
    lateen.run(f"copy.fs -i {name} -o out-{name}")
    assert_looks_like(read_clip(f"out-{name}", decoder), veiled, 8)
    assert "no alpha" in lateen.run(f"-i {name} -o out.mp4").stderr


def test_rgb_video_keeps_its_alpha_too(lateen):
    veiled = np.dstack([tiles(), tiles()[::-1, :, 0]])
    still_clip("in.mkv", veiled, "-c:v ffv1", layout="bgra")
    for name in ("out.mkv", "out.mov"):
        lateen.run(f"-i in.mkv -o {name}")
        assert_looks_like(read_clip(name), veiled, 8)
    assert "no alpha" in lateen.run("-i in.mkv -o out.mp4").stderr


def test_alpha_made_by_a_unit_is_written_when_asked(lateen):
    still_clip("in.mp4", tiles())
    write_shader("key.fs", "gl_FragColor = vec4(IMG_THIS_PIXEL(inputImage).rgb, 0.4);")
    run_with(lateen, "in.mp4", "out.mov channels=4", "key.fs")
    assert abs(read_clip("out.mov")[..., 3] - 102).max() <= 1


@pytest.mark.parametrize("transfer", ["smpte2084", "arib-std-b67"])
def test_hdr_pixels_and_tags_agree(lateen, transfer):
    options = f"-c:v ffv1 -color_primaries bt2020 -color_trc {transfer}"
    still_clip("in.mkv", tiles(), options, layout="yuv420p10le", matrix="bt2020nc")
    keys = ("color_space", "color_primaries", "color_transfer")
    run_with(lateen, "in.mkv color=keep", "kept.mp4")
    assert [video("kept.mp4")[key] for key in keys] == ["bt2020nc", "bt2020", transfer]
    assert_looks_like(read_clip("kept.mp4"), tiles(), 6)
    lateen.run("-i in.mkv -o mapped.mp4")
    assert [video("mapped.mp4")[key] for key in keys] == ["bt709"] * 3
    assert abs(read_clip("mapped.mp4")[..., :3] - tiles()).mean() > 8


@pytest.mark.parametrize("name", ["out.mp4", "out.mov", "out.mkv", "out.webm", "out.ts"])
@pytest.mark.parametrize("pauses", mostly_slow(["10*gte(N,7)+30*gte(N,19)", "50*gte(N,1)", "N*N"], 3))
def test_uneven_frames_keep_their_times(lateen, name, pauses):
    write_clip("in.mkv", counting(20), f"{X264} -output_ts_offset 7", then=f"setpts='N+{pauses}'")
    lateen.run(f"-i in.mkv -o {name}")
    assert counts(read_clip(name)) == list(range(20))
    assert np.allclose(np.diff(frame_times(name)), np.diff(frame_times("in.mkv")), atol=0.0011)


def test_y4m_warns_of_uneven_frames(lateen):
    write_clip("in.mkv", counting(6), then="setpts='N+9*gte(N,3)'")
    assert "unevenly" in lateen.run("-i in.mkv -o out.y4m").stderr
    assert counts(read_clip("out.y4m")) == list(range(6))


@pytest.mark.parametrize("source", ["in.mp4", "in.mkv", "in.avi", "in.ts", "in.flv", "in.h264"])
def test_a_fractional_rate_stays_exact(lateen, source):
    write_clip(source, counting(50), rate="24000/1001")
    assert lateen.run(f"-i {source} -o out.mp4").stderr == ""
    assert counts(read_clip("out.mp4")) == list(range(50))
    assert np.allclose(frame_times("out.mp4"), np.arange(50) * 1001 / 24000, atol=1e-5)


def test_a_clip_of_unknown_length_through_a_pipe(lateen):
    write_clip("in.mkv", counting(30), f"{X264} -live 1")
    lateen.run("-i - -o out.npy", feed=Path("in.mkv").read_bytes())
    assert counts(read_clip("out.npy")) == list(range(30))


def test_frames_hidden_by_an_edit_list_are_not_counted(lateen):
    write_clip("whole.mp4", counting(90), f"{X264} -g 20 -sc_threshold 0")
    ffmpeg("-ss 0.4 -i whole.mp4 -c copy in.mp4")
    lateen.run("-i in.mp4 --frames 45:48 -o out.npy")
    assert counts(read_clip("out.npy")) == [55, 56, 57]


@pytest.mark.parametrize(
    "sink, codec",
    [
        *[(f"out.{name}", "h264") for name in ("mp4", "MOV", "mkv", "avi", "ts", "flv")],
        *[(f"out.mp4 codec={codec}", codec) for codec in ("hevc", "av1", "vp9")],
        *[(f"out.mkv codec={codec}", codec) for codec in ("hevc", "av1", "prores", "ffv1")],
        ("out.mov codec=prores", "prores"),
        ("out.webm", "vp9"),
        ("out.gif", "gif"),
    ],
)
def test_codecs(lateen, sink, codec):
    still_clip("in.mp4", tiles())
    assert run_with(lateen, "in.mp4", sink).stderr == ""
    name = sink.split()[0]
    assert video(name)["codec_name"] == codec
    assert len(read_clip(name)) == 3
    assert_looks_like(read_clip(name), tiles(), 8)


@pytest.mark.parametrize("codec", mostly_slow(["h264", "hevc", "av1", "vp9", "prores"], 4))
def test_quality_buys_size(lateen, codec):
    ffmpeg("-f lavfi -i testsrc2=s=96x48,noise=alls=20 -frames:v 2 -pix_fmt yuv420p in.y4m")
    sizes = []
    for quality in (0, 60, 100):
        run_with(lateen, "in.y4m", f"out.mkv codec={codec} quality={quality}")
        sizes.append(Path("out.mkv").stat().st_size)
    assert sizes[0] < sizes[1] < sizes[2]


def test_several_sinks_from_one_run(lateen):
    write_clip("in.mp4", counting(10), f"{tone(0.1)} {X264}")
    names = ["a.mp4", "b.webm", "c.npy", "d.y4m"]
    sinks = [node(name[0], "file-sink", "clip", path=name) for name in names]
    write_flow("all.flow", node("clip", "file-source", path="in.mp4"), *sinks)
    lateen.run("all.flow")
    for name in names:
        assert counts(read_clip(name)) == list(range(10))
    assert len(probe("a.mp4")["streams"]) == len(probe("b.webm")["streams"]) == 2


@pytest.mark.parametrize("name", ["out.mov", "out.mp4", "out.mkv"])
def test_timecode_metadata_and_chapters(lateen, name):
    chapters = "".join(f"[CHAPTER]\nTIMEBASE=1/1\nSTART={n}\nEND={n + 1}\ntitle=part {n}\n" for n in range(3))
    Path("tags").write_text(f";FFMETADATA1\ntitle=Été\n{chapters}")
    write_clip("in.mov", counting(75), f"-i tags -map_metadata 1 -timecode 10:00:00:00 {X264}")
    lateen.run(f"-i in.mov --frames 30:75 -o {name}")
    facts = probe(name)
    tags = {key.lower(): value for key, value in (facts["format"]["tags"] | video(name)["tags"]).items()}
    assert (tags["title"], tags["timecode"]) == ("Été", "10:00:01:05")
    starts = [(chapter["tags"]["title"], float(chapter["start_time"])) for chapter in facts["chapters"]]
    assert starts == [("part 1", 0), ("part 2", 0.8)]
