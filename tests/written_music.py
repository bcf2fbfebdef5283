"""Small MIDI files and scores, written out by hand for the tests."""

import re
import struct

from chordpath_core.theory.chord import Chord

DIVISION = 480
END = "00 ff 2f 00"


def chunk(body, kind=b"MTrk"):
    body = bytes.fromhex(body) if isinstance(body, str) else body
    return kind + struct.pack(">I", len(body)) + body


def raw_midi(*chunks, format=1, division=DIVISION, count=None):
    count = len(chunks) if count is None else count
    return b"MThd" + struct.pack(">IHHH", 6, format, count, division) + b"".join(chunks)


def track(*events):
    """From pairs of a time in quarters and an event in hexadecimal."""
    body, now = b"", 0
    for quarters, event in sorted(events, key=lambda event: event[0]):
        tick = round(quarters * DIVISION)
        groups = [(tick - now) >> shift & 0x7F for shift in (21, 14, 7)]
        body += bytes(
            group | 0x80 for index, group in enumerate(groups) if any(groups[: index + 1])
        )
        body += bytes([(tick - now) & 0x7F]) + bytes.fromhex(event)
        now = tick
    return chunk(body + bytes.fromhex(END))


def played(start, stop, *pitches, channel=0, velocity=100):
    return [
        (at, f"{status + channel:02x} {pitch:02x} {speed:02x}")
        for pitch in pitches
        for at, status, speed in ((start, 0x90, velocity), (stop, 0x80, 0))
    ]


def midi(*events, **header):
    return raw_midi(track(*events), **header)


def cadence_events():
    """C, F, G and C, a bar each."""
    chords = [(48, 60, 64, 67), (41, 60, 65, 69), (43, 59, 62, 67), (48, 60, 64, 67)]
    return [e for bar, notes in enumerate(chords) for e in played(4 * bar, 4 * bar + 4, *notes)]


def spans(table, end="offset"):
    return list(zip(*(table.notes[name].tolist() for name in ("onset", end, "pitch")), strict=True))


def notes(names, duration, extra="", before=""):
    """A note or chord such as `C4 E4 Bb4`; an empty name is a rest."""
    if not names:
        return f"<note>{before}<rest/><duration>{duration}</duration>{extra}</note>"
    xml = ""
    for index, name in enumerate(names.split()):
        alter = name.count("#") - name.count("b")
        xml += (
            f"<note>{before}{'<chord/>' * (index > 0)}<pitch><step>{name[0]}</step>"
            f"<alter>{alter}</alter><octave>{name[-1]}</octave></pitch>"
            f"<duration>{duration}</duration>{extra}</note>\n"
        )
    return xml


def attributes(divisions=1, time="4/4", more="", fifths=0):
    beats, unit = time.split("/")
    return (
        f"<attributes><divisions>{divisions}</divisions><key><fifths>{fifths}</fifths></key>"
        f"<time><beats>{beats}</beats><beat-type>{unit}</beat-type></time>{more}</attributes>"
    )


def backup(duration):
    return f"<backup><duration>{duration}</duration></backup>"


def direction(content, after=""):
    return f"<direction><direction-type>{content}</direction-type>{after}</direction>"


def harmony(root, kind="major"):
    return f"<harmony><root><root-step>{root}</root-step></root><kind>{kind}</kind></harmony>"


B_FLAT = "<transpose><diatonic>-1</diatonic><chromatic>-2</chromatic></transpose>"


def score(*parts, first_bar=1, head="", encoding="UTF-8"):
    """From a list of measures for each part."""
    listed = "".join(
        f'<score-part id="P{index}"><part-name>Part {index}</part-name></score-part>'
        for index in range(len(parts))
    )
    bodies = "".join(
        f'<part id="P{index}">\n'
        + "".join(
            f'<measure number="{number}">\n{measure}</measure>\n'
            for number, measure in enumerate(measures, first_bar)
        )
        + "</part>\n"
        for index, measures in enumerate(parts)
    )
    return (
        f'<?xml version="1.0" encoding="{encoding}"?>\n<score-partwise version="3.1">{head}'
        f"<part-list>{listed}</part-list>\n{bodies}</score-partwise>\n"
    ).encode(encoding)


def cadence_score(**options):
    """C, F, G and C, a bar each."""
    bars = ["C3 C4 E4 G4", "F2 C4 F4 A4", "G2 B3 D4 G4", "C3 C4 E4 G4"]
    measures = [notes(names, 4, "<type>whole</type>") for names in bars]
    return score([attributes() + measures[0], *measures[1:]], **options)


def write_labels(path, *changes):
    """A label file from pairs of a start and a chord. The last lasts to the end."""
    stops = [start for start, _ in changes[1:]] + [9999]
    rows = [
        f"{start}\t{stop}\t{name}\n" for (start, name), stop in zip(changes, stops, strict=True)
    ]
    path.write_text("".join(rows))
    return path


_NUMERAL = (
    r'<direction placement="below"><direction-type><words [^<]*</words></direction-type>'
    r"<direction-type><other-direction[^>]*>chordpath numeral<.*?</direction>"
)
_FORWARD, _BACKUP = (rf"<{tag}><duration>\d+</duration></{tag}>" for tag in ("forward", "backup"))
_DIVIDED = r"<attributes><divisions>\d+</divisions></attributes>"
_CLOSING = f"(?=(?:{_DIVIDED}|{_BACKUP}(?>{_NUMERAL}))*</measure)"
_OURS = (
    r'<harmony placement="above">(?:<root>|<function/>).*?</harmony>'
    f"|{_FORWARD}(?>{_NUMERAL}){_BACKUP}|{_BACKUP}(?>{_NUMERAL}){_CLOSING}|{_NUMERAL}"
)
_INSERTED = re.compile(f"{_DIVIDED}(?>{_OURS}){_DIVIDED}|{_OURS}")


def without_insertions(text):
    return _INSERTED.sub("", text)


def symbols(stream):
    """The offset and pitch classes of each chord symbol that music21 finds."""
    found = stream.flatten().getElementsByClass("ChordSymbol")
    return [
        (round(float(symbol.offset), 4), frozenset(pitch.pitchClass for pitch in symbol.pitches))
        for symbol in found
    ]


def expected(*changes):
    return [(round(at, 4), Chord.parse(name).pitch_classes) for at, name in changes]


def parsed(source):
    """Through music21, without its cache."""
    from music21 import converter

    if isinstance(source, bytes):
        return converter.parseData(source, format="musicxml")
    return converter.parseFile(source, forceSource=True, storePickle=False)
