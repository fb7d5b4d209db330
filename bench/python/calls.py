"""Times calls of Bend from Python: their cost on small arrays, and a large stencil step beside Numba's.

It needs the packages `bend` and `numba`. Each figure is the median of rounds that take turns, and then their best.
"""

import argparse
import os
import statistics
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import bend
import numba
import numpy as np


def step(old: Any, new: Any) -> Any:
    rows, cols = old.shape
    for i in numba.prange(1, rows - 1):
        for j in range(1, cols - 1):
            new[i, j] = np.float32(0.25) * (old[i - 1, j] + old[i + 1, j] + old[i, j - 1] + old[i, j + 1])
    return new


def compare(calls: dict[str, Callable[[], object]], repeats: int, rounds: int) -> None:
    times: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(rounds):
        for name, call in calls.items():
            # The workers of the one before may still be spinning.
            time.sleep(0.05)
            call()
            times[name].append(timeit.timeit(call, number=repeats) / repeats * 1e6)
    for name, each in times.items():
        print(f"{name:40}{statistics.median(each):10.2f} us{min(each):10.2f} us")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    numba.set_num_threads(options.threads)
    heat = bend.load(Path(__file__).with_name("heat.bend"), threads=options.threads)
    numba_step = numba.njit(parallel=True)(step)

    old = np.random.default_rng(0).random((4096, 4096), np.float32)
    new = np.zeros_like(old)
    if not np.array_equal(heat.step(old, new), numba_step(old, np.zeros_like(old))):
        raise SystemExit("the results differ")

    small, other = old[:8, :8].copy(), new[:8, :8].copy()
    smalls: dict[str, Callable[[], object]] = {
        "Bend, a number": partial(heat.successor, 1),
        "Bend, a new array of 8": partial(heat.doubled, small[0]),
        "Bend, an 8 x 8 step": partial(heat.step, small, other),
        "Numba, an 8 x 8 step": partial(numba_step, small, other),
    }
    compare(smalls, 20_000, options.rounds)
    larges: dict[str, Callable[[], object]] = {
        "Bend, a 4096 x 4096 step": partial(heat.step, old, new),
        "Numba, a 4096 x 4096 step": partial(numba_step, old, new),
    }
    compare(larges, 10, options.rounds)


if __name__ == "__main__":
    main()
