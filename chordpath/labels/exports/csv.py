"""One row for each segment, for spreadsheets and data frames."""

import csv
import io

from chordpath.labels.exports.json import record
from chordpath.labels.exports.plain import cell
from chordpath.labels.exports.spans import spans
from chordpath_core.decoding.analysis import Analysis

HEADER = "start,end,chord,name,key,roman,confidence,bar,beat\n"


def text(analysis: Analysis, time: str) -> str:
    return HEADER + rows(analysis, time)


def rows(analysis: Analysis, time: str, *leading: str) -> str:
    """The rows without the header, each after the `leading` cells."""
    cells = [cell(value) for value in leading]
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerows([*cells, *record(span).values()] for span in spans(analysis, time))
    return out.getvalue()
