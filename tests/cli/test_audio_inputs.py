"""Units with audio inputs hear the clock."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

from support import write_shader

# From 0.5 s on, the left channel has half-scale 3 kHz, and the right a quarter-scale 9 kHz.
TONES = "aevalsrc='0.5*sin(2*PI*3000*t)*gte(t,0.5)|0.25*sin(2*PI*9000*t)*gte(t,0.5)':d=4:s={rate}"


def write_clip(name, rate=48000, options=""):
    inputs = ["-f", "lavfi", "-i", "color=s=16x16:r=5:d=4", "-f", "lavfi", "-i", TONES.format(rate=rate)]
    subprocess.run(["ffmpeg", "-v", "error", *inputs, *options.split(), name], check=True)


def hear(lateen, kind, options, **call):
    """Frames x channels x 64."""
    header = {"INPUTS": [{"NAME": "sound", "TYPE": kind, "MAX": 64}]}
    write_shader("ear.fs", "gl_FragColor = IMG_THIS_PIXEL(sound);", header=header)
    lateen.run(f"ear.fs --size 64x2 -o out.npy {options}", **call)
    return np.load("out.npy")[:, ::-1, :, 0]


def test_a_waveform_is_the_samples_around_each_frame(lateen):
    write_clip("in.mov", options="-c:a pcm_f32le")
    t = np.arange(20)[:, None] / 5 + (np.arange(64) - 32) / 48000
    tones = np.stack([0.5 * np.sin(2 * np.pi * 3000 * t), 0.25 * np.sin(2 * np.pi * 9000 * t)], 1)
    wanted = 0.5 + 0.5 * tones * (t[:, None] >= 0.5)
    np.testing.assert_allclose(hear(lateen, "audio", "-i in.mov"), wanted, atol=1e-5)
    np.testing.assert_allclose(hear(lateen, "audio", "-i in.mov --frames 17:19"), wanted[17:19], atol=1e-5)


@pytest.mark.parametrize("piped", [False, True])
def test_a_spectrum_shows_each_channels_tone_in_step(lateen, piped):
    write_clip("in.mkv", 44100, "-c:a flac -output_ts_offset 10")
    feed = Path("in.mkv").read_bytes() if piped else b""
    bands = hear(lateen, "audioFFT", "-i -" if piped else "-i in.mkv", feed=feed)
    assert bands[:3].max() < 1e-3
    assert (bands[3:].argmax(-1) == [3000 // 375, 9000 // 375]).all()
    np.testing.assert_allclose(bands[3:].max(-1), [[0.5, 0.25]] * 17, atol=0.1 if piped else 0.01)


def test_without_sound_they_hear_silence(lateen):
    write_clip("mute.mp4", options="-an")
    for options in ("-i mute.mp4", "--frames 0:2"):
        assert (hear(lateen, "audio", options) == 0.5).all()
        assert (hear(lateen, "audioFFT", options) == 0).all()
