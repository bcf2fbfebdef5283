import stat
import sys

import pytest

from chordpath import ChordpathError
from chordpath_core.io.files import atomic_write, read_bytes
from chordpath_core.io.limits import MAX_BYTES
from chordpath_core.io.tables import number, read_rows


def test_a_failed_write_leaves_what_was_there(tmp_path):
    def onto_a_full_disk():
        yield b"half"
        raise OSError(28, "No space left on device")

    path = tmp_path / "song.lab"
    path.write_text("old")
    with pytest.raises(ChordpathError, match=r"song\.lab: no space left"):
        atomic_write(path, onto_a_full_disk())
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows locks an open file")
def test_a_file_that_is_open_elsewhere_stays_and_says_so(tmp_path):
    path = tmp_path / "all.csv"
    path.write_text("old")
    with path.open(), pytest.raises(ChordpathError, match="is open in another program"):
        atomic_write(path, "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(sys.platform == "win32", reason="uses links and permission bits")
def test_links_are_followed_and_a_private_file_stays_private(tmp_path):
    path, link = tmp_path / "song.lab", tmp_path / "link.lab"
    path.touch(0o600)
    link.symlink_to(path)
    atomic_write(link, "new")
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", 0o600)


@pytest.mark.parametrize(("size", "cause"), [(0, "is empty"), (MAX_BYTES + 1, "limit of 256 MB")])
def test_sizes(tmp_path, size, cause):
    with (tmp_path / "table.csv").open("wb") as file:
        file.truncate(size)
    with pytest.raises(ChordpathError, match=cause):
        read_bytes(tmp_path / "table.csv")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "0.5\t1.5\tB♭\n",
        "0.5,1.5,B♭\r\n\r\n",
        'sep=;\r0,5;1,5;"B♭";;\r',
        "# a remark\n  0,5   1,5  B♭",
    ],
)
def test_a_table_however_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "table").write_bytes(text.encode(encoding))
    [row] = read_rows(tmp_path / "table")
    assert [*map(number, row.cells[:2]), *row.cells[2:]] == [0.5, 1.5, "B♭"]
