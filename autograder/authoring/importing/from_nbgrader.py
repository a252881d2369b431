"""Read an nbgrader source notebook, of any version of its metadata."""

import math
import re

from nbformat import NotebookNode

from autograder.authoring.importing.source import (
    Part,
    Source,
    Test,
    indent_of,
    part_of,
    refuse,
    region,
)
from autograder.core.errors import UserError
from autograder.notebooks import markers

_HIDDEN, _SCHEME, _SOLUTION = "HIDDEN TESTS", "MARK SCHEME", "SOLUTION"
_LIKE_HIDDEN = re.compile(r"(?im)^([ \t]*)#+ *(begin|end)[ _-]*hidden(?:[ _-]*tests?)?[ #]*$")
_REPEATED_END = re.compile(r"(END SOLUTION)(?:\W*END SOLUTION)+")  # nbgrader lets it pass.
_STUB = re.compile(r"# YOUR CODE HERE\s+raise NotImplementedError")


def recognises(cells: list[NotebookNode]) -> bool:
    return any(_flag(cell, "grade") or _flag(cell, "task") for cell in cells)


def _flag(cell: NotebookNode, name: str) -> object:
    flags = cell.metadata.get("nbgrader")
    return flags.get(name) if isinstance(flags, dict) else None


def read(cells: list[NotebookNode]) -> Source:
    answers = [cell.source for cell in cells if _flag(cell, "solution")]
    if any(map(_STUB.search, answers)) and not any(map(markers.words, answers)):
        raise UserError(
            "This is the students' copy: it has stubs where the solutions should be. "
            "Import the notebook in nbgrader's source folder."
        )
    source = Source()
    for number, cell in enumerate(cells, 1):
        part = part_of(number, cell)
        part.text = _LIKE_HIDDEN.sub(lambda m: f"{m[1]}### {m[2].upper()} {_HIDDEN}", part.text)
        part.name = str(_flag(cell, "grade_id") or f"cell_{number}")
        is_answer = _flag(cell, "solution") or markers.words(cell.source)
        is_graded = _flag(cell, "grade") or _flag(cell, "task")
        part.points = _points(number, cell) if is_graded else 0
        if _flag(cell, "task") or (is_graded and not is_answer and part.kind != "code"):
            source.items += _task(part, source)
        elif is_answer:
            source.items += _answer(part, bool(is_graded), source)
        elif part.kind == "code" and (is_graded or f"BEGIN {_HIDDEN}" in part.text):
            source.items.append(_test(part, source))
        else:
            for words in (_SCHEME, _HIDDEN):
                part.text, removed = _split(part, words)
                if removed:
                    source.notes.append((number, f"Left out its {words.lower()}."))
            part.role = "locked" if _flag(cell, "locked") else "given"
            source.items.append(part)
    return source


def _points(number: int, cell: NotebookNode) -> float:
    try:
        points = float(str(_flag(cell, "points") or 0))
    except ValueError:
        points = -1
    if not 0 <= points < math.inf:
        raise refuse(number, f"has {_flag(cell, 'points')!r} for its points.")
    return points


def _split(part: Part, words: str) -> tuple[str, str]:
    """The text outside, and inside, the regions from BEGIN `words` to END `words`."""
    outside: list[str] = []
    inside: list[str] = []
    is_inside = False
    for line in part.text.split("\n"):
        begins, ends = f"BEGIN {words}" in line, f"END {words}" in line
        if (begins and is_inside) or (ends and not is_inside):
            raise refuse(part.cell, f"has an unpaired `{line.strip()}`.")
        if begins or ends:
            is_inside = begins
        else:
            (inside if is_inside else outside).append(line)
    if is_inside:
        raise refuse(part.cell, f"has `BEGIN {words}` without `END {words}`.")
    return "\n".join(outside), "\n".join(inside)


def _test(part: Part, source: Source) -> Test:
    part.text = _split(part, _SCHEME)[0]
    if part.text.rfind(f"BEGIN {_HIDDEN}") > part.text.rfind(f"END {_HIDDEN}"):
        part.text += f"\n### END {_HIDDEN}"
        source.notes.append((part.cell, "It has no END HIDDEN TESTS, so its end is hidden."))
    visible = re.sub(r"(?m)^.*HASHED AUTOTEST.*\n?", "", _split(part, _HIDDEN)[0])
    code = re.sub(rf"(?m)^.*(BEGIN|END) {_HIDDEN}.*\n?", "", part.text)
    return Test(part.cell, code, visible, part.points, part.name, may_score=True)


def _task(part: Part, source: Source) -> list[Part]:
    """A task is a question with no place for its answer, so it gets one."""
    part.text, scheme = _split(part, _SCHEME)
    part.text, solution = _split(part, _SOLUTION)
    if not part.points:
        source.notes.append((part.cell, "A task without points: it is kept, and is not marked."))
        return [part]
    model = "\n".join(filter(None, (solution, scheme))) or "The source has no model answer."
    prompt = ["YOUR ANSWER HERE. Add any code in cells of your own, just below."]
    text = "\n".join(region(model.split("\n"), prompt))
    return [part, Part(part.cell, "markdown", text, "written", part.name, part.points)]


def _answer(part: Part, is_graded: bool, source: Source) -> list[Part | Test]:
    part.text = _REPEATED_END.sub(r"\1", part.text)
    _split(part, _SOLUTION)  # The markers must be paired.
    part.text, scheme = _split(part, _SCHEME)
    part.text, hidden = _split(part, _HIDDEN)
    lines = part.text.split("\n")
    if markers.words(part.text):
        lines = [
            indent_of(line) + {"BEGIN": markers.BEGIN, "END": markers.END}[found[0]]
            if (found := markers.words(line))
            else line
            for line in lines
        ]
    else:
        if part.kind == "code" and part.text.strip():
            note = "It has no solution markers, so students get none of it, as in nbgrader."
            source.notes.append((part.cell, note))
        magic = part.kind == "code" and part.text.startswith("%%")
        lines = [*lines[:magic], *region(lines[magic:])]
    # A marker reads what is in the last region.
    extra = "\n".join(filter(None, (scheme, hidden))).splitlines()
    last = max(index for index, line in enumerate(lines) if line.strip() == markers.END)
    lines[last:last] = [f"# {line}" if part.kind == "code" else line for line in extra]
    if hidden.strip():
        source.notes.append((part.cell, "Hidden tests in an answer cell became comments."))
    if is_graded and not part.points:
        source.notes.append((part.cell, "An answer without points: it is kept, and is not marked."))
    part.text = "\n".join(lines)
    part.role = "written" if part.points else "answer"
    return [part]
