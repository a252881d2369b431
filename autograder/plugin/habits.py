"""What nbgrader_config.py calls, so that nbgrader's usual commands are safe to type.

nbgrader logs an exception in that file and goes on without it, which would run students' code in a
plain kernel. So nothing here raises one, and all that may fail is imported inside the `try`.
"""

import logging
import sys
from pathlib import Path

from traitlets.config import Application, Config

_MARK = "Marks are entered with `autograder mark`."
# By the name of the module that has the command.
_REFUSED = {
    "validateapp": "`nbgrader validate` would run a notebook outside the sandbox. Use "
    "`autograder grade FILE --out DIR` for a student's, and `autograder verify` for the solutions.",
    "formgradeapp": f"This course has no formgrader. {_MARK}",
    "dbapp": f"This course has no gradebook.db. Give `autograder grade` a --roster. {_MARK}",
}


def configure(config: Config, config_file: str, course: str | None = None) -> None:
    """For the nbgrader_config.py beside grading.yml, or, given `course`, a results folder's."""
    # If its converter is ever not replaced, nbgrader meets this where it would run the notebook.
    config.Autograde.autograde_preprocessors = ["autograder.plugin.refusal.Refuse"]
    config.Validator.preprocessors = ["autograder.plugin.refusal.Refuse"]
    app = Application.instance() if Application.initialized() else None
    running = type(app).__module__
    while app and app.subapp:
        app = app.subapp
    command = type(app).__module__.removeprefix("nbgrader.apps.")
    if app and command == "nbgraderapp" and app.extra_args[:1] == ["formgrader"]:
        command = "formgradeapp"
    if refusal := _REFUSED.get(command):
        sys.exit(f"Error: {refusal}")
    try:
        from autograder.plugin import settings
        from autograder.plugin.refusal import close_formgrader

        close_formgrader(_REFUSED["formgradeapp"])
        settings.apply(config, Path(config_file).resolve().parent, course)
    except Exception as error:
        if running.startswith("nbgrader."):
            sys.exit(f"Error: {error}")
        logging.getLogger(__name__).error("nbgrader is not set up: %s", error)  # Jupyter goes on.
