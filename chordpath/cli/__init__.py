"""The command line. Each command is `command` in the module of its name, loaded when called."""

import errno
import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from textwrap import shorten
from types import FrameType
from typing import Any, NoReturn

import click

from chordpath.cli.options import complain
from chordpath.version import __version__
from chordpath_core.errors import ChordpathError

COMMANDS = ("analyze", "annotate", "evaluate", "chart", "view", "train", "live", "som", "vamp")

FAILED, WRONG_CALL = 1, 2
_SIGNALLED = 128  # plus the signal's number, as shells report it
_SIGPIPE = 13  # Windows has no such signal to name
_CLOSED_PIPE = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)
_LONGEST_CALL = 300  # characters; a wildcard can stand for thousands of files

# Elsewhere the matrices are small: starting threads costs more than they save, and in a batch
# every core already has a process.
_COMMANDS_THAT_GAIN_FROM_THREADS = ("train", "som")
_THREAD_LIMITS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
# Imports make many objects and no garbage; at the usual 700 they are searched again and again.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class _Commands(click.Group):
    """Loads commands lazily, and turns each expected failure into one line and a status."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] in COMMANDS or ctx.resilient_parsing:
            return super().resolve_command(ctx, args)
        if os.path.exists(args[0]):  # noqa: PTH110 - a name too long for a path is just no file
            ctx.fail(f"A command must come first, as in: chordpath analyze {args[0]}")
        raise click.NoSuchCommand(args[0], possibilities=COMMANDS, ctx=ctx)

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
            sys.stdout.flush()
        except OSError as error:
            if error.errno not in _CLOSED_PIPE or error.filename:
                raise
            ctx.exit(_SIGNALLED + _SIGPIPE)  # the reader has what it wanted

    def main(self, args: Sequence[str] | None = None, *more: Any, **settings: Any) -> NoReturn:
        sys.exit(self._status(args, *more, **{**settings, "standalone_mode": False}))

    def _status(self, args: Sequence[str] | None, *more: Any, **settings: Any) -> int:
        try:
            return int(super().main(args, *more, **settings) or 0)
        except click.exceptions.NoArgsIsHelpError as error:
            error.show()
            return WRONG_CALL
        except click.UsageError as error:
            hint = f" (see {error.ctx.command_path} --help)" if error.ctx else ""
            complain(" ".join(error.format_message().split()).removesuffix(".") + hint)
            return WRONG_CALL
        except click.Abort:
            return _SIGNALLED + signal.SIGINT
        except (ChordpathError, click.ClickException) as error:
            complain(str(error))
        except MemoryError:  # only `analyze` knows which file it was on; the call names the rest
            call = " ".join(sys.argv[1:] if args is None else args)
            complain(f"{shorten(call, _LONGEST_CALL)}: out of memory")
        except OSError as error:  # our own files are named where they are opened
            complain(
                f"{error.filename or 'standard output'}: {str(error.strerror or error).lower()}"
            )
        return FAILED


@click.group("chordpath", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="chordpath %(version)s")
def cli() -> None:
    """Name the chords in recordings, MIDI files and scores."""


def main() -> NoReturn:
    """Set the process up for one short run, and run the command."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    if not set(sys.argv[1:2]) & set(_COMMANDS_THAT_GAIN_FROM_THREADS):
        for limit in _THREAD_LIMITS:
            os.environ.setdefault(limit, "1")
    signal.signal(signal.SIGTERM, _unwind)
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="replace")  # a terminal that lacks a title's letters is no failure
        if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ:
            reconfigure(encoding="utf-8", errors="replace")  # a pipe's code page would lose letters
    try:
        cli(prog_name="chordpath")
    except KeyboardInterrupt:  # a second Ctrl-C, while the first was being handled
        sys.exit(_SIGNALLED + signal.SIGINT)
    finally:
        _drop_unwritable_output()
        gc.freeze()  # spares the interpreter a last search of every object
    raise AssertionError("a command always exits")


def _unwind(number: int, frame: FrameType | None) -> NoReturn:
    """Leave as an exception would, so that drafts are removed and finished work is recorded."""
    sys.exit(_SIGNALLED + number)


def _drop_unwritable_output() -> None:
    """Python flushes again as it exits, and would report a closed pipe or a full disk twice."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError):  # a stream that was closed from the start is None
            try:
                stream.flush()
            except OSError:
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
