"""The shim compiles and links for every platform, with warnings as errors.

The first run takes a minute, while zig builds and caches the Windows runtime.
"""

import os
import platform
import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest

from chordpath_plugin.vamp.descriptors import KEY
from vamp_runs import ROOT, SONG

pytestmark = pytest.mark.skipif(
    not find_spec("ziglang") and not os.environ.get("CI"), reason="needs ziglang"
)


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    """A folder for each target."""
    folder = tmp_path_factory.mktemp("platforms")
    subprocess.run([sys.executable, ROOT / "plugin/native/shim_build.py", folder], check=True)
    return folder


# The bytes of each header that say "a shared library" and name the processor.
@pytest.mark.parametrize(
    ("pattern", "magic", "kind"),
    [
        ("x86_64-linux*/chordpath.so", b"\x7fELF", b"\x03\0\x3e\0"),
        ("aarch64-linux*/chordpath.so", b"\x7fELF", b"\x03\0\xb7\0"),
        ("x86_64-macos*/chordpath.dylib", b"\xcf\xfa\xed\xfe", b"\x07\0\0\x01\x03\0\0\0\x06"),
        ("aarch64-macos*/chordpath.dylib", b"\xcf\xfa\xed\xfe", b"\x0c\0\0\x01\0\0\0\0\x06"),
        ("x86_64-windows*/chordpath.dll", b"MZ", b"PE\0\0\x64\x86"),
    ],
    ids=["Linux x86-64", "Linux arm64", "macOS x86-64", "macOS arm64", "Windows x86-64"],
)
def test_each_platform_gets_a_library_of_its_own_kind(libraries, pattern, magic, kind):
    (library,) = libraries.glob(pattern)
    data = library.read_bytes()
    assert data.startswith(magic) and kind in data[:256]
    assert b"vampGetPluginDescriptor" in data


@pytest.mark.skipif(sys.platform != "linux", reason="runs the Linux library")
def test_the_library_from_zig_names_the_same_chords(libraries, folder, program):
    """It is what people without a system compiler get."""
    host = [program("vamp-simple-host"), KEY, SONG]
    usual = subprocess.check_output(host, text=True)
    (library,) = libraries.glob(f"{platform.machine()}-linux*/chordpath.so")
    shutil.copy(library, folder)
    assert subprocess.check_output(host, text=True) == usual
    assert usual.startswith(" 0.000000000: Eb\n")
