#!/usr/bin/env python3
"""Draw the pictures of the editor's welcome page. `./dev docs` runs this.

usage: make.py LATEEN
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Json = dict[str, Any]

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent
# The frame that is shown of each. Feedback needs the frames before it.
FRAMES = {
    "first-light": 140,
    "film-look": 20,
    "green-screen": 10,
    "webcam": 0,
    "old-television": 0,
    "shadertoy-buffers": 90,
    "motion-highlight": 16,
    "hide-region": 12,
}
FEEDBACK = {"shadertoy-buffers", "motion-highlight"}


def stand_in(name: str, node: Json) -> Json:
    """The node as the editor opens it, with no clip or camera."""
    if node["type"] == "camera":
        return {"id": node["id"], "type": "test-card"}
    if node["type"] == "file-source" and node["id"] != "in":
        return {"id": node["id"], "type": "plasma"}
    if node["type"] == "file-source":
        backdrop = "green" if name == "green-screen" else "sea"
        return {"id": node["id"], "type": str(EXAMPLES / "scene/scene.fs"), "params": {"backdrop": backdrop}}
    return {**node, "type": str(EXAMPLES / node["type"])} if "/" in node["type"] else node


def draw(lateen: str, name: str, work: Path) -> None:
    flow = json.loads((EXAMPLES / f"{name}.flow").read_text())
    *nodes, sink = (stand_in(name, node) for node in flow["nodes"])
    size = {"width": 432, "height": 243, "mode": "cover"}
    if name == "green-screen":
        both = {"in": "in", "layer": sink["inputs"]["in"]}
        nodes.append({"id": "both", "type": "split-screen", "params": {"position": 0.47}, "inputs": both})
        sink = {"inputs": {"in": "both"}}
    nodes.append({"id": "small", "type": "fit", "params": size, "inputs": sink["inputs"]})
    file = {"path": "f%d.jpg", "quality": 50}
    nodes.append({"id": "out", "type": "file-sink", "params": file, "inputs": {"in": "small"}})
    flow.pop("clock", None)
    (work / "a.flow").write_text(json.dumps({**flow, "size": [640, 360], "nodes": nodes}))
    frames = f"{0 if name in FEEDBACK else FRAMES[name]}:{FRAMES[name] + 1}"
    subprocess.run([lateen, "run", work / "a.flow", "--frames", frames], check=True)
    last = max(work.glob("f*.jpg"), key=lambda path: int(path.stem[1:]))
    (HERE / f"{name}.jpg").write_bytes(last.read_bytes())


def main(lateen: str) -> None:
    for name in FRAMES:
        with tempfile.TemporaryDirectory() as work:
            draw(lateen, name, Path(work))


if __name__ == "__main__":
    main(sys.argv[1])
