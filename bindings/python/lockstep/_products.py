"""Products of vectors and of matrices."""

import math

import numpy

from . import _core
from ._call import Call, unwrap
from ._context import Backend
from ._core import View
from ._errors import ArgumentError
from ._operators import name_of
from ._types import Array, ArrayLike, DType, Out, Shape


def vdot(
    a: ArrayLike,
    b: ArrayLike,
    *,
    exact: bool = False,
    dtype: DType = None,
    out: Out = None,
    backend: Backend = None,
) -> Array:
    """The sum of the rounded products of all elements, as `sum` gives it."""
    call = Call(backend, a, b, out)
    x, y = call.read(a, "a"), call.read(b, "b")
    common = x.dtype if x.dtype == y.dtype else numpy.promote_types(x.dtype, y.dtype)
    wanted = name_of(common if dtype is None else dtype)
    if wanted == "bool":
        raise ArgumentError("a sum of products is no bool: pass dtype=int")
    result, target = call.output(out, (), wanted, or_its_own=dtype is None)
    call.run(_core.dot, _core.SUM_EXACT if exact else _core.SUM, x, y, target)
    return unwrap(result, out)


def _stacked(call: Call, view: View, matrix: Shape, batch: Shape) -> View:
    """The factor of each product. It is copied only if several axes of batch do not merge."""
    if view.shape == batch + matrix and len(batch) <= 1:
        return view
    with_both_axes = view.reshape(view.shape[:-2] + matrix)
    spread = with_both_axes and with_both_axes.broadcast(batch + matrix)
    assert spread
    return call.reshape(spread, _one_axis(batch) + matrix)


def _one_axis(batch: Shape) -> Shape:
    return (math.prod(batch),) if batch else ()


def matmul(
    a: ArrayLike,
    b: ArrayLike,
    out: Out = None,
    *,
    alpha: float = 1.0,
    beta: float = 0.0,
    backend: Backend = None,
) -> Array:
    """`alpha * (a @ b) + beta * out`, all float32 or all float64. `out` overlaps neither factor."""
    if beta != 0 and out is None:
        raise ArgumentError(f"beta is {beta}, and there is no out for it to scale")
    call = Call(backend, a, b, out)
    x, y = call.read(a, "a"), call.read(b, "b")
    left, right = x.shape, y.shape
    rows, columns = left[-2:-1], right[1:][-1:]  # empty for a vector
    if not left or not right or left[-1] != right[-1 - len(columns)]:
        raise ArgumentError(f"a has shape {left}, and cannot be multiplied by b of shape {right}")
    batch = left[:-2] if left[:-2] == right[:-2] else numpy.broadcast_shapes(left[:-2], right[:-2])
    result, z = call.output(out, batch + rows + columns, x.dtype)
    m, k, n = math.prod(rows), left[-1], math.prod(columns)
    x, y = _stacked(call, x, (m, k), batch), _stacked(call, y, (k, n), batch)
    stack = (*_one_axis(batch), m, n)
    in_place = z.reshape(stack)
    products = in_place or call.reshape(z, stack)
    call.run(_core.matmul, alpha, x, y, beta, products)
    if not in_place:
        call.run(_core.copy, products, z)
    return unwrap(result, out)


def dot(a: ArrayLike, b: ArrayLike, out: Out = None, *, backend: Backend = None) -> Array:
    """`vdot` of two vectors, and `matmul` if either is a matrix."""
    call = Call(backend, a, b)
    ranks = len(call.read(a, "a").shape), len(call.read(b, "b").shape)
    if not {*ranks} <= {1, 2}:
        raise ArgumentError(
            f"a has {ranks[0]} axes and b {ranks[1]}, and dot takes 1 or 2: see matmul"
        )
    return (vdot if ranks == (1, 1) else matmul)(a, b, out=out, backend=backend)
