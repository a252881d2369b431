"""The pack for NumPy, and for tensors that behave like its arrays."""

import ast

from autograder.grading.slips.answer import Edit, Kind
from autograder.grading.slips.edits.calls import confused, options
from autograder.grading.slips.edits.scope import (
    COMMON,
    PLAUSIBLE,
    RARE,
    REMOTE,
    UNCOMMON,
    VALUE,
    Edits,
    Scope,
    family,
    rule,
    wraps,
)
from autograder.grading.slips.words import callee, dotted

turned = wraps(
    "array unknown", PLAUSIBLE, Kind.SHAPE, "{}.T; {}.reshape(-1, 1); {}.ravel(); {}[..., None]"
)
flipped = wraps("array", UNCOMMON, Kind.SHAPE, "{}[::-1]; {}[:, ::-1]; {}[None]; {}[0]; {}[..., 0]")
negated = wraps("array unknown", UNCOMMON, Kind.MISSING, "1 - {}; -{}; {} ** 2; abs({})")
copied = wraps("array", UNCOMMON, Kind.SHARED, "{}.copy()")
as_floats = wraps("array list", UNCOMMON, Kind.TYPE, "np.asarray({}, float); np.array({})")
scaled = wraps(
    "array",
    RARE,
    Kind.MISSING,
    "{0} - {0}.max(); {0} - {0}.max(axis=0); {0} / {0}.sum(); {} / 2; 2 * {}; {} + 1; {} - 1",
)
cut = wraps(
    "array", REMOTE, Kind.INDEX, "{}[-1]; {}[1:]; {}[:-1]; {}[:, -1]; {}[:, 1:]; {}[:, :-1]"
)
reduced = wraps(
    "array",
    REMOTE,
    Kind.MISSING,
    "{}.sum(axis=1, keepdims=True); {}.sum(); {}.mean(); len({}); ~{}; np.tanh({}); np.exp({}); "
    "np.sort({}); {}.argmax(-1); np.clip({}, -500, 500)",
)
as_integers = wraps("array", REMOTE, Kind.TYPE, "{}.astype(int); list({})")
rooted = wraps("float", UNCOMMON, Kind.MISSING, "np.sqrt({}); int(np.ceil({}))")
functions = confused(
    "max min argmax argmin maximum minimum; sum mean median std cumsum prod len; shape size; "
    "zeros ones empty zeros_like ones_like; vstack hstack concatenate stack column_stack array; "
    "dot multiply outer matmul; exp tanh log log2 log10 sqrt square abs; sort argsort; "
    "randn rand standard_normal normal uniform random; flip fliplr flipud transpose; "
    "reshape transpose; squeeze ravel flatten; array asarray; fit_transform transform fit"
)
axes = options(
    {
        "axis=0; axis=1; axis=-1": "sum mean max min argmax concatenate stack flip squeeze norm",
        "keepdims=True": "sum mean max min",
        "dtype=float; dtype=int": "zeros ones empty array asarray zeros_like empty_like full",
    }
)


@rule(ast.BinOp | ast.IfExp | ast.Call | ast.Attribute, COMMON)
def other_form(scope: Scope, node: ast.expr) -> Edits:
    def is_array(part: ast.expr) -> bool:
        return family(scope.kind(part)) == "array"

    match node:
        case ast.BinOp(left, ast.Mult() | ast.MatMult(), right) if is_array(left):
            a, b = scope.operand(left), scope.operand(right)
            yield from (
                scope.put(RARE, Kind.ORDER, node, t) for t in (f"{b} @ {a}.T", f"{b}.T @ {a}")
            )
        case ast.IfExp(test, body, orelse) if is_array(test):
            text = f"np.where({', '.join(map(scope.source, (test, body, orelse)))})"
            yield scope.put(COMMON, Kind.COMPARISON, node, text)
        case ast.Attribute(value, "shape" | "size") if scope.is_value(node):
            yield scope.put(UNCOMMON, Kind.INDEX, node, f"len({scope.source(value)})")
        case ast.Call(ast.Name("len"), [value]) if is_array(value):
            text = f"{scope.operand(value)}.shape[1]"
            yield scope.put(PLAUSIBLE, Kind.INDEX, node, text, "shape", "len")


@rule(ast.Call, COMMON)
def other_call(scope: Scope, call: ast.Call) -> Edits:
    if not isinstance(call.func, ast.Attribute):
        return
    name, owner, path = callee(call), call.func.value, dotted(call.func)
    arguments = ", ".join(map(scope.source, call.args))
    if name in ("dot", "matmul", "multiply", "outer") and call.args:
        a, b = map(scope.operand, [owner, *call.args][-2:])
        for text in (f"{a} * {b}", f"{a} @ {b}", f"{b} @ {a}"):
            yield scope.put(PLAUSIBLE, Kind.OPERATOR, call, text, "", name)
    elif name in ("reshape", "squeeze"):
        value = scope.operand(call.args[0] if path.startswith("np.") and call.args else owner)
        for form in ("{}.T", "{}[..., None]", "{}[..., 0]", "{}.T[..., None]"):
            yield scope.put(UNCOMMON, Kind.SHAPE, call, form.format(value), form, name)
    elif name == "pad" and len(call.args) > 1:  # One pair of widths, where each axis needs its own.
        for form in ("{}, (0, 0)", "(0, 0), {}"):
            yield scope.put(
                PLAUSIBLE, Kind.SETTING, call.args[1], form.format(scope.source(call.args[1]))
            )
    elif name == "append" and len(call.args) == 2:
        yield scope.put(PLAUSIBLE, Kind.FUNCTION, call, f"np.concatenate([{arguments}])")
    elif name in ("randn", "rand") or ".random." in path:  # Where a generator was passed in.
        for generator in scope.named("other"):
            text = f"{generator}.standard_normal(({arguments},))"
            yield scope.put(PLAUSIBLE, Kind.FUNCTION, call, text, generator)


@rule(ast.Subscript, PLAUSIBLE)
def other_axes(scope: Scope, node: ast.Subscript) -> Edits:
    if family(scope.kind(node.value)) not in ("array", ""):
        return
    parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    texts = [scope.source(part) for part in parts]

    def becomes(cost: float, *items: str) -> Edit:
        return scope.edit(cost, Kind.INDEX, [(*scope.span(node.slice), ", ".join(items))])

    yield from (becomes(PLAUSIBLE, ":", *texts), becomes(RARE, *texts, "None"))
    yield becomes(RARE, *texts, "0")
    for k in range(len(parts)) if len(parts) > 1 else ():
        yield becomes(UNCOMMON, *texts[:k], *texts[k + 1 :])
    if len(parts) == 1 and family(scope.kind(node.slice)) == "array":
        for other in (f"np.arange(len({texts[0]}))", *scope.named("array")):
            yield becomes(UNCOMMON, *texts, other)


@rule(VALUE, RARE, "array")
def zeros_or_column(scope: Scope, node: ast.expr) -> Edits:
    text = scope.operand(node)
    yield scope.put(RARE, Kind.NAME, node, f"np.zeros_like({text})", "zeros_like")
    for index in scope.named("int"):
        yield scope.put(REMOTE, Kind.MISSING, node, f"{text}[:, [{index}]]", index)
