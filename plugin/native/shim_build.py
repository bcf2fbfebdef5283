"""Compiles the shim, with warnings as errors.

python plugin/native/shim_build.py            for this machine, where an editable install looks
python plugin/native/shim_build.py FOLDER     for every platform, with ziglang
"""

import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import shim_descriptions
from chordpath_plugin.vamp.descriptors import BUILT, LIBRARY, library_name

SOURCES = Path(__file__).parent
ZIG = (sys.executable, "-m", "ziglang", "cc")
STRICT = ("-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror")

_TARGETS = {
    "x86_64-linux-gnu.2.17": "linux",
    "aarch64-linux-gnu.2.17": "linux",
    "aarch64-macos.11.0": "darwin",
    "x86_64-macos.10.13": "darwin",
    "x86_64-windows-gnu": "win32",
}
_SHARED_FILES = ("plugin.c", "results.c", "worker.c")
_OWN_FILES = {
    "linux": ("posix.c", "linux.c"),
    "darwin": ("posix.c", "macos.c"),
    "win32": ("windows.c",),
}
_FLAGS = ("-std=gnu11", "-O2", "-g0", "-shared", "-fPIC", "-fvisibility=hidden")


def supported() -> bool:
    return sys.platform in _OWN_FILES


@cache
def system_compiler() -> tuple[str, ...] | None:
    """`cc`, if it can link a program. It may be there without the C library's headers."""
    if sys.platform == "win32":  # a `cc` there is likely to tie the library to Cygwin or MSYS
        return None
    # An Intel host on an Arm Mac can load only an Intel library, whichever Python it then runs.
    both = ("-arch", "arm64", "-arch", "x86_64") if sys.platform == "darwin" else ()
    with TemporaryDirectory() as folder:
        probe = Path(folder, "probe.c")
        probe.write_text("#include <spawn.h>\nint main(void) { return 0; }\n")
        try:
            subprocess.run(["cc", *both, probe], cwd=folder, capture_output=True, check=True)
        except OSError, subprocess.CalledProcessError:
            return None
    return ("cc", *both)


def build(
    folder: Path,
    flags: Sequence[str] = STRICT,
    compiler: Sequence[str] | None = None,
    platform: str = sys.platform,
) -> None:
    """Write the library and its .cat and .n3 files."""
    # Left to itself, zig would use every instruction that this processor has.
    compiler = compiler or system_compiler() or (*ZIG, "-mcpu=baseline")
    with TemporaryDirectory() as scratch:
        Path(scratch, "descriptors.h").write_text(shim_descriptions.c_header())
        Path(scratch, "descriptors.c").write_text(shim_descriptions.c_tables())
        files = [str(SOURCES / name) for name in (*_SHARED_FILES, *_OWN_FILES[platform])]
        command = [*compiler, *_FLAGS, *flags, "-I.", f"-I{SOURCES}", "descriptors.c", *files]
        libraries = ["-ldl"] if platform == "linux" else []
        name = library_name(platform)
        subprocess.run([*command, *libraries, "-o", name], cwd=scratch, check=True)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(Path(scratch, name).read_bytes())
    (folder / f"{LIBRARY}.cat").write_text(shim_descriptions.category(), newline="\n")
    (folder / f"{LIBRARY}.n3").write_text(shim_descriptions.rdf(), newline="\n")


if __name__ == "__main__":
    if len(sys.argv) == 1:
        build(BUILT)
    else:
        for target, system in _TARGETS.items():
            build(Path(sys.argv[1], target), STRICT, (*ZIG, "-target", target), system)
            print(f"compiled for {target}")
