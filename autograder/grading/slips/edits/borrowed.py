"""Edits that take one expression or one statement from the aligned donor."""

import ast
import re
from heapq import nsmallest

from autograder.grading.slips.align import Part
from autograder.grading.slips.answer import DEFINITIONS, Kind, main_part, names_in
from autograder.grading.slips.edits.scope import PLAUSIBLE, RARE, STEP, Edits, Scope, rule
from autograder.grading.slips.words import likeness, operations

_ITEM = re.compile(r"\w+\[(?=[^'=]*\] = )")
_MOST = 6  # For one expression: those that are most like it.


def _within_reach(scope: Scope, kind: type) -> list[Part]:
    parts = scope.donor.parts if scope.donor else []
    return [
        p for p in parts if isinstance(p.node, kind) and p.needs <= scope.names.keys() | scope.sets
    ]


@rule(ast.expr, PLAUSIBLE)
def expression(scope: Scope, node: ast.expr) -> Edits:
    whole = main_part(scope.statement) is node
    if not scope.donor or not (whole or (scope.is_value(node) and not isinstance(node, ast.Name))):
        return
    work = operations([node], scope.donor.variables)
    ranked = ((1 - likeness(work, part.work), part) for part in _within_reach(scope, ast.expr))
    for distance, part in nsmallest(_MOST * (1 + whole), ranked, key=lambda pair: pair[0]):
        if whole or distance < 1:
            cost = PLAUSIBLE + STEP * (4 * distance - 1)
            yield scope.put(cost, Kind.OTHER, node, ast.unparse(part.node))


@rule(ast.stmt, PLAUSIBLE)
def statement(scope: Scope, anchor: ast.stmt) -> Edits:
    if not scope.donor or isinstance(anchor, (*DEFINITIONS, ast.Return)) or not anchor.col_offset:
        return
    last = scope.answer.block(anchor)[-1] is anchor
    looping = any(isinstance(node, ast.For | ast.While) for node in scope.answer.above(anchor))
    already = scope.sets if looping else scope.sets | scope.names.keys()
    for part in _within_reach(scope, ast.stmt):
        if not already.isdisjoint(names_in(ast.walk(part.node), ast.Store) - part.needs):
            continue  # It would undo a line of the student's, and that line is then the fault.
        text = ast.unparse(part.node)
        if looping and (item := _ITEM.match(text)) and f"  {item[0]}" in scope.answer.text:
            continue  # So would a second store in the same array.
        if text.partition("\n")[0] not in scope.answer.text and (last or text[:6] != "return"):
            change = scope.answer.beside(anchor, text)
            edit = scope.add(PLAUSIBLE if last else RARE, Kind.LINE_MISSING, change, anchor)
            yield edit._replace(at=change[:1])
