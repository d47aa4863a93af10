"""The IEEE 802.16e (576, 288) code: its checks, noisy codewords, and a plain decoder."""

import numpy as np
from numpy.typing import NDArray

# Each row of the standard's base matrix, as column:shift for a block size of 96.
BASE = """
1:94 2:73 8:55 9:83 12:7 13:0
1:27 5:22 6:79 7:9 11:12 13:0 14:0
3:24 4:22 5:81 7:33 11:0 14:0 15:0
0:61 2:47 8:65 9:25 15:0 16:0
2:39 6:84 9:41 10:72 16:0 17:0
4:46 5:40 7:82 11:79 12:0 17:0 18:0
2:95 3:53 9:14 10:18 18:0 19:0
1:11 2:73 6:2 9:47 19:0 20:0
0:12 4:83 5:24 7:43 11:51 20:0 21:0
5:94 7:59 10:70 11:72 21:0 22:0
2:7 3:65 8:39 9:49 22:0 23:0
0:43 5:66 7:41 11:26 12:7 23:0
"""


def parity_checks() -> NDArray:
    checks = np.zeros((288, 576), np.uint8)
    for row, line in enumerate(BASE.strip().splitlines()):
        for column, shift in (map(int, entry.split(":")) for entry in line.split()):
            block = np.roll(np.eye(24, dtype=np.uint8), shift // 4, 1)
            checks[24 * row : 24 * row + 24, 24 * column : 24 * column + 24] = block
    return checks


CHECKS = parity_checks()


def encode(messages: NDArray) -> NDArray:
    """Solves the checks for the second half of each codeword, by elimination."""
    rows = CHECKS.copy()
    for at in range(288):
        pivot = at + rows[at:, 288 + at].argmax()
        rows[[at, pivot]] = rows[[pivot, at]]
        rows[(rows[:, 288 + at] == 1) & (np.arange(288) != at)] ^= rows[at]
    return np.hstack([messages, messages @ rows[:, :288].T % 2]).astype(np.uint8)


def transmit(count: int, decibels: float, seed: int) -> tuple[NDArray, NDArray]:
    """Random codewords, and their LLRs after BPSK over a Gaussian channel."""
    random = np.random.default_rng(seed)
    words, variance = encode(random.integers(0, 2, (count, 288), np.uint8)), 10 ** (-decibels / 10)
    received = 1 - 2.0 * words + random.normal(0, variance**0.5, words.shape)
    return words, (2 * received / variance).astype(np.float32)


def decode(llrs: NDArray) -> NDArray:
    """Flooding sum-product in double precision, for one codeword."""
    check, bit = np.nonzero(CHECKS)
    starts = np.searchsorted(check, np.arange(288))
    totals, messages = llrs.astype(float), np.zeros(len(bit))
    for _ in range(100):
        if not np.logical_xor.reduceat(totals[bit] < 0, starts).any():
            break
        halves = np.tanh((totals[bit] - messages) / 2)
        others = np.multiply.reduceat(halves, starts)[check] / halves
        messages = 2 * np.arctanh(others.clip(-1 + 1e-7, 1 - 1e-7))
        totals = llrs + np.bincount(bit, messages)
    return totals < 0
