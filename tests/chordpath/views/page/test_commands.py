import subprocess

import pytest

from chordpath.views.page import commands
from chordpath.views.page.commands import quoted, saving

NAMES = ["a.mid", "it's a (live) take & more.mp3", '$(touch x) `y` "z" %A%!.wav', "歌 #1.ogg"]


@pytest.mark.parametrize("name", NAMES)
def test_a_shell_reads_a_quoted_name_as_it_was(program, tmp_path, name):
    command = [program("sh"), "-c", f"printf %s {quoted(name)}"]
    assert subprocess.check_output(command, cwd=tmp_path).decode() == name


def test_no_name_becomes_an_option_or_a_second_command(monkeypatch):
    assert quoted("-o.mid") == "./-o.mid"
    assert quoted("a\nrm b.mid") == "FILE"
    with monkeypatch.context() as patch:
        patch.setattr(commands.os, "name", "nt")
        on_windows = quoted(NAMES[2])
    assert on_windows == "FILE"


def test_commands_repeat_the_options_and_name_no_folder(tmp_path):
    (model := tmp_path / "my.model").touch()
    options = {"key": "A minor", "metre": "6/8", "tempo": 80.0, "model": str(model)}
    shown = saving("Air & Jig.musicxml", options)
    assert shown["corrections"]["commands"][1] == (
        'chordpath annotate "Air & Jig.musicxml" --labels Air-Jig.corrections.lab --key "A minor"'
        " --metre 6/8 --tempo 80 --model my.model -o Air-Jig.annotated.musicxml"
    )
