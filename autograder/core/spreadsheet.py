"""Writing CSV that a spreadsheet shows as it was meant."""

import csv
import io
import re
from collections.abc import Iterable

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
# Moodle writes a lone dash for "never", and has to find it again.
_HARMLESS = re.compile(r"-|-\d+([.,]\d+)?")


class Verbatim(str):
    """Staff's own text, which a platform takes back as it stands. It gets no apostrophe."""


def csv_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    """CSV in which no cell is a formula, with the mark that tells Excel it is UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in rows)
    return text.getvalue().encode("utf-8-sig", "replace")


def _inert(cell: object) -> object:
    if isinstance(cell, Verbatim):
        return cell
    if isinstance(cell, str) and _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell):
        return "'" + cell
    return cell
