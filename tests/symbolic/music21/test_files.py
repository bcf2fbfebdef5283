"""The notations that only music21 reads."""

import pytest

from chordpath_core.errors import ChordpathError
from chordpath_symbolic.read import read_notes
from written_music import (
    spans,
)

_MEI_NOTE = '<note pname="c" oct="4" dur="1"/>'


def _mei(beats=4):
    return (
        '<mei xmlns="http://www.music-encoding.org/ns/mei"><music><score>'
        f'<scoreDef meter.count="{beats}" meter.unit="4"><staffGrp><staffDef n="1"/></staffGrp>'
        f'</scoreDef><section><measure n="1"><staff n="1"><layer n="1">{_MEI_NOTE}</layer></staff>'
        "</measure></section></score></music></mei>"
    )


def test_mei_is_read_and_its_entities_are_not_opened(tmp_path):
    (tmp_path / "a.mei").write_text(_mei())
    assert spans(read_notes(tmp_path / "a.mei")) == [(0, 4, 60)]
    (tmp_path / "other.txt").write_text(_MEI_NOTE)
    doctype = f'<!DOCTYPE mei [<!ENTITY other SYSTEM "{tmp_path}/other.txt">]>'
    (tmp_path / "a.mei").write_text(doctype + _mei().replace(_MEI_NOTE, "&other;"))
    with pytest.raises(ChordpathError, match="cannot read it as MEI"):
        read_notes(tmp_path / "a.mei")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tntxt", "tinyNotation: 999/4 c4 d e"),
        ("a.mei", _mei(beats=999)),
    ],
    ids=["TinyNotation", "MEI"],
)
def test_an_enormous_count_never_reaches_music21(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(ChordpathError, match="counts 999 units; the limit is 256"):
        read_notes(tmp_path / name)
