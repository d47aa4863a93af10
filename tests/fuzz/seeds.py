"""The inputs that each target starts from, made of the tree's shaders and examples or right here."""

import io
import json
import re
import struct
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
FINDINGS = Path(__file__).resolve().parent / "findings"

ARRAY_PARAMS = [
    {"pipe": 1},
    {"stream": True, "salvage": 1},
    {"block": 4, "overlap": 1, "raw": True, "headers": True},
    {"block": 3, "pipe": 1, "salvage": 1},
]

TWISTED = """#version 300 es
#extension GL_OES_standard_derivatives : enable
precision highp float;
#include "part.glsl"
#define JOIN(a, b) a##b
#if defined(GL_ES) && (__VERSION__ >> 1) % 7 > 0x1 || !__LINE__
#pragma optimize(off)
#elif 1 ? 2 : 3
#error no
#else
#undef JOIN
#endif
#line 40
uniform sampler2D tex; uniform vec3 tint = vec3(1, .5, 2e-1); uniform float gain, bias;
layout(location = 0) out vec4 color;
in vec2 v_texcoord;
struct Ray { vec3 from, to; float hits[2]; } rays[3];
const int counts[2] = int[](1, 2u);
float far(in Ray ray, out float t, sampler2D image);
void main() {
  for (int i = 0; i < 3; ++i) { do { if (i == 1) continue; else break; } while (false); }
  switch (counts[0]) { case 1: discard; default: color = texture(tex, v_texcoord) * half_of(gain); }
}
\fpart.glsl
#pragma once
float half_of(float x) { return x / 2.; }
"""

VERTEX = """/*{"INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]}*/
varying vec2 left;
void main() { gl_FragColor = IMG_NORM_PIXEL(inputImage, left); }
\funit.vs
varying vec2 left;
void main() { isf_vertShaderInit(); left = isf_FragNormCoord - 1.0 / RENDERSIZE; }
"""

CHAINS = [
    "-e\ngaussian-blur sigma=2 ! invert ! file-sink codec=ffv1\n-i\nin=a.png\n-o\nout/{name}.mkv",
    "-e\ntest-card ! 'crop' ! sobel\n--size\n64x48\n--rate\n30000/1001\n--frames\n2:9\n--precision\nbyte",
    "-e\ntext text=\"a ! b\" color=1,0.5,0,1 ! ./u.fs gain=[1]\n--set\nu.gain=2\n--preroll\n4"
    "\fu.fs\nuniform float gain;\nvoid main() { gl_FragColor = vec4(gain); }",
    'a.flow\n-i\ncard=x.y4m\n--set\nout.path=b%04d.png\fa.flow\n{"lateen": 1, "nodes": [{"id": "card", '
    '"type": "test-card"}, {"id": "out", "type": "file-sink", "inputs": {"in": "card"}}]}',
]

EXPORTED = {
    "lateen": 1,
    "size": [64, 48],
    "rate": "25/1",
    "nodes": [
        {"id": "in", "type": "file-source", "params": {"path": "embedded:a.pgm"}, "needs": ["gpu"]},
        {"id": "own", "type": "embedded:u.fs", "inputs": {"in": "in"}, "bypass": False, "size": [8, 8]},
        {"id": "text", "source": "uniform float k;\nvoid main() {}", "keys": {"k": [[0, 1], [2, 3]]}},
        {"id": "out", "type": "viewer", "inputs": {"in": "own.out"}},
    ],
    "embedded": {
        "a.pgm": {"base64": "UDUgMSAxIDI1NSBh"},
        "u.fs": {"text": "uniform sampler2D tex;\nvoid main() {}"},
    },
}


def tree(*patterns):
    found = [path for top in ("shaders", "data") for name in patterns for path in (ROOT / top).rglob(name)]
    return sorted(found)


def bundle(path):
    """A file's text, and then those of the files that it names, as files.c reads them."""
    files = {path.name: path}
    for file in (waiting := [path]):
        for name in re.findall(r'"([\w./-]+\.(?:fs|glsl|flow))"', file.read_text()):
            if (named := file.parent / name).is_file() and named.name not in files:
                files[named.name] = named
                waiting.append(named)
    return path.read_text() + "".join(f"\f{file.name}\n{file.read_text()}" for file in waiting[1:])


def small_flows():
    """Loops and feedback with little else, open and closed, so that most changes fall on their structure."""
    unit = "uniform sampler2D a,b;void main(){gl_FragColor=texture(b,vec2(0));}"
    inside, closed = {"origin": {"loop": "r"}}, {"files": {"u": unit}}

    def node(name, kind, inputs=None, **keys):
        return {"id": name, "type": kind, "inputs": inputs or {}, **keys}

    def flow(*nodes, **keys):
        ends = [node("i", "file-source"), node("o", "viewer", {"in": "r"})]
        return json.dumps({"lateen": 1, **keys, "nodes": [*ends, *nodes]}, separators=(",", ":"))

    ports = [node("p", "input"), node("q", "input"), node("u", "./u", {"a": "p", "b": "q"}, size=[2, 2])]
    inner = flow(*ports, node("r", "delay", {"in": "u"}), node("z", "output", {"in": "u"}), expose={})
    files = f"\fu\n{unit}\fs.flow\n{inner}\ft.flow\n{inner.replace('delay', './u')}"
    repeat = {"count": 3, "swap": {"in": "out"}, "until": "out", "check": 2}
    carry = node("c", "~carry", {"in": "i"}, params={"port": 0}, **inside)
    looped = [carry, node("u", "file:u", {"a": "c", "b": "c"}, **inside)]
    constant = node("k", "~constant", params={"values": [[1, 2]], "number": 1})
    return [
        flow(node("r", "./t.flow", {"in": "i", "q": "i"}, repeat=repeat, bypass=False)) + files,
        flow(node("r", "./s.flow", {"in": "d"}), node("d", "delay", {"in": "r", "initial": "i"})) + files,
        flow(node("r", "reduce", {"in": "i"}, params={"op": "./u"}, size=[3, 3])) + files,
        flow(*looped, node("r", "~repeat", {"out0": "u", "until": "u"}, params={"count": 2}), **closed),
        flow(*looped, node("r", "~reduce", {"in": "i", "combined": "u"}, params={"op": "u"}), **closed),
        flow(constant, node("r", "file:u", {"a": "d", "b": "k"}), node("d", "delay", {"in": "r"}), **closed),
    ]


def flows():
    return [bundle(path) for path in tree("*.flow")] + small_flows() + [json.dumps(EXPORTED)]


def shaders():
    return [bundle(path) for path in tree("*.fs", "*.glsl")] + [TWISTED, VERTEX]


def headers():
    found = (re.match(r"/\*(\{.*?\})\*/", path.read_text(), re.DOTALL) for path in tree("*.fs"))
    wild = """{"ISFVSN": 2, // loose
      "IMPORTED": {"noise": {"PATH": "n.png"}}, "PERSISTENT_BUFFERS": ["kept"],
      "INPUTS": [{"NAME": "sound", "TYPE": "audioFFT", "MAX": 16.}, {"NAME": "go", "TYPE": "event"},]}"""
    return [match[1] for match in found if match] + [wild]


def formulas():
    pattern = r'"(?:WIDTH|HEIGHT|LENGTH)": "([^"]*)"'
    own = sorted({formula for text in headers() for formula in re.findall(pattern, text)})
    return [re.sub(r"\$[a-z]\w*\b(?!\.)", "$factor", formula) for formula in own] + [
        "max($WIDTH / 2, 1)\n$size.y > 0 ? -$count % 2 : 1e3\n\n!(1 && 0)\npow(2, ceil(log2($HEIGHT)))",
        "\n\n$inputImage.rows * $inputImage.length",
    ]


def with_params(files, variants):
    return files + [json.dumps(params).encode() + b"\n" + file for file in files for params in variants]


def y4ms():
    kinds = {"420jpeg": 12, "420mpeg2 It": 12, "422p10 XCOLORRANGE=FULL": 32, "444alpha": 32, "mono16": 16}
    head = "YUV4MPEG2 W4 H2 F30000:1001 A1:1 C{}\n"
    frames = {kind: b"FRAME\n" + bytes(size) + b"FRAME Ip\n" + bytes(size) for kind, size in kinds.items()}
    return with_params([head.format(kind).encode() + frames[kind] for kind in kinds], ARRAY_PARAMS[:2])


def pnms():
    files = [
        b"P1\n# bits\n3 2\n101 0 1 0\n",
        b"P2 2 1 15 3 12\n",
        b"P3 1 1 1000 1 2 3\n",
        b"P4 9 1\n\xaa\x80",
        b"P5 2 1 255\nab" * 3,
        b"P6 1 1 65535\nabcdef",
        b"P7\nWIDTH 1\nHEIGHT 2\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR\nabcdefgh",
        b"PF\n1 1\n-1.0\n" + bytes(12),
        b"Pf\n1 2\n2.5\n" + bytes(8),
    ]
    return with_params(files, ARRAY_PARAMS[:2])


def npy(shape, dtype, order):
    file = io.BytesIO()
    np.save(file, np.arange(np.prod(shape)).astype(dtype).reshape(shape).copy(order))
    return file.getvalue()


def npys():
    arrays = [
        ((), "<f8", "C"), ((9,), ">i2", "C"), ((3, 5), "<c8", "F"), ((2, 3, 4), "u1", "C"),
        ((2, 2, 2, 3), "<f2", "F"), ((5, 2), "?", "C"), ((6,), "<u8", "C"),
    ]
    return with_params([npy(*array) for array in arrays], ARRAY_PARAMS)


def csvs():
    files = [
        b"1,2,3\n4,5.5,-6e2\n7,nan,inf\n",
        b'\xef\xbb\xbf# note\r\ntime;"speed ""x""";kind\r\n0,5;1;a\r\n1,5;;b\r\n',
        b"1\n2\n3\n4\n5\n6\n4294967295\n",
        b"a\tspeed\n1+2j\t(3-1j)\n",
        "1 2\n3 4\n".encode("utf-16"),
    ]
    return with_params(files, [*ARRAY_PARAMS, {"columns": "1-2,speed", "skip": 1, "decimal": "comma"}])


def cubes():
    files = [
        b'# look\nTITLE "a"\nLUT_3D_SIZE 2\nDOMAIN_MIN 0 0 0\nDOMAIN_MAX 1 2 1\n' + b"0 0.5 1\n" * 8,
        b"\xef\xbb\xbfLUT_1D_SIZE 3\r\nLUT_1D_INPUT_RANGE -1 4\r\n" + b"1e-1 .2 3\r\n" * 3,
        b"LUT_1D_SIZE 2\nLUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0 1\n" + b"0 0 1\n" * 10,
    ]
    return with_params(files, ARRAY_PARAMS[:1])


def stream_messages():
    rgba = {"size": {"width": 2, "height": 1}, "channels": 4, "depth": 8}
    yuv = {"size": {"width": 4, "height": 2}, "channels": 3, "depth": 10, "yuv": True, "shift_x": 1,
           "shift_y": 1, "matrix": 1, "siting_x": 1, "primaries": 9, "transfer": 16}
    row = {**rgba, "depth": 32, "array": True, "length": 2, "filled": 1, "number": 1, "file": {"total": 9}}
    nodes = [{"id": "in", "type": "file-source"}, {"id": "u", "type": "file:u.fs", "inputs": {"in": "in"}}]
    shader = "uniform sampler2D t; void main() { gl_FragColor = texture2D(t, vec2(0)); }"
    flow = json.dumps({"lateen": 1, "nodes": nodes, "files": {"u.fs": shader}})
    stored = b"\x28\xb5\x2f\xfd\x20\x08\x41\0\0abcdefgh"
    for form, coding, samples in [(rgba, "zstd", stored), (yuv, "raw", bytes(24)), (row, "raw", bytes(32))]:
        lists = {"inputs": [{"node": "in", "format": form}], "outputs": [{"node": "u", "format": form}]}
        wire = {"size": rgba["size"], "channels": 4, "origin": form}
        frame = {"type": "frame", "list": "inputs", "coding": coding, "format": form}
        submit = {"type": "request", "kind": "submit", "index": 3, "time": 0.1, "frames": 1, **lists}
        load = {"type": "request", "kind": "load", "text": flow, "date": [2000, 1, 1, 0], **lists}
        wires = [{"node": node["id"], "wire": wire} for node in nodes]
        yield [load, {"type": "request", "kind": "prepare", **lists}]
        yield [load, {"type": "reply", "kind": "load", "renderer": "r", "backend": "b", "wires": wires}]
        yield [
            {**submit, "values": [{"node": "u", "param": "k", "value": "1"}]}, (frame, samples),
            {**submit, "slow": True}, {**frame, "coding": "same"},
            {**submit, "type": "reply"}, ({**frame, "list": "outputs"}, samples),
        ]


def other_messages():
    fault = {"type": "error", "code": "limit", "cause": "why", "file": "a.fs", "line": 2, "node": "n"}
    file = {"name": "a.png", "digest": "0" * 64, "size": 5}
    offer = {"tags": ["lab"], "load": 0.4, "devices": [{"renderer": "r", "version": "v", "max_side": 64}]}
    hello = {"protocol": 1, "oldest": 1, "features": ["zstd"], "token": "t", "wish": {"purpose": "jobs"}}
    order = {"flow": "{}", "split": True, "tasks": [{"end": 5}], "sources": [{"node": "in", "name": "a"}],
             "files": [file], "sinks": [{"node": "out", "extension": "mkv"}]}
    return [
        [{"type": "hello", **hello}, {"type": "welcome", "version": "1", "offer": offer, **hello}, fault],
        [{"type": "order", **order}, ({"type": "put", "offset": 1, **file}, b"data")],
        [{"type": "result", "frames": 3, "warnings": ["w"], "files": [{"size": 4}], "problems": [fault]}],
        [{"type": "report", "job": "a-1", "tasks": 2, "queue": [{"task": 2}], "ended": [{"task": 1}]}],
        [{"type": "queue", "job": "a-1", "queue": [{"task": 1}], "missing": [file]}],
        [{"type": "request", "kind": "reset"}, {"type": "reply", "kind": "reset", "problems": [fault]}],
    ]


def wires():
    """Each exchange both as lines and as a stream."""
    for exchange in [*stream_messages(), *other_messages()]:
        pairs = [item if isinstance(item, tuple) else (item, b"") for item in exchange]
        pairs = [(json.dumps(message).encode(), payload) for message, payload in pairs]
        yield b"\n".join(text + b"\t" + payload for text, payload in pairs)
        yield b"LATEEN\n" + b"".join(struct.pack(">IQ", len(a), len(b)) + a + b for a, b in pairs)


def wav(magic, order, tag, channels, bits):
    step = channels * bits // 8
    form = struct.pack(f"{order}IHHIIHH", 40, tag, channels, 8000, 8000 * step, step, bits)
    extension = struct.pack(f"{order}HHII12x", 22, bits, 3, 1)
    sizes = b"ds64" + struct.pack("<IQQQI", 28, 0, 6 * step, 6, 0) if magic == b"RF64" else b""
    samples = b"data" + struct.pack(f"{order}I", 6 * step) + bytes(6 * step)
    return magic + bytes(4) + b"WAVE" + sizes + b"fmt " + form + extension + samples


def picture(kind):
    file, exif = io.BytesIO(), Image.Exif()
    exif[274] = 6
    Image.new("RGB", (1, 1)).save(file, kind, exif=exif.tobytes())
    return file.getvalue()


def piece():
    records = [(1, b'{"first": 0, "end": 2, "preroll": 0, "date": [2000, 1, 1, 0]}'), (3, b"abc"), (9, b"")]
    return b"Lateen piece 1\n\0" + b"".join(struct.pack("<IIQ40x", k, 0, len(d)) + d for k, d in records)


def others():
    segy = b"C 1".ljust(3200) + struct.pack(">20xH2xH374x", 2, 1) + (bytes(240) + b"A\x10\0\0" * 2) * 3
    arrays = [wav(b"RIFF", "<", 1, 2, 24), wav(b"RIFX", ">", 3, 1, 32), wav(b"RF64", "<", 0xFFFE, 5, 8), segy]
    return with_params(arrays, ARRAY_PARAMS) + [
        *map(picture, ("JPEG", "PNG", "WEBP", "GIF")),
        b"v/1\1\2\0\0\0a\0int\0\4\0\0\0abcd\0" + struct.pack("<QII", 31, 0, 0),
        b"\x1a\x45\xdf\xa3\x81a\x18\x53\x80\x67\x40\x02ab",
        b"G".ljust(188) * 4,
        piece(),
        f"lateen://token@[::1]:7000/{'a' * 64}",
        "ssh://me@host.invalid:22/~/bin/lateen",
        "slurm://gpu,big",
    ]


# For each target: its seeds, and the sources whose short strings it is given as words to try.
TARGETS = {
    "flow": (flows, "engine/model/*.c"),
    "header": (headers, "engine/glsl/ltn-header.c"),
    "glsl": (shaders, "engine/glsl/*.c"),
    "formula": (formulas, "engine/glsl/ltn-[ef]*.c"),
    "chain": (lambda: CHAINS + [f"-e\n{path.stem}" for path in tree("*.flow")[-4:]], "engine/model/*ins.c"),
    "y4m": (y4ms, "engine/media/ltn-y4m.c"),
    "pnm": (pnms, "engine/media/ltn-pnm*.c"),
    "npy": (npys, "engine/media/ltn-[dn]*.c"),
    "csv": (csvs, "engine/media/ltn-csv-*.c"),
    "cube": (cubes, "engine/media/ltn-cube.c"),
    "wire": (wires, "engine/remote/ltn-co[du]*.c"),
    "others": (others, "engine/media/ltn-[sw][na]*.c"),
}


def write_seeds(target, folder):
    """Gives their paths, and those of the findings that are kept."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(TARGETS[target][0]()):
        (folder / f"seed-{number}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
    return sorted(folder.glob("seed-*")) + sorted(FINDINGS.glob(f"{target}/*"))


def dictionary(target):
    """In libFuzzer's form."""
    code = "".join(path.read_text() for path in ROOT.glob(TARGETS[target][1]))
    strings = [text for text in re.findall(r'"((?:[^"\\\n]|\\.)*)"', code) if not re.search(r"[\\%]", text)]
    numbers = ["-1", "65535", "65536", "16384", "2147483647", "4294967296", "9223372036854775807", "1e308"]
    units = [path.stem for path in tree("*.fs")] if target in ("flow", "chain") else []
    words = {word for text in strings for word in text.split() if len(word) < 32 and word.isascii()}
    return "".join(f'"{word}"\n' for word in sorted({*words, *numbers, *units}))
