"""A Gaussian blur and Sobel edges over 1080p video, beside GStreamer's glshader and FFmpeg's filters.

The exact pictures have nearest chroma and repeat their edge pixels. Most of a peer's worst error is that
it does otherwise.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from grade import GSTREAMER_HEAD, Pixels
from measure import verdict
from video import (FRAMES, HEIGHT, ROUNDS, WIDTH, Contender, ffmpeg, from_planes, gstreamer, last_frame,
                   to_planes, waves, write_clip)

SIGMA, WIDE_SIGMAS = 4, (16, 64)
TAP = (
    GSTREAMER_HEAD + "vec3 at(float x, float y) {\n"
    f"  return texture2D(tex, v_texcoord + vec2(x, y) / vec2({WIDTH}.0, {HEIGHT}.0)).rgb;\n}}\n"
)
SOBEL_SHADER = TAP + """void main() {
  vec3 rising = at(1.0, 1.0) - at(-1.0, -1.0), falling = at(1.0, -1.0) - at(-1.0, 1.0);
  vec3 dx = rising + falling + 2.0 * (at(1.0, 0.0) - at(-1.0, 0.0));
  vec3 dy = rising - falling + 2.0 * (at(0.0, 1.0) - at(0.0, -1.0));
  gl_FragColor = vec4(sqrt(dx * dx + dy * dy), 1.0);
}
"""


def bell(sigma: float, reach: int) -> NDArray[np.float64]:
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    return weights / weights.sum()


def gaussian_shaders(sigma: int) -> list[str]:
    """A pass for each axis, written out with constant weights, which is the fastest form on llvmpipe."""
    taps = list(enumerate(bell(sigma, 3 * sigma), -3 * sigma))
    across = " + ".join(f"{weight:.8f} * at({i}.0, 0.0)" for i, weight in taps)
    down = " + ".join(f"{weight:.8f} * at(0.0, {i}.0)" for i, weight in taps)
    return [f"{TAP}void main() {{ gl_FragColor = vec4({terms}, 1.0); }}\n" for terms in (across, down)]


def exact_gaussian(picture: Pixels, sigma: int) -> Pixels:
    reach = 6 * sigma
    for _ in range(2):
        padded = np.pad(picture, [(reach, reach), (0, 0), (0, 0)], "edge")
        kernel = np.fft.rfft(bell(sigma, reach), len(padded))[:, None, None]
        picture = np.fft.irfft(np.fft.rfft(padded, axis=0) * kernel, len(padded), 0)[2 * reach :].swapaxes(0, 1)
    return picture


def exact_sobel(picture: Pixels) -> Pixels:
    padded = np.pad(picture, [(1, 1), (1, 1), (0, 0)], "edge")
    across, down = padded[:, 2:] - padded[:, :-2], padded[2:] - padded[:-2]
    dx, dy = across[:-2] + 2 * across[1:-1] + across[2:], down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:]
    return np.minimum(np.hypot(dx, dy), 1)


def chart() -> Pixels:
    """The waves, inverted in blocks of many sizes. Their edges tell one filter from another."""
    y, x = np.mgrid[1 : HEIGHT + 1, 1 : WIDTH + 1]
    inverted = (np.floor(3 * np.log2(x)) + np.floor(3 * np.log2(y))) % 2
    return np.abs(inverted[..., None] - waves())


def ours(lateen: Path, name: str, chain: str) -> Contender:
    return Contender(name, [str(lateen), "run", "-e", chain, "-i", "IN", "-o", "OUT"])


def ffmpegs(step: str) -> list[Contender]:
    """On planes it filters Y, U and V as they are, which is another result wherever RGB is clamped or mixed."""
    return [ffmpeg(f"format=gbrp,{step},format=yuv420p", "FFmpeg in RGB"), ffmpeg(step, "FFmpeg on planes")]


def race(title: str, entries: list[tuple[Contender, Pixels]], work: Path) -> list[float]:
    """Check each contender against its exact picture, time them in turns, and give their worst errors."""
    errors = [contender.errors(work / "chart.y4m", to_planes(exact)) for contender, exact in entries]
    for turn in range(ROUNDS):
        for contender, _ in entries:
            if turn == ROUNDS // 2 or not contender.name.startswith("GStreamer"):
                contender.costs.append(contender.run(work / "clip.y4m", Path("/dev/null")))
    print(f"{title}, {FRAMES} frames of 1080p; median of {ROUNDS}, but one run of GStreamer")
    for (contender, _), error in zip(entries, errors):
        contender.report(error)
    return [error.max() for error in errors]


def outruns(lateen: Contender, peer: Contender, target: float) -> bool:
    ratio = peer.seconds / lateen.seconds
    return verdict(f"speed over {peer.name}", f"{ratio:.2f} x", f">= {target}", ratio >= target)


def is_exact(lateen: Contender, error: float, target: float) -> bool:
    return verdict(f"worst error of {lateen.name}", f"{error:.2f} levels", f"<= {target}", error <= target)


def race_blurs(lateen: Path, work: Path, picture: Pixels) -> list[bool]:
    sigmas = (SIGMA, *WIDE_SIGMAS)
    blurs = [ours(lateen, f"Lateen, sigma {sigma}", f"gaussian-blur sigma={sigma}") for sigma in sigmas]
    exact = [exact_gaussian(picture, sigma) for sigma in sigmas]
    gst, in_rgb, _ = peers = [gstreamer(gaussian_shaders(SIGMA)), *ffmpegs(f"gblur=sigma={SIGMA}")]
    entries = [*zip(blurs, exact), *((peer, exact[0]) for peer in peers)]
    errors = race(f"Gaussian blur, the peers at sigma {SIGMA}", entries, work)
    met = [is_exact(blur, error, 3) for blur, error in zip(blurs, errors)]
    met += [outruns(blurs[0], gst, 4), outruns(blurs[0], in_rgb, 0.8)]
    for sigma, blur in zip(WIDE_SIGMAS, blurs[1:]):
        ratio = blur.seconds / blurs[0].seconds
        met.append(verdict(f"time of sigma {sigma} over {SIGMA}", f"{ratio:.2f} x", "<= 1.2", ratio <= 1.2))
    return met


def race_edges(lateen: Path, work: Path, picture: Pixels) -> list[bool]:
    everyone = [ours(lateen, "Lateen", "sobel"), gstreamer([SOBEL_SHADER]), *ffmpegs("sobel")]
    edges, gst, in_rgb, _ = everyone
    exact = exact_sobel(picture)
    errors = race("Sobel edges", [(contender, exact) for contender in everyone], work)
    return [is_exact(edges, errors[0], 1), outruns(edges, gst, 2.5), outruns(edges, in_rgb, 0.8)]


def run(lateen: Path, work: Path) -> bool:
    write_clip(work / "chart.y4m", 2, chart)
    write_clip(work / "clip.y4m", FRAMES)
    picture = from_planes(last_frame(work / "chart.y4m"))
    return all(race_blurs(lateen, work, picture) + race_edges(lateen, work, picture))
