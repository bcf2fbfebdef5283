import pytest

from chordpath_core.theory.chord import Chord
from training.synthesis.naming import usual_name


@pytest.mark.parametrize(
    ("written", "usual"),
    [
        ("A:min7/b3", "C:maj6"),
        ("C:maj/6", "A:min7"),
        ("C:sus4/4", "F:sus2"),
        ("D:min7/4", "G:sus4(b7,9)"),
        ("F:maj/9", "F:maj/2"),
        ("C:aug/3", "E:aug"),
        ("C:maj/3", "C:maj/3"),
        ("C:1/1", "C:5"),
    ],
)
def test_notes_with_two_names_get_the_usual_one(written, usual):
    assert str(usual_name(Chord.parse(written))) == usual
