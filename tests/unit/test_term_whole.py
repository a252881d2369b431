"""One whole term on real nbgrader, by the commands in docs/term.md."""

import csv
import json
import os
import shutil
import subprocess
import sysconfig
import zipfile
from datetime import UTC, datetime, timedelta

import nbformat
import pytest
import yaml
from term_course import mark

from autograder.core.course import Course
from autograder.notebooks import markers

pytestmark = pytest.mark.slow
ID = "01_cells"


def grade_id(cell):
    return cell.metadata.get("nbgrader", {}).get("grade_id")


class Term:
    def __init__(self, course, folder):
        self.folder, self.root = folder, folder / "my course"
        self.out = self.root / "grades"
        self.solution = nbformat.read(course.solution(ID), 4)
        for part in (f"solutions/{ID}", "tests", "source_data"):
            skip = shutil.ignore_patterns("unit", "real", "__pycache__")
            shutil.copytree(course.root / part, self.root / part, ignore=skip)
        shutil.copy(course.root / "nbgrader_config.py", self.root)
        config = yaml.safe_load((course.root / "grading.yml").read_bytes())
        due = datetime.now(UTC) - timedelta(hours=3)
        config["assignments"] = {ID: config["assignments"][ID] | {"due": due.isoformat()}}
        config["exchange"] = "../exchange"
        # jsonschema works without this, and would spend seconds of each command importing it.
        (folder / "unwanted").mkdir()
        (folder / "unwanted/rfc3987_syntax.py").write_text("raise ImportError", encoding="utf-8")
        text = yaml.safe_dump(config, sort_keys=False)
        (self.root / "grading.yml").write_text(text, encoding="utf-8")

    def start(self, command, where=None):
        where = where or self.root
        environment = os.environ | {
            "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
            "JUPYTER_DATA_DIR": str(self.folder / "jupyter" / where.name),
            "JUPYTER_CONFIG_DIR": str(self.folder / "jupyter"),
            "PYTHONPATH": str(self.folder / "unwanted"),
        }
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        return subprocess.Popen(command.split(), cwd=where, env=environment, **pipes)

    def run(self, command, where=None, status=0):
        process = self.start(command, where)
        output, _ = process.communicate()
        assert process.returncode == status and "Traceback" not in output, output
        return output

    def as_student(self, student, action):
        home = self.folder / student
        home.mkdir(exist_ok=True)
        options = f"--course lstm-gru --Exchange.root=../exchange --student {student}"
        self.run(f"nbgrader {action} {ID} {options}", home)
        return home / ID

    def complete(self, path):
        """Fill in a fetched notebook with the solution's code and a sentence for each question."""
        notebook = nbformat.read(path, 4)
        solved = {grade_id(cell): cell.source for cell in self.solution.cells}
        for cell in notebook.cells:
            if cell.source == "YOUR ANSWER HERE":
                cell.source = "<script>document.title = 'ran'</script> My answer."
            elif cell.metadata.get("nbgrader", {}).get("solution"):
                cell.source = markers.unmarked(solved[grade_id(cell)])
        return notebook

    def result(self, student):
        return json.loads((self.out / f"results/{student}.json").read_bytes())

    def exported(self):
        self.run("nbgrader export")
        with (self.root / "grades.csv").open(encoding="utf-8", newline="") as file:
            return {
                row["student_id"]: (row["score"], row["status"]) for row in csv.DictReader(file)
            }


def test_the_whole_term(course, tmp_path):
    term = Term(course, tmp_path)
    assert "Choose from 01_cells" in term.run("nbgrader release_assignment nope", status=1)
    term.run(f"nbgrader generate_assignment {ID} --force")
    term.run(f"nbgrader release_assignment {ID}")
    assert "nbgrader collect" in term.run(f"nbgrader autograde {ID}", status=1)

    # Asha is right, and has an extension. Ben is late, misses an exercise and mangles his file.
    asha, ben = (term.as_student(name, "fetch_assignment") for name in ("asha", "ben"))
    assert sorted(path.name for path in asha.iterdir()) == ["cells.ipynb", "kit.zip"]
    assert "BEGIN SOLUTION" not in (asha / "cells.ipynb").read_text(encoding="utf-8")
    with zipfile.ZipFile(asha / "kit.zip") as kit:
        kit.extractall(asha / "kit")
    notebook, witness = term.complete(asha / "cells.ipynb"), tmp_path / "ran-in-a-kernel"
    notebook.cells.insert(0, nbformat.v4.new_code_cell(f"open({str(witness)!r}, 'w').close()"))
    nbformat.write(notebook, asha / "cells.ipynb")
    notebook = term.complete(ben / "cells.ipynb")
    for cell in notebook.cells:
        if cell.metadata.pop("nbgrader", {}).get("grade_id") == "gru_param_count":
            cell.source = "def gru_param_count(n, m):\n    return 0"
    (ben / "cells.ipynb").unlink()
    nbformat.write(notebook, ben / "final (2).ipynb")
    for student in ("asha", "ben"):
        term.as_student(student, "submit")
    [inbound] = (tmp_path / "exchange/lstm-gru/inbound").glob("ben+*")
    (inbound / "cells.ipynb").symlink_to(term.root / f"solutions/{ID}/cells.ipynb")
    extension = f"student,assignment,days\nasha,{ID},2\n"
    (term.root / "extensions.csv").write_text(extension, encoding="utf-8")

    term.run(f"nbgrader collect {ID}")
    collected = {path.suffix for path in term.out.glob("submitted/**/*") if path.is_file()}
    assert collected == {".ipynb", ".txt"}
    assert not (term.out / f"submitted/ben/{ID}/cells.ipynb").exists()
    term.run(f"nbgrader autograde {ID}")
    assert term.exported() == dict.fromkeys(["asha", "ben"], ("", "held: no-id unmarked"))
    assert "asha's 01_cells is left out" in term.run(f"nbgrader generate_feedback {ID}")
    term.run("autograder settle --out grades --kind no-id --all")
    habitual = term.result("ben")["exercises"]
    term.run("autograder grade grades/submitted --out elsewhere")
    direct = json.loads((term.root / "elsewhere/results/ben.json").read_bytes())["exercises"]
    assert direct == habitual

    own = Course.load(term.root)
    graders = [term.start("autograder grade grades/submitted --out grades") for _ in range(2)]
    for student in ("asha", "ben"):
        mark(own, "why_forget_bias", 4.5, comment=f"Show the working, {student}.", student=student)
    mark(own, "gru_param_count", 2, student="ben")
    mark(own, "lstm_or_gru", 6, student="ben")
    for grader in graders:
        output, _ = grader.communicate()
        assert grader.returncode == 0, output

    term.run(f"nbgrader autograde {ID} --force", term.out)
    assert "asha will see lstm_or_gru as pending" in term.run(f"nbgrader release_feedback {ID}")
    schemes = [c.source for c in term.solution.cells if "BEGIN SOLUTION" in c.source]
    secrets = [part.split("BEGIN SOLUTION")[1].strip()[:40] for part in schemes]
    for student, total in (("asha", "92.5"), ("ben", "85.5")):
        [fetched] = term.as_student(student, "fetch_feedback").glob("feedback/*/*.html")
        for path in (fetched, term.out / f"feedback/{student}.html"):
            text = path.read_text(encoding="utf-8")
            assert f"Show the working, {student}." in text and total in text
            assert [secret for secret in secrets if secret in text] == []
    assert term.exported() == {"asha": ("", "marks pending"), "ben": ("85.5", "graded")}
    assert not witness.exists() and not list(tmp_path.rglob("gradebook.db"))

    with (term.root / "grading.yml").open("a", encoding="utf-8") as file:
        file.write("colour: red\n")
    assert "colour: no such key" in term.run(f"nbgrader autograde {ID}", status=1)
