"""Inputs that are past a limit, for a test of their refusal and for `./dev bench limits` to time it."""

import contextlib
import json
import re
import resource
import struct
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import wire
from servers import Server
from support import ROOT, Lateen, node, write, write_flow

MiB = 1 << 20


def read_limits():
    header = (ROOT / "engine/model/ltn-limits.h").read_text()
    found = re.findall(r"LTN_MAX_(\w+) = (\d+)(?: << (\d+))?,", header)
    return {name: int(number) << int(shift or 0) for name, number, shift in found}


LIMITS = read_limits()


def cap_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))


@dataclass(frozen=True)
class Excess:
    """`make` is given an amount. It writes files in the current folder, and gives the words for `lateen`;
    or it gives a function that provokes a server, or a context in which such a function does.
    `far` is about the most that no other limit refuses first."""

    name: str
    limit: int
    far: int
    words: str
    make: Callable

    def prepare(self, far):
        """A context that gives a function of a server's address, which gives the refusal."""
        made = self.make(self.far if far else self.limit + 1)
        if isinstance(made, str):
            return contextlib.nullcontext(lambda url: call(made.replace("SERVER", url)))
        return made if isinstance(made, contextlib.AbstractContextManager) else contextlib.nullcontext(made)


def call(words):
    done = subprocess.run(
        [Lateen.program, *words.split()],
        stdin=subprocess.DEVNULL, capture_output=True, text=True, preexec_fn=cap_memory, timeout=240,
    )
    assert done.returncode in (1, 2), f"`lateen {words[:200]}` exited {done.returncode}:\n{done.stderr[:2000]}"
    return done.stderr


EXCESSES = []


def past(limit, far, words):
    """In `words`, {} is the limit and {MiB} the same in that unit."""
    most = LIMITS[limit]

    def add(make):
        name = make.__name__.replace("_", " ")
        EXCESSES.append(Excess(name, most, far, words.format(most, MiB=most // MiB), make))

    return add


def sparse(path, head, size):
    with open(path, "wb") as file:
        file.write(head)
        file.truncate(size)


def flow(*nodes, **keys):
    write_flow("a.flow", *nodes, **keys)
    return "check a.flow"


def shader(text, header=None):
    write("a.fs", (f"/*{json.dumps(header)}*/\n" if header else "") + text + "\nvoid main() {}\n")
    return "check a.fs"


def source(data):
    Path("in").write_bytes(data)
    return "run -i in -o out.npy"


def fan_out(inner, count):
    write_flow("inner.flow", inner, node("out", "output", inner["id"]))
    return flow(*(node(f"n{i}", "./inner.flow") for i in range(count)))


@past("TEXT_BYTES", 1 << 40, "at most {MiB} MiB")
def bytes_of_a_flow(count):
    sparse("a.flow", b"{", count)
    return "check a.flow"


@past("EMBEDDED_BYTES", 1 << 40, "at most {MiB} MiB of embedded media")
def embedded_media(count):
    sparse("a.flow", b'{"lateen": 1, "embedded": {"a": {"base64": "', count + LIMITS["TEXT_BYTES"])
    return "check a.flow"


@past("JSON_DEPTH", 2_000_000, "nested more than {} deep")
def nesting_of_json(count):
    write("a.flow", "[" * count)
    return "check a.flow"


@past("JSON_VALUES", 27_000_000, "limit of {} values")
def lists_in_json(count):
    write("a.flow", "[" + "[]," * (count // 5) + "[]]")
    return "check a.flow"


@past("JSON_VALUES", 49_000_000, "limit of {} values")
def objects_in_a_header(count):
    return shader('/*{"a": [' + "{}," * (count // 9) + "{}]}*/")


@past("NODES", 800_000, "limit of {} items")
def nodes(count):
    write("a.flow", '{"lateen": 1, "nodes": [' + ",".join(f'{{"id": "n{i}"}}' for i in range(count)) + "]}")
    return "check a.flow"


@past("NODES", 1 << 30, "limit of {} nodes")
def nodes_of_sub_flows(count):
    write_flow("0.flow", node("a", "test-card"))
    for level in range(count.bit_length()):
        write_flow(f"{level + 1}.flow", node("a", f"./{level}.flow"), node("b", f"./{level}.flow"))
    return f"check {count.bit_length()}.flow"


@past("NODES", 10_000_000, "limit of {} nodes")
def pictures_that_shaders_import(count):
    shader("", {"IMPORTED": {f"p{i}": {"PATH": "p.png"} for i in range(999)}})
    return flow(*(node(f"n{i}", "./a.fs") for i in range(count // 1000 + 1)))


@past("JSON_VALUES", 400_000_000, "limit of {} values")
def values_of_sub_flows(count):
    return fan_out(node("filter", "fir", taps=[1] * 65536), count // 65536 + 1)


@past("JSON_VALUES", 400_000_000, "limit of {} values")
def keyframes_of_sub_flows(count):
    keys = [{"time": time, "value": 1} for time in range(10_000)]
    return fan_out(node("blur", "gaussian-blur", keys={"keys": {"sigma": keys}}), count // 100_000 + 1)


@past("JSON_VALUES", 200_000_000, "limit of {} values")
def values_of_the_ops_of_reduces(count):
    ports = [node("a", "input"), node("b", "input")]
    write_flow("op.flow", *ports, node("filter", "fir", "a", taps=[1] * 65536), node("out", "output", "filter"))
    return flow(*(node(f"n{i}", "reduce", op="./op.flow") for i in range(count // 65536 + 1)))


@past("FLAT_BYTES", 6000 * MiB, "limit of {MiB} MiB of text")
def text_of_sub_flows(count):
    return fan_out(node("a" * MiB, "test-card"), count // MiB + 1)


@past("FLOW_DEPTH", 1000, "nested more than {} deep")
def nesting_of_sub_flows(count):
    for level in range(count + 1):
        write_flow(f"{level}.flow", node("a", f"./{level + 1}.flow"))
    write_flow(f"{count + 1}.flow", node("a", "test-card"))
    return "check 0.flow"


@past("TAGS", 3_300_000, "more than {} tags")
def tags(count):
    return flow(needs={"tags": ["a"] * count})


@past("TAGS", 900_000, "more than {} tags")
def tags_that_are_objects(count):
    return flow(needs={"tags": [{"": 1}] * count})


@past("CONSTANT_NUMBERS", 5_500_000, "limit of {} numbers")
def numbers_in_a_constant(count):
    return flow(node("filter", "fir", taps=[1] * count))


@past("CONSTANT_NUMBERS", 1_950_000, "limit of {} numbers")
def distinct_numbers_in_a_constant(count):
    return flow(node("filter", "fir", taps=list(range(count))))


@past("ROUNDS", 1 << 62, "from 1 to {}")
def rounds(count):
    return flow(node("a", "invert", keys={"repeat": {"count": count}}))


@past("ROUNDS", 10**12, "the limit is {}")
def nested_rounds(count):
    repeated = node("a", "invert", "in", keys={"repeat": {"count": count // 10**6 + 1}})
    write_flow("inner.flow", node("in", "input"), repeated, node("out", "output", "a"))
    return flow(node("a", "./inner.flow", keys={"repeat": {"count": 10**6}}))


@past("FRAME_RATE", 1 << 62, "at most {} frames a second")
def rate_of_a_flow(count):
    return flow(rate=count)


@past("CAMERA_RATE", 1 << 62, "at most {}")
def rate_of_a_camera(count):
    return flow(node("a", "camera", rate=count))


@past("BATCH_JOBS", 1 << 30, "from 1 to {}")
def inputs_at_once(count):
    return f"run -e test-card -o out.png --jobs {count}"


@past("SIDE", 1 << 30, "{} pixels a side")
def side_of_a_flow(count):
    return f"run -e test-card -o out.png --size {count}x1"


@past("SIDE", 1 << 60, "{} pixels a side")
def side_from_a_formula(count):
    shader("", {"X_SIZE": {"WIDTH": f"{count}.0"}})
    return "run a.fs -o out.png"


@past("PIXELS", 1 << 32, "{} in all")
def pixels_of_a_y4m_file(count):
    return source(b"YUV4MPEG2 W65536 H%d F1:1\nFRAME\n" % -(-count // 65536))


@past("PIXELS", 1 << 32, "{} in all")
def pixels_of_a_pnm_file(count):
    return source(b"P6 65536 %d 255\n" % -(-count // 65536))


@past("LENGTH", 1 << 60, "limit of {}")
def length_of_an_array(count):
    shader("", {"X_SIZE": {"LENGTH": f"{count}.0"}})
    return "run a.fs -o out.npy"


@past("Y4M_LINE_BYTES", 64 * MiB, "within {} bytes")
def header_of_a_y4m_file(count):
    return source(b"YUV4MPEG2 W2 H2".ljust(count) + b"\n")


@past("PNM_WORD_BYTES", 64 * MiB, "more than {} digits")
def number_in_a_pnm_file(count):
    return source(b"P5 " + b"1.".ljust(count, b"0") + b" 1 255\na")


@past("NPY_HEADER_BYTES", (1 << 32) - 1, "at most {} bytes")
def header_of_an_npy_file(count):
    return source(b"\x93NUMPY\2\0" + struct.pack("<I", count))


@past("SIDE", 1 << 40, "{} pixels a side")
def columns_of_an_npy_file(count):
    header = b"{'descr': '<i8', 'fortran_order': False, 'shape': (2, %d)}" % count
    return source(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header)


@past("CSV_LINE_BYTES", 200 * MiB, "at most {MiB} MiB")
def row_of_a_csv_file(count):
    return source(b"1," * (count // 2 + 1))


@past("CSV_LINE_BYTES", 200 * MiB, "at most {MiB} MiB")
def quoted_cell_of_a_csv_file(count):
    return source(b'1,"' + (b"a" * 79 + b"\n") * (count // 80 + 1))


@past("CSV_LINE_BYTES", 200 * MiB, "at most {MiB} MiB")
def titles_of_a_csv_file(count):
    return source(b"a,\n" + b"a\n\n#\n" * (count // 5))


@past("TOKEN_BYTES", 4 * MiB, "at most {} bytes")
def number_in_a_csv_file(count):
    return source(b"1,2\n3," + b"4" * count)


@past("SIDE", 200_000, "{} pixels a side")
def columns_of_a_csv_file(count):
    return source((b"1," * (count - 1) + b"1\n") * 100)


@past("SAMPLE_RATE", (1 << 31) - 1, "limit of {} Hz")
def rate_of_a_wav_file(count):
    form = struct.pack("<IHHIIHH", 16, 1, 1, count, 0, 1, 8)
    return source(b"RIFF\0\0\0\0WAVEfmt " + form + b"data\1\0\0\0a")


@past("SOUND_CHANNELS", 16384, "limit of {} channels")
def channels_of_a_wav_file(count):
    return source((b"1," * (count - 1) + b"1\n") * 2).replace(".npy", ".wav")


@past("SEGY_TRACES", 1 << 32, "more than {} traces")
def traces_of_a_segy_file(count):
    """A trace is a header of 240 bytes and one 8-bit sample."""
    sparse("in", bytes(3220) + struct.pack(">HHH", 1, 1, 8), 3600 + 241 * count)
    return "run -i in -o out.npy"


@past("LUT_1D_SIZE", 1 << 40, "from 2 to {}")
def entries_of_a_1d_table(count):
    return source(b"LUT_1D_SIZE %d\n" % count)


@past("LUT_3D_SIZE", 1 << 40, "from 2 to {}")
def side_of_a_3d_table(count):
    return source(b"LUT_3D_SIZE %d\n" % count)


@past("LUT_LINE_BYTES", 64 * MiB, "at most {} bytes")
def line_of_a_table(count):
    return source(b"TITLE a".ljust(count) + b"\n")


@past("TEXT_RUN", 10_000_000, "at most {}")
def characters_of_a_text(count):
    flow(node("a", "text", text="a" * count, size=1), node("out", "file-sink", "a"))
    return "run a.flow -o out.png"


@past("TEXT_SIDE", 100_000, "at most {} pixels a side")
def side_of_a_text(count):
    flow(node("a", "text", text="a\n" * (count // 100), size=100), node("out", "file-sink", "a"))
    return "run a.flow -o out.png"


@past("UNIT_INPUTS", 440_000, "limit of {} items")
def inputs_in_a_header(count):
    return shader("", {"INPUTS": [{"NAME": f"p{i}", "TYPE": "bool"} for i in range(count)]})


@past("UNIT_INPUTS", 400_000, "more than {} images and parameters")
def uniforms(count):
    return shader("uniform float " + ",".join(f"p{i}" for i in range(count)) + ";")


@past("UNIT_OUTPUTS", 1000, "more than {} outputs")
def outputs(count):
    return shader("", {"X_OUTPUTS": [{"NAME": f"o{i}"} for i in range(count)]})


@past("UNIT_PASSES", 930_000, "limit of {} items")
def passes(count):
    return shader("", {"PASSES": [{}] * count})


@past("TOKEN_BYTES", 16_000_000, "longer than {} bytes")
def name_in_a_shader(count):
    return shader("float " + "a" * count + ";")


@past("TYPE_TOKENS", 1_000_000, "more than {} tokens")
def qualifiers(count):
    return shader("const " * count + "float a = 1.0;")


@past("SHADER_TOKENS", 16_000_000, "more than {} tokens")
def tokens(count):
    return shader(";" * count)


@past("MACRO_TOKENS", 1 << 100, "more than {} tokens")
def expansion_of_macros(count):
    macros = "".join(f"#define M{i + 1} M{i} M{i}\n" for i in range(count.bit_length()))
    return shader(f"#define M0\n{macros}M{count.bit_length()}")


@past("SHADER_WEIGHT", 1 << 150, "more than {} tokens")
def calls_written_out(count):
    calls = "".join(f"void f{i + 1}() {{ f{i}(); f{i}(); }}\n" for i in range(count.bit_length()))
    write("a.fs", f"void f0() {{}}\n{calls}void main() {{ f{count.bit_length()}(); }}")
    return "check a.fs"


@past("SHADER_NESTING", 500_000, "brackets are nested more than {} deep")
def nesting_of_brackets(count):
    return shader("float a = " + "(" * count + "1.0" + ")" * count + ";")


@past("SHADER_NESTING", 250_000, "statements are nested more than {} deep")
def nesting_of_statements(count):
    return shader("void f() { " + "if (true) " * count + "; }")


@past("SHADER_NESTING", 90_000, "calls are nested more than {} deep")
def nesting_of_calls(count):
    calls = "".join(f"void f{i + 1}() {{ f{i}(); }}\n" for i in range(count))
    write("a.fs", f"void f0() {{}}\n{calls}void main() {{ f{count}(); }}")
    return "check a.fs"


@past("SHADER_NESTING", 3000, "macros are nested more than {} deep")
def nesting_of_macros(count):
    return shader("#define F(x) x\n" + "F(" * count + ")" * count)


@past("SHADER_NESTING", 1_000_000, "nested more than {} deep")
def nesting_of_a_formula(count):
    return shader("", {"X_SIZE": {"WIDTH": "(" * count + "1"}})


@past("INCLUDE_DEPTH", 1000, "nested more than {} deep")
def nesting_of_includes(count):
    for level in range(1, count + 1):
        write(f"{level}.glsl", f'#include "{level + 1}.glsl"' if level < count else "")
    return shader('#include "1.glsl"')


@past("INCLUDE_DEPTH", 1000, "nested more than {} deep")
def long_file_that_includes_itself(count):
    write("b.glsl", '#include "b.glsl"\n' + ";" * 500_000)
    return shader('#include "b.glsl"')


@past("INCLUDES", 300_000, "more than {} times")
def includes(count):
    write("b.glsl", "")
    return shader('#include "b.glsl"\n' * count)


@past("INCLUDED_TOKENS", 16_000_000, "more than {} tokens")
def included_tokens(count):
    write("b.glsl", "#define B " + ";" * (count // 31))
    return shader('#include "b.glsl"\n' * 32)


@past("TEXT_BYTES", 4000 * MiB, "more than {MiB} MiB")
def included_bytes(count):
    write("b.glsl", " " * MiB)
    return shader('#include "b.glsl"\n' * (count // MiB))


@past("SERVERS", 1000, "{} servers at most")
def servers_of_a_run(count):
    return "run -e test-card -o out.png " + " --server SERVER" * count


@past("JOB_SERVERS", 1000, "from 1 to {} servers")
def servers_of_a_job(count):
    return "submit -e test-card -o out.png " + " --server SERVER" * count


@past("STAGES", 1000, "the limit is {}")
def stages(count):
    steps = [node(f"n{i + 1}", "invert", f"n{i}", keys={"needs": {"tags": [f"t{i}"]}}) for i in range(count)]
    flow(node("n0", "test-card"), *steps, node("out", "file-sink", f"n{count}"))
    return "run a.flow -o out.png --server SERVER"


@past("JOB_TASKS", 20_000, "from 1 to {} inputs")
def inputs_of_a_job(count):
    write("in/0.pgm", "P2 1 1 1 1\n")
    for number in range(1, count):
        Path(f"in/{number}.pgm").hardlink_to("in/0.pgm")
    return "submit -e invert -i in -o out/{name}.png --server SERVER"


@past("CONCURRENCY", 1 << 30, "from 1 to {}")
def concurrency(count):
    return f"serve --listen 127.0.0.1:0 --concurrency {count}"


def message(text=b"", length=None, payload=0, purpose="stream"):
    """With no purpose, it is the first."""

    def send(url):
        with wire.say_hello(url, purpose)[0] if purpose else wire.connect(url) as peer:
            if not purpose:
                peer.greet()
            peer.socket.sendall(struct.pack(">IQ", length or len(text), payload) + text)
            return peer.receive()["cause"]

    return send


@past("HELLO_BYTES", (1 << 32) - 1, "limit of {}")
def bytes_of_a_hello(count):
    return message(length=count, purpose=None)


@past("MESSAGE_BYTES", (1 << 32) - 1, "limit of {}")
def bytes_of_a_message(count):
    return message(length=count)


@past("MESSAGE_VALUES", 16_000_000, "limit of {}")
def values_of_a_message(count):
    return message(b"[" + b"1," * count + b"1]")


@past("PAYLOAD_BYTES", (1 << 64) - 1, "the limit is {}")
def payload(count):
    return message(b'{"type": "put"}', payload=count, purpose="jobs")


@past("JOB_FILES", 200_000, "limit of {}")
def files_of_an_order(count):
    order = {"flow": "", "tasks": [{}], "files": [{}] * count}
    return message(json.dumps({"type": "submit", "job": "a", "order": order}).encode(), purpose="jobs")


def own_server():
    """For an excess that would keep others out."""
    return Server("server", "--memory", "900M", preexec_fn=cap_memory)


@contextlib.contextmanager
def crowd(count, users):
    """All connections but the last have been tried, and those that were taken are open."""
    with own_server() as server, contextlib.ExitStack() as stack:
        addresses, taken = [server.manage("--grant", f"user{number}") for number in range(users)], []

        def connect(number):
            peer, answer = wire.say_hello(addresses[number % users])
            if answer["type"] == "welcome":
                taken.append(stack.enter_context(peer))
                return "it was taken"
            with peer:
                return answer["cause"]

        for number in range(count - 1):
            connect(number)
            for peer in taken:
                peer.pulse()
        yield lambda url: connect(count - 1)


@past("USER_CONNECTIONS", 64, "{} of one user")
def connections_of_a_user(count):
    return crowd(count, users=1)


@past("CONNECTIONS", 200, "{} in all")
def connections(count):
    return crowd(count, users=LIMITS["CONNECTIONS"] // LIMITS["USER_CONNECTIONS"] + 1)


@past("USER_JOBS", 100, "may have {} unfinished jobs")
@contextlib.contextmanager
def unfinished_jobs(count):
    """They all wait in line, behind a stream that has all the memory."""
    with own_server() as server:
        peer, welcome = wire.say_hello(server.url, "jobs")
        wish = {"purpose": "stream", "device": "0", "memory": welcome["offer"]["devices"][0]["memory"]}
        order = {"flow": "", "tasks": [{}], "device": "0", "memory": 1}

        def submit(number):
            peer.send({"type": "submit", "job": f"j{number}", "order": order})
            assert peer.receive()["type"] == "ok"
            peer.send({"type": "queue", "job": f"j{number}", "queue": [{"task": 1}]})
            return peer.receive().get("cause", "it was taken")

        with peer, wire.say_hello(server.url, wish=wish)[0] as stream:
            stream.ask("finish")
            for number in range(count - 1):
                stream.pulse()
                submit(number)
            yield lambda url: submit(count - 1)
