"""The clock's sound in video sinks."""

from pathlib import Path

import pytest

from footage import X264, counting, ffmpeg, frame_times, hear, mostly_slow, streams, tone, write_clip


def near(seconds, within=0.012):
    return pytest.approx(seconds, abs=within)


@pytest.mark.parametrize(
    "source, codec, sink, written",
    [
        ("in.mp4", "aac", "out.mp4", "aac"),
        ("in.mp4", "aac", "out.mkv", "aac"),
        ("in.mp4", "aac", "out.ts", "aac"),
        ("in.mp4", "aac", "out.flv", "aac"),
        ("in.mp4", "aac", "out.webm", "opus"),
        ("in.mp4", "aac", "out.avi", "pcm_s16le"),
        ("in.ts", "aac", "out.mp4", "aac"),
        ("in.ts", "aac", "out.mkv", "aac"),
        ("in.ts", "mp2", "out.mp4", "aac"),
        ("in.mov", "pcm_s24le", "out.mov", "pcm_s24le"),
        ("in.mov", "pcm_s16be", "out.mp4", "aac"),
        ("in.mkv", "flac", "out.mkv", "flac"),
        ("in.mkv", "libvorbis", "out.mp4", "aac"),
        ("in.mkv", "libopus", "out.webm", "opus"),
        ("in.mkv", "libopus", "out.mp4", "opus"),
        ("in.avi", "libmp3lame", "out.mp4", "mp3"),
        ("in.avi", "ac3", "out.avi", "ac3"),
    ],
)
@pytest.mark.parametrize("first, end", mostly_slow([(20, 40), (0, None)], 2))
def test_sound_is_in_step_and_cut_with_the_frames(lateen, source, codec, sink, written, first, end):
    write_clip(source, counting(50), f"{tone(1.2, rate=44100)} -c:a {codec} {X264} -bf 0")
    start, stop = hear(source)
    skipped = frame_times(source)[first] - frame_times(source)[0]
    assert lateen.run(f"-i {source} -o {sink}" + (f" --frames {first}:{end}" if end else "")).stderr == ""
    assert [track["codec_name"] for track in streams(sink, "audio")] == [written]
    assert hear(sink) == (near(start - skipped, 0.03), near((end - first) / 25 if end else stop, 0.11))


def test_every_track_is_copied_bit_for_bit(lateen):
    labels = "-metadata:s:a:0 language=fra -metadata:s:a:1 language=deu"
    write_clip("in.mp4", counting(50), f"{tone(0.4)} {tone(1.5)} -map 0 -map 1 -map 2 {labels} {X264}")
    lateen.run("-i in.mp4 -o out.mp4")
    assert [track["tags"]["language"] for track in streams("out.mp4", "audio")] == ["fra", "deu"]
    assert frame_times("out.mp4")[0] == 0
    for track in range(2):
        decode = f"-map 0:a:{track} -f s16le -"
        assert ffmpeg(f"-i out.mp4 {decode}") == ffmpeg(f"-i in.mp4 {decode}")


def test_plain_samples_are_cut_exactly(lateen):
    write_clip("in.mov", counting(50), f"-f lavfi -i anoisesrc=d=2:r=48000 -c:a pcm_s16le {X264}")
    lateen.run("-i in.mov --frames 7:18 -o out.mov")
    assert ffmpeg("-i out.mov -f s16le -") == ffmpeg("-i in.mov -f s16le -")[7 * 3840 : 18 * 3840]


@pytest.mark.parametrize("sink", ["out.mp4", "out.mkv", "out.webm", "out.avi"])
def test_sound_that_starts_late(lateen, sink):
    write_clip("in.mkv", counting(50), f"-itsoffset 0.7 {tone(0.3, 1.3)} -c:a ac3 {X264}")
    lateen.run(f"-i in.mkv -o {sink}")
    assert hear(sink)[0] == near(1.0)


@pytest.mark.parametrize("sink", ["out.mp4", "out.mkv"])
def test_sound_before_and_after_the_picture_is_kept(lateen, sink):
    write_clip("in.mkv", counting(25), f"{tone(0.2, 3)} -c:a flac {X264}", then="setpts=N+20")
    lateen.run(f"-i in.mkv -o {sink}")
    assert hear(sink) == (near(-0.6), near(2.2, 0.05))


def test_packets_shorter_than_the_containers_tick(lateen):
    write_clip("in.mkv", counting(50), f"{tone(1.2)} -c:a truehd -strict -2 {X264}")
    lateen.run("-i in.mkv -o out.mkv")
    assert hear("out.mkv")[0] == near(1.2)


def test_surround_sound_keeps_its_channels(lateen):
    write_clip("in.mkv", counting(25), f"{tone(0.5, 1)} -c:a ac3 -ac 6 {X264}")
    lateen.run("-i in.mkv -o out.webm")
    assert streams("out.webm", "audio")[0]["channels"] == 6


def test_sound_through_a_pipe(lateen):
    write_clip("in.mkv", counting(50), f"{tone(1.2)} -c:a flac {X264}")
    lateen.run("-i - -o out.mp4 --frames 10:50", feed=Path("in.mkv").read_bytes())
    assert hear("out.mp4") == (near(0.8), near(1.6, 0.05))


def test_a_track_that_cannot_go_is_named(lateen):
    write_clip("in.mp4", counting(5), f"{tone(0, 0.2)} -map 0 -map 1 -map 1 {X264}")
    assert "sound track 2" in lateen.run("-i in.mp4 -o out.flv").stderr
