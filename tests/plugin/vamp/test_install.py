"""`chordpath vamp install`, `check` and `uninstall`."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from chordpath.cli import cli
from chordpath_plugin.vamp import install
from chordpath_plugin.vamp.descriptors import KEY, library_name
from chordpath_plugin.vamp.install import LAUNCHER

SONG = Path(__file__).parents[3] / "examples/music/song.ogg"

not_on_windows = pytest.mark.skipif(sys.platform == "win32", reason="uses HOME and links")


def vamp(*arguments):
    result = CliRunner().invoke(cli, ["vamp", *map(str, arguments)])
    return result.exit_code, result.output


def complaint(*arguments):
    status, output = vamp(*arguments)
    assert (status, output.count("\n")) == (1, 1)
    return output


@not_on_windows
def test_a_host_finds_the_plugin_in_the_home_folder(tmp_path, monkeypatch, program):
    monkeypatch.delenv("VAMP_PATH")
    monkeypatch.setenv("HOME", str(tmp_path))
    listing = [program("vamp-simple-host"), "--list-ids"]
    assert vamp("install")[0] == 0
    assert KEY in subprocess.check_output(listing, text=True)
    usual = install.host_folders()[0]
    assert vamp("check") == (0, f"The plugin in {usual} works: it named a C major chord.\n")
    assert vamp("uninstall", "--dir", usual) == (0, f"Removed the plugin from {usual}.\n")
    assert not list(usual.iterdir())


def test_uninstall_leaves_other_files_and_may_be_repeated(folder):
    own = folder / "chordpath-vocabulary.txt"
    own.write_text("C F G")
    assert vamp("uninstall")[0] == 0
    assert list(folder.iterdir()) == [own]
    assert vamp("uninstall") == (0, f"Nothing to remove: the plugin is not in {folder}.\n")
    assert f"is not in {folder}; run 'chordpath vamp install'" in complaint("check")


def test_install_says_when_hosts_will_not_use_the_folder(folder, tmp_path, monkeypatch):
    assert f"only if VAMP_PATH names {tmp_path}" in vamp("install", "--dir", tmp_path)[1]
    monkeypatch.setenv("VAMP_PATH", f"{folder}{os.pathsep}{tmp_path}")
    assert f"Hosts will use the copy in {folder}" in vamp("install", "--dir", tmp_path)[1]
    assert "Hosts" not in vamp("install")[1]


def test_install_says_what_to_do_without_permission(monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("chordpath_core.io.files._write", refuse)
    assert "permission denied; close any Vamp host" in complaint("install")


def test_install_says_when_the_package_has_no_library(monkeypatch, tmp_path):
    monkeypatch.setattr(install, "BUILT", tmp_path)
    assert "built without its Vamp plugin" in complaint("install")


def test_check_names_an_environment_that_has_moved_and_install_mends_it(monkeypatch, tmp_path):
    with monkeypatch.context() as before_the_move:
        before_the_move.setattr(sys, "executable", str(tmp_path / "old/bin/python"))
        vamp("install")
    message = complaint("check")
    assert f"cannot start {tmp_path / 'old/bin/python'}; if that environment has moved" in message
    assert "run 'chordpath vamp install'" in message
    vamp("install")
    assert vamp("check")[0] == 0


def test_check_names_a_package_that_has_gone(folder):
    launcher = folder / LAUNCHER
    launcher.write_text(launcher.read_text().replace("try:", "sys.modules['av'] = None\ntry:"))
    assert "cannot import av; install chordpath again" in complaint("check")


def test_check_does_not_load_a_damaged_library(folder):
    library = folder / library_name()
    library.write_bytes(library.read_bytes()[:5000])
    assert "is damaged, or from another installation" in complaint("check")


@not_on_windows
def test_a_linked_library_works_whatever_the_hosts_python_settings(folder, tmp_path, program):
    (tmp_path / library_name()).symlink_to(folder / library_name())
    (tmp_path / "numpy.py").write_text("raise SystemExit")
    environment = {"VAMP_PATH": ".", "PYTHONPATH": str(tmp_path), "PYTHONHOME": "/nowhere"}
    host = [program("vamp-simple-host"), KEY, SONG]
    text = subprocess.check_output(host, cwd=tmp_path, env=environment, text=True)
    assert text.startswith(" 0.000000000: Eb\n")
