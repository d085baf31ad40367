"""What DLPack leaves to each array library: its current stream, and making an array.

CuPy and PyTorch are never imported here. Whoever has their arrays has done that.
"""

import functools
import sys
from typing import Any

import numpy

from ._types import Array, Shape

HOST = -1  # in place of a GPU's number
_DLPACK = (1, 0)
_ON_GPU = (2, 13)  # DLPack's numbers for CUDA's device memory and managed memory


class Library:
    """Any that speaks DLPack. Its results are NumPy's, and its calls wait."""

    queues = False

    def device(self, array: Any) -> int:
        kind, number = array.__dlpack_device__()
        return int(number) if kind in _ON_GPU else HOST

    def stream(self, device: int) -> int:
        return 0

    def is_capturing(self, device: int) -> bool:
        return False

    def export(self, array: Any, stream: int | None) -> object:
        """With a stream, the array's library makes that wait for the work that it has queued."""
        order = {} if stream is None else {"stream": stream or 1}  # 1 is the legacy stream
        try:
            return array.__dlpack__(max_version=_DLPACK, **order)
        except TypeError:  # from before DLPack 1
            return array.__dlpack__(**order)

    def new(self, shape: Shape, dtype: str, device: int, zeroed: bool) -> Array:
        return (numpy.zeros if zeroed else numpy.empty)(shape, dtype)

    def will_write(self, array: Any) -> None:
        pass


class _NumPy(Library):
    def device(self, array: Any) -> int:
        return HOST

    def export(self, array: Any, stream: int | None) -> object:
        return array.__dlpack__(max_version=_DLPACK)


class _Masked(_NumPy):
    def export(self, array: Any, stream: int | None) -> object:
        raise TypeError("it is a masked array, whose mask would be ignored: pass its .filled()")


class _CuPy(Library):
    queues = True

    def __init__(self, cupy: Any) -> None:
        self.cupy = cupy

    def device(self, array: Any) -> int:
        return int(array.data.device_id)

    def stream(self, device: int) -> int:
        return int(self.cupy.cuda.get_current_stream(device).ptr)

    def is_capturing(self, device: int) -> bool:
        return bool(self.cupy.cuda.get_current_stream(device).is_capturing())

    def export(self, array: Any, stream: int | None) -> object:
        return array.__dlpack__(stream=-1 if stream is None else stream or 1)

    def new(self, shape: Shape, dtype: str, device: int, zeroed: bool) -> Array:
        make = self.cupy.zeros if zeroed else self.cupy.empty
        if device == self.cupy.cuda.runtime.getDevice():
            return make(shape, dtype)
        with self.cupy.cuda.Device(device):
            return make(shape, dtype)


class _PyTorch(Library):
    queues = True

    def __init__(self, torch: Any) -> None:
        self.torch = torch
        # It is private, but spares making a Stream, which takes as long as a launch.
        self.raw_stream = getattr(torch._C, "_cuda_getCurrentRawStream", None)

    def device(self, array: Any) -> int:
        return int(array.get_device()) if array.is_cuda else HOST

    def stream(self, device: int) -> int:
        if self.raw_stream:
            return int(self.raw_stream(device))
        return int(self.torch.cuda.current_stream(device).cuda_stream)

    def is_capturing(self, device: int) -> bool:
        return bool(self.torch.cuda.is_current_stream_capturing())

    def export(self, array: Any, stream: int | None) -> object:
        if array.requires_grad:
            raise TypeError("it requires a gradient, which lockstep lacks: pass its .detach()")
        if array.is_neg():
            raise TypeError("it is negated only by a flag: pass its .resolve_neg()")
        if stream is None:  # several times as fast as __dlpack__
            return self.torch.utils.dlpack.to_dlpack(array)
        with self.torch.cuda.device_of(array):
            return super().export(array, stream)

    def new(self, shape: Shape, dtype: str, device: int, zeroed: bool) -> Array:
        make = self.torch.zeros if zeroed else self.torch.empty
        return make(shape, dtype=getattr(self.torch, dtype), device="cpu" if device < 0 else device)

    def will_write(self, array: Any) -> None:
        """So that autograd notices if it had saved the old values."""
        if not array.is_inference():
            self.torch.autograd.graph.increment_version(array)


NUMPY = _NumPy()


@functools.cache
def _adapter(name: str) -> Library:
    """One for all of a library's classes, so that `is` tells whether two arrays share streams."""
    return (_CuPy if name == "cupy" else _PyTorch)(sys.modules[name])


def _find_library(kind: type) -> Library | None:
    if issubclass(kind, numpy.ndarray):
        masked = "numpy.ma" in sys.modules and issubclass(kind, numpy.ma.MaskedArray)
        return _Masked() if masked else NUMPY
    for name, base in (("cupy", "ndarray"), ("torch", "Tensor")):
        if issubclass(kind, getattr(sys.modules.get(name), base, ())):
            return _adapter(name)
    speaks_dlpack = hasattr(kind, "__dlpack__") and not issubclass(kind, numpy.generic)
    return Library() if speaks_dlpack else None


_found: dict[type, Library | None] = {}


def library_of(array: object) -> Library | None:
    """None for what is no array, such as a list or a number."""
    try:
        return _found[type(array)]
    except KeyError:
        return _found.setdefault(type(array), _find_library(type(array)))
