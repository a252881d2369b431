"""The LSTM steps that are traced by hand: the worked example, and each student's own."""

from functools import partial

import numpy as np
import pytest

from autograder.testing import Failure, claim
from toolkit import cells
from toolkit.hand_trace import own_line, own_step

GATES, STATES = cells.TRACED[:4], cells.TRACED[4:]
WEIGHTS = {
    "ft": np.array([[0.2, 0.1, 0.3, -0.1], [0.1, 0.4, -0.2, 0.2]]),
    "it": np.array([[0.3, -0.1, 0.2, 0.1], [-0.2, 0.3, 0.1, 0.4]]),
    "c_tilde": np.array([[0.1, 0.2, 0.5, -0.3], [0.4, -0.1, 0.3, 0.2]]),
    "ot": np.array([[-0.1, 0.3, 0.2, 0.1], [0.2, 0.1, -0.3, 0.5]]),
}
BIASES = dict.fromkeys(GATES, 0.0) | {"ft": 1.0}
WORKED_GIVEN = {"a_prev": np.array([0.5, -0.3]), "c_prev": np.array([0.8, 1.2])}
WORKED = {
    "ft": np.array([0.78918, 0.69635]),
    "it": np.array([0.60587, 0.52747]),
    "c_tilde": np.array([0.32748, 0.55805]),
    "ot": np.array([0.52747, 0.50500]),
    "c_next": np.array([0.82976, 1.12998]),
    "a_next": np.array([0.35886, 0.40956]),
}
BY_HAND = 0.002 + 1e-5  # The handout's allowance for rounding, and the literals' own rounding.


def right_step(given):
    """The six lines of the step from `given`, with the worked example's weights."""
    scores = {g: WEIGHTS[g] @ np.append(given["a_prev"], given["x_t"]) + BIASES[g] for g in GATES}
    step = {g: np.tanh(s) if g == "c_tilde" else 1 / (1 + np.exp(-s)) for g, s in scores.items()}
    step["c_next"] = step["ft"] * given["c_prev"] + step["it"] * step["c_tilde"]
    return step | {"a_next": step["ot"] * np.tanh(step["c_next"])}


def assert_traced(values, label, expected, hint, slips):
    """`slips` maps a hint to the values that earn it. It must explain every wrong entry."""
    wrong = ~(abs(values - expected) <= BY_HAND)
    if wrong.any():
        found = (words for words, slip in slips.items() if (abs(values - slip)[wrong] < 1e-3).all())
        entry = "first" if wrong[0] else "second"
        raise Failure(f"The {entry} entry of {label} is off by more than 0.002.", next(found, hint))


def assert_gate(values, gate, right, label):
    activation = "tanh" if gate == "c_tilde" else "the sigmoid"
    hint = f"Multiply that row by a_prev stacked above x_t, add the bias, then apply {activation}."
    assert_traced(values, label, right, hint, cells.gate_slips(gate, right, BIASES[gate]))


def state_slips(state, right, given):
    ft, it, c_tilde, ot, c_next, _ = (right[name] for name in cells.TRACED)
    a_prev, c_prev = given["a_prev"], given["c_prev"]
    if state == "c_next":
        return {
            "The forget and input gates have traded jobs.": it * c_prev + ft * c_tilde,
            "Your forget gate scales a_prev, which is not the memory.": ft * a_prev + it * c_tilde,
            "The candidate is added whole, without its gate.": ft * c_prev + c_tilde,
            "The cell state itself never goes through tanh.": np.tanh(c_next),
        }
    return {
        "The cell state has not been through tanh.": ot * c_next,
        "You show the old cell state, not the new one.": ot * np.tanh(c_prev),
        "You show the candidate, not the new cell state.": ot * np.tanh(c_tilde),
        "The output gate belongs outside the tanh.": np.tanh(ot * c_next),
        "The output gate is never applied.": np.tanh(c_next),
    }


def assert_state(line, state, right, given, label):
    """`line(name)` gives the student's numbers. A slip in an earlier line is charged only there."""
    hint, slips = (
        f"Redo the equation for {state}, entry by entry.",
        state_slips(state, right, given),
    )
    try:
        assert_traced(line(state), label, right[state], hint, slips)
    except Failure:
        ft, it, c_tilde, ot, c_next = earlier = [line(name) for name in cells.TRACED[:5]]
        wrong_gates = sum((abs(line(gate) - right[gate]) > BY_HAND).any() for gate in GATES)
        if wrong_gates > 2 or not np.all(earlier):  # Zeros would agree with themselves.
            raise
        carried = {"c_next": ft * given["c_prev"] + it * c_tilde, "a_next": ot * np.tanh(c_next)}
        assert_traced(line(state), label, carried[state], hint, slips)


@pytest.mark.parametrize("gate", GATES)
@claim("hand_trace")
def test_trace_gate(student, gate):
    """The hand trace has `{gate}` right."""
    assert_gate(cells.traced(student.hand_trace(), gate), gate, WORKED[gate], gate)


@pytest.mark.parametrize("state", STATES)
@claim("hand_trace", weight=2)
def test_trace_state(student, state):
    """The hand trace has `{state}` right."""
    assert_state(partial(cells.traced, student.hand_trace()), state, WORKED, WORKED_GIVEN, state)


@pytest.mark.parametrize("gate", GATES)
@claim("hand_trace")
def test_own_gate(student, gate):
    """The step on your own numbers has `{gate}` right."""
    step, given = own_step(student)
    assert_gate(own_line(step, gate), gate, right_step(given)[gate], f"your own {gate}")


@pytest.mark.parametrize("state", STATES)
@claim("hand_trace", weight=2)
def test_own_state(student, state):
    """The step on your own numbers has `{state}` right."""
    step, given = own_step(student)
    assert_state(partial(own_line, step), state, right_step(given), given, f"your own {state}")
