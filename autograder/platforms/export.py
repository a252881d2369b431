"""What every export shares: the graded folder, the marks that are final, and the report."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from autograder.core.course import Course
from autograder.core.files import write_whole, zipped
from autograder.core.results import State, StudentResult
from autograder.core.submission import Person
from autograder.records import identity, term
from autograder.reports import feedback


@dataclass
class Export:
    course: Course
    graded: Path
    results: list[StudentResult]
    autograded_only: bool = False
    written: list[str] = field(default_factory=list)  # Each file, and what to do with it.
    notes: dict[str, None] = field(default_factory=dict)  # An ordered set.
    left_out: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # By reason.
    sent: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))

    def note_sent(self, to: str) -> None:
        with term.opened(self.course, self.graded) as opened:
            for key, values in self.sent.items():
                opened.note_sent([r for r in self.results if r.student in values], key, to, values)

    def is_final(self, result: StudentResult, assignment: str) -> bool:
        return not result.holds(assignment, self.autograded_only)

    def handed_in(self, assignment: str) -> list[StudentResult]:
        return [r for r in self.results if r.handed_in(assignment)]

    def pair(
        self, assignment: str, students: list[StudentResult], people: list[Person]
    ) -> dict[int, StudentResult]:
        """The result for each line of a downloaded table. Anyone without a partner is reported."""
        numbered = {r.assignments[assignment].participant: r for r in students}
        by_id = {result.student: result for result in students}
        lines = {
            n: by_id[s]
            for n, s in identity.match(students, [p for p in people if not p.participant]).items()
        }
        lines |= {
            p.line: numbered[p.participant]
            for p in people
            if p.participant and p.participant in numbered
        }
        for student in sorted(by_id.keys() - {result.student for result in lines.values()}):
            self.skip(assignment, "not in the downloaded file", student)
        for person in people:
            if person.line not in lines:
                self.skip(assignment, "no work found", person.name or person.student)
        return lines

    def mark(self, result: StudentResult, assignment: str, out_of: float | None = None) -> str:
        """A final mark, scaled to the platform's maximum. Empty, and reported, if there is none."""
        total, exercises = result.total(assignment), result.exercises_of(assignment).values()
        entry = result.assignments[assignment]
        if total is None:
            reason = entry.state.value
        elif result.standing(assignment) is State.NOT_GRADED:
            reason = "the grader failed on an exercise"
        elif held := result.holds(assignment, self.autograded_only):
            reason = str(held[0])
        else:
            maximum = result.maximum(assignment)
            if self.autograded_only:
                share = entry.late_charge / maximum if maximum else 0
                maximum = sum(e.max_score for e in exercises)
                total = sum(e.score for e in exercises) - share * maximum
            if out_of and maximum and abs(out_of - maximum) > 0.005:
                note = f"{assignment}: marks out of {maximum:g} were scaled to {out_of:g}."
                self.notes[note] = None
                total *= out_of / maximum
            value = f"{max(total, 0):.2f}".rstrip("0").rstrip(".")
            self.sent[assignment][result.student] = value
            return value
        self.skip(assignment, reason, result.student)
        return ""

    def skip(self, assignment: str, reason: str, student: str) -> None:
        self.left_out[f"{assignment}, no mark: {reason}"].append(student)

    def write(self, name: str, data: bytes, advice: str) -> None:
        path = self.graded / "export" / name
        write_whole(path, data)
        self.written.append(f"{path}: {advice}")

    def page(self, student: str, assignment: str) -> str:
        return feedback.render(self.course, self._by_id[student], [assignment])

    @cached_property
    def _by_id(self) -> dict[str, StudentResult]:
        return {result.student: result for result in self.results}

    def write_feedback(self, name: str, files: dict[str, bytes], advice: str) -> None:
        if files:
            self.write(name, zipped(files), advice)


def number(text: str) -> float | None:
    """A platform's points, written with a decimal point or a decimal comma."""
    match = re.fullmatch(r"(\d+|\d{1,3}(?:[., \xa0]\d{3})+(?=[.,]))(?:[.,](\d{1,2}|0{4,}))?", text)
    return float(re.sub(r"\D", "", match[1]) + "." + (match[2] or "0")) if match else None
