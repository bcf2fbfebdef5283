"""Name the chords of one song, first from its recording and then from its MIDI file."""

from pathlib import Path

import chordpath

MUSIC = Path(__file__).parent / "music"

for name in ("song.ogg", "song.mid"):
    analysis = chordpath.analyze(MUSIC / name)
    print(f"{name}: {analysis.key.name if analysis.key else 'no key'}")
    for segment in analysis.segments:
        print(f"{segment.start:6.1f} s  {segment.chord.name:7} {segment.numeral or ''}")
    print()
