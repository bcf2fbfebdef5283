import io
import wave

import mido
import numpy as np
import pytest

import chordpath
from chordpath_symbolic.midi import smf
from chordpath_symbolic.midi.reader import read_midi
from chordpath_symbolic.writeback.midi import CHORD_TRACK, MARKER_TRACK, unwrapped, wrapped
from written_music import (
    cadence_events,
    cadence_score,
    chunk,
    midi,
    played,
    raw_midi,
    spans,
    track,
    write_labels,
)

SONG = midi((0, "ff 03 04 83738341"), (4, "ff 51 03 0f 42 40"), *cadence_events(), format=0)
MARKERS = [(0, "C"), (2, "F"), (6, "G"), (10, "C")]


@pytest.fixture
def annotated(tmp_path):
    def run(data, source="in.mid", output="out.mid", **options):
        (tmp_path / source).write_bytes(data)
        run.counts = chordpath.annotate(tmp_path / source, tmp_path / output, force=True, **options)
        return (tmp_path / output).read_bytes()

    return run


def markers(data):
    found, seconds = [], 0
    for message in mido.MidiFile(file=io.BytesIO(data)):
        seconds += message.time
        if message.type == "marker":
            found.append((round(seconds, 6), message.text))
    return found


def tracks(data):
    return [data[start:stop] for start, stop in smf.read_layout(data).tracks]


def chord_track(data):
    table = read_midi(data)
    return table.select(table.notes["part"] == table.part_names.index(CHORD_TRACK))


def marker(at, text):
    return at, f"ff 06 {len(text):02x} {text.encode().hex()}"


def test_a_type_0_file_gains_one_track_of_markers(annotated):
    data = annotated(SONG)
    assert markers(data) == MARKERS
    assert (data[8:12], data[12 : len(SONG)]) == (b"\0\1\0\2", SONG[12:])
    assert markers(annotated(SONG, roman=True))[:2] == [(0, "C (C: I)"), (2, "F (IV)")]


def test_smpte_markers_count_frames(annotated):
    data = annotated(midi(*cadence_events(), division=0xE728))
    events = smf.read_events(data, smf.read_layout(data))
    assert [m.tick for m in events.messages if m.kind == smf.MARKER] == [0, 1920, 3840, 5760]


def test_type_2_patterns_still_play_in_turn(annotated):
    original = raw_midi(
        track(*played(0, 4, 48, 64, 67)), track(*played(0, 4, 43, 59, 62)), format=2
    )
    data = annotated(original)
    assert markers(data) == [(0, "C"), (2, "G")]
    assert spans(read_midi(data)) == spans(read_midi(original))
    assert tracks(data)[1].endswith(tracks(original)[1])


def test_other_chunks_and_a_riff_wrapper_are_kept(annotated):
    extra = chunk(b"words", b"XFKM")
    original = wrapped(SONG + extra, b"") + b"LIST\0\0\0\0"
    data = annotated(original, source="in.rmi", output="out.rmi")
    assert int.from_bytes(data[4:8], "little") == len(data) - 8
    assert data.endswith(b"LIST\0\0\0\0")
    assert annotated(original, source="in.rmi") == unwrapped(data) == annotated(SONG) + extra


def test_the_chord_track_plays_on_a_free_channel(annotated):
    data = annotated(midi((0, "c1 05"), *cadence_events()), chord_track=True)
    assert spans(chord_track(data))[4:8] == [(4, 8, 41), (4, 8, 57), (4, 8, 60), (4, 8, 65)]
    last = mido.MidiFile(file=io.BytesIO(data)).tracks[-1]
    assert {message.channel for message in last if not message.is_meta} == {2}


def test_no_free_channel_is_an_error(annotated):
    full = midi(*(event for channel in range(16) for event in played(0, 4, 60, channel=channel)))
    with pytest.raises(chordpath.ChordpathError, match="every MIDI channel"):
        annotated(full, chord_track=True)


def test_annotating_twice_doubles_nothing_and_replace_swaps_both_tracks(annotated, tmp_path):
    labels = write_labels(tmp_path / "in.lab", (0, "Ebm"), (6, "F#7"))
    edited = annotated(SONG, chord_track=True, labels=labels)
    assert markers(edited) == [(0, "Ebm"), (6, "F#7")]
    assert annotated(edited, chord_track=True, labels=labels) == edited
    assert annotated.counts == (0, 2)
    assert annotated(edited, replace=True) == annotated(SONG, chord_track=True)


def test_the_users_chord_markers_keep_their_bars_but_section_markers_do_not(annotated):
    song = midi(marker(0, "Intro"), marker(4, "Dm7"), *cadence_events())
    assert [text for _, text in markers(annotated(song))] == ["Intro", "C", "Dm7"]
    filled = markers(annotated(song, fill=True))
    assert [text for _, text in filled] == ["Intro", "C", "Dm7", "G", "C"]
    annotated(midi(marker(0, "A"), marker(8, "B-2"), *cadence_events()))
    assert annotated.counts == (4, 0)


def test_a_mido_file_gives_a_new_one():
    original = mido.MidiFile(file=io.BytesIO(SONG))
    result = chordpath.annotate(original)
    assert (len(original.tracks), result.tracks[0]) == (1, original.tracks[0])
    assert result.tracks[1].name == MARKER_TRACK


def test_a_score_becomes_midi_with_markers(annotated):
    data = annotated(cadence_score(), source="in.xml")
    assert markers(data) == [(0, "C"), (2, "F"), (4, "G"), (6, "C")]
    assert len(read_midi(data).notes) == 16


def test_a_recording_becomes_a_chord_track(annotated):
    times = np.arange(3 * 8000) / 8000
    samples = np.concatenate(
        [
            sum(np.sin(2 * np.pi * 440 * 2 ** ((pitch - 69) / 12) * times) for pitch in pitches)
            for pitches in ((48, 60, 64, 67), (43, 59, 62, 67))
        ]
    )
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes((samples * 6000).astype("<i2").tobytes())
    data = annotated(buffer.getvalue(), source="in.wav", model="textbook")
    assert markers(data) == [(0, "C"), (pytest.approx(3, abs=0.3), "G")]
    assert chord_track(data).notes["pitch"].tolist() == [36, 55, 60, 64, 43, 55, 59, 62]
    with pytest.raises(chordpath.ChordpathError, match="no score to write in"):
        annotated(buffer.getvalue(), source="in.wav", output="out.xml")


def _check_file(path, output):
    chordpath.annotate(path, output, replace=True, force=True)
    before, after = tracks(path.read_bytes()), tracks(output.read_bytes())
    assert len(after) == len(before) + 1
    assert all(new.endswith(old) for old, new in zip(before, after, strict=False)), path
    assert smf.read_layout(path.read_bytes()).format == 2 or after[:-1] == before
    try:
        file = mido.MidiFile(output)
    except OSError, ValueError, EOFError, mido.KeySignatureError:
        with pytest.raises((OSError, ValueError, EOFError, mido.KeySignatureError)):
            mido.MidiFile(path)
        return
    if file.ticks_per_beat < 0:
        return
    for messages in file.tracks[:-1]:  # leave only the tempos beside our markers
        times = np.cumsum([message.time for message in messages]).tolist()
        tempos = [(at, m) for at, m in zip(times, messages, strict=True) if m.type == "set_tempo"]
        waits = np.diff([at for at, _ in tempos], prepend=0).tolist()
        messages[:] = [m.copy(time=wait) for wait, (_, m) in zip(waits, tempos, strict=True)]
    buffer = io.BytesIO()
    file.save(file=buffer)
    segments = chordpath.analyze(path).segments
    changes = [s for i, s in enumerate(segments) if not i or s.chord != segments[i - 1].chord]
    wanted = [(pytest.approx(s.start, abs=0.005), s.chord.name) for s in changes]
    assert markers(buffer.getvalue()) == wanted, path


def test_the_format_suites(data, tmp_path):
    paths = [p for p in sorted(data.glob("formats/*midi/*.mid")) if "-all-" not in p.name]
    assert len(paths) > 60
    for path in paths:
        _check_file(path, tmp_path / "out.mid")


@pytest.mark.sweep
def test_real_songs_and_performances(data, tmp_path):
    patterns = ("*/tune/[Pb]*.mid", "pop909-cl/train/*1.mid")
    paths = sorted(path for pattern in patterns for path in data.glob(pattern))
    assert len(paths) > 100
    for path in paths:
        _check_file(path, tmp_path / "out.mid")


def test_the_chord_track_plays_the_markers_that_were_kept(annotated, tmp_path):
    (tmp_path / "mine.lab").write_text("0\t100\tF#:maj\n")
    corrected = annotated(SONG, labels=tmp_path / "mine.lab", roman=True)
    notes = chord_track(annotated(corrected, chord_track=True)).notes
    assert set(notes["pitch"][notes["onset"] == 0] % 12) == {6, 10, 1}
