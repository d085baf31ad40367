import math
import pickle

import lockstep as ls
import numpy as np
import pytest
from support import random_array, tree

AXPY = ls.Kernel("T a, T x, T y, out T z", "z = a * x + y;")
NORM = ls.Kernel(
    "T x, sum T total, argmax T peak", "total = peak = x * x;", post="total = sqrt(total);"
)


def test_elementwise_equals_numpy(lib, rng):
    x, y = random_array(rng, (30, 1), "float32"), random_array(rng, (2, 1, 40), "float32")
    for a in (0.7, 3, np.float32(0.7), lib(np.float32(0.7))):
        expected = np.float32(3 if type(a) is int else 0.7) * x + y
        lib.check(AXPY(a, lib(x), lib(y)), expected)
    out = lib(np.zeros((3, 2, 30, 40), np.float32))
    assert AXPY(0.7, lib(x), lib(y), out=out) is out
    lib.check(out, np.broadcast_to(expected, (3, 2, 30, 40)))


def test_numbers_alone():
    assert AXPY(2, 3, 1) == 7 and type(AXPY(2, 3, 1)) is np.int64
    assert AXPY(2, 0.25, True) == 1.5


def test_reductions(lib, rng):
    x = random_array(rng, (13, 50), "float64")
    for axis, lines in ((None, x.ravel()), (1, x), (0, x.T)):
        total, peak = NORM(lib(x), axis=axis)
        lib.check(total, np.sqrt(tree(lines * lines)))
        lib.check(peak, abs(lines).argmax(-1))
    assert [tuple(r.shape) for r in NORM(lib(x), axis=-1, keepdims=True)] == [(13, 1)] * 2


def test_inout_bools_and_partials(lib, rng):
    kernel = ls.Kernel(
        "inout T x, T limit, out bool clipped, any bool some, sum_partial T words",
        "some = clipped = x > limit; x = fmin(x, limit); words = x;",
    )
    a = random_array(rng, 200, "float64")
    x = lib(a)
    clipped, some, words = kernel(x, 1.5)
    lib.check(x, np.minimum(a, 1.5))
    lib.check(clipped, a > 1.5)
    lib.check(some, True)
    lib.check(ls.round_partial(words), math.fsum(np.minimum(a, 1.5)))


def test_no_results_and_no_inputs(lib):
    x = lib([1, 2])
    assert ls.Kernel("inout int64_t x", "x *= 2;")(x) is None
    lib.check(x, [2, 4])
    lib.check(ls.Kernel("out T i", "i = lks_index(0);")(out=x), [0, 1])


def test_an_operator_of_ones_own(lib, rng):
    kernel = ls.Kernel(
        "T x, acc T lo, acc T hi, result T span",
        "lo = hi = x;",
        preamble="T wider(T a, T b) { return a > b ? a : b; }",
        reduce="lo = min(left.lo, right.lo); hi = wider(left.hi, right.hi);",
        identity="lo = hi = 0;",
        post="span = hi - lo;",
    )
    a = random_array(rng, (9, 70), "float32")
    lib.check(kernel(lib(a), axis=1), np.ptp(a, 1))
    lib.check(kernel(lib(a[:0])), np.float32(0))


def test_tables(lib):
    look_up = ls.Kernel("raw T table, int64_t i, out T y", "y = table[i];")
    table = lib([0.5, 1.5, 2.5])
    lib.check(look_up(table, [2, 0]), [2.5, 0.5])
    with pytest.raises(IndexError, match=r"table\[3\] is outside"):
        look_up(table, [3])


def test_it_can_be_pickled():
    assert pickle.loads(pickle.dumps(NORM))([3.0, -4.0]) == (5, 1)


def test_refusals():
    x, bools = np.zeros(3, np.int8), np.zeros(3, bool)
    double = ls.Kernel("inout T x", "x *= 2;")
    for words, call in {
        r"takes \(a, x, y\), and got 2": lambda: AXPY(1, x),
        "a is 0.5, and needs to be of dtype int8": lambda: AXPY(0.5, x, x),
        "y has type I64, and needs I8": lambda: AXPY(1, x, np.zeros(3, int)),
        r"x \(3,\), y \(2,\)": lambda: AXPY(1, x, x[:2]),
        r"z has shape \(1,\), and needs \(3,\)": lambda: AXPY(1, x, x, out=x[:1]),
        "no reduced output": lambda: AXPY(1, x, x, axis=0),
        "tuple of 2 entries": lambda: NORM(x, out=x),
        "no input has the type U of y": lambda: ls.Kernel("T x, out U y", "y = x;")(x),
        "x is a list, and must be an array": lambda: double([1]),
        "params must call it a bool": lambda: double(bools),
        "z has dtype bool, and needs uint8": lambda: AXPY(bools, bools, bools, out=bools),
    }.items():
        with pytest.raises(ls.ArgumentError, match=words):
            call()
    with pytest.raises(OverflowError):
        AXPY(300, x, x)
    with pytest.raises(ls.CompileError, match="tanh"):
        ls.Kernel("T x, out T y", "y = tanh(x);")
    with pytest.raises(ls.CompileError, match="nowhere"):
        ls.Kernel("T x, out T y", "y = nowhere;")(x)
