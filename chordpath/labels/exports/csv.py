"""One row for each segment, for spreadsheets and data frames."""

import csv
import io

from chordpath.labels.exports.json import FIELDS, records
from chordpath.labels.exports.plain import cell
from chordpath_core.decoding.analysis import Transcription

HEADER = ",".join(FIELDS) + "\n"


def text(analysis: Transcription, time: str) -> str:
    return HEADER + rows(analysis, time)


def rows(analysis: Transcription, time: str, *leading: str) -> str:
    """The rows without the header, each after the `leading` cells."""
    cells = [cell(value) for value in leading]
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerows([*cells, *record.values()] for record in records(analysis, time))
    return out.getvalue()
