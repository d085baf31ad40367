"""Users' kernels."""

import functools
from typing import Any, NamedTuple

import numpy

from . import _core
from ._call import Call, several, unwrap
from ._context import Backend
from ._core import View
from ._errors import ArgumentError, checked
from ._operators import reduced, words_of
from ._types import Array, ArrayLike, Axes, Out, Shape

_NUMBERS = (bool, int, float)


class _Parameter(NamedTuple):
    place: int
    name: str
    role: str
    dtype: str | None
    placeholder: str


def _number(parameter: _Parameter, value: Any, dtype: str) -> Array:
    if (type(value) is float and dtype[0] != "f") or (type(value) is int and dtype == "bool"):
        raise ArgumentError(f"{parameter.name} is {value}, and needs to be of dtype {dtype}")
    return numpy.array(value, dtype)


def _common_shape(views: dict[str, View]) -> Shape:
    shapes = {view.shape for view in views.values()} - {()}
    try:
        return numpy.broadcast_shapes(*shapes) if len(shapes) != 1 else shapes.pop()
    except ValueError:
        listed = ", ".join(f"{name} {view.shape}" for name, view in views.items())
        raise ArgumentError(f"these shapes do not broadcast: {listed}") from None


class Kernel:
    """A few lines of C that run for each element, with the same bits on every backend.

    >>> norm = Kernel("T x, sum T total", "total = x * x;", post="total = sqrt(total);")
    >>> norm(numpy.array([[3.0, 4.0], [5.0, 12.0]]), axis=1)
    array([ 5., 13.])
    """

    def __init__(
        self,
        params: str,
        map: str,
        *,
        preamble: str | None = None,
        reduce: str | None = None,
        identity: str | None = None,
        post: str | None = None,
    ) -> None:
        parts = {"preamble": preamble, "reduce": reduce, "identity": identity, "post": post}
        self._remake = functools.partial(Kernel, params, map, **parts)
        self._handle = checked(_core.kernel_create(params, map, *parts.values()))
        self._count = checked(_core.kernel_describe(self._handle, 0))[0]
        every = [
            _Parameter(place, *checked(_core.kernel_describe(self._handle, place))[1:])
            for place in range(self._count)
        ]
        self._inputs = [p for p in every if p.role in ("", "inout", "raw")]
        self._outputs = [p for p in every if p not in self._inputs]
        self._shaping = [p for p in every if p.role in ("", "inout", "out")]
        self._reduces = any(p.role != "out" for p in self._outputs)
        self._has_raw = any(p.role == "raw" for p in every)

    def __reduce__(self) -> tuple[Any, tuple[()]]:
        return self._remake, ()

    def __call__(
        self,
        *inputs: ArrayLike,
        axis: Axes = None,
        keepdims: bool = False,
        out: Out | tuple[Out, ...] = None,
        backend: Backend = None,
    ) -> Array:
        """Takes the plain, `inout` and `raw` arguments in order, and returns the others.

        That is one array, a tuple of several, or None. A Python number takes the type of its
        parameter. Reductions run over `axis` of the broadcast shape.
        """
        if len(inputs) != len(self._inputs):
            names = ", ".join(p.name for p in self._inputs)
            raise ArgumentError(f"the kernel takes ({names}), and got {len(inputs)} arguments")
        if axis is not None and not self._reduces:
            raise ArgumentError(f"axis is {axis}, and the kernel has no reduced output")
        outs = several(out if out is None or isinstance(out, tuple) else (out,), len(self._outputs))
        call = Call(backend, *inputs, *outs)
        views, dtypes = self._bind(call, inputs, outs)

        whole = _common_shape({p.name: view for p in self._shaping if (view := views[p.place])})
        axes, kept = reduced(whole, axis, keepdims) if self._reduces else (0, ())
        results = []
        for p, given in zip(self._outputs, outs, strict=True):
            dtype = p.dtype or dtypes.get(p.placeholder)
            if dtype is None:
                raise ArgumentError(f"no input has the type {p.placeholder} of {p.name}: pass out")
            shape = whole if p.role == "out" else kept + words_of(p.role)
            result, views[p.place] = call.output(given, shape, dtype, name=p.name)
            results.append(result)

        run = call.run_and_check if self._has_raw else call.run
        run(_core.kernel_run, self._handle, axes, views)
        results = list(map(unwrap, results, outs))
        return tuple(results) if len(results) > 1 else results[0] if results else None

    def _bind(
        self, call: Call, inputs: tuple[Any, ...], outs: Any
    ) -> tuple[list[View | None], dict[str, str]]:
        """The views of what was passed, and the dtype that each placeholder stands for."""
        views: list[View | None] = [None] * self._count
        dtypes: dict[str, str] = {}
        numbers = []
        for p, value in zip(self._inputs + self._outputs, (*inputs, *outs), strict=True):
            if p.role == "" and type(value) in _NUMBERS:
                numbers.append((p, value))
                continue
            if p.role == "" and isinstance(value, numpy.generic):  # it travels by value
                view = call.read_on_host(numpy.asarray(value), p.name)
            elif p.role in ("", "raw"):
                view = call.read(value, p.name)
            elif value is not None or p.role == "inout":
                view = call.write(value, p.name)
            else:
                continue
            views[p.place] = view
            if p.placeholder:  # C's code could put any byte in a bool that it takes for a uint8
                dtypes.setdefault(p.placeholder, view.dtype.replace("bool", "uint8"))
            if view.dtype == "bool" and p.role == "inout" and p.dtype != "bool":
                raise ArgumentError(f"{p.name} has dtype bool, so params must call it a bool")

        for p, value in numbers:
            if p.placeholder and p.placeholder not in dtypes:
                floats = any(type(v) is float for q, v in numbers if q.placeholder == p.placeholder)
                dtypes[p.placeholder] = "float64" if floats else "int64"
            number = _number(p, value, p.dtype or dtypes[p.placeholder])
            views[p.place] = call.read_on_host(number, p.name)
        return views, dtypes
