"""Swap each operator of each solution, and see whether just its own line is marked.

python benchmarks/swaps.py [--sample N] [ASSIGNMENT...]
"""

import argparse
import ast
import random
import re
from collections.abc import Iterator, Sequence

from slips import ROOT, pool_for

from autograder.core.course import Course
from autograder.core.submission import Cell
from autograder.grading.mistakes import defining_cell
from autograder.notebooks.reading import read_cells
from autograder.runners.jobs import Job

FAMILIES = (["+", "-", "*", "/"], ["@", "*", "+"], ["<", "<=", ">", ">="], ["==", "!="])
FAMILIES += (["**", "*"], ["//", "/", "%"], ["and", "or"], ["+=", "-=", "*=", "/="], ["&", "|"])


def swaps(source: str, exercise: str) -> Iterator[tuple[int, str]]:
    """Each line with one sign changed as it is typed, which may regroup the terms."""
    lines = source.split("\n")
    (function,) = (n for n in ast.parse(source).body if getattr(n, "name", "") == exercise)
    for node in (n for statement in function.body for n in ast.walk(statement)):
        match node:
            case (
                ast.BinOp(left)
                | ast.AugAssign(left)
                | ast.Compare(left)
                | ast.BoolOp(_, [left, *_])
            ):
                line, start = lines[left.end_lineno - 1], left.end_col_offset
                sign = re.compile(r"[\s)]*([-+*/@<>=!%&|]+|and|or)").match(line, start)
                family = next((f for f in FAMILIES if sign and sign[1] in f), ())
                for new in (new for new in family if new != sign[1]):
                    changed = lines.copy()
                    changed[left.end_lineno - 1] = line[: sign.start(1)] + new + line[sign.end(1) :]
                    yield left.end_lineno, "\n".join(changed)


def misplaced(course: Course, assignments: Sequence[str], sample: int | None) -> tuple[list, int]:
    """The swaps that fail a claim and are not marked on their line alone, and how many fail."""
    cases = []
    for assignment in assignments:
        cells = read_cells(course.solution(assignment).read_bytes(), assignment)
        for name, exercise in course.config.assignments[assignment].exercises.items():
            index = defining_cell(cells, name)
            for line, source in swaps(cells[index].source, name) if exercise.mend else ():
                swapped = [*cells[:index], Cell("code", source), *cells[index + 1 :]]
                cases.append((Job(assignment, swapped, [name]), line, source.split("\n")[line - 1]))
    chosen = random.Random(0).sample(range(len(cases)), min(sample or len(cases), len(cases)))
    wrong, failing = [], 0
    with pool_for(course, assignments) as pool:
        for job, line, text in (cases[k] for k in sorted(chosen)):
            result = pool.grade(job).exercises[job.only[0]]
            failing += result.score < result.max_score
            if result.score < result.max_score and [at.line for at in result.lines] != [line]:
                wrong.append((job.only[0], text.strip(), [at.text.strip() for at in result.lines]))
    return wrong, failing


def main() -> None:
    course = Course.load(ROOT)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignments", nargs="*", default=list(course.config.assignments))
    parser.add_argument("--sample", type=int)
    options = parser.parse_args()
    wrong, failing = misplaced(course, options.assignments, options.sample)
    for case in wrong:
        print(*case)
    print(f"{failing - len(wrong)} of {failing} swaps that fail a claim mark their own line alone.")


if __name__ == "__main__":
    main()
