"""A course: its validated grading.yml and where its files are."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from autograder.core.config import Config, parse_config
from autograder.core.errors import UserError
from autograder.core.locate import CONFIG_FILE, find_course

Visibility = Literal["hidden", "public"]


@dataclass(frozen=True)
class Course:
    root: Path
    config: Config

    @classmethod
    def load(cls, given: Path | None = None) -> Self:
        root = find_course(given)
        return cls(root, parse_config((root / CONFIG_FILE).read_bytes()))

    def select(self, wanted: Sequence[str] = ()) -> list[str]:
        """The wanted assignment ids in course order, or all of them."""
        known = list(self.config.assignments)
        if not known:
            raise UserError(
                "The course has no assignments yet. Add one with `autograder import` or "
                "`autograder new`."
            )
        for unknown in sorted(set(wanted) - set(known)):
            raise UserError(f"There is no assignment {unknown!r}. Choose from {', '.join(known)}.")
        return [name for name in known if name in wanted or not wanted]

    def solution(self, assignment: str) -> Path:
        return self.root / "solutions" / assignment / self.config.assignments[assignment].notebook

    def starter(self, assignment: str) -> Path:
        """The notebook with stubs that students are given."""
        return self.root / "assignments" / assignment / self.config.assignments[assignment].notebook

    def files(self, assignment: str) -> tuple[tuple[str, bytes], ...]:
        """An assignment's data files, by their paths beside its notebook. A kit has them too."""
        places = (self.root / part / assignment for part in ("solutions", "blank", "assignments"))
        folder = next(filter(Path.is_dir, places), self.solution(assignment).parent)
        names = self.config.assignments[assignment].files
        for name in names:
            if not (folder / name).is_file():
                raise UserError(f"{folder / name} is missing, and grading.yml lists it in `files`.")
        return tuple((name, (folder / name).read_bytes()) for name in names)

    def suite(self, visibility: Visibility, assignment: str) -> Path:
        """The folder of an assignment's test_*.py files."""
        return self.root / "tests" / visibility / assignment
