"""From a file's bytes to its cells, or to the reason why it has none.

nbformat is slow to import and rejects notebooks that Jupyter opens, so this reads the JSON itself.
"""

import json
import re
import sys
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NamedTuple
from urllib.parse import unquote

import webencodings

from autograder.core.errors import UserError
from autograder.core.submission import Cell, Pictured
from autograder.notebooks import limits, outputs
from autograder.notebooks.limits import MB
from autograder.notebooks.scripts import is_script_name, split_script

_OTHER_FORMATS = {
    "version https://git-lfs": "a Git LFS pointer (run `git lfs pull` to fetch the file)",
    "%PDF": "a PDF",
    "PK\x03\x04": "a zip or an Office document",
    "{\\rtf": "rich text",
    "<!": "an HTML page",
    "<html": "an HTML page",
}
_NOTEBOOK_START = re.compile(r'\s*\{\s*"(cells|metadata|nbformat|nbformat_minor|worksheets)"\s*:')
_CONFLICT = re.compile(r"^<{7}(?: |\r?$)", re.MULTILINE)
_OPEN_STRING = re.compile(r'"(?:[^"\\]++|\\.?)*+', re.DOTALL)
_ATTACHMENT = re.compile(r"attachment:([^\s)\"'>]+)")
_PICTURE = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]{1000,}")


class Notebook(NamedTuple):
    cells: tuple[Cell, ...]
    pictured: Pictured
    notes: list[str]
    # The saved output of every code cell. `pictured` has it only for those that a person marks.
    outputs: Callable[[], Pictured] = dict


def read_cells(data: bytes, name: str) -> tuple[Cell, ...]:
    """The cells of a notebook or of a .py export. Raises UserError naming what is wrong."""
    return read_notebook(data, name).cells


def read_notebook(data: bytes, name: str) -> Notebook:
    check_size(len(data), name)
    text = decode(data)
    try:
        cells, pictured, *_ = whole = _parse(text, name)
    except UserError:
        if not _has_conflict(text) or text.count("\n") > limits.MAX_JSON_VALUES:
            raise
    else:
        # A conflict in a scratch cell is one more syntax error, and costs nothing.
        if not any(
            c.kind == "code" and "def " in c.source and _has_conflict(c.source) for c in cells
        ):
            return whole
        ours, theirs = (
            Notebook(tuple(c._replace(source=_side(c.source, side)) for c in cells), pictured, [])
            for side in ("ours", "theirs")
        )
        return _agreed(ours, theirs, name)
    try:
        ours, theirs = (_parse(_side(text, side), name) for side in ("ours", "theirs"))
    except UserError:
        raise UserError(f"{name} holds Git merge conflict markers that break the file.") from None
    return _agreed(ours, theirs, name)


def check_size(size: int, name: str) -> None:
    if size > limits.MAX_NOTEBOOK_BYTES:
        raise UserError(
            f"{name} is too large: {size / MB:,.0f} MB, and the limit is "
            f"{limits.MAX_NOTEBOOK_BYTES // MB} MB. Clear its outputs and save it again."
        )


def decode(data: bytes) -> str:
    return webencodings.decode(data, "utf-8")[0]


def starts_like_notebook(head: bytes) -> bool:
    text = decode(head)
    start = _NOTEBOOK_START.match(text)
    # Plenty of other JSON starts with "metadata".
    return bool(
        start and (start[1] != "metadata" or re.search('"(kernelspec|nbformat|cells)"', text))
    )


def _parse(text: str, name: str) -> Notebook:
    start = text[:1000].lstrip()
    for signature, kind in _OTHER_FORMATS.items():
        if start.startswith(signature):
            raise UserError(f"{name} is not a notebook: it is {kind}.")
    if not start.strip("\0") and not text.strip("\0 \t\r\n"):
        raise UserError(f"{name} is empty.")
    if start.startswith("{") or not start:
        stored = _json_cells(text, name)
        cells = list(map(_cell, stored))
        pictured = _pictured(cells, stored) | _outputs(stored, only_marked=True)
        return Notebook(_tidy(cells, name), pictured, [], partial(_outputs, stored))
    if is_script_name(name) or re.search(r"(?m)^def \w+\(", text):
        _check_amount(len(text), limits.MAX_CODE_BYTES, "code", name)
        return Notebook(_tidy(split_script(text, name), name), {}, [])
    raise UserError(
        f"{name} is not a notebook: it holds neither a notebook's JSON nor Python code."
    )


def _json_cells(text: str, name: str) -> list[dict[str, Any]]:
    if len(text) > limits.MAX_JSON_VALUES and sum(map(text.count, ",[{")) > limits.MAX_JSON_VALUES:
        raise UserError(
            f"{name} is too large: it holds more than the limit of {limits.MAX_JSON_VALUES:,} "
            "values. Clear its outputs and save it again."
        )
    try:
        notebook = json.loads(text, strict=False, parse_int=float)
    except RecursionError:
        raise UserError(f"{name} is not a notebook: its JSON is nested too deeply.") from None
    except json.JSONDecodeError as error:
        rest = text[error.pos :].strip("\0 \r\n")
        if len(rest) < 6 or _OPEN_STRING.fullmatch(rest):
            raise UserError(f"{name} is truncated: its JSON stops before the end.") from None
        raise UserError(f"{name} is damaged: its JSON is invalid at line {error.lineno}.") from None
    # The version number is often wrong, so go by shape. nbformat 3 keeps cells in worksheets.
    sheets = [notebook, *_objects(notebook, "worksheets")]
    if not any(
        isinstance(sheet, dict) and isinstance(sheet.get("cells"), list) for sheet in sheets
    ):
        raise UserError(f"{name} is not a notebook: it is JSON without a list of cells.")
    return [raw for sheet in sheets for raw in _objects(sheet, "cells")]


def _objects(parent: Any, key: str) -> list[dict[str, Any]]:
    items = _get(parent, key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _get(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _cell(raw: dict[str, Any]) -> Cell:
    source = raw.get("source") or raw.get("input")
    if isinstance(source, list):
        lines = [line for line in source if isinstance(line, str)]
        # Early notebooks, and some generators, store lines without their ends.
        source = ("" if any("\n" in line for line in lines) else "\n").join(lines)
    grade_id = _get(raw, "metadata", "nbgrader", "grade_id")
    return Cell(
        "markdown" if raw.get("cell_type") in ("markdown", "raw", "heading") else "code",
        source if isinstance(source, str) else "",
        sys.intern(_clean(grade_id[:200])) if isinstance(grade_id, str) else None,
    )


def _pictured(cells: list[Cell], stored: list[dict[str, Any]]) -> Pictured:
    """Jupyter keeps a pasted picture beside its cell, and Colab in it. Markers need to see both."""
    found, room = {}, limits.MAX_PICTURE_BYTES
    for index, (cell, raw) in enumerate(zip(cells, stored, strict=True)):
        if cell.kind != "markdown" or not (raw.get("attachments") or ";base64," in cell.source):
            continue
        pieces = _ATTACHMENT.split(cell.source)
        addresses = {name: _address(raw, name) for name in set(pieces[1::2])}
        pieces[1::2] = [addresses[name] for name in pieces[1::2]]
        if (size := sum(map(len, pieces))) <= room:
            found[index], room = sys.intern(_clean("".join(pieces))), room - size
    return found


def _outputs(stored: list[dict[str, Any]], only_marked: bool = False) -> Pictured:
    found, room = {}, limits.MAX_PICTURE_BYTES
    for index, raw in enumerate(stored):
        flags = (_get(raw, "metadata", "nbgrader", key) for key in ("grade", "solution"))
        if raw.get("outputs") and (not only_marked or all(flags)):
            text = _clean(outputs.as_markdown(_objects(raw, "outputs")))
            if 0 < len(text) <= room:
                found[index], room = sys.intern(text), room - len(text)
    return found


def _address(raw: dict[str, Any], name: str) -> str:
    for kind in ("image/png", "image/jpeg", "image/gif", "image/webp"):
        data = _get(raw, "attachments", unquote(name), kind)
        if isinstance(data, str | list):
            return f"data:{kind};base64," + "".join(_lines(data).split())
    return f"attachment:{name}"


def _lines(value: str | list[Any]) -> str:
    return value if isinstance(value, str) else "".join(map(str, value))


def _clean(text: str) -> str:
    """Text with Unix line ends and no lone surrogates, which could not be written out again."""
    if "\r" in text:
        text = re.sub(r"\r\n?", "\n", text)
    return text if text.isascii() else text.encode("utf-8", "replace").decode().lstrip("\ufeff")


def _tidy(cells: list[Cell], name: str) -> tuple[Cell, ...]:
    if len(cells) > limits.MAX_CELLS:
        raise UserError(f"{name} has more cells than the limit of {limits.MAX_CELLS:,}.")
    tidy, amount = [], {"code": 0, "markdown": 0}
    for kind, source, grade_id in cells:
        if kind == "markdown" and ";base64," in source:
            source = _without_pictures(source)
        amount[kind] += len(source)
        # Most cells are the same for the whole class, so interning stores them once.
        tidy.append(Cell(kind, sys.intern(_clean(source)), grade_id))
    _check_amount(amount["code"], limits.MAX_CODE_BYTES, "code", name)
    _check_amount(amount["markdown"], limits.MAX_TEXT_BYTES, "text", name)
    return tuple(tidy)


@lru_cache(16)  # The handout's figures are in every notebook of a class.
def _without_pictures(source: str) -> str:
    return _PICTURE.sub("", source)


def _check_amount(amount: int, limit: int, what: str, name: str) -> None:
    if amount > limit:
        raise UserError(f"{name} is too large: its {what} is over the limit of {limit // MB} MB.")


def _has_conflict(text: str) -> bool:
    return "<<<<<<<" in text and _CONFLICT.search(text) is not None


def _side(text: str, wanted: str) -> str:
    """The text as it stood on one side of a merge."""
    follows = {"<<<<<<<": "ours", "|||||||": "base", "=======": "theirs", ">>>>>>>": "both"}
    kept, side = [], "both"
    for line in text.split("\n"):
        marker = line[:8].rstrip()
        if marker in follows and (side != "both" or marker == "<<<<<<<"):
            side = follows[marker]
        elif side in ("both", wanted):
            kept.append(line)
    return "\n".join(kept)


def _agreed(ours: Notebook, theirs: Notebook, name: str) -> Notebook:
    if code_of(ours.cells) != code_of(theirs.cells):
        raise UserError(
            f"{name} holds Git merge conflict markers, and the two sides have different code. "
            "Resolve the conflict and hand it in again."
        )
    note = (
        f"{name} holds Git merge conflict markers. Both sides have the same code, "
        "so the first side was graded."
    )
    return ours._replace(notes=[note])


def code_of(cells: tuple[Cell, ...]) -> list[str]:
    return [cell.source.strip() for cell in cells if cell.kind == "code" and cell.source.strip()]
