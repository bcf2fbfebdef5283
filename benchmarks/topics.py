"""The command that both benchmarks share: run each topic's module, and print what it yields."""

import tempfile
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

import click


def command(kind: str, lines: Callable[[Any, Path, Path], Iterable[object]]) -> click.Command:
    """`lines` takes the module `<kind>_<topic>`, the data folder and a scratch folder."""
    modules = sorted(Path(__file__).parent.glob(f"{kind}_*.py"))
    known = [path.stem.removeprefix(f"{kind}_") for path in modules]

    @click.command(help=f"Measure {kind} on the DATA folder, for every topic or those named.")
    @click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
    @click.argument("topics", nargs=-1, type=click.Choice(known))
    @click.option("--scratch", "kept", type=Path, help="Keep rendered audio here between runs.")
    def run(data: Path, topics: tuple[str, ...], kept: Path | None) -> None:
        for topic in topics or known:
            click.echo(f"\n## {topic}\n")
            module = import_module(f"benchmarks.{kind}_{topic}")
            with tempfile.TemporaryDirectory() as temporary:
                scratch = kept or Path(temporary)
                scratch.mkdir(parents=True, exist_ok=True)
                for line in lines(module, data.resolve(), scratch):
                    click.echo(line)

    return run
