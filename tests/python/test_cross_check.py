import os
import subprocess
import sys

import lockstep as ls
import numpy as np
from support import random_array


def test_the_digests_of_the_parts_add_up(lib, rng):
    a, ids = random_array(rng, 1000, "float32"), rng.permutation(1000)
    parts = [ls.digest(lib(a[part]), lib(part)) for part in np.split(ids, [300])]
    assert sum(parts) % 2**64 == ls.digest(lib(a)) != ls.digest(lib(a[::-1]))


def test_compare(lib):
    a = np.array([[1, np.nan], [2, 3]], np.float32)
    b = a.copy()
    assert ls.compare(lib(a), b) == (0, -1, 0, 0)
    b[1] = np.nextafter(a[1], 9)
    assert ls.compare(lib(a), lib(b)) == ls.Difference(2, 2, 1, 2.0**-22)


def test_a_trace_has_calls_and_checkpoints(tmp_path):
    code = "import lockstep as ls; ls.checkpoint('half way', ls.cumsum([1.0, 2.0]))"
    trace = tmp_path / "trace"
    subprocess.run(
        [sys.executable, "-c", code], env=os.environ | {"LOCKSTEP_TRACE": trace}, check=True
    )
    assert "call 1 lks_scan " in trace.read_text()
    assert f".label=half%20way @in=F64[2]:{ls.digest([1.0, 3.0]):016x}" in trace.read_text()
