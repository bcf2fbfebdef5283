"""The one error type that bad input raises."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike


class ChordpathError(Exception):
    """Input that chordpath cannot use. The message is one line that names the cause.

    Attributes
    ----------
    file : str or None
        The file at fault, if there is one. The message starts with it.

    Examples
    --------
    >>> import chordpath
    >>> try:
    ...     chordpath.analyze("lost.mid")
    ... except chordpath.ChordpathError as error:
    ...     print(error)
    lost.mid: no such file or directory
    """

    file: str | None = None

    def __str__(self) -> str:
        cause = super().__str__()
        return " ".join((f"{self.file}: {cause}" if self.file else cause).splitlines())


@contextmanager
def errors_for_file(path: str | PathLike[str]) -> Iterator[None]:
    """Put the file's name on errors raised inside, and make system errors ours.

    When these nest, the innermost name stands: that is the file at fault.
    """
    try:
        yield
    except ChordpathError as error:
        error.file = error.file or str(path)
        raise
    except OSError as error:
        cause = error.strerror or str(error)
        ours = ChordpathError(cause[:1].lower() + cause[1:])
        ours.file = str(path)
        raise ours from error
