"""What is printed for one student, and in the key."""

from enum import IntEnum

from pydantic import BaseModel


class Worth(IntEnum):
    """How much understanding a question takes. Easy ones only fill a page that would be short."""

    EASY = 1
    FAIR = 2
    GOOD = 3


class Question(BaseModel):
    kind: str  # "change", "move", "shape" or "value".
    topic: str  # A few words, by which the key names it.
    ask: str
    given: list[str] = []  # The input, an argument to a line.
    lines: list[int] = []  # Those to mark in the listing.
    key: str
    worth: Worth


class Part(BaseModel):
    """One listing, and the questions about it."""

    exercise: str
    code: list[str]
    questions: list[Question]

    @property
    def marked(self) -> set[int]:
        return {line for question in self.questions for line in question.lines}


class Paper(BaseModel):
    parts: list[Part] = []

    @property
    def questions(self) -> list[Question]:
        return [question for part in self.parts for question in part.questions]
