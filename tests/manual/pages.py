"""Reads the manual: its pages, their headings, and their blocks of code."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^#+ (.*)$", re.MULTILINE)

# In a template, a line such as `@docs/api.md#matmul@` stands for the first block of C or CUDA in
# that section, and `@docs/api.md#matmul 2@` for the second.
PLACEHOLDER = re.compile(r"^ *@(\S+)(?: (\d+))?@$", re.MULTILINE)


class Block(NamedTuple):
    section: str  # as in a link: "docs/api.md#matmul"
    language: str
    text: str
    page: str
    line: int


def read(path):
    return (ROOT / path).read_text(encoding="utf-8")


def prose(text):
    """The text with its blocks of code left blank, line for line."""
    return FENCED.sub(lambda block: "\n" * block[0].count("\n"), text)


def anchors(text):
    """Those of its headings, as GitHub makes them."""
    found = []
    for heading in HEADING.findall(prose(text)):
        found.append(re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-"))
    return [f"{a}-{found[:i].count(a)}" if a in found[:i] else a for i, a in enumerate(found)]


def blocks(*languages):
    for page in PAGES:
        text = read(page)
        for match in FENCED.finditer(text):
            if match[1] in languages:
                before = text[: match.start()]
                section = f"{page}#{anchors(before)[-1]}"
                yield Block(section, match[1], match[2], page, before.count("\n") + 2)


def blocks_in(section, *languages):
    found = [block for block in blocks(*languages) if block.section == section]
    if not found:
        raise SystemExit(f"{section} has no block of {' or '.join(languages)}")
    return found


def snippet_for(placeholder):
    return blocks_in(placeholder[1], "c", "cuda")[int(placeholder[2] or 1) - 1]
