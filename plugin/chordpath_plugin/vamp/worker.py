"""The process that the plugin's library starts for each run.

Its standard input is the channel, in both directions, so nothing that is printed can garble it.
"""

import gc
import os
import sys
import threading
import traceback
from contextlib import closing, suppress
from pathlib import Path
from typing import NoReturn

from chordpath_core.errors import ChordpathError

_CHANNEL = 0


def main(folder: Path) -> NoReturn:
    """Serve one run for the library in `folder`."""
    gc.disable()  # a short life, with many imports and no cycles worth finding
    for library in ("OPENBLAS_NUM", "OMP_NUM", "VECLIB_MAXIMUM"):  # the matrices are small
        os.environ.setdefault(f"{library}_THREADS", "1")
    host_gone = suppress(EOFError, OSError)
    with host_gone, open(_CHANNEL, "wb", closefd=False) as sink:
        sink.write(_answer(folder))
    os._exit(0)


def _answer(folder: Path) -> bytes:
    from chordpath_plugin.vamp import channel
    from chordpath_plugin.vamp.run import Run

    try:
        with open(_CHANNEL, "rb", closefd=False) as source:
            setup = channel.receive_setup(source)
            run = Run(setup, folder)
            with closing(run.mono(channel.receive_chunks(source, setup.channels))) as blocks:
                for samples in blocks:
                    run.feed(samples)
        if sys.platform != "win32":  # there the system ends us, and a read would block the reply
            threading.Thread(target=_leave_with_host, daemon=True).start()
        return channel.reply(run.finish())
    except EOFError, ConnectionError:
        raise
    except ChordpathError as error:
        message = str(error)
    except MemoryError:
        message = "out of memory"
    except Exception as error:
        traceback.print_exc()
        message = f"a fault in chordpath: {error!r}"
    return f"{message}\n".encode("ascii", "replace")


def _leave_with_host() -> None:
    """Nothing more is sent, so this read returns only when the host has gone."""
    with suppress(OSError):
        os.read(_CHANNEL, 1)
    os._exit(0)
