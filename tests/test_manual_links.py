"""Every path and link in the manual leads somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def prose(page):
    text = page.read_text(encoding="utf-8")
    return re.sub(r"^```.*?^```", "", text, flags=re.MULTILINE | re.DOTALL)


def named_paths(page):
    """Files and folders in backticks, from the folder in their section's heading if it has one."""
    for section in prose(page).split("\n## "):
        heading, _, body = section.partition("\n")
        folder = ROOT.joinpath(*re.findall(r"`(\S+/)`", heading))
        for name in re.findall(r"`([\w.][\w./-]*(?:/|\.py|\.toml|\.md)|\.ci/\w+)`", body):
            yield folder / name


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", ["docs/architecture.md", "CONTRIBUTING.md"])
def test_every_path_exists(name):
    paths = list(named_paths(ROOT / name))
    assert paths
    assert [path for path in paths if not path.exists()] == []


def test_the_architecture_covers_every_package():
    paths = set(named_paths(ROOT / "docs" / "architecture.md"))
    covered = paths | {path.parent for path in paths}
    tops = ("chordpath", "core", "plugin", "symbolic", "training")
    packages = {path.parent for top in tops for path in (ROOT / top).rglob("__init__.py")}
    assert packages - covered == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []
