"""Builds the Debian packages from the checkout's files as they are now, and prints their paths.

usage: debs.py FOLDER"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent


def git(*words: str) -> str:
    return subprocess.check_output(["git", "-C", ROOT, *words], text=True)


def copy_sources(tree: Path) -> None:
    """Objects stay, and files keep their times, so that only what changed is compiled again."""
    for old in tree.glob("*"):
        if old.is_file():
            old.unlink()
        elif not old.name.startswith("obj-"):
            shutil.rmtree(old)
    for name in git("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0"):
        if (ROOT / name).is_file():
            (tree / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, tree / name)
    shutil.copytree(HERE / "debian", tree / "debian")


def changelog() -> str:
    version = re.findall(r"\bversion: '(.*)'", (ROOT / "meson.build").read_text())[0]
    maintainer = re.findall("Maintainer: (.*)", (HERE / "debian/control").read_text())[0]
    commit, date = git("log", "-1", "--format=%h %cD").split(maxsplit=1)
    head = f"lateen ({version}) unstable; urgency=medium"
    return f"{head}\n\n  * Built from commit {commit}.\n\n -- {maintainer}  {date}"


def main(folder: Path) -> None:
    tree = folder / "lateen"
    for old in folder.glob("*lateen*_*"):
        old.unlink()
    copy_sources(tree)
    (tree / "debian/changelog").write_text(changelog())
    command = ["dpkg-buildpackage", "--build=binary", "--no-sign", "--no-pre-clean", "--check-builddeps"]
    if subprocess.run(command, cwd=tree, stdout=sys.stderr).returncode != 0:
        sys.exit("debs: the packages could not be built")
    print(*sorted(folder.glob("*.deb")), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
