"""Fuzz the MusicXML reader and write-back: only our own error may come out.

pip install atheris; PYTHONPATH=tests python tests/fuzz/fuzz_musicxml.py -max_total_time=60
"""

import re
import sys

import atheris

with atheris.instrument_imports(include=["chordpath_symbolic"]):
    from chordpath_core.errors import ChordpathError
    from chordpath_core.theory.chord import Chord
    from chordpath_core.theory.key import Key
    from chordpath_symbolic.writeback.changes import Additions, Change
    from chordpath_symbolic.writeback.musicxml import Score, annotate_score
    from chordpath_symbolic.writeback.xml_text import compressed
from written_music import B_FLAT, attributes, backup, direction, harmony, notes, score

_MARKS = (
    direction("<metronome><beat-unit>half</beat-unit><per-minute>60</per-minute></metronome>")
    + direction('<pedal type="start"/>', '<offset>1</offset><sound tempo="90"/>')
    + harmony("D")
)
_STAVES = '<staves>2</staves><clef number="2"><sign>TAB</sign></clef>'
_FINALE = "<identification><encoding><software>Finale</software></encoding></identification>"
SEED = score(
    [
        attributes(2, "3+2/8", B_FLAT + _STAVES)
        + _MARKS + notes("C4 E4", 5, '<tie type="start"/><staff>1</staff>') + backup(5)
        + "<forward><duration>1</duration></forward>" + notes("C3", 4, "<staff>2</staff>"),
        notes("C4", 2, '<tie type="stop"/>') + direction('<pedal type="stop"/>') + notes("", 3),
    ],
    [notes("", 4, "<type>whole</type>"), notes("G2", 1)],
    head=_FINALE,
)  # fmt: skip
ARCHIVE = compressed(SEED, b"")
# Random bytes seldom make well-formed XML, so most inputs change the seed's values instead.
PIECES = re.split(rb'((?<=>)[^<\n]+(?=<)|(?<==")[^"]*(?="))', SEED)
VALUES = b"|0|-1|1|3|0.5|1e-9|1e-300|1e11|99999|-99999|nan|inf|x| |stop|percussion|TAB".split(b"|")
CHANGES = [
    Change(at, Chord.parse(name), Key.parse("C"), "I")
    for at, name in ((0, "C"), (0.75, "G"), (3, "F"))
]


def _document(data):
    mode, edits = data[0] % 8, list(zip(data[1::3], data[2::3], data[3::3], strict=False))[:12]
    if mode < 2:
        damaged = bytearray(ARCHIVE if mode else SEED)
        for high, low, value in edits:
            damaged[(high << 8 | low) % len(damaged)] = value
        return bytes(damaged)
    pieces = list(PIECES)
    for place, _, value in edits:
        pieces[2 * (place % (len(pieces) // 2)) + 1] = VALUES[value % len(VALUES)]
    return b"".join(pieces)


def one_input(data):
    try:
        document = _document(data or b"\0")
        read = Score.read(document)
        table = read.table()
        assert (table.notes["onset"] < table.notes["offset"]).all()
        assert (table.notes["release"] <= table.end).all()
        assert (table.timeline.bars.starts < table.timeline.bars.ends).all()
        compressed(
            annotate_score(read, CHANGES, Additions(roman=True, replace=True)).music, document
        )
    except ChordpathError:
        pass


if __name__ == "__main__":
    atheris.Setup(sys.argv, one_input)
    atheris.Fuzz()
