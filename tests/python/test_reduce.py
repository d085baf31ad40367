import functools
import math
from fractions import Fraction

import lockstep as ls
import numpy as np
import pytest
from support import DTYPES, FLOATS, INTEGERS, contract_values, random_array, tree

SHAPE = (5, 1, 37, 6)
AXES = [None, 0, -1, np.int64(2), (), (0, 2), (-1, 1, 0)]


@pytest.mark.parametrize("name", ["min", "max", "any", "all", "count_nonzero"])
def test_those_without_an_order_equal_numpys(lib, rng, name):
    for dtype in DTYPES:
        a = random_array(rng, SHAPE, dtype, special=True)
        for axis in AXES:
            keepdims = bool(rng.integers(2))
            found = getattr(ls, name)(lib(a), axis, keepdims=keepdims)
            lib.check(found, getattr(np, name)(a, axis, keepdims=keepdims))


@pytest.mark.parametrize("name", ["argmin", "argmax"])
def test_places_equal_numpys(lib, rng, name):
    for dtype in DTYPES:
        a = random_array(rng, SHAPE, dtype, special=True)
        for axis in (None, 0, 2, -1):
            keepdims = bool(rng.integers(2))
            found = getattr(ls, name)(lib(a), axis, keepdims=keepdims)
            lib.check(found, getattr(np, name)(a, axis, keepdims=keepdims))


@pytest.mark.parametrize("name", ["sum", "prod"])
def test_integers_widen_and_wrap_as_in_numpy(lib, rng, name):
    for dtype in ["bool", *INTEGERS]:
        a = random_array(rng, SHAPE, dtype)
        for axis in AXES:
            lib.check(getattr(ls, name)(lib(a), axis), getattr(np, name)(a, axis))
        if dtype != "bool":
            lib.check(getattr(ls, name)(lib(a), 0, dtype), getattr(np, name)(a, 0, dtype))


def test_bitwise_operators_equal_numpys(lib, rng):
    for dtype in ["bool", *INTEGERS]:
        for op in ("and", "or", "xor"):
            for shape in ((3, 20), (0, 4)):
                a = random_array(rng, shape, dtype)
                expected = getattr(np, f"bitwise_{op}").reduce(a, 0)
                lib.check(ls.reduce(lib(a), f"bit_{op}", 0), expected)


@pytest.mark.parametrize("dtype", FLOATS)
def test_floats_follow_the_tree(lib, rng, dtype):
    a = random_array(rng, (77, 1001), dtype)
    lib.check(ls.sum(lib(a)), tree(a.ravel()))
    lib.check(ls.sum(lib(a), 0), tree(a.T))
    lib.check(ls.sum(lib(a), -1, float), tree(a.astype(float)))
    lib.check(ls.prod(lib(a[:9]), 0), tree(a[:9].T, np.multiply))


def test_the_contracts_check_values(lib):
    for dtype, bits in (("float32", 0x466E16CC), ("float64", 0x40CDC2D945D48C85)):
        total = lib.numpy(ls.sum(lib(contract_values(0, 1000003, dtype))))
        assert total.view(f"u{total.itemsize}") == bits


def test_exact_sums(lib, rng):
    a = random_array(rng, (4, 3000), "float64") * 10.0 ** rng.integers(-30, 30, 3000)
    lib.check(ls.sum(lib(a), exact=True), math.fsum(a.ravel()))
    lib.check(ls.sum(lib(a), 1, exact=True), [math.fsum(row) for row in a])


def test_partials_add_up(lib, rng):
    a = random_array(rng, (4, 300), "float32")
    words = ls.reduce(lib(a), "sum_partial", 1)
    rows = [float(sum(map(Fraction, row.tolist()))) for row in a]
    lib.check(ls.round_partial(words), rows)
    lib.check(ls.round_partial(ls.sum(words, 0)), math.fsum(a.ravel().tolist()))
    whole = ls.reduce(lib(a), "sum_partial", keepdims=True)
    assert tuple(whole.shape) == (1, 1, 72)
    exact = lib.numpy(ls.sum(lib(a), exact=True, keepdims=True))
    lib.check(ls.round_partial(whole, dtype=np.float32), exact)


def test_no_elements(lib):
    empty = lib(np.empty((0, 3), np.float32))
    lib.check(ls.sum(empty, 0), np.zeros(3, np.float32))
    lib.check(ls.max(empty, 1), np.empty(0, np.float32))
    lib.check(ls.reduce(empty, "max"), np.float32(-np.inf))
    lib.check(ls.reduce(empty, "argmin"), np.int64(-1))
    lib.check(ls.reduce(lib(np.empty((0, 2), bool)), "min", 0), [True, True])
    for function in (ls.min, ls.max, ls.argmin, ls.argmax):
        for axis in (None, 0):
            with pytest.raises(ValueError, match="needs one element"):
                function(empty, axis)


def test_out_decides_the_dtype(lib, rng):
    a = random_array(rng, (50, 7), "float32")
    out = lib(np.zeros(7))
    assert ls.sum(lib(a), 0, out=out) is out
    lib.check(out, tree(a.T.astype(float)))


def test_segments_and_parents(lib, rng):
    lengths = rng.integers(1, 40, 30) * (rng.random(30) < 0.8)
    offsets = np.concatenate([[0], lengths.cumsum()])
    parents = np.repeat(np.arange(30, dtype=np.int32), lengths)
    cases = [
        ("sum", "float32", lambda x: tree(x) if len(x) else np.float32(0)),
        ("sum", "int8", np.sum),
        ("argmax", "float64", lambda x: x.argmax() if len(x) else -1),
        ("min", "bool", np.all),
        ("max", "uint16", functools.partial(np.max, initial=0)),
    ]
    for op, dtype, reference in cases:
        a = random_array(rng, offsets[-1], dtype)
        expected = [reference(part) for part in np.split(a, offsets[1:-1])]
        lib.check(ls.reduce_segments(lib(a), lib(offsets), op), expected)
        lib.check(ls.reduce_segments(lib(a), offsets.tolist(), op), expected)
        lib.check(ls.reduce_parents(lib(a), lib(parents), 30, op), expected)
