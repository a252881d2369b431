import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_output
from nbgrader.nbgraderformat import reads
from term_course import make_course, solution_cells

from autograder.authoring.setup_cell import SETUP, hand_in_cell
from autograder.authoring.starters import generate, refresh
from autograder.core.errors import UserError


def test_a_starter_has_stubs_and_the_points_of_grading_yml(tmp_path):
    cells = solution_cells()
    cells[2].outputs = [new_output("stream", text="Secret output")]
    cells[2].metadata.nbgrader.points = 999
    cells[4].attachments = {"Secret.png": {"image/png": ""}}
    text = generate(make_course(tmp_path, cells), "a1").decode()

    starter = reads(text, 4).cells
    assert (
        starter[2].source == "def double(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
    )
    assert starter[5].source == "YOUR ANSWER HERE"
    assert [starter[n].metadata.nbgrader.points for n in (3, 5, 7, 9)] == [50, 12, 30, 8]
    assert "Secret" not in text


def test_a_written_questions_heading_follows_grading_yml(tmp_path):
    cells = solution_cells()
    cells[3].source = "### Why? (99 points)\nThe index fell (99 points)"
    starter = reads(generate(make_course(tmp_path, cells), "a1").decode(), 4).cells
    assert starter[4].source == "### Why? (12 points)\nThe index fell (99 points)"


def test_refresh_rewrites_only_what_is_stale(tmp_path):
    course = make_course(tmp_path)
    assert refresh(course, ["a1"]) == [course.starter("a1")]
    assert refresh(course, ["a1"]) == []
    course.starter("a1").write_bytes(b"edited")
    assert refresh(course) == [course.starter("a1")]


@pytest.mark.parametrize(
    ("index", "source", "message"),
    [
        (1, "def double(x):\n    ### BEGIN SOLUTION\n    return x + x", "Cell 2 has unpaired"),
        (1, "def double(x):\n    return x + x\n    ### END SOLUTION", "Cell 2 has unpaired"),
        (1, "def double(x):\n    return x + x", "double has no solution region"),
        (1, "def twice(x):\n    ### BEGIN SOLUTION\n    ### END SOLUTION", "needs `def double"),
        (0, "### BEGIN SOLUTION\nx\n### END SOLUTION", "grading.yml does not list"),
        (1, None, "Add a code cell that defines double"),
        (2, None, 'holds just check."double".'),
        (4, None, "cell that holds the model answer"),
    ],
)
def test_a_faulty_solution_is_refused_with_its_fix(tmp_path, index, source, message):
    cells = solution_cells()
    if source is None:
        del cells[index]
    else:
        cells[index].source = source
    with pytest.raises(UserError, match=message):
        generate(make_course(tmp_path, cells), "a1")


def test_a_copied_cell_is_refused(tmp_path):
    cells = solution_cells()
    cells.append(new_code_cell(cells[1].source, metadata=cells[1].metadata))
    with pytest.raises(UserError, match="2 cells have the grade_id double"):
        generate(make_course(tmp_path, cells), "a1")


def test_a_notebook_without_cell_ids_gives_the_same_bytes_each_time(tmp_path):
    course = make_course(tmp_path)
    notebook = nbformat.read(course.solution("a1"), 4)
    for cell in notebook.cells:
        del cell["id"]
    course.solution("a1").write_text(nbformat.v4.writes(notebook), encoding="utf-8")
    assert generate(course, "a1") == generate(course, "a1")


OLD_SETUP = """\
import sys
from pathlib import Path

if Path("kit.zip").exists():  # On Colab, upload kit.zip beside this notebook.
    shutil.unpack_archive("kit.zip", "kit")
sys.path[:0] = ["kit", "../.."]"""


@pytest.mark.parametrize(
    ("own", "kept"), [(None, False), (OLD_SETUP, False), (f"{OLD_SETUP}\nimport math", True)]
)
def test_the_setup_and_hand_in_cells_are_ours(tmp_path, own, kept):
    cells = solution_cells()
    if own:
        cells.insert(1, new_code_cell(own, metadata={"nbgrader": {"grade_id": "setup"}}))
    starter = reads(generate(make_course(tmp_path, cells), "a1").decode(), 4).cells
    assert (starter[1].source, starter[-1].source) == (SETUP, hand_in_cell("a1"))
    assert len(starter) == len(solution_cells()) + 3 + kept
    assert ("import math" in starter[2].source) == kept
    assert not any("unpack_archive" in cell.source for cell in starter)


def test_a_class_may_be_an_exercise(tmp_path):
    cells = solution_cells()
    region = ("### BEGIN SOLUTION", "return 'Secret'", "### END SOLUTION")
    method = "    def {}(self):\n" + "".join(f"        {line}\n" for line in region)
    cells[1] = new_code_cell("class double:\n" + method.format("__init__") + method.format("call"))
    cell = reads(generate(make_course(tmp_path, cells), "a1").decode(), 4).cells[2]
    assert cell.metadata.nbgrader.grade_id == "double" and "Secret" not in cell.source
    assert cell.source.count("NotImplementedError") == 2


@pytest.mark.parametrize("metadata", [{}, {"nbgrader": {"grade": True, "grade_id": "cell-1"}}])
def test_assert_cells_get_one_message_that_says_how_to_convert_them(tmp_path, metadata):
    cells = solution_cells()
    cells[2] = new_code_cell("assert double(1) == 2", metadata=metadata)
    cells[6] = new_code_cell("### BEGIN HIDDEN TESTS\nf()\n### END HIDDEN TESTS")
    with pytest.raises(UserError, match=r"test cells \(cell 3, 7\)") as refusal:
        generate(make_course(tmp_path, cells), "a1")
    assert "Add a code cell" not in str(refusal.value)


def test_a_lesson_may_have_asserts_of_its_own(tmp_path):
    cells = [*solution_cells(), new_code_cell("assert double(1) == 2")]
    assert b"assert double" in generate(make_course(tmp_path, cells), "a1")


def test_an_import_of_the_old_setup_cell_stays_if_the_lesson_uses_it(tmp_path):
    setup = new_code_cell(OLD_SETUP, metadata={"nbgrader": {"grade_id": "setup"}})
    cells = [setup, *solution_cells(), new_code_cell("print(sys.version)")]
    starter = reads(generate(make_course(tmp_path, cells), "a1").decode(), 4).cells
    assert [cell.source for cell in starter[:2]] == [SETUP, "import sys"]
