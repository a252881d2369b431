"""The code that `release` adds to every notebook, to connect it with the kit.

It is handed out and cannot be changed later, so it does little: selfcheck/start.py does the rest.
"""

import builtins
import re

from autograder.notebooks import markers
from autograder.notebooks.slicing.statements import statements_in

# Everything is inside one function, so that no name of ours can be mistaken for a student's.
SETUP = '''\
def set_up_kit():
    """Find the checks and the data. Run this cell first, and again after a restart."""
    import os
    import sys
    import zipfile
    from pathlib import Path

    zips = sorted(Path().glob("kit*.zip"), key=os.path.getmtime, reverse=True)
    places = [zipfile.Path(file) for file in zips if zipfile.is_zipfile(file)]
    for place in [*places, *map(Path, ["kit", ".", *Path.cwd().parents, *sys.path])]:
        if (script := place / "autograder/selfcheck/start.py").is_file():
            return exec(script.read_bytes(), {"__name__": "__main__"})
    from IPython.core.error import UsageError

    raise UsageError("Put the newest kit.zip beside this notebook (Colab: Files pane), and rerun.")


set_up_kit()
from autograder import check'''

_RESTARTED = "Run the cells above first, from the top."
_CHECK = re.compile(r"check\([\"']\w+[\"']\)")
_NEEDS_KIT = re.compile(r"(?m)^(from|import) (autograder|lessons)\b")
_OPENS_WITH_DEFINITION = re.compile(r"(#.*\n)*(def |class |@)")
_MUST_COME_FIRST = re.compile(r"(?m)^(%%|from __future__ )")

# Some editors' Run All scrolls to the last cell, wherever it stopped.
ABOVE_HAND_IN = """\
## Before you hand in

Run the cell below. It reads your work as the grader will, and says what is left to do.

**Did Run All show nothing below?** Then it stopped higher up, at the first function that is yours
to write, or at an error. Scroll up to the last cell that has an output."""


def hand_in_cell(assignment: str) -> str:
    return f'''\
# Before you hand in: save the notebook, then run this. It reads your work as the grader will.
if "check" in dir():
    from autograder import check_hand_in

    check_hand_in("{assignment}")
else:
    print("{_RESTARTED}")'''


def guarded(source: str) -> str:
    """A code cell, made to say what to do when it is the first to run after a restart.

    No code of ours is in the kernel then, so the words have to be in the cell. An answer's cell is
    run by the grader too, so it gets only a comment.
    """
    if _CHECK.fullmatch(source.strip()):
        return f'if "check" in dir():\n    {source.strip()}\nelse:\n    print("{_RESTARTED}")'
    if _RESTARTED in source or _MUST_COME_FIRST.search(source):
        return source
    if markers.words(source):
        comment = f"# Does this cell give a NameError? {_RESTARTED}\n"
        return comment * _needs_other_cells(markers.stubbed(source)) + source
    if _NEEDS_KIT.search(source) or _needs_other_cells(source):
        gap = "\n" * (3 if _OPENS_WITH_DEFINITION.match(source) else 2)  # As formatters want it.
        return f'assert "check" in dir(), "{_RESTARTED}"{gap}{source}'
    return source


def _needs_other_cells(source: str) -> bool:
    known = set(vars(builtins))
    for statement in statements_in(source):
        if not statement.reads <= known:
            return True
        known |= statement.binds
    return False
