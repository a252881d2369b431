"""Choosing, among one student's files, the one to grade for each assignment."""

import re
from functools import cache
from typing import Any

from autograder.core.config import Assignment, Config
from autograder.core.submission import Cell, Delivery, Submission, When
from autograder.intake import times
from autograder.intake.recognise import words
from autograder.intake.search import Candidate, Findings
from autograder.notebooks.ordered import attempted, graded_code
from autograder.notebooks.reading import code_of
from autograder.notebooks.scripts import is_script_name

_CALLED_OLD = re.compile(" (old|older|backup|bak|draft) ")
_UNWRITTEN = "YOUR ANSWER HERE"  # What nbgrader leaves in place of a written answer.
_DOCUMENTS = (".pdf", ".doc", ".docx")
_LISTED = 5


def fill(delivery: Delivery, found: Findings, config: Config) -> dict[str, Candidate]:
    """Give a student their submissions, notes and flags. Returns the files that were chosen."""
    chosen = {}
    # Nobody can tell what these held, so they may be the real work for any assignment.
    lost = [c for c in found.candidates if not c.assignments and not c.is_checkpoint]
    unnamed = [
        c for c in found.exports if not c.assignments and c.name.lower().endswith(_DOCUMENTS)
    ]
    for key, assignment in config.assignments.items():
        candidates = [c for c in found.candidates if key in c.assignments]
        exports = [c for c in found.exports if key in c.assignments]
        if candidates or exports:
            picker = _Picker(assignment)
            chosen[key] = picker.pick(candidates, exports + lost, exports + unnamed)
            delivery.submissions[key] = picker.submission(chosen[key], key)
    problems = [c.problem or "" for c in lost if not any(c is one for one in chosen.values())]
    delivery.unreadable = bool(problems or (not chosen and found.exports))
    delivery.when = next((c.when for c in lost + found.exports), When())
    delivery.empty = not (chosen or problems)
    if delivery.empty:
        problems = [c.problem or "" for c in found.exports + found.candidates][: _LISTED - 1]
        problems += [f"Found: {_listed(found.others)}."] if found.others else []
        problems = problems or ["The folder is empty."]
    delivery.notes += problems[:_LISTED]
    return chosen


class _Picker:
    """Picks the file for one assignment, and collects what must be said about that."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._answered = cache(self._find_answers)
        self._notes: list[str] = []
        self._flags: list[str] = []
        self._unread: list[str] = []
        self._rivals: list[Candidate] = []

    def pick(
        self, candidates: list[Candidate], suspects: list[Candidate], documents: list[Candidate]
    ) -> Candidate:
        """The best readable notebook, or if that is blank, a checkpoint that holds answers.

        Failing both, a broken file or one of the `suspects` (exports, and files that belong to no
        assignment) may be the real work. That is returned, so that it gets no grade, not a zero.
        """
        readable = [c for c in candidates if c.problem is None]
        broken = [c for c in candidates if c.problem and not c.is_checkpoint]
        if not readable:
            return (broken or candidates or suspects)[0]
        pool = [c for c in readable if not c.is_checkpoint]
        best = self._best(pool or readable)
        alternatives = broken or suspects or any(c.cells != best.cells for c in readable)
        if alternatives and not self._answered(best.cells):
            checkpoint = self._best(readable)
            if self._answered(checkpoint.cells):
                best = checkpoint
            elif broken or suspects:
                return (broken + suspects)[0]
        for candidate in broken[:_LISTED]:
            self._hold(f"{candidate.problem} {best.file} was graded instead, and may be older.")
        self._look_for_written_answers(best, documents)
        if best.is_checkpoint and not broken:
            self._warn(
                f"Graded Jupyter's checkpoint {best.file}, since no other file holds answers. "
                "It may be older than the student's last save."
            )
        self._explain(best, pool)
        return best

    def submission(self, chosen: Candidate, key: str) -> Submission:
        found = self._submission(chosen, key)
        found.notes += self._notes
        found.flags += self._flags
        found.unread_work += self._unread
        found.not_chosen = [self._submission(rival, key) for rival in self._rivals[:_LISTED]]
        return found

    def _submission(self, candidate: Candidate, key: str) -> Submission:
        def same_answers(earlier: tuple[Cell, ...]) -> bool:
            return earlier == cells or self._answers(earlier) == self._answers(cells)

        cells = candidate.cells
        return Submission(
            candidate.file,
            cells,
            candidate.pictured,
            unreadable=candidate.problem,
            notes=list(candidate.notes),
            when=times.from_git(*candidate.in_git, same_answers)
            if candidate.in_git
            else candidate.when,
            address=candidate.address,
            declared=candidate.declared,
            mostly_another=key in candidate.lesser,
        )

    def _answers(self, cells: tuple[Cell, ...]) -> list[str]:
        """The code that grading runs, and the text that a TA may mark."""
        prose = (c for c in cells if c.kind == "markdown" or c.grade_id in self._assignment.written)
        texts = [*graded_code(self._assignment, cells), *(cell.source for cell in prose)]
        return list(filter(None, map(str.strip, texts)))

    def _best(self, pool: list[Candidate]) -> Candidate:
        differ = any(c.cells != pool[0].cells for c in pool)

        def rank(candidate: Candidate) -> list[Any]:
            return list(self._merits(candidate, differ).values())

        return max(reversed(pool), key=rank) if pool[1:] else pool[0]

    def _merits(self, candidate: Candidate, differ: bool = True) -> dict[str, Any]:
        """The first difference decides, and its key is the reason that is given.

        Counting answers is slow, so it is skipped unless the files `differ`.
        """
        file = candidate.file
        return {
            "answers more exercises": len(self._answered(candidate.cells)) if differ else 0,
            "is a notebook, not a script": not is_script_name(candidate.name),
            "leaves fewer written answers blank": -sum(
                cell.source.strip() == _UNWRITTEN for cell in candidate.cells
            ),
            "is not marked late": not candidate.when.late,
            "is not called old, backup or draft": not _CALLED_OLD.search(words(file)),
            "is the later upload": candidate.when.upload or 0,
            "has the course's own file name": candidate.name == self._assignment.notebook,
            "is in a shallower folder": -file.count("/"),
            "comes last by name": (
                [word.zfill(20) for word in words(file.rpartition(".")[0]).split()],
                file,
            ),
        }

    def _reason(self, best: Candidate, rival: Candidate) -> str:
        ours, theirs = self._merits(best), self._merits(rival)
        return next((why for why in ours if ours[why] != theirs[why]), "was given last")

    def _explain(self, best: Candidate, pool: list[Candidate]) -> None:
        """Say which file won. Copies and untouched starters are not worth a word."""
        rivals = [c for c in pool if c.cells != best.cells and self._answered(c.cells)]
        if not rivals:
            return
        answers = self._answered(best.cells)
        tied = [c for c in rivals if len(self._answered(c.cells)) == len(answers)]
        reason = self._reason(best, self._best(rivals))
        others = _listed([c.file for c in rivals])
        note = f"Graded {best.file}, which {reason}. Not graded: {others}."
        self._notes.append(note)
        differs = any(
            code_of(c.cells) != code_of(best.cells) and not is_script_name(c.name) for c in tied
        )
        if differs or any(self._answered(c.cells) - answers for c in rivals):
            self._flags.append(note)
        self._rivals = rivals

    def _look_for_written_answers(self, best: Candidate, others: list[Candidate]) -> None:
        """A marker must not take an answer that we could not find for a blank one."""
        texts = [cell.source.strip() for cell in best.cells if cell.kind == "markdown"]
        if self._assignment.written and is_script_name(best.name) and not texts:
            self._hold(f"{best.file} has no text cells, so no written answers were found in it.")
        elif _UNWRITTEN in texts and others:
            self._hold(f"{others[0].problem} It may hold written answers that {best.file} lacks.")

    def _hold(self, message: str) -> None:
        self._notes.append(message)
        self._unread.append(message)

    def _warn(self, message: str) -> None:
        self._notes.append(message)
        self._flags.append(message)

    def _find_answers(self, cells: tuple[Cell, ...]) -> set[str]:
        return attempted(self._assignment, cells)


def _listed(names: list[str]) -> str:
    more = " and more" if len(names) > _LISTED else ""
    return ", ".join(names[:_LISTED]) + more
