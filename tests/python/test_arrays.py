"""What is taken as an array, and how."""

import ctypes
import gc
import sys
import tracemalloc

import lockstep as ls
import numpy as np
import pytest
from lockstep._call import Call
from support import assert_bits, random_array


def test_no_array_is_copied(lib, rng):
    for _ in range(20):
        a = lib(random_array(rng, (3, 4, 5), "float32"))
        assert Call(None, a).read(a, "a").address == lib.address(a)
        assert Call(None, a).write(a).address == lib.address(a)


def test_nothing_is_kept():
    a, out = np.ones((300, 300)), np.empty(300)
    counts = sys.getrefcount(a), sys.getrefcount(out)

    def work():
        ls.sum(a, 0, out=out)
        ls.sort(a[:3].T, 0)
        with pytest.raises(ValueError):
            ls.sum(a, out=out)
        ls.Kernel("T x, out T y", "y = x;")
        assert ls.Context("cpu").info.backend == "cpu"

    work()
    tracemalloc.start()
    for _ in range(1000):
        work()
    gc.collect()
    grown, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert counts == (sys.getrefcount(a), sys.getrefcount(out))
    assert grown < 16 * 1000  # less than one object a round


def test_numpys_habits():
    assert type(ls.sum([1, 2])) is np.int64
    assert type(ls.max(np.float32(2))) is np.float32
    assert type(ls.any([[0, 1]])) is np.bool
    out = np.zeros(())
    assert ls.sum((0.5, 1), out=out) is out and out == 1.5
    assert ls.sum(np.broadcast_to(2, (3, 4))) == 24  # read-only, with strides of 0
    assert ls.sum(np.rec.fromarrays([[1, 2], [3, 4]])["f1"]) == 7


class Foreign:
    """An array of some other library, from before DLPack 1."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def test_any_dlpack_gives_numpys_arrays(lib):
    a = lib([3, 1, 2])
    found = ls.sort(Foreign(a))
    assert type(found) is np.ndarray
    assert_bits(found, [1, 2, 3])
    ls.sort(found, descending=True, out=Foreign(a))
    lib.check(a, [3, 2, 1])


def test_libraries_mix(lib):
    lib.check(ls.take(lib([5.0, 6.0]), np.array([1, 0])), [6.0, 5.0])
    out = np.zeros(2)
    assert_bits(ls.cumsum(lib([5.0, 6.0]), out=out), [5.0, 11.0])


class Altered(Foreign):
    """Its capsule has one 32-bit field changed."""

    def __init__(self, offset, value):
        self.array, self.offset, self.value = np.ones(2), offset, value

    def __dlpack__(self, **options):
        capsule = self.array.__dlpack__(**options)
        prototype = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        address = prototype(("PyCapsule_GetPointer", ctypes.pythonapi))(
            capsule, b"dltensor_versioned"
        )
        ctypes.c_int32.from_address(address + self.offset).value = self.value
        return capsule


@pytest.mark.parametrize(
    ("array", "words"),
    [
        (np.ones(2, np.float16), "dtype float16"),
        (np.ones(2, complex), "dtype complex128"),
        (np.ones(2, ">f4"), "byte order"),
        (np.array(["text"]), "a cannot be used"),
        (None, "a cannot be used"),
        (np.ones((1,) * 9), "9 axes"),
        (np.zeros(17, np.uint8)[1:].view(float), "not aligned"),
        (np.zeros(2, "u1, f8")["f1"], "multiple of itemsize"),
        (np.ma.array([1, 2], mask=[0, 1]), "masked"),
        (Altered(0, 2), "DLPack version 2"),
        (Altered(40, 10), "device type 10"),
    ],
)
def test_what_is_refused(array, words):
    with pytest.raises(ls.ArgumentError, match=words):
        ls.sum(array)


def test_tensors_with_more_than_their_elements(torch):
    with pytest.raises(TypeError, match="detach"):
        ls.sum(torch.ones(2, requires_grad=True))
    with pytest.raises(TypeError, match="resolve_neg"):
        ls.sum(torch.tensor([1j]).conj().imag)
    with pytest.raises(TypeError, match="bfloat16"):
        ls.sum(torch.ones(2, dtype=torch.bfloat16))
    for odd in (torch.ones(2).to_sparse(), torch.ones(2, device="meta")):
        with pytest.raises(TypeError, match="a cannot be used"):
            ls.sum(odd)
    assert ls.sum(torch.ones(2), dtype=torch.float64).dtype == torch.float64


def test_autograd_notices_a_write(torch):
    weight, x = torch.ones(2, requires_grad=True), torch.ones(2)
    loss = (weight * x).sum()
    ls.cumsum(x, out=x)
    with pytest.raises(RuntimeError, match="inplace"):
        loss.backward()
    with torch.inference_mode():
        y = torch.ones(2)
    assert ls.cumsum(y, out=y).tolist() == [1, 2]
