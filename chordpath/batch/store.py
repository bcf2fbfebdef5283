"""A run's results on disk: a folder that mirrors the inputs, and a combined table."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from chordpath.batch import recipe
from chordpath.batch.inputs import Input
from chordpath.batch.ledger import Entry, Ledger
from chordpath.batch.work import CSV_ROWS, TABLE_KINDS, Task
from chordpath.exports import EXTENSIONS, csv
from chordpath_core.errors import ChordpathError, naming
from chordpath_core.files import write_whole


@dataclass(eq=False)
class Store:
    ledger: Ledger
    folder: Path | None
    kinds: Sequence[str]
    run_recipe: str
    force: bool
    # Results that would take the place of an input. Only a chroma CSV can be named like one.
    csv_inputs: frozenset[Path]
    _recipes: dict[int, str] = field(default_factory=dict)  # of the tasks under way

    def needs(self, item: Input, task: Task) -> bool:
        """Whether any result is missing or out of date. Ask before the input is read."""
        state = recipe.of_input(task.path)
        current = f"{self.run_recipe} {state}"
        if (
            self.force
            or not state
            or not all(self._has(item, kind, current) for kind in self.kinds)
        ):
            self._recipes[task.number] = current
            return True
        return False

    def keep(self, item: Input, task: Task, texts: dict[str, str]) -> None:
        """Write and record a task's results. A task that failed has none."""
        current = self._recipes.pop(task.number)
        for kind, text in texts.items():
            name = _name(item, kind)
            if self.folder and kind in EXTENSIONS:
                target = self.folder / name
                self._check_replaceable(target, self.ledger.entry(name), task, text)
                write_whole(target, text, inputs=[task.path])
                self.ledger.record(name, Entry(task.path, current, recipe.of_result(target) or ""))
            else:
                self.ledger.record(name, Entry(task.path, current, ascii(item.name)), text)

    def write_table(self, path: Path, items: Iterable[Input]) -> None:
        """The rows of those inputs in their order, without holding them all in memory."""
        kind = TABLE_KINDS[path.suffix.lower()]
        self.ledger.save()

        def chunks() -> Iterator[bytes]:
            yield f"file,{csv.HEADER}".encode() if kind == CSV_ROWS else b""
            yield from (self.ledger.rows(_name(item, kind)) for item in items)

        _write_chunks(path, chunks())

    def _has(self, item: Input, kind: str, current: str) -> bool:
        name = _name(item, kind)
        entry = self.ledger.entry(name)
        if entry is None or entry.recipe != current:
            return False
        if self.folder and kind in EXTENSIONS:
            return entry.stamp == recipe.of_result(self.folder / name)
        return entry.stamp == ascii(item.name)  # a table's rows hold the name

    def _check_replaceable(self, target: Path, entry: Entry | None, task: Task, text: str) -> None:
        """Refuse to replace an input, another input's result, or the user's own labels."""
        stamp = recipe.of_result(target)
        if stamp is None:
            return
        with naming(target):
            if self.csv_inputs and target.resolve() in self.csv_inputs:
                raise ChordpathError("is an input; choose another folder for the output")
            if self.force:
                return
            if entry and entry.stamp == stamp:
                other = Path(entry.source)
                if entry.source == task.path or not other.exists() or other.samefile(task.path):
                    return
                objection = f"holds the result for {other}"
            elif target.parent.samefile(Path(task.path).parent):
                objection = "lies beside its music and is not as chordpath wrote it"
            else:
                return
            if target.read_bytes() != text.encode(errors="replace"):
                raise ChordpathError(f"{objection}; choose another folder, or use --force")


def _name(item: Input, kind: str) -> str:
    return item.stem + EXTENSIONS.get(kind, f"\0{kind}")


def _write_chunks(path: Path, chunks: Iterable[bytes]) -> None:
    """`write_whole` for more than fits in memory."""
    with naming(path):
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".chordpath-{os.urandom(6).hex()}.part")
        try:
            with draft.open("wb") as file:
                file.writelines(chunks)
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
