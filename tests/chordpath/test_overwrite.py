"""One rule for replacing a file, through every command and every Python call that writes."""

import shutil
from pathlib import Path

import pytest

import chordpath
from chordpath import ChordpathError
from small_songs import run, write_song

MUSIC = Path(__file__).parents[2] / "examples/music"
MAP = Path(__file__).with_name("som") / "version-1.som"

CALLS = [
    "analyze song.mid -o out.lab",
    "analyze song.mid --table out.csv",
    "annotate song.mid -o out.mid",
    "annotate song.mid -o out.musicxml",
    "chart song.mid -o out.txt",
    "view song.mid -o out.html",
    "view song.mid --panel chords -o out.svg",
    "som map a.som -o out.csv",
    "som map a.som -o out.mid",
    "som map a.som -o out.pdf",
    "som generate a.som -o out.mxl",
]
LONG_CALLS = ["som train song.mid -o out.som", "train songs --steps 1 -o out.model"]


@pytest.fixture(autouse=True)
def song(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(MAP, "a.som")
    write_song(Path("songs/a.mid"), "Am E")
    write_song(Path("songs/b.mid"), "F C")
    return write_song(Path("song.mid"))


@pytest.mark.parametrize("call", CALLS + LONG_CALLS)
def test_a_command_replaces_a_file_only_with_force_or_with_the_same(call):
    output = Path(call.split()[-1])
    output.touch()  # as mktemp leaves it
    assert run(*call.split()).exit_code == 0
    ours = output.read_bytes()
    assert run(*call.split()).exit_code == (call in LONG_CALLS)
    output.write_bytes(ours + b"corrected")
    refused = run(*call.split())
    assert (refused.exit_code, output.read_bytes()) == (1, ours + b"corrected")
    assert "--force" in refused.stderr
    assert (run(*call.split(), "--force").exit_code, output.read_bytes()) == (0, ours)
    assert not list(Path().glob(".chordpath*"))


@pytest.mark.parametrize("way", ["", "missing/../"])
@pytest.mark.parametrize(
    ("call", "name"),
    [
        ("analyze song.mid -f lab -o", "song.mid"),
        ("analyze song.mid --vocabulary chords.txt -o", "chords.txt"),
        ("analyze song.mid --pin mine.lab -o", "mine.lab"),
        ("analyze song.mid --vocabulary chords.csv --table", "chords.csv"),
        ("annotate song.mid -o", "song.mid"),
        ("chart song.mid -f text -o", "song.mid"),
        ("chart song.mid --labels mine.lab -f text -o", "mine.lab"),
        ("chart song.mid --pin mine.lab -f text -o", "mine.lab"),
        ("train songs -o", "songs/a.mid"),
        ("train songs --vocabulary chords.txt -o", "chords.txt"),
        ("som train songs --genres genres.csv -o", "genres.csv"),
        ("som generate a.som --chords song.mid -o", "song.mid"),
    ],
)
def test_an_input_is_never_replaced(call, name, way):
    Path("chords.txt").write_text("C F G\n")
    Path("chords.csv").write_text("C,F,G\n")
    Path("mine.lab").write_text("0\t8\tC:maj\n")
    Path("genres.csv").write_text("a,slow\nb,quick\n")
    before = Path(name).read_bytes()
    assert "is an input" in run(*call.split(), way + name, "--force").stderr
    assert Path(name).read_bytes() == before


@pytest.mark.parametrize("call", ["analyze -f lab", "annotate", "chart -f text"])
def test_a_wildcard_after_o_spares_the_first_song(call):
    before = Path("songs/a.mid").read_bytes()
    assert run(*call.split(), "-o", "songs/a.mid", "songs/b.mid").exit_code == 1
    assert Path("songs/a.mid").read_bytes() == before


def test_python_replaces_results(song):
    analysis = chordpath.analyze(song)
    for name, encoding in [("a.lab", "utf-8"), ("b.lab", "utf-16"), ("a.csv", "utf-8")]:
        Path(name).write_text("old", encoding)
        analysis.write(name)
        assert "C:maj" in Path(name).read_text()


@pytest.mark.parametrize("name", ["other.ogg", "other", "tune.abc", "chroma.csv", "score.sib"])
def test_python_never_replaces_music(song, name):
    texts = {"tune.abc": b"X:1\nK:C\nCDEF|\n", "chroma.csv": b"0.1,1,0,0,0,1,0,0,1,0,0,0,0\n"}
    before = texts.get(name) or (MUSIC / "song.ogg").read_bytes()
    Path(name).write_bytes(before)
    with pytest.raises(ChordpathError, match="choose another name"):
        chordpath.analyze(song).write(name, "lab")
    assert Path(name).read_bytes() == before


def test_python_annotates_over_music_only_when_told_to(song):
    with pytest.raises(ChordpathError, match="holds music"):
        chordpath.annotate(song, "songs/a.mid")
    assert chordpath.annotate(song, "songs/a.mid", force=True).added
    with pytest.raises(ChordpathError, match="is an input"):
        chordpath.annotate(song, song, force=True)
