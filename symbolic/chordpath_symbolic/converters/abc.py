"""ABC as MusicXML, by Willem Vree's abc2xml, which comes with the converter21 package."""

import importlib.util
import re
import sys
import threading
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from lxml import etree

from chordpath_core.errors import ChordpathError
from chordpath_core.io.files import decoded
from chordpath_symbolic.converters import limits
from chordpath_symbolic.converters.abc_symbols import hide_symbols, restore_symbols
from chordpath_symbolic.converters.abc_tunes import Tune, count_beats, split_tunes
from chordpath_symbolic.converters.tunebook import NOT_XML, joined, number_bars
from chordpath_symbolic.musicxml.container import parse_score

_LOCK = threading.Lock()  # abc2xml keeps its state in globals
_PIECE_CHARACTERS = 300
_FRAMES_A_CHARACTER = 4  # of recursion, at most
# Text and fields, which are passed over; or else a barline after a note, with its lyrics, where
# what follows can only be the next bar.
_BAR_END = re.compile(
    r'"[^"\n]*"|\[[A-Za-z]:[^\]]*\]'
    r"|(?P<end>(?<!\|)[A-Ga-gxzXZ\d,'/)\]-]\s*+:?\|++\]?+\s*+\$?+(?:\s*+\[w:[^\]]*\])*+"
    r"(?=\s*+(?:[^|:\[\]\d!$&]|\[[A-Za-g^_=]|![^!+\s]+!)))"
)


def abc_to_musicxml(data: bytes) -> bytes:
    """One score, in which the tunes of a book follow one another."""
    limits.check_count(len(data), limits.MAX_ABC_CHARACTERS, "characters of ABC")
    tunes = split_tunes(NOT_XML.sub(" ", decoded(data)))
    if not tunes:
        raise ChordpathError("the ABC file has a header but no music")
    limits.check_count(sum(tune.bar_count() for tune in tunes), limits.MAX_BARS, "bars of ABC")
    symbols = sum(tune.symbol_count() for tune in tunes)
    limits.check_count(symbols, limits.MAX_SYMBOLS, "notes, rests and marks of ABC")
    scores = [_tune_to_musicxml(tune) for tune in tunes]
    return scores[0] if len(scores) == 1 else joined(scores)


def _tune_to_musicxml(tune: Tune) -> bytes:
    root = parse_score(_converted(tune))
    etree.strip_elements(root, "encoding-date")  # the same tune must give the same file
    for beats in root.iter("beats"):
        beats.text = (beats.text or "").strip("() ")
    restore_symbols(root)
    number_bars(root)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _converted(tune: Tune) -> bytes:
    with _LOCK:
        abc2xml = _abc2xml()
        abc2xml.abc_voice.error = None
        abc2xml.mxm.uSyms = dict(abc2xml.MusicXml.uSyms)  # or a U: line outlives its tune
        try:
            score = abc2xml.mxm.parse(hide_symbols(tune.text()))
            if abc2xml.abc_voice.error:  # abc2xml goes on without that voice
                raise abc2xml.abc_voice.error
        except ChordpathError, MemoryError:
            raise
        except Exception as error:
            cause = str(abc2xml.abc_voice.error or error).strip("* ")[:100]
            raise ChordpathError(
                f"the ABC tune at line {tune.line_number or 1} cannot be read: {cause}"
            ) from error
    xml: bytes = ElementTree.tostring(score)
    return xml


@cache
def _abc2xml() -> Any:
    """A copy of the module for us alone, loaded without its package, which imports music21."""
    package = importlib.util.find_spec("converter21")
    assert package and package.origin
    path = Path(package.origin).with_name("abc") / "abc2xml.py"
    spec = importlib.util.spec_from_file_location("abc2xml", path)
    assert spec and spec.loader
    module: Any = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.eval = count_beats  # it adds up a metre with `eval`, which would run a file's code
    module.info = lambda *_, **__: None  # it would keep every warning for ever
    module.abc_voice = _VoiceGrammar(module.abc_voice)
    return module


class _VoiceGrammar:
    """abc2xml's grammar, given a few bars at a time: on a whole voice it is quadratic.

    Keys, accidentals and ties are applied to the parsed bars later, so the result is the same.
    """

    def __init__(self, grammar: Any) -> None:
        self._grammar = grammar
        self.error: Exception | None = None

    def parseString(self, voice: str) -> list[Any]:
        depth = sys.getrecursionlimit()
        bars = []
        try:
            for piece in _pieces(voice):
                sys.setrecursionlimit(depth + _FRAMES_A_CHARACTER * len(piece))
                bars += self._grammar.parseString(piece)
        except Exception as error:
            self.error = error
            raise
        finally:
            sys.setrecursionlimit(depth)
        return bars


def _pieces(voice: str) -> list[str]:
    ends = [match.end() for match in _BAR_END.finditer(voice) if match["end"]]
    longest = max(stop - start for start, stop in pairwise([0, *ends, len(voice)]))
    limits.check_count(longest, limits.MAX_ABC_BAR_CHARACTERS, "characters between barlines")
    cuts = [0]
    for end in ends:
        if end - cuts[-1] >= _PIECE_CHARACTERS:
            cuts.append(end)
    return [voice[start:stop] for start, stop in pairwise([*cuts, len(voice)])]
