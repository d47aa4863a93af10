#!/usr/bin/env python3
"""Write docs/units.md from the units' headers, and draw its pictures. `./dev docs` runs this.

usage: make.py LATEEN [--print]

With --print it only prints the text.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from itertools import groupby, product
from pathlib import Path
from typing import Any

Json = dict[str, Any]

HERE = Path(__file__).resolve().parent
SCENE = str(HERE.parents[1] / "data/examples/scene/scene.fs")
SIZE = [256, 144]
MOVING_FRAMES = 20
TITLES = {"io": "Sources and sinks", "flow": "Feedback and sub-flows"}

# What the units are given, by name: the type, the parameters, and the first input.
PROPS: dict[str, tuple[str, Json, str | None]] = {
    "scene": (SCENE, {}, None),
    "screen": (SCENE, {"backdrop": "green"}, None),
    "boat": (SCENE, {"backdrop": "none"}, None),
    "silk": ("plasma", {}, None),
    "clouds": ("noise", {"size": 24, "colored": True, "octaves": 2}, None),
    "star": ("shape", {"shape": "star", "size": [1, 1], "feather": 4}, None),
    "noisy": ("grain", {"amount": 0.06, "size": 1}, "scene"),
    "bright": ("exposure", {"stops": 2}, "scene"),
    "gray": ("grayscale", {}, "scene"),
    "cube": ("file-source", {"path": "warm.cube"}, None),
    "checks": ("checker", {"size": 8, "color": [0.85] * 3, "background": [0.7] * 3}, None),
}
WIRES = {"layer": "silk", "mask": "star", "map": "clouds", "table": "cube"}

# Parameters, and inputs where the usual ones would show nothing.
SHOWN: dict[str, Json] = {
    "adaptive-threshold": {"sigma": 4},
    "background-subtraction": {"rate": 0.1},
    "bilateral": {"in": "noisy"},
    "blend": {"mode": "overlay"},
    "bloom": {"sigma": 6, "amount": 2},
    "brightness-contrast": {"contrast": 1.6},
    "channel-mixer": {"red_from_red": 0, "red_from_green": 1, "blue_from_red": 0.4},
    "channel-shuffle": {"red": "blue", "blue": "red"},
    "checker": {"size": 16},
    "chroma-key": {"in": "screen"},
    "clamp": {"low": 0.3, "high": 0.7},
    "convolve": {"center": 5, "left": -1, "right": -1, "top": -1, "bottom": -1},
    "corner-pin": {"top_left": [0.25, 0.8], "top_right": [0.9, 1], "bottom_left": [0.1, 0.15]},
    "crop": {"left": 40, "right": 80, "top": 10},
    "curves": {"shadows": 0.12, "highlights": 0.88},
    "dip": {"progress": 0.25},
    "dither": {"levels": 3},
    "drop-shadow": {"in": "boat", "offset": [8, -6]},
    "exposure": {"stops": 1},
    "fit": {"width": 144, "height": 144},
    "flatten": {"in": "boat"},
    "gradient": {"start_color": [0.1, 0.2, 0.6], "end_color": [1, 0.7, 0.3]},
    "grain": {"amount": 0.08},
    "grid": {"size": 24},
    "halftone": {"size": 5},
    "hue-saturation": {"hue": 100},
    "kaleidoscope": {"center": [0.38, 0.4]},
    "lens-distortion": {"k1": 0.5},
    "levels": {"in_black": 0.2, "in_white": 0.8},
    "lift-gamma-gain": {"lift_color": [0.5, 0.6, 0.7], "gain_color": [0.6, 0.5, 0.4]},
    "luma-key": {"level": 0.45},
    "median": {"in": "noisy", "radius": 2},
    "noise": {"size": 40},
    "over": {"in": "silk", "layer": "boat"},
    "pad": {"left": 40, "right": 40, "top": 12, "bottom": 32},
    "pixelate": {"size": 8},
    "place": {"layer": "star", "scale": 0.35, "align": [1, 0], "margin": 6},
    "premultiply": {"in": "boat"},
    "resize": {"scale": 0.5},
    "ripple": {"wavelength": 20, "amplitude": 3},
    "shape": {"shape": "star", "size": [0.9, 0.9], "color": [0.9, 0.3, 0.2]},
    "slit-scan": {"speed": 6},
    "solid": {"color": [0.15, 0.42, 0.78]},
    "split-screen": {"layer": "gray", "position": 0.4},
    "temporal-denoise": {"in": "noisy", "threshold": 0.12},
    "text": {"size": 48, "color": [0.1, 0.2, 0.5]},
    "tone-map": {"in": "bright"},
    "transform": {"scale": 0.7, "angle": 15},
    "unpremultiply": {"in": "boat"},
    "unsharp-mask": {"amount": 2},
    "vibrance": {"amount": 1.5},
    "vignette": {"amount": 0.9, "radius": 0.3},
    "white-balance": {"temperature": 4200},
}


def has_picture(unit: Json) -> bool:
    return unit["family"] not in (*TITLES, "array") or unit["name"] == "text"


def title(family: str) -> str:
    return TITLES.get(family, family.capitalize())


def spell(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(spell, value))
    return value if isinstance(value, str) else json.dumps(value)


def param_row(param: Json) -> str:
    values = param["type"]
    if "choices" in param:
        values = ", ".join(f"`{choice}`" for choice in param["choices"])
    elif "min" in param and "max" in param and values != "color":
        low, high = (param[end][0] if values == "point" else param[end] for end in ("min", "max"))
        values += f", {spell(low)} to {spell(high)}"
    if param.get("unit"):
        values += f" {param['unit']}"
    default = spell(param["default"])
    return f"| `{param['name']}` | {default and f'`{default}`'} | {values} | {param['description']} |"


def section(unit: Json) -> list[str]:
    name = unit["name"]
    blocks = [f"### {name}", unit["description"]]
    if has_picture(unit):
        blocks.append(f"![{name}](units/{name}.jpg)")
    further = unit["inputs"][1:]
    blocks += [f"Input `{port['name']}`. {port.get('description', '')}".strip() for port in further]
    if unit["params"]:
        head = ["| Parameter | Default | Values | Meaning |", "|---|---|---|---|"]
        blocks.append("\n".join([*head, *map(param_row, unit["params"])]))
    return blocks


def text(units: list[Json]) -> str:
    index, body = ["| Family | Units |", "|---|---|"], []
    for family, group in groupby(units, lambda unit: unit["family"]):
        members = list(group)
        links = ", ".join(f"[{unit['name']}](#{unit['name']})" for unit in members)
        index.append(f"| {title(family)} | {links} |")
        body += [f"## {title(family)}", *(block for unit in members for block in section(unit))]
    note = "<!-- Made by `./dev docs` from the units' headers and units/intro.md. -->"
    return "\n\n".join([note, (HERE / "intro.md").read_text().strip(), "\n".join(index), *body]) + "\n"


def node(name: str, kind: str, params: Json, inputs: Json) -> Json:
    return {"id": name, "type": kind, "params": params, "inputs": inputs}


def picture_nodes(unit: Json) -> list[Json]:
    name, params = unit["name"], dict(SHOWN.get(unit["name"], {}))
    ports = ["in", *(port["name"] for port in unit["inputs"][1:])] if unit["inputs"] else []
    inputs = {port: params.pop(port, WIRES.get(port, "scene")) for port in ports}
    shrunk = {"scale": 0.5} if name in ("stack", "quarter-turn") else {"scale": 0.75} if name == "pad" else {}
    return [
        node(name, unit["type"], params, inputs),
        node(f"{name}-shown", "place", shrunk, {"in": "checks", "layer": name}),
        node(f"{name}-out", "file-sink", {"path": f"{name}-%d.jpg", "quality": 65}, {"in": f"{name}-shown"}),
    ]


def draw(lateen: str, units: list[Json], frames: int) -> None:
    nodes = [node(name, *prop, {"in": fed} if fed else {}) for name, (*prop, fed) in PROPS.items()]
    nodes += [part for unit in units for part in picture_nodes({"type": unit["name"], **unit})]
    with tempfile.TemporaryDirectory() as folder:
        corners = [f"{r} {g} {b}" for b, g, r in product((0.15, 0.55), (0.05, 0.85), (0.2, 1))]
        Path(folder, "warm.cube").write_text("\n".join(["LUT_3D_SIZE 2", *corners, ""]))
        Path(folder, "all.flow").write_text(json.dumps({"lateen": 1, "size": SIZE, "nodes": nodes}))
        subprocess.run([lateen, "run", "all.flow", "--frames", f"0:{frames}"], cwd=folder, check=True)
        for unit in units:
            drawn = Path(folder).glob(f"{unit['name']}-[0-9]*.jpg")
            shutil.copyfile(max(drawn, key=lambda path: (len(path.name), path)), HERE / f"{unit['name']}.jpg")


def main(lateen: str, only_print: bool) -> None:
    listing = subprocess.run([lateen, "units", "--json"], capture_output=True, check=True).stdout
    units = [unit for unit in json.loads(listing) if unit["family"] != "user"]
    if only_print:
        sys.stdout.write(text(units))
        return
    HERE.with_suffix(".md").write_text(text(units))
    for stale in HERE.glob("*.jpg"):
        stale.unlink()
    scene = {"name": "file-source", "type": PROPS["scene"][0], "inputs": []}
    draw(lateen, [scene, *(unit for unit in units if has_picture(unit) and unit["family"] != "time")], 1)
    draw(lateen, [unit for unit in units if unit["family"] == "time"], MOVING_FRAMES)


if __name__ == "__main__":
    main(str(Path(sys.argv[1]).resolve()), "--print" in sys.argv[2:])
