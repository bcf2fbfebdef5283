"""Reading a MIDI file into the note table."""

import re
from dataclasses import replace
from itertools import groupby

import numpy as np

from chordpath_core.arrays import Bools, Ints, distinct
from chordpath_core.io.limits import check_notes
from chordpath_core.theory.timeline import Timeline
from chordpath_symbolic.midi import grid, smf
from chordpath_symbolic.midi.channels import voice_changes
from chordpath_symbolic.midi.downbeats import settled_bars
from chordpath_symbolic.midi.strikes import Curve, read_strikes
from chordpath_symbolic.notes import (
    LOWEST_PITCH,
    NOTE,
    Instrument,
    Notes,
    NoteTable,
    check_parts,
    in_order,
)
from chordpath_symbolic.tempo import tempo_map

_SHORTEST_UNIT_POWER = 6  # a time signature counts nothing shorter than sixty-fourth notes
_LONGEST_NAME = 1000  # bytes
# A set-up bar is over in this time, and goes this many times as fast as the music after it.
_SET_UP_SECONDS, _SET_UP_HASTE = 0.24, 1.5
_DRUM_NAME = re.compile(
    r"(?<!steel)(?<!steel )drums?(?![a-z])|(?<![a-z])(per(c|cus|cussion)?(?![a-z]| ?org)"
    r"|hi.?hat|snare|shaker|tambourine|cymbal|conga|bongo)",
    re.IGNORECASE,
)


def read_midi(data: bytes) -> NoteTable:
    """The notes of a Standard MIDI File, or of one in a RIFF wrapper."""
    layout = smf.read_layout(data)
    events = smf.read_events(data, layout)
    check_notes(int(np.count_nonzero((events.kinds == smf.NOTE_ON) & (events.second > 0))))
    division = layout.ticks_per_quarter
    strikes = read_strikes(events, division)

    voices = voice_changes(events)
    channels = events.channels[strikes.events]
    voice_rows = Curve(voices[:, 0], voices[:, 1], np.arange(len(voices)))
    programs, unpitched, semitones = voices[voice_rows.at(channels, strikes.onsets, 0), 2:].T
    names = track_names(events)
    unpitched |= _named_as_drums(names, events.tracks[strikes.events], channels, unpitched == 0)
    pitches = events.first[strikes.events] + semitones
    pitched = (unpitched == 0) & (pitches >= LOWEST_PITCH) & (pitches < 128)
    kept = np.flatnonzero(pitched & (strikes.releases > strikes.onsets))
    strike_sources = 16 * events.tracks[strikes.events] + channels % 16
    sources, parts = np.unique(strike_sources[kept], return_inverse=True)
    check_parts(len(sources))

    notes = np.empty(len(kept), NOTE)
    notes["onset"] = strikes.onsets[kept] / division
    notes["offset"] = np.maximum(strikes.offsets, strikes.onsets + 1)[kept] / division
    notes["release"] = strikes.releases[kept] / division
    notes["pitch"] = pitches[kept]
    notes["loudness"] = strikes.loudness[kept]
    notes["part"] = parts
    notes["program"] = programs[kept]
    notes["fifths"] = np.nan

    # A track may close long after the music, so its end counts only in a silent file.
    last_tick = strikes.releases.max(initial=0) or events.track_ends.max(initial=0) or division
    end = float(last_tick / division)
    timeline, notes = tempo_map(_tempos(events, layout), end), in_order(notes)
    if not layout.ticks_per_second:
        onsets = strikes.onsets / division
        bars = grid.find_bars(_signatures(events, division), onsets, unpitched != 0, end)
        if bars:
            bars = settled_bars(bars, notes, drums=bool(unpitched.any()))
        timeline = replace(timeline, bars=bars)
        notes = _after_set_up_bar(notes, timeline, 1 / division)
    return NoteTable(
        notes,
        timeline,
        end,
        part_names=tuple(names.get(track, "") for track in (sources // 16).tolist()),
        title=_title(names, layout, sources // 16),
        instruments=_instruments(distinct(strike_sources).tolist(), sources.tolist(), names),
    )


def _after_set_up_bar(notes: Notes, timeline: Timeline, tick: float) -> Notes:
    """Notes that are struck in a set-up bar are heard on the next downbeat, so they move there.

    Such a bar, which holds a sequencer's resets or lines it up with a recording, is rushed through.
    Half a beat of it is a few milliseconds, and no pickup.
    """
    if timeline.bars is None or len(timeline.bars.starts) < 2:
        return notes
    downbeat = timeline.bars.starts[1]
    seconds, twice = timeline.to_seconds([downbeat, 2 * downbeat])
    if seconds > _SET_UP_SECONDS or twice - seconds < _SET_UP_HASTE * seconds:
        return notes
    early = notes["onset"] < downbeat
    for time, earliest in (("onset", 0), ("offset", tick), ("release", tick)):
        notes[time][early] = np.maximum(notes[time][early], downbeat + earliest)
    return in_order(notes)


def _instruments(
    struck: list[int], pitched: list[int], names: dict[int, str]
) -> tuple[Instrument, ...]:
    """As a sequencer lists them: the tracks with notes, or the channels of the only such track.

    Both lists are of 16 times a track's number, plus a channel.
    """
    parts = {source: part for part, source in enumerate(pitched)}
    by_channel = len(struck) > 1 and struck[0] // 16 == struck[-1] // 16
    return tuple(
        Instrument(
            f"channel {key % 16 + 1}" if by_channel else names.get(key, ""),
            tuple(parts[source] for source in sources if source in parts),
        )
        for key, sources in groupby(struck, lambda source: source if by_channel else source // 16)
    )


def _named_as_drums(names: dict[int, str], tracks: Ints, channels: Ints, pitched: Bools) -> Bools:
    """Notes of a second drum track, which often has only its name to mark it.

    The first track's name may be the song's title, and a track of several channels is a band.
    """
    drums = np.zeros(len(tracks), bool)
    for track in {track for track, name in names.items() if track and _DRUM_NAME.search(name)}:
        own = tracks == track
        if own.any() and np.ptp(channels[own]) == 0:
            drums |= own
    return drums & (pitched & ~drums).any()


def _tempos(events: smf.Events, layout: smf.Layout) -> list[tuple[float, float]]:
    if layout.ticks_per_second:
        return []
    return [
        (message.tick / layout.division, 60e6 / microseconds)
        for message in events.messages
        if message.kind == smf.TEMPO and (microseconds := int.from_bytes(message.data[:3], "big"))
    ]


def _signatures(events: smf.Events, division: float) -> list[grid.Signature]:
    return [
        (tick / division, data[0], 2 ** data[1])
        for tick, _, kind, data in events.messages
        if kind == smf.TIME_SIGNATURE
        and len(data) >= 2
        and data[0]
        and data[1] <= _SHORTEST_UNIT_POWER
    ]


def track_names(events: smf.Events) -> dict[int, str]:
    """Each track's first name."""
    names = {
        message.track: b" ".join(message.data[:_LONGEST_NAME].replace(b"\0", b" ").split())
        for message in reversed(events.messages)
        if message.kind == smf.TRACK_NAME
    }
    encoding = _encoding(b"\n".join(names.values()))
    return {track: name.decode(encoding, errors="replace") for track, name in names.items()}


def _encoding(text: bytes) -> str:
    """MIDI states none. Sequencers wrote in that of their country, and now in UTF-8."""
    if text.decode(errors="ignore").encode() == text:
        return "utf-8"
    import charset_normalizer

    # Kana and the common kanji begin with these bytes. Without any, "São João" reads as Japanese.
    japanese = ["cp932"] if re.search(rb"[\x81-\x9f]", text) else []
    best = charset_normalizer.from_bytes(text, cp_isolation=["cp1252", "gb2312", *japanese]).best()
    return best.encoding if best else "utf-8"


def _title(names: dict[int, str], layout: smf.Layout, sounding_tracks: Ints) -> str:
    """The first track's name, unless that track is one instrument among several."""
    title = "" if len(layout.tracks) > 1 and 0 in sounding_tracks else names.get(0, "")
    return "" if "\ufffd" in title else title
