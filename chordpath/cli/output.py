"""Where a command's output goes, and the option that lets it replace a file."""

import os
from pathlib import Path

import click

force = click.option("--force", is_flag=True, help="Replace a file that is there already.")


def is_folder(output: str) -> bool:
    return Path(output).is_dir() or output.endswith(("/", os.sep))


def output_file(output: str, source: str, suffix: str) -> str:
    """`output`, or if that is a folder, a file in it that is named for the source."""
    return str(Path(output, Path(source).stem + suffix)) if is_folder(output) else output


def folder_hint(output: str) -> str:
    """For the end of a complaint about `output`, which with no extension may mean a new folder."""
    return "" if Path(output).suffix else f"; for a folder, write {output}/"
