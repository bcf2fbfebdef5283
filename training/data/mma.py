"""Progressions played by MMA (Musical MIDI Accompaniment), kept as one MIDI file a style.

Only the styles in the data folder's `mma-training-styles.txt` are used, and a tenth of those only
for validation. Beside each MIDI file, a JSON file says where each chart starts and what it is.
"""

import json
import re
import subprocess
import tempfile
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import mido
import numpy as np
from numpy.random import Generator

from chordpath_core.arrays import Floats
from chordpath_core.io.files import atomic_write
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.pitch import degree_semitones
from chordpath_core.theory.spans import Spans
from chordpath_core.theory.vocabulary import templates
from chordpath_symbolic.midi.smf import DRUM_CHANNEL
from chordpath_symbolic.notes import Notes
from chordpath_symbolic.read import read_notes
from training.data.charts import progression
from training.data.corpus import Corpus, LabelledPiece
from training.synthesis import idioms, reharmonising
from training.synthesis.naming import tones, with_usual_names
from training.synthesis.parts import arranged
from training.synthesis.progressions import Metre, Progression, choose, from_record, to_record

_LIBRARY = Path("/usr/share/mma/lib")  # where Debian's package puts it
_QUARTER_SECONDS = 0.5  # of the kept files; each piece is given its own tempo when it is drawn
_BARS = 28
_JAZZ_STYLE = re.compile("jazz|swing|band|bossa|dixie|broadway|show|foxtrot|samba|ballad|blues")

# MMA's name for each quality. Its "dim" is a diminished seventh, and its "11" has no third.
_NAMES = dict(
    pair.split("=")
    for pair in """
    maj= maj(9)=add9 min=m min(9)=m(add9) dim=mb5 aug=aug sus2=sus2 sus4=sus4 5=5 maj6=6 maj6(9)=69
    min6=m6 min6(9)=m69 maj7=M7 maj9=M9 maj13=M13 maj7(#11)=M7#11 maj9(#11)=M9#11 aug(7)=M7#5
    min7=m7 min9=m9 min11=m11 min13=m13 minmaj7=mM7 minmaj7(9)=mM7(add9) dim7=dim7 hdim7=m7b5
    hdim7(9)=m9b5 7=7 9=9 13=13 7(b9)=7b9 7(#9)=7#9 7(#11)=7#11 7(b13)=7b13 9(#11)=9#11
    13(#11)=13#11 7(b9,13)=13b9 7(b9,#11)=7b9#11 7(#9,b13)=7#9b13 7(*5,b5)=7b5 aug(b7)=aug7
    aug(b7,9)=9#5 aug(b7,b9)=aug7b9 aug(b7,#9)=aug7#9 sus4(b7)=7sus sus4(b7,9)=sus9
    sus4(b7,b9)=7susb9 sus4(b7,9,13)=13sus maj(11)=add4 11=dom11 7(b9,b13)=7b9b13
    """.split()  # noqa: SIM905 - a table reads best as text
)
_DEFINITIONS = (
    "DefChord add4 (0, 4, 7, 17) (0, 2, 4, 5, 7, 9, 11)",
    "DefChord dom11 (0, 4, 7, 10, 14, 17) (0, 2, 4, 5, 7, 9, 10)",
    "DefChord 7b9b13 (0, 4, 7, 10, 13, 20) (0, 1, 4, 5, 7, 8, 10)",
)


@dataclass(frozen=True, eq=False)
class Take:
    """One chart within a style's MIDI file."""

    midi: Path
    start_seconds: float
    quarter_seconds: float  # how long a quarter of the chart lasts in that file
    song: Progression


def prepare(corpus: Corpus, charts_a_style: int = 10, styles: int | None = None) -> None:
    """Have MMA play whatever the cache lacks, in the first so many styles."""
    names = (corpus.folder / "mma-training-styles.txt").read_text(encoding="utf-8").split()
    folder = corpus.cache_folder / "mma" / corpus.split
    folder.mkdir(parents=True, exist_ok=True)
    for number, style in [(n, s) for n, s in enumerate(names) if corpus.holds(s)][:styles]:
        path = folder / f"{style.replace('/', '-')}.json"
        if not path.exists():
            _play(style, path, charts_a_style, corpus, np.random.default_rng(number))


def pick_take(corpus: Corpus, random: Generator) -> Take:
    """One that follows its chart. Few styles are outside 4/4, so those are drawn more often."""
    while True:
        if takes := takes_in(choose(random, kept_files(corpus))):
            take = choose(random, takes)
            if (take.song.metre != (4, 4) or random.random() < 0.5) and _follows_chart(take):
                return take


def played(take: Take, random: Generator) -> LabelledPiece:
    song = take.song
    notes = _notes(take.midi)
    end_seconds = take.start_seconds + song.bars.end * take.quarter_seconds
    notes = notes[
        (notes["onset"] > take.start_seconds - 0.1) & (notes["onset"] < end_seconds - 0.03)
    ]
    for field in ("onset", "offset", "release"):
        notes[field] = ((notes[field] - take.start_seconds) / take.quarter_seconds).clip(
            0, song.bars.end + 1
        )
    parts = [notes[notes["part"] == part] for part in np.unique(notes["part"])]
    beats_a_minute = random.uniform(50, 110) if song.metre[1] == 8 else random.uniform(65, 200)
    piece = arranged(song, parts, random, "whole", beats_a_minute * song.bars.beat_quarters[0])
    return replace(piece, chords=_borne_out(piece, song))


def drum_strokes(take: Take) -> tuple[Floats, Floats, Floats]:
    """The drummer's onsets in quarters, keys and loudness."""
    seconds, keys, loudness = _drums(take.midi).T
    onsets = (seconds - take.start_seconds) / take.quarter_seconds
    own = (onsets > -0.1) & (onsets < take.song.bars.end - 0.1)
    return onsets[own].clip(0), keys[own], loudness[own]


@cache
def _follows_chart(take: Take) -> bool:
    """Some grooves are drums alone, and some keep to one riff whatever the chord."""
    piece = played(take, np.random.default_rng(0))
    notes = piece.table.notes
    own = templates(tuple(take.song.chords))[
        take.song.index_at(notes["onset"] + 0.1), notes["pitch"] % 12
    ]
    known = np.mean([chord is not None for chord in piece.chords.values])
    return bool(len(notes) and own.mean() > 0.7 and known > 0.5)


def _borne_out(piece: LabelledPiece, song: Progression) -> Spans[Chord]:
    """Unknown where the groove leaves out an extension, or ignores a slash chord's bass."""
    notes = piece.table.notes
    index = song.index_at(notes["onset"] + 0.1)
    sounded = np.zeros((len(song.chords), 12), bool)
    sounded[index, notes["pitch"] % 12] = True
    early = notes["onset"] < song.edges[index] + 0.9
    lowest = np.full(len(song.chords), 1200)
    np.minimum.at(lowest, index[early], notes["pitch"][early])
    labels = list(piece.chords.values)
    for number, chord in enumerate(labels):
        if chord and chord.root and chord.bass:
            needed = [(chord.root.pitch_class + tone) % 12 for tone in tones(chord.quality)[0]]
            missing = np.count_nonzero(~sounded[number, needed])
            wrong_bass = chord.bass != chord.root and lowest[number] % 12 != chord.bass.pitch_class
            if wrong_bass or missing > (chord.quality in ("maj", "min", "7", "min7", "maj7")):
                labels[number] = None
    return Spans(piece.chords.edges, labels)


def _play(style: str, path: Path, count: int, corpus: Corpus, random: Generator) -> None:
    """Write the style's files. A style that MMA refuses gets an empty list of takes."""
    source = (_LIBRARY / f"{style}.mma").read_text(encoding="latin-1")
    grooves = re.findall(r"(?im)^\s*DefGroove\s+(\S+)", source)
    grooves = [g for g in grooves if not re.search(r"(?i)intro|end|fill", g)] or grooves
    probe = [f"Groove {groove}\nPrint TIME $_Time $_TimeSig" for groove in grooves]
    times = re.findall(r"TIME (\S+) (\d+)\D+(\d+)", _mma([f"Use {style}", *probe])[0])
    script, takes, now = (
        [f"Use {style}", f"RndSeed {random.integers(10**6)}", *_DEFINITIONS],
        [],
        0.0,
    )
    order = np.resize(random.permutation(len(times)), count if times else 0).tolist()
    for number in order:
        quarters = float(times[number][0])
        metre = _metre(style, quarters, int(times[number][1]), int(times[number][2]))
        song = _chart(style, corpus, random).in_metre(metre)
        song = with_usual_names(song.transposed(int(random.integers(12))))
        scale = quarters / (4 * metre[0] / metre[1])
        script += [f"Groove {grooves[number]}", f"Tempo {60 / _QUARTER_SECONDS}"]
        script += ["z!", *_bar_lines(song, scale), "z!"]
        start_seconds = (now + quarters) * _QUARTER_SECONDS
        takes.append(to_record(song) | {"at": [start_seconds, scale * _QUARTER_SECONDS]})
        now += quarters * (len(song.bars.starts) + 2)
    if midi := _mma(script)[1]:
        atomic_write(path.with_suffix(".mid"), midi)
    atomic_write(path, json.dumps(takes if midi else []).encode())


def _mma(script: list[str]) -> tuple[str, bytes]:
    """What MMA prints, and the MIDI file if it makes one."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "song.mma").write_text("\n".join(script) + "\n", encoding="latin-1")
        command = ["mma", "-w", "-m", "5000", "song.mma"]
        run = subprocess.run(
            command, cwd=folder, capture_output=True, check=False, encoding="latin-1"
        )
        midi = Path(folder, "song.mid")
        return run.stdout, midi.read_bytes() if midi.exists() else b""


def _metre(style: str, quarters: float, numerator: int, denominator: int) -> Metre:
    """MMA counts a 6/8 bar as two, three or six of its quarters, and a style may not say so."""
    if denominator == 8 and numerator in (6, 12):
        return numerator, 8
    if quarters in (6, 12) or style.endswith(("68", "128")):
        return (12, 8) if quarters in (4, 12) else (6, 8)
    return round(quarters), 4


def _chart(style: str, corpus: Corpus, random: Generator) -> Progression:
    kinds = ["jazz"] * (8 if _JAZZ_STYLE.search(style.lower()) else 2)
    kind = choose(random, [*kinds, "idiom", "idiom", "idiom", "hit", "hit", "sheet"])
    if kind == "idiom":
        song = idioms.idiom(random, choose(random, [12, 16, 24, _BARS]))
        return reharmonising.with_pop_colours(song, random) if random.random() < 0.15 else song
    return progression(kind, corpus, random, 4 * _BARS)


def _bar_lines(song: Progression, scale: float) -> list[str]:
    lines = []
    for start, end in zip(song.bars.starts.tolist(), song.bars.ends.tolist(), strict=True):
        first, last = song.index_at(np.array([start, end - 0.01])).tolist()
        beats = 1 + scale * (song.edges[first : last + 1] - start).clip(0)
        names = map(_name, song.chords[first : last + 1])
        lines.append(" ".join(f"{n}@{beat:g}" for n, beat in zip(names, beats, strict=True)))
    return lines


def _name(chord: Chord) -> str:
    if chord.root is None:
        return "z"
    root, bass = (
        Chord(chord.root).transposed(n).root for n in (0, degree_semitones(chord.bass_degree))
    )
    return f"{root}{_NAMES[chord.quality]}" + (f"/{bass}" if bass != root else "")


@cache
def kept_files(corpus: Corpus) -> list[Path]:
    paths = sorted((corpus.cache_folder / "mma" / corpus.split).glob("*.mid"))
    if not paths:
        raise SystemExit(f"{corpus.cache_folder} holds no MMA pieces: prepare them first")
    return paths


@cache
def takes_in(midi: Path) -> list[Take]:
    records: list[dict[str, Any]] = json.loads(midi.with_suffix(".json").read_bytes())
    return [Take(midi, r["at"][0], r["at"][1], from_record(r)) for r in records]


@cache
def _notes(midi: Path) -> Notes:
    """With their times in seconds."""
    table = read_notes(midi)
    notes = table.notes.copy()
    for field in ("onset", "offset", "release"):
        notes[field] = table.timeline.to_seconds(notes[field])
    return notes


@cache
def _drums(midi: Path) -> Floats:
    """Rows of seconds, key and loudness. The product's reader leaves drums out."""
    file, rows = mido.MidiFile(midi), []
    for track in file.tracks:
        ticks = 0
        for message in track:
            ticks += message.time
            if message.type == "note_on" and message.channel == DRUM_CHANNEL and message.velocity:
                seconds = ticks / file.ticks_per_beat * _QUARTER_SECONDS
                rows.append((seconds, message.note, message.velocity / 127))
    return np.array(rows).reshape(-1, 3)
