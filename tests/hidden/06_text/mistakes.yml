# Plausible wrong answers, as edits of the solution. One without a hint is named by its suite.
encode_text:
  counts-from-one:
    hint: Every id is 1 too large. The first character of the alphabet has the id 0.
    edit: {"enumerate(alphabet)": "enumerate(alphabet, 1)"}
  own-alphabet:
    hint: You make a new alphabet from the text. Use the one that is passed in.
    edit: {"enumerate(alphabet)": "enumerate(sorted(set(text)))"}
  alphabet-sorted:
    hint: You sort the alphabet. Use its characters in the order in which they come.
    edit: {"enumerate(alphabet)": "enumerate(sorted(alphabet))"}
  lower-case:
    hint: You change capitals to small letters. They are different characters, with different ids.
    edit: {"for symbol in text]": "for symbol in text.lower()]"}
  code-points:
    cost: 0.7
    hint: Those are the characters' Unicode numbers. An id is a position in the alphabet.
    edit: {"id_of[symbol] for": "ord(symbol) for"}
  ids-are-floats:
    edit: {"dtype=int": "dtype=float"}

bits_per_character:
  natural-logarithm:
    hint: Your result is in nats. np.log has the base e, and bits need the base 2.
    edit: {"np.log2(": "np.log("}
  no-logarithm:
    cost: 0.85
    hint: Your result is the mean probability. The cost of a character is a number of bits.
    edit: {"-np.mean(np.log2(of_targets))": "np.mean(of_targets)"}
  sign-missing:
    hint: Your result is negative. The logarithm of a probability is below 0, and a cost is above 0.
    edit: {"-np.mean": "np.mean"}
  summed:
    hint: That is the cost of the whole text. We want the cost for one character.
    edit: {"np.mean": "np.sum"}
  logarithm-of-mean:
    hint: You take the mean of the probabilities first. Take each logarithm first, and then the mean.
    edit: {"np.mean(np.log2(of_targets))": "np.log2(np.mean(of_targets))"}
  whole-rows:
    hint: You take a whole row for each target. Prediction k needs only one entry, from column k.
    edit: {"[targets, np.arange(len(targets))]": "[targets]"}
  best-guess-scored:
    cost: 0.55
    hint: You score the model's best guess. Score the character that really came.
    edit: {"probabilities[targets, np.arange(len(targets))]": "probabilities.max(axis=0)"}
  product-underflows:
    hint: A product of many probabilities becomes 0 in a float. Add their logarithms.
    edit: {"np.mean(np.log2(of_targets))": "np.log2(np.prod(of_targets)) / len(targets)"}
  zero-times-infinity:
    hint: You take the logarithm of the whole table, and 0 times -inf is nan. Pick the targets' entries first.
    body: return -(np.eye(len(probabilities))[targets].T * np.log2(probabilities)).sum(0).mean()

sample_character:
  always-the-same:
    cost: 0.75
    edit: {"rng.choice(len(odds), p=odds / odds.sum())": "np.argmax(odds / odds.sum())"}
  probabilities-unused:
    cost: 0.8
    edit: {", p=odds / odds.sum()": ""}
  temperature-ignored:
    cost: 0.45
    edit: {") / temperature)": ")) / temperature"}
  temperature-multiplied:
    edit: {") / temperature)": ") * temperature)"}
  sign-flipped:
    edit: {"scores - scores.max()": "scores.min() - scores"}
  overflows:
    edit: {"(scores - scores.max())": "scores"}
  ignores-rng:
    edit: {"rng.choice": "np.random.choice"}
  not-an-id:
    edit: {"int(rng.choice(len(odds), p=odds / odds.sum()))": "rng.choice(scores, p=odds / odds.sum())"}
  not-one-integer:
    edit: {"int(rng.choice(len(odds), p=odds / odds.sum()))": "rng.choice(len(odds), 1, p=odds / odds.sum())"}
  changes-its-argument:
    edit: {"odds = np.exp((scores - scores.max())": "scores -= scores.max()\n    odds = np.exp(scores"}

make_pieces:
  reshaped-directly:
    cost: 0.45
    hint: Neighbouring characters went into different columns. Cut the text into B strips first, so that time runs down each column.
    edit: {"input_strips.T.": "input_strips.", "target_strips.T.": "target_strips."}
  columns-do-not-continue:
    cost: 0.45
    hint: Each piece is one block of the text, so a column jumps from one piece to the next. Cut the whole text into strips first, and then each strip into pieces.
    edit:
      "input_strips.T.reshape(-1, steps, batch)": "input_strips.reshape(-1, batch, steps).swapaxes(1, 2)"
      "target_strips.T.reshape(-1, steps, batch)": "target_strips.reshape(-1, batch, steps).swapaxes(1, 2)"
  targets-not-shifted:
    cost: 0.45
    hint: Your targets equal your inputs, so the network would learn to copy. Each target is the next id.
    edit: {"ids[1 : n_used + 1]": "ids[:n_used]"}
  targets-plus-one:
    hint: You add 1 to each id. The target is the id at the next position in the text.
    edit: {"ids[1 : n_used + 1]": "(ids[:n_used] + 1)"}
  targets-wrap-around:
    hint: The last target of each strip is that strip's first id. It should be the id that follows in the text.
    edit: {"ids[1 : n_used + 1].reshape(batch, -1)": "np.roll(input_strips, -1, axis=1)"}
  last-id-as-input:
    hint: When T times B divides the length, you count one piece too many. The last id has no target.
    edit: {"(len(ids) - 1)": "len(ids)"}
  batch-before-steps:
    hint: Your pieces have the shape (B, T). Each strip should be a column.
    edit:
      "input_strips.T.reshape(-1, steps, batch)": "input_strips.reshape(batch, -1, steps).swapaxes(0, 1)"
      "target_strips.T.reshape(-1, steps, batch)": "target_strips.reshape(batch, -1, steps).swapaxes(0, 1)"
  ids-are-floats:
    edit: {"n_used = n_pieces": "ids = ids.astype(float)\n    n_used = n_pieces"}

softmax_cross_entropy:
  gradient-not-divided:
    hint: Your gradient is N times too large. The loss is a mean, so its gradient is divided by N too.
    edit: {"dscores / len(targets)": "dscores"}
  loss-summed:
    hint: You add the columns' losses. The loss is their mean.
    edit: {"].mean()": "].sum()"}
  divided-by-alphabet:
    hint: You divide the gradient by V, the number of rows. The mean is over the N columns.
    edit: {"dscores / len(targets)": "dscores / len(scores)"}
  loss-in-bits:
    hint: Your loss is in bits. This function uses the natural logarithm.
    edit: {"].mean()": "].mean() / np.log(2)"}
  loss-negative:
    hint: Your loss is the logarithm of the probability. It needs a minus sign.
    edit: {"float(-log_p": "float(log_p"}
  gradient-negated:
    hint: Your gradient has the opposite sign. It is the probabilities minus 1 at the target, so the target's entry is negative.
    edit: {"dscores / len(targets)": "-dscores / len(targets)"}
  target-not-subtracted:
    cost: 0.45
    hint: Your gradient is only the probabilities. The term for the target is missing.
    edit: {"] -= 1": "] -= 0"}
  whole-rows-lowered:
    hint: You subtract 1 from the whole row of each target. Each column has only one target entry.
    edit: {"dscores[targets, each_column]": "dscores[targets]"}
  softmax-over-everything:
    hint: Your probabilities add up to 1 over the whole matrix. Each column must add up to 1 by itself.
    edit: {".sum(axis=0)": ".sum()"}
  softmax-over-rows:
    hint: Your softmax runs along each row. One prediction is a column.
    edit: {".sum(axis=0)": ".sum(axis=1, keepdims=True)", ".max(axis=0)": ".max(axis=1, keepdims=True)"}
  overflows:
    hint: np.exp of a large score is infinite. Subtract each column's largest score first.
    edit: {" - scores.max(axis=0)": ""}
  one-maximum-for-all:
    hint: You subtract the largest score of the whole matrix, so a low column becomes all zeros. Use each column's own.
    edit: {".max(axis=0)": ".max()"}
  logarithm-of-zero:
    hint: You take the logarithm of a probability that has become 0. Use the right side of the equation, which needs no probability.
    edit: {"-log_p[targets, each_column]": "-np.log(np.exp(log_p))[targets, each_column]"}
  changes-its-argument:
    edit: {"lowered = scores - scores.max(axis=0)": "lowered = scores\n    lowered -= scores.max(axis=0)"}

forward_piece:
  starts-from-zero:
    cost: 0.45
    hint: You start from zeros, so the network forgets everything at each piece. Start from the state that is passed in.
    edit: {"a_now, c_now = state": "a_now, c_now = np.zeros_like(state)"}
  cell-state-from-zero:
    hint: Your cell state starts at zero. Here both states come from the piece before.
    edit: {"a_now, c_now = state": "a_now, c_now = state[0], 0 * state[1]"}
  states-swapped:
    hint: You read the state as (c, a). It is (a, c).
    edit: {"a_now, c_now = state": "c_now, a_now = state"}
  cell-state-not-carried:
    cost: 0.4
    hint: Every step gets the first cell state. Each should get the one from the step before it.
    edit: {"(x_now, a_now, c_now,": "(x_now, a_now, state[1],"}
  hidden-state-not-carried:
    cost: 0.55
    hint: Every step gets the first hidden state. Each should get the one from the step before it.
    edit: {"(x_now, a_now, c_now,": "(x_now, state[0], c_now,"}
  no-state-carried:
    cost: 0.7
    hint: Every step gets the state that was passed in, so nothing is remembered. Each should get the one from the step before it.
    edit: {"(x_now, a_now, c_now,": "(x_now, *state,"}
  first-state-returned:
    hint: You return the state that was passed in. The next piece needs the state after the last step.
    edit: {", (a_now, c_now),": ", state,"}
  cell-states-collected:
    hint: a_all holds your cell states. The output layer reads the hidden states.
    edit: {"append(a_now)": "append(c_now)"}
  time-last:
    hint: Time is the last axis of your a_all. In this notebook it is the first.
    edit: {"np.stack(a_steps)": "np.stack(a_steps, axis=-1)"}

backward_piece:
  forward-order:
    cost: 0.6
    hint: You visit the steps from first to last. The gradient starts at the last step.
    edit: {"reversed(range(len(da_all)))": "range(len(da_all))", "dx_steps[::-1]": "dx_steps"}
  hidden-gradient-not-carried:
    cost: 0.4
    hint: Each step gets only its own da_all[t]. Add the da_prev that comes back from the step after it.
    edit: {"da_all[now] + da_later": "da_all[now]"}
  cell-gradient-not-carried:
    cost: 0.4
    hint: dc_next is zero at every step. Each step should get the dc_prev of the step after it.
    edit: {'of_step["dc_prev"]': "dc_later"}
  only-last-loss:
    cost: 0.45
    hint: Only the last step's da_all is used. Every step makes a prediction, so every step adds its own.
    edit: {"da_all[now] + da_later": "da_all[now] * (now == len(da_all) - 1) + da_later"}
  gradients-overwritten:
    hint: You return the parameters' gradients of one step only. Add them up over all the steps.
    edit: {"summed.get(name, 0) + ": ""}
  gradients-averaged:
    hint: You divide the gradients by T. The loss is already a mean, so only add them.
    edit: {"+ of_step[name]": "+ of_step[name] / len(caches)"}
  dx-reversed:
    hint: Your dx has the last step first. Put it back in the order of time.
    edit: {"dx_steps[::-1]": "dx_steps"}
  state-gradients-included:
    hint: Your dict also holds dx_t, da_prev and dc_prev. They are not parameters, and clipping would count them.
    edit: {' - {"dx_t", "da_prev", "dc_prev"}': ""}
  changes-its-argument:
    edit: {"of_step = cell_backward(da_all[now] + da_later": "da_all[now] += da_later\n        of_step = cell_backward(da_all[now]"}

clip_by_global_norm:
  each-clipped-alone:
    cost: 0.55
    hint: You clip each gradient by its own norm, which changes the direction. Use one norm for all of them.
    body: "return {k: g * max_norm / max(max_norm, np.linalg.norm(g)) for k, g in gradients.items()}"
  entries-clipped:
    cost: 0.75
    hint: You cut each entry off at the limit, which changes the direction. Multiply them all by one factor.
    body: "return {k: np.clip(g, -max_norm, max_norm) for k, g in gradients.items()}"
  norms-added:
    hint: You add the gradients' norms. Add their squares, and take one square root at the end.
    edit: {"np.sqrt(sum(np.sum(entries**2)": "(sum(np.linalg.norm(entries)"}
  root-missing:
    hint: Your norm is the sum of the squares. It needs a square root.
    edit: {"np.sqrt(": "("}
  always-scaled:
    hint: You also scale small gradients, up to the limit. Below the limit, change nothing.
    edit: {" if global_norm > max_norm else 1.0": ""}
  scaled-to-one:
    hint: Your clipped gradients always have the norm 1. They should have the norm max_norm.
    edit: {"max_norm / global_norm": "1 / global_norm"}
  factor-inverted:
    hint: Your factor is above 1, so large gradients grow. Which of the two numbers goes on top?
    edit: {"max_norm / global_norm": "global_norm / max_norm"}
  changes-its-argument:
    edit: {"shrink * entries": "np.multiply(entries, shrink, out=entries)"}

training_step:
  amounts-added:
    cost: 0.4
    hint: You add the amounts, so the loss would rise. Subtract them.
    edit: {"] - amounts": "] + amounts"}
  not-clipped:
    cost: 0.4
    hint: The optimizer receives the gradients without clipping. clip_by_global_norm returns a new dict; pass that on.
    edit: {"clip_by_global_norm(unclipped, max_norm)": "unclipped"}
  clipped-after-optimizer:
    hint: You clip the optimizer's result. Clip first, so that a huge gradient never enters the optimizer's memory.
    edit: {"optimizer(clip_by_global_norm(unclipped, max_norm))": "clip_by_global_norm(optimizer(unclipped), max_norm)"}
  old-state-returned:
    hint: You return the state that was passed in. The next piece needs the new one from compute_gradients.
    edit: {"piece_loss, state_after, updated": "piece_loss, state, updated"}
  old-parameters-returned:
    hint: The parameters that you return have not changed. Return the new dict.
    edit: {"piece_loss, state_after, updated": "piece_loss, state_after, parameters"}
  gradients-subtracted:
    hint: You subtract the gradients themselves. Subtract the amounts that the optimizer returns.
    edit: {'- amounts["d"': '- clip_by_global_norm(unclipped, max_norm)["d"'}
  changes-its-argument:
    edit: {"return piece_loss": "parameters.update(updated)\n    return piece_loss"}

quiz_text:
  q11-a:
    edit: {'"q11": "c"': '"q11": "a"'}
  q12-d:
    edit: {'"q12": "a"': '"q12": "d"'}
