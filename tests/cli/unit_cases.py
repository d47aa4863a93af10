"""Draws many library units in one run, and holds the plain maths that their tests share.

Pictures here are H x W x 4 arrays of straight alpha with row 0 at the top.
"""

import numpy as np
import pytest

from support import Lateen, node, write_flow

HEIGHT, WIDTH = 30, 44
LUMA = np.array([0.2126, 0.7152, 0.0722])


def speckles(seed, height=HEIGHT, width=WIDTH, opaque=False):
    """Random colors. Unless opaque, a sixth is transparent, a sixth opaque, and the rest between."""
    picture = np.random.default_rng(seed).random((height, width, 4)).astype(np.float32).astype(float)
    picture[..., 3] = 1 if opaque else np.clip(np.round(picture[..., 3] * 12 - 2) / 8, 0, 1)
    return picture


PICTURE, LAYER, OPAQUE = speckles(1), speckles(2), speckles(3, opaque=True)
RGB, ALPHA = PICTURE[..., :3], PICTURE[..., 3:]


def centers(height=HEIGHT, width=WIDTH):
    """Each pixel's center as x + iy, from the bottom left."""
    return np.arange(width) + 0.5 + 1j * (height - 0.5 - np.arange(height))[:, None]


XY, MIDDLE = centers(), complex(WIDTH, HEIGHT) / 2


def join(color, alpha=ALPHA):
    shape = np.broadcast_shapes(np.shape(color)[:-1], np.shape(alpha)[:-1])
    return np.concatenate([np.broadcast_to(color, (*shape, 3)), np.broadcast_to(alpha, (*shape, 1))], -1)


def flat(color, height=HEIGHT, width=WIDTH):
    return np.full((height, width, 4), [*color, 1][:4], float)


def row(*colors):
    """A picture with one opaque pixel for each color or gray."""
    return join(np.array([[np.broadcast_to(color, 3) for color in colors]], float), 1)


def weigh(picture):
    return join(picture[..., :3] * picture[..., 3:], picture[..., 3:])


def unweigh(picture):
    alpha = picture[..., 3:]
    return join(picture[..., :3] / np.where(alpha > 0, alpha, np.inf), alpha)


def lerp(first, second, part):
    return np.asarray(first) * (1 - part) + np.asarray(second) * part


def fade(first, second, part):
    return unweigh(lerp(weigh(first), weigh(second), np.asarray(part)[..., None]))


def over(above, below):
    return unweigh(weigh(above) + weigh(below) * (1 - above[..., 3:]))


def luma(picture):
    return picture[..., :3] @ LUMA[:, None]


def ease(value, start, end):
    part = np.clip((value - start) / (end - start), 0, 1)
    return 3 * part**2 - 2 * part**3


def rotor(degrees):
    return np.exp(1j * np.radians(degrees))


def windows(picture, radius):
    """The square around each pixel, on two further axes, with the edges repeated."""
    padded = np.pad(picture, [(radius, radius)] * 2 + [(0, 0)], "edge")
    return np.lib.stride_tricks.sliding_window_view(padded, (2 * radius + 1,) * 2, (0, 1))


def separable(picture, down, across):
    """Applies one matrix to the columns and one to the rows."""
    return np.einsum("yi,ijc,xj->yxc", down, picture, across, optimize=True)


def gaussian(picture, sigma):
    def matrix(size):
        offsets = np.arange(-int(6 * sigma) - 1, int(6 * sigma) + 2)
        bell = np.exp(-0.5 * (offsets / sigma) ** 2)
        rows = [np.bincount(np.clip(at + offsets, 0, size - 1), bell, size) for at in range(size)]
        return np.array(rows) / bell.sum()

    return separable(picture, matrix(picture.shape[0]), matrix(picture.shape[1]))


def sample(picture, at, beyond="edge"):
    """The premultiplied picture, interpolated at points x + iy. `beyond` is a mode of np.pad."""
    margin = 200
    padded = np.pad(weigh(picture)[::-1], [(margin, margin)] * 2 + [(0, 0)], beyond)
    (dx, x), (dy, y) = np.modf(at.real + margin - 0.5), np.modf(at.imag + margin - 0.5)
    x, y, dx = x.astype(int), y.astype(int), dx[..., None]
    low, high = (lerp(padded[line, x], padded[line, x + 1], dx) for line in (y, y + 1))
    return lerp(low, high, dy[..., None])


class Cases:
    """Uses of units, each with what it must give. All are drawn by one `lateen run`."""

    def __init__(self, options=""):
        self.options = options
        self.items = []

    def add(self, unit, expected, picture=PICTURE, inputs=None, within=0.002, **params):
        """`expected` is a picture, which is compared where it shows, or a function that asserts."""
        inputs = {**({} if picture is None else {"in": picture}), **(inputs or {})}
        self.items.append((unit, params, inputs, expected, within))

    def check(self, unit, picture=PICTURE, **rest):
        """A decorator for `expected`."""
        return lambda function: self.add(unit, function, picture, **rest)

    def draw(self, folder):
        sources, nodes = {}, []
        for index, (unit, params, inputs, _, _) in enumerate(self.items):
            for picture in inputs.values():
                if id(picture) not in sources:
                    name = sources[id(picture)] = f"in{len(sources)}"
                    np.save(folder / f"{name}.npy", picture.astype(np.float32))
                    nodes.append(node(name, "file-source", path=f"{name}.npy"))
            wires = {port: sources[id(picture)] for port, picture in inputs.items()}
            nodes.append({**node(f"{unit}-{index}", unit, inputs=wires), "params": params})
            nodes.append(node(f"out{index}", "file-sink", f"{unit}-{index}", path=f"out{index}.npy"))
        write_flow(folder / "cases.flow", *nodes, size=[WIDTH, HEIGHT])
        Lateen().run(f"'{folder}/cases.flow' {self.options}")
        return [np.load(folder / f"out{index}.npy") for index in range(len(self.items))]

    def as_test(self):
        """A test function with one test for each case so far."""
        names = ["-".join([unit, *map(str, params.values())]) for unit, params, *_ in self.items]
        drawn = []

        @pytest.mark.parametrize("index", range(len(names)), ids=names)
        def test(index, tmp_path):
            if not drawn:
                drawn.extend(self.draw(tmp_path))
            result, (*_, expected, within) = drawn[index], self.items[index]
            assert np.isfinite(result).all()
            if callable(expected):
                expected(result)
            else:
                assert result.shape == expected.shape
                assert abs(weigh(result) - weigh(expected)).max() <= within

        return test
