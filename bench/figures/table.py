"""Judges results by the targets, and writes the verdicts in Markdown."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import geometric_mean
from typing import NamedTuple

from results import SIDES, Figure, Refusal, Results
from targets import CONTEXTS, INSTRUCTION_LIMIT, TARGETS, Target

BEGIN = "<!-- From here to the end of the targets, scripts/figures writes this page. -->\n"
END = "<!-- The end of the targets. -->\n"
TALLY = "lockstep meets {} of its {} targets on the GPU, and {} of {} on the CPU."
MET, MISSED, ABSENT = "met", "**missed**", "not measured"


class Line(NamedTuple):
    case: str
    row: str
    peer: str
    target: str
    measured: str = ""
    range: str = ""
    verdict: str = ABSENT
    microseconds: str = ""


def markdown(header: Sequence[str], rule: str, lines: Iterable[Sequence[str]]) -> str:
    first, *rest = ("|" + "".join(f" {c} |" if c else " |" for c in s) for s in (header, *lines))
    return "\n".join([first, rule, *rest]) + "\n"


def spell(ratio: float, target: float) -> str:
    """With more than two decimals where rounding would make a miss look met."""
    decimals = 2
    while ratio < target <= round(ratio, decimals):
        decimals += 1
    return f"{ratio:.{decimals}f}"


def range_of(figure: Figure) -> str:
    return f"{figure.lowest:.2f}-{figure.highest:.2f}" if figure.runs > 1 else ""


def judge(target: Target, results: Results | None) -> Line:
    """A target counts as measured only if all its rows were, each with all its peers."""
    count = len(target.rows)
    rule = "geometric mean" if target.mean else "worst"
    line = Line(
        case=target.case + (f": the {rule} of {count}" if count > 1 else ""),
        row=f"`{target.rows[0]}`" + (" and others" if count > 1 else ""),
        peer=" or ".join(target.peers),
        target=f"{target.ratio:.2f}",
    )
    figures = [f for row in target.rows if results and (f := results.figure(row, target.peers))]
    if len(figures) < count:
        return line
    if target.mean:
        ratio = round(geometric_mean(figure.ratio for figure in figures), 6)
    else:
        worst = min(figures, key=lambda figure: figure.ratio)
        ratio = worst.ratio
        peer = worst.peer + (f", the fastest of {len(target.peers)}" if target.peers[1:] else "")
        line = line._replace(row=f"`{worst.row}`", peer=peer, range=range_of(worst))
        if results and (time := results.microseconds.get(worst.row)):
            line = line._replace(microseconds=f"{time:,.{1 if time < 100 else 0}f}")
    verdict = MET if ratio >= target.ratio else MISSED
    return line._replace(measured=spell(ratio, target.ratio), verdict=verdict)


def judge_instructions(context: str, results: Results | None) -> Line:
    case = f"Instructions in a sum of 16, on the {context} context"
    line = Line(case, "`scripts/instructions`", "", f"under {INSTRUCTION_LIMIT}")
    if not results or context not in results.instructions:
        return line
    count = results.instructions[context]
    return line._replace(measured=str(count), verdict=MET if count < INSTRUCTION_LIMIT else MISSED)


def describe(side: str, results: Results | None) -> list[str]:
    if not results:
        return [side.upper(), ABSENT, "", "", "", ""]
    versions = results.peers_by_version([peer for row in results.rows.values() for peer in row])
    runs = sorted({len(ratios) for row in results.rows.values() for ratios in row.values()})
    return [
        side.upper(),
        results.machine + (f", hosted by {results.host}" if results.host else ""),
        str(results.threads),
        results.compiler,
        "; ".join(f"{names} ({version})" for version, names in versions.items()),
        " or ".join(map(str, runs)),
    ]


def judge_all(sides: dict[str, Results]) -> dict[str, list[Line]]:
    lines = {side: [judge(target, sides.get(side)) for target in TARGETS[side]] for side in SIDES}
    lines["cpu"] += [judge_instructions(context, sides.get("cpu")) for context in CONTEXTS]
    return lines


def targets_table(sides: dict[str, Results]) -> str:
    lines = judge_all(sides)
    tallies = []
    for side in SIDES:
        counts = Counter(line.verdict for line in lines[side])
        absent = f", {counts[ABSENT]} {ABSENT}" if counts[ABSENT] else ""
        tallies.append(f"{side.upper()}: {counts[MET]} met, {counts[MISSED]} missed{absent}.")
    setups = markdown(
        ["Side", "Machine", "CPU threads", "Compiler", "Peers", "Runs"],
        "|---|---|--:|---|---|--:|",
        (describe(side, sides.get(side)) for side in SIDES),
    )
    verdicts = markdown(
        ["Side", "Case", "Row", "Peer", "Target", "Measured", "Range", "Verdict", "lockstep, µs"],
        "|---|---|---|---|--:|--:|--:|---|--:|",
        ((side.upper(), *line) for side in SIDES for line in lines[side]),
    )
    return f"{setups}\n{' '.join(tallies)}\n\n{verdicts}"


def with_targets(page: str, sides: dict[str, Results]) -> str:
    """The page, with what lies between its marks written anew."""
    before, _, rest = page.partition(BEGIN)
    _, end, after = rest.partition(END)
    if not end:
        raise Refusal(f"the page must have these two lines, in this order:\n{BEGIN}{END}")
    return f"{before}{BEGIN}\n{targets_table(sides)}\n{END}{after}"


def with_tally(readme: str, sides: dict[str, Results]) -> str:
    """The README, with new numbers in its sentence on the targets."""
    verdicts = ([line.verdict for line in lines] for lines in judge_all(sides).values())
    tally = TALLY.format(*(n for side in verdicts for n in (side.count(MET), len(side))))
    readme, found = re.subn(TALLY.replace("{}", r"\d+"), tally, readme)
    if not found:
        raise Refusal(f"README.md must have this sentence on one line: {tally}")
    return readme
