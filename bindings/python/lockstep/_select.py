"""Picking and moving elements, which keep their bits."""

from numpy.lib.array_utils import normalize_axis_index

from . import _core
from ._call import Call, unwrap
from ._context import Backend
from ._core import View
from ._errors import ArgumentError
from ._types import Array, ArrayLike, Out, Writable


def _count(call: Call, mask: View) -> int:
    return int(call.fetch("int64", _core.reduce, _core.COUNT_NONZERO, mask))


def flatnonzero(a: ArrayLike, *, out: Out = None, backend: Backend = None) -> Array:
    """The positions of the nonzero elements in `a.ravel()`."""
    call = Call(backend, a, out)
    view = call.read(a, "a")
    result, target = call.output(out, (_count(call, view),), "int64", or_its_own=True)
    call.run(_core.nonzero, view, target)
    return result


def extract(
    condition: ArrayLike, a: ArrayLike, *, out: Out = None, backend: Backend = None
) -> Array:
    """A vector of the elements of `a` whose entry in `condition`, of its size, is nonzero."""
    call = Call(backend, a, condition, out)
    view, mask = call.read(a, "a"), call.read(condition, "condition")
    result, target = call.output(out, (_count(call, mask),), view.dtype)
    call.run(_core.select, view, mask, target)
    return result


def _to_front(view: View, first: int, count: int) -> View:
    if first == 0:
        return view
    end = first + count
    return view.transpose((*range(first, end), *range(first), *range(end, len(view.shape))))


def take(
    a: ArrayLike,
    indices: ArrayLike,
    axis: int | None = None,
    out: Out = None,
    *,
    backend: Backend = None,
) -> Array:
    """The entries at `indices` along an axis, or in `a.ravel()`. A negative index is an error."""
    call = Call(backend, a, indices, out)
    view, places = call.read(a, "a"), call.read(indices, "indices", "int64")
    if axis is None:
        view, axis = call.flatten(view), 0
    axis = normalize_axis_index(axis, len(view.shape))
    shape = view.shape[:axis] + places.shape + view.shape[axis + 1 :]
    result, target = call.output(out, shape, view.dtype)
    call.run_and_check(
        _core.gather, _to_front(view, axis, 1), places, _to_front(target, axis, len(places.shape))
    )
    return unwrap(result, out)


def copyto(dst: Writable, src: ArrayLike, *, backend: Backend = None) -> None:
    """Copies between any libraries and memories. `src` has the dtype of `dst`, and broadcasts."""
    call = Call(backend, dst, src)
    source, target = call.read(src, "src"), call.write(dst, "dst")
    if source.dtype != target.dtype:
        raise ArgumentError(f"src has dtype {source.dtype}, and dst {target.dtype}")
    spread = source.broadcast(target.shape)
    if spread is None:
        raise ArgumentError(
            f"src has shape {source.shape}, which does not broadcast to {target.shape}"
        )
    call.run(_core.copy, spread, target)
