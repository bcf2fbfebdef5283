"""A Roman numeral as the words of a MusicXML <direction>.

Words, because music21 raises on <function> and MuseScore 3 lacks <numeral>.
"""

import re
from html import escape

from chordpath_symbolic.musicxml.container import Element

_SIGNATURE = "chordpath numeral"  # an unprinted mark that tells ours from the user's words
TENTHS_BELOW_TOP_LINE, FONT_SIZE = 90, 12  # clear of most stems
_STYLE = f'default-y="-{TENTHS_BELOW_TOP_LINE}" font-size="{FONT_SIZE}" font-style="normal"'
_KEY_ACCIDENTALS = re.compile(r"(?<=^[A-Ga-g])[b#]+")
_SIGNS = str.maketrans("b#", "♭♯")
_FIGURES = re.compile(r"(?P<inversion>6[45]|4[23])|6/9|(?P<bass>/[♭♯]?\d)|\d+")
_RAISED = str.maketrans("12345679", "¹²³⁴⁵⁶⁷⁹")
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
    key, colon, numeral = text.rpartition(": ")
    key = _KEY_ACCIDENTALS.sub(lambda signs: signs[0].translate(_SIGNS), key)
    return key + colon + _FIGURES.sub(_set_figures, numeral.translate(_SIGNS))


def _set_figures(figures: re.Match[str]) -> str:
    if figures["inversion"]:
        return figures[0][0].translate(_RAISED) + figures[0][1].translate(_LOWERED)
    return figures[0] if figures["bass"] else figures[0].translate(_RAISED)


def is_numeral(element: Element) -> bool:
    """Whether it is one of ours, or a <harmony> that holds a numeral."""
    if element.tag == "harmony":
        return bool(element.findtext("function")) or element.find("numeral") is not None
    return element.findtext("direction-type/other-direction") == _SIGNATURE
