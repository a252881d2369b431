"""Runs beside the student's code, and holds nothing secret."""

import inspect


def declared(answer):
    """The id and the edition in the notebook that defines `answer`, or None if it has no id.

    A notebook without EDITION never showed a version: its STUDENT_ID is the student's own note.
    """
    notebook = getattr(inspect.unwrap(answer), "__globals__", {})
    student = notebook.get("STUDENT_ID")
    if "EDITION" not in notebook or student is None or not str(student).strip():
        return None
    typed = float(student) if isinstance(student, float) else str(student)
    return typed, str(notebook["EDITION"] or "")


def instructions(answer):
    """The docstring that was handed out with `answer`, if it is still there."""
    return inspect.getdoc(answer) or ""
