"""How long the editor works on each step of a pan across 300 nodes, on a private 1920x1080 desktop."""

import itertools
import json
import sys
from pathlib import Path

import numpy as np

from measure import verdict

sys.path += [str(Path(__file__).parents[1]), str(Path(__file__).parents[1] / "editor")]
from desktop import Desktop, Editor  # noqa: E402

ROWS, COLUMNS = 15, 20
FILTERS = ["invert", "sepia", "vignette", "exposure", "flip"]
STEPS, STRIDE = 24, 12
MIDDLE = f"n{ROWS // 2}-{COLUMNS // 2}"


def write_flow(path: Path) -> None:
    """Rows of filters, in which every fourth also reads the row above."""
    nodes = []
    for row, column in itertools.product(range(ROWS), range(COLUMNS)):
        inputs = {"in": f"n{row}-{column - 1}"} if column else {}
        kind = FILTERS[(row + column) % len(FILTERS)] if column else "gradient"
        if row and column % 4 == 3:
            kind, inputs["layer"] = "over", f"n{row - 1}-{column - 1}"
        place = [188 * column, 160 * row]
        nodes.append({"id": f"n{row}-{column}", "type": kind, "inputs": inputs, "position": place})
    nodes[COLUMNS - 1]["type"] = "viewer"
    path.write_text(json.dumps({"lateen": 1, "size": [160, 90], "nodes": nodes}))


def busy_milliseconds(editor: Editor) -> float:
    """Of the thread that handles input, lays out and paints."""
    return int(Path(f"/proc/{editor.process.pid}/schedstat").read_text().split()[0]) / 1e6


def pan(editor: Editor) -> list[float]:
    """The cost of each step there and back. A step ends when the editor says that the nodes have moved."""
    node = editor.find(f"Node {MIDDLE}")
    x, y = editor.center("Canvas")
    editor.xdotool("mousemove", x, y, "mousedown", 2)
    costs = []
    for step in [*range(1, STEPS + 1), *range(STEPS - 1, -1, -1)]:
        place, before = editor.extents(node), busy_milliseconds(editor)
        editor.xdotool("mousemove", x + step * STRIDE, y + step * STRIDE // 4)
        editor.wait(lambda: editor.extents(node) != place, "the pan")
        costs.append(busy_milliseconds(editor) - before)
    editor.xdotool("mouseup", 2)
    return costs


def report(what: str, costs: list[float]) -> bool:
    usual, slow = np.percentile(costs, [50, 90])
    return verdict(what, f"{usual:.1f}, {slow:.1f} ms", "16 ms", slow <= 16)


def measure_pans(editor: Editor) -> bool:
    # Frames of the viewer would be counted as steps' work.
    editor.press("space")
    editor.xdotool("windowmove", editor.window, 0, 0, "windowsize", "--sync", editor.window, 1920, 1080)
    x, y, _, _ = editor.box("Canvas")
    editor.drag((x + 200, y - 1), (x + 200, 0))
    editor.box(f"Node n{ROWS - 1}-{COLUMNS - 1}")
    editor.wait(lambda: "160 × 90" in editor.description("Thumbnail of n0-0"), "the thumbnails")
    _, _, width, height = editor.box("Canvas")
    print(f"Panning {ROWS * COLUMNS} nodes on a {width}x{height} canvas: median and 90th percentile of a step")
    met = report("all nodes in sight", pan(editor))
    editor.press(*["ctrl+plus"] * 5)
    editor.wait(lambda: "160 × 90" in editor.description(f"Thumbnail of {MIDDLE}"), "the thumbnails")
    return report("zoomed in, with nodes coming into sight", pan(editor)) and met


def run(lateen: Path, work: Path) -> bool:
    write_flow(work / "large.flow")
    desktop = Desktop(work, "1920x1080")
    try:
        editor = Editor(desktop, work / "editor.log")
        editor.start(work / "large.flow")
        return measure_pans(editor)
    finally:
        desktop.close()
