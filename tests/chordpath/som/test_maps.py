import json
import zipfile
from pathlib import Path

import mido
import numpy as np
import pytest

from chordpath import ChordpathError, som
from chordpath.som.genres import read_genres
from chordpath_core.io.archive import write_archive
from som_tunes import SCALE, STYLES, collection, midi, tune

SAVED = Path(__file__).with_name("version-1.som")  # never to be made again
FILES = ["set/jazz/So What.mid", "set/rock/one.mid", "set/folk/one.mid", "set/café.krn"]


def test_a_new_piece_finds_its_genre_and_its_like(tune_map, tmp_path):
    for style in STYLES:
        (tmp_path / "new.mid").write_bytes(tune(style, 99, shift=7))
        placement = tune_map.place(tmp_path / "new.mid")
        assert placement.genre == style
        assert sum(placement.genres.values()) == pytest.approx(1, abs=1e-4)
        assert placement.similar_pieces(1)[0].genre == style


def test_genres_that_differ_only_in_length_are_told_apart(tmp_path):
    def scale(bar_count):
        return midi([(n, 1, SCALE[n % 8]) for n in range(4 * bar_count)])

    for genre, bar_count in {"short": 8, "middling": 16, "long": 32}.items():
        (tmp_path / genre).mkdir()
        (tmp_path / genre / "scale.mid").write_bytes(scale(bar_count))
    som.train(tmp_path, pitch="absolute").save(tmp_path / "scales.som")
    (tmp_path / "new.mid").write_bytes(scale(17))
    scores = som.load(tmp_path / "scales.som").place(tmp_path / "new.mid").genres
    assert scores["middling"] > 0.8


def test_too_many_genres_are_refused_before_any_piece_is_read(tmp_path):
    for genre in range(501):
        (tmp_path / str(genre)).mkdir()
        (tmp_path / str(genre) / "broken.mid").write_bytes(b"MThd")
    with pytest.raises(ChordpathError, match="501 genres and the limit is 500"):
        som.train(tmp_path)


def test_metres_that_share_a_node_are_told_apart(tunes):
    placement = som.train(tunes, size=(1, 1), pitch="absolute").place(tunes / "jig/jig0.mid")
    assert placement.genres["jig"] > 0.8
    alike = {(match.genre, match.similarity) for match in placement.similar_pieces(24)}
    assert alike == {("jig", 1), ("march", 0), ("reel", 0)}


def test_one_figure_in_two_keys_lands_on_one_node(tune_map, tunes, tmp_path):
    (tmp_path / "higher.mid").write_bytes(tune("reel", 0, shift=6))
    placement = tune_map.place(mido.MidiFile(tmp_path / "higher.mid"))
    assert placement.nodes == tune_map.place(tunes / "reel/reel0.mid").nodes
    assert placement.similar_pieces(1) == [("reel/reel0.mid", None, "reel", 1.0)]
    best, second = placement.similar_bars(5, top=2)
    assert best == ("reel/reel0.mid", 5, "reel", 1.0)
    assert 0.5 < second.similarity < 1
    assert np.unravel_index(placement.likelihood(5).argmax(), tune_map.size) == placement.nodes[5]


def test_what_cannot_be_placed_says_why(tune_map, tunes, tmp_path):
    (tmp_path / "five.mid").write_bytes(midi([(n, 1, 60) for n in range(10)], metre=(5, 4)))
    with pytest.raises(ChordpathError, match=r"five\.mid: .* 2 are in a metre that the map lacks"):
        tune_map.place(tmp_path / "five.mid")
    with pytest.raises(ChordpathError, match=r"jig0\.mid: bar 17 .* from 1 to 16"):
        tune_map.place(tunes / "jig/jig0.mid").likelihood(17)


def test_bad_and_silent_files_cost_only_themselves(tmp_path):
    folder = collection(tmp_path, 1)
    (folder / "jig/broken.mid").write_bytes(b"MThd")
    (folder / "jig/a silence.mid").write_bytes(midi([]))
    (folder / "jig/recording.mp3").write_bytes(b"passed over")
    with pytest.warns(UserWarning, match=r"broken\.mid") as caught:
        trained = som.train(folder, settings="paper")
    assert len(caught) == 1
    assert trained.left_out["are not in 4/4"] == 16
    assert "genres: march 1, reel 1" in str(trained)
    assert trained.place(folder / "reel/reel0.mid").similar_pieces(1)[0].piece == "reel/reel0.mid"
    with pytest.raises(ChordpathError, match="no bars to train on; 16 are not in 4/4"):
        som.train(folder / "jig/jig0.mid", settings="paper")


def test_processes_give_the_same_map(tmp_path):
    folder = collection(tmp_path / "tunes", 22)
    for jobs in (1, 2):
        som.train(folder, settings="paper", jobs=jobs).save(tmp_path / f"{jobs}.som")
    assert (tmp_path / "1.som").read_bytes() == (tmp_path / "2.som").read_bytes()


def test_a_saved_map_is_the_same_map(tune_map, map_file, tunes):
    loaded, piece = som.load(map_file), tunes / "jig/jig1.mid"
    assert str(loaded) == str(tune_map)
    assert loaded.generate(seed=3).notes == tune_map.generate(seed=3).notes
    assert loaded.place(piece).genres == tune_map.place(piece).genres
    assert str(tunes).encode() not in map_file.read_bytes()


def test_a_map_from_the_first_release_still_opens(tmp_path):
    loaded = som.load(SAVED)
    (tmp_path / "jig.mid").write_bytes(tune("jig", 0))
    placement = loaded.place(tmp_path / "jig.mid")
    assert loaded.size == (2, 2)
    assert placement.genre == "jig"
    assert placement.bits == pytest.approx(13.90, abs=0.01)
    assert placement.similar_bars(3, top=1) == [("jig/jig0.mid", 3, "jig", 1.0)]
    assert len(loaded.generate(4).path) == 4


def test_damage_to_any_part_of_a_map_is_refused(tmp_path):
    header = json.loads(zipfile.ZipFile(SAVED).read("header.json"))
    arrays = {name: array for name, array in np.load(SAVED).items() if name != "header.json"}
    damaged = [({**header, key: value}, arrays) for key in header for value in ("x", [[0, 0]])]
    damaged = [pair for pair in damaged if pair[0]["kind"] == "map"]
    damaged.append(({**header, "metres": [[4, 4], [6, 8], [2**40, 1]]}, arrays))
    damaged.append((header, {**arrays, "ticks": arrays["ticks"][::-1]}))
    for name, array in arrays.items():
        changes = [array[:-1], array[None], np.full(array.shape, np.nan)]
        changes += [np.full_like(array, 100)] * (
            name not in ("numbers", "classifier", "repeats", "minor")
        )
        damaged += [(header, {**arrays, name: changed}) for changed in changes]
    for pair in damaged:
        write_archive(tmp_path / "bad.som", "map", *pair)
        with pytest.raises(ChordpathError, match=r"bad\.som: is a damaged map"):
            som.load(tmp_path / "bad.som")


@pytest.mark.parametrize(
    "table",
    [
        "So What.mid,Jazz\nrock/one.mid,jazz.\ncafé,slow air\n",
        "My tunes\n\nfile;genre\nso what;Jazz\nrock\\one;Jazz\ncafé.krn;slow air\nlost.mid;pop\n",
        "Genre\tYear\tFile\nJazz\t1959\tSo What\nJazz\t\t./set/rock/one.mid\nslow air\t1\tcafé\n",
        ",file,genre\n0,So What,Jazz\n1,rock/one,Jazz\n2,folk/one,\n3,cafe\u0301,slow air\n",
        "Jazz,So What\nJazz,rock/one\nslow air,café\n",
    ],
)
def test_genre_tables_as_people_write_them(table, tmp_path):
    (tmp_path / "genres.csv").write_text(table, encoding="utf-8")
    assert read_genres(tmp_path / "genres.csv", FILES) == ["Jazz", "Jazz", None, "slow air"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("one.mid,rock\n", "line 1: 'one.mid' could be set/rock/one.mid or set/folk/one.mid"),
        ("So What,jazz\nSo What,rock\n", "line 2: 'So What' is rock here but jazz above"),
        ("So What,1959,jazz\n", "line 1: has more than a file and a genre"),
        ("other.mid,jazz\n", "gives a genre to none of the pieces"),
    ],
)
def test_unclear_genre_tables_are_refused(table, cause, tmp_path):
    (tmp_path / "genres.csv").write_text(table)
    with pytest.raises(ChordpathError, match=f"genres.csv: {cause}"):
        read_genres(tmp_path / "genres.csv", FILES)


@pytest.mark.sweep
def test_every_tune_of_a_real_collection_is_read(data):
    failures = []
    trained = som.train(data / "nottingham/tune", size=(10, 10), on_error=failures.append)
    assert not failures
    assert "of 1,021 pieces" in str(trained)
