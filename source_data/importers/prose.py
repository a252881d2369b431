"""Plain text for a character model, without what a publisher or an editor put around it."""

import re
import unicodedata
from pathlib import Path

from autograder.core.errors import UserError
from autograder.core.tables import read_text
from importers import Imported, downloads

FEWEST_CHARACTERS = 20_000

_GUTENBERG_MARK = re.compile(r"^ *\*{3} ?(START|END) OF TH\w+ PROJECT GUTENBERG.*$", re.MULTILINE)
# Its books are wrapped at 65 to 75 columns. A shorter line ends a paragraph, or is verse.
_WRAPPED_LINE = re.compile(r"^(.{50,})\n(?=\S)", re.MULTILINE)
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19]")


def read_prose(path: Path) -> Imported:
    text = path.read_text(encoding="latin-1") if downloads.NOVEL.is_at(path) else read_text(path)
    if found := _BINARY.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise UserError(
            f"{path}, line {line}: {found[0]!r} is not text. Save the file as plain UTF-8 text."
        )
    lines = unicodedata.normalize("NFC", text).replace("\xa0", " ").splitlines()
    text = "\n".join(line.rstrip() for line in lines)
    notes = []
    marks = {mark[1]: mark for mark in _GUTENBERG_MARK.finditer(text)}
    if marks:
        start = marks["START"].end() if "START" in marks else 0
        end = marks["END"].start() if "END" in marks else len(text)
        text = re.sub(r"(?<=\S) {2,}", " ", _WRAPPED_LINE.sub(r"\1 ", text[start:end]))
        notes.append("Removed Project Gutenberg's header and footer, and joined wrapped lines.")
    text = re.sub(r"\n{3,}", "\n\n", text).strip("\n") + "\n"
    if len(text) < FEWEST_CHARACTERS:
        raise UserError(
            f"{path} has {len(text) - 1:,} characters of text. A model needs at least "
            f"{FEWEST_CHARACTERS:,} to learn from, and does better with 300,000."
        )
    return Imported(text, f"{len(text):,} characters ({len(set(text)):,} different)", notes)
