"""What the solution and the known mistakes returned for the public cases, replayed in a kit."""

import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from autograder.core.course import Course
from autograder.core.errors import UserError
from autograder.core.submission import Cell
from autograder.grading.mistakes import defining_cell
from autograder.grading.reference import documented_items
from autograder.grading.slips.running import Known
from autograder.grading.slips.words import Words
from autograder.testing.suite import Claim
from autograder.testing.trees import same
from autograder.worker.messages import Call, Reply
from autograder.worker.process import GraderFault
from autograder.worker.wire import WireError, decode, encode

SOLUTION = ""  # In place of a mistake's id.
HASHES = " "  # Likewise, for what `known` gives.
# Last digits differ between machines. Doubles are tried first, so that near calls stay apart.
_TOLERANCES = (1e-12, 1e-6)


def recording_path(course: Course, assignment: str) -> Path:
    return course.suite("public", assignment) / "recording.msgpack"


@dataclass
class Recording:
    """A reference that needs no code. It is stored as plain data, never as a pickle."""

    starter: tuple[Cell, ...] = ()  # As handed out: the kit's own copy is the one being edited.
    replies: dict[Call, dict[str, Reply]] = field(default_factory=dict)  # Then by mistake.
    hints_of: dict[str, dict[str, str]] = field(default_factory=dict)
    parameters_of: dict[str, list[str]] = field(default_factory=dict)
    seeds: dict[str, int] = field(default_factory=dict)  # By claim.
    draws: dict[str, list[bytes]] = field(default_factory=dict)  # By claim, in .npy format.

    def to_bytes(self) -> bytes:
        distinct: dict[tuple[Any, ...], int] = {}  # Most mistakes share most of their replies.
        calls = [
            (
                (call.function, call.arguments, call.probe),
                {who: distinct.setdefault(r.pack(), len(distinct)) for who, r in replies.items()},
            )
            for call, replies in self.replies.items()
        ]
        tables = (self.hints_of, self.parameters_of, self.seeds, self.draws)
        return encode((self.starter, list(distinct), calls, tables))

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            starter, distinct, calls, tables = decode(path.read_bytes())
            pool = [Reply.unpack(packed) for packed in distinct]
            replies = {
                Call(*call): {who: pool[index] for who, index in found.items()}
                for call, found in calls
            }
            return cls(tuple(Cell(*cell) for cell in starter), replies, *tables)
        except (WireError, ValueError, TypeError, LookupError, OSError):
            raise UserError(f"{path} is missing or damaged. Download the kit again.") from None

    def reply(self, call: Call, mistake: str | None = None) -> Reply | None:
        if call not in self.replies:
            self.replies[call] = self._nearest(call)
        return self.replies[call].get(mistake or SOLUTION)

    def covers(self, call: Call) -> bool:
        return self.reply(call) is not None

    def _nearest(self, call: Call) -> dict[str, Reply]:
        arguments = decode(call.arguments)
        others = [
            (decode(other.arguments), replies)
            for other, replies in self.replies.items()
            if (other.function, other.probe) == (call.function, call.probe)
        ]
        for tolerance in _TOLERANCES:
            for recorded, replies in others:
                if same(arguments, recorded, rtol=tolerance, atol=tolerance):
                    return replies
        return {}

    def hints(self, exercise: str) -> dict[str, str]:
        return self.hints_of.get(exercise, {})

    def parameters(self, exercise: str) -> list[str]:
        return self.parameters_of[exercise]

    def item_names(self, exercise: str) -> dict[str, list[str]]:
        return documented_items(self.starter, exercise)

    def known(self, call: Call) -> Known | None:
        if reply := self.reply(call, HASHES):
            result, values, calls = reply.value
            return Known(frozenset(result), frozenset(values), calls)
        return None

    def words(self, exercise: str) -> Words:
        """Only what the handout says: the exercise's cell, and the two above it."""
        index = defining_cell(self.starter, exercise)
        handout = self.starter[max(index - 2, 0) : index + 1][::-1]
        return Words.from_handout("\n".join(cell.source for cell in handout))

    def rng(self, claim: Claim) -> "_Replay":
        return _Replay(self.draws.get(claim.id, []))

    def seed(self, claim: Claim) -> int:
        if claim.id not in self.seeds:
            raise GraderFault(f"tests/{claim.id} was not part of the release.")
        return self.seeds[claim.id]


class _Replay:
    """Gives the recorded draws in order, since NumPy's versions do not promise equal streams."""

    def __init__(self, draws: list[bytes]) -> None:
        self._draws = iter(draws)

    def __getattr__(self, method: str) -> Any:
        if method.startswith("_"):
            raise AttributeError(method)
        return self._draw

    def _draw(self, *_args: Any, **_kwargs: Any) -> Any:
        if (drawn := next(self._draws, None)) is None:
            raise GraderFault("A check drew a random number that is not on record.")
        array = np.load(io.BytesIO(drawn), allow_pickle=False)
        return array if array.ndim else array[()]
