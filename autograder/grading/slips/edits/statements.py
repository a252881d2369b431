"""The pack for Python: statements dropped, moved, indented, added, or assigning in another way."""

import ast
import builtins
import textwrap
from difflib import get_close_matches
from itertools import permutations, product

import numpy as np

from autograder.grading.slips.answer import DEFINITIONS, Edit, Kind, is_idle, names_in
from autograder.grading.slips.edits.expressions import MEANT
from autograder.grading.slips.edits.scope import (
    CERTAIN,
    COMMON,
    LIKELY,
    PLAUSIBLE,
    RARE,
    REMOTE,
    STEP,
    UNCOMMON,
    Edits,
    Scope,
    family,
    rule,
)
from autograder.grading.slips.words import callee, dotted

_LOOPS = (ast.For, ast.While)
_STANDARD = ("collections", "itertools", "math")


def _first_in_function(scope: Scope, cost: float, kind: Kind, text: str) -> Edits:
    if isinstance(scope.function, ast.FunctionDef):
        first = scope.answer.beside(scope.function.body[0], text, after=False)
        yield scope.add(cost, kind, first, scope.statement)


@rule(ast.stmt, CERTAIN)
def undefined_name(scope: Scope, statement: ast.stmt) -> Edits:
    """Misspelt, or without its module, or never imported, or never given a first value."""
    error, _, name = scope.evidence.trace.run.error.partition(" ")
    if scope.evidence.crashed is not statement:
        return
    unset = [name] if error == "NameError" else sorted(scope.sets) * (error == "UnboundLocalError")
    for variable, value in product(unset, ("0", "[]", "{}", "()")):
        yield from _first_in_function(scope, COMMON, Kind.UNDEFINED, f"{variable} = {value}")
    if error != "NameError":
        return
    uses = [n for n in scope.answer.parents if isinstance(n, ast.Name) and n.id == name]
    uses = [use for use in uses if type(use.ctx) is ast.Load]
    functions = [*scope.words.functions, *scope.evidence.own.functions]
    modules = [f.rpartition(".")[0] for f in functions if "." in f]
    known = [k for k in (*scope.names, *functions, *dir(builtins)) if k != name]
    sizes = (f for a in scope.named("array", "list") for f in (f"len({a})", f"{a}.shape[1]"))
    options = dict.fromkeys([*scope.names, *scope.items, *sizes], PLAUSIBLE)
    options |= {f"{m}.{name}": LIKELY for m in modules if m != "np"}
    options |= dict.fromkeys(get_close_matches(name, known, 3, 0.5), CERTAIN + STEP)
    meant = [f for f in (*functions, *modules) if f.endswith(f".{name}")]
    meant += [item for item in scope.items if item.endswith(f"[{name!r}]")]
    meant += [f"np.{name}"] if hasattr(np, name) else ["np"] * (name == "numpy")
    meant += [name.title()] * (name in ("true", "false", "none"))
    for new, cost in (options | dict.fromkeys(meant, CERTAIN)).items():
        edit = scope.edit(cost, Kind.UNDEFINED, [(*scope.span(u), new) for u in uses], new, name)
        prefix = new.removesuffix(name)
        yield edit._replace(rule=f"prefix {prefix}") if prefix.endswith(".") else edit
    for line in (f"import {name}", *(f"from {module} import {name}" for module in _STANDARD)):
        yield scope.add(LIKELY, Kind.UNDEFINED, (0, 0, line + "\n"), statement)


@rule(ast.stmt, LIKELY)
def empty_input(scope: Scope, statement: ast.stmt) -> Edits:
    """A statement that raises, or a function that returns nothing, when an argument is empty."""
    empty = [
        name
        for name, fingerprint, kind in scope.evidence.trace.changes
        if kind == "list" and not fingerprint
    ]
    given = (
        [a.arg for a in scope.function.args.args]
        if isinstance(scope.function, ast.FunctionDef)
        else []
    )
    crashed = scope.evidence.crashed
    if crashed is statement or (not crashed and isinstance(statement, _LOOPS)):
        for name, value in product(
            dict.fromkeys(n for n in given if n in empty), ("0", "[]", "False")
        ):
            guard = f"if len({name}) == 0: return {value}"
            yield from _first_in_function(scope, LIKELY if crashed else RARE, Kind.CASE, guard)


@rule(ast.ImportFrom, CERTAIN)
def failed_import(scope: Scope, statement: ast.ImportFrom) -> Edits:
    """Its names are taken from where the solution has them."""
    module = statement.module or ""
    homes = [f.rpartition(".")[0] for f in scope.words.functions if "." in f]
    homes = [module.rpartition(".")[0] or module, *homes] * (scope.evidence.crashed is statement)
    for home in dict.fromkeys(homes):
        for moved in (statement.names, *([alias] for alias in statement.names)):
            lines = (
                f"from {home if alias in moved else module} import {ast.unparse(alias)}"
                for alias in statement.names
            )
            yield scope.put(CERTAIN, Kind.UNDEFINED, statement, "; ".join(lines))


@rule(ast.Assign | ast.AugAssign, CERTAIN)
def other_assignment(scope: Scope, statement: ast.Assign | ast.AugAssign) -> Edits:
    def becomes(cost: float, kind: Kind, text: str, name: str = "") -> Edit:
        return scope.put(cost, kind, statement, text)._replace(rule=name or text)

    target = statement.target if isinstance(statement, ast.AugAssign) else statement.targets[0]
    left, right, value = scope.source(target), scope.operand(statement.value), statement.value
    looping = any(isinstance(node, _LOOPS) for node in scope.answer.above(statement))
    if isinstance(statement, ast.AugAssign):
        sign = scope.source(statement)[len(left) :].partition("=")[0].strip()
        yield becomes(LIKELY, Kind.UPDATE, f"{left} = {right}", "replaces")
        yield becomes(COMMON, Kind.SHARED, f"{left} = {left} {sign} {right}")
        for new in MEANT.get(sign, "").split(",")[:3]:
            yield becomes(PLAUSIBLE, Kind.OPERATOR, f"{left} {new}= {right}")
    elif len(statement.targets) > 1:
        yield becomes(
            COMMON,
            Kind.SHARED,
            "; ".join(f"{scope.source(t)} = {right}" for t in statement.targets),
        )
    elif not isinstance(target, ast.Tuple):
        yield becomes(
            COMMON if looping else RARE, Kind.UPDATE, f"{left} = {left} + {right}", "adds"
        )
        if isinstance(value, ast.Call):  # As in `items = items.append(item)`.
            yield becomes(CERTAIN if scope.kind(value) == "none" else RARE, Kind.EXTRA, right)
            yield from (
                becomes(RARE, Kind.MISSING, f"{t} = {right}") for t in (f"{left}, _", f"_, {left}")
            )
        block = scope.answer.block(statement)
        for later in block[block.index(statement) + 1 :][:3] if block else ():
            match later:  # Two values of one kind, each under the other's name.
                case ast.Assign([ast.Name() as other]) if scope.kind(other) == scope.kind(target):
                    right_values = all(map(scope.evidence.is_right, (value, later.value)))
                    yield scope.swap(LIKELY if right_values else UNCOMMON, target, other)
    if looping:
        yield becomes(UNCOMMON, Kind.UPDATE, f"{left}.append({right})")
    if isinstance(target, ast.Subscript) and scope.kind(target.value) == "dict":
        table, key = scope.operand(target.value), scope.source(target.slice)
        yield becomes(COMMON, Kind.UPDATE, f"{left} = {table}.get({key}, 0) + {right}")
        yield becomes(UNCOMMON, Kind.UPDATE, f"{table}.setdefault({key}, {right})")


@rule(ast.Expr | ast.Return, CERTAIN)
def lost_value(scope: Scope, statement: ast.Expr | ast.Return) -> Edits:
    """A value that is computed and not kept, or a `return` of more or less than is needed."""
    text = scope.source(statement.value) if statement.value else ""
    options: list[tuple[float, Kind, str]] = []
    match statement:
        case ast.Expr(ast.Call(function, arguments) as call):
            if callee(call) == "print":
                options = [(UNCOMMON, Kind.MISSING, f"return {text[5:]}")]
            elif scope.answer.block(statement)[-1:] == [statement]:
                options = [(COMMON, Kind.MISSING, f"return {text}")]
            cost = PLAUSIBLE if scope.kind(call) in ("none", "") else CERTAIN
            for name in map(dotted, (getattr(function, "value", call), *arguments[:1])):
                options += [(cost, Kind.MISSING, f"{name} = {text}")] * (name in scope.names)
            if callee(call) in ("sort", "reverse") and (
                name := dotted(function).rpartition(".")[0]
            ):
                options += [(PLAUSIBLE, Kind.SHARED, f"{name} = {name}.copy(); {text}")]
        case ast.Expr(ast.Compare(_, [ast.Eq()])):
            options = [(CERTAIN, Kind.OPERATOR, text.replace("==", "=", 1))]
        case ast.Expr(value):
            options = [(LIKELY, Kind.MISSING, f"return {text}")]
            if isinstance(value, ast.BinOp) and isinstance(value.left, ast.Name):
                options += [(CERTAIN, Kind.UPDATE, f"{value.left.id} = {text}")]
        case ast.Return(ast.Call(ast.Attribute(ast.Name(name))) as call) if (
            scope.kind(call) == "none"
        ):
            options = [(CERTAIN, Kind.NAME, f"{text}; return {name}")]
        case ast.Return(ast.Tuple([_, *_] as items)):
            options = [(UNCOMMON, Kind.EXTRA, f"return {scope.source(item)}") for item in items]
        case ast.Return():
            options = [
                (RARE, Kind.NAME, f"return {v}") for v in ("0", "True", "False", "[]", *scope.names)
            ]
            for name, form in product(scope.names, ("return {0}, {1}", "return {1}, {0}")):
                cost = PLAUSIBLE if name in scope.unused else REMOTE
                options += [(cost, Kind.MISSING, form.format(text, name))]
    yield from (scope.put(cost, kind, statement, new) for cost, kind, new in options)


@rule(ast.Break | ast.Continue | ast.If | ast.FunctionDef, LIKELY)
def other_control(scope: Scope, statement: ast.stmt) -> Edits:
    start = scope.span(statement)[0]
    if isinstance(statement, ast.If):
        chained = scope.answer.text.startswith("elif", start)
        yield scope.edit(
            PLAUSIBLE, Kind.COMPARISON, [(start, start + 2 * chained, "el"[2 * chained :])]
        )
        yield scope.put(RARE, Kind.COMPARISON, statement.test, "True")
        if len(statement.orelse) == 1 and isinstance(other := statement.orelse[0], ast.If):
            pairs = [(statement.test, other.test), (statement.body[0], other.body[0])]
            changes = [(*scope.span(a), scope.source(b)) for p in pairs for a, b in permutations(p)]
            yield scope.edit(PLAUSIBLE, Kind.ORDER, changes)._replace(at=(start,))
    elif isinstance(statement, ast.FunctionDef):
        given = statement.args.args if statement.col_offset else []  # Not the handout's.
        for a, b in zip(given, given[1:], strict=False):
            yield scope.edit(LIKELY, Kind.ORDER, [(*scope.span(a), b.arg), (*scope.span(b), a.arg)])
    else:
        other_word = "continue" if isinstance(statement, ast.Break) else "break"
        yield scope.put(COMMON, Kind.OPERATOR, statement, other_word)


@rule(ast.stmt, CERTAIN)
def missing_return(scope: Scope, statement: ast.stmt) -> Edits:
    if isinstance(statement, ast.Return) or scope.function is scope.answer.tree:
        return
    if statement is [s for s in getattr(scope.function, "body", ()) if not is_idle(s)][-1]:
        names = [*dict.fromkeys([*sorted(scope.sets), *scope.names])]
        others = [*(f"len({name})" for name in scope.named("list")), "0", "True", "False"]
        options = dict.fromkeys(names, LIKELY - STEP) | dict.fromkeys(others, LIKELY)
        options |= {", ".join(some): COMMON for some in permutations(names[:6], 2)}
        options |= {", ".join(some): PLAUSIBLE for some in permutations(names[:4], 3)}
        for text, cost in options.items():
            change = scope.answer.beside(statement, f"return {text}")
            yield scope.edit(cost, Kind.LINE_MISSING, [change], text)


@rule(ast.stmt, CERTAIN)
def dropped(scope: Scope, statement: ast.stmt) -> Edits:
    if not isinstance(statement, (*DEFINITIONS, *_LOOPS)):
        cost = CERTAIN if isinstance(statement, ast.Raise) else UNCOMMON
        yield scope.put(cost, Kind.EXTRA, statement, "pass", drops=scope.source(statement))


@rule(ast.stmt, LIKELY)
def moved(scope: Scope, statement: ast.stmt) -> Edits:
    answer = scope.answer
    parent, block = answer.parents[statement], answer.block(statement)
    if isinstance(statement, DEFINITIONS) or parent is answer.tree or not block:
        return
    position, indent = block.index(statement), answer.indent(statement)
    text = textwrap.dedent(indent + scope.source(statement))

    def to(cost: float, anchor: ast.stmt, after: bool) -> Edit:
        changes = [(*scope.span(statement), "pass"), answer.beside(anchor, text, after)]
        return scope.edit(cost, Kind.PLACE, changes)._replace(at=scope.span(statement)[:1])

    outer = [n for n in list(answer.above(statement))[:2] if isinstance(n, (*_LOOPS, ast.If))]
    for depth, anchor in enumerate(outer):
        yield to((LIKELY if statement is block[-1] else UNCOMMON) + STEP * depth, anchor, True)
        yield to((COMMON if position == 0 else UNCOMMON) + STEP * depth, anchor, False)
    for after, distance in product((False, True), range(1, 5)):
        k = position + (distance if after else -distance)
        if 0 <= k < len(block) and not is_idle(inner := block[k]):
            yield to(PLAUSIBLE + STEP * distance, inner, after)
            while distance == 1 and isinstance(inner, (*_LOOPS, ast.If)):
                inner = inner.body[0 if after else -1]
                yield to(PLAUSIBLE if after else COMMON, inner, not after)
    if position and isinstance(loop := block[position - 1], _LOOPS):
        for last in block[position + 1 : position + 3]:  # Several lines that lost their indent.
            span = scope.span(statement)[0] - len(indent), scope.span(last)[1]
            lines = textwrap.dedent(answer.text[slice(*span)])
            indented = textwrap.indent(lines, answer.indent(loop.body[0]))
            yield scope.edit(PLAUSIBLE, Kind.PLACE, [(*span, indented)])


@rule(ast.stmt, LIKELY)
def added(scope: Scope, statement: ast.stmt) -> Edits:
    """One short statement at the end of a block: a value handed on, kept, counted or reset."""
    answer = scope.answer
    parent, block = answer.parents[statement], answer.block(statement)
    loops = [node for node in answer.above(statement) if isinstance(node, _LOOPS)]
    if isinstance(statement, ast.Expr | ast.If) and loops:  # The same step once more, after it.
        change = answer.beside(
            loops[0], textwrap.dedent(answer.indent(statement) + scope.source(statement))
        )
        yield scope.edit(PLAUSIBLE, Kind.LINE_MISSING, [change])
    if block[-1:] != [statement] or not isinstance(parent, (*_LOOPS, ast.If)):
        return
    inside, assigned = names_in(ast.walk(parent), ast.Store), names_in(answer.parents, ast.Store)
    read = {dotted(node): node for node in reversed(list(ast.walk(parent)))}
    options = {"break": RARE}
    for (name, kind), (value, other) in product(
        scope.names.items(), (scope.names | scope.items).items()
    ):
        if value.partition("[")[0] in inside and name not in inside:
            stale = family(kind) == "array" and name in read and name in assigned
            cost = (COMMON if stale else RARE) - 2 * STEP * (value in scope.unused)
            options |= {f"{name} = {value}": cost} if kind == other else {}
            options |= {f"{name}.append({value})": cost} if kind == "list" else {}
    options |= {f"{n} {sign}= 1": RARE for n in scope.named("int") for sign in "+-"}
    options |= {f"{n} = None": REMOTE for n in scope.named("int", "text") if n in inside}
    for text, cost in options.items():
        at = read.get(text.partition(" = ")[0], statement)  # A stale value shows where it is read.
        yield scope.add(
            cost, Kind.LINE_MISSING, answer.beside(statement, text), at, f"adds {' = ' in text}"
        )
