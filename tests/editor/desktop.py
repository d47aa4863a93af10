"""A private X desktop, and the editor on it as a user has it: pointer, keys, pixels and accessible names."""

import io
import json
import os
import select
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from gi.repository import Gio, GLib
from PIL import Image
from Xlib import X
from Xlib.display import Display
from Xlib.error import XError
from Xlib.protocol.event import ClientMessage

from support import BUILD, PATIENCE, wait_for

ASKERS = ThreadPoolExecutor(48)
REGISTRY = ("org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root")
ACCESSIBLE = "org.a11y.atspi.Accessible"
BUSY = 1 << 3
INPUT_WORDS = {"mousemove", "mousedown", "mouseup", "click", "key", "keydown", "keyup", "type"}
# The most that a window's border adds to its width or height.
BORDERS = 16

# Nothing is started on demand, so no portal or file system daemon of the host's takes part.
BUS_CONFIG = """<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""

# By default Openbox holds each click back for a moment, in which later keys overtake it,
# and may keep the focus from a new window that comes late.
OPENBOX_CONFIG = """<openbox_config xmlns="http://openbox.org/3.4/rc"><mouse><context name="Root">
<mousebind button="Left" action="Press"><action name="Focus"/></mousebind></context></mouse>
<applications><application class="*"><focus>yes</focus></application></applications></openbox_config>"""

# GTK ends a double click by a timer of its own, which a stall runs down while the second press waits in
# the queue. So time plays no part here: clicks on one pixel are double, and Editor.click() steps aside.
GTK_SETTINGS = """[Settings]
gtk-enable-animations=false
gtk-cursor-blink=false
gtk-font-name=Cantarell 11
gtk-double-click-time=3600000
gtk-double-click-distance=1
"""


def read_nodes(path):
    """By id, without the empty objects that a save leaves out."""
    nodes = json.loads(Path(path).read_text())["nodes"]
    return {node["id"]: {key: value for key, value in node.items() if value != {}} for node in nodes}


class Desktop:
    """Xvfb, a window manager, and one bus that serves as both the session's and accessibility's."""

    def __init__(self, folder, size="1280x720"):
        self.processes = []
        (folder / "bus.conf").write_text(BUS_CONFIG)
        (folder / "openbox.xml").write_text(OPENBOX_CONFIG)
        (folder / "gtk-4.0").mkdir()
        (folder / "gtk-4.0/settings.ini").write_text(GTK_SETTINGS)
        hidden = ("WAYLAND_DISPLAY", "GSK_RENDERER", "GTK_THEME", "GTK_A11Y", "GDK_SCALE", "LANGUAGE")
        self.environment = {name: value for name, value in os.environ.items() if name not in hidden}
        self.environment.update(
            {f"XDG_{kind}_HOME": str(folder) for kind in ("CONFIG", "DATA", "STATE")},
            XDG_RUNTIME_DIR=str(folder),
            GSETTINGS_BACKEND="memory",
            GIO_USE_VFS="local",
            # GTK leaves blocks whose stacks end in GLib or in an unloaded module. See test_census.py.
            ASAN_OPTIONS="detect_leaks=0",
            GTK_IM_MODULE="simple",
            LC_ALL="C.UTF-8",
        )
        # Without -r, a key whose release is held up by a stall would repeat.
        display = self.start("Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-r")
        daemon = self.start("dbus-daemon", f"--config-file={folder}/bus.conf", "--print-address")
        address = daemon.stdout.readline().strip()
        self.environment.update(
            DISPLAY=":" + display.stdout.readline().strip(),
            DBUS_SESSION_BUS_ADDRESS=address,
            AT_SPI_BUS_ADDRESS=address,
        )
        # Openbox reads list links that it has freed, which it survives only while GLib keeps them in its pools.
        pooled = {name: value for name, value in self.environment.items() if name != "G_SLICE"}
        words = ["--config-file", folder / "openbox.xml", "--startup", "echo ready"]
        manager = self.start("openbox", *words, env=pooled)
        while (line := manager.stdout.readline()) != "ready\n":
            assert line, "the window manager did not start"
        self.x, self.pings = Display(self.environment["DISPLAY"]), 0
        self.x.set_error_handler(lambda *_: None)
        self.x.screen().root.change_attributes(event_mask=X.SubstructureNotifyMask)
        flags = Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT | Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION
        self.bus = Gio.DBusConnection.new_for_address_sync(address, flags)
        self.start("/usr/libexec/at-spi2-registryd")
        wait_for(lambda: self.try_call(REGISTRY, ACCESSIBLE, "GetChildren"), "the accessibility registry")

    def start(self, *command, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "env": self.environment, **options}
        self.processes.append(subprocess.Popen(command, text=True, **options))
        return self.processes[-1]

    def run(self, *command):
        return subprocess.run([str(word) for word in command], env=self.environment, capture_output=True).stdout

    def try_call(self, target, interface, method, arguments=None):
        """None if the target is not there, or no longer."""
        try:
            return self.bus.call_sync(*target, interface, method, arguments, None, 0, PATIENCE * 1000).unpack()
        except GLib.Error:
            return None

    def geometry(self, window):
        """Left, top, width and height, or None if the window is gone."""
        try:
            window = self.x.create_resource_object("window", int(window))
            size, corner = window.get_geometry(), self.x.screen().root.translate_coords(window, 0, 0)
        except XError:
            return None
        return corner.x, corner.y, size.width, size.height

    def send(self, window, words):
        """Speaks to a window as its manager does."""
        target = self.x.create_resource_object("window", int(window))
        protocols = self.x.get_atom("WM_PROTOCOLS")
        target.send_event(ClientMessage(window=target, client_type=protocols, data=(32, words)))
        self.x.flush()

    def ask_to_close(self, window):
        self.send(window, [self.x.get_atom("WM_DELETE_WINDOW"), 0, 0, 0, 0])

    def ping(self, window):
        """Returns once the window is gone, or its program has handled all the events that it was sent."""
        self.pings += 1
        words = [self.x.get_atom("_NET_WM_PING"), self.pings, int(window), 0, 0]
        self.send(window, words)
        deadline = time.monotonic() + PATIENCE
        while self.geometry(window):
            if not self.x.pending_events():
                select.select([self.x], [], [], 0.2)
            while self.x.pending_events():
                event = self.x.next_event()
                if event.type == X.ClientMessage and list(event.data[1][:2]) == words[:2]:
                    return
            assert time.monotonic() < deadline, "waited in vain for the editor to take its input"

    def screenshot(self):
        return Image.open(io.BytesIO(self.run("import", "-silent", "-window", "root", "-depth", "8", "ppm:-")))

    def close(self):
        self.x.close()
        for process in reversed(self.processes):
            process.send_signal(signal.SIGTERM)
            process.communicate()


class Editor:
    """One run of lateen-editor. Widgets are found by their accessible names. Each input returns once the editor
    has handled it, and places are read only once the editor has laid out what that changed."""

    program = BUILD / "app/lateen-editor"

    def __init__(self, desktop, log):
        self.desktop, self.log, self.known = desktop, log, {}
        self.window = self.canvas = None
        self.clicked = set()

    def start(self, *arguments, **environment):
        own = {"G_DEBUG": "fatal-criticals", "GIO_EXTRA_MODULES": str(BUILD / "tests/editor/places")}
        environment = {**self.desktop.environment, **own, **environment}
        # Where the last test left it, it could raise a tooltip while the window still takes its shape,
        # at which GTK 4.8 mistakes the window for the tooltip.
        self.desktop.run("xdotool", "mousemove", 0, 0)
        with open(self.log, "w") as log:
            self.process = self.desktop.start(
                self.program, *arguments, stdout=log, stderr=log, env=environment
            )
        self.window = self.activate(self.process)
        self.frame = self.wait(self.find_frame, "the window on the bus")
        self.desktop.ping(self.window)
        self.canvas = self.find("Canvas")
        self.origin()

    def activate(self, process):
        """Gives the program's first window, once one of its windows has the focus."""
        pid = str(process.pid)
        windows = self.wait(lambda: self.xdotool("search", "--onlyvisible", "--pid", pid).split(), "a window")
        window = min(windows, key=int)

        def has_focus():
            if self.xdotool("getactivewindow", "getwindowpid") == pid:
                return True
            # The window manager does not always give it to a new window.
            self.xdotool("windowactivate", window)

        self.wait(has_focus, "the focus")
        return window

    def find_frame(self):
        programs = self.ask(REGISTRY, "GetChildren")
        return next((frame for program in programs for frame, _ in self.walk(program)), None)

    def wait(self, condition, what):
        def check():
            assert self.process.poll() is None, f"the editor ended:\n{self.log.read_text()}"
            return condition()

        # Asking takes time from the editor.
        return wait_for(check, what, longest_pause=0.4)

    def xdotool(self, *words):
        answer = self.desktop.run("xdotool", *words).decode().strip()
        if self.window and words[0] in INPUT_WORDS:
            self.desktop.ping(self.window)
        return answer

    def title(self):
        """Of the window that has the focus."""
        return self.xdotool("getactivewindow", "getwindowname")

    def wait_for_title(self, title):
        self.wait(lambda: self.title() == title, f"the title {title}")

    def ask(self, widget, method, interface=ACCESSIBLE, arguments=None, default=()):
        answer = self.desktop.try_call(widget, interface, method, arguments)
        return answer[0] if answer else default

    def name_of(self, widget):
        arguments = GLib.Variant("(ss)", (ACCESSIBLE, "Name"))
        return self.ask(widget, "Get", "org.freedesktop.DBus.Properties", arguments, default="")

    def description(self, name):
        arguments = GLib.Variant("(ss)", (ACCESSIBLE, "Description"))
        found = self.find(name)
        return self.ask(found, "Get", "org.freedesktop.DBus.Properties", arguments, "") if found else ""

    def walk(self, root=REGISTRY):
        """Widgets with their names. A level is asked at once, since each answer may wait for a repaint."""
        level = [root]
        while level:
            families = ASKERS.map(lambda widget: self.ask(widget, "GetChildren"), level)
            level = [child for children in families for child in children]
            yield from zip(level, ASKERS.map(self.name_of, level))

    def wait_for_text(self, part):
        self.wait(lambda: any(part in name for _, name in self.walk()), f"the text {part}")

    def extents(self, widget):
        box = self.ask(widget, "GetExtents", "org.a11y.atspi.Component", GLib.Variant("(u)", (1,)))
        return box if box and box[2] > 0 else None

    def find(self, name, role=None):
        def matches(widget):
            return self.name_of(widget) == name and role in (None, role and self.ask(widget, "GetRoleName"))

        if (name, role) not in self.known or not matches(self.known[name, role]):
            named = (widget for widget, own in self.walk() if own == name)
            self.known[name, role] = next(filter(matches, named), None)
        return self.known[name, role] or self.known.pop((name, role))

    def origin(self):
        """Where widgets' coordinates start on the screen, once the window is laid out at its size."""

        def settled():
            x, y, width, height = self.desktop.geometry(self.window)
            inner = self.extents(self.frame)
            if not inner or max(abs(width - inner[2]), abs(height - inner[3])) > BORDERS:
                return None
            if self.canvas and self.ask(self.canvas, "GetState", default=[0])[0] & BUSY:
                return None
            # With no compositor, GTK draws a border, which 4.8's coordinates leave out.
            return x + (width - inner[2]) // 2, y + (height - inner[3]) // 2

        return self.wait(settled, "the window to settle")

    def box(self, name, role=None):
        """Left, top, width and height on the screen."""

        def place():
            found = self.find(name, role)
            left, top = self.origin()
            box = found and self.extents(found)
            return box and (left + box[0], top + box[1], *box[2:])

        self.canvas = self.canvas or self.find("Canvas")
        return self.wait(place, name)

    def center(self, name, role=None):
        x, y, width, height = self.box(name, role)
        return x + width // 2, y + height // 2

    def point(self, target):
        return self.center(target) if isinstance(target, str) else target

    def approach(self, x, y):
        """A tooltip from where the pointer rested would take the press, until the editor has seen it move."""
        self.xdotool("mousemove", x, y)

    def click(self, target, times=1, button=1):
        """A click where the last one was lands two pixels to the right, so that the two are no double click."""
        x, y = self.point(target)
        self.clicked ^= {(x, y)}
        x += 0 if (x, y) in self.clicked else 2
        self.approach(x, y)
        self.xdotool("click", "--repeat", times, "--delay", 1, button)

    def drag(self, start, end, button=1, release=True):
        (x0, y0), (x1, y1) = self.point(start), self.point(end)
        self.approach(x0, y0)
        words = ["mousedown", button]
        for step in (1, 2, 3):
            words += ["mousemove", x0 + (x1 - x0) * step // 3, y0 + (y1 - y0) * step // 3]
        self.xdotool(*words, *(("mouseup", button) if release else ()))

    def press(self, *keys):
        self.xdotool("key", *keys)

    def type(self, text):
        self.xdotool("type", "--delay", 4, "--", text)

    def picture(self, name="Picture", reach=40):
        """What the viewer, or another widget, shows in the middle, where even a narrow picture is."""
        x, y = self.center(name)
        middle = (x - reach, y - reach, x + reach, y + reach)
        return np.asarray(self.desktop.screenshot().crop(middle).convert("RGB"), int)

    def wait_for_color(self, rgb):
        self.wait(lambda: np.abs(self.picture() - rgb).max() <= 2, f"the viewer to show {rgb}")

    def search(self, text, field="Search the library"):
        """Takes the first match in the search, or answers the prompt, which is opening."""
        self.wait_for_text(field)
        self.type(text)
        self.press("Return")

    def choose(self, title, path):
        """Answers the file dialog, which is opening."""
        self.wait_for_title(title)
        self.press("ctrl+l", "ctrl+a")
        self.type(str(Path(path).resolve()))
        # GTK 4.22 may leave a completion of an earlier part after the cursor.
        self.press("shift+End", "Delete")
        # The dialog takes no answer until it has read the folder.
        wait_for(lambda: self.title() != title or self.press("Return"), "the dialog to close")

    def save(self, path):
        """Gives the nodes, by id, of the flow that is open from `path`."""
        before = Path(path).stat().st_ino
        self.press("ctrl+s")
        self.wait(lambda: Path(path).stat().st_ino != before, "a new file")
        return read_nodes(path)

    def stop(self):
        self.process.kill()
        self.process.wait()
        self.window = None
        self.xdotool("mouseup", 1, "mouseup", 3, "keyup", "ctrl", "keyup", "shift", "mousemove", 0, 0)
