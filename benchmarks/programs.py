"""How many of real students' wrong programs are shown lines, and at most half of their lines.

    python benchmarks/programs.py FILE.jsonl [--part held-out] [--sample N] [--each]

Each line of the file is a question of the Refactory data set (Hu et al., ASE 2019), with its
`functions`, `setup`, `solution`, `tests` and `programs`. Each test becomes a claim, and the
instructor's solution is the only donor. The data is not ours to ship.
"""

import argparse
import hashlib
import json
import random
import tempfile
from collections import Counter
from pathlib import Path

import nbformat
import yaml
from slips import pool_for

from autograder.core.course import Course
from autograder.core.submission import Cell
from autograder.runners.jobs import Job

PARTS = ("tuning", "held-out")
CLAIM = '''
@claim("{function}")
def test_{number}(student):
    """Case {number}."""
    assert student.{call} == {result}
'''


def part_of(identifier: str) -> str:
    """Two programs in five are held out. Tune on the others, and read only those."""
    return PARTS[hashlib.sha256(identifier.encode()).digest()[0] % 5 < 2]


def write_course(questions: list[dict], root: Path) -> Course:
    assignments = {}
    for question in questions:
        name, functions = f"q{question['question']}", question["functions"]
        exercises = {f: {"points": 10, "requires": functions[:k]} for k, f in enumerate(functions)}
        assignments[name] = {"title": name, "notebook": "work.ipynb", "exercises": exercises}
        cells = [nbformat.v4.new_code_cell(question[key]) for key in ("setup", "solution")]
        suite = f"from autograder.testing import claim\n{question['setup']}\n" + "".join(
            CLAIM.format(function=call.partition("(")[0], number=number, call=call, result=result)
            for number, (call, result) in enumerate(question["tests"])
        )
        files = {
            f"solutions/{name}/work.ipynb": nbformat.writes(nbformat.v4.new_notebook(cells=cells)),
            f"tests/hidden/{name}/test_work.py": suite,
            f"tests/public/{name}/test_work.py": suite,
        }
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True)
            (root / path).write_text(text, encoding="utf-8")
    config = {"format": 1, "version": "1", "course_id": "real", "title": "Real programs"}
    config |= {"seeds": {"hidden": 1, "public": 2}, "slips": {}, "limits": {"cpu_seconds": 0.3}}
    text = yaml.safe_dump(config | {"assignments": assignments}, sort_keys=False)
    (root / "grading.yml").write_text(text, encoding="utf-8")
    return Course.load(root)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--part", choices=PARTS, default=PARTS[0])
    parser.add_argument("--sample", type=int, help="this many wrong programs, and as many right")
    parser.add_argument("--each", action="store_true", help="print every wrong program's result")
    options = parser.parse_args()
    questions = [json.loads(line) for line in options.file.read_bytes().splitlines()]
    programs = [
        (q, p) for q in questions for p in q["programs"] if part_of(p["id"]) == options.part
    ]
    random.Random(0).shuffle(programs)
    wrong, right = ([(q, p) for q, p in programs if p["right"] is r] for r in (False, True))
    wrong, right = wrong[: options.sample], right[: options.sample]
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        course = write_course(questions, Path(folder))
        with pool_for(course, course.config.assignments) as pool:
            for question, program in sorted(wrong + right, key=lambda pair: pair[1]["id"]):
                cells = [Cell("code", question["setup"]), Cell("code", program["source"])]
                verdict = pool.grade(Job(f"q{question['question']}", cells))
                results = verdict.exercises.values()
                share = sum(r.score for r in results) / sum(r.max_score for r in results)
                if program["right"]:
                    counts["Right programs below full marks"] += share < 1
                    continue
                lines = sorted({line.line for result in results for line in result.lines})
                code = [text.strip() for text in program["source"].splitlines()]
                size = sum(1 for text in code if text and not text.startswith("#"))
                counts["Shown lines, at most half of the program"] += 0 < len(lines) <= size / 2
                counts["Shown more than half"] += len(lines) > size / 2
                counts["Wrong programs at 0"] += share == 0
                counts["Wrong programs at full marks"] += share == 1
                if options.each:
                    print(program["id"], f"{share:4.0%}", lines, "of", size, *verdict.flags)
    for label, count in counts.items():
        print(f"{label:44} {count} of {len(right if label.startswith('Right') else wrong)}")


if __name__ == "__main__":
    main()
