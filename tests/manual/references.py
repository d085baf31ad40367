"""The manual's links lead somewhere, it names all that is public, and all its C is run."""

import re
import sys
from pathlib import Path

import pages
from pages import ROOT


def broken_links():
    for page in pages.PAGES:
        text = re.sub(r"`[^`\n]*`", "", pages.prose(pages.read(page)))
        for link in re.findall(r"\]\((?!https?:)([^)]*)\)", text):
            name, _, anchor = link.partition("#")
            target = (ROOT / page).parent / name if name else ROOT / page
            if not target.exists():
                yield f"{page} links to {link}, and there is no such file"
            elif anchor and anchor not in pages.anchors(pages.read(target)):
                yield f"{page} links to {link}, and there is no such heading"


def unlisted_pages():
    for page in pages.PAGES[1:]:
        if f"]({page})" not in pages.read("README.md"):
            yield f"README.md does not link to {page}"


def found_in(files, pattern):
    names = {name for path in ROOT.glob(files) for name in re.findall(pattern, pages.read(path))}
    assert names, f"nothing in {files} matches {pattern}"
    return names


def missing_names():
    functions = found_in("include/lockstep/*.h", r"\b(lks_\w*[a-z])\(")
    constants = found_in("include/lockstep/*.h", r"\bLKS_\w*[A-Z0-9]\b") - {"LKS_API"}
    variables = found_in("src/**/*.[ch]", r'"(LOCKSTEP_\w+)"')
    named = found_in("docs/*.md", r"\w+")
    for name in sorted((functions | constants | variables) - named):
        yield f"no page of docs names {name}"


def idle_snippets():
    run = {
        pages.snippet_for(placeholder)
        for template in Path(__file__).parent.glob("*.in")
        for placeholder in pages.PLACEHOLDER.finditer(pages.read(template.resolve()))
    }
    # tests/packaging/snippet.sh runs this one.
    run.add(pages.blocks_in("docs/kernels.md#your-own-kernels", "c")[0])
    for block in pages.blocks("c", "cuda"):
        if block not in run:
            yield f"{block.page}:{block.line}: no template in tests/manual has {block.section}"


faults = [*broken_links(), *unlisted_pages(), *missing_names(), *idle_snippets()]
sys.exit("\n".join(faults) or None)
