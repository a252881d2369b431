"""What every export and push shares: which grades are final, their feedback, and the report."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path

from autograder.core.course import Course
from autograder.core.files import write_whole, zipped
from autograder.core.results import Kind, StudentResult
from autograder.core.submission import Person


@dataclass
class Export:
    course: Course
    graded: Path
    results: list[StudentResult]
    render: Callable[[Course, StudentResult, Sequence[str]], str]  # A feedback page.
    match: Callable[[list[StudentResult], list[Person]], dict[int, str]]  # Students, by line.
    autograded_only: bool = False
    missing_as_zero: bool = False
    unclaimed: Collection[str] = ()  # Assignments with a running extension that fits no student.
    given: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    written: list[str] = field(default_factory=list)  # Each file, and what to do with it.
    notes: dict[str, None] = field(default_factory=dict)  # An ordered set.
    left_out: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # By reason.
    _maxima: dict[str, float] = field(default_factory=dict)  # What the grades were scaled to.
    _unplaced: set[str] = field(default_factory=set)  # Assignments with work of nobody listed.

    def handed_in(self, assignment: str) -> list[StudentResult]:
        return [r for r in self.results if r.handed_in(assignment)]

    def pair(self, assignment: str, people: list[Person]) -> dict[int, StudentResult]:
        """The result for each line of a platform's list. Work without a line is reported."""
        by_id = {result.student: result for result in self.results}
        own = {
            r.assignments[assignment].participant: r
            for r in self.results
            if assignment in r.assignments
        }
        lines = {
            p.line: own[p.participant] for p in people if p.participant and p.participant in own
        }
        taken = {result.student for result in lines.values()}
        others = [result for result in self.results if result.student not in taken]
        matched = self.match(others, [person for person in people if person.line not in lines])
        lines |= {line: by_id[student] for line, student in matched.items()}
        taken |= set(matched.values())
        for result in self.handed_in(assignment):
            if result.student not in taken:
                self._unplaced.add(assignment)
                self.skip(
                    assignment, "not on the platform's list, or fits two on it", result.student
                )
        return lines

    def is_final(self, result: StudentResult, assignment: str) -> bool:
        return result.total(assignment) is not None and not result.holds(
            assignment, self.autograded_only
        )

    def mark(self, result: StudentResult, assignment: str, out_of: float | None = None) -> str:
        """A final grade, scaled to the platform's maximum. Without one, it reports why."""
        holds = result.holds(assignment, self.autograded_only)
        for hold in holds:
            self.skip(assignment, str(hold), result.student)
        shown = self._as_sent(result, assignment)
        if holds or (total := shown.total(assignment)) is None:
            if not holds:
                self.skip(assignment, result.standing(assignment).value, result.student)
            return ""
        maximum = shown.maximum(assignment)
        if out_of and maximum and abs(out_of - maximum) > 0.005:
            self.notes[f"{assignment}: marks out of {maximum:g} were scaled to {out_of:g}."] = None
            self._maxima[assignment] = out_of
            total *= out_of / maximum
        self.given[assignment][result.student] = f"{max(total, 0):.2f}".rstrip("0").rstrip(".")
        return self.given[assignment][result.student]

    def missing(
        self, person: Person, result: StudentResult | None, assignment: str, cell: str
    ) -> str:
        """Zero for no work, if that was asked for and is safe. `cell` is the platform's grade."""
        config, student = self.course.config, result.student if result else person.student
        outcome = result.assignments.get(assignment) if result else None
        usual = config.assignments[assignment].due
        dues = [usual and usual.replace(tzinfo=usual.tzinfo or config.timezone), person.due]
        due = max(filter(None, [*dues, outcome.due if outcome else None]), default=None)
        if outcome and outcome.holds:
            reason = str(outcome.holds[0])
        elif not self.missing_as_zero:
            reason = "nothing was handed in (see --missing-as-zero)"
        elif cell:
            reason = "nothing was handed in, and the platform has a grade already"
        elif assignment in self._unplaced:
            reason = "no zero is sent while some work is of nobody on the platform's list"
        elif assignment in self._owner_in_doubt:
            reason = "no zero is sent while a `group` or `identity` hold may be about their work"
        elif assignment in self.unclaimed:
            reason = "no zero is sent while a line of extensions.csv fits no single student"
        elif due and datetime.now(UTC) < due + timedelta(minutes=config.late.grace_minutes):
            reason = "nothing was handed in, and it is not due yet"
        else:
            self.notes[f"{assignment}: missing work was given 0."] = None
            return "0"
        self.skip(assignment, reason, student)
        return ""

    @cached_property
    def _owner_in_doubt(self) -> set[str]:
        outcomes = (pair for result in self.results for pair in result.assignments.items())
        kinds = Kind.GROUP, Kind.IDENTITY
        return {a for a, outcome in outcomes if any(h.kind in kinds for h in outcome.holds)}

    def _as_sent(self, result: StudentResult, assignment: str) -> StudentResult:
        """Without the written answers if they are left out, and their share of the penalty."""
        if not self.autograded_only:
            return result
        code, outcome = result.model_copy(update={"written": {}}), result.assignments[assignment]
        whole = result.maximum(assignment)
        charge = outcome.late_charge * code.maximum(assignment) / whole if whole else 0
        earned = sum(exercise.score for exercise in result.exercises_of(assignment).values())
        late = {"late_charge": charge, "late_penalty": min(charge, earned)}
        return code.model_copy(
            update={"assignments": {assignment: outcome.model_copy(update=late)}}
        )

    def page(self, result: StudentResult, assignment: str, name: str = "") -> str:
        """The feedback, which explains the platform's number. A shared page has a `name`."""
        shown = self._as_sent(result, assignment)
        outcome = shown.assignments[assignment]
        notes = list(outcome.notes)
        if self.autograded_only and result.written_of(assignment):
            notes.append("This grade, and any late penalty, leave out the written answers.")
        if (grade := self.given[assignment].get(result.student)) and assignment in self._maxima:
            notes.append(f"Scaled for the gradebook, it is {grade} / {self._maxima[assignment]:g}.")
        changes = {"assignments": {assignment: outcome.model_copy(update={"notes": notes})}}
        shown = shown.model_copy(update=changes | ({"name": name, "notes": []} if name else {}))
        return self.render(self.course, shown, [assignment])

    def shared_pages(
        self, assignment: str, address: str, students: list[StudentResult], with_grade: bool = True
    ) -> list[tuple[StudentResult, str]]:
        """A page for each upload that has this key in its address, with one of its students.

        A platform shows a group's file to every member, so it has to be right for them all.
        `with_grade` also keeps back the feedback of those who were given no grade.
        """
        uploads = defaultdict(list)
        for result in students:
            uploads[result.assignments[assignment].address.get(address)].append(result)
        pages = []
        for upload, team in uploads.items():
            final = [r for r in team if self.is_final(r, assignment)]
            final = [r for r in final if r.student in self.given[assignment] or not with_grade]
            group = team[0].assignments[assignment].group if team[1:] else ""
            own = {self.page(result, assignment, group) for result in final} if upload else set()
            if len(final) == len(team) and len(own) == 1:
                pages.append((team[0], own.pop()))
                continue
            why = "the work is not from this platform's download"
            if upload:
                why = (
                    "the group shares one file, and its grades differ (`push` sends each their own)"
                )
            self.left_out[f"{assignment}, no feedback: {why}"] += [r.student for r in final]
        return pages

    def skip(self, assignment: str, reason: str, student: str) -> None:
        self.left_out[f"{assignment}, left out: {reason}"].append(student)

    def write(self, name: str, data: bytes, advice: str) -> None:
        path = self.graded / "export" / name
        write_whole(path, data)
        self.written.append(f"{path}: {advice}")

    def remove(self, pattern: str) -> None:
        """Files of an earlier export, which may hold a grade that is now held."""
        for path in (self.graded / "export").glob(pattern):
            path.unlink()

    def write_feedback(self, name: str, files: dict[str, bytes], advice: str) -> None:
        if files:
            self.write(name, zipped(files), advice)
        else:
            self.remove(name)

    def report(self) -> list[str]:
        left_out = (
            f"{why}\n  ({len(who)}) {'; '.join(who)}" for why, who in self.left_out.items() if who
        )
        return [line for text in left_out for line in text.split("\n")] + [*self.notes]
