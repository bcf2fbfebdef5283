"""MuseScore's own files."""

import os
import subprocess

import pytest

from chordpath_core.errors import ChordpathError
from chordpath_symbolic.converters import musescore
from chordpath_symbolic.read import read_notes, readable_suffixes
from written_music import (
    cadence_score,
    spans,
)


def test_a_score_goes_through_musescore(program, tmp_path):
    (tmp_path / "a.xml").write_bytes(cadence_score())
    command = [program("musescore3"), "-o", tmp_path / "a.mscz", tmp_path / "a.xml"]
    subprocess.run(command, env=os.environ | {"QT_QPA_PLATFORM": "offscreen"}, check=True)
    assert spans(read_notes(tmp_path / "a.mscz")) == spans(read_notes(cadence_score()))
    assert ".mscz" in readable_suffixes()
    with pytest.raises(ChordpathError, match="cannot open it"):
        read_notes(b"not a score", "a.mscz")


def test_without_musescore(monkeypatch):
    monkeypatch.setattr(musescore, "_PROGRAMS", ())
    assert ".mscz" not in readable_suffixes()
    with pytest.raises(ChordpathError, match="export it from there as MusicXML"):
        read_notes(b"PK", "a.mscz")


@pytest.mark.skipif(os.name == "nt", reason="the stand-in is a shell script")
def test_a_conversion_that_never_ends_is_stopped(monkeypatch, tmp_path):
    (tmp_path / "mscore").write_text("#!/bin/sh\nexec sleep 3600\n")
    (tmp_path / "mscore").chmod(0o755)
    monkeypatch.setattr(musescore, "find_musescore", lambda: str(tmp_path / "mscore"))
    monkeypatch.setattr(musescore, "_TIMEOUT_SECONDS", 0.1)
    with pytest.raises(ChordpathError, match=r"did not convert it within 0\.1 seconds"):
        read_notes(b"PK", "a.mscz")
