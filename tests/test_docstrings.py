"""Every public name is documented, every example runs, and docs/api.md is made from them."""

import doctest
import inspect
import re
import runpy
import shutil
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages
from types import SimpleNamespace

import pytest

import chordpath

ROOT = Path(__file__).parents[1]
reference = SimpleNamespace(**runpy.run_path(str(ROOT / "docs" / "make_api.py")))

PUBLIC = dict(reference.public_names())
PUBLIC |= {f"Analysis.{name}": own for name, own in reference.methods(chordpath.Analysis).items()}


def modules_with_examples():
    for package in map(import_module, ("chordpath_core", "chordpath_plugin", "chordpath_symbolic")):
        yield from _with_examples(package)
    yield from _with_examples(chordpath)


def _with_examples(package):
    for module in walk_packages(package.__path__, f"{package.__name__}."):
        source = Path(module.module_finder.find_spec(module.name).origin)
        if source.suffix == ".py" and ">>> " in source.read_text(encoding="utf-8"):
            yield module.name


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_has_its_sections_and_an_example(name):
    member = PUBLIC[name]
    parts = reference.sections(member)
    assert parts["Summary"]
    assert ">>> " in parts.get("Examples", "")
    if inspect.isclass(member):
        assert parts.keys() & {"Parameters", "Attributes"}
        return
    titles = " ".join(re.findall(r"^\S[^:\n]*", parts.get("Parameters", ""), re.MULTILINE))
    described = set(re.findall(r"\w+", titles))
    assert [p.name for p in reference.parameters(member) if p.name not in described] == []
    returns = inspect.signature(member).return_annotation not in (None, "None")
    assert not returns or parts.keys() & {"Returns", "Yields"}


@pytest.mark.parametrize("module", list(modules_with_examples()))
def test_the_examples_run(module, tmp_path, monkeypatch):
    """Each in a fresh copy of examples/music/."""
    tests = [test for test in doctest.DocTestFinder().find(import_module(module)) if test.examples]
    assert tests
    for number, test in enumerate(tests):
        monkeypatch.chdir(shutil.copytree(ROOT / "examples" / "music", tmp_path / str(number)))
        assert doctest.DocTestRunner().run(test).failed == 0


def test_the_reference_is_current():
    written = reference.PAGE.read_text(encoding="utf-8")
    assert written == reference.page(), "run python docs/make_api.py"


def test_the_signatures_of_public_methods_can_be_inspected():
    """Annotations are evaluated then, so one that names an import for type checkers raises."""
    for kind in filter(inspect.isclass, PUBLIC.values()):
        for method in reference.methods(kind).values():
            assert isinstance(inspect.signature(method), inspect.Signature)
