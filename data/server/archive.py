"""Packs a built `lateen` with its libraries, so that it runs from any folder. It needs a Debian system.

usage: archive.py PROGRAM FOLDER"""

import json
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent
SYSTEM = Path("/usr/lib") / sysconfig.get_config_var("MULTIARCH")
TLS_MODULE = SYSTEM / "gio/modules/libgiognutls.so"
FONTS = Path("/usr/share/fonts/truetype/dejavu")
# These are opened by name, and pass each call on to the host's driver.
DISPATCHERS = [SYSTEM / name for name in ("libEGL.so.1", "libGL.so.1", "libOpenGL.so.0")]

GLIBC = re.compile(r"ld-linux.*|lib(c|m|dl|rt|pthread|resolv|mvec|util)\.so.*")
# A process has one library of each name, and the host's driver may need newer ones of these.
SPARE = re.compile(r"lib(stdc\+\+|gcc_s|drm|E?GL|OpenGL|X|xcb|z\.|zstd|expat|ffi|bsd|md\.|wayland).*")
SEARCH = f"$ORIGIN/../lib:{SYSTEM}:/usr/lib64:$ORIGIN/../lib/spare"

FONT_SETTINGS = """<fontconfig>
  <include ignore_missing="yes">/etc/fonts/fonts.conf</include>
  <dir prefix="relative">.</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
</fontconfig>
"""
NVIDIA = {"file_format_version": "1.0.0", "ICD": {"library_path": "libEGL_nvidia.so.0"}}


def call(*words: str | Path) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def libraries_of(files: list[Path]) -> list[Path]:
    listing = call("ldd", *files)
    if missing := re.findall(r"(\S+) => not found", listing):
        sys.exit(f"archive: this machine lacks {', '.join(sorted(set(missing)))}")
    found = {Path(path) for path in re.findall(r"=> (/.*) \(0x", listing)}
    return sorted(path for path in found if not GLIBC.fullmatch(path.name))


def place(source: Path, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(source, folder))


def add_library(source: Path, folder: Path) -> None:
    """One that has a search path of its own would not use the program's."""
    copy = place(source, folder)
    if call("patchelf", "--print-rpath", copy).strip():
        call("patchelf", "--remove-rpath", copy)


def packages_of(files: list[Path]) -> list[str]:
    """A package may list its files with or without the /usr, so half of these are not found."""
    paths = [str(file.resolve()).removeprefix(start) for file in files for start in ("", "/usr")]
    owners = subprocess.run(["dpkg-query", "--search", *paths], capture_output=True, text=True).stdout
    return sorted(set(re.findall(r"^(\S+): /", owners, re.MULTILINE)))


def add_licenses(files: list[Path], folder: Path) -> None:
    packages = packages_of(files)
    place(HERE.parent.parent / "LICENSE", folder)
    for name in (package.split(":")[0] for package in packages):
        notice = Path("/usr/share/doc", name, "copyright")
        if notice.exists():
            shutil.copy(notice, folder / name)
    sources = call("dpkg-query", "--show", "--showformat=${source:Package} ${source:Version}\n", *packages)
    listing = "\n".join(sorted(set(sources.splitlines())))
    (folder / "SOURCES").write_text(f"These Debian sources made the libraries and fonts:\n\n{listing}\n")


def add_programs(top: Path, programs: list[Path], modules: tuple[Path, ...] = ()) -> list[Path]:
    """Adds the libraries that they and their `modules` need, which it gives, and the way to a driver."""
    for program in programs:
        copy = place(program, top / "bin")
        call("strip", copy)
        # Unlike a RUNPATH, an RPATH also serves the libraries' own needs.
        call("patchelf", "--force-rpath", "--set-rpath", SEARCH, copy)
    libraries = libraries_of([*programs, *modules, *DISPATCHERS]) + DISPATCHERS
    for library in libraries:
        add_library(library, top / ("lib/spare" if SPARE.fullmatch(library.name) else "lib"))
    (top / "lib/egl").mkdir()
    (top / "lib/egl/nvidia.json").write_text(json.dumps(NVIDIA))
    return libraries


def fill_server(top: Path, program: Path) -> None:
    place(HERE / "lateen", top)
    place(HERE / "lateen.service", top)
    libraries = add_programs(top, [program], (TLS_MODULE,))
    add_library(TLS_MODULE, top / "lib/gio")
    fonts = [FONTS / "DejaVuSans.ttf", FONTS / "DejaVuSans-Bold.ttf"]
    for font in fonts:
        place(font, top / "lib/fonts")
    (top / "lib/fonts/fonts.conf").write_text(FONT_SETTINGS)
    add_licenses([*libraries, TLS_MODULE, *fonts], top / "licenses")


def disown(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def pack(stem: str, program: Path, folder: Path, fill: Callable[[Path], None]) -> Path:
    """An archive in `folder` of what `fill` puts into its top folder, with the version of `program`."""
    name = f"{stem}-{call(program, '--version').split()[1]}-{platform.machine()}"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        fill(Path(scratch, name))
        with tarfile.open(Path(scratch, "packed"), "w:gz", compresslevel=1) as archive:
            archive.add(Path(scratch, name), name, filter=disown)
        return Path(scratch, "packed").replace(folder / f"{name}.tar.gz")


def main(program: Path, folder: Path) -> None:
    print(pack("lateen", program, folder, lambda top: fill_server(top, program)))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
