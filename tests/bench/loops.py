"""Jacobi rounds and LDPC decoding, beside plain C and beside GL written by hand."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np

from measure import measure, verdict

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parents[1] / "data/examples"
SIDE, ROUNDS, CODEWORDS = 512, 1000, 10_000
# On shared cores, one run of either can take 1.7 times as long as the next.
TRIES = 8

sys.path.append(str(HERE.parent))
import ldpc  # noqa: E402


def compile_peer(name: str, work: Path, *libraries: str) -> Path:
    subprocess.run(["cc", "-O2", "-o", work / name, HERE / f"peers/{name}.c", *libraries], check=True)
    return work / name


def beside(what: str, ours: float, theirs: float) -> None:
    print(f"  {what:<44}{f'{ours:.2f}, {theirs:.2f} s':>16}   {ours / theirs:.1f} times as long", flush=True)


def jacobi(lateen: Path, work: Path) -> bool:
    print(f"{ROUNDS:,} Jacobi rounds at {SIDE}x{SIDE}, start-up included; best of {TRIES}")
    plate = np.random.default_rng(0).random((SIDE, SIDE), np.float32)
    np.save(work / "plate.npy", plate)
    plate.tofile(work / "plate.raw")
    flow = json.loads((EXAMPLES / "heat.flow").read_text())
    flow["nodes"][1].update(type=str(EXAMPLES / "heat/jacobi.fs"), repeat={"count": ROUNDS})
    (work / "heat.flow").write_text(json.dumps(flow))
    sizes = [str(SIDE), str(ROUNDS), work / "plate.raw"]
    commands = [
        [lateen, "run", work / "heat.flow", "-i", work / "plate.npy", "-o", work / "heat.npy"],
        [compile_peer("jacobi-gl", work, "-lepoxy"), *sizes, work / "gl.raw"],
        [compile_peer("jacobi", work), *sizes, work / "c.raw"],
    ]
    times = [[measure(command).seconds for command in commands] for _ in range(TRIES)]
    ours, by_hand, plain = np.min(times, 0)
    for peer in ("gl.raw", "c.raw"):
        assert abs(np.fromfile(work / peer, np.float32) - np.load(work / "heat.npy").ravel()).max() < 1e-5
    beside("Lateen, and C at -O2", ours, plain)
    beside("Lateen, and a ping-pong loop in GL", ours, by_hand)
    return verdict("time over that of the GL loop", f"{ours / by_hand:.2f}", "<= 1.3", ours <= 1.3 * by_hand)


def decoding(lateen: Path, work: Path) -> bool:
    print(f"{CODEWORDS:,} random LDPC codewords at 2.0 dB")
    words, llrs = ldpc.transmit(CODEWORDS, 2.0, seed=0)
    np.save(work / "llrs.npy", llrs)
    llrs.tofile(work / "llrs.raw")
    np.argwhere(ldpc.CHECKS).astype(np.int32).tofile(work / "edges.raw")
    ours = measure([lateen, "run", EXAMPLES / "ldpc.flow", "-i", work / "llrs.npy", "-o", work / "bits.npy"])
    files = [work / f"{name}.raw" for name in ("edges", "llrs", "bits")]
    plain = measure([compile_peer("ldpc", work, "-lm"), *files])
    beside("Lateen, and C at -O2", ours.seconds, plain.seconds)
    rate, plain_rate = (
        (bits.reshape(words.shape) != words).any(1).mean()
        for bits in (np.load(work / "bits.npy"), np.fromfile(work / "bits.raw", np.uint8))
    )
    met = bool(0.011 <= rate <= 0.023)
    return verdict(f"frame error rate (C: {plain_rate:.4f})", f"{rate:.4f}", "0.011-0.023", met)


def run(lateen: Path, work: Path) -> bool:
    return jacobi(lateen, work) & decoding(lateen, work)
