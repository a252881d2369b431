"""Which tests can run outside the student's process, where only plain data arrives.

The rule is narrow on purpose. A test that could tell a value from its plain copy stays inside,
since no right answer may fail here that passed where the test came from.
"""

import ast
from typing import Any

import numpy as np

from autograder.authoring.importing.history import History, parse, reads
from autograder.notebooks.slicing.statements import statements_in
from autograder.worker.tables import is_table

_LIBRARIES = {"math", "numpy", "pandas", "pytest", "unittest"}
_BUILTINS = {"abs", "all", "any", "dict", "float", "int", "len", "print", "range", "round"}
_BUILTINS |= {"ValueError", "TypeError", "KeyError", "IndexError", "ZeroDivisionError"}
_LIVE_NODES = (ast.Lambda, ast.FunctionDef, ast.ClassDef, ast.Try, ast.Delete, ast.Global)
_LIVE_NODES += (ast.While, ast.In, ast.NotIn, ast.Return)  # type: ignore[assignment]
_LIVE_ATTRIBUTES = ("_", "random", "load", "save", "read", "to_", "genfrom", "mock", "base")
_LIVE_ATTRIBUTES += ("shares", "may_share", "warns", "dtype", "flags")  # type: ignore[assignment]
_LIVE_ATTRIBUTES += ("assertIs", "assertIn", "assertNotI", "assertCount", "assertWarns")  # type: ignore[assignment]


def outside(code: str, history: History) -> str | None:
    """The test as a suite's own code, which first takes what it reads from `student`."""
    imports, functions, variables = [], [], []
    for name in reads(code):
        entry = history.setter(name)
        if entry is None:
            if name not in _BUILTINS:
                return None
        elif entry.statement.is_import or "unittest.TestCase()" in entry.statement.source:
            imports += ["import unittest"] * (not entry.statement.is_import)
            imports.append(entry.statement.source)
        elif entry.statement.source.startswith("def "):
            functions.append(name)
        else:
            variables.append(name)
    tree = parse("\n".join([*imports, code]))
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    # One function's result, or a variable, might reach another function as another type.
    if (len(functions), bool(variables)) not in ((1, False), (0, True)):
        return None
    if names & {"student", "function", "variable"} or any(map(_is_live, ast.walk(tree))):
        return None
    if functions and _reads_an_argument_again(tree, functions[0]):
        return None
    own = {statement.source for statement in statements_in(code)}
    lines = [line for line in dict.fromkeys(imports) if line not in own]
    lines += (f'{name} = function(student, "{name}")' for name in functions)
    lines += (f'{name} = variable(student, "{name}")' for name in variables)
    return "\n".join([*lines, "", code])


def _is_live(node: ast.AST) -> bool:
    match node:
        case ast.Import(names):
            return any(alias.name.partition(".")[0] not in _LIBRARIES for alias in names)
        case ast.ImportFrom(module, names):
            is_live = any(alias.name.startswith(("*", *_LIVE_ATTRIBUTES)) for alias in names)
            return is_live or (module or "").removesuffix(".testing") not in _LIBRARIES
        case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
            return True
        case ast.Attribute(attr=name):
            return name.startswith(_LIVE_ATTRIBUTES)
        case ast.Compare(ops=[ast.Is() | ast.IsNot()], comparators=[other]):
            return not (isinstance(other, ast.Constant) and other.value is None)
        case ast.For(iter=values) | ast.comprehension(iter=values):
            is_literal = isinstance(values, ast.List | ast.Tuple)
            return not (is_literal or ast.unparse(values).startswith("range("))
    return isinstance(node, _LIVE_NODES)


def _reads_an_argument_again(tree: ast.Module, function: str) -> bool:
    """The function gets a copy, so the test would not see a change to what it passed."""
    nodes = list(ast.walk(tree))
    calls = [n for n in nodes if isinstance(n, ast.Call) and ast.unparse(n.func) == function]
    passed = [inner for call in calls for inner in ast.walk(call) if isinstance(inner, ast.Name)]
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    counters = {
        ast.unparse(node.target)
        for node in nodes
        if isinstance(node, ast.For | ast.comprehension) and not isinstance(node.iter, ast.List)
    }
    watched = {name.id for name in passed} & stored - counters
    loads = [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)]
    return any(loads.count(name) > 1 for name in watched)


def arrives_whole(value: Any) -> bool:
    """Whether an argument reaches the student's function as the type that the test made."""
    if type(value) in (list, tuple, set):
        return all(map(arrives_whole, value))
    if type(value) is dict:
        return all(map(arrives_whole, value.items()))
    if type(value) is np.ndarray:
        return value.dtype.kind in "biufc"
    return is_table(value) or type(value) in (type(None), bool, int, float, str, bytes)
