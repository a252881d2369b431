sigmoid:
  from-scipy:
    code: from scipy.special import expit as sigmoid
  single-precision:
    code: |
      def sigmoid(z):
          return 0.5 * (1 + np.tanh(np.asarray(z, np.float32) / 2))
  clipped-too-soon:
    says: close, but not close enough
    code: |
      def sigmoid(x):
          return 1 / (1 + np.exp(-np.clip(x, -8, 8)))
  math-exp:
    says: takes one number
    code: |
      import math
      def sigmoid(x):
          return 1 / (1 + math.exp(-x))
  prints-instead:
    says: a path without a `return`
    code: |
      def sigmoid(x):
          print(1 / (1 + np.exp(-x)))

hand_trace:
  rounded-on-the-way:
    code: |
      def hand_trace():
          return dict(ft=(.789, .696), it=(.606, .527), c_tilde=np.array([[.327], [.558]]),
                      ot=[.527, .505], c_next=[.830, 1.129], a_next=[.359, .409])
  slip:
    says: second entry of ot
    code: |
      def hand_trace():
          return dict(ft=(.789, .696), it=(.606, .527), c_tilde=[.327, .558],
                      ot=[.527, .55], c_next=[.830, 1.129], a_next=[.359, .446])

lstm_cell_forward:
  wrong-bias:
    says: c_tilde ignores parameters\['bc'\].*depends on parameters\['bi'\]
    code: |
      def lstm_cell_forward(x, a, c, p):
          v = np.r_[a, x]
          f, i, o = (sigmoid(p["W" + k] @ v + p["b" + k]) for k in "fio")
          g = np.tanh(p["Wc"] @ v + p["bi"])
          c1 = f * c + i * g
          a1 = o * np.tanh(c1)
          return a1, c1, (a1, c1, a, c, f, i, g, o, x, p)
  gate-with-tanh:
    says: input gate, `it`, is the first value to go wrong
    code: |
      def lstm_cell_forward(x, a, c, p):
          v = np.r_[a, x]
          f, o = (sigmoid(p["W" + k] @ v + p["b" + k]) for k in "fo")
          i, g = (np.tanh(p["W" + k] @ v + p["b" + k]) for k in "ic")
          c1 = f * c + i * g
          a1 = o * np.tanh(c1)
          return a1, c1, (a1, c1, a, c, f, i, g, o, x, p)
  update-subtracts:
    says: All four gates are right, so look at the line that makes c_next
    code: |
      def lstm_cell_forward(x, a, c, p):
          v = np.r_[a, x]
          f, i, o = (sigmoid(p["W" + k] @ v + p["b" + k]) for k in "fio")
          g = np.tanh(p["Wc"] @ v + p["bc"])
          c1 = f * c - i * g
          a1 = o * np.tanh(c1)
          return a1, c1, (a1, c1, a, c, f, i, g, o, x, p)
  cache-out-of-order:
    says: cache\[6\] should be c_tilde, but it holds ot
    code: |
      def lstm_cell_forward(x, a, c, p):
          v = np.r_[a, x]
          f, i, o = (sigmoid(p["W" + k] @ v + p["b" + k]) for k in "fio")
          g = np.tanh(p["Wc"] @ v + p["bc"])
          c1 = f * c + i * g
          a1 = o * np.tanh(c1)
          return a1, c1, (a1, c1, a, c, f, i, o, g, x, p)

init_lstm_parameters:
  one-draw-split-in-four:
    code: |
      def init_lstm_parameters(n, m, rng, scale=None):
          W = rng.standard_normal((4, n, n + m), np.float32) * (scale or (2 / (n + m)) ** 0.5)
          biases = {f"b{g}": np.full((n, 1), int(g == "f")) for g in "fico"}
          return dict(zip(["Wi", "Wo", "Wf", "Wc"], W), **biases)
  fan-in-is-n:
    says: standard deviation of Wf is too large
    code: |
      def init_lstm_parameters(n, m, rng, scale=None):
          scale = scale or (2 / n) ** 0.5
          biases = {f"b{g}": np.full((n, 1), int(g == "f")) for g in "fico"}
          return {f"W{g}": rng.normal(0, scale, (n, n + m)) for g in "fico"} | biases

lstm_forward:
  caches-shared-between-calls:
    says: one cache for each of the T steps
    code: |
      def lstm_forward(x, a0, parameters, caches=[]):
          a, c = a0, 0 * a0
          for column in x.T:
              a, c, cache = lstm_cell_forward(column[:, None], a, c, parameters)
              caches.append(cache)
          return np.hstack([cache[0] for cache in caches[-x.shape[1]:]]), caches
  reshaped-not-transposed:
    says: A reshape is not a transpose
    code: |
      def lstm_forward(x, a0, parameters):
          a, c, caches = a0, 0 * a0, []
          for column in x.T:
              a, c, cache = lstm_cell_forward(column[:, None], a, c, parameters)
              caches.append(cache)
          return np.array([cache[0] for cache in caches]).reshape(len(a0), -1), caches

gru_cell_forward:
  reset-gate-tanh:
    says: reset gate uses tanh
    code: |
      def gru_cell_forward(x, h, p):
          z = sigmoid(p["Wz"] @ np.r_[h, x] + p["bz"])
          r = np.tanh(p["Wr"] @ np.r_[h, x] + p["br"])
          return z * h + (1 - z) * np.tanh(p["Wh"] @ np.r_[r * h, x] + p["bh"])
  first-column-only:
    says: how a batch is handled
    code: |
      def gru_cell_forward(x, h, p):
          z, r = (sigmoid(p["W" + k] @ np.r_[h, x][:, :1] + p["b" + k]) for k in "zr")
          return z * h + (1 - z) * np.tanh(p["Wh"] @ np.r_[r * h, x] + p["bh"])

lstm_param_count:
  as-a-float:
    code: |
      def lstm_param_count(hidden, inputs):
          return 4.0 * hidden**2 + 4 * hidden * (inputs + 1)
  no-recurrent-weights:
    says: too few weights on the previous state
    code: |
      def lstm_param_count(n, m):
          return 4 * (n * m + n)
