"""What each output and each parameter means."""

from dataclasses import replace

import numpy as np
import pytest

import chordpath
from chordpath import Analysis, Chord, Key, Segment
from chordpath_core.model import model
from chordpath_core.model.emissions import Gaussians
from chordpath_core.model.model import Model
from chordpath_core.theory import vocabulary
from chordpath_core.theory.key import KEYS, SCALES
from chordpath_plugin.analyze import extract_features
from chordpath_plugin.features import spectrum
from chordpath_plugin.features.nnls import ChromaSettings
from chordpath_plugin.io import samples
from chordpath_plugin.vamp import descriptors, outputs
from chordpath_plugin.vamp.descriptors import KEY, OWN_MODEL, OWN_VOCABULARY, PARAMETERS
from sounds import RATE, band, progression
from vamp_runs import Instance, labels, python_host, times, values

vamp, vampyhost = python_host(), python_host("vampyhost")

BAND = band(np.arange(33) / 2)
_runs = []


@pytest.fixture
def found():
    """Every output for eight bars of a band, with the default parameters."""
    if not _runs:
        _runs.append(Instance(parameters={}).run(BAND))
    return _runs[0]


def test_a_step_shorter_than_a_frame_keeps_its_score():
    audio = extract_features((progression(), RATE))
    trace = chordpath.analyze((progression(), RATE)).trace
    edges = np.append(trace.step_edges[:-2], trace.step_edges[-1] - [0.001, 0])
    by_frame = outputs._by_frame(replace(trace, step_edges=edges), audio)["loglikelihood"].values
    assert len(by_frame) == len(audio.times)
    assert by_frame.sum() == pytest.approx(trace.path_log_scores.sum(), rel=1e-4)


def test_every_output_has_the_shape_that_it_declares(found):
    for declared in Instance().plugin.get_outputs():
        features = found[declared["identifier"]]
        starts = times(features)
        assert starts[0] == 0 and starts[-1] <= 16 and np.all(np.diff(starts) >= 0)
        assert {"duration" in feature for feature in features} == {declared["hasDuration"]}
        assert {len(feature.get("values", ())) for feature in features} == {declared["binCount"]}
        if declared["sampleType"] == vampyhost.FIXED_SAMPLE_RATE:
            assert starts * declared["sampleRate"] == pytest.approx(np.arange(173))
        if declared["binCount"]:
            grid = values(features)
            assert np.isfinite(grid).all() and len(declared["binNames"]) == grid.shape[1]
            if declared["hasKnownExtents"]:
                assert declared["minValue"] <= grid.min() <= grid.max() <= declared["maxValue"]
            if declared["isQuantized"]:
                assert not (grid % declared["quantizeStep"]).any()


def test_regions_notes_and_numerals_are_those_of_the_analysis(found):
    segments = chordpath.analyze((BAND, RATE)).segments
    regions, notes = found["chordregions"], found["chordnotes"]
    assert labels(regions) == [segment.chord.name for segment in segments]
    assert values(regions)[:, 0] == pytest.approx([s.confidence for s in segments], abs=0.01)
    ends = times(regions) + times(regions, "duration")
    assert ends == pytest.approx([segment.end for segment in segments], abs=1e-3)
    assert values(notes)[times(notes) == 0, 0].tolist() == [48, 60, 64, 67]
    assert labels(found["numerals"]) == ["C: I", *(segment.numeral for segment in segments[1:])]
    assert (labels(found["key"]), values(found["key"]).tolist()) == (["C major"], [[1]])


def test_beats_carry_their_bar_numbers(found):
    assert labels(found["beats"]) == [
        f"{bar}.{beat}" for bar in range(1, 9) for beat in range(1, 5)
    ]
    assert times(found["beats"]) == pytest.approx(np.arange(32) / 2, abs=0.04)


def test_metre_and_sections_are_those_of_the_analysis(found):
    assert labels(found["metre"]) == ["4/4"]
    assert values(found["metre"])[0] == pytest.approx([120], abs=1)
    sections = chordpath.analyze((BAND, RATE)).sections
    assert labels(found["sections"]) == [section.label for section in sections]
    assert times(found["sections"]) == pytest.approx([s.start for s in sections], abs=1e-3)


def test_key_tempo_and_metre_can_be_given():
    choices = {parameter.identifier: parameter.choices for parameter in PARAMETERS}
    key, metre = choices["key"].index("G mixolydian"), choices["metre"].index("2/2")
    found = Instance(parameters={"key": key, "tempo": 62, "metre": metre}).run(BAND)
    assert (labels(found["key"]), labels(found["numerals"])[0]) == (["G mixolydian"], "G: IV")
    assert labels(found["metre"]) == ["2/2"]
    assert times(found["beats"]) == pytest.approx(np.arange(16), abs=0.04)


def test_a_tempo_that_cannot_hold_is_a_labelled_error():
    (label,) = labels(Instance(parameters={"tempo": 3}).run(BAND)["simplechord"])
    assert label == f"{descriptors.ERROR_PREFIX}the tempo is 3; it must be 20 to 400"


def test_the_rows_of_the_grids_are_what_they_are_named(found):
    def strongest(output, seconds, count=1):
        names = Instance().plugin.get_output(output)["binNames"]
        row = values(found[output])[round(seconds * descriptors.FRAME_RATE)]
        return {names[index] for index in np.argsort(row)[-count:]}

    assert strongest("chroma", 3, count=3) == {"A", "C", "E"}
    assert [strongest("basschroma", seconds) for seconds in (2.2, 4.2)] == [{"A"}, {"F"}]
    assert [strongest("posteriors", seconds) for seconds in (3, 5)] == [{"Am"}, {"F"}]
    assert values(found["posteriors"]).sum(axis=1) == pytest.approx(1, abs=1e-4)


def test_the_curves_follow_the_decoder(found):
    trace = chordpath.analyze((BAND, RATE)).trace
    assert values(found["harmonicchange"])[:, 0] == pytest.approx(trace.change, abs=0.01)
    assert values(found["loglikelihood"]).sum() == pytest.approx(trace.path_log_scores.sum(), 0.01)


def test_the_tuning_is_that_of_the_music():
    (tuning,) = Instance().run(progression(semitones=0.3))["tuning"]
    assert tuning["values"][0] == pytest.approx(447.7, abs=1)


@pytest.mark.parametrize(
    ("chord", "lead_sheet", "harte"),
    [
        ("Bb:maj", "Bb", "Bb"),
        ("C:maj/3", "C/E", "C/3"),
        ("A:min7", "Am7", "A:min7"),
        ("C:maj7", "Cmaj7", "C:maj7"),
        ("B:hdim7", "Bm7b5", "B:hdim7"),
        ("A:7(b9)", "A7b9", "A:7(b9)"),
        ("N", "N", "N"),
    ],
)
def test_labels_are_in_the_style_of_chordino(chord, lead_sheet, harte):
    assert outputs.chord_label(Chord.parse(chord), harte=False) == lead_sheet
    assert outputs.chord_label(Chord.parse(chord), harte=True) == harte


def test_numerals_are_ascii_and_name_each_new_key():
    readings = [("B:hdim7", "C", "viiø7"), ("N", "C", None), ("Bb:min", "Bbm", "i")]
    segments = tuple(
        Segment(index, index + 1, Chord.parse(chord), Key.parse(key), roman)
        for index, (chord, key, roman) in enumerate(readings)
    )
    analysis = Analysis(segments, trace=chordpath.analyze((BAND, RATE)).trace)
    features = outputs.features_of(analysis, extract_features((BAND, RATE)), harte=False)
    assert features["numerals"].labels == ["C: vii7(b5)", "N", "bb: i"]
    assert features["key"].values == [1, 23]


def test_a_script_for_chordino_needs_only_another_key():
    chordino = {"useNNLS": 1, "rollon": 0, "tuningmode": 0, "whitening": 1, "s": 0.7}
    chordino |= {"boostn": 0.1, "usehartesyntax": 1}
    first_four = ["simplechord", "chordnotes", "harmonicchange", "loglikelihood"]
    assert vamp.get_outputs_of(KEY)[:4] == first_four
    chords = vamp.collect(progression(), RATE, KEY, parameters=chordino)["list"]
    assert labels(chords) == ["C", "A:min", "F", "G", "N"]


@pytest.mark.parametrize(
    ("parameters", "settings"),
    [
        ({}, {}),
        ({"useNNLS": 0}, {"use_nnls": False}),
        ({"rollon": 5}, {"roll_on": 5}),
        ({"tuningmode": 1}, {"local_tuning": True}),
        ({"whitening": 0.5}, {"whitening": 0.5}),
        ({"s": 0.9}, {"spectral_shape": 0.9}),
    ],
)
def test_each_chroma_parameter_reaches_its_setting(parameters, settings):
    drifting = np.concatenate([progression((3,) * 4, semitones=shift) for shift in (-0.2, 0.2)])
    chroma = np.roll(values(Instance(parameters=parameters).run(drifting)["chroma"]), -3, axis=1)
    expected = extract_features((drifting, RATE), settings=ChromaSettings(**settings)).treble
    assert chroma == pytest.approx(expected, abs=0.01)
    assert np.allclose(chroma, extract_features((drifting, RATE)).treble, atol=0.05) == (
        not settings
    )


def test_boostn_turns_doubtful_passages_into_no_chord(folder):
    triads = vocabulary.load_vocabulary("majmin")
    Model("chroma", triads, Gaussians.at_templates(triads)).save(folder / OWN_MODEL)
    sound = progression()
    sound += np.random.default_rng(0).normal(0, np.linspace(0, 0.06, len(sound)))

    def no_chord_seconds(boost):
        regions = Instance(parameters={"model": 4, "boostn": boost}).run(sound)["chordregions"]
        return times(regions, "duration")[np.array(labels(regions)) == "N"].sum()

    assert no_chord_seconds(0) + 1 < no_chord_seconds(1)


def test_the_model_and_the_vocabulary_can_be_chosen(folder):
    (folder / OWN_VOCABULARY).write_text("C F G7\n")
    regions = Instance(parameters={"model": 2, "vocabulary": 4}).run(BAND)["chordregions"]
    expected = chordpath.analyze((BAND, RATE), model="templates", vocabulary=["C", "F", "G7"])
    assert set(labels(regions)) == {"C", "F", "G7"}
    assert values(regions)[:, 0] == pytest.approx([s.confidence for s in expected.segments], 0.01)


def test_the_descriptors_agree_with_the_analysis():
    choices = {parameter.identifier: parameter.choices for parameter in PARAMETERS}
    assert choices["model"] == (*model.NAMES, OWN_MODEL)
    assert set(choices["vocabulary"]) == {"default", *vocabulary.NAMES, OWN_VOCABULARY}
    keys = [Key.parse(name) for name in choices["key"][1:]]
    assert keys[:24] == KEYS
    assert len({(key.tonic.pitch_class, key.scale) for key in keys}) == 12 * len(SCALES)
    assert descriptors.FRAME_RATE == spectrum.RATE / spectrum.HOP
    assert descriptors.MAX_CHANNELS == samples.MAX_CHANNELS
