"""A course may give nbgrader markers of its own. Unread, they would hide nothing."""

import ast
from pathlib import Path

from nbformat import NotebookNode

from autograder.core.errors import UserError

_USUAL = {  # By nbgrader's names for the settings, which it spells this way.
    f"{end}_{setting}_delimeter": f"{end.upper()} {words}"
    for end in ("begin", "end")
    for setting, words in (
        ("solution", "SOLUTION"),
        ("test", "HIDDEN TESTS"),
        ("mark_scheme", "MARK SCHEME"),
    )
}


def make_usual(cells: list[NotebookNode], notebook: Path) -> list[tuple[int, str]]:
    """Rewrite the markers that an nbgrader_config.py above the notebook sets. Returns notes."""
    own: dict[str, str] = {}
    for folder in reversed(notebook.resolve().parents):  # The nearest file wins.
        if (config := folder / "nbgrader_config.py").is_file():
            own |= _declared(config)
    # One marker may contain another, so the longest is tried first.
    pairs = sorted(own.items(), key=lambda pair: -len(pair[1]))
    notes = []
    for number, cell in enumerate(cells, 1):
        lines = cell.source.split("\n")
        for index, line in enumerate(lines):
            usual = next((_USUAL[setting] for setting, text in pairs if text in line), "")
            if usual not in line:
                lines[index] = f"{line[: len(line) - len(line.lstrip())]}### {usual}"
                notes.append((number, "Its markers are those that nbgrader_config.py sets."))
        cell.source = "\n".join(lines)
    return notes


def _declared(config: Path) -> dict[str, str]:
    """The file is read, and never run."""
    try:
        tree = ast.parse(config.read_bytes())
    except (SyntaxError, ValueError):
        raise UserError(f"{config} is not Python 3, so its markers cannot be read.") from None
    found = {}
    for node in ast.walk(tree):
        match node:
            case ast.Assign([ast.Attribute(attr=setting)], value) if setting in _USUAL:
                if not (isinstance(value, ast.Constant) and isinstance(value.value, str)):
                    raise UserError(f"In {config}, write {setting} as plain text in quotes.")
                found[setting] = value.value
    return {setting: text for setting, text in found.items() if text}
