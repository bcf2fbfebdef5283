"""An ABC tune's chord symbols, carried through abc2xml as words and parsed by us.

Its own grammar knows neither "Cadd9" nor "D/f#", and makes C7 of "C7(b9)" and of "C7sus4".
"""

import re
from functools import lru_cache

from lxml import etree

from chordpath_core.errors import ChordpathError
from chordpath_core.theory.chord import Chord
from chordpath_symbolic.musicxml.container import Element
from chordpath_symbolic.musicxml.harmony import harmony_content

_SIGN = "\ue000"  # a private character, in front of words that are a symbol
# Fields and the names of endings, which are passed over; or else anything in quotes.
_QUOTED = re.compile(r'(?m)^(?:[A-Za-z+]:(?![|:])|%%).*|\[[A-Z]:[^\[\]]*\]|\["[^"\n]*"|"([^"\n]*)"')


def hide_symbols(text: str) -> str:
    """The tune with each symbol that we can parse as a signed annotation."""
    return _QUOTED.sub(lambda m: f'"^{_SIGN}{m[1]}"' if _harmony(m[1] or "") else m[0], text)


def restore_symbols(score: Element) -> None:
    """Put a <harmony> in the place of each signed annotation."""
    for measure in score.iterfind("part/measure"):
        for direction in measure.findall("direction"):
            words = direction.findtext("direction-type/words", "")
            if words.startswith(_SIGN) and (content := _harmony(words[1:])):
                harmony = etree.fromstring(f"<harmony>{content}</harmony>")
                harmony.extend(direction.findall("staff"))
                measure.replace(direction, harmony)


@lru_cache(maxsize=1024)
def _harmony(name: str) -> str:
    """The content of its <harmony>, or nothing if it is not a chord."""
    if not re.match(r" *(?:[A-G]|N\.?C)", name):
        return ""
    try:
        return harmony_content(Chord.parse(re.sub("/[a-g]", lambda bass: bass[0].upper(), name)))
    except ChordpathError:
        return ""
