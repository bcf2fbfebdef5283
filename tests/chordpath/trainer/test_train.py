import shutil

import numpy as np
import pytest

import chordpath
from chordpath import Chord, ChordpathError
from chordpath_core.model.model import load_model
from small_songs import run, write_song
from sounds import PROGRESSION, labels, progression, write_wav

SONG = "C F G C Am Dm G C"


def write_lab(path, names, length=2.0, semitones=0):
    chords = [Chord.parse(name).transposed(semitones) for name in names.split()]
    rows = (f"{n * length}\t{(n + 1) * length}\t{chord}\n" for n, chord in enumerate(chords))
    path.write_text("".join(rows))


@pytest.fixture
def music(tmp_path):
    for number in range(5):
        write_lab(write_song(tmp_path / f"music/{number}.mid", SONG).with_suffix(".lab"), SONG)
    return tmp_path / "music"


@pytest.fixture
def model(tmp_path):
    return tmp_path / "mine.model"


def chance(model, first, second):
    matrix = load_model(model).transitions
    row, column = (matrix.chords.index(Chord.parse(name)) for name in (first, second))
    return matrix.probabilities[row, column]


def test_the_command_reports_and_its_model_analyses(music, model):
    result = run("train", music, "-o", model)
    lines = result.stdout.splitlines()
    assert (result.exit_code, result.stderr) == (0, "")
    assert lines[0].endswith("on 4 pieces.") and lines[1] == "Scores on 1 piece held out:"
    assert [line.split()[0] for line in lines[4:7]] == ["before", "after", "default"]
    other = write_song(music.parent / "other.mid", "D Bm G A")
    found = run("analyze", other, "--model", model, "-f", "lab").stdout.split()[2::3]
    assert found == ["D:maj", "B:min", "G:maj", "A:maj"]


def test_it_learns_what_the_labels_say(music, model):
    for path in music.glob("*.lab"):  # as a transposing instrument would read them
        write_lab(path, SONG, semitones=2)
    training = chordpath.train(music, model)
    assert training.before["majmin"] < 5 and training.after["majmin"] > 95
    assert "Your model is better than the default" in str(training)


def test_held_out_pieces_are_scored_and_never_fitted(music, model):
    first = chordpath.train(music, model)
    means = load_model(model).emissions.distributions.means
    (held_out,) = first.held_out
    write_lab((music / held_out).with_suffix(".lab"), SONG, semitones=1)
    second = chordpath.train(music, model)
    assert first.after["majmin"] > 95 and second.after["majmin"] < 5
    assert np.array_equal(load_model(model).emissions.distributions.means, means)
    assert len({chordpath.train(music, model, seed=n).held_out for n in range(4)}) > 1


def test_transitions_in_every_key_or_as_played(music, model):
    chordpath.train(music, model)
    assert chance(model, "G", "C") == pytest.approx(chance(model, "A", "D"))
    assert chance(model, "A", "D") > 10 * chance(model, "A", "Eb")
    chordpath.train(music, model, invariant=False)
    assert chance(model, "G", "C") > 10 * chance(model, "A", "D")
    assert chance(model, "A", "D") == pytest.approx(chance(model, "A", "Eb"))


def test_baum_welch_without_labels(music, model):
    for path in music.glob("*.lab"):
        path.unlink()
    training = chordpath.train(music, model)
    assert training.method == "baum-welch"
    assert training.after["log_likelihood"] > training.before["log_likelihood"]
    assert chance(model, "G", "C") > 10 * chance(model, "G", "Db")
    assert labels(chordpath.analyze(music / "0.mid", model=model))[:3] == (
        "C:maj",
        "F:maj",
        "G:maj",
    )


def test_recordings_with_labels_elsewhere(tmp_path, model):
    for folder in ("music", "labels"):
        (tmp_path / folder).mkdir()
    for name in "ab":
        path = write_wav(tmp_path / f"music/{name}.wav", progression())
        write_lab(tmp_path / f"labels/{name}.lab", "C Am F G", 1.5)
    training = chordpath.train(tmp_path / "music", model, labels=tmp_path / "labels")
    assert training.method == "counts" and training.after["majmin"] > 85
    assert labels(chordpath.analyze(path, model=model)) == PROGRESSION


def test_labels_in_quarters(music, model):
    for path in music.glob("*.lab"):
        write_lab(path, SONG, length=4)
    with pytest.raises(ChordpathError, match="say --time quarters"):
        chordpath.train(music, model)
    assert chordpath.train(music, model, time="quarters").after["majmin"] > 95


def test_two_forms_of_a_piece_are_held_out_together(music, model):
    for path in list(music.glob("*.mid")):
        shutil.copy(path, path.with_suffix(".midi"))
    first, second = chordpath.train(music, model).held_out
    assert second == f"{first}i"


def test_a_bad_file_costs_only_itself(music, model):
    (music / "0.mid").write_bytes(b"not music")
    (music / "1.lab").write_text("0 2 C\n2 4 H:what\n")
    (music / "2.lab").unlink()
    result = run("train", music, "-o", model)
    assert result.exit_code == 1 and load_model(model).transitions
    assert len(result.stderr.splitlines()) == 2
    assert "0.mid" in result.stderr and "1.lab" in result.stderr
    assert "Left out 1 piece with no .lab file." in result.stdout


def test_only_a_model_is_replaced(music):
    before = (music / "0.lab").read_bytes()
    result = run("train", music, "-o", music / "0.lab")
    assert result.exit_code == 1 and "is there already" in result.stderr
    assert (music / "0.lab").read_bytes() == before


@pytest.mark.parametrize(
    ("removed", "options", "cause"),
    [
        ("*", [], "holds no recordings"),
        ("[1-4].*", [], "needs two pieces or more"),
        ("none", ["--vocabulary", "full"], "takes at most 200"),
        ("none", ["--labels", "nowhere"], "nowhere: is not a folder"),
        ("none", ["--adapt", "--baum-welch"], "--adapt takes none of"),
    ],
)
def test_refusals(music, model, removed, options, cause):
    for path in music.glob(removed):
        path.unlink()
    result = run("train", music, "-o", model, *options)
    (line,) = result.stderr.splitlines()
    assert result.exit_code and cause in line and not model.exists()


def test_adapting_says_what_to_install(music, model, monkeypatch):
    monkeypatch.setattr("chordpath.trainer.find_spec", lambda name: None)
    assert "pip install torch" in run("train", music, "-o", model, "--adapt").stderr


def test_adapting_moves_the_network_towards_the_labels(music, model, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.setattr("chordpath.trainer.adapting._WINDOW_FRAMES", 32)
    for path in music.glob("*.lab"):
        write_lab(path, "C:7 F:7 G:7 C:7 A:min7 D:min7 G:7 C:7")
    training = chordpath.train(music, model, method="adapt", steps=25)
    assert training.after["sevenths"] > training.before["sevenths"] + 50
    assert "G:7" in labels(chordpath.analyze(music / "0.mid", model=model))
