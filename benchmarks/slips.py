"""How near the marks for wrong answers are to blind markers', and whether the right line is marked.

    python benchmarks/slips.py [FILE.jsonl...] [--only WORD...] [--each]

Each answer replaces one cell of a solution notebook, and is graded in the locked worker.
Tune on slips.jsonl. slips_unseen.jsonl is for the figures, so do not read its results one by one.
"""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from autograder.core.course import Course
from autograder.core.verdict import ExerciseResult
from autograder.grading import snapshot
from autograder.grading.mistakes import defining_cell
from autograder.notebooks.reading import read_cells
from autograder.runners.jobs import Job, Plan, ProcessPool, secrets_of
from autograder.worker.sandbox import best_available

ROOT = Path(__file__).parents[1]
JUNK_LIMIT = 15  # Percent.
# The labelled sets name the same kinds of wrong answer in different words.
KINDS = {
    "one slip": ("slip",),
    "several slips": ("two", "multi"),
    "misunderstanding": ("concept", "other"),
    "unfinished": ("half",),
    "raises": ("raises",),
    "junk": ("little",),
}


@dataclass
class Graded:
    answer: dict
    result: ExerciseResult

    @property
    def percent(self) -> float:
        return 100 * self.result.score / self.result.max_score

    @property
    def error(self) -> float:
        return self.percent - mean(self.answer["marks"])

    @property
    def lines(self) -> set[int]:
        return {line.line for line in self.result.lines}

    @property
    def true_line(self) -> bool:
        return not self.lines.isdisjoint(self.answer["bug_lines"])

    @property
    def innocent_line(self) -> bool:
        return bool(self.lines - {*self.answer["bug_lines"], *self.answer.get("near_lines", ())})


@contextmanager
def pool_for(course: Course, assignments: Iterable[str]) -> Iterator[ProcessPool]:
    names = tuple(dict.fromkeys(assignments))
    plan = Plan(snapshot.take(course, names), names, best_available(), secrets_of(course.root))
    with closing(ProcessPool(plan)) as pool:
        yield pool


def grade(course: Course, answers: Sequence[dict], each: bool = False) -> list[Graded]:
    graded = []
    with pool_for(course, (answer["assignment"] for answer in answers)) as pool:
        for answer in sorted(answers, key=lambda answer: answer["assignment"]):
            assignment, exercise = answer["assignment"], answer["exercise"]
            cells = list(read_cells(course.solution(assignment).read_bytes(), assignment))
            index = defining_cell(cells, exercise)
            cells[index] = cells[index]._replace(source=answer["source"])
            verdict = pool.grade(Job(assignment, cells, [exercise]))
            graded.append(one := Graded(answer, verdict.exercises[exercise]))
            if each:
                print(
                    f"{answer['id']:48.48} {answer['kind']:7} {one.percent:3.0f}% "
                    f"{answer['marks']} lines {sorted(one.lines)} {answer['bug_lines']}",
                    *verdict.flags,
                    flush=True,
                )
    return graded


def report(graded: Sequence[Graded]) -> None:
    def row(label: str, hits: Sequence[bool]) -> None:
        print(f"{label:36} {sum(hits)} of {len(hits)}")

    wrong = [one for one in graded if one.answer["kind"] != "right"]
    groups = {name: [o for o in wrong if o.answer["kind"] in KINDS[name]] for name in KINDS}
    for label, group in {"all wrong answers": wrong, **groups}.items():
        if errors := [one.error for one in group]:
            distance = f"{mean(map(abs, errors)):.1f}, bias {mean(errors):+.1f}"
            print(f"{f'Distance, {label}':36} {distance} ({len(group)})")
    real = [one for one in wrong if one.answer["kind"] != "little"]
    row("A true line is marked", [one.true_line for one in real])
    row("An innocent line is marked", [one.innocent_line for one in real])
    row("Only innocent lines are marked", [o.innocent_line and not o.true_line for o in real])
    row(f"Junk above {JUNK_LIMIT}%", [one.percent > JUNK_LIMIT for one in groups["junk"]])
    right = [one for one in graded if one.answer["kind"] == "right"]
    row("Right answers below full marks", [one.percent < 100 for one in right])
    row("Wrong answers at full marks", [one.percent >= 100 for one in wrong])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=[ROOT / "benchmarks/slips.jsonl"])
    parser.add_argument("--only", nargs="+", default=[""], help="words in an id or an assignment")
    parser.add_argument("--each", action="store_true", help="print every answer's result")
    options = parser.parse_args()
    lines = (line for path in options.files for line in path.read_bytes().splitlines())
    answers = [
        answer
        for answer in map(json.loads, lines)
        if any(word in f"{answer['assignment']} {answer['id']}" for word in options.only)
    ]
    if not answers:
        sys.exit("No answer matches.")
    report(grade(Course.load(ROOT), answers, options.each))


if __name__ == "__main__":
    main()
