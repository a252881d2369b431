"""Turn one of the source's tests into a claim that the solution is seen to pass."""

import ast
import re
from contextlib import suppress
from itertools import product

from autograder.authoring.importing import plain
from autograder.authoring.importing.history import AUTOTEST, History, parse, reads, setup
from autograder.authoring.importing.rehearsal import Rehearsal
from autograder.authoring.importing.source import Test
from autograder.authoring.importing.suites import Claim
from autograder.testing.failure import Failure
from autograder.testing.notebook import is_shown

_SEEN = "\x1e"  # Around each value that an AUTOTEST line is seen to give.
_DESCRIBE = f"""\
def __seen__(value):
    is_array = type(value).__module__ == "numpy"
    with __import__("numpy").printoptions(legacy="1.25"):
        literal = repr(value.tolist() if is_array else value)
        print({_SEEN!r} + repr((is_array and value.ndim, literal, str(value))) + {_SEEN!r})
"""
_STDERR = re.compile(r"\b(stderr|print_exc|print_exception)\b")
_DECIMALS = 2  # nbgrader's own templates round a float to this many.


def claim_for(
    test: Test, exercise: str, is_hidden: bool, history: History, rehearsal: Rehearsal
) -> Claim:
    """For the hidden suite, or the public one. Raises Failure if the solution does not pass."""
    code = _without_docstring(test.code if is_hidden else test.visible)
    nearby = history.all_tests(is_hidden)
    needed = history.from_tests(reads(code), is_hidden)
    wider = history.from_tests(reads(f"{setup(nearby)}\n{code}") + reads(code), is_hidden)
    wider = [entry for entry in history.entries if entry in wider or entry in nearby]
    failures = []
    # Most tests need only the names that they read. Some rely on a seed or on a side effect.
    setups = dict.fromkeys([setup(needed), "", setup(wider)])
    # If the solution writes to stderr too, the test is from before nbgrader counted that.
    codes = [_failing_on_stderr(code), code] if test.may_score and _STDERR.search(code) else [code]
    for code, before in product(codes, setups):
        claim = Claim(exercise, "", f"{before}\n\n{code}".strip("\n"), hint=test.hint)
        try:
            _prove(claim, test, is_hidden, rehearsal)
        except Failure as failure:
            failures.append(failure)
            continue
        body = f"{before}\n\n{test.body}".strip("\n") if test.body else claim.code
        with suppress(SyntaxError):
            moved = None if claim.options else plain.outside(body, history)
            if moved and rehearsal.passes_outside(moved):
                claim.code, claim.is_outside = moved, True
        return claim
    raise failures[-len(setups)]


def title_of(test: Test) -> str:
    """The first paragraph of its docstring, if students were given one."""
    text = ast.get_docstring(parse(test.body or test.visible)) if test.visible else ""
    return (text or "").split("\n\n")[0]


def _failing_on_stderr(code: str) -> str:
    """nbgrader gives nothing for a test that writes to stderr."""
    lines = ["import io, sys", "sys.stderr = _errors = io.StringIO()"]
    check = "assert not _errors.getvalue(), _errors.getvalue()"
    last = next(reversed(parse(code).body), None)
    if not isinstance(last, ast.Expr) or last.col_offset:
        return "\n".join([*lines, code, check])
    own = code.split("\n")  # Its last value may be its score, so it stays last.
    own[last.lineno - 1] = f"_score = {own[last.lineno - 1]}"
    return "\n".join([*lines, *own, check, "_score"])


def _without_docstring(code: str) -> str:
    tree = parse(code)
    if not ast.get_docstring(tree) or (tree.body[1:] and tree.body[1].col_offset):
        return code
    lines = code.split("\n")
    return "\n".join([*lines[: tree.body[0].lineno - 1], *lines[tree.body[0].end_lineno :]])


def _prove(claim: Claim, test: Test, is_hidden: bool, rehearsal: Rehearsal) -> None:
    if AUTOTEST.search(claim.code):
        claim.code = _with_autotests(claim.code, rehearsal)
    if test.is_doctest:
        _expect_output(claim, test.output, rehearsal.result(claim.code, "output"))
        return
    score = rehearsal.result(claim.code, "score")
    if test.may_score and test.points and score is not None and 0 <= score <= test.points + 1e-9:
        if is_hidden and score < test.points - 1e-9:
            why = f"It ends in {score:g}, which nbgrader takes as its score out of {test.points:g}."
            raise Failure("", detail=why)
        if score:
            claim.options["out_of"] = score


def _expect_output(claim: Claim, saved: str, shown: str) -> None:
    """A doctest's output is what was saved with it, or else what the solution shows."""
    saved = re.sub(r"\bnp\.(True|False)_|\bnp\.[a-z]+\d*_?\(([^()]*)\)", r"\1\2", saved)
    expected = (saved or shown).strip()
    literals = [_literal(text) for text in (expected, shown)]
    is_equal = literals[0] is not Ellipsis and literals[0] == literals[1]
    if not (is_equal or is_shown(shown, expected)) or (not saved and expected == "False"):
        wanted = expected if saved else "True"
        raise Failure("", detail=f"It shows {shown.strip()[:200]!r}, not {wanted[:200]!r}.")
    last = next(reversed(parse(claim.code).body), None)
    if is_equal and isinstance(last, ast.Expr) and "print" not in claim.code:
        above = claim.code.split("\n")[: last.lineno - 1]
        is_true = literals[0] is True
        test = last.value if is_true else ast.Compare(last.value, [ast.Eq()], [_tree(expected)])
        if not last.col_offset and (not is_true or _is_a_truth(last.value)):
            claim.code = "\n".join([*above, ast.unparse(ast.Assert(test))])
            return
    if expected:
        claim.options["shows"] = expected


def _is_a_truth(node: ast.expr) -> bool:
    """`assert answer` would pass for `...`, where the doctest wanted True itself."""
    return not isinstance(node, ast.Name | ast.Subscript | ast.Attribute) and (
        not isinstance(node, ast.Call)
        or bool(re.search(r"(all|any|close|equal\w*|isinstance)$", ast.unparse(node.func)))
    )


def _tree(text: str) -> ast.expr:
    return ast.parse(text.strip(), mode="eval").body


def _literal(text: str) -> object:
    """Its value, or Ellipsis if it is not a literal."""
    try:
        return ... if "..." in text else ast.literal_eval(text.strip())
    except (ValueError, SyntaxError, TypeError):
        return ...


def _with_autotests(code: str, rehearsal: Rehearsal) -> str:
    """Each AUTOTEST line, as assertions that its expressions have the solution's values."""

    def expressions(found: re.Match[str]) -> list[str]:
        return [ast.unparse(statement) for statement in parse(found[2].strip()).body]

    def watched(found: re.Match[str]) -> str:
        return "\n".join(f"{found[1]}__seen__(({text}))" for text in expressions(found))

    printed = rehearsal.result(_DESCRIBE + AUTOTEST.sub(watched, code), "output")
    values = [ast.literal_eval(text) for text in printed.split(_SEEN)[1::2]]
    if len(values) != sum(len(expressions(found)) for found in AUTOTEST.finditer(code)):
        raise Failure("", detail="An AUTOTEST line must run exactly once.")

    def asserted(found: re.Match[str]) -> str:
        lines = (_assertion(text, *values.pop(0)) for text in expressions(found))
        return "\n".join(found[1] + line for line in lines)

    code = AUTOTEST.sub(asserted, code)
    return "import numpy\n" * ("numpy.testing" in code) + code


def _assertion(expression: str, is_array: int, literal: str, text: str) -> str:
    value = _literal(literal)
    if not isinstance(_tree(expression), ast.Name | ast.Call | ast.Subscript | ast.Attribute):
        expression = f"({expression})"
    if value is Ellipsis:
        return f"assert str({expression}) == {text!r}"
    if re.fullmatch(r"[-+\d.e,()\[\] ]+", literal) and re.search(r"[.e]", literal):
        return f"numpy.testing.assert_allclose({expression}, {literal}, atol=5e-{_DECIMALS + 1})"
    if is_array:
        return f"numpy.testing.assert_array_equal({expression}, {literal})"
    return f"assert {expression} == {literal}"
