"""What to run next after an interrupt, a call of a stub, or cells that ran out of order."""

import linecache
import traceback
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from autograder.core.errors import UserError
from autograder.notebooks.reading import read_cells
from autograder.notebooks.slicing.statements import Statement, statements_in
from autograder.selfcheck.start import WORK

RUN_ABOVE = "Run the cells above, from the top (JupyterLab: Run > Run All Above Selected Cell)."
_CELL = "<module>"  # Python's name for code that is in no function.


class Advice(NamedTuple):
    words: str | None
    hides_traceback: bool = True


def explain(error: BaseException, namespace: dict[str, Any], root: Path) -> Advice:
    frames = list(traceback.walk_tb(error.__traceback__))
    own = [(frame, line) for frame, line in frames if frame.f_globals is namespace]
    if not own:
        return Advice(None)
    frame, line = own[-1]
    function, text = frame.f_code.co_name, linecache.getline(frame.f_code.co_filename, line).strip()
    if isinstance(error, KeyboardInterrupt):
        where = "this cell" if function == _CELL else f"the cell of {function}"
        return Advice(
            f"Interrupted at line {line} of {where}:  {text}\n"
            "The cell that you ran did not finish. Run it to its end before the cells below it."
        )
    if frame is not frames[-1][0]:  # A library raised it.
        return Advice(None)
    if isinstance(error, NameError):
        return _about_name(error.name or "", own[0][0], function != _CELL, root)
    if function == _CELL:
        return Advice("Your turn: replace `raise NotImplementedError()` with your answer.")
    return Advice(
        f"Your turn: this cell needs {function}. Replace its `raise NotImplementedError()` with "
        "your code, run its cell, then run this cell again."
    )


def _about_name(name: str, running: FrameType, in_function: bool, root: Path) -> Advice:
    """Only if a cell above sets the name. Any other NameError needs its traceback."""
    source = "".join(linecache.getlines(running.f_code.co_filename)).strip()
    notebooks = list(_notebooks(root))
    above = [cells[: cells.index(source)] for cells in notebooks if source in cells]
    # An edited cell is in no file. Then only a lost import or function is sure to be no slip.
    for cells in above or notebooks:
        for statement in (s for cell in cells for s in statements_in(cell) if name in s.binds):
            if statement.is_import:
                return Advice(f"{name} is not imported. {RUN_ABOVE}")
            if above or statement.is_definition or not in_function:
                sure = statement.is_definition or bool(above and not in_function)
                return Advice(_not_made(name, statement), hides_traceback=sure)
    return Advice(None)


def _not_made(name: str, statement: Statement) -> str:
    line = statement.source.partition("\n")[0]
    return (
        f"{name} is not defined yet. The cell with this line has not run, or did not finish:\n"
        f"    {line}\nRun that cell first. After a restart: {RUN_ABOVE}"
    )


def _notebooks(root: Path) -> Iterator[list[str]]:
    """The code cells of each notebook in this folder. On Colab only the kit's copies are files."""
    for path in sorted(Path().glob("*.ipynb")) or sorted(root.glob(f"{WORK}*/*.ipynb")):
        with suppress(UserError, OSError):
            cells = read_cells(path.read_bytes(), path.name)
            yield [cell.source.strip() for cell in cells if cell.kind == "code"]
