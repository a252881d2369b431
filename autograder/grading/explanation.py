"""Turn a trial into the claims' score and feedback.

What the student's code printed or put in an error on a hidden case is never quoted, since it could
reveal the inputs.
"""

import re
from collections.abc import Callable

from autograder.core.verdict import CheckResult, ExerciseResult, Status
from autograder.grading import diagnosis
from autograder.grading.trial import Finding, Trial
from autograder.notebooks.slicing import Program
from autograder.testing.failure import AnswerRaised, Failure, WrongValues
from autograder.worker.messages import Raised
from autograder.worker.runner import MAX_TEXT
from autograder.worker.session import exception_name

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# The first pattern that is found in "source line\nType: message" gives the hint. The source line is
# empty if none of the student's lines was running.
_ABOUT_ERRORS = {
    "^NotImplementedError": "A `raise NotImplementedError()` line is still reached. Delete it, "
    "or finish the function that it is in.",
    "^UnboundLocalError": "A variable is read before the function has given it a value.",
    "^NameError": "A name is used that your notebook does not define. Check its spelling, whether "
    "it needs its module's name in front, and that the line which sets it is still there.",
    "^(ModuleNotFound|Import)Error": "That import does not exist on the grading machine.",
    "truth value of an array": "`if`, `and` and `or` take one number, not an array. "
    "Use operations that work on every entry at once.",
    "matmul|not aligned": "The shapes in a matrix product do not fit: the left side's columns must "
    "match the right side's rows. Check the order of the factors, and `@` against `*`.",
    "broadcast input array": "A value is stored in a slice of another shape. Print both shapes. "
    "Is a size fixed that should come from the arguments, or is (n, 1) stored in (n,)?",
    "broadcast": "Two arrays' shapes do not fit. Print each `.shape` on that line. `*` multiplies "
    "entry by entry, `@` is the matrix product, and (n,) is not (n, 1).",
    "concatenation axis|same number of dimensions|same shape": "The arrays being joined do not "
    "fit. Check the axis, and that none of them has lost an axis through indexing.",
    "cannot reshape": "The new shape does not hold the same number of values. Is a size fixed "
    "that should come from the arguments?",
    "too many indices|tuple index out of range": "The array has fewer axes than that line assumes.",
    "Cannot interpret '\\d+' as a data type": "A shape is one argument, a tuple in brackets of its "
    "own. Your second size is being read as the dtype.",
    r"\A.*(concatenate|stack)\(\w[^(,]*, *[a-z]\w*\b(?! *=).*\nTypeError": "The arrays to join "
    "are one argument, a list or a tuple. Your second array is being read as another option.",
    "interpreted as an integer|indices must be|only integers, slices": "That line needs a whole "
    "number, and gets something else. `/` and `1e2` give floats; `//` and `int` do not.",
    "out of bounds for array of dimension": "That array has no such axis. Print its `.shape`.",
    "inhomogeneous shape": "The rows that should make one array differ in length.",
    "^IndexError": "An index runs past the end. Print it, and the length of what it indexes.",
    "^KeyError": "A dict is asked for a key that it does not have. Check spelling and capitals.",
    "values to unpack": "The number of names left of `=` is not the number of values on its right.",
    "converted to Python scalars": "That function takes one number. Use NumPy's version on arrays.",
    "Cannot cast ufunc": "Floats are being written into an array of integers.",
    "math range error|^OverflowError": "A number overflowed. NumPy gives inf where `math` raises.",
    "^ZeroDivisionError": "Something is divided by zero. Which input makes that count zero?",
    r"\A\n.*(positional|keyword) argument": "Your function cannot be called as the handout calls "
    "it. Keep the `def` line, with its defaults, as it was handed out.",
    "keyword argument|not recognized": "That call is given an option that it does not have. Is the "
    "name misspelt or from an older version, or does it belong inside other brackets?",
    "positional argument": "That call is given too many or too few arguments.",
    "'NoneType'": "Something on that line is None. Where does it get its value?",
    "'list' object has no attribute|for .*: 'list' and": "That line treats a list as an array. "
    "Make it one with `np.array` first.",
    "Tensor'? object has no attribute": "A tensor lacks most of a NumPy array's methods. Use your "
    "framework's function of the same purpose.",
    "object is not callable": "Brackets follow something that is not a function. Is a `*` "
    "missing, or has a function's name been reused for a value?",
    "turned off while grading": "Take `input()` out of your function: nobody is there to type.",
    "File too large": "Your code hit the size limit for a file.",
    "^(Permission|FileNotFound)Error": "While it is graded, your code can open only the files "
    "that came with the notebook, by the paths that the handout gives.",
}


def printable(text: str) -> str:
    """Control characters could redraw a terminal, or reorder the text around them."""
    return _UNPRINTABLE.sub("\ufffd", text)


def _where(raised: Raised, program: Program | None) -> str:
    if program and raised.cell > 0 and program.source_line(raised.cell, raised.line) is not None:
        return f" at line {raised.line} of cell {raised.cell}"
    return ""


def _message(finding: Finding, program: Program | None) -> str:
    failure = finding.failure
    if isinstance(failure, AnswerRaised):
        return (
            f"Your code raised {exception_name(failure.raised)}{_where(failure.raised, program)}."
        )
    if isinstance(failure, WrongValues) and failure.name.isidentifier():
        return re.sub(rf"^{failure.name}\b", r"`\g<0>`", failure.message)  # A gate is called `it`.
    return failure.message if failure else ""


def _words(trial: Trial, program: Program | None) -> str:
    """What happened in a trial of public cases, with the student's own error and prints."""
    if not trial.failures:
        return ""
    finding = trial.failures[0]
    assert finding.failure and finding.claim.public
    lines = [finding.failure.detail[:MAX_TEXT]]
    if isinstance(finding.failure, AnswerRaised) and program:
        raised = finding.failure.raised
        lines.insert(0, (program.source_line(raised.cell, raised.line) or "")[:200])
    last = trial.replies.get(finding.calls[-1]) if finding.calls else None
    if last and last.printed.strip():
        lines.append(f"Your code printed:\n{last.printed[:MAX_TEXT].rstrip()}")
    text = "\n".join(filter(None, lines))
    return printable(text)


def _never_set(raised: Raised, program: Program | None) -> bool:
    """Whether this is a NameError for a name that the notebook sets, on a line that did not run."""
    return program is not None and raised.kind == "NameError" and raised.name in program.defined


def _about_error(raised: Raised, program: Program | None, line: str | None) -> str:
    if _never_set(raised, program):
        return ""  # It is spelt well. The summary says why the line that sets it did not run.
    if program:
        line = program.source_line(raised.cell, raised.line)
    text = f"{(line or '')[:200]}\n{raised.text[:MAX_TEXT]}"
    return next((hint for key, hint in _ABOUT_ERRORS.items() if re.search(key, text, re.M)), "")


def _cause(trial: Trial, program: Program | None, line: str | None) -> tuple[str | None, str]:
    """The known mistake, if it is one, and the hint."""
    first = trial.failures[0]
    failure = first.failure
    assert failure
    if trial.stopped and first is trial.findings[-1]:
        return None, ""
    hints = trial.reference.hints(trial.exercise)
    if failure.mistake:
        return failure.mistake, failure.hint or hints.get(failure.mistake, "")
    if mistake := diagnosis.known_mistake(trial):
        return mistake, hints[mistake]
    trial.wrong_inputs = diagnosis.wrong_inputs(trial)
    clues = [first.claim.hint, failure.hint, trial.wrong_inputs]
    if isinstance(failure, AnswerRaised):
        clues.append(_about_error(failure.raised, program, line))
    return None, " ".join(filter(None, clues))


def _needs_words(failure: Failure, mistake: str | None) -> bool:
    if isinstance(failure, AnswerRaised):
        return True
    return bool(failure.detail) and not mistake and not isinstance(failure, WrongValues)


def explain(
    trial: Trial,
    assignment: str,
    points: float,
    program: Program | None = None,
    try_public: Callable[[], Trial] | None = None,
    raising_line: str | None = None,
) -> ExerciseResult:
    """The result by the claims alone. `scoring.score` may change it later.

    `try_public` runs the public claims in a fresh worker, which has seen no hidden input.
    In a kernel there is no `program`, and `raising_line` is the source of the first error's line.
    """
    per_weight = points / sum(claim.weight for claim in trial.claims)
    checks = []
    for index, claim in enumerate(trial.claims):
        finding = trial.findings[index] if index < len(trial.findings) else None
        status = Status.FAILED if finding and finding.failure else Status.PASSED
        if trial.stopped and index >= len(trial.findings) - 1:
            status = trial.stopped.status
        worth = round(claim.weight * per_weight, 2)
        part = finding.failure.share if finding and finding.failure else 0
        checks.append(
            CheckResult(
                title=claim.title,
                status=status,
                score=worth if status is Status.PASSED else round(worth * part, 2),
                max_score=worth,
                message=_message(finding, program) if finding else "Not run.",
            )
        )
    result = ExerciseResult(
        assignment=assignment, score=points, max_score=points, status=trial.status, checks=checks
    )
    if not trial.failures:
        return result
    if trial.share < 1:  # Otherwise only claims without weight failed.
        result.score = max(0, min(round(points * trial.share, 2), round(points - 0.01, 2)))
    result.mistake, result.hint = _cause(trial, program, raising_line)
    named = (finding.failure for finding in trial.failures)
    result.mistakes = {f.mistake: f.hint for f in named if f and f.mistake}
    result.signature = diagnosis.signature(trial)
    first = trial.failures[0]
    if first.claim.public:
        result.example = _words(trial, program)
    elif try_public and first.failure and _needs_words(first.failure, result.mistake):
        public = try_public()
        if public.failures and _fault(public.failures[0]) == _fault(first):
            result.example = _words(public, program)
    if isinstance(first.failure, AnswerRaised) and _never_set(first.failure.raised, program):
        result.example = ""  # It would quote a line that is not at fault.
    return result


def _fault(finding: Finding) -> tuple[str, int, int] | None:
    """An example must show the error that is reported, and not another."""
    if isinstance(finding.failure, AnswerRaised):
        raised = finding.failure.raised
        return raised.kind, raised.cell, raised.line
    return None


def as_text(result: ExerciseResult) -> str:
    """All that a student is told about one exercise."""
    lines = [result.summary]
    said = set()
    for slip in result.slips:
        lines += (f"Line {at.line} of cell {at.cell}:  {at.text.strip()}" for at in slip.lines)
        lines.append(f"  {slip.note}")
    lines.append(result.cost_in_words)
    for check in result.checks_to_show:
        if check.status is not Status.PASSED:
            lines.append(f"FAILED  {check.title}")
            if check.message not in said:
                lines.append(f"  {check.message}")
            said.add(check.message)
    if result.hint and not any(result.hint in message for message in said):
        lines.append(f"Hint: {result.hint}")
    if result.example:
        lines.append(f"On a public example:\n{result.example}")
    return "\n".join(filter(None, lines)) or "Every check passed."
