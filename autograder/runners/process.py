"""A process that holds the suites in one pytest session, and grades the notebooks sent to it.

pytest is not thread-safe and a cluster's workers cannot use multiprocessing, so each job slot has
one of these as a subprocess. It ends, with its workers, as soon as its parent's pipe closes.
"""

import gc
import os
import queue
import shutil
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import BaseModel

from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.submission import Cell
from autograder.core.verdict import Verdict
from autograder.grading.grader import CourseGrader
from autograder.notebooks.ordered import graded_code
from autograder.testing.suite import Suites, with_suites
from autograder.worker.messages import framed, receive
from autograder.worker.sandbox import Sandbox

Task = Callable[..., BaseModel]  # It is given the grader, and then the parts of a job.
# A search leaves syntax trees in cycles, which Python's own full collections free too seldom.
_JOBS_BETWEEN_COLLECTIONS = 50


def _listen(inbox: queue.SimpleQueue[Any], root: Path) -> None:
    while message := receive(sys.stdin.buffer):
        inbox.put(message)
    shutil.rmtree(root, ignore_errors=True)
    os._exit(0)  # The fork servers see their sockets close, and clean up after their children.


def _serve(
    grader: CourseGrader, do: Task, inbox: queue.SimpleQueue[Any], replies: BinaryIO
) -> None:
    gc.freeze()
    gc.set_threshold(20_000)
    for number in count(1):
        if number % _JOBS_BETWEEN_COLLECTIONS == 0:
            gc.collect()
        assignment, cells, *options = inbox.get()
        try:
            result = do(grader, assignment, [Cell(*cell) for cell in cells], *options)
            reply = ("done", result.model_dump_json())
        except UserError as error:
            reply = ("stop", str(error))
        except Exception:
            reply = ("fault", traceback.format_exc(limit=-3))
        replies.write(framed(reply))
        replies.flush()


def _grade(grader: CourseGrader, assignment: str, cells: list[Cell], *options: Any) -> Verdict:
    """The cells have just been parsed here, so listing their statements costs little."""
    verdict = grader.grade(assignment, cells, *options)
    code = graded_code(grader.course.config.assignments[assignment], cells)
    return verdict.model_copy(update={"code": code})


def main(do: Task = _grade) -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A print in a suite must not land among the replies.
    if not (plan := receive(sys.stdin.buffer)):
        return
    files, assignments, sandbox, secrets = plan
    with tempfile.TemporaryDirectory(prefix="autograder-course-") as folder:
        root = Path(folder).resolve()
        for name, data in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(data)
        inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=_listen, args=(inbox, root), daemon=True).start()
        course = Course.load(root)

        def work(suites: Suites) -> None:
            grader = CourseGrader(course, suites, Sandbox(sandbox), list(map(Path, secrets)))
            with closing(grader):
                _serve(grader, do, inbox, replies)

        folders = [course.suite("hidden", a) for a in assignments]
        with_suites(course, folders + [course.suite("public", a) for a in assignments], work)


if __name__ == "__main__":
    main()
