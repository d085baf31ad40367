"""The names that the annotations use."""

from typing import Any, Literal, Protocol, TypeAlias

import numpy.typing


class SupportsDLPack(Protocol):
    def __dlpack__(self) -> Any: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...


ArrayLike: TypeAlias = SupportsDLPack | numpy.typing.ArrayLike
Writable: TypeAlias = SupportsDLPack | numpy.typing.NDArray[Any]
Out: TypeAlias = Writable | None
Array: TypeAlias = Any  # of the library that the inputs come from
DType: TypeAlias = Any  # NumPy's or PyTorch's, or what NumPy makes one of
Shape: TypeAlias = tuple[int, ...]
Axes: TypeAlias = int | tuple[int, ...] | None

ScanOperator: TypeAlias = Literal["sum", "prod", "min", "max", "bit_and", "bit_or", "bit_xor"]
Operator: TypeAlias = (
    ScanOperator
    | Literal["sum_exact", "sum_partial", "argmin", "argmax", "count_nonzero", "any", "all"]
)
