"""The HMM on evidence made by hand, so that nothing rests on a network's close decisions."""

import pickle

import numpy as np
import pytest
from music21 import corpus

from chordpath import Chord, ChordpathError, Key, analyze
from chordpath_core.decoding.decoder import decode_evidence
from chordpath_core.decoding.hints import NO_HINTS, Hints
from chordpath_core.decoding.tonality import keys_of_chords
from chordpath_core.model.evidence import Evidence, keys_of
from chordpath_core.model.frames import Frames
from chordpath_core.model.model import load_model
from chordpath_core.theory.spans import Spans
from small_songs import timeline_of

MODEL = load_model(None, "midi")
SCALES = MODEL.emissions.scales


def decoded(steps, hints=NO_HINTS, model=MODEL, change=0.4, keys=("C", "Eb"), **more):
    """A step lasts a beat, and is a chord's name or the probabilities of some."""
    rows = [{step: 1} if isinstance(step, str) else step for step in steps]
    names = list(dict.fromkeys([*(name for row in rows for name in row), "N"]))
    table = np.array([[row.get(name, 0) for name in names] for row in rows], np.float32)
    count, timeline = len(rows), more.pop("timeline", None)
    edges, weights = np.arange(count + 1) / 2, np.full(count, 10.0)
    frames = Frames(
        edges, np.ones((count, 12)), np.zeros(count, bool), None, None, weights, timeline
    )
    plausible = [key in map(Key.parse, keys) for key in keys_of(SCALES)]
    key_scores = np.tile(np.where(plausible, -1.0, -20.0), (count, 1))
    chords, changes = tuple(map(Chord.parse, names)), np.broadcast_to(change, count)
    evidence = Evidence.of(frames, np.arange(count), chords, table, SCALES, key_scores, changes)
    return decode_evidence(evidence, frames, model, hints, **more)


def names(result):
    return " ".join(segment.chord.name for segment in result.segments)


def throughout(key):
    return Hints(keys=Spans(np.array([0, np.inf]), [Key.parse(key)]))


def pin(start, end, name):
    return Hints(pins=Spans.of([(start, end, Chord.parse(name))]))


def test_the_transitions_settle_a_chord_in_doubt():
    steps = ["Dm7", "Dm7", {"G7": 0.495, "Gb7": 0.505}, "C", "C"]
    assert names(decoded(steps)) == "Dm7 G7 C"
    assert names(decoded(steps, model=MODEL.without_harmony())) == "Dm7 Gb7 C"


def test_the_chords_settle_a_key_in_doubt():
    assert decoded(["C", "F", "G7", "C"]).key == Key.parse("C")
    assert decoded(["Eb", "Ab", "Bb7", "Eb"]).key == Key.parse("Eb")


def test_a_given_key_changes_the_chords_in_doubt():
    steps = ["G", {"Cm": 0.5, "C": 0.5}, "G"]
    assert names(decoded(steps, throughout("C minor"))) == "G Cm G"
    assert names(decoded(steps, throughout("G major"))) == "G C G"


@pytest.mark.parametrize("key", ["D dorian", "C# major", "A minor"])
def test_a_given_key_is_kept_as_spelled(key):
    assert {s.key for s in decoded(["C", "F", "G"], throughout(key)).segments} == {Key.parse(key)}


@pytest.mark.parametrize(("change", "starts"), [(1.2, [0, 1.2, 2]), (1.9, [0, 2])])
def test_a_given_key_may_change_under_a_held_chord(change, starts):
    keys = Spans(np.array([0, change, np.inf]), [Key.parse("C"), Key.parse("G")])
    segments = decoded([*"CCCCGG"], Hints(keys=keys)).segments
    assert [segment.start for segment in segments] == starts
    assert [segment.key for segment in segments[:2]] == keys.values


def test_a_picardy_ending_is_in_its_own_key():
    last = analyze(corpus.getWork("bach/bwv66.6")).segments[-1]
    assert (last.key.name, last.numeral) == ("F# minor", "I")


def test_extensions_are_chosen_over_the_whole_chord():
    passing = [{"C": 0.9, "Cadd9": 0.1}] * 3 + [{"C": 0.05, "Cadd9": 0.95}]
    assert names(decoded(passing, change=0.1)) == "C"
    assert names(decoded(["C7", "C7", "C7b9", "C7b9"], change=[0, 0, 0.9, 0])) == "C7 C7b9"


def test_doubt_about_an_extension_costs_a_chord_nothing():
    assert names(decoded([{"G9": 0.25, "G13": 0.2, "G7": 0.2, "Dm6": 0.35}] * 4)) == "G9"


def test_a_pin_holds_against_the_evidence_and_keeps_its_spelling():
    result = decoded(["C"] * 4, pin(0.6, 1.3, "A#13"))
    assert names(result) == "C A#13 C"
    pinned = result.segments[1]
    assert (pinned.start, pinned.end, pinned.confidence) == (0.6, 1.3, 1)


def test_a_pin_changes_its_neighbours():
    steps = [{"Am7": 0.51, "C6": 0.49}] * 4
    assert names(decoded(steps, model=MODEL.without_harmony(), change=0.01)) == "Am7"
    assert names(decoded(steps, pin(0.5, 1, "C6"), change=0.01)) == "C6"


@pytest.mark.parametrize(
    ("per", "expected"), [("bar", "C G"), ("half-bar", "C G Am G"), ("beat", "C F G Am G")]
)
def test_at_most_one_chord_in_each(per, expected):
    steps = ["C", "C", "C", {"F": 0.8, "C": 0.2}, "G", "G", {"Am": 0.8, "G": 0.2}, "Am", *"GGGG"]
    timeline = timeline_of([(number, "4/4", 4) for number in (1, 2, 3)])
    assert names(decoded(steps, Hints(per=per), timeline=timeline)) == expected


def test_chords_start_only_at_the_times_allowed():
    result = decoded([*"CCGG"], change_times=np.array([0.3, 1.1, 1.7]))
    assert [(s.start, s.chord.name) for s in result.segments] == [(0, "C"), (1.1, "G")]


@pytest.mark.parametrize(
    ("hints", "cause"), [(Hints(per="bar"), "no steady beat"), (pin(9, 10, "C"), "after the music")]
)
def test_a_hint_that_cannot_hold_is_refused(hints, cause):
    with pytest.raises(ChordpathError, match=cause):
        decoded(["C"], hints)


def test_posteriors_follow_the_path_and_survive_a_pickle():
    trace = pickle.loads(pickle.dumps(decoded(["C", {"G": 0.7, "G9": 0.2, "Em": 0.1}, "C"]))).trace
    assert trace.posteriors.sum(axis=1) == pytest.approx(1, abs=1e-4)
    assert trace.posteriors.argmax(axis=1).tolist() == trace.path.tolist()


@pytest.mark.parametrize(
    ("progression", "key"),
    [
        ("Dm7 G7 C", "C major"),
        ("Am Dm E7 Am", "A minor"),
        ("F7 Bb7 F7 F7 Bb7 Bb7 F7 F7 C7 Bb7 F7 C7", "F blues"),
        ("A G D A A G D A", "A mixolydian"),
    ],
)
def test_chords_alone_give_their_key(progression, key):
    chords = list(map(Chord.parse, progression.split()))
    assert keys_of_chords(Spans(np.arange(len(chords) + 1.0), chords)).values == [Key.parse(key)]
