"""nbgrader's configuration, from grading.yml alone, and our steps in place of its own."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from nbgrader import converters
from nbgrader.apps import ExportApp
from traitlets.config import Config

from autograder.core.course import Course
from autograder.plugin import export, steps
from autograder.records import term


def apply(config: Config, here: Path, course: str | None) -> None:
    out = here / term.DEFAULT_OUT if course is None else here
    _replace_steps()
    loaded = Course.load(here / (course or "."))
    config.Autograder.course = str(loaded.root)
    config.CourseDirectory.update(
        course_id=loaded.config.course_id,
        root=str(out),
        source_directory=str(loaded.root / "solutions"),
        feedback_directory=steps.RETURNED,
        db_url="sqlite://",  # In memory, so that nothing makes a gradebook.db.
    )
    if loaded.config.exchange:
        config.Exchange.root = str(loaded.root / Path(loaded.config.exchange).expanduser())
    config.ExchangeFactory.update(
        release_assignment="autograder.plugin.exchange.ReleaseAssignment",
        collect="autograder.plugin.exchange.Collect",
        release_feedback="autograder.plugin.exchange.ReleaseFeedback",
    )


@cache
def _replace_steps() -> None:
    """nbgrader has no setting for this. Its hooks run after it deletes the old output, cannot stop
    it, and are skipped for a notebook that it rejects. Other courses on one server keep its ways.
    """

    def replace(command: Any, step: Callable[[steps.Request], None]) -> None:
        usual = command.start

        def start(self: Any) -> None:
            if "course" in self.config.Autograder:
                steps.run(step, self)
            else:
                usual(self)

        command.start = start

    replace(converters.GenerateAssignment, steps.generate_assignment)
    replace(converters.Autograde, steps.autograde)
    replace(converters.GenerateFeedback, steps.generate_feedback)
    replace(ExportApp, export.export)
