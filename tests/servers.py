"""Real servers on loopback: `lateen serve`, a private sshd, and a relay that makes a link slow or cuts it."""

import collections
import contextlib
import ctypes
import errno
import getpass
import os
import shlex
import shutil
import socket
import subprocess
import threading
import time
from pathlib import Path
from urllib.parse import urlsplit

from support import BUILD, SANITIZER_LOG, wait_for

LATEEN = BUILD / "app/lateen"


def home_of(folder):
    """The variables that keep a server's keys, jobs and caches in `folder`."""
    (Path(folder) / "run").mkdir(parents=True, exist_ok=True, mode=0o700)
    kinds = ("CONFIG", "DATA", "STATE", "CACHE")
    home = {f"XDG_{kind}_HOME": str(Path(folder).resolve() / kind.lower()) for kind in kinds}
    return {**home, "XDG_RUNTIME_DIR": str(Path(folder).resolve() / "run"), "G_DEBUG": "fatal-criticals"}


def children(pid):
    """The processes that `pid` has started, and that still run."""
    found = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            state, parent = status.read_text().rsplit(")", 1)[1].split()[:2]
            found += [int(status.parent.name)] if int(parent) == pid and state != "Z" else []
    return found


def hide_landlock():
    """Makes this process, and all that it starts, see a kernel without Landlock."""
    allow, fail = 0x7FFF0000, 0x50000 | errno.ENOSYS
    seccomp = ctypes.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(allow))
    seccomp.seccomp_rule_add(rules, fail, seccomp.seccomp_syscall_resolve_name(b"landlock_create_ruleset"), 0)
    assert seccomp.seccomp_load(rules) == 0


class Server:
    """`lateen serve` with a home of its own, as a context manager. `before` is a command such as taskset."""

    def __init__(self, folder, *options, before=(), preexec_fn=None, program=LATEEN, **environment):
        self.folder, self.options, self.before = Path(folder).resolve(), options, before
        self.environment = {**os.environ, **home_of(folder), **environment}
        self.port, self.preexec_fn, self.program = 0, preexec_fn, program
        self.start()

    def start(self):
        """Again after stop(), it has the same address."""
        command = [*self.before, self.program, "serve", "--listen", f"127.0.0.1:{self.port}", *self.options]
        with open(self.folder / "log", "a") as log:
            self.process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, env=self.environment, preexec_fn=self.preexec_fn
            )
        self.url = self.process.stdout.readline().decode().strip()
        assert self.url.startswith("lateen://"), self.log()
        self.port, self.token = urlsplit(self.url).port, urlsplit(self.url).username

    def manage(self, *options):
        """Runs `lateen serve` with --grant or the like, and gives what it prints."""
        done = subprocess.run([LATEEN, "serve", *options], env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def workers(self):
        return children(self.process.pid)

    def wait_until_idle(self):
        wait_for(lambda: not self.workers(), "the workers to end")

    def log(self):
        return (self.folder / "log").read_text()

    def is_up(self):
        return self.process.poll() is None

    def stop(self):
        self.process.kill()
        self.process.communicate()

    def __enter__(self):
        return self

    def __exit__(self, *fault):
        if self.process.returncode is None:
            self.stop()


class Sshd:
    """Makes `url` reach a private sshd, through an `ssh` that `variables` puts first on the PATH.

    Each connection gets an sshd of its own, as from inetd. `jump_url` goes through a gateway.
    """

    url = "ssh://farm"
    jump_url = "ssh://behind"

    def __init__(self, folder):
        folder = self.folder = Path(folder).resolve()
        (folder / "bin").mkdir(parents=True)
        for key in ("host", "user"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
        self.environment = {**home_of(folder), "PATH": f"{LATEEN.parent}:/usr/bin:/bin", "HOME": str(folder)}
        self.environment |= {name: os.environ[name] for name in os.environ.keys() & {SANITIZER_LOG, "G_SLICE"}}
        settings = " ".join(f'"{name}={value}"' for name, value in self.environment.items())
        (folder / "sshd.conf").write_text(
            f"HostKey {folder}/host\nAuthorizedKeysFile {folder}/user.pub\nStrictModes no\nUsePAM no\n"
            f"PidFile none\nPermitUserRC no\nSetEnv {settings}\n"
        )
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.command = ["/usr/sbin/sshd", "-i", "-E", str(folder / "log"), "-f", str(folder / "sshd.conf")]
        self.sessions = []
        threading.Thread(target=self.accept, daemon=True).start()
        (folder / "ssh.conf").write_text(
            "Host behind\nProxyJump farm\n"
            f"Host farm behind\nHostName 127.0.0.1\nPort {self.listener.getsockname()[1]}\n"
            f"Host *\nUser {getpass.getuser()}\nIdentityFile {folder}/user\nIdentitiesOnly yes\nBatchMode yes\n"
            f"StrictHostKeyChecking accept-new\nUserKnownHostsFile {folder}/known\nLogLevel ERROR\n"
        )
        real = shutil.which("ssh")
        (folder / "bin/ssh").write_text(f'#!/bin/sh\nexec {real} -F {shlex.quote(f"{folder}/ssh.conf")} "$@"\n')
        (folder / "bin/ssh").chmod(0o755)
        self.variables = {"PATH": f"{folder}/bin:{os.environ['PATH']}"}

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                with self.listener.accept()[0] as client:
                    self.sessions.append(subprocess.Popen(self.command, stdin=client, stdout=client))

    def __enter__(self):
        return self

    def __exit__(self, *fault):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
        for session in self.sessions:
            session.kill()
            session.wait()


class Relay:
    """Stands before a Server: `url` is its address through here. `rate` is in bytes a second each way.

    With `cut_after`, the link is cut each time that the bytes from the server pass one of those totals.
    """

    def __init__(self, server, round_trip=0.0, rate=None, cut_after=()):
        self.target, self.delay, self.rate = ("127.0.0.1", server.port), round_trip / 2, rate
        self.cut_after = list(cut_after)
        self.up = self.down = self.connections = 0
        self.sockets = []
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = server.url.replace(f":{server.port}/", f":{self.listener.getsockname()[1]}/")
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                client = self.listener.accept()[0]
                try:
                    server = socket.create_connection(self.target)
                except OSError:
                    client.close()
                    continue
                self.connections += 1
                self.sockets += [client, server]
                for source, sink, way in ((client, server, "up"), (server, client, "down")):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self.carry, args=(source, sink, way), daemon=True).start()

    def carry(self, source, sink, way):
        underway, arrived = collections.deque(), threading.Semaphore(0)
        threading.Thread(target=self.deliver, args=(underway, arrived, sink, way), daemon=True).start()
        free = 0.0
        with contextlib.suppress(OSError):
            while chunk := source.recv(1 << 15 if self.rate else 1 << 21):
                if self.rate:
                    free = max(free, time.monotonic() - 0.005) + len(chunk) / self.rate
                    time.sleep(max(0, free - time.monotonic()))
                underway.append((time.monotonic() + self.delay, chunk))
                arrived.release()
        underway.append((0, b""))
        arrived.release()

    def deliver(self, underway, arrived, sink, way):
        with contextlib.suppress(OSError):
            while arrived.acquire() and (item := underway.popleft())[1]:
                if (wait := item[0] - time.monotonic()) > 0:
                    time.sleep(wait)
                setattr(self, way, getattr(self, way) + len(item[1]))
                if way == "down" and self.cut_after and self.down > self.cut_after[0]:
                    self.cut_after.pop(0)
                    self.cut()
                sink.sendall(item[1])
            sink.shutdown(socket.SHUT_RDWR)

    def cut(self):
        """Ends every connection. New ones are still taken."""
        sockets, self.sockets = self.sockets, []
        for end in sockets:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        return self

    def __exit__(self, *fault):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
        self.cut()
