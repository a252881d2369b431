"""A job is pure: a notebook's cells go in, a verdict comes out, on this machine or another."""

import contextlib
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import psutil

from autograder.core.config import parse_config
from autograder.core.course import Visibility
from autograder.core.errors import UserError
from autograder.core.locate import CONFIG_FILE
from autograder.core.submission import Cell
from autograder.core.verdict import OUR_FAULT, ExerciseResult, Status, Verdict
from autograder.grading.snapshot import Files
from autograder.worker.messages import framed, receive
from autograder.worker.sandbox import Sandbox

T = TypeVar("T")
_MEMORY_PER_JOB = 2 << 30
_AHEAD = 8  # Jobs in hand for each slot, so that none waits while results are stored.


@dataclass(frozen=True)
class Plan:
    """What all the jobs of a run have in common."""

    files: Files
    assignments: tuple[str, ...]
    sandbox: Sandbox
    secrets: tuple[str, ...] = ()  # Paths that a locked probe must fail to open.
    module: str = "autograder.runners.process"  # What does the jobs.


class Job(NamedTuple):
    assignment: str
    cells: Sequence[Cell]
    only: Sequence[str] = ()  # These exercises, or else all.
    visibility: Visibility = "hidden"
    mend: bool = True  # Off where only pass, fail and the mistake's name matter.


class _GraderProcess:
    def __init__(self, plan: Plan) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            # -P: a student's numpy.py in the working folder must not be imported.
            [sys.executable, "-P", "-m", plan.module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"},
            start_new_session=True,  # Ctrl-C is for the parent, which then closes the pipe.
        )
        # The pipe holds little, so this waits until the process has done its imports.
        message = plan.files, plan.assignments, plan.sandbox, plan.secrets
        self._sending_plan = threading.Thread(target=self._send, args=(message,), daemon=True)
        self._sending_plan.start()

    def pin(self, core: int) -> None:
        with contextlib.suppress(OSError, psutil.Error):
            own = psutil.Process(self._process.pid)
            for process in (own, *own.children(recursive=True)):
                os.sched_setaffinity(process.pid, [core])

    def _send(self, message: tuple[object, ...]) -> None:
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError, ValueError):
            self._process.stdin.write(framed(message))
            self._process.stdin.flush()

    def ask(self, job: tuple[object, ...]) -> tuple[str, str]:
        assert self._process.stdout
        self._sending_plan.join()
        self._send(job)
        if reply := receive(self._process.stdout):
            return reply
        self.close()
        self._log.seek(0)
        return "died", f"Its process ended. {self._log.read().decode(errors='replace')[-1500:]}"

    def close(self) -> None:
        assert self._process.stdin
        self._sending_plan.join()
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.close()
        self._process.wait()


class ProcessPool:
    """As many grader processes as there are threads asking at once."""

    def __init__(self, plan: Plan, at_first: int = 0) -> None:
        self._plan = plan
        self._all: list[_GraderProcess] = []
        self._idle: list[_GraderProcess] = []
        self._lock = threading.Lock()
        self._closed = False
        for _ in range(at_first):
            self._start()

    def _start(self) -> None:
        self._all.append(_GraderProcess(self._plan))
        self._idle.append(self._all[-1])
        # A grader and its worker take turns, which is much quicker on one core than across two.
        # They are pinned only once every core has a grader, or several runs would crowd onto the
        # same ones.
        if len(self._all) == len(cores := _cores()):
            for started, core in zip(self._all, cores, strict=True):
                started.pin(core)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for process in self._all:
            process.close()

    def grade(self, job: Job) -> Verdict:
        is_done, text = self.ask(job)
        if is_done:
            return Verdict.model_validate_json(text)
        return failed_verdict(self._plan, job, text)

    def ask(self, job: tuple[object, ...]) -> tuple[bool, str]:
        """True and the result as JSON, or else False and our fault."""
        for _attempt in range(2):  # A grader that was killed from outside deserves a successor.
            with self._lock:
                if self._closed:
                    raise UserError("Grading was stopped.")
                if not self._idle:
                    self._start()
                process = self._idle.pop()
            kind, text = process.ask(job)
            if kind != "died":
                self._idle.append(process)
                break
        if kind == "stop":
            raise UserError(text)
        return kind == "done", text


def failed_verdict(plan: Plan, job: Job, why: str) -> Verdict:
    """For a fault of ours that is not confined to one exercise."""
    assignment = parse_config(plan.files[CONFIG_FILE]).assignments[job.assignment]
    exercises = {
        name: ExerciseResult(
            assignment=job.assignment,
            score=0,
            max_score=exercise.points,
            status=Status.GRADER_ERROR,
            summary=OUR_FAULT,
            feedback=OUR_FAULT,
        )
        for name, exercise in assignment.exercises.items()
    }
    return Verdict(exercises=exercises, flags=[f"The grader failed. {why}"])


def _cores() -> list[int]:
    """Those that this process may use, where the system tells."""
    return sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []


def default_slots() -> int:
    """A job for every core, as far as the memory goes."""
    cores = len(_cores()) or os.cpu_count()
    return max(1, min(cores or 1, psutil.virtual_memory().total // _MEMORY_PER_JOB))


class LocalRunner:
    """Runs jobs on this machine. Its processes stay warm for more of the same plan. Close it."""

    def __init__(self, slots: int | None = None) -> None:
        self._slots = slots or default_slots()
        self._pool: ProcessPool | None = None
        self._threads = ThreadPoolExecutor(self._slots)
        self._expected = 0

    def expect(self, jobs: int) -> None:
        """So that the first run starts the processes that later ones will need."""
        self._expected = jobs

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._pool:
            self._pool.close()

    def run(
        self, plan: Plan, jobs: Iterable[Any], ask: Callable[..., Any] = ProcessPool.grade
    ) -> Generator[tuple[int, Any], None, None]:
        """Each job's position and result, as it finishes. Only the next few are in memory."""
        self._pool = self._pool or ProcessPool(plan, min(self._slots, self._expected))
        waiting = enumerate(jobs)
        running: dict[Future[Any], int] = {}
        while True:
            for index, job in islice(waiting, self._slots * _AHEAD - len(running)):
                running[self._threads.submit(ask, self._pool, job)] = index
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()


def run_locally(
    plan: Plan, jobs: Sequence[Job], slots: int | None = None
) -> Generator[tuple[int, Verdict], None, None]:
    """Each job's position and verdict, as it finishes."""
    return each_locally(plan, jobs, slots, ProcessPool.grade)


def each_locally(
    plan: Plan, jobs: Sequence[Any], slots: int | None, ask: Callable[[ProcessPool, Any], T]
) -> Generator[tuple[int, T], None, None]:
    with contextlib.closing(LocalRunner(slots)) as runner:
        yield from runner.run(plan, jobs, ask)


def secrets_of(*paths: Path) -> tuple[str, ...]:
    return tuple(str(path.resolve()) for path in paths)
