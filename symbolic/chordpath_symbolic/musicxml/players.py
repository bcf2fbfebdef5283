"""The instruments that a part lists, and which of them plays a note."""

from chordpath_symbolic.musicxml.container import Element
from chordpath_symbolic.score import is_unpitched

_PROGRAMS = {str(program + 1): program for program in range(128)}  # MusicXML counts from 1
_CHANNELS = {str(channel + 1): channel for channel in range(16)}


class Players:
    """General MIDI programs by the instruments' ids, with None for one that has no pitch."""

    def __init__(self, entry: Element | None = None, channel_above: int | None = None) -> None:
        self.last_channel: int | None = None
        self.default: int | None = 0  # for a note that names no instrument
        self._channel_above = channel_above
        self._programs: dict[str | None, int | None] = {}
        self._sounds: dict[str | None, str] = {}
        if entry is not None:
            for instrument in entry.iterfind("score-instrument"):
                self._sounds[instrument.get("id")] = instrument.findtext("instrument-sound", "")
            for setting in entry.iterfind("midi-instrument"):
                self.change(setting)
            pitched = (program for program in self._programs.values() if program is not None)
            self.default = next(pitched, self.default)

    def change(self, setting: Element) -> None:
        """Obey a <midi-instrument>, in the list of parts or in the middle of the music."""
        identifier = setting.get("id")
        channel = _CHANNELS.get(setting.findtext("midi-channel", "").strip())
        program = _PROGRAMS.get(setting.findtext("midi-program", "").strip())
        if channel is None and program is None:  # only its volume or its place
            return
        if program is None:
            program = self._programs.get(identifier) or 0
        sound = self._sounds.get(identifier, "")
        unpitched = is_unpitched(program, channel, self._channel_above, sound)
        self._programs[identifier] = self.default = None if unpitched else program
        self.last_channel = channel

    def program(self, note: Element) -> int | None:
        """Of the first pitched instrument among those that the note names."""
        named = (self._programs.get(i.get("id"), 0) for i in note.iterchildren("instrument"))
        return next((program for program in named if program is not None), None)
