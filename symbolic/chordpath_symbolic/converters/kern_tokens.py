"""Single kern tokens as MusicXML elements, in the order that its schema asks for."""

import math
import re
from fractions import Fraction
from functools import lru_cache
from xml.sax.saxutils import escape

from converter21.humdrum.convert import Convert

from chordpath_symbolic.converters.kern_spines import Token, note_length
from chordpath_symbolic.musicxml.values import NOTE_TYPES

_ARTICULATIONS = {"'": "staccato", "`": "staccatissimo", "^": "accent", "~": "tenuto"}
_ORNAMENTS = {"t": "trill-mark", "m": "inverted-mordent", "w": "mordent", "s": "turn"}
_CLEF_LINES = {"G": "2", "F": "4", "C": "3"}
_PEDALS = {"*ped": "start", "*Xped": "stop"}
_DYNAMIC = re.compile(r"\b(p{1,4}|f{1,4}|m[pf]|fp|fz|sf|sfp|sfz|rf|rfz)\b")
_BAR_STYLES = {"==": "light-heavy", "|!": "light-heavy", "||": "light-light", "-": "none"}
_SLUR_NUMBERS = 6  # what MusicXML 3 has
_SYLLABICS = ("single", "begin", "end", "middle")  # by a hyphen after it, before it, or both


def notes_xml(token: Token, place: tuple[int, int], divisions: int, beams: int) -> str:
    """A note, rest or chord, in its voice and staff, with `beams` open before it."""
    members = [text for text in token.text.split() if re.search("[A-Ga-gr]", text)]
    pitched = [text for text in members if "r" not in text] or members[:1] or ["ryy"]
    first, *others = pitched
    # The first note moves the time on, so only the others can differ from the token in length.
    lengths = [token.length and (note_length(text) or token.length) for text in others]
    lyrics = "".join(map(_lyric, enumerate(token.lyrics, 1)))
    shared = _beams(token.text, beams), _chord_marks(token.text, place) + lyrics
    return _note(first, token.length, place, divisions, False, *shared) + "".join(
        _note(text, length, place, divisions, True, "", "")
        for text, length in zip(others, lengths, strict=True)
    )


def tied_over(token: Token, barline: Fraction) -> tuple[Token, Token]:
    """A note that crosses a barline, as in early music, cut there into two that are tied."""
    before, after = [], []
    for text in token.text.split():
        pitch = "".join(re.findall("[A-Ga-grRy#-]", text))
        unmarked = re.sub(r"[\d%.\[\]_]", "", text)
        before.append(unmarked + ("_" if "]" in text or "_" in text else "["))
        after.append(pitch + ("_" if "[" in text or "_" in text else "]"))
    length = barline - token.onset
    return (
        token._replace(length=length, text=" ".join(before)),
        Token(barline, token.length - length, " ".join(after), token.voice),
    )


def attribute_xml(text: str, staff: int) -> tuple[int, str] | None:
    """A key signature, metre or clef, with its rank in an <attributes>."""
    if match := re.match(r"\*k\[(.*)\]", text):
        fifths = match[1].count("#") - match[1].count("-")
        return 0, f"<key><fifths>{fifths}</fifths></key>"
    if match := re.match(r"\*M(\d{1,4}(?:\+\d{1,4})*)/([\d%]+)", text):
        beats, unit = match[1], 4 / note_length(match[2])
        if unit.denominator > 1:  # a breve or a dotted unit
            beats = str(sum(map(int, beats.split("+"))) * unit.denominator)
        return 1, f"<time><beats>{beats}</beats><beat-type>{unit.numerator}</beat-type></time>"
    if text.startswith("*clefX"):
        return 3, f'<clef number="{staff}"><sign>percussion</sign></clef>'
    if match := re.match(r"\*clef([GFC])([v^]*)([1-5]?)", text):
        sign, line = match[1], match[3] or _CLEF_LINES[match[1]]
        octaves = match[2].count("^") - match[2].count("v")
        shift = f"<clef-octave-change>{octaves}</clef-octave-change>" if octaves else ""
        return 3, f'<clef number="{staff}"><sign>{sign}</sign><line>{line}</line>{shift}</clef>'
    return None


def direction_xml(token: Token, staff: int) -> str:
    """A dynamic, a pedal mark or a tempo; empty for any other mark."""
    placement, sound = "below", ""
    if token.kind == "dynamic" and (match := _DYNAMIC.search(token.text)):
        mark = f"<dynamics><{match[1]}/></dynamics>"
    elif token.text in _PEDALS:
        mark = f'<pedal type="{_PEDALS[token.text]}"/>'
    elif match := re.match(r"\*MM(\d+(?:\.\d+)?)", token.text):
        mark = f"<metronome><beat-unit>quarter</beat-unit><per-minute>{match[1]}</per-minute>"
        mark, placement, sound = mark + "</metronome>", "above", f'<sound tempo="{match[1]}"/>'
    else:
        return ""
    content = f"<direction-type>{mark}</direction-type><staff>{staff}</staff>{sound}"
    return f'<direction placement="{placement}">{content}</direction>'


def barlines_xml(opening: str, closing: str) -> tuple[str, str]:
    """For the left and right of a bar between these two barlines."""
    left = '<barline location="left"><repeat direction="forward"/></barline>'
    style = next((name for sign, name in _BAR_STYLES.items() if sign in closing), "")
    right = f"<bar-style>{style}</bar-style>" if style else ""
    if re.search(":[|!]", closing):
        right += '<repeat direction="backward"/>'
    return (
        left if re.search("[|!]:", opening) else "",
        f'<barline location="right">{right}</barline>' if right else "",
    )


@lru_cache(maxsize=4096)
def _note(
    text: str,
    length: Fraction,
    place: tuple[int, int],
    divisions: int,
    in_chord: bool,
    beams: str,
    marks: str,
) -> str:
    is_rest = "r" in text
    ties = [
        kind
        for kind, signs in (("stop", "]_"), ("start", "[_"))
        if not is_rest and any(sign in text for sign in signs)
    ]
    shown = length or note_length(re.sub("[qQ]", "", text)) or Fraction(1, 2)
    voice, staff = place
    stem = "up" if "/" in text else "down" if "\\" in text else ""
    pieces = (
        '<note print-object="no">' if "yy" in text and is_rest else "<note>",
        "" if length else "<grace/>",
        "<chord/>" if in_chord else "",
        "<rest/>" if is_rest else _pitch(text),
        f"<duration>{round(length * divisions)}</duration>" if length else "",
        *(f'<tie type="{kind}"/>' for kind in ties),
        f"<voice>{voice}</voice>{_note_value(shown)}",
        f"<stem>{stem}</stem>" if stem and not is_rest else "",
        f"<staff>{staff}</staff>{beams}",
        *(f'<notations><tied type="{kind}"/></notations>' for kind in ties),
        f"{marks}</note>",
    )
    return "".join(pieces)


def _pitch(text: str) -> str:
    letters = re.findall(r"(([A-Ga-g])\2*)", text)[0][0]
    step, octave = letters[0].upper(), min(max(Convert.kernToOctaveNumber(letters), 0), 9)
    if "R" in text:
        position = f"<display-step>{step}</display-step><display-octave>{octave}</display-octave>"
        return f"<unpitched>{position}</unpitched>"
    semitones = Convert.kernToAccidentalCount(text)
    alter = f"<alter>{semitones}</alter>" if semitones else ""
    return f"<pitch><step>{step}</step>{alter}<octave>{octave}</octave></pitch>"


def _note_value(length: Fraction) -> str:
    """The type, dots and tuplet ratio that show a length."""
    dots = {3: 1, 7: 2, 15: 3}.get(length.numerator // (length.numerator & -length.numerator), 0)
    plain = length / (2 - Fraction(1, 2**dots))
    index = min(max(4 - math.ceil(math.log2(plain)), 0), len(NOTE_TYPES) - 1)
    ratio = Fraction(16, 2**index) / plain
    tuplet = (
        f"<time-modification><actual-notes>{ratio.numerator}</actual-notes>"
        f"<normal-notes>{ratio.denominator}</normal-notes></time-modification>"
    )
    return f"<type>{NOTE_TYPES[index]}</type>{'<dot/>' * dots}{tuplet if ratio != 1 else ''}"


def _beams(text: str, before: int) -> str:
    opened, closed = text.count("L"), min(text.count("J"), before)
    hooks = ["forward hook"] * text.count("K") + ["backward hook"] * text.count("k")
    states = ["continue"] * (before - closed) + ["end"] * closed + ["begin"] * opened + hooks
    return "".join(f'<beam number="{n}">{state}</beam>' for n, state in enumerate(states[:8], 1))


def _chord_marks(text: str, place: tuple[int, int]) -> str:
    """Kern repeats these on each note of a chord, and a page shows them once."""
    voice, staff = place
    slur = ((voice - 1) % 4 + 3 * (staff - 1)) % _SLUR_NUMBERS + 1  # voices keep theirs apart
    ends = ((")", "stop"), ("(", "start"))
    marks = [f'<slur type="{kind}" number="{slur}"/>' for sign, kind in ends if sign in text]
    for group, names in (("articulations", _ARTICULATIONS), ("ornaments", _ORNAMENTS)):
        if found := "".join(f"<{name}/>" for sign, name in names.items() if sign in text.lower()):
            marks.append(f"<{group}>{found}</{group}>")
    if ";" in text:
        marks.append("<fermata/>")
    return f"<notations>{''.join(marks)}</notations>" if marks else ""


def _lyric(numbered: tuple[int, str]) -> str:
    verse, syllable = numbered
    if not (word := syllable.strip("-|")):
        return ""
    syllabic = _SYLLABICS[syllable.endswith("-") + 2 * syllable.startswith("-")]
    content = f"<syllabic>{syllabic}</syllabic><text>{escape(word)}</text>"
    return f'<lyric number="{verse}">{content}</lyric>'
