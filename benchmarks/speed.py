"""Time the grader against plain nbgrader. Run it on an idle Linux machine with two cores or more.

uv run python benchmarks/speed.py [numpy] [core] [scale]
"""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from baseline import floor_seconds, hidden_cases, write_nbgrader_course
from classes import write_class

from autograder.course import Course
from autograder.worker.launcher import WORKER_ENVIRONMENT

ROOT = Path(__file__).resolve().parents[1]
BIN = Path(sys.executable).parent
RACES = {"numpy": (["01_cells"], 200), "core": (["01_cells", "03_nifty", "04_ner"], 60)}
CORES = sorted(os.sched_getaffinity(0))


def timed(*command: object, cores: int = 1, cwd: Path = ROOT) -> tuple[float, float]:
    """Wall seconds, and the peak MB of the whole process tree, with shared pages counted once."""
    os.sched_setaffinity(0, CORES[:cores])
    with tempfile.TemporaryFile() as log:
        start, peak = time.perf_counter(), 0
        process = subprocess.Popen(list(map(str, command)), cwd=cwd, stdout=log, stderr=log)
        os.sched_setaffinity(0, CORES[-1:])
        while True:
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
                break
            with suppress(psutil.Error):
                top = psutil.Process(process.pid)
                family = [top, *top.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
        seconds = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            raise SystemExit(log.read().decode(errors="replace")[-3000:])
    return seconds, peak / 2**20


def grade(students: Path, out: Path, cores: int = 1) -> tuple[float, float]:
    return timed(BIN / "autograder", "grade", students, "--out", out, "--jobs", cores, cores=cores)


def race(course: Course, assignments: list[str], size: int, scratch: Path) -> None:
    students = scratch / "students"
    write_class(course, assignments, size, students)
    print(f"\n{', '.join(assignments)}: {size} students")

    def show(label: str, seconds: float, remark: str = "") -> None:
        print(f"  {label:<20}{seconds:8.2f} s {seconds / size * 1000:7.0f} ms a student  {remark}")

    one, memory = grade(students, scratch / "one")
    show("grader, one core", one, f"peak {memory:.0f} MB")
    two, memory = grade(students, scratch / "two", cores=2)
    show("grader, two cores", two, f"{one / two:.2f} times one core, peak {memory:.0f} MB")
    again, _ = grade(students, scratch / "one")
    show("regrade", again, f"{again / one:.1%} of the first run")

    cases = {assignment: hidden_cases(course, assignment) for assignment in assignments}
    show("floor", floor_seconds(course, cases, students))
    plain = scratch / "nbgrader"
    write_nbgrader_course(course, cases, students, plain)
    seconds = 0.0
    for assignment in assignments:
        timed(BIN / "nbgrader", "generate_assignment", assignment, cwd=plain)
        seconds += timed(BIN / "nbgrader", "autograde", assignment, cwd=plain)[0]
    show("nbgrader, one core", seconds, f"{seconds / one:.1f} times the grader's time")


def scale(course: Course, scratch: Path) -> None:
    print("\n01_cells, one core")
    for size in (300, 3000):
        write_class(course, ["01_cells"], size, scratch / f"class{size}")
        seconds, memory = grade(scratch / f"class{size}", scratch / f"out{size}")
        again, _ = grade(scratch / f"class{size}", scratch / f"out{size}")
        print(
            f"  {size:5} students {seconds:8.2f} s {seconds / size * 1000:7.1f} ms a student  "
            f"peak {memory:.0f} MB, regrade {again:.2f} s"
        )


def machine_ceiling() -> float:
    """Two virtual cores may be one real one, and then nothing can be twice as fast on them."""
    loop = f"{sys.executable} -c 'sum(n * n for n in range(40_000_000))'"
    one = timed("sh", "-c", f"{loop}; {loop}")[0]
    return one / timed("sh", "-c", f"{loop} & {loop}; wait", cores=2)[0]


def main() -> None:
    # Both sides get one thread a process, quiet TensorFlow, and bytecode.
    os.environ |= WORKER_ENVIRONMENT | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    for folder in (ROOT / "autograder", ROOT / "tests/toolkit", Path(psutil.__file__).parents[1]):
        compileall.compile_dir(folder, quiet=2)
    print(
        f"On this machine, two cores run a plain loop {machine_ceiling():.2f} times as fast as one."
    )
    sys.stdout.reconfigure(line_buffering=True)
    course = Course.load(ROOT)
    for name in sys.argv[1:] or [*RACES, "scale"]:
        with tempfile.TemporaryDirectory() as scratch:
            if name == "scale":
                scale(course, Path(scratch))
            else:
                race(course, *RACES[name], Path(scratch))


if __name__ == "__main__":
    main()
