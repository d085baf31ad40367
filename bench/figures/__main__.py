"""Measures lockstep with a benchmark that is already built, and draws the chart and the table of
targets from the results. It needs only Python's standard library."""

import argparse
import re
import sys
from dataclasses import fields
from pathlib import Path

from chart import speed_chart
from measure import NothingToMeasure, Plan, measure
from results import SIDES, Refusal, load
from runs import say
from table import with_tally, with_targets

ROOT = Path(__file__).resolve().parents[2]
KEPT, CHART, PAGE = ROOT / "bench/results", ROOT / "docs/speed.svg", ROOT / "docs/performance.md"
README = ROOT / "README.md"


def stale_files() -> dict[Path, str]:
    """Those that are not what the kept results give, and what they should hold."""
    sides = load(KEPT)
    files = {
        CHART: speed_chart(sides),
        PAGE: with_targets(PAGE.read_text("utf-8"), sides),
        README: with_tally(README.read_text("utf-8"), sides),
    }
    return {
        path: content
        for path, content in files.items()
        if not path.exists() or path.read_text("utf-8") != content
    }


def draw() -> None:
    for path, content in stale_files().items():
        path.write_text(content, "utf-8")
        say(f"Wrote {path.relative_to(ROOT)}")


def check() -> None:
    if stale := " and ".join(str(path.relative_to(ROOT)) for path in stale_files()):
        raise Refusal(f"bench/results does not give {stale}: run python3 bench/figures draw")


def measure_sides(options: argparse.Namespace) -> None:
    plan = Plan(**{part.name: getattr(options, part.name) for part in fields(Plan)})
    kept = load(KEPT) if plan.filter else {}
    failures, measured = [], False
    for side in [options.side] if options.side else SIDES:
        try:
            failures += measure(side, plan, kept.get(side))
            measured = True
        except NothingToMeasure as reason:
            say(f"Leaving the {side.upper()}'s results alone: {reason}")
    if not measured:
        raise Refusal("nothing was measured")
    if plan.out.resolve() == KEPT:
        draw()
    if failures:
        raise Refusal("\n".join(["some of the benchmark failed:", *dict.fromkeys(failures)]))


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 bench/figures", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("draw", help="write the chart, the table and its tally from bench/results")
    commands.add_parser("check", help="fail if draw would change a file")
    add = commands.add_parser("measure", help="replace results, then draw").add_argument
    add("--bench", type=Path, required=True, metavar="PATH", help="lockstep-bench")
    add("--library", type=Path, metavar="PATH", help="liblockstep.so; the race with CuPy needs it")
    add("--instructions", type=Path, metavar="PATH", help="scripts/instructions, which builds")
    add("--out", type=Path, default=KEPT, metavar="FOLDER", help="save there, and draw nothing")
    add("--side", choices=SIDES, help="only this side, not all that the machine has")
    add("--targets", action="store_true", help="only the rows of the table and the chart")
    add("--filter", default="", metavar="REGEX", help="only these rows; keep the others' results")
    add("--runs", type=int, default=1, metavar="N", help="give the median and range of N runs")
    options = parser.parse_args()
    if options.command == "measure":
        if options.runs < 1:
            parser.error(f"--runs is {options.runs}, and must be at least 1")
        for path in (options.bench, options.library, options.instructions):
            if path and not path.is_file():
                parser.error(f"there is no file {path}")
    return options


def main() -> None:
    options = parse()
    try:
        if options.command == "measure":
            measure_sides(options)
        elif options.command == "draw":
            draw()
        else:
            check()
    except (Refusal, OSError) as error:
        sys.exit(f"error: {error}")
    except re.error as error:
        sys.exit(f"error: --filter is no regular expression: {error}")


if __name__ == "__main__":
    main()
