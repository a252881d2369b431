"""The pack for Python: another function, or other arguments."""

import ast
import builtins
from difflib import get_close_matches

import numpy as np

from autograder.grading.slips.answer import Kind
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
    Rule,
    Scope,
    family,
    rule,
)
from autograder.grading.slips.words import callee, dotted, literal


def confused(groups: str) -> Rule:
    """A rule for functions and attributes that are taken for one another: "min max; any all"."""
    families = [group.split() for group in groups.split(";")]

    def make(scope: Scope, node: ast.Name | ast.Attribute) -> Edits:
        old, end = getattr(node, "attr", None) or dotted(node), scope.span(node)[1]
        for new in (n for names in families if old in names for n in names if n != old):
            if isinstance(node, ast.Attribute):
                if dotted(node.value) != "np" or hasattr(np, new):
                    yield scope.edit(
                        UNCOMMON, Kind.FUNCTION, [(end - len(old), end, new)], new, old
                    )
            elif old not in scope.names and (hasattr(builtins, new) or hasattr(np, new)):
                text = new if hasattr(builtins, new) else f"np.{new}"
                yield scope.put(UNCOMMON, Kind.FUNCTION, node, text, new, old)

    return Rule(ast.Name | ast.Attribute, LIKELY, make)


def options(takers: dict[str, str]) -> Rule:
    """A rule for keywords that are forgotten: {"reverse=True": "sorted sort"}."""

    def make(scope: Scope, call: ast.Call) -> Edits:
        for settings in (s for s, names in takers.items() if callee(call) in names.split()):
            for setting in settings.split("; "):
                key = setting.partition("=")[0]
                others = [text for text in _arguments(scope, call) if not text.startswith(key)]
                yield scope.with_arguments(
                    PLAUSIBLE, Kind.ARGUMENT, call, [*others, setting], adds=key
                )

    return Rule(ast.Call, LIKELY, make)


def _arguments(scope: Scope, call: ast.Call) -> list[str]:
    return [scope.source(part) for part in (*call.args, *call.keywords)]


methods = confused(
    "max min; sum len; floor ceil round int; append extend add update; items keys values; any all; "
    "isupper istitle islower isalpha; upper lower title; startswith endswith; union intersection; "
    "sorted reversed list set; zip enumerate; get pop setdefault; pop remove; index count"
)
settings = options({"reverse=True": "sorted sort"})


@rule(ast.Attribute, CERTAIN)
def other_attribute(scope: Scope, node: ast.Attribute) -> Edits:
    """One that does not exist, or that is taken from the wrong module."""
    owner, end, old = dotted(node.value), scope.span(node)[1], node.attr
    if scope.evidence.trace.run.error == f"AttributeError {old}":
        real = dir(np) if owner == "np" else dir(np.ndarray) + dir(list) + dir(dict) + dir(str)
        real = [name for name in real if name[:1].lower() == old[:1].lower()]
        real += [f.rpartition(".")[2] for f in scope.words.functions] + scope.words.methods
        for new in get_close_matches(old, list(dict.fromkeys(real)), 3):
            yield scope.edit(LIKELY, Kind.FUNCTION, [(end - len(old), end, new)], new, old)
        for new in (*(f for f in scope.words.functions if f.endswith(f".{old}")), old, f"np.{old}"):
            yield scope.put(LIKELY, Kind.FUNCTION, node, new, old, owner)
    elif owner == "math" or owner.endswith(".random"):
        for new in ("np", *scope.named("other")):
            yield scope.put(COMMON, Kind.FUNCTION, node.value, new, new, owner)


@rule(ast.Call, LIKELY)
def other_function(scope: Scope, call: ast.Call) -> Edits:
    name, old = callee(call), dotted(call.func)
    texts = [scope.source(argument) for argument in call.args]
    others: dict[str, float] = {}
    if old and old.partition(".")[0] not in scope.names:
        wanted = (f for f in scope.words.functions if scope.evidence.leaning(f.split(".")[-1], 1))
        others = dict.fromkeys([*wanted, *([f"np.{old}"] if hasattr(np, old) else [])], UNCOMMON)
        if len(texts) == 1 and not call.keywords:
            others |= dict.fromkeys(["np.tanh", *scope.of_one_argument], PLAUSIBLE)
    for new, cost in others.items():
        if new != old:
            yield scope.put(cost, Kind.FUNCTION, call.func, new, new.rpartition(".")[2], name)
    if name in ("ceil", "floor", "round", "int") and texts:
        for rounding in ("np.ceil", "np.floor", "round"):
            text = f"int({rounding}({texts[0]}))"
            yield scope.put(PLAUSIBLE, Kind.FUNCTION, call, text, rounding, name)
    if isinstance(call.func, ast.Attribute) and name == "append" and len(texts) == 1:
        text = f"{scope.operand(call.func.value)}.insert(0, {texts[0]})"
        yield scope.put(UNCOMMON, Kind.FUNCTION, call, text)
    # Round brackets after something that is no function.
    inside, kind = ", ".join(texts), family(scope.kind(call.func))
    if (
        kind in ("int", "array", "dict", "list")
        or literal(call.func)
        or type(call.func) is ast.BinOp
    ):
        for form in ("{} * ({})", "{}[{}]"):
            yield scope.put(
                LIKELY, Kind.BRACKETS, call, form.format(scope.operand(call.func), inside)
            )
    elif isinstance(call.func, ast.Attribute) and scope.evidence.crashed is scope.statement:
        text = scope.source(call.func) + (f"[{inside}]" if texts else "")
        yield scope.put(UNCOMMON, Kind.BRACKETS, call, text)


@rule(ast.Call, LIKELY)
def other_arguments(scope: Scope, call: ast.Call) -> Edits:
    every, count, name = _arguments(scope, call), len(call.args), callee(call)
    for k, part in enumerate([*call.args, *call.keywords]):
        before, after, word = every[:k], every[k + 1 :], getattr(part, "arg", "") or ""
        if word or count > 1:
            cost = UNCOMMON if word else RARE
            edit = scope.with_arguments(cost, Kind.ARGUMENT, call, before + after, drops=word)
            yield edit._replace(at=scope.span(part)[:1])
        if 0 < k < count:
            grouped = [f"({', '.join(every[: k + 1])})", *after]
            yield scope.with_arguments(PLAUSIBLE, Kind.BRACKETS, call, grouped)
        if isinstance(part, ast.Tuple | ast.List):
            items = [*before, *map(scope.source, part.elts), *after]
            yield scope.with_arguments(RARE, Kind.BRACKETS, call, items)
        elif isinstance(part, ast.Call) and (call.keywords or part.keywords):
            yield from _keywords_moved(scope, call, k, part)
    if family(signature := scope.kind(call.func)) == "function":
        texts = [literal(k.value) for k in call.keywords if literal(k.value).startswith("'")]
        for key, _, flipped in (option.partition("=") for option in signature.split()[1:20]):
            for value in [flipped] if flipped else texts:
                if key not in (keyword.arg for keyword in call.keywords):
                    parts, cost = [*every, f"{key}={value}"], RARE if flipped else COMMON
                    yield scope.with_arguments(cost, Kind.ARGUMENT, call, parts, adds=key)
    for last in {("range", 2): ["-1"], ("get", 1): ["0", "1"]}.get((name, count), ()):
        yield scope.with_arguments(PLAUSIBLE, Kind.ARGUMENT, call, [*every, last])
    refused = scope.evidence.crashed is scope.statement and scope.kind(call) == ""
    for new in (*scope.names, "0", "1"):
        wanted = (refused or new in scope.unused) and new not in every
        for k in range(count + 1) if wanted else [count]:
            parts, cost = [*every[:k], new, *every[k:]], RARE if wanted else REMOTE + STEP
            yield scope.with_arguments(cost, Kind.ARGUMENT, call, parts, adds=new)


def _keywords_moved(scope: Scope, outer: ast.Call, position: int, inner: ast.Call) -> Edits:
    """A keyword on the wrong side of a closing bracket."""
    for keyword in (*outer.keywords, *inner.keywords):
        text = scope.source(keyword)
        inside, outside = ([t for t in _arguments(scope, c) if t != text] for c in (inner, outer))
        (inside if keyword in outer.keywords else outside).append(text)
        outside[position] = f"{scope.operand(inner.func)}({', '.join(inside)})"
        taker = callee(inner if keyword in outer.keywords else outer)
        fits = any(u.function == taker and keyword.arg in u.arguments for u in scope.words.uses)
        yield scope.with_arguments(CERTAIN if fits else RARE, Kind.BRACKETS, outer, outside)


@rule(ast.Call, CERTAIN)
def as_the_solution_calls_it(scope: Scope, call: ast.Call) -> Edits:
    """One argument made the same as in the solution's call of the same function."""
    name, every = callee(call), _arguments(scope, call)
    twins = [n for n in scope.answer.parents if isinstance(n, ast.Call) and callee(n) == name]
    uses = [use for use in scope.words.uses if use.function == name]
    base = LIKELY if len(uses) == len(twins) else COMMON if uses else RARE
    if len(uses) == len(twins):
        uses = [uses[twins.index(call)]]
    given: dict[int | str, ast.expr] = dict(enumerate(call.args))
    given |= {keyword.arg or "": keyword.value for keyword in call.keywords}
    values = {literal(value) or dotted(value) for value in given.values()}
    for use in uses or [use for use in scope.words.uses if not use.function]:
        for key, new in use.arguments.items():
            if not new or (key not in given and new in values - {"True", "False"}):
                continue
            # The same argument may be given by keyword in one call, and by position in the other.
            spare = [k for k in given if k not in use.arguments and type(k) is not type(key)]
            for place in [key] if key in given else spare:
                old = literal(given[place]) or dotted(given[place])
                if old != new and (place == key or old[:1].isdigit() == new[:1].isdigit()):
                    cost = base + STEP * ((place != key) + 2 * (not literal(given[place])))
                    yield scope.put(cost, Kind.SETTING, given[place], new, new, old)
            if key not in given and (isinstance(key, str) or (key == len(every) and use.function)):
                parts = [*every, f"{key}={new}" if isinstance(key, str) else new]
                yield scope.with_arguments(
                    base + STEP / 2, Kind.ARGUMENT, call, parts, adds=f"{key} {new}"
                )
        absent = [key for key in use.arguments if type(key) is str and key not in given]
        for k, keyword in enumerate(call.keywords, len(call.args)):
            if use.function and (word := keyword.arg) and word not in use.arguments:
                start = scope.span(keyword)[0]
                for key in get_close_matches(word, absent, 2, 0.3):
                    changes = [(start, start + len(word), key)]
                    yield scope.edit(base + STEP, Kind.ARGUMENT, changes, key, word)
                if (literal(keyword.value) or dotted(keyword.value)) not in use.arguments.values():
                    rest = every[:k] + every[k + 1 :]
                    edit = scope.with_arguments(
                        base + STEP, Kind.ARGUMENT, call, rest, drops=every[k]
                    )
                    yield edit._replace(at=(start,))
