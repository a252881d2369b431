"""Small edits of a listing: slips to plant, mends to rule out, and lines to remove or move."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from autograder.viva.listing import Line, Listing

# For each operator: the slips that may be planted, and then the others that a mend may try.
_OPERATORS = {
    "+": ("- *", "/ @"),
    "-": ("+", "* /"),
    "*": ("+ /", "- @ **"),
    "/": ("*", "// + -"),
    "//": ("%", "/ *"),
    "%": ("//", "/"),
    "@": ("*", "+"),
    "**": ("*", ""),
    "&": ("|", "-"),
    "|": ("&", "-"),
    "+=": ("= -=", "*="),
    "-=": ("+= =", "/="),
    "*=": ("+= =", "/="),
    "/=": ("*=", "-= ="),
    "<": ("<= >", ">= == !="),
    "<=": ("< >=", "> == !="),
    ">": (">= <", "<= == !="),
    ">=": ("> <=", "< == !="),
    "==": ("!=", "< <= > >="),
    "!=": ("==", "< <= > >="),
    "and": ("or", ""),
    "or": ("and", ""),
}
_OPPOSITES = "zeros ones, zeros_like ones_like, min max, argmin argmax, minimum maximum, sum mean, "
_OPPOSITES += "vstack hstack, any all, append extend, floor ceil, keys values, head tail"
_OPPOSITE = {a: b for pair in _OPPOSITES.split(",") for a, b in (pair.split(), pair.split()[::-1])}
# What a mend may do to a whole value, so as to make up for a slip in another line.
_ADJUSTMENTS = (
    "-({})",
    "1 - ({})",
    "1 / ({})",
    "({}) + 1",
    "({}) - 1",
    "({}).T",
    "({})[::-1]",
    "not ({})",
)
_ORDERED = (ast.Sub, ast.Div, ast.FloorDiv, ast.MatMult, ast.Mod, ast.Pow)
_LOOPS = (ast.For, ast.While)


class Edit(NamedTuple):
    line: int
    text: str  # The whole line, afterwards.
    rule: str  # "" for an edit that is only tried as a mend, and is never planted.


class Move(NamedTuple):
    words: str  # "line 4 is removed"
    why: str  # What that does to the order of things, for the key.
    lines: range
    listing: Listing
    numbers: list[int]  # What each line of that listing is called on the page.


def edits(listing: Listing) -> list[Edit]:
    """Every small edit of one line."""
    found: dict[tuple[int, str], Edit] = {}
    script = _names(ast.Module([s for s in listing.tree.body if not _is_definition(s)], []))
    for top in listing.tree.body:
        editor = _Editor(listing, _names(top) if _is_definition(top) else script)
        for edit in editor.within(top):
            if edit.text != listing.texts[edit.line - 1] and (edit.rule or edit[:2] not in found):
                found[edit[:2]] = edit
    return list(found.values())


def variables(listing: Listing) -> list[list[str]]:
    """Those that each function or class sets."""
    return [_names(top) for top in listing.tree.body if _is_definition(top)]


def _is_definition(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.FunctionDef | ast.ClassDef)


def _names(top: ast.AST) -> list[str]:
    """The variables that it sets."""
    nodes = list(ast.walk(top))
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return sorted((stored | {n.arg for n in nodes if isinstance(n, ast.arg)}) - {"_", "self"})


class _Editor:
    def __init__(self, listing: Listing, names: list[str]) -> None:
        self._listing = listing
        self._names = names
        self._statement: ast.expr | None = None  # The last that stood alone on its line.

    def within(self, node: ast.AST, fair: bool = True) -> Iterator[Edit]:
        """A slip is not `fair` where only a memory of the handout's order could find it."""
        if isinstance(node, ast.JoinedStr | ast.Raise | ast.Assert | ast.arguments):
            return
        if isinstance(node, ast.Return):
            fair = not isinstance(node.value, ast.Tuple | ast.Name | ast.Constant)
        elif isinstance(node, ast.Tuple | ast.List):
            fair = fair and len(node.elts) < 3
        elif isinstance(node, ast.Call):
            fair = len(node.args) < 5
        elif not isinstance(node, ast.Name | ast.Constant):
            fair = True
        # Without its call, `found.append(x)` would be a line that plainly does nothing.
        fair = fair and node is not self._statement
        if isinstance(node, ast.Expr):
            self._statement = node.value
        if isinstance(node, ast.expr | ast.stmt) and node.lineno == node.end_lineno:
            for start, end, new, rule in self._replacements(node):
                line = self._listing.texts[node.lineno - 1].encode()
                text = line[:start].decode() + new + line[end:].decode()
                if rule == "dropped":  # Brackets left around one name would show the place.
                    text = re.sub(r"(?<![\w)\]])\((\w+)\)", r"\1", text)
                yield Edit(node.lineno, text, rule if fair else "")
        for child in ast.iter_child_nodes(node):
            # Nobody writes `0 - z` or a size of 0, so it would be found without thought.
            is_term = isinstance(node, ast.BinOp | ast.Tuple) and isinstance(child, ast.Constant)
            yield from self.within(child, fair and not is_term)

    def _replacements(self, node: ast.expr | ast.stmt) -> Iterator[tuple[int, int, str, str]]:
        """Each is a span of the line's bytes, its new text, and the rule."""
        text, line = self._listing.text_of, self._listing.texts[node.lineno - 1]

        def put(part: ast.expr | ast.stmt, new: str, rule: str = "") -> tuple[int, int, str, str]:
            return part.col_offset, part.end_col_offset or 0, new, rule

        def between(left: ast.expr, right: ast.expr) -> str:
            return line.encode()[left.end_col_offset : right.col_offset].decode()

        def operators(left: ast.expr, right: ast.expr) -> Iterator[tuple[int, int, str, str]]:
            gap = between(left, right)
            planted, others = _OPERATORS.get(old := gap.strip("() \t"), ("", ""))
            for new in (planted + " " + others).split():
                rule = "operator" if new in planted.split() else ""
                yield left.end_col_offset or 0, right.col_offset, gap.replace(old, new), rule

        def swap(left: ast.expr, right: ast.expr, rule: str) -> tuple[int, int, str, str]:
            new = text(right) + between(left, right) + text(left)
            return left.col_offset, right.end_col_offset or 0, new, rule

        match node:
            case ast.BinOp(left, operator, right):
                yield from operators(left, right)
                is_plain = not set("()") & set(between(left, right))
                yield swap(left, right, "order" * (is_plain and isinstance(operator, _ORDERED)))
                is_sum = isinstance(operator, ast.Add | ast.Sub)
                is_number = isinstance(left, ast.Constant)
                yield put(node, text(left), "dropped" * (is_sum and not is_number))
                yield put(node, text(right), "dropped" * (is_sum and is_number))
            case ast.AugAssign(left, _, right) | ast.Compare(left, _, [right]):
                yield from operators(left, right)
            case ast.BoolOp(_, [left, right, *_]):
                yield from operators(left, right)
            case ast.UnaryOp(_, operand) if not isinstance(operand, ast.Constant):
                yield put(node, text(operand), "dropped")
            case ast.Constant(bool(value)):
                yield put(node, str(not value), "number")
            case ast.Constant(int(value) | float(value)):
                for new in (value + 1, value - 1, -value, 0, 1):
                    # Nobody can be asked to remember a size such as 128.
                    yield put(node, str(new), "number" * ({value, new} == {0, 1}))
            case ast.Constant(str(value)):
                for other in sorted(set(re.findall(r"""["'](\w+)["']""", self._listing.source))):
                    yield put(node, text(node).replace(value, other)) if value else put(node, "''")
            case ast.Name(name, ast.Load()) if name in self._names:
                on_the_line = re.findall(r"\w+", line)
                for other in self._names:
                    yield put(node, other, "name" * (other not in on_the_line))
            case ast.Name(name) | ast.Attribute(_, name) if name in _OPPOSITE:
                yield put(node, text(node).removesuffix(name) + _OPPOSITE[name], "function")
            case ast.Attribute(value, "T"):
                yield put(node, text(value), "dropped")
            case ast.Call(_, [ast.Name() | ast.Subscript() | ast.Call() as only], []):
                yield put(node, text(only), "dropped")
            case ast.Call(_, parts) | ast.Tuple(parts) | ast.List(parts):
                for position, left in enumerate(parts):
                    for right in parts[position + 1 : position + 4]:
                        # The order of stacked arrays is the handout's choice, not the student's.
                        is_set = isinstance(getattr(node, "ctx", None), ast.Store)
                        yield swap(left, right, "order" * (is_set and len(parts) == 2))
        if isinstance(node, ast.Assign | ast.AugAssign | ast.Return | ast.Expr) and node.value:
            yield put(node, "pass")
            for value in getattr(node.value, "elts", [node.value]):
                yield from (put(value, form.format(text(value))) for form in _ADJUSTMENTS)


class _Place(NamedTuple):
    words: str
    why: str
    below: int  # A line.
    like: ast.stmt  # Whose indent it takes.


def moves(listing: Listing) -> Iterator[Move]:
    """Remove a line, move it into or out of a loop, or move it below the next."""
    for parent in ast.walk(listing.tree):
        block = getattr(parent, "body", None)
        for position, statement in enumerate(
            block if isinstance(block, list) and block[1:] else ()
        ):
            assert isinstance(block, list)
            first, last = statement.lineno, statement.end_lineno
            if isinstance(statement, ast.If) and last == first + 1:
                yield _moved(listing, f"lines {first} and {last} are removed", first, last)
            if _is_one_line(listing, statement):
                yield _moved(listing, f"line {first} is removed", first, first)
                for place in _places(listing, parent, block, position):
                    yield _moved(
                        listing, f"line {first} is moved {place.words}", first, first, place
                    )


def _places(
    listing: Listing, parent: ast.AST, block: list[ast.stmt], position: int
) -> Iterator[_Place]:
    after = block[position + 1 :]
    if isinstance(parent, _LOOPS) and not parent.orelse:
        words = f"out of the loop of line {parent.lineno}, to just"
        why = "It then runs once, on what the last pass left."
        yield _Place(f"{words} after it", why, parent.end_lineno or 0, parent)
        why = "It then runs once, before the first pass."
        yield _Place(f"{words} before it", why, parent.lineno - 1, parent)
    if loop := next((s for s in after if isinstance(s, _LOOPS)), None):
        words = f"into the loop of line {loop.lineno}, as its first line"
        why = "It then runs at the start of every pass."
        yield _Place(words, why, loop.body[0].lineno - 1, loop.body[0])
    if position and isinstance(above := block[position - 1], _LOOPS) and not above.orelse:
        words = f"into the loop of line {above.lineno}, as its last line"
        why = "It then runs inside the loop, first at the end of the first pass."
        yield _Place(words, why, above.end_lineno or 0, above.body[0])
    if after and _is_one_line(listing, after[0]) and not isinstance(after[0], ast.Return):
        line = after[0].lineno
        yield _Place(f"to just below line {line}", f"Line {line} then runs first.", line, after[0])


def _is_one_line(listing: Listing, statement: ast.stmt) -> bool:
    simple = (ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.Break, ast.Continue)
    return (
        isinstance(statement, simple)
        and statement.lineno == statement.end_lineno
        and listing.text_of(statement) == listing.texts[statement.lineno - 1].strip()
    )


def _moved(listing: Listing, words: str, first: int, last: int, to: _Place | None = None) -> Move:
    taken = range(first, last + 1)
    lines = [(n, line) for n, line in enumerate(listing.lines, 1) if n not in taken]
    if to:
        step, model = listing.lines[to.like.lineno - 1]
        text = model.removesuffix(model.lstrip()) + listing.texts[first - 1].lstrip()
        lines.insert(sum(n <= to.below for n, _ in lines), (first, Line(step, text)))
    version = Listing(tuple(line for _, line in lines))
    return Move(words, to.why if to else "", taken, version, [n for n, _ in lines])
