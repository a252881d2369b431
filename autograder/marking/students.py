"""The pages that list students, as plain data. Totals and holds are derived for each request.

A decision carries the `version` of what its page showed, and is refused if that has changed.
"""

from collections.abc import Iterator
from datetime import datetime
from itertools import groupby

from autograder.core.errors import UserError
from autograder.core.results import Kind, State, StudentResult
from autograder.marking.desk import Desk, Json, needs_a_look
from autograder.records import decisions, lateness
from autograder.records.marks import Lines, Row, Stale, short_digest
from autograder.records.rows import Mark, Role
from autograder.records.standing import standing
from autograder.reports import account
from autograder.reports.pages import points

_CHANGED = "This has changed since the page was drawn. Here it is as it is now."


class Students(Desk):
    def home(self) -> Json:
        progress, results = self.book.progress(), self._everyone()
        assignments = [
            {
                "id": assignment,
                "title": spec.title,
                "questions": [
                    {"name": name, "written": name not in spec.exercises}
                    | dict(zip(("waiting", "count"), progress[name], strict=True))
                    for name in (*self.facts.config.by_hand(assignment), *spec.exercises)
                    if name in progress
                ],
            }
            for assignment, spec in self.facts.config.assignments.items()
        ]
        return {
            "title": self.facts.config.title,
            "assignments": [a for a in assignments if a["questions"]],
            "flagged": sum(bool(result.flags) for result in results),
            "held": sum(any(r.holds(a, True) for a in r.assignments) for r in results),
        }

    def names(self) -> list[Json]:
        return [
            self._named(s.student) | {"known": " ".join([s.student, s.name, *s.ids])}
            for s in sorted(self.facts.store.students, key=lambda s: s.name or s.student)
        ]

    def flagged(self) -> Json:
        """The holds, the most urgent kind first. The home page counts unmarked answers."""
        results = self._everyone()
        holds = [hold for r in results for a in r.assignments for hold in self._holds(r, a)]
        holds = [hold for hold in holds if hold["kind"] is not Kind.UNMARKED]
        return {
            "title": "Needs a look",
            "holds": sorted(holds, key=lambda hold: list(Kind).index(hold["kind"])),
            "flags": [self._named(r.student) | {"text": f} for r in results for f in _flags(r)],
            "answers": len(self.to_review()),
        }

    def student(self, student: str) -> Json:
        result = self._result(student)
        begun = [
            a
            for a in result.assignments
            if self.facts.choice(student, a).hand_ins or result.holds(a)
        ]
        return {
            "title": self.who(student),
            "student": student,
            "flags": _flags(result),
            "assignments": [self._assignment(result, a) for a in begun],
            "missing": [a for a in result.assignments if a not in begun],
        }

    def beside_card(self, student: str, row_id: str) -> Json:
        result, assignment = self._result(student), self._row(row_id).assignment
        outcome = result.assignments[assignment]
        return {
            "flags": [*map(str, result.holds(assignment, True)), *outcome.flags],
            "notes": [*filter(None, [outcome.file]), *outcome.notes, _total(result, assignment)],
        }

    def settle(self, student: str, assignment: str, kind: str, version: str) -> None:
        result = self._result(student)
        holds = self._holds(result, assignment) if assignment in result.assignments else ()
        if not any((hold["kind"], hold["version"]) == (kind, version) for hold in holds):
            raise Stale(_CHANGED)
        decisions.settle(self.facts, [student], Kind(kind), [assignment], self.marker)

    def choose(self, student: str, number: int, version: str, use: bool) -> None:
        hand_in = self.facts.store.hand_ins.get(number)
        if not hand_in or version != self._choice_version(student, hand_in.assignment):
            raise Stale(_CHANGED)
        (decisions.use if use else decisions.withdraw)(self.facts, student, number, self.marker)

    def _result(self, student: str) -> StudentResult:
        if not self.facts.store.students.get(student):
            raise UserError(f"There is no student {student}.")
        return standing(self.facts, student)

    def _everyone(self) -> list[StudentResult]:
        return [self._result(s) for s in sorted(s.student for s in self.facts.store.students)]

    def _named(self, student: str) -> Json:
        return {"student": student, "who": self.who(student)}

    def _rows(self, student: str, assignment: str) -> list[Row]:
        counts = self.facts.choice(student, assignment).counts
        return self.book.of_hand_in(counts, student=student) if counts else []

    def _choice_version(self, student: str, assignment: str) -> str:
        hand_ins = self.facts.choice(student, assignment).hand_ins
        return short_digest([(h.number, h.team, h.chosen, h.withdrawn) for h in hand_ins])

    def _holds(self, result: StudentResult, assignment: str) -> Iterator[Json]:
        """One for each kind, since a kind is settled as a whole."""
        total = _total(result, assignment)
        for kind, same in groupby(result.holds(assignment), lambda hold: hold.kind):
            holds, rows = list(same), self._rows(result.student, assignment)
            to_open = {
                Kind.UNMARKED: result.pending(assignment),
                Kind.CHANGED_ANSWER: [row.name for row in rows if row.seen],
                Kind.UNREADABLE: [row.name for row in rows if row.waiting and not row.written][:1],
            }
            yield self._named(result.student) | {
                "assignment": assignment,
                "kind": kind,
                "why": " ".join(hold.why for hold in holds),
                "remedy": " ".join(dict.fromkeys(hold.remedy for hold in holds)),
                "questions": to_open.get(kind, []),
                "accepted": f"{assignment}: the lower grade" if kind is Kind.LOWERED else total,
                "version": short_digest(total, [hold.facts for hold in holds]),
            }

    def _assignment(self, result: StudentResult, assignment: str) -> Json:
        facts, student, outcome = self.facts, result.student, result.assignments[assignment]
        choice, rows = facts.choice(student, assignment), self._rows(student, assignment)
        marks = sorted((m for row in rows for m in self.book.history(row)), key=lambda m: m.number)
        return {
            "id": assignment,
            "total": _total(result, assignment),
            "team": [self._named(m) for row in rows[:1] for m in row.team.members if m != student],
            "holds": list(self._holds(result, assignment)),
            "notes": [*outcome.notes, *filter(None, [outcome.late_note])],
            "scores": [self._score(result, row) for row in rows],
            "version": self._choice_version(student, assignment),
            "handIns": [
                {
                    "number": hand_in.number,
                    "file": hand_in.file or "File not known",
                    "why": choice.why(hand_in),
                    "details": account.details(facts, hand_in),
                    "usable": hand_in.role is not Role.STRAY
                    and (hand_in != choice.counts or bool(choice.replaced) and not choice.chosen),
                    "withdrawn": bool(hand_in.withdrawn),
                }
                for hand_in in choice.hand_ins
            ],
            "history": account.past(facts, student, assignment),
            "marks": list(map(self._given, marks)),
        }

    def _score(self, result: StudentResult, row: Row) -> Json:
        """While a `lowered` hold stands, the result has the score that was sent."""
        scored = (result.written if row.written else result.exercises).get(row.name)
        score = scored.score if scored and row.score is not None else None
        exercise, by = self._exercise(row), f" by {row.marker}" * bool(row.marker)
        how = [f"Marked{by}"] if row.entered.given else []
        if exercise and row.auto is not None:
            status = filter(None, [exercise.status.replace("_", " "), exercise.mistake])
            how.append(f"Automatic score {points(row.auto)}: {', '.join(status)}")
        how += ["Needs a look"] if needs_a_look(row) else []
        return {
            "name": row.name,
            "score": score,
            "points": row.points,
            "how": ". ".join(how) or "To mark",
            "comment": _comments(row.entered.comment, row.entered.lines),
        }

    def _given(self, mark: Mark) -> str:
        at = mark.at and f"{lateness.shown(datetime.fromisoformat(mark.at), self.facts.config)}: "
        score = "no score" if mark.score is None else points(mark.score)
        extra = f" and {points(mark.extra)} extra" if mark.extra else ""
        by = f", by {mark.marker}" * bool(mark.marker)
        said = _comments(mark.comment, mark.lines)
        return f"{at}{mark.question} of hand-in {mark.hand_in}: {score}{extra}{by}. {said}".strip()


def _comments(comment: str, lines: Lines) -> str:
    return "\n".join([comment, *(f"Line {line}: {text}" for line, text in lines)]).strip()


def _flags(result: StudentResult) -> list[str]:
    """Those that are not holds."""
    held = {f"{a}: {hold}" for a in result.assignments for hold in result.holds(a)}
    return [flag for flag in result.flags if flag not in held]


def _total(result: StudentResult, assignment: str) -> str:
    if (state := result.standing(assignment)) is not State.GRADED:
        return f"{assignment}: {state.value}"
    total, most = points(result.total(assignment) or 0), points(result.maximum(assignment))
    penalty = result.assignments[assignment].late_penalty
    late = f", after a late penalty of {points(penalty)}" if penalty else ""
    return f"{assignment}: {total} of {most}{' so far' * bool(result.pending(assignment))}{late}"
