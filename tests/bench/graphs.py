"""How the cost of a run grows with the size of its flow."""

import json
from pathlib import Path

from measure import measure, verdict

Node = dict[str, object]


def chain(length: int) -> list[Node]:
    return [{"id": f"n{i}", "type": "invert", "inputs": {"in": f"n{i - 1}"}} for i in range(1, length + 1)]


def diamonds(count: int) -> list[Node]:
    nodes: list[Node] = []
    for i in range(1, count + 1):
        nodes += [
            {"id": f"a{i}", "type": "invert", "inputs": {"in": f"n{i - 1}"}},
            {"id": f"b{i}", "type": "vignette", "inputs": {"in": f"n{i - 1}"}},
            {"id": f"n{i}", "type": "blend", "inputs": {"in": f"a{i}", "layer": f"b{i}"}},
        ]
    return nodes


def seconds_of(lateen: Path, work: Path, middle: list[Node]) -> float:
    """One small frame, with every shader compiled afresh."""
    sink = {"id": "out", "type": "file-sink", "inputs": {"in": middle[-1]["id"]}}
    flow = work / "graph.flow"
    flow.write_text(json.dumps({"lateen": 1, "nodes": [{"id": "n0", "type": "test-card"}, *middle, sink]}))
    command = [str(lateen), "run", str(flow), "--size", "320x180", "-o", str(work / "out.ppm")]
    return min(measure(command, MESA_SHADER_CACHE_DISABLE="true").seconds for _ in range(3))


def run(lateen: Path, work: Path) -> bool:
    print("Large flows: plan, compile and draw one 320x180 frame; best of 3")
    met = True
    for name, make, count in (("nodes in a row", chain, 1000), ("chained diamonds", diamonds, 64)):
        small, large = (seconds_of(lateen, work, make(n)) for n in (count, 10 * count))
        figure = f"{small:.2f}, {large:.2f} s"
        met &= verdict(f"{count} and {10 * count} {name}", figure, "<= 11 x", large <= 11 * small)
    return met
