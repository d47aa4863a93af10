"""Flows that are valid JSON, but whose structure no editor and no closing would write."""

import json
import random

from . import seeds

TYPES = [
    "file-source", "text", "camera", "file-sink", "camera-sink", "viewer", "delay", "reduce", "input", "output",
    "~reduce", "~repeat", "~carry", "~constant", "~sound", "file:u", "./u", "./s.flow", "./t.flow",
]
PORTS = ["in", "a", "b", "p", "q", "initial", "combined", "until", "out0", "out1"]
KEYS = {
    "bypass": True,
    "size": [3, 2],
    "precision": "byte",
    "repeat": {"count": 2, "until": "out"},
    "params": {"port": 1},
    "needs": {"gpu": True},
}


def change(nodes, rng):
    node, other = rng.choice(nodes), rng.choice(nodes)
    match rng.randrange(7):
        case 0:
            node["type"] = rng.choice(TYPES)
        case 1:
            wires = dict(list(node["inputs"].items())[:rng.randrange(2)])
            node.update(type=rng.choice(TYPES), params={}, inputs={"in": wire for wire in wires.values()})
        case 2:
            port = rng.choice([*node["inputs"], "in"] if rng.random() < 0.7 else PORTS)
            node["inputs"][port] = other["id"] + rng.choice(["", "", "", ".out1"])
        case 3:
            node["inputs"].pop(rng.choice([*node["inputs"], "in"]), None)
        case 4:
            node["origin"] = rng.choice([{}, {"loop": other["id"]}])
        case 5:
            node.update([rng.choice(list(KEYS.items()))])
        case 6:
            nodes.append({**json.loads(json.dumps(node)), "id": f"n{len(nodes)}"})


def flows(seed, count):
    rng, originals = random.Random(seed), seeds.small_flows()
    for _ in range(count):
        text, mark, files = rng.choice(originals).partition("\f")
        flow = json.loads(text)
        for _ in range(rng.randint(1, 5)):
            change(flow["nodes"], rng)
        yield json.dumps(flow) + mark + files
