"""Where calls run."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from . import _core
from ._errors import ArgumentError, checked, error_of


class ContextInfo(NamedTuple):
    backend: str
    isa: str
    threads: int
    compared: tuple[str, str] | None


class Device(NamedTuple):
    name: str
    capability: tuple[int, int]
    multiprocessors: int
    memory: int


class Context:
    """A backend with its own scratch memory and limit on CPU threads, to pass as `backend=`.

    Python threads that share one take turns. With `threads` 0, OpenMP's setting holds.
    """

    def __init__(self, backend: str | None = None, *, threads: int = 0) -> None:
        self._handle: _core._Context | None = checked(_core.context_create(backend, threads))
        self._lock = threading.RLock()  # a signal handler may make a call too

    def _open(self) -> _core._Context:
        if self._handle is None:
            raise ArgumentError("the context is closed")
        return self._handle

    def _run(
        self, primitive: Callable[..., int], stream: int, wait: bool, arguments: tuple[object, ...]
    ) -> None:
        with self._lock:
            status = primitive(self._open(), stream, wait, *arguments)
        if status:
            raise error_of(status)

    @property
    def info(self) -> ContextInfo:
        with self._lock:
            return ContextInfo(*checked(_core.context_describe(self._open())))

    def close(self) -> None:
        """Frees the scratch memory, as the loss of the last reference does."""
        with self._lock:
            self._handle = None

    def __enter__(self) -> Context:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


Backend: TypeAlias = str | Context | None


class _OwnContexts(threading.local):
    def __init__(self) -> None:
        self.by_name: dict[str | None, Context] = {}


_own = _OwnContexts()


def context_of(backend: Backend) -> Context:
    if isinstance(backend, Context):
        return backend
    context = _own.by_name.get(backend)
    if context is None:
        context = _own.by_name[backend] = Context(backend)
    return context


def free_scratch() -> None:
    """Frees the memory that this thread's calls keep for the next ones, but for a Context's."""
    _own.by_name.clear()


def devices() -> list[Device]:
    """The GPUs that this build can use. If there are none, Context("cuda") says why."""
    _, count = _core.device_count()
    return [Device(*checked(_core.device_describe(device))) for device in range(count)]
