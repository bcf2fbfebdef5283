"""Fuzz the ABC and kern converters: only our own error may come out.

pip install atheris; python tests/fuzz/fuzz_notations.py -max_total_time=60
"""

import re
import sys

import atheris

with atheris.instrument_imports(include=["chordpath_symbolic"]):
    from chordpath_core.errors import ChordpathError
    from chordpath_symbolic.converters.abc import abc_to_musicxml
    from chordpath_symbolic.converters.kern import kern_to_musicxml
    from chordpath_symbolic.musicxml.reader import read_musicxml

ABC = (
    'X:1\nT:Air\nM:2/4\nQ:1/4=90\n%%score {1 2}\nK:D\nV:1\nA|:"G7"(3^cde [FA]2-|[FA]>B z2:|\n'
    "w:la la\nV:2 clef=bass\nz|D,4 & F4|Z2|\n\nX:2\nK:C\n[M:3/4]C6|]\n"
)
KERN = (
    "!!!OTL: Air\n**kern\t**kern\t**text\n*Ipiano\t*clefG2\t*\n*M2/4\t*MM90\t*\n4.C\t8qd\t.\n"
    ".\t[6e 6g#L\tla-\n=1:|!\t=1\t=1\n*\t*^\t*\n2r\t12e]\t2%3f;\t.\n*\t*v\t*v\t*\n*-\t*-\t*-\n"
)
# Random bytes seldom keep the fields in step, so inputs swap the seeds' pieces for these.
VALUES = re.split(
    ",", ',0,00,3,999,99999999999,%,.,/,*,*^,*v,*+,*x,*-,=,q,r,c,|,[,],&,<,\\,",K:,V:,M:,X:,\t,\n, '
)


def one_input(data):
    convert, seed = (abc_to_musicxml, ABC) if len(data) % 2 else (kern_to_musicxml, KERN)
    pieces = re.findall(r"(?s)\d+|.", seed)
    for place, value in list(zip(data[::2], data[1::2], strict=False))[:8]:
        index = place % len(pieces)
        pieces[index] = VALUES[value % len(VALUES)] + pieces[index] * (value > 127)
    try:
        table = read_musicxml(convert("".join(pieces).encode()))
        assert (table.notes["onset"] < table.notes["offset"]).all()
    except ChordpathError:
        pass


if __name__ == "__main__":
    atheris.Setup(sys.argv, one_input)
    atheris.Fuzz()
