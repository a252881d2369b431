"""Final grades and feedback to the platform that they were pulled from.

The plan is made from what the platform holds now, and not from what we remember sending. So a
push that was interrupted can be run again, and sends only what is not there.
"""

import hashlib
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from autograder.core.errors import UserError
from autograder.core.results import StudentResult
from autograder.platforms.export import Export
from autograder.platforms.site import FEEDBACK_PREFIX, Entry, Marking, Site
from autograder.platforms.web import Refused
from autograder.records import term
from autograder.sync import link


@dataclass
class Step:
    """One student's grade and feedback, and what the platform had when the plan was made."""

    entry: Entry
    result: StudentResult
    grade: str
    page: bytes | None  # None for missing work.
    before: Marking

    @property
    def file(self) -> str:
        """Its name says what is in it, so the same feedback is never sent twice."""
        return f"{FEEDBACK_PREFIX}{hashlib.sha256(self.page or b'').hexdigest()[:8]}.html"

    def lacks_feedback(self, marking: Marking) -> bool:
        ours = [name for name in marking.feedback or () if name.startswith(FEEDBACK_PREFIX)]
        return self.page is not None and self.file not in ours[-1:]

    def as_recorded(self, marking: Marking) -> str:
        """Where the platform hides the feedback, only our record says which it has."""
        return f"{self.grade} with {self.file}" if marking.feedback is None else self.grade

    def __str__(self) -> str:
        old = self.before.grade
        change = f"{'no grade' if old is None else f'{old:g}'} to {self.grade}"
        if _same(old, self.grade):
            change = f"stays {self.grade}, with new feedback"
        name, student = self.result.name, self.result.student
        return (
            f"{name} ({student}): {change}" if name not in ("", student) else f"{student}: {change}"
        )


@dataclass
class Push:
    export: Export
    assignment: str
    site: Site
    progress: link.Progress
    steps: list[Step] = field(default_factory=list)
    there: list[Step] = field(default_factory=list)  # The platform has all of these already.

    def plan(self, seen: Collection[str], overwrite: Collection[str]) -> None:
        """Sends nothing. `seen` is of the last pull, and `overwrite` has students' ids."""
        export, key, site = self.export, self.assignment, self.site
        export.notes |= dict.fromkeys(site.check_gradable())
        self._check_late_policies()
        entries = site.entries()
        for line, entry in enumerate(entries, 1):
            entry.person.line = line
        results = export.pair(key, [entry.person for entry in entries])
        steps = []
        for done, entry in enumerate(entries):
            self.progress("Comparing", done, len(entries))
            result = results.get(entry.person.line)
            site.add_own_due(entry)
            if result is None or link.version(entry) not in seen:
                why = f"their work, group or due date on {site.name} has changed. Pull again."
                export.skip(key, why, (result or entry.person).student)
            elif step := self._step(entry, result):
                steps.append(step)
        with term.opened(export.course, export.graded) as opened:
            steps = [
                step
                for step in steps
                if step.result.student in overwrite or self._is_ours(opened, step)
            ]
            for step in self._with_whole_groups(steps, entries):
                (self.there if self._is_there(opened, step) else self.steps).append(step)

    def _check_late_policies(self) -> None:
        late, name = self.export.course.config.late, self.site.name
        theirs = self.site.charges_lateness()
        if late.charged_by == "platform" and not theirs:
            self.export.notes[f"No late penalty is in these grades, and {name}'s own is off."] = (
                None
            )
        has_due = self.export.course.config.assignments[self.assignment].due
        if theirs and late.charged_by != "platform" and late.percent_per_day and has_due:
            raise UserError(
                f"{name} has a late penalty of its own, so lateness would be charged twice. "
                "Nothing was sent. Turn that off, or set `late.charged_by: platform`."
            )

    def _step(self, entry: Entry, result: StudentResult) -> Step | None:
        export, key, page = self.export, self.assignment, None
        grade, closed = "", entry.closed
        if closed:
            pass
        elif result.handed_in(key):
            grade = export.mark(result, key, self.site.out_of)
            page = export.page(result, key).encode() if grade else None
        elif entry.work:
            closed = "their upload holds no work for this assignment. `autograder show` says more."
        else:
            grade = export.missing(entry.person, result, key, "graded" if entry.grade else "")
        if grade and not (closed := (before := self.site.marking(entry)).closed):
            return Step(entry, result, grade, page, before)
        if closed:
            export.skip(key, closed, result.student)
        return None

    def _is_ours(self, opened: term.Term, step: Step) -> bool:
        """Whether what the platform has is nothing, this grade, or one that we sent."""
        student, before = step.result.student, step.before
        pushed = opened.last_sent(student, self.assignment, self._to(before))
        exported = opened.last_sent(student, self.assignment, self.site.name.lower())
        if pushed or not before.unseen:
            known = [step.grade, *(s.value.partition(" ")[0] for s in (pushed, exported) if s)]
            if any(_same(before.grade, value) for value in known) or (
                before.grade is None and not pushed
            ):
                return True
        why = f"somebody changed it on {self.site.name}. To replace it: --overwrite STUDENT"
        has = "no grade" if before.grade is None else f"{before.grade:g}"
        self.export.skip(self.assignment, why, f"{student} ({has} there, {step.grade} here)")
        return False

    def _is_there(self, opened: term.Term, step: Step) -> bool:
        before = step.before
        if not _same(before.grade, step.grade):
            return False
        if before.feedback is None:
            sent = opened.last_sent(step.result.student, self.assignment, self._to(before))
            return sent is not None and sent.value == step.as_recorded(before)
        return not step.lacks_feedback(before)

    def _with_whole_groups(self, steps: list[Step], entries: list[Entry]) -> list[Step]:
        """Where one grade goes to a whole group, it has to be right for every member."""
        grades: dict[str, set[str | None]] = defaultdict(set)
        planned = {step.entry.user: step.grade for step in steps}
        for entry in entries:
            grades[entry.shares_grade].add(planned.get(entry.user))
        split = [s for s in steps if s.entry.shares_grade and len(grades[s.entry.shares_grade]) > 1]
        for step in split:
            why = (
                f"{self.site.name} gives their whole group one grade, but a member's differs or is "
                'left out. Tick "Assign grades to each student individually" there.'
            )
            self.export.skip(self.assignment, why, step.result.student)
        return [step for step in steps if step not in split]

    def send(self) -> list[str]:
        """Send each step, read it back and record it. Returns those that did not arrive."""
        failures = []
        with term.opened(self.export.course, self.export.graded) as opened:
            for step in self.there:  # An interrupted push may not have recorded these.
                self._record(opened, step, step.before)
            for done, step in enumerate(self.steps):
                self.progress("Sending", done, len(self.steps))
                try:
                    self._send(opened, step)
                except Refused as error:
                    failures.append(f"{step.result.student}: {error}")
        return failures

    def _send(self, opened: term.Term, step: Step) -> None:
        site, entry = self.site, step.entry
        now = site.marking(entry)  # The question may have been open for a while.
        if (now.grade, now.slot) != (step.before.grade, step.before.slot) and not (
            entry.shares_grade and _same(now.grade, step.grade)
        ):
            raise Refused(f"somebody changed it on {site.name} just now.")
        site.send(
            entry, float(step.grade), step.file, step.page if step.lacks_feedback(now) else None
        )
        after = site.marking(entry)
        if not _same(after.grade, step.grade):
            raise Refused(f"{site.name} did not keep the grade {step.grade}. Is it locked?")
        self._record(opened, step, after)
        if after.feedback is not None and step.lacks_feedback(after):
            raise Refused(f"{site.name} kept the grade, but does not show the feedback.")

    def _record(self, opened: term.Term, step: Step, marking: Marking) -> None:
        student, to = step.result.student, self._to(marking)
        opened.note_sent([step.result], self.assignment, to, {student: step.as_recorded(marking)})

    def _to(self, marking: Marking) -> str:
        return f"{self.site.url} {marking.slot}".strip()


def _same(theirs: float | None, ours: str) -> bool:
    return theirs is not None and bool(ours) and abs(theirs - float(ours)) < 0.005
