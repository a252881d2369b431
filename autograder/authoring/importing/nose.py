"""`nose` does not run on Python 3.12. Its assertions were unittest's, under other names."""

import ast
import re
from collections.abc import Iterable
from unittest import TestCase

_IMPORT = re.compile(
    r"(?m)^([ \t]*)(from nose(?:\.tools)? import (?:\([^)]*\)|(?:.*\\\n)*.*)|import nose\b.*)"
)
_METHODS = {
    re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name): name
    for name in dir(TestCase)
    if name.startswith("assert") and "_" not in name
}
_METHODS |= {
    "ok_": "assertTrue",
    "eq_": "assertEqual",
    "assert_equals": "assertEqual",
    "assert_not_equals": "assertNotEqual",
    "assert_almost_equals": "assertAlmostEqual",
    "assert_not_almost_equals": "assertNotAlmostEqual",
    "assert_items_equal": "assertCountEqual",
    "assert_raises_regexp": "assertRaisesRegex",
    "assert_regexp_matches": "assertRegex",
}


def translated(code: str, whole_notebook: str) -> str:
    """The code with unittest in place of each import of nose. Others of its names are left out."""
    used = [name for name in _METHODS if re.search(rf"\b{name}\b", whole_notebook)]

    def instead(found: re.Match[str]) -> str:
        try:
            node = ast.parse(found[2]).body[0]
        except SyntaxError:
            return found[0]
        lines = ["import unittest"]
        assert isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names:
            name = alias.asname or alias.name.partition(".")[0]
            if alias.name == "*":
                lines += _bound(used)
            elif alias.name in _METHODS:
                lines.append(f"{name} = unittest.TestCase().{_METHODS[alias.name]}")
            elif alias.name in ("nose", "nose.tools", "tools"):
                tools = f"types.SimpleNamespace({', '.join(_bound(used, '='))})"
                is_package = alias.name == "nose" or name == "nose"
                whole = f"types.SimpleNamespace(tools={tools})" if is_package else tools
                lines += ("import types", f"{name} = {whole}")
            elif isinstance(node, ast.Import):
                lines.append(ast.unparse(ast.Import([alias])))
        return "\n".join(found[1] + line for line in lines)

    return _IMPORT.sub(instead, code)


def _bound(names: Iterable[str], sign: str = " = ") -> list[str]:
    return [f"{name}{sign}unittest.TestCase().{_METHODS[name]}" for name in names]
