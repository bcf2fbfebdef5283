"""A Vamp host just large enough to prove that an installed plugin works."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_float, c_int, c_uint, c_void_p
from pathlib import Path

import numpy as np

from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_plugin.vamp.descriptors import ERROR_PREFIX, library_name
from chordpath_plugin.vamp.install import built_library

_RATE, _SECONDS = 22_050, 3
_CHORD, _PITCHES = "C", (36, 48, 60, 64, 67)
_MEND = "run 'chordpath vamp install'"


# As in plugin/native/vamp_api.h. Members that are not used here only hold their place.
class _Feature(ctypes.Structure):
    _fields_ = (("integers", c_int * 4), ("values", c_void_p), ("label", c_char_p))


class _FeatureList(ctypes.Structure):
    _fields_ = (("count", c_uint), ("features", POINTER(_Feature)))


class _Descriptor(ctypes.Structure):
    _fields_ = (
        ("facts", c_void_p * 12),  # each integer among them is padded to a pointer's size
        ("instantiate", CFUNCTYPE(c_void_p, c_void_p, c_float)),
        ("cleanup", CFUNCTYPE(None, c_void_p)),
        ("initialise", CFUNCTYPE(c_int, c_void_p, c_uint, c_uint, c_uint)),
        ("queries", c_void_p * 12),
        ("process", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_void_p), c_int, c_int)),
        ("remaining_features", CFUNCTYPE(POINTER(_FeatureList), c_void_p)),
    )


def check(folder: Path) -> None:
    """Play a C major chord to the plugin in `folder`. Raises an error that says how to mend it."""
    library, ours = folder / library_name(), built_library().read_bytes()
    with errors_for_file(library):
        if library.read_bytes() != ours:  # and loading a damaged one could crash us
            raise ChordpathError(f"is damaged, or from another installation of chordpath; {_MEND}")
        with _loaded(library) as loaded:
            labels = _labels(loaded, _chord())
        if labels and labels[0].startswith(ERROR_PREFIX):
            raise ChordpathError(labels[0].removeprefix(ERROR_PREFIX))
        if _CHORD not in labels:
            raise ChordpathError(f"heard {' '.join(labels)} in a {_CHORD} major chord; {_MEND}")


def _chord() -> np.ndarray:
    time = np.arange(_RATE * _SECONDS) / _RATE
    partials = [
        0.6**harmonic * np.sin(2 * np.pi * 440 * 2 ** ((pitch - 69) / 12) * harmonic * time)
        for pitch in _PITCHES
        for harmonic in range(1, 5)
    ]
    samples: np.ndarray = 0.1 * np.sum(partials, axis=0) * np.exp(-time / _SECONDS)
    return samples.astype(np.float32)


@contextmanager
def _loaded(library: Path) -> Iterator[ctypes.CDLL]:
    try:
        loaded = ctypes.CDLL(str(library.absolute()))
    except OSError as error:
        raise ChordpathError(
            f"cannot be loaded ({error}); install it in a folder that programs may run from"
        ) from error
    try:
        yield loaded
    finally:
        if sys.platform == "win32":  # where a loaded library cannot be replaced or removed
            ctypes.windll.kernel32.FreeLibrary(c_void_p(loaded._handle))


def _labels(library: ctypes.CDLL, samples: np.ndarray) -> list[str]:
    """Those of the first output, for mono samples given as one block."""
    entry = library.vampGetPluginDescriptor
    entry.restype = POINTER(_Descriptor)
    pointer = entry(2, 0)
    plugin = pointer.contents
    handle = plugin.instantiate(pointer, _RATE)
    plugin.initialise(handle, 1, len(samples), len(samples))
    plugin.process(handle, c_void_p(samples.ctypes.data), 0, 0)
    chords = plugin.remaining_features(handle).contents
    labels = [feature.label.decode() for feature in chords.features[: chords.count]]
    plugin.cleanup(handle)
    return labels
