# Plausible wrong answers, as edits of the solution. One without a hint is named by its suite.
sigmoid:
  sign-flipped:
    hint: Your curve falls where the sigmoid rises. A large x should give nearly 1, so check the sign inside exp.
    edit: {"np.exp(-np.logaddexp(0, -x))": "1 / (1 + np.exp(x))"}
  overflows-to-nan:
    hint: For a large x, exp(x) overflows to inf, and inf / inf (or 0 * NaN) is NaN. Find a form in which an overflow does no harm.
    edit: {"np.exp(-np.logaddexp(0, -x))": "np.exp(x) / (1 + np.exp(x))"}
  missing-brackets:
    cost: 0.5
    hint: Division comes before addition, so your whole denominator is just 1. Add brackets.
    edit: {"np.exp(-np.logaddexp(0, -x))": "1 / 1 + np.exp(-x)"}
  minus-in-denominator:
    hint: Your function blows up at x = 0, where it should give 0.5. Check the sign in the denominator.
    edit: {"np.exp(-np.logaddexp(0, -x))": "1 / (1 - np.exp(-x))"}
  tanh-for-sigmoid:
    cost: 0.85
    hint: That is tanh, which runs from -1 to 1. A gate needs values from 0 to 1.
    edit: {"np.exp(-np.logaddexp(0, -x))": "np.tanh(x)"}
  if-on-an-array:
    hint: A Python `if` tests one number, but x is a whole array. Use operations that work entry by entry.
    body: "return 1 / (1 + np.exp(-x)) if x >= 0 else np.exp(x) / (1 + np.exp(x))"
  integer-result:
    hint: For integer input, your result is cut to whole numbers. An array made with `zeros_like(x)` or `empty_like(x)` has the type of x.
    body: |
      result = np.zeros_like(x)
      result[...] = 1 / (1 + np.exp(-x))
      return result
  flattened:
    hint: The values are right, but they come back as one flat row. The result needs the shape of x.
    edit: {"np.exp(-np.logaddexp(0, -x))": "np.exp(-np.logaddexp(0, -x)).ravel()"}
  changes-its-argument:
    edit: {"return np.exp(-np.logaddexp(0, -x))": "x *= -1\n    return 1 / (1 + np.exp(x))"}

hand_trace:
  forget-bias-left-out:
    hint: Your forget gate is what comes out when its bias is left out. Add bf before the sigmoid.
    edit: {"[0.789, 0.696]": "[0.579, 0.458]", "[0.830, 1.130]": "[0.661, 0.844]", "[0.359, 0.410]": "[0.305, 0.347]"}

lstm_cell_forward:
  concat-order-swapped:
    hint: Your result is what we get when x_t is stacked above a_prev. The first n columns of each W belong to the previous state.
    edit: {"np.vstack([a_prev, x_t])": "np.vstack([x_t, a_prev])"}
  gates-read-cell-state:
    hint: Your gates read c_prev. They should see the previous hidden state; the cell state stays inside.
    edit: {"np.vstack([a_prev, x_t])": "np.vstack([c_prev, x_t])"}
  stacked-sideways:
    hint: a_prev and x_t are being joined side by side. Each column is one example, so join them along the other axis.
    edit: {"np.vstack([a_prev, x_t])": "np.hstack([a_prev, x_t])"}
  batch-flattened:
    hint: The stacked input is squeezed into one column, which works only for B = 1. Keep one column for each example.
    edit: {"np.vstack([a_prev, x_t])": "np.append(a_prev, x_t).reshape(-1, 1)"}
  no-biases:
    cost: 0.4
    hint: None of the four biases is added. Each gate has one, inside its activation.
    edit: {' + parameters["bf"]': "", ' + parameters["bi"]': "", ' + parameters["bc"]': "", ' + parameters["bo"]': ""}
  forget-bias-missing:
    hint: The forget gate's bias, bf, is never added.
    edit: {' + parameters["bf"]': ""}
  input-bias-missing:
    hint: The input gate's bias, bi, is never added. The worked example hides this, since its bi is zero.
    edit: {' + parameters["bi"]': ""}
  candidate-bias-missing:
    hint: The candidate's bias, bc, is never added. The worked example hides this, since its bc is zero.
    edit: {' + parameters["bc"]': ""}
  output-bias-missing:
    hint: The output gate's bias, bo, is never added. The worked example hides this, since its bo is zero.
    edit: {' + parameters["bo"]': ""}
  extra-forget-bias:
    hint: Your forget gate adds 1 on top of bf. That 1 is only the starting value of bf, and is already in the parameters.
    edit: {'parameters["bf"]': 'parameters["bf"] + 1'}
  bias-outside-activation:
    hint: The biases are added after the activations. They belong inside, with the matrix product.
    edit:
      ' + parameters["bf"])': ') + parameters["bf"]'
      ' + parameters["bi"])': ') + parameters["bi"]'
      ' + parameters["bc"])': ') + parameters["bc"]'
      ' + parameters["bo"])': ') + parameters["bo"]'
  candidate-sigmoid:
    hint: Your candidate goes through the sigmoid, so it can never lower the cell state. Which activation gives both signs?
    edit: {"c_tilde = np.tanh(": "c_tilde = sigmoid("}
  candidate-not-squashed:
    hint: Your candidate has no activation, so it is unbounded.
    edit: {"c_tilde = np.tanh(": "c_tilde = ("}
  output-gate-tanh:
    hint: Your output gate uses tanh. A gate is a share between 0 and 1.
    edit: {"ot = sigmoid(": "ot = np.tanh("}
  forget-and-input-swapped:
    hint: The forget and input gates have traded jobs in the cell update. Which one scales the old state?
    edit: {"ft * c_prev + it * c_tilde": "it * c_prev + ft * c_tilde"}
  forget-gate-inverted:
    hint: You keep 1 - ft of the old cell state. Despite its name, ft is the share that is kept.
    edit: {"ft * c_prev": "(1 - ft) * c_prev"}
  coupled-input-gate:
    hint: Your candidate is weighted by 1 - ft, as in a GRU. An LSTM has a separate gate for writing.
    edit: {"it * c_tilde": "(1 - ft) * c_tilde"}
  forget-gate-unused:
    hint: The old cell state is carried over whole. The forget gate is never applied to it.
    edit: {"ft * c_prev": "c_prev"}
  input-gate-unused:
    hint: The candidate is added whole. The input gate is never applied to it.
    edit: {"it * c_tilde": "c_tilde"}
  forgets-hidden-state:
    hint: Your forget gate scales a_prev. Which of the two states is the long-term memory?
    edit: {"ft * c_prev": "ft * a_prev"}
  no-tanh-on-cell:
    hint: Your hidden state is the output gate times the raw cell state. The cell state is squashed on its way out.
    edit: {"ot * np.tanh(c_next)": "ot * c_next"}
  output-from-old-cell:
    hint: Your hidden state is made from the old cell state. Update the cell first, then show it.
    edit: {"np.tanh(c_next)": "np.tanh(c_prev)"}
  output-from-candidate:
    hint: Your hidden state is made from the candidate. It should show the updated cell state.
    edit: {"np.tanh(c_next)": "np.tanh(c_tilde)"}
  output-gate-inside-tanh:
    hint: Your output gate is applied inside the tanh. Squash first, then gate.
    edit: {"ot * np.tanh(c_next)": "np.tanh(ot * c_next)"}
  output-gate-unused:
    hint: The output gate is computed, but never applied.
    edit: {"ot * np.tanh(c_next)": "np.tanh(c_next)"}
  matrix-product-for-gating:
    hint: The output gate is applied with a matrix product. Gates multiply entry by entry.
    edit: {"ot * np.tanh(c_next)": "ot @ np.tanh(c_next).T"}
  cache-before-activations:
    hint: Your cache holds the gates before their activations. Store the values that the update used.
    edit:
      "cache = (a_next, c_next, a_prev, c_prev, ft, it, c_tilde, ot,":
        'cache = (a_next, c_next, a_prev, c_prev, *(parameters["W" + g] @ v + parameters["b" + g] for g in "fico"),'
  cache-loses-old-states:
    hint: Your cache holds the new states where the old ones belong. Were a_prev and c_prev overwritten before it was made?
    edit: {"cache = (a_next, c_next, a_prev, c_prev,": "cache = (a_next, c_next, a_next, c_next,"}
  states-returned-swapped:
    edit: {"return a_next, c_next, cache": "return c_next, a_next, cache"}
  changes-its-argument:
    edit: {"c_next = ft * c_prev + it * c_tilde": "c_prev *= ft\n    c_next = c_prev + it * c_tilde"}

init_lstm_parameters:
  forget-bias-not-one:
    edit: {"np.ones((n, 1))": "np.zeros((n, 1))"}
  other-bias-not-zero:
    edit: {'"bi": np.zeros': '"bi": np.ones'}
  wrong-spread:
    edit: {"np.sqrt(2 / (n + m))": "2 / (n + m)"}
  weights-off-centre:
    edit: {'"Wf": rng.normal(0, scale, (n, n + m))': '"Wf": scale * rng.random((n, n + m))'}
  not-gaussian:
    edit: {'"Wf": rng.normal(0, scale,': '"Wf": rng.uniform(-scale * 3**0.5, scale * 3**0.5,'}
  gates-share-weights:
    edit: {'"Wf": rng.normal(0, scale, (n, n + m))': '"Wf": (W := rng.normal(0, scale, (n, n + m)))', '"Wi": rng.normal(0, scale, (n, n + m))': '"Wi": W'}
  ignores-rng:
    edit: {"    if scale is None:": "    rng = np.random\n    if scale is None:"}

initial_states:
  batch-first:
    hint: Your states have a row for each example. In this course each example is a column.
    edit: {"a0 = np.zeros((n, batch))": "a0 = np.zeros((batch, n))", "c0 = np.zeros((n, batch))": "c0 = np.zeros((batch, n))"}
  ignores-batch:
    hint: Your states always have one column, whatever `batch` is.
    edit: {"a0 = np.zeros((n, batch))": "a0 = np.zeros((n, 1))", "c0 = np.zeros((n, batch))": "c0 = np.zeros((n, 1))"}
  cell-starts-at-one:
    hint: Your cell state starts at 1. That is the forget bias's starting value; a new sequence has nothing to remember.
    edit: {"c0 = np.zeros(": "c0 = np.ones("}

lstm_forward:
  ignores-a0:
    hint: Your hidden state starts at zero. The first step should start from a0.
    edit: {"a_next = a0": "a_next = np.zeros((n, 1))"}
  cell-starts-at-a0:
    hint: Your cell state starts as a0. It should start at zero.
    edit: {"c_next = np.zeros((n, 1))": "c_next = a0"}
  hidden-state-not-carried:
    cost: 0.55
    hint: Every step starts again from a0. Hand each step the hidden state that the last one returned.
    edit: {"(x_t, a_next, c_next, parameters)": "(x_t, a0, c_next, parameters)"}
  cell-state-not-carried:
    cost: 0.4
    hint: The cell state is zero at every step, so nothing is remembered. Hand on the one that the last step returned.
    edit: {"(x_t, a_next, c_next, parameters)": "(x_t, a_next, np.zeros((n, 1)), parameters)"}
  no-state-carried:
    cost: 0.6
    hint: Every step starts from the initial states. The loop must replace both with the ones that the cell returns.
    edit: {"(x_t, a_next, c_next, parameters)": "(x_t, a0, np.zeros((n, 1)), parameters)"}
  states-unpacked-swapped:
    hint: The hidden and cell states trade places as you unpack the cell's result. Check the order that it returns them in.
    edit: {"a_next, c_next, cache = ": "c_next, a_next, cache = "}
  states-passed-swapped:
    hint: The hidden and cell states trade places as you call the cell. Check the order of its parameters.
    edit: {"(x_t, a_next, c_next, parameters)": "(x_t, c_next, a_next, parameters)"}
  stores-cell-states:
    hint: Your a_all collects the cell states. Only the hidden state leaves the cell.
    edit: {"a_all[:, t] = a_next[:, 0]": "a_all[:, t] = c_next[:, 0]"}
  output-lags-one-step:
    hint: Your a_all starts with a0 and lacks the last state. Column t is the state after reading column t of x.
    edit: {"a_all[:, t] = a_next[:, 0]": "a_all[:, t] = cache[2][:, 0]"}
  output-transposed:
    hint: Your a_all has a row for each step. Like x, it should have a column for each.
    edit: {"return a_all, caches": "return a_all.T, caches"}
  last-step-skipped:
    hint: Your loop stops one step early, so the last column is never filled.
    edit: {"range(T)": "range(T - 1)"}
  same-input-every-step:
    cost: 0.35
    hint: Every step reads the first column of x.
    edit: {"x[:, t : t + 1]": "x[:, :1]"}
  input-loses-an-axis:
    hint: "`x[:, t]` has shape (m,), but the cell needs a column, (m, 1)."
    edit: {"x[:, t : t + 1]": "x[:, t]"}
  returns-inside-loop:
    hint: Only the first step runs. Is the `return` indented inside the loop?
    edit: {"    return a_all, caches": "        return a_all, caches"}
  only-last-cache:
    hint: Only the last step's cache is kept. Is the `append` outside the loop?
    edit: {"        caches.append(cache)": "    caches.append(cache)"}

gru_cell_forward:
  update-gate-flipped:
    hint: Your result is what we get when z and 1 - z trade places. When z is near 1, which state should survive?
    edit: {"z * h_prev + (1 - z) * h_tilde": "(1 - z) * h_prev + z * h_tilde"}
  concat-order-swapped:
    hint: Your result is what we get when x_t is stacked above the state. The first n columns of each W belong to the state.
    edit: {"[h_prev, x_t]": "[x_t, h_prev]", "[r * h_prev, x_t]": "[x_t, r * h_prev]"}
  reset-unused:
    cost: 0.4
    hint: The reset gate is never applied. The candidate should see only the share of the old state that r lets through.
    edit: {"r * h_prev": "h_prev"}
  reset-inverted:
    hint: Your candidate sees 1 - r of the old state. r itself is the share that gets through.
    edit: {"r * h_prev": "(1 - r) * h_prev"}
  reset-after-product:
    cost: 0.35
    hint: You apply r after multiplying the state by Wh, as PyTorch does. Here r meets the state first.
    edit:
      'parameters["Wh"] @ np.vstack([r * h_prev, x_t])':
        'r * (parameters["Wh"][:, : len(r)] @ h_prev) + parameters["Wh"][:, len(r) :] @ x_t'
  reset-on-whole-product:
    hint: Your r scales the whole product, input and all. It should touch only the old state, before the product.
    edit: {'parameters["Wh"] @ np.vstack([r * h_prev, x_t])': 'r * (parameters["Wh"] @ v)'}
  reset-state-is-kept:
    hint: Your final blend uses the reset state. The reset gate affects only the candidate.
    edit: {"h_next = z * h_prev": "h_next = z * r * h_prev"}
  gates-swapped:
    hint: The update and reset gates have traded jobs. Check which weights each one is made from, and where each is used.
    edit: {'z = sigmoid(parameters["Wz"]': 'r = sigmoid(parameters["Wz"]', 'r = sigmoid(parameters["Wr"]': 'z = sigmoid(parameters["Wr"]'}
  reset-gate-tanh:
    hint: Your reset gate uses tanh. A gate is a share between 0 and 1.
    edit: {"r = sigmoid(": "r = np.tanh("}
  update-gate-tanh:
    hint: Your update gate uses tanh. A gate is a share between 0 and 1.
    edit: {"z = sigmoid(": "z = np.tanh("}
  candidate-sigmoid:
    hint: Your candidate goes through the sigmoid, so it is never negative. Which activation gives both signs?
    edit: {"np.tanh(": "sigmoid("}
  candidate-not-squashed:
    hint: Your candidate has no activation, so it is unbounded.
    edit: {"np.tanh(": "("}
  no-biases:
    cost: 0.4
    hint: None of the three biases is added. Each equation has one, inside its activation.
    edit: {' + parameters["bz"]': "", ' + parameters["br"]': "", ' + parameters["bh"]': ""}
  candidate-not-weighted:
    hint: Your candidate is added whole. The two shares in the blend should add up to 1.
    edit: {"(1 - z) * h_tilde": "h_tilde"}
  blend-lacks-brackets:
    hint: Multiplication comes before subtraction, so your blend adds 1 and takes z times the candidate away. Add brackets.
    edit: {"(1 - z) * h_tilde": "1 - z * h_tilde"}
  returns-candidate:
    cost: 0.5
    hint: You return the candidate itself. It still has to be blended with the old state.
    edit: {"return h_next": "return h_tilde"}
  extra-tanh:
    hint: Your new state goes through another tanh. Unlike an LSTM, a GRU shows its state as it is.
    edit: {"return h_next": "return np.tanh(h_next)"}

lstm_param_count:
  no-biases:
    hint: You count the weights, but not the biases.
    edit: {" + n)": ")"}
  three-sets:
    hint: You count three sets of weights. The candidate is not a gate, but it has weights too.
    edit: {"4 *": "3 *"}
  one-set:
    cost: 0.6
    hint: You count one matrix and one bias. How many of each does the cell use?
    edit: {"4 *": "1 *"}
  bias-counted-once:
    hint: You count one bias vector. Each set of weights has its own.
    edit: {"4 * (n * (n + m) + n)": "4 * n * (n + m) + n"}
  two-biases:
    hint: You count two biases for each gate, as PyTorch does. Our cell has one.
    edit: {" + n)": " + 2 * n)"}
  sizes-swapped:
    hint: n and m have traded places. n is the hidden size, and sets the number of rows.
    edit: {"(n * (n + m) + n)": "(m * (n + m) + m)"}
  caret-for-power:
    hint: In Python `^` is bitwise exclusive or. A power is written `**`.
    edit: {"n * (n + m) + n": "(n ^ 2) + n * m + n"}

gru_param_count:
  no-biases:
    hint: You count the weights, but not the biases.
    edit: {" + n)": ")"}
  two-sets:
    cost: 0.6
    hint: You count the two gates. The candidate has weights too.
    edit: {"3 *": "2 *"}
  four-sets:
    cost: 0.55
    hint: That is the LSTM's count. How many weight matrices does your GRU cell use?
    edit: {"3 *": "4 *"}
  bias-counted-once:
    hint: You count one bias vector. Each set of weights has its own.
    edit: {"3 * (n * (n + m) + n)": "3 * n * (n + m) + n"}
  keras-reset-after:
    hint: You count two biases for each gate, as Keras does by default. Our cell has one.
    edit: {" + n)": " + 2 * n)"}
  sizes-swapped:
    hint: n and m have traded places. n is the hidden size, and sets the number of rows.
    edit: {"(n * (n + m) + n)": "(m * (n + m) + m)"}

quiz_cells:
  q2-b:
    edit: {'"q2": "a"': '"q2": "b"'}
