"""The results that the repository keeps: one file for each side."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import median_low

SIDES = ("gpu", "cpu")

# For each peer, its time over lockstep's in each run.
Ratios = dict[str, list[float]]


class Refusal(Exception):
    """Something that the user has to put right."""


@dataclass(frozen=True)
class Figure:
    """The run with the median ratio, or the lower of the middle two, and the range of all runs."""

    row: str
    peer: str
    ratio: float
    lowest: float
    highest: float
    runs: int


@dataclass
class Results:
    machine: str
    threads: int
    compiler: str
    host: str = ""  # of a GPU
    versions: dict[str, str] = field(default_factory=dict)
    instructions: dict[str, int] = field(default_factory=dict)  # by context
    rows: dict[str, Ratios] = field(default_factory=dict)
    microseconds: dict[str, float] = field(default_factory=dict)  # lockstep's median, by row

    def figure(self, row: str, peers: Sequence[str] = ()) -> Figure | None:
        """Against the fastest of `peers` in each run, and None unless every one of them ran.

        The default is all that ran but the yardsticks, which have no version.
        """
        ratios = self.rows.get(row, {})
        peers = peers or [peer for peer in ratios if peer in self.versions]
        if not peers or any(peer not in ratios for peer in peers):
            return None
        runs = [
            min(zip(run, peers, strict=True))
            for run in zip(*(ratios[peer] for peer in peers), strict=True)
        ]
        ratio, peer = median_low(runs)
        return Figure(row, peer, ratio, min(runs)[0], max(runs)[0], len(runs))

    def peers_by_version(self, peers: Sequence[str]) -> dict[str, str]:
        """For each version, those of the peers that have it."""
        sharing: dict[str, list[str]] = {}
        for peer in sorted(set(peers) & set(self.versions), key=str.lower):
            version = self.versions[peer].removeprefix(f"{peer} ")
            sharing.setdefault(version, []).append(peer)
        return {version: ", ".join(names) for version, names in sharing.items()}

    def adopt(self, older: "Results", remeasured: Sequence[str]) -> None:
        """Takes what was not measured again from older results of the same setup."""
        pairs = [
            (getattr(older, part), getattr(self, part))
            for part in ("machine", "host", "threads", "compiler")
        ]
        pairs += [(old, self.versions.get(peer, old)) for peer, old in older.versions.items()]
        for old, new in pairs:
            if old != new:
                raise Refusal(f"the kept results have {old} where this run has {new}")
        rest = {row: ratios for row, ratios in older.rows.items() if row not in remeasured}
        self.rows = rest | self.rows
        self.microseconds = older.microseconds | self.microseconds
        self.versions = older.versions | self.versions
        self.instructions = self.instructions or older.instructions


def load(folder: Path) -> dict[str, Results]:
    """The results of those sides that have any."""
    found = {}
    for side in SIDES:
        path = folder / f"{side}.json"
        if path.exists():
            try:
                found[side] = Results(**json.loads(path.read_text("utf-8")))
            except (TypeError, ValueError) as error:
                raise Refusal(f"{path} holds no results: {error}") from error
    return found


def save(results: Results, path: Path) -> None:
    """Gives each row one line, so that a diff reads well."""
    head = asdict(results)
    tables = {key: head.pop(key) for key in ("rows", "microseconds")}
    parts = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in head.items()]
    for key, table in tables.items():
        rows = sorted(set(table) & set(results.rows))
        lines = (f"  {json.dumps(row)}: {json.dumps(table[row], sort_keys=True)}" for row in rows)
        parts.append(f' "{key}": {{\n' + ",\n".join(lines) + "\n }")
    path.write_text("{\n" + ",\n".join(parts) + "\n}\n", "utf-8")
