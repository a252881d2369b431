# Plausible wrong answers, as edits of the solution. One without a hint is named by its suite.
rnn_gradient_norms:
  transpose-missing:
    hint: Your gradient is multiplied by W as it stands. W carries a state forwards; what carries a gradient back?
    edit: {"W.T @": "W @"}
  slope-missing:
    cost: 0.5
    hint: Your gradient crosses the matrix, but not the tanh. Each step back crosses both.
    edit: {"(slope * da)": "da"}
  slope-after-matrix:
    cost: 0.35
    hint: You cross the matrix first and the tanh second. Going backwards, the last thing that the step did is undone first.
    edit: {"W.T @ (slope * da)": "slope * (W.T @ da)"}
  tanh-applied-twice:
    hint: You take the tanh of a_all, but those states have already been through it.
    edit: {"a_all[:, [t]] ** 2": "np.tanh(a_all[:, [t]]) ** 2"}
  slope-not-squared:
    hint: Your slope is 1 minus the state. Compare it with the slope of tanh in the text.
    edit: {"a_all[:, [t]] ** 2": "a_all[:, [t]]"}
  sigmoid-slope:
    hint: You use the slope of a sigmoid, but this RNN's activation is tanh.
    edit: {"1 - a_all[:, [t]] ** 2": "a_all[:, [t]] * (1 - a_all[:, [t]])"}
  states-in-forward-order:
    hint: You visit the states from first to last. The gradient starts at the last one.
    edit: {"reversed(range(a_all.shape[1]))": "range(a_all.shape[1])"}
  slope-of-earlier-state:
    hint: Each slope is taken one state too early. Going from step t to t - 1 crosses the tanh that made a_t.
    edit: {"a_all[:, [t]]": "a_all[:, [t - 1]]"}
  flat-slope:
    hint: A column taken as a_all[:, t] has shape (n,), and times an (n, 1) gradient it spreads into an (n, n) matrix. Keep both as columns.
    edit: {"a_all[:, [t]]": "a_all[:, t]"}
  gradient-not-carried:
    cost: 0.5
    hint: Every step starts again from da_last. Each should start from the gradient that the step before it produced.
    edit: {"(slope * da)": "(slope * da_last)"}
  first-norm-missing:
    hint: The norm of da_last itself, at distance 0, is missing from the front.
    edit: {"[np.linalg.norm(da)]": "[]"}
  last-norm-missing:
    hint: You stop one step short. T steps back lead all the way to a_0, so there are T + 1 norms.
    edit: {"np.array(norms)": "np.array(norms[:-1])"}
  ordered-by-step:
    hint: Your norms are right, but in the order of the steps. Entry k belongs to k steps back from the end.
    edit: {"np.array(norms)": "np.array(norms[::-1])"}
  sum-of-sizes:
    hint: You add up the sizes of the entries. The Euclidean length is made from their squares.
    edit: {"[np.linalg.norm(da)]": "[abs(da).sum()]", "append(np.linalg.norm(da))": "append(abs(da).sum())"}
  entrywise-product:
    hint: You multiply by W entry by entry, which spreads the gradient into a matrix. It should be a matrix product.
    edit: {"W.T @": "W.T *"}
  squared-norms:
    hint: Those are the sums of squares. A length needs one more operation.
    edit: {"np.array(norms)": "np.array(norms) ** 2"}
  changes-its-argument:
    edit: {"da = W.T @ (slope * da)": "da *= slope\n        da = W.T @ da"}

lstm_cell_backward:
  later-gradient-ignored:
    hint: dc_next is never used. The cell state goes on to the next step, so that gradient is part of dc.
    edit: {"dc = dc_next + ": "dc = "}
  hidden-path-ignored:
    cost: 0.45
    hint: Your dc is only dc_next. The cell state also makes a_next, so da_next sends it a gradient too.
    edit: {" + da_next * ot * (1 - squashed**2)": ""}
  output-gate-missing-from-dc:
    hint: On its way from a_next to the cell state, your gradient is not scaled by the output gate.
    edit: {"da_next * ot * (1 - squashed**2)": "da_next * (1 - squashed**2)"}
  cell-slope-without-tanh:
    hint: Your slope for tanh(c_next) is 1 - c_next². The rule 1 - s² needs the tanh's output, and c_next is its input.
    edit: {"squashed**2": "c_next**2"}
  cell-slope-from-hidden-state:
    hint: Your slope for tanh(c_next) is taken from a_next, but a_next has the output gate in it as well.
    edit: {"squashed**2": "(ot * squashed) ** 2"}
  tanh-of-old-cell-state:
    hint: You take the tanh of c_prev. The hidden state was made from the new cell state.
    edit: {"np.tanh(c_next)": "np.tanh(c_prev)"}
  forget-gate-reads-new-state:
    hint: Your dz_f uses c_next. Which cell state does the forget gate multiply?
    edit: {"dc * c_prev": "dc * c_next"}
  candidate-sigmoid-slope:
    hint: Your dz_c uses the slope of a sigmoid. Which activation made the candidate?
    edit: {"(1 - c_tilde**2)": "c_tilde * (1 - c_tilde)"}
  candidate-tanh-twice:
    hint: You take the tanh of c_tilde, but the cache holds it after its activation.
    edit: {"c_tilde**2": "np.tanh(c_tilde) ** 2"}
  candidate-without-input-gate:
    hint: Your dz_c leaves out the other factor of the product that the candidate is in.
    edit: {"dc * it * (1 - c_tilde**2)": "dc * (1 - c_tilde**2)"}
  input-gate-without-candidate:
    hint: Your dz_i leaves out the other factor of the product that the input gate is in.
    edit: {"dc * c_tilde * it": "dc * it"}
  slopes-missing:
    cost: 0.55
    hint: You stop at the gates' outputs. Each gradient must also cross its activation to reach the score.
    edit: {" * ft * (1 - ft)": "", " * it * (1 - it)": "", " * (1 - c_tilde**2)": "", " * ot * (1 - ot)": ""}
  output-gate-from-dc:
    hint: Your dz_o starts from dc, but the output gate plays no part in making the cell state.
    edit: {"da_next * squashed": "dc * squashed"}
  dc-prev-from-dc-next:
    hint: Your dc_prev starts from dc_next alone. It needs the cell state's whole gradient.
    edit: {"dc * ft}": "dc_next * ft}"}
  dc-prev-not-gated:
    hint: Your dc_prev is dc unchanged, but the old cell state was multiplied by something on its way in.
    edit: {"dc * ft}": "dc}"}
  concat-order-swapped:
    hint: Your dW is what we get when x_t is stacked above a_prev. The first n columns of each W belong to the state.
    edit: {"[a_prev, x_t]": "[x_t, a_prev]"}
  split-the-wrong-way:
    hint: You take dx_t from the top of dv. It splits as v was stacked, with the state on top.
    edit: {"dv[n:]": "dv[:-n]", "dv[:n]": "dv[-n:]"}
  biases-not-summed:
    hint: Your db has one column for each example. All the examples share one bias, so their gradients add.
    edit: {".sum(axis=1, keepdims=True)": ""}
  biases-flat:
    hint: Your db has shape (n,). Summing drops an axis unless you ask NumPy to keep it.
    edit: {", keepdims=True": ""}
  averaged-over-batch:
    hint: The parameters' gradients are averaged over the batch. Here they are summed.
    edit: {"@ v.T": "@ v.T / v.shape[1]", ".sum(axis=1": ".mean(axis=1"}
  changes-its-argument:
    edit: {"dc = dc_next + ": "dc = dc_next\n    dc += "}

lstm_backward:
  steps-in-forward-order:
    cost: 0.45
    hint: You visit the steps from first to last. A step needs gradients from the one after it, so start at the end.
    edit: {"reversed(range(len(caches)))": "range(len(caches))", "dx_columns[::-1]": "dx_columns"}
  hidden-gradient-not-carried:
    cost: 0.4
    hint: Each step gets only its column of da_all. Its hidden state was used by the next step too.
    edit: {" + da_carried": ""}
  cell-gradient-not-carried:
    cost: 0.4
    hint: Every step gets a dc_next of zero, which cuts the gradient's path along the cell state. Hand on each step's dc_prev.
    edit: {'dc_carried = back["dc_prev"]': "pass"}
  nothing-carried:
    cost: 0.6
    hint: Your steps are independent, with no gradient passing from one to the one before it. Hand on da_prev and dc_prev.
    edit: {" + da_carried": "", 'dc_carried = back["dc_prev"]': "pass"}
  last-column-twice:
    hint: The last column of da_all is counted twice. Nothing follows the last step, so the carried gradient starts at zero.
    edit: {"da_carried = np.zeros((len(da_all), 1))": "da_carried = da_all[:, -1:]"}
  only-last-column-used:
    cost: 0.45
    hint: Only the last column of da_all is used. The loss sends a gradient to every step.
    edit: {"da_all[:, [t]]": "da_all[:, [t]] * (t == len(caches) - 1)"}
  carried-gradients-pile-up:
    hint: You add each step's da_prev and dc_prev to the old ones. They already include all later steps, so they replace them.
    edit: {'= back["da_prev"]': '= da_carried + back["da_prev"]', '= back["dc_prev"]': '= dc_carried + back["dc_prev"]'}
  cell-gradient-piles-up:
    hint: You add each step's dc_prev to the old one. It already includes all later steps, so it replaces it.
    edit: {'= back["dc_prev"]': '= dc_carried + back["dc_prev"]'}
  hidden-gradient-piles-up:
    hint: You add each step's da_prev to the old one. It already includes all later steps, so it replaces it.
    edit: {'= back["da_prev"]': '= da_carried + back["da_prev"]'}
  carried-gradients-swapped:
    hint: The two gradients that you pass to lstm_cell_backward have traded places. Check the order of its arguments.
    edit: {"da_all[:, [t]] + da_carried, dc_carried": "dc_carried, da_all[:, [t]] + da_carried"}
  sums-overwritten:
    cost: 0.4
    hint: The parameters' gradients come from the first step alone. Every step uses them, so add up all the steps' shares.
    edit: {"totals[name] + back[name]": "back[name]"}
  averaged-over-steps:
    hint: The parameters' gradients are averaged over the steps. They should be summed.
    edit: {"+ back[name]": "+ back[name] / len(caches)"}
  dx-reversed:
    hint: The columns of dx are in the order in which you visited them. The first step's belongs first.
    edit: {"dx_columns[::-1]": "dx_columns"}
  flat-column:
    hint: da_all[:, t] has shape (n,), and added to an (n, 1) column it spreads into an (n, n) matrix. Keep it as a column.
    edit: {"da_all[:, [t]]": "da_all[:, t]"}
  da0-is-cell-gradient:
    hint: Your da0 is the gradient of the first cell state, not of the first hidden state.
    edit: {'"da0": da_carried': '"da0": dc_carried'}
  changes-its-argument:
    edit: {"caches[t])": "caches.pop())"}

bidirectional_forward:
  not-flipped-back:
    cost: 0.4
    hint: The backward states are still in the order in which they were made, so the first column holds the last step's. Line them up with x again.
    edit: {"leftwards[:, ::-1]": "leftwards"}
  never-reversed:
    cost: 0.65
    hint: Both layers read x from left to right. A layer does not turn round by itself.
    edit: {"(x[:, ::-1])": "(x)", "leftwards[:, ::-1]": "leftwards"}
  only-output-reversed:
    cost: 0.45
    hint: You reverse the backward layer's output, but it still reads x from left to right.
    edit: {"(x[:, ::-1])": "(x)"}
  features-reversed:
    hint: You reverse the rows, which are the features. Time runs along the columns.
    edit: {"(x[:, ::-1])": "(x[::-1])", "leftwards[:, ::-1]": "leftwards[::-1]"}
  both-axes-reversed:
    hint: You reverse the features as well as the steps. Without an axis, np.flip reverses every axis.
    edit: {"(x[:, ::-1])": "(np.flip(x))", "leftwards[:, ::-1]": "np.flip(leftwards)"}
  backward-on-top:
    hint: The backward states are on top. The forward ones go above them.
    edit: {"[rightwards, leftwards[:, ::-1]]": "[leftwards[:, ::-1], rightwards]"}
  joined-in-time:
    hint: The two outputs are joined end to end, making 2T steps. They should be stacked, step for step.
    edit: {"np.vstack": "np.hstack"}
  directions-added:
    hint: The two directions are added together. Each should keep its own rows.
    edit: {"np.vstack([rightwards, leftwards[:, ::-1]])": "rightwards + leftwards[:, ::-1]"}
  layers-chained:
    cost: 0.5
    hint: Your backward layer reads the forward layer's output. They stand side by side, and both read x.
    edit: {"(x[:, ::-1])": "(rightwards[:, ::-1])"}
  one-layer-twice:
    hint: forward_layer does both passes. Each direction has a layer of its own.
    edit: {"= backward_layer(": "= forward_layer("}

stacked_forward:
  every-layer-reads-x:
    cost: 0.6
    hint: Every layer reads x. Only the first should; each of the others reads the states below it.
    edit: {"layer(thinned)": "layer(x)"}
  first-layer-twice:
    hint: The first layer runs twice, once before your loop and once in it.
    edit: {"layers[1:]": "layers"}
  dropout-unused:
    hint: Dropout has no effect. It returns a thinned copy, and that copy is what the next layer must read.
    edit: {"layer(thinned)": "layer(below)"}
  dropout-on-input:
    hint: You apply dropout to x as well. It belongs only between two layers.
    edit: {"layers[0](x)": "layers[0](dropout(x) if dropout else x)"}
  dropout-after-last-layer:
    hint: You apply dropout after the last layer as well. It belongs only between two layers.
    edit: {"return below": "return dropout(below) if dropout else below"}
  dropout-none-called:
    hint: dropout may be None, and None cannot be called. Then the states go up as they are.
    edit: {"below if dropout is None else dropout(below)": "dropout(below)"}
  residual-ignored:
    hint: The residual argument changes nothing. When it is true, each later layer's output gets the states below it added.
    edit: {"above + below if residual else above": "above"}
  residual-always:
    hint: You add the residual links even when residual is false or left out.
    edit: {"above + below if residual else above": "above + below"}
  residual-on-first-layer:
    hint: Your first layer gets a residual link when its sizes happen to fit. It should never have one.
    edit: {"    for layer in": "    if residual and below.shape == x.shape:\n        below = below + x\n    for layer in"}
  residual-from-input:
    hint: Your residual link adds x at every layer. It should add the states of the layer just below.
    edit: {"above + below": "above + x"}
  residual-after-dropout:
    hint: Your residual link carries the thinned states. It should go round the dropout as well as the layer.
    edit: {"above + below": "above + thinned"}
  changes-layers:
    edit: {"layers[0](x)": "layers.pop(0)(x)", "layers[1:]": "layers"}

scan_rnn:
  unrolled:
    cost: 0.7
    body: |
      states = [a0]
      for t in range(x.shape[1]):
          states.append(step(x[:, t : t + 1], states[-1]))
      return keras.ops.concatenate(states[1:], axis=1)
  step-arguments-swapped:
    hint: The scan gives f the carry first, but step wants the input first.
    edit: {"step(column, carry)": "step(carry, column)"}
  items-are-not-columns:
    hint: The first argument that step gets is not an (m, 1) column. The scan slices the first axis of xs, so xs needs the steps first, then the inputs, then an axis of length 1.
    edit: {"keras.ops.expand_dims(keras.ops.transpose(x), -1)": "keras.ops.transpose(x)"}
  carry-not-updated:
    cost: 0.4
    hint: Every step starts from a0. The first thing that f returns is the carry for the next step.
    edit: {"return state, state": "return carry, state"}
  outputs-old-state:
    hint: Each output is the state from before its step. Column t is the state after reading column t.
    edit: {"return state, state": "return state, carry"}
  no-pair-returned:
    hint: Your f returns one value. The scan needs a pair from it, the carry and the output, even when they are the same.
    edit: {"return state, state": "return state"}
  a0-ignored:
    hint: Your scan starts from zeros. a0 need not be zero.
    edit: {"advance, a0,": "advance, keras.ops.zeros_like(a0),"}
  time-first:
    hint: Your result has one row for each step, as the scan stacks them. It should have one column for each.
    edit: {"keras.ops.transpose(states[:, :, 0])": "states[:, :, 0]"}
  only-last-state:
    cost: 0.45
    hint: You return the last carry. The states of all the steps are the scan's second result.
    edit: {"_, states =": "last, _ =", "keras.ops.transpose(states[:, :, 0])": "last"}
  input-reshaped:
    hint: You reshape x to put the steps first, which mixes up its values. A reshape is not a transpose.
    edit: {"keras.ops.transpose(x)": "keras.ops.reshape(x, x.shape[::-1])"}
  numpy-on-a-placeholder:
    hint: NumPy needs real numbers, and while it is traced x has none. Use keras.ops on it.
    edit: {"keras.ops.transpose(x)": "np.transpose(x)"}

build_recall_model:
  not-recurrent:
    cost: 0.9
    edit:
      "recurrent[kind](units)": "keras.layers.GlobalAveragePooling1D(), keras.layers.Dense(units)"
  layer-kind:
    edit: {"recurrent[kind]": 'recurrent["lstm"]'}
  layer-units:
    edit: {"](units)": "](16)"}
  return-sequences:
    edit: {"](units)": "](units, return_sequences=True)"}
  output-activation:
    edit: {'"softmax"': '"sigmoid"'}
  fixed-length:
    edit: {"(None, n_symbols)": "(20, n_symbols)"}
  optimizer-setting:
    edit: {"clipnorm=1.0": "clipnorm=5.0"}
  one-hot-loss:
    edit: {"sparse_categorical": "categorical"}
  wrong-metric:
    edit: {', metrics=["accuracy"]': ""}

quiz_memory:
  q4-c:
    edit: {'"q4": "b"': '"q4": "c"'}
  q5-b:
    edit: {'"q5": "d"': '"q5": "b"'}
