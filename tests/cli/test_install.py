"""What `meson install` gives."""

import configparser
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from footage import counting, counts, read_clip, write_clip
from support import ROOT, write

pytestmark = pytest.mark.plain
APP = "org.lateen.Editor"


def output(*command, **environment):
    done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, **environment})
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return done.stdout


@pytest.fixture
def installed(lateen, prefix, monkeypatch):
    lateen.program = prefix / "bin/lateen"
    monkeypatch.setenv("PATH", f"{prefix}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("XDG_DATA_DIRS", f"{prefix}/share:/usr/share")
    return lateen


def test_it_renders_h264_here_and_in_a_worker(installed):
    write_clip("in.mp4", counting(5))
    for options in ("", "--server local"):
        installed.run(f"-e invert -i in.mp4 -o out.mp4 {options}")
        assert counts(255 - read_clip("out.mp4")) == list(range(5))
        Path("out.mp4").unlink()


def test_the_examples_come_with_the_files_that_they_name(installed, prefix):
    def files(folder):
        return {path.relative_to(folder) for path in folder.rglob("*.*") if path.parent.name != "pictures"}

    examples = prefix / "share/lateen/examples"
    assert files(examples) == files(ROOT / "data/examples")
    installed.run(f"{examples}/film-look.flow -i {examples}/clips/sail.mp4 --frames 0:1 -o still.png")
    assert read_clip("still.png")[..., :3].std() > 10


def test_each_unit_has_its_source_and_is_listed_once(installed, prefix):
    units = json.loads(installed.call("units --json").stdout)
    assert not [unit["name"] for unit in units if unit["name"].startswith("user:")]
    shaders = prefix / "share/lateen/shaders"
    assert {path.name for path in shaders.glob("*/*")} == {path.name for path in ROOT.glob("shaders/*/*")}
    installed.call(f"check {shaders}/color/exposure.fs")


def test_the_links_of_the_manual_lead_somewhere(prefix):
    links = {
        (page.parent / path).resolve()
        for page in (prefix / "share/doc/lateen").rglob("*.md")
        for path in re.findall(r"\]\(([^)#:]+)[)#]", re.sub(r"(?s)```.*?```", "", page.read_text()))
    }
    assert [link for link in links if not link.exists()] == []
    assert {prefix / "share/lateen/examples/fft.flow", prefix / "share/lateen/shaders/array/fft.flow"} <= links


def test_the_desktop_files_are_valid_and_name_what_is_installed(prefix):
    path = prefix / f"share/applications/{APP}.desktop"
    assert output("desktop-file-validate", path) == ""
    output("appstreamcli", "validate", "--no-net", prefix / f"share/metainfo/{APP}.metainfo.xml")
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(path)
    assert os.access(prefix / "bin" / entry["Desktop Entry"]["Exec"].split()[0], os.X_OK)
    assert (prefix / f"share/icons/hicolor/scalable/apps/{entry['Desktop Entry']['Icon']}.svg").exists()


def test_the_desktop_opens_a_flow_with_the_editor(installed, prefix, tmp_path):
    share = tmp_path / "data"
    for folder in ("mime", "applications"):
        shutil.copytree(prefix / "share" / folder, share / folder)
    output("update-mime-database", share / "mime")
    output("update-desktop-database", share / "applications")
    for name in ("look.flow", "no-extension"):
        shutil.copy(prefix / "share/lateen/examples/first-light.flow", name)
    write("other", '{\n  "name": "lateen"\n}\n')

    def type_of(name):
        return output("gio", "info", "-a", "standard::content-type", name, GIO_USE_VFS="local").split()[-1]

    assert type_of("look.flow") == type_of("no-extension") == "application/x-lateen-flow" != type_of("other")
    assert output("gio", "mime", type_of("look.flow")).splitlines()[0].endswith(f"{APP}.desktop")


def read_manual(prefix, name):
    return output("man", "--warnings", "-M", prefix / "share/man", name, MANWIDTH="200", LC_ALL="C.UTF-8")


def test_the_manual_pages_hold_every_command_option_and_example(installed, prefix):
    page = read_manual(prefix, "lateen")
    commands = re.findall(r"(?m)^  ([a-z]+)  ", installed.call("--help").stdout.decode())
    assert {"run", "serve", "servers"} <= set(commands)
    for command in commands:
        section = re.search(rf"(?ms)^   {command}\n(.*?)^ {{0,3}}\S", page)[1]
        told = installed.call(f"{command} --help", LC_ALL="C.UTF-8").stdout.decode().replace("`", "")
        for line in told.split("Show help options")[1].splitlines():
            if line.startswith(" "):
                assert " ".join(line.split()) in " ".join(section.split())
    assert "lateen-editor [OPTION...] [FLOW]" in read_manual(prefix, "lateen-editor")


def complete(prefix, lines):
    """What each line has become after a Tab in bash."""
    script = "".join(f"source {path}\n" for path in (prefix / "share/bash-completion/completions").iterdir())
    script += """bind -x '"\\C-t": printf "%s\\n" "$READLINE_LINE"; READLINE_LINE='\n"""
    script += "".join(f"{line}\t\x14" for line in lines)
    done = subprocess.run(
        ["bash", "--norc", "-i"],
        input=script,
        capture_output=True,
        text=True,
        start_new_session=True,
        env={**os.environ, "INPUTRC": os.devnull, "HISTFILE": os.devnull, "TERM": "dumb"},
    )
    return done.stdout.splitlines()


def test_bash_completes_commands_options_values_and_files(installed, prefix):
    for name in ("my clip.mp4", "look.flow", "look.mp4"):
        write(name, "")
    installed.call("servers add big ssh://127.0.0.1")
    wanted = {
        "lateen ru": "lateen run ",
        "lateen wor": "lateen wor",
        "lateen --v": "lateen --version ",
        "lateen run --prec": "lateen run --precision ",
        "lateen run --inp": "lateen run --input ",
        "lateen serve --prec": "lateen serve --prec",
        "lateen run --precision f": "lateen run --precision float ",
        "lateen run --precision=b": "lateen run --precision=byte ",
        "lateen run --size my": "lateen run --size my",
        "lateen run -i my": r"lateen run -i my\ clip.mp4 ",
        "lateen run -i in=my": r"lateen run -i in=my\ clip.mp4 ",
        "lateen run --salvage look.f": "lateen run --salvage look.flow ",
        "lateen export -o look.f": "lateen export -o look.flow ",
        "lateen run -e gauss": "lateen run -e gaussian-blur ",
        "lateen run -e 'invert ! gauss": "lateen run -e 'invert ! gaussian-blur' ",
        "lateen units gauss": "lateen units gaussian-blur ",
        "lateen jobs --server=": "lateen jobs --server=big ",
        "lateen servers re": "lateen servers remove ",
        "lateen servers remove ": "lateen servers remove big ",
        "lateen-editor lo": "lateen-editor look.flow ",
    }
    assert complete(prefix, wanted) == list(wanted.values())
