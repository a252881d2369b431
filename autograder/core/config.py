"""The schema of grading.yml. A bad value's message names its key."""

from datetime import datetime
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from autograder.core.errors import UserError

_PLAINLY = {
    "extra_forbidden": "no such key",
    "missing": "this key is missing",
    "float_type": "write a plain number, such as 10 or 2.5",
    "invalid_key": "no such key. Write a decimal with a point, such as 2.5",
    "string_type": "write text, in quotes",
    "tuple_type": "write a list, such as [first, second]",
    "dict_type": "expected `key: value` lines here",
    "model_type": "expected `key: value` lines here",
    "zoneinfo_str": "write a zone such as Asia/Kolkata, America/New_York or UTC",
}


def _read_due(value: Any) -> Any:
    from autograder.core.deadlines import read_moment  # Slow, and every command reads this module.

    if isinstance(value, int | float):
        raise ValueError("write the date as 2027-01-15 23:59")
    return read_moment(value) if isinstance(value, str) else value


def _importable(name: str) -> str:
    if not all(part.isidentifier() for part in name.split(".")):
        raise ValueError(f"write {name!r} as Python imports it, with commas between names")
    return name


def _inside_the_folder(path: str) -> str:
    if {"", ".", ".."} & set(path.split("/")) or {"\\", ":"} & set(path):
        raise ValueError(
            f"write {path!r} as a path below the notebook's folder, such as data/a.csv"
        )
    return path


Amount = Annotated[float, Field(ge=0, allow_inf_nan=False, strict=True)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False, strict=True)]
Slug = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]
Identifier = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
Importable = Annotated[str, AfterValidator(_importable)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Seeds(_Section):
    hidden: int | None = Field(default=None, ge=0, strict=True)  # A student kit has none.
    public: int = Field(ge=0, strict=True)


class Late(_Section):
    percent_per_day: Annotated[Amount, Field(le=100)] = 0
    grace_minutes: Amount = 0
    max_percent: Annotated[Amount, Field(le=100)] = 100
    slip_days: int = Field(default=0, ge=0, strict=True)  # Free late days, for the whole term.
    charged_by: Literal["autograder", "platform"] = "autograder"


class Slips(_Section):
    cost: Annotated[Positive, Field(le=1)] = 0.25  # A share of the exercise's points.


class Limits(_Section):
    cpu_seconds: Positive = 3  # For one call of a student's function.
    idle_seconds: Positive = 4  # Asleep or blocked, in one call.
    memory_mb: int = Field(default=1024, ge=64, strict=True)  # On top of the loaded libraries.


class Exercise(_Section):
    points: Amount
    requires: tuple[str, ...] = ()
    cpu_seconds: Positive | None = None
    mend: bool = True  # Whether a wrong answer is searched for slips.
    forbid: tuple[Importable, ...] = ()  # Modules and functions that an answer may not use.
    answers: tuple[str, ...] | None = None  # With `in_order`: its names, if not just its own.


class Assignment(_Section):
    title: str
    notebook: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*\.ipynb$")]
    due: Annotated[datetime | None, BeforeValidator(_read_due)] = None
    preload: tuple[str, ...] = ()
    forbid: tuple[Importable, ...] = ()  # For each of its exercises.
    files: tuple[Annotated[str, AfterValidator(_inside_the_folder)], ...] = ()
    in_order: bool = False  # Run the notebook from the top, and judge each exercise at its check.
    before_each_cell: str = ""  # With `in_order`: Python that sets a seed.
    exercises: dict[Identifier, Exercise] = {}
    written: dict[Identifier, Amount] = {}
    viva: Amount = 0  # Points for the page that `autograder viva` writes.

    @model_validator(mode="after")
    def _prerequisites_make_sense(self) -> Self:
        if not (self.exercises or self.written):
            raise ValueError("list at least one name under `exercises` or `written`")
        if self.before_each_cell and not self.in_order:
            raise ValueError("before_each_cell needs `in_order: true`")
        for name, exercise in self.exercises.items():
            if exercise.answers is not None and not self.in_order:
                raise ValueError(f"exercises.{name}.answers needs `in_order: true`")
            if exercise.requires and self.in_order:
                raise ValueError(f"exercises.{name}.requires does not work with `in_order`")
            for missing in set(exercise.requires) - set(self.exercises):
                raise ValueError(f"exercises.{name}.requires: no exercise here is {missing!r}")
        try:
            self.grading_order()
        except CycleError as error:
            raise ValueError(f"requires: {' -> '.join(error.args[1])} is a circle") from None
        return self

    def grading_order(self) -> list[str]:
        """Exercise names, each after its prerequisites."""
        graph = {name: exercise.requires for name, exercise in self.exercises.items()}
        return list(TopologicalSorter(graph).static_order())

    def prerequisites(self, name: str) -> set[str]:
        """What an exercise requires, directly or through others."""
        direct = self.exercises[name].requires
        return set(direct).union(*map(self.prerequisites, direct))


def viva_name(assignment: str) -> str:
    """What its mark is called, among the written answers."""
    return f"viva_{assignment}"


class Config(_Section):
    format: Literal[1] = 1
    version: str | None = None  # Of the release that the course came from.
    course_id: Slug
    title: str
    seeds: Seeds
    timezone: ZoneInfo = ZoneInfo("UTC")
    platform_timezone: ZoneInfo | None = None  # Of times in downloads, if it is not `timezone`.
    late: Late = Late()
    slips: Slips | None = None  # Without it, only the claims decide a score.
    limits: Limits = Limits()
    exchange: str | None = None  # nbgrader's exchange folder, if the course uses one.
    assignments: Annotated[
        dict[Slug, Assignment], BeforeValidator(lambda given: {} if given is None else given)
    ]

    @property
    def zone_of_downloads(self) -> ZoneInfo:
        return self.platform_timezone or self.timezone

    def by_hand(self, assignment: str) -> dict[str, float]:
        """The points of all that a person marks: the written answers, and the viva."""
        spec = self.assignments[assignment]
        return spec.written | ({viva_name(assignment): spec.viva} if spec.viva else {})

    @model_validator(mode="after")
    def _names_are_unique(self) -> Self:
        seen: set[str] = set()
        for assignment_id, assignment in self.assignments.items():
            for name in [*assignment.exercises, *self.by_hand(assignment_id)]:
                if name in seen:
                    raise ValueError(f"assignments.{assignment_id}: {name} is used twice")
                seen.add(name)
        return self


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """PyYAML lets a repeated key silently replace the first, which would change grades."""

    def construct_yaml_int(self, node: yaml.ScalarNode) -> int:
        """YAML 1.1 reads 010 as eight."""
        return int(node.value) if node.value.isdecimal() else super().construct_yaml_int(node)

    # Dates stay text, for pydantic to read, so that an impossible one is reported with its key.
    yaml_constructors = yaml.SafeLoader.yaml_constructors | {
        "tag:yaml.org,2002:timestamp": yaml.SafeLoader.construct_yaml_str,
        "tag:yaml.org,2002:int": construct_yaml_int,
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(None, None, f"{key.value} appears twice", key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


class _TextLoader(getattr(yaml, "CBaseLoader", yaml.BaseLoader)):  # type: ignore[misc]
    """Every value stays text, and a program's own tags are passed over."""


def load_yaml(data: bytes, file_name: str, as_text: bool = False) -> Any:
    try:
        return yaml.load(data, _TextLoader if as_text else _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        advice = "Indent evenly, with spaces and not tabs, and quote text that holds a colon."
        raise UserError(f"{file_name}{line}: {error.problem}. ({advice})") from None
    except yaml.YAMLError:
        raise UserError(f"{file_name} is not UTF-8 text. Save it as UTF-8.") from None


def explain(error: ValidationError, file_name: str) -> UserError:
    """Turn pydantic's report into one line for each bad key."""
    lines = [
        ".".join(map(str, problem["loc"])) + ": " + _PLAINLY.get(problem["type"], problem["msg"])
        for problem in error.errors()
    ]
    listed = "\n  ".join(line.replace("Value error, ", "").removeprefix(": ") for line in lines)
    return UserError(f"{file_name} is not valid:\n  {listed}")


def parse_config(data: bytes) -> Config:
    try:
        return Config.model_validate(load_yaml(data, "grading.yml"))
    except ValidationError as error:
        raise explain(error, "grading.yml") from None
