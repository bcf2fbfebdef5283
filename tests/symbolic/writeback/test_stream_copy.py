import copy
import re

import pytest
from music21 import corpus
from music21.musicxml.m21ToXml import GeneralObjectExporter

from chordpath_symbolic.writeback.stream_copy import Copier
from written_music import parsed

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(scope="module")
def song():
    """With lyrics, slurs, ties, voices, dynamics and a piano's two staves."""
    return parsed(corpus.getWork("schumann_robert/dichterliebe_no2"))


def exported(music):
    return re.sub(rb' id="[^"]*"', b"", GeneralObjectExporter(music).parse())


def test_it_exports_as_a_deep_copy_does(song):
    assert exported(Copier().copy(song)) == exported(copy.deepcopy(song))


def test_changing_the_copy_leaves_the_original(song):
    before, new = exported(song), Copier().copy(song)
    new.transpose("M2", inPlace=True)
    for note in new.recurse().notes:
        note.quarterLength, note.style.color = 2, "red"
        note.articulations.clear()
        note.addLyric("la")
    assert exported(song) == before


def test_the_copy_refers_only_to_itself(song):
    new = Copier().copy(song)
    own = {id(element) for element in new.recurse()}
    assert not own & {id(element) for element in song.recurse()}
    spanned = [e for spanner in new.spannerBundle for e in spanner.getSpannedElements()]
    assert spanned
    assert {id(element) for element in spanned} <= own
    note = new["Note"].first()
    assert note.getContextByClass("Part") is new.parts[0]
    assert note.derivation.origin is song["Note"].first()
    measure, length = note.activeSite, note.activeSite.highestTime
    note.duration.quarterLength += 8  # a duration tells its note, and that its measure
    assert measure.highestTime > length
