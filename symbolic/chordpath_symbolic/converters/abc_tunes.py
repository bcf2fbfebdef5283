"""Finding the tunes of an ABC file among its free text, as the ABC 2.1 standard lays it out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from chordpath_core.errors import ChordpathError

_FIELD = re.compile(r"[A-Za-z+]:(?![|:])|%%")  # `A:|` is a note and a repeat sign
# Symbol lines, remarks and macros, whose letters abc2xml would take for notes.
_UNREAD_FIELD = re.compile(r"[a-vx-zJ]:")
_TEXT_BLOCK = re.compile(r"(?ms)^%%begin(\w+).*?(?:^%%end\1|\Z)")
_NOT_NOTES = re.compile(r'"[^"]*"|![^!\s]*!|\+[^+\s]*\+|\[[A-Za-z]:[^\]\[]*\]|%.*')
_SYMBOL = re.compile(f"{_NOT_NOTES.pattern}|[A-Ga-gxz]")
_SYLLABLE = re.compile(r"[^\s|*-]+")
_PROSE = re.compile(r"[h-tw]")  # letters that are neither notes, rests nor bowings
_BARLINE = re.compile(r"[|:][|:\] ]*+")
_BARS_OF_REST = re.compile(r"[XZ](\d+)")
_SHORT_METRE = 0.75  # below this, the default unit is a sixteenth and not an eighth


@dataclass
class Tune:
    line_number: int
    header: list[str] = field(default_factory=list)  # up to its K: line
    body: list[str] = field(default_factory=list)
    has_key: bool = False

    def text(self) -> str:
        """As a file of its own."""
        return "\n".join(["X:1", *_default_unit(self.header), *self.header, *self.body, ""])

    def bar_count(self) -> float:
        """In each voice, roughly."""
        text = "\n".join(self.body)
        music = "\n".join(_NOT_NOTES.sub("", line) for line in self.body if not _FIELD.match(line))
        bars = len(_BARLINE.findall(music)) + sum(map(float, _BARS_OF_REST.findall(text)))
        return bars / max(len(set(re.findall(r"(?m)(?:^|\[)V: *(\w+)", text))), 1)

    def symbol_count(self) -> int:
        """Notes, rests, chord symbols, decorations and syllables, roughly."""
        music = (_SYMBOL.findall(line) for line in self.body if not _FIELD.match(line))
        lyrics = (_SYLLABLE.findall(line, 2) for line in self.body if line.startswith("w:"))
        return sum(map(len, music)) + sum(map(len, lyrics))


def split_tunes(text: str) -> list[Tune]:
    """Each tune with the file's header, and without the prose in and around it.

    The standard ends a tune at an empty line, but people leave them between its parts too, so
    lines with barlines go on to count.
    """
    lines = list(_lines(text))
    file_header = Tune(0)
    tunes = [file_header]
    after_gap = False
    for number, line in lines:
        tune = tunes[-1]
        if not line:
            after_gap = True
        elif line.startswith("X:") or (line.startswith("T:") and after_gap and _has_music(tune)):
            shared = [] if _has_music(file_header) else _shared_fields(file_header)
            tunes.append(Tune(number, [*shared, *([line] if line[0] == "T" else [])]))
            after_gap = False
        elif _FIELD.match(line):
            if not _UNREAD_FIELD.match(line):
                (tune.body if tune.has_key else tune.header).append(line)
                after_gap &= tune.has_key
                tune.has_key |= line.startswith("K:")
        elif _is_music(line, needs_barline=after_gap or not tune.has_key):
            tune.body.append(line)
            after_gap = False
    if not any(tune.has_key for tune in tunes):
        raise ChordpathError("is not ABC: it has no K: line")
    if keyless := [tune for tune in tunes[1:] if tune.body and not tune.has_key]:
        raise ChordpathError(f"the tune at line {keyless[0].line_number} has no K: line")
    return [tune for tune in tunes if tune.has_key and _has_music(tune)]


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Numbered from 1, without comments and blocks of text or PostScript."""
    text = "\n".join(line.strip() for line in text.splitlines())
    text = _TEXT_BLOCK.sub(lambda block: "%" + "\n%" * block[0].count("\n"), text)
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith("%%") or not line.startswith("%"):
            yield number, line


def _is_music(line: str, *, needs_barline: bool) -> bool:
    notes = _NOT_NOTES.sub("", line)
    is_prose = len(_PROSE.findall(notes)) > 1
    if needs_barline:
        return not is_prose and ("|" in notes or line.startswith("[V:"))
    return not is_prose or "|" in notes


def _has_music(tune: Tune) -> bool:
    return any(not _FIELD.match(line) for line in tune.body)


def _shared_fields(file_header: Tune) -> list[str]:
    """The defaults that change how a tune sounds; the last of each, since every tune gets them."""
    return list({line[0]: line for line in file_header.header if line[0] in "LMQ"}.values())


def _default_unit(header: list[str]) -> list[str]:
    """abc2xml takes an eighth in every metre. An L: line of the tune's own overrides this one."""
    metres = [re.match(r"M: *\(?([\d+]{1,20})\)?/(\d{1,4})", line) for line in header]
    metre = next(filter(None, reversed(metres)), None)
    short = metre and count_beats(metre[1]) < _SHORT_METRE * int(metre[2])
    return ["L:1/16"] if short else []


def count_beats(numerator: str) -> int:
    """Of a metre such as 3, 2+3 or (2+3+2)."""
    return sum(int(count or 0) for count in numerator.strip("() ").split("+"))
