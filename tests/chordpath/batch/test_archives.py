"""Archives and .gz files are read as folders are."""

import gzip
import io
import shutil
import tarfile
import tracemalloc
import zipfile
from pathlib import Path

import pytest

import chordpath
from chordpath import ChordpathError
from chordpath.batch import work
from chordpath.batch.inputs import find
from chordpath_core.io import limits
from small_songs import labels_in, run, write_song

SONG_OGG = Path(__file__).parents[3] / "examples/music/song.ogg"


@pytest.fixture(autouse=True)
def song(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, chords in [("b.mid", "Am E"), ("live/c.mid", "F C"), ("a.mid", "C G")]:
        write_song(Path("songs", name), chords)
    return Path("songs/a.mid").read_bytes()


def pack(name, members):
    if name.endswith(".zip"):
        with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
            for member, data in members.items():
                archive.writestr(member, data)
        return name
    with tarfile.open(name, "w:gz" if name.endswith("gz") else "w") as archive:
        for member, data in members.items():
            entry = tarfile.TarInfo(member)
            if isinstance(data, tuple):
                entry.type, entry.linkname, data = *data, b""
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return name


def analyze(*more):
    return run("analyze", "--model", "textbook", "--jobs", "1", *more)


def tree(folder):
    paths = Path(folder).rglob("[!.]*.lab")
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


@pytest.mark.parametrize("format", ["zip", "tar", "gztar", "bztar", "xztar", "zstdtar"])
def test_an_archive_gives_what_its_folder_gives(song, format):
    clutter = {".hidden/d.mid": song, "notes.txt": b"words", "index.csv": b"name,year\n"}
    music = {"no suffix": song, "A.mid": song, "d.mid.gz": gzip.compress(song)}
    for name, data in {**clutter, **music}.items():
        Path("songs", name).parent.mkdir(exist_ok=True)
        Path("songs", name).write_bytes(data)
    archive = shutil.make_archive("set", format, "songs")
    assert analyze("songs", "-o", "from folder").exit_code == 0
    assert analyze(archive, "-o", "from archive").exit_code == 0
    assert {"b.lab", "d.lab", "live/c.lab", "no suffix.lab"} < set(tree("from folder"))
    assert tree("from archive") == tree("from folder")


def test_recordings_in_an_archive_in_a_folder_on_two_cores(song):
    pack("songs/more.zip", {"x/song.ogg": SONG_OGG.read_bytes(), "__MACOSX/x/song.ogg": b"junk"})
    assert analyze("songs", "-o", "out", "--jobs", "2", "--table", "all.csv").exit_code == 0
    assert sorted(tree("out")) == ["a.lab", "b.lab", "live/c.lab", "more/x/song.lab"]
    assert "Eb:maj" in labels_in(Path("out/more/x/song.lab"))
    assert f"{Path('songs/more.zip/x/song.ogg')}," in Path("all.csv").read_text()


def test_one_gz_file_is_one_piece(song):
    Path("a.mid.gz").write_bytes(gzip.compress(song))
    assert analyze("a.mid.gz", "-o", "a.lab").exit_code == 0
    assert labels_in(Path("a.lab")) == ["C:maj", "G:maj"]
    Path("a.mid.gz").write_bytes(gzip.compress(song)[:-9])
    assert analyze("a.mid.gz").stderr == "chordpath: a.mid.gz: is not a gzip file, or is damaged\n"


@pytest.mark.parametrize("name", ["set.zip", "set.tar"])
def test_no_member_leads_out_of_the_output_folder(song, tmp_path, name):
    names = ["../a.mid", f"{tmp_path}/b.mid", "x/../../../c.mid", "..\\d.mid", "C:e.mid", "nul.mid"]
    before = tree(tmp_path)
    assert analyze(pack(name, dict.fromkeys(names, song)), "-o", "deep/er/out").exit_code == 0
    assert len(tree("deep/er/out")) == len(tree(tmp_path)) - len(before) >= len(names) - 1


def test_links_are_followed_only_inside_the_archive(song):
    links = {
        "x/hard.mid": (tarfile.LNKTYPE, "a.mid"),
        "x/soft.mid": (tarfile.SYMTYPE, "../a.mid"),
        "out.mid": (tarfile.SYMTYPE, str(Path("songs/b.mid").absolute())),
    }
    result = analyze(pack("set.tgz", {"a.mid": song, **links}), "-o", "out")
    assert "out.mid: is not a plain file" in result.stderr
    assert sorted(tree("out")) == ["a.lab", "x/hard.lab", "x/soft.lab"]


@pytest.mark.parametrize("name", ["set.zip", "set.tar.gz"])
def test_a_bad_member_costs_only_itself(song, monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    large = song + bytes(2**20)
    bad = {"b.mid": b"words", "c.mid": large, "d.mid.gz": gzip.compress(large), "e.zip": b""}
    result = analyze(pack(name, {**bad, "f.mid": song}), "-o", "out")
    causes = dict(line.split(": ", 2)[1:] for line in result.stderr.splitlines()[:-1])
    assert (result.exit_code, list(tree("out"))) == (1, ["f.lab"])
    assert sorted(causes) == [str(Path(name, member)) for member in bad]
    assert sum("limit of 1 MB" in cause for cause in causes.values()) == 2


@pytest.mark.parametrize(
    ("name", "spoil", "kept"),
    [
        ("set.zip", lambda data: data[:-30], []),
        ("set.tar", lambda data: data[: data.index(b"b.mid") + 600], ["a.lab"]),
        ("set.tar", lambda data: data.replace(b"b.mid", b"x.mid"), ["a.lab"]),
        ("set.tgz", lambda data: data[:-4], ["a.lab", "b.lab"]),
        ("set.tgz", lambda data: b"words", []),
    ],
)
def test_damage_is_named_and_what_comes_before_it_is_read(song, name, spoil, kept):
    path = Path(pack(name, {"a.mid": song, "b.mid": song}))
    path.write_bytes(spoil(path.read_bytes()))
    result = analyze(name, "-o", "out")
    assert (result.exit_code, sorted(tree("out"))) == (1, kept)
    assert all("damaged" in line for line in result.stderr.splitlines()[:-1])


def test_a_second_run_skips_and_another_archive_replaces_nothing(song, monkeypatch):
    analyze(pack("one.zip", {"a.mid": song}), "-o", "out")
    other = analyze(pack("two.zip", {"a.mid": Path("songs/b.mid").read_bytes()}), "-o", "out")
    assert "holds the result for" in other.stderr
    monkeypatch.setattr(work, "analyse", None)
    assert analyze("one.zip", "-o", "out").exit_code == 0


@pytest.mark.parametrize("name", ["set.zip", "set.tar.gz"])
def test_members_are_not_held_in_memory(name):
    count, size = 200, 100_000
    pack(name, {f"{n}.mid": bytes(size) for n in range(count)})
    tracemalloc.start()
    total = sum(task.size() for task in work.tasks(find([name], pytest.fail, packed=True)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert total == count * size > 4 * peak


@pytest.mark.parametrize("jobs", [1, 2])
def test_analyze_many(song, jobs):
    archive = pack("set.zip", {"d.mid": song, "e.mid": b"words"})
    results = dict(
        chordpath.analyze_many([Path("songs"), archive], jobs=jobs, vocabulary=["C", "E"])
    )
    assert [Path(name).stem for name in results] == list("abcde")
    alone = chordpath.analyze("songs/a.mid", vocabulary=["C", "E"])
    first, *_, packed, bad = results.values()
    assert first.segments == packed.segments == alone.segments
    assert isinstance(bad, ChordpathError)
    assert str(bad).startswith(f"{Path('set.zip/e.mid')}: is not")


def test_analyze_many_refuses_a_bad_option_at_once():
    with pytest.raises(ChordpathError, match="texbook"):
        chordpath.analyze_many("songs", model="texbook")
