"""Bands for the rhythm model: MMA's styles playing Billboard's charts, in known bars."""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import mido
import numpy as np
from numpy.random import Generator

from chordpath_core.arrays import Floats

DRUMS = 9  # the MIDI channel
# The columns of a table of notes. Times are in felt beats.
ONSET, OFFSET, PITCH, VELOCITY, CHANNEL, PROGRAM = range(6)

_LIBRARY = Path("/usr/share/mma/lib")  # where Debian's package puts it
_QUALITIES = {"maj": "", "min": "m", "7": "7", "min7": "m7", "maj7": "M7", "sus4": "sus4", "5": "5"}
_SIXTEENTHS_BPM = 135  # the fastest that a style with sixteenth notes is played


@dataclass(frozen=True)
class Feel:
    """A way to play and count some styles."""

    styles: str  # a regular expression
    metre: tuple[int, int]
    bpm: tuple[int, int]
    weight: float
    beat: float = 1  # MMA's quarters in a felt beat
    written: int = 4  # MMA's quarters in one of its bars
    swing: float = 0.5  # where the middle of a beat is moved to

    @property
    def beats(self) -> int:
        return self.metre[0] // 3 if self.metre[1] == 8 else self.metre[0]


_SLOW_TRIPLETS = "128|pflib/slowrock|oldieballad"
_SIXES = "ballad68|casio/slowrock"
_TWO_STEPS = "stdlib/(polka|.*march|dixie|ragtime|bluegrass)"
# A style belongs to the feels that name it, or else to the last. MMA has few styles in 6/8, so
# most are made of others: half a bar of 12/8, two bars of a waltz, or a march that lilts.
FEELS = (
    Feel("waltz", (3, 4), (80, 200), 12, written=3),
    Feel("zoom/(bald|rock)34", (3, 4), (80, 170), 3, written=3),
    Feel(_SIXES, (6, 8), (45, 75), 3, beat=2),
    Feel(_SLOW_TRIPLETS, (6, 8), (45, 80), 4),
    Feel("zoom/blues(34|68)", (6, 8), (45, 75), 2, beat=3, written=6),
    Feel("arpeggiowaltz", (6, 8), (45, 80), 1, beat=3, written=3),
    Feel("afro-cuban", (6, 8), (85, 130), 0.5, beat=1.5, written=3),
    Feel(_TWO_STEPS, (6, 8), (90, 135), 3, beat=2, swing=2 / 3),
    Feel("casio/.*(march|polka)", (6, 8), (90, 135), 2, swing=2 / 3),
    Feel(_SLOW_TRIPLETS, (12, 8), (50, 85), 4),
    Feel(_SIXES, (12, 8), (50, 75), 1, beat=2),
    Feel(_TWO_STEPS, (2, 4), (105, 135), 1, beat=2),
    Feel("casio/.*(march|polka)", (2, 4), (105, 135), 1),
    Feel(_TWO_STEPS, (4, 4), (130, 200), 1),
    Feel("ballad|slow|bald|hymn|lullaby|mellow|serenade|trip", (4, 4), (55, 95), 12),
    Feel("16|funk|hip|r\\+b|rnb|modernrb|fusion|reggae", (4, 4), (70, 120), 8),
    Feel("jazz(?!.*(waltz|54))|swing|bigband|fox|quick|jive|show|gypsy", (4, 4), (100, 200), 9),
    Feel("shuffle|blues$|bog", (4, 4), (80, 165), 5),
    Feel("zoom/(rock|hrk|punk|mtl|beat8|pop|ska)$|metal|twist|[0lep]s?rock", (4, 4), (95, 195), 14),
    Feel("", (4, 4), (80, 160), 20),
)


def play(data: Path, seconds: float, random: Generator) -> tuple[Floats, Feel, float]:
    """A table of notes that lasts at least so long, its feel, and its tempo."""
    weights = np.array([feel.weight for feel in FEELS])
    feel = FEELS[random.choice(len(FEELS), p=weights / weights.sum())]
    style = str(random.choice(_styles(data, feel)))
    bpm = float(np.exp(random.uniform(*np.log(feel.bpm))))
    chords = _chart(data, int(seconds * bpm / 60) + 3 * feel.beats, feel.beats, random)
    notes = _accompaniment(style, chords, feel, random)
    if style.startswith("zoom/"):  # drums alone
        partners = {3: "stdlib/(arpeggio|fast)waltz", 4: "8beat|metal|/rock1|/pop$", 6: "arpeggiow"}
        partner = str(random.choice(_matching(data, partners[feel.written])))
        written = 3 if feel.written == 6 else feel.written
        band = _accompaniment(
            partner, chords, Feel("", feel.metre, feel.bpm, 0, feel.beat, written), random
        )
        notes = np.vstack([notes, band[band[:, CHANNEL] != DRUMS]])
    sixteenths = np.mean(np.abs(notes[:, ONSET] % 0.5 - 0.25) < 0.03) > 0.15
    if sixteenths and bpm > _SIXTEENTHS_BPM:
        bpm = random.uniform(min(feel.bpm[0], 110), _SIXTEENTHS_BPM)
    times = notes[:, :PITCH]
    times += np.interp(times % 1, [0, 0.5, 1], [0, feel.swing - 0.5, 0])
    if feel.metre == (4, 4) and random.random() < 0.25:
        notes = _pushed(notes, random)
    return notes, feel, bpm


def read_notes(midi: mido.MidiFile) -> Floats:
    """A table of notes, in quarters."""
    rows: list[list[float]] = []
    for track in midi.tracks:
        tick, programs = 0, [0] * 16
        sounding: dict[tuple[int, int], list[float]] = {}
        for event in track:
            tick += event.time
            now = tick / midi.ticks_per_beat
            if event.type == "program_change":
                programs[event.channel] = event.program
            elif event.type in ("note_on", "note_off"):
                if begun := sounding.pop((event.channel, event.note), None):
                    begun[OFFSET] = now
                if event.type == "note_on" and event.velocity:
                    sound = event.note, event.velocity, event.channel, programs[event.channel]
                    rows.append([now, now + 1, *sound])
                    sounding[event.channel, event.note] = rows[-1]
    return np.array(rows).reshape(-1, 6)


def _matching(data: Path, pattern: str) -> list[str]:
    permitted = (data / "mma-training-styles.txt").read_text().split()
    return [style for style in permitted if re.search(pattern, style) and "jazz-54" not in style]


@cache
def _styles(data: Path, feel: Feel) -> list[str]:
    """The odd metres' styles are not played in four, and the last feel takes what is left."""
    rivals = [f for f in FEELS if f.styles and (not feel.styles or f.metre not in ((4, 4), (2, 4)))]
    taken = {s for rival in rivals for s in _matching(data, rival.styles)}
    own = _matching(data, feel.styles)
    return own if feel.metre != (4, 4) or feel.styles == _TWO_STEPS else sorted(set(own) - taken)


def _chart(data: Path, count: int, beats: int, random: Generator) -> list[str]:
    """A chord for each beat: in a hit's own harmonic rhythm, or else a new one in each bar."""
    paths = sorted((data / "billboard/train").glob("*.salami"))
    bars: list[list[str]] = []
    while len({bar[0] for bar in bars}) < 3:
        text = paths[random.integers(len(paths))].read_text()
        cells = (re.findall(r"([A-G][b#]?):(\w*)", cell) for cell in text.split("|"))
        bars = [
            [root + _QUALITIES.get(kind, "m" * kind.startswith("min")) for root, kind in cell]
            for cell in cells
            if cell
        ]
    if random.random() < (0.3 if beats == 4 else 0.6):
        bars = [bar[:1] for before, bar in pairwise(bars) if bar[0] != before[0]]
    places = np.arange(beats) / beats + (beats == 3) * -0.01
    first = int(random.integers(len(bars)))
    chosen = (bars[(first + n) % len(bars)] for n in range(count // beats))
    return [bar[int(place * len(bar)) * (beats > 2)] for bar in chosen for place in places]


def _accompaniment(style: str, chords: list[str], feel: Feel, random: Generator) -> Floats:
    text = (_LIBRARY / f"{style}.mma").read_text(errors="replace")
    names = re.findall(r"(?im)^\s*defgroove\s+(\S+)", text)
    grooves = [n for n in names if not re.search(r"(?i)intro|end|fill|-44|F[AB]$|\dE$", n)] or names
    lines = [f"RndSeed {random.integers(1, 2**30)}", f"Use {style}"]
    for bar in range(int(len(chords) * feel.beat / feel.written)):
        if bar == 0 or (bar % 8 == 0 and random.random() < 0.5):
            lines.append(f"Groove {random.choice(grooves)}")
        quarters = bar * feel.written + np.arange(feel.written)
        played = [chords[int(quarter / feel.beat)] for quarter in quarters]
        changes = [n for n in range(feel.written) if n == 0 or played[n] != played[n - 1]]
        lines.append(" ".join(f"{played[n]}@{n + 1}" for n in changes))
    with tempfile.TemporaryDirectory() as folder:
        chart = Path(folder, "chart.mma")
        chart.write_text("\n".join(lines) + "\n")
        subprocess.run(["mma", chart], check=True, capture_output=True)
        notes = read_notes(mido.MidiFile(chart.with_suffix(".mid"), clip=True))
    notes[:, :PITCH] /= feel.beat
    return notes


def _pushed(notes: Floats, random: Generator) -> Floats:
    """With the downbeat of every other bar, or its third beat, struck an eighth early."""
    period, place = [(8, 4), (8, 0), (4, 2), (4, 0)][random.integers(4)]
    after = (notes[:, :PITCH] - place + 1) % period - 1
    moving = (notes[:, CHANNEL] != DRUMS) | np.isin(notes[:, PITCH], (35, 36, 49, 57))
    early = moving[:, None] & (after > -0.56) & (after < 0.06)
    notes[:, :PITCH] -= early * (after + 0.5)
    kept: Floats = notes[~(early[:, ONSET] & (after[:, ONSET] < -0.06))]
    return kept
