"""A private D-Bus, PipeWire and WirePlumber, with fake cameras, for tests and benchmarks."""

import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from support import wait_for

FAKE = Path(__file__).with_name("fake_camera.py")

# WirePlumber only links streams, and leaves the machine's own devices alone.
WIREPLUMBER = {
    "main.lua.d/90-enable-all.lua": 'load_module("metadata") default_access.enable() device_defaults.enable()'
    ' load_script("suspend-node.lua")',
    "bluetooth.lua.d/90-enable-all.lua": "",
    "wireplumber.conf.d/90-no-hardware.conf": "wireplumber.profiles = { main = { hardware.audio = disabled"
    " hardware.bluetooth = disabled hardware.video-capture = disabled } }\n",
}
BUS = """<busconfig><type>session</type><listen>unix:path={}</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""


def isolation(folder: Path) -> dict[str, str]:
    """The variables with which a program reaches no camera and no daemon but those in `folder`."""
    return {
        "XDG_RUNTIME_DIR": str(folder),
        "PIPEWIRE_RUNTIME_DIR": str(folder),
        # A path, since a mere name falls back on the system's daemon.
        "PIPEWIRE_REMOTE": str(folder / "pipewire-0"),
        "PULSE_SERVER": f"unix:{folder}/no-pulse",
        "DBUS_SESSION_BUS_ADDRESS": f"unix:path={folder}/bus",
        "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={folder}/bus",
        "GST_PLUGIN_FEATURE_RANK": "v4l2deviceprovider:NONE,uvch264deviceprovider:NONE,libcameraprovider:NONE",
    }


class PipeWire:
    """The daemons. Whatever is started through this ends with them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.variables = isolation(folder)
        self.processes: list[subprocess.Popen] = []

    def start(
        self, *command: object, variables: dict[str, str] | None = None, **options: object
    ) -> subprocess.Popen:
        environment = {**os.environ, **self.variables, **(variables or {})}
        words = ["setpriv", "--pdeathsig", "KILL", *map(str, command)]
        self.processes.append(subprocess.Popen(words, env=environment, **options))
        return self.processes[-1]

    def start_daemons(self) -> None:
        for name, text in WIREPLUMBER.items():
            path = self.folder / "wireplumber" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        (self.folder / "bus.conf").write_text(BUS.format(self.folder / "bus"))
        own = {"XDG_CONFIG_HOME": str(self.folder), "XDG_STATE_HOME": str(self.folder), "DISPLAY": ""}
        with open(self.folder / "log", "w") as log:
            self.start("dbus-daemon", f"--config-file={self.folder}/bus.conf", stderr=log)
            wait_for((self.folder / "bus").exists, "D-Bus")
            self.start("pipewire", variables=own, stderr=log)
            wait_for((self.folder / "pipewire-0").exists, "PipeWire")
            self.start("wireplumber", variables=own, stderr=log)
        wait_for(lambda: "default" in self.list_objects("Metadata"), "WirePlumber")

    def list_objects(self, kind: str) -> str:
        command = ["pw-cli", "list-objects", kind]
        return subprocess.check_output(command, env={**os.environ, **self.variables}, text=True, timeout=60)

    def count(self, name: str) -> int:
        """How many cameras of this name there are, each with its port."""
        nodes = re.findall(r'(?s)\tid (\d+),.*?node.name = "([^\n]*)"', self.list_objects("Node"))
        ports = self.list_objects("Port")
        return sum(found == name and f'node.id = "{number}"' in ports for number, found in nodes)

    def plug(self, name: str, **options: object) -> subprocess.Popen:
        """Start a camera. The options are those of `publish` in fake_camera.py."""
        arguments = json.dumps({"name": name, **options})
        before = self.count(name)
        camera = self.start(sys.executable, FAKE, "publish", arguments)
        wait_for(lambda: self.count(name) > before, f"the camera {name}")
        return camera

    def plug_scaler(self, name: str) -> None:
        """Add PipeWire's own test picture, as a camera that offers every size and rate."""
        factory = "factory.name=videotestsrc library.name=videotestsrc/libspa-videotestsrc object.linger=true"
        properties = f"{{ {factory} media.class=Video/Source node.name={name} node.description={name} }}"
        self.start("pw-cli", "create-node", "spa-node-factory", properties, stdout=subprocess.DEVNULL).wait()
        wait_for(lambda: self.count(name), f"the camera {name}")

    def unplug(self, camera: subprocess.Popen, name: str) -> None:
        camera.kill()
        camera.wait()
        wait_for(lambda: self.count(name) == 0, f"{name} to go")

    def watch(self, name: str, **options: object) -> Iterator[dict]:
        """What a GStreamer program sees of a camera, frame by frame, as `watch` in fake_camera.py tells it."""
        wait_for(lambda: self.count(name), f"the camera {name}")
        arguments = json.dumps({"name": name, **options})
        watcher = self.start(sys.executable, FAKE, "watch", arguments, stdout=subprocess.PIPE)
        try:
            yield from map(json.loads, watcher.stdout)
        finally:
            watcher.kill()
            watcher.wait()

    def stop(self) -> None:
        for process in reversed(self.processes):
            process.kill()
            with process:
                pass


@contextlib.contextmanager
def private_pipewire() -> Iterator[PipeWire]:
    # The path of a socket must be short.
    with tempfile.TemporaryDirectory(prefix="lateen-pw-") as folder:
        pipewire = PipeWire(Path(folder))
        try:
            pipewire.start_daemons()
            yield pipewire
        finally:
            pipewire.stop()
