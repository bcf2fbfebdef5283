"""Every score that comes with music21, through `analyze` and `annotate`."""

from functools import lru_cache

import pytest
from music21 import common

import chordpath
from chordpath_symbolic.music21 import files as music21_files
from chordpath_symbolic.read import MUSICXML_SUFFIXES, SUFFIXES, read_notes
from written_music import spans

CORPUS = common.getCorpusFilePath()


def _check(path, output):
    analysis = chordpath.analyze(path)
    counts = chordpath.annotate(path, output, roman=True, force=True)
    assert bool(sum(counts)) >= any(segment.chord for segment in analysis.segments)
    before, after = read_notes(path), read_notes(output)
    if path.suffix in MUSICXML_SUFFIXES:
        assert spans(after) == spans(before)
    else:  # a bar of rests may change its length on export, so compare the order of the notes
        assert after.notes["pitch"].tolist() == before.notes["pitch"].tolist()


@pytest.mark.sweep
@pytest.mark.parametrize("folder", sorted(p.name for p in CORPUS.glob("[!_]*") if p.is_dir()))
def test_the_music21_corpus(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(music21_files, "parse_stream", lru_cache(1)(music21_files.parse_stream))
    failures = {}
    for path in sorted(p for p in (CORPUS / folder).rglob("*") if p.suffix in SUFFIXES):
        try:
            _check(path, tmp_path / "out.xml")
        except (AssertionError, chordpath.ChordpathError) as error:
            failures[path.name] = str(error)[:200]
    assert not failures
