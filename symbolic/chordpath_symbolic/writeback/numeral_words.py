"""A Roman numeral as the words of a MusicXML <direction>.

Words, because music21 raises on <function> and MuseScore 3 lacks <numeral>.
"""

import re
from html import escape

from chordpath_symbolic.musicxml.container import Element

_SIGNATURE = "chordpath numeral"  # an unprinted mark that tells ours from the user's words
_STYLE = 'default-y="-90" font-size="12" font-style="normal"'  # clear of most stems
_SIGNS = re.compile(r"#|(?<=[iv])o|(?<!^)b|^b(?![b#]*:)")  # but not the name of B minor
_PRINTED_SIGNS = {"#": "♯", "o": "°", "b": "♭"}
_FIGURES = re.compile(r"\d+(?![^[]*])")  # outside brackets
_RAISED = str.maketrans("2345679", "²³⁴⁵⁶⁷⁹")
_LOWERED = str.maketrans("2345", "₂₃₄₅")


def words_content(text: str) -> str:
    """The children of a <direction>, up to where its offset would go."""
    return (
        f"<direction-type><words {_STYLE}>{escape(printed(text))}</words></direction-type>"
        '<direction-type><other-direction print-object="no">'
        f"{_SIGNATURE}</other-direction></direction-type>"
    )


def printed(text: str) -> str:
    """With true accidentals, and figures above and below the line."""
    signed = _SIGNS.sub(lambda sign: _PRINTED_SIGNS[sign[0]], text)
    return _FIGURES.sub(
        lambda figures: figures[0][0].translate(_RAISED) + figures[0][1:].translate(_LOWERED),
        signed,
    )


def is_numeral(element: Element) -> bool:
    """Whether it is one of ours, or a <harmony> that holds a numeral."""
    if element.tag == "harmony":
        return bool(element.findtext("function")) or element.find("numeral") is not None
    return element.findtext("direction-type/other-direction") == _SIGNATURE
