"""Read an Otter Assign master notebook: raw cells as delimiters, or the older fenced blocks."""

import ast
import math
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml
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
from autograder.notebooks import markers

_BOUNDARY = re.compile(
    r"\s*#\s*(?:(BEGIN|END)\s+(QUESTION|SOLUTION|TESTS|PROMPT)|ASSIGNMENT\s+CONFIG)\b.*", re.I
)
_FENCED = re.compile(r"(?ms)^[ \t]*```otter[ \t]*\n(.*?)^[ \t]*```[ \t]*$")
_OLD_BLOCK = re.compile(r"(?ms)^[ \t]*```\s*BEGIN (QUESTION|ASSIGNMENT)[ \t]*\n(.*?)```")
_OLD_TEST = re.compile(r"\s*#+ *(hidden +)?test *#* *(\n|$)", re.I)
_OLD_TEXT_ANSWER = re.compile(r"(?im)^\s*(<strong>|\*\*)solution:?(</strong>|\*\*)")
_TEST_CONFIG = re.compile(
    r"\s*[^\n]*?#\s*BEGIN\s*TEST\s*CONFIG[^\n]*\n(.*?)[^\n]*#\s*END\s*TEST\s*CONFIG[^\n]*",
    re.I | re.S,
)
_IGNORED_CELL = re.compile(r"\s*#+ *ignore *#* *(\n|$)", re.I)
_SOLUTION_LINE = re.compile(r"# ?SOLUTION\b")
_TARGET = re.compile(r"\s*(?:[\w.]+(?:\[[^=]*\])*(?:, *)?)+ *(?::[^=]+)?=(?!=)")
_USES_OTTER = re.compile(
    r"(?m)^(import otter\b|from otter\b|\w+ *= *(otter\.)?Notebook\(|grader\.\w+\(|%load_ext otter"
    r"|[%!]pip .*otter).*\n?"
)
_IGNORED_SETTINGS = ("plugins", "requirements", "environment", "autograder_files")


@dataclass
class _Question:
    cell: int
    settings: dict[str, Any]
    start: int  # In the source's items.
    block: str = ""
    prompt: list[str] = field(default_factory=list)
    answers: list[Part] = field(default_factory=list)
    tests: list[tuple[Test, Any]] = field(default_factory=list)  # Each with its stated points.


def recognises(cells: list[NotebookNode]) -> bool:
    return any(_boundary(cell) == "BEGIN QUESTION" for _, cell in _delimited(cells))


def _boundary(cell: NotebookNode) -> str:
    if cell.cell_type != "raw" or not (found := _BOUNDARY.match(cell.source)):
        return ""
    return f"{found[1]} {found[2]}".upper() if found[1] else "CONFIG"


def _cell(kind: str, text: str, like: NotebookNode | None = None) -> NotebookNode:
    return NotebookNode({**(like or {"metadata": {}}), "cell_type": kind, "source": text})


def _delimited(cells: list[NotebookNode]) -> Iterator[tuple[int, NotebookNode]]:
    """The cells and their numbers, with every way to write a delimiter as a raw cell."""
    seen = None  # In an old question: how many cells have followed it.
    for number, cell in enumerate(cells, 1):
        is_text = cell.cell_type != "code"
        old = _OLD_BLOCK.search(cell.source) if is_text else None
        is_test = not is_text and (_OLD_TEST.match(cell.source) or _TEST_CONFIG.match(cell.source))
        if seen is not None and not old:
            is_text_answer = is_text and _OLD_TEXT_ANSWER.search(cell.source)
            if is_test or is_text_answer or not seen:
                block = "TESTS" if is_test else "PROMPT" if is_text else "SOLUTION"
                block = "SOLUTION" if is_text_answer else block
                for piece in (
                    _cell("raw", f"# BEGIN {block}"),
                    cell,
                    _cell("raw", f"# END {block}"),
                ):
                    yield number, piece
                seen += 1
                continue
        # Text and further code may stand between an old question's answer and its tests.
        if seen is not None and old:
            yield number, _cell("raw", "# END QUESTION")
        if old:
            seen = 0 if old[1] == "QUESTION" else None
            heading = "# BEGIN QUESTION" if old[1] == "QUESTION" else "# ASSIGNMENT CONFIG"
            yield number, _cell("raw", f"{heading}\n{textwrap.dedent(old[2])}")
            rest = re.sub(r"<!--\s*-->", "", cell.source.replace(old[0], "")).strip()
            if rest:
                yield number, _cell("markdown", rest, cell)
        elif cell.cell_type == "markdown" and _FENCED.search(cell.source):
            for index, text in enumerate(_FENCED.split(cell.source)):
                if text.strip():
                    yield number, _cell("raw" if index % 2 else "markdown", text.strip(), cell)
        else:
            yield number, cell
    if seen is not None:
        yield len(cells), _cell("raw", "# END QUESTION")


def read(cells: list[NotebookNode]) -> Source:
    source, question = Source(), None
    student_seed: dict[str, Any] = {}
    for number, cell in _delimited(cells):
        boundary = _boundary(cell)
        if boundary == "CONFIG":
            student_seed = _configure(source, number, _settings(number, cell.source))
        elif boundary == "BEGIN QUESTION":
            if question:
                raise refuse(number, f"begins a question inside that of cell {question.cell}.")
            question = _Question(number, _settings(number, cell.source), len(source.items))
        elif boundary:
            word, block = boundary.split()
            expected = "" if word == "BEGIN" or block == "QUESTION" else block
            if question is None or question.block != expected:
                raise refuse(number, f"has `# {boundary}` out of place.")
            question.block = block if word == "BEGIN" else ""
            if block == "QUESTION":
                _finish(question, source)
                question = None
        elif _IGNORED_CELL.match(cell.source) or "otter_ignore" in cell.metadata.get("tags", ()):
            source.notes.append((number, "Left out, as Otter would."))
        elif question and question.block == "TESTS":
            if cell.cell_type == "code" and cell.source.strip():
                question.tests.append(_test(number, cell))
                source.items.append(question.tests[-1][0])
            elif cell.source.strip():
                source.notes.append((number, "Left out: it is text among the tests."))
        elif question and question.block == "PROMPT" and cell.cell_type != "code":
            question.prompt += cell.source.split("\n")
        else:
            part = _part(number, cell, source, student_seed)
            is_solution = question and question.block == "SOLUTION"
            if is_solution and part.kind != "code":
                part.role, part.kind = "answer", "markdown"
            if question and (is_solution or question.block == "PROMPT"):
                question.answers.append(part)
            if part.text.strip() or not cell.source.strip():
                source.items.append(part)
    if question:
        raise refuse(question.cell, "begins a question that has no `# END QUESTION`.")
    return source


def _settings(number: int, text: str) -> dict[str, Any]:
    try:
        settings = yaml.safe_load(text) or {}
    except yaml.YAMLError:
        settings = None
    if not isinstance(settings, dict):
        raise refuse(number, "has settings that are not valid YAML.")
    return settings


def _configure(source: Source, number: int, settings: dict[str, Any]) -> dict[str, Any]:
    """Returns the seed variable, if there is one, with the value that students get."""
    source.files = [str(name) for name in settings.get("files") or ()]
    generate, seed = settings.get("generate"), settings.get("seed")
    generate = generate if isinstance(generate, dict) else {}
    if unused := [key for key in _IGNORED_SETTINGS if settings.get(key)]:
        source.notes.append((number, f"Not used here: the setting {', '.join(unused)}."))
    if changed := sorted({"points_possible", "score_threshold"} & generate.keys()):
        source.notes.append((number, f"Scores are not changed by {' or '.join(changed)} here."))
    if isinstance(seed, dict) and str(seed.get("variable")).isidentifier():
        source.before_each_cell = f"{seed['variable']} = {seed.get('autograder_value')!r}"
        return {seed["variable"]: seed.get("student_value")}
    if isinstance(value := generate.get("seed", seed), int):
        source.before_each_cell = (
            f"__import__('random').seed({value}); __import__('numpy').random.seed({value})"
        )
    return {}


def _without_ignored(number: int, text: str) -> str:
    text = re.sub(r"(?ims)^[ \t]*# *BEGIN *IGNORE.*?# *END *IGNORE[ \t]*$\n?", "", text)
    if re.search(r"(?i)# *(BEGIN|END) *IGNORE", text):
        raise refuse(number, "has an unpaired `# BEGIN IGNORE` or `# END IGNORE`.")
    return re.sub(r"(?m)^.*# IGNORE[ \t]*$\n?", "", text)


def _part(number: int, cell: NotebookNode, source: Source, seed: dict[str, Any]) -> Part:
    part = part_of(number, cell)
    part.text = _without_ignored(number, part.text)
    if part.text != cell.source:
        source.notes.append((number, "Left out the lines marked IGNORE, as Otter would."))
    if part.kind != "code":
        return part
    part.text, count = _USES_OTTER.subn("", part.text)
    if count:
        source.notes.append((number, "Left out the lines that call Otter."))
    for name, value in seed.items():
        part.text = re.sub(rf"(?m)^(\s*{name} *=)(?!=).*", rf"\1 {value!r}", part.text)
    text = "\n".join(_marked(number, part.text.split("\n")))
    part.text = re.sub(rf"(?m)^([ \t]*){markers.END}\n\1{markers.BEGIN}\n", "", text)
    if markers.words(part.text):
        # Of two regions that became one, only the one with a prompt is shown.
        part.text = re.sub(
            rf"(?m)^[ \t]*{markers.PROMPT}\n(?=[ \t]*{markers.PROMPT})", "", part.text
        )
        part.role = "answer"
    return part


def _marked(number: int, lines: list[str]) -> Iterator[str]:
    """Otter's markers, as ours."""
    rest = iter(lines)

    def until(end: str) -> list[str]:
        inner: list[str] = []
        for line in rest:
            if end in line:
                return inner
            if markers.words(line):
                break
            inner.append(line)
        raise refuse(number, f"lacks an `# {end}`.")

    for line in rest:
        indent = indent_of(line)
        if markers.words(line) == ["BEGIN"]:
            inner = [_SOLUTION_LINE.split(own)[0].rstrip() for own in until("END SOLUTION")]
            yield from region(inner, [""] if "NO PROMPT" in line else ["..."], indent)
        elif markers.words(line) or line.rstrip().endswith("# END PROMPT"):
            raise refuse(number, f"has an unpaired `{line.strip()}`.")
        elif line.rstrip().endswith("# BEGIN PROMPT"):
            inner = until("END PROMPT")
            indent = min((indent_of(own) for own in inner if own.strip()), key=len, default="")
            is_quoted = line.lstrip()[0] != "#"
            yield from region([], inner or [""], indent) if is_quoted else inner
        elif found := re.search(r"# ?(SOLUTION NO PROMPT|SEED)\s*$", line):
            yield from region([line[: found.start()].rstrip()], [""], indent)
        elif found := _SOLUTION_LINE.search(line):
            target = _TARGET.match(line)
            prompt = f"{target[0]} ..." if target else "..."
            yield from region([line[: found.start()].rstrip()], [prompt], indent)
        else:
            yield line


def _test(number: int, cell: NotebookNode) -> tuple[Test, Any]:
    code, settings = cell.source, {}
    first = code.lstrip().partition("\n")[0]
    is_hidden = first.startswith("#") and bool(re.search(r"(?i)\bhidden\b", first))
    if found := _TEST_CONFIG.match(code):
        code, settings = code[found.end() :], _settings(number, found[1])
    elif is_hidden or _OLD_TEST.match(code):
        code = code.lstrip().partition("\n")[2]
    test = Test(number, _without_ignored(number, code).strip("\n"), "", 0)
    test.hint = " ".join(str(settings.get("failure_message") or "").split())
    if not _call_its_function(test):
        test.is_doctest = True
        test.output = "".join(
            "".join(output.get("text") or output.get("data", {}).get("text/plain", ""))
            for output in cell.get("outputs", ())
            if output.get("output_type") == "execute_result" or output.get("name") == "stdout"
        )
    test.visible = "" if settings.get("hidden", is_hidden) else test.code
    return test, settings.get("points")


def _call_its_function(test: Test) -> bool:
    """Otter calls a test function with the notebook's values of its parameters' names."""
    try:
        definition, *rest = ast.parse(test.code).body
    except (SyntaxError, ValueError):
        return False
    if not isinstance(definition, ast.FunctionDef):
        return False
    names = [argument.arg for argument in definition.args.args]
    call = f"{definition.name}({', '.join('globals()' if n == 'env' else n for n in names)})"
    if [ast.unparse(statement) for statement in rest] not in ([], [call]):
        return False
    lines = test.code.split("\n")[: definition.end_lineno]
    test.code = "\n".join([*lines, "", call])
    if definition.body[0].lineno > definition.lineno and "env" not in names:
        test.body = textwrap.dedent("\n".join(lines[definition.body[0].lineno - 1 :]))
    return True


def _finish(question: _Question, source: Source) -> None:
    settings, name = question.settings, str(question.settings.get("name") or f"q{question.cell}")
    texts = [part for part in question.answers if part.kind != "code"]
    if settings.get("manual") and not question.answers:
        texts = question.answers = [Part(question.cell, "markdown", "", "answer")]
        source.items += texts
    if texts:  # All of the model answer goes in one cell.
        lines = "\n\n".join(part.text for part in texts).split("\n")
        lines = [line for line in lines if not markers.words(line)]
        texts[0].text = "\n".join(region(lines, question.prompt or None))
        source.items = [i for i in source.items if not any(i is part for part in texts[1:])]
    elif question.prompt:
        prompt = Part(question.cell, "markdown", "\n".join(region([], question.prompt)), "answer")
        question.answers.append(prompt)
        source.items.append(prompt)
    total = settings.get("points")
    if settings.get("manual"):
        points = _amount(question.cell, 1 if total is None else total)
        answers = [
            i for i in source.items[question.start :] if any(i is p for p in question.answers)
        ]
        for index, part in enumerate(a for a in answers if isinstance(a, Part) and points):
            if not markers.words(part.text):  # Students get all of it, and add to it.
                part.text += "\n" + "\n".join(region([], [""]))
            part.name, part.points, part.role = name, points, "answer" if index else "written"
        if question.tests:
            source.notes.append((question.cell, "Marked by hand, so its tests give no points."))
            total = [0] * len(question.tests)
    elif not question.tests:
        source.notes.append((question.cell, "It has no tests and is not manual, so no points."))
    if settings.get("all_or_nothing"):
        source.notes.append(
            (question.cell, "`all_or_nothing` is dropped: each test has its share.")
        )
    shares = _shares(question.cell, total, [points for _, points in question.tests])
    for (test, _), points in zip(question.tests, shares, strict=True):
        test.question, test.points = name, points


def _amount(cell: int, points: Any) -> float:
    if type(points) not in (int, float) or not 0 <= points < math.inf:
        raise refuse(cell, f"has {points!r} for its points.")
    return float(points)


def _shares(cell: int, total: Any, stated: list[Any]) -> list[float]:
    """Each test's points, by Otter's rules."""
    if not stated:
        return []
    if isinstance(total, dict):
        total = _amount(cell, total.get("each", 1)) * len(stated)
    if isinstance(total, list):
        if len(total) != len(stated):
            raise refuse(cell, f"lists {len(total)} points for {len(stated)} tests.")
        total, stated = None, total
    given = sum(_amount(cell, points) for points in stated if points is not None)
    rest = (0 if given else 1) if total is None else _amount(cell, total) - given
    if rest < -1e-9:
        raise refuse(cell, "gives its question fewer points than its tests have.")
    return [max(rest, 0) / stated.count(None) if p is None else float(p) for p in stated]
