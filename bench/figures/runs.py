"""Runs the timing programs, and gathers their reports into results."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

from results import Ratios, Refusal, Results
from table import markdown, range_of

# What one run printed with --json.
Report = dict[str, Any]


@dataclass
class Program:
    """lockstep-bench or race_cupy.py, which take the same options and print the same JSON."""

    name: str
    command: list[str]
    environment: dict[str, str] = field(default_factory=dict)

    def output(self, *arguments: str) -> str:
        """An exit code of 1 may only mean that some row failed, which the output then says."""
        done = subprocess.run(
            [*self.command, *arguments],
            env=os.environ | self.environment,
            stdout=subprocess.PIPE,
            text=True,
            check=False,
        )
        if done.returncode not in (0, 1) or not done.stdout:
            raise Refusal(f"{self.name} ended with code {done.returncode}")
        return done.stdout

    def rows(self, side: str) -> list[str]:
        names = self.output("--list").split()
        return [name.removeprefix(f"{side}/") for name in names if name.startswith(f"{side}/")]

    def run(self, side: str, rows: Iterable[str], log: Path) -> Report:
        choices = "|".join(row.replace("^", r"\^") for row in rows)
        output = self.output("--json", "--filter", f"^{side}/({choices})$")
        log.write_text(output, "utf-8")
        try:
            report: Report = json.loads(output)
        except ValueError as error:
            raise Refusal(f"{self.name} left a broken report in {log}: {error}") from error
        return report


def count_instructions(program: Path) -> dict[str, int]:
    output = Program(program.name, [str(program.resolve())]).output()
    counts = re.findall(r"^the (\w+) context: (\d+) instructions", output, re.MULTILINE)
    if not counts:
        raise Refusal(f"{program} printed no counts")
    return {context: int(count) for context, count in counts}


def timed_rows(reports: Sequence[Report]) -> dict[str, list[Report]]:
    """Each row's timings, run by run. A row that failed even once is left out."""
    rows: dict[str, list[Report]] = {}
    for report in reports:
        for row in report["rows"]:
            rows.setdefault(row["name"].partition("/")[2], []).append(row)
    return {name: runs for name, runs in rows.items() if all("seconds" in run for run in runs)}


def ratios_of(runs: list[Report]) -> Ratios:
    return {
        peer: [float(f"{run['peer_seconds'][peer] / run['seconds']:.5g}") for run in runs]
        for peer in runs[0]["peer_seconds"]
        if all(peer in run["peer_seconds"] for run in runs)
    }


def gather(side: str, reports: Sequence[Report]) -> Results:
    """The first report is one of lockstep-bench."""
    first, gpu = reports[0], side == "gpu"
    timed = timed_rows(reports)
    rows = {name: ratios_of(runs) for name, runs in timed.items()}
    versions = {peer: version for report in reports for peer, version in report["peers"].items()}
    # These peers are plain loops, built along with lockstep: their version is the compiler's.
    compilers = [versions.get(peer) for peer in (["atomicAdd", "OpenMP"] if gpu else ["OpenMP"])]
    ran = {peer for ratios in rows.values() for peer in ratios}
    return Results(
        machine=first["gpu"] if gpu else f"{first['cpu']} ({first['isa']})",
        host=first["cpu"] if gpu else "",
        threads=first["threads"],
        compiler=" and ".join(filter(None, compilers)) or "unknown",
        versions={peer: versions[peer] for peer in sorted(ran & set(versions))},
        rows=rows,
        microseconds={
            name: round(1e6 * median(run["seconds"] for run in runs), 1)
            for name, runs in timed.items()
        },
    )


def summary(side: str, reports: Sequence[Report]) -> str:
    """A Markdown table of every row: its median run against the fastest peer, or a yardstick."""
    results, lines = gather(side, reports), []
    for name, runs in timed_rows(reports).items():
        ratios = results.rows[name]
        figure = results.figure(name) or results.figure(name, list(ratios))
        if figure:
            run = runs[ratios[figure.peer].index(figure.ratio)]
            theirs = f"{1e6 * run['peer_seconds'][figure.peer]:,.1f}"
            race = [figure.peer, theirs, f"{figure.ratio:.2f}", range_of(figure)]
        else:
            run = sorted(runs, key=lambda run: run["seconds"])[len(runs) // 2]
            race = ["none", "", "", ""]
        rate = f"{run['rate']:,.1f} {run['unit']}"
        lines.append([f"`{name}`", f"{1e6 * run['seconds']:,.1f}", rate, *race])
    header = [f"{side.upper()} row", "lockstep, µs", "Rate", "Peer", "Peer, µs", "Ratio", "Range"]
    return markdown(header, "|---|--:|--:|---|--:|--:|--:|", lines)


def say(message: str) -> None:
    print(f"==> {message}", file=sys.stderr, flush=True)
