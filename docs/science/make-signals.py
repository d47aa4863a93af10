#!/usr/bin/env python3
"""Draw the pictures of the pages on filters, the codec, the migration and the long exposure.

usage: make-signals.py LATEEN
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent.parent / "data/examples"
SCENE = HERE.parent.parent / "data/examples/scene/scene.fs"
LATEEN = Path(sys.argv[1]).resolve()


def run(*words: str | Path) -> np.ndarray:
    subprocess.run([LATEEN, "run", *words, "-o", "out=out.npy"], check=True)
    return np.load("out.npy")


def save(name: str, panels: dict[str, Image.Image]) -> None:
    width, height = next(iter(panels.values())).size
    page = Image.new("RGB", ((width + 8) * len(panels) + 8, height + 34), "white")
    font = ImageFont.truetype("DejaVuSans.ttf", 13)
    for index, (title, panel) in enumerate(panels.items()):
        page.paste(panel, (8 + index * (width + 8), 26))
        ImageDraw.Draw(page).text((8 + index * (width + 8), 6), title, "black", font)
    page.save(HERE / f"{name}.png", optimize=True)


def plot(signal: np.ndarray) -> Image.Image:
    large = Image.new("RGB", (len(signal), 450), "#f3f4f6")
    ImageDraw.Draw(large).line(list(enumerate(225 - 90 * signal)), "#1c64c8", 3)
    return large.resize((256, 144), Image.LANCZOS)


def section(table: np.ndarray) -> Image.Image:
    shades = np.uint8(128 - 127 * table / abs(table).max())
    return Image.fromarray(shades).resize((320, 256), Image.BILINEAR)


def picture(frame: np.ndarray) -> Image.Image:
    return Image.fromarray(np.uint8(np.rint(frame[..., :3].clip(0, 1) * 255)))


def main() -> None:
    save("filters", {"in": plot(run("-i", EXAMPLES / "signals/noisy.csv")),
                     **{name: plot(run(EXAMPLES / name)) for name in ("fir.flow", "iir.flow")}})
    traces = run("-i", EXAMPLES / "kirchhoff/diffractor.sgy")
    save("kirchhoff", {"Traces at zero offset": section(traces[::8].T),
                       "The image": section(run(EXAMPLES / "kirchhoff.flow"))})
    picture(run(SCENE, "--size", "384x216")).save("scene.png")
    coded = run(EXAMPLES / "dct-codec.flow", "-i", "scene.png", "-o", "psnr=psnr.csv",
                "--set", "quantize.quality=10")
    save("dct-codec", {"in": Image.open("scene.png"), f"out: {np.loadtxt('psnr.csv'):.1f} dB": picture(coded)})
    np.save("clip.npy", clip := run(SCENE, "--size", "256x144", "--frames", "0:60"))
    stacks = {op: picture(run(EXAMPLES / "long-exposure.flow", "-i", "clip.npy", "--set", f"stack.op={op}"))
              for op in ("mean", "max")}
    save("long-exposure", {"One frame": picture(clip[0]), **stacks})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
