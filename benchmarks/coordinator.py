"""The time and memory of the machine that runs `grade`, when a cluster does the grading.

uv run python benchmarks/coordinator.py [STUDENTS]

Thirty simulated students are graded, and their verdicts are dealt out to the whole class.
"""

import gc
import resource
import sys
import tempfile
import time
from collections.abc import Generator, Iterable
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

from classes import write_class

from autograder.core.course import Course
from autograder.core.verdict import Verdict
from autograder.records.verdicts import RunOptions
from autograder.reports import batch
from autograder.runners.jobs import Job, LocalRunner, Plan

GRADED = 30


def dealt(plan: Plan, jobs: Iterable[Job]) -> Generator[tuple[int, Verdict], None, None]:
    first = list(islice(jobs := iter(jobs), GRADED))
    with closing(LocalRunner(1)) as runner:
        verdicts = [verdict.model_dump_json() for _, verdict in runner.run(plan, first)]
    for index, _ in enumerate(chain(first, jobs)):
        own = verdicts[index % GRADED].replace("sample = ", f"sample = {index}")
        yield index, Verdict.model_validate_json(own)


def main() -> None:
    size = int(sys.argv[1]) if sys.argv[1:] else 10_000
    course = Course.load(Path(__file__).resolve().parents[1])
    gc.set_threshold(100_000)  # As `grade` does.
    with tempfile.TemporaryDirectory() as scratch:
        students, out = Path(scratch, "students"), Path(scratch, "out")
        write_class(course, ["01_cells"], size, students)
        start, before = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        batch.grade(course, [students], out, options=RunOptions(execute=dealt, brief=True))
        seconds = time.process_time() - start
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        disk = sum(path.stat().st_size for path in out.rglob("*") if path.is_file())
    print(
        f"{size} students: peak {peak / 1024:.0f} MB. Each takes {seconds / size * 1000:.0f} ms of "
        f"CPU, {(peak - before) / size:.0f} KB of memory and {disk / size / 1024:.0f} KB of disk."
    )


if __name__ == "__main__":
    main()
