"""Runs the C test programs beside the Python tests, and prints one total."""

import contextlib
import json
import os
import re
import subprocess

import pytest

from findings import Findings
from installed import install
from pipewire import isolation, private_pipewire
from support import BUILD, Lateen

# No result may depend on what was timed.
os.environ.setdefault("LATEEN_DISABLE", "tuning")

# Where `./dev test`, which adds up several runs, wants this one's total.
TOTALS = os.environ.pop("LATEEN_TOTALS", None)

BACKENDS = ("fragment", "compute")
# The tests of these files run on each back end, unless the file says `BACKENDS = ()`. For the second
# list, the compute back end is left to `./dev test --full`.
ALWAYS_ON_EACH = re.compile("test_(drawing|loops|numbers)")
SLOWLY_ON_EACH = re.compile(
    "test_(dialects|units.*|(loop_|signal_)?examples|subflows|keys|array_pitfalls|speedups)"
)


class CTest(pytest.Item):
    """One case of a GLib test program. A path that starts with /plain/ stands for that marker."""

    def __init__(self, *, program, case, backend, **rest):
        super().__init__(name=f"{case}[{backend}]" if backend else case, **rest)
        self.program, self.case = program, case
        self.variables = {"LATEEN_BACKEND": backend} if backend else {}
        if case.startswith("/plain/"):
            self.add_marker("plain")

    def runtest(self):
        options = {"capture_output": True, "text": True, "errors": "replace", "timeout": 300}
        done = subprocess.run([self.program, "-p", self.case], env={**os.environ, **self.variables}, **options)
        if done.returncode != 0 or f"ok 1 {self.case}\n" not in done.stdout:
            pytest.fail(done.stdout + done.stderr, pytrace=False)

    def reportinfo(self):
        return self.path, None, self.name


class CProgram(pytest.File):
    """The program that Meson builds from a test-NAME.c."""

    def collect(self):
        tests = json.loads((BUILD / "meson-info/intro-tests.json").read_text())
        programs = [test["cmd"][0] for test in tests if test["cmd"][0].endswith("/" + self.path.stem)]
        assert len(programs) == 1, f"the build must have one test program named {self.path.stem}"
        listing = subprocess.run([programs[0], "-l"], capture_output=True, text=True, check=True).stdout
        cases = [line.removeprefix("# ") for line in listing.splitlines()]
        for backend in BACKENDS if self.path.parent.name == "gl" else [None]:
            for case in (case for case in cases if case.startswith("/")):
                yield CTest.from_parent(self, program=programs[0], case=case, backend=backend)


def pytest_configure(config):
    config.pluginmanager.register(Findings())


def pytest_collect_file(parent, file_path):
    if file_path.match("test-*.c"):
        return CProgram.from_parent(parent, path=file_path)


def pytest_generate_tests(metafunc):
    name, backends = metafunc.module.__name__, getattr(metafunc.module, "BACKENDS", BACKENDS)
    is_slow = SLOWLY_ON_EACH.fullmatch(name)
    if backends and "each_backend" in metafunc.fixturenames and (is_slow or ALWAYS_ON_EACH.fullmatch(name)):
        marks = {"compute": [pytest.mark.slow]} if is_slow else {}
        choices = [pytest.param(backend, marks=marks.get(backend, [])) for backend in backends]
        metafunc.parametrize("each_backend", choices, indirect=True)


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, failed, errors = (len(reporter.stats.get(key, [])) for key in ("passed", "failed", "error"))
        with open(TOTALS, "a") if TOTALS else contextlib.nullcontext() as file:
            print(f"{passed} passed, {failed + errors} failed", file=file)


@pytest.fixture
def each_backend(request, monkeypatch):
    if hasattr(request, "param"):
        monkeypatch.setenv("LATEEN_BACKEND", request.param)


@pytest.fixture
def lateen(tmp_path, monkeypatch, each_backend):
    """The command line, in an empty folder with settings of its own and no camera."""
    work = tmp_path / "work"
    work.mkdir()
    monkeypatch.chdir(work)
    for kind in ("CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / kind.lower()))
    for name, value in isolation(tmp_path).items():
        monkeypatch.setenv(name, value)
    return Lateen()


@pytest.fixture
def pipewire(lateen, monkeypatch):
    """Daemons of its own, which are the only ones that the test's programs reach."""
    with private_pipewire() as daemons:
        for name, value in daemons.variables.items():
            monkeypatch.setenv(name, value)
        yield daemons


@pytest.fixture(scope="session")
def german(tmp_path_factory):
    """The environment of a locale that has a decimal comma."""
    folder = tmp_path_factory.mktemp("locales")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", folder / "de_DE.UTF-8"], check=True)
    return {"LOCPATH": str(folder), "LC_ALL": "de_DE.UTF-8"}


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """What `meson install` makes of the build, in a folder of its own."""
    return install(BUILD, tmp_path_factory.mktemp("installed"))
