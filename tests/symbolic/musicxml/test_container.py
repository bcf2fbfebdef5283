"""Opening MusicXML, plain or compressed."""

import io
import zipfile

import pytest

from chordpath_core.errors import ChordpathError
from chordpath_core.io import limits
from chordpath_symbolic.musicxml.container import score_bytes
from chordpath_symbolic.musicxml.reader import read_musicxml
from chordpath_symbolic.read import read_notes
from written_music import (
    cadence_score,
)

pytestmark = pytest.mark.filterwarnings("ignore")


def test_an_archive_is_measured_before_it_is_unpacked(monkeypatch):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("score.xml", cadence_score() + b" " * 2**21)
    assert len(read_musicxml(buffer.getvalue()).notes) == 16
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    with pytest.raises(ChordpathError, match="limit of 1 MB"):
        read_musicxml(buffer.getvalue())


@pytest.mark.parametrize(("unit", "name"), [(b"<a/>" * 3, "tags"), (b' a=""', "attributes")])
def test_xml_is_counted_before_it_is_parsed(unit, name):
    with pytest.raises(ChordpathError, match=f"limit of .* XML {name}"):
        read_musicxml(unit * 4_000_001)


def test_a_score_saved_in_another_encoding_than_it_declares_says_so():
    text = cadence_score(head="<movement-title>Café</movement-title>").decode()
    with pytest.raises(ChordpathError, match="the encoding it declares"):
        read_musicxml(text.encode("cp1252"))


def test_neither_a_dtd_nor_an_entity_is_opened(tmp_path):
    (tmp_path / "other.txt").write_text("private")
    (tmp_path / "broken.dtd").write_text("<!this would not parse")
    doctype = (
        f'<!DOCTYPE score-partwise SYSTEM "{tmp_path.as_uri()}/broken.dtd" '
        f'[<!ENTITY other SYSTEM "{tmp_path.as_uri()}/other.txt">]>'
    )
    xml = cadence_score(head="<movement-title>Air &other;</movement-title>")
    assert read_musicxml(xml.replace(b"?>\n", b"?>\n" + doctype.encode())).title == "Air"


def test_an_archive_never_names_a_file_outside_itself(tmp_path):
    (tmp_path / "other.xml").write_bytes(cadence_score())
    container = f'<container><rootfile full-path="{tmp_path}/other.xml"/></container>'
    with zipfile.ZipFile(tmp_path / "a.mxl", "w") as archive:
        archive.writestr("META-INF/container.xml", container)
    with pytest.raises(ChordpathError, match="holds no MusicXML score"):
        read_notes(tmp_path / "a.mxl")


@pytest.mark.parametrize("name", ["Ain't Misbehavin'.xml", "Bubble & Squeak.xml"])
def test_a_container_that_is_not_well_formed(name):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        listing = f"<container><rootfile full-path='{name}'/></container>"
        archive.writestr("META-INF/container.xml", listing)
        archive.writestr(name, cadence_score())
    assert score_bytes(buffer.getvalue()) == cadence_score()
