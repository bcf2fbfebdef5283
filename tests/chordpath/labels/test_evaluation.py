import json
import random

import mir_eval
import numpy as np
import pytest

from chordpath import ChordpathError, evaluate
from small_songs import analysis_of, run

QUALITIES = "maj min 7 maj7 min7 dim aug sus4 maj6 hdim7 9 min9 5 maj(9) 7(*5) (3,5) sus4(b7)"


def write(path, edges, labels):
    path.parent.mkdir(exist_ok=True, parents=True)
    rows = zip(edges[:-1], edges[1:], labels, strict=True)
    path.write_text("".join(f"{start}\t{end}\t{label}\n" for start, end, label in rows))
    return path


def random_labels(rng, extra, phase):
    """The phase keeps two sets of edges from sharing an end, on which mir_eval fails."""
    edges = sorted(rng.sample(range(phase, 800, 2), 120))
    chords = [
        f"{rng.choice(['C#', 'Db', 'G'])}:{quality}{rng.choice(['', '', '', '/3', '/b7', '/2'])}"
        for quality in rng.choices(["maj", "min"] * 5 + QUALITIES.split(), k=40)
    ]
    return [edge / 4 for edge in edges], rng.choices(chords + extra, k=len(edges) - 1)


@pytest.mark.parametrize("seed", range(8))
def test_measures_equal_mir_evals(tmp_path, seed):
    rng = random.Random(seed)
    sides = random_labels(rng, ["N", "N", "X"], 0), random_labels(rng, ["N", "N"], 1)
    ours = evaluate(write(tmp_path / "a.lab", *sides[0]), write(tmp_path / "b.lab", *sides[1]))
    arrays = [(np.column_stack([edges[:-1], edges[1:]]), labels) for edges, labels in sides]
    theirs = mir_eval.chord.evaluate(*arrays[0], *arrays[1])
    for measure in ("root", "majmin", "sevenths", "majmin_inv", "sevenths_inv", "tetrads", "seg"):
        assert ours[measure] == pytest.approx(100 * theirs[measure]), measure


def test_precision_and_recall(tmp_path):
    reference = write(tmp_path / "a.lab", [0, 4, 6, 8, 9], ["C", "G", "N", "C:dim"])
    figures = evaluate(reference, analysis_of(["C7", "N", "F"], [0, 3, 6, 9]))
    assert [figures[name] for name in ("precision", "recall")] == [60, 50]
    assert figures["f"] == pytest.approx(600 / 11)


@pytest.fixture
def folders(tmp_path):
    for name, end in (("long", 30), ("deep/short", 10)):
        write(tmp_path / f"ref/{name}.lab", [0, end], ["C"])
        write(tmp_path / f"ref/{name}.keys.lab", [0, end], ["F#:maj"])
    write(tmp_path / "est/long.lab", [0, 30], ["C:7"])
    write(tmp_path / "est/long.keys.lab", [0, 20, 30], ["Gb:maj", "F#:min"])
    return tmp_path / "ref", tmp_path / "est"


def test_folders_pool_by_duration_and_a_missing_estimate_is_wrong(folders):
    figures = evaluate(*folders)
    assert [figures[name] for name in ("majmin", "sevenths", "key")] == [75, 0, 50]


def test_the_command(folders):
    result = run("evaluate", *folders)
    assert result.exit_code == 0
    assert "majmin 75.0" in " ".join(result.stdout.split())
    assert "no estimate for 1 of 2 pieces, such as deep/short" in result.stderr
    document = json.loads(run("evaluate", *folders, "--json", "--pieces").stdout)
    assert document["pieces"]["long"]["majmin"] == 100
    assert document["pieces"]["deep/short"]["precision"] is None
    assert run("evaluate", *folders, "--pieces").stdout.splitlines()[-1].endswith("(all)")


def test_a_wrong_pair_is_refused(folders, tmp_path):
    for estimate, cause in [
        (tmp_path / "typo", "no such file|file not found"),  # as Linux and Windows word it
        (folders[1] / "long.lab", "two of a kind"),
        (folders[0] / "deep", "no .lab file named as in"),
    ]:
        with pytest.raises(ChordpathError, match=cause):
            evaluate(folders[0], estimate)


@pytest.mark.parametrize(
    ("truth", "guess", "right"),
    [
        ("C:maj6", "A:min7/b3", True),
        ("C:13", "C:7(13)", True),
        ("C:7", "C:7(*5)", True),
        ("C:7", "C:9", False),
        ("C:7(b9)", "C:7(#9)", False),
        ("C:maj", "C:maj/5", False),
        ("C:maj6", "A:min7", False),
        ("C:maj", "C:5", False),
        ("N", "N", True),
        ("N", "B:1", False),
    ],
)
def test_exact_wants_the_whole_name(truth, guess, right):
    figures = evaluate(analysis_of([truth], [0, 1]), analysis_of([guess], [0, 1]))
    assert figures["exact"] == 100 * right


def test_tonic_is_right_in_any_mode_and_is_read_from_a_file_of_tonics(folders):
    assert evaluate(*folders)["tonic"] == 75
    write(folders[0] / "long.tonics", [0, 10, 20, 30], ["F#", "X", "B"])
    assert evaluate(*folders)["tonic"] == pytest.approx(100 / 3)


def test_extensions_in_capitals_and_other_formats_are_found(folders):
    reference, estimate = folders
    (reference / "long.lab").rename(reference / "long.LAB")
    (estimate / "long.keys.lab").rename(estimate / "long.KEYS.LAB")
    analysis_of(["C"], [0, 10], "F#").write(estimate / "deep" / "short.json")
    figures = evaluate(reference, estimate)
    assert [figures[name] for name in ("majmin", "sevenths", "key")] == [100, 25, 75]


def test_lengths_that_differ_are_remarked_on(tmp_path):
    pair = (write(tmp_path / f"{end}.lab", [0, end - 5, end], "CG") for end in (30, 60))
    assert "same unit" in run("evaluate", *pair).stderr
