#!/usr/bin/env python3
"""Times users' kernels on a GPU beside CuPy's ElementwiseKernel and ReductionKernel.

Both are called from Python, on the same arrays and stream. Every result is checked. The exit code
is 1 if a call fails or a result is wrong.
"""

import argparse
import ctypes
import json
import re
import statistics
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import cupy
import numpy

Call = Callable[[], object]
ROUNDS = 5
ROUND_SECONDS = 0.04
TYPES = {"float32": 9, "float64": 10}


class View(ctypes.Structure):
    """An lks_array."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("type", ctypes.c_int32),
        ("rank", ctypes.c_int32),
        ("shape", ctypes.c_int64 * 8),
        ("stride", ctypes.c_int64 * 8),
    )


class Source(ctypes.Structure):
    """An lks_kernel_source."""

    _fields_ = (
        ("size", ctypes.c_size_t),
        *(
            (part, ctypes.c_char_p)
            for part in ("params", "preamble", "map", "reduce", "identity", "post")
        ),
    )


def view_of(array: Any) -> View:
    address = array.data.ptr if isinstance(array, cupy.ndarray) else array.ctypes.data
    strides = tuple(stride // array.itemsize for stride in array.strides)
    return View(address, TYPES[array.dtype.name], array.ndim, array.shape, strides)


class Lockstep:
    """A context that only queues its calls."""

    def __init__(self, path: str) -> None:
        self.library = ctypes.CDLL(path)
        self.library.lks_last_error.restype = ctypes.c_char_p
        self.context = ctypes.c_void_p()
        self.check(self.library.lks_context_create(b"cuda", ctypes.byref(self.context)))
        self.check(self.library.lks_context_set_stream(self.context, None, 0))

    def check(self, status: int) -> None:
        if status != 0:
            sys.exit(self.library.lks_last_error().decode())

    def bind(self, params: str, code: str, axes: int, *arrays: Any) -> Call:
        source = Source(ctypes.sizeof(Source), params.encode(), None, code.encode())
        kernel = ctypes.c_void_p()
        self.check(self.library.lks_kernel_create(ctypes.byref(source), ctypes.byref(kernel)))
        views = (View * len(arrays))(*map(view_of, arrays))
        run = self.library.lks_kernel_run
        self.arrays = arrays  # a view owns nothing
        return lambda: self.check(run(self.context, kernel, axes, len(arrays), views))


@dataclass
class Race:
    ours: Call
    peers: list[Call]
    outputs: list[Any]
    bytes_moved: int


def random(shape: tuple[int, ...], dtype: str) -> Any:
    return cupy.random.default_rng().random(shape, dtype) - 0.25


def either_way(call: Call) -> list[Call]:
    """CuPy reduces with CUB's pieces or with its own, and each is at times the faster."""

    def run(accelerators: list[str]) -> None:
        cupy._core.set_reduction_accelerators(accelerators)
        call()

    return [partial(run, ["cub"]), partial(run, [])]


def elementwise(code: str, lockstep: Lockstep, shape: tuple[int, ...], dtype: str) -> Race:
    a, x, y = numpy.array(0.7, dtype), random(shape, dtype), random(shape, dtype)
    z = cupy.empty_like(x)
    ours = lockstep.bind("T a, T x, T y, out T z", code, 0, a, x, y, z)
    peer = cupy.ElementwiseKernel("T a, T x, T y", "T z", code)
    return Race(ours, [partial(peer, a[()], x, y, z)], [z], 3 * x.nbytes)


def squares(
    role: str, axes: tuple[int, ...], lockstep: Lockstep, shape: tuple[int, ...], dtype: str
) -> Race:
    x = random(shape, dtype)
    total = cupy.empty([extent for axis, extent in enumerate(shape) if axis not in axes], dtype)
    mask = sum(1 << axis for axis in axes)
    ours = lockstep.bind(f"T x, {role} T s", "s = x * x;", mask, x, total)
    peer = cupy.ReductionKernel("T x", "T s", "x * x", "a + b", "s = a", "0")
    return Race(
        ours, either_way(partial(peer, x, total, axis=axes)), [total], x.nbytes + total.nbytes
    )


def jacobi(lockstep: Lockstep, shape: tuple[int, ...], dtype: str) -> Race:
    """CuPy's reductions have no other outputs, so it takes two kernels."""
    grid = random((shape[0] + 2, shape[1] + 2), dtype)
    inputs = [grid[1:-1, 1:-1], grid[1:-1, 2:], grid[1:-1, :-2], grid[2:, 1:-1], grid[:-2, 1:-1]]
    after, change = cupy.empty_like(grid)[1:-1, 1:-1], cupy.empty((), dtype)
    code = "next = (e + w + n + s) / 4; change = fabs(next - c);"
    ours = lockstep.bind(
        "T c, T e, T w, T n, T s, out T next, max T change", code, 3, *inputs, after, change
    )
    sweep = cupy.ElementwiseKernel(
        "T c, T e, T w, T n_, T s", "T next, T change", code.replace(" n ", " n_ ")
    )
    changes = cupy.empty(shape, dtype)

    def peer() -> None:
        sweep(*inputs, after, changes)
        changes.max(out=change)

    return Race(ours, [peer], [after, change], 2 * after.nbytes)


def vortices(lockstep: Lockstep, shape: tuple[int, ...], dtype: str) -> Race:
    x, y, u = random(shape[:1], dtype), random(shape[:1], dtype), cupy.empty(shape[0], dtype)
    inputs = [x[:, None], y[:, None], x, y]
    params, term = (
        "T x, T y, T p, T q",
        "(y - q) / ((x - p) * (x - p) + (y - q) * (y - q) + (T)0.01)",
    )
    ours = lockstep.bind(f"{params}, sum T u", f"u = {term};", 2, *inputs, u)
    peer = cupy.ReductionKernel(params, "T u", term, "a + b", "u = a", "0")
    return Race(ours, either_way(partial(peer, *inputs, u, axis=1)), [u], 3 * u.nbytes)


Maker = Callable[[Lockstep, tuple[int, ...], str], Race]


def rows() -> Iterator[tuple[str, Maker, tuple[int, ...], str]]:
    flat = [
        (1 << 28, "float32"),
        (1 << 27, "float64"),
        *((1 << k, "float32") for k in (24, 20, 16)),
    ]
    for n, dtype in flat:
        yield "axpy", partial(elementwise, "z = a * x + y;"), (n,), dtype
    for n, dtype in flat:
        yield "squares", partial(squares, "sum", (0,)), (n,), dtype
    for n, dtype in flat[:2]:
        yield "squares-exact", partial(squares, "sum_exact", (0,)), (n,), dtype
        yield "functions", partial(elementwise, "z = exp(a * x) * sin(y);"), (n,), dtype
    for name, axis in (("squares-rows", 1), ("squares-columns", 0)):
        for shape in ((16384, 16384), (2684354, 100), (100, 2684354), (1 << 26, 4)):
            yield name, partial(squares, "sum", (axis,)), shape, "float32"
    for dtype in TYPES:
        yield "jacobi", jacobi, (8192, 8192), dtype
        yield "vortices", vortices, (16384, 16384), dtype


def seconds_of(call: Call) -> float:
    start, end = cupy.cuda.Event(), cupy.cuda.Event()
    start.record()
    call()
    end.record()
    end.synchronize()
    return float(cupy.cuda.get_elapsed_time(start, end)) / 1e3


def median_seconds(calls: list[Call]) -> list[float]:
    """Contenders take turns, so that a change of clock speed hits all of them."""
    samples: list[list[float]] = [[] for _ in calls]
    for _ in range(ROUNDS):
        for call, own in zip(calls, samples, strict=True):
            count = min(max(int(ROUND_SECONDS / seconds_of(call)), 1), 41)
            own.extend(seconds_of(call) for _ in range(count))
    return [statistics.median(own) for own in samples]


def agree(race: Race) -> bool:
    def results_of(call: Call) -> list[Any]:
        for output in race.outputs:
            output.fill(numpy.nan)
        call()
        return [output.copy() for output in race.outputs]

    ours = results_of(race.ours)
    tolerance = 1e-2 if ours[0].itemsize == 4 else 1e-10
    return all(
        abs(a - b).max() <= tolerance * abs(a).max()
        for peer in race.peers
        for a, b in zip(ours, results_of(peer), strict=True)
    )


def spell(extent: int) -> str:
    is_power = extent >= 1 << 16 and extent.bit_count() == 1
    return f"2^{extent.bit_length() - 1}" if is_power else str(extent)


def time_row(name: str, race: Race) -> dict[str, Any]:
    """A row as lockstep-bench gives it in JSON."""
    if not agree(race):
        return {"name": name, "failed": "the results of CuPy are not those of lockstep"}
    ours, *peers = median_seconds([race.ours, *race.peers])
    return {
        "name": name,
        "seconds": ours,
        "rate": race.bytes_moved / ours / 1e9,
        "unit": "GB/s",
        "peer_seconds": {"CuPy": min(peers)},
        "ratio": min(peers) / ours,
    }


def line_of(row: dict[str, Any]) -> str:
    if "failed" in row:
        return f"{row['name']:40} failed: {row['failed']}"
    ours, peer = 1e6 * row["seconds"], 1e6 * row["peer_seconds"]["CuPy"]
    return f"{row['name']:40} {ours:12.1f} {row['rate']:6.0f} {peer:10.1f} {row['ratio']:6.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the path of liblockstep.so")
    parser.add_argument("--filter", default="", metavar="REGEX", help="only the rows that match")
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")
    parser.add_argument("--list", action="store_true", help="print the rows' names")
    options = parser.parse_args()
    chosen = {}
    for kind, make, shape, dtype in rows():
        name = f"gpu/{kind}/f{dtype[-2:]}/{'x'.join(map(spell, shape))}"
        if re.search(options.filter, name):
            chosen[name] = make, shape, dtype
    if options.list:
        print(*chosen, sep="\n")
        return

    lockstep = Lockstep(options.library)
    gpu = cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()
    if not options.json:
        print(f"{gpu}, CuPy {cupy.__version__}")
        print(f"{'row':40} {'lockstep us':>12} {'GB/s':>6} {'CuPy us':>10} {'ratio':>6}")
    timed = []
    for name, (make, shape, dtype) in chosen.items():
        timed.append(time_row(name, make(lockstep, shape, dtype)))
        if not options.json:
            print(line_of(timed[-1]), flush=True)
    if options.json:
        print(json.dumps({"gpu": gpu, "peers": {"CuPy": cupy.__version__}, "rows": timed}))
    sys.exit(any("failed" in row for row in timed))


if __name__ == "__main__":
    main()
