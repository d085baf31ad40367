"""The examples in the manual and in the docstrings print what they say."""

import doctest
import inspect
import re
from pathlib import Path

import lockstep
import numpy

PAGE = (Path(__file__).parents[2] / "docs" / "python.md").read_text()


def assert_runs(text):
    names = {"numpy": numpy, "Kernel": lockstep.Kernel}
    test = doctest.DocTestParser().get_doctest(text, names, "example", None, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert attempted and not failed


def test_the_page():
    assert_runs("\n".join(re.findall(r"```pycon\n(.*?)```", PAGE, re.DOTALL)))


def test_the_page_names_all_that_is_public():
    assert [name for name in lockstep.__all__ if not re.search(rf"`{name}\b", PAGE)] == []


def test_the_docstrings():
    assert_runs(inspect.getdoc(lockstep.Kernel))
