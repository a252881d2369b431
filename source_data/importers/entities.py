"""Named-entity corpora, from CoNLL columns or CSV, rewritten as IOB2 with PER, ORG and LOC."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from autograder.core.errors import UserError
from autograder.core.tables import read_table, read_text
from importers import Imported, some

ARTICLE = "-DOCSTART-"
KINDS = {
    **dict.fromkeys(("PER", "PERS", "PERSON"), "PER"),
    **dict.fromkeys(("ORG", "ORGANIZATION", "ORGANISATION"), "ORG"),
    **dict.fromkeys(("LOC", "LOCATION", "GPE", "GEO", "FAC", "FACILITY"), "LOC"),
}

_TAG = re.compile(r"(?:([BIESLU])[-_])?([A-Z][A-Z_]*)")
_OUTSIDE = ("O", "OTHER")
_TOKEN_HEADING = re.compile(r"(word|token)s?")
_TAG_HEADING = re.compile(r"((ner|bio|iob)[ _]?)?(tag|label)s?|ner|entity")
_SENTENCE_HEADING = re.compile(r"(sent(ence)?|tweet)[ _]?(#|id|idx|no|number)?")


class Token(NamedTuple):
    """A line of the source. One whose text is None ends a sentence."""

    line: int
    text: str | None = None
    tag: str = "O"


def read_entities(path: Path) -> Imported:
    lines = read_text(path).split("\n")
    has_header = any(_is_header(re.split(r"[,;\t|]", line.lower())) for line in lines[:20])
    tokens = _table_tokens(path) if has_header else _column_tokens(path, lines)

    blocks: list[list[str]] = [[]]
    kept: Counter[str] = Counter()
    dropped: Counter[str] = Counter()
    blank = []
    opened = 0
    inside = ""  # The kind of the entity that the next token could continue.
    for line, text, tag in tokens:
        if text is None or text == ARTICLE:
            blocks += [[f"{ARTICLE}\tO"], []] if text else [[]]
            inside = ""
            continue
        if not text:
            blank.append(str(line))
            continue
        if not (parts := _TAG.fullmatch(tag.upper())):
            raise UserError(f"{path}, line {line}: {tag!r} is not a tag such as O or B-PER.")
        prefix, kind = parts[1] or "I", "" if parts[2] in _OUTSIDE else parts[2]
        begins = bool(kind) and (prefix in "BSU" or kind != inside)
        inside = "" if prefix in "ELSU" else kind
        if kind in KINDS:
            kept[KINDS[kind]] += begins
            opened += begins and prefix not in "BSU"
            tag = f"{'B' if begins else 'I'}-{KINDS[kind]}"
        else:
            dropped[kind] += begins
            tag = "O"
        blocks[-1].append(f"{' '.join(text.split())}\t{tag}")
    if not kept:
        raise UserError(f"{path} has no token tagged as a person, organisation or location.")

    blocks = [block for block in blocks if block]
    while blocks[-1] == [f"{ARTICLE}\tO"]:  # Some corpora close an article with the marker.
        blocks.pop()
    if [f"{ARTICLE}\tO"] in blocks[1:] and blocks[0] != [f"{ARTICLE}\tO"]:
        blocks.insert(0, [f"{ARTICLE}\tO"])
    sentences = [block for block in blocks if block != [f"{ARTICLE}\tO"]]
    articles = len(blocks) - len(sentences)
    summary = (
        f"{len(sentences):,} sentences{f' in {articles:,} articles' if articles else ''} "
        f"({sum(map(len, sentences)):,} tokens; "
        + ", ".join(f"{kept[kind]:,} {kind}" for kind in ("PER", "ORG", "LOC"))
        + ")"
    )
    others = [f"{count:,} {kind}" for kind, count in (+dropped).most_common()]
    notes = [f"Entities of other kinds, now O: {some(others)}."] if others else []
    if blank:
        notes.append(f"Lines skipped for having a blank token: {some(blank)}.")
    if opened:
        notes.append(f"Entities that did not open with B-, and now do: {opened:,}.")
    return Imported("".join("\n".join(block) + "\n\n" for block in blocks), summary, notes)


def _column(heading: re.Pattern[str], cells: list[str]) -> int | None:
    names = (cell.strip('" ').lower() for cell in cells)
    return next((column for column, name in enumerate(names) if heading.fullmatch(name)), None)


def _is_header(cells: list[str]) -> bool:
    return None not in (_column(_TOKEN_HEADING, cells), _column(_TAG_HEADING, cells))


def _table_tokens(path: Path) -> Iterator[Token]:
    """A table's tokens. A sentence ends where its number changes, or else at a blank row."""
    header, rows = read_table(path, _is_header, "a Word and a Tag column")
    word, tag = (_column(heading, header) or 0 for heading in (_TOKEN_HEADING, _TAG_HEADING))
    number = _column(_SENTENCE_HEADING, header)
    sentence: list[str] = []
    for line, row in rows.items():
        if any(row[len(header) :]) or "\n" in "".join(row):
            raise UserError(f'{path}, line {line}: a token that holds , or " needs CSV quoting.')
        # Some tables number only a sentence's first row.
        label = [] if number is None else row[number].split()
        ends = label != sentence if label else line - 1 not in rows
        if ends:
            yield Token(line)
        sentence = label or sentence
        if row[word] or row[tag]:
            yield Token(line, row[word], row[tag])


def _column_tokens(path: Path, lines: list[str]) -> Iterator[Token]:
    """The tokens of a CoNLL file, whose columns are known only by what they hold."""
    # A token may hold a space, so tabs decide where there are any.
    rows = [
        [cell.strip() for cell in line.strip().split("\t")]
        if "\t" in line.strip()
        else line.split()
        for line in lines
    ]
    data = [row for row in rows if row and row[0] != ARTICLE and not row[0].startswith("#")]
    named = Counter(
        (len(row), column)
        for row in data
        for column, cell in enumerate(row)
        if column and (parts := _TAG.fullmatch(cell.upper())) and parts[2] in KINDS
    )
    if not named:
        raise UserError(
            f"{path} has no column of tags such as B-PER. Give a token and its tag on each line, "
            "or a CSV file with Word and Tag columns."
        )
    width, tag = named.most_common(1)[0][0]
    word = 1 if tag > 1 and all(row[0][0].isdigit() for row in data) else 0
    for line, row in enumerate(rows, 1):
        text = lines[line - 1].strip()
        if not row:
            yield Token(line)
        elif text.startswith((ARTICLE, "# newdoc")):
            yield Token(line, ARTICLE)
        elif len(row) == width and (row[0] != "#" or re.match(r"O$|[BIESLU]-", row[tag])):
            yield Token(line, row[word], row[tag])
        elif not re.match(r"#+( |$)", text):
            raise UserError(f"{path}, line {line}: expected {width} columns, not {len(row)}.")
