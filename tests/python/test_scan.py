import lockstep as ls
import numpy as np
import pytest
from support import DTYPES, FLOATS, INTEGERS, contract_values, random_array, tree

SHAPE = (4, 1, 35, 6)
AXES = [None, 0, 2, -1]


def prefixes(a):
    return np.stack([tree(a[..., : i + 1]) for i in range(a.shape[-1])], -1)


@pytest.mark.parametrize("name", ["cumsum", "cumprod"])
def test_integers_equal_numpys(lib, rng, name):
    for dtype in ["bool", *INTEGERS]:
        a = random_array(rng, SHAPE, dtype)
        for axis in AXES:
            lib.check(getattr(ls, name)(lib(a), axis), getattr(np, name)(a, axis))


def test_other_operators_equal_numpys(lib, rng):
    ufuncs = {
        "min": np.minimum,
        "max": np.maximum,
        "bit_and": np.bitwise_and,
        "bit_or": np.bitwise_or,
        "bit_xor": np.bitwise_xor,
    }
    for op, ufunc in ufuncs.items():
        for dtype in ["bool", *INTEGERS] if "bit" in op else DTYPES:
            a = random_array(rng, SHAPE, dtype, special=True)
            lib.check(ls.scan(lib(a), op, 2), ufunc.accumulate(a, 2))


@pytest.mark.parametrize("dtype", FLOATS)
def test_floats_follow_the_tree(lib, rng, dtype):
    a = random_array(rng, (9, 41), dtype)
    lib.check(ls.cumsum(lib(a)), prefixes(a.ravel()))
    lib.check(ls.cumsum(lib(a), 0), prefixes(a.T).T)
    lib.check(ls.cumsum(lib(a), 1, np.float64), prefixes(a.astype(float)))
    in_place = lib(a)
    assert ls.cumsum(in_place, 1, out=in_place) is in_place
    lib.check(in_place, prefixes(a))


def test_the_contracts_check_values(lib):
    x = lib(contract_values(0, 1000003, "float32"))
    assert ls.digest(x) == 0x74352DCEAD438185
    assert ls.digest(ls.cumsum(x)) == 0xD55F73A863DDCD78


def test_exclusive(lib):
    counts = lib(np.array([[3, 0], [2, 4]], np.int32))
    lib.check(ls.scan(counts, exclusive=True), [0, 3, 3, 5])
    lib.check(ls.scan(counts, exclusive=True, total=True), [0, 3, 3, 5, 9])
    lib.check(ls.scan(counts, axis=0, exclusive=True), [[0, 0], [3, 0]])
    lib.check(ls.scan(lib(np.empty(0, int)), exclusive=True, total=True), [0])


def test_segments(lib, rng):
    a = random_array(rng, 100, "float32")
    offsets = [5, 5, 40, 41, 90]
    expected = np.zeros_like(a)
    for begin, end in ((5, 40), (40, 41), (41, 90)):
        expected[begin:end] = prefixes(a[begin:end])
    lib.check(ls.scan_segments(lib(a), offsets), expected)
    out = lib(np.full(100, 7, np.int64))
    ls.scan_segments(lib(np.ones(100, np.uint8)), [1, 3, 6], exclusive=True, out=out)
    lib.check(out, [7, 0, 1, 0, 1, 2] + [7] * 94)
