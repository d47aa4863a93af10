"""The text source."""

import shlex

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from pytest import approx

from support import node, write_flow


@pytest.fixture
def draw(lateen):
    def run(*variants):
        nodes = []
        for index, params in enumerate(variants):
            nodes.append(node(f"text{index}", "text", **{"font": "DejaVu Sans", **params}))
            nodes.append(node(f"out{index}", "file-sink", f"text{index}", path=f"{index}.npy"))
        write_flow("text.flow", *nodes)
        lateen.run("text.flow")
        return [np.load(f"{index}.npy") for index in range(len(variants))]

    return run


def ink_box(alpha):
    rows, columns = np.nonzero(alpha > 0.5)
    return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])


def test_letters_match_freetype_and_are_never_markup(draw):
    text = "<b>Q</b> &amp; é %s"
    (drawn,) = draw(dict(text=text, size=80))
    expected = Image.new("L", (1200, 200))
    ImageDraw.Draw(expected).text((16, 16), text, 255, ImageFont.truetype("DejaVuSans.ttf", 80))
    expected = np.asarray(expected) / 255
    assert ink_box(drawn[..., 3]) == approx(ink_box(expected), abs=5)
    assert drawn[..., 3].sum() == approx(expected.sum(), rel=0.05)


def test_alpha_is_straight(draw):
    (drawn,) = draw(dict(color=[1, 0.5, 0, 0.8]))
    alpha = drawn[..., 3]
    assert alpha[0].max() == 0 and alpha.max() == approx(0.8, abs=0.005)
    edge = drawn[(alpha > 0.2) & (alpha < 0.6)]
    assert len(edge) > 20 and abs(edge[:, :3] - [1, 0.5, 0]).max() < 0.02


def test_outline_padding_and_background(draw):
    plain, dressed = draw(dict(text="H", padding=0),
                          dict(text="H", padding=5, outline=3, outline_color=[1, 0, 0], background=[0, 0, 1]))
    assert np.subtract(dressed.shape, plain.shape).tolist() == [16, 16, 0]
    assert dressed[0, 0].tolist() == [0, 0, 1, 1]
    assert ink_box(dressed[..., 1]) == approx(ink_box(plain[..., 3]) + 8, abs=1)
    assert ink_box(dressed[..., 0]) == approx(ink_box(plain[..., 3]) + [5, 5, 11, 11], abs=1)


def test_lines_wrap_and_align(draw):
    *aligned, wrapped = draw(*(dict(text="MMMM\nI", align=align) for align in ("left", "center", "right")),
                             dict(text="MMMM I", width=230))
    places = [ink_box(drawn[100:, :, 3])[::2].mean() / drawn.shape[1] for drawn in aligned]
    assert places == approx([0.1, 0.5, 0.9], abs=0.03)
    assert ink_box(wrapped[..., 3]) == approx(ink_box(aligned[1][..., 3]), abs=1)


def test_empty_text_is_transparent(draw):
    assert all(drawn[..., 3].max() == 0 for drawn in draw(dict(text=""), dict(text="", padding=0, size=1)))


def test_a_missing_character_is_reported(lateen):
    assert "no installed font" in lateen.run("-e 'text text=\U0010fffd' -o out.npy").stderr


@pytest.mark.parametrize("words, cause", [("text=" + "M" * 20 + " size=2000", "16384"),
                                          ("text=" + "M" * 9000, "too long")], ids=["wide", "long"])
def test_too_much_text_is_refused(lateen, words, cause):
    lateen.refuse(f"run -e {shlex.quote('text ' + words)} -o out.npy", "node 'text'", cause)
