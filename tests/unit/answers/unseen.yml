# Model-written and model-labelled. `cause` was recorded before the answer was first graded.
# Written from the handouts alone, or with the catalogue in view to find slips that it lacks.

hand_trace:
  dots-left-in:
    says: Not all the items of ft are real numbers
    code: |
      def hand_trace():
          return {"ft": [0.789, ...]}
  typed-tuples:
    code: |
      def hand_trace():
          return dict(ft=(0.789, 0.696), it=(0.606, 0.527), c_tilde=(0.327, 0.558), ot=(0.527, 0.505),
                      c_next=(0.830, 1.130), a_next=(0.359, 0.410))
  second-forget-gate-without-bias:
    cause: the bias is left out of the second forget gate, and the error is carried on
    says: bias is left out
    code: |
      def hand_trace():
          return dict(ft=(0.789, 0.458), it=(0.606, 0.527), c_tilde=(0.327, 0.558), ot=(0.527, 0.505),
                      c_next=(0.830, 0.843), a_next=(0.359, 0.347))
  no-tanh-on-c:
    cause: a_next is o times c_next, without the tanh
    says: not been through tanh
    code: |
      def hand_trace():
          return dict(ft=(0.789, 0.696), it=(0.606, 0.527), c_tilde=(0.327, 0.558), ot=(0.527, 0.505),
                      c_next=(0.830, 1.130), a_next=(0.438, 0.571))
  sigmoid-candidate:
    cause: the candidate is put through the sigmoid
    says: wrong activation
    code: |
      def hand_trace():
          return dict(ft=(0.789, 0.696), it=(0.606, 0.527), c_tilde=(0.584, 0.652), ot=(0.527, 0.505),
                      c_next=(0.830, 1.130), a_next=(0.359, 0.410))

init_lstm_parameters:
  one-block-split:
    code: |
      def init_lstm_parameters(n, m, rng, scale=None):
          std = (2 / (n + m)) ** 0.5 if scale is None else scale
          blocks = rng.normal(loc=0.0, scale=std, size=(4, n, n + m)).astype(np.float32)
          params = {"W" + g: w for g, w in zip("oicf", blocks)}
          for g in "fico":
              params["b" + g] = np.zeros((n, 1))
          params["bf"] += 1
          return params
  variance-for-deviation:
    cause: the square root is missing from the default scale
    says: Wf is too small
    code: |
      def init_lstm_parameters(n, m, rng, scale=None):
          std = 2 / (n + m) if scale is None else scale
          blocks = rng.normal(loc=0.0, scale=std, size=(4, n, n + m)).astype(np.float32)
          params = {"W" + g: w for g, w in zip("oicf", blocks)}
          for g in "fico":
              params["b" + g] = np.zeros((n, 1))
          params["bf"] += 1
          return params
  shared-bias-array:
    cause: all four biases are one array, so += 1 makes them all ones
    says: several keys hold one array
    code: |
      def init_lstm_parameters(n, m, rng, scale=None):
          std = (2 / (n + m)) ** 0.5 if scale is None else scale
          blocks = rng.normal(loc=0.0, scale=std, size=(4, n, n + m)).astype(np.float32)
          params = {"W" + g: w for g, w in zip("oicf", blocks)}
          zeros = np.zeros((n, 1))
          for g in "fico":
              params["b" + g] = zeros
          params["bf"] += 1
          return params
  own-generator:
    cause: makes its own generator with seed 42 and ignores rng
    says: "Draw from the `rng` argument"
    code: |
      def init_lstm_parameters(n, m, rng, scale=None):
          std = (2 / (n + m)) ** 0.5 if scale is None else scale
          rng = np.random.default_rng(42)
          blocks = rng.normal(loc=0.0, scale=std, size=(4, n, n + m)).astype(np.float32)
          params = {"W" + g: w for g, w in zip("oicf", blocks)}
          for g in "fico":
              params["b" + g] = np.zeros((n, 1))
          params["bf"] += 1
          return params
  default-of-n-only:
    cause: the default scale uses n, not n + m
    says: Wf is too large
    code: |
      def init_lstm_parameters(n, m, rng, scale=None):
          std = (2 / n) ** 0.5 if scale is None else scale
          blocks = rng.normal(loc=0.0, scale=std, size=(4, n, n + m)).astype(np.float32)
          params = {"W" + g: w for g, w in zip("oicf", blocks)}
          for g in "fico":
              params["b" + g] = np.zeros((n, 1))
          params["bf"] += 1
          return params

initial_states:
  list-of-two:
    code: |
      def initial_states(n, batch=1):
          return [np.zeros([n, batch]) for _ in range(2)]
  batch-first:
    cause: the shape is (batch, n)
    says: Your states have a row for each example
    code: |
      def initial_states(n, batch=1):
          return [np.zeros([batch, n]) for _ in range(2)]

quiz_cells:
  capitals:
    code: |
      def quiz_cells():
          return {"q1": "C", "q2": "A", "q3": "D"}

sigmoid:
  clipped-at-10:
    cause: "clips x to ±10, so the tails are wrong"
    says: rounded or clipped
    code: |
      def sigmoid(x):
          return 1 / (1 + np.exp(-np.clip(x, -10, 10)))
  tanh-identity-without-the-half:
    cause: "0.5 * (1 + tanh(x)) lacks x / 2, so the curve is twice as steep"
    says: too steep
    code: |
      def sigmoid(x):
          return 0.5 * (1 + np.tanh(x))

lstm_cell_forward:
  output-gate-reads-wi:
    cause: the output gate uses Wi in place of Wo
    says: ignores parameters..Wo
    code: |
      def lstm_cell_forward(x_t, a_prev, c_prev, parameters):
          p = parameters
          v = np.vstack([a_prev, x_t])
          ft = sigmoid(p["Wf"] @ v + p["bf"])
          it = sigmoid(p["Wi"] @ v + p["bi"])
          c_tilde = np.tanh(p["Wc"] @ v + p["bc"])
          ot = sigmoid(p["Wi"] @ v + p["bo"])
          c_next = ft * c_prev + it * c_tilde
          a_next = ot * np.tanh(c_next)
          return a_next, c_next, (a_next, c_next, a_prev, c_prev, ft, it, c_tilde, ot, x_t, parameters)
  input-bias-outside:
    cause: the input gate's bias is added after the sigmoid
    says: added after the activation
    code: |
      def lstm_cell_forward(x_t, a_prev, c_prev, parameters):
          p = parameters
          v = np.vstack([a_prev, x_t])
          ft = sigmoid(p["Wf"] @ v + p["bf"])
          it = sigmoid(p["Wi"] @ v) + p["bi"]
          c_tilde = np.tanh(p["Wc"] @ v + p["bc"])
          ot = sigmoid(p["Wo"] @ v + p["bo"])
          c_next = ft * c_prev + it * c_tilde
          a_next = ot * np.tanh(c_next)
          return a_next, c_next, (a_next, c_next, a_prev, c_prev, ft, it, c_tilde, ot, x_t, parameters)
  forgets-the-hidden-state:
    cause: the forget gate multiplies a_prev in place of c_prev
    says: Your forget gate scales a_prev
    code: |
      def lstm_cell_forward(x_t, a_prev, c_prev, parameters):
          p = parameters
          v = np.vstack([a_prev, x_t])
          ft = sigmoid(p["Wf"] @ v + p["bf"])
          it = sigmoid(p["Wi"] @ v + p["bi"])
          c_tilde = np.tanh(p["Wc"] @ v + p["bc"])
          ot = sigmoid(p["Wo"] @ v + p["bo"])
          c_next = ft * a_prev + it * c_tilde
          a_next = ot * np.tanh(c_next)
          return a_next, c_next, (a_next, c_next, a_prev, c_prev, ft, it, c_tilde, ot, x_t, parameters)
  tanh-forget-gate:
    cause: the forget gate uses tanh
    says: forget gate.*wrong activation
    code: |
      def lstm_cell_forward(x_t, a_prev, c_prev, parameters):
          p = parameters
          v = np.vstack([a_prev, x_t])
          ft = np.tanh(p["Wf"] @ v + p["bf"])
          it = sigmoid(p["Wi"] @ v + p["bi"])
          c_tilde = np.tanh(p["Wc"] @ v + p["bc"])
          ot = sigmoid(p["Wo"] @ v + p["bo"])
          c_next = ft * c_prev + it * c_tilde
          a_next = ot * np.tanh(c_next)
          return a_next, c_next, (a_next, c_next, a_prev, c_prev, ft, it, c_tilde, ot, x_t, parameters)
  product-for-sum:
    cause: the two terms of c_next are multiplied
    says: "ft \\* c_prev \\* it"
    code: |
      def lstm_cell_forward(x_t, a_prev, c_prev, parameters):
          p = parameters
          v = np.vstack([a_prev, x_t])
          ft = sigmoid(p["Wf"] @ v + p["bf"])
          it = sigmoid(p["Wi"] @ v + p["bi"])
          c_tilde = np.tanh(p["Wc"] @ v + p["bc"])
          ot = sigmoid(p["Wo"] @ v + p["bo"])
          c_next = ft * c_prev * it * c_tilde
          a_next = ot * np.tanh(c_next)
          return a_next, c_next, (a_next, c_next, a_prev, c_prev, ft, it, c_tilde, ot, x_t, parameters)
  sigmoid-of-the-cell:
    cause: a_next uses sigmoid(c_next)
    says: "ot \\* sigmoid"
    code: |
      def lstm_cell_forward(x_t, a_prev, c_prev, parameters):
          p = parameters
          v = np.vstack([a_prev, x_t])
          ft = sigmoid(p["Wf"] @ v + p["bf"])
          it = sigmoid(p["Wi"] @ v + p["bi"])
          c_tilde = np.tanh(p["Wc"] @ v + p["bc"])
          ot = sigmoid(p["Wo"] @ v + p["bo"])
          c_next = ft * c_prev + it * c_tilde
          a_next = ot * sigmoid(c_next)
          return a_next, c_next, (a_next, c_next, a_prev, c_prev, ft, it, c_tilde, ot, x_t, parameters)

gru_cell_forward:
  blend-lacks-brackets:
    cause: "1 - z * candidate lacks the brackets round 1 - z"
    says: Multiplication comes before subtraction
    code: |
      def gru_cell_forward(x_t, h_prev, parameters):
          p = parameters
          v = np.concatenate((h_prev, x_t))
          z = sigmoid(p["Wz"].dot(v) + p["bz"])
          r = sigmoid(p["Wr"].dot(v) + p["br"])
          cand = np.tanh(p["Wh"].dot(np.concatenate((r * h_prev, x_t))) + p["bh"])
          return z * h_prev + 1 - z * cand
  reset-state-is-blended:
    cause: h_prev is overwritten with r * h_prev, which then enters the blend
    says: Your final blend uses the reset state
    code: |
      def gru_cell_forward(x_t, h_prev, parameters):
          p = parameters
          v = np.concatenate((h_prev, x_t))
          z = sigmoid(p["Wz"].dot(v) + p["bz"])
          r = sigmoid(p["Wr"].dot(v) + p["br"])
          h_prev = r * h_prev
          cand = np.tanh(p["Wh"].dot(np.concatenate((h_prev, x_t))) + p["bh"])
          return z * h_prev + (1 - z) * cand
  tanh-reset:
    cause: the reset gate uses tanh
    says: Your reset gate uses tanh
    code: |
      def gru_cell_forward(x_t, h_prev, parameters):
          p = parameters
          v = np.concatenate((h_prev, x_t))
          z = sigmoid(p["Wz"].dot(v) + p["bz"])
          r = np.tanh(p["Wr"].dot(v) + p["br"])
          cand = np.tanh(p["Wh"].dot(np.concatenate((r * h_prev, x_t))) + p["bh"])
          return z * h_prev + (1 - z) * cand
  candidate-reads-bz:
    cause: the candidate uses bz
    says: ignores parameters..bh
    code: |
      def gru_cell_forward(x_t, h_prev, parameters):
          p = parameters
          v = np.concatenate((h_prev, x_t))
          z = sigmoid(p["Wz"].dot(v) + p["bz"])
          r = sigmoid(p["Wr"].dot(v) + p["br"])
          cand = np.tanh(p["Wh"].dot(np.concatenate((r * h_prev, x_t))) + p["bz"])
          return z * h_prev + (1 - z) * cand

lstm_forward:
  reshape-for-transpose:
    cause: reshapes the (T, n) states to (n, T) in place of transposing them
    says: reshape is not a transpose
    code: |
      def lstm_forward(x, a0, parameters):
          a, c = a0, np.zeros_like(a0)
          out, caches = [], []
          for t in range(x.shape[1]):
              a, c, cache = lstm_cell_forward(x[:, [t]], a, c, parameters)
              out.append(a)
              caches.append(cache)
          return np.array(out).reshape(len(a0), -1), caches
  states-passed-crosswise:
    cause: passes c and a to the cell in the wrong order
    says: The hidden and cell states trade places as you call the
    code: |
      def lstm_forward(x, a0, parameters):
          a, c = a0, np.zeros_like(a0)
          out, caches = [], []
          for t in range(x.shape[1]):
              a, c, cache = lstm_cell_forward(x[:, [t]], c, a, parameters)
              out.append(a)
              caches.append(cache)
          return np.hstack(out), caches
  loops-over-rows:
    cause: the loop counts the rows of x
    says: each row of x
    code: |
      def lstm_forward(x, a0, parameters):
          a, c = a0, np.zeros_like(a0)
          out, caches = [], []
          for t in range(x.shape[0]):
              a, c, cache = lstm_cell_forward(x[:, [t]], a, c, parameters)
              out.append(a)
              caches.append(cache)
          return np.hstack(out), caches
  cell-starts-at-one:
    cause: the cell state starts at ones
    says: first step is given the wrong cell state
    code: |
      def lstm_forward(x, a0, parameters):
          a, c = a0, np.ones_like(a0)
          out, caches = [], []
          for t in range(x.shape[1]):
              a, c, cache = lstm_cell_forward(x[:, [t]], a, c, parameters)
              out.append(a)
              caches.append(cache)
          return np.hstack(out), caches

lstm_param_count:
  bias-for-each-input:
    cause: counts m biases a gate in place of n
    says: does not grow with n
    code: |
      def lstm_param_count(n, m):
          return 4 * (n * (n + m) + m)

rnn_gradient_norms:
  explicit-jacobians:
    code: |
      def rnn_gradient_norms(W, a_all, da_last):
          g = da_last.ravel()
          norms = [np.sqrt(g @ g)]
          for a in a_all.T[::-1]:
              J = np.diag(1 - a**2) @ W
              g = J.T @ g
              norms.append(np.sqrt(g @ g))
          return norms
  preallocated:
    code: |
      def rnn_gradient_norms(W, a_all, da_last):
          from scipy.linalg import norm
          T = a_all.shape[1]
          out = np.empty(T + 1)
          da = da_last.copy()
          out[0] = norm(da)
          for k in range(1, T + 1):
              da *= 1 - np.square(a_all[:, T - k, None])
              da = W.T @ da
              out[k] = norm(da)
          return out
  slope-after-the-matrix:
    cause: multiplies by the tanh slope after W transposed, not before
    says: "order of the two|matrix first"
    code: |
      def rnn_gradient_norms(W, a_all, da_last):
          g = da_last.ravel()
          norms = [np.sqrt(g @ g)]
          for a in a_all.T[::-1]:
              J = W @ np.diag(1 - a**2)
              g = J.T @ g
              norms.append(np.sqrt(g @ g))
          return norms
  flat-column-broadcasts:
    cause: a flat (n,) state times the (n, 1) gradient broadcasts to (n, n)
    says: "A column taken as a_all\\[:, t\\] has shape \\(n,\\), and times"
    code: |
      def rnn_gradient_norms(W, a_all, da_last):
          from scipy.linalg import norm
          T = a_all.shape[1]
          out = np.empty(T + 1)
          da = da_last.copy()
          out[0] = norm(da)
          for k in range(1, T + 1):
              da = da * (1 - np.square(a_all[:, T - k]))
              da = W.T @ da
              out[k] = norm(da)
          return out
  no-copy:
    cause: changes da_last in place
    says: changed its argument da_last
    code: |
      def rnn_gradient_norms(W, a_all, da_last):
          from scipy.linalg import norm
          T = a_all.shape[1]
          out = np.empty(T + 1)
          da = da_last
          out[0] = norm(da)
          for k in range(1, T + 1):
              da *= 1 - np.square(a_all[:, T - k, None])
              da = W.T @ da
              out[k] = norm(da)
          return out
  squared-lengths:
    cause: returns squared norms
    says: square
    code: |
      def rnn_gradient_norms(W, a_all, da_last):
          g = da_last.ravel()
          norms = [g @ g]
          for a in a_all.T[::-1]:
              J = np.diag(1 - a**2) @ W
              g = J.T @ g
              norms.append(g @ g)
          return norms
  sum-of-sizes:
    cause: uses the 1-norm
    says: You add up the sizes of the entries
    code: |
      def rnn_gradient_norms(W, a_all, da_last):
          from scipy.linalg import norm
          T = a_all.shape[1]
          out = np.empty(T + 1)
          da = da_last.copy()
          out[0] = np.abs(da).sum()
          for k in range(1, T + 1):
              da *= 1 - np.square(a_all[:, T - k, None])
              da = W.T @ da
              out[k] = np.abs(da).sum()
          return out
  star-for-at:
    cause: multiplies by W entry by entry
    says: You multiply by W entry by entry
    code: |
      def rnn_gradient_norms(W, a_all, da_last):
          from scipy.linalg import norm
          T = a_all.shape[1]
          out = np.empty(T + 1)
          da = da_last.copy()
          out[0] = norm(da)
          for k in range(1, T + 1):
              da *= 1 - np.square(a_all[:, T - k, None])
              da = W.T * da
              out[k] = norm(da)
          return out

lstm_cell_backward:
  written-out:
    code: |
      def lstm_cell_backward(da_next, dc_next, cache):
          a_next, c_next, a_prev, c_prev, ft, it, cct, ot, xt, p = cache
          n = a_prev.shape[0]
          dc = dc_next + da_next * ot * (1 - np.tanh(c_next) ** 2)
          dzo = da_next * np.tanh(c_next) * ot * (1 - ot)
          dzf = dc * c_prev * ft * (1 - ft)
          dzi = dc * cct * it * (1 - it)
          dzc = dc * it * (1 - cct**2)
          v = np.concatenate((a_prev, xt), axis=0)
          dv = p["Wf"].T @ dzf + p["Wi"].T @ dzi + p["Wc"].T @ dzc + p["Wo"].T @ dzo
          grads = {"dx_t": dv[n:], "da_prev": dv[:n], "dc_prev": dc * ft}
          for g, dz in zip("fico", (dzf, dzi, dzc, dzo)):
              grads["dW" + g] = dz @ v.T
              grads["db" + g] = dz.sum(axis=1, keepdims=True)
          return grads
  gradient-tape:
    slow: true
    code: |
      def lstm_cell_backward(da_next, dc_next, cache):
          v = {k: tf.Variable(w, dtype=tf.float64) for k, w in cache[-1].items()}
          for k, i in (("a_prev", 2), ("c_prev", 3), ("x_t", 8)):
              v[k] = tf.Variable(cache[i], dtype=tf.float64)
          with tf.GradientTape() as tape:
              s = tf.concat([v["a_prev"], v["x_t"]], 0)
              z = {g: v["W" + g] @ s + v["b" + g] for g in "fico"}
              c = tf.sigmoid(z["f"]) * v["c_prev"] + tf.sigmoid(z["i"]) * tf.tanh(z["c"])
              loss = tf.reduce_sum(da_next * (tf.sigmoid(z["o"]) * tf.tanh(c)) + dc_next * c)
          return {"d" + k: g.numpy() for k, g in tape.gradient(loss, v).items()}
  fused-with-extra-key:
    code: |
      def dsig(s):
          return s - s * s

      def lstm_cell_backward(da_next, dc_next, cache):
          _, c, a0, c0, f, i, g, o, x, p = cache
          dc = dc_next + da_next * o / np.cosh(c) ** 2
          dz = np.stack([dc * c0 * dsig(f), dc * g * dsig(i), dc * i * (1 - g * g), da_next * np.tanh(c) * dsig(o)])
          W = np.stack([p["W" + k] for k in "fico"])
          da, dx = np.split(np.einsum("gnv,gnb->vb", W, dz), [len(a0)])
          out = dict(zip(["dWf", "dWi", "dWc", "dWo"], np.einsum("gnb,vb->gnv", dz, np.r_[a0, x])))
          out.update(zip(["dbf", "dbi", "dbc", "dbo"], dz.sum(-1)[..., None]))
          return {**out, "dx_t": dx, "da_prev": da, "dc_prev": f * dc, "dc": dc}
  input-gate-slope-incomplete:
    cause: dz_i lacks the factor it of the sigmoid's slope
    says: wrong formula for the slope
    code: |
      def lstm_cell_backward(da_next, dc_next, cache):
          a_next, c_next, a_prev, c_prev, ft, it, cct, ot, xt, p = cache
          n = a_prev.shape[0]
          dc = dc_next + da_next * ot * (1 - np.tanh(c_next) ** 2)
          dzo = da_next * np.tanh(c_next) * ot * (1 - ot)
          dzf = dc * c_prev * ft * (1 - ft)
          dzi = dc * cct * (1 - it)
          dzc = dc * it * (1 - cct**2)
          v = np.concatenate((a_prev, xt), axis=0)
          dv = p["Wf"].T @ dzf + p["Wi"].T @ dzi + p["Wc"].T @ dzc + p["Wo"].T @ dzo
          grads = {"dx_t": dv[n:], "da_prev": dv[:n], "dc_prev": dc * ft}
          for g, dz in zip("fico", (dzf, dzi, dzc, dzo)):
              grads["dW" + g] = dz @ v.T
              grads["db" + g] = dz.sum(axis=1, keepdims=True)
          return grads
  candidate-squashed-again:
    cause: dz_c applies tanh again to the candidate
    says: You take the tanh of c_tilde
    code: |
      def lstm_cell_backward(da_next, dc_next, cache):
          a_next, c_next, a_prev, c_prev, ft, it, cct, ot, xt, p = cache
          n = a_prev.shape[0]
          dc = dc_next + da_next * ot * (1 - np.tanh(c_next) ** 2)
          dzo = da_next * np.tanh(c_next) * ot * (1 - ot)
          dzf = dc * c_prev * ft * (1 - ft)
          dzi = dc * cct * it * (1 - it)
          dzc = dc * it * (1 - np.tanh(cct) ** 2)
          v = np.concatenate((a_prev, xt), axis=0)
          dv = p["Wf"].T @ dzf + p["Wi"].T @ dzi + p["Wc"].T @ dzc + p["Wo"].T @ dzo
          grads = {"dx_t": dv[n:], "da_prev": dv[:n], "dc_prev": dc * ft}
          for g, dz in zip("fico", (dzf, dzi, dzc, dzo)):
              grads["dW" + g] = dz @ v.T
              grads["db" + g] = dz.sum(axis=1, keepdims=True)
          return grads
  dv-lacks-the-output-gate:
    cause: dv leaves out the output gate's term
    says: ignores .*Wo
    code: |
      def lstm_cell_backward(da_next, dc_next, cache):
          a_next, c_next, a_prev, c_prev, ft, it, cct, ot, xt, p = cache
          n = a_prev.shape[0]
          dc = dc_next + da_next * ot * (1 - np.tanh(c_next) ** 2)
          dzo = da_next * np.tanh(c_next) * ot * (1 - ot)
          dzf = dc * c_prev * ft * (1 - ft)
          dzi = dc * cct * it * (1 - it)
          dzc = dc * it * (1 - cct**2)
          v = np.concatenate((a_prev, xt), axis=0)
          dv = p["Wf"].T @ dzf + p["Wi"].T @ dzi + p["Wc"].T @ dzc
          grads = {"dx_t": dv[n:], "da_prev": dv[:n], "dc_prev": dc * ft}
          for g, dz in zip("fico", (dzf, dzi, dzc, dzo)):
              grads["dW" + g] = dz @ v.T
              grads["db" + g] = dz.sum(axis=1, keepdims=True)
          return grads
  dc-prev-from-dc-next:
    cause: dc_prev uses dc_next in place of the total dc
    says: Your dc_prev starts from dc_next alone
    code: |
      def lstm_cell_backward(da_next, dc_next, cache):
          a_next, c_next, a_prev, c_prev, ft, it, cct, ot, xt, p = cache
          n = a_prev.shape[0]
          dc = dc_next + da_next * ot * (1 - np.tanh(c_next) ** 2)
          dzo = da_next * np.tanh(c_next) * ot * (1 - ot)
          dzf = dc * c_prev * ft * (1 - ft)
          dzi = dc * cct * it * (1 - it)
          dzc = dc * it * (1 - cct**2)
          v = np.concatenate((a_prev, xt), axis=0)
          dv = p["Wf"].T @ dzf + p["Wi"].T @ dzi + p["Wc"].T @ dzc + p["Wo"].T @ dzo
          grads = {"dx_t": dv[n:], "da_prev": dv[:n], "dc_prev": dc_next * ft}
          for g, dz in zip("fico", (dzf, dzi, dzc, dzo)):
              grads["dW" + g] = dz @ v.T
              grads["db" + g] = dz.sum(axis=1, keepdims=True)
          return grads
  coursera-key:
    cause: names the key dxt in place of dx_t
    says: lacks the key 'dx_t'
    code: |
      def lstm_cell_backward(da_next, dc_next, cache):
          a_next, c_next, a_prev, c_prev, ft, it, cct, ot, xt, p = cache
          n = a_prev.shape[0]
          dc = dc_next + da_next * ot * (1 - np.tanh(c_next) ** 2)
          dzo = da_next * np.tanh(c_next) * ot * (1 - ot)
          dzf = dc * c_prev * ft * (1 - ft)
          dzi = dc * cct * it * (1 - it)
          dzc = dc * it * (1 - cct**2)
          v = np.concatenate((a_prev, xt), axis=0)
          dv = p["Wf"].T @ dzf + p["Wi"].T @ dzi + p["Wc"].T @ dzc + p["Wo"].T @ dzo
          grads = {"dxt": dv[n:], "da_prev": dv[:n], "dc_prev": dc * ft}
          for g, dz in zip("fico", (dzf, dzi, dzc, dzo)):
              grads["dW" + g] = dz @ v.T
              grads["db" + g] = dz.sum(axis=1, keepdims=True)
          return grads
  v-stacked-upside-down:
    cause: v is stacked with x_t above a_prev for the weight gradients
    says: Your dW is what we get when x_t is stacked above
    code: |
      def lstm_cell_backward(da_next, dc_next, cache):
          a_next, c_next, a_prev, c_prev, ft, it, cct, ot, xt, p = cache
          n = a_prev.shape[0]
          dc = dc_next + da_next * ot * (1 - np.tanh(c_next) ** 2)
          dzo = da_next * np.tanh(c_next) * ot * (1 - ot)
          dzf = dc * c_prev * ft * (1 - ft)
          dzi = dc * cct * it * (1 - it)
          dzc = dc * it * (1 - cct**2)
          v = np.concatenate((xt, a_prev), axis=0)
          dv = p["Wf"].T @ dzf + p["Wi"].T @ dzi + p["Wc"].T @ dzc + p["Wo"].T @ dzo
          grads = {"dx_t": dv[n:], "da_prev": dv[:n], "dc_prev": dc * ft}
          for g, dz in zip("fico", (dzf, dzi, dzc, dzo)):
              grads["dW" + g] = dz @ v.T
              grads["db" + g] = dz.sum(axis=1, keepdims=True)
          return grads
  forget-slope-missing:
    cause: dz_f lacks its slope
    says: lacks the slope
    code: |
      def lstm_cell_backward(da_next, dc_next, cache):
          a_next, c_next, a_prev, c_prev, ft, it, cct, ot, xt, p = cache
          n = a_prev.shape[0]
          dc = dc_next + da_next * ot * (1 - np.tanh(c_next) ** 2)
          dzo = da_next * np.tanh(c_next) * ot * (1 - ot)
          dzf = dc * c_prev
          dzi = dc * cct * it * (1 - it)
          dzc = dc * it * (1 - cct**2)
          v = np.concatenate((a_prev, xt), axis=0)
          dv = p["Wf"].T @ dzf + p["Wi"].T @ dzi + p["Wc"].T @ dzc + p["Wo"].T @ dzo
          grads = {"dx_t": dv[n:], "da_prev": dv[:n], "dc_prev": dc * ft}
          for g, dz in zip("fico", (dzf, dzi, dzc, dzo)):
              grads["dW" + g] = dz @ v.T
              grads["db" + g] = dz.sum(axis=1, keepdims=True)
          return grads
  output-gate-raw-cell:
    cause: dz_o uses c_next without tanh
    says: wrong other factor
    code: |
      def lstm_cell_backward(da_next, dc_next, cache):
          a_next, c_next, a_prev, c_prev, ft, it, cct, ot, xt, p = cache
          n = a_prev.shape[0]
          dc = dc_next + da_next * ot * (1 - np.tanh(c_next) ** 2)
          dzo = da_next * c_next * ot * (1 - ot)
          dzf = dc * c_prev * ft * (1 - ft)
          dzi = dc * cct * it * (1 - it)
          dzc = dc * it * (1 - cct**2)
          v = np.concatenate((a_prev, xt), axis=0)
          dv = p["Wf"].T @ dzf + p["Wi"].T @ dzi + p["Wc"].T @ dzc + p["Wo"].T @ dzo
          grads = {"dx_t": dv[n:], "da_prev": dv[:n], "dc_prev": dc * ft}
          for g, dz in zip("fico", (dzf, dzi, dzc, dzo)):
              grads["dW" + g] = dz @ v.T
              grads["db" + g] = dz.sum(axis=1, keepdims=True)
          return grads
  bias-summed-over-units:
    cause: db is summed along the wrong axis
    says: has shrunk to length 1
    code: |
      def lstm_cell_backward(da_next, dc_next, cache):
          a_next, c_next, a_prev, c_prev, ft, it, cct, ot, xt, p = cache
          n = a_prev.shape[0]
          dc = dc_next + da_next * ot * (1 - np.tanh(c_next) ** 2)
          dzo = da_next * np.tanh(c_next) * ot * (1 - ot)
          dzf = dc * c_prev * ft * (1 - ft)
          dzi = dc * cct * it * (1 - it)
          dzc = dc * it * (1 - cct**2)
          v = np.concatenate((a_prev, xt), axis=0)
          dv = p["Wf"].T @ dzf + p["Wi"].T @ dzi + p["Wc"].T @ dzc + p["Wo"].T @ dzo
          grads = {"dx_t": dv[n:], "da_prev": dv[:n], "dc_prev": dc * ft}
          for g, dz in zip("fico", (dzf, dzi, dzc, dzo)):
              grads["dW" + g] = dz @ v.T
              grads["db" + g] = dz.sum(axis=0, keepdims=True)
          return grads

lstm_backward:
  accumulators:
    code: |
      def lstm_backward(da_all, caches):
          n, T = da_all.shape
          total = {"d" + k: np.zeros_like(w) for k, w in caches[0][-1].items()}
          dx = np.zeros((caches[0][8].shape[0], T))
          da, dc = np.zeros((n, 1)), np.zeros((n, 1))
          for t in range(T - 1, -1, -1):
              g = lstm_cell_backward(da_next=da_all[:, t : t + 1] + da, dc_next=dc, cache=caches[t])
              da, dc = g["da_prev"], g["dc_prev"]
              dx[:, t] = g["dx_t"][:, 0]
              for k in total:
                  total[k] += g[k]
          return dict(total, dx=dx, da0=da)
  defaultdict:
    code: |
      from collections import defaultdict

      def lstm_backward(da_all, caches):
          out, dxs = defaultdict(float), []
          g = {"da_prev": 0, "dc_prev": np.zeros((len(da_all), 1))}
          for col, cache in reversed(list(zip(da_all.T, caches))):
              g = lstm_cell_backward(col.reshape(-1, 1) + g["da_prev"], g["dc_prev"], cache)
              dxs.insert(0, g["dx_t"])
              for k in g:
                  if k[1] in "Wb":
                      out[k] = out[k] + g[k]
          out["dx"], out["da0"] = np.hstack(dxs), g["da_prev"]
          return out
  stops-before-step-0:
    cause: the loop stops before the first step
    says: must reach step 0
    code: |
      def lstm_backward(da_all, caches):
          n, T = da_all.shape
          total = {"d" + k: np.zeros_like(w) for k, w in caches[0][-1].items()}
          dx = np.zeros((caches[0][8].shape[0], T))
          da, dc = np.zeros((n, 1)), np.zeros((n, 1))
          for t in range(T - 1, 0, -1):
              g = lstm_cell_backward(da_next=da_all[:, t : t + 1] + da, dc_next=dc, cache=caches[t])
              da, dc = g["da_prev"], g["dc_prev"]
              dx[:, t] = g["dx_t"][:, 0]
              for k in total:
                  total[k] += g[k]
          return dict(total, dx=dx, da0=da)
  dx-appended:
    cause: dx is in reverse order
    says: The columns of dx are in the order in which you
    code: |
      from collections import defaultdict

      def lstm_backward(da_all, caches):
          out, dxs = defaultdict(float), []
          g = {"da_prev": 0, "dc_prev": np.zeros((len(da_all), 1))}
          for col, cache in reversed(list(zip(da_all.T, caches))):
              g = lstm_cell_backward(col.reshape(-1, 1) + g["da_prev"], g["dc_prev"], cache)
              dxs.append(g["dx_t"])
              for k in g:
                  if k[1] in "Wb":
                      out[k] = out[k] + g[k]
          out["dx"], out["da0"] = np.hstack(dxs), g["da_prev"]
          return out
  dc-accumulated:
    cause: adds up dc_prev over steps in place of replacing it
    says: You add each step's dc_prev to the old one
    code: |
      def lstm_backward(da_all, caches):
          n, T = da_all.shape
          total = {"d" + k: np.zeros_like(w) for k, w in caches[0][-1].items()}
          dx = np.zeros((caches[0][8].shape[0], T))
          da, dc = np.zeros((n, 1)), np.zeros((n, 1))
          for t in range(T - 1, -1, -1):
              g = lstm_cell_backward(da_next=da_all[:, t : t + 1] + da, dc_next=dc, cache=caches[t])
              da, dc = g["da_prev"], dc + g["dc_prev"]
              dx[:, t] = g["dx_t"][:, 0]
              for k in total:
                  total[k] += g[k]
          return dict(total, dx=dx, da0=da)
  sums-outside-the-loop:
    cause: the sums are dedented out of the loop
    says: The parameters' gradients come from the first step alone
    code: |
      def lstm_backward(da_all, caches):
          n, T = da_all.shape
          total = {"d" + k: np.zeros_like(w) for k, w in caches[0][-1].items()}
          dx = np.zeros((caches[0][8].shape[0], T))
          da, dc = np.zeros((n, 1)), np.zeros((n, 1))
          for t in range(T - 1, -1, -1):
              g = lstm_cell_backward(da_next=da_all[:, t : t + 1] + da, dc_next=dc, cache=caches[t])
              da, dc = g["da_prev"], g["dc_prev"]
              dx[:, t] = g["dx_t"][:, 0]
          for k in total:
              total[k] += g[k]
          return dict(total, dx=dx, da0=da)
  last-column-twice:
    cause: the carried gradient starts as the last column of da_all
    says: The last column of da_all is counted twice
    code: |
      def lstm_backward(da_all, caches):
          n, T = da_all.shape
          total = {"d" + k: np.zeros_like(w) for k, w in caches[0][-1].items()}
          dx = np.zeros((caches[0][8].shape[0], T))
          da, dc = da_all[:, -1:], np.zeros((n, 1))
          for t in range(T - 1, -1, -1):
              g = lstm_cell_backward(da_next=da_all[:, t : t + 1] + da, dc_next=dc, cache=caches[t])
              da, dc = g["da_prev"], g["dc_prev"]
              dx[:, t] = g["dx_t"][:, 0]
              for k in total:
                  total[k] += g[k]
          return dict(total, dx=dx, da0=da)

bidirectional_forward:
  fliplr:
    code: |
      def bidirectional_forward(x, forward_layer, backward_layer):
          back = np.fliplr(backward_layer(np.fliplr(x)))
          return np.r_[forward_layer(x), back]
  keras-ops:
    code: |
      def bidirectional_forward(x, forward_layer, backward_layer):
          back = backward_layer(x[:, ::-1])[:, ::-1]
          return keras.ops.concatenate([forward_layer(x), back], axis=0)
  flip-without-axis:
    cause: np.flip without an axis reverses the features too
    says: You reverse the features as well as the steps
    code: |
      def bidirectional_forward(x, forward_layer, backward_layer):
          back = np.flip(backward_layer(np.flip(x)))
          return np.r_[forward_layer(x), back]
  input-not-reversed:
    cause: reverses the backward layer's output but not its input
    says: You reverse the backward layer's output
    code: |
      def bidirectional_forward(x, forward_layer, backward_layer):
          back = np.fliplr(backward_layer(x))
          return np.r_[forward_layer(x), back]
  chained:
    cause: the backward layer reads the forward layer's output
    says: Your backward layer reads the forward layer's output
    code: |
      def bidirectional_forward(x, forward_layer, backward_layer):
          back = np.fliplr(backward_layer(np.fliplr(forward_layer(x))))
          return np.r_[forward_layer(x), back]

stacked_forward:
  enumerate:
    code: |
      def stacked_forward(x, layers, dropout=None, residual=False):
          h = x
          for i, layer in enumerate(layers):
              inp = dropout(h) if dropout and i > 0 else h
              out = layer(inp)
              h = out + h if residual and i > 0 else out
          return h
  recursive:
    code: |
      def stacked_forward(x, layers, dropout=None, residual=False):
          *lower, top = layers
          if not lower:
              return top(x)
          below = stacked_forward(x, lower, dropout, residual)
          out = top(below if dropout is None else dropout(below))
          if residual:
              out += below
          return out
  skips-two-layers:
    cause: "i > 1 leaves the second layer without its residual link"
    says: no residual link
    code: |
      def stacked_forward(x, layers, dropout=None, residual=False):
          h = x
          for i, layer in enumerate(layers):
              inp = dropout(h) if dropout and i > 0 else h
              out = layer(inp)
              h = out + h if residual and i > 1 else out
          return h
  dropout-never-none:
    cause: calls dropout even when it is None
    says: dropout may be None
    code: |
      def stacked_forward(x, layers, dropout=None, residual=False):
          h = x
          for i, layer in enumerate(layers):
              inp = dropout(h) if i > 0 else h
              out = layer(inp)
              h = out + h if residual and i > 0 else out
          return h
  pops-the-layers:
    cause: removes the first layer from the caller's list
    says: changed its argument layers
    code: |
      def stacked_forward(x, layers, dropout=None, residual=False):
          h = layers.pop(0)(x)
          for layer in layers:
              new = layer(h if dropout is None else dropout(h))
              h = new + h if residual else new
          return h
  residual-from-x:
    cause: the residual link adds x
    says: Your residual link adds x at every layer
    code: |
      def stacked_forward(x, layers, dropout=None, residual=False):
          h = x
          for i, layer in enumerate(layers):
              inp = dropout(h) if dropout and i > 0 else h
              out = layer(inp)
              h = out + x if residual and i > 0 else out
          return h

scan_rnn:
  flat-carry:
    slow: true
    code: |
      def scan_rnn(step, x, a0):
          def body(a, x_t):
              new = step(x_t[:, None], a[:, None])[:, 0]
              return new, new

          _, states = keras.ops.scan(f=body, init=a0[:, 0], xs=tf.transpose(x))
          return tf.transpose(states)
  imported-ops:
    slow: true
    code: |
      from keras import ops

      def scan_rnn(step, x, a0):
          xs = ops.expand_dims(ops.transpose(x), -1)
          ys = ops.scan(lambda a, col: (step(col, a),) * 2, a0, xs)[1]
          return ops.transpose(ops.squeeze(ys, axis=-1))
  emits-the-old-state:
    cause: outputs the state from before the step
    says: Each output is the state from before its step
    slow: true
    code: |
      def scan_rnn(step, x, a0):
          def body(a, x_t):
              new = step(x_t[:, None], a[:, None])[:, 0]
              return new, a

          _, states = keras.ops.scan(f=body, init=a0[:, 0], xs=tf.transpose(x))
          return tf.transpose(states)
  numpy-transpose:
    cause: uses np.transpose on a traced tensor
    says: NumPy needs real numbers
    slow: true
    code: |
      def scan_rnn(step, x, a0):
          def body(a, x_t):
              new = step(x_t[:, None], a[:, None])[:, 0]
              return new, new

          _, states = keras.ops.scan(f=body, init=a0[:, 0], xs=np.transpose(x))
          return tf.transpose(states)
  reshape-for-transpose:
    cause: reshapes the (T, n) states in place of transposing them
    says: right values in the wrong order
    slow: true
    code: |
      def scan_rnn(step, x, a0):
          def body(a, x_t):
              new = step(x_t[:, None], a[:, None])[:, 0]
              return new, new

          _, states = keras.ops.scan(f=body, init=a0[:, 0], xs=tf.transpose(x))
          return tf.reshape(states, (a0.shape[0], -1))
  only-the-state:
    cause: f returns the state alone, not a pair
    says: Your f returns one value
    slow: true
    code: |
      from keras import ops

      def scan_rnn(step, x, a0):
          xs = ops.expand_dims(ops.transpose(x), -1)
          ys = ops.scan(lambda a, col: step(col, a), a0, xs)[1]
          return ops.transpose(ops.squeeze(ys, axis=-1))

build_recall_model:
  functional:
    slow: true
    code: |
      def build_recall_model(kind, n_symbols, units=16):
          layer = getattr(keras.layers, {"rnn": "SimpleRNN"}.get(kind, kind.upper()))
          inputs = keras.Input(shape=(None, n_symbols))
          h = keras.layers.Dense(n_symbols)(layer(units=units)(inputs))
          model = keras.Model(inputs, keras.layers.Activation("softmax")(h))
          model.compile(optimizer=tf.keras.optimizers.Adam(1e-2, clipnorm=1), loss=keras.losses.SparseCategoricalCrossentropy(), metrics=[keras.metrics.SparseCategoricalAccuracy()])
          return model
  clipvalue:
    cause: clipvalue in place of clipnorm
    says: clipnorm
    slow: true
    code: |
      def build_recall_model(kind, n_symbols, units=16):
          layer = getattr(keras.layers, {"rnn": "SimpleRNN"}.get(kind, kind.upper()))
          inputs = keras.Input(shape=(None, n_symbols))
          h = keras.layers.Dense(n_symbols)(layer(units=units)(inputs))
          model = keras.Model(inputs, keras.layers.Activation("softmax")(h))
          model.compile(optimizer=tf.keras.optimizers.Adam(1e-2, clipvalue=1), loss=keras.losses.SparseCategoricalCrossentropy(), metrics=[keras.metrics.SparseCategoricalAccuracy()])
          return model
  units-fixed:
    cause: ignores the units argument
    says: from the function's argument
    slow: true
    code: |
      def build_recall_model(kind, n_symbols, units=16):
          layer = getattr(keras.layers, {"rnn": "SimpleRNN"}.get(kind, kind.upper()))
          inputs = keras.Input(shape=(None, n_symbols))
          h = keras.layers.Dense(n_symbols)(layer(units=16)(inputs))
          model = keras.Model(inputs, keras.layers.Activation("softmax")(h))
          model.compile(optimizer=tf.keras.optimizers.Adam(1e-2, clipnorm=1), loss=keras.losses.SparseCategoricalCrossentropy(), metrics=[keras.metrics.SparseCategoricalAccuracy()])
          return model
  default-rate:
    cause: the learning rate is 0.001
    says: learning rate is too low
    slow: true
    code: |
      def build_recall_model(kind, n_symbols, units=16):
          layer = getattr(keras.layers, {"rnn": "SimpleRNN"}.get(kind, kind.upper()))
          inputs = keras.Input(shape=(None, n_symbols))
          h = keras.layers.Dense(n_symbols)(layer(units=units)(inputs))
          model = keras.Model(inputs, keras.layers.Activation("softmax")(h))
          model.compile(optimizer=tf.keras.optimizers.Adam(1e-3, clipnorm=1), loss=keras.losses.SparseCategoricalCrossentropy(), metrics=[keras.metrics.SparseCategoricalAccuracy()])
          return model

split_and_scale:
  minmaxscaler:
    slow: true
    code: |
      from sklearn.preprocessing import MinMaxScaler

      def split_and_scale(closes, train_fraction=0.8):
          k = int(len(closes) * train_fraction)
          scaler = MinMaxScaler().fit(closes[:k].reshape(-1, 1))
          scaled = scaler.transform(closes.reshape(-1, 1)).ravel()
          return scaled[:k], scaled[k:], scaler.data_min_[0], scaler.data_max_[0]
  series:
    code: |
      def split_and_scale(closes, train_fraction=0.8):
          s = pd.Series(closes)
          k = int(s.size * train_fraction)
          train, test = s.iloc[:k], s.iloc[k:]
          low, high = train.min(), train.max()
          return ((train - low) / (high - low)).values, ((test - low) / (high - low)).values, low, high
  columns:
    cause: leaves the scaled parts as (N, 1) columns
    says: Your parts are columns
    slow: true
    code: |
      from sklearn.preprocessing import MinMaxScaler

      def split_and_scale(closes, train_fraction=0.8):
          k = int(len(closes) * train_fraction)
          scaler = MinMaxScaler().fit(closes[:k].reshape(-1, 1))
          scaled = scaler.transform(closes.reshape(-1, 1))
          return scaled[:k], scaled[k:], scaler.data_min_[0], scaler.data_max_[0]
  divides-by-high:
    cause: divides by high, not by high - low
    says: You divide by high
    code: |
      def split_and_scale(closes, train_fraction=0.8):
          s = pd.Series(closes)
          k = int(s.size * train_fraction)
          train, test = s.iloc[:k], s.iloc[k:]
          low, high = train.min(), train.max()
          return ((train - low) / high).values, ((test - low) / high).values, low, high
  fraction-fixed:
    cause: ignores train_fraction
    says: "You always cut at 80%. Use the train_fraction argument"
    code: |
      def split_and_scale(closes, train_fraction=0.8):
          s = pd.Series(closes)
          k = int(s.size * 0.8)
          train, test = s.iloc[:k], s.iloc[k:]
          low, high = train.min(), train.max()
          return ((train - low) / (high - low)).values, ((test - low) / (high - low)).values, low, high
  test-scaled-alone:
    cause: the test part uses its own minimum
    says: test is not scaled
    code: |
      def split_and_scale(closes, train_fraction=0.8):
          s = pd.Series(closes)
          k = int(s.size * train_fraction)
          train, test = s.iloc[:k], s.iloc[k:]
          low, high = train.min(), train.max()
          return ((train - low) / (high - low)).values, ((test - test.min()) / (high - low)).values, low, high

forecast_errors:
  sklearn:
    slow: true
    code: |
      def forecast_errors(actual, predicted):
          from sklearn import metrics
          return metrics.mean_absolute_error(actual, predicted), 100 * metrics.mean_absolute_percentage_error(actual, predicted)
  loop:
    code: |
      def forecast_errors(actual, predicted):
          points = share = 0
          for a, p in zip(actual, predicted.flatten()):
              points += abs(a - p)
              share += abs(a - p) / a
          return points / len(actual), 100 * share / len(actual)
  sklearn-arguments-swapped:
    cause: MAPE divides by the forecast, as sklearn's arguments are swapped
    says: Your mape divides each miss by the forecast
    slow: true
    code: |
      def forecast_errors(actual, predicted):
          from sklearn import metrics
          return metrics.mean_absolute_error(actual, predicted), 100 * metrics.mean_absolute_percentage_error(predicted, actual)
  ratio-of-means:
    cause: MAPE is the MAE divided by the mean close
    says: You divide the mean miss by the mean close
    code: |
      def forecast_errors(actual, predicted):
          points = share = 0
          for a, p in zip(actual, predicted.flatten()):
              points += abs(a - p)
              share += abs(a - p) / a
          return points / len(actual), 100 * points / actual.sum()
  abs-outside:
    cause: MAPE's terms have no abs
    says: sign of a miss
    code: |
      def forecast_errors(actual, predicted):
          points = share = 0
          for a, p in zip(actual, predicted.flatten()):
              points += abs(a - p)
              share += (a - p) / a
          return points / len(actual), 100 * share / len(actual)

naive_forecast:
  shift:
    code: |
      def naive_forecast(closes, start):
          return pd.Series(closes).shift(1).iloc[start:]
  roll-after-the-cut:
    cause: rolls after slicing, so the first forecast is the last close
    says: Your first forecast is the very last close
    code: |
      def naive_forecast(closes, start):
          return np.roll(closes[start:], 1)

train_forecaster:
  own-split:
    code: |
      from tensorflow.keras.callbacks import EarlyStopping, ReduceLROnPlateau

      def train_forecaster(model, X, y):
          k = len(X) - len(X) // 10
          stop = EarlyStopping(monitor="val_loss", mode="min", patience=10, restore_best_weights=True, verbose=1)
          slow = ReduceLROnPlateau(factor=1 / 2, patience=5, min_lr=1e-6)
          return model.fit(x=X[:k], y=y[:k], validation_data=(X[k:], y[k:]), epochs=100, callbacks=[slow, stop], shuffle=False)
  train-test-split:
    slow: true
    code: |
      def train_forecaster(model, X, y):
          from sklearn.model_selection import train_test_split
          Xt, Xv, yt, yv = train_test_split(X, y, test_size=0.1, shuffle=False)
          calls = (keras.callbacks.EarlyStopping(patience=10, restore_best_weights=True), keras.callbacks.ReduceLROnPlateau("val_loss", 0.5, 5, min_lr=10**-6))
          history = model.fit(Xt, yt, 32, 100, validation_data=[Xv, yv], callbacks=list(calls), verbose=0)
          print("best", min(history.history["val_loss"]))
          return history
  10e-6:
    cause: min_lr is 10e-6, which is 1e-5
    says: min_lr is too high
    code: |
      from tensorflow.keras.callbacks import EarlyStopping, ReduceLROnPlateau

      def train_forecaster(model, X, y):
          k = len(X) - len(X) // 10
          stop = EarlyStopping(monitor="val_loss", mode="min", patience=10, restore_best_weights=True, verbose=1)
          slow = ReduceLROnPlateau(factor=1 / 2, patience=5, min_lr=10e-6)
          return model.fit(x=X[:k], y=y[:k], validation_data=(X[k:], y[k:]), epochs=100, callbacks=[slow, stop], shuffle=False)
  trains-on-validation:
    cause: trains on all examples, the validation ones too
    says: trained on too
    code: |
      from tensorflow.keras.callbacks import EarlyStopping, ReduceLROnPlateau

      def train_forecaster(model, X, y):
          k = len(X) - len(X) // 10
          stop = EarlyStopping(monitor="val_loss", mode="min", patience=10, restore_best_weights=True, verbose=1)
          slow = ReduceLROnPlateau(factor=1 / 2, patience=5, min_lr=1e-6)
          return model.fit(x=X, y=y, validation_data=(X[k:], y[k:]), epochs=100, callbacks=[slow, stop], shuffle=False)
  history-dict:
    cause: returns history.history in place of the History
    says: You return the dict inside it
    code: |
      from tensorflow.keras.callbacks import EarlyStopping, ReduceLROnPlateau

      def train_forecaster(model, X, y):
          k = len(X) - len(X) // 10
          stop = EarlyStopping(monitor="val_loss", mode="min", patience=10, restore_best_weights=True, verbose=1)
          slow = ReduceLROnPlateau(factor=1 / 2, patience=5, min_lr=1e-6)
          return model.fit(x=X[:k], y=y[:k], validation_data=(X[k:], y[k:]), epochs=100, callbacks=[slow, stop], shuffle=False).history
  float-epochs:
    cause: epochs is the float 1e2
    says: needs a whole number
    code: |
      from tensorflow.keras.callbacks import EarlyStopping, ReduceLROnPlateau

      def train_forecaster(model, X, y):
          k = len(X) - len(X) // 10
          stop = EarlyStopping(monitor="val_loss", mode="min", patience=10, restore_best_weights=True, verbose=1)
          slow = ReduceLROnPlateau(factor=1 / 2, patience=5, min_lr=1e-6)
          return model.fit(x=X[:k], y=y[:k], validation_data=(X[k:], y[k:]), epochs=1e2, callbacks=[slow, stop], shuffle=False)
  parts-swapped:
    cause: trains on the first tenth and validates on the rest
    says: More than a tenth
    code: |
      from tensorflow.keras.callbacks import EarlyStopping, ReduceLROnPlateau

      def train_forecaster(model, X, y):
          k = len(X) // 10
          stop = EarlyStopping(monitor="val_loss", mode="min", patience=10, restore_best_weights=True, verbose=1)
          slow = ReduceLROnPlateau(factor=1 / 2, patience=5, min_lr=1e-6)
          return model.fit(x=X[:k], y=y[:k], validation_data=(X[k:], y[k:]), epochs=100, callbacks=[slow, stop], shuffle=False)

create_sequences:
  target-two-ahead:
    cause: the target is two steps after the window, and the last window is lost
    says: target skips a day
    code: |
      def create_sequences(data, lookback=60):
          starts = range(len(data) - lookback - 1)
          X = np.array([data[i : i + lookback] for i in starts])
          return X[..., None], np.array([data[i + lookback + 1] for i in starts])

build_nifty_model:
  relu-in-the-lstm:
    cause: the second LSTM has activation relu
    says: second LSTM layer has the wrong activation
    slow: true
    code: |
      def build_nifty_model(lookback=60):
          L = keras.layers
          model = keras.Sequential([keras.Input((lookback, 1)), L.LSTM(128, return_sequences=True), L.Dropout(0.2),
                                    L.LSTM(64, activation="relu"), L.Dropout(0.2), L.Dense(32, activation="relu"), L.Dense(1)])
          model.compile(optimizer="adam", loss="mse", metrics=["mae"])
          return model
  returns-compile:
    cause: returns the result of compile, which is None
    says: Return the model itself
    slow: true
    code: |
      def build_nifty_model(lookback=60):
          L = keras.layers
          model = keras.Sequential([keras.Input((lookback, 1)), L.LSTM(128, return_sequences=True), L.Dropout(0.2),
                                    L.LSTM(64), L.Dropout(0.2), L.Dense(32, activation="relu"), L.Dense(1)])
          return model.compile(optimizer="adam", loss="mse", metrics=["mae"])

build_ner_model:
  one-more-row:
    cause: the embedding has n_words + 1 rows
    says: too many rows
    slow: true
    code: |
      def build_ner_model(n_words, n_tags, max_len):
          L = keras.layers
          model = keras.Sequential([keras.Input((max_len,)), L.Embedding(n_words + 1, 64, mask_zero=True),
                                    L.Bidirectional(L.LSTM(128, return_sequences=True)), L.Dropout(0.3),
                                    L.Bidirectional(L.LSTM(64, return_sequences=True)), L.Dropout(0.3),
                                    L.Dense(n_tags, activation="softmax")])
          model.compile("adam", "sparse_categorical_crossentropy")
          return model

build_vocabulary:
  counter:
    code: |
      def build_vocabulary(sentences, min_count=1):
          counts = Counter(sum(sentences, []))
          kept = [w for w, c in counts.items() if c >= min_count]
          return {w: i for i, w in enumerate(["<PAD>", "<UNK>"] + kept)}
  pandas:
    code: |
      def build_vocabulary(sentences, min_count=1):
          words = pd.Series([w for s in sentences for w in s], dtype=object)
          kept = words[words.map(words.value_counts()) >= min_count].unique()
          return {"<PAD>": 0, "<UNK>": 1, **dict(zip(kept, np.arange(2, len(kept) + 2)))}
  most-common:
    cause: numbers the words by frequency
    says: Your commonest word comes first
    code: |
      def build_vocabulary(sentences, min_count=1):
          counts = Counter(sum(sentences, []))
          kept = [w for w, c in counts.most_common() if c >= min_count]
          return {w: i for i, w in enumerate(["<PAD>", "<UNK>"] + kept)}
  reserved-in-lower-case:
    cause: "spells the reserved words <pad> and <unk>"
    says: spelt just so
    code: |
      def build_vocabulary(sentences, min_count=1):
          counts = Counter(sum(sentences, []))
          kept = [w for w, c in counts.items() if c >= min_count]
          return {w: i for i, w in enumerate(["<pad>", "<unk>"] + kept)}
  strictly-more:
    cause: keeps counts above min_count only
    says: A word that occurs exactly min_count times is left out
    code: |
      def build_vocabulary(sentences, min_count=1):
          counts = Counter(sum(sentences, []))
          kept = [w for w, c in counts.items() if c > min_count]
          return {w: i for i, w in enumerate(["<PAD>", "<UNK>"] + kept)}

encode_and_pad:
  pad-sequences:
    code: |
      def encode_and_pad(sentences, vocabulary, max_len):
          ids = [[vocabulary.get(w, vocabulary["<UNK>"]) for w in s] for s in sentences]
          return keras.utils.pad_sequences(ids, maxlen=max_len, padding="post", truncating="post")
  default-truncating:
    cause: keeps the last words of a long sentence
    says: A long sentence keeps its last words
    code: |
      def encode_and_pad(sentences, vocabulary, max_len):
          ids = [[vocabulary.get(w, vocabulary["<UNK>"]) for w in s] for s in sentences]
          return keras.utils.pad_sequences(ids, maxlen=max_len, padding="post")
  drops-unknown-words:
    cause: skips unknown words
    says: Unknown words are left out
    code: |
      def encode_and_pad(sentences, vocabulary, max_len):
          ids = [[vocabulary[w] for w in s if w in vocabulary] for s in sentences]
          return keras.utils.pad_sequences(ids, maxlen=max_len, padding="post", truncating="post")

tag_sentence:
  tf-argmax:
    code: |
      def tag_sentence(words, model, vocabulary, tag_names, max_len):
          ids = encode_and_pad(sentences=[words], vocabulary=vocabulary, max_len=max_len)
          best = tf.argmax(model(tf.constant(ids), training=False), axis=-1).numpy()[0]
          return [tag_names[best[i]] if i < max_len else "O" for i in range(len(words))]
  not-wrapped-in-a-list:
    cause: "passes words, not [words], to encode_and_pad"
    says: encode_and_pad takes a list of sentences
    code: |
      def tag_sentence(words, model, vocabulary, tag_names, max_len):
          ids = encode_and_pad(sentences=words, vocabulary=vocabulary, max_len=max_len)
          best = tf.argmax(model(tf.constant(ids), training=False), axis=-1).numpy()[0]
          return [tag_names[best[i]] if i < max_len else "O" for i in range(len(words))]
  first-tag-for-the-overflow:
    cause: "words past max_len get tag_names[0] in place of O"
    says: Words past max_len get the first of tag_names
    code: |
      def tag_sentence(words, model, vocabulary, tag_names, max_len):
          ids = encode_and_pad(sentences=[words], vocabulary=vocabulary, max_len=max_len)
          best = tf.argmax(model(tf.constant(ids), training=False), axis=-1).numpy()[0]
          return [tag_names[best[i]] if i < max_len else tag_names[0] for i in range(len(words))]

entity_f1:
  sets-of-spans:
    code: |
      def spans(tagged):
          found = set()
          for s, tags in enumerate(tagged):
              start = kind = None
              for i, tag in enumerate(tags + ["O"]):
                  if kind and tag != "I-" + kind:
                      found.add((s, start, i, kind))
                      kind = None
                  if tag != "O" and kind is None:
                      start, kind = i, tag.split("-", 1)[1]
          return found

      def entity_f1(true_tags, predicted_tags):
          t, p = spans(true_tags), spans(predicted_tags)
          ok = len(t & p)
          precision = ok / len(p) if p else 0
          recall = ok / len(t) if t else 0
          return precision, recall, 2 * ok / (len(t) + len(p)) if ok else 0
  no-sentence-in-the-span:
    cause: spans do not record their sentence
    says: Entities at the same positions of different sentences are taken for
    code: |
      def spans(tagged):
          found = set()
          for s, tags in enumerate(tagged):
              start = kind = None
              for i, tag in enumerate(tags + ["O"]):
                  if kind and tag != "I-" + kind:
                      found.add((start, i, kind))
                      kind = None
                  if tag != "O" and kind is None:
                      start, kind = i, tag.split("-", 1)[1]
          return found

      def entity_f1(true_tags, predicted_tags):
          t, p = spans(true_tags), spans(predicted_tags)
          ok = len(t & p)
          precision = ok / len(p) if p else 0
          recall = ok / len(t) if t else 0
          return precision, recall, 2 * ok / (len(t) + len(p)) if ok else 0
  last-entity-lost:
    cause: an entity at the end of a sentence is never closed
    says: An entity on the last word of a sentence is never
    code: |
      def spans(tagged):
          found = set()
          for s, tags in enumerate(tagged):
              start = kind = None
              for i, tag in enumerate(tags):
                  if kind and tag != "I-" + kind:
                      found.add((s, start, i, kind))
                      kind = None
                  if tag != "O" and kind is None:
                      start, kind = i, tag.split("-", 1)[1]
          return found

      def entity_f1(true_tags, predicted_tags):
          t, p = spans(true_tags), spans(predicted_tags)
          ok = len(t & p)
          precision = ok / len(p) if p else 0
          recall = ok / len(t) if t else 0
          return precision, recall, 2 * ok / (len(t) + len(p)) if ok else 0
  f1-lacks-the-2:
    cause: F1 lacks the factor 2
    says: F1 does not follow
    code: |
      def spans(tagged):
          found = set()
          for s, tags in enumerate(tagged):
              start = kind = None
              for i, tag in enumerate(tags + ["O"]):
                  if kind and tag != "I-" + kind:
                      found.add((s, start, i, kind))
                      kind = None
                  if tag != "O" and kind is None:
                      start, kind = i, tag.split("-", 1)[1]
          return found

      def entity_f1(true_tags, predicted_tags):
          t, p = spans(true_tags), spans(predicted_tags)
          ok = len(t & p)
          precision = ok / len(p) if p else 0
          recall = ok / len(t) if t else 0
          return precision, recall, ok / (len(t) + len(p)) if ok else 0
  union:
    cause: counts the union as correct
    says: both true and predicted
    code: |
      def spans(tagged):
          found = set()
          for s, tags in enumerate(tagged):
              start = kind = None
              for i, tag in enumerate(tags + ["O"]):
                  if kind and tag != "I-" + kind:
                      found.add((s, start, i, kind))
                      kind = None
                  if tag != "O" and kind is None:
                      start, kind = i, tag.split("-", 1)[1]
          return found

      def entity_f1(true_tags, predicted_tags):
          t, p = spans(true_tags), spans(predicted_tags)
          ok = len(t | p)
          precision = ok / len(p) if p else 0
          recall = ok / len(t) if t else 0
          return precision, recall, 2 * ok / (len(t) + len(p)) if ok else 0

mask_rare_words:
  helper:
    code: |
      def placeholder(word):
          if word.isupper():
              return "<UPPER>"
          return "<Title>" if word[:1].isupper() else "<other>"

      def mask_rare_words(sentences, counts, min_count=2):
          counts = Counter(counts)
          return [[placeholder(w) if counts[w] < min_count else w for w in s] for s in sentences]
  istitle:
    cause: istitle misses words like McLeod
    says: "`str.istitle` is false for a word such as McLeod"
    code: |
      def placeholder(word):
          if word.isupper():
              return "<UPPER>"
          return "<Title>" if word.istitle() else "<other>"

      def mask_rare_words(sentences, counts, min_count=2):
          counts = Counter(counts)
          return [[placeholder(w) if counts[w] < min_count else w for w in s] for s in sentences]
  placeholder-misspelt:
    cause: "writes <TITLE> for <Title>"
    says: spelt just so
    code: |
      def placeholder(word):
          if word.isupper():
              return "<UPPER>"
          return "<TITLE>" if word[:1].isupper() else "<other>"

      def mask_rare_words(sentences, counts, min_count=2):
          counts = Counter(counts)
          return [[placeholder(w) if counts[w] < min_count else w for w in s] for s in sentences]
  islower:
    cause: tests isupper on the whole word for Title
    says: fits neither
    code: |
      def placeholder(word):
          if word.isupper():
              return "<UPPER>"
          return "<Title>" if not word.islower() else "<other>"

      def mask_rare_words(sentences, counts, min_count=2):
          counts = Counter(counts)
          return [[placeholder(w) if counts[w] < min_count else w for w in s] for s in sentences]

false_positives_at_recall:
  roc-curve:
    slow: true
    code: |
      def false_positives_at_recall(labels, scores, recall=0.9):
          from sklearn.metrics import roc_curve
          fpr, tpr, _ = roc_curve(labels, scores, drop_intermediate=False)
          return int(round(fpr[np.argmax(tpr >= recall)] * (labels == 0).sum()))
  ceil:
    code: |
      import math

      def false_positives_at_recall(labels, scores, recall=0.9):
          frauds = sorted(scores[labels == 1], reverse=True)
          threshold = frauds[math.ceil(recall * len(frauds)) - 1]
          return np.sum(scores[labels == 0] >= threshold)
  groupby:
    code: |
      def false_positives_at_recall(labels, scores, recall=0.9):
          table = pd.DataFrame({"s": scores, "tp": labels, "fp": 1 - labels})
          table = table.groupby("s").sum().sort_index(ascending=False).cumsum()
          return table[table.tp / labels.sum() >= recall].fp.iloc[0]
  quantile:
    cause: an interpolated quantile can give a threshold that misses the recall
    says: Your threshold is an interpolated quantile
    code: |
      import math

      def false_positives_at_recall(labels, scores, recall=0.9):
          frauds = sorted(scores[labels == 1], reverse=True)
          threshold = np.quantile(frauds, 1 - recall)
          return np.sum(scores[labels == 0] >= threshold)
  ascending:
    cause: sorts the frauds upwards, and so counts from the lowest score
    says: You count frauds from the lowest score up
    code: |
      import math

      def false_positives_at_recall(labels, scores, recall=0.9):
          frauds = sorted(scores[labels == 1])
          threshold = frauds[math.ceil(recall * len(frauds)) - 1]
          return np.sum(scores[labels == 0] >= threshold)
  lowest-threshold:
    cause: takes the lowest threshold that reaches the recall
    says: lowest threshold
    code: |
      def false_positives_at_recall(labels, scores, recall=0.9):
          table = pd.DataFrame({"s": scores, "tp": labels, "fp": 1 - labels})
          table = table.groupby("s").sum().sort_index(ascending=False).cumsum()
          return table[table.tp / labels.sum() >= recall].fp.iloc[-1]
  rate-times-all:
    cause: multiplies the false-alarm rate by all transactions
    says: You multiply the false-alarm rate by the number of all transactions
    slow: true
    code: |
      def false_positives_at_recall(labels, scores, recall=0.9):
          from sklearn.metrics import roc_curve
          fpr, tpr, _ = roc_curve(labels, scores, drop_intermediate=False)
          return int(round(fpr[np.argmax(tpr >= recall)] * len(labels)))
  drops-thresholds:
    cause: roc_curve drops thresholds by default
    says: roc_curve drops
    slow: true
    code: |
      def false_positives_at_recall(labels, scores, recall=0.9):
          from sklearn.metrics import roc_curve
          fpr, tpr, _ = roc_curve(labels, scores)
          return int(round(fpr[np.argmax(tpr >= recall)] * (labels == 0).sum()))

recent_history:
  np-pad:
    code: |
      def recent_history(histories, length):
          return np.stack([np.pad(h, ((length, 0), (0, 0)))[-length:] for h in histories])
  pad-sequences-float32:
    code: |
      def recent_history(histories, length):
          return keras.utils.pad_sequences(histories, maxlen=length, dtype="float32")
  pad-sequences-int32:
    cause: pad_sequences truncates the values to integers by default
    says: Your values are cut to whole numbers
    code: |
      def recent_history(histories, length):
          return keras.utils.pad_sequences(histories, maxlen=length)
  edge-padding:
    cause: pads by repeating the oldest row in place of zeros
    says: padding is not zeros
    code: |
      def recent_history(histories, length):
          return np.stack([np.pad(h, ((length, 0), (0, 0)), mode="edge")[-length:] for h in histories])
  seven-features:
    cause: assumes seven features
    says: Take N and F
    code: |
      def recent_history(histories, length):
          out = np.zeros((len(histories), length, 7))
          for i, h in enumerate(histories):
              h = h[-length:]
              out[i, -len(h):] = h
          return out
  pads-both-axes:
    cause: np.pad pads the features too
    says: pads every axis
    code: |
      def recent_history(histories, length):
          return np.stack([np.pad(h, (length, 0))[-length:] for h in histories])

build_fraud_model:
  add:
    slow: true
    code: |
      def build_fraud_model(length, n_features):
          model = keras.models.Sequential()
          model.add(keras.layers.Masking(mask_value=0, input_shape=(length, n_features)))
          model.add(keras.layers.LSTM(32))
          model.add(keras.layers.Dropout(rate=0.2))
          model.add(keras.layers.Dense(16))
          model.add(keras.layers.ReLU())
          model.add(keras.layers.Dense(1, activation=tf.nn.sigmoid))
          model.compile(keras.optimizers.Adam(2e-3), keras.losses.BinaryCrossentropy(), metrics=["AUC"])
          return model
  softmax-of-one:
    cause: softmax on the single output unit
    says: followed by a softmax
    slow: true
    code: |
      def build_fraud_model(length, n_features):
          model = keras.models.Sequential()
          model.add(keras.layers.Masking(mask_value=0, input_shape=(length, n_features)))
          model.add(keras.layers.LSTM(32))
          model.add(keras.layers.Dropout(rate=0.2))
          model.add(keras.layers.Dense(16))
          model.add(keras.layers.ReLU())
          model.add(keras.layers.Dense(1, activation="softmax"))
          model.compile(keras.optimizers.Adam(2e-3), keras.losses.BinaryCrossentropy(), metrics=["AUC"])
          return model
  masks-1:
    cause: masks -1 in place of 0
    says: Check mask_value
    slow: true
    code: |
      def build_fraud_model(length, n_features):
          model = keras.models.Sequential()
          model.add(keras.layers.Masking(mask_value=-1, input_shape=(length, n_features)))
          model.add(keras.layers.LSTM(32))
          model.add(keras.layers.Dropout(rate=0.2))
          model.add(keras.layers.Dense(16))
          model.add(keras.layers.ReLU())
          model.add(keras.layers.Dense(1, activation=tf.nn.sigmoid))
          model.compile(keras.optimizers.Adam(2e-3), keras.losses.BinaryCrossentropy(), metrics=["AUC"])
          return model

fraud_scores:
  trees-on-habits:
    slow: true
    code: |
      def habits(card):
          r = rescale(card)
          early = r[: max(1, len(r) - 4)]
          usual = np.median(early, axis=0)
          return np.r_[(r[-4:] - usual).ravel(), r[-4:].ravel(), usual, early.std(axis=0), r[:-1].mean(axis=0) - r[-1], len(r)]

      def fraud_scores(histories, labels, new_histories):
          trees = HistGradientBoostingClassifier(max_depth=4, max_iter=200, random_state=0)
          trees.fit([habits(h) for h in histories], labels)
          return trees.predict_proba([habits(h) for h in new_histories])[:, 1]
  column-0:
    cause: returns the probability of genuine, so the scores are upside down
    says: Frauds get lower scores than genuine cards
    slow: true
    code: |
      def habits(card):
          r = rescale(card)
          early = r[: max(1, len(r) - 4)]
          usual = np.median(early, axis=0)
          return np.r_[(r[-4:] - usual).ravel(), r[-4:].ravel(), usual, early.std(axis=0), r[:-1].mean(axis=0) - r[-1], len(r)]

      def fraud_scores(histories, labels, new_histories):
          trees = HistGradientBoostingClassifier(max_depth=4, max_iter=200, random_state=0)
          trees.fit([habits(h) for h in histories], labels)
          return trees.predict_proba([habits(h) for h in new_histories])[:, 0]
  hard-labels:
    cause: returns 0/1 predictions in place of scores
    says: The scores take only two values
    slow: true
    code: |
      def habits(card):
          r = rescale(card)
          early = r[: max(1, len(r) - 4)]
          usual = np.median(early, axis=0)
          return np.r_[(r[-4:] - usual).ravel(), r[-4:].ravel(), usual, early.std(axis=0), r[:-1].mean(axis=0) - r[-1], len(r)]

      def fraud_scores(histories, labels, new_histories):
          trees = HistGradientBoostingClassifier(max_depth=4, max_iter=200, random_state=0)
          trees.fit([habits(h) for h in histories], labels)
          return trees.predict([habits(h) for h in new_histories])

quiz_fraud:
  recall-for-precision:
    cause: answers q10 with the recall
    says: Divide by all the alarms
    code: |
      def quiz_fraud():
          return {"q10": "c"}
