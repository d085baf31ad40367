"""Histograms. A bin holds the true sum of its weights, rounded once, whatever their order."""

import operator
from typing import Any, SupportsIndex

import numpy

from . import _core
from ._call import Call
from ._context import Backend
from ._core import View
from ._errors import ArgumentError
from ._types import Array, ArrayLike, Out

_WIDEST = {"f": "float64", "u": "uint64"}


def _extremes(call: Call, view: View) -> list[Any]:
    """The least and the greatest element, if there are any."""
    ops = () if 0 in view.shape else (_core.MIN, _core.MAX)
    return [call.fetch(view.dtype, _core.reduce, op, view) for op in ops]


def _bins(call: Call, count: int, dtype: str, out: Out) -> tuple[Array, View]:
    return call.output(out, (count,), dtype, or_its_own=True)


def bincount(
    x: ArrayLike,
    weights: ArrayLike | None = None,
    minlength: int = 0,
    *,
    length: int | None = None,
    out: Out = None,
    backend: Backend = None,
) -> Array:
    """How often each integer occurs, or the sum of its weights: a scatter-add.

    `length` or `out` fixes the bins, and values outside them are left out. That saves two passes,
    and on a GPU the wait for them.
    """
    call = Call(backend, x, weights, out)
    view = call.read(x, "x", "int64")
    terms = call.read_like(weights, "weights", view)
    if view.dtype.startswith("float"):
        raise ArgumentError(f"x has dtype {view.dtype}, and needs integers")
    if minlength < 0 or (length or 0) < 0:
        raise ArgumentError(
            f"minlength is {minlength} and length {length}: neither may be negative"
        )
    if length is None and out is not None:
        length = (*call.write(out).shape, 0)[0]
    if length is None:
        least, greatest = _extremes(call, view) or (0, -1)
        if least < 0:
            raise ArgumentError(f"x has the negative element {least}: pass length to leave it out")
        length = max(greatest + 1, minlength)
    elif length < minlength:
        raise ArgumentError(f"there are {length} bins, and minlength is {minlength}")

    dtype = "int64" if terms is None else _WIDEST.get(terms.dtype[0], "int64")
    result, target = _bins(call, length, dtype, out)
    if length:
        call.run(_core.bincount, view, terms, target)
    return result


def histogram(
    a: ArrayLike,
    bins: SupportsIndex | ArrayLike = 10,
    range: tuple[float, float] | None = None,
    *,
    weights: ArrayLike | None = None,
    out: Out = None,
    backend: Backend = None,
) -> tuple[Array, Array]:
    """The bins and their edges. `bins` is their number or the edges, which must rise strictly.

    Samples and edges are compared as float64.
    """
    call = Call(backend, a, weights, out)
    view = call.read(a, "a")
    terms = call.read_like(weights, "weights", view)
    dtype = "int64" if terms is None or terms.dtype == "bool" else terms.dtype
    if isinstance(bins, str):
        raise ArgumentError(
            f"bins is {bins!r}, and must be a number or edges: see numpy.histogram_bin_edges"
        )

    given: Any = bins
    if numpy.ndim(given) == 0:
        ends = numpy.array(_extremes(call, view) if range is None else [], numpy.float64)
        limits = None if range is None else (float(range[0]), float(range[1]))
        even = numpy.histogram_bin_edges(ends, operator.index(given), limits)
        edges, _ = call.copy(call.read_on_host(even, "the edges"))
        result, target = _bins(call, len(even) - 1, dtype, out)
        call.run(_core.histogram, view, terms, even[0], even[-1], target)
        return result, edges

    edges, cuts = call.copy(call.read(given, "bins"))
    if len(cuts.shape) != 1 or cuts.shape[0] < 2:
        raise ArgumentError(f"bins has shape {cuts.shape}, and needs to be two or more edges")
    result, target = _bins(call, cuts.shape[0] - 1, dtype, out)
    call.run_and_check(_core.histogram_edges, view, terms, cuts, target)
    return result, edges
