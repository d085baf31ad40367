"""Stable orderings. The zeros tie, and NaNs come last in either direction."""

import math

from numpy.lib.array_utils import normalize_axis_index

from . import _core
from ._call import Call, require_shape, several
from ._context import Backend
from ._core import View
from ._errors import ArgumentError
from ._types import Array, ArrayLike, Out

_MOST_BITS = 16


def _order(descending: bool) -> int:
    return _core.DESCENDING if descending else _core.ASCENDING


def _rows(axis: int, *views: View | None) -> list[View | None]:
    """The views, with that axis as their last."""
    rank = len(next(view for view in views if view).shape)
    axis = normalize_axis_index(axis, rank)
    if axis == rank - 1:
        return list(views)
    axes = (*range(axis), *range(axis + 1, rank), axis)
    return [view and view.transpose(axes) for view in views]


def _sort(
    a: ArrayLike, axis: int | None, descending: bool, out: Out, backend: Backend, positions: bool
) -> Array:
    call = Call(backend, a, out)
    view = call.read(a, "a")
    if axis is None:
        view, axis = call.flatten(view), 0
    dtype = "int64" if positions else view.dtype
    result, target = call.output(out, view.shape, dtype, or_its_own=positions)
    targets = (None, target) if positions else (target, None)
    call.run(_core.sort, _order(descending), *_rows(axis, view, None, *targets))
    return result


def sort(
    a: ArrayLike,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
    out: Out = None,
    backend: Backend = None,
) -> Array:
    """Sorts along an axis, in place if `out` is `a`. `kind` and `stable` have no effect."""
    return _sort(a, axis, descending, out, backend, False)


def argsort(
    a: ArrayLike,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
    out: Out = None,
    backend: Backend = None,
) -> Array:
    """The positions that would sort along an axis. `kind` and `stable` have no effect."""
    return _sort(a, axis, descending, out, backend, True)


def sort_by_key(
    keys: ArrayLike,
    values: ArrayLike,
    axis: int = -1,
    *,
    descending: bool = False,
    out: tuple[Out, Out] | None = None,
    backend: Backend = None,
) -> tuple[Array, Array]:
    """The sorted keys, and the values in their order."""
    outs = several(out, 2)
    call = Call(backend, keys, values, *outs)
    by = call.read(keys, "keys")
    along = require_shape(call.read(values, "values"), "values", by.shape)
    new_keys, keys_out = call.output(outs[0], by.shape, by.dtype, name="out[0]")
    new_values, values_out = call.output(outs[1], by.shape, along.dtype, name="out[1]")
    call.run(_core.sort, _order(descending), *_rows(axis, by, along, keys_out, values_out))
    return new_keys, new_values


def top_k(
    a: ArrayLike,
    k: int,
    axis: int = -1,
    *,
    largest: bool = True,
    out: tuple[Out, Out] | None = None,
    backend: Backend = None,
) -> tuple[Array, Array]:
    """The first k entries of a sort along an axis, and their positions."""
    outs = several(out, 2)
    call = Call(backend, a, *outs)
    view = call.read(a, "a")
    axis = normalize_axis_index(axis, len(view.shape))
    if not 0 <= k <= view.shape[axis]:
        raise ArgumentError(f"k is {k}, outside 0 to the {view.shape[axis]} entries of axis {axis}")
    shape = (*view.shape[:axis], k, *view.shape[axis + 1 :])
    best, best_out = call.output(outs[0], shape, view.dtype, name="out[0]")
    places, places_out = call.output(outs[1], shape, "int64", or_its_own=True, name="out[1]")
    call.run(_core.top_k, _order(largest), *_rows(axis, view, best_out, places_out))
    return best, places


def radix_split(
    keys: ArrayLike,
    first_bit: int,
    bits: int,
    values: ArrayLike | None = None,
    *,
    out: tuple[Out, Out, Out] | None = None,
    backend: Backend = None,
) -> tuple[Array, Array, Array]:
    """Orders integers by the digit `(key >> first_bit) % 2**bits`.

    It gives three vectors: the keys, their values or else their positions, and where each digit
    starts, followed by the number of keys.
    """
    if not 0 <= bits <= _MOST_BITS:
        raise ArgumentError(f"bits is {bits}, outside 0 to {_MOST_BITS}")
    outs = several(out, 3)
    call = Call(backend, keys, values, *outs)
    by = call.read(keys, "keys", "int64")
    along = call.read_like(values, "values", by)
    shape = (math.prod(by.shape),)
    new_keys, keys_out = call.output(outs[0], shape, by.dtype, name="out[0]")
    new_values, values_out = call.output(
        outs[1], shape, along.dtype if along else "int64", or_its_own=not along, name="out[1]"
    )
    starts, offsets = call.output(outs[2], (2**bits + 1,), "int64", or_its_own=True, name="out[2]")
    call.run(_core.split, first_bit, bits, by, along, keys_out, values_out, offsets)
    return new_keys, new_values, starts
