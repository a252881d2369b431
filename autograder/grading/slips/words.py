"""Code as words: those that an edit may borrow, and those by which two answers are compared."""

import ast
import re
import string
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from autograder.grading.slips.answer import Answer, children

_TOKEN = re.compile(
    r""""[^"\n]*"|'[^'\n]*'|\d*\.?\d+(?:e-?\d+)?|\w+|\*\*|//|[<>=!]=|[-+*/@^<>&|%]"""
)
_LITERAL = r"""-?\d*\.?\d+(?:e-?\d+)?|True|False|"[^"\s]+"|'[^'\s]+'"""


def tokens(text: str) -> list[str]:
    """The words of some code, with one spelling for each number and each quoted text."""
    return [
        token.replace('"', "'") if token[0] not in f".{string.digits}" else repr(float(token))
        for token in _TOKEN.findall(text)
        if token.isascii()
    ]


def dotted(node: ast.AST) -> str:
    """`a.b.c`, or nothing if the node is more than that."""
    if isinstance(node, ast.Attribute):
        return (root := dotted(node.value)) and f"{root}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def callee(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def literal(node: ast.AST) -> str:
    """One spelling for a constant, a negative number or a list of one constant. Else nothing."""
    match node:
        case ast.Constant(value) if value is not Ellipsis:
            return repr(value)
        case ast.UnaryOp(ast.USub(), ast.Constant(value)):
            return f"-{value!r}"
        case ast.List([ast.Constant(value)]):
            return f"[{value!r}]"
    return ""


def label(node: ast.AST, shared: Collection[str] = ()) -> str:
    """What a node does. Every variable has the same label, unless it is among `shared`."""
    match node:
        case ast.Name(name):
            return name if name in shared else "variable"
        case ast.Call():
            return "MatMult" if callee(node) in ("dot", "matmul") else callee(node)
        case ast.BinOp(op=op) | ast.UnaryOp(op=op) | ast.BoolOp(op=op) | ast.Compare(ops=[op, *_]):
            return type(op).__name__
        case ast.Constant(value):
            return repr(value)
        case ast.Attribute(attr=name):
            return name
    return "List" if isinstance(node, ast.Tuple) else type(node).__name__


def operands(node: ast.AST) -> list[ast.AST]:
    """What a node works on, without the names of functions and their modules."""
    if not isinstance(node, ast.Call):
        return [part for part in children(node) if not isinstance(part, ast.stmt)]
    owner = getattr(node.func, "value", node.func)
    return [*([] if dotted(owner) else [owner]), *node.args, *(k.value for k in node.keywords)]


def operations(nodes: Iterable[ast.AST], shared: Collection[str] = ()) -> Counter[str]:
    """The work in some code: each operation, with each thing that it is done to."""
    found: Counter[str] = Counter()
    pending = [(node, "") for node in nodes]
    while pending:
        node, outer = pending.pop()
        name = label(node, shared)
        if outer and not isinstance(node, ast.arguments | ast.arg):
            found[f"{outer} {name}"] += 1
        pending += ((part, name) for part in operands(node))
    return found


def likeness(a: Counter[Any], b: Counter[Any]) -> float:
    """From 0, for nothing in common, to 1."""
    return (
        2 * sum(min(n, b[key]) for key, n in a.items() if key in b) / (a.total() + b.total() or 1)
    )


class Use(NamedTuple):
    """One call: its arguments that are single names or constants, by position or by keyword."""

    function: str
    arguments: dict[int | str, str]


@dataclass
class Words:
    """Single names and constants of the solution. A kit takes them from the handout."""

    constants: list[str] = field(default_factory=list)
    functions: list[str] = field(default_factory=list)  # With their modules: np.linalg.norm
    of_one_argument: list[str] = field(default_factory=list)  # Those of them called on one value.
    methods: list[str] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)  # Of tokens, but for local names.
    size: int = 0  # In expressions.
    work: int = 0  # In operations.

    @classmethod
    def of(cls, answer: Answer) -> "Words":
        words = cls(size=answer.size, work=operations(answer.statements).total())
        nodes = list(answer.parents)
        local = {n.id for n in nodes if isinstance(n, ast.Name) and type(n.ctx) is ast.Store}
        inner = (n for n in nodes if isinstance(n, ast.FunctionDef) and n.col_offset)
        local |= {n.name for n in inner}
        arguments = {n.arg for n in nodes if isinstance(n, ast.arg)}
        for node in nodes:
            if isinstance(node, ast.Call):
                name = dotted(node.func)
                if name and name.partition(".")[0] not in local | arguments:
                    words.functions.append(name)
                    words.of_one_argument += [name] * (len(node.args) == 1 and not node.keywords)
                elif isinstance(node.func, ast.Attribute):
                    words.methods.append(node.func.attr)
                given: list[Any] = [
                    *enumerate(node.args),
                    *((k.arg or "", k.value) for k in node.keywords),
                ]
                single: dict[int | str, str] = {
                    key: literal(v) or (dotted(v) if dotted(v) not in local else "")
                    for key, v in given
                }
                words.uses.append(Use(callee(node), single))
            elif (text := literal(node)) and text != "''":
                words.constants.append(text)
        for found in (words.constants, words.functions, words.methods):
            found[:] = dict.fromkeys(found)
        words.counts.update(token for token in tokens(answer.text) if token not in local)
        return words

    @classmethod
    def from_handout(cls, text: str) -> "Words":
        """For a kit: the constants and settings that the student can read anyway."""
        words = cls(constants=[repr(ast.literal_eval(t)) for t in _readable(text)])
        settings = re.findall(rf"\b([a-z_]+)=({_LITERAL})", text)
        words.uses = [Use("", {key: value}) for key, value in dict.fromkeys(settings)]
        return words


def _readable(text: str) -> list[str]:
    found = re.findall(rf"(?<![\w.])(?:{_LITERAL})", text)
    return [t for t in dict.fromkeys(found) if "\\" not in t and not re.match(r"-?0\d", t)][:40]
