"""Edit grading.yml as text, at positions that PyYAML finds, so that comments and layout stay."""

import re
import textwrap
from collections.abc import Collection

import yaml

from autograder.core.errors import UserError


def text_of(data: bytes) -> str:
    """A valid grading.yml as PyYAML reads it, with plain line ends."""
    text = data.decode(yaml.reader.Reader(data).encoding or "utf-8")
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def scalar(value: str | int | None) -> str:
    """As YAML, quoted only where it has to be."""
    return yaml.safe_dump([value], default_flow_style=True).strip()[1:-1]


def with_value(text: str, keys: tuple[str, ...], value: str | int | None, remark: str = "") -> str:
    """The text with a new value for a key. A missing key at the top goes above `course_id`."""
    found = _find(text, keys)
    if found is None:
        first = _find(text, ("course_id",))
        if keys[1:] or first is None or _root(text).flow_style:
            raise _unusual(keys)
        at, indent = first[0].start_mark.index, " " * first[0].start_mark.column
        return f"{text[:at]}{keys[0]}: {scalar(value)}\n{indent}{text[at:]}"
    start, end = found[1].start_mark.index, found[1].end_mark.index
    if anchor := re.match(r"&\S+\s+", text[start:end]):  # Other keys may refer to it.
        start += anchor.end()
    line, newline, rest = text[end:].partition("\n")
    space, comment = " " * (start == end), f"  # {remark}" * bool(remark)
    return f"{text[:start]}{space}{scalar(value)}{line}{comment}{newline}{rest}"


def with_assignment(text: str, entry: str) -> str:
    """The text with these lines after the last assignment, indented as the others are."""
    found = _find(text, ("assignments",))
    if found and not found[1].value:  # A blank course.
        end = found[1].end_mark.index
        rest, _, after = text[end:].partition("\n")
        entry = textwrap.indent(entry.rstrip(), "  ")
        return f"{text[: found[0].end_mark.index]}:{rest}\n{entry}\n{after}"
    if found is None or not isinstance(found[1], yaml.MappingNode) or found[1].flow_style:
        raise _unusual(("assignments",))
    indent = " " * found[1].value[0][0].start_mark.column
    # A mapping ends where the next key starts, so step back over the comments above that key.
    lines = text[: found[1].end_mark.index].split("\n")
    while not lines[-1].strip() or lines[-1].startswith("#"):
        lines.pop()
    head = "\n".join(lines)
    return f"{head}\n\n{textwrap.indent(entry.rstrip(), indent)}" + (text[len(head) :] or "\n")


def without_assignments(text: str, unwanted: Collection[str]) -> str:
    found = _find(text, ("assignments",))
    if found is None or not isinstance(found[1], yaml.MappingNode) or found[1].flow_style:
        raise _unusual(("assignments",))
    starts = [key.start_mark.index - key.start_mark.column for key, _ in found[1].value]
    ends = [*starts[1:], found[1].end_mark.index]
    for (key, _), start, end in reversed(list(zip(found[1].value, starts, ends, strict=True))):
        if key.value in unwanted:
            text = text[:start] + text[end:]
    return text.rstrip() + "\n"


def split_off_own(text: str, *others: str) -> tuple[str, str]:
    """The text before, and from, the assignments at its very end that no other text has."""
    key, assignments = _root(text).value[-1]
    cut = len(text)
    if key.value == "assignments" and assignments.value and not assignments.flow_style:
        for name, _ in reversed(assignments.value):
            if any(_find(other, ("assignments", name.value)) for other in others):
                break
            cut = len(text[: name.start_mark.index].rstrip()) + 1
    return text[:cut], text[cut:]


def _root(text: str) -> yaml.MappingNode:
    root = yaml.compose(text, yaml.SafeLoader)
    assert isinstance(root, yaml.MappingNode)
    return root


def _find(text: str, keys: tuple[str, ...]) -> tuple[yaml.Node, yaml.Node] | None:
    node: yaml.Node = _root(text)
    pair = None
    for key in keys:
        if (pair := next((p for p in node.value if p[0].value == key), None)) is None:
            return None
        node = pair[1]
    return pair


def _unusual(keys: tuple[str, ...]) -> UserError:
    return UserError(
        f"Cannot edit {'.'.join(keys)} in grading.yml, so nothing was changed. "
        "Write that part as indented `key: value` lines, without braces or `<<`."
    )
