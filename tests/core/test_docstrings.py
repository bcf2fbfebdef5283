import doctest
from importlib import import_module
from pkgutil import walk_packages

import chordpath_core


def test_the_examples_in_docstrings_run():
    modules = walk_packages(chordpath_core.__path__, "chordpath_core.")
    results = [doctest.testmod(import_module(module.name)) for module in modules]
    assert sum(result.failed for result in results) == 0
    assert sum(result.attempted for result in results) > 10
