"""Parallel primitives that give the same bits on a GPU, on a CPU and on any number of threads.

The functions have NumPy's names and habits, and take NumPy, CuPy and PyTorch arrays without a
copy. `backend=` is "auto", "cpu", "cuda", "verify" or a Context. Without it, LOCKSTEP_BACKEND
decides, and else the work is done where the arrays are.
"""

from . import _core
from ._call import synchronize
from ._context import Context, ContextInfo, Device, devices, free_scratch
from ._cross_check import Difference, checkpoint, compare, digest
from ._errors import (
    ArgumentError,
    CompileError,
    DataError,
    DeviceError,
    Error,
    MismatchError,
    OutOfMemoryError,
    UnavailableError,
)
from ._histogram import bincount, histogram
from ._kernel import Kernel
from ._products import dot, matmul, vdot
from ._reduce import (
    all,
    any,
    argmax,
    argmin,
    count_nonzero,
    max,
    min,
    prod,
    reduce,
    reduce_parents,
    reduce_segments,
    round_partial,
    sum,
)
from ._scan import cumprod, cumsum, scan, scan_segments
from ._select import copyto, extract, flatnonzero, take
from ._sort import argsort, radix_split, sort, sort_by_key, top_k

__version__ = _core.VERSION

__all__ = [
    "ArgumentError",
    "CompileError",
    "Context",
    "ContextInfo",
    "DataError",
    "Device",
    "DeviceError",
    "Difference",
    "Error",
    "Kernel",
    "MismatchError",
    "OutOfMemoryError",
    "UnavailableError",
    "all",
    "any",
    "argmax",
    "argmin",
    "argsort",
    "bincount",
    "checkpoint",
    "compare",
    "copyto",
    "count_nonzero",
    "cumprod",
    "cumsum",
    "devices",
    "digest",
    "dot",
    "extract",
    "flatnonzero",
    "free_scratch",
    "histogram",
    "matmul",
    "max",
    "min",
    "prod",
    "radix_split",
    "reduce",
    "reduce_parents",
    "reduce_segments",
    "round_partial",
    "scan",
    "scan_segments",
    "sort",
    "sort_by_key",
    "sum",
    "synchronize",
    "take",
    "top_k",
    "vdot",
]

for _error in (Error, *Error.__subclasses__()):  # a traceback then shows the public name
    _error.__module__ = __name__
