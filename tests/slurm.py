"""A private Slurm of two nodes, and GlusterFS, in namespaces of their own. It takes root.

Nothing here reaches a daemon of the system, and nothing outlives the test: the daemons are children
of a first process that ends when its standard input does."""

import os
import shlex
import signal
import stat
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from servers import children
from support import Lateen, wait_for

NODES = ("n1", "n2")
# Gluster refuses loopback addresses. This one is for documentation, and exists only in the namespace.
STORAGE = "192.0.2.1"
PATH = "/usr/sbin:/usr/bin:/sbin:/bin"

SETTINGS = """\
ClusterName={name}
SlurmctldHost=localhost(127.0.0.1)
AuthInfo=socket={home}/munge.sock
SlurmUser=root
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/%n
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/%n.pid
MailProg=/bin/true
MessageTimeout=60
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
TaskProlog={home}/prolog
MpiDefault=none
ReturnToService=2
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=100
SlurmdParameters=config_overrides
GresTypes=gpu
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=16821 CPUs=2 RealMemory=1000
NodeName=n2 NodeHostname=localhost NodeAddr=127.0.0.1 Port=16822 CPUs=1 RealMemory=8000 \
Features=lab,big Gres=gpu:1
PartitionName=all Nodes=n1,n2 Default=YES
PartitionName=second Nodes=n2
"""

# Once stall() has been called, the first task of each array on n1 never gets on.
PROLOG = """#!/bin/sh
if [ -e {home}/stall ] && [ "$SLURMD_NODENAME" = n1 ] && [ -n "$SLURM_ARRAY_JOB_ID" ]; then
  mkdir {home}/stalled-"$SLURM_ARRAY_JOB_ID" 2>/dev/null && exec sleep 3600
fi
exit 0
"""

NAMESPACE = """
ip link set lo up
ip address add 127.0.0.2/8 dev lo
hostname localhost
echo ready
while read -r line; do eval "$line"; done
"""


class Cluster:
    def __init__(self, home, holder):
        self.home = home
        self.holder = holder
        self.variables = {"SLURM_CONF": str(home / "slurm.conf"), "PATH": PATH}

    def first_process(self, node):
        (login,) = children(self.holder.pid)
        if node is None:
            return login
        return children(self.keepers[NODES.index(node)])[0]

    def entrance(self, node=None):
        """The start of a line of shell that runs a command on a node, or on the login node."""
        enter = f"nsenter --target={self.first_process(node)} --net --mount --pid --uts"
        settings = [f"{name}={value}" for name, value in self.variables.items()]
        return f'exec {enter} env --chdir="$PWD" {shlex.join(settings)}'

    def call(self, line, check=True, node=None):
        """Run a line of shell there, and give what it printed."""
        command = f"{self.entrance(node)} sh -c {shlex.quote(line)}"
        done = subprocess.run(command, shell=True, capture_output=True, text=True, timeout=180)
        assert done.returncode == 0 or not check, f"{line}: {done.stdout}{done.stderr}"
        return done.stdout.strip()

    def spawn(self, name, line):
        self.holder.stdin.write(f"{line} </dev/null >{self.home}/{name}.log 2>&1 &\n")
        self.holder.stdin.flush()

    def start_slurm(self, name):
        home = self.home
        (home / "slurm.conf").write_text(SETTINGS.format(home=home, name=name))
        (home / "gres.conf").write_text(f"NodeName=n2 Name=gpu File={home}/gpu0\n")
        (home / "prolog").write_text(PROLOG.format(home=home))
        (home / "prolog").chmod(0o755)
        os.mknod(home / "gpu0", stat.S_IFCHR | 0o666, os.makedev(1, 3))
        (home / "munge.key").write_bytes(os.urandom(128))
        (home / "munge.key").chmod(0o600)
        files = " ".join(f"--{kind}-file={home}/munge.{kind}" for kind in ("key", "pid", "seed"))
        self.spawn("munged", f"munged --foreground --force --socket={home}/munge.sock {files}")
        wait_for((home / "munge.sock").exists, "munged")
        self.spawn("slurmctld", "slurmctld -D")
        wait_for(lambda: "UP" in self.call("scontrol ping", check=False), "slurmctld")
        for node in NODES:
            # As the first process of its own namespace, it takes its tasks with it when it dies.
            self.spawn(node, f"unshare --pid --fork --kill-child --mount-proc slurmd -D -N {node}")
        wait_for(lambda: self.call("sinfo -h -N -p all -o %t").split() == ["idle"] * 2, "the nodes")
        lines = {pid: Path(f"/proc/{pid}/cmdline").read_text() for pid in children(self.first_process(None))}
        self.keepers = [pid for node in NODES for pid, line in lines.items() if line.endswith(f"\0{node}\0")]

    def stall(self, on=True):
        (self.home / "stall").touch() if on else (self.home / "stall").unlink()

    def wait_until_stalled(self, job):
        """Until the stalled task is all that is left of the job's array."""
        array = job.removeprefix("slurm-")
        wait_for((self.home / f"stalled-{array}").exists, "a task to stall")
        wait_for(lambda: self.tasks("%F").count([array]) == 1, "the other tasks")

    def kill_node(self, node):
        """As if its power failed. Slurm is told at once what it would find out in minutes."""
        os.kill(self.first_process(node), signal.SIGKILL)
        self.call(f"scontrol update NodeName={node} State=DOWN Reason=silent")

    def mount_gluster(self, folder):
        """Put a volume of two replicas on `folder`, through a client of its own on each node."""
        for node in (None, *NODES):
            for private in ("/var/lib/glusterd", "/var/log/glusterfs", "/run"):
                self.call(f"mount --mkdir -t tmpfs none {private}", node=node)
        self.call(f"ip link add store type veth && ip address add {STORAGE}/24 dev store")
        self.call("ip link set store up")
        self.spawn("glusterd", "glusterd --no-daemon")
        wait_for(lambda: "Peers" in self.call("gluster peer status", check=False), "glusterd")
        bricks = " ".join(f"{STORAGE}:{self.home}/brick{n}" for n in range(2))
        self.call(f"gluster --mode=script volume create shared replica 2 {bricks} force")
        self.call("gluster --mode=script volume start shared")
        for node in (None, *NODES):
            self.call(f"mount -t glusterfs {STORAGE}:/shared {shlex.quote(str(folder))}", node=node)

    def tasks(self, columns="%i %T"):
        """A row for each task that has not ended."""
        return [row.split() for row in self.call(f"squeue -h -r -o '{columns}'").splitlines()]

    def lateen(self):
        """The command line, on the login node."""
        wrapper = self.home / "lateen"
        wrapper.write_text(f'#!/bin/sh\n{self.entrance()} {shlex.quote(str(Lateen.program))} "$@"\n')
        wrapper.chmod(0o755)
        inner = Lateen()
        inner.program = wrapper
        return inner


@contextmanager
def private_cluster(name="lateen"):
    spaces = "--net --mount --pid --uts --fork --kill-child --mount-proc".split()
    # Sockets need short paths.
    with tempfile.TemporaryDirectory(prefix="slurm-") as home:
        os.chmod(home, 0o755)
        with subprocess.Popen(
            ["unshare", *spaces, "bash", "-ec", NAMESPACE],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd="/",
            env={"SLURM_CONF": f"{home}/slurm.conf", "PATH": PATH},
        ) as holder:
            assert holder.stdout.readline() == "ready\n", "root here cannot make namespaces"
            cluster = Cluster(Path(home), holder)
            cluster.start_slurm(name)
            yield cluster
