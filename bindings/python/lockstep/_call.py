"""The steps that every function takes: views of its arrays, its results, and the call itself."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy

from . import _core
from ._context import Backend, context_of
from ._core import View
from ._errors import ArgumentError
from ._libraries import HOST, NUMPY, Library, library_of
from ._types import Array, ArrayLike, Out, Shape


class Call:
    """The first of its arrays that is on a GPU leads, or else the very first.

    New arrays are of the leader's library and on its device, and work goes to that library's
    current stream. It is only queued, unless another library has a part in it.
    """

    __slots__ = ("context", "device", "library", "stream", "waits")

    def __init__(self, backend: Backend, *arrays: object) -> None:
        self.context = context_of(backend)
        leader = None
        for array in arrays:
            library = library_of(array)
            if library is None:
                continue
            self.device = library.device(array)
            if self.device != HOST:
                self.library, self.stream = library, library.stream(self.device)
                self.waits = not library.queues
                return
            leader = leader or library
        self.library, self.device, self.stream, self.waits = leader or NUMPY, HOST, 0, True

    def _view(self, library: Library, array: object, name: str) -> View:
        stream = None
        in_order = self.device == HOST or (library is self.library and library.queues)
        if not in_order and library.device(array) != HOST:
            stream, self.waits = self.stream, True
        try:
            return _core.view_of_capsule(library.export(array, stream))
        except (BufferError, RuntimeError, TypeError, ValueError) as error:
            raise ArgumentError(f"{name} cannot be used: {error}") from None

    def read(self, array: ArrayLike, name: str, dtype: str | None = None) -> View:
        """What is no array yet becomes one beside the leader. `dtype` is for an empty list."""
        library = library_of(array)
        if library is not None:
            return self._view(library, array, name)
        made = numpy.asarray(array)
        view = self._view(NUMPY, made.astype(dtype) if dtype and not made.size else made, name)
        return view if self.device == HOST else self.copy(view)[1]

    def read_like(self, array: ArrayLike | None, name: str, like: View) -> View | None:
        """An optional input, with an element for each of another."""
        return None if array is None else require_shape(self.read(array, name), name, like.shape)

    def read_on_host(self, array: ArrayLike, name: str) -> View:
        return self._view(NUMPY, array, name)

    def write(self, array: object, name: str = "out") -> View:
        library = library_of(array)
        if library is None:
            raise ArgumentError(f"{name} is a {type(array).__name__}, and must be an array")
        view = self._view(library, array, name)
        if not view.writable:
            raise ArgumentError(f"{name} is read-only")
        library.will_write(array)
        return view

    def output(
        self,
        out: Out,
        shape: Shape,
        dtype: str,
        *,
        or_its_own: bool = False,
        zeroed: bool = False,
        name: str = "out",
    ) -> tuple[Array, View]:
        """`out`, which must fit, or else a new array. It may decide the dtype if `or_its_own`."""
        if out is None:
            new = self.library.new(shape, dtype, self.device, zeroed)
            return new, self._view(library_of(new) or NUMPY, new, "the result")
        view = require_shape(self.write(out, name), name, shape)
        if view.dtype != dtype and (not or_its_own or "bool" in (dtype, view.dtype)):
            raise ArgumentError(f"{name} has dtype {view.dtype}, and needs {dtype}")
        return out, view

    def run(self, primitive: Callable[..., int], *arguments: object) -> None:
        self.context._run(primitive, self.stream, self.waits, arguments)

    def run_and_check(self, primitive: Callable[..., int], *arguments: object) -> None:
        """For a primitive that may meet bad data. It waits if it can, so as to raise at once."""
        wait = self.waits or not self.library.is_capturing(self.device)
        self.context._run(primitive, self.stream, wait, arguments)

    def fetch(self, dtype: Any, primitive: Callable[..., int], *arguments: object) -> Any:
        """The Python value of a primitive's last argument, which is one element."""
        value = numpy.empty(1, dtype)
        words = value.view(numpy.uint64) if value.dtype.names else value
        self.run(primitive, *arguments, self.read_on_host(words, "a result"))
        return value.item()

    def copy(self, view: View) -> tuple[Array, View]:
        """A contiguous one, beside the leader."""
        array, copy = self.output(None, view.shape, view.dtype)
        self.run(_core.copy, view, copy)
        return array, copy

    def reshape(self, view: View, shape: Shape) -> View:
        """A copy, if no strides give that shape."""
        reshaped = view.reshape(shape) or self.copy(view)[1].reshape(shape)
        assert reshaped
        return reshaped

    def flatten(self, view: View) -> View:
        return self.reshape(view, (math.prod(view.shape),))


def require_shape(view: View, name: str, shape: Shape) -> View:
    if view.shape != shape:
        raise ArgumentError(f"{name} has shape {view.shape}, and needs {shape}")
    return view


def unwrap(result: Array, out: object) -> Array:
    """NumPy gives a scalar for a new result without axes."""
    return (
        result[()] if out is None and type(result) is numpy.ndarray and not result.ndim else result
    )


def several(out: Sequence[Out] | None, count: int) -> Sequence[Out]:
    """`out` of a function that has `count` results. As in a ufunc, an entry may be None."""
    if out is None:
        return (None,) * count
    if not isinstance(out, tuple) or len(out) != count:
        raise ArgumentError(f"out must be a tuple of {count} entries, each an array or None")
    return out


def synchronize(array: ArrayLike, *, backend: Backend = None) -> None:
    """Waits for the current stream of the array's library, and raises any bad data that a graph
    has met since the last time. The thread and `backend` must be those of its capture."""
    Call(backend, array).run(_core.synchronize)
