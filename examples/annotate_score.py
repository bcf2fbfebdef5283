"""Put chord symbols and Roman numerals on a Bach chorale, in music21.

python examples/annotate_score.py
"""

from music21 import corpus, roman

import chordpath

chorale = corpus.parse("bach/bwv66.6", forceSource=True)
annotated = chordpath.annotate(chorale, roman=True)  # a copy

for numeral in annotated[roman.RomanNumeral]:
    print(f"bar {numeral.measureNumber} beat {numeral.beat}: {numeral.figureAndKey}")
print("wrote", annotated.write("musicxml", "chorale.musicxml"))  # or annotated.show()
