# Model-written answers in styles other than the solution's. The wrong ones are not in the catalogue.
rnn_gradient_norms:
  jacobians-as-a-list:
    code: |
      def rnn_gradient_norms(W, a_all, da_last):
          product, lengths = np.eye(len(W)), [float(np.sqrt((da_last**2).sum()))]
          for a in a_all.T[::-1]:
              product = product @ np.diag(1 - a * a) @ W
              lengths.append(float(np.linalg.norm(da_last.T @ product)))
          return lengths
  flat-single-precision:
    code: |
      def rnn_gradient_norms(W, a_all, da_last):
          g, T = da_last.ravel().astype("float32"), a_all.shape[1]
          out = np.empty(T + 1, "float32")
          for k in range(T + 1):
              out[k] = np.sqrt(g @ g)
              g = (g * (1 - a_all[:, T - 1 - k] ** 2)).astype("float32") @ W.astype("float32")
          return out
  norm-of-the-jacobian:
    says: one step back is not
    code: |
      def rnn_gradient_norms(W, a_all, da_last):
          product, lengths = np.eye(len(W)), [float(np.sqrt((da_last**2).sum()))]
          for a in a_all.T[::-1]:
              product = product @ np.diag(1 - a * a) @ W
              lengths.append(float(np.linalg.norm(product)))
          return lengths
  always-the-last-state:
    says: first step back is right
    code: |
      def rnn_gradient_norms(W, a_all, da_last):
          product, lengths = np.eye(len(W)), [float(np.sqrt((da_last**2).sum()))]
          for a in a_all.T[::-1]:
              product = product @ np.diag(1 - a_all[:, -1] ** 2) @ W
              lengths.append(float(np.linalg.norm(da_last.T @ product)))
          return lengths
  absolute-values:
    says: Euclidean
    code: |
      def rnn_gradient_norms(W, a_all, da_last):
          product, lengths = np.eye(len(W)), [float(abs(da_last).sum())]
          for a in a_all.T[::-1]:
              product = product @ np.diag(1 - a * a) @ W
              lengths.append(float(np.linalg.norm(da_last.T @ product)))
          return lengths

lstm_cell_backward:
  other-algebra:
    code: |
      def lstm_cell_backward(da, dc_in, cache):
          a, c, a0, c0, f, i, g, o, x, p = cache
          n = a.shape[0]
          dc = dc_in + da * o / np.cosh(c) ** 2
          df, di = dc * c0 * (f - f * f), dc * g * (i - i * i)
          dg, do = dc * i * (1 - g * g), da * a * (1 - o)
          out = {"dc_prev": f * dc}
          dv = p["Wf"].T @ df + p["Wi"].T @ di + p["Wc"].T @ dg + p["Wo"].T @ do
          out["da_prev"], out["dx_t"] = np.split(dv, [n])
          for k, d in zip("fico", (df, di, dg, do)):
              out[f"dW{k}"] = np.hstack([d @ a0.T, d @ x.T])
              out[f"db{k}"] = d @ np.ones((d.shape[1], 1))
          return out
  recomputes-the-gates-in-single-precision:
    code: |
      from scipy.special import expit
      def lstm_cell_backward(da_next, dc_next, cache):
          v, c0 = np.float32(np.r_[cache[2], cache[8]]), np.float32(cache[3])
          W, b = (np.float32(np.vstack([cache[9][k + g] for g in "ifoc"])) for k in "Wb")
          zi, zf, zo, zc = np.split(W @ v + b, 4)
          i, f, o, g = expit(zi), expit(zf), expit(zo), np.tanh(zc)
          t = np.tanh(f * c0 + i * g)
          dc = np.float32(dc_next + da_next * o * (1 - t * t))
          dz = np.r_[dc * g * i * (1 - i), dc * c0 * f * (1 - f), da_next * t * o * (1 - o), dc * i * (1 - g * g)]
          out = dict(zip(["da_prev", "dx_t"], np.split(W.T @ dz, [len(c0)])), dc_prev=dc * f, dz=dz)
          for gate, part in zip("ifoc", np.split(dz, 4)):
              out["dW" + gate], out["db" + gate] = part @ v.T, part.sum(1)[:, None]
          return out
  input-gate-with-tanh-slope:
    says: dz_i.*wrong formula for the slope
    code: |
      def lstm_cell_backward(da, dc_in, cache):
          a, c, a0, c0, f, i, g, o, x, p = cache
          n = a.shape[0]
          dc = dc_in + da * o / np.cosh(c) ** 2
          df, di = dc * c0 * (f - f * f), dc * g * (1 - i * i)
          dg, do = dc * i * (1 - g * g), da * a * (1 - o)
          out = {"dc_prev": f * dc}
          dv = p["Wf"].T @ df + p["Wi"].T @ di + p["Wc"].T @ dg + p["Wo"].T @ do
          out["da_prev"], out["dx_t"] = np.split(dv, [n])
          for k, d in zip("fico", (df, di, dg, do)):
              out[f"dW{k}"] = np.hstack([d @ a0.T, d @ x.T])
              out[f"db{k}"] = d @ np.ones((d.shape[1], 1))
          return out
  cosh-not-squared:
    says: made from dc is wrong
    code: |
      def lstm_cell_backward(da, dc_in, cache):
          a, c, a0, c0, f, i, g, o, x, p = cache
          n = a.shape[0]
          dc = dc_in + da * o / np.cosh(c)
          df, di = dc * c0 * (f - f * f), dc * g * (i - i * i)
          dg, do = dc * i * (1 - g * g), da * a * (1 - o)
          out = {"dc_prev": f * dc}
          dv = p["Wf"].T @ df + p["Wi"].T @ di + p["Wc"].T @ dg + p["Wo"].T @ do
          out["da_prev"], out["dx_t"] = np.split(dv, [n])
          for k, d in zip("fico", (df, di, dg, do)):
              out[f"dW{k}"] = np.hstack([d @ a0.T, d @ x.T])
              out[f"db{k}"] = d @ np.ones((d.shape[1], 1))
          return out
  dv-lacks-a-gate:
    says: lacks the term of the output gate
    code: |
      def lstm_cell_backward(da, dc_in, cache):
          a, c, a0, c0, f, i, g, o, x, p = cache
          n = a.shape[0]
          dc = dc_in + da * o / np.cosh(c) ** 2
          df, di = dc * c0 * (f - f * f), dc * g * (i - i * i)
          dg, do = dc * i * (1 - g * g), da * a * (1 - o)
          out = {"dc_prev": f * dc}
          dv = p["Wf"].T @ df + p["Wi"].T @ di + p["Wc"].T @ dg
          out["da_prev"], out["dx_t"] = np.split(dv, [n])
          for k, d in zip("fico", (df, di, dg, do)):
              out[f"dW{k}"] = np.hstack([d @ a0.T, d @ x.T])
              out[f"db{k}"] = d @ np.ones((d.shape[1], 1))
          return out
  v-holds-the-new-state:
    says: what is stacked in v
    code: |
      def lstm_cell_backward(da, dc_in, cache):
          a, c, a0, c0, f, i, g, o, x, p = cache
          n = a.shape[0]
          dc = dc_in + da * o / np.cosh(c) ** 2
          df, di = dc * c0 * (f - f * f), dc * g * (i - i * i)
          dg, do = dc * i * (1 - g * g), da * a * (1 - o)
          out = {"dc_prev": f * dc}
          dv = p["Wf"].T @ df + p["Wi"].T @ di + p["Wc"].T @ dg + p["Wo"].T @ do
          out["da_prev"], out["dx_t"] = np.split(dv, [n])
          for k, d in zip("fico", (df, di, dg, do)):
              out[f"dW{k}"] = np.hstack([d @ a.T, d @ x.T])
              out[f"db{k}"] = d @ np.ones((d.shape[1], 1))
          return out
  only-biases-averaged:
    says: not for a batch
    code: |
      def lstm_cell_backward(da, dc_in, cache):
          a, c, a0, c0, f, i, g, o, x, p = cache
          n = a.shape[0]
          dc = dc_in + da * o / np.cosh(c) ** 2
          df, di = dc * c0 * (f - f * f), dc * g * (i - i * i)
          dg, do = dc * i * (1 - g * g), da * a * (1 - o)
          out = {"dc_prev": f * dc}
          dv = p["Wf"].T @ df + p["Wi"].T @ di + p["Wc"].T @ dg + p["Wo"].T @ do
          out["da_prev"], out["dx_t"] = np.split(dv, [n])
          for k, d in zip("fico", (df, di, dg, do)):
              out[f"dW{k}"] = np.hstack([d @ a0.T, d @ x.T])
              out[f"db{k}"] = d @ np.ones((d.shape[1], 1)) / d.shape[1]
          return out
  misspelt-key:
    says: lacks the key 'dx_t'
    code: |
      def lstm_cell_backward(da, dc_in, cache):
          a, c, a0, c0, f, i, g, o, x, p = cache
          n = a.shape[0]
          dc = dc_in + da * o / np.cosh(c) ** 2
          df, di = dc * c0 * (f - f * f), dc * g * (i - i * i)
          dg, do = dc * i * (1 - g * g), da * a * (1 - o)
          out = {"dc_prev": f * dc}
          dv = p["Wf"].T @ df + p["Wi"].T @ di + p["Wc"].T @ dg + p["Wo"].T @ do
          out["da_prev"], out["dxt"] = np.split(dv, [n])
          for k, d in zip("fico", (df, di, dg, do)):
              out[f"dW{k}"] = np.hstack([d @ a0.T, d @ x.T])
              out[f"db{k}"] = d @ np.ones((d.shape[1], 1))
          return out

lstm_backward:
  collects-then-sums:
    code: |
      def lstm_backward(da_all, caches):
          steps = [{"da_prev": 0, "dc_prev": np.zeros_like(caches[0][0])}]
          for da, cache in zip(da_all.T[::-1], caches[::-1]):
              later = steps[-1]
              steps.append(lstm_cell_backward(da[:, None] + later["da_prev"], later["dc_prev"], cache))
          steps = steps[:0:-1]
          out = {f"d{k}": sum(s[f"d{k}"] for s in steps) for k in caches[0][-1]}
          return dict(out, dx=np.column_stack([s["dx_t"] for s in steps]), da0=steps[0]["da_prev"])
  in-place-sums:
    code: |
      def lstm_backward(da_all, caches):
          (n, T), m = da_all.shape, caches[0][8].shape[0]
          out = {"d" + k: np.zeros_like(v) for k, v in caches[0][9].items()}
          dx, da, dc = np.zeros((m, T)), np.zeros((n, 1)), np.zeros((n, 1))
          for t in range(T - 1, -1, -1):
              g = lstm_cell_backward(cache=caches[t], da_next=da + da_all[:, t:t + 1], dc_next=dc)
              for k in out:
                  out[k] += g[k]
              dx[:, t], da, dc = g["dx_t"].ravel(), g["da_prev"], g["dc_prev"]
          return {**out, "dx": dx, "da0": da}
  columns-out-of-step:
    says: do not join up
    code: |
      def lstm_backward(da_all, caches):
          steps = [{"da_prev": 0, "dc_prev": np.zeros_like(caches[0][0])}]
          for da, cache in zip(da_all.T, caches[::-1]):
              later = steps[-1]
              steps.append(lstm_cell_backward(da[:, None] + later["da_prev"], later["dc_prev"], cache))
          steps = steps[:0:-1]
          out = {f"d{k}": sum(s[f"d{k}"] for s in steps) for k in caches[0][-1]}
          return dict(out, dx=np.column_stack([s["dx_t"] for s in steps]), da0=steps[0]["da_prev"])
  da0-from-the-last-step:
    says: what the first step hands back
    code: |
      def lstm_backward(da_all, caches):
          steps = [{"da_prev": 0, "dc_prev": np.zeros_like(caches[0][0])}]
          for da, cache in zip(da_all.T[::-1], caches[::-1]):
              later = steps[-1]
              steps.append(lstm_cell_backward(da[:, None] + later["da_prev"], later["dc_prev"], cache))
          steps = steps[:0:-1]
          out = {f"d{k}": sum(s[f"d{k}"] for s in steps) for k in caches[0][-1]}
          return dict(out, dx=np.column_stack([s["dx_t"] for s in steps]), da0=steps[-1]["da_prev"])
  carry-starts-at-one:
    says: carried gradients and the sums start from
    code: |
      def lstm_backward(da_all, caches):
          steps = [{"da_prev": 0, "dc_prev": np.ones_like(caches[0][0])}]
          for da, cache in zip(da_all.T[::-1], caches[::-1]):
              later = steps[-1]
              steps.append(lstm_cell_backward(da[:, None] + later["da_prev"], later["dc_prev"], cache))
          steps = steps[:0:-1]
          out = {f"d{k}": sum(s[f"d{k}"] for s in steps) for k in caches[0][-1]}
          return dict(out, dx=np.column_stack([s["dx_t"] for s in steps]), da0=steps[0]["da_prev"])
  sums-only-two-steps:
    says: enters the sums
    code: |
      def lstm_backward(da_all, caches):
          steps = [{"da_prev": 0, "dc_prev": np.zeros_like(caches[0][0])}]
          for da, cache in zip(da_all.T[::-1], caches[::-1]):
              later = steps[-1]
              steps.append(lstm_cell_backward(da[:, None] + later["da_prev"], later["dc_prev"], cache))
          steps = steps[:0:-1]
          out = {f"d{k}": sum(s[f"d{k}"] for s in steps[:2]) for k in caches[0][-1]}
          return dict(out, dx=np.column_stack([s["dx_t"] for s in steps]), da0=steps[0]["da_prev"])

bidirectional_forward:
  backward-first:
    code: |
      def bidirectional_forward(x, forward_layer, backward_layer):
          back = np.fliplr(backward_layer(np.fliplr(x)))
          return np.concatenate((forward_layer(x), back))
  step-by-step:
    code: |
      def bidirectional_forward(x, f, b):
          return np.transpose([
              [*f(x[:, :t + 1])[:, -1], *b(x[:, t:][:, ::-1])[:, -1]] for t in range(x.shape[1])
          ])
  flips-rows-back:
    says: Every layer is given the right sequence
    code: |
      def bidirectional_forward(x, forward_layer, backward_layer):
          back = np.flipud(backward_layer(np.fliplr(x)))
          return np.concatenate((forward_layer(x), back))
  reverses-both-inputs:
    says: forward_layer is not given
    code: |
      def bidirectional_forward(x, forward_layer, backward_layer):
          back = np.fliplr(backward_layer(np.fliplr(x)))
          return np.concatenate((forward_layer(x[:, ::-1]), back))
  one-column-at-a-time:
    says: takes a whole sequence
    code: |
      def bidirectional_forward(x, forward_layer, backward_layer):
          return np.array([np.r_[forward_layer(c), backward_layer(c)] for c in x.T]).T

stacked_forward:
  one-loop:
    code: |
      def stacked_forward(x, layers, dropout=None, residual=False):
          h = x
          for k, layer in enumerate(layers):
              out = layer(dropout(h) if k and dropout else h)
              if residual and k:
                  out += h
              h = out
          return h
  recursive:
    code: |
      def stacked_forward(x, layers, dropout=None, residual=False):
          *lower, top = layers
          if not lower:
              return top(x)
          h = stacked_forward(x, lower, dropout, residual)
          return top((dropout or np.copy)(h)) + (h if residual else 0)
  dropout-only-once:
    says: layers\[2\] is not given
    code: |
      def stacked_forward(x, layers, dropout=None, residual=False):
          h = x
          for k, layer in enumerate(layers):
              out = layer(dropout(h) if k == 1 and dropout else h)
              if residual and k:
                  out += h
              h = out
          return h
  no-link-on-top:
    says: right without residual links
    code: |
      def stacked_forward(x, layers, dropout=None, residual=False):
          h = x
          for k, layer in enumerate(layers):
              out = layer(dropout(h) if k and dropout else h)
              if residual and 0 < k < len(layers) - 1:
                  out += h
              h = out
          return h
  skips-the-last-layer:
    says: layers\[2\] is never called
    code: |
      def stacked_forward(x, layers, dropout=None, residual=False):
          h = x
          for k, layer in enumerate(layers[:-1]):
              out = layer(dropout(h) if k and dropout else h)
              if residual and k:
                  out += h
              h = out
          return h

scan_rnn:
  imported-under-another-name:
    slow: true
    code: |
      from keras.ops import scan as walk
      def scan_rnn(step, x, a0):
          def f(a, row):
              a = step(row[:, None], a)
              return a, a
          return tf.transpose(tf.squeeze(walk(f, init=a0, xs=tf.transpose(x))[1], -1))
  scans-over-indices-and-is-compiled:
    slow: true
    code: |
      @tf.function
      def scan_rnn(step, x, a0):
          ops = keras.ops
          f = lambda a, t: (step(ops.take(x, [t], axis=1), a),) * 2
          return ops.swapaxes(ops.scan(f, a0, ops.arange(x.shape[1]))[1], 0, 2)[0]
  tensorflows-own-scan:
    slow: true
    code: |
      def scan_rnn(step, x, a0):
          return tf.transpose(tf.scan(lambda a, v: step(v, a), tf.transpose(x)[..., None], a0)[..., 0])
  loop-hidden-in-a-compiled-function:
    says: graph grows with T
    slow: true
    code: |
      from itertools import accumulate
      @tf.function(autograph=False)
      def scan_rnn(step, x, a0):
          states = accumulate(tf.split(x, x.shape[1], 1), lambda a, v: step(v, a), initial=a0)
          return tf.concat(list(states)[1:], 1)
  squeezes-everything:
    says: squeeze
    slow: true
    code: |
      from keras.ops import scan as walk
      def scan_rnn(step, x, a0):
          def f(a, row):
              a = step(row[:, None], a)
              return a, a
          return tf.transpose(tf.squeeze(walk(f, init=a0, xs=tf.transpose(x))[1]))
  scans-the-features:
    says: slices the first axis
    slow: true
    code: |
      from keras.ops import scan as walk
      def scan_rnn(step, x, a0):
          def f(a, row):
              a = step(row[:, None], a)
              return a, a
          return tf.transpose(tf.squeeze(walk(f, init=a0, xs=x)[1], -1))
  scans-backwards:
    says: first column is wrong
    slow: true
    code: |
      from keras.ops import scan as walk
      def scan_rnn(step, x, a0):
          def f(a, row):
              a = step(row[:, None], a)
              return a, a
          return tf.transpose(tf.squeeze(walk(f, reverse=True, init=a0, xs=tf.transpose(x))[1], -1))

build_recall_model:
  functional-with-cells:
    slow: true
    code: |
      def build_recall_model(kind, n_symbols, units=16):
          cell = {"rnn": "SimpleRNNCell", "gru": "GRUCell", "lstm": "LSTMCell"}[kind]
          x = tf.keras.Input(shape=[None, n_symbols])
          h = keras.layers.RNN(getattr(keras.layers, cell)(units))(x)
          model = keras.Model(x, keras.layers.Activation("softmax")(keras.layers.Dense(n_symbols)(h)))
          model.compile(
              optimizer=keras.optimizers.Adam(1e-2, clipnorm=1),
              loss=keras.losses.SparseCategoricalCrossentropy(),
              metrics=[keras.metrics.SparseCategoricalAccuracy()],
          )
          return model
  subclassed:
    slow: true
    code: |
      class Recall(keras.Model):
          def __init__(self, kind, n_symbols, units):
              super().__init__()
              self.name_it = keras.layers.Dense(n_symbols, "softmax")
              self.read = getattr(keras.layers, "SimpleRNN" if kind == "rnn" else kind.upper())(units)
          def call(self, x):
              return self.name_it(self.read(x))
      def build_recall_model(kind, n_symbols, units=16):
          model = Recall(kind, n_symbols, units)
          model.compile(keras.optimizers.Adam(0.01, clipnorm=1.0), "sparse_categorical_crossentropy", metrics=["acc"])
          return model
  default-learning-rate:
    says: too low
    slow: true
    code: |
      def build_recall_model(kind, n_symbols, units=16):
          cell = {"rnn": "SimpleRNNCell", "gru": "GRUCell", "lstm": "LSTMCell"}[kind]
          x = tf.keras.Input(shape=[None, n_symbols])
          h = keras.layers.RNN(getattr(keras.layers, cell)(units))(x)
          model = keras.Model(x, keras.layers.Activation("softmax")(keras.layers.Dense(n_symbols)(h)))
          model.compile(
              optimizer=keras.optimizers.Adam(clipnorm=1),
              loss=keras.losses.SparseCategoricalCrossentropy(),
              metrics=[keras.metrics.SparseCategoricalAccuracy()],
          )
          return model
  clips-by-value:
    says: clipnorm
    slow: true
    code: |
      def build_recall_model(kind, n_symbols, units=16):
          cell = {"rnn": "SimpleRNNCell", "gru": "GRUCell", "lstm": "LSTMCell"}[kind]
          x = tf.keras.Input(shape=[None, n_symbols])
          h = keras.layers.RNN(getattr(keras.layers, cell)(units))(x)
          model = keras.Model(x, keras.layers.Activation("softmax")(keras.layers.Dense(n_symbols)(h)))
          model.compile(
              optimizer=keras.optimizers.Adam(1e-2, clipvalue=1),
              loss=keras.losses.SparseCategoricalCrossentropy(),
              metrics=[keras.metrics.SparseCategoricalAccuracy()],
          )
          return model
  other-default-size:
    says: too many units
    slow: true
    code: |
      def build_recall_model(kind, n_symbols, units=32):
          cell = {"rnn": "SimpleRNNCell", "gru": "GRUCell", "lstm": "LSTMCell"}[kind]
          x = tf.keras.Input(shape=[None, n_symbols])
          h = keras.layers.RNN(getattr(keras.layers, cell)(units))(x)
          model = keras.Model(x, keras.layers.Activation("softmax")(keras.layers.Dense(n_symbols)(h)))
          model.compile(
              optimizer=keras.optimizers.Adam(1e-2, clipnorm=1),
              loss=keras.losses.SparseCategoricalCrossentropy(),
              metrics=[keras.metrics.SparseCategoricalAccuracy()],
          )
          return model

quiz_memory:
  capitals:
    code: |
      def quiz_memory():
          return dict(q4="B", q5="D")
  clipping-the-wrong-way:
    says: What does the rule do
    code: |
      def quiz_memory():
          return dict(q4="a", q5="d")
