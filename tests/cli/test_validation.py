"""What is wrong with a flow is refused with its file, line, node and cause; the schema agrees."""

import json
from pathlib import Path

import jsonschema
import numpy as np
import pytest

from support import ROOT, node, write, write_flow, write_shader

SCHEMA = jsonschema.Draft202012Validator(json.loads((ROOT / "data/flow.schema.json").read_text()))
CARD = node("card", "test-card")
OUT = node("out", "file-sink", "card", path="out.npy")

# The node stands on line 3. The last field says whether the schema can see the mistake too.
WRONG_NODES = [
    (node("n", "gausian-blur", "card"), "unknown type 'gausian-blur'; did you mean 'gaussian-blur'?", False),
    (node("n", "./gone.fs", "card"), "gone.fs: cannot open it", False),
    (node("n", "user:nobody", "card"), "unknown type 'user:nobody'", False),
    (node("n", "blend", "card", {"laeyr": "card"}), "unknown input port 'laeyr'; did you mean 'layer'?", False),
    (node("n", "invert", "card", {"inputImage": "card"}), "is wired twice", False),
    (node("n", "invert", "crad"), "there is no node 'crad'; did you mean 'card'?", False),
    (node("n", "invert", "card.alpha"), "unknown output port 'alpha'", False),
    (node("n", "invert", "out"), "unknown output port 'out'; this type has none", False),
    (node("n", "gaussian-blur", "card", simga=2), "unknown parameter 'simga'; did you mean 'sigma'?", False),
    (node("n", "gaussian-blur", "card", sigma="wide"), "'sigma' must be a number, not \"wide\"", False),
    (node("n", "gaussian-blur", "card", sigma=-1), "'sigma' must be at least 0, not -1", False),
    (node("n", "blend", "card", mode="multipy"), "did you mean 'multiply'?", False),
    (node("n", "file-source", clamp=2), "'clamp' must be true or false", False),
    (node("n", "file-source", path=None), "'path' must be a string, not null", True),
    (node("n", "invert", "n"), "the cycle n -> n has no delay", False),
    (node("n", "delay", "n", keys={"bypass": True}), "the cycle n -> n has no delay", False),
    (node("n", "delay", "card", {"initial": "n"}), "the cycle n -> n could never start", False),
    (node("n", "invert", keys={"parms": {}}), "unknown key 'parms'", True),
    (node("n", "invert", keys={"retry": {"count": 2}}), "unknown key 'retry'", True),
    (node("n", "invert", keys={"origin": {}}), "unknown key 'origin'", True),
    (node("n", "invert", keys={"size": [0, 4]}), "0x4 has no pixels", True),
    (node("n", "invert", keys={"size": [1e9, 4]}), "too large", True),
    (node("n", "invert", keys={"precision": "half"}), "auto, float or byte", True),
    (node("n", "invert", keys={"bypass": "yes"}), "true or false", True),
    (node("n", "invert", keys={"position": [1]}), "two numbers", True),
    (node("n", "invert", keys={"params": [1]}), "must be an object", True),
    (node("n", "invert", keys={"inputs": {"in": 3}}), "a string that names a node", True),
    ({"id": "n"}, 'it needs a string "type"', True),
]


@pytest.mark.parametrize("wrong, cause, in_schema", WRONG_NODES, ids=[case[1] for case in WRONG_NODES])
def test_wrong_node(lateen, wrong, cause, in_schema):
    write_flow("a.flow", CARD, wrong, OUT)
    lateen.refuse("run a.flow", "a.flow:3: node 'n': ", cause)
    assert SCHEMA.is_valid(json.loads(Path("a.flow").read_text())) != in_schema


WRONG_KEYS = [
    ({"lateen": 2}, "format version 2, which is newer"),
    ({"lateen": "1"}, "must be the format version"),
    ({"sise": [4, 4]}, "did you mean 'size'?"),
    ({"files": {}}, "unknown key 'files'"),
    ({"rate": 0}, "frames a second"),
    ({"clock": "card"}, "the id of a source"),
    ({"clock": "gone"}, "there is no node 'gone'"),
    ({"expose": {"x": "card.nothing"}}, "unknown parameter 'nothing'"),
]


@pytest.mark.parametrize("keys, cause", WRONG_KEYS, ids=[case[1] for case in WRONG_KEYS])
def test_wrong_flow_key(lateen, keys, cause):
    write_flow("a.flow", CARD, OUT, **keys)
    lateen.refuse("run a.flow", "a.flow: ", cause)


def test_duplicates_and_bad_text(lateen):
    write_flow("id.flow", CARD, OUT, CARD)
    lateen.refuse("run id.flow", "id.flow:4: node 'card': duplicate id", "line 2")
    write("key.flow", '{"lateen": 1, "nodes": [\n{"id": "a",\n"type": "invert", "type": "sobel"}]}')
    lateen.refuse("run key.flow", "key.flow:3: ", "node 'a'", "duplicate key 'type'")
    write_flow("name.flow", node("1 st", "invert"))
    lateen.refuse("run name.flow", "name.flow:2: node '1 st': an id starts with a letter")
    write("deep.flow", "[" * 100_000)
    lateen.refuse("run deep.flow", "deep.flow:1: ", "nested")
    write("other.flow", '{"nodes": []}')
    lateen.refuse("run other.flow", "other.flow: this is not a flow")
    Path("latin.flow").write_bytes(b'{"lateen": 1,\n"description": "\xe9t\xe9"}')
    lateen.refuse("run latin.flow", "latin.flow:2: ", "UTF-8")
    lateen.refuse("run gone.flow", "gone.flow: cannot open it")


def test_a_cycle_is_drawn_and_all_mistakes_are_listed(lateen):
    loop = [node("a", "invert", "c"), node("b", "invert", "a"), node("c", "invert", "b")]
    write_flow("a.flow", CARD, *loop, node("x", "sobl"), OUT)
    lateen.refuse("run a.flow", "the cycle a -> b -> c -> a has no delay", "a.flow:6: node 'x'")


def test_ends_must_make_sense(lateen):
    write_flow("none.flow", CARD)
    lateen.refuse("run none.flow", "no sink")
    write_flow("loose.flow", CARD, node("out", "file-sink", path="out.npy"))
    lateen.refuse("run loose.flow", "loose.flow:3: node 'out': no picture reaches its input")
    write_flow("twice.flow", CARD, OUT, node("again", "file-sink", "card", path="./out.npy"))
    lateen.refuse("run twice.flow", "node 'again'", "another sink also writes")
    write_flow("blank.flow", node("in", "file-source"), node("out", "file-sink", "in", path="out.npy"))
    lateen.refuse("run blank.flow", "blank.flow:2: node 'in': it has no file to read")
    write_flow("unwired.flow", node("card", "invert"), OUT, size=[4, 4])
    assert "unwired.flow:2: node 'card': its first input has no wire" in lateen.run("unwired.flow").stderr


@pytest.mark.parametrize("encoding, line_end", [("utf-8-sig", "\n"), ("utf-8", "\r\n"), ("utf-16", "\r\n")])
def test_flows_as_windows_saves_them(lateen, encoding, line_end):
    write_shader("é.fs", "gl_FragColor = vec4(k);", images=(), k=0)
    write_flow("a.flow", node("card", "./é.fs", k=0.25, keys={"x-note": [1]}), OUT, size=[2, 2])
    text = json.dumps(json.loads(Path("a.flow").read_text()), indent=2, ensure_ascii=False)
    assert SCHEMA.is_valid(json.loads(text))
    Path("a.flow").write_bytes(text.replace("\n", line_end).encode(encoding))
    lateen.run("a.flow")
    assert (np.load("out.npy") == 0.25).all()


def test_the_schema_takes_every_flow_that_is_shipped():
    jsonschema.Draft202012Validator.check_schema(SCHEMA.schema)
    flows = [*ROOT.glob("data/examples/*.flow"), *ROOT.glob("shaders/*/*.flow")]
    assert flows
    for flow in flows:
        SCHEMA.validate(json.loads(flow.read_text()))
