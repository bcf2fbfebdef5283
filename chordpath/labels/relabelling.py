"""A piece with the chords and keys that a user has corrected."""

from dataclasses import replace

import numpy as np

from chordpath.labels.reading import read_labels, with_keys_beside
from chordpath.labels.timed import Labels, on_subdivisions
from chordpath_core.arrays import Floats, distinct, nearest_of
from chordpath_core.decoding.analysis import Segment, Transcription
from chordpath_core.decoding.decoder import with_timeline
from chordpath_core.io.files import PathName
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.roman import numerals
from chordpath_core.theory.spans import Spans
from chordpath_core.theory.vocabulary import identity

# A time written to the millisecond means the boundary, or subdivision of a beat, that it rounds to.
_SNAP_SECONDS = 0.001
# Keys that were decoded along with chords this close to a lead sheet's own may stay.
_SAME_HARMONY = 0.9


def corrections(path: PathName, time: str) -> Labels:
    """What `--labels` names, with the keys beside it."""
    labels = with_keys_beside(read_labels(path, time))
    if labels.is_lead_sheet and labels.chords:  # a symbol with no name is still not ours to fill
        return replace(labels, chords=labels.chords.filled(NO_CHORD))
    return labels


def relabelled(music: Transcription, labels: Labels) -> Transcription:
    """The labels' chords and keys, as spelled there, with the music's own bars and beats.

    Under `X`, and wherever the labels have no key, the music's own reading stands. A chord that
    the labels leave as it was keeps its confidence and runners-up.
    """
    labels = _with_settled_keys(labels.beside(music), music)
    own = Spans(music.chords.edges, music.segments)
    if labels.chords:
        chords = _fitted(labels.chords, music, NO_CHORD)
    else:
        chords = Spans.of([(0, music.duration, None)])
    # Where the user gives a chord, the music's keys and segments must not cut it.
    edges = distinct(chords.edges, own.edges[[c is None for c in chords.values_at(own.edges)]])
    keys = _fitted(labels.keys, music, None) if labels.keys else Spans.of([])
    edges = distinct(edges, _snapped_to(keys.edges, edges))

    middles = (edges[:-1] + edges[1:]) / 2
    rows = zip(
        own.values_at(middles), chords.values_at(middles), keys.values_at(middles), strict=True
    )
    olds, segments = [], []
    for start, end, (old, chord, key) in zip(
        edges.tolist(), edges[1:].tolist(), rows, strict=False
    ):
        assert old
        olds.append(old)
        segments.append(_segment(start, end, old, chord, _key(old.key, key, labels.has_scales)))
    edited = replace(music, segments=_with_numerals(segments, olds))
    return marked_as_given(with_timeline(edited, music.timeline, edges), chords)


def marked_as_given(music: Transcription, chords: Spans[Chord]) -> Transcription:
    """With `given` set on each segment whose chord the user has stated somewhere within it."""
    segments = list(music.segments)
    numbered = Spans(music.chords.edges, range(len(segments)))
    for start, end, (index, chord) in numbered.paired(chords).known():
        if index is not None and chord == segments[index].chord and end - start > _SNAP_SECONDS:
            segments[index] = replace(segments[index], given=True)
    return replace(music, segments=tuple(segments))


def _with_settled_keys(labels: Labels, music: Transcription) -> Labels:
    """A key that the user named comes first. A lead sheet is in the key of its symbols."""
    if not labels.chords:
        return labels
    if music.key_is_given:
        return replace(labels, keys=music.keys, has_scales=True)
    if (
        labels.keys
        or not labels.is_lead_sheet
        or labels.agreement(Labels.of(music)) > _SAME_HARMONY
    ):
        return labels
    from chordpath_symbolic.writeback.lead_sheets import keys_of_symbols

    keys = keys_of_symbols(labels.chords.between(labels.start, music.duration).merged())
    if keys is None:
        return labels
    edges = np.append(0, keys.edges[1:])  # the first key holds through a pickup
    return replace(labels, keys=Spans(edges, keys.values), has_scales=True)


def _fitted[Value](
    spans: Spans[Value], music: Transcription, outside: Value | None
) -> Spans[Value]:
    """From the start of the music to its end, with rounded times made exact again."""
    edges = on_subdivisions(spans.edges.clip(0, music.duration), music.timeline, _SNAP_SECONDS)
    edges = np.maximum.accumulate(_snapped_to(edges, music.chords.edges))
    padded = Spans(np.r_[0, edges, music.duration], [outside, *spans.values, outside])
    return padded.between(0, music.duration)


def _snapped_to(times: Floats, edges: Floats) -> Floats:
    nearest = nearest_of(edges, times)
    return np.where(abs(nearest - times) < _SNAP_SECONDS, nearest, times)


def _key(own: Key | None, given: Key | None, has_scales: bool) -> Key | None:
    """A keys file says only major or minor, so one that is unedited leaves a mode as it was."""
    if own and given and not has_scales and given == Key(given.tonic, given.mode):
        return replace(given, scale=own.scale) if own.state == given.state else given
    return given or own


def _segment(
    start: float, end: float, old: Segment, chord: Chord | None, key: Key | None
) -> Segment:
    is_respelled = key is not None and key != old.key

    def spelled(own: Chord) -> Chord:
        return key.spell(own) if key and is_respelled else own

    if chord is not None and identity(chord) != identity(old.chord):
        return Segment(start, end, chord, key)
    others = tuple((spelled(other), chance) for other, chance in old.runners_up)
    chord = spelled(old.chord) if chord is None else chord
    return replace(old, start=start, end=end, chord=chord, key=key, runners_up=others)


def _with_numerals(segments: list[Segment], olds: list[Segment]) -> tuple[Segment, ...]:
    """A numeral depends on its neighbours. Far from any edit it stays, as it drew on the notes."""
    romans = numerals([s.chord for s in segments], [s.key for s in segments])
    edited = [(s.chord, s.key) != (o.chord, o.key) for s, o in zip(segments, olds, strict=True)]
    return tuple(
        replace(segment, roman=roman) if any(edited[max(n - 1, 0) : n + 3]) else segment
        for n, (segment, roman) in enumerate(zip(segments, romans, strict=True))
    )
