"""Finding where two runs part."""

from typing import NamedTuple

import numpy

from . import _core
from ._call import Call
from ._context import Backend
from ._types import ArrayLike


class Difference(NamedTuple):
    """How many elements differ, the first one's flat position or -1, and the largest distances."""

    differing: int
    first: int
    max_ulps: int
    max_absolute: float


_DIFFERENCE = numpy.dtype("i8, i8, u8, f8")  # an lks_difference


def digest(a: ArrayLike, ids: ArrayLike | None = None, *, backend: Backend = None) -> int:
    """A 64-bit fingerprint of the elements' bits, each under its id or else its flat position."""
    call = Call(backend, a, ids)
    view = call.read(a, "a")
    return int(call.fetch("uint64", _core.digest, view, call.read_like(ids, "ids", view)))


def compare(a: ArrayLike, b: ArrayLike, *, backend: Backend = None) -> Difference:
    """Compares the bits of two arrays of one dtype and shape. Two NaNs do not differ."""
    call = Call(backend, a, b)
    view = call.read(a, "a")
    return Difference(*call.fetch(_DIFFERENCE, _core.compare, view, call.read_like(b, "b", view)))


def checkpoint(
    label: str, a: ArrayLike, ids: ArrayLike | None = None, *, backend: Backend = None
) -> None:
    """Logs the label and the digest if LOCKSTEP_TRACE names a file."""
    call = Call(backend, a, ids)
    view = call.read(a, "a")
    call.run(_core.checkpoint, label, view, call.read_like(ids, "ids", view))
