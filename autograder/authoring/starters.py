"""The notebooks that students are given, made from the solutions by nbgrader's own passes."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors
from nbgrader.nbgraderformat import MetadataValidator, ValidationError

from autograder.authoring.setup_cell import ABOVE_HAND_IN, SETUP, guarded, hand_in_cell
from autograder.core.config import Assignment
from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.files import write_whole
from autograder.core.versions import EDITION, ID, load_pools, setting, stamped
from autograder.notebooks import markers
from autograder.notebooks.ordered import ANSWER
from autograder.records import rubric

_PASSES = (
    preprocessors.LockCells,
    preprocessors.ClearSolutions,
    preprocessors.ClearOutput,
    preprocessors.ClearHiddenTests,
    preprocessors.ClearMarkScheme,
    preprocessors.ComputeChecksums,
)
_MARKERS = f"`{markers.BEGIN}` and `{markers.END}` lines"
_LIKE_A_MARKER = re.compile(r"(?im)^[ \t]*#+ *(?:begin|start|end)(?: of)?[ _-]*solutions?\W*?$")
_SETUP, _HAND_IN = "setup", "hand_in"  # The grade_ids of the cells that we add.
# In a solution's own setup cell: the lines that found the kit in 1.0.0, and their imports.
_FINDS_KIT = re.compile(r"""(?m)^(if Path\(["']kit.zip.*(\n +.*)*|sys.path.*["']kit["'].*)""")
_ITS_IMPORTS = {"import importlib", "import shutil", "import sys", "from pathlib import Path"}
_HOW_TO_CONVERT = (
    "{where} has nbgrader test cells (cell {cells}). Here tests live outside the notebook, and "
    "`autograder import NOTEBOOK --as ID` moves them there."
)
# What other tools take out of a handout. Here it would stay in.
_FOREIGN = re.compile(
    r"(?m)#+ ?(SOLUTION( NO PROMPT)?|HIDDEN|IGNORE|SEED|(BEGIN|END) (PROMPT|IGNORE|TESTS?"
    r"|TEST CONFIG|QUESTION))[ \t]*$|^[ \t]*(\*\*SOLUTION:?\*\*|# ?(to_remove|@title Solution)\b"
    r"|#+ ?(HASHED )?AUTOTEST\b|#+ ?PROMPT:|```otter)"
)
_FOREIGN_TAGS = {"solution", "solutions", "answer"}
_TASK = "Make it a plain cell, add an answer cell below it, and list that under `written`."
_CODE_STUB, _TEXT_STUB = "# YOUR CODE HERE\nraise NotImplementedError()", "YOUR ANSWER HERE"


def generate(course: Course, assignment: str) -> bytes:
    """The student's notebook. The same solution and grading.yml always give the same bytes."""
    path = course.solution(assignment)
    where = path.relative_to(course.root)
    if not path.is_file():
        raise UserError(f"{where} is missing. Add it, or remove {assignment} from grading.yml.")
    try:
        notebook = _read(path)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise UserError(f"{where} is not a notebook. Open it in Jupyter and save it.") from None
    config = course.config.assignments[assignment]
    _label_new_cells(notebook, config)
    if tests := _assert_cells(notebook, config):
        raise UserError(_HOW_TO_CONVERT.format(where=where, cells=", ".join(tests)))
    problems = _marker_problems(notebook) + _mismatches(notebook, config)
    pools = load_pools(course, assignment)
    problems += _unlisted_files(notebook, config, path)
    problems += _unusable(notebook, config, bool(pools))
    if problems:
        raise UserError(f"{where} cannot be released:\n  " + "\n  ".join(problems))
    _normalise(notebook, config)
    _add_data_cell(notebook, assignment, config)
    _connect_to_kit(notebook, assignment)
    for cell in notebook.cells:
        cell.source = stamped(cell.source, course.config.seeds.public, pools)
    try:
        MetadataValidator().validate_nb(notebook)
        for step in _PASSES:
            prompted = [(c, c.source) for c in notebook.cells if markers.PROMPT in c.source]
            notebook, _ = step().preprocess(notebook, {})
            for cell, source in prompted if step is preprocessors.ClearSolutions else ():
                stub = _CODE_STUB if cell.cell_type == "code" else _TEXT_STUB
                cell.source = markers.stubbed(source, stub)
    except (RuntimeError, ValueError, ValidationError) as error:
        raise UserError(f"{where} cannot be released: {str(error).strip()}") from None
    for cell in notebook.cells:
        if _grade_id(cell) in config.written and rubric.split(cell.source)[1]:
            raise UserError(
                f"{where} cannot be released: students would see the marking scheme of "
                f"{_grade_id(cell)}. Move it above `{markers.END}`."
            )
    return (nbformat.writes(notebook) + "\n").encode("utf-8")


def handout(course: Course, assignment: str) -> dict[Path, bytes]:
    """The student's notebook, and the data files beside it."""
    starter = course.starter(assignment)
    files = {starter: generate(course, assignment)}
    return files | {starter.parent / name: data for name, data in course.files(assignment)}


def refresh(course: Course, assignments: Sequence[str] = ()) -> list[Path]:
    """Rewrite the stale starters among these assignments (default: all), and list them."""
    fresh: dict[Path, bytes] = {}
    for name in course.select(assignments):
        fresh |= handout(course, name)
    stale = [path for path in fresh if not path.is_file() or path.read_bytes() != fresh[path]]
    for path in stale:
        write_whole(path, fresh[path])
    return stale


def _read(path: Path) -> NotebookNode:
    """nbformat would give a random id to each cell that lacks one of its own."""
    content = json.loads(path.read_bytes()) | {"nbformat_minor": 5}
    taken: set[str | None] = {None}
    for number, cell in enumerate(content["cells"], 1):
        if cell.get("id") in taken:
            cell["id"] = f"unnamed-{number}"
        taken.add(cell["id"])
    return nbformat.v4.to_notebook_json(content)


def _grade_id(cell: NotebookNode) -> str | None:
    return cell.metadata.get("nbgrader", {}).get("grade_id")


def _defines(source: str, name: str) -> bool:
    return bool(re.search(rf"(?m)^(?:def|class) +{name}\b", source))


def _sets(source: str, name: str) -> bool:
    """Whether a variable of this name is the cell's answer."""
    return any(re.search(rf"(?m)^{name} *(:.*)?=(?!=)", lines) for lines in markers.regions(source))


def _label_new_cells(notebook: NotebookNode, config: Assignment) -> None:
    """An exercise's two cells are known by what they say, so nobody has to edit metadata."""
    for number, cell in enumerate(notebook.cells, 1):
        is_answer = bool(markers.words(cell.source))
        if config.in_order and is_answer:
            own = _grade_id(cell) or ""
            if own not in config.written and not own.startswith(ANSWER):
                cell.metadata.setdefault("nbgrader", {})["grade_id"] = f"{ANSWER}cell-{number}"
            continue
        for name in config.exercises if cell.cell_type == "code" else ():
            if is_answer and (_defines(cell.source, name) or _sets(cell.source, name)):
                cell.metadata.setdefault("nbgrader", {})["grade_id"] = name
            elif re.fullmatch(rf"check\([\"']{name}[\"']\)", cell.source.strip()):
                cell.metadata.setdefault("nbgrader", {})["grade_id"] = f"check_{name}"


def _assert_cells(notebook: NotebookNode, config: Assignment) -> list[str]:
    """The numbers of the cells that test an answer as plain nbgrader does."""
    checks = {f"check_{name}" for name in config.exercises}
    # A lesson may have asserts of its own, so they count only where nothing calls `check`.
    unchecked = not config.in_order and checks.isdisjoint(map(_grade_id, notebook.cells))
    found = []
    for number, cell in enumerate(notebook.cells, 1):
        flags = cell.metadata.get("nbgrader", {})
        if cell.cell_type != "code" or flags.get("solution") or markers.words(cell.source):
            continue
        graded = flags.get("grade") and not re.fullmatch(r"check\(.*\)", cell.source.strip())
        asserts = unchecked and re.search(r"(?m)^assert|BEGIN HIDDEN TESTS", cell.source)
        if _grade_id(cell) not in {*checks, *config.written} and (graded or asserts):
            found.append(str(number))
    return found


def _marker_problems(notebook: NotebookNode) -> list[str]:
    """nbgrader accepts an END without its BEGIN, and would release the lines above it."""
    problems = []
    for number, cell in enumerate(notebook.cells, 1):
        if (found := markers.words(cell.source)) != ["BEGIN", "END"] * (len(found) // 2):
            problems.append(f"Cell {number} has unpaired markers.")
        elif misspelt := _LIKE_A_MARKER.search(markers.stubbed(cell.source)):
            problems.append(f"Cell {number} has `{misspelt[0].strip()}`, which hides nothing.")
        elif foreign := _foreign_marker(cell):
            problems.append(f"Cell {number} has another tool's {foreign}, which hides nothing.")
    return [f"{problem} Put each answer between {_MARKERS}." for problem in problems]


def _foreign_marker(cell: NotebookNode) -> str:
    for found in _FOREIGN.finditer(markers.stubbed(cell.source)):
        # In text, `# SOLUTION` is a heading.
        if cell.cell_type != "markdown" or not found[1]:
            return f"`{found[0].strip()}`"
    tags = _FOREIGN_TAGS.intersection(cell.metadata.get("tags", ()))
    return f"tag `{min(tags)}`" if tags and not markers.words(cell.source) else ""


def _unlisted_files(notebook: NotebookNode, config: Assignment, solution: Path) -> list[str]:
    """A file beside the solution may be an answer key, so only listed ones are handed out."""
    text = "\n".join(cell.source for cell in notebook.cells)
    paths = (p for p in sorted(solution.parent.rglob("*")) if p.is_file() and p.suffix != ".ipynb")
    return [
        f"It names {name}, which students would not get. List it under `files` in grading.yml, "
        "or delete it if the notebook only writes it."
        for name in (path.relative_to(solution.parent).as_posix() for path in paths)
        if name not in config.files and re.search(rf"""["'(](\./)?{re.escape(name)}["') ]""", text)
    ]


def _add_data_cell(notebook: NotebookNode, assignment: str, config: Assignment) -> None:
    """On Colab the notebook is not in the kit's folder."""
    if config.files:
        source = f'import autograder\n\nautograder.copy_files("{assignment}")'
        first = next((i for i, c in enumerate(notebook.cells) if c.cell_type == "code"), 0)
        notebook.cells.insert(first, nbformat.v4.new_code_cell(source, id="kit-files"))


def _unusable(notebook: NotebookNode, config: Assignment, has_pools: bool) -> list[str]:
    """What the solution itself would pass with, but students would not."""
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    problems = [
        f"{name} requires {needed}, but no right version can stand in for a class, so a mistake in "
        f"it would cost twice. Let {name} take plain data, and remove that `requires`."
        for name, exercise in config.exercises.items()
        for needed in exercise.requires
        if re.search(rf"(?m)^class +{needed}\b", code)
    ]
    if has_pools and setting(ID).search(code) and not setting(EDITION).search(code):
        problems.append(f'Add the line `{EDITION} = ""` below {ID}. `release` fills it in.')
    return problems


def _mismatches(notebook: NotebookNode, config: Assignment) -> list[str]:
    wanted = {
        name: ("code", f"that defines {name}, its body between {_MARKERS}")
        for name in (() if config.in_order else config.exercises)
    }
    wanted |= {
        f"check_{name}": ("code", f'that holds just check("{name}")') for name in config.exercises
    }
    wanted |= dict.fromkeys(config.written, ("text or code", "that holds the model answer"))
    problems = [
        f"`release` adds a cell that is called {name}. Give yours another name in grading.yml."
        for name in (_SETUP, _HAND_IN)
        if name in wanted
    ]
    for name, (kind, role) in wanted.items():
        cells = [cell for cell in notebook.cells if _grade_id(cell) == name]
        if len(cells) > 1:
            problems.append(f"{len(cells)} cells have the grade_id {name}. Keep one.")
        elif not cells or (kind == "code" and cells[0].cell_type != kind):
            metadata = f', with the cell metadata {{"nbgrader": {{"grade_id": "{name}"}}}}'
            problems.append(f"Add a {kind} cell {role}{metadata * (kind != 'code')}.")
        elif cells[0].metadata.nbgrader.get("task"):
            problems.append(f"{name} is a task cell. {_TASK}")
        elif name in config.exercises:
            given = markers.stubbed(cells[0].source)
            if not markers.words(cells[0].source):
                problems.append(f"{name} has no solution region. Put its body between {_MARKERS}.")
            elif not (_defines(given, name) or _sets(cells[0].source, name)):
                problems.append(
                    f"The cell {name} needs `def {name}(...):` or `class {name}:` "
                    "above its markers."
                )
    for number, cell in enumerate(notebook.cells, 1):
        name, flags = _grade_id(cell) or "", cell.metadata.get("nbgrader", {})
        if name in config.exercises or name in config.written or name.startswith(ANSWER):
            continue
        if flags.get("task"):
            problems.append(f"Cell {number} is a task cell, whose points would be lost. {_TASK}")
        elif markers.words(cell.source) or (
            name not in wanted and any(map(flags.get, ("grade", "solution")))
        ):
            problems.append(
                f"Cell {number} ({name or 'no grade_id'}) is an answer or a check that grading.yml "
                "does not list. Add it under `exercises` or `written`."
            )
    return problems


def _normalise(notebook: NotebookNode, config: Assignment) -> None:
    """Take each cell's role and points from grading.yml, and drop what an editor left behind."""
    points = {f"check_{name}": exercise.points for name, exercise in config.exercises.items()}
    points |= config.written
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    notebook.metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    for index, cell in enumerate(notebook.cells):
        name = _grade_id(cell)
        cell.metadata.pop("execution", None)
        if name in config.written:
            if index:
                above = notebook.cells[index - 1]
                stated = rf"\1({points[name]:g} point{'s' * (points[name] != 1)})"
                above.source = re.sub(r"(?m)^(#+ .*)\([\d.]+ points?\)$", stated, above.source)
            cell.pop("attachments", None)  # They belong to the model answer.
        answer = name in {*config.exercises, *config.written} or (name or "").startswith(ANSWER)
        if answer or name in points:
            # nbgrader has no ungraded text answer, so one without points is graded out of 0.
            is_graded = name in points or cell.cell_type == "markdown"
            role = {"grade": is_graded, "solution": answer, "locked": not answer}
            cell.metadata.nbgrader = {"schema_version": 3, "grade_id": name, **role}
            if is_graded:
                cell.metadata.nbgrader.points = points.get(name or "", 0)


def _connect_to_kit(notebook: NotebookNode, assignment: str) -> None:
    """Put our setup cell above the first code cell, and the hand-in check last."""

    def ours(name: str, source: str) -> NotebookNode:
        role = {"schema_version": 3, "grade": False, "solution": False, "locked": True}
        metadata = {"nbgrader": role | {"grade_id": name}}
        return nbformat.v4.new_code_cell(source, id=f"kit-{name}", metadata=metadata)

    first = next((i for i, cell in enumerate(notebook.cells) if cell.cell_type == "code"), 0)
    cells = []
    for index, cell in enumerate(notebook.cells):
        if index == first:
            cells.append(ours(_SETUP, SETUP))
        if _grade_id(cell) in (_SETUP, _HAND_IN):
            cell.source = _still_needed(cell, notebook, assignment)
            if not cell.source:
                continue
            del cell.metadata["nbgrader"]
        if cell.cell_type == "code":
            cell.source = guarded(cell.source)
        if cell.source != ABOVE_HAND_IN:
            cells.append(cell)
    above = nbformat.v4.new_markdown_cell(ABOVE_HAND_IN, id="kit-above-hand-in")
    notebook.cells = [*cells, above, ours(_HAND_IN, hand_in_cell(assignment))]


def _still_needed(cell: NotebookNode, notebook: NotebookNode, assignment: str) -> str:
    """What a solution's own setup cell does besides finding the kit. It stays, as a plain cell."""
    rest = cell.source.replace(SETUP, "").replace(hand_in_cell(assignment), "")
    rest = _FINDS_KIT.sub("", rest)
    others = (c.source for c in notebook.cells if c is not cell and c.cell_type == "code")
    used = set(re.findall(r"(\w+)[.(]", "\n".join([rest, *others])))
    unused = {line for line in _ITS_IMPORTS if line.split()[-1] not in used}
    return "\n".join(line for line in rest.splitlines() if line not in unused).strip()
