"""What tests/hidden/<assignment>/ lists: known mistakes in *.yml, and donors in donors/*.yml."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, model_validator

from autograder.core.config import explain, load_yaml
from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.submission import Cell
from autograder.grading.slips.syntax import first_error
from autograder.notebooks import markers
from autograder.notebooks.ordered import ANSWER, check_cell


class Mistake(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    hint: str = ""  # Without one, the mistake is not matched by output: its suite names it.
    edit: dict[str, str] = {}  # Old text, which occurs once in the solution's cell, and new text.
    body: str | None = None  # Or a whole new body for the function.
    cost: Annotated[float, Field(gt=0, le=1, strict=True)] | None = None  # In place of slips.cost.

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not self.edit and self.body is None:
            raise ValueError("give an edit or a body")
        return self

    def applied_to(self, cells: Sequence[Cell], exercise: str) -> tuple[Cell, ...]:
        """The solution notebook's cells, with this mistake made in them."""
        index = defining_cell(cells, exercise)
        source = cells[index].source
        if self.body is not None:
            source = markers.replaced(source, self.body)
        for old, new in self.edit.items():
            if (count := source.count(old)) != 1:
                raise UserError(f"{old!r} is in the cell of {exercise} {count} times, not once.")
            source = source.replace(old, new)
        return (*cells[:index], cells[index]._replace(source=source), *cells[index + 1 :])


Catalogue = dict[str, dict[str, Mistake]]  # By exercise, then by id.
_CATALOGUE = TypeAdapter(Catalogue)
_DONORS = TypeAdapter(dict[str, list[str]])  # By exercise: the code of other right answers.


def defining_cell(cells: Sequence[Cell], exercise: str) -> int:
    """The cell with its `def` or `class`, or else the last answer cell above its check cell."""
    code = [(index, cell) for index, cell in enumerate(cells) if cell.kind == "code"]
    check = check_cell(cells, exercise)
    defining = [i for i, cell in code if re.search(rf"(?m)^(def|class) +{exercise}\b", cell.source)]
    if defining and not any((cell.grade_id or "").startswith(ANSWER) for cell in cells):
        return defining[0]
    if check is not None:
        answers = [
            index
            for index, (_, source, name) in code
            if markers.words(source) or name == exercise or (name or "").startswith(ANSWER)
        ]
        above = [i for i in answers if i <= check]
        return max([i for i in above if i in defining] or above, default=check)
    raise UserError(f"The solution notebook does not define {exercise}.")


def _read(course: Course, path: Path, schema: TypeAdapter[Any]) -> Any:
    name = path.relative_to(course.root).as_posix()
    try:
        return schema.validate_python(load_yaml(path.read_bytes(), name) or {})
    except ValidationError as error:
        raise explain(error, name) from None


def load_catalogue(course: Course, assignment: str) -> Catalogue:
    catalogue: Catalogue = {}
    for path in sorted(course.suite("hidden", assignment).glob("*.yml")):
        for exercise, mistakes in _read(course, path, _CATALOGUE).items():
            catalogue.setdefault(exercise, {}).update(mistakes)
    return catalogue


def load_donors(course: Course, assignment: str) -> dict[str, list[str]]:
    donors: dict[str, list[str]] = {}
    for path in sorted(course.suite("hidden", assignment).glob("donors/*.yml")):
        for exercise, sources in _read(course, path, _DONORS).items():
            for source in sources:
                if first_error(source) or not re.search(rf"(?m)^(def|class) {exercise}\b", source):
                    raise UserError(f"{path.name}: a donor must be Python that defines {exercise}.")
            donors.setdefault(exercise, []).extend(sources)
    return donors
