from collections.abc import Callable
from typing import NewType, TypeAlias, final

VERSION: str
SUM: int
SUM_EXACT: int
SUM_PARTIAL: int
PROD: int
MIN: int
MAX: int
ARGMIN: int
ARGMAX: int
BIT_AND: int
BIT_OR: int
BIT_XOR: int
COUNT_NONZERO: int
ANY: int
ALL: int
INCLUSIVE: int
EXCLUSIVE: int
ASCENDING: int
DESCENDING: int
PARTIAL_WORDS: int
ERROR_ARGUMENT: int
ERROR_DATA: int
ERROR_UNAVAILABLE: int
ERROR_MEMORY: int
ERROR_DEVICE: int
ERROR_COMPILE: int
ERROR_MISMATCH: int

@final
class View:
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> str: ...
    @property
    def writable(self) -> bool: ...
    @property
    def address(self) -> int: ...
    def transpose(self, axes: tuple[int, ...], /) -> View: ...
    # These two give None if no view has that shape.
    def reshape(self, shape: tuple[int, ...], /) -> View | None: ...
    def broadcast(self, shape: tuple[int, ...], /) -> View | None: ...

def view_of_capsule(capsule: object, /) -> View: ...
def last_error() -> str: ...

_Context = NewType("_Context", object)
_Kernel = NewType("_Kernel", object)

def context_create(backend: str | None, threads: int, /) -> tuple[int, _Context]: ...
def context_describe(
    context: _Context, /
) -> tuple[int, tuple[str, str, int, tuple[str, str] | None]]: ...
def device_count() -> tuple[int, int]: ...
def device_describe(device: int, /) -> tuple[int, tuple[str, tuple[int, int], int, int]]: ...
def kernel_create(params: str, map: str, /, *parts: str | None) -> tuple[int, _Kernel]: ...
def kernel_describe(
    kernel: _Kernel, index: int, /
) -> tuple[int, tuple[int, str, str, str | None, str]]: ...

# core/calls.c lists their arguments.
_Primitive: TypeAlias = Callable[..., int]
copy: _Primitive
reduce: _Primitive
reduce_axes: _Primitive
reduce_segments: _Primitive
reduce_parents: _Primitive
dot: _Primitive
round_partial: _Primitive
scan: _Primitive
scan_axis: _Primitive
scan_segments: _Primitive
nonzero: _Primitive
select: _Primitive
gather: _Primitive
bincount: _Primitive
histogram: _Primitive
histogram_edges: _Primitive
split: _Primitive
sort: _Primitive
top_k: _Primitive
matmul: _Primitive
digest: _Primitive
compare: _Primitive
checkpoint: _Primitive
kernel_run: _Primitive
synchronize: _Primitive
