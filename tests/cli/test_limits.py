"""docs/limits.md has every limit, and an input past one is refused in its words with little memory."""

import re
from pathlib import Path

import pytest

from excesses import EXCESSES, LIMITS, cap_memory
from servers import Server
from support import ROOT, node, write_flow, write_shader

LIST = {"NAME": "list", "TYPE": "image", "X_FORMAT": "float", "DEFAULT": [1]}
UNITS = {"": 1, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server"), "--memory", "900M", preexec_fn=cap_memory) as running:
        yield running


def figures_in(text):
    found = re.findall(r"(\d+(?:,\d{3})*)(?:\^(\d+))?(?: ([KMG]iB))?", text)
    return {int(base.replace(",", "")) ** int(power or 1) * UNITS[unit] for base, power, unit in found}


def test_the_docs_give_each_limit_of_the_header():
    rows = re.findall(r"^\|.*\|(.*)<!--(.*)--> \|$", (ROOT / "docs/limits.md").read_text(), re.MULTILINE)
    listed = [(name, text) for text, names in rows for name in names.split()]
    assert {name for name, _ in listed} == set(LIMITS)
    assert [(name, text) for name, text in listed if LIMITS[name] not in figures_in(text)] == []
    assert len(LIMITS) == (ROOT / "engine/model/ltn-limits.h").read_text().count("  LTN_MAX_")


@pytest.mark.plain
@pytest.mark.parametrize("far", [False, pytest.param(True, marks=pytest.mark.slow)], ids=["just", "far"])
@pytest.mark.parametrize("excess", EXCESSES, ids=lambda excess: excess.name)
def test_past_a_limit_the_refusal_names_it(lateen, server, excess, far):
    with excess.prepare(far) as provoke:
        refusal = provoke(server.url)
    assert excess.words in refusal, refusal[:2000]
    assert not list(Path().glob("out.*"))
    # Some inputs are hundreds of megabytes, and pytest would keep them.
    for path in Path().iterdir():
        if path.is_file():
            path.unlink()


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["keyframes", "constants"])
def test_a_flow_may_spend_all_its_bytes_on_data(lateen, kind):
    inputs = [{"NAME": "at", "TYPE": "point2D"}, LIST]
    write_shader("a.fs", "gl_FragColor = vec4(at, X_AT(list, 0).r, 1);", header={"INPUTS": inputs})
    if kind == "keyframes":
        keys = [{"time": time, "value": [0, 0]} for time in range(480_000)]
        nodes = [node("n0", "./a.fs", keys={"keys": {"at": keys}})]
    else:
        nodes = [node(f"n{i}", "./a.fs", list=[1] * 65536) for i in range(84)]
    write_flow("a.flow", *nodes, node("out", "file-sink", "n0"), size=[4, 4])
    assert 0.95 < Path("a.flow").stat().st_size / LIMITS["TEXT_BYTES"] <= 1
    lateen.call("check a.flow")


def test_imported_pictures_count_as_nodes_up_to_the_very_limit(lateen):
    write_shader("a.fs", "gl_FragColor = vec4(1);", header={"IMPORTED": {"p": {"PATH": "p.pgm"}}})
    Path("p.pgm").write_text("P2 1 1 1 1\n")
    nodes = [node(f"n{i}", "./a.fs") for i in range(LIMITS["NODES"] // 2 - 1)]
    nodes += [node("spare", "test-card"), node("out", "file-sink", "n0")]
    write_flow("a.flow", *nodes, size=[4, 4])
    lateen.call("run a.flow -o a.pgm")
    write_flow("a.flow", *nodes, node("more", "test-card"), size=[4, 4])
    lateen.refuse("run a.flow -o b.pgm", f"limit of {LIMITS['NODES']} nodes")
