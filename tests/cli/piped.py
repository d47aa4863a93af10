"""A run that reads Y4M from a pipe, so that a test can act while it is midway."""

import os
import shlex
import subprocess
import threading

import numpy as np

from servers import LATEEN
from support import wait_for


def clip(frames, width=64, height=48, noise=256):
    """The header and the frames of a 4:2:0 Y4M, no two of them alike."""
    random = np.random.default_rng(3)
    size = width * height + 2 * ((width + 1) // 2) * ((height + 1) // 2)
    ramp = np.arange(size) // 7
    pictures = [b"FRAME\n" + ((ramp + 5 * n + random.integers(0, noise, size)) % 256).astype(np.uint8).tobytes()
                for n in range(frames)]
    return [f"YUV4MPEG2 W{width} H{height} F30:1 Ip A1:1 C420jpeg\n".encode(), *pictures]


class PipedRun:
    """Has drawn the first half of `parts` once it is made. finish() gives all that it wrote."""

    def __init__(self, arguments, parts):
        command = [LATEEN, "run", *shlex.split(arguments), "-i", "-", "-o", "-"]
        pipes = {name: subprocess.PIPE for name in ("stdin", "stdout", "stderr")}
        self.process = subprocess.Popen(command, **pipes, env={**os.environ, "G_DEBUG": "fatal-criticals"})
        self.output, half = bytearray(), len(parts) // 2
        self.reader = threading.Thread(target=self.read, daemon=True)
        self.reader.start()
        self.rest = b"".join(parts[half:])
        self.process.stdin.write(b"".join(parts[:half]))
        self.process.stdin.flush()
        self.wait_for_frames(3)

    def wait_for_frames(self, count):
        wait_for(lambda: self.output.count(b"FRAME\n") >= count or self.process.poll() is not None, "frames")

    def read(self):
        while chunk := self.process.stdout.read1():
            self.output += chunk

    def finish(self, status=0):
        try:
            self.process.stdin.write(self.rest)
            self.process.stdin.close()
        except BrokenPipeError:
            pass
        self.stderr = self.process.stderr.read().decode()
        self.reader.join()
        assert self.process.wait() == status, self.stderr
        return bytes(self.output)
