"""The library's statuses, as exceptions. Each is also the one that NumPy would raise."""

from typing import TypeVar

from . import _core

T = TypeVar("T")


class Error(Exception):
    """A failure that the library reports."""


class ArgumentError(Error, ValueError, TypeError):
    """A bad dtype, shape, range, overlap or name. Nothing was written."""


class DataError(Error, ValueError, IndexError):
    """Bad offsets, parents, indices, edges or subscripts. The outputs are undefined."""


class UnavailableError(Error, RuntimeError):
    """There is no such backend, GPU or compiler here."""


class OutOfMemoryError(Error, MemoryError):
    """Host or device memory ran out. Nothing was written."""


class DeviceError(Error, RuntimeError):
    """CUDA reported a fault. The outputs are undefined."""


class CompileError(Error, ValueError):
    """A fault in the source of a kernel."""


class MismatchError(Error, ArithmeticError):
    """Under "verify", the backends disagreed. Nothing was written."""


_ERRORS = {
    _core.ERROR_ARGUMENT: ArgumentError,
    _core.ERROR_DATA: DataError,
    _core.ERROR_UNAVAILABLE: UnavailableError,
    _core.ERROR_MEMORY: OutOfMemoryError,
    _core.ERROR_DEVICE: DeviceError,
    _core.ERROR_COMPILE: CompileError,
    _core.ERROR_MISMATCH: MismatchError,
}


def error_of(status: int) -> Error:
    return _ERRORS.get(status, Error)(_core.last_error())


def checked(answer: tuple[int, T]) -> T:
    status, result = answer
    if status:
        raise error_of(status)
    return result
