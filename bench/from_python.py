#!/usr/bin/env python3
"""Times the Python package beside the functions of NumPy, CuPy or PyTorch, on their arrays.

Each side makes its own results, and a time runs until they are complete. The exit code is 1 if the
results differ by more than rounding.
"""

import argparse
import importlib
import math
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import lockstep
import numpy

Call = Callable[[], Any]
ROUNDS = 5
ROUND_SECONDS = 0.05
BINS = 1024
AXPY = lockstep.Kernel("T a, T x, T y, out T z", "z = a * x + y;")


class Library:
    """PyTorch's arrays are on the GPU."""

    def __init__(self, name: str) -> None:
        self.name, self.module = name, importlib.import_module(name)

    def array(self, values: Any) -> Any:
        array = self.module.asarray(values)
        return array.cuda() if self.name == "torch" else array

    def wait(self) -> None:
        if self.name == "torch":
            self.module.cuda.synchronize()
        elif self.name == "cupy":
            self.module.cuda.runtime.deviceSynchronize()


def rows(library: Library, n: int) -> dict[str, tuple[Call, Call]]:
    xp, rng, side = library.module, numpy.random.default_rng(1), math.isqrt(n)
    x = library.array(rng.random(n, numpy.float32))
    cells = library.array(rng.integers(0, BINS, n, numpy.int32))
    matrix = x[: min(side, 4096) ** 2].reshape(min(side, 4096), -1)
    sort = (lambda: xp.sort(x)[0]) if library.name == "torch" else lambda: xp.sort(x)
    # NumPy adds a running float32 sum until it stops growing, so the scan is of integers.
    return {
        "sum": (lambda: lockstep.sum(x), lambda: x.sum()),
        "argmax": (lambda: lockstep.argmax(x), lambda: x.argmax()),
        "cumsum": (lambda: lockstep.cumsum(cells), lambda: cells.cumsum(0)),
        "bincount": (lambda: lockstep.bincount(cells), lambda: xp.bincount(cells)),
        "sort": (lambda: lockstep.sort(x), sort),
        "matmul": (lambda: lockstep.matmul(matrix, matrix), lambda: matrix @ matrix),
        "axpy": (lambda: AXPY(0.7, x, x), lambda: 0.7 * x + x),
    }


def seconds_of(library: Library, call: Call, count: int) -> float:
    library.wait()
    start = time.perf_counter()
    for _ in range(count):
        call()
    library.wait()
    return (time.perf_counter() - start) / count


def median_seconds(library: Library, calls: tuple[Call, Call]) -> list[float]:
    """Contenders take turns, so that a change of clock speed hits both."""
    counts = [math.ceil(ROUND_SECONDS / seconds_of(library, call, 2)) for call in calls]
    rounds = [
        [seconds_of(library, call, count) for call, count in zip(calls, counts, strict=True)]
        for _ in range(ROUNDS)
    ]
    return [statistics.median(own) for own in zip(*rounds, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", choices=["numpy", "cupy", "torch"])
    library = Library(parser.parse_args().library)
    where = "the CPU" if library.name == "numpy" else lockstep.devices()[0].name
    print(f"{library.name} {library.module.__version__} on {where}")
    print(f"{'row':16} {'lockstep us':>12} {'its own us':>12} {'ratio':>6}")
    for exponent in (8, 24 if library.name == "numpy" else 28):
        for kind, calls in rows(library, 1 << exponent).items():
            name, (found, expected) = f"{kind}/2^{exponent}", (call() for call in calls)
            if not abs(found - expected).max() <= 1e-4 * abs(expected).max():
                sys.exit(f"{name}: the results differ")
            ours, own = median_seconds(library, calls)
            print(f"{name:16} {1e6 * ours:12.1f} {1e6 * own:12.1f} {own / ours:6.2f}", flush=True)


if __name__ == "__main__":
    main()
