"""Reductions. Those with NumPy's names shadow some built-ins here."""

import builtins
import math

from . import _core
from ._call import Call, unwrap
from ._context import Backend
from ._core import View
from ._errors import ArgumentError
from ._operators import code_of, name_of, reduced, reduced_extents, result_dtype, words_of
from ._types import Array, ArrayLike, Axes, DType, Operator, Out, Shape

# The value of these on no elements would be a byte that is no bool.
_ON_BOOLS = {"min": "all", "bit_and": "all"}


def _results(
    call: Call, op: str, a: View, shape: Shape, dtype: DType, out: Out
) -> tuple[int, Array, View]:
    op = _ON_BOOLS.get(op, op) if a.dtype == "bool" else op
    code = code_of(op)
    result, view = call.output(
        out, shape + words_of(op), result_dtype(op, a.dtype, dtype), or_its_own=dtype is None
    )
    return code, result, view


def _reduce(
    op: str,
    a: ArrayLike,
    axis: Axes,
    dtype: DType,
    out: Out,
    keepdims: bool,
    backend: Backend,
    needs_elements: bool = False,
) -> Array:
    call = Call(backend, a, out)
    view = call.read(a, "a")
    axes, shape = reduced(view.shape, axis, keepdims)
    if needs_elements and 0 in view.shape and 0 in reduced_extents(view.shape, axes):
        raise ArgumentError(f"a has shape {view.shape}, and {op} needs one element at least")
    code, result, target = _results(call, op, view, shape, dtype, out)
    if axis is None and op != "sum_partial":
        call.run(_core.reduce, code, view, target)
    else:
        call.run(_core.reduce_axes, code, view, axes, target)
    return unwrap(result, out)


def reduce(
    a: ArrayLike,
    op: Operator = "sum",
    axis: Axes = None,
    *,
    dtype: DType = None,
    out: Out = None,
    keepdims: bool = False,
    backend: Backend = None,
) -> Array:
    """Reduces by any operator. On no elements it gives the contract's value, and never raises."""
    return _reduce(op, a, axis, dtype, out, keepdims, backend)


def sum(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DType = None,
    out: Out = None,
    keepdims: bool = False,
    *,
    exact: bool = False,
    backend: Backend = None,
) -> Array:
    """The sum in the order of the contract's tree, or if `exact` the true sum, rounded once."""
    return _reduce("sum_exact" if exact else "sum", a, axis, dtype, out, keepdims, backend)


def prod(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DType = None,
    out: Out = None,
    keepdims: bool = False,
    *,
    backend: Backend = None,
) -> Array:
    """The product, in the order of the contract's tree."""
    return _reduce("prod", a, axis, dtype, out, keepdims, backend)


def min(
    a: ArrayLike,
    axis: Axes = None,
    out: Out = None,
    keepdims: bool = False,
    *,
    backend: Backend = None,
) -> Array:
    """The least element, or NaN if there is one. -0 is below +0."""
    return _reduce("min", a, axis, None, out, keepdims, backend, True)


def max(
    a: ArrayLike,
    axis: Axes = None,
    out: Out = None,
    keepdims: bool = False,
    *,
    backend: Backend = None,
) -> Array:
    """The greatest element, or NaN if there is one. +0 is above -0."""
    return _reduce("max", a, axis, None, out, keepdims, backend, True)


def argmin(
    a: ArrayLike,
    axis: Axes = None,
    out: Out = None,
    *,
    keepdims: bool = False,
    backend: Backend = None,
) -> Array:
    """The position of the first NaN, else of the first least element."""
    return _reduce("argmin", a, axis, None, out, keepdims, backend, True)


def argmax(
    a: ArrayLike,
    axis: Axes = None,
    out: Out = None,
    *,
    keepdims: bool = False,
    backend: Backend = None,
) -> Array:
    """The position of the first NaN, else of the first greatest element."""
    return _reduce("argmax", a, axis, None, out, keepdims, backend, True)


def any(
    a: ArrayLike,
    axis: Axes = None,
    out: Out = None,
    keepdims: bool = False,
    *,
    backend: Backend = None,
) -> Array:
    """Whether some element is nonzero."""
    return _reduce("any", a, axis, None, out, keepdims, backend)


def all(
    a: ArrayLike,
    axis: Axes = None,
    out: Out = None,
    keepdims: bool = False,
    *,
    backend: Backend = None,
) -> Array:
    """Whether every element is nonzero."""
    return _reduce("all", a, axis, None, out, keepdims, backend)


def count_nonzero(
    a: ArrayLike,
    axis: Axes = None,
    *,
    out: Out = None,
    keepdims: bool = False,
    backend: Backend = None,
) -> Array:
    """How many elements are nonzero."""
    return _reduce("count_nonzero", a, axis, None, out, keepdims, backend)


def reduce_segments(
    a: ArrayLike,
    offsets: ArrayLike,
    op: Operator = "sum",
    *,
    dtype: DType = None,
    out: Out = None,
    backend: Backend = None,
) -> Array:
    """Reduces `a.ravel()[offsets[i]:offsets[i + 1]]` for each i. Offsets never fall."""
    call = Call(backend, a, offsets, out)
    view, cuts = call.read(a, "a"), call.read(offsets, "offsets", "int64")
    count = builtins.max(math.prod(cuts.shape) - 1, 0)
    code, result, target = _results(call, op, view, (count,), dtype, out)
    call.run_and_check(_core.reduce_segments, code, view, cuts, target)
    return result


def reduce_parents(
    a: ArrayLike,
    parents: ArrayLike,
    count: int,
    op: Operator = "sum",
    *,
    dtype: DType = None,
    out: Out = None,
    backend: Backend = None,
) -> Array:
    """Reduces `a[parents == i]` for each i below `count`. Parents never fall."""
    if count < 0:
        raise ArgumentError(f"count is {count}, which is negative")
    call = Call(backend, a, parents, out)
    view, cuts = call.read(a, "a"), call.read(parents, "parents", "int64")
    code, result, target = _results(call, op, view, (count,), dtype, out)
    call.run_and_check(_core.reduce_parents, code, view, cuts, target)
    return result


def round_partial(
    words: ArrayLike, *, dtype: DType = None, out: Out = None, backend: Backend = None
) -> Array:
    """Rounds results of "sum_partial", or sums of such, to float64 or float32."""
    call = Call(backend, words, out)
    view = call.read(words, "words")
    rounded = "float64" if dtype is None else name_of(dtype)
    result, target = call.output(out, view.shape[:-1], rounded, or_its_own=dtype is None)
    call.run(_core.round_partial, view, target)
    return unwrap(result, out)
