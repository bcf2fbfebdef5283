import pytest

from chordpath_symbolic.midi.reader import read_midi
from written_music import played, raw_midi, track


def named(name, pitch, channel):
    title = (0, f"ff 03 {len(name):02x} {name.encode().hex()}")
    return track(title, *played(0, 1, pitch, channel=channel))


def pitches(*tracks):
    return sorted(read_midi(raw_midi(*tracks)).notes["pitch"].tolist())


@pytest.mark.parametrize("name", ["DRUMS 2", "Loop drum", "SubDrums", "Perc.", "Hi-Hat", "Shaker"])
def test_a_track_named_as_drums_is_left_out(name):
    assert pitches(named("Piano", 60, 0), named(name, 42, 11)) == [60]


@pytest.mark.parametrize("name", ["Steel Drums", "Perc Organ", "Percussive", "Drummer", "Upper"])
def test_other_names_keep_their_notes(name):
    assert pitches(named("Piano", 60, 0), named(name, 42, 11)) == [42, 60]


def test_a_title_or_the_only_sounding_track_is_no_drum_track():
    assert pitches(named("Distant Drums", 60, 0), named("Bass", 42, 1)) == [42, 60]
    assert pitches(track(), named("Distant Drums", 60, 0)) == [60]
