"""The MusicXML and Stream readers, each case through both."""

import numpy as np
import pytest

from chordpath_symbolic.musicxml.container import score_bytes
from chordpath_symbolic.musicxml.reader import read_musicxml
from chordpath_symbolic.read import read_notes
from written_music import (
    B_FLAT,
    attributes,
    backup,
    direction,
    notes,
    parsed,
    score,
    spans,
)
from written_music import harmony as symbol

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(params=[read_musicxml, lambda xml: read_notes(parsed(xml))], ids=["xml", "stream"])
def read(request):
    return request.param


def test_chords_voices_ties_and_a_change_of_divisions(read):
    start, stop = '<tie type="start"/>', '<tie type="stop"/>'
    first = (
        attributes(2)
        + notes("E4 G4", 4, "<voice>1</voice>")
        + notes("A4", 4, start + "<voice>1</voice>")
        + backup(8)
        + "<forward><duration>2</duration></forward>"
        + notes("C3", 6, "<voice>2</voice>")
    )
    second = attributes(3) + notes("A4", 3, stop) + notes("A4", 1) + notes("", 8)
    wanted = [(0, 2, 64), (0, 2, 67), (1, 4, 48), (2, 5, 69), (5, 16 / 3, 69)]
    assert np.allclose(spans(read(score([first, second]))), wanted)


def test_a_pickup_and_a_split_bar(read):
    measures = [
        attributes(1, "3/4") + notes("G4", 1),
        notes("C4", 3),
        notes("C4", 2),
        notes("G4", 1),
    ]
    bars = read(score(measures, first_bar=0)).timeline.bars
    numbers, beats = bars.locate([0, 1, 4, 6])
    assert (numbers.tolist(), beats.tolist()) == ([0, 1, 2, 3], [3, 1, 1, 3])


def test_a_whole_rest_fills_any_bar(read):
    measures = [attributes(1, "3/4") + notes("", 4, "<type>whole</type>"), "", notes("C4", 3)]
    assert spans(read(score(measures))) == [(6, 9, 60)]


def test_a_transposing_part_sounds_at_concert_pitch(read):
    table = read(score([attributes(more=B_FLAT, fifths=0) + notes("F4", 4)]))
    assert (table.notes["pitch"][0], table.notes["fifths"][0]) == (63, -3)
    assert table.key_signatures.tolist() == [(0, -2)]


def test_what_is_not_a_sounding_note(read):
    drum = (
        "<note><unpitched><display-step>C</display-step><display-octave>5</display-octave>"
        "</unpitched><duration>1</duration></note>"
    )
    grace = (
        "<note><grace/><pitch><step>D</step><octave>4</octave></pitch><type>eighth</type></note>"
    )
    melody = (
        attributes()
        + symbol("F")
        + grace
        + drum
        + notes("B4", 1, "<notehead>slash</notehead>")
        + notes("C4", 2)
    )
    kit = attributes(more="<clef><sign>percussion</sign></clef>") + notes("F4", 4)
    assert spans(read(score([melody], [kit]))) == [(2, 4, 60)]


@pytest.mark.parametrize(("tablature", "pitches"), [("E3", [64]), ("G3", [55, 64])])
def test_tablature_counts_unless_it_repeats_a_staff(read, tablature, pitches):
    tab = attributes(more="<clef><sign>TAB</sign><line>5</line></clef>") + notes(tablature, 4)
    assert read(score([attributes() + notes("E4", 4)], [tab])).notes["pitch"].tolist() == pitches


def test_tempo_marks(read):
    unit = "<beat-unit>quarter</beat-unit><beat-unit-dot/>"
    dotted = f"<metronome>{unit}<per-minute>40</per-minute></metronome>"
    measures = [
        attributes() + direction(dotted) + notes("C4", 4),
        '<sound tempo="240"/>' + notes("C4", 4),
    ]
    assert read(score(measures)).timeline.to_seconds([4, 8]).tolist() == [4, 5]


def test_the_pedal_changes_only_releases(read):
    down, up = (direction(f'<pedal type="{kind}" line="yes"/>') for kind in ("start", "stop"))
    measure = (
        attributes() + down + notes("C3", 1) + notes("G3", 1) + notes("C3", 1) + up + notes("D3", 1)
    )
    table = read(score([measure]))
    assert table.notes["offset"].tolist() == [1, 2, 3, 4]
    assert table.notes["release"].tolist() == [2, 3, 3, 4]


def test_a_score_without_notes_is_an_empty_table(read):
    table = read(score([attributes() + notes("", 4)]))
    assert (len(table.notes), table.end) == (0, 4)


def _sound(table):
    """Which pitch, spelled how, sounds when; however it is shared among staves and ties."""
    sounding = []
    rows = sorted((p, f, round(a, 5), round(b, 5)) for a, b, _, p, *_, f in table.notes.tolist())
    for pitch, fifths, start, stop in rows:
        if sounding and sounding[-1][:2] == [pitch, fifths] and sounding[-1][3] >= start:
            sounding[-1][3] = max(sounding[-1][3], stop)
        else:
            sounding.append([pitch, fifths, start, stop])
    return sounding


def _disagreements(paths):
    """Compares the two readers. music21 plays cue notes, so both are shown them as plain notes."""
    assert paths
    for path in paths:
        xml = score_bytes(path.read_bytes()).replace(b"<cue/>", b"").replace(b"<cue />", b"")
        ours, theirs = read_musicxml(xml), read_notes(parsed(xml))
        starts = [table.timeline.bars.starts.round(5).tolist() for table in (ours, theirs)]
        if _sound(ours) != _sound(theirs) or starts[0] != starts[1]:
            yield path.name


def test_the_readers_agree_on_the_format_suite(data):
    assert list(_disagreements(sorted(data.glob("formats/musicxml/*.*l")))) == [
        "21f-Chord-ElementInBetween.xml",  # music21 breaks a chord at a <direction>
        "22b-Staff-Notestyles.xml",  # it does not know slash notation
        "32c-MultipleNotationChildren.xml",  # it sounds an <accidental> that has no <alter>
    ]


@pytest.mark.sweep
def test_the_readers_agree_on_when_in_rome(data):
    assert list(_disagreements(sorted(data.glob("when-in-rome/*/*.mxl")))) == [
        # music21 turns its negative `dynamics` into velocity 0, which marks a silent note.
        "lieder-schubert-f-winterreise-d-911-04-erstarrung.mxl",
    ]


def test_the_staves_of_a_piano_are_one_instrument(read):
    piano = attributes(more="<staves>2</staves>") + notes("E4", 4, "<staff>1</staff>")
    piano += backup(4) + notes("C3", 4, "<staff>2</staff>")
    table = read(score([attributes() + symbol("C") + notes("G4", 4)], [piano], [piano]))
    assert table.instruments == (("Part 0", (0,)), ("Part 1", (1, 2)), ("Part 2", (3, 4)))
    assert table.has_symbols
    assert not read(score([piano])).has_symbols


def test_an_ossia_is_not_heard(read):
    ossia = attributes(more="<staff-details><staff-type>ossia</staff-type></staff-details>")
    xml = score([ossia + notes("D4", 4)], [attributes() + notes("C4", 4)])
    assert spans(read(xml)) == [(0, 4, 60)]
