"""Measures a side, and saves its results."""

import importlib.util
import re
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from results import Refusal, Results, save
from runs import Program, Report, count_instructions, gather, say, summary
from targets import needed_rows

RACE_CUPY = Path(__file__).resolve().parents[1] / "race_cupy.py"


class NothingToMeasure(Refusal):
    """The machine lacks the side, or none of the side's rows was chosen."""


@dataclass
class Plan:
    bench: Path
    library: Path | None
    instructions: Path | None
    out: Path
    runs: int
    targets: bool
    filter: str

    def choose(self, side: str, rows: list[str]) -> list[str]:
        pattern = re.sub(r"(?<=\d)\^", r"\\^", self.filter)  # as in lockstep-bench, for "2^16"
        wanted = needed_rows(side) if self.targets else set(rows)
        return [row for row in rows if row in wanted and re.search(pattern, f"{side}/{row}")]

    def benchmark(self) -> Program:
        # Preloading finds a library that was copied from its build, under whatever name.
        environment = {"LD_PRELOAD": str(self.library.resolve())} if self.library else {}
        return Program("lockstep-bench", [str(self.bench.resolve())], environment)

    def race_with_cupy(self) -> Program | None:
        if not self.library or not importlib.util.find_spec("cupy"):
            return None
        return Program("race_cupy", [sys.executable, str(RACE_CUPY), str(self.library.resolve())])


def measure(side: str, plan: Plan, kept: Results | None) -> list[str]:
    """Saves after each run, since time on a GPU may run out. Returns what failed.

    Only a failure of lockstep-bench as a whole stops it.
    """
    bench, cupy = plan.benchmark(), plan.race_with_cupy() if side == "gpu" else None
    failures: list[str] = []
    listed = bench.rows(side)
    try:
        cupy_rows = plan.choose(side, cupy.rows(side)) if cupy else []
    except Refusal as error:
        cupy_rows, failures = [], [str(error)]
    # Only lockstep-bench describes the machine, so it runs at least its first row.
    rows = plan.choose(side, listed) or (listed[:1] if cupy_rows else [])
    if not rows:
        raise NothingToMeasure(f"no {side.upper()} row is chosen")

    instructions = {}
    if side == "cpu" and plan.instructions:
        try:
            instructions = count_instructions(plan.instructions)
        except Refusal as error:
            failures.append(str(error))

    logs = plan.out / "runs"
    logs.mkdir(parents=True, exist_ok=True)
    reports: list[Report] = []
    for run in range(1, plan.runs + 1):
        say(f"{side.upper()}: run {run} of {plan.runs}, {len(rows) + len(cupy_rows)} rows")
        start = time.monotonic()
        reports.append(bench.run(side, rows, logs / f"{side}-{run}.json"))
        if side == "gpu" and not reports[0]["gpu"]:
            raise NothingToMeasure("the benchmark finds no GPU")
        if cupy and cupy_rows:
            try:
                reports.append(cupy.run(side, cupy_rows, logs / f"cupy-{run}.json"))
            except Refusal as error:
                failures.append(str(error))
        say(f"That took {time.monotonic() - start:.0f} s")

        (logs / f"{side}.md").write_text(summary(side, reports), "utf-8")
        results, needed = gather(side, reports), needed_rows(side)
        results.instructions = instructions
        results.rows = {row: ratios for row, ratios in results.rows.items() if row in needed}
        if plan.filter and kept:
            results.adopt(kept, rows + cupy_rows)
        save(results, plan.out / f"{side}.json")

    print(summary(side, reports))
    if absent := needed_rows(side) - set(results.rows):
        say(f"{len(absent)} rows of the table or the chart have no result, such as {min(absent)}")
    untimed = [row for report in reports for row in report["rows"] if "seconds" not in row]
    return failures + [f"{row['name']}: {row.get('failed') or row['skipped']}" for row in untimed]
