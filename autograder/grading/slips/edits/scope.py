"""What a rule is, and what it sees: one statement, and the names within its reach."""

import ast
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from autograder.grading.slips.align import Aligned
from autograder.grading.slips.answer import Change, Edit, Kind, names_in, spliced
from autograder.grading.slips.suspects import Evidence
from autograder.grading.slips.words import dotted, literal

# What an edit costs: how unlikely it is to be the mend. One unit is about a factor of three.
CERTAIN = -1.0  # The error all but names it.
LIKELY = 0.3
COMMON = 0.9
PLAUSIBLE = 1.3
UNCOMMON = 1.7
RARE = 2.1
REMOTE = 2.6
STEP = 0.4  # From one of those to about the next.
_NEARER = 0.7  # Off an edit that adds a word which the solution has, or drops one that it lacks.
_USES_SPARE = 0.9  # Off an edit that reads an unused variable, and on one that leaves one unused.
_RIGHT_VALUE = 1.7  # On an edit inside a value that the solution has too.

VALUE = "any expression that another value could replace"
_ATOMIC = (ast.Name, ast.Call, ast.Subscript, ast.Attribute, ast.List, ast.Dict, ast.ListComp)
_FUNCTIONS = (ast.FunctionDef, ast.Lambda)
Edits = Iterator[Edit]


class Rule(NamedTuple):
    applies_to: Any  # Types of node, or VALUE.
    least: float  # About the least that its edits cost. It is not run before that cost's turn.
    make: Callable[["Scope", Any], Iterable[Edit]]
    of_kinds: tuple[str, ...] = ()  # If given, only values of these families.


def rule(applies_to: Any, least: float, *of_kinds: str) -> Callable[[Callable[..., Edits]], Rule]:
    return lambda make: Rule(applies_to, least, make, of_kinds)


def wraps(of_kinds: str, cost: float, kind: Kind, forms: str) -> Rule:
    """A rule that puts each of some forms round a value: `wraps("list", RARE, kind, "set({})")`.

    The kind "unknown" is that of a value which was never computed.
    """

    def make(scope: "Scope", node: ast.expr) -> Edits:
        extra = 2 * STEP * (not scope.kind(node))
        for form in forms.split("; "):
            yield scope.put(cost + extra, kind, node, form.format(scope.operand(node)), form)

    return Rule(VALUE, cost - STEP, make, tuple(k.replace("unknown", "") for k in of_kinds.split()))


def family(kind: str) -> str:
    """The first word of a value's kind: "array" for "array 5 1". Unrelated to a slip's `Kind`."""
    return kind.partition(" ")[0]


class Scope:
    def __init__(self, evidence: Evidence, statement: ast.stmt, donor: Aligned | None) -> None:
        self.evidence, self.statement, self.donor = evidence, statement, donor
        self.answer, self.words, self.kind = evidence.answer, evidence.words, evidence.kind
        self.source, self.span = self.answer.source, self.answer.span
        self.nodes = self.answer.statements[statement]

    def applicable(self, rules: Sequence[Rule], cost: float) -> Iterator[tuple[Rule, Any, float]]:
        """Each rule and node, with what to add to its edits' cost. `cost` is the statement's."""
        # Values say less about a statement's place than about its parts.
        for rule in rules:
            if rule.applies_to is not VALUE and isinstance(self.statement, rule.applies_to):
                yield rule, self.statement, cost / 2
        inside: dict[ast.AST, float] = {}
        for node in self.nodes:
            parent = self.answer.parents[node]
            inside[node] = _RIGHT_VALUE if self.evidence.is_right(parent) else inside.get(parent, 0)
            if getattr(parent, "slice", None) is node:  # It may pick the value of another step.
                inside[node] /= 3
            # A right value may lack a last step, but nothing is wrong in how it is made.
            added, kind = cost + inside[node], family(self.kind(node))
            changed = added + _RIGHT_VALUE * (right := self.evidence.is_right(node))
            added -= 2 * STEP * (right and not inside[node] and isinstance(parent, ast.expr))
            is_value = self.is_value(node)
            for rule in rules:
                if rule.applies_to is not VALUE:
                    if isinstance(node, rule.applies_to):
                        yield rule, node, changed
                elif is_value and (not rule.of_kinds or kind in rule.of_kinds):
                    yield rule, node, added

    def is_value(self, node: ast.expr) -> bool:
        """Whether another value could stand here: not a target, a slice, a module or a callee."""
        parent = self.answer.parents[node]
        if type(getattr(node, "ctx", None)) in (ast.Store, ast.Del) or literal(node):
            return False
        if isinstance(node, ast.Slice | ast.Starred | ast.GeneratorExp | ast.Lambda | ast.Tuple):
            return False
        if isinstance(parent, ast.Subscript) and self.source(node) in ("np.r_", "np.c_", "np.s_"):
            return False  # They take any index, so a loop over one never ends.
        if getattr(parent, "attr", "") == "append" and self.kind(node) == "list":
            return False  # To append to a copy is only to switch the line off.
        if isinstance(parent, ast.Attribute) and self.kind(node) in ("", "module"):
            return not isinstance(node, ast.Name | ast.Attribute) or self.source(node) in self.names
        return getattr(parent, "func", None) is not node

    def operand(self, node: ast.AST) -> str:
        """Its text, in brackets unless it needs none."""
        return self.source(node) if isinstance(node, _ATOMIC) else f"({self.source(node)})"

    def around(self, outer: ast.AST, inner: ast.AST, text: str) -> str:
        """The text of `outer`, with `text` in place of `inner`."""
        (start, end), (left, right) = self.span(outer), self.span(inner)
        return f"{self.answer.text[start:left]}({text}){self.answer.text[right:end]}"

    def edit(
        self, cost: float, kind: Kind, changes: list[Change], adds: str = "", drops: str = ""
    ) -> Edit:
        """`adds` and `drops` are the words that come and go. Nearer the solution is likelier."""
        leaning = self.evidence.leaning
        cost -= _NEARER * (leaning(adds, 1) + _NEARER * leaning(drops, -1))
        cost += _USES_SPARE * ((drops in self.read_once) - (adds in self.unused))
        changes.sort()
        at = tuple(start for start, _, _ in changes)
        rule = f"{kind.name} {drops} {adds}" if adds or drops else changes[0][2]
        if kind is Kind.TEXT and adds.lower() == drops.lower():
            rule = "capitals"
        return Edit(cost, tuple(changes), kind, rule, at)

    def put(
        self, cost: float, kind: Kind, node: ast.AST, text: str, adds: str = "", drops: str = ""
    ) -> Edit:
        """An edit that replaces one expression or statement."""
        text = text if text.isidentifier() or isinstance(node, ast.stmt) else f"({text})"
        return self.edit(cost, kind, [(*self.span(node), text)], adds, drops)

    def swap(self, cost: float, a: ast.AST, b: ast.AST) -> Edit:
        def moved(node: ast.AST) -> str:
            bare = isinstance(node, ast.Slice | ast.Starred | ast.Constant)
            return self.source(node) if bare else self.operand(node)

        return self.edit(cost, Kind.ORDER, [(*self.span(a), moved(b)), (*self.span(b), moved(a))])

    def add(self, cost: float, kind: Kind, change: Change, at: ast.AST, rule: str = "") -> Edit:
        """An edit that adds a statement. It marks the line of `at`."""
        return Edit(cost, (change,), kind, rule or change[2], self.span(at)[:1])

    def with_arguments(
        self, cost: float, kind: Kind, call: ast.Call, parts: list[str], **words: str
    ) -> Edit:
        text = f"{self.operand(call.func)}({', '.join(parts)})"
        edit = self.edit(cost, kind, [(*self.span(call), text)], **words)
        return edit._replace(at=(self.span(call.func)[1] - 1,))

    def changed(self, node: ast.AST, edit: Edit) -> str:
        """The text of a node after an edit inside it."""
        start, end = self.span(node)
        inside = [(left - start, right - start, new) for left, right, new in edit.changes]
        return spliced(self.answer.text[start:end], inside)

    @cached_property
    def function(self) -> ast.AST:
        """The innermost function round the statement, or the module."""
        around = (n for n in self.answer.above(self.statement) if isinstance(n, ast.FunctionDef))
        return next(around, self.answer.tree)

    @cached_property
    def names(self) -> dict[str, str]:
        """The variables that may be set when the statement runs, the latest first, with kinds."""
        answer, statement = self.answer, self.statement
        outer = {statement, *answer.above(statement)}
        loops = (n.end_lineno or 0 for n in outer if isinstance(n, ast.For | ast.While))
        last = max(loops, default=statement.lineno - 1)
        found = []
        for node, parent in answer.parents.items():
            if isinstance(node, ast.arg):
                name = node.arg
            elif isinstance(node, ast.FunctionDef) and node not in outer:
                name = node.name
            elif isinstance(node, ast.Name) and type(node.ctx) is ast.Store:
                name = node.id
            else:
                continue
            chain = [parent, *answer.above(parent)]
            private = next(
                (n for n in chain if isinstance(n, ast.comprehension | ast.Lambda)), None
            )
            owner = next((n for n in chain if isinstance(n, _FUNCTIONS)), answer.tree)
            if statement in chain if private else owner in outer and node.lineno <= last:
                found.append(name)
        return {name: self.evidence.variables.get(name, "") for name in reversed(found)}

    @cached_property
    def items(self) -> dict[str, str]:
        """The items of the dicts among those variables: `p['bias']`."""
        variables = self.evidence.variables
        dicts = [name for name, kind in self.names.items() if kind == "dict"]
        dicts = [name for name in dicts if name not in self.unused] or dicts
        found: dict[str, str] = {}
        for name in sorted(dicts, key=lambda name: -self.evidence.reads[name]):
            for item in variables:
                key = item.removeprefix(name)
                if key.startswith("[") and not any(other.endswith(key) for other in found):
                    found[item] = variables[item]
        return found

    @cached_property
    def unused(self) -> set[str]:
        """What is computed and never read was probably meant to go somewhere."""
        return {name for name in self.names if not self.evidence.reads[name] and name != "_"}

    @cached_property
    def read_once(self) -> set[str]:
        assigned = (s.targets[0] for s in self.answer.statements if isinstance(s, ast.Assign))
        return {name for name in map(dotted, assigned) if self.evidence.reads[name] == 1}

    @cached_property
    def idle(self) -> set[str]:
        """The `unused` variables, and those that are only put in a tuple or a dict."""
        return {name for name in self.names if name not in self.evidence.worked_on and name != "_"}

    @cached_property
    def of_one_argument(self) -> list[str]:
        """The functions, of the solution's or the student's, that are called on one value."""
        found = (*self.words.of_one_argument, *self.evidence.own.of_one_argument)
        return [*dict.fromkeys(found), *(n for n, kind in self.names.items() if kind == "function")]

    def named(self, *families: str) -> list[str]:
        return [name for name, kind in self.names.items() if not kind or family(kind) in families]

    @cached_property
    def sets(self) -> set[str]:
        """The variables that the statement sets, its inner statements included."""
        return names_in(ast.walk(self.statement), ast.Store)
