"""Sample notebooks in nbgrader's and Otter's formats."""

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output, new_raw_cell

from autograder.authoring import copying
from autograder.core.course import Course


def blank_course(course, folder):
    copying.copy(course, folder, b"", next_year=False, only=[])
    return Course.load(folder)


def save(path, cells, **metadata):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), path)
    return path


def cell(source, grade_id, new=new_code_cell, **flags):
    return new(source, metadata={"nbgrader": {"grade_id": grade_id, **flags}})


def answer(grade_id, source):
    return cell(source, grade_id, solution=True)


def graded(grade_id, points, source):
    return cell(source, grade_id, grade=True, points=points)


def solved(head, *lines):
    indent = "    " * bool(head)
    body = ["###BEGIN SOLUTION", *lines, "### END SOLUTION"]
    return "\n".join([head, *(indent + line for line in body)]).strip()


def hidden(source):
    return f"\n### BEGIN HIDDEN TESTS\n{source}\n### END HIDDEN TESTS"


MEAN = ["total = 0", "for value in values:", "    total = total + value"]
MEAN += ["return total / len(values)"]


def nbgrader_source(folder):
    """Worth 13 automatic points, and 6 by hand."""
    files = {
        "data/heights.csv": "150\n160\n185\n",
        "helper.py": "def twice(x):\n    return 2 * x\n",
        "key.py": "def score(picks):\n    return (picks['a'] == 3) + 2 * (picks['b'] == 1)\n",
        "marks.txt": "the answers",
        "figure.png": "a picture",
        "tallest.txt": "185",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    cells = [
        new_markdown_cell("# Heights\n\n![a figure](figure.png)"),
        cell("%matplotlib inline\nimport math\nSCALE = 100", "given", locked=True),
        answer("mean", solved("def mean(values):", *MEAN)),
        graded(
            "cell-1",
            3,
            '"""mean averages."""\nfrom nose.tools import assert_equal\n'
            "assert_equal(mean([1, 2, 6]), 3)"
            + hidden("assert math.isclose(mean([0.5, 7, 1, 2.5]), 2.75)\nassert mean([41]) == 41"),
        ),
        new_markdown_cell("Read the heights."),
        answer("read", solved("", "x = [int(line) for line in open('data/heights.csv')]")),
        graded("cell-2", 1, "assert len(x) == 3" + hidden("assert_equal(x, [150, 160, 185])")),
        new_markdown_cell("Convert them to metres."),
        answer("metres", solved("", "x = [height / SCALE for height in x]")),
        graded("cell-3", 1, "### AUTOTEST len(x)\n### HASHED AUTOTEST x[0] * SCALE"),
        answer("write", solved("", "print(max(x), file=open('tallest.txt', 'w'), flush=True)")),
        graded("cell-4", 1, "assert float(open('tallest.txt').read()) > 1"),
        answer("apply", solved("def apply(f, n):", "return [f(k + 1) for k in range(n)]")),
        graded(
            "cell-5",
            2,
            "from helper import twice\nassert apply(twice, 2) == [2, 4]"
            + hidden("assert apply(lambda k: k * k, 4) == [1, 4, 9, 16]"),
        ),
        answer("apply again", solved("def apply(f, n):", "return [f(k) for k in range(n)]")),
        graded("cell-6", 2, "assert apply(twice, 3) == [0, 2, 4]"),
        answer("picks", "picks = {'a': 3, 'b': 1}"),
        graded("cell-7", 3, hidden("from key import score\nscore(picks)")),
        new_markdown_cell("Why is the mean not the median?"),
        cell("It is pulled up.", "why", new_markdown_cell, grade=True, solution=True, points=1),
        cell("Ten minutes.", "survey", new_markdown_cell, grade=True, solution=True, points=0),
        new_markdown_cell("Print the heights."),
        cell("print(x)", "cell-8", grade=True, solution=True, points=2),
        cell(
            "Try other data.\n=== BEGIN MARK SCHEME ===\nOne for effort.\n=== END MARK SCHEME ===",
            "explore",
            new_markdown_cell,
            task=True,
            points=3,
        ),
    ]
    return save(folder / "heights.ipynb", cells)


def doctest(source, shown):
    output = new_output("execute_result", {"text/plain": shown}, execution_count=1)
    return new_code_cell(source, outputs=[output])


def question(settings, solution, tests=()):
    cells = [new_raw_cell(f"# BEGIN QUESTION\n{settings}"), new_markdown_cell("A question.")]
    cells += [new_raw_cell("# BEGIN SOLUTION"), *solution, new_raw_cell("# END SOLUTION")]
    if tests:
        cells += [new_raw_cell("# BEGIN TESTS"), *tests, new_raw_cell("# END TESTS")]
    return [*cells, new_raw_cell("# END QUESTION")]


def otter_master(folder):
    """Worth 7 automatic points, and 3 by hand."""
    config = '""" # BEGIN TEST CONFIG\n{}\n""" # END TEST CONFIG\n'.format
    cells = [
        new_raw_cell(
            "# ASSIGNMENT CONFIG\nseed: {variable: seed, autograder_value: 4242, student_value: 7}"
        ),
        new_code_cell("import otter\ngrader = otter.Notebook()\nimport random\nseed = 4242"),
        *question(
            "name: q1\npoints: 4",
            [new_code_cell("def cube(n):\n    return n * n * n # SOLUTION")],
            [
                doctest("cube(2)", "8"),
                doctest("# HIDDEN\ncube(-3) == -27", "True"),
                new_code_cell(
                    config("hidden: true\npoints: 2\nfailure_message: Try a half.")
                    + "def test_half(cube):\n    assert cube(0.5) == 0.125\n\n"
                    "test_half(cube)  # IGNORE"
                ),
            ],
        ),
        *question(
            "name: q2\npoints: [0, 3]",
            [
                new_code_cell(
                    "# BEGIN SOLUTION NO PROMPT\ndraw = random.Random(seed).randrange(1000)\n"
                    '# END SOLUTION\n""" # BEGIN PROMPT\ndraw = random.Random(...)\n'
                    '""" # END PROMPT\nkind = type(draw) # SOLUTION'
                )
            ],
            [
                doctest("kind", "<class 'int'>"),
                new_code_cell("# HIDDEN\nassert draw == random.Random(4242).randrange(1000)"),
            ],
        ),
        *question("name: q3\nmanual: true\npoints: 2", [new_markdown_cell("Because it is odd.")]),
        *question("name: q4\nmanual: true", [new_code_cell("print(cube(4)) # SOLUTION")]),
    ]
    return save(folder / "cubes.ipynb", cells)
