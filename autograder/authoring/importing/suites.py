"""Write claims as a pytest file."""

import io
import json
import re
import textwrap
import tokenize
from collections.abc import Sequence
from dataclasses import dataclass, field

_HEADINGS = {
    "hidden": "What decides the grade: the source's visible tests, and its hidden ones.",
    "public": "What `check` runs. Students receive this file.",
}
_ABOUT_INSIDE = """

The body of a test marked `in_notebook` runs as a cell of the student's notebook, where the
exercise's check cell stands. So it can use the notebook's names.
"""
_STAR = re.compile(r"(?m)^([ \t]*)(from [\w.]+ import \*|from __future__ import [\w, ]+).*$")


@dataclass
class Claim:
    exercise: str
    title: str
    code: str
    weight: float = 1
    hint: str = ""
    is_outside: bool = False
    options: dict[str, object] = field(default_factory=dict)  # For `in_notebook`.


def indented(code: str) -> str:
    """As the body of a function. The lines of a long string keep their text."""
    code = _STAR.sub(r'\1exec("\2")', code.strip("\n")).rstrip() + "\n"  # Not allowed in one.
    tokens = list(tokenize.generate_tokens(io.StringIO(code).readline))
    in_strings = {n for t in tokens for n in range(t.start[0] + 1, t.end[0] + 1)}
    lines = [
        line if number in in_strings or not line.strip() else f"    {line}"
        for number, line in enumerate(code.split("\n")[:-1], 1)
    ]
    is_empty = all(token.type == tokenize.COMMENT or not token.string.strip() for token in tokens)
    return "\n".join([*lines, *["    pass"] * is_empty]) + "\n"


def _literal(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.10g}"
    return json.dumps(value, ensure_ascii=False)


def suite(visibility: str, claims: Sequence[Claim]) -> str:
    tests, used = [], {"claim"}
    counts: dict[str, int] = {}
    for claim in claims:
        counts[claim.exercise] = number = counts.get(claim.exercise, 0) + 1
        marks = [_literal(claim.exercise)]
        marks += [f"weight={_literal(claim.weight)}"] * (claim.weight != 1)
        marks += [f"hint={_literal(claim.hint)}"] * bool(claim.hint)
        options = ", ".join(f"{key}={_literal(value)}" for key, value in claim.options.items())
        decorator = "any_error_fails" if claim.is_outside else "in_notebook"
        used.add(decorator)
        used.update(re.findall(r"= (function|variable)\(student", claim.code * claim.is_outside))
        title = textwrap.shorten(claim.title, 300).replace("\\", "\\\\").replace('"', "'")
        tests.append(
            f"@claim({', '.join(marks)})\n"
            f"@{decorator}{f'({options})' * bool(options)}\n"
            f"def test_{claim.exercise}__{number}({'student' * claim.is_outside}):\n"
            f'    """{title}"""\n{indented(claim.code)}'
        )
    is_inside = "in_notebook" in used
    head = f'"""{_HEADINGS[visibility]}{_ABOUT_INSIDE * is_inside}"""\n\n'
    head += "# ruff: noqa: F821\n\n" * is_inside
    return "\n\n".join(
        [f"{head}from autograder.testing import {', '.join(sorted(used))}\n", *tests]
    )
