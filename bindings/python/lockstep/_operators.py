"""Operators by name, and the dtypes and shapes of their results."""

from typing import get_args

import numpy
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from . import _core
from ._errors import ArgumentError
from ._types import Axes, DType, Operator, Shape

_CODES: dict[str, int] = {
    name: getattr(_core, name.upper()) for names in get_args(Operator) for name in get_args(names)
}
_FIXED = dict.fromkeys(("sum_partial", "argmin", "argmax", "count_nonzero"), "int64")
_FIXED |= dict.fromkeys(("any", "all"), "bool")


def code_of(op: str) -> int:
    try:
        return _CODES[op]
    except KeyError:
        raise ArgumentError(f"op is {op!r}, which is none of {', '.join(_CODES)}") from None


def name_of(dtype: DType) -> str:
    if type(dtype).__module__ == "torch":
        return str(dtype).removeprefix("torch.")
    return str(numpy.dtype(dtype))


def _widened(dtype: str) -> str:
    """As NumPy widens integers for a sum."""
    return {"f": dtype, "u": "uint64"}.get(dtype[0], "int64")


def result_dtype(op: str, given: str, asked: DType) -> str:
    """The library judges any dtype that is asked for, but it takes a bool for a uint8."""
    natural = _widened(given) if op in ("sum", "sum_exact", "prod") else _FIXED.get(op, given)
    if asked is None:
        return natural
    dtype = name_of(asked)
    if (dtype == "bool") != (natural == "bool"):
        raise ArgumentError(f"dtype is {dtype}, which {op} cannot make from {given}")
    return dtype


def words_of(op: str) -> Shape:
    """The axis that a partial adds to the shape of the results."""
    return (_core.PARTIAL_WORDS,) if op == "sum_partial" else ()


def reduced(shape: Shape, axis: Axes, keepdims: bool) -> tuple[int, Shape]:
    """A bit for each axis that is reduced, and the shape that is left."""
    rank = len(shape)
    if axis is None:
        return (1 << rank) - 1, (1,) * rank if keepdims else ()
    if isinstance(axis, int):
        axis = normalize_axis_index(axis, rank)
        return 1 << axis, (*shape[:axis], *(1,) * keepdims, *shape[axis + 1 :])
    axes = normalize_axis_tuple(axis, rank)
    left = (1 if i in axes else n for i, n in enumerate(shape) if keepdims or i not in axes)
    return sum(1 << i for i in axes), tuple(left)


def reduced_extents(shape: Shape, axes: int) -> list[int]:
    return [extent for axis, extent in enumerate(shape) if axes >> axis & 1]
