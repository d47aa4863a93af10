"""A FIR filter and a migration beside plain C, and the memory of an array that streams in blocks."""

import subprocess
import sys
from pathlib import Path

import numpy as np

from measure import measure, verdict

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent.parent / "data/examples"
sys.path.append(str(HERE.parent))

import seismic  # noqa: E402

Command = list[str | Path]


def compare(what: str, ours: Command, plain: Command, work: Path) -> bool:
    """Both write their result into `work`, and the two must agree."""
    lateen, c = (min(measure(command).seconds for _ in range(2)) for command in (ours, plain))
    print(f"  {what:<44}{lateen:>8.2f} s, C {c:.2f} s: {lateen / c:.2f} times C's time")
    wanted = np.fromfile(work / "out.raw", np.float32)
    miss = abs(np.load(work / "out.npy").ravel() - wanted).max() / abs(wanted).max()
    return verdict("  its difference from C", f"{miss:.1e}", "<= 1e-4", miss <= 1e-4)


def fir(lateen: Path, plain: Path, work: Path) -> bool:
    signal = np.random.default_rng(0).standard_normal(1 << 23).astype(np.float32)
    np.save(work / "in.npy", signal)
    signal.tofile(work / "in.raw")
    np.loadtxt(EXAMPLES / "signals/low-pass.csv", np.float32).tofile(work / "taps.raw")
    ours: Command = [lateen, "run", EXAMPLES / "fir.flow", "-i", f"in={work}/in.npy", "-o", work / "out.npy",
                     "--set", "in.block=1048576"]
    files = [work / name for name in ("in.raw", "taps.raw", "out.raw")]
    return compare("FIR, 63 taps, 8,388,608 samples", ours, [plain, "fir", *files], work)


def migration(lateen: Path, plain: Path, work: Path) -> bool:
    seismic.write_diffractor(work / "in.sgy", 16)
    traces, source, group = seismic.diffractor(16)
    traces.tofile(work / "in.raw")
    np.stack([source, group], 1).astype(np.float32).tofile(work / "geometry.raw")
    ours: Command = [lateen, "run", EXAMPLES / "kirchhoff.flow", "-i", work / "in.sgy", "-o", work / "out.npy"]
    files = [work / name for name in ("in.raw", "geometry.raw", "out.raw")]
    return compare("Migration, 8,192 traces into 64x256", ours, [plain, "migrate", *files], work)


def memory(lateen: Path, work: Path) -> bool:
    peaks = []
    for length in (1 << 23, 1 << 27):
        np.lib.format.open_memmap(work / "long.npy", "w+", np.float32, (length,))
        command: Command = [lateen, "run", "-e", "fir taps=1", "-i", work / "long.npy", "-o", work / "out.npy",
                            "--set", "in.block=1048576"]
        peaks.append(measure(command).megabytes)
    figure = f"{peaks[0]:.0f}, {peaks[1]:.0f} MB"
    return verdict("Peak memory for files of 34 and 537 MB", figure, "<= 1.2 x", peaks[1] <= 1.2 * peaks[0])


def run(lateen: Path, work: Path) -> bool:
    print("Signals: whole runs, file to file, beside one thread of plain C at -O2; best of 2")
    plain = work / "signals"
    subprocess.run(["cc", "-O2", "-o", plain, HERE / "signals.c", "-lm"], check=True)
    return all([fir(lateen, plain, work), migration(lateen, plain, work), memory(lateen, work)])
