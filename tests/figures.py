"""Tests bench/figures on made-up results. It needs only Python: python3 tests/figures.py

LOCKSTEP_TEST_BENCH may name a built lockstep-bench, whose rows are then held against the targets.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "bench/figures"))

from chart import speed_chart  # noqa: E402
from results import SIDES, Figure, Refusal, Results, load  # noqa: E402
from runs import Program  # noqa: E402
from table import (  # noqa: E402
    ABSENT,
    BEGIN,
    END,
    MET,
    MISSED,
    TALLY,
    judge,
    judge_instructions,
    with_targets,
)
from targets import CONTEXTS, HEADLINES, TARGETS, Target, expand, needed_rows  # noqa: E402


def made_up(rows, **more):
    return Results("A <chip> & more", 2, "cc 1", versions={"A": "1", "B": "2"}, rows=rows, **more)


class Verdicts(unittest.TestCase):
    def test_the_fastest_peer_of_each_run_gives_the_median_and_the_range(self):
        results = made_up({"x": {"A": [1.0, 5.0, 3.0], "B": [2.0, 2.0, 4.0]}})
        self.assertEqual(results.figure("x"), Figure("x", "B", 2.0, 1.0, 3.0, 3))

    def test_a_yardstick_counts_only_where_it_is_named(self):
        results = made_up({"x": {"A": [2.0], "a read": [0.5]}})
        self.assertEqual(results.figure("x").ratio, 2.0)
        self.assertEqual(results.figure("x", ["a read"]).ratio, 0.5)

    def test_only_the_named_peer_counts(self):
        results = made_up({"x": {"A": [2.0], "B": [0.5]}})
        self.assertEqual(judge(Target("", ("x",), ("A",), 2), results).verdict, MET)
        self.assertEqual(judge(Target("", ("x",), ("A", "B"), 2), results).verdict, MISSED)

    def test_an_absent_side_row_or_peer_is_never_met(self):
        results = made_up({"x": {"A": [9.0]}})
        for rows, peers, side in (
            (("x",), ("A",), None),
            (("x", "y"), ("A",), results),
            (("x",), ("A", "B"), results),
        ):
            line = judge(Target("", rows, peers, 1), side)
            self.assertEqual((line.measured, line.verdict), ("", ABSENT))

    def test_a_group_has_a_worst_row_and_a_geometric_mean(self):
        results = made_up({"x": {"A": [8.0]}, "y": {"A": [0.5]}})
        worst = judge(Target("", ("x", "y"), ("A",), 1), results)
        self.assertEqual((worst.row, worst.measured, worst.verdict), ("`y`", "0.50", MISSED))
        mean = judge(Target("", ("x", "y"), ("A",), 1, mean=True), results)
        self.assertEqual((mean.measured, mean.verdict), ("2.00", MET))

    def test_rounding_hides_no_miss(self):
        line = judge(Target("", ("x",), ("A",), 0.99), made_up({"x": {"A": [0.9897]}}))
        self.assertEqual((line.measured, line.verdict), ("0.9897", MISSED))

    def test_instructions_must_be_under_the_limit(self):
        results = made_up({}, instructions={"a": 599, "b": 600})
        verdicts = [judge_instructions(context, results).verdict for context in "abc"]
        self.assertEqual(verdicts, [MET, MISSED, ABSENT])

    def test_braces_give_every_combination(self):
        self.assertEqual(expand("{a,b}/{1,2}x"), ("a/1x", "a/2x", "b/1x", "b/2x"))

    def test_a_page_changes_only_between_its_marks(self):
        page = with_targets(f"above\n{BEGIN}stale\n{END}below\n", {})
        self.assertTrue(page.startswith(f"above\n{BEGIN}") and page.endswith(f"{END}below\n"))
        self.assertNotIn("stale", page)
        self.assertRaises(Refusal, with_targets, END + BEGIN, {})


class Chart(unittest.TestCase):
    def test_a_loss_is_as_long_as_the_same_win_and_points_the_other_way(self):
        rows = {HEADLINES[0].gpu: {"A": [8.0]}, HEADLINES[1].gpu: {"B": [0.125]}}
        svg = ElementTree.fromstring(speed_chart({"gpu": made_up(rows)}))
        (win,), (loss,) = (svg.findall(f"{{*}}rect[@class='{c}']") for c in ("win", "loss"))
        self.assertEqual(win.get("width"), loss.get("width"))
        end = float(loss.get("x")) + float(loss.get("width"))
        self.assertAlmostEqual(end, float(win.get("x")), delta=0.11)
        texts = ["".join(text.itertext()) for text in svg.findall("{*}text")]
        self.assertLessEqual({"8.00 A", "0.12 B", "A <chip> & more"}, set(texts))
        self.assertEqual(texts.count("not measured"), 2 * len(HEADLINES) - 2)


# Stands in for lockstep-bench. Each run takes the next ratio of its script, and None fails a row.
FAKE = """
import json, pathlib, re, sys
path = pathlib.Path(__file__).with_name("script.json")
script = json.loads(path.read_text())
if "--list" in sys.argv:
    print(*script["rows"])
    sys.exit()
rows = []
for name in filter(re.compile(sys.argv[-1]).search, script["rows"]):
    ratio = script["rows"][name].pop(0)
    timing = {"seconds": 2**-10, "rate": 1, "unit": "GB/s"}
    timing["peer_seconds"] = {"CUB": (ratio or 0) * 2**-10}
    rows.append({"name": name} | (timing if ratio else {"failed": "wrong bits"}))
path.write_text(json.dumps(script))
head = {"cpu": "A CPU", "isa": "avx2", "threads": 2, "gpu": script["gpu"], "peers": {"CUB": "1"}}
print(json.dumps(head | {"rows": rows}))
"""
SUM, SCAN, OTHER = "gpu/sum/f32/2^28", "gpu/scan/f32/2^28", "gpu/gather/f32/2^26"
CPU_SUM = "cpu/sum/f32/2^26"


class Command(unittest.TestCase):
    """Each test has a tree of its own."""

    def setUp(self):
        self.root = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.root)
        shutil.copytree(ROOT / "bench/figures", self.root / "bench/figures")
        self.page = self.root / "docs/performance.md"
        self.page.parent.mkdir()
        self.page.write_text(BEGIN + END)
        self.readme = self.root / "README.md"
        self.readme.write_text(f"Above. {TALLY.format(9, 9, 9, 9)} Below.")
        self.program("fake", f"#!{sys.executable}{FAKE}")

    def program(self, name, source):
        (self.root / name).write_text(source)
        (self.root / name).chmod(0o755)

    def figures(self, *arguments, code=0):
        command = [sys.executable, "bench/figures", *arguments]
        done = subprocess.run(command, cwd=self.root, capture_output=True, text=True)
        self.assertEqual(done.returncode, code, done.stderr)
        self.assertNotIn("Traceback", done.stderr)
        return done.stdout + done.stderr

    def measure(self, rows, *arguments, gpu="A GPU", code=0):
        (self.root / "script.json").write_text(json.dumps({"gpu": gpu, "rows": rows}))
        return self.figures("measure", "--bench", "fake", *arguments, code=code)

    def kept(self, side="gpu", folder="bench/results"):
        rows = load(self.root / folder)[side].rows
        return {f"{side}/{row}": ratios["CUB"] for row, ratios in rows.items()}

    def test_all_rows_are_printed_and_those_needed_are_kept_and_drawn(self):
        output = self.measure({SUM: [3, 0.5, 2], OTHER: [1, 1, 1]}, "--runs", "3")
        self.assertIn("`gather/f32/2^26`", output)
        self.assertEqual(self.kept(), {SUM: [3, 0.5, 2]})
        self.assertIn("2^28` | CUB | 0.99 | 2.00 | 0.50-3.00 | met | 977 |", self.page.read_text())

    def test_the_readme_counts_the_targets_that_are_met(self):
        self.measure({SUM: [2], SCAN: [0.5]})
        tally = TALLY.format(1, len(TARGETS["gpu"]), 0, len(TARGETS["cpu"]) + len(CONTEXTS))
        self.assertEqual(self.readme.read_text(), f"Above. {tally} Below.")
        self.readme.write_text("Reworded.")
        self.assertIn(tally, self.figures("check", code=1))

    def test_targets_alone_run_when_asked(self):
        self.assertNotIn("gather", self.measure({SUM: [1], OTHER: [1]}, "--targets"))

    def test_a_run_replaces_only_the_side_that_it_measured(self):
        self.measure({SUM: [2], SCAN: [2], CPU_SUM: [2]})
        self.measure({SUM: [3], CPU_SUM: [3]}, gpu=None)
        self.assertEqual(self.kept(), {SUM: [2], SCAN: [2]})
        self.measure({SUM: [4], CPU_SUM: [4]}, "--side", "gpu")
        self.assertEqual((self.kept(), self.kept("cpu")), ({SUM: [4]}, {CPU_SUM: [3]}))
        self.assertIn("no GPU", self.measure({SUM: [5]}, "--side", "gpu", gpu=None, code=1))

    def test_a_filter_keeps_other_rows_but_mixes_no_machines(self):
        self.measure({SUM: [2], SCAN: [2]})
        self.measure({SUM: [3], SCAN: [3]}, "--filter", "scan/f32/2^28")
        output = self.measure({SCAN: [4]}, "--filter", "scan", gpu="Another", code=1)
        self.assertIn("A GPU where this run has Another", output)
        self.assertEqual(self.kept(), {SUM: [2], SCAN: [3]})

    def test_a_row_that_failed_once_has_no_result(self):
        output = self.measure({SUM: [2, None], SCAN: [2, 2]}, "--runs", "2", code=1)
        self.assertIn(f"{SUM}: wrong bits", output)
        self.assertEqual(self.kept(), {SCAN: [2, 2]})

    def test_a_crash_leaves_the_results_alone(self):
        self.measure({SUM: [2]})
        self.program("fake", "#!/bin/sh\nexit 139\n")
        self.assertIn("code 139", self.measure({}, code=1))
        self.assertEqual(self.kept(), {SUM: [2]})

    def test_instructions_are_counted(self):
        self.program("count", "#!/bin/sh\necho 'the cpu context: 601 instructions a call'\n")
        self.measure({CPU_SUM: [1]}, "--instructions", "count")
        self.assertIn(f"| under 600 | 601 | | {MISSED} |", self.page.read_text())

    def test_check_fails_until_results_from_elsewhere_are_drawn(self):
        self.figures("draw")
        self.measure({SUM: [2]}, "--out", "out")
        self.figures("check")
        shutil.copytree(self.root / "out", self.root / "bench/results")
        self.assertIn("docs/speed.svg and docs/performance.md", self.figures("check", code=1))
        self.figures("draw")
        self.figures("check")


class Repository(unittest.TestCase):
    def test_the_chart_and_the_table_are_what_the_results_give(self):
        done = subprocess.run([sys.executable, ROOT / "bench/figures", "check"])
        self.assertEqual(done.returncode, 0)

    @unittest.skipUnless(os.getenv("LOCKSTEP_TEST_BENCH"), "LOCKSTEP_TEST_BENCH is not set")
    def test_the_benchmark_has_every_row_but_those_against_cupy(self):
        bench = Program("lockstep-bench", [os.environ["LOCKSTEP_TEST_BENCH"]])
        absent = {row for side in SIDES for row in needed_rows(side) - set(bench.rows(side))}
        self.assertEqual(absent, set(expand("{axpy,squares}/{f32/2^28,f64/2^27}")))


if __name__ == "__main__":
    unittest.main()
