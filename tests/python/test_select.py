import lockstep as ls
import numpy as np
from support import DTYPES, random_array


def test_flatnonzero_and_extract_equal_numpys(lib, rng):
    for dtype in DTYPES:
        for shape in ((30, 41), (0, 2), ()):
            a = random_array(rng, shape, dtype, special=True)
            mask = random_array(rng, shape, str(rng.choice(DTYPES)), special=True)
            lib.check(ls.flatnonzero(lib(a)), np.flatnonzero(a))
            lib.check(ls.extract(lib(mask), lib(a)), np.extract(mask, a))


def test_narrow_positions(lib):
    out = lib(np.zeros(2, np.int32))
    assert ls.flatnonzero(lib([0, 5, 0, 1]), out=out) is out
    lib.check(out, np.array([1, 3], np.int32))


def test_take_equals_numpys(lib, rng):
    for dtype in DTYPES:
        a = random_array(rng, (5, 6, 7), dtype, special=True)
        for axis in (None, 0, 1, -1):
            for shape in ((), (0,), (9,), (2, 3)):
                indices = rng.integers(0, 5, shape, rng.choice([np.int32, np.int64]))
                lib.check(ls.take(lib(a), lib(indices), axis), np.take(a, indices, axis))


def test_take_with_lists_and_out(lib, rng):
    a = random_array(rng, (5, 6), "float32")
    for indices in ([], 3, [[4, 0]]):
        lib.check(ls.take(lib(a), indices, 1), np.take(a, indices, 1))
    b = lib(a)
    ls.take(b, [4, 3, 2, 1, 0], 0, b)
    lib.check(b, a[::-1])


def test_copyto(lib, rng):
    a = random_array(rng, (5, 6), "int16")
    there, back = lib(np.zeros((3, 5, 6), np.int16)), np.zeros((3, 5, 6), np.int16)
    ls.copyto(there, a)
    ls.copyto(back, there)
    np.testing.assert_array_equal(back, np.broadcast_to(a, back.shape))
