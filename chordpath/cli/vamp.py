"""`chordpath vamp`."""

from pathlib import Path

import click

from chordpath.labels.exports.plain import printable
from chordpath_core.errors import ChordpathError

_folder = click.option(
    "--dir",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The plugin's folder, instead of the one where hosts look.",
)


@click.group("vamp", short_help="Set up the plugin for Sonic Visualiser and other Vamp hosts.")
def command() -> None:
    """Set up the Vamp plugin, chordpath:chords, for Sonic Visualiser, Audacity and other hosts."""


@command.command()
@_folder
def install(folder: Path | None) -> None:
    """Put the plugin where hosts look, tied to this Python.

    That is the first folder in VAMP_PATH, or else ~/vamp on Linux, ~/Library/Audio/Plug-Ins/Vamp
    on macOS, and "Vamp Plugins" in %ProgramFiles% on Windows. The last needs an administrator;
    without one, give --dir and name that folder in VAMP_PATH.
    """
    from chordpath_plugin.vamp import install

    folder = folder or install.host_folders()[0]
    install.install(folder)
    _report(f"Installed the plugin in {folder}. Restart any host that is open.", folder)


@command.command(short_help="Play the plugin a chord, and say what is wrong.")
@_folder
def check(folder: Path | None) -> None:
    """Play a chord to the installed plugin, and say what is wrong, if anything."""
    from chordpath_plugin.vamp import check, install

    folders = [folder] if folder else install.host_folders()
    if not (found := install.holding_plugin(folders)):
        raise ChordpathError(f"{_not_in(folders)}; run 'chordpath vamp install'")
    check.check(found[0])
    _report(f"The plugin in {found[0]} works: it named a C major chord.", found[0])


@command.command()
@_folder
def uninstall(folder: Path | None) -> None:
    """Remove the plugin's four files, and nothing else."""
    from chordpath_plugin.vamp import install

    folders = [folder] if folder else install.host_folders()
    emptied = [str(each) for each in folders if install.uninstall(each)]
    done = f"Removed the plugin from {', '.join(emptied)}."
    click.echo(printable(done if emptied else f"Nothing to remove: {_not_in(folders)}."))


def _not_in(folders: list[Path]) -> str:
    return f"the plugin is not in {' or '.join(map(str, folders))}"


def _report(news: str, folder: Path) -> None:
    """The news, and then whatever would keep hosts from using the plugin in `folder`."""
    from chordpath_plugin.vamp import install

    click.echo(printable(news))
    folders = [each.resolve() for each in install.host_folders()]
    if folder.resolve() not in folders:
        click.echo(printable(f"Hosts look there only if VAMP_PATH names {folder.resolve()}."))
    elif (first := install.holding_plugin(folders)[0]) != folder.resolve():
        click.echo(printable(f"Hosts will use the copy in {first}, which they find first."))
