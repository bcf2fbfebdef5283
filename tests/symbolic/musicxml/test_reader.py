"""What the MusicXML schema says of sound and time, where music21 does not follow it."""

import pytest

from chordpath_core.errors import ChordpathError
from chordpath_symbolic.musicxml.reader import read_musicxml
from chordpath_symbolic.read import read_notes
from chordpath_symbolic.writeback.xml_text import compressed
from written_music import (
    B_FLAT,
    attributes,
    backup,
    cadence_score,
    direction,
    notes,
    score,
    spans,
)

_WILD_TEMPO = '<sound tempo="1000000"/>'


def test_cue_notes_take_time_but_are_silent():
    xml = score([attributes() + notes("D4", 2, before="<cue/>") + notes("C4", 2)])
    assert spans(read_musicxml(xml)) == [(2, 4, 60)]


def test_timewise():
    def bar(number, upper, lower):
        parts = f'<part id="A">{upper}</part><part id="B">{lower}</part>'
        return f'<measure number="{number}">{parts}</measure>'

    bars = bar(1, notes("E4", 4), notes("C3", 4)) + bar(2, notes("D4", 4), notes("G2", 4))
    table = read_musicxml(f"<score-timewise>{bars}</score-timewise>".encode())
    assert spans(table) == [(0, 4, 48), (0, 4, 64), (4, 8, 43), (4, 8, 62)]


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        (cadence_score()[:-30], "cut short"),
        (compressed(cadence_score(), b"")[:-30], "cut short"),
        (b"<html/>", "not a MusicXML score"),
        (score([attributes(0) + notes("C4", 4)]), "divisions"),
        (score([notes("C4", "nan")]), "number"),
        (score([notes("H4", 4)]), "not a note name"),
        (score([notes("C4", 10**9)]), "the limit is 12"),
        (
            score([attributes(1, "4000/4") + _WILD_TEMPO, *[notes("C4", 4000)] * 99]),
            "200,000 beats",
        ),
        (score(*[[attributes(more="<staves>30000</staves>")]] * 2), "32,767 parts"),
    ],
    ids=[
        "cut",
        "cut archive",
        "html",
        "divisions",
        "duration",
        "step",
        "enormous",
        "beats",
        "staves",
    ],
)
def test_bad_scores_name_the_file_and_the_cause(tmp_path, xml, cause):
    (tmp_path / "bad.xml").write_bytes(xml)
    with pytest.raises(ChordpathError, match=f"bad.xml: .*{cause}"):
        read_notes(tmp_path / "bad.xml")


def _staves(more, upper="D4", lower="C3"):
    return (
        attributes(more=f"<staves>2</staves>{more}")
        + notes(upper, 4, "<staff>1</staff>") + backup(4) + notes(lower, 4, "<staff>2</staff>")
    )  # fmt: skip


def _slash(kind, content="", number=""):
    return f'<measure-style {number}><slash type="{kind}">{content}</slash></measure-style>'


def _pedal(kind, number=1):
    return direction(f'<pedal type="{kind}" number="{number}"/>')


def _pitches(xml):
    return read_musicxml(xml).notes["pitch"].tolist()


def _instruments(xml, *settings, part=0):
    """The score with a <midi-instrument> for each pair of a channel and a program."""
    listed = "".join(
        f'<midi-instrument id="I{index}"><midi-channel>{channel}</midi-channel>'
        f"<midi-program>{program}</midi-program></midi-instrument>"
        for index, (channel, program) in enumerate(settings)
    )
    name = f"Part {part}</part-name>"
    return xml.replace(name.encode(), (name + listed).encode())


@pytest.mark.parametrize(("gap", "onset"), [(1, 3), (2, 4), (5, 4)])
def test_a_trailing_forward_fills_its_bar_and_no_more(gap, onset):
    first = attributes() + notes("C4", 2) + f"<forward><duration>{gap}</duration></forward>"
    assert spans(read_musicxml(score([first, notes("D4", 4)])))[1][0] == onset


@pytest.mark.parametrize(
    ("more", "pitches"),
    [
        (B_FLAT, [46, 60]),
        (B_FLAT.replace("<transpose>", '<transpose number="1">'), [48, 60]),
        (B_FLAT.replace("<transpose>", '<transpose number="2">'), [46, 62]),
        (_slash("start"), []),
        (_slash("start", number='number="1"'), [48]),
        (_slash("start", "<except-voice>1</except-voice>"), [48, 62]),
        (_slash("start") + _slash("stop", number='number="2"'), [48]),
        ('<staff-details number="1"><staff-type>ossia</staff-type></staff-details>', [48]),
        ('<staff-details number="2"><staff-type>alternate</staff-type></staff-details>', [62]),
    ],
)
def test_attributes_of_one_staff(more, pitches):
    assert _pitches(score([_staves(more)])) == pitches


def test_a_note_without_loudness_is_silent():
    silent = notes("D4", 2).replace("<note>", '<note dynamics="0.00">')
    hidden = notes("C4", 2).replace("<note>", '<note dynamics="50" print-object="no">')
    assert _pitches(score([silent + hidden])) == [60]


def test_drums_are_known_by_their_channel_unless_parts_were_just_counted():
    xml = _instruments(score([notes("C4", 4)], [notes("D4", 4)]), (10, 1), part=1)
    assert _pitches(xml) == [60]
    assert _pitches(_instruments(xml, (9, 1))) == [60, 62]


def test_each_note_has_its_own_instrument():
    measure = notes("C4", 2, '<instrument id="I0"/>') + notes("D4", 2, '<instrument id="I1"/>')
    table = read_musicxml(_instruments(score([measure + notes("E4", 1)]), (1, 116), (2, 12)))
    assert table.notes[["pitch", "program"]].tolist() == [(62, 11), (64, 11)]


def test_a_player_takes_up_another_instrument():
    change = (
        '<sound><midi-instrument id="I0"><midi-program>12</midi-program></midi-instrument></sound>'
    )
    assert _pitches(_instruments(score([notes("C4", 4), change + notes("D4", 4)]), (1, 116))) == [
        62
    ]


@pytest.mark.parametrize(
    ("marks", "releases"),
    [
        ({0: _pedal("resume"), 3: _pedal("stop")}, [3, 3, 3, 4]),
        ({0: _pedal("start"), 2: _pedal("change"), 4: _pedal("stop")}, [2, 2, 4, 4]),
        (
            {0: _pedal("start"), 2: _pedal("start") + _pedal("stop"), 4: _pedal("stop")},
            [2, 2, 4, 4],
        ),
        ({0: _pedal("start") + _pedal("stop"), 4: _pedal("stop")}, [1, 2, 3, 4]),
        (
            {0: _pedal("start"), 1: _pedal("discontinue"), 2: _pedal("resume"), 4: _pedal("stop")},
            [4] * 4,
        ),
        ({0: _pedal("start"), 2: _pedal("discontinue")}, [2, 2, 3, 4]),
        ({2: _pedal("start")}, [1, 2, 4, 4]),
        ({0: _pedal("sostenuto"), 4: _pedal("stop")}, [4, 2, 3, 4]),
        (
            {
                0: _pedal("sostenuto", 2),
                1: _pedal("start"),
                3: _pedal("stop"),
                4: _pedal("stop", 2),
            },
            [4, 3, 3, 4],
        ),
        ({0: '<sound damper-pedal="yes"/>', 2: '<sound damper-pedal="no"/>'}, [2, 2, 3, 4]),
    ],
    ids=[
        "resume",
        "change",
        "pressed before lifted",
        "tapped",
        "broken line",
        "fading line",
        "never lifted",
        "sostenuto",
        "two pedals",
        "playback",
    ],
)
def test_pedal_marks(marks, releases):
    beats = [notes(name, 1) for name in ("C3", "D3", "E3", "F3")]
    measure = "".join(marks.get(at, "") + beat for at, beat in enumerate([*beats, ""]))
    assert read_musicxml(score([measure])).notes["release"].tolist() == releases


def test_a_pedal_is_lifted_in_one_voice_and_pressed_earlier_in_the_next():
    upper = notes("E4", 1) + notes("", 2) + _pedal("stop") + notes("", 1)
    xml = score([upper + backup(4) + _pedal("start") + notes("C3", 1)])
    assert read_musicxml(xml).notes["release"].tolist() == [3, 3]


@pytest.mark.parametrize(
    ("mark", "seconds"),
    [
        (direction("<words/>", '<offset>2</offset><sound tempo="60"/>'), 4),
        (direction("<words/>", '<offset sound="yes">2</offset><sound tempo="60"/>'), 3),
        ('<sound tempo="60"><offset>2</offset></sound>', 3),
        (
            direction(
                "<metronome><beat-unit>quarter</beat-unit><beat-unit-tied><beat-unit>eighth"
                "</beat-unit></beat-unit-tied><per-minute>40</per-minute></metronome>"
            ),
            4,
        ),
        (
            direction(
                "<metronome><beat-unit>half</beat-unit><per-minute>c. 30</per-minute></metronome>"
            ),
            4,
        ),
    ],
    ids=["printed later", "heard later", "its own offset", "tied units", "circa"],
)
def test_tempo_offsets_and_units(mark, seconds):
    assert read_musicxml(score([mark + notes("C4", 4)])).timeline.to_seconds(4) == seconds
