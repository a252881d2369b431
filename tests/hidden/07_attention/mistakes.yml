# Plausible wrong answers, as edits of the solution. One without a hint is named by its suite.
shift_targets:
  inputs-not-shifted:
    cost: 0.5
    hint: Your inputs equal your targets, so the decoder would learn to copy. The inputs begin with start.
    edit: {"[start, *answer]": "[*answer, end]"}
  end-missing:
    hint: Your targets have no end, so the decoder would never learn to stop.
    edit: {"[*answer, end]": "[*answer, pad]"}
  end-after-padding:
    hint: You put end in the last row of every column. It comes directly after each answer, before the padding.
    edit: {"[*answer, end]": "[*answer, pad]\n        expected[-1, column] = end"}
  end-in-inputs:
    hint: A short answer's end is in your inputs. Nothing is predicted after end, so that place holds pad.
    edit: {"return fed, expected": "fed[1:] = expected[:-1]\n    return fed, expected"}
  filled-with-zeros:
    hint: You fill with 0, which is a digit. Fill with the argument pad.
    edit: {"fed = np.full((n_steps, len(answers)), pad)": "fed = np.full((n_steps, len(answers)), 0)", "expected = np.full((n_steps, len(answers)), pad)": "expected = 0 * fed"}
  reversed-again:
    hint: You reverse each answer. The answers are already in the order in which they are written.
    edit: {"[start, *answer]": "[start, *answer[::-1]]", "[*answer, end]": "[*answer[::-1], end]"}
  batch-first:
    hint: Your results have the shape (B, T). Each answer should be a column.
    edit: {"return fed, expected": "return fed.T, expected.T"}
  ids-are-floats:
    edit: {"return fed, expected": "return fed * 1.0, expected * 1.0"}

greedy_decode:
  lowest-score:
    hint: You choose the symbol with the lowest score. Choose the highest.
    edit: {"argmax": "argmin"}
  start-every-step:
    cost: 0.45
    hint: Every step reads start. After the first step, the decoder reads the ids that it has just chosen.
    edit: {"step(latest, state)": "step(np.full(n_columns, start), state)"}
  state-not-carried:
    cost: 0.4
    hint: Every step gets the first state. Pass on the state that step returns.
    edit: {"step_scores, state =": "step_scores, _ ="}
  one-step-short:
    hint: A column that never ends gets one id too few. It may write max_steps ids.
    edit: {"range(max_steps)": "range(max_steps - 1)"}
  start-included:
    hint: Your lists begin with start. They hold only what the decoder wrote.
    edit: {"[[] for": "[[start] for"}
  end-included:
    hint: Your lists keep the id end. Drop it.
    edit:
      "has_ended = has_ended | (latest == end)": "had_ended, has_ended = has_ended, has_ended | (latest == end)"
      "(~has_ended)": "(~had_ended)"
  writes-after-end:
    hint: You skip end itself, but keep the ids after it. Remember which columns have ended.
    edit: {"has_ended | (latest == end)": "latest == end"}
  first-end-stops-all:
    hint: All your columns stop when one of them ends. The others must go on.
    edit: {"(latest == end)": "(latest == end).any()"}
  ids-are-floats:
    edit: {"int(latest": "float(latest"}

accuracy_by_length:
  whole-strings:
    cost: 0.5
    hint: You count an output as all right or all wrong. Count its right places.
    edit: {"n_right / max(len(output), len(answer))": "float(output == answer)"}
  places-ignored:
    cost: 0.45
    hint: You count a digit that is anywhere in the wanted string. It must be in the same place.
    edit: {"x == y": "x in answer"}
  percent:
    hint: Your accuracies are percentages. Return numbers from 0 to 1.
    edit: {"float(np.mean(shares))": "100 * float(np.mean(shares))"}
  summed:
    hint: You add each group's accuracies. Take their mean.
    edit: {"np.mean": "np.sum"}
  last-of-group:
    hint: Each length keeps only its last output's accuracy. Collect them all, and take the mean.
    edit: {"np.mean(shares)": "shares[-1]"}
  extra-digits-free:
    hint: You divide by the wanted length, so extra digits cost nothing. Divide by the longer length.
    edit: {"max(len(output), len(answer))": "len(answer)"}
  missing-digits-free:
    hint: You divide by the shorter length, so missing and extra digits cost nothing. Divide by the longer.
    edit: {"max(len(output), len(answer))": "max(1, min(len(output), len(answer)))"}
  grouped-by-written:
    hint: You group by the length of the output. Group by the length of the wanted string.
    edit: {"setdefault(len(answer)": "setdefault(len(output)"}

masked_softmax:
  over-rows:
    hint: Your weights add up to 1 along each row. One example is a column.
    edit: {"powers.sum(axis=0)": "powers.sum(axis=1, keepdims=True)", ".max(axis=0)": ".max(axis=1, keepdims=True)"}
  over-everything:
    hint: Your weights add up to 1 over the whole matrix. Each column must add up to 1 by itself.
    edit: {"powers.sum(axis=0)": "powers.sum()", ".max(axis=0)": ".max()"}
  mask-unused:
    cost: 0.55
    hint: The padding gets weight, as if there were no mask.
    edit: {"np.where(mask, scores, -np.inf)": "scores"}
  scores-set-to-zero:
    cost: 0.4
    hint: You set the masked scores to 0, but exp(0) is 1, so they still get weight. Set them to -np.inf.
    edit: {"-np.inf": "0"}
  masked-afterwards:
    cost: 0.4
    hint: You mask after the softmax, so the weights that remain add up to less than 1. Mask before you add up.
    edit: {"np.where(mask, scores, -np.inf)": "scores", "return powers /": "return mask * powers /"}
  overflows:
    hint: np.exp of a large score is infinite. Subtract each column's largest real score first.
    edit: {" - allowed.max(axis=0)": ""}
  one-maximum-for-all:
    hint: You subtract the largest score of the whole matrix, so a low column becomes all zeros. Use each column's own.
    edit: {".max(axis=0)": ".max()"}
  maximum-of-padding:
    hint: The largest score that you subtract may be a masked one, and then all the real steps get 0. Mask first.
    edit: {"allowed.max(": "scores.max("}
  changes-its-argument:
    edit: {"allowed = np.where(mask, scores, -np.inf)": "allowed = scores\n    allowed[~mask] = -np.inf"}

additive_attention:
  tanh-missing:
    hint: The tanh is missing. Without it the query adds the same number to every score, so it has no effect.
    edit: {"np.tanh(": "("}
  query-unused:
    cost: 0.45
    hint: Your weights do not depend on the query, so the decoder would look at the same place at every step.
    edit: {'parameters["Wq"] @ query + ': ""}
  terms-multiplied:
    hint: You multiply the query's term by the state's. Additive attention adds them.
    edit: {'(parameters["Wq"] @ query + parameters["Wk"] @ states)': '((parameters["Wq"] @ query) * (parameters["Wk"] @ states))'}
  v-unused:
    hint: You add up the entries of u. The score is its dot product with v.
    edit: {'parameters["v"] @ compared': "compared.sum(axis=1)"}
  softmax-missing:
    cost: 0.45
    hint: You use the scores as the weights. Give them to masked_softmax first.
    edit: {'masked_softmax(parameters["v"] @ compared, mask)': 'mask * (parameters["v"] @ compared)'}
  mask-unused:
    hint: The padding gets weight. Pass the mask on to masked_softmax.
    edit: {"compared, mask)": "compared, mask | True)"}
  divided-by-steps:
    hint: Your context is S times too small. The weights already add up to 1, so take a sum and not a mean.
    edit: {"np.sum(alpha": "np.mean(alpha"}
  weights-unused:
    cost: 0.45
    hint: Your context is the plain mean of the states. Multiply each state by its weight.
    edit: {"np.sum(alpha[:, None] * states, axis=0)": "np.mean(states, axis=0)"}
  mean-of-u:
    hint: You take the weighted mean of the u. They only decide the weights. The context is a mean of the states.
    edit: {"* states, axis=0": "* compared, axis=0"}
  results-swapped:
    hint: You return (weights, context). The context comes first.
    edit: {"return weighted_mean, alpha": "return alpha, weighted_mean"}

attention_backward:
  softmax-skipped:
    cost: 0.4
    hint: You use the gradient of the weights as the gradient of the scores. Go back through the softmax too.
    edit: {"weights * (dalpha - np.sum(weights * dalpha, axis=0))": "dalpha"}
  softmax-as-sigmoid:
    cost: 0.35
    hint: You multiply by alpha (1 - alpha), as for a sigmoid. In a softmax each score changes every weight, which is why de has a sum.
    edit: {"(dalpha - np.sum(weights * dalpha, axis=0))": "(1 - weights) * dalpha"}
  sum-not-weighted:
    hint: The sum inside de adds the dalpha as they are. Multiply each by its weight first.
    edit: {"np.sum(weights * dalpha": "np.sum(dalpha"}
  sum-over-examples:
    hint: The sum inside de runs over the whole batch. Each example has its own softmax, so add over the steps only.
    edit: {"dalpha, axis=0)": "dalpha)"}
  tanh-slope-missing:
    hint: Your dz lacks the slope of the tanh.
    edit: {" * (1 - u**2)": ""}
  tanh-applied-twice:
    hint: You apply the tanh to u again. u is already the tanh's output, so the slope is 1 - u**2.
    edit: {"u**2": "np.tanh(u)**2"}
  v-missing:
    hint: Your dz lacks the factor v.
    edit: {' * parameters["v"][:, None]': ""}
  direct-path-missing:
    hint: Your dstates has only the path through the scores. Each state is also a part of the context itself.
    edit: {"weights[:, None] * dcontext + ": ""}
  score-path-missing:
    hint: Your dstates has only the direct path. Each state also changes its own score, through Wk.
    edit: {' + parameters["Wk"].T @ dz': ""}
  averaged-over-examples:
    hint: You take the mean of the parameters' gradients over the examples. Add them.
    edit: {'"dWq": dWq, "dWk": dWk, "dv": dv': '"dWq": dWq / len(query.T), "dWk": dWk / len(query.T), "dv": dv / len(query.T)'}

decoder_step:
  old-state-as-query:
    hint: Your query is the hidden state from before this step. Use the one that the cell has just returned.
    edit: {"attend(a_new)": "attend(state[0])"}
  cell-state-as-query:
    hint: Your query is the cell state c. Only the hidden state a leaves the cell.
    edit: {"attend(a_new)": "attend(c_new)"}
  context-on-top:
    hint: You stack the context above a. The columns of Wy expect a first.
    edit: {"[a_new, read]": "[read, a_new]"}
  old-state-scored:
    hint: Your scores read the hidden state from before this step. Use the new one.
    edit: {"[a_new, read]": "[state[0], read]"}
  bias-missing:
    hint: Your scores lack the bias by.
    edit: {' + parameters["by"]': ""}
  softmax-applied:
    hint: You return probabilities. Return the scores, with no softmax.
    edit: {"return logits,": "return np.exp(logits) / np.exp(logits).sum(axis=0),"}
  old-state-returned:
    hint: You return the state that was passed in. The next step needs the new one.
    edit: {"logits, (a_new, c_new),": "logits, state,"}
  context-returned:
    hint: Your third result is the context. It should be the weights.
    edit: {"c_new), looked_at": "c_new), read"}

causal_self_attention:
  reads-later-steps:
    cost: 0.45
    hint: Every step reads all the steps, so a model could read the symbol that it must predict. Mask the steps after t.
    edit: {"visible[: now + 1]": "visible[:]"}
  mask-reversed:
    hint: Each step reads the steps after it. It should read the steps before it.
    edit: {"visible[: now + 1]": "visible[now:]"}
  not-itself:
    hint: A step does not read itself. The mask allows s = t too.
    edit: {"visible[: now + 1]": "visible[: max(now, 1)]"}
  not-scaled:
    hint: Your scores are not divided by the square root of d.
    edit: {" / np.sqrt(all_k.shape[1])": ""}
  root-missing:
    hint: You divide the scores by d. Divide by its square root.
    edit: {"np.sqrt(all_k.shape[1])": "all_k.shape[1]"}
  scaled-by-input-size:
    hint: You divide by the square root of m, the size of an input. Use d, the size of a key.
    edit: {"all_k.shape[1]": "x.shape[1]"}
  query-and-key-swapped:
    hint: You use the key of step t and the query of step s. The step that reads gives the query.
    edit: {"all_q[now] * all_k": "all_k[now] * all_q"}
  keys-as-values:
    hint: Your outputs are weighted means of the keys. Use the values.
    edit: {"* all_v, axis=0": "* all_k, axis=0"}
  weights-transposed:
    hint: Your weights[t, s] is the weight that s gives to t. The step that reads is the first axis.
    edit: {"np.stack(alpha_steps)": "np.stack(alpha_steps, axis=1)"}

gated_loop:
  starts-from-zero:
    hint: You start from zeros. Start from h0.
    edit: {"= h0, []": "= 0 * h0, []"}
  state-not-carried:
    cost: 0.55
    hint: Every step starts from h0. Each should start from the state that the step before it made.
    edit: {"* h_now +": "* h0 +"}
  gated-twice:
    hint: You multiply b by 1 - z. That factor is already in b.
    edit: {"+ b[now]": "+ (1 - z[now]) * b[now]"}
  added-first:
    hint: You add b and then multiply. The gate multiplies only the old state.
    edit: {"h_now + b[now]": "(h_now + b[now])"}
  last-state-only:
    hint: You return only the last state. Return the state after every step.
    edit: {"np.stack(h_steps)": "h_now"}
  first-state-included:
    hint: Your result begins with h0. Its first entry is the state after the first step.
    edit: {"= h0, []": "= h0, [h0]"}

combine_steps:
  order-swapped:
    cost: 0.4
    hint: That is the step for the other order. The later gate multiplies what the earlier step added.
    edit: {"z_second * b_first + b_second": "z_first * b_second + b_first"}
  only-added:
    cost: 0.5
    hint: You add the two b. The later gate also multiplies what the earlier step added.
    edit: {"z_second * b_first": "b_first"}
  earlier-gate-used:
    hint: You multiply the earlier b by its own gate. It is added after that gate, so only the later gate multiplies it.
    edit: {"z_second * b_first": "z_first * b_first"}
  gates-added:
    hint: You add the gates. Each one multiplies h, so together they multiply it by their product.
    edit: {"z_second * z_first": "z_second + z_first"}
  changes-its-argument:
    edit: {"z_both = z_second * z_first": "z_both = z_first\n    z_both *= z_second"}

quiz_attention:
  q13-a:
    edit: {'"q13": "b"': '"q13": "a"'}
  q14-a:
    edit: {'"q14": "d"': '"q14": "a"'}
