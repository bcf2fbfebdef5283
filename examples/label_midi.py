"""Give each MIDI file of a folder a label file, and a copy with markers that a DAW shows.

python examples/label_midi.py SONGS LABELLED
"""

import sys
from pathlib import Path

import chordpath

if len(sys.argv) != 3:
    sys.exit(__doc__)
songs, labelled = Path(sys.argv[1]), Path(sys.argv[2])

failed = False
for song in sorted(songs.glob("*.mid")):
    try:
        analysis = chordpath.analyze(song)
        analysis.write(labelled / f"{song.stem}.lab")
        counts = chordpath.annotate(song, labelled / song.name)
        print(f"{song.name}: {counts.added} chords in {analysis.key}")
    except chordpath.ChordpathError as error:  # one bad file should not end the run
        print(error, file=sys.stderr)
        failed = True
sys.exit(int(failed))
