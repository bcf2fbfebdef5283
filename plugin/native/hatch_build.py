"""The build hook that puts the Vamp plugin's library into the package.

Without a system compiler it asks for ziglang. If the library still cannot be built, the package
installs without it, unless CHORDPATH_STRICT_BUILD is set, which also makes warnings errors.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

sys.path.insert(0, str(Path(__file__).parent))
sys.path.insert(0, str(Path(__file__).parents[1]))

import shim_build
from chordpath_plugin.vamp.descriptors import BUILT

# Asking for it where it has no wheel would fail the whole install.
_ZIGLANG = "ziglang; platform_machine in 'x86_64 AMD64 i686 aarch64 arm64 ARM64 armv7l'"


class ShimHook(BuildHookInterface):  # type: ignore[type-arg]
    def dependencies(self) -> list[str]:
        return [_ZIGLANG] if shim_build.supported() and not shim_build.system_compiler() else []

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not shim_build.supported():
            return
        strict = bool(os.environ.get("CHORDPATH_STRICT_BUILD"))
        self._scratch = TemporaryDirectory()  # lasts until the wheel is written
        folder = BUILT if version == "editable" else Path(self._scratch.name)
        try:
            shim_build.build(folder, shim_build.STRICT if strict else ())
        except subprocess.CalledProcessError:
            if strict:
                raise
            self.app.display_warning("The Vamp plugin did not compile, and is left out.")
            return
        if version != "editable":
            # Whether a library is fit for manylinux is for auditwheel to say.
            platform = next(tag for tag in platform_tags() if not tag.startswith(("many", "musl")))
            build_data.update(tag=f"py3-none-{platform}", pure_python=False)
            build_data["force_include"][str(folder)] = "chordpath_plugin/vamp/built"
