"""A run's results on disk: a folder that mirrors the inputs, and a combined table."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from chordpath.batch import recipe
from chordpath.batch.inputs import Input
from chordpath.batch.ledger import Entry, Ledger
from chordpath.batch.work import CSV_ROWS, TABLE_KINDS, Task
from chordpath.labels.exports import EXTENSIONS, csv
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import atomic_write

_BEING_REPLACED = ""  # as a stamp: the file is ours, old or new


@dataclass(eq=False)
class Store:
    ledger: Ledger
    folder: Path | None
    kinds: Sequence[str]
    run_recipe: str
    force: bool
    # Results that would take the place of an input. Only a chroma CSV can be named like one.
    csv_inputs: frozenset[Path]
    # For each task under way, its recipe and the kinds of result that it is to bring up to date.
    _pending: dict[int, tuple[str, list[str]]] = field(default_factory=dict)

    def needs(self, item: Input, task: Task) -> bool:
        """Whether any result is missing or out of date. Ask before the input is read."""
        state = recipe.of_input(task.path)
        current = f"{self.run_recipe} {state}"
        redo = self.force or not state
        if stale := [kind for kind in self.kinds if redo or not self._has(item, kind, current)]:
            self._pending[task.number] = current, stale
        return bool(stale)

    def keep(self, item: Input, task: Task, texts: dict[str, str]) -> None:
        """Write and record a task's results. A task that failed has none."""
        current, stale = self._pending.pop(task.number)
        for kind in stale if texts else ():
            name, text = _name(item, kind), texts[kind]
            if self.folder and kind in EXTENSIONS:
                target, data = self.folder / name, text.encode(errors="replace")
                if _holds_anything(target):
                    self._check_replaceable(target, self.ledger.entry(name), task, data)
                    # Saved first, or after a kill the new file would pass for an edit of the old.
                    self.ledger.record(name, Entry(task.path, "", _BEING_REPLACED))
                    self.ledger.save()
                atomic_write(target, data, inputs=[task.path])
                self.ledger.record(name, Entry(task.path, current, recipe.of_result(data)))
            else:
                self.ledger.record(name, Entry(task.path, current, ascii(item.name)), text)

    def write_table(self, path: Path, items: Iterable[Input]) -> None:
        """The rows of those inputs in their order, without holding them all in memory."""
        kind = TABLE_KINDS[path.suffix.lower()]
        self.ledger.save()

        def chunks() -> Iterator[bytes]:
            yield f"file,{csv.HEADER}".encode() if kind == CSV_ROWS else b""
            yield from (self.ledger.rows(_name(item, kind)) for item in items)

        atomic_write(path, chunks())

    def _has(self, item: Input, kind: str, current: str) -> bool:
        name = _name(item, kind)
        entry = self.ledger.entry(name)
        if entry is None or entry.recipe != current:
            return False
        if self.folder and kind in EXTENSIONS:
            return _holds_anything(self.folder / name)  # the user may have corrected it
        return entry.stamp == ascii(item.name)  # a table's rows hold the name

    def _check_replaceable(self, target: Path, entry: Entry | None, task: Task, new: bytes) -> None:
        """Refuse to replace an input, another input's result, or the user's own work."""
        with errors_for_file(target):
            if self.csv_inputs and target.resolve() in self.csv_inputs:
                raise ChordpathError("is an input; choose another folder for the output")
            if self.force or (old := target.read_bytes()) == new:
                return
            if entry is None:
                objection = "is not known as a result of chordpath"
            elif entry.stamp not in (recipe.of_result(old), _BEING_REPLACED):
                objection = "has been edited"
            elif (other := Path(entry.source)).exists() and not other.samefile(task.path):
                objection = f"holds the result for {other}"
            else:
                return
            raise ChordpathError(f"{objection}; choose another folder, or use --force")


def _holds_anything(path: Path) -> bool:
    """A power cut can leave a new file empty."""
    try:
        return path.stat().st_size > 0
    except OSError:
        return False


def _name(item: Input, kind: str) -> str:
    return item.stem + EXTENSIONS.get(kind, f"\0{kind}")
