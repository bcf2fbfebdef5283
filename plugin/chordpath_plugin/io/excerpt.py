"""A stretch of an open file as a file of its own."""

import io
from typing import BinaryIO


class Excerpt(io.RawIOBase):
    """FFmpeg seeks from the start of whatever it is given. Closing this leaves the file open."""

    def __init__(self, file: BinaryIO, start: int, stop: int) -> None:
        self._file, self._start, self._stop, self._position = file, start, stop, start
        self.size = stop - start
        self.name = getattr(file, "name", "")  # its suffix helps to tell the format

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origin = (self._start, self._position, self._stop)[whence]
        self._position = max(origin + offset, self._start)
        return self._position - self._start

    def read(self, size: int = -1) -> bytes:
        left = self._stop - self._position
        if left <= 0:
            return b""
        self._file.seek(self._position)
        data = self._file.read(left if size < 0 else min(size, left))
        self._position += len(data)
        return data
