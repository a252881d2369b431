"""Pair a donor's variables with the student's, by the values that they take and by their use."""

import ast
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import product
from typing import NamedTuple

from autograder.grading.slips.answer import DEFINITIONS, Answer, children, names_in
from autograder.grading.slips.words import label, likeness, operations, tokens

Changes = Sequence[tuple[str, int, str]]  # From the trace of one call.
# Beside a likeness of use, which is from 0 to 1.
_SAME_VALUES, _SAME_NAME, _SAME_KIND, _ENOUGH = 1.5, 0.5, 0.25, 0.45


class Part(NamedTuple):
    """An expression or a statement of a donor's."""

    node: ast.AST
    needs: set[str]  # The donor's variables that it reads.
    work: Counter[str]


@dataclass
class Aligned:
    """A right answer, in the student's names."""

    tree: ast.Module
    reproduced: set[str]  # Its variables whose last value the student's code gets, on every call.
    variables: set[str]

    @cached_property
    def parts(self) -> list[Part]:
        kinds = (ast.BinOp, ast.Call, ast.Subscript, ast.Compare, ast.BoolOp, ast.IfExp, ast.Tuple)
        kinds += (ast.ListComp, ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.If)  # type: ignore[assignment]
        parts = []
        for node in ast.walk(self.tree):
            if isinstance(node, kinds) and type(getattr(node, "ctx", None)) is not ast.Store:
                inside = list(ast.walk(node))
                own = {
                    n
                    for c in inside
                    if isinstance(c, ast.comprehension)
                    for n in names_in(ast.walk(c.target), ast.Store)
                }
                needs = names_in(inside, ast.Load) & self.variables - own
                parts.append(Part(node, needs, operations([node], self.variables)))
        return parts


def definition(tree: ast.Module, name: str) -> ast.FunctionDef | ast.ClassDef | None:
    found = (s for s in reversed(tree.body) if isinstance(s, DEFINITIONS) and s.name == name)
    return next(found, None)


def parameters(tree: ast.Module, name: str) -> list[str]:
    function = definition(tree, name)
    return [a.arg for a in function.args.args] if isinstance(function, ast.FunctionDef) else []


def helpers(tree: ast.Module, name: str) -> dict[str, ast.FunctionDef]:
    """The functions beside the exercise's own, and those directly inside it."""
    main = definition(tree, name)
    near = [*tree.body, *(main.body if isinstance(main, ast.FunctionDef) else ())]
    return {s.name: s for s in near if isinstance(s, ast.FunctionDef) and s.name != name}


def _signature(helper: ast.FunctionDef) -> list[str]:
    return [helper.name, *(argument.arg for argument in helper.args.args)]


def _helpers_alike(
    donor: Answer, answer: Answer, name: str
) -> list[tuple[ast.FunctionDef, ast.FunctionDef]]:
    """The pairs that may do one job, the likest first."""
    pairs = product(helpers(donor.tree, name).values(), helpers(answer.tree, name).values())
    alike = {
        pair: likeness(
            *(operations(s for s in ast.walk(f) if isinstance(s, ast.stmt)) for f in pair)
        )
        for pair in pairs
        if len(pair[0].args.args) == len(pair[1].args.args)
    }
    return sorted((pair for pair in alike if alike[pair] >= _ENOUGH / 2), key=lambda p: -alike[p])


@lru_cache(256)
def _uses(answer: Answer) -> dict[str, Counter[str]]:
    """For each variable, the operations that set it and those that read it."""
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    local = names_in(answer.parents, ast.Store)
    local |= {node.arg for node in answer.parents if isinstance(node, ast.arg)}
    for statement, own in answer.statements.items():
        for name in names_in(own, ast.Store):
            uses[name] += operations([statement])
        for node in own:
            if isinstance(node, ast.Name) and node.id in local:
                parent = answer.parents[node]
                place = children(parent).index(node)
                uses[node.id][f"in {label(answer.parents[parent])} {label(parent)} {place}"] += 2
    return {name: uses[name] for name in sorted(local - {"_"})}


def _values(traces: Sequence[Changes]) -> dict[str, Counter[object]]:
    values: dict[str, Counter[object]] = defaultdict(Counter)
    for number, changes in enumerate(traces):
        for name, fingerprint, _ in changes:
            if fingerprint:
                values[name][number, fingerprint] = 1
    return values


def align(
    donor: Answer, answer: Answer, name: str, ours: Sequence[Changes], theirs: Sequence[Changes]
) -> Aligned:
    """No two variables get the same name, so the donor stays right whatever is paired."""
    new = dict(zip(parameters(donor.tree, name), parameters(answer.tree, name), strict=False))
    for our_helper, their_helper in _helpers_alike(donor, answer, name):
        for a, b in zip(_signature(our_helper), _signature(their_helper), strict=True):
            if a not in new and b not in new.values():
                new[a] = b
    values = _values(ours), _values(theirs)
    kinds = [
        {n: kind for changes in side[::-1] for n, _, kind in changes} for side in (ours, theirs)
    ]
    scores = {
        (a, b): likeness(our_use, their_use)
        + _SAME_VALUES * likeness(values[0][a], values[1][b])
        + _SAME_NAME * (a == b)
        + _SAME_KIND
        * (a in kinds[0] and b in kinds[1])
        * (1 if kinds[0].get(a) == kinds[1].get(b) else -1)
        for a, our_use in _uses(donor).items()
        for b, their_use in _uses(answer).items()
        if a not in new and b not in new.values()
    }
    for (a, b), score in sorted(scores.items(), key=lambda item: -item[1]):
        if score >= _ENOUGH and a not in new and b not in new.values():
            new[a] = b
    last = [[{n: value for n, value, _ in changes} for changes in side] for side in (ours, theirs)]
    ends = {a: [found.get(a) for found in last[0]] for a in _uses(donor)}
    reached = [[found.get(b) for found in last[1]] for b in _uses(answer)]
    taken = set(tokens(answer.text))
    own = [*_uses(donor), *helpers(donor.tree, name)]
    new |= {a: f"{a}_2" for a in own if a not in new and a in taken}
    tree = ast.parse(donor.text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = new.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg, node.annotation = new.get(node.arg, node.arg), None
        elif isinstance(node, ast.FunctionDef) and node.name in helpers(donor.tree, name):
            node.name = new.get(node.name, node.name)
    # A value that is the same on every call could be met by chance.
    reproduced = (a for a, end in ends.items() if all(end) and len(set(end)) > 1 and end in reached)
    return Aligned(tree, {new.get(a, a) for a in reproduced}, {new.get(a, a) for a in _uses(donor)})


@lru_cache(16)
def contributing(answer: Answer, name: str) -> list[ast.stmt]:
    """The statements that have a part in the exercise's result."""
    return leading_to(answer.tree, {name}, results=True)


def leading_to(tree: ast.Module, wanted: set[str], results: bool) -> list[ast.stmt]:
    """The statements that the `wanted` names rest on. With `results`, so do their `return`s."""
    found: dict[ast.stmt, None] = {}
    needed = set(wanted)

    @cache
    def names(statement: ast.stmt) -> tuple[set[str], set[str]]:
        """Those read and those set. `a[i] = b` and `a.append(b)` both set `a`."""
        own = [part for part in children(statement) if not isinstance(part, ast.stmt)]
        for part in own:
            own += children(part)
        first = next((n.id for n in _leftmost(statement) if isinstance(n, ast.Name)), "")
        targets = (
            node for target in getattr(statement, "targets", ()) for node in ast.walk(target)
        )
        return names_in(own, ast.Load), {first, *names_in(targets, ast.Store)}

    @cache
    def overwritten(statement: ast.stmt, *later: ast.stmt) -> bool:
        """Whether the later lines set its variables again before they read them."""
        unread = names_in(ast.walk(statement), ast.Store) & names(statement)[1]
        for other in later if unread else ():
            if not unread.isdisjoint(names_in(ast.walk(other), ast.Load)):
                return False
            if isinstance(other, ast.Assign) and not (unread := unread - names(other)[1]):
                return True
        return False

    def visit(block: list[ast.stmt], inner: bool) -> bool:
        ends = (k + 1 for k, s in enumerate(block) if isinstance(s, ast.Return | ast.Raise))
        for k, statement in enumerate(block[: next(ends, None)]):
            reads, sets = names(statement)
            if isinstance(statement, DEFINITIONS):
                matters = statement.name in needed
                if matters and isinstance(statement, ast.ClassDef):
                    needed.update(getattr(method, "name", "") for method in statement.body)
                if matters or not results:
                    visit(statement.body, matters)
            elif hasattr(statement, "body"):
                matters = visit(statement.body, inner) | visit(
                    getattr(statement, "orelse", []), inner
                )
            elif isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr):
                matters = not needed.isdisjoint(sets) and not overwritten(
                    statement, *block[k + 1 :]
                )
            else:
                matters = inner
            if matters:
                found[statement] = None
                needed.update(reads)
        return any(statement in found for statement in block)

    size = -1
    while size < (size := len(found) + len(needed)):
        visit(tree.body, False)
    return list(found)


def _leftmost(node: ast.AST) -> list[ast.AST]:
    return [node, *(_leftmost(parts[0]) if (parts := children(node)) else ())]
