"""Claims about a notebook's variables, and claims in the manner of a notebook's test cell."""

import ast
import inspect
import re
import traceback
from collections.abc import Callable, Sequence
from functools import partial, wraps
from pathlib import Path
from typing import Any

import pytest

from autograder.testing.answers import Answers, through
from autograder.testing.failure import Failure
from autograder.worker import beside
from autograder.worker.process import GraderFault, Stopped
from autograder.worker.wire import Opaque

Test = Callable[..., None]
_FAILED = "This test does not pass."


def _undefined(name: str) -> Failure:
    return Failure(f"Your notebook has not set {name}.", "Check the spelling of its name.")


def variable(answers: Answers, name: str) -> Any:
    """The value of a notebook's variable, as plain data."""
    match through(answers, beside.read, name):
        case [Opaque("ellipsis")]:
            raise Failure(f"{name} is still `...`.")
        case [value]:
            return value
    raise _undefined(name)


def function(answers: Answers, name: str) -> Callable[..., Any]:
    """A notebook's function, as it is defined where the exercise's check cell stands."""
    if name == answers._exercise:
        return partial(answers._call, name)
    return partial(through, answers, beside.call, name)


def any_error_fails(test: Test) -> Test:
    """Any exception in this test is the answer's failure, as it is in a notebook's test cell."""

    @wraps(test)
    def failing(*args: Any, **kwargs: Any) -> None:
        try:
            test(*args, **kwargs)
        except (Failure, Stopped, GraderFault, ImportError):
            raise
        except (Exception, pytest.fail.Exception) as error:
            frames = traceback.extract_tb(error.__traceback__)
            line = next(f.lineno for f in frames if f.filename == test.__code__.co_filename)
            text, _ = inspect.findsource(test)
            detail = _detail("".join(text), line or 0, type(error).__name__, str(error))
            raise Failure(_FAILED, detail=detail) from None

    return failing


def in_notebook(
    test: Test | None = None,
    *,
    out_of: float | None = None,
    shows: str | None = None,
    files: Sequence[str] = (),
) -> Any:
    """Run the test's body in the student's process, as a cell where the check cell stands.

    It can use any object there, but the student's code could read it, or fake its result.

    Args:
        out_of: Its last expression is a score out of this many points.
        shows: What it must print and display, apart from spacing. `...` stands for any text.
        files: Paths in the folder `files` beside the suite, which only this test is given.
    """
    if test is None:
        return partial(in_notebook, out_of=out_of, shows=shows, files=files)
    source = _body(test)
    folder = Path(test.__code__.co_filename).parent / "files"
    contents = {name: (folder / name).read_bytes() for name in files}
    wants = "score" if out_of else "output" if shows is not None else ""

    def run(student: Answers) -> None:
        judge(through(student, beside.run, source, contents, wants), source, out_of, shows)

    run.__name__, run.__doc__ = test.__name__, test.__doc__
    return run


def judge(outcome: Any, source: str, out_of: float | None, shows: str | None) -> None:
    """Raise a Failure unless `beside.run` says that the test passed."""
    match outcome:
        case ("passed", float(score)) if out_of and not score >= out_of - 1e-9:
            failure = Failure("This test gives only part of its points." if score > 0 else _FAILED)
            failure.share = score / out_of if score > 0 else 0
            raise failure
        case ("passed", shown):
            if shows is not None and not (isinstance(shown, str) and is_shown(shown, shows)):
                detail = f"{inspect.cleandoc(source)}\nExpected:\n{shows}\nGot:\n{shown}"
                raise Failure(_FAILED, detail=detail)
        case ("failed", _, _, _, str(name)) if name in re.findall(r"\w+", source):
            raise _undefined(name)
        case ("failed", int(line), str(kind), str(message), _):
            raise Failure(_FAILED, detail=_detail(f"if True:\n{source}", line + 1, kind, message))
        case _:
            raise Failure(_FAILED)


def is_shown(shown: str, expected: str) -> bool:
    first, *rest = " ".join(expected.split()).split("...")
    text = " ".join(shown.split())
    if not rest or not (text.startswith(first) and text.endswith(rest[-1])):
        return text == first and not rest
    position = len(first)
    for part in rest:
        if (position := text.find(part, position)) < 0:
            return False
        position += len(part)
    return True


def _body(test: Test) -> str:
    """The lines below its docstring, as they are written."""
    lines, _ = inspect.getsourcelines(test)
    (definition,) = ast.parse("".join(lines)).body
    assert isinstance(definition, ast.FunctionDef)
    body = "".join(lines[definition.body[0].end_lineno :]) if definition.body[1:] else "    pass\n"
    return body.replace("\r\n", "\n")


def _detail(text: str, line: int, kind: str, message: str) -> str:
    """The innermost statement on a line of the text, and what it raised."""
    statements = [
        node
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0)
    ]
    statement = ast.unparse(statements[-1])[:600] if statements else ""
    return f"{statement}\n{kind}: {message}".removesuffix(": ").strip()
