"""07_attention: its solutions are true, and its suites accept other right answers."""

from types import SimpleNamespace

import numpy as np
import pytest

from samples import answering, lost_marks, solution
from toolkit import attention

OTHER_RIGHT_ANSWERS = {
    "shift_targets": """
def shift_targets(answers, start, end, pad):
    from itertools import zip_longest
    return [list(map(list, zip_longest(*rows, fillvalue=pad)))
            for rows in ([[start] + a for a in answers], [a + [end] for a in answers])]""",
    "greedy_decode": """
def greedy_decode(step, state, start, end, max_steps):
    rows = [np.array([start] * state[1].shape[-1])]
    while len(rows) <= max_steps and not (np.array(rows) == end).any(0).all():
        scores, state = step(previous=np.where(rows[-1] == end, 0, rows[-1]), state=state)
        rows.append(np.argmax(scores, 0))
    return [c[: list(c).index(end)] if end in c else c for c in np.array(rows[1:]).T]""",
    "accuracy_by_length": """
def accuracy_by_length(written, wanted):
    from itertools import zip_longest
    each = np.array([np.mean([a == b for a, b in zip_longest(*p)]) for p in zip(written, wanted)])
    sizes = np.array([len(w) for w in wanted])
    return {k: each[sizes == k].mean() for k in np.unique(sizes)}""",
    "masked_softmax": """
def masked_softmax(scores, mask):
    from scipy.special import softmax
    return softmax((scores - 1e9 * ~mask).astype("float32"), axis=0)""",
    "additive_attention": """
def additive_attention(query, states, mask, parameters):
    Wq, Wk, v = (parameters[k] for k in ("Wq", "Wk", "v"))
    e = np.array([v.dot(np.tanh(Wq.dot(query) + Wk.dot(h))) for h in states])
    w = masked_softmax(e, mask)
    return [np.einsum("sb,smb->mb", w, states), w]""",
    "attention_backward": """
def attention_backward(dcontext, query, states, weights, parameters):
    Wq, Wk, v = (parameters[k] for k in ("Wq", "Wk", "v"))
    out = {"d" + k: np.zeros_like(p) for k, p in parameters.items()}
    out.update(dquery=np.zeros_like(query), dstates=np.zeros_like(states))
    for b in range(query.shape[1]):
        g, q, H, w = dcontext[:, b], query[:, b], states[:, :, b], weights[:, b]
        for s, de in enumerate((np.diag(w) - np.outer(w, w)) @ H @ g):
            u = np.tanh(Wq @ q + Wk @ H[s])
            dz = de * v * (1 - u * u)
            out["dv"] += de * u
            out["dWq"] += np.outer(dz, q)
            out["dWk"] += np.outer(dz, H[s])
            out["dquery"][:, b] += dz @ Wq
            out["dstates"][s, :, b] = w[s] * g + dz @ Wk
    return out""",
    "decoder_step": """
def decoder_step(previous, state, cell, attend, parameters):
    Wy, n = parameters["Wy"], len(state[0])
    state = list(cell(x_t=np.arange(len(Wy))[:, None] == previous, state=state))
    context, weights = attend(query=state[0])
    return Wy[:, :n] @ state[0] + Wy[:, n:] @ context + parameters["by"], state, weights""",
    "causal_self_attention": """
def causal_self_attention(x, parameters):
    q, k, v = (np.einsum("dm,tmb->tdb", parameters[w], x) for w in ("Wq", "Wk", "Wv"))
    w = np.exp(np.einsum("tdb,sdb->tsb", q, k) * q.shape[1] ** -0.5) * np.tri(len(x))[..., None]
    w /= w.sum(1, keepdims=True)
    return np.einsum("tsb,sdb->tdb", w, v), w""",
    "gated_loop": """
def gated_loop(z, b, h0):
    kept = np.cumprod(z, axis=0)
    return kept * (h0 + np.cumsum(b / kept, axis=0))""",
    "combine_steps": """
def combine_steps(earlier, later):
    return [earlier[0] * later[0], later[1] + earlier[1] * later[0]]""",
}


@pytest.fixture(scope="module")
def solved(course):
    names, namespace = course.config.assignments["07_attention"].exercises, {}
    sources = [cell.source for cell in solution(course, "07_attention") if cell.grade_id in names]
    exec("\n".join(["import numpy as np\nfrom typing import Callable", *sources]), namespace)
    return SimpleNamespace(**namespace)


@pytest.mark.slow
@pytest.mark.parametrize("visibility", ["hidden", "public"])
def test_other_right_answers_get_full_marks(course, grade, visibility):
    verdict = grade(answering(course, **OTHER_RIGHT_ANSWERS), "07_attention", (), visibility)
    assert len(verdict.exercises) == 11 and lost_marks(verdict) == {}


def test_every_gradient_agrees_with_finite_differences(solved):
    rng = np.random.default_rng(0)
    query, states, mask, parameters = attention.attention_inputs(rng, 3, 4, 5, 6, 6, 2)
    dcontext, given = rng.normal(size=(4, 2)), parameters | {"query": query, "states": states}
    weights = solved.additive_attention(query, states, mask, parameters)[1]
    gradients = solved.attention_backward(dcontext, query, states, weights, parameters)

    def loss(at):
        return np.sum(dcontext * solved.additive_attention(at["query"], at["states"], mask, at)[0])

    for name, value in given.items():
        way = rng.normal(size=value.shape)
        up, down = (loss(given | {name: value + size * way}) for size in (1e-6, -1e-6))
        assert np.sum(gradients["d" + name] * way) == pytest.approx((up - down) / 2e-6, rel=1e-5)


def test_the_numbers_worked_by_hand_are_the_solutions(course, solved):
    query, states, mask, ones = attention.worked_example()
    context, weights = solved.additive_attention(query, states, mask, ones)
    gradients = solved.attention_backward(query, query, states, weights, ones)
    causal = solved.causal_self_attention(np.array([[[1.0]], [[2.0]]]), ones | {"Wv": query})
    softmax = solved.masked_softmax(np.array([[2.0], [1.0], [5.0]]), attention.mask_of(3, 2))
    prose = "".join(c.source for c in solution(course, "07_attention") if c.kind == "markdown")
    for array in (context, weights, *gradients.values(), causal[0][1], causal[1][1], softmax[:2]):
        for number in array.ravel():
            assert f"{number:.3f}" in prose
