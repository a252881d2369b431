"""Reading a table as people and spreadsheets save it."""

import csv
import io
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import webencodings

from autograder.core.errors import UserError

MAX_MEGABYTES = 50
DELIMITERS = ",;\t|"


class Table(NamedTuple):
    header: list[str]
    rows: dict[int, list[str]]  # By line number, for messages. None is shorter than the header.


def read_text(path: Path) -> str:
    """A user's Unicode file, without its byte order mark and with every line ending in \\n."""
    if path.stat().st_size > MAX_MEGABYTES * 2**20:
        raise UserError(f"{path} is larger than the limit of {MAX_MEGABYTES} MB.")
    try:
        text, _ = webencodings.decode(path.read_bytes(), "utf-8", "strict")
        return io.StringIO(text, newline=None).read()
    except UnicodeDecodeError:
        raise UserError(
            f'{path} is not UTF-8 text. Save it again as UTF-8 (in a spreadsheet, "CSV UTF-8").'
        ) from None


def read_table(
    path: Path, is_header: Callable[[list[str]], bool], wanted: str, on_top: bool = False
) -> Table:
    """The rows under the first one that `is_header` accepts, which also settles the delimiter.

    `is_header` sees a row's cells in lower case. `wanted` completes "has no header row with ...".
    Cells are stripped. Title rows, blank rows and repeats of the header are left out.
    Where `is_header` might accept a row of data, `on_top` allows only narrower rows above it.
    """
    # The empty last line stays a row of its own unless an open quote swallows it.
    lines = [*io.StringIO(read_text(path)), ""]
    tables = []
    for delimiter in DELIMITERS:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        table, line, widest = None, 1, 0
        with suppress(csv.Error):  # A cell past csv's size limit: an open quote again.
            for row in reader:
                if row and reader.line_num == len(lines):
                    break
                cells = [cell.strip() for cell in row]
                width = sum(map(bool, cells))
                if table is None:
                    if width > widest and is_header([cell.casefold() for cell in cells]):
                        table = Table(cells, {})
                    widest = max(widest, width if on_top and width > 1 else 0)
                elif width and cells != table.header:
                    table.rows[line] = cells + [""] * (len(table.header) - len(cells))
                line = reader.line_num + 1
        if table is not None:
            tables.append((table, line))
    if not tables:
        raise UserError(f"{path} has no header row with {wanted}.")
    table, line = max(tables, key=lambda found: len(found[0].header))
    if line <= len(lines):
        raise UserError(f"{path}, line {line}: a quotation mark is opened and never closed.")
    return table
