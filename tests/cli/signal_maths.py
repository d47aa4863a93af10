"""Filters and a block codec, evaluated directly from their definitions in 64 bits."""

import io

import numpy as np
from PIL import Image


def recurse(b, a, signal):
    """y[n] = b[0] x[n] + b[1] x[n-1] + ... - a[0] y[n-1] - a[1] y[n-2], along the first axis."""
    signal = np.asarray(signal, float)
    result = np.apply_along_axis(lambda line: np.convolve(line, b)[: len(line)], 0, signal)
    if len(a):
        last = before = 0
        for n, fed in enumerate(result):
            before, last = last, fed - a[0] * last - a[1] * before
            result[n] = last
    return result


def convolve_2d(table, kernel):
    """The middle of the full convolution."""
    (rows, columns), (height, width) = np.shape(kernel), table.shape[:2]
    full = np.zeros((height + rows - 1, width + columns - 1, *table.shape[2:]))
    for (i, j), weight in np.ndenumerate(kernel):
        full[i : i + height, j : j + width] += weight * table
    return full[(rows - 1) // 2 :, (columns - 1) // 2 :][:height, :width]


def through_libjpeg(picture, quality):
    """Bytes of RGB, coded with whole chroma and decoded again."""
    coded = io.BytesIO()
    Image.fromarray(picture).save(coded, "JPEG", quality=quality, subsampling=0)
    return Image.open(coded)


def through_blocks(picture, quality):
    """The same round trip with no rounding on the way but the quantizer's, whose steps are libjpeg's."""
    tables = through_libjpeg(picture, quality).quantization
    steps = np.stack([np.reshape(tables[n], (8, 8)) for n in (0, 1, 1)], -1)[None, :, None]
    luma = np.array([0.299, 0.587, 0.114])
    matrix = np.array([luma, ([0, 0, 1] - luma) / 1.772, ([1, 0, 0] - luma) / 1.402])
    basis = np.cos(np.outer(np.arange(8), np.arange(8) + 0.5) * np.pi / 8) / 2
    basis[0] /= np.sqrt(2)
    height, width = picture.shape[:2]
    padded = np.pad(picture, [(0, -height % 8), (0, -width % 8), (0, 0)], "edge")
    blocks = (padded @ matrix.T - [128, 0, 0]).reshape(len(padded) // 8, 8, -1, 8, 3)
    kept = np.rint(np.einsum("ui,vj,aibjc->aubvc", basis, basis, blocks, optimize=True) / steps) * steps
    back = np.einsum("ui,vj,aubvc->aibjc", basis, basis, kept, optimize=True).reshape(padded.shape)
    return np.rint(((back + [128, 0, 0]) @ np.linalg.inv(matrix).T).clip(0, 255))[:height, :width]


def psnr(picture, other):
    return 10 * np.log10(255**2 / np.mean((np.asarray(picture, float) - other) ** 2))
