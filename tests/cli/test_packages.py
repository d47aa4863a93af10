"""Lateen as others get it: built from a clone, and as packages on a Debian that has nothing else."""

import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from footage import counting, counts, read_clip, write_clip
from support import BUILD, ROOT

pytestmark = [pytest.mark.slow, pytest.mark.plain]


def output(*command):
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    assert done.returncode == 0, done.stdout
    return done.stdout


def assert_inverted(path):
    assert counts(255 - read_clip(path)) == list(range(5))


def test_a_clone_installs_into_a_prefix_that_works_without_it(lateen):
    prefix = Path("my prefix").resolve()
    output("git", "clone", "--quiet", "--depth=1", ROOT.as_uri(), "clone")
    output("meson", "setup", "clone/build", "clone", f"--prefix={prefix}", "-Deditor=disabled", "-Dtests=false")
    output("meson", "install", "-C", "clone/build")
    shutil.rmtree("clone")

    lateen.program = prefix / "bin/lateen"
    write_clip("in.mp4", counting(5))
    lateen.run("-e invert -i in.mp4 -o out.mp4 --server local")
    assert_inverted("out.mp4")
    lateen.run("'my prefix/share/lateen/examples/first-light.flow' -o still.png")
    assert read_clip("still.png")[..., :3].std() > 10
    assert (prefix / "share/man/man1/lateen.1").exists()
    assert not [*prefix.rglob("lateen-editor*"), *prefix.rglob("org.lateen.Editor*")]


def test_the_packages_name_all_that_the_build_needs():
    wanted = re.search(r"(?s)\nbuild_packages=\((.*?)\)", (ROOT / "dev").read_text())[1].split()
    named = re.findall(r"(?m)^ (\S+),$", (ROOT / "data/package/debian/control").read_text())
    assert {name for name in wanted if name.endswith("-dev")} - set(named) == {"libc6-dev"}


class Debian:
    """This machine's release, from this machine's mirror, with only apt. The packages are in its /tmp."""

    def __init__(self, top):
        self.top, release = top, platform.freedesktop_os_release()["VERSION_CODENAME"]
        chosen = ["Label: Debian", f"Codename: {release}"]
        mirrors = output("apt-get", "indextargets", "--format=$(REPO_URI)", *chosen)
        output("unshare", "--mount", "mmdebstrap", "--quiet", "--variant=apt", release, top, mirrors.split()[0])
        for package in output(sys.executable, ROOT / "data/package/debs.py", BUILD / "package").splitlines():
            shutil.copy(package, top / "tmp")

    def run(self, script, user=0):
        apart = ["--mount", "--pid", "--fork", "--kill-child", f"--root={self.top}", "--mount-proc"]
        bare = ["PATH=/usr/sbin:/usr/bin", "HOME=/tmp", "DEBIAN_FRONTEND=noninteractive"]
        shell = ["/usr/bin/env", "-i", *bare, "sh", "-ec", script]
        return output("unshare", *apart, "--wd=/tmp", f"--setuid={user}", *shell)

    def install(self, packages):
        unsynced = "-o Dpkg::Options::=--force-unsafe-io"
        return self.run(f"apt-get install -y --no-install-recommends {unsynced} {packages}")


@pytest.mark.root
def test_the_packages_work_on_a_minimal_debian_where_only_the_editor_brings_gtk(lateen, tmp_path):
    debian, nobody = Debian(tmp_path / "debian"), 65534
    try:
        plan = debian.run("apt-get update; apt-get install --simulate --install-recommends ./lateen_*.deb")
        assert "Inst libavcodec" in plan and not re.search(r"Inst \S*(gtk|adwaita)", plan)
        debian.install("./lateen_*.deb")
        assert not list(debian.top.glob("etc/systemd/system/*/lateen.service"))
        assert (debian.top / "lib/systemd/system/lateen.service").exists()

        write_clip(debian.top / "tmp/in.mp4", counting(5))
        script = """
            lateen run -e invert -i in.mp4 -o here.mp4
            lateen run /usr/share/lateen/examples/first-light.flow -o light.png
            mkfifo address
            lateen serve --listen 127.0.0.1:0 >address &
            lateen submit -e invert -i in.mp4 -o served.mp4 --wait --server "$(head -n 1 address)"
        """
        debian.run(script, nobody)
        assert_inverted(debian.top / "tmp/here.mp4")
        assert_inverted(debian.top / "tmp/served.mp4")
        assert read_clip(debian.top / "tmp/light.png")[..., :3].std() > 10

        assert "libgtk-4-1" not in debian.install("./liblateen0_*.deb ./liblateen-dev_*.deb gcc")
        shutil.copy(ROOT / "engine/api/example.c", debian.top / "tmp")
        debian.run("cc example.c $(pkg-config --cflags --libs lateen); ./a.out invert local >bars.ppm", nobody)
        assert list(np.asarray(Image.open(debian.top / "tmp/bars.ppm"))[0, :, 0]) == [0] * 8 + [255] * 56

        assert "libgtk-4-1" in debian.install("./lateen-editor_*.deb")
        assert "[FLOW]" in debian.run("lateen-editor --help", nobody)
        assert "*.flow" in (debian.top / "usr/share/mime/globs2").read_text()
    finally:
        shutil.rmtree(debian.top)
