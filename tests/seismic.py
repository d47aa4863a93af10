"""SEG-Y files written byte by byte, the survey of a point diffractor, and its migration in plain NumPy.

`python3 tests/seismic.py FILE` writes the survey that the example kirchhoff.flow opens.
"""

import struct
import sys
from pathlib import Path

import numpy as np

SAMPLES, INTERVAL, VELOCITY = 256, 0.004, 2000.0
COLUMNS, SPACING = 64, 12.5
PEAK, PEAK_COLUMN, PEAK_SAMPLE = 0.9541, 32, 100

IBM, INT32, INT16, IEEE, INT8 = 1, 2, 3, 5, 8

# Where each field of a trace header starts, counted from 1 as in the standard, and its type.
FIELDS = {
    "record": (9, "i"), "cdp": (21, "i"), "kind": (29, "h"), "offset": (37, "i"), "group_z": (41, "i"),
    "source_z": (45, "i"), "z_scalar": (69, "h"), "scalar": (71, "h"), "source_x": (73, "i"),
    "source_y": (77, "i"), "group_x": (81, "i"), "group_y": (85, "i"), "delay": (109, "h"),
    "samples": (115, "H"), "interval": (117, "H"), "cdp_x": (181, "i"), "cdp_y": (185, "i"),
    "inline": (189, "i"), "crossline": (193, "i"), "time_scalar": (215, "h"),
}


def ibm_words(values):
    """A sign, a power of 16 with a bias of 64, and a fraction of 24 bits."""
    size = np.abs(np.asarray(values, float))
    power = -(-np.frexp(size)[1] // 4)
    fraction = np.floor(size / 16.0**power * 2**24).astype(np.uint32)
    words = (values < 0).astype(np.uint32) << 31 | (power + 64).astype(np.uint32) << 24 | fraction
    return np.where(size > 0, words, 0)


def write_segy(path, traces, code=IEEE, order=">", microseconds=4000, extended=0, **fields):
    """A row of `traces` is a trace. Each of `fields` is one whole number, or one for each trace."""
    count, samples = traces.shape
    lines = "".join(f"C{line:2} {'WRITTEN BY THE TESTS OF LATEEN' * (line == 1):76}" for line in range(1, 41))
    binary = bytearray(400)
    facts = {3217: microseconds, 3221: samples, 3225: code, 3501: 0x100, 3503: 1, 3505: extended}
    for at, value in facts.items():
        struct.pack_into(order + "H", binary, at - 3201, value)
    headers = np.zeros((count, 240), np.uint8)
    for name, value in {"kind": 1, "samples": samples, "interval": microseconds, **fields}.items():
        at, kind = FIELDS[name]
        packed = np.broadcast_to(value, count).astype(order + kind).view(np.uint8).reshape(count, -1)
        headers[:, at - 1 : at - 1 + packed.shape[1]] = packed
    dtype = order + {IBM: "u4", INT32: "i4", INT16: "i2", IEEE: "f4", INT8: "i1"}[code]
    body = np.ascontiguousarray(ibm_words(traces) if code == IBM else traces, dtype).view(np.uint8)
    head = lines.encode("cp037") + binary + b"\x40" * 3200 * extended
    Path(path).write_bytes(head + np.hstack([headers, body]).tobytes())


def travel_time(x, t0, source, group, velocity=VELOCITY):
    return np.hypot(t0 / 2, (x - source) / velocity) + np.hypot(t0 / 2, (x - group) / velocity)


def diffractor(repeats=1):
    """Traces, source x and receiver x: 64 midpoints times 8 offsets, over a point at 400 m and 0.4 s."""
    midpoint, half = np.meshgrid(np.arange(COLUMNS) * SPACING, np.arange(8) * 25.0, indexing="ij")
    source, group = np.tile((midpoint - half).ravel(), repeats), np.tile((midpoint + half).ravel(), repeats)
    lag = np.arange(SAMPLES) * INTERVAL - travel_time(400, 0.4, source, group)[:, None]
    phase = (np.pi * 25 * lag) ** 2
    ricker = np.where(phase < 20, (1 - 2 * phase) * np.exp(-phase), 0)
    return ricker.astype(np.float32), source, group


def write_diffractor(path, repeats=1, **options):
    """Its coordinates are in tenths of a meter, so a reader must heed their scalar."""
    traces, source, group = diffractor(repeats)
    write_segy(path, traces, scalar=-10, source_x=np.rint(source * 10), group_x=np.rint(group * 10),
               offset=np.rint(group - source), cdp_x=np.rint((source + group) * 5), **options)


def migrate(traces, source, group, velocity=VELOCITY, weight=lambda x, t0, source, group: 1 / 512, delay=0):
    """The image, with a row for each time and a column for each position."""
    x, t0 = np.arange(COLUMNS) * SPACING, np.arange(SAMPLES)[:, None] * INTERVAL
    times = delay + np.arange(traces.shape[1]) * INTERVAL
    image = np.zeros((SAMPLES, COLUMNS))
    for trace, xs, xr in zip(traces, source, group):
        image += weight(x, t0, xs, xr) * np.interp(travel_time(x, t0, xs, xr, velocity), times, trace, 0, 0)
    return image


if __name__ == "__main__":
    write_diffractor(sys.argv[1])
