"""Pack the archive that checks and measures Lateen on a bare GPU machine, and try it here."""

import json
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np

import grade
from measure import ROOT, small_build, verdict
from video import BLACK, TO_YUV

sys.path.append(str(ROOT / "data/server"))
import archive  # noqa: E402

# A patch's sides divide no frame's, so that a shifted picture is seen. The count is that in bare/sample.h.
PATCH_WIDTH, PATCH_HEIGHT, PATCHES = 166, 94, 7
GL_FOLDERS = {"gl", "glsl", "run"}
# This one stands in for a driver, and needs Mesa to do so.
NOT_CARRIED = {"test-given-gpu"}


def write_patches(path: Path) -> None:
    """Noise over the whole legal range, and its grade."""
    random = np.random.default_rng(1)
    numbers = [np.array([PATCH_WIDTH, PATCH_HEIGHT])]
    for _ in range(PATCHES):
        luma = random.integers(16, 236, (1, PATCH_HEIGHT, PATCH_WIDTH))
        chroma = random.integers(64, 193, (2, PATCH_HEIGHT // 2, PATCH_WIDTH // 2))
        yuv = np.concatenate([luma, chroma.repeat(2, 1).repeat(2, 2)]).transpose(1, 2, 0)
        graded = grade.exact(np.clip((yuv - BLACK) @ np.linalg.inv(TO_YUV).T, 0, 1)) @ TO_YUV.T + BLACK
        blocks = graded.reshape(PATCH_HEIGHT // 2, 2, PATCH_WIDTH // 2, 2, 3).mean(axis=(1, 3))
        numbers += [luma, chroma, graded[..., 0], blocks[..., 1], blocks[..., 2]]
    np.concatenate([part.ravel() for part in numbers], dtype=np.float64).tofile(path)


def write_grade(folder: Path) -> None:
    folder.mkdir()
    grade.write_flow(folder)
    write_patches(folder / "patches")


def gl_tests(build: Path) -> list[Path]:
    tests = [Path(test["cmd"][0]) for test in json.loads((build / "meson-info/intro-tests.json").read_text())]
    return [test for test in tests if test.parent.name in GL_FOLDERS and test.name not in NOT_CARRIED]


def programs(build: Path) -> list[Path]:
    own = [build / "tests/bench/bare" / name for name in ("gpu-units", "gpu-speed")]
    return [build / "app/lateen", *own, *gl_tests(build)]


def pack(build: Path, folder: Path) -> Path:
    def fill(top: Path) -> None:
        archive.place(ROOT / "tests/bench/bare/run", top)
        archive.add_licenses(archive.add_programs(top, programs(build)), top / "licenses")
        write_grade(top / "grade")

    return archive.pack("lateen-bench", build / "app/lateen", folder, fill)


def unpack(packed: Path, folder: Path) -> Path:
    """Gives the script."""
    with tarfile.open(packed) as contents:
        contents.extractall(folder)
    return folder / packed.name.removesuffix(".tar.gz") / "run"


def run(lateen: Path, work: Path) -> bool:
    packed = pack(small_build(lateen, programs), lateen.parent.parent)
    print(f"The archive for a GPU machine is {packed}. Here, with no environment and few frames:\n", flush=True)
    status = subprocess.run([unpack(packed, work)], env={"FRAMES": "8"}).returncode
    megabytes = packed.stat().st_size / 1e6
    return all(
        [
            verdict("size of the archive", f"{megabytes:.1f} MB", "< 50", megabytes < 50),
            verdict("its exit status here", str(status), "0", status == 0),
        ]
    )
