"""Small edits that are particular to this course. docs/slips.md says how a rule is written."""

import ast

from autograder.grading.slips.answer import Kind
from autograder.grading.slips.edits.expressions import lacking
from autograder.grading.slips.edits.scope import COMMON, PLAUSIBLE, RARE, REMOTE, VALUE, rule, wraps

without_prefix = wraps("text", RARE, Kind.INDEX, "{}[2:]")


@rule(ast.BinOp, COMMON)
def other_slope(scope, node):
    """The slopes of the sigmoid and of tanh are taken for each other."""
    match node:
        case ast.BinOp(left, ast.Mult(), ast.BinOp(ast.Constant(1), ast.Sub(), gate)):
            slope = f"(1 - {scope.operand(gate)} ** 2)"
            if scope.source(left) == scope.source(gate):
                yield scope.put(COMMON, Kind.FUNCTION, node, slope)
            elif isinstance(left, ast.BinOp) and scope.source(left.right) == scope.source(gate):
                yield scope.put(
                    COMMON, Kind.FUNCTION, node, f"{scope.operand(left.left)} * {slope}"
                )
        case ast.BinOp(ast.Constant(1), ast.Sub(), ast.BinOp(gate, ast.Pow())):
            yield scope.put(
                COMMON, Kind.FUNCTION, node, "{0} * (1 - {0})".format(scope.operand(gate))
            )


@rule(VALUE, RARE, "array")
def missing_slope(scope, node):
    for gate, word in lacking(scope, scope.kind(node)):
        for form in ("{0} * (1 - {1})", "{0} * (1 - {1} ** 2)", "{0} * {1} * (1 - {1})"):
            text = form.format(scope.operand(node), gate)
            yield scope.put(REMOTE, Kind.MISSING, node, text, word)._replace(rule=form)


@rule(ast.Subscript, PLAUSIBLE)
def gradient_key(scope, node):
    """A gradient's key is its parameter's, with a d in front."""
    if scope.evidence.trace.run.error.startswith("KeyError"):
        for form in ("'d' + {}", "{}[1:]"):
            yield scope.put(
                PLAUSIBLE, Kind.INDEX, node.slice, form.format(scope.operand(node.slice))
            )
