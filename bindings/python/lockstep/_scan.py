"""Scans. Each entry has the bits of the reduction of its prefix."""

import math

from numpy.lib.array_utils import normalize_axis_index

from . import _core
from ._call import Call
from ._context import Backend
from ._core import View
from ._errors import ArgumentError
from ._operators import code_of, result_dtype
from ._types import Array, ArrayLike, DType, Out, ScanOperator


def _codes(op: str, exclusive: bool, a: View) -> tuple[int, int]:
    if exclusive and a.dtype == "bool" and op in ("min", "bit_and"):
        raise ArgumentError(f"an exclusive {op} starts from 255, which is no bool: view a as uint8")
    return code_of(op), _core.EXCLUSIVE if exclusive else _core.INCLUSIVE


def scan(
    a: ArrayLike,
    op: ScanOperator = "sum",
    axis: int | None = None,
    *,
    exclusive: bool = False,
    total: bool = False,
    dtype: DType = None,
    out: Out = None,
    backend: Backend = None,
) -> Array:
    """Scans along an axis, or without one all elements into a vector.

    An exclusive scan stops before each element. Without an axis it may end with the `total`, as
    one more entry: counts become offsets.
    """
    if total and (axis is not None or not exclusive):
        raise ArgumentError("total needs exclusive=True and axis=None")
    call = Call(backend, a, out)
    view = call.read(a, "a")
    codes = _codes(op, exclusive, view)
    shape = view.shape if axis is not None else (math.prod(view.shape) + bool(total),)
    result, target = call.output(
        out, shape, result_dtype(op, view.dtype, dtype), or_its_own=dtype is None
    )
    if axis is None:
        call.run(_core.scan, *codes, view, target)
    else:
        call.run(_core.scan_axis, *codes, view, normalize_axis_index(axis, len(shape)), target)
    return result


def cumsum(
    a: ArrayLike,
    axis: int | None = None,
    dtype: DType = None,
    out: Out = None,
    *,
    backend: Backend = None,
) -> Array:
    """The sum of each prefix."""
    return scan(a, "sum", axis, dtype=dtype, out=out, backend=backend)


def cumprod(
    a: ArrayLike,
    axis: int | None = None,
    dtype: DType = None,
    out: Out = None,
    *,
    backend: Backend = None,
) -> Array:
    """The product of each prefix."""
    return scan(a, "prod", axis, dtype=dtype, out=out, backend=backend)


def scan_segments(
    a: ArrayLike,
    offsets: ArrayLike,
    op: ScanOperator = "sum",
    *,
    exclusive: bool = False,
    dtype: DType = None,
    out: Out = None,
    backend: Backend = None,
) -> Array:
    """Scans `a.ravel()[offsets[i]:offsets[i + 1]]` for each i, into an array shaped like `a`.

    Entries that no segment covers stay as they are in `out`, and without it are 0.
    """
    call = Call(backend, a, offsets, out)
    view, cuts = call.read(a, "a"), call.read(offsets, "offsets", "int64")
    codes = _codes(op, exclusive, view)
    result, target = call.output(
        out, view.shape, result_dtype(op, view.dtype, dtype), or_its_own=dtype is None, zeroed=True
    )
    call.run_and_check(_core.scan_segments, *codes, view, cuts, target)
    return result
