"""Reading other tools' notebooks, and refusing those that cannot be imported."""

import pytest
from import_samples import (
    MEAN,
    answer,
    blank_course,
    doctest,
    graded,
    hidden,
    question,
    save,
    solved,
)
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell

from autograder.authoring import importing
from autograder.authoring.importing import delimiters, from_nbgrader, from_otter, nose
from autograder.core.errors import UserError
from autograder.notebooks import markers
from autograder.worker.sandbox import best_available

RIGHT = answer("a", solved("def mean(values):", *MEAN))
TEST = graded("t", 1, "assert mean([2]) == 2")
STUB = "def mean(values):\n    # YOUR CODE HERE\n    raise NotImplementedError()"


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ("not JSON", "is not a notebook"),
        ([new_code_cell("x = 1")], "neither nbgrader's"),
        ([new_code_cell("import autograder"), graded("t", 1, 'check("f")')], "one of ours"),
        ([answer("a", STUB), TEST], "students' copy"),
        ([answer("a", "### BEGIN SOLUTION\nx = 1"), TEST], "Cell 1 has `BEGIN SOLUTION` without"),
        ([RIGHT, graded("t", 1, "### END HIDDEN TESTS")], "Cell 2 has an unpaired"),
        ([RIGHT, graded("t", "many", "assert True")], "Cell 2 has 'many'"),
        ([RIGHT, graded("t", 1, "%%ipytest\ndef test(): ...")], "a test in %%ipytest"),
        ([RIGHT, graded("t", 1, "print 'hello'")], "Cell 2 is not Python 3"),
        ([RIGHT, graded("t", 1, hidden("assert mean([2]) == 3"))], "fails the test in cell 2"),
        ([answer("a", solved("", "import no_such\nmean = no_such.f")), TEST], "Install no_such"),
        ([answer("a", solved("", "from key import mean")), TEST], "may be an answer key"),
        ([new_raw_cell("# BEGIN QUESTION\nname: q")], "has no `# END QUESTION`"),
        (question("name: [", []), "not valid YAML"),
        (question("name: q", [new_code_cell("x = 1 # SOLUTION")], [doctest("x", "2")]), "not '2'"),
    ],
)
def test_a_bad_notebook_is_refused_and_changes_nothing(course, tmp_path, cells, said):
    blank, path = blank_course(course, tmp_path / "course"), tmp_path / "source/bad.ipynb"
    save(path, [] if isinstance(cells, str) else cells)
    if isinstance(cells, str):
        path.write_text(cells)
    (path.parent / "key.py").write_text("def mean(values):\n    return 2")
    before = {p: p.is_file() and p.read_bytes() for p in blank.root.rglob("*")}
    with pytest.raises(UserError, match=said):
        importing.add(blank, path, "bad", best_available())
    assert {p: p.is_file() and p.read_bytes() for p in blank.root.rglob("*")} == before


def test_another_language_and_a_taken_id_are_refused(course, tmp_path):
    path = save(tmp_path / "r.ipynb", [TEST], language_info={"name": "R"})
    with pytest.raises(UserError, match="is in R"):
        importing.add(course, path, "r", best_available())
    with pytest.raises(UserError, match="is taken by the assignment 01_cells"):
        importing.add(course, path, "01_Cells", best_available())


def test_otters_older_format_is_read():
    ask = "Halve it.\n\n<!--\n```\nBEGIN QUESTION\nname: {}\n{}\n```\n-->".format
    source = from_otter.read(
        [
            new_markdown_cell(ask("q1", "points: 3")),
            new_code_cell("half = 8 / 2 # SOLUTION"),
            doctest("## Test ##\nhalf > 0", "True"),
            doctest("# HIDDEN TEST\nhalf", "4.0"),
            new_markdown_cell(ask("q2", "manual: true")),
            new_markdown_cell("**SOLUTION:** It is even."),
        ]
    )
    assert [(t.points, t.visible) for t in source.tests] == [(1.5, "half > 0"), (1.5, "")]
    assert [(p.role, markers.stubbed(p.text)) for p in source.parts] == [
        *[("given", "Halve it."), ("answer", "half = ...")],
        *[("given", "Halve it."), ("written", "")],
    ]


@pytest.mark.parametrize(
    "use",
    [
        "from nose.tools import (assert_true,\n    assert_equal as same)\nsame(1, N)",
        "from nose.tools import *\neq_(1, N)",
        "import nose.tools as nt\nnt.assert_almost_equal(1, N)",
        "import nose.tools\nnose.tools.assert_in(N, [1])",
        "from nose import tools\nwith tools.assert_raises(KeyError):\n    {2: 2}[N]",
    ],
)
def test_nose_is_translated(use):
    translated = nose.translated(use, use)
    exec(translated, {"N": 1})
    with pytest.raises(AssertionError):
        exec(translated, {"N": 2})


def test_a_courses_own_markers_hide_what_they_hid_in_nbgrader(tmp_path):
    config = tmp_path / "nbgrader_config.py"
    config.write_text(
        "c = get_config()\n# c.ClearMarkScheme.begin_mark_scheme_delimeter = 'def'\n"
        "c.ClearSolutions.begin_solution_delimeter = 'KEY'\n"
        "c.ClearSolutions.end_solution_delimeter = 'END KEY'\n"
        "c.ClearHiddenTests.begin_test_delimeter = 'INICIO'\n"
        "c.ClearHiddenTests.end_test_delimeter = 'FIN'\n"
    )
    cells = [
        answer("a", "def f():\n    # KEY\n    return 42\n    # END KEY"),
        graded("t", 1, "assert f()\n# INICIO\nassert f() == 42\n# FIN"),
    ]
    notebook = tmp_path / "source/ps1/a.ipynb"
    assert {number for number, _ in delimiters.make_usual(cells, notebook)} == {1, 2}
    part, test = from_nbgrader.read(cells).items
    assert markers.stubbed(part.text, "pass") == "def f():\n    pass"
    assert test.visible == "assert f()" and "== 42" in test.code

    config.write_text("c.ClearHiddenTests.begin_test_delimeter = WORDS")
    with pytest.raises(UserError, match="write begin_test_delimeter as plain text"):
        delimiters.make_usual(cells, notebook)


def test_hidden_tests_with_a_misspelt_end_are_hidden_to_the_end_of_the_cell():
    code = "assert mean\n### BEGIN HIDDEN TEST\nassert mean([2]) == 2\n### END HIDENT TEST"
    source = from_nbgrader.read([RIGHT, graded("t", 1, code)])
    (test,) = source.tests
    assert test.visible == "assert mean" and "== 2" in test.code
    assert [number for number, _ in source.notes] == [2]
