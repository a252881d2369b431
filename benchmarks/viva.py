"""How long `autograder viva` takes for a simulated class of 01_cells, and what its pages hold.

    python benchmarks/viva.py [SIZE] [FOLDER]

Each student has a style of their own, drawn as in similarity.py, and a tenth of the answers hold a
catalogued mistake. Grading is not timed. With FOLDER, the class and its pages are kept there.
"""

import ctypes
import json
import os
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from classes import WRONG
from similarity import ASSIGNMENT, SKEWS, independent, shared_answers

from autograder.core.course import Course
from autograder.grading.mistakes import defining_cell, load_catalogue
from autograder.notebooks import markers
from autograder.notebooks.reading import read_cells
from autograder.records.verdicts import RunOptions
from autograder.reports import batch
from autograder.viva import pages


def write_class(course, size, folder):
    solution = read_cells(course.solution(ASSIGNMENT).read_bytes(), ASSIGNMENT)
    catalogue, shared = load_catalogue(course, ASSIGNMENT), shared_answers()
    spec = course.config.assignments[ASSIGNMENT]
    notebook = json.loads(course.starter(ASSIGNMENT).read_bytes())
    answer_cells = {c["metadata"].get("nbgrader", {}).get("grade_id"): c for c in notebook["cells"]}
    for number in range(size):
        chance = random.Random(number)
        own = independent(solution, chance, SKEWS["varied"], shared)
        for exercise in spec.exercises:
            cells = own
            if exercise in catalogue and chance.random() < WRONG:
                mistake = chance.choice(list(catalogue[exercise].values()))
                cells = mistake.applied_to(solution, exercise)
            source = cells[defining_cell(solution, exercise)].source
            answer_cells[exercise]["source"] = markers.unmarked(source)
        path = folder / f"sample-{number:04}" / spec.notebook
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(notebook), encoding="utf-8")


def cpu_seconds():
    """Of this process and all that it started, once those have ended."""
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return sum(os.times()[:4])


def main(size, folder):
    # PR_SET_CHILD_SUBREAPER: a worker that outlives its grader is then counted too.
    ctypes.CDLL(None).prctl(36, 1, 0, 0, 0)
    course = Course.load(Path(__file__).parents[1])
    write_class(course, size, folder / "submissions")
    batch.grade(course, [folder / "submissions"], folder / "out", [ASSIGNMENT])
    cpu, wall = cpu_seconds(), time.monotonic()
    written = pages.write(course, folder / "out", ASSIGNMENT, RunOptions())
    cpu, wall = cpu_seconds() - cpu, time.monotonic() - wall
    questions = [question for page in written for question in page.paper.questions]
    print(f"{size} pages: {cpu:.0f} CPU seconds in all processes, {wall:.0f} on the clock")
    print("Pages by number of questions:", dict(Counter(len(p.paper.questions) for p in written)))
    print("Questions by kind:", dict(Counter(question.kind for question in questions)))
    print("Questions by worth:", dict(Counter(question.worth.name for question in questions)))
    print("Different pages:", len({page.paper.model_dump_json() for page in written}))
    print("Faults:", [page.fault for page in written if page.fault])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int((sys.argv[1:] or [300])[0]), Path((sys.argv[2:] or [scratch])[0]))
