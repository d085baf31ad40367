import lockstep as ls
import numpy as np
from support import DTYPES, INTEGERS, random_array

SHAPE = (6, 1, 45, 7)


def order_of(a, axis, descending):
    """Stable in both directions, with NaNs last."""
    keys = a if not descending else -a if a.dtype.kind == "f" else ~a
    return np.argsort(keys, axis, kind="stable")


def test_sort_and_argsort_equal_numpys_stable_ones(lib, rng):
    for dtype in DTYPES:
        a = random_array(rng, SHAPE, dtype, special=True)
        for axis in (None, 0, 2, -1):
            lib.check(ls.sort(lib(a), axis), np.sort(a, axis, kind="stable"))
            lib.check(ls.argsort(lib(a), axis, "stable"), order_of(a, axis, False))
            lib.check(ls.argsort(lib(a), axis, descending=True), order_of(a, axis, True))


def test_in_place_and_narrow_positions(lib, rng):
    a = random_array(rng, (300, 4), "float32")
    b, positions = lib(a), lib(np.zeros((300, 4), np.int32))
    assert ls.argsort(b, 0, out=positions) is positions
    assert ls.sort(b, 0, descending=True, out=b) is b
    lib.check(b, -np.sort(-a, 0))
    lib.check(positions, order_of(a, 0, False).astype(np.int32))


def test_sort_by_key(lib, rng):
    for dtype in DTYPES:
        keys, values = random_array(rng, SHAPE, "int8"), random_array(rng, SHAPE, dtype)
        axis, descending = int(rng.integers(4)), bool(rng.integers(2))
        order, pair = order_of(keys, axis, descending), (lib(keys), lib(values))
        found = ls.sort_by_key(*pair, axis, descending=descending, out=(None, pair[1]))
        assert found[1] is pair[1]
        lib.check(found[0], np.take_along_axis(keys, order, axis))
        lib.check(found[1], np.take_along_axis(values, order, axis))


def test_top_k(lib, rng):
    for dtype in DTYPES:
        a = random_array(rng, SHAPE, dtype, special=True)
        for axis, k in ((2, 10), (-1, 7), (0, 0), (0, 1)):
            largest = bool(rng.integers(2))
            order = np.take(order_of(a, axis, largest), np.arange(k), axis)
            best, places = ls.top_k(lib(a), k, axis, largest=largest)
            lib.check(places, order)
            lib.check(best, np.take_along_axis(a, order, axis))


def test_radix_split(lib, rng):
    for dtype in INTEGERS:
        keys, values = random_array(rng, (20, 30), dtype), random_array(rng, (20, 30), "float32")
        digits = (keys.ravel() >> 2) & 7
        order = np.argsort(digits, kind="stable")
        new_keys, positions, starts = ls.radix_split(lib(keys), 2, 3)
        lib.check(new_keys, keys.ravel()[order])
        lib.check(positions, order)
        lib.check(starts, np.searchsorted(digits[order], np.arange(9)))
        lib.check(ls.radix_split(lib(keys), 2, 3, lib(values))[1], values.ravel()[order])
