"""The pack for Python: edits inside one statement."""

import ast
import re
from collections.abc import Iterator
from itertools import combinations, product

from autograder.grading.slips.answer import Edit, Kind, children
from autograder.grading.slips.edits.scope import (
    COMMON,
    LIKELY,
    PLAUSIBLE,
    RARE,
    REMOTE,
    STEP,
    UNCOMMON,
    VALUE,
    Edits,
    Scope,
    family,
    rule,
    wraps,
)
from autograder.grading.slips.words import callee, literal

# What each operator may have been meant to be, the likeliest first.
MEANT = {
    "+": "-,*,/,@",
    "-": "+,/,*",
    "*": "@,+,/,-,**",
    "/": "//,*,-,+",
    "@": "*,+",
    "**": "*",
    "//": "/,%,*",
    "%": "//",
    "^": "**,&",
    "&": "|,and",
    "|": "&",
    "and": "or,&",
    "or": "and,|",
    "<": "<=,>,>=",
    "<=": "<,>=,>,==",
    ">": ">=,<,<=",
    ">=": ">,<=,<,==",
    "==": "!=,>=,<=",
    "!=": "==",
    "is": "is not,==",
    "is not": "is,!=",
    "in": "not in",
    "not in": "in",
}
_NUMERIC = ("array", "int", "float")

more_of_int = wraps(
    "int", RARE, Kind.MISSING, "-{}; range({}); max({}, 0); max({}, 1); 2 * {}; {} ** 2; ({}, 1)"
)
as_int = wraps("float", PLAUSIBLE, Kind.TYPE, "int({})")
more_of_float = wraps(
    "float", RARE, Kind.MISSING, "{} ** 2; abs({}); -{}; 1 - {}; 1 / {}; {} / 2; 2 * {}"
)
reversed_list = wraps("list unknown", PLAUSIBLE, Kind.SHAPE, "{}[::-1]; {}[0]")
as_item = wraps("list int text unknown", UNCOMMON, Kind.TYPE, "[{}]; ({},)")
as_list = wraps("list other", UNCOMMON, Kind.TYPE, "list({}); tuple({}); list({})[::-1]")
copied_rows = wraps("list", RARE, Kind.SHARED, "[list(row) for row in {}]")
more_of_list = wraps(
    "list",
    RARE,
    Kind.MISSING,
    "len({}); range(len({})); enumerate({}); sorted({}); set({}); [x for row in {} for x in row]",
)
cut_list = wraps("list text", RARE, Kind.INDEX, "{}[1:]; {}[:-1]; {}[-1]; {}[:1]")
more_of_dict = wraps("dict", PLAUSIBLE, Kind.MISSING, "{}.items(); {}.values(); len({})")
copied_dict = wraps("dict", RARE, Kind.SHARED, "dict({})")
lowered = wraps("text", REMOTE, Kind.MISSING, "{}.lower(); {}[0]")
negated = wraps("bool", UNCOMMON, Kind.COMPARISON, "not {}")
called = wraps("function", COMMON, Kind.MISSING, "{}()")


@rule(VALUE, COMMON, "int", "")
def one_more(scope: Scope, node: ast.expr) -> Edits:
    """Only a bound or an index is called off by one. In a formula, the 1 may stand for more."""
    above = list(scope.answer.above(node))[:3]
    bound = any(
        isinstance(n, ast.Subscript) or (isinstance(n, ast.Call) and callee(n).endswith("range"))
        for n in above
    )
    cost = PLAUSIBLE if scope.kind(node) else RARE
    for form in ("{} + 1", "{} - 1"):
        kind = Kind.RANGE if bound else Kind.MISSING
        yield scope.put(cost, kind, node, form.format(scope.operand(node)), form)


@rule(ast.BinOp | ast.Compare | ast.BoolOp, LIKELY)
def other_operator(scope: Scope, node: ast.BinOp | ast.Compare | ast.BoolOp) -> Edits:
    """Both as the typed sign alone, which may regroup the terms, and with the grouping kept."""
    parts = [part for part in children(node) if isinstance(part, ast.expr)]
    kind = Kind.OPERATOR if isinstance(node, ast.BinOp) else Kind.COMPARISON
    for left, right in zip(parts, parts[1:], strict=False):
        start, end = scope.span(left)[1], scope.span(right)[0]
        sign = re.search(r"[^\s()\\]+( not| in)?", scope.answer.text[start:end])
        assert sign
        for rank, new in enumerate(filter(None, MEANT.get(sign[0], "").split(","))):
            if new == "**" and literal(right) not in ("2", "0.5"):  # Another may never end.
                continue
            if new != "@" or all(family(scope.kind(part)) in ("array", "") for part in parts):
                cost, change = (
                    COMMON + STEP * rank,
                    (start + sign.start(), start + sign.end(), f" {new} "),
                )
                yield scope.edit(cost, kind, [change], new, sign[0])
                if kind is Kind.OPERATOR and ast.BinOp in map(
                    type, (*parts, scope.answer.parents[node])
                ):
                    text = f" {new} ".join(map(scope.operand, parts))
                    yield scope.put(cost + STEP, kind, node, text, new, sign[0])


@rule(ast.BinOp | ast.IfExp | ast.Call | ast.Tuple | ast.List | ast.Dict | ast.DictComp, COMMON)
def swapped(scope: Scope, node: ast.expr) -> Edits:
    parts: list[ast.expr] = []
    match node:
        case ast.BinOp(left, op, right) if not isinstance(op, ast.Mult | ast.Pow):
            if not isinstance(op, ast.Add) or family(scope.kind(node)) not in _NUMERIC:
                parts = [left, right]
        case ast.IfExp(_, left, right) | ast.DictComp(left, right):
            parts = [left, right]
        case ast.Call(args=parts) | ast.Tuple(parts) | ast.List(parts) | ast.Dict(values=parts):
            pass
    # Two variables that trade places change every later line, so those lines are tried first.
    wide = type(getattr(node, "ctx", None)) is ast.Store or isinstance(scope.statement, ast.For)
    for (i, a), (j, b) in combinations(enumerate(parts[:12]), 2):
        if scope.source(a) != scope.source(b):
            unlike = family(scope.kind(a)) != family(scope.kind(b))
            yield scope.swap(COMMON + STEP * (wide + (j > i + 1) + unlike), a, b)


@rule(ast.Tuple | ast.List, PLAUSIBLE)
def other_items(scope: Scope, node: ast.Tuple | ast.List) -> Edits:
    """An item dropped, moved, repeated or added."""
    parts, listed = node.elts, isinstance(node, ast.List)
    texts = [scope.source(part) for part in parts]

    def becomes(cost: float, kind: Kind, items: list[str], at: int, **words: str) -> Edit:
        text = f"[{', '.join(items)}]" if listed else f"({', '.join(items)},)"
        edit = scope.edit(cost, kind, [(*scope.span(node), text)], **words)
        return edit._replace(at=scope.span(parts[min(at, len(parts) - 1)])[:1])

    if not 0 < len(parts) <= 12 or any(isinstance(part, ast.Slice) for part in parts):
        return
    for i, text in enumerate(texts):
        rest = texts[:i] + texts[i + 1 :]
        yield becomes(RARE, Kind.EXTRA, rest, i, drops=text)
        for j in (j for j in range(len(parts)) if abs(i - j) > 1):
            yield becomes(REMOTE, Kind.ORDER, [*rest[:j], text, *rest[j:]], i)
    stored = type(node.ctx) is ast.Store
    for new in ["_"] if stored else ["1", *(name for name in scope.names if name not in texts)]:
        for j in range(len(parts) + 1):
            cost = UNCOMMON if new in ("1", "_") or new in scope.unused else REMOTE
            yield becomes(cost, Kind.MISSING, [*texts[:j], new, *texts[j:]], j, adds=new)


@rule(ast.Constant | ast.UnaryOp, LIKELY - STEP)
def other_constant(scope: Scope, node: ast.expr) -> Edits:
    old, parent = literal(node), scope.answer.parents[node]
    if not old or literal(parent).startswith("-"):
        return
    value = ast.literal_eval(old) if old[0] != "-" or old[1].isdigit() else None
    power = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Pow)
    borrowed = [c for c in scope.words.constants if c[0] != "["]
    kind, options = Kind.NAME, dict.fromkeys(["0", "1", "[]", "-1", *scope.names], RARE)
    if isinstance(value, bool):
        kind, options = Kind.SETTING, {str(not value): COMMON}
    elif isinstance(value, str):
        keys = [item[item.index("[") + 1 : -1] for item in scope.evidence.variables if "[" in item]
        known = [c for c in (*scope.evidence.own.constants, *keys, *borrowed) if c[0] in "'\""]
        kind, options = Kind.TEXT, dict.fromkeys([repr(value.upper()), repr(value.lower())], REMOTE)
        options |= {c: COMMON if len(set(old) ^ set(c)) <= 2 else UNCOMMON for c in known}
        options |= {c: LIKELY for c in known if c.lower() == old.lower()}
        options |= dict.fromkeys(sorted(scope.unused), COMMON)
    elif isinstance(value, int | float):
        kind = Kind.NUMBER
        options = {c: RARE for c in borrowed if c.lstrip("-")[0].isdigit() and not power}
        options |= {"2": RARE} | dict.fromkeys(["0", "1", "-1", repr(-value)], UNCOMMON)
        if isinstance(value, int):
            options |= {f"{value}.0": REMOTE, str(value + 1): COMMON, str(value - 1): COMMON}
        else:
            options |= {f"{v:g}": UNCOMMON for v in (value * 10, value / 10, 1 - value, value)}
        usual = value in (0, 1, 2)  # Another number may be a size that was typed in.
        for name in () if power else scope.named("int", "float"):
            options[name] = UNCOMMON if usual else PLAUSIBLE
        for name in () if power or usual else scope.named("array"):
            options |= dict.fromkeys([f"{name}.shape[-1]", f"len({name})"], UNCOMMON)
    for new, cost in options.items():
        if new != old:
            yield scope.put(cost, Kind.NAME if new in scope.names else kind, node, new, new, old)


@rule(ast.Name, LIKELY)
def other_variable(scope: Scope, node: ast.Name) -> Edits:
    misused = node.id in ("list", "tuple", "dict", "set", "str") and scope.is_value(node)
    if not (node.id in scope.names or node.id in scope.evidence.variables or misused):
        return
    kind, stored = scope.evidence.variables.get(node.id, ""), type(node.ctx) is ast.Store
    twins = [n for n in scope.nodes if isinstance(n, ast.Name) and n.id == node.id]
    twins = [twin for twin in twins if type(twin.ctx) is type(node.ctx)]
    for name, other in scope.names.items():
        if name != node.id:
            alike = not (kind and other) or family(other) == family(kind)
            cost = PLAUSIBLE if kind and other == kind else UNCOMMON if alike else REMOTE
            cost += stored * (STEP if scope.evidence.reads[node.id] else -STEP) - STEP / 2
            yield scope.put(cost, Kind.NAME, node, name, name, node.id)
            if len(twins) > 1 and twins[0] is node and alike:
                changes = [(*scope.span(twin), name) for twin in twins]
                yield scope.edit(cost + STEP / 2, Kind.NAME, changes, name, node.id)
    if stored and isinstance(scope.answer.parents[node], ast.Tuple):
        yield scope.put(RARE, Kind.NAME, node, "_")


@rule(ast.stmt, PLAUSIBLE)
def traded_variables(scope: Scope, _statement: ast.stmt) -> Edits:
    """Two variables that have each other's places, throughout the statement."""
    places: dict[str, list[ast.Name]] = {}
    for node in scope.nodes:
        if isinstance(node, ast.Name) and type(node.ctx) is ast.Load and node.id in scope.names:
            places.setdefault(node.id, []).append(node)
    for a, b in combinations(list(places)[:10], 2):
        if scope.names[a] == scope.names[b]:
            changes = [(*scope.span(n), new) for old, new in ((a, b), (b, a)) for n in places[old]]
            yield scope.edit(UNCOMMON, Kind.ORDER, changes)


def _operands(scope: Scope, node: ast.AST) -> list[ast.expr]:
    """The values that an operation works on."""
    parts: list[ast.expr] = []
    match node:
        case ast.Call(function, args):
            parts = [function.value, *args] if isinstance(function, ast.Attribute) else args
        case ast.Subscript(value) | ast.Attribute(value):
            parts = [value]
        case ast.BinOp() | ast.UnaryOp() | ast.BoolOp() | ast.IfExp() | ast.List([_]):
            parts = children(node)  # type: ignore[assignment]
    return [part for part in parts if scope.is_value(part) or literal(part)]


@rule(ast.expr, COMMON)
def dropped_operation(scope: Scope, node: ast.expr) -> Edits:
    for test in (test for loop in getattr(node, "generators", ()) for test in loop.ifs):
        yield scope.put(UNCOMMON, Kind.EXTRA, test, "True")
    for part in _operands(scope, node) if scope.is_value(node) else ():
        unlike = family(scope.kind(part)) != family(scope.kind(node))
        cost = REMOTE if literal(part) else UNCOMMON if unlike else PLAUSIBLE
        yield scope.put(
            cost, Kind.EXTRA, node, scope.source(part), "", scope.around(node, part, "")
        )


@rule(ast.BinOp | ast.UnaryOp | ast.Call | ast.Subscript | ast.Attribute | ast.Compare, PLAUSIBLE)
def regrouped(scope: Scope, node: ast.expr) -> Edits:
    """Two operations done in the other order: f(g(x)) becomes g(f(x)). That moves a bracket."""
    compared = children(node) if isinstance(node, ast.Compare) else []
    for child in (compared or _operands(scope, node)) if scope.is_value(node) else ():
        pending = [(part, PLAUSIBLE) for part in _operands(scope, child)]
        while pending:
            part, cost = pending.pop()
            text = scope.around(child, part, scope.around(node, child, scope.source(part)))
            name = f"{type(node).__name__} {type(child).__name__}"
            yield scope.put(cost, Kind.BRACKETS, node, text)._replace(rule=name)
            pending += [(p, RARE) for p in _operands(scope, part) if cost < RARE]
    match node:
        case ast.Compare(_, [_, _], [ast.BinOp(a, _, b), _]):  # As in `x == 1 & y > 0`.
            (start, end), cut, resume = scope.span(node), scope.span(a)[1], scope.span(b)[0]
            changes = [(start, start, "("), (cut, cut, ")"), (resume, resume, "("), (end, end, ")")]
            yield scope.edit(LIKELY, Kind.BRACKETS, changes)


@rule(ast.BinOp, PLAUSIBLE)
def bracketed(scope: Scope, node: ast.BinOp) -> Edits:
    """A pair of brackets round some of the operands of a longer formula."""

    def terms(part: ast.expr) -> list[ast.expr]:
        return terms(part.left) + terms(part.right) if isinstance(part, ast.BinOp) else [part]

    if not isinstance(scope.answer.parents[node], ast.BinOp):
        grouped = {scope.span(part) for part in scope.nodes}
        for (start, _), (_, end) in combinations(map(scope.span, terms(node)[:10]), 2):
            text = scope.answer.text[start:end]
            if (start, end) not in grouped and text.count("(") == text.count(")"):
                yield scope.edit(PLAUSIBLE, Kind.BRACKETS, [(start, end, f"({text})")])


@rule(ast.Subscript, COMMON)
def other_index(scope: Scope, node: ast.Subscript) -> Edits:
    index = node.slice
    if family(scope.kind(node.value)) == "function":
        text = f"{scope.operand(node.value)}({scope.source(index)})"
        yield scope.put(LIKELY - STEP, Kind.FUNCTION, node, text)
    if scope.kind(node.value) == "dict" or literal(index).startswith("'"):
        for default in ["0", "1", *scope.named("int")] if type(node.ctx) is ast.Load else ():
            text = f"{scope.operand(node.value)}.get({scope.source(index)}, {default})"
            yield scope.put(UNCOMMON, Kind.MISSING, node, text, "get")
        return
    parts = index.elts if isinstance(index, ast.Tuple) else [index]
    for part in parts if scope.kind(node.value) != "other" else ():
        if not isinstance(part, ast.Slice):
            text = scope.operand(part)
            options = {f"{text}:{text} + 1": PLAUSIBLE, f"-{text} - 1": UNCOMMON}
            options |= dict.fromkeys([f"{text}:", f":{text}", ":"], RARE)
        else:
            bounds = (part.lower, part.upper, part.step)
            low, high, step = (scope.operand(b) if b else "" for b in bounds)
            options = {f"{low}:{high}": PLAUSIBLE} if step else {f"{low}:{high}:-1": RARE}
            others = [f"{low}::{step}", f":{high}:{step}", *filter(None, (low, high, "0", "-1"))]
            options |= dict.fromkeys(others, UNCOMMON)
            near = [f"{high}:{low}:{step}", f"{low or 0} + 1:{high or 0} + 1:{step}"]
            near += [f"{low} - 1:{high or 0} - 1:{step}", f"{low} + 1:"] if low else [f"-{high}:"]
            near += [f"{low}:{low} + {high}" if high else f":-{low}"] if low else []
            options |= dict.fromkeys(near, PLAUSIBLE)
            for new in ("1", "-1", *scope.named("int")):
                ends = [f"{low or new}:{high}:{step}", f"{low}:{high or new}:{step}"]
                options |= dict.fromkeys([*ends, f"{new}:{new} + 1", f"{new} - 1:{high}"], RARE)
        for text, cost in options.items():
            yield scope.edit(cost, Kind.INDEX, [(*scope.span(part), text)])


@rule(ast.expr, LIKELY)
def known_trap(scope: Scope, node: ast.expr) -> Edits:
    """Python's own traps, whose cure is a fixed form."""
    match node:
        case ast.BinOp(ast.List([row]), ast.Mult(), count) if not literal(row):
            text = f"[{scope.source(row)} for _ in range({scope.source(count)})]"
            yield scope.put(COMMON, Kind.SHARED, node, text)
        case ast.BinOp(_, ast.Div(), below) if scope.evidence.trace.run.error.startswith("Zero"):
            text = f"{scope.source(node)} if {scope.operand(below)} else 0.0"
            yield scope.put(LIKELY, Kind.CASE, node, text)._replace(rule="divides by zero")
        case ast.Call(ast.Name(name), [value]) if scope.names.get(name) == "":  # It may be None.
            text = f"{scope.source(node)} if {name} else {scope.operand(value)}"
            yield scope.put(COMMON, Kind.MISSING, node, text)
    parent = scope.answer.parents[node]
    if getattr(parent, "test", None) is node or isinstance(parent, ast.BoolOp):
        text = scope.operand(node)
        for other in (f"not {text}", f"{text} is not None", f"{text} is None"):
            yield scope.put(UNCOMMON, Kind.COMPARISON, node, other)
        for item, seen in product(scope.named("text", "int"), scope.named("dict", "list")):
            cost = COMMON if scope.names[seen] == "dict" else RARE
            yield scope.put(cost, Kind.COMPARISON, node, f"{text} and {item} not in {seen}")
        for test, word in product(scope.names, ("and", "or")):
            yield scope.put(REMOTE, Kind.COMPARISON, node, f"{text} {word} {test}", test)


@rule(VALUE, PLAUSIBLE, *_NUMERIC, "list")
def applied_function(scope: Scope, node: ast.expr) -> Edits:
    """A function round the value, above all one that the answer seems to lack."""
    for function in scope.of_one_argument:
        name = function.rpartition(".")[2]
        cost = UNCOMMON if scope.evidence.leaning(name, 1) else REMOTE
        yield scope.put(cost, Kind.MISSING, node, f"{function}({scope.source(node)})", name)


def lacking(scope: Scope, kind: str) -> Iterator[tuple[str, str]]:
    """Variables, items and numbers that the answer leaves idle, and that fit a value of this kind.

    Each comes with the word by which it is compared with the solution.
    """
    for atom, other in (scope.names | scope.items).items():
        word = atom.partition("[")[2][:-1] or atom
        sizes = zip(kind.split()[:0:-1], other.split()[:0:-1], strict=False)
        fits = len(kind.split()) == len(other.split()) and all(b in (a, "1") for a, b in sizes)
        wanted = atom in scope.idle or scope.evidence.leaning(word, 1) == 1 or not scope.donor
        if wanted and (other in ("int", "float") or (family(other) == "array" and fits)):
            yield atom, word
    for name in scope.named("array", "list") if scope.evidence.leaning("len", 1) else ():
        yield f"len({name})", "len"
    for number in scope.words.constants:
        if number[0].isdigit() and number not in "01" and scope.evidence.leaning(number, 1) == 1:
            yield number, number


@rule(VALUE, PLAUSIBLE, *_NUMERIC)
def added_term(scope: Scope, node: ast.expr) -> Edits:
    forms = {"{} + {}": RARE, "{} * {}": RARE, "{} - {}": REMOTE, "{} / {}": REMOTE}
    for (atom, word), form in product(lacking(scope, scope.kind(node)), forms):
        text = form.format(scope.operand(node), atom)
        cost = forms[form] - STEP * (atom in scope.idle)
        yield scope.put(cost, Kind.MISSING, node, text, word)._replace(rule=form)


@rule(VALUE, UNCOMMON)
def simpler_value(scope: Scope, node: ast.expr) -> Edits:
    """A variable, an item or a size in place of a small expression."""
    kind, old = scope.kind(node), scope.source(node)
    atoms = scope.items if isinstance(node, ast.Name) else scope.names | scope.items
    options = {atom: RARE for atom, other in atoms.items() if other == kind}
    if kind in ("int", ""):
        sizes = (f"len({name})" for name in scope.named("array", "list"))
        options |= dict.fromkeys(["0", "1", *sizes], REMOTE)
    for new, cost in options.items() if len(old) < 60 else ():
        yield scope.put(cost - STEP * (new in scope.idle), Kind.NAME, node, new, new, old)


@rule(VALUE, UNCOMMON, "array", "list", "int")
def limited(scope: Scope, node: ast.expr) -> Edits:
    """A slice, an index or a bound added."""
    text, sizes = scope.operand(node), scope.named("int")
    forms = {"min({}, {})": REMOTE}
    if scope.kind(node) != "int":
        sizes += [f"len({name})" for name in scope.named("list") if name != text]
        forms = {"{}[:{}]": RARE, "{}[-{}:]": REMOTE, "{}[{}:]": REMOTE, "{}[{}]": REMOTE}
    for (form, cost), size in product(forms.items(), sizes):
        yield scope.put(cost, Kind.MISSING, node, form.format(text, size), size)
