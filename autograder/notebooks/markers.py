"""nbgrader's markers around a solution. Kits carry this file, so it never spells them out."""

import re
import textwrap
from collections.abc import Callable

BEGIN, END = (f"### {word} SOLUTION" for word in ("BEGIN", "END"))
PROMPT = "### PROMPT:"  # In a region: the rest of this line is handed out, in place of the stub.
_PROMPT = re.compile(rf"(?m)^([ \t]*){PROMPT} ?(.*)\n")
_LINE = r"^(?P<indent>[ \t]*)[^\n]*?(?P<word>BEGIN|END) SOLUTION[^\n]*"
_MARKER = re.compile(_LINE, re.MULTILINE)


def words(source: str) -> list[str]:
    """BEGIN or END, for each marker in a cell."""
    return [marker["word"] for marker in _MARKER.finditer(source)]


def _pairs(source: str) -> list[tuple[re.Match[str], re.Match[str]]]:
    found = list(_MARKER.finditer(source))
    return list(zip(found[::2], found[1::2], strict=False))


def regions(source: str) -> list[str]:
    """The lines between each pair of markers, without the prompts."""
    return [_PROMPT.sub("", lines) for lines in _between(source)]


def _between(source: str) -> list[str]:
    return [source[begin.end() + 1 : end.start()] for begin, end in _pairs(source)]


def _rewrite(source: str, new: Callable[[str, str], str]) -> str:
    """`new` gets a region's lines and its indent, and returns what replaces it and its markers."""
    for (begin, end), lines in reversed(list(zip(_pairs(source), _between(source), strict=True))):
        source = source[: begin.start()] + new(lines, begin["indent"]) + source[end.end() :]
    return source


def replaced(source: str, body: str) -> str:
    """The cell with `body` in place of everything from its first marker to its last."""
    if not (pairs := _pairs(source)):
        return source
    begin, end = pairs[0][0], pairs[-1][1]
    return source[: begin.start()] + textwrap.indent(body, begin["indent"]) + source[end.end() :]


def stubbed(source: str, stub: str = "") -> str:
    """The cell with `stub` in place of each region that has no prompt."""

    def handed_out(lines: str, indent: str) -> str:
        prompts = [(own + text).rstrip() for own, text in _PROMPT.findall(lines)]
        return "\n".join(prompts) if prompts else textwrap.indent(stub, indent)

    return _rewrite(source, handed_out)


def unmarked(source: str, first_line: str = "") -> str:
    """The cell without its markers, and with `first_line` at the top of each region."""

    def answer(lines: str, indent: str) -> str:
        return (indent + first_line + "\n") * bool(first_line) + _PROMPT.sub("", lines)[:-1]

    return _rewrite(source, answer)
