"""nbgrader's exchange commands, each doing first whatever it depends on."""

import shutil
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from nbgrader.exchange import default

from autograder.core.course import Course
from autograder.plugin import steps
from autograder.records.lateness import due_date


class ReleaseAssignment(default.ExchangeReleaseAssignment):
    def init_src(self) -> None:
        steps.run(steps.generate_assignment, self)
        super().init_src()

    def copy_files(self) -> None:
        super().copy_files()
        name, course = self.coursedir.assignment_id, self.coursedir.course_id
        self.log.info("Students now run: nbgrader fetch_assignment %s --course %s", name, course)
        self.log.info("Next, after the due date: nbgrader collect %s", name)


class Collect(default.ExchangeCollect):
    def init_src(self) -> None:
        """nbgrader asks its gradebook for the due date. It is given the one in grading.yml."""
        config, name = (
            Course.load(Path(self.config.Autograder.course)).config,
            self.coursedir.assignment_id,
        )
        due = due_date(config, name) if name in config.assignments else None
        found = SimpleNamespace(duedate=due and due.replace(tzinfo=None))
        book = SimpleNamespace(find_assignment=lambda _name: found)
        with mock.patch.object(default.collect, "Gradebook", lambda *_: nullcontext(book)):
            super().init_src()

    def do_copy(self, src: str, dest: str, log: object = None) -> None:
        """Leave out links, which a student could point at the solutions, and the kit's code."""
        litter = shutil.ignore_patterns("kit*.zip", *self.coursedir.ignore)

        def wanted(path: Path) -> bool:
            if path.is_symlink():
                return False
            if not path.is_file():
                return path.is_dir()
            # The kit has a copy of the notebook, and that may be the one they worked in.
            return path.suffix == ".ipynb" or not path.is_relative_to(Path(src, "kit"))

        def skipped(folder: str, names: list[str]) -> set[str]:
            return litter(folder, names) | {n for n in names if not wanted(Path(folder, n))}

        if Path(src).is_symlink() or self.get_size(src) > 1000 * self.coursedir.max_dir_size:
            limit = self.coursedir.max_dir_size // 1000
            self.log.error("Not collected: %s is a link, or is over %d MB.", src, limit)
        else:
            shutil.copytree(src, dest, ignore=skipped)

    def copy_files(self) -> None:
        super().copy_files()
        self.log.info("Next: nbgrader autograde %s", self.coursedir.assignment_id)


class ReleaseFeedback(default.ExchangeReleaseFeedback):
    def init_src(self) -> None:
        steps.run(partial(steps.generate_feedback, is_released=True), self)
        super().init_src()

    def copy_files(self) -> None:
        super().copy_files()
        name, course = self.coursedir.assignment_id, self.coursedir.course_id
        self.log.info("Students now run: nbgrader fetch_feedback %s --course %s", name, course)
        self.log.info("Next: nbgrader export")
