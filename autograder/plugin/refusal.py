"""What nbgrader meets wherever it would run a notebook in this course."""

from typing import Any, NoReturn

from nbgrader.preprocessors import NbGraderPreprocessor


class Refuse(NbGraderPreprocessor):
    """Stands in place of the pass that would run a student's notebook, unlocked, in a kernel."""

    def preprocess(self, nb: Any, resources: Any) -> NoReturn:
        raise SystemExit(
            "Error: nbgrader would run students' code outside the sandbox, so nothing was run. "
            "Use `autograder grade grades/submitted --out grades`."
        )
