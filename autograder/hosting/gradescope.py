"""Grade one submission inside Gradescope's container, and write its results.json.

Gradescope has no state for "not graded", and wants a number. So whenever that number is not a
grade, the result says so where the student and the staff both see it.
"""

import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from autograder.core.course import Course
from autograder.core.files import write_whole
from autograder.core.results import State
from autograder.core.verdict import OUR_FAULT, ExerciseResult, Status
from autograder.grading import snapshot
from autograder.grading.explanation import as_text
from autograder.runners.jobs import Job, Plan, run_locally, secrets_of
from autograder.selfcheck.saved import find_work
from autograder.worker.sandbox import Sandbox, why_no_landlock

Results = dict[str, Any]

SETTINGS = "settings.json"
DID_NOT_FINISH = f"{OUR_FAULT} Tell the staff, who can run it again."
_OUT_OF_MEMORY = (
    "The grading machine ran out of memory. Tell the staff, who can give it more and run it again."
)
_MEMORY_EVENTS = ("/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control")


def _results(state: State, lines: list[str], tests: list[Results]) -> Results:
    return {
        "score": round(sum(test.get("score", 0) for test in tests), 2),
        "output": "\n".join(lines),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": {"state": state},
        "tests": tests,
    }


def not_graded(why: str) -> Results:
    title = "NOT GRADED: the score shown is not your grade"
    notice = {"name": title, "status": "failed", "output": why, "visibility": "visible"}
    return _results(State.NOT_GRADED, [f"{title}.", why], [notice])


def _test(name: str, result: ExerciseResult, visibility: str) -> Results:
    return {
        "name": name,
        "score": result.score,
        "max_score": result.max_score,
        "status": "passed" if result.status is Status.PASSED else "failed",
        "output": result.feedback,
        "visibility": visibility,
        "extra_data": {"status": result.status, "mistake": result.mistake},
    }


def _memory_kills() -> int:
    """How many processes the kernel has ended because the container was full."""
    texts = (p.read_text(encoding="utf-8") for p in map(Path, _MEMORY_EVENTS) if p.is_file())
    return sum(int(count) for text in texts for count in re.findall(r"oom_kill (\d+)", text))


def grade(root: Path, assignment: str, visibility: str, at_once: Collection[str] = ()) -> Results:
    """Whatever is printed is for the staff alone. The exercises `at_once` are always visible."""
    course = Course.load(root / "source/course")
    delivery = find_work(course, [root / "submission"])
    submission = delivery.submissions.get(assignment)
    if submission is None and not delivery.unreadable:
        notebook = course.config.assignments[assignment].notebook
        why = f"We found no notebook for {assignment}. Upload your {notebook}."
        return _results(State.NOT_HANDED_IN, [why, *delivery.notes], [])
    if submission is None or submission.unreadable:
        causes = [submission.unreadable or ""] if submission else delivery.notes
        return not_graded(" ".join([*causes, "Upload the notebook again, or tell the staff."]))

    sandbox = Sandbox.USER if why_no_landlock() else Sandbox.LANDLOCK
    print(f"Sandbox: {sandbox}")
    secrets = secrets_of(*(root / name for name in ("source", "submission", "results")))
    plan = Plan(snapshot.take(course, [assignment]), (assignment,), sandbox, secrets)
    kills = _memory_kills()
    [(_, verdict)] = run_locally(plan, [Job(assignment, submission.cells)], 1)
    for flag in (*delivery.notes, *submission.flags, *submission.unread_work, *verdict.flags):
        print(f"Needs a look: {flag}")
    exercises = verdict.exercises
    if _memory_kills() > kills and any(r.score < r.max_score for r in exercises.values()):
        return not_graded(_OUT_OF_MEMORY)
    if verdict.outdated:
        return not_graded(" ".join([*verdict.outdated.values(), "Tell the staff."]))
    if any(result.unsettled for result in exercises.values()):
        return not_graded(DID_NOT_FINISH)

    for result in exercises.values():
        if sandbox is Sandbox.USER and result.example:
            # Another user can leave a hidden input in /tmp, and print it on a public example.
            result.example = ""
            result.feedback = f"{as_text(result)}\nThe kit's check shows your code's own errors."
    lines = [f"Graded {submission.file}.", *delivery.notes, *submission.notes, *verdict.notes]
    if course.config.by_hand(assignment):
        lines.append("A person marks the written answers, which are not in this score.")
    tests = [_test(n, r, "visible" if n in at_once else visibility) for n, r in exercises.items()]
    return _results(State.GRADED, lines, tests)


def main() -> None:
    """If this raises, the results that run_autograder put in place say that nothing was graded."""
    root = Path.cwd()
    results = grade(root, **json.loads((root / "source" / SETTINGS).read_bytes()))
    write_whole(root / "results/results.json", json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
