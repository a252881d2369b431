"""What nbgrader meets wherever it would run a notebook in this course, or open formgrader."""

import sys
from typing import Any, NoReturn

from nbgrader.preprocessors import NbGraderPreprocessor
from tornado import web


class Refuse(NbGraderPreprocessor):
    """Stands in place of the pass that would run a student's notebook, unlocked, in a kernel."""

    def preprocess(self, nb: Any, resources: Any) -> NoReturn:
        raise SystemExit(
            "Error: nbgrader would run students' code outside the sandbox, so nothing was run. "
            "Use `autograder grade grades/submitted --out grades`."
        )


def close_formgrader(words: str) -> None:
    """If a Jupyter server is starting in this course, its formgrader pages say only this."""

    class Gone(web.RequestHandler):
        def prepare(self) -> None:
            self.set_status(410)
            self.finish(words)

    def init_handlers(_self: Any, application: web.Application) -> None:
        address = f"{application.settings['base_url']}formgrader.*"
        application.add_handlers(".*$", [(address, Gone)])

    if extension := sys.modules.get("nbgrader.server_extensions.formgrader.formgrader"):
        extension.FormgradeExtension.init_handlers = init_handlers
