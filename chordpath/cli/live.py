"""`chordpath live`."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from typing import TYPE_CHECKING, Any, cast

import click
from click.core import ParameterSource

from chordpath.cli import options
from chordpath_core.errors import ChordpathError

if TYPE_CHECKING:
    from chordpath.live import Change

_LAYOUT = ("rate", "channels", "encoding")


@click.command("live", short_help="Name chords as they are played.")
@click.option(
    "--lag",
    type=click.FloatRange(0, 10),
    metavar="SECONDS",
    help="How long to listen before naming a chord: 1 for sound, 0.08 for MIDI. "
    "Sound needs at least 0.24, or 0.29 in stereo.",
)
@click.option(
    "--midi",
    is_flag=False,
    flag_value="",
    metavar="[PORT]",
    help="Listen to the MIDI input with this in its name, or to the only one.",
)
@click.option("--rate", type=int, default=44100, metavar="HZ", help="Of bare samples: 44100.")
@click.option("--channels", type=int, default=1, metavar="N", help="Of bare samples: 1.")
@click.option(
    "--encoding",
    type=click.Choice(["u8", "s16", "s24", "s32", "f32", "f64"]),
    default="s16",
    help="Of bare samples, little-endian: s16.",
)
@click.option(
    "-f",
    "--format",
    type=click.Choice(["text", "json", "lab"]),
    default="text",
    help="json is an object a line, with time, chord (Harte), name and key. "
    "lab gives each chord when it ends.",
)
@options.model
@options.vocabulary
def command(midi: str | None, format: str, **choices: Any) -> None:
    """Print each chord of the sound on standard input, or of a MIDI port, as it happens.

    The sound is bare interleaved samples, or WAV, whose header overrides the options. A MIDI port
    needs `pip install python-rtmidi`. Ctrl-C ends it.

    \b
    arecord -q -f cd | chordpath live
    chordpath live --midi
    """
    from chordpath.live.lines import FORMATS

    bare = {name: choices.pop(name) for name in _LAYOUT}
    choices = {name: value for name, value in choices.items() if value is not None}
    if midi is not None and any(map(_given, _LAYOUT)):
        raise click.UsageError("--midi takes none of --rate, --channels, --encoding")
    changes = _from_sound(bare, choices) if midi is None else _from_midi(midi, choices)
    for line in FORMATS[format](changes):
        click.echo(line, nl=False)


def _given(option: str) -> bool:
    return click.get_current_context().get_parameter_source(option) is not ParameterSource.DEFAULT


def _from_sound(bare: dict[str, Any], choices: dict[str, Any]) -> Iterator[Change]:
    from chordpath.live import LiveAudio
    from chordpath.live.pcm import Layout, Pcm

    if sys.stdin is None or sys.stdin.isatty():
        raise click.UsageError("pipe sound into this command, or give --midi")
    try:
        pcm = Pcm(cast(BufferedIOBase, sys.stdin.buffer), Layout(**bare))
    except ChordpathError as error:
        raise ChordpathError(f"standard input: {error}") from error
    layout = pcm.layout
    live = LiveAudio(layout.rate, layout.channels, **choices)
    if not pcm.has_header and not _given("rate"):  # a wrong guess would name wrong chords
        options.complain(
            f"no WAV header; assuming --rate {layout.rate} --channels {layout.channels} "
            f"--encoding {layout.encoding}"
        )
    with _ended_by_interrupt(lambda: os.dup2(os.open(os.devnull, os.O_RDONLY), 0)):
        for block in pcm.blocks():
            yield from live.feed(block)
        yield from live.finish()


def _from_midi(wanted: str, choices: dict[str, Any]) -> Iterator[Change]:
    import mido

    from chordpath.live import LiveMidi

    live = LiveMidi(**choices)
    try:
        name = _port_name(wanted, mido.get_input_names())
        port = mido.open_input(name)
    except ImportError as error:
        raise ChordpathError(f"MIDI ports need: pip install python-rtmidi ({error})") from error
    except (OSError, SystemError) as error:  # python-rtmidi raises either
        raise ChordpathError(f"cannot open MIDI input: {error}") from error
    options.complain(f"listening to {name}")
    with port, _ended_by_interrupt(port.close):
        yield from live.follow(port)


def _port_name(wanted: str, names: list[str]) -> str:
    if wanted in names:
        return wanted
    # Linux always has a "Midi Through" port, with nothing behind it.
    plugged_in = [name for name in names if wanted or not name.startswith("Midi Through")]
    matches = [name for name in plugged_in if wanted.casefold() in name.casefold()]
    if len(matches) == 1:
        return matches[0]
    if not plugged_in:
        raise ChordpathError("no MIDI input is connected")
    raise click.UsageError(f"give --midi one of these inputs: {', '.join(map(repr, names))}")


@contextmanager
def _ended_by_interrupt(end_input: Callable[[], object]) -> Iterator[None]:
    """The first Ctrl-C only ends the input, so that the chords still waiting are printed."""
    usual = signal.getsignal(signal.SIGINT)

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, usual)
        end_input()

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        interrupted = signal.signal(signal.SIGINT, usual) is not interrupt
    if interrupted:
        raise click.Abort
