import random
import struct
from collections import Counter

import mido
import numpy as np
import pytest

from chordpath_core.errors import ChordpathError
from chordpath_symbolic.midi import smf
from chordpath_symbolic.midi.reader import read_midi
from chordpath_symbolic.read import read_notes
from written_music import END, cadence_events, chunk, midi, played, raw_midi, spans, track

NOTE = played(0, 2, 60)
PLAIN = midi(*NOTE)
GS_RESET = (0, "f0 0a 41 10 42 12 40 00 7f 00 41 f7")


@pytest.mark.parametrize(
    "data",
    [
        struct.pack("<4sI8sI", b"RIFF", len(PLAIN) + 12, b"RMIDdata", len(PLAIN)) + PLAIN,
        raw_midi(chunk(b"MTrk in a stranger's chunk", b"XFIH"), track(*NOTE), count=1),
        raw_midi(track(*NOTE), count=5),
        raw_midi(track(*NOTE), count=0),
        PLAIN + bytes(17),
        PLAIN[:18] + struct.pack(">I", 9999) + PLAIN[22:],
        midi((0, "ff 59 02 08 ff"), (0, "ff 51 03 00 00 00"), (0, "ff 58 04 00 ff 18 08"), *NOTE),
        raw_midi(chunk("00 90 3c c8 87 40 80 3c 00" + END)),
        raw_midi(chunk("00 90 3c 40 00 f0 02 01 f7 00 ff 01 01 41 87 40 3c 00")),
        raw_midi(chunk("00 90 3c 40 87 68 80 3c 00" + END), division=0xE728),
    ],
    ids=[
        "RIFF", "unknown chunk", "too many tracks", "too few tracks", "padding", "overlong track",
        "impossible metas", "byte over 127", "running status", "SMPTE",
    ],
)  # fmt: skip
def test_odd_files_give_the_plain_note(data):
    table = read_midi(data)
    assert spans(table) == [(0, 2, 60)]
    assert table.timeline.to_seconds(table.end) == 1


def test_every_cut_is_an_error():
    data = raw_midi(track((0, "ff 51 03 07 a1 20")), track(*cadence_events()))
    between_tracks = data.rindex(b"MTrk")  # which cannot be told from a count that is too high
    for length in set(range(len(data))) - {between_tracks}:
        with pytest.raises(ChordpathError, match=r"cut short|not a MIDI"):
            read_midi(data[:length])


def test_damaged_files_raise_only_our_error():
    generator = random.Random(1)
    whole = midi(GS_RESET, (0, "ff 58 04 03 02 18 08"), (1, "b0 40 7f"), *cadence_events())
    outcomes = Counter()
    for _ in range(400):
        data = bytearray(whole)
        for _ in range(3):
            data[generator.randrange(len(data))] = generator.randrange(256)
        try:
            notes = read_midi(bytes(data)).notes
            assert (notes["onset"] < notes["offset"]).all()
            assert (notes["offset"] <= notes["release"]).all()
            outcomes["read"] += 1
        except ChordpathError:
            outcomes["refused"] += 1
    assert min(outcomes["read"], outcomes["refused"]) > 20


def test_a_file_without_notes_is_an_empty_table():
    table = read_midi(midi((8, "ff 01 01 41")))
    assert (len(table.notes), table.end) == (0, 8)


def test_a_tiny_file_that_claims_days_is_refused():
    with pytest.raises(ChordpathError, match="the limit is 12"):
        read_midi(raw_midi(chunk("00 90 3c 40 ff ff ff 7f 80 3c 00" + END), division=1))


def test_a_tiny_file_that_packs_endless_beats_into_a_second_is_refused():
    wild_tempo = "00 ff 51 03 00 00 01"
    with pytest.raises(ChordpathError, match="200,000 beats"):
        read_midi(raw_midi(chunk(wild_tempo + "00 90 3c 40 a0 80 00 80 3c 00" + END), division=1))


def test_a_missing_note_off_ends_at_the_next_strike_or_the_end_of_its_track():
    first = track(
        (0, "90 3c 40"), *played(2, 3, 60), *played(5, 6, 60), (5, "90 40 40"), (8, "b0 0a 40")
    )
    table = read_midi(raw_midi(first, track(*played(0, 16, 36, channel=1))))
    assert spans(table) == [(0, 16, 36), (0, 2, 60), (2, 3, 60), (5, 6, 60), (5, 8, 64)]


def test_a_note_off_at_the_very_end_does_not_smear_later_notes():
    table = read_midi(midi((0, "90 3c 40"), *played(2, 3, 60), *played(6, 7, 60), (64, "80 3c 00")))
    assert spans(table) == [(0, 2, 60), (2, 3, 60), (6, 7, 60)]


def test_overlapping_notes_of_one_pitch_keep_their_ends():
    table = read_midi(midi(*played(0, 1.25, 60), *played(1, 2.25, 60), *played(2, 3, 60)))
    assert spans(table) == [(0, 1, 60), (1, 2, 60), (2, 3, 60)]


def test_tempo_in_a_later_track():
    table = read_midi(raw_midi(track(*played(0, 4, 60)), track((2, "ff 51 03 0f 42 40"))))
    assert table.timeline.to_seconds([2, 4]).tolist() == [1, 3]


def test_type_2_tracks_follow_one_another():
    table = read_midi(raw_midi(track(*NOTE), track(*played(0, 1, 62)), format=2))
    assert spans(table) == [(0, 2, 60), (2, 3, 62)]


@pytest.mark.parametrize(
    ("controls", "releases"),
    [
        ([(0.5, "b0 40 7f"), (5, "b0 40 00")], [5, 5]),
        ([(0.5, "b1 40 7f"), (5, "b1 40 00")], [1, 3]),
        ([(0.5, "b0 40 7f"), (1, "b0 40 00"), (1, "b0 40 7f"), (5, "b0 40 00")], [1, 5]),
        ([(0.5, "b0 42 7f"), (5, "b0 42 00")], [5, 3]),
        ([(0.5, "b0 40 7f"), (4, "b0 79 00")], [4, 4]),
        ([(0.5, "b0 40 7f"), (1.5, "b0 78 00"), (5, "b0 40 00")], [1.5, 5]),
        ([(0.5, "b0 7b 00")], [0.5, 3]),
    ],
    ids=["sustain", "other channel", "change", "sostenuto", "reset", "sound off", "notes off"],
)
def test_controllers_in_another_track(controls, releases):
    data = raw_midi(track(*played(0, 1, 60), *played(2, 3, 64)), track(*controls, (8, "b0 0a 40")))
    assert read_midi(data).notes["release"].tolist() == releases


@pytest.mark.parametrize(
    ("setup", "channel", "pitches"),
    [
        ([], 9, []),
        ([(0, "b9 00 00"), (0, "c9 00")], 9, []),
        ([(0, "b9 00 79"), (0, "c9 00")], 9, [60]),
        ([(0, "b0 00 78"), (0, "c0 00")], 0, []),
        ([(0, "b0 00 7f"), (0, "c0 00")], 0, []),
        ([GS_RESET, (0, "b0 00 7f"), (0, "c0 00")], 0, [60]),
        ([(0, "f0 0a 41 10 42 12 40 1a 15 02 0f f7")], 10, []),
        ([(0, "f0 0a 41 10 42 12 40 10 15 00 1b f7")], 9, [60]),
        ([(0, "f0 08 43 10 4c 08 02 07 02 f7")], 2, []),
        ([(0, "c0 7b")], 0, []),
        ([(0, "c0 72")], 0, [60]),
        ([(0, "b0 65 00"), (0, "b0 64 02"), (0, "b0 06 42")], 0, [62]),
        ([(0, "b0 65 00"), (0, "b0 64 02"), (0, "b0 63 01"), (0, "b0 06 42")], 0, [60]),
        ([(0, "f0 07 7f 7f 04 04 00 3d f7")], 3, [57]),
    ],
    ids=[
        "GM drums", "bank 0 on drums", "GM2 melody on 10", "GM2 drums", "XG drums", "GS MT-32",
        "GS drum part", "GS melody on 10", "XG drum part", "birds", "steel drums", "coarse tuning",
        "NRPN", "master tuning",
    ],
)  # fmt: skip
def test_what_a_channel_plays(setup, channel, pitches):
    table = read_midi(midi(*setup, *played(0, 1, 60, channel=channel)))
    assert table.notes["pitch"].tolist() == pitches


def test_ports_have_their_own_channels():
    other = track((0, "ff 21 01 01"), (0, "c0 7b"), (0, "b0 40 7f"), *played(0, 4, 70))
    assert spans(read_midi(raw_midi(track(*NOTE), other)), "release") == [(0, 2, 60)]


def test_loudness_programs_and_names():
    quiet = track(
        (0, "ff 03 04 42617373"),
        (0, "c1 21"),
        (0, "b1 07 32"),
        *played(0, 1, 40, channel=1, velocity=127),
    )
    table = read_midi(raw_midi(track((0, "ff 03 04 536f6e67")), quiet))
    assert (table.title, table.part_names) == ("Song", ("Bass",))
    assert (table.notes["loudness"][0], table.notes["program"][0]) == (0.5, 33)


def test_a_mido_file_reads_like_its_bytes(tmp_path):
    (tmp_path / "a.MID").write_bytes(midi(*cadence_events()))
    assert spans(read_notes(mido.MidiFile(tmp_path / "a.MID"))) == spans(
        read_notes(tmp_path / "a.MID")
    )


def _agrees_with_mido(path):
    try:
        theirs = mido.MidiFile(path)
    except OSError, ValueError, EOFError, mido.KeySignatureError:
        return False
    data = path.read_bytes()
    events = smf.read_events(data, smf.read_layout(data))
    wanted, tick = [], 0
    for number, messages in enumerate(theirs.tracks):
        tick = tick if theirs.type == 2 else 0
        for message in messages:
            tick += message.time
            if hasattr(message, "channel") and not message.is_meta:
                wanted.append((tick, number, *message.bytes()))
    status = events.kinds | events.channels % 16
    rows = np.column_stack([events.ticks, events.tracks, status, events.first, events.second])
    ours = [tuple(row[:4] if 0xC0 <= row[2] < 0xE0 else row) for row in rows.tolist()]
    assert ours == sorted(wanted, key=lambda event: event[0]), path
    if theirs.type != 2 and theirs.ticks_per_beat > 0:
        table, seconds, last = read_midi(data), 0.0, 0.0
        for message in theirs:
            seconds += message.time
            last = seconds if message.type == "note_on" and message.velocity else last
        tick = events.ticks[(events.kinds == smf.NOTE_ON) & (events.second > 0)].max(initial=0)
        assert table.timeline.to_seconds(tick / theirs.ticks_per_beat) == pytest.approx(last), path
    return True


def test_the_format_suites_are_read_and_agree_with_mido(data):
    paths = [p for p in sorted(data.glob("formats/*midi/*.mid")) if "-all-" not in p.name]
    assert sum(map(_agrees_with_mido, paths)) > 50
    for path in sorted(data.glob("formats/odd-midi/*.mid")):
        assert read_notes(path).notes["pitch"].tolist() == [60, 64, 67], path
    scale = [60, 62, 64, 65, 67, 69, 71, 72]
    for name in ("running-status-sysex", "non-midi-track", "sysex-7f-04-04-master-coarse-tuning"):
        assert read_notes(data / f"formats/midi/test-{name}.mid").notes["pitch"].tolist() == scale


@pytest.mark.sweep
def test_every_midi_file_is_read_and_agrees_with_mido(data):
    paths = sorted(data.rglob("*.mid"))
    for path in paths:
        read_notes(path)
    assert sum(map(_agrees_with_mido, paths)) > len(paths) - 20


@pytest.mark.parametrize(
    ("title", "encoding"),
    [
        ("Für Elise", "cp1252"), ("São João", "cp1252"), ("L\u2019été", "cp1252"),
        ("荒城の月", "shift_jis"), ("茉莉花", "gb2312"), ("Étude in B♭", "utf-8"),
    ],
)  # fmt: skip
def test_a_title_in_any_common_encoding(title, encoding):
    name = title.encode(encoding)
    assert read_midi(midi((0, f"ff 03 {len(name):02x} {name.hex()}"), *NOTE)).title == title


def _with_first_bar(quarters_a_minute):
    """A bar of 1/4 with a chord in its second half, and then 4/4 at 120."""
    tempo = f"ff 51 03 {round(60e6 / quarters_a_minute):06x}"
    first = [(0, "ff 58 04 01 02 18 08"), (0, tempo), *played(0.5, 5, 48, 64, 67)]
    later = [(1, "ff 58 04 04 02 18 08"), (1, "ff 51 03 07a120"), *played(5, 9, 43, 62, 71)]
    return read_midi(midi(*first, *later, *played(0.25, 0.75, 72)))


def test_notes_of_a_set_up_bar_are_struck_on_the_first_downbeat():
    assert spans(_with_first_bar(1000))[:4] == [
        *((1, 5, pitch) for pitch in (48, 64, 67)),
        (1, 1 + 1 / 480, 72),
    ]


@pytest.mark.parametrize("tempo", [120, 200])
def test_a_pickup_that_takes_time_stays_one(tempo):
    assert _with_first_bar(tempo).notes["onset"][:2].tolist() == [0.25, 0.5]
