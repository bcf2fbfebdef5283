import pkgutil
import subprocess
import sys
from importlib import metadata

import numpy as np
import pytest
from music21 import chord, corpus, stream
from threadpoolctl import threadpool_info, threadpool_limits

import chordpath
import chordpath_core.hmm
from chordpath.labels.exports import render
from chordpath_core.model.network_emissions import Network
from small_songs import labels_in, midi_song, run, write_song
from sounds import progression, write_wav

EXPECTED = ["C:maj", "F:maj", "G:maj", "C:maj"]
PITCHES = [[60, 64, 67], [60, 65, 69], [62, 67, 71], [60, 64, 67]]


def chords(source, **options):
    analysis = chordpath.analyze(source, model="textbook", **options)
    assert isinstance(analysis, chordpath.Analysis)
    return [str(segment.chord) for segment in analysis.segments if segment.chord]


def imported_by(code):
    script = f"import sys, chordpath; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


@pytest.mark.parametrize("name", ["song.mid", "SONG.MID", "song", "song.wav", "song.xml"])
def test_midi_under_any_name(tmp_path, name):
    assert chords(write_song(tmp_path / name)) == EXPECTED


def test_a_chart_of_midi_does_without_masked_arrays(tmp_path):
    """`np.unique` and `np.median` would import them, which slows every run."""
    song = str(write_song(tmp_path / "song.mid"))
    assert "numpy.ma" not in imported_by(f"chordpath.analyze({song!r}).chart()")


def test_objects():
    assert chords(midi_song()) == EXPECTED
    assert chords(stream.Stream([chord.Chord(p, quarterLength=4) for p in PITCHES])) == EXPECTED
    seconds = np.arange(44100) / 22050
    tones = [
        sum(np.sin(2 * np.pi * 440 * 2 ** ((p - 69) / 12) * seconds) for p in c) for c in PITCHES
    ]
    assert chords((np.concatenate(tones) / 4, 22050)) == EXPECTED


def test_vocabulary_and_transitions_reach_the_decoder(tmp_path):
    assert set(chords(midi_song(), vocabulary=["C", "G"])) == {"C:maj", "G:maj"}
    (tmp_path / "stay.csv").write_text(",C,F,G\nC,1,0,0\nF,0,1,0\nG,0,0,1\n")
    assert chords(midi_song(), transitions=tmp_path / "stay.csv") == ["C:maj"]


def test_chroma_settings_reach_the_front_end(tmp_path):
    drifting = np.r_[np.tile(progression(), 3), np.tile(progression(semitones=0.4), 3)]
    path = write_wav(tmp_path / "choir.wav", drifting)
    local = chordpath.analyze(path, chroma_settings={"local_tuning": True})
    assert not np.allclose(local.trace.chroma, chordpath.analyze(path).trace.chroma, rtol=0.1)
    assert run("analyze", path, "--local-tuning", "-f", "json").stdout == render(local, "json")
    with pytest.raises(chordpath.ChordpathError, match="'rollon' is not a chroma setting"):
        chordpath.analyze(path, chroma_settings={"rollon": 0})


def test_bad_sources(tmp_path):
    (tmp_path / "words.txt").write_text("not music at all\n" * 20)
    for source in (tmp_path / "words.txt", tmp_path / "gone.mid", tmp_path):
        with pytest.raises(chordpath.ChordpathError, match=source.name):
            chordpath.analyze(source)
    with pytest.raises(chordpath.ChordpathError, match="give a path"):
        chordpath.analyze(np.zeros(10))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a.GP5", "is a Guitar Pro file"),
        ("a.pdf", "is a picture"),
        ("a.lab", "holds labels"),
    ],
)
def test_files_that_people_try_are_named_for_what_they_are(tmp_path, name, cause):
    (tmp_path / name).write_text("0 1 C\n")
    with pytest.raises(chordpath.ChordpathError, match=f"{name}: {cause}"):
        chordpath.analyze(tmp_path / name)
    with pytest.raises(chordpath.ChordpathError, match="is a folder"):
        chordpath.annotate(tmp_path, tmp_path / "a.mid")


def test_objects_that_people_try_get_advice():
    chords = [chord.Chord(pitches) for pitches in PITCHES]
    for pair in (chords[:2], ["a.mid", "b.mid"]):
        with pytest.raises(chordpath.ChordpathError, match="cannot analyse a list"):
            chordpath.analyze(pair)
    with pytest.raises(chordpath.ChordpathError, match=r"its \.stream\(\) is a Stream"):
        chordpath.analyze(stream.Stream(chords).notes)


def test_a_flattened_score_keeps_its_pickup_until_it_is_changed():
    def opening(music):
        first = chordpath.analyze(music).segments[0]
        return first.bar, first.beat

    chorale = corpus.parse("bwv66.6", forceSource=True)
    flat = chorale.flatten()
    assert opening(chorale) == opening(flat) == opening(flat.notes.stream()) == (0, 4)
    flat.append(chord.Chord(PITCHES[0]))
    assert opening(flat) == (1, 1)


def test_write_never_replaces_the_source(tmp_path, monkeypatch):
    song = write_song(tmp_path / "song.mid")
    monkeypatch.chdir(tmp_path)
    analysis = chordpath.analyze("song.mid", model="textbook")
    monkeypatch.chdir(tmp_path.parent)
    with pytest.raises(chordpath.ChordpathError, match="is an input"):
        analysis.write(song, "lab")
    analysis.write(tmp_path / "song.lab")
    assert labels_in(tmp_path / "song.lab") == EXPECTED


def test_only_what_is_needed_is_imported(tmp_path):
    assert "numpy" not in imported_by("import chordpath.cli.analyze, chordpath.cli.evaluate")
    used = imported_by(f"chordpath.analyze({str(write_song(tmp_path / 'a.mid'))!r})")
    assert not used & {"av", "music21", "mido", "scipy", "lxml", "click", "chordpath_plugin"}


def test_numpy_keeps_to_one_thread_only_while_we_work(monkeypatch):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if "numpy" in pool["filepath"]}

    during, emission_scores = [], Network.emission_scores
    monkeypatch.setattr(
        Network,
        "emission_scores",
        lambda *a, **k: during.append(threads()) or emission_scores(*a, **k),
    )
    with threadpool_limits(2):
        before = threads()
        chordpath.analyze(midi_song())
        chordpath.analyze((np.sin(np.arange(8000) / 3), 8000))
        assert threads() == before
    assert during == [{1} if before else set()] * 2


def test_the_public_names():
    modules = {module.name for module in pkgutil.iter_modules(chordpath.__path__)}
    assert modules & set(chordpath.__all__) == {"arrays", "hmm", "som"}
    assert all(getattr(chordpath, name) for name in chordpath.__all__)
    assert chordpath.hmm.__all__ == chordpath_core.hmm.__all__
    assert chordpath.__version__ == metadata.version("chordpath")
    assert not hasattr(chordpath, "analyse")


def test_a_written_tempo_comes_back_exactly():
    assert chordpath.analyze(corpus.getWork("bach/bwv846")).tempo_bpm == 72
