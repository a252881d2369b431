"""Detection, false alarms and cost of the similarity step, on simulated classes of 01_cells.

    python benchmarks/similarity.py

Each simulated student draws every choice of style independently from the model-written lists
below. In a "plain" class most draw the first, most obvious, choice. If AUTOGRADER_SHARED names a
folder with answers.jsonl, its right answers are drawn too, and the real students' right programs in
its data/programs/refactory.jsonl are compared with each other.
"""

import ast
import json
import os
import random
import re
import tempfile
import textwrap
import time
from collections import Counter
from pathlib import Path

from autograder.core.course import Course
from autograder.grading.snapshot import digest
from autograder.notebooks.reading import read_cells
from autograder.reports import similarity
from autograder.reports.similarity.pairs import Comparison
from autograder.reports.similarity.prints import fingerprints

ASSIGNMENT = "01_cells"
CLASSES = {12: 20, 100: 5, 300: 2, 3000: 1}  # A class's size, and how many such classes.
SKEWS = {"varied": 0.5, "plain": 2}  # The k-th choice is drawn in proportion to k ** -skew.
SHARED_RATE = 0.1

# $name is a slot: it is drawn once for a student, and keeps that value in all their answers.
# @name(a|b) is a slot with arguments, which its choices call #1 and #2.
SLOTS = {
    "stack": [
        "np.vstack([#1, #2])",
        "np.concatenate((#1, #2), axis=0)",
        "np.vstack((#1, #2))",
        "np.concatenate([#1, #2])",
        "np.r_[#1, #2]",
        "np.append(#1, #2, axis=0)",
        "np.block([[#1], [#2]])",
    ],
    "dot": ["#1 @ #2", "np.dot(#1, #2)", "np.matmul(#1, #2)", "#1.dot(#2)"],
    "times": ["#1 * #2", "#2 * #1", "np.multiply(#1, #2)"],
    "plus": ["#1 + #2", "#2 + #1", "np.add(#1, #2)"],
    "zeros": ["np.zeros(#1)", "np.zeros(#1, dtype=float)", "np.zeros(shape=#1)", "np.full(#1, 0.)"],
    "ones": ["np.ones((n, 1))", "np.full((n, 1), 1.0)", "np.zeros((n, 1)) + 1"],
    "draw": [
        "rng.normal(0, scale, (n, n + m))",
        "rng.standard_normal((n, n + m)) * scale",
        "rng.normal(size=(n, n + m)) * scale",
        "scale * rng.standard_normal(size=(n, m + n))",
        "rng.normal(loc=0.0, scale=scale, size=(n, n + m))",
    ],
    "root": ["np.sqrt(2 / (n + m))", "(2 / (n + m)) ** 0.5", "np.sqrt(2.0 / (m + n))"],
    "default": [
        "if scale is None:\n    scale = $root",
        "scale = $root if scale is None else scale",
    ],
    "column": ["x[:, t : t + 1]", "x[:, t].reshape(-1, 1)", "x[:, [t]]", "x[:, t, None]"],
    "flat": ["a[:, 0]", "a.ravel()", "a.flatten()", "a.reshape(-1)"],
    "cell0": ["np.zeros((a0.shape[0], 1))", "np.zeros(a0.shape)", "initial_states(len(a0))[1]"],
    "steps": ["x.shape[1]", "x.shape[-1]", "len(x.T)"],
    "gate": ["@plus(@dot(parameters['W#1']|#2)|parameters['b#1'])"],
    "local": ["@plus(@dot(W#1|#2)|b#1)"],
    "cache": ["(a, c, a_prev, c_prev, f, i, g, o, x_t, parameters)"],
    "lstm_gates": [
        "f = sigmoid(@gate(f|v))\ni = sigmoid(@gate(i|v))\n"
        "g = np.tanh(@gate(c|v))\no = sigmoid(@gate(o|v))",
        "".join(f"W{k} = parameters['W{k}']\nb{k} = parameters['b{k}']\n" for k in "fico")
        + "f = sigmoid(@local(f|v))\ni = sigmoid(@local(i|v))\n"
        "g = np.tanh(@local(c|v))\no = sigmoid(@local(o|v))",
        "def affine(k):\n    return @plus(@dot(parameters['W' + k]|v)|parameters['b' + k])\n"
        "f, i, o = sigmoid(affine('f')), sigmoid(affine('i')), sigmoid(affine('o'))\n"
        "g = np.tanh(affine('c'))",
        "".join(f"z{k} = @gate({k}|v)\n" for k in "fioc")
        + "f = sigmoid(zf)\ni = sigmoid(zi)\no = sigmoid(zo)\ng = np.tanh(zc)",
        "z = {k: @plus(@dot(parameters[f'W{k}']|v)|parameters[f'b{k}']) for k in 'fico'}\n"
        "f, i, o = (sigmoid(z[k]) for k in 'fio')\ng = np.tanh(z['c'])",
        "W = np.vstack([parameters[k] for k in ('Wf', 'Wi', 'Wo', 'Wc')])\n"
        "b = np.vstack([parameters[k] for k in ('bf', 'bi', 'bo', 'bc')])\n"
        "z = np.split(@plus(@dot(W|v)|b), 4)\nf, i, o = map(sigmoid, z[:3])\ng = np.tanh(z[3])",
    ],
    "lstm_end": ["cache = $cache\nreturn a, c, cache", "return a, c, $cache"],
    "gru_gates": [
        "z = sigmoid(@gate(z|v))\nr = sigmoid(@gate(r|v))",
        "Wz, Wr = parameters['Wz'], parameters['Wr']\nbz, br = parameters['bz'], parameters['br']\n"
        "r = sigmoid(@local(r|v))\nz = sigmoid(@local(z|v))",
        "z, r = [sigmoid(@plus(@dot(parameters['W' + k]|v)|parameters['b' + k])) for k in 'zr']",
    ],
    "blend": ["@plus(@times(z|h_prev)|@times((1 - z)|g))", "g + @times(z|(h_prev - g))"],
    "gru_end": ["h = $blend\nreturn h", "return $blend"],
    "sigmoid": [
        "return 1 / (1 + np.exp(-x))",
        "x = np.asarray(x, dtype=float)\nreturn 1.0 / (1.0 + np.exp(-x))",
        "return 1 / (1 + np.exp(-np.clip(x, -500, 500)))",
        "return 0.5 * (1 + np.tanh(x / 2))",
        "e = np.exp(-np.abs(x))\nreturn np.where(x >= 0, 1 / (1 + e), e / (1 + e))",
        "with np.errstate(over='ignore'):\n    return np.reciprocal(1.0 + np.exp(-x))",
    ],
    "lstm_cell_forward": [
        "v = @stack(a_prev|x_t)\n$lstm_gates\nc = @plus(@times(f|c_prev)|@times(i|g))\n"
        "a = @times(o|np.tanh(c))\n$lstm_end"
    ],
    "gru_cell_forward": [
        "v = @stack(h_prev|x_t)\n$gru_gates\nu = @stack(@times(r|h_prev)|x_t)\n"
        "g = np.tanh(@gate(h|u))\n$gru_end"
    ],
    "init_lstm_parameters": [
        "$default\nreturn {'Wf': $draw, 'Wi': $draw, 'Wc': $draw, 'Wo': $draw, 'bf': $ones,\n"
        "    'bi': @zeros((n, 1)), 'bc': @zeros((n, 1)), 'bo': @zeros((n, 1))}",
        "$default\np = {}\nfor k in 'fico':\n    p['W' + k] = $draw\n"
        "    p['b' + k] = @zeros((n, 1))\np['bf'] = $ones\nreturn p",
        "$default\np = {}\n"
        + "".join(f"p['W{k}'] = $draw\n" for k in "fico")
        + "".join(f"p['b{k}'] = @zeros((n, 1))\n" for k in "ico")
        + "p['bf'] = $ones\nreturn p",
        "$default\nweights = {k: $draw for k in ['Wf', 'Wi', 'Wc', 'Wo']}\n"
        "biases = {k: @zeros((n, 1)) for k in ['bi', 'bc', 'bo']}\n"
        "return {**weights, **biases, 'bf': $ones}",
    ],
    "initial_states": [
        "return @zeros((n, batch)), @zeros((n, batch))",
        "a = @zeros((n, batch))\nc = @zeros((n, batch))\nreturn a, c",
        "a = @zeros((n, batch))\nreturn a, a.copy()",
    ],
    "lstm_forward": [
        "T = $steps\nout = @zeros((a0.shape[0], T))\ncaches = []\na = a0\nc = $cell0\n"
        "for t in range(T):\n    a, c, cache = lstm_cell_forward($column, a, c, parameters)\n"
        "    out[:, t] = $flat\n    caches.append(cache)\nreturn out, caches",
        "a, c = a0, $cell0\nstates, caches = [], []\nfor t in range($steps):\n    x_t = $column\n"
        "    a, c, cache = lstm_cell_forward(x_t, a, c, parameters)\n    states.append(a)\n"
        "    caches.append(cache)\nreturn np.hstack(states), caches",
        "a, c, caches = a0, $cell0, []\nfor row in x.T:\n"
        "    a, c, cache = lstm_cell_forward(row[:, None], a, c, parameters)\n"
        "    caches += [cache]\nreturn np.concatenate([k[0] for k in caches], axis=1), caches",
    ],
    "per_gate": [
        "(n * (n + m) + n)",
        "n * (n + m + 1)",
        "(n * n + n * m + n)",
        "((m + n) * n + n)",
    ],
    "lstm_param_count": ["return 4 * $per_gate", "one = $per_gate\nreturn one * 4"],
    "gru_param_count": ["return 3 * $per_gate", "return lstm_param_count(n, m) // 4 * 3"],
}


def styled(rng, skew):
    """One student's function bodies."""
    style = {
        name: rng.choices(choices, [k**-skew for k in range(1, len(choices) + 1)])[0]
        for name, choices in SLOTS.items()
    }

    def expand(text):
        while "$" in text:
            text = re.sub(r"\$(\w+)", lambda found: style[found[1]], text)
        while calls := list(re.finditer(r"@(\w+)\(", text)):
            call = calls[-1]  # The last has none inside it.
            end = call.end()
            while text[call.end() : end].count("(") >= text[call.end() : end].count(")"):
                end += 1
            made = style[call[1]]
            for number, argument in enumerate(text[call.end() : end - 1].split("|"), 1):
                made = made.replace(f"#{number}", argument)
            text = text[: call.start()] + made + text[end:]
        return text

    return lambda name: expand(style[name]) if name in style else None


def independent(solution, rng, skew, shared):
    body_of = styled(rng, skew)
    cells = []
    for cell in solution:
        source = cell.source
        if body := body_of(cell.grade_id):
            source = source.partition("    ### BEGIN")[0] + textwrap.indent(body, "    ")
            if cell.grade_id in shared and rng.random() < SHARED_RATE:
                source = rng.choice(shared[cell.grade_id])
            # No two real students' functions are the same text, so caches must not make them free.
            source = source.replace(":\n", f":  # {rng.random()}\n", 1)
        cells.append(cell._replace(source=source))
    return cells


def edited(cells, edit):
    def apply(cell):
        tree = ast.parse(cell.source)
        for function in [node for node in tree.body if isinstance(node, ast.FunctionDef)]:
            edit(function)
        return cell._replace(source=ast.unparse(tree))

    return [apply(cell) if cell.grade_id in SLOTS else cell for cell in cells]


def names(node, context=ast.expr_context):
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, context)}


def rename(function):
    own = names(function, ast.Store) | {argument.arg for argument in function.args.args}
    for node in ast.walk(function):
        if isinstance(node, ast.Name) and node.id in own:
            node.id = f"my_{node.id}"
        elif isinstance(node, ast.arg) and node.arg in own:
            node.arg = f"my_{node.arg}"


def reorder(function):
    """Swap every two neighbouring assignments that do not depend on each other."""
    body = function.body
    for index in range(len(body) - 1):
        a, b = body[index : index + 2]
        depends = names(a, ast.Store) & names(b) or names(b, ast.Store) & names(a)
        if isinstance(a, ast.Assign) and isinstance(b, ast.Assign) and not depends:
            body[index : index + 2] = b, a


def comment(function):
    function.body = [
        node for line in function.body for node in (ast.Expr(ast.Constant("My note.")), line)
    ]


def pad(function):
    filler = ast.parse("unused = 0").body[0]
    function.body = [node for line in function.body for node in (filler, line)]


def only(cells, own, exercises):
    return [a if a.grade_id in exercises else b for a, b in zip(cells, own, strict=True)]


DISGUISES = {
    "renamed": lambda cells, own: edited(edited(cells, rename), comment),
    "reordered": lambda cells, own: edited(edited(cells, rename), reorder)[::-1],
    "padded": lambda cells, own: edited(edited(cells, rename), pad),
    "one exercise": lambda cells, own: only(edited(cells, rename), own, ["lstm_cell_forward"]),
}


def run(course, notebooks):
    """The pairs, and the CPU seconds of a first and a second run."""
    contents = {s: digest(p for cell in cells for p in cell[:2]) for s, cells in notebooks.items()}
    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(2):
            start = time.process_time()
            with similarity.opened(course, Path(folder)) as comparer:
                for student, cells in notebooks.items():
                    comparer.add((ASSIGNMENT, contents[student]), cells)
                pairs = comparer.pairs(ASSIGNMENT, contents)
            seconds.append(time.process_time() - start)
    return pairs, seconds


def shared_answers():
    found = {}
    if folder := os.environ.get("AUTOGRADER_SHARED"):
        for row in map(json.loads, Path(folder, "answers.jsonl").read_bytes().splitlines()):
            if row["correct"]:
                found.setdefault(row["function"], []).append(row["code"])
    return found


def real_programs():
    """Nobody knows who copied among these, so the rate is an upper limit for false alarms."""
    if folder := os.environ.get("AUTOGRADER_SHARED"):
        lines = Path(folder, "data/programs/refactory.jsonl").read_bytes().splitlines()
        for question in map(json.loads, lines):
            right = {p["id"]: p["source"] for p in question["programs"] if p["right"]}
            prints = {name: fingerprints([source]) for name, source in right.items()}
            given, obvious = (fingerprints([question[key]]) for key in ("setup", "solution"))
            pairs = Comparison(prints, given, obvious).pairs(right)
            listed = {name for pair in pairs for name in pair[:2]}
            equal = [pair for pair in pairs if right[pair.first] == right[pair.second]]
            print(
                f"Real programs, {question['functions'][0]}: {len(listed)}/{len(right)} listed, in "
                f"{len(pairs)} pairs, of which {len(equal)} are equal character for character"
            )


def main():
    real_programs()
    course = Course.load(Path(__file__).parents[1])
    solution = read_cells(course.solution(ASSIGNMENT).read_bytes(), ASSIGNMENT)
    shared = shared_answers()
    print("Styles", "Class", *DISGUISES, "Honest students paired", "ms first, again", sep=" | ")
    for label, skew in SKEWS.items():
        for size, repeats in CLASSES.items():
            rng = random.Random(size)
            tally = Counter()
            for _ in range(repeats):
                notebooks = {f"{n}": independent(solution, rng, skew, shared) for n in range(size)}
                planted = {}
                for n in range(max(1, size // 40)):
                    for k, (kind, disguise) in enumerate(DISGUISES.items()):
                        source, copy = f"{8 * n + 2 * k}", f"{8 * n + 2 * k + 1}"
                        notebooks[copy] = disguise(notebooks[source], notebooks[copy])
                        planted[frozenset([source, copy])] = kind
                pairs, seconds = run(course, notebooks)
                found = {frozenset(pair[:2]) for pair in pairs}
                honest = notebooks.keys() - set().union(*planted)
                tally.update(planted[pair] for pair in found & planted.keys())
                tally.update(
                    planted=len(planted) // len(DISGUISES),
                    honest=len(honest),
                    alarms=len(honest & set().union(*found)),
                    first=seconds[0],
                    again=seconds[1],
                )
            print(
                label,
                size,
                *(f"{tally[kind]}/{tally['planted']}" for kind in DISGUISES),
                f"{tally['alarms']}/{tally['honest']}",
                ", ".join(f"{1000 * tally[k] / size / repeats:.2f}" for k in ("first", "again")),
                sep=" | ",
                flush=True,
            )


if __name__ == "__main__":
    main()
