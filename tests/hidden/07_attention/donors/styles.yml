# Other right answers. The grader mends a wrong one from whichever is most like it.
shift_targets:
  - |
    def shift_targets(answers, start, end, pad):
        longest = max(len(answer) for answer in answers)
        inputs, targets = [], []
        for answer in answers:
            padding = [pad] * (longest - len(answer))
            inputs.append([start] + answer + padding)
            targets.append(answer + [end] + padding)
        return np.array(inputs).T, np.array(targets).T
greedy_decode:
  - |
    def greedy_decode(step, state, start, end, max_steps):
        B = state[0].shape[1]
        previous = np.array([start] * B)
        done = [False] * B
        outputs = [[] for _ in range(B)]
        for _ in range(max_steps):
            scores, state = step(previous, state)
            previous = np.argmax(scores, axis=0)
            for b in range(B):
                if previous[b] == end:
                    done[b] = True
                if not done[b]:
                    outputs[b].append(int(previous[b]))
            if all(done):
                break
        return outputs
accuracy_by_length:
  - |
    def accuracy_by_length(written, wanted):
        totals, counts = {}, {}
        for output, answer in zip(written, wanted):
            right = 0
            for i in range(min(len(output), len(answer))):
                if output[i] == answer[i]:
                    right += 1
            n = len(answer)
            totals[n] = totals.get(n, 0) + right / max(len(output), n)
            counts[n] = counts.get(n, 0) + 1
        return {n: totals[n] / counts[n] for n in totals}
masked_softmax:
  - |
    def masked_softmax(scores, mask):
        masked = scores.astype(float)
        masked[~mask] = -np.inf
        masked = masked - np.max(masked, axis=0, keepdims=True)
        e = np.exp(masked)
        return e / np.sum(e, axis=0, keepdims=True)
additive_attention:
  - |
    def additive_attention(query, states, mask, parameters):
        Wq, Wk, v = parameters["Wq"], parameters["Wk"], parameters["v"]
        S, m, B = states.shape
        scores = np.zeros((S, B))
        for s in range(S):
            scores[s] = v @ np.tanh(Wq @ query + Wk @ states[s])
        weights = masked_softmax(scores, mask)
        context = np.zeros((m, B))
        for s in range(S):
            context += weights[s] * states[s]
        return context, weights
attention_backward:
  - |
    def attention_backward(dcontext, query, states, weights, parameters):
        Wq, Wk, v = parameters["Wq"], parameters["Wk"], parameters["v"]
        dalpha = np.array([np.sum(dcontext * h, axis=0) for h in states])
        de = weights * (dalpha - np.sum(weights * dalpha, axis=0))
        dquery = np.zeros_like(query)
        dstates = np.zeros_like(states)
        dWq = np.zeros_like(Wq)
        dWk = np.zeros_like(Wk)
        dv = np.zeros_like(v)
        for s in range(len(states)):
            u = np.tanh(Wq @ query + Wk @ states[s])
            dv += u @ de[s]
            dz = np.outer(v, de[s]) * (1 - u**2)
            dWq += dz @ query.T
            dWk += dz @ states[s].T
            dquery += Wq.T @ dz
            dstates[s] = weights[s] * dcontext + Wk.T @ dz
        return {"dquery": dquery, "dstates": dstates, "dWq": dWq, "dWk": dWk, "dv": dv}
decoder_step:
  - |
    def decoder_step(previous, state, cell, attend, parameters):
        Wy, by = parameters["Wy"], parameters["by"]
        x = np.zeros((Wy.shape[0], len(previous)))
        x[previous, np.arange(len(previous))] = 1
        state = cell(x, state)
        context, weights = attend(state[0])
        scores = Wy @ np.concatenate([state[0], context], axis=0) + by
        return scores, state, weights
causal_self_attention:
  - |
    def causal_self_attention(x, parameters):
        q = parameters["Wq"] @ x
        k = parameters["Wk"] @ x
        v = parameters["Wv"] @ x
        T, d, B = q.shape
        y = np.zeros((T, d, B))
        weights = np.zeros((T, T, B))
        for t in range(T):
            scores = np.einsum("db,sdb->sb", q[t], k) / np.sqrt(d)
            mask = np.repeat((np.arange(T) <= t)[:, None], B, axis=1)
            weights[t] = masked_softmax(scores, mask)
            y[t] = np.einsum("sb,sdb->db", weights[t], v)
        return y, weights
gated_loop:
  - |
    def gated_loop(z, b, h0):
        out = np.zeros(z.shape)
        h = h0
        for t in range(z.shape[0]):
            h = z[t] * h + b[t]
            out[t] = h
        return out
