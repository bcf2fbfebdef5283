"""Vocabulary and transition files as people save them."""

import numpy as np
import pytest

from chordpath import ChordpathError
from chordpath_core.model.transition_tables import read_transitions
from chordpath_core.theory.vocabulary import load_vocabulary


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "file.csv").write_bytes(text.encode(encoding))
        return tmp_path / "file.csv"

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "C Am B♭",
        "A list of chords\r\n\r\nC:maj, A:min; Bb\r\n",
        "Chord list\nC Am\nBb\n",
        "sep=,\nchord\nC\nAm\nB♭\n",
        "Number;Chord;Remark\n1;C;home\n2;Am;\n3;B♭;hard to play\n",
        "谎徊当涤\nC\nAm\nB♭\n",
    ],
)
def test_vocabularies(saved, text, encoding):
    assert list(map(str, load_vocabulary(saved(text, encoding)))) == [
        *("C:maj", "A:min", "Bb:maj", "N")
    ]


@pytest.mark.parametrize("text", ["Cmajr\nG\n", "Am Gmjor\nC\n", "H7\nC\n"])
def test_a_mistyped_first_line_is_not_a_title(saved, text):
    with pytest.raises(ChordpathError, match=r"file\.csv: line 1: .* is not a chord"):
        load_vocabulary(saved(text))


@pytest.mark.parametrize(
    "text",
    [
        ",C,Am,N\nC,0.75,0.25,0\nAm,0.5,0.5,0\nN,0,0.125,0.875\n",
        "My counts\nC\tAm\tN\n3000\t1000\t0\n1\t1\t0\n0\t1\t7\n",
        "C;75;25;0\nA:min;50;50;0\nN;0;12,5;87,5\n",
    ],
)
def test_transitions(saved, text):
    matrix = read_transitions(saved(text))
    assert list(map(str, matrix.chords)) == ["C:maj", "A:min", "N"]
    np.testing.assert_allclose(matrix.probabilities * 8, [[6, 2, 0], [4, 4, 0], [0, 1, 7]])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (',C,G\nC,"1,800",25\nG,5,70\n', "line 2: '1,800' may be a count or a fraction"),
        (";C;G\nC;1.800;25\nG;5;70\n", "line 2: '1.800' may be a count or a fraction"),
        (",C,G\nC,8,2\nG,3,7\nTotal,11,9\n", "no totals"),
        (",C,G,Total\nC,8,2,10\nG,3,7,10\n", "no totals"),
        (",C,g\n1,2\n3,5\n", "line 1: 'g' is not a chord"),
    ],
)
def test_doubtful_transitions_are_refused(saved, text, cause):
    with pytest.raises(ChordpathError, match=cause):
        read_transitions(saved(text))
