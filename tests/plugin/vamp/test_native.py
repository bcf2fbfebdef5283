"""The C shim: its layout, its memory under the sanitizers, and its way into a wheel."""

import os
import random
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from chordpath_plugin.vamp import channel
from chordpath_plugin.vamp.descriptors import ERROR_PREFIX
from chordpath_plugin.vamp.install import LAUNCHER
from chordpath_plugin.vamp.outputs import Features
from vamp_runs import ROOT, replace_worker

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Debian's SDK and GCC")

NATIVE = ROOT / "plugin" / "native"
SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all", "-g"]
ANSWER = channel.reply(
    {
        "simplechord": Features([0, 1], labels=["C", "N"]),
        "chroma": Features([0], values=[[1] * 12]),
    }
)


@pytest.fixture(scope="module")
def compiler(program):
    program("vamp-simple-host")  # a sign that the SDK, with its header, is installed
    return program("cc")


@pytest.fixture(scope="module")
def host(compiler, tmp_path_factory):
    """host.c, beside a library with sanitizers, warnings as errors and little patience."""
    folder = tmp_path_factory.mktemp("sanitized")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(NATIVE)
        import shim_build

    def built(patience):
        own = folder / str(patience)
        flags = [*shim_build.STRICT, *SANITIZERS, "-O0", f"-DPATIENCE_SECONDS={patience}"]
        shim_build.build(own, flags)
        sources = [Path(__file__).with_name("host.c"), own / "chordpath.so"]
        subprocess.run([compiler, *SANITIZERS, *sources, "-lm", "-o", own / "host"], check=True)
        return own / "host"

    return {"patient": built(60), "hasty": built(0)}


def one_run(host, code):
    replace_worker(host.parent, code)
    return subprocess.check_output([host, "once"], timeout=60).decode(errors="replace").strip()


def answering(answer):
    """A worker that gives this answer at once, and then takes whatever it is sent."""
    return f"""import _socket
os.write(0, {answer!r})
(channel := _socket.socket(fileno=0)).shutdown(_socket.SHUT_WR)
while os.read(0, 1 << 20): pass"""


def test_the_structs_are_laid_out_as_in_the_sdk(compiler, tmp_path):
    header = re.sub(r"/\*.*?\*/", "", (NATIVE / "vamp_api.h").read_text(), flags=re.DOTALL)
    facts = re.findall(r"\bvamp[A-Z]\w+(?=,| })", header)  # the enumerations' values
    for before, body, after in re.findall(r"(?:struct|union) (\w*) ?{(.*?)} ?(\w*);", header, re.S):
        name, body = before or after, re.sub(r"\)\(.*?\);", ";", body)
        facts.append(f"sizeof({name})")
        for member in re.findall(r"(\w+)[,;]", body):
            facts += [f"offsetof({name}, {member})", f"sizeof((({name} *)0)->{member})"]
    assert len(facts) > 140

    def measured(include):
        prints = "".join(f'printf("{fact} %d\\n", (int){fact});' for fact in facts)
        source = (
            f"#include <stddef.h>\n#include <stdio.h>\n#include {include}\nint main() {{{prints}}}"
        )
        command = [compiler, f"-I{NATIVE}", "-xc", "-", "-o", tmp_path / "layout"]
        subprocess.run(command, input=source.encode(), check=True)
        return subprocess.check_output([tmp_path / "layout"]).splitlines()

    assert measured('"vamp_api.h"') == measured("<vamp/vamp.h>")


def test_the_whole_lifecycle_is_clean_under_the_sanitizers(host, folder):
    (host["patient"].parent / LAUNCHER).write_bytes((folder / LAUNCHER).read_bytes())
    assert subprocess.check_output([host["patient"]], text=True).split() == ["C"] * 3


def test_no_answer_however_garbled_upsets_the_sanitizers(host):
    assert one_run(host["patient"], answering(ANSWER)) == "C"
    random_bytes = random.Random(0)
    for answer in [b"x" * 2000, b"\xff\xfe\n", b"\n" + b"\xff" * 2000, ANSWER[:-1], ANSWER[:30]]:
        assert one_run(host["patient"], answering(answer)).startswith(ERROR_PREFIX)
    seen = set()
    for _ in range(25):
        answer = bytearray(ANSWER)
        answer[random_bytes.randrange(50)] = random_bytes.choice([0, 1, 3, 0x7F, 0xFF])
        seen.add(one_run(host["patient"], answering(bytes(answer))))
    assert {
        "C",
        f"{ERROR_PREFIX}Python's answer made no sense; run 'chordpath vamp install'",
    } < seen


@pytest.mark.parametrize("code", ["time.sleep(100)", "while os.read(0, 1 << 20): pass"])
def test_a_stuck_worker_does_not_hang_the_host(host, code):
    assert one_run(host["hasty"], code).startswith(f"{ERROR_PREFIX}Python did not answer")


def hatchling(call, **environment):
    code = f"import hatchling.build as build; print(build.{call})"
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, cwd=ROOT, env=os.environ | environment, text=True)


def test_the_wheel_holds_the_plugin_and_all_package_data(compiler, tmp_path):
    name = hatchling(f"build_wheel({str(tmp_path)!r})", CHORDPATH_STRICT_BUILD="1").strip()
    assert "-py3-none-linux_" in name
    names = set(zipfile.ZipFile(tmp_path / name).namelist())
    assert {f"chordpath_plugin/vamp/built/chordpath.{end}" for end in ("so", "cat", "n3")} < names
    for package in (ROOT / "chordpath", *ROOT.glob("*/chordpath_*")):
        files = [path for path in package.rglob("*.*") if path.suffix != ".pyc"]
        assert {path.relative_to(package.parent).as_posix() for path in files} <= names


def test_the_build_asks_for_ziglang_only_without_a_compiler(compiler):
    assert "ziglang" in hatchling("get_requires_for_build_wheel()", PATH="")
    assert "ziglang" not in hatchling("get_requires_for_build_wheel()")


def test_the_package_is_built_even_if_the_library_cannot_be(tmp_path):
    (tmp_path / "ziglang.py").write_text("raise SystemExit(1)")
    broken = {"PATH": "", "PYTHONPATH": str(tmp_path)}
    build = f"build_wheel({str(tmp_path)!r})"
    assert hatchling(build, **broken, CHORDPATH_STRICT_BUILD="").endswith("-none-any.whl\n")
    with pytest.raises(subprocess.CalledProcessError):
        hatchling(build, **broken, CHORDPATH_STRICT_BUILD="1")
