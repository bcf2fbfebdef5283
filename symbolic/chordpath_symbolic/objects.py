"""Other libraries' objects, recognised without importing those libraries."""

import io
import struct
import sys
from typing import TYPE_CHECKING, Any, TypeGuard

from chordpath_core.errors import ChordpathError
from chordpath_symbolic.midi import smf

if TYPE_CHECKING:
    from music21.stream import Stream

_MELODIC_CHANNELS = 15
_PORTS = 128


def is_stream(source: object) -> TypeGuard[Stream[Any]]:
    """Whether it is a music21 Stream."""
    return _is_instance(source, "music21.stream", "Stream")


def is_midi_file(source: object) -> bool:
    """Whether it is a `mido.MidiFile`."""
    return _is_instance(source, "mido", "MidiFile")


def is_midi_object(source: object) -> bool:
    """Whether it is a `mido.MidiFile`, a `pretty_midi.PrettyMIDI` or a `symusic.Score`."""
    return (
        is_midi_file(source)
        or _is_instance(source, "pretty_midi", "PrettyMIDI")
        or _is_instance(source, "symusic.core", "ScoreTick", "ScoreQuarter", "ScoreSecond")
    )


def midi_file_bytes(source: Any) -> bytes:
    """A MIDI object as the file that its own library writes."""
    buffer = io.BytesIO()
    try:
        if is_midi_file(source):
            source.save(file=buffer)
            return buffer.getvalue()
        if hasattr(source, "dumps_midi"):
            buffer.write(source.dumps_midi())
        else:
            source.write(buffer)
    except (ValueError, TypeError, LookupError, ArithmeticError, RuntimeError) as error:
        library = type(source).__module__.partition(".")[0]
        raise ChordpathError(
            f"{library} cannot write this {type(source).__name__}: {error}"
        ) from error
    return _on_own_ports(buffer.getvalue())


def _is_instance(source: object, module_name: str, *class_names: str) -> bool:
    """Nothing can be an instance of a class until its module has been imported."""
    module = sys.modules.get(module_name)
    return isinstance(source, tuple(getattr(module, name, ()) for name in class_names))


def _on_own_ports(data: bytes) -> bytes:
    """Past 15 instruments these libraries reuse channels, and so mix up programs and pedals."""
    tracks = smf.read_layout(data).tracks
    if len(tracks) <= _MELODIC_CHANNELS:
        return data
    bodies = (
        bytes([0, smf.META, smf.PORT, 1, number % _PORTS]) + data[start:stop]
        for number, (start, stop) in enumerate(tracks)
    )
    header = data[: data.index(b"MTrk")]
    return header + b"".join(b"MTrk" + struct.pack(">I", len(body)) + body for body in bodies)
