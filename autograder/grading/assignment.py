"""Grade one notebook: slice it, try each exercise, and charge each mistake only once."""

import re
import sys
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from autograder.core.course import Course, Visibility
from autograder.core.submission import Cell
from autograder.core.verdict import OUR_FAULT, ExerciseResult, Status, Verdict
from autograder.grading import counterexample, rules, scoring
from autograder.grading.explanation import as_text, explain
from autograder.grading.reference import LiveReference, Reference, cpu_seconds
from autograder.grading.slips import showing
from autograder.grading.slips.answer import Answer, Fix, Kind, answer_in, without_prose
from autograder.grading.slips.mending import Mend, Mender, judge, mendable
from autograder.grading.slips.running import EditRunner
from autograder.grading.slips.syntax import readable
from autograder.grading.slips.words import tokens
from autograder.grading.snapshot import digest
from autograder.grading.trial import Passes, Trial
from autograder.notebooks.ordered import program_for
from autograder.notebooks.reading import read_cells
from autograder.notebooks.slicing import Program, Step
from autograder.notebooks.slicing.statements import statements_in
from autograder.testing.failure import AnswerRaised
from autograder.testing.suite import Claim, Suites
from autograder.worker.messages import Call, Raised, Reply
from autograder.worker.process import GraderFault, Process
from autograder.worker.session import (
    MISSING_LIBRARY,
    Loading,
    Session,
    WorkerSession,
    missing_library,
)

_CHARGED_ONCE = "A mistake that cost you points in another exercise is not charged again here."
_MOST_READINGS = 12  # Of a cell with a syntax error.
_MOST_REPLIES_KEPT = 4000
_MOST_BYTES_KEPT = 16 << 10  # For each.


class AssignmentGrader:
    """Grades one assignment.

    Only a `LiveReference` can run the solution in place of a wrong prerequisite. A kit's cannot.
    """

    def __init__(
        self,
        course: Course,
        assignment: str,
        suites: Suites,
        reference: Reference,
        spawn: Callable[[], Process],
        visibility: Visibility = "hidden",
    ) -> None:
        self.course = course
        self.assignment = assignment
        self.spec = course.config.assignments[assignment]
        self.suites = suites
        self.reference = reference
        self.spawn = spawn
        self.visibility = visibility
        # Right code passes a prerequisite the same arguments, whoever wrote it.
        self.stand_in_replies: dict[Call, Reply] = {}
        self.known_mends: dict[str, Mend] = {}  # By a digest of all that a search depends on.
        self.passes = Passes()
        self.free_claims: dict[str, set[Claim]] = {}

    @cached_property
    def starter(self) -> tuple[Cell, ...]:
        path = self.course.starter(self.assignment)
        return read_cells(path.read_bytes(), path.name) if path.is_file() else ()

    @cached_property
    def given(self) -> frozenset[str]:
        """The statements that were handed out."""
        code = (cell.source for cell in self.starter if cell.kind == "code")
        return frozenset(statement.source for cell in code for statement in statements_in(cell))

    def mends(self, name: str) -> bool:
        """Whether a wrong answer to this exercise is searched for slips."""
        return mendable(self.course, self.assignment, name, self.reference)

    def grade(
        self, cells: Sequence[Cell], only: Collection[str] = (), mend: bool = True
    ) -> Verdict:
        """Without `mend`, no slips are looked for, and only the claims decide a score."""
        if self.spec.in_order:
            return self._grade_in_order(cells, only, mend)
        with ExitStack() as cleanup:
            notebook = _NotebookGrader(self, cells, cleanup)
            for name in self.spec.grading_order():
                if name in only or not only:
                    notebook.grade(name)
            for name in filter(self.mends, notebook.results if mend else ()):
                notebook.mend(name)
        return Verdict(
            exercises={
                n: notebook.results[n] for n in self.spec.exercises if n in notebook.results
            },
            notes=list(notebook.program.notes),
            flags=list(dict.fromkeys(notebook.flags)),
            outdated=notebook.outdated,
        )

    def _grade_in_order(self, cells: Sequence[Cell], only: Collection[str], mend: bool) -> Verdict:
        """One worker runs the notebook, and pauses at each check cell. Edits run in others."""
        verdict = Verdict(exercises={})
        with ExitStack() as at_the_end:
            running = None
            for name in (name for name in self.spec.exercises if name in only or not only):
                with ExitStack() as cleanup:
                    notebook = _NotebookGrader(self, cells, cleanup, name)
                    if running is None:
                        limits = self.course.config.limits
                        running = WorkerSession(self.spawn, notebook._loading, limits)
                        at_the_end.callback(running.close)
                    running.go_on_to(notebook._loading)
                    notebook._sessions[_Changes()] = running
                    notebook.grade(name)
                    notebook._sessions.clear()
                    if mend and self.mends(name):
                        notebook.mend(name)
                verdict.exercises |= notebook.results
                verdict.outdated |= notebook.outdated
                verdict.flags += (flag for flag in notebook.flags if flag not in verdict.flags)
        return verdict


class _Changes(NamedTuple):
    """What is changed in the notebook as it was handed in, in the student's favour."""

    replaced: frozenset[str] = frozenset()  # Prerequisites that the solution stands in for.
    left_out: frozenset[Step] = frozenset()


class _NotebookGrader:
    """Grades one notebook, and holds its workers until that is done."""

    def __init__(
        self, grader: AssignmentGrader, cells: Sequence[Cell], cleanup: ExitStack, up_to: str = ""
    ) -> None:
        """A notebook that runs in order has one of these for each exercise, which is `up_to`."""
        self._grader = grader
        self._cleanup = cleanup
        self._cells = cells
        self.program = program_for(grader.course, grader.assignment, cells, grader.starter, up_to)
        self.results: dict[str, ExerciseResult] = {}
        self.flags: list[str] = []
        self.outdated: dict[str, str] = {}
        self._loading = Loading(self.program)
        self._sessions: dict[_Changes, Session] = {}
        self._trials: dict[str, tuple[Trial, _Changes]] = {}
        self._public: dict[str, Trial] = {}
        self._mends: dict[str, Mend] = {}
        self._stood_in: set[str] = set()
        self._left_out: dict[str, frozenset[Step]] = {}

    def grade(self, name: str) -> None:
        try:
            result = self._result(name)
            trial = self._trials[name][0] if name in self._trials else None
            rule = rules.enforce(result, name, self._grader.spec, trial, self.program)
            lost = result.status is not Status.PASSED
            if flag := rule or (lost and self.program.doubt(name, self._loading.errors)):
                self.flags.append(flag)
        except GraderFault as fault:
            result = self._without_trial(name, Status.GRADER_ERROR, OUR_FAULT)
            self.flags.append(f"{name}: the grader failed. {fault}")
        result.feedback = as_text(result)
        self.results[name] = result

    def mend(self, name: str) -> None:
        """Look for the answer's slips, mark their lines, and score it again."""
        if self.results[name].status not in (Status.FAILED, Status.TIMED_OUT, Status.CRASHED):
            return
        result = self.results[name].model_copy()
        trial = self._trials[name][0] if name in self._trials else None
        try:
            self._mend(name, result, trial)
            if rule := rules.enforce(result, name, self._grader.spec, trial, self.program):
                self.flags.append(rule)
        except Exception as fault:  # Whatever our fault is, the claims' score stands.
            self.flags.append(f"{name}: the search for slips failed. {fault!r}")
        else:
            result.feedback = as_text(result)
            self.results[name] = result

    def _without_trial(self, name: str, status: Status, summary: str) -> ExerciseResult:
        points = self._grader.spec.exercises[name].points
        assignment = self._grader.assignment
        return ExerciseResult(
            assignment=assignment, score=0, max_score=points, status=status, summary=summary
        )

    def _result(self, name: str) -> ExerciseResult:
        if name not in self.program.attempted:
            summary = f"Not attempted: we found no answer for {name}. Keep that name in its `def`."
            if any(name in step.statement.binds for step in self.program.steps):
                summary = f"Not attempted: {name} has no code of yours in it yet."
            elif unknown := self._unknown_exercises:
                self.outdated[name] = (
                    f"{name}: the notebook lacks it, and has {' and '.join(unknown)}, which "
                    "grading.yml does not list. Was it renamed after the notebook was handed out?"
                )
            return self._without_trial(name, Status.NOT_ATTEMPTED, summary)
        homes = {
            step.cell
            for step in self.program.steps
            if name in step.statement.binds | step.statement.declares_global
            and not step.statement.is_stub
        }
        if not homes:
            return self._without_trial(name, Status.FAILED, self._syntax_errors(name, homes))

        trial, changes = self._trials[name] = self._best_trial(name)
        grader = self._grader
        result = explain(
            trial,
            grader.assignment,
            grader.spec.exercises[name].points,
            self.program,
            lambda: self._try_public(name, changes),
        )
        remarks = []
        if changes.left_out:
            places = sorted((step.cell, step.statement.line) for step in changes.left_out)
            listed = " and ".join(f"line {line} of cell {cell}" for cell, line in places[:3])
            remarks.append(
                f"Judged without {listed}: such code changes a name or a setting "
                "that this answer relies on."
            )
        if changes.replaced:
            listed = " and ".join(sorted(changes.replaced))
            remarks.append(
                f"Judged with a correct {listed}, so that a mistake costs you only once."
            )
        if trial.failures:
            remarks += [self._syntax_errors(name, homes), self._circumstances(trial)]
        result.summary = " ".join(filter(None, remarks))
        return result

    @cached_property
    def _unknown_exercises(self) -> list[str]:
        """Those that the notebook has a check cell for, and the course does not have."""
        known = {n for a in self._grader.course.config.assignments.values() for n in a.exercises}
        code = "\n".join(cell.source for cell in self._cells if cell.kind == "code")
        return sorted(set(re.findall(r"""\bcheck\(["'](\w{1,80})["']\)""", code)) - known)[:3]

    def _mend(self, name: str, result: ExerciseResult, trial: Trial | None) -> None:
        grader = self._grader
        live = isinstance(grader.reference, LiveReference)
        if not live and self._wrong_prerequisites(name):
            return  # A kit has no right ones to put in, and an edit might only make up for them.
        if self._names_forbidden(name) or not (trial or self.program.broken):
            return
        answer = answer_in(self.program, name, grader.given)
        mend = self._mend_syntax(name, answer)
        if mend is None:
            mend = self._search(name, answer) if trial else Mend(answer)
        self._mends[name] = mend
        if mend.gave_up:
            self.flags.append(
                f"{name}: the search for slips hit a limit, so it may have missed one."
            )
        if mend.paid and not mend.fixes:
            passed = {"status": Status.PASSED, "message": ""}
            checks = [c.model_copy(update=passed | {"score": c.max_score}) for c in result.checks]
            blank = self._without_trial(name, Status.PASSED, _CHARGED_ONCE)
            vars(result).update(vars(blank), score=result.max_score, checks=checks)
            return
        showing.mark(result, trial, mend, {k: c.source for k, c in enumerate(self._cells, 1)})
        result.summary = f"{result.summary} {_CHARGED_ONCE * mend.paid}".strip()
        if not (isinstance(grader.reference, LiveReference) and grader.visibility == "hidden"):
            return
        if name in self._public and (call := counterexample.find(self._public[name])):
            public = self._public[name]
            result.example = counterexample.describe(public, call, mend.first_wrong, result.example)
        if trial and name not in grader.free_claims:
            grader.free_claims[name] = scoring.free_claims(grader.suites, trial, grader.assignment)
        assert grader.course.config.slips
        result.edits = showing.for_staff(mend) if mend.fixes else []
        free, cost = grader.free_claims.get(name, ()), grader.course.config.slips.cost
        scoring.score(result, trial, mend, free, cost, grader.reference, name)

    def _example(self, name: str, unused: Session) -> Call | None:
        trial, changes = self._trials[name]
        if trial.stopped or self._grader.visibility == "public":
            return None
        if all(call.probe for finding in trial.failures for call in finding.calls):
            return None  # A probe's arguments are not the function's.
        return counterexample.find(self._try_public(name, changes, unused))

    def _names_forbidden(self, name: str) -> bool:
        """An answer may raise before it reaches a forbidden library, and an edit must not help."""
        spec = self._grader.spec
        words = {n.rpartition(".")[2] for n in (*spec.forbid, *spec.exercises[name].forbid)}
        sources = (s.source for _, s in self.program.statements_for(name)) if words else ()
        return any(words & set(re.findall(r"\w+", without_prose(s + "\n"))) for s in sources)

    def _mender(self, name: str) -> tuple[Mender, list[str]]:
        """A mender whose search runs beside only what the answer needs, and the text of that."""
        grader, (trial, changes) = self._grader, self._trials[name]
        live = isinstance(grader.reference, LiveReference)
        wrong = self._wrong_prerequisites(name) if live else frozenset()
        program = self.program.without(changes.left_out)
        roots = (name, "np", *grader.spec.prerequisites(name))  # An edit may use any of these.
        needed = {placed for root in roots for placed in program.statements_for(root)}
        if not program.in_order:
            program = program.without({s for s in program.steps if s[:2] not in needed})
        changes = changes._replace(replaced=wrong)
        if changes not in self._sessions:
            self._sessions[changes] = self._open(changes)
        code = Answer.joining((0, 0, step.statement.source) for step in program.steps).text
        donors = (
            grader.reference.donors(name) if isinstance(grader.reference, LiveReference) else ()
        )
        words = set(tokens(code))  # A name that the student uses is theirs to import.
        imports = {f"{line}\n" for d in donors for n, line in d.imports.items() if n not in words}
        session = self._open(_Changes(wrong), program)
        runner = EditRunner(session, 3 * trial.cpu_seconds, "".join(sorted(imports)))
        preloads = bool(grader.spec.preload)
        mender = Mender(
            grader.course, grader.suites, trial, runner, self._sessions[changes], preloads
        )
        return mender, [code, *sorted(wrong)]

    def _search(self, name: str, answer: Answer) -> Mend:
        """Charges once: what is mended already, in a helper or a prerequisite, is put in first."""
        grader, (mender, code) = self._grader, self._mender(name)
        example = self._example(name, mender.runner.session)
        earlier = (fix for mend in self._mends.values() for fix in mend.fixes)
        shared = [fix for fix in earlier if fix.patch and fix.patch.keys() <= answer.rows.keys()]
        own = [m for p, m in self._mends.items() if p in grader.spec.prerequisites(name)]
        prelude = "".join(m.answer.fixed(m.fixes).text for m in own if m.fixes or m.paid)
        paid = False
        if shared or prelude:
            mended = answer.fixed(shared)
            runner = replace(mender.runner, prelude=mender.runner.prelude + prelude)
            if replace(mender, runner=runner).confirms(mended.text):
                return Mend(mended, paid=True)
            helped = judge(grader.suites, mender.trial, runner, mended.text, False)
            if paid := helped.share > mender.trial.share or bool(shared):
                answer, mender = mended, replace(mender, runner=runner, trial=helped)
        replies = mender.trial.replies.values()
        results = (r.raised.text if r.raised else r.result for r in replies)
        key = digest([name, *code, prelude, *answer.rows.values(), *results, repr(example)])
        with closing(mender.runner.session):
            # A classmate's equal answer spares the search, but its mend must hold here too.
            mend = grader.known_mends[key].moved_to(answer) if key in grader.known_mends else None
            if mend is None or (mend.fixes and not mender.confirms(answer.fixed(mend.fixes).text)):
                mender.explained = name in self.results and bool(self.results[name].mistake)
                mend = mender.mend(answer, example)
        if len(grader.known_mends) >= _MOST_REPLIES_KEPT:
            grader.known_mends.clear()
        if not mender.refused:  # Otherwise the rest of this notebook had a part in the outcome.
            grader.known_mends[key] = mend._replace(answer=replace(answer))  # Without its tree.
        return mend._replace(paid=paid)

    def _mend_syntax(self, name: str, answer: Answer) -> Mend | None:
        """Grade versions of the notebook that Python can read.

        Returns None if a syntax error is not the fault.
        """
        homes = {cell for cell, _ in answer.places}
        needed = {name, *tokens(answer.text)}
        broken = (cell for cell, s in self.program.broken if cell in homes or s.binds & needed)
        if not (number := next(broken, None)):
            return None
        cell, grader = self._cells[number - 1], self._grader
        tried: list[tuple[_NotebookGrader, Mend]] = []
        for source, lines in islice(readable(cell.source), _MOST_READINGS):
            cells = [
                *self._cells[: number - 1],
                cell._replace(source=source),
                *self._cells[number:],
            ]
            other = _NotebookGrader(grader, cells, self._cleanup, name)
            other.results, other._mends = dict(self.results), self._mends
            after = answer_in(other.program, name, grader.given)
            if after.text.split() == answer.text.split():
                return None
            other._result(name)
            for session in other._sessions.values():
                session.close()
            if name in other._trials and not other._names_forbidden(name):
                places = tuple((number, line) for line in lines)
                patch = {place: after.rows[place] for place in places if place in after.rows}
                charged = {p for m in self._mends.values() for f in m.fixes for p in f.marked}
                mend = Mend(after, [Fix(Kind.SYNTAX, "syntax", places, patch)])
                mend = Mend(after, paid=True) if charged.issuperset(places) else mend
                if other._trials[name][0].failures:
                    tried.append((other, mend))
                elif other._mender(name)[0].confirms(after.text):
                    return mend
        if not tried:
            return Mend(answer)
        other, mend = max(tried, key=lambda pair: pair[0]._trials[name][0].share)
        rest = other._search(name, mend.answer)._replace(first_wrong="")
        return rest._replace(fixes=[*mend.fixes, *rest.fixes]) if rest.fixes or rest.paid else rest

    def _wrong_prerequisites(self, name: str) -> frozenset[str]:
        return frozenset(
            prerequisite
            for prerequisite in self._grader.spec.prerequisites(name)
            if prerequisite in self._mends
            or prerequisite in self.results
            and self.results[prerequisite].status not in (Status.PASSED, Status.NOT_ATTEMPTED)
        )

    def _best_trial(self, name: str) -> tuple[Trial, _Changes]:
        """The better of the answer in the whole notebook, and without what may disturb it."""
        trial, replaced = self._with_prerequisites(name, frozenset())
        if not trial.failures:
            return trial, _Changes(replaced)
        inherited = (self._left_out.get(p, ()) for p in self._grader.spec.prerequisites(name))
        if left_out := self.program.disturbing(name).union(*inherited):
            quiet, replaced_there = self._with_prerequisites(name, left_out)
            if quiet.share > trial.share:
                self._left_out[name] = left_out
                return quiet, _Changes(replaced_there, left_out)
        return trial, _Changes(replaced)

    def _with_prerequisites(
        self, name: str, left_out: frozenset[Step]
    ) -> tuple[Trial, frozenset[str]]:
        """The better of the answer as it stands, and with its wrong prerequisites put right."""
        live = isinstance(self._grader.reference, LiveReference)
        wrong = self._wrong_prerequisites(name) if live else frozenset()
        self._stood_in.clear()
        helped = self._try(name, _Changes(wrong, left_out))
        if wrong and helped.failures:
            # The student's prerequisite may be wrong in a way that this answer makes up for.
            alone = self._try(name, _Changes(left_out=left_out))
            if alone.share > helped.share:
                return alone, frozenset()
        return helped, frozenset(self._stood_in)

    def _try(self, name: str, changes: _Changes) -> Trial:
        if changes not in self._sessions:
            self._sessions[changes] = self._open(changes)
        trial = self._trial(name, self._grader.visibility, self._sessions[changes])
        trial.run(self._grader.suites)
        if trial.stopped:
            trial.session.close()  # Whatever state it is in, the next exercise starts afresh.
        return trial

    def _try_public(self, name: str, changes: _Changes, unused: Session | None = None) -> Trial:
        """In a worker that has run nothing yet, so that what it prints or returns may be shown."""
        if name not in self._public:
            session = unused or self._open(changes)
            try:
                trial = self._trial(name, "public", session)
                trial.run(self._grader.suites, until_first_failure=True)
            except GraderFault:  # It only adds words, so it must not undo a sound grade.
                trial = Trial(name, (), session, self._grader.reference, 0)
            if not unused:
                session.close()
            self._public[name] = trial
        return self._public[name]

    def _trial(self, name: str, visibility: Visibility, session: Session) -> Trial:
        grader = self._grader
        claims = grader.suites.claims(visibility, grader.assignment, name)
        seconds = cpu_seconds(grader.course, grader.assignment, name)
        return Trial(name, claims, session, grader.reference, seconds, grader.passes)

    def _open(self, changes: _Changes, program: Program | None = None) -> Session:
        loading = self._loading
        if changes.left_out or program:
            loading = Loading(program or self.program.without(changes.left_out))
            loading.fatal = self._loading.fatal
        limits = self._grader.course.config.limits
        session = WorkerSession(
            self._grader.spawn, loading, limits, changes.replaced, self._stand_in
        )
        return self._cleanup.enter_context(closing(session))

    @cached_property
    def _solution(self) -> Session:
        """A worker of its own, since it runs on arguments that the student chose."""
        grader = self._grader
        assert isinstance(grader.reference, LiveReference)
        loading = Loading(grader.reference.program)
        session = WorkerSession(grader.spawn, loading, grader.course.config.limits)
        return self._cleanup.enter_context(closing(session))

    def _stand_in(self, call: Call) -> Reply:
        self._stood_in.add(call.function)
        grader = self._grader
        known = grader.stand_in_replies
        if call in known:
            return known[call]
        seconds = cpu_seconds(grader.course, grader.assignment, call.function)
        reply = self._solution.call(call, seconds)
        if reply.raised and not self._is_deliberate(reply.raised):
            text = f"{reply.raised.kind}: a correct {call.function} cannot take these arguments"
            return Reply(raised=replace(reply.raised, text=text))
        if not reply.raised and len(call.arguments) + len(reply.result) <= _MOST_BYTES_KEPT:
            if len(known) >= _MOST_REPLIES_KEPT:
                known.clear()
            known[call] = Reply(reply.result)
        return reply

    def _is_deliberate(self, raised: Raised) -> bool:
        """Whether the solution raised it in its own words, which a claim may ask for."""
        assert isinstance(self._grader.reference, LiveReference)
        return any(
            number == raised.line and re.search(r"\b(raise|assert)\b", line)
            for step in self._grader.reference.program.steps
            if step.cell == raised.cell
            for number, line in enumerate(step.statement.source.split("\n"), step.statement.line)
        )

    def _syntax_errors(self, name: str, homes: set[int]) -> str:
        for cell, statement in self.program.broken:
            if cell in homes or name in statement.binds:
                error = str(statement.syntax_error)
                if "f-string" in error and sys.version_info < (3, 12):
                    self.flags.append(f"{name}: cell {cell} may be valid in a newer Python.")
                stop = "" if error.endswith("?") else "."
                return f"Python cannot read line {statement.line} of cell {cell}. {error}{stop}"
        return ""

    def _circumstances(self, trial: Trial) -> str:
        """Explain a failure whose cause lies outside the answer, and flag it if it may be ours."""
        name = trial.exercise
        if trial.stopped and trial.stopped.idle:
            self.flags.append(f"{name}: timed out twice while using no CPU.")
        failure = trial.failures[0].failure
        for step, error in self._loading.errors.items():
            if (step.cell, step.statement) in self.program.question:
                return f"Line {step.statement.line} of cell {step.cell} failed. {error}"
        if not isinstance(failure, AnswerRaised):
            return ""
        raised = failure.raised
        blank = self._grader.spec.prerequisites(name) - self.program.attempted
        if blank and raised.kind in ("NotImplementedError", "NameError"):
            return f"This builds on {' and '.join(sorted(blank))}, which you have not written."
        needed, errors = self.program.statements_for(name), self._loading.errors
        failed = (error for step, error in errors.items() if step[:2] in needed)
        library = missing_library(raised, "\n".join(s.source for _, s in needed))
        if raised.kind == "NameError":
            library = next((error for error in failed if error.startswith(MISSING_LIBRARY)), "")
        if library or raised.kind in ("ModuleNotFoundError", "ImportError"):
            self.flags.append(
                f"{name}: imports something that this machine does not have. {library}".strip()
            )
            return library
        if raised.kind == "NameError" and raised.name in self.program.defined:
            return self._why_undefined(name, raised.name)
        if raised.cell < 0 and any(call.probe for call in trial.failures[0].calls):
            self.flags.append(f"{name}: the suite's probe could not work with this answer.")
        return ""

    def _why_undefined(self, exercise: str, name: str) -> str:
        if syntax_error := self._syntax_errors(name, set()):
            return syntax_error
        self.flags.append(f"{exercise}: needs a name whose statement failed or was skipped.")
        for step, error in self._loading.errors.items():
            if name in step.statement.binds:
                place = f"line {step.statement.line} of cell {step.cell}"
                return f"Your answer needs {place}, which failed. {error}"
        return ""
