"""A refusal names its cause, and writes nothing."""

import lockstep as ls
import numpy as np
import pytest

REFUSALS = {
    r"out has shape \(2, 3\), and needs \(3,\)": lambda a, i: ls.sum(a, 0, out=a),
    "out has dtype int64, and needs float64": lambda a, i: ls.sum(a, 0, float, i),
    "cannot make from the F64": lambda a, i: ls.sum(a, 0, out=i),
    "cannot make from the F64 of": lambda a, i: ls.sum(a, dtype="float32"),
    "dtype is bool, which sum cannot make": lambda a, i: ls.sum(i, dtype=bool),
    "out has dtype bool": lambda a, i: ls.sum(a > 1, 0, out=i > 1),
    "out is a list": lambda a, i: ls.sum(a, 0, out=[0, 0, 0]),
    "out is read-only": lambda a, i: ls.sum(a, 0, out=np.broadcast_to(0.0, 3)),
    "op is 'mean', which is none of sum, ": lambda a, i: ls.reduce(a, "mean"),
    "takes integers": lambda a, i: ls.reduce(a, "bit_or"),
    "has no scan": lambda a, i: ls.scan(a, "argmax"),
    "total needs": lambda a, i: ls.scan(a, total=True),
    "no bool": lambda a, i: ls.scan(a > 1, "min", exclusive=True),
    "count is -1": lambda a, i: ls.reduce_parents(i, i, -1),
    "offsets has 0 elements": lambda a, i: ls.reduce_segments(a, []),
    "32- or 64-bit integer": lambda a, i: ls.take(a, a),
    "mask has 3 elements": lambda a, i: ls.extract(i, a),
    "src has dtype int64, and dst float64": lambda a, i: ls.copyto(a, i),
    "does not broadcast": lambda a, i: ls.copyto(a[0], a),
    "negative element -1": lambda a, i: ls.bincount(i - 1),
    "needs integers": lambda a, i: ls.bincount(a),
    "minlength is -1": lambda a, i: ls.bincount(i, minlength=-1),
    "there are 3 bins, and minlength is 4": lambda a, i: ls.bincount(i, minlength=4, out=i),
    r"weights has shape \(3, 2\)": lambda a, i: ls.histogram(a, weights=a.T),
    "bins is 'auto'": lambda a, i: ls.histogram(a, "auto"),
    "two or more edges": lambda a, i: ls.histogram(a, [1]),
    "k is 4, outside 0 to the 3": lambda a, i: ls.top_k(a, 4),
    "bits is 40": lambda a, i: ls.radix_split(i, 0, 40),
    r"values has shape \(3,\)": lambda a, i: ls.sort_by_key(a, i, out=(a, i)),
    "overlaps": lambda a, i: ls.sort_by_key(i, i, out=(i, i)),
    "cannot be multiplied": lambda a, i: ls.matmul(a, a),
    "no out for it to scale": lambda a, i: ls.matmul(a, a.T, beta=1),
    "I64": lambda a, i: ls.matmul(i, i),
    "overlaps a": lambda a, i: ls.matmul(a[:, :2], a[:, :2], a[:, 1:]),
    "dot takes 1 or 2": lambda a, i: ls.dot(a[None], i),
    "pass dtype=int": lambda a, i: ls.vdot(a > 1, a > 1),
    'backend is "gpu"': lambda a, i: ls.sum(a, backend="gpu"),
}


@pytest.mark.parametrize("words", REFUSALS)
def test_arguments(lib, words):
    values = np.arange(6.0).reshape(2, 3)
    a, i = lib.dense(values), lib.dense([2, 0, 1])
    with pytest.raises(ls.ArgumentError, match=words):
        REFUSALS[words](a, i)
    lib.check(a, values)
    lib.check(i, [2, 0, 1])


def test_axes_raise_as_in_numpy(lib):
    a = lib(np.ones((2, 3)))
    for function in (ls.sum, ls.cumsum, ls.sort, lambda a, axis: ls.take(a, 0, axis)):
        for axis in (2, -3):
            with pytest.raises(np.exceptions.AxisError):
                function(a, axis)
    with pytest.raises(ValueError, match="repeated axis"):
        ls.sum(a, (0, -2))


def test_bad_data_raises_at_once(lib):
    a = lib(np.ones(4))
    for words, call in {
        r"indices\[1\] is -1": lambda: ls.take(a, [0, -1]),
        r"offsets\[1\] is 5": lambda: ls.reduce_segments(a, [0, 5]),
        r"offsets\[2\] is 1": lambda: ls.scan_segments(a, [0, 2, 1]),
        r"parents\[3\] is 2": lambda: ls.reduce_parents(a, [0, 0, 1, 2], 2),
        r"edges\[2\] is 1": lambda: ls.histogram(a, [0, 1, 1]),
    }.items():
        with pytest.raises(ls.DataError, match=words):
            call()
    with pytest.raises(ValueError, match="not finite"):
        ls.histogram(lib([0, np.nan]))
    lib.check(ls.sum(a), 4.0)


def test_too_little_memory():
    with pytest.raises(ls.OutOfMemoryError):
        ls.digest(np.broadcast_to(1.0, 2**56), backend="cpu")


def test_verify_reports_a_difference():
    counter = ls.Kernel("out int y", "static int calls; y = calls++;")
    y = np.zeros((), np.int32)
    with ls.Context("verify") as both:
        counter(backend=both.info.compared[1])
        with pytest.raises(ls.MismatchError, match="y differs"):
            counter(out=y, backend=both)
