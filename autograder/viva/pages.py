"""One run from end to end: whose code it is, a job for each student, and the printed files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.files import write_whole
from autograder.core.submission import Cell
from autograder.core.verdict import Status
from autograder.grading import snapshot
from autograder.records import term
from autograder.records.standing import standing
from autograder.records.verdicts import RunOptions
from autograder.reports.pages import template
from autograder.runners.jobs import Plan, ProcessPool, each_locally, secrets_of
from autograder.viva.paper import FEWEST_QUESTIONS
from autograder.viva.questions import Paper, Worth
from autograder.viva.working import PROBE_FILE
from autograder.worker.sandbox import Sandbox

FOLDER = "viva"  # In --out.
_NOT_HANDED_IN = "No notebook was handed in, so there is no working answer to ask about."
_NOT_READ = "The notebook could not be read, so there is no working answer to ask about."
_NONE_WORKS = "No answer passes all of its checks, so there is no working answer to ask about."
_NONE_PROVED = "We could make no question from the working answers."
_OUR_FAULT = "We failed to write this page. That is not the student's fault."


@dataclass
class Page:
    student: str
    name: str
    why_empty: str  # Shown only if there is no question.
    cells: Sequence[Cell] = ()
    passed: Sequence[str] = ()
    paper: Paper = field(default_factory=Paper)
    fault: str = ""

    @property
    def who(self) -> str:
        has_name = self.name and self.name != self.student
        return f"{self.name} ({self.student})" if has_name else self.student

    @property
    def code(self) -> str:
        """It is on the page and in the key, to show that they are from the same run."""
        return snapshot.digest([self.student, self.paper.model_dump_json()])[:4].upper()

    @property
    def is_short(self) -> bool:
        return 0 < len(self.paper.questions) < FEWEST_QUESTIONS


def write(course: Course, out: Path, assignment: str, options: RunOptions) -> list[Page]:
    """Write each student's page, the whole class's and the key, in place of any earlier ones."""
    with term.opened(course, out) as opened:
        pages = list(_blank_pages(opened, assignment))
        if all(page.why_empty == _NOT_HANDED_IN for page in pages):
            raise UserError(f"Nobody in {out} has handed in {assignment}. Run `grade` first.")
        _add_questions(course, out, assignment, [p for p in pages if p.passed], options)
        title = course.config.assignments[assignment].title

        def render(name: str, some: Sequence[Page]) -> str:
            sheet = template(name, "autograder.viva")
            return sheet.render(title=title, pages=some, easy=Worth.EASY)

        files = {
            f"{assignment}/{page.student}.html": render("pages.html", [page]) for page in pages
        }
        files[f"{assignment}-all.html"] = render("pages.html", pages)
        files[f"{assignment}-key.html"] = render("key.html", pages)
        _keep_old_key(opened, assignment, files[f"{assignment}-key.html"])
        for path in (out / FOLDER / assignment).glob("*.html"):
            if f"{assignment}/{path.name}" not in files:
                path.unlink()
        for name, text in files.items():
            write_whole(out / FOLDER / name, text, opened.staging)
    return pages


def _keep_old_key(opened: term.Term, assignment: str, new: str) -> None:
    """Its pages may have been answered, and not yet marked."""
    key = opened.out / FOLDER / f"{assignment}-key.html"
    if key.is_file() and (old := key.read_bytes()) != new.encode():
        name = f"{assignment}-{snapshot.digest([old])[:6]}.html"
        write_whole(key.parent / "old-keys" / name, old, opened.staging)


def _blank_pages(opened: term.Term, assignment: str) -> Iterator[Page]:
    facts = opened.facts()
    for student in sorted(known.student for known in facts.store.students):
        result = standing(facts, student)
        content = result.assignments[assignment].code_digest
        cells = facts.store.cells(content) if content else ()
        exercises = result.exercises_of(assignment).items()
        passed = [name for name, exercise in exercises if exercise.status is Status.PASSED]
        if not result.handed_in(assignment):
            yield Page(student, result.name, _NOT_HANDED_IN)
        elif not cells:
            yield Page(student, result.name, _NONE_PROVED if passed else _NOT_READ)
        else:
            yield Page(student, result.name, _NONE_PROVED if passed else _NONE_WORKS, cells, passed)


def _add_questions(
    course: Course, out: Path, assignment: str, pages: Sequence[Page], options: RunOptions
) -> None:
    options.check_sandbox()
    plan = Plan(
        snapshot.take(course, [assignment]) | PROBE_FILE,
        (assignment,),
        options.sandbox or Sandbox.LANDLOCK,
        secrets_of(course.root, course.root / "solutions", course.root / "tests", out),
        "autograder.viva.process",
    )
    # With the hidden seed in it, no student can work out their page beforehand.
    seed = f"{course.config.seeds.hidden} {assignment}"
    jobs = [(assignment, page.cells, page.passed, f"{seed} {page.student}") for page in pages]
    finished = each_locally(plan, jobs, options.jobs, ProcessPool.ask)
    for count, (index, (is_done, text)) in enumerate(finished, 1):
        if is_done:
            pages[index].paper = Paper.model_validate_json(text)
        else:
            pages[index].why_empty, pages[index].fault = _OUR_FAULT, text
        options.progress(count, len(jobs))
