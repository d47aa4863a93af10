"""What the tests of the programs share: calling `lateen`, and writing flows and shaders."""

import json
import os
import shlex
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("LATEEN_BUILD", ROOT / "build")).resolve()
# In a build with a sanitizer, each program copies its reports to the file that this variable names.
SANITIZER_LOG = "LATEEN_SANITIZER_LOG"
PATIENCE = 90


def wait_for(condition, what, longest_pause=0.02):
    """Gives the first true result of `condition`, which is asked less often the longer it takes."""
    start = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - start
        assert waited < PATIENCE, f"waited in vain for {what}"
        time.sleep(min(0.02 + waited / 8, longest_pause))
    return result


class Lateen:
    """Calls the command line. Arguments are one string, split as a shell would."""

    program = BUILD / "app/lateen"

    def call(self, arguments, status=0, feed=b"", **environment):
        """Run any command and check its exit status. The result has `stdout` in bytes and `stderr` as text."""
        done = subprocess.run(
            [self.program, *shlex.split(arguments)],
            input=feed,
            capture_output=True,
            env={**os.environ, "G_DEBUG": "fatal-criticals", **environment},
            timeout=240,
        )
        done.stderr = done.stderr.decode(errors="replace")
        assert done.returncode == status, f"`lateen {arguments}` exited {done.returncode}:\n{done.stderr}"
        return done

    def run(self, arguments, **options):
        return self.call(f"run {arguments}", **options)

    def refuse(self, arguments, *words, status=1, **options):
        """The command must fail with a message that has all the words, and leave no new file."""
        before = set(Path().rglob("*"))
        done = self.call(arguments, status=status, **options)
        for word in words:
            assert word in done.stderr, done.stderr
        assert set(Path().rglob("*")) == before
        return done


def node(name, kind, source=None, inputs=None, keys=None, **params):
    """A node of a flow, with `source` wired to its first input."""
    wires = {**({"in": source} if source else {}), **(inputs or {})}
    return {"id": name, "type": kind, "params": params, "inputs": wires, **(keys or {})}


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def write_flow(path, *nodes, **keys):
    """A flow file whose first node is on line 2, with one node to a line."""
    head = json.dumps({"lateen": 1, **keys})[:-1]
    write(path, head + ', "nodes": [\n' + ",\n".join(json.dumps(n) for n in nodes) + "\n]}\n")


def write_shader(path, body, images=("inputImage",), header=None, **floats):
    """An ISF unit with its header on line 1, and `body`, the inside of main(), from line 3."""
    inputs = [{"NAME": name, "TYPE": "image"} for name in images]
    inputs += [{"NAME": name, "TYPE": "float", "DEFAULT": value} for name, value in floats.items()]
    head = json.dumps({"ISFVSN": "2", "INPUTS": inputs, **(header or {})})
    write(path, f"/*{head}*/\nvoid main() {{\n{body}\n}}\n")
