"""Ask the notebook's editor to save or to scroll. A kernel can do that only through an output."""

import json
import secrets
import sys
import time
from contextlib import suppress
from pathlib import Path

from autograder.core.errors import UserError

SECONDS_TO_SAVE = 30
# JupyterLab and Notebook 7 run the command of such a button. Elsewhere the student saves.
_PRESS_SAVE = """<button hidden id="{code}" data-commandlinker-command="docmanager:save"></button>
<script>setTimeout(() => document.getElementById("{code}")?.click(), 300)</script>"""
# It scrolls twice, since JupyterLab draws cells as they come near, which moves those below.
_SCROLL = """<script>{
const cell = document.currentScript?.closest(".jp-Cell");
for (const ms of [600, 1200]) setTimeout(() => cell?.scrollIntoView({block: "center"}), ms)
}</script>"""
_NOTHING = {"text/plain": ""}


def is_in_editor() -> bool:
    """An editor says which cell it runs. A program such as nbconvert does not."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return "cellId" in getattr(shell, "parent_header", {}).get("metadata", {})


def scroll_to_this_cell() -> None:
    """JupyterLab's Run All does not show the cell at which it stopped."""
    if is_in_editor():
        from IPython.display import display

        shown = display({"text/html": _SCROLL} | _NOTHING, raw=True, display_id=True)
        time.sleep(0.2)  # The script runs when it is drawn. It must not stay in the saved file.
        shown.update(_NOTHING, raw=True)


def wait_for_save() -> Path:
    """The open notebook's file, once it holds all that is on the screen.

    A kernel is not reliably told its notebook's name, and cannot see what is unsaved. So the cell
    shows a random code, and waits until a file in this folder holds it.
    """
    from IPython.display import display

    code = f"save-{secrets.token_hex(4)}"
    words = "Save the notebook now (Ctrl+S, or Cmd+S on a Mac). This check is waiting for that."
    page = f"<b>{words}</b>{_PRESS_SAVE.format(code=code)}"
    shown = display({"text/html": page, "text/plain": f"{words} {code}"}, raw=True, display_id=True)
    deadline, read = time.monotonic() + SECONDS_TO_SAVE, dict[Path, int]()
    try:
        while time.monotonic() < deadline:
            for path in Path.cwd().glob("*.ipynb"):
                with suppress(OSError, ValueError):  # It may be half written.
                    if read.get(path) != (stamp := path.stat().st_mtime_ns):
                        if code in json.dumps(json.loads(path.read_bytes())):
                            return path
                        read[path] = stamp
            time.sleep(0.2)
    finally:
        shown.update(_NOTHING, raw=True)
    raise UserError(
        f"Nothing was checked, because this notebook was not saved in {Path.cwd()}. Run this cell "
        "again, and then save. Or save, and run `python -m autograder check PATH` in a terminal."
    )
