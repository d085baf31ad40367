"""What lockstep aims for, and which rows the chart shows.

Rows and peers have the benchmark's names. Braces in a row list alternatives, as in a shell.
"""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    """The worst of the rows, or their geometric mean, must reach a ratio to the fastest peer."""

    case: str
    rows: tuple[str, ...]
    peers: tuple[str, ...]
    ratio: float
    mean: bool = False


@dataclass(frozen=True)
class Headline:
    """A bar on each side, against the fastest peer that ran, unless a CPU yardstick is named."""

    label: str
    gpu: str
    cpu: str
    cpu_peers: tuple[str, ...] = ()

    def on(self, side: str) -> tuple[str, tuple[str, ...]]:
        """The row and its peers."""
        return (self.gpu, ()) if side == "gpu" else (self.cpu, self.cpu_peers)


def expand(pattern: str) -> tuple[str, ...]:
    braces = re.fullmatch(r"(.*?)\{(.*?)\}(.*)", pattern)
    if not braces:
        return (pattern,)
    before, choices, after = braces.groups()
    return tuple(row for choice in choices.split(",") for row in expand(before + choice + after))


def each(case: str, pattern: str, peers: tuple[str, ...], *ratios: float) -> list[Target]:
    """A target for each row, with one ratio for all or one for each."""
    rows = expand(pattern)
    ratios = ratios * len(rows) if len(ratios) == 1 else ratios
    return [Target(case, (row,), peers, ratio) for row, ratio in zip(rows, ratios, strict=True)]


def along_axes(case: str, kind: str, shapes: str) -> list[Target]:
    return [
        Target(f"{case} of {lines}", expand(f"{kind}-{lines}/f32/{shapes}"), FLAT, 0.7)
        for lines in ("rows", "columns")
    ]


def other_products(dtype: str) -> list[Target]:
    shapes = "{1024x1024x1024,4097x4095x4099,64x64x2^20,32x32x32/10000}"
    rows = expand(f"matmul/{dtype}/{shapes}")
    rows += expand(f"matmul-{{tn,nt,tt}}/{dtype}/4096x4096x4096")
    case = f"Matmul, other shapes and transposes, `{dtype.upper()}`"
    return [Target(case, rows, CUBLAS, 1.0, mean=True), Target(case, rows, CUBLAS, 0.8)]


CUB, CUBLAS, CUPY, OPENMP, VQSORT = ("CUB",), ("cuBLAS",), ("CuPy",), ("OpenMP",), ("vqsort",)
FLAT, UNIFORM, READ = ("lockstep, flat",), ("lockstep, uniform",), ("a plain read",)
CPU_SUMS = ("OpenMP", "std::execution", "Thrust")
CPU_HISTOGRAMS = ("OpenMP reduction", "Boost.Histogram")

FLOATS = "{f32/2^28,f64/2^27}"
NUMBERS = "{f32/2^28,i32/2^28,f64/2^27}"
FEW_SHAPES = "{16384x16384,2684354x100,100x2684354}"
SHAPES = FEW_SHAPES[:-1] + ",2^26x4,4x2^26,8659208x31,31x8659208,268435x1000,1000x268435}"
HALOS = "halo/f32/{16384x16384,645x645x645}"

GPU_TARGETS = [
    *each("Sum", f"sum/{NUMBERS}", CUB, 0.99),
    *each("Maximum", f"max/{NUMBERS}", CUB, 0.99),
    *each("Argmax", f"argmax/{NUMBERS}", CUB, 0.99),
    *each("Small sum", "sum/f32/{2^16,2^20}", CUB, 1.2),
    *each("Exact sum", f"exact/{FLOATS}", ("CUB gpu_to_gpu",), 1.0),
    *each("Exact sum, spread exponents", f"exact-spread/{FLOATS}", CUB, 0.3),
    *each("Scan", "scan/{f32/2^28,u32/2^28,f64/2^27}", CUB, 1.12, 1.12, 1.05),
    *each("Small scan", "scan/f32/{2^16,2^20,2^24}", CUB, 1.3, 1.3, 1.05),
    *each("Sums of segments", "sum-segments/f32/2^26/{4,64,4096,2^24}", CUB, 40, 8, 0.95, 20),
    Target(
        "Scans of segments", expand("scan-segments/f32/2^26/{4,64,4096,2^24,skewed}"), FLAT, 0.7
    ),
    *along_axes("Sums", "sum", SHAPES),
    *along_axes("Exact sums", "exact", FEW_SHAPES),
    *along_axes("Argmax", "argmax", FEW_SHAPES),
    *along_axes("Scans", "scan", SHAPES),
    Target("Reduction inside a halo", expand("{sum,exact,argmax}-" + HALOS), FLAT, 0.7),
    Target("Scan inside a halo", expand("scan-" + HALOS), FLAT, 0.7),
    *each("Select", "select/f32/2^28", CUB, 1.1),
    *each("Nonzero", "nonzero/u8/2^28", CUB, 1.1),
    *each("Histogram", "bincount/u8/2^30/256", CUB, 1.15),
    *each("Histogram", "histogram/f32/2^28/{1024,16384}", CUB, 8, 7),
    *each("Histogram", "bincount/u32/2^28/2^20", CUB, 6),
    *each("All in one bin", "bincount-onebin/{u8/2^30/256,u32/2^28/2^20}", UNIFORM, 0.5),
    *each("All in one bin", "histogram-onebin/f32/2^28/{1024,16384}", UNIFORM, 0.5),
    *each("Weighted histogram", "histogram-weighted/f64-f64/2^27/1024", ("atomicAdd",), 1.0),
    *each("Weighted histogram", "histogram-weighted/f64-f64/2^27/2^20", ("atomicAdd",), 0.33),
    *each("Split", "split/u32/2^28/{1,8}", CUB, 1.4, 1.15),
    *each("Sort", "{sort/u32/2^28,sort-pairs/u32-u32/2^28,sort/u64/2^27}", CUB, 1.05),
    *each("Top-k", "topk/f32/2^28/1024", CUB, 2),
    *each("Matmul", "matmul/{f32,f64}/{4096x4096x4096,8192x8192x8192}", CUBLAS, 0.97),
    *other_products("f32"),
    *other_products("f64"),
    *each("Your own axpy", f"axpy/{FLOATS}", CUPY, 1.0),
    *each("Your own sum of squares", f"squares/{FLOATS}", CUPY, 1.5),
]

CPU_TARGETS = [
    *each("Small sum", "sum/{f32,f64}/{2^16,2^20}", CPU_SUMS, 1.5),
    *each("Sum", "sum/{f32,f64}/2^26", CPU_SUMS, 1.0),
    *each("Exact sum", "exact/{f32,f64}/2^26", READ, 0.75),
    *each("Scan", "scan/{f32,f64}/{2^16,2^20,2^26}", OPENMP, 2.2),
    *each("Sums of segments", "sum-segments/f32/2^26/{4,64,4096}", OPENMP, 1.0, 1.2, 1.0),
    *each("Select", "select/f32/2^26", ("std::execution",), 2),
    *each("Histogram", "bincount/u8/2^26/256", ("OpenMP reduction",), 1.2),
    *each("Histogram", "histogram/f32/2^26/1024", CPU_HISTOGRAMS, 1.5),
    *each("Sort", "sort/{u32,f32,u64}/2^24", VQSORT, 1.0),
    *each("Stable sort of pairs", "sort-pairs/u32-u32/2^24", VQSORT, 1.3),
    *each("Matmul", "matmul/{f32,f64}/2048x2048x2048", ("BLIS", "OpenBLAS"), 0.98),
]

TARGETS = {"gpu": GPU_TARGETS, "cpu": CPU_TARGETS}

# A sum of 16 floats must take fewer instructions than this, on each of these contexts.
INSTRUCTION_LIMIT = 600
CONTEXTS = ("cpu", "default")

HEADLINES = [
    Headline("Sum, F32", "sum/f32/2^28", "sum/f32/2^26"),
    Headline("Exact sum, F64", "exact/f64/2^27", "exact/f64/2^26", READ),
    Headline(
        "Sums of segments of about 64", "sum-segments/f32/2^26/64", "sum-segments/f32/2^26/64"
    ),
    Headline("Scan, F32", "scan/f32/2^28", "scan/f32/2^26"),
    Headline("Select, F32", "select/f32/2^28", "select/f32/2^26"),
    Headline("Histogram, F32, 1024 bins", "histogram/f32/2^28/1024", "histogram/f32/2^26/1024"),
    Headline(
        "Weighted histogram, exact F64",
        "histogram-weighted/f64-f64/2^27/1024",
        "histogram-weighted/f64-f64/2^24/1024",
    ),
    Headline("Split, U32 by 8 bits", "split/u32/2^28/8", "split/u32/2^24/8"),
    Headline("Sort, U32", "sort/u32/2^28", "sort/u32/2^24"),
    Headline("Stable sort of U32 pairs", "sort-pairs/u32-u32/2^28", "sort-pairs/u32-u32/2^24"),
    Headline("Top 1024, F32", "topk/f32/2^28/1024", "topk/f32/2^24/1024"),
    Headline("Matmul, F32", "matmul/f32/4096x4096x4096", "matmul/f32/2048x2048x2048"),
    Headline("Matmul, F64", "matmul/f64/4096x4096x4096", "matmul/f64/2048x2048x2048"),
    Headline("Your own axpy, F32", "axpy/f32/2^28", "kernel-axpy/f32/2^26"),
    Headline("Your own sum of squares, F32", "squares/f32/2^28", "kernel-squares/f32/2^26"),
]


def needed_rows(side: str) -> set[str]:
    """The rows of the table and of the chart."""
    rows = {row for target in TARGETS[side] for row in target.rows}
    return rows | {headline.on(side)[0] for headline in HEADLINES}
