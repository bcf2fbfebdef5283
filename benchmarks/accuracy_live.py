"""Live chords at each lag beside the offline result, and how soon a held MIDI chord is named."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import mido
import numpy as np

import chordpath
from chordpath import Chord, LiveAudio, LiveMidi
from chordpath.labels.evaluation.measures import Tally, tally_chords
from chordpath.labels.reading import read_chords
from chordpath.live import Change
from chordpath_core.theory.spans import Spans
from chordpath_plugin.io.decode import read_blocks

_AUDIO_SUFFIXES = (".mp3", ".ogg", ".wav")
_AUDIO_LAGS, _MIDI_LAGS = (0.5, 1.0, 2.0, 4.0), (0.08, 0.5, 1.0)
_MIDI_PIECES = 10  # of each set: every note is a decision, so a piece takes seconds
_HELD_QUALITIES = ("maj", "min", "7", "maj7", "min7", "dim", "hdim7", "sus4")
_HELD_SECONDS, _TARGET_SECONDS, _TICK_SECONDS = 1.5, 0.1, 0.002
_FINGER_SPREAD_SECONDS = 0.03


def report(data: Path, scratch: Path) -> Iterator[str]:
    recordings = {
        name: sorted(p for p in (data / name / "test").iterdir() if p.suffix in _AUDIO_SUFFIXES)
        for name in ("recordings", "songs")
    }
    yield from _table(recordings, heard, _AUDIO_LAGS)
    midi = {
        name: sorted((data / name / "test").glob("*.mid"))[:_MIDI_PIECES]
        for name in ("pop909-cl", "asap")
    }
    yield from _table(midi, played, _MIDI_LAGS)
    delays = np.array(held_chord_delays())
    named = delays[np.isfinite(delays)]
    yield (
        f"Of {len(delays)} held MIDI chords in random order, {(delays <= _TARGET_SECONDS).sum()} "
        f"are named exactly within {1000 * _TARGET_SECONDS:.0f} ms of the first key, and "
        f"{len(delays) - len(named)} get another name. The median delay is "
        f"{1000 * np.median(named):.0f} ms, without the computing."
    )


def _table(
    sets: dict[str, list[Path]], live: Callable[..., list[Change]], lags: Sequence[float]
) -> Iterator[str]:
    yield f"| majmin | {' | '.join(f'lag {lag:g} s' for lag in lags)} | offline |"
    yield "|---|" + "--:|" * (len(lags) + 1)
    for name, paths in sets.items():
        scores = [_majmin(paths, partial(_live_labels, live, lag)) for lag in lags]
        figures = " | ".join(f"{s:.1f}" for s in [*scores, _majmin(paths, _offline_labels)])
        yield f"| {name}, {len(paths)} pieces | {figures} |"
    yield ""


def _majmin(paths: list[Path], estimate: Callable[[Path], Spans[Chord]]) -> float:
    total = Tally()
    for path in paths:
        total.add(tally_chords(read_chords(path.with_suffix(".lab")), estimate(path)))
    return total.percentages()["majmin"]


def _offline_labels(path: Path) -> Spans[Chord]:
    return chordpath.analyze(path).chords


def _live_labels(live: Callable[..., list[Change]], lag: float, path: Path) -> Spans[Chord]:
    return Spans.of((a.time, b.time, a.chord) for a, b in pairwise(live(path, lag=lag)))


def heard(path: Path, **options: Any) -> list[Change]:
    blocks, rates = zip(*read_blocks(path), strict=True)
    samples = np.concatenate(blocks, axis=1)
    live = LiveAudio(rates[0], len(samples), **options)
    return live.feed(samples.T) + live.finish()


def played(path: Path, **options: Any) -> list[Change]:
    live, seconds, changes = LiveMidi(**options), 0.0, []
    for message in mido.MidiFile(path, clip=True):
        seconds += message.time
        changes += live.feed(message, seconds)
    return changes + live.finish()


def held_chord_delays(seed: int = 0) -> list[float]:
    """From the first key to the right name, for each quality on each root; infinite if never."""
    random, live, delays = np.random.default_rng(seed), LiveMidi(), []
    chords = [Chord.parse(f"C:{q}").transposed(n) for q in _HELD_QUALITIES for n in range(12)]
    for place, index in enumerate(random.permutation(len(chords))):
        chord, start = chords[index], place * _HELD_SECONDS
        assert chord.root
        keys = [48 + chord.root.pitch_class, *(60 + note for note in chord.pitch_classes)]
        struck = np.sort(random.uniform(0, _FINGER_SPREAD_SECONDS, len(keys)))
        for key, after in zip(random.permutation(keys).tolist(), struck - struck[0], strict=True):
            live.feed(mido.Message("note_on", note=key, velocity=80), start + after)
        delay = np.inf
        for waited in np.arange(_FINGER_SPREAD_SECONDS, _HELD_SECONDS - 0.1, _TICK_SECONDS):
            for change in live.advance(start + waited):
                delay = waited if change.chord.transposed(0) == chord else np.inf
        delays.append(delay)
        for key in keys:
            live.feed(mido.Message("note_off", note=key), start + _HELD_SECONDS - 0.1)
    return delays
