"""sessions.py BUILD [cpu | cuda] [mpi]: runs the manual's snippets and types its commands.

BUILD is a build folder, or a copy of its programs and shared libraries under the same names."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import pages
import terminal

SKIPPED = 77
build, backend = Path(sys.argv[1]).resolve(), sys.argv[2]
built = build / "tests" / "manual"
launch = shlex.quote(str(pages.ROOT / "tests" / "mpi" / "launch.sh"))
environment = {
    **{name: value for name, value in os.environ.items() if name != "COLUMNS"},
    "PATH": f"{build / 'tools'}:{os.environ['PATH']}",
    "LC_ALL": "C.UTF-8",
    "LOCKSTEP_BACKEND": backend,
}


class Session:
    """Commands that share a folder, which holds `programs` under the names that a page uses."""

    def __init__(self, programs, **variables):
        self.folder = Path(tempfile.mkdtemp(dir=scratch))
        self.environment = environment | variables
        for name, program in programs.items():
            (self.folder / name).symlink_to(program)

    def type(self, command, code=0):
        print("$", command, flush=True)
        # On one machine the ranks inherit all variables, and only Open MPI knows -x.
        command = re.sub(r"mpirun -n (\d+)( -x \w+)?", lambda m: f"{launch} {m[1]}", command)
        ended, shown = terminal.run(command, self.folder, self.environment)
        if ended != code:
            sys.exit(f"{shown}It ended with {ended}, and not {code}")
        return shown

    def expect(self, command, expected):
        differs = expected and re.match("lockstep (diff|compare)", command)
        shown = self.type(command, 1 if differs else 0)
        if shown != expected:
            sys.exit(f"It shows:\n{shown}The page has:\n{expected}")

    def follow(self, blocks):
        for command, expected in exchanges(blocks):
            self.expect(command, expected)


def exchanges(blocks):
    """Each command of some transcripts, with what the page shows behind it."""
    for block in blocks:
        for exchange in re.split(r"^\$ ", block.text, flags=re.MULTILINE)[1:]:
            yield exchange.split("\n", 1)


def run_snippets(program, page=None, launcher=""):
    """The program checks its results. It prints messages of errors that the page quotes."""
    messages = Session({program: built / program}).type(f"{launcher}./{program}").splitlines()
    if bool(messages) != bool(page):
        sys.exit(f"It shows {messages}")
    for message in messages:
        if f"\n    {message}\n" not in pages.read(page):
            sys.exit(f"{page} does not quote: {message}")


def run_example(section, program):
    """Each line that runs ./example prints the section's block of text."""
    lines = [line for block in pages.blocks_in(section, "sh") for line in block.text.splitlines()]
    lines = [line for line in lines if "./example" in line]
    lines = [line for line in lines if "verify" in line or ("cuda" in line) == (backend == "cuda")]
    if not lines:
        sys.exit(f"{section} does not run ./example on {backend}")
    session = Session({"example": built / program}, LOCKSTEP_BACKEND="auto")
    for line in lines:
        session.expect(line, pages.blocks_in(section, "text")[0].text)


def in_one_process():
    run_example("README.md#lockstep", "readme")
    run_snippets("api", "docs/api.md")
    run_snippets("kernels")
    if backend == "cuda":
        run_snippets("backends")

    # The first two show the machine. The third needs traces of several ranks.
    elsewhere = re.compile(r"\blockstep (info|check|join)\b")
    Session({}).follow(
        block
        for block in pages.blocks("console")
        if block.page == "docs/command.md" and not elsewhere.search(block.text)
    )

    faulty = "heat-gpu" if backend == "cuda" else "heat-emulated"
    Session({"heat-cpu": built / "heat-cpu", "heat-gpu": built / faulty}).follow(
        pages.blocks_in("docs/cross-checking.md#finding-a-bug-in-a-gpu-kernel", "console")
    )


def across_ranks():
    run_example("docs/mpi.md#mpi", "mpi-example")
    run_snippets("mpi", "docs/mpi.md", "mpirun -n 6 ")

    # The pages show no output here. diff and compare succeed only if the runs agree.
    session = Session({"poisson": build / "examples" / "poisson"}, LOCKSTEP_DUMP="global1")
    program = session.folder / "program"
    program.write_text("#!/bin/sh\nexec ./poisson 16\n")
    program.chmod(0o755)
    for section in "cross-checking.md#runs-on-different-numbers-of-ranks", "command.md#join":
        for command, _ in exchanges(pages.blocks_in(f"docs/{section}", "console")):
            session.type(command)


info = subprocess.run(["lockstep", "info"], env=environment, capture_output=True, text=True)
if info.returncode != 0:
    print(info.stderr, end="")
    may_skip = backend == "cuda" and os.environ.get("LOCKSTEP_TEST_REQUIRE_GPU") != "1"
    sys.exit(SKIPPED if may_skip else 1)

with tempfile.TemporaryDirectory() as scratch:
    environment.setdefault("LOCKSTEP_CACHE_DIR", f"{scratch}/kernels")
    if sys.argv[3:] == ["mpi"]:
        across_ranks()
    else:
        in_one_process()
