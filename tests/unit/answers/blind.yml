# Model-written and model-labelled, from the handouts alone. docs/accuracy.md has the method.

sigmoid:
  a-exp-over-one-plus-exp:
    cause: Uses e^x / (1 + e^x), which is inf / inf = nan for large positive inputs.
    says: overflows to inf, and inf
    code: |
      def sigmoid(x):
          ex = np.exp(x)
          return ex / (ex + 1)
  a-piecewise-empty-like:
    cause: The output buffer inherits the input's dtype, so integer inputs give truncated integer results.
    says: For integer input, your result is cut to
    code: |
      def sigmoid(x: np.ndarray) -> np.ndarray:
          x = np.asarray(x)
          result = np.empty_like(x)
          nonneg = x >= 0
          result[nonneg] = 1.0 / (1.0 + np.exp(-x[nonneg].astype(float)))
          e = np.exp(x[~nonneg].astype(float))
          result[~nonneg] = e / (1.0 + e)
          return result
  a-via-logaddexp:
    code: |
      def sigmoid(x):
          softplus = np.logaddexp(0.0, np.negative(x, dtype=np.float64))
          return np.exp(-softplus)
  b-exp-over-one-plus-exp:
    cause: Uses e^x / (1 + e^x), which is inf / inf = nan for large positive inputs.
    says: overflows to inf, and inf
    code: |
      def sigmoid(x):
          ex = np.exp(x)
          return ex / (ex + 1)
  b-output-buffer-keeps-int-dtype:
    cause: The output buffer copies the input's dtype, so integer inputs give truncated integer results.
    says: For integer input, your result is cut to
    code: |
      def sigmoid(x: np.ndarray) -> np.ndarray:
          # stable version, two cases
          out = np.zeros_like(x)
          pos = x >= 0
          out[pos] = 1 / (1 + np.exp(-x[pos].astype(float)))
          z = np.exp(x[~pos].astype(float))
          out[~pos] = z / (1 + z)
          return out
  b-math-exp-on-array:
    cause: Uses math.exp, which cannot take an array.
    says: That function takes one number
    code: |
      import math

      def sigmoid(x):
          s = 1/(1+math.exp(-x))
          return s
  b-via-logaddexp:
    code: |
      def sigmoid(x):
          softplus = np.logaddexp(0.0, np.negative(x, dtype=np.float64))
          return np.exp(-softplus)

hand_trace:
  a-calculator-sign-slip:
    cause: Takes (-0.1)(-0.3) as -0.03 in the second row of the candidate, and carries that into c_next and a_next.
    says: second entry of c_tilde
    code: |
      def hand_trace():
          return {
              "ft": [0.789, 0.696],
              "it": [0.606, 0.527],
              "c_tilde": [0.327, 0.515],
              "ot": [0.527, 0.505],
              "c_next": [0.830, 1.107],
              "a_next": [0.359, 0.406],
          }
  a-hidden-from-candidate:
    cause: Works out a_next as o times tanh of the candidate rather than of the new cell state.
    says: You show the candidate, not the new cell
    code: |
      def hand_trace():
          ans = {}
          ans['ft'] = [.789, .696]
          ans['it'] = [.606, .527]
          ans['c_tilde'] = [.327, .558]
          ans['c_next'] = [.83, 1.13]
          ans['ot'] = [.527, .505]
          ans['a_next'] = [.167, .256]
          return ans
  b-hidden-state-without-tanh:
    cause: a_next is the output gate times c_next, without the tanh.
    says: The cell state has not been through tanh
    code: |
      def hand_trace():
          ans = {}
          ans["ft"] = [0.789, 0.696]
          ans["it"] = [0.606, 0.527]
          ans["c_tilde"] = [0.327, 0.558]
          ans["ot"] = [0.527, 0.505]
          ans["c_next"] = [0.829, 1.129]
          ans["a_next"] = [0.437, 0.570]
          return ans
  b-second-forget-bias-dropped:
    cause: The bias of 1 was not added for the second forget gate, and the slip carries into both states.
    says: Its bias is left out
    code: |
      def hand_trace() -> dict[str, list[float]]:
          return {'ft': [0.789, 0.458], 'it': [0.606, 0.527], 'c_tilde': [0.327, 0.558],
                  'ot': [0.527, 0.505], 'c_next': [0.830, 0.844], 'a_next': [0.359, 0.347]}

lstm_cell_forward:
  a-input-stacked-first:
    cause: Stacks x above a instead of a above x.
    says: Your result is what we get when x_t
    code: |
      def lstm_cell_forward(x_t, a_prev, c_prev, parameters):
          p = parameters
          xa = np.vstack([x_t, a_prev])
          ft = sigmoid(p["Wf"] @ xa + p["bf"])
          it = sigmoid(p["Wi"] @ xa + p["bi"])
          ot = sigmoid(p["Wo"] @ xa + p["bo"])
          c_tilde = np.tanh(p["Wc"] @ xa + p["bc"])
          c_next = ft * c_prev + it * c_tilde
          a_next = ot * np.tanh(c_next)
          return a_next, c_next, (a_next, c_next, a_prev, c_prev, ft, it, c_tilde, ot, x_t, parameters)
  a-output-gate-pasted-bias:
    cause: The output gate's line was pasted from the input gate's and still adds bi instead of bo.
    says: is the first value to go wrong
    code: |
      def lstm_cell_forward(x_t, a_prev, c_prev, parameters):
          Wf = parameters["Wf"]; bf = parameters["bf"]
          Wi = parameters["Wi"]; bi = parameters["bi"]
          Wc = parameters["Wc"]; bc = parameters["bc"]
          Wo = parameters["Wo"]; bo = parameters["bo"]

          concat = np.concatenate((a_prev, x_t), axis=0)

          ft = sigmoid(np.dot(Wf, concat) + bf)
          it = sigmoid(np.dot(Wi, concat) + bi)
          cct = np.tanh(np.dot(Wc, concat) + bc)
          c_next = ft * c_prev + it * cct
          ot = sigmoid(np.dot(Wo, concat) + bi)
          a_next = ot * np.tanh(c_next)

          cache = (a_next, c_next, a_prev, c_prev, ft, it, cct, ot, x_t, parameters)
          return a_next, c_next, cache
  a-shows-old-memory:
    cause: The hidden state is computed from tanh(c_prev) rather than tanh(c_next).
    says: Your hidden state is made from the old
    code: |
      def lstm_cell_forward(x_t, a_prev, c_prev, parameters):
          v = np.r_[a_prev, x_t]

          def score(g):
              return parameters["W" + g].dot(v) + parameters["b" + g]

          f, i, o = sigmoid(score("f")), sigmoid(score("i")), sigmoid(score("o"))
          g = np.tanh(score("c"))
          c, a = f * c_prev + i * g, o * np.tanh(c_prev)
          return a, c, (a, c, a_prev, c_prev, f, i, g, o, x_t, parameters)
  a-cache-gates-grouped:
    cause: The cache holds ot before c_tilde.
    says: only the cache is not
    code: |
      def lstm_cell_forward(x_t, a_prev, c_prev, parameters):
          stacked = np.concatenate([a_prev, x_t])
          gates = [sigmoid(parameters[f"W{k}"] @ stacked + parameters[f"b{k}"]) for k in "fio"]
          forget, write, show = gates
          candidate = np.tanh(parameters["Wc"] @ stacked + parameters["bc"])
          memory = forget * c_prev + write * candidate
          hidden = show * np.tanh(memory)
          cache = (hidden, memory, a_prev, c_prev, *gates, candidate, x_t, parameters)
          return hidden, memory, cache
  a-memory-updated-in-place:
    cause: c_next is an alias of c_prev and is updated in place, changing the caller's array.
    says: The caller still needs it as it was
    code: |
      def lstm_cell_forward(x_t, a_prev, c_prev, parameters):
          V = np.vstack((a_prev, x_t))
          F = sigmoid(np.matmul(parameters['Wf'], V) + parameters['bf'])
          I = sigmoid(np.matmul(parameters['Wi'], V) + parameters['bi'])
          G = np.tanh(np.matmul(parameters['Wc'], V) + parameters['bc'])
          O = sigmoid(np.matmul(parameters['Wo'], V) + parameters['bo'])
          # forget, then write
          c_next = c_prev
          c_next *= F
          c_next += I * G
          a_next = O * np.tanh(c_next)
          cache = (a_next, c_next, a_prev, c_prev, F, I, G, O, x_t, parameters)
          return a_next, c_next, cache
  a-bias-outside-tanh:
    cause: A misplaced bracket adds the candidate's bias after the tanh.
    says: is the first value to go wrong
    code: |
      def lstm_cell_forward(x_t, a_prev, c_prev, parameters):
          v=np.concatenate((a_prev,x_t),0)
          ft=sigmoid(np.dot(parameters['Wf'],v)+parameters['bf'])
          it=sigmoid(np.dot(parameters['Wi'],v)+parameters['bi'])
          c_tilde=np.tanh(np.dot(parameters['Wc'],v))+parameters['bc']
          c_next=(ft*c_prev)+(it*c_tilde)
          ot=sigmoid(np.dot(parameters['Wo'],v)+parameters['bo'])
          a_next=ot*np.tanh(c_next)
          cache=(a_next,c_next,a_prev,c_prev,ft,it,c_tilde,ot,x_t,parameters)
          return a_next,c_next,cache
  a-concatenate-without-tuple:
    cause: Passes the two arrays to np.concatenate as separate arguments, which raises TypeError.
    says: The arrays to join are one argument, a
    code: |
      def lstm_cell_forward(x_t, a_prev, c_prev, parameters):
          # step 1: stack
          v = np.concatenate(a_prev, x_t)
          # step 2: gates
          ft = sigmoid(parameters["Wf"] @ v + parameters["bf"])
          it = sigmoid(parameters["Wi"] @ v + parameters["bi"])
          ot = sigmoid(parameters["Wo"] @ v + parameters["bo"])
          c_tilde = np.tanh(parameters["Wc"] @ v + parameters["bc"])
          # step 3: states
          c_next = ft * c_prev + it * c_tilde
          a_next = ot * np.tanh(c_next)
          cache = (a_next, c_next, a_prev, c_prev, ft, it, c_tilde, ot, x_t, parameters)
          return (a_next, c_next, cache)
  a-one-einsum-for-all-gates:
    code: |
      def lstm_cell_forward(x_t, a_prev, c_prev, parameters):
          n = len(a_prev)
          W = np.stack([parameters["W" + g] for g in "fioc"])
          b = np.stack([parameters["b" + g] for g in "fioc"])
          z = np.einsum("gij,jb->gib", W[..., :n], a_prev) + np.einsum("gij,jb->gib", W[..., n:], x_t) + b
          f, i, o = sigmoid(z[:3])
          g = np.tanh(z[3])
          a = o * np.tanh(c := f * c_prev + i * g)
          return a, c, (a, c, a_prev, c_prev, f, i, g, o, x_t, parameters)
  b-input-stacked-above-state:
    cause: Stacks x_t above a_prev instead of a_prev above x_t.
    says: Your result is what we get when x_t
    code: |
      def lstm_cell_forward(x_t, a_prev, c_prev, parameters):
          p = parameters
          combined = np.concatenate((x_t, a_prev), axis=0)
          forget_gate = sigmoid(p['Wf'] @ combined + p['bf'])
          in_gate = sigmoid(p['Wi'] @ combined + p['bi'])
          cell_gate = np.tanh(p['Wc'] @ combined + p['bc'])
          out_gate = sigmoid(p['Wo'] @ combined + p['bo'])
          cy = forget_gate * c_prev + in_gate * cell_gate
          hy = out_gate * np.tanh(cy)
          return hy, cy, (hy, cy, a_prev, c_prev, forget_gate, in_gate, cell_gate, out_gate, x_t, p)
  b-output-gate-uses-input-bias:
    cause: The output gate's line was pasted from the input gate's and still adds bi instead of bo.
    says: is the first value to go wrong
    code: |
      def lstm_cell_forward(x_t, a_prev, c_prev, parameters):
          # Retrieve parameters from "parameters"
          Wf = parameters["Wf"]; bf = parameters["bf"]
          Wi = parameters["Wi"]; bi = parameters["bi"]
          Wc = parameters["Wc"]; bc = parameters["bc"]
          Wo = parameters["Wo"]; bo = parameters["bo"]

          ### START CODE HERE ###
          concat = np.concatenate([a_prev, x_t])
          ft = sigmoid(np.dot(Wf, concat) + bf)
          it = sigmoid(np.dot(Wi, concat) + bi)
          cct = np.tanh(np.dot(Wc, concat) + bc)
          c_next = ft * c_prev + it * cct
          ot = sigmoid(np.dot(Wo, concat) + bi)
          a_next = ot * np.tanh(c_next)
          ### END CODE HERE ###

          cache = (a_next, c_next, a_prev, c_prev, ft, it, cct, ot, x_t, parameters)
          return a_next, c_next, cache
  b-cache-gates-grouped:
    cause: The cache holds ot before c_tilde, not in the docstring's order.
    says: only the cache is not
    code: |
      def lstm_cell_forward(x_t, a_prev, c_prev, parameters):
          v = np.vstack([a_prev, x_t])

          def affine(g):
              return parameters[f"W{g}"] @ v + parameters[f"b{g}"]

          f, i, o = (sigmoid(affine(g)) for g in "fio")
          g = np.tanh(affine("c"))
          c = f * c_prev + i * g
          a = o * np.tanh(c)
          return a, c, (a, c, a_prev, c_prev, f, i, o, g, x_t, parameters)
  b-memory-updated-in-place:
    cause: c_next is an alias of c_prev and is updated in place, so the argument changes.
    says: The caller still needs it as it was
    code: |
      def lstm_cell_forward(x_t, a_prev, c_prev, parameters):
          v = np.vstack((a_prev, x_t))
          ft = sigmoid(parameters["Wf"].dot(v) + parameters["bf"])
          it = sigmoid(parameters["Wi"].dot(v) + parameters["bi"])
          c_tilde = np.tanh(parameters["Wc"].dot(v) + parameters["bc"])
          ot = sigmoid(parameters["Wo"].dot(v) + parameters["bo"])

          c_next = c_prev
          c_next *= ft              # forget
          c_next += it * c_tilde    # write
          a_next = ot * np.tanh(c_next)

          cache = (a_next, c_next, a_prev, c_prev, ft, it, c_tilde, ot, x_t, parameters)
          return a_next, c_next, cache
  b-shows-candidate-not-memory:
    cause: The hidden state takes the tanh of c_tilde instead of c_next.
    says: Your hidden state is made from the candidate
    code: |
      def lstm_cell_forward(x_t,a_prev,c_prev,parameters):
          P=parameters
          v=np.r_[a_prev,x_t]
          ft=sigmoid(np.matmul(P['Wf'],v)+P['bf'])
          it=sigmoid(np.matmul(P['Wi'],v)+P['bi'])
          ct=np.tanh(np.matmul(P['Wc'],v)+P['bc'])
          cn=ft*c_prev+it*ct
          ot=sigmoid(np.matmul(P['Wo'],v)+P['bo'])
          an=ot*np.tanh(ct)
          return an,cn,(an,cn,a_prev,c_prev,ft,it,ct,ot,x_t,P)
  b-one-fused-product:
    code: |
      def lstm_cell_forward(x_t, a_prev, c_prev, parameters):
          n = len(a_prev)
          W = np.stack([parameters["W" + g] for g in "fioc"])
          b = np.stack([parameters["b" + g] for g in "fioc"])
          z = np.einsum("gij,jb->gib", W[..., :n], a_prev) + np.einsum("gij,jb->gib", W[..., n:], x_t) + b
          f, i, o = sigmoid(z[:3])
          cand = np.tanh(z[3])
          c = i * cand + f * c_prev
          a = np.tanh(c) * o
          return a, c, (a, c, a_prev, c_prev, f, i, cand, o, x_t, parameters)

init_lstm_parameters:
  a-same-draw-four-times:
    cause: Draws one matrix and copies it to all four gates, so the weights are not independent.
    says: Gates that start alike learn alike
    code: |
      def init_lstm_parameters(n, m, rng, scale=None):
          std = np.sqrt(2 / (n + m)) if scale is None else scale
          W = rng.normal(0, std, (n, n + m))
          params = {}
          for gate in ["f", "i", "c", "o"]:
              params["W" + gate] = W.copy()
              params["b" + gate] = np.zeros((n, 1))
          params["bf"] = np.ones((n, 1))
          return params
  a-default-scale-brackets:
    cause: The default scale is sqrt(2 / n + m) because the brackets round n + m are missing.
    says: m are missing, so only n divides
    code: |
      import math

      def init_lstm_parameters(n, m, rng, scale=None):
          if scale == None:
              scale = math.sqrt(2 / n + m)
          Wf, Wi, Wc, Wo = (scale * rng.standard_normal((n, n + m)) for _ in range(4))
          return dict(Wf=Wf, Wi=Wi, Wc=Wc, Wo=Wo, bf=np.ones((n, 1)),
                      bi=np.zeros((n, 1)), bc=np.zeros((n, 1)), bo=np.zeros((n, 1)))
  a-global-randn:
    cause: Draws from np.random instead of the rng argument, so the seed does not repeat a result.
    says: or a generator of your own
    code: |
      def init_lstm_parameters(n, m, rng, scale=None):
          if scale is None:
              scale = (2 / (n + m)) ** 0.5
          return {
              'Wf': np.random.randn(n, n + m) * scale,
              'bf': np.ones((n, 1)),
              'Wi': np.random.randn(n, n + m) * scale,
              'bi': np.zeros((n, 1)),
              'Wc': np.random.randn(n, n + m) * scale,
              'bc': np.zeros((n, 1)),
              'Wo': np.random.randn(n, n + m) * scale,
              'bo': np.zeros((n, 1)),
          }
  b-global-randn:
    cause: Draws from the global np.random instead of rng, so the seed does not repeat the result.
    says: or a generator of your own
    code: |
      def init_lstm_parameters(n, m, rng, scale=None):
          if scale == None:
              scale = np.sqrt(2/(n+m))
          Wf = np.random.randn(n, n+m) * scale
          Wi = np.random.randn(n, n+m) * scale
          Wc = np.random.randn(n, n+m) * scale
          Wo = np.random.randn(n, n+m) * scale
          return {"Wf": Wf, "Wi": Wi, "Wc": Wc, "Wo": Wo,
                  "bf": np.ones((n,1)), "bi": np.zeros((n,1)), "bc": np.zeros((n,1)), "bo": np.zeros((n,1))}
  b-default-scale-missing-brackets:
    cause: The default scale is sqrt(2 / n + m) because the brackets round n + m are missing.
    says: m are missing, so only n divides
    code: |
      def init_lstm_parameters(n, m, rng, scale=None):
          std = (2 / n + m) ** 0.5 if scale is None else scale
          params = dict()
          for gate in ["f", "i", "c", "o"]:
              params["W" + gate] = rng.normal(0, std, size=(n, n + m))
              params["b" + gate] = np.zeros((n, 1))
          params["bf"] = np.ones((n, 1))
          return params
  b-biases-share-one-array:
    cause: All four biases are one shared array, so adding 1 to bf makes every bias 1.
    says: Only the forget gate's bias starts away from
    code: |
      def init_lstm_parameters(n, m, rng, scale=None):
          if scale is None:
              scale = np.sqrt(2.0 / (n + m))
          weights = {k: scale * rng.standard_normal((n, n + m)) for k in ("Wf", "Wi", "Wc", "Wo")}
          biases = dict.fromkeys(("bf", "bi", "bc", "bo"), np.zeros((n, 1)))
          biases["bf"] += 1
          return {**weights, **biases}

initial_states:
  a-zeros-without-tuple:
    cause: Calls np.zeros(n, batch), so batch is taken as the dtype and TypeError is raised.
    says: A shape is one argument, a tuple in
    code: |
      def initial_states(n, batch=1):
          a0 = np.zeros(n, batch)
          c0 = a0.copy()
          return a0, c0
  b-batch-first:
    cause: Returns shape (batch, n) instead of (n, batch).
    says: Your states have a row for each example
    code: |
      def initial_states(n, batch=1):
          h0 = np.zeros((batch, n))
          c0 = np.zeros((batch, n))
          return (h0, c0)
  b-shape-not-a-tuple:
    cause: Passes n and batch to np.zeros as two arguments, so batch is read as a dtype.
    says: A shape is one argument, a tuple in
    code: |
      def initial_states(n: int, batch: int = 1):
          return np.zeros(n, batch), np.zeros(n, batch)

lstm_forward:
  a-hidden-state-not-carried:
    cause: Never updates a_prev, so every step starts from a0.
    says: Every step starts again from a0
    code: |
      def lstm_forward(x, a0, parameters):
          n, T = a0.shape[0], x.shape[1]
          a_all = np.zeros((n, T))
          caches = []
          a_prev = a0
          c_prev = np.zeros((n, 1))
          for t in range(T):
              a_next, c_next, cache = lstm_cell_forward(x[:, t:t+1], a_prev, c_prev, parameters)
              a_all[:, t] = a_next[:, 0]
              caches.append(cache)
              c_prev = c_next
          return a_all, caches
  a-a0-overwritten:
    cause: Takes both starting states from initial_states, discarding the given a0.
    says: Your hidden state starts at zero
    code: |
      def lstm_forward(x, a0, parameters):
          a, c = initial_states(len(a0))
          outs, caches = [], []
          for col in x.T:
              a, c, cache = lstm_cell_forward(col[:, None], a, c, parameters)
              outs += [a]
              caches += [cache]
          return np.hstack(outs), caches
  a-reshape-for-transpose:
    cause: Reshapes the (T, n, 1) stack of states to (n, T) instead of transposing, which scrambles it.
    says: It has the right values in the wrong
    code: |
      def lstm_forward(x, a0, parameters):
          m, T = x.shape
          hiddenStates = []
          cacheList = []
          hidden, cell = a0, np.zeros(a0.shape)
          for t in range(T):
              xt = x[:, t].reshape(m, 1)
              hidden, cell, stepCache = lstm_cell_forward(xt, hidden, cell, parameters)
              hiddenStates.append(hidden)
              cacheList.append(stepCache)
          return np.array(hiddenStates).reshape(-1, T), cacheList
  a-loops-over-len-x:
    cause: Takes the number of steps from len(x), which is m rather than T.
    says: Your loop runs once for each row of
    code: |
      def lstm_forward(x, a0, parameters):
          state = (a0, initial_states(a0.shape[0])[1])
          caches = []
          for t in range(len(x)):
              *state, cache = lstm_cell_forward(x[:, [t]], *state, parameters)
              caches.append(cache)
          a_all = np.concatenate([cache[0] for cache in caches], axis=1)
          return a_all, caches
  a-append-outside-loop:
    cause: caches.append is indented outside the loop, so only the last cache is returned.
    says: Only the last step's cache is kept
    code: |
      def lstm_forward(x, a0, parameters):
          n = a0.shape[0]
          T = x.shape[1]
          a = a0.copy()
          _, c = initial_states(n, 1)
          a_all = np.empty((n, T))
          caches = list()
          for t in range(0, T):
              a, c, cache = lstm_cell_forward(np.expand_dims(x[:, t], 1), a, c, parameters)
              a_all[:, t] = a.flatten()
          caches.append(cache)
          return a_all, caches
  a-column-into-flat-slot:
    cause: Assigns the (n, 1) state to the (n,) slot a_all[:, t], which raises a broadcasting ValueError.
    says: A value is stored in a slice of
    code: |
      def lstm_forward(x: np.ndarray, a0: np.ndarray, parameters: dict):
          steps = x.shape[-1]
          a_all, caches = np.zeros((a0.size, steps)), []
          a_t, c_t = a0, np.zeros((a0.size, 1))
          for t in range(steps):
              a_t, c_t, cache_t = lstm_cell_forward(x[:, t, np.newaxis], a_t, c_t, parameters)
              a_all[:, t] = a_t
              caches.append(cache_t)
          return a_all, caches
  a-accumulate-caches:
    code: |
      from itertools import accumulate

      def lstm_forward(x, a0, parameters):
          def advance(last, column):
              return lstm_cell_forward(x_t=column, a_prev=last[0], c_prev=last[1], parameters=parameters)[2]

          _, *caches = accumulate(np.hsplit(x, x.shape[1]), advance, initial=(a0, np.zeros(a0.shape)))
          return np.column_stack([c[0] for c in caches]), caches
  b-cell-state-never-carried:
    cause: The new cell state is never handed to the next step, so every step starts from c = 0.
    says: The cell state is zero at every step
    code: |
      def lstm_forward(x, a0, parameters):
          m, T = x.shape
          n = a0.shape[0]
          a_all = np.zeros((n, T))
          caches = []
          a_prev = a0
          c_prev = np.zeros((n, 1))
          for t in range(T):
              a_next, c_next, cache = lstm_cell_forward(x[:, t].reshape(m, 1), a_prev, c_prev, parameters)
              a_all[:, t] = a_next[:, 0]
              caches.append(cache)
              a_prev = a_next
          return a_all, caches
  b-a0-ignored:
    cause: Takes both starting states from initial_states, so a0's values are ignored.
    says: Your hidden state starts at zero
    code: |
      def lstm_forward(x, a0, parameters):
          h, c = initial_states(len(a0))
          outs, caches = [], []
          for col in x.T:
              h, c, cache = lstm_cell_forward(col[:, None], h, c, parameters)
              outs += [h]
              caches += [cache]
          return np.hstack(outs), caches
  b-coursera-caches-pair:
    cause: Returns (caches, x) as the second value instead of the list of caches.
    says: wrapped in something more
    code: |
      def lstm_forward(x, a0, parameters):
          caches = []
          n_x, T_x = x.shape
          n_a = parameters["Wf"].shape[0]
          a = np.zeros((n_a, T_x))
          a_next = a0
          c_next = np.zeros((n_a, 1))
          # loop over all time-steps
          for t in range(T_x):
              a_next, c_next, cache = lstm_cell_forward(x[:, t:t+1], a_next, c_next, parameters)
              a[:, t:t+1] = a_next
              caches.append(cache)
          # store values needed for backward propagation
          caches = (caches, x)
          return a, caches
  b-reshape-in-place-of-transpose:
    cause: Reshapes the (T, n, 1) stack of states to (n, T) instead of transposing it, which scrambles the entries.
    says: It has the right values in the wrong
    code: |
      def lstm_forward(x, a0, parameters):
          T = x.shape[1]
          a = a0.copy()
          c = np.zeros(a0.shape)
          hiddenStates = []
          cacheList = []
          t = 0
          while t < T:
              result = lstm_cell_forward(x[:, [t]], a, c, parameters)
              a = result[0]
              c = result[1]
              hiddenStates.append(a)
              cacheList.append(result[2])
              t = t + 1
          return np.array(hiddenStates).reshape(len(a0), T), cacheList
  b-accumulate-over-caches:
    code: |
      from itertools import accumulate

      def lstm_forward(x, a0, parameters):
          def advance(last, column):
              return lstm_cell_forward(column, last[0], last[1], parameters)[2]

          _, *caches = accumulate(np.hsplit(x, x.shape[1]), advance, initial=(a0, np.zeros(a0.shape)))
          return np.column_stack([cache[0] for cache in caches]), caches

gru_cell_forward:
  a-other-books-blend:
    cause: Uses z as the share of the candidate instead of the share of the old state kept.
    says: Your result is what we get when z
    code: |
      def gru_cell_forward(x_t, h_prev, parameters):
          hx = np.vstack((h_prev, x_t))
          gamma_u = sigmoid(parameters["Wz"] @ hx + parameters["bz"])
          gamma_r = sigmoid(parameters["Wr"] @ hx + parameters["br"])
          cand = np.tanh(parameters["Wh"] @ np.vstack((gamma_r * h_prev, x_t)) + parameters["bh"])
          return (1 - gamma_u) * h_prev + gamma_u * cand
  a-reset-after-product:
    cause: Applies the reset gate after the product with the recurrent part of Wh.
    says: You apply r after multiplying the state by
    code: |
      def gru_cell_forward(x_t, h_prev, parameters):
          n = h_prev.shape[0]
          Uz, Vz = np.hsplit(parameters["Wz"], [n])
          Ur, Vr = np.hsplit(parameters["Wr"], [n])
          Uh, Vh = np.hsplit(parameters["Wh"], [n])
          z = sigmoid(Uz @ h_prev + Vz @ x_t + parameters["bz"])
          r = sigmoid(Ur @ h_prev + Vr @ x_t + parameters["br"])
          h_tilde = np.tanh(r * (Uh @ h_prev) + Vh @ x_t + parameters["bh"])
          return z * h_prev + (1 - z) * h_tilde
  a-blends-reset-state:
    cause: Rebinds h_prev to r * h_prev, so the final blend keeps the reset state instead of the old state.
    says: Your final blend uses the reset state
    code: |
      def gru_cell_forward(x_t, h_prev, parameters):
          def dense(name, h):
              return np.dot(parameters['W' + name], np.concatenate([h, x_t])) + parameters['b' + name]

          z = sigmoid(dense('z', h_prev))
          r = sigmoid(dense('r', h_prev))
          h_prev = r * h_prev
          h_tilde = np.tanh(dense('h', h_prev))
          h_next = z * h_prev + (1 - z) * h_tilde
          return h_next
  a-candidate-reads-v:
    cause: Builds the reset stack but multiplies Wh by the plain stack, so the reset gate has no effect.
    says: The reset gate is never applied
    code: |
      def gru_cell_forward(x_t, h_prev, parameters):
          Wz, Wr, Wh, bz, br, bh = (parameters[k] for k in "Wz Wr Wh bz br bh".split())
          v = np.concatenate((h_prev, x_t), axis=0)
          z = sigmoid(Wz.dot(v) + bz)
          r = sigmoid(Wr.dot(v) + br)
          v2 = np.concatenate((r * h_prev, x_t), axis=0)
          hh = np.tanh(Wh.dot(v) + bh)
          return z * h_prev + (1.0 - z) * hh
  a-implied-multiplication:
    cause: Leaves out the * after (1 - z), so an array is called and TypeError is raised.
    says: Brackets follow something that is not a function
    code: |
      def gru_cell_forward(x_t, h_prev, parameters):
          P = parameters
          z = sigmoid(P['Wz'] @ np.r_[h_prev, x_t] + P['bz'])
          r = sigmoid(P['Wr'] @ np.r_[h_prev, x_t] + P['br'])
          return z*h_prev + (1-z)(np.tanh(P['Wh'] @ np.r_[r*h_prev, x_t] + P['bh']))
  a-example-by-example:
    code: |
      def gru_cell_forward(x_t, h_prev, parameters):
          def affine(gate, h, x):
              return parameters[f"W{gate}"] @ np.append(h, x) + parameters[f"b{gate}"].ravel()

          columns = []
          for h, x in zip(h_prev.T, x_t.T):
              draft = np.tanh(affine("h", sigmoid(affine("r", h, x)) * h, x))
              columns.append(draft + sigmoid(affine("z", h, x)) * (h - draft))
          return np.array(columns).T
  b-z-is-share-written:
    cause: Blends with z on the candidate and 1 - z on the old state.
    says: Your result is what we get when z
    code: |
      def gru_cell_forward(x_t, h_prev, parameters):
          concat = np.concatenate((h_prev, x_t), axis=0)
          gamma_u = sigmoid(np.dot(parameters["Wz"], concat) + parameters["bz"])
          gamma_r = sigmoid(np.dot(parameters["Wr"], concat) + parameters["br"])
          concat_r = np.concatenate((gamma_r * h_prev, x_t), axis=0)
          h_tilde = np.tanh(np.dot(parameters["Wh"], concat_r) + parameters["bh"])
          return gamma_u * h_tilde + (1 - gamma_u) * h_prev
  b-reset-after-product:
    cause: Applies the reset gate after the product with Wh, as PyTorch does.
    says: You apply r after multiplying the state by
    code: |
      def gru_cell_forward(x_t, h_prev, parameters):
          H = h_prev.shape[0]
          hx = np.vstack([h_prev, x_t])
          r = sigmoid(parameters['Wr'] @ hx + parameters['br'])
          z = sigmoid(parameters['Wz'] @ hx + parameters['bz'])
          w_hh, w_ih = parameters['Wh'][:, :H], parameters['Wh'][:, H:]
          n = np.tanh(w_ih @ x_t + r * (w_hh @ h_prev) + parameters['bh'])
          return (1 - z) * n + z * h_prev
  b-blend-uses-reset-state:
    cause: Rebinds h to r * h for the candidate, so the final blend keeps the reset state instead of the old state.
    says: Your final blend uses the reset state
    code: |
      def gru_cell_forward(x_t, h_prev, parameters):
          W = lambda k: parameters["W" + k]
          b = lambda k: parameters["b" + k]
          h = h_prev
          z = sigmoid(W("z") @ np.vstack((h, x_t)) + b("z"))
          r = sigmoid(W("r") @ np.vstack((h, x_t)) + b("r"))
          h = r * h
          cand = np.tanh(W("h") @ np.vstack((h, x_t)) + b("h"))
          h = z * h + (1 - z) * cand
          return h
  b-candidate-bias-outside-tanh:
    cause: A misplaced bracket adds bh after the tanh.
    says: added after the activation
    code: |
      def gru_cell_forward(x_t, h_prev, parameters):
          Wz, Wr, Wh = parameters["Wz"], parameters["Wr"], parameters["Wh"]
          bz, br, bh = parameters["bz"], parameters["br"], parameters["bh"]
          zt = sigmoid(np.dot(Wz, np.vstack((h_prev, x_t))) + bz)
          rt = sigmoid(np.dot(Wr, np.vstack((h_prev, x_t))) + br)
          ht = np.tanh(np.dot(Wh, np.vstack((np.multiply(rt, h_prev), x_t)))) + bh
          h_next = np.multiply(zt, h_prev) + np.multiply(1 - zt, ht)
          return h_next
  b-row-major-lerp:
    code: |
      def gru_cell_forward(x_t, h_prev, parameters):
          def linear(name, *rows):
              return np.hstack(rows) @ parameters["W" + name].T + parameters["b" + name].ravel()

          x, h = x_t.T, h_prev.T
          new = np.tanh(linear("h", sigmoid(linear("r", h, x)) * h, x))
          return (new + sigmoid(linear("z", h, x)) * (h - new)).T

lstm_param_count:
  a-caret-for-square:
    cause: Writes n ^ 2 (bitwise xor) for n squared.
    says: is bitwise exclusive or
    code: |
      def lstm_param_count(n, m):
          recurrent = n ^ 2
          inputs = n * m
          biases = n
          return 4 * (recurrent + inputs + biases)
  b-one-bias-vector:
    cause: Counts one bias vector instead of four.
    says: You count one bias vector
    code: |
      def lstm_param_count(n, m):
          return 4 * n * (n + m) + n
  b-caret-for-square:
    cause: Writes n^2, which is XOR in Python, for n squared.
    says: is bitwise exclusive or
    code: |
      def lstm_param_count(n: int, m: int) -> int:
          recurrent = n^2
          inp = n*m
          bias = n
          return 4*(recurrent + inp + bias)

gru_param_count:
  a-one-bias-vector:
    cause: Multiplies only the weights by three, so just one of the three bias vectors is counted.
    says: You count one bias vector
    code: |
      def gru_param_count(n: int, m: int) -> int:
          return 3 * n * (n + m) + n
  a-minus-one-gate:
    code: |
      def gru_param_count(n, m):
          whole = lstm_param_count(n=n, m=m)
          return whole - whole // 4
  b-float-result:
    code: |
      def gru_param_count(n, m):
          # 3 blocks instead of 4
          return 0.75 * lstm_param_count(n, m)

rnn_gradient_norms:
  a-states-first-to-last:
    cause: Walks through the states from first to last instead of last to first.
    says: You visit the states from first to last
    slow: true
    code: |
      def rnn_gradient_norms(W, a_all, da_last):
          grad = da_last.ravel()
          norms = [np.linalg.norm(grad)]
          for a in a_all.T:
              grad = W.T @ ((1 - a ** 2) * grad)
              norms.append(np.linalg.norm(grad))
          return np.array(norms)
  a-flat-state-broadcasts:
    cause: Multiplies the flat (n,) slope by the (n, 1) gradient, which broadcasts to (n, n).
    says: gradient it spreads into an
    slow: true
    code: |
      def rnn_gradient_norms(W, a_all, da_last):
          T = a_all.shape[1]
          out = np.zeros(T + 1)
          da = da_last.copy()
          out[0] = np.sqrt(np.sum(da**2))
          for k in range(1, T + 1):
              slope = 1 - a_all[:, T - k]**2
              da = np.dot(W.T, slope * da)
              out[k] = np.sqrt(np.sum(da**2))
          return out
  a-tanh-applied-again:
    cause: Takes the slope as 1 - tanh(a)^2 although the states are already after the tanh.
    says: You take the tanh of a_all, but those
    slow: true
    code: |
      def rnn_gradient_norms(W, a_all, da_last):
          dtanh = 1 - np.square(np.tanh(a_all))
          grads = [da_last]
          for t in reversed(range(a_all.shape[1])):
              grads.append(W.T @ (dtanh[:, [t]] * grads[-1]))
          return np.linalg.norm(np.hstack(grads), axis=0)
  a-explicit-jacobians:
    slow: true
    code: |
      def rnn_gradient_norms(W, a_all, da_last):
          products = [np.identity(len(W))]
          for state in np.fliplr(a_all).T:
              products.append(products[-1] @ np.diag((1 - state) * (1 + state)) @ W)
          return np.fromiter((np.linalg.norm(da_last.T @ J) for J in products), float)
  b-no-transpose:
    cause: Multiplies by W instead of its transpose.
    says: Your gradient is multiplied by W as it
    slow: true
    code: |
      def rnn_gradient_norms(W, a_all, da_last):
          grad = da_last
          norms = [np.linalg.norm(grad)]
          for t in reversed(range(a_all.shape[1])):
              grad = W @ ((1 - a_all[:, t:t+1] ** 2) * grad)
              norms.append(np.linalg.norm(grad))
          return np.array(norms)
  b-flat-state-broadcasts:
    cause: The flat state times the column gradient broadcasts to (n, n).
    says: gradient it spreads into an
    slow: true
    code: |
      def rnn_gradient_norms(W, a_all, da_last):
          n, T = a_all.shape
          out = np.zeros(T+1)
          da = da_last.copy()
          out[0] = np.sqrt(np.sum(da**2))
          for k in range(1, T+1):
              a = a_all[:, T-k]
              da = np.dot(W.T, (1 - a*a) * da)
              out[k] = np.sqrt(np.sum(da**2))
          return out
  b-tanh-applied-again:
    cause: Takes the tanh of states that are already past the tanh when computing the slope.
    says: You take the tanh of a_all, but those
    slow: true
    code: |
      def dtanh(u):
          return 1 - np.tanh(u) ** 2

      def rnn_gradient_norms(W, a_all, da_last):
          gs = [da_last.ravel()]
          for a in a_all.T[::-1]:
              gs.append(W.T @ (dtanh(a) * gs[-1]))
          return np.linalg.norm(gs, axis=1)
  b-explicit-jacobians:
    slow: true
    code: |
      def rnn_gradient_norms(W, a_all, da_last):
          products = [np.eye(len(W))]
          for state in np.fliplr(a_all).T:
              products.append(products[-1] @ np.diag(1 - state**2) @ W)
          return np.array([np.sqrt(np.square(da_last.T @ J).sum()) for J in products])

lstm_cell_backward:
  a-candidate-sigmoid-slope:
    cause: Uses the sigmoid's slope s(1 - s) for the tanh candidate.
    says: Your dz_c uses the slope of a sigmoid
    slow: true
    code: |
      def lstm_cell_backward(da_next, dc_next, cache):
          a_next, c_next, a_prev, c_prev, ft, it, c_tilde, ot, x_t, parameters = cache
          n = a_prev.shape[0]
          v = np.vstack([a_prev, x_t])
          dc = dc_next + da_next * ot * (1 - np.tanh(c_next) ** 2)
          dz = {
              "o": da_next * np.tanh(c_next) * ot * (1 - ot),
              "f": dc * c_prev * ft * (1 - ft),
              "i": dc * c_tilde * it * (1 - it),
              "c": dc * it * c_tilde * (1 - c_tilde),
          }
          grads = {"dc_prev": dc * ft}
          dv = 0
          for g in dz:
              grads["dW" + g] = dz[g] @ v.T
              grads["db" + g] = dz[g].sum(axis=1, keepdims=True)
              dv = dv + parameters["W" + g].T @ dz[g]
          grads["da_prev"], grads["dx_t"] = dv[:n], dv[n:]
          return grads
  a-bias-without-keepdims:
    cause: The bias gradients have shape (n,) instead of (n, 1).
    says: Your db has shape
    slow: true
    code: |
      def lstm_cell_backward(da_next, dc_next, cache):
          (a_next, c_next, a_prev, c_prev, ft, it, c_tilde, ot, x_t, parameters) = cache
          n, B = da_next.shape
          tc = np.tanh(c_next)
          dc = dc_next + da_next * ot * (1 - tc * tc)
          dzo = da_next * tc * ot * (1 - ot)
          dzf = dc * c_prev * ft * (1 - ft)
          dzi = dc * c_tilde * it * (1 - it)
          dzc = dc * it * (1 - c_tilde * c_tilde)
          vT = np.concatenate((a_prev, x_t), axis=0).T
          dv = (np.dot(parameters["Wf"].T, dzf) + np.dot(parameters["Wi"].T, dzi)
                + np.dot(parameters["Wc"].T, dzc) + np.dot(parameters["Wo"].T, dzo))
          return {"dx_t": dv[n:, :], "da_prev": dv[:n, :], "dc_prev": dc * ft,
                  "dWf": np.dot(dzf, vT), "dbf": np.sum(dzf, axis=1),
                  "dWi": np.dot(dzi, vT), "dbi": np.sum(dzi, axis=1),
                  "dWc": np.dot(dzc, vT), "dbc": np.sum(dzc, axis=1),
                  "dWo": np.dot(dzo, vT), "dbo": np.sum(dzo, axis=1)}
  a-dc-prev-from-dc-next:
    cause: dc_prev is dc_next * f, leaving out the gradient that reaches c through a_next.
    says: Your dc_prev starts from dc_next alone
    slow: true
    code: |
      def lstm_cell_backward(da_next, dc_next, cache):
          _, c, a0, c0, f, i, g, o, x, P = cache
          dsig = lambda s: s * (1 - s)
          dtanh = lambda s: 1 - s**2
          dc = dc_next + da_next * o * dtanh(np.tanh(c))
          dzs = [dc * c0 * dsig(f), dc * g * dsig(i), dc * i * dtanh(g), da_next * np.tanh(c) * dsig(o)]
          v = np.r_[a0, x]
          dv = sum(P[f"W{k}"].T @ d for k, d in zip("fico", dzs))
          out = dict(da_prev=dv[:len(a0)], dx_t=dv[len(a0):], dc_prev=dc_next * f)
          for k, d in zip("fico", dzs):
              out[f"dW{k}"] = d @ v.T
              out[f"db{k}"] = d.sum(1)[:, None]
          return out
  a-adds-into-dc-next:
    cause: Accumulates into dc_next with +=, changing the caller's array.
    says: The caller still needs it as it was
    slow: true
    code: |
      def lstm_cell_backward(da_next, dc_next, cache):
          a_next, c_next, a_prev, c_prev, ft, it, c_tilde, ot, x_t, params = cache
          squashed = np.tanh(c_next)
          dc_next += da_next * ot * (1 - squashed ** 2)

          d_forget = dc_next * c_prev * ft * (1 - ft)
          d_input = dc_next * c_tilde * it * (1 - it)
          d_cand = dc_next * it * (1 - c_tilde ** 2)
          d_output = da_next * squashed * ot * (1 - ot)

          v = np.vstack((a_prev, x_t))
          dv = np.zeros(v.shape)
          result = {}
          for letter, d in (("f", d_forget), ("i", d_input), ("c", d_cand), ("o", d_output)):
              result["dW" + letter] = d @ v.T
              result["db" + letter] = np.sum(d, axis=1, keepdims=True)
              dv += params["W" + letter].T @ d
          result["da_prev"], result["dx_t"] = np.split(dv, [a_prev.shape[0]])
          result["dc_prev"] = dc_next * ft
          return result
  a-dv-overwritten:
    cause: Assigns dv in the loop instead of adding to it, so only the output gate reaches da_prev and dx_t.
    says: Your dv holds only the output gate's term
    slow: true
    code: |
      def lstm_cell_backward(da_next, dc_next, cache):
          c_next, a_prev, c_prev, ft, it, ct, ot, xt, W = cache[1:]
          n = len(a_prev)
          v = np.concatenate([a_prev, xt])
          dc = da_next*ot*(1-np.tanh(c_next)**2) + dc_next
          names = ['f', 'i', 'c', 'o']
          dz = [dc*c_prev*ft*(1-ft), dc*ct*it*(1-it), dc*it*(1-ct**2), da_next*np.tanh(c_next)*ot*(1-ot)]
          G = {}
          dv = np.zeros_like(v)
          for j in range(4):
              G['dW'+names[j]] = dz[j].dot(v.T)
              G['db'+names[j]] = dz[j].sum(axis=1).reshape(n, 1)
              dv = W['W'+names[j]].T.dot(dz[j])
          G['dx_t'] = dv[n:]
          G['da_prev'] = dv[:n]
          G['dc_prev'] = dc*ft
          return G
  a-input-gate-wrong-partner:
    cause: dz_i was copied from dz_f and still multiplies by c_prev instead of c_tilde.
    says: dz_i, for the input gate, has the right
    slow: true
    code: |
      def lstm_cell_backward(da_next, dc_next, cache):
          a_next, c_next, a_prev, c_prev, ft, it, c_tilde, ot, x_t, parameters = cache
          n = a_next.shape[0]
          dc = dc_next + da_next * ot * (1 - np.tanh(c_next) ** 2)
          dz_o = da_next * np.tanh(c_next) * ot * (1 - ot)
          dz_f = dc * c_prev * ft * (1 - ft)
          dz_i = dc * c_prev * it * (1 - it)
          dz_c = dc * it * (1 - c_tilde ** 2)

          dZ = np.vstack([dz_f, dz_i, dz_c, dz_o])
          W = np.vstack([parameters[k] for k in ("Wf", "Wi", "Wc", "Wo")])
          dWf, dWi, dWc, dWo = np.split(dZ @ np.vstack([a_prev, x_t]).T, 4)
          dbf, dbi, dbc, dbo = np.split(dZ.sum(axis=1, keepdims=True), 4)
          dv = W.T @ dZ
          return dict(dx_t=dv[n:], da_prev=dv[:n], dc_prev=dc * ft,
                      dWf=dWf, dWi=dWi, dWc=dWc, dWo=dWo, dbf=dbf, dbi=dbi, dbc=dbc, dbo=dbo)
  a-coursera-key-dxt:
    cause: Returns the input's gradient under the key "dxt" instead of "dx_t".
    says: Compare your keys with the docstring's
    slow: true
    code: |
      def lstm_cell_backward(da_next, dc_next, cache):
          (a_next, c_next, a_prev, c_prev, ft, it, cct, ot, xt, parameters) = cache
          n_a, m = a_next.shape

          dc = dc_next + ot * (1 - np.square(np.tanh(c_next))) * da_next
          dot = da_next * np.tanh(c_next) * ot * (1 - ot)
          dcct = dc * it * (1 - np.square(cct))
          dit = dc * cct * it * (1 - it)
          dft = dc * c_prev * ft * (1 - ft)

          concat = np.concatenate((a_prev, xt), axis=0)
          dWf, dWi, dWc, dWo = [np.dot(d, concat.T) for d in (dft, dit, dcct, dot)]
          dbf, dbi, dbc, dbo = [np.sum(d, axis=1, keepdims=True) for d in (dft, dit, dcct, dot)]
          dconcat = parameters['Wf'].T @ dft + parameters['Wi'].T @ dit + parameters['Wc'].T @ dcct + parameters['Wo'].T @ dot

          gradients = {"dxt": dconcat[n_a:], "da_prev": dconcat[:n_a], "dc_prev": dc * ft,
                       "dWf": dWf, "dbf": dbf, "dWi": dWi, "dbi": dbi,
                       "dWc": dWc, "dbc": dbc, "dWo": dWo, "dbo": dbo}
          return gradients
  a-bias-as-extra-input:
    slow: true
    code: |
      from collections import OrderedDict

      def lstm_cell_backward(da_next, dc_next, cache):
          a, c, a_old, c_old, f, i, g, o, x, theta = cache
          n, B = a.shape
          dc = dc_next + da_next * (o - a * np.tanh(c))
          dz = np.array([dc * c_old * (f - f * f), dc * g * (i - i * i), dc * i * (1 - g * g), da_next * a * (1 - o)])
          blocks = dz @ np.vstack([a_old, x, np.ones((1, B))]).T
          dv = np.einsum("gnk,gnb->kb", np.array([theta["W" + s] for s in "fico"]), dz)
          out = OrderedDict(dx_t=dv[n:], da_prev=dv[:n], dc_prev=f * dc)
          for s, block in zip("fico", blocks):
              out["dW" + s], out["db" + s] = block[:, :-1], block[:, -1:]
          return out
  b-candidate-sigmoid-slope:
    cause: Uses the sigmoid's slope s(1 - s) for the tanh candidate.
    says: Your dz_c uses the slope of a sigmoid
    slow: true
    code: |
      def lstm_cell_backward(da_next, dc_next, cache):
          a_next, c_next, a_prev, c_prev, ft, it, c_tilde, ot, x_t, parameters = cache
          n = a_prev.shape[0]
          v = np.vstack([a_prev, x_t])
          dc = dc_next + da_next * ot * (1 - np.tanh(c_next) ** 2)
          dz = {
              "o": da_next * np.tanh(c_next) * ot * (1 - ot),
              "f": dc * c_prev * ft * (1 - ft),
              "i": dc * c_tilde * it * (1 - it),
              "c": dc * it * c_tilde * (1 - c_tilde),
          }
          dv = sum(parameters["W" + g].T @ d for g, d in dz.items())
          grads = {"dx_t": dv[n:], "da_prev": dv[:n], "dc_prev": dc * ft}
          for g, d in dz.items():
              grads["dW" + g] = d @ v.T
              grads["db" + g] = d.sum(axis=1, keepdims=True)
          return grads
  b-bias-gradients-flat:
    cause: The bias gradients are summed without keepdims and have shape (n,).
    says: Your db has shape
    slow: true
    code: |
      def lstm_cell_backward(da_next, dc_next, cache):
          (a_next, c_next, a_prev, c_prev, ft, it, cct, ot, xt, p) = cache
          n_a = a_next.shape[0]
          tc = np.tanh(c_next)
          dc = dc_next + da_next*ot*(1-tc**2)
          dot = da_next*tc*ot*(1-ot)
          dft = dc*c_prev*ft*(1-ft)
          dit = dc*cct*it*(1-it)
          dcct = dc*it*(1-cct**2)
          concat = np.concatenate((a_prev, xt), axis=0)
          dv = np.dot(p['Wf'].T, dft) + np.dot(p['Wi'].T, dit) + np.dot(p['Wc'].T, dcct) + np.dot(p['Wo'].T, dot)
          gradients = {"dx_t": dv[n_a:, :], "da_prev": dv[:n_a, :], "dc_prev": dc*ft,
                       "dWf": np.dot(dft, concat.T), "dbf": np.sum(dft, axis=1),
                       "dWi": np.dot(dit, concat.T), "dbi": np.sum(dit, axis=1),
                       "dWc": np.dot(dcct, concat.T), "dbc": np.sum(dcct, axis=1),
                       "dWo": np.dot(dot, concat.T), "dbo": np.sum(dot, axis=1)}
          return gradients
  b-dc-prev-from-dc-next:
    cause: dc_prev is dc_next times the forget gate, leaving out the part that came through a_next.
    says: Your dc_prev starts from dc_next alone
    slow: true
    code: |
      def lstm_cell_backward(da_next, dc_next, cache):
          _, c, h0, c0, f, i, g, o, x, w = cache
          th = np.tanh(c)
          dc = dc_next + da_next * o * (1 - th * th)
          deltas = [dc * c0 * f * (1 - f), dc * g * i * (1 - i), dc * i * (1 - g * g), da_next * th * o * (1 - o)]
          hx = np.concatenate([h0, x])
          res, dhx = {}, 0
          for name, delta in zip("fico", deltas):
              res[f"dW{name}"] = delta @ hx.T
              res[f"db{name}"] = delta.sum(1)[:, None]
              dhx = dhx + w[f"W{name}"].T @ delta
          res["da_prev"], res["dx_t"] = np.split(dhx, [len(h0)])
          res["dc_prev"] = dc_next * f
          return res
  b-dc-next-added-in-place:
    cause: Adds into dc_next with +=, changing the argument.
    says: The caller still needs it as it was
    slow: true
    code: |
      def lstm_cell_backward(da_next, dc_next, cache):
          a_next, c_next, a_prev, c_prev, ft, it, c_tilde, ot, x_t, parameters = cache
          n = len(a_prev)

          # rule 1
          dc_next += da_next * ot * (1 - np.tanh(c_next)**2)

          # rule 2
          dzo = da_next * np.tanh(c_next) * ot * (1 - ot)
          dzf = dc_next * c_prev * ft * (1 - ft)
          dzi = dc_next * c_tilde * it * (1 - it)
          dzc = dc_next * it * (1 - c_tilde**2)

          # rule 3
          v = np.vstack((a_prev, x_t))
          dv = np.zeros(v.shape)
          out = {}
          for k, dz in (("f", dzf), ("i", dzi), ("c", dzc), ("o", dzo)):
              out["dW" + k] = dz @ v.T
              out["db" + k] = np.sum(dz, axis=1, keepdims=True)
              dv += parameters["W" + k].T @ dz
          out.update(dx_t=dv[n:], da_prev=dv[:n], dc_prev=dc_next * ft)
          return out
  b-input-gate-copies-forget-line:
    cause: dz_i uses c_prev as the other factor instead of c_tilde.
    says: dz_i, for the input gate, has the right
    slow: true
    code: |
      def lstm_cell_backward(da_next, dc_next, cache):
          c_next = cache[1]
          a_prev = cache[2]
          c_prev = cache[3]
          f = cache[4]
          i = cache[5]
          ct = cache[6]
          o = cache[7]
          x = cache[8]
          par = cache[9]
          dc = dc_next + da_next * o * (1 - np.square(np.tanh(c_next)))
          dz_o = da_next * np.tanh(c_next) * o * (1 - o)
          dz_f = dc * c_prev * f * (1 - f)
          dz_i = dc * c_prev * i * (1 - i)
          dz_c = dc * i * (1 - np.square(ct))
          vT = np.vstack((a_prev, x)).T
          dv = par["Wf"].T @ dz_f + par["Wi"].T @ dz_i + par["Wc"].T @ dz_c + par["Wo"].T @ dz_o
          n = a_prev.shape[0]
          return dict(dx_t=dv[n:], da_prev=dv[:n], dc_prev=dc * f,
                      dWf=dz_f @ vT, dWi=dz_i @ vT, dWc=dz_c @ vT, dWo=dz_o @ vT,
                      dbf=dz_f.sum(axis=1).reshape(n, 1), dbi=dz_i.sum(axis=1).reshape(n, 1),
                      dbc=dz_c.sum(axis=1).reshape(n, 1), dbo=dz_o.sum(axis=1).reshape(n, 1))
  b-dv-overwritten-in-loop:
    cause: dv is assigned rather than accumulated in the loop, so only the output gate reaches da_prev and dx_t.
    says: Your dv holds only the output gate's term
    slow: true
    code: |
      def _dsig(s):
          return s * (1.0 - s)

      def lstm_cell_backward(da_next, dc_next, cache):
          c_t, a_old, c_old, F, I, C, O, X, theta = cache[1:]
          squashed = np.tanh(c_t)
          dC = dc_next + da_next * O * (1.0 - squashed**2)
          scores = {'f': dC * c_old * _dsig(F), 'i': dC * C * _dsig(I),
                    'c': dC * I * (1.0 - C**2), 'o': da_next * squashed * _dsig(O)}
          V = np.r_[a_old, X]
          dV = np.zeros_like(V)
          G = {'dc_prev': dC * F}
          for gate in scores:
              G['dW' + gate] = scores[gate].dot(V.T)
              G['db' + gate] = scores[gate].sum(axis=-1, keepdims=True)
              dV = theta['W' + gate].T.dot(scores[gate])
          G['da_prev'] = dV[:len(a_old)]
          G['dx_t'] = dV[len(a_old):]
          return G
  b-fused-with-ones-row:
    slow: true
    code: |
      def lstm_cell_backward(da_next, dc_next, cache):
          a, c, a_prev, c_prev, f, i, g, o, x, P = cache
          n, B = a.shape
          dc = dc_next + da_next * (o - a * np.tanh(c))
          dz = np.vstack([dc * c_prev * (f - f * f), dc * g * (i - i * i),
                          dc * i * (1 - g) * (1 + g), da_next * a * (1 - o)])
          both = (dz @ np.vstack([a_prev, x, np.ones((1, B))]).T).reshape(4, n, -1)
          dv = np.vstack([P["W" + k] for k in "fico"]).T @ dz
          return (
              {"dW" + k: blk[:, :-1] for k, blk in zip("fico", both)}
              | {"db" + k: blk[:, -1:] for k, blk in zip("fico", both)}
              | {"da_prev": dv[:n], "dx_t": dv[n:], "dc_prev": f * dc}
          )

lstm_backward:
  a-stops-before-first-step:
    cause: range(T - 1, 0, -1) never visits step 0.
    says: Does your loop run at all
    slow: true
    code: |
      def lstm_backward(da_all, caches):
          n, T = da_all.shape
          m = caches[0][8].shape[0]
          parameters = caches[0][9]
          grads = {"d" + k: np.zeros_like(v) for k, v in parameters.items()}
          dx = np.zeros((m, T))
          da = np.zeros((n, 1))
          dc = np.zeros((n, 1))
          for t in range(T - 1, 0, -1):
              g = lstm_cell_backward(da_all[:, t:t + 1] + da, dc, caches[t])
              da, dc = g["da_prev"], g["dc_prev"]
              dx[:, t] = g["dx_t"][:, 0]
              for k in grads:
                  grads[k] += g[k]
          grads["dx"] = dx
          grads["da0"] = da
          return grads
  a-dx-last-step-first:
    cause: Collects the columns of dx while going backwards and never reverses them.
    says: The columns of dx are in the order
    slow: true
    code: |
      KEYS = ["dWf", "dWi", "dWc", "dWo", "dbf", "dbi", "dbc", "dbo"]

      def lstm_backward(da_all, caches):
          carry_a = carry_c = np.zeros((da_all.shape[0], 1))
          steps = []
          for column, cache in zip(da_all.T[::-1], caches[::-1]):
              step = lstm_cell_backward(column[:, None] + carry_a, carry_c, cache)
              carry_a, carry_c = step["da_prev"], step["dc_prev"]
              steps.append(step)
          total = {key: sum(s[key] for s in steps) for key in KEYS}
          total["dx"] = np.hstack([s["dx_t"] for s in steps])
          total["da0"] = carry_a
          return total
  a-dc-never-carried:
    cause: The carried cell gradient is never updated, so it stays zero at every step.
    says: Every step gets a dc_next of zero, which
    slow: true
    code: |
      from collections import defaultdict

      def lstm_backward(da_all, caches):
          n, T = da_all.shape
          acc = defaultdict(float)
          dxs = [None] * T
          da_next, dc_next = np.zeros((n, 1)), np.zeros((n, 1))
          for t in reversed(range(T)):
              res = lstm_cell_backward(da_all[:, [t]] + da_next, dc_next, caches[t])
              da_next = res['da_prev']
              dc_prev = res['dc_prev']
              dxs[t] = res['dx_t']
              for name in res:
                  if name.startswith(('dW', 'db')):
                      acc[name] = acc[name] + res[name]
          return {'dx': np.concatenate(dxs, axis=1), 'da0': da_next, **acc}
  a-pops-the-caches:
    cause: Pops from the caches list, leaving the caller's list empty.
    says: The caller still needs it as it was
    slow: true
    code: |
      def lstm_backward(da_all, caches):
          n = len(da_all)
          da, dc = np.zeros((2, n, 1))
          out = {w + g: 0 for w in ("dW", "db") for g in "fico"}
          dx = []
          while caches:
              cache = caches.pop()
              t = len(caches)
              g = lstm_cell_backward(da + da_all[:, t].reshape(n, 1), dc, cache)
              out = {k: out[k] + g[k] for k in out}
              dx.insert(0, g["dx_t"])
              da, dc = g["da_prev"], g["dc_prev"]
          out.update(dx=np.hstack(dx), da0=da)
          return out
  a-carry-accumulates:
    cause: Adds each step's da_prev to the carried hidden gradient instead of replacing it.
    says: You add each step's da_prev to the old
    slow: true
    code: |
      def lstm_backward(da_all, caches):
          T = len(caches)
          n = da_all.shape[0]
          m = caches[0][-2].shape[0]
          gradients = {"dx": np.zeros((m, T))}
          for gate in "fico":
              gradients["dW" + gate] = np.zeros((n, n + m))
              gradients["db" + gate] = np.zeros((n, 1))
          da_prevt = np.zeros((n, 1))
          dc_prevt = np.zeros((n, 1))
          t = T - 1
          while t >= 0:
              cell = lstm_cell_backward(da_all[:, t, None] + da_prevt, dc_prevt, caches[t])
              gradients["dx"][:, t] = cell["dx_t"].ravel()
              for gate in "fico":
                  gradients["dW" + gate] += cell["dW" + gate]
                  gradients["db" + gate] += cell["db" + gate]
              da_prevt += cell["da_prev"]
              dc_prevt = cell["dc_prev"]
              t -= 1
          gradients["da0"] = da_prevt
          return gradients
  a-shared-zero-buffers:
    cause: Chained assignment makes the four weight accumulators one array, and the four bias accumulators another.
    says: dWo, dWf, dWi, dWc all hold the total
    slow: true
    code: |
      def lstm_backward(da_all, caches):
          n, T = da_all.shape
          m = len(caches[0][8])
          dWf = dWi = dWc = dWo = np.zeros((n, n + m))
          dbf = dbi = dbc = dbo = np.zeros((n, 1))
          dx = np.zeros((m, T))
          da0, dc0 = np.zeros((n, 1)), np.zeros((n, 1))
          for t in range(T)[::-1]:
              d = lstm_cell_backward(da_all[:, t:t+1] + da0, dc0, caches[t])
              dx[:, t:t+1] = d['dx_t']
              dWf += d['dWf']; dWi += d['dWi']; dWc += d['dWc']; dWo += d['dWo']
              dbf += d['dbf']; dbi += d['dbi']; dbc += d['dbc']; dbo += d['dbo']
              da0, dc0 = d['da_prev'], d['dc_prev']
          return {'dx': dx, 'da0': da0, 'dWf': dWf, 'dWi': dWi, 'dWc': dWc, 'dWo': dWo,
                  'dbf': dbf, 'dbi': dbi, 'dbc': dbc, 'dbo': dbo}
  a-recursive-from-the-front:
    slow: true
    code: |
      def _steps_from(t, da_all, caches):
          if t == len(caches):
              nothing = np.zeros((len(da_all), 1))
              return [], nothing, nothing
          later, da, dc = _steps_from(t + 1, da_all, caches)
          here = lstm_cell_backward(da_next=da + da_all[:, [t]], dc_next=dc, cache=caches[t])
          return [here, *later], here["da_prev"], here["dc_prev"]

      def lstm_backward(da_all, caches):
          steps, da0, _ = _steps_from(0, da_all, caches)
          summed = {k: np.add.reduce([s[k] for s in steps]) for k in steps[0] if k[1] in "Wb"}
          return summed | {"da0": da0, "dx": np.block([s["dx_t"] for s in steps])}
  b-hidden-gradient-not-carried:
    cause: Passes only the column of da_all to each step, without adding the later step's da_prev.
    says: Each step gets only its column of da_all
    slow: true
    code: |
      def lstm_backward(da_all, caches):
          n, T = da_all.shape
          m = caches[0][8].shape[0]
          names = ["dWf", "dWi", "dWc", "dWo", "dbf", "dbi", "dbc", "dbo"]
          total = {k: 0 for k in names}
          dx = np.zeros((m, T))
          da_prevt = np.zeros((n, 1))
          dc_prevt = np.zeros((n, 1))
          for t in reversed(range(T)):
              g = lstm_cell_backward(da_all[:, t:t+1], dc_prevt, caches[t])
              da_prevt, dc_prevt = g["da_prev"], g["dc_prev"]
              dx[:, t] = g["dx_t"].ravel()
              for k in names:
                  total[k] = total[k] + g[k]
          total["dx"] = dx
          total["da0"] = da_prevt
          return total
  b-dx-last-step-first:
    cause: The columns of dx are appended going backwards and never reversed.
    says: The columns of dx are in the order
    slow: true
    code: |
      from collections import defaultdict

      def lstm_backward(da_all, caches):
          acc = defaultdict(float)
          dh = dc = np.zeros((len(da_all), 1))
          dxs = []
          for col, cache in zip(da_all.T[::-1], caches[::-1]):
              step = lstm_cell_backward(col[:, None] + dh, dc, cache)
              dh, dc = step.pop("da_prev"), step.pop("dc_prev")
              dxs.append(step.pop("dx_t"))
              for key, val in step.items():
                  acc[key] = acc[key] + val
          return dict(acc, dx=np.concatenate(dxs, axis=1), da0=dh)
  b-loop-stops-before-step-zero:
    cause: range(T - 1, 0, -1) never visits the first step.
    says: Does your loop run at all
    slow: true
    code: |
      def lstm_backward(da_all, caches):
          n = da_all.shape[0]
          T = len(caches)
          params = caches[0][-1]
          grads = {}
          for key in params:
              grads['d' + key] = np.zeros(params[key].shape)
          grads['dx'] = np.zeros((params['Wf'].shape[1] - n, T))
          da = np.zeros((n,1))
          dc = np.zeros((n,1))
          for t in range(T-1, 0, -1):
              cur = lstm_cell_backward(da + da_all[:,t].reshape(n,1), dc, caches[t])
              for key in params:
                  grads['d' + key] += cur['d' + key]
              grads['dx'][:,t] = cur['dx_t'][:,0]
              da = cur['da_prev']
              dc = cur['dc_prev']
          grads['da0'] = da
          return grads
  b-caches-reversed-in-place:
    cause: Calls caches.reverse(), which changes the caller's list.
    says: The caller still needs it as it was
    slow: true
    code: |
      def lstm_backward(da_all, caches):
          n, T = da_all.shape
          caches.reverse()
          carry_a, carry_c = np.zeros((n, 1)), np.zeros((n, 1))
          steps = []
          for k, cache in enumerate(caches):
              s = lstm_cell_backward(da_all[:, [T - 1 - k]] + carry_a, carry_c, cache)
              carry_a, carry_c = s["da_prev"], s["dc_prev"]
              steps.insert(0, s)
          result = {"d" + w + g: sum(s["d" + w + g] for s in steps) for w in "Wb" for g in "fico"}
          result["dx"] = np.hstack([s["dx_t"] for s in steps])
          result["da0"] = carry_a
          return result
  b-carried-gradient-accumulates:
    cause: The carried cell gradient is accumulated over steps instead of being replaced by each step's dc_prev.
    says: You add each step's dc_prev to the old
    slow: true
    code: |
      def lstm_backward(da_all, caches):
          n, T = da_all.shape
          dWf = dWi = dWc = dWo = dbf = dbi = dbc = dbo = 0
          dx = [None] * T
          da_next = np.zeros((n, 1))
          dc_next = np.zeros((n, 1))
          for t in range(T)[::-1]:
              G = lstm_cell_backward(da_all[:, t, None] + da_next, dc_next, caches[t])
              dx[t] = G["dx_t"]
              da_next = G["da_prev"]
              dc_next = dc_next + G["dc_prev"]
              dWf = dWf + G["dWf"]; dbf = dbf + G["dbf"]
              dWi = dWi + G["dWi"]; dbi = dbi + G["dbi"]
              dWc = dWc + G["dWc"]; dbc = dbc + G["dbc"]
              dWo = dWo + G["dWo"]; dbo = dbo + G["dbo"]
          return {"dx": np.hstack(dx), "da0": da_next, "dWf": dWf, "dWi": dWi, "dWc": dWc, "dWo": dWo,
                  "dbf": dbf, "dbi": dbi, "dbc": dbc, "dbo": dbo}
  b-generator-then-reduce:
    slow: true
    code: |
      def _walk_back(da_all, caches):
          later = dict.fromkeys(("da_prev", "dc_prev"), np.zeros((da_all.shape[0], 1)))
          for t, cache in reversed(list(enumerate(caches))):
              later = lstm_cell_backward(da_all.take([t], axis=1) + later["da_prev"], later["dc_prev"], cache)
              yield later

      def lstm_backward(da_all, caches):
          steps = list(_walk_back(da_all, caches))[::-1]
          shared = {k: np.add.reduce([s[k] for s in steps]) for k in steps[0] if k[:2] in ("dW", "db")}
          return {"da0": steps[0]["da_prev"], "dx": np.block([s["dx_t"] for s in steps]), **shared}

bidirectional_forward:
  a-not-flipped-back:
    cause: The backward layer's output is not reversed back into step order.
    says: The backward states are still in the order
    slow: true
    code: |
      def bidirectional_forward(x, forward_layer, backward_layer):
          fwd = forward_layer(x)
          bwd = backward_layer(x[:, ::-1])
          return np.concatenate([fwd, bwd], axis=0)
  a-flip-every-axis:
    cause: np.flip without an axis reverses the features and units as well as time.
    says: You reverse the features as well as the
    slow: true
    code: |
      def bidirectional_forward(x, forward_layer, backward_layer):
          return np.vstack((forward_layer(x), np.flip(backward_layer(np.flip(x)))))
  a-forward-layer-twice:
    cause: Runs forward_layer for the backward pass too.
    says: forward_layer does both passes
    slow: true
    code: |
      def bidirectional_forward(x, forward_layer, backward_layer):
          x_reversed = np.fliplr(x)
          left_to_right = forward_layer(x)
          right_to_left = forward_layer(x_reversed)
          right_to_left = np.fliplr(right_to_left)
          both = np.vstack([left_to_right, right_to_left])
          return both
  a-take-by-index:
    slow: true
    code: |
      def bidirectional_forward(x, forward_layer, backward_layer):
          order = list(range(x.shape[1] - 1, -1, -1))
          back = backward_layer(x.take(order, axis=1)).take(order, axis=1)
          return np.array([*forward_layer(x), *back])
  b-backward-states-not-flipped-back:
    cause: The backward layer's states are left in reversed time order.
    says: The backward states are still in the order
    slow: true
    code: |
      def bidirectional_forward(x, forward_layer, backward_layer):
          fwd = forward_layer(x)
          bwd = backward_layer(x[:, ::-1])
          return np.vstack([fwd, bwd])
  b-flip-every-axis:
    cause: np.flip without an axis reverses the features and units as well as time.
    says: You reverse the features as well as the
    slow: true
    code: |
      def bidirectional_forward(x, forward_layer, backward_layer):
          x_rev = np.flip(x)
          out_f = forward_layer(x)
          out_b = np.flip(backward_layer(x_rev))
          out = np.concatenate((out_f, out_b), axis=0)
          return out
  b-forward-layer-used-twice:
    cause: Runs forward_layer for the backward pass too.
    says: forward_layer does both passes
    slow: true
    code: |
      def bidirectional_forward(x, forward_layer, backward_layer):
          a1 = forward_layer(x)
          a2 = forward_layer(np.fliplr(x))
          a2 = np.fliplr(a2)
          return np.r_[a1, a2]

stacked_forward:
  a-residual-after-dropout:
    cause: The residual link carries the states from after dropout.
    says: Your residual link carries the thinned states
    slow: true
    code: |
      def stacked_forward(x, layers, dropout=None, residual=False):
          h = layers[0](x)
          for layer in layers[1:]:
              if dropout is not None:
                  h = dropout(h)
              h = layer(h) + h if residual else layer(h)
          return h
  a-residual-whenever-shapes-fit:
    cause: Adds a residual link to the first layer too whenever the shapes fit.
    says: Your first layer gets a residual link when
    slow: true
    code: |
      def stacked_forward(x, layers, dropout=None, residual=False):
          current = x
          for idx, layer in enumerate(layers):
              inp = dropout(current) if (dropout and idx > 0) else current
              out = layer(inp)
              if residual and out.shape == current.shape:
                  out = out + current
              current = out
          return current
  a-dropout-none-called:
    cause: Calls dropout without testing for None, so the default raises TypeError with two or more layers.
    says: dropout may be None, and None cannot be
    slow: true
    code: |
      def stacked_forward(x, layers, dropout=None, residual=False):
          first, *rest = layers
          below = first(x)
          for f in rest:
              above = f(dropout(below))
              if residual == True:
                  above = above + below
              below = above
          return below
  a-recursive-stack:
    slow: true
    code: |
      def stacked_forward(x, layers, dropout=None, residual=False):
          *lower, top = layers
          if not lower:
              return top(x)
          h = stacked_forward(x, lower, dropout, residual)
          return top((dropout or np.copy)(h)) + (h if residual else 0)
  b-residual-after-dropout:
    cause: The residual link carries the states from after dropout.
    says: Your residual link carries the thinned states
    slow: true
    code: |
      def stacked_forward(x, layers, dropout=None, residual=False):
          h = layers[0](x)
          for layer in layers[1:]:
              if dropout is not None:
                  h = dropout(h)
              h = layer(h) + h if residual else layer(h)
          return h
  b-dropout-on-the-input:
    cause: Dropout is also applied to the first layer's input.
    says: You apply dropout to x as well
    slow: true
    code: |
      def stacked_forward(x, layers, dropout=None, residual=False):
          out = x
          for idx, block in enumerate(layers):
              identity = out
              if dropout:
                  out = dropout(out)
              out = block(out)
              if residual and idx > 0:
                  out = out + identity
          return out
  b-pops-first-layer:
    cause: layers.pop(0) removes the first layer from the caller's list.
    says: The caller still needs that list
    slow: true
    code: |
      def stacked_forward(x, layers, dropout=None, residual=False):
          firstLayer = layers.pop(0)
          below = firstLayer(x)
          for L in layers:
              inp = below if dropout is None else dropout(below)
              above = L(inp)
              if residual == True:
                  above = above + below
              below = above
          return below
  b-recursive:
    slow: true
    code: |
      def stacked_forward(x, layers, dropout=None, residual=False):
          *lower, top = layers
          if not lower:
              return top(x)
          below = stacked_forward(x, lower, dropout, residual)
          return top((dropout or np.array)(below)) + (below if residual else 0)

scan_rnn:
  a-step-arguments-swapped:
    cause: Calls step(carry, x_t) instead of step(x_t, carry).
    says: The scan gives f the carry first, but
    slow: true
    code: |
      def scan_rnn(step, x, a0):
          def f(carry, item):
              new = step(carry, keras.ops.expand_dims(item, 1))
              return new, new

          _, states = keras.ops.scan(f, a0, keras.ops.transpose(x))
          return keras.ops.transpose(keras.ops.squeeze(states, axis=2))
  a-emits-old-carry:
    cause: Outputs the state from before each step instead of after it.
    says: Each output is the state from before its
    slow: true
    code: |
      from keras import ops

      def scan_rnn(step, x, a0):
          xs = ops.transpose(x)[:, :, None]
          last, ys = ops.scan(lambda a, x_t: (step(x_t, a), a), a0, xs)
          return ops.transpose(ys[:, :, 0])
  a-reshape-states:
    cause: Reshapes the (T, n, 1) outputs to (n, T) instead of transposing them.
    says: Even the first column is wrong
    slow: true
    code: |
      def scan_rnn(step, x, a0):
          n = a0.shape[0]

          def body(a_prev, x_t):
              a_next = step(tf.reshape(x_t, (-1, 1)), a_prev)
              return a_next, a_next

          outputs = keras.ops.scan(body, a0, tf.transpose(x))[1]
          return tf.reshape(outputs, (n, -1))
  a-flat-carry:
    slow: true
    code: |
      def scan_rnn(step, x, a0):
          K = keras.ops

          def on_vectors(state, features):
              return (step(features[:, None], state[:, None])[:, 0],) * 2

          return K.swapaxes(K.scan(f=on_vectors, init=a0[:, 0], xs=K.swapaxes(x, 0, 1))[-1], 0, 1)
  b-step-arguments-swapped:
    cause: Calls step(a_prev, x_t), in the scan's order rather than the cell's.
    says: The scan gives f the carry first, but
    slow: true
    code: |
      def scan_rnn(step, x, a0):
          def f(carry, item):
              nxt = step(carry, item)
              return nxt, nxt

          xs = keras.ops.expand_dims(keras.ops.transpose(x), -1)
          _, ys = keras.ops.scan(f, a0, xs)
          return keras.ops.transpose(keras.ops.squeeze(ys, -1))
  b-outputs-old-state:
    cause: Each step outputs the state from before reading its column.
    says: Each output is the state from before its
    slow: true
    code: |
      from keras import ops

      def scan_rnn(step, x, a0):
          body = lambda a, xt: (step(xt[:, None], a), a)
          last, states = ops.scan(body, a0, ops.transpose(x))
          return ops.transpose(states[:, :, 0])
  b-numpy-style-transpose:
    cause: Uses x.T, which a TensorFlow tensor does not have.
    says: A tensor lacks most of a NumPy array's
    slow: true
    code: |
      def scan_rnn(step, x, a0):
          def one_step(a_prev, x_t):
              a_next = step(tf.reshape(x_t, (-1, 1)), a_prev)
              return a_next, a_next
          final, all_a = keras.ops.scan(one_step, a0, x.T)
          all_a = keras.ops.squeeze(all_a, axis=2)
          return keras.ops.transpose(all_a)
  b-flat-carry:
    slow: true
    code: |
      def scan_rnn(step, x, a0):
          K = keras.ops

          def tick(flat, row):
              return (step(K.expand_dims(row, 1), K.expand_dims(flat, 1))[:, 0],) * 2

          return K.swapaxes(K.scan(tick, a0[:, 0], K.swapaxes(x, 0, 1))[1], 0, 1)

build_recall_model:
  a-clipvalue-for-clipnorm:
    cause: Passes clipvalue=1.0 instead of clipnorm=1.0.
    says: Set just what the handout names, under that
    slow: true
    code: |
      def build_recall_model(kind, n_symbols, units=16):
          cells = {"rnn": keras.layers.SimpleRNN, "gru": keras.layers.GRU, "lstm": keras.layers.LSTM}
          model = keras.Sequential([
              keras.Input(shape=(None, n_symbols)),
              cells[kind](units),
              keras.layers.Dense(n_symbols, activation="softmax"),
          ])
          model.compile(optimizer=keras.optimizers.Adam(learning_rate=0.01, clipvalue=1.0),
                        loss="sparse_categorical_crossentropy", metrics=["accuracy"])
          return model
  a-if-if-else:
    cause: The second test is an if rather than an elif, so kind="rnn" falls into the else and gets an LSTM.
    says: An argument chooses this layer
    slow: true
    code: |
      def build_recall_model(kind, n_symbols, units=16):
          if kind == "rnn":
              layer = keras.layers.SimpleRNN(units)
          if kind == "gru":
              layer = keras.layers.GRU(units)
          else:
              layer = keras.layers.LSTM(units)
          net = keras.Sequential()
          net.add(keras.Input((None, n_symbols)))
          net.add(layer)
          net.add(keras.layers.Dense(n_symbols, activation="softmax"))
          opt = keras.optimizers.Adam(0.01, clipnorm=1.0)
          net.compile(opt, "sparse_categorical_crossentropy", metrics=["accuracy"])
          return net
  a-dense-crossentropy:
    cause: Compiles with categorical instead of sparse categorical cross-entropy.
    says: That cross-entropy expects one-hot labels
    slow: true
    code: |
      from keras import layers

      def build_recall_model(kind, n_symbols, units=16):
          inp = keras.Input(shape=(None, n_symbols))
          name = "SimpleRNN" if kind == "rnn" else kind.upper()
          h = getattr(layers, name)(units)(inp)
          out = layers.Dense(n_symbols, activation='softmax')(h)
          m = keras.Model(inp, out)
          m.compile(loss='categorical_crossentropy',
                    optimizer=keras.optimizers.Adam(learning_rate=1e-2, clipnorm=1.),
                    metrics=['accuracy'])
          return m
  a-match-and-softmax-layer:
    slow: true
    code: |
      def build_recall_model(kind, n_symbols, units=16):
          match kind:
              case "rnn":
                  Reader = keras.layers.SimpleRNN
              case "gru":
                  Reader = keras.layers.GRU
              case "lstm":
                  Reader = keras.layers.LSTM
              case _:
                  raise ValueError(kind)
          symbols = keras.Input([None, n_symbols])
          logits = keras.layers.Dense(n_symbols)(Reader(units=units)(symbols))
          model = keras.Model(symbols, keras.layers.Softmax()(logits))
          model.compile(
              optimizer=keras.optimizers.Adam(1e-2, clipnorm=1.0),
              loss=keras.losses.SparseCategoricalCrossentropy(),
              metrics=[keras.metrics.SparseCategoricalAccuracy()],
          )
          return model
  b-no-clipnorm:
    cause: Uses clipvalue=1.0 instead of clipnorm=1.0.
    says: Set just what the handout names, under that
    slow: true
    code: |
      def build_recall_model(kind, n_symbols, units=16):
          cells = {"rnn": keras.layers.SimpleRNN, "gru": keras.layers.GRU, "lstm": keras.layers.LSTM}
          model = keras.Sequential([
              keras.Input((None, n_symbols)),
              cells[kind](units),
              keras.layers.Dense(n_symbols, activation="softmax"),
          ])
          model.compile(optimizer=keras.optimizers.Adam(0.01, clipvalue=1.0),
                        loss="sparse_categorical_crossentropy", metrics=["accuracy"])
          return model
  b-logits-output:
    cause: The output layer has no softmax, so the model returns logits rather than probabilities.
    says: Each prediction must be probabilities that sum to
    slow: true
    code: |
      def build_recall_model(kind, n_symbols, units=16):
          nn = keras.layers
          x = keras.Input(shape=(None, n_symbols))
          h = getattr(nn, "SimpleRNN" if kind == "rnn" else kind.upper())(units)(x)
          net = keras.Model(x, nn.Dense(n_symbols)(h))
          criterion = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
          optim = keras.optimizers.Adam(learning_rate=1e-2, clipnorm=1.0)
          net.compile(optimizer=optim, loss=criterion, metrics=["accuracy"])
          return net
  b-if-if-else:
    cause: The second test is an if rather than an elif, so kind "rnn" falls into the else and gets an LSTM.
    says: An argument chooses this layer
    slow: true
    code: |
      def build_recall_model(kind, n_symbols, units=16):
          if kind == 'rnn':
              rec = keras.layers.SimpleRNN(units)
          if kind == 'gru':
              rec = keras.layers.GRU(units)
          else:
              rec = keras.layers.LSTM(units)
          model = keras.Sequential()
          model.add(keras.Input(shape=(None, n_symbols)))
          model.add(rec)
          model.add(keras.layers.Dense(n_symbols, activation='softmax'))
          opt = keras.optimizers.Adam(learning_rate=0.01, clipnorm=1.0)
          model.compile(loss='sparse_categorical_crossentropy', optimizer=opt, metrics=['accuracy'])
          return model

create_sequences:
  a-blog-minus-one:
    cause: The loop stops one short, dropping the last window.
    says: the very last value is a target too
    slow: true
    code: |
      def create_sequences(data, lookback=60):
          dataX, dataY = [], []
          for i in range(len(data) - lookback - 1):
              dataX.append(data[i:(i + lookback)])
              dataY.append(data[i + lookback])
          return np.array(dataX).reshape(-1, lookback, 1), np.array(dataY)
  a-no-feature-axis:
    cause: X has shape (N - lookback, lookback), with no last axis of size 1.
    says: The windows are right, but Keras wants
    slow: true
    code: |
      def create_sequences(data, lookback=60):
          X = np.array([data[end - lookback:end] for end in range(lookback, len(data))])
          y = data[lookback:].copy()
          return X, y
  a-target-inside-window:
    cause: Each target is the window's own last value instead of the one after it.
    says: Each target is the last value of its
    slow: true
    code: |
      def create_sequences(data: np.ndarray, lookback: int = 60):
          count = data.size - lookback
          X = np.zeros((count, lookback, 1))
          y = np.zeros(count)
          for k in range(count):
              window = data[k:k + lookback]
              X[k, :, 0] = window
              y[k] = data[k + lookback - 1]
          return X, y
  a-one-window-too-many:
    cause: Keeps the final sliding window, which has no target, so X has one more row than y.
    says: Your last window ends on the last day
    slow: true
    code: |
      from numpy.lib.stride_tricks import sliding_window_view

      def create_sequences(data, lookback=60):
          return sliding_window_view(data, lookback)[..., np.newaxis].copy(), np.array(data[lookback:])
  a-lag-columns-newest-first:
    cause: The lag columns run from lag 1 upwards, so each window has its newest value first.
    says: Each window runs from newest to oldest
    slow: true
    code: |
      def create_sequences(data, lookback=60):
          s = pd.Series(data)
          lags = pd.concat([s.shift(k) for k in range(1, lookback + 1)], axis=1).iloc[lookback:]
          X = np.expand_dims(lags.to_numpy(), -1)
          y = s.iloc[lookback:].to_numpy().copy()
          return X, y
  a-index-grid:
    slow: true
    code: |
      def create_sequences(data, lookback=60):
          table = np.take(data, np.add.outer(np.arange(len(data) - lookback), np.arange(lookback + 1)))
          return np.atleast_3d(table[:, :-1]), table[:, -1]
  b-last-window-dropped:
    cause: The loop stops one short and leaves out the last window that has a target.
    says: the very last value is a target too
    slow: true
    code: |
      def create_sequences(data, lookback=60):
          dataX, dataY = [], []
          for i in range(len(data) - lookback - 1):
              dataX.append(data[i:(i + lookback)])
              dataY.append(data[i + lookback])
          return np.array(dataX).reshape(-1, lookback, 1), np.array(dataY)
  b-targets-as-column:
    cause: The series is made a column first, so y has shape (N - lookback, 1).
    says: The targets are right, but y should be
    slow: true
    code: |
      def create_sequences(data: np.ndarray, lookback: int = 60):
          col = data.reshape(-1, 1)
          X = np.stack([col[t - lookback:t] for t in range(lookback, len(col))])
          y = col[lookback:].copy()
          return X, y
  b-target-inside-window:
    cause: Each target is the last value of its own window, not the value after it.
    says: Each target is the last value of its
    slow: true
    code: |
      def create_sequences(data, lookback=60):
          N = data.shape[0] - lookback
          X = np.zeros((N, lookback, 1))
          y = np.zeros(N)
          for k in range(N):
              window = data[k:k+lookback]
              X[k,:,0] = window
              y[k] = window[-1]
          return X,y
  b-hankel-matrix:
    slow: true
    code: |
      from scipy.linalg import hankel

      def create_sequences(data, lookback=60):
          rows = len(data) - lookback
          table = hankel(data[:rows], data[rows - 1:])
          return np.atleast_3d(table[:, :-1]), table[:, -1]

split_and_scale:
  a-scaler-refitted-on-test:
    cause: Calls fit_transform on the test part too, so it is scaled by its own extremes.
    says: You scale the test days by their own
    slow: true
    code: |
      from sklearn.preprocessing import MinMaxScaler

      def split_and_scale(closes, train_fraction=0.8):
          cut = int(len(closes) * train_fraction)
          sc = MinMaxScaler()
          train = sc.fit_transform(closes[:cut].reshape(-1, 1)).ravel()
          low, high = float(sc.data_min_[0]), float(sc.data_max_[0])
          test = sc.fit_transform(closes[cut:].reshape(-1, 1)).ravel()
          return train, test, low, high
  a-rounds-the-split:
    cause: Rounds N * train_fraction instead of truncating it.
    says: Your cut is sometimes one day late, as
    slow: true
    code: |
      def split_and_scale(closes, train_fraction=0.8):
          n_train = round(closes.shape[0] * train_fraction)
          lo, hi = min(closes[:n_train]), max(closes[:n_train])
          s = (closes - lo) / (hi - lo)
          return s[:n_train], s[n_train:], lo, hi
  a-interp-clips:
    cause: Scales with np.interp, which clips test values to the range 0 to 1.
    says: You clip the test days to 0 to
    slow: true
    code: |
      def split_and_scale(closes, train_fraction=0.8):
          past, future = np.split(closes, [int(len(closes) * train_fraction)])
          extremes = past.min(), past.max()
          return np.interp(past, extremes, (0, 1)), np.interp(future, extremes, (0, 1)), *extremes
  a-pandas-split:
    slow: true
    code: |
      def split_and_scale(closes, train_fraction=0.8):
          s = pd.Series(closes)
          is_train = s.index < int(s.size * train_fraction)
          low, high = s[is_train].agg(["min", "max"])
          z = s.sub(low).div(high - low)
          return z[is_train].to_numpy(), z[~is_train].to_numpy(), low, high
  b-scaler-refitted-on-test:
    cause: Calls fit_transform on the test part too, so it is scaled by its own extremes.
    says: You scale the test days by their own
    slow: true
    code: |
      from sklearn.preprocessing import MinMaxScaler

      def split_and_scale(closes, train_fraction=0.8):
          size = int(len(closes) * train_fraction)
          train_data, test_data = closes[:size], closes[size:]
          sc = MinMaxScaler(feature_range=(0, 1))
          train_scaled = sc.fit_transform(train_data.reshape(-1, 1)).flatten()
          test_scaled = sc.fit_transform(test_data.reshape(-1, 1)).flatten()
          return train_scaled, test_scaled, train_data.min(), train_data.max()
  b-extremes-from-all-days:
    cause: Takes low and high from the whole series instead of the training days.
    says: Your low and high come from the whole
    slow: true
    code: |
      def split_and_scale(closes, train_fraction=0.8):
          n_train = int(len(closes)*train_fraction)
          low = float(np.min(closes))
          high = float(np.max(closes))
          s = (closes-low)/(high-low)
          return s[:n_train], s[n_train:], low, high
  b-interp-clips-test:
    cause: np.interp clips test values that lie outside the training range to 0 or 1.
    says: You clip the test days to 0 to
    slow: true
    code: |
      def split_and_scale(closes, train_fraction=0.8):
          past, future = np.split(closes, [int(closes.size * train_fraction)])
          span = (past.min(), past.max())
          return np.interp(past, span, (0, 1)), np.interp(future, span, (0, 1)), *span

forecast_errors:
  a-sklearn-fraction:
    cause: Returns scikit-learn's MAPE, which is a fraction rather than per cent.
    says: Your mape is a fraction, as scikit-learn's is
    slow: true
    code: |
      from sklearn.metrics import mean_absolute_error, mean_absolute_percentage_error

      def forecast_errors(actual, predicted):
          return mean_absolute_error(actual, predicted), mean_absolute_percentage_error(actual, predicted)
  a-flatten-result-dropped:
    cause: Discards the result of predicted.flatten(), so a column still broadcasts to (N, N).
    says: With a column of forecasts, you compare every
    slow: true
    code: |
      def forecast_errors(actual, predicted):
          if predicted.ndim == 2:
              predicted.flatten()
          err = np.abs(actual - predicted)
          mae = float(err.mean())
          mape = float((err / actual).mean() * 100)
          return mae, mape
  a-statistics-fmean:
    slow: true
    code: |
      from statistics import fmean

      def forecast_errors(actual, predicted):
          days = list(zip(actual.flat, predicted.flat, strict=True))
          return fmean(abs(p - q) for p, q in days), fmean(100 * abs(1 - q / p) for p, q in days)
  b-mape-uses-unflattened-column:
    cause: Flattens predicted for the MAE only, so a column broadcasts to (N, N) in the MAPE.
    says: It is right for a flat forecast
    slow: true
    code: |
      def forecast_errors(actual, predicted):
          mae = np.mean(np.abs(actual - predicted.flatten()))
          mape = np.mean(np.abs((actual - predicted) / actual)) * 100
          return mae, mape
  b-sklearn-mape-is-a-fraction:
    cause: Returns scikit-learn's MAPE, which is a fraction and not a percentage.
    says: Your mape is a fraction, as scikit-learn's is
    slow: true
    code: |
      from sklearn.metrics import mean_absolute_error, mean_absolute_percentage_error

      def forecast_errors(actual, predicted):
          y_pred = np.ravel(predicted)
          return mean_absolute_error(actual, y_pred), mean_absolute_percentage_error(actual, y_pred)
  b-ratio-of-sums:
    cause: The MAPE divides the total error by the total of the closes instead of averaging each day's ratio.
    says: You divide the mean miss by the mean
    slow: true
    code: |
      def forecast_errors(actual, predicted):
          N = len(actual)
          err = abs(actual - predicted.reshape(N))
          MAE = sum(err) / N
          MAPE = 100 * sum(err) / sum(actual)
          return float(MAE), float(MAPE)
  b-statistics-module:
    slow: true
    code: |
      from statistics import fmean

      def forecast_errors(actual, predicted):
          days = list(zip(actual.tolist(), predicted.flat))
          return fmean(abs(p - q) for p, q in days), fmean(100 * abs(1 - q / p) for p, q in days)

naive_forecast:
  a-rolled-after-slicing:
    cause: Rolls the test slice, so the first forecast is the last close of the series.
    says: Your first forecast is the very last close
    slow: true
    code: |
      def naive_forecast(closes, start):
          return np.roll(closes[start:], 1)
  a-runs-to-the-end:
    cause: Slices to the end of the series, returning one forecast too many.
    says: You also forecast the day after the series
    slow: true
    code: |
      def naive_forecast(closes, start):
          yesterday = start - 1
          preds = closes[yesterday:]
          return np.array(preds)
  b-roll-after-slicing:
    cause: Rolls the test slice, so the first forecast is the last close of the series.
    says: Your first forecast is the very last close
    slow: true
    code: |
      def naive_forecast(closes, start):
          return np.roll(closes[start:], 1)
  b-one-too-long:
    cause: The slice keeps the final close, giving one forecast too many.
    says: You also forecast the day after the series
    slow: true
    code: |
      def naive_forecast(closes: np.ndarray, start: int) -> np.ndarray:
          yesterday = closes[start - 1:]
          return yesterday.copy()

build_nifty_model:
  a-second-lstm-sequences:
    cause: The second LSTM also returns sequences, so the output is (B, lookback, 1).
    says: Look at return_sequences on the second LSTM layer
    slow: true
    code: |
      from keras.layers import LSTM, Dense, Dropout
      from keras.models import Sequential

      def build_nifty_model(lookback=60):
          regressor = Sequential()
          regressor.add(keras.Input(shape=(lookback, 1)))
          regressor.add(LSTM(units=128, return_sequences=True))
          regressor.add(Dropout(0.2))
          regressor.add(LSTM(units=64, return_sequences=True))
          regressor.add(Dropout(0.2))
          regressor.add(Dense(units=32, activation='relu'))
          regressor.add(Dense(units=1))
          regressor.compile(optimizer='adam', loss='mean_squared_error', metrics=['mae'])
          return regressor
  a-dense-without-relu:
    cause: The 32-unit dense layer has no ReLU.
    says: Check its activation in the handout
    slow: true
    code: |
      def build_nifty_model(lookback: int = 60) -> keras.Model:
          L = keras.layers
          model = keras.Sequential([
              keras.Input((lookback, 1)),
              L.LSTM(128, return_sequences=True), L.Dropout(0.2),
              L.LSTM(64), L.Dropout(0.2),
              L.Dense(32), L.Dense(1),
          ])
          model.compile(optimizer=keras.optimizers.Adam(1e-3), loss="mse", metrics=["mae"])
          return model
  a-old-lr-keyword:
    cause: Passes lr= to Adam, which Keras 3 rejects with a ValueError.
    says: That call is given an option that it
    slow: true
    code: |
      def build_nifty_model(lookback=60):
          model = tf.keras.Sequential([
              tf.keras.layers.Input(shape=(lookback, 1)),
              tf.keras.layers.LSTM(128, return_sequences=True),
              tf.keras.layers.Dropout(0.2),
              tf.keras.layers.LSTM(64, return_sequences=False),
              tf.keras.layers.Dropout(0.2),
              tf.keras.layers.Dense(32, activation="relu"),
              tf.keras.layers.Dense(1)
          ])
          model.compile(optimizer=tf.keras.optimizers.Adam(lr=0.001), loss="mse", metrics=["mae"])
          return model
  a-dropout-bypassed:
    cause: The second LSTM is wired to the first LSTM's output, so the first dropout is not in the model.
    says: You apply a Dropout layer, but its result
    slow: true
    code: |
      def build_nifty_model(lookback=60):
          window = keras.Input(shape=(lookback, 1))
          h1 = keras.layers.LSTM(128, return_sequences=True)(window)
          d1 = keras.layers.Dropout(rate=0.2)(h1)
          h2 = keras.layers.LSTM(64)(h1)
          d2 = keras.layers.Dropout(rate=0.2)(h2)
          h3 = keras.layers.Dense(32, activation="relu")(d2)
          price = keras.layers.Dense(1)(h3)
          net = keras.Model(inputs=window, outputs=price)
          net.compile(optimizer=keras.optimizers.Adam(learning_rate=0.001),
                      loss=keras.losses.MeanSquaredError(),
                      metrics=[keras.metrics.MeanAbsoluteError()])
          return net
  a-returns-compile:
    cause: Returns the result of model.compile, which is None.
    says: Return the model itself
    slow: true
    code: |
      def build_nifty_model(lookback=60):
          stack = [keras.Input((lookback, 1))]
          for units, every_step in [(128, True), (64, False)]:
              stack.append(keras.layers.LSTM(units, return_sequences=every_step))
              stack.append(keras.layers.Dropout(.2))
          stack += [keras.layers.Dense(32, "relu"), keras.layers.Dense(1)]
          model = keras.Sequential(stack)
          return model.compile(keras.optimizers.Adam(.001), loss="mse", metrics=["mae"])
  a-subclassed-forecaster:
    slow: true
    code: |
      class Forecaster(keras.Model):
          def __init__(self):
              super().__init__()
              self.days = keras.layers.LSTM(128, return_sequences=True)
              self.thin_days = keras.layers.Dropout(0.2)
              self.whole = keras.layers.LSTM(64)
              self.thin_whole = keras.layers.Dropout(0.2)
              self.hidden = keras.layers.Dense(32, activation=keras.activations.relu)
              self.head = keras.layers.Dense(1)

          def call(self, x, training=False):
              x = self.thin_days(self.days(x), training=training)
              x = self.thin_whole(self.whole(x), training=training)
              return self.head(self.hidden(x))

      def build_nifty_model(lookback=60):
          model = Forecaster()
          model(np.zeros((1, lookback, 1), "float32"))
          model.compile(optimizer="adam", loss=keras.losses.mean_squared_error, metrics=["mean_absolute_error"])
          return model
  b-dropout-as-lstm-argument:
    cause: Uses the LSTMs' dropout argument instead of Dropout layers.
    says: Those arguments drop the layer's inputs and its
    slow: true
    code: |
      def build_nifty_model(lookback=60):
          L = keras.layers
          m = keras.Sequential([
              keras.Input((lookback, 1)),
              L.LSTM(128, return_sequences=True, dropout=0.2),
              L.LSTM(64, dropout=0.2),
              L.Dense(32, activation="relu"),
              L.Dense(1),
          ])
          m.compile(keras.optimizers.Adam(1e-3), loss="mse", metrics=["mae"])
          return m
  b-second-lstm-returns-sequences:
    cause: The second LSTM also returns every step, so the output is (B, lookback, 1).
    says: Look at return_sequences on the second LSTM layer
    slow: true
    code: |
      def build_nifty_model(lookback: int = 60) -> keras.Model:
          inputs = keras.Input(shape=(lookback, 1))
          x = inputs
          for width in (128, 64):
              x = keras.layers.LSTM(width, return_sequences=True)(x)
              x = keras.layers.Dropout(0.2)(x)
          x = keras.layers.Dense(32, activation="relu")(x)
          model = keras.Model(inputs, keras.layers.Dense(1)(x))
          model.compile(optimizer="adam", loss="mean_squared_error", metrics=["mean_absolute_error"])
          return model
  b-relu-lstms:
    cause: Sets the LSTMs' activation to ReLU instead of leaving the default tanh.
    says: Leave it at its default unless the handout
    slow: true
    code: |
      from keras.models import Sequential
      from keras.layers import LSTM, Dense, Dropout, Input

      def build_nifty_model(lookback=60):
          regressor = Sequential()
          regressor.add(Input(shape = (lookback, 1)))
          regressor.add(LSTM(units = 128, activation = 'relu', return_sequences = True))
          regressor.add(Dropout(0.2))
          regressor.add(LSTM(units = 64, activation = 'relu'))
          regressor.add(Dropout(0.2))
          regressor.add(Dense(units = 32, activation = 'relu'))
          regressor.add(Dense(units = 1))
          regressor.compile(optimizer = keras.optimizers.Adam(learning_rate = 0.001), loss = 'mse', metrics = ['mae'])
          return regressor
  b-torch-style-subclass:
    slow: true
    code: |
      class NiftyNet(keras.Model):
          def __init__(self):
              super().__init__()
              self.lstm1 = keras.layers.LSTM(128, return_sequences=True)
              self.drop1 = keras.layers.Dropout(0.2)
              self.lstm2 = keras.layers.LSTM(64)
              self.drop2 = keras.layers.Dropout(0.2)
              self.fc1 = keras.layers.Dense(32)
              self.act = keras.layers.ReLU()
              self.fc2 = keras.layers.Dense(1)

          def call(self, x, training=None):
              x = self.drop1(self.lstm1(x), training=training)
              x = self.drop2(self.lstm2(x), training=training)
              return self.fc2(self.act(self.fc1(x)))

      def build_nifty_model(lookback=60):
          net = NiftyNet()
          net(np.zeros((1, lookback, 1), dtype="float32"))
          net.compile(optimizer=keras.optimizers.Adam(1e-3), loss=keras.losses.MeanSquaredError(),
                      metrics=[keras.metrics.MeanAbsoluteError()])
          return net

train_forecaster:
  a-best-weights-not-restored:
    cause: EarlyStopping lacks restore_best_weights=True.
    says: By default it keeps the last weights, not
    slow: true
    code: |
      def train_forecaster(model, X, y):
          es = keras.callbacks.EarlyStopping(monitor="val_loss", patience=10)
          rlr = keras.callbacks.ReduceLROnPlateau(monitor="val_loss", factor=0.5, patience=5, min_lr=1e-6)
          return model.fit(X, y, epochs=100, batch_size=32, validation_split=0.1, callbacks=[es, rlr], verbose=0)
  a-ten-e-minus-six:
    cause: Writes the floor as 10e-6, which is 1e-5.
    says: This is the floor, which is 0 by
    slow: true
    code: |
      from keras.callbacks import EarlyStopping, ReduceLROnPlateau

      def train_forecaster(model, X, y):
          history = model.fit(
              x=X,
              y=y,
              batch_size=32,
              epochs=100,
              validation_split=0.1,
              callbacks=[
                  EarlyStopping(patience=10, restore_best_weights=True),
                  ReduceLROnPlateau(factor=0.5, patience=5, min_lr=10e-6),
              ],
          )
          return history
  a-validation-also-trained-on:
    cause: Validates on the last tenth but still trains on all of X.
    says: A loss on examples that were trained on
    slow: true
    code: |
      def train_forecaster(model, X, y):
          cut = int(0.9 * len(X))
          X_val, y_val = X[cut:], y[cut:]
          cbs = []
          cbs.append(keras.callbacks.EarlyStopping('val_loss', patience=10, restore_best_weights=True))
          cbs.append(keras.callbacks.ReduceLROnPlateau('val_loss', factor=1/2, patience=5, min_lr=0.000001))
          return model.fit(X, y, validation_data=(X_val, y_val), batch_size=32, epochs=100, callbacks=cbs, verbose=0)
  a-random-validation-split:
    cause: train_test_split shuffles by default, so validation is a random tenth rather than the last.
    says: Neighbouring windows overlap, so hold back the end
    slow: true
    code: |
      from sklearn.model_selection import train_test_split

      def train_forecaster(model, X, y):
          Xtr, Xva, ytr, yva = train_test_split(X, y, test_size=0.1, random_state=42)
          stop = keras.callbacks.EarlyStopping(patience=10, restore_best_weights=True)
          slow = keras.callbacks.ReduceLROnPlateau(patience=5, factor=0.5, min_lr=1e-6)
          hist = model.fit(Xtr, ytr, batch_size=32, epochs=100, validation_data=(Xva, yva),
                           callbacks=[stop, slow], verbose=0)
          return hist
  a-positional-and-by-hand:
    slow: true
    code: |
      def train_forecaster(model, X, y):
          held = -(-len(y) // 10)
          watch = dict(monitor="val_loss", mode="min")
          options = {
              "validation_data": (X[-held:], y[-held:]),
              "shuffle": False,
              "verbose": 0,
              "callbacks": [
                  keras.callbacks.ReduceLROnPlateau(factor=2**-1, patience=5, min_lr=10**-6, **watch),
                  keras.callbacks.EarlyStopping(patience=10, restore_best_weights=True, **watch),
              ],
          }
          return model.fit(X[:-held], y[:-held], 32, 100, **options)
  b-best-weights-not-restored:
    cause: EarlyStopping is not asked to restore the best weights.
    says: By default it keeps the last weights, not
    slow: true
    code: |
      def train_forecaster(model, X, y):
          es = keras.callbacks.EarlyStopping(monitor='val_loss', patience=10)
          rlr = keras.callbacks.ReduceLROnPlateau(monitor='val_loss', factor=0.5, patience=5, min_lr=1e-6)
          history = model.fit(X, y, epochs=100, batch_size=32, validation_split=0.1, callbacks=[es, rlr], verbose=0)
          return history
  b-random-validation-split:
    cause: train_test_split shuffles, so validation is a random tenth rather than the last tenth.
    says: Neighbouring windows overlap, so hold back the end
    slow: true
    code: |
      from sklearn.model_selection import train_test_split
      from keras.callbacks import EarlyStopping, ReduceLROnPlateau

      def train_forecaster(model, X, y):
          X_train, X_val, y_train, y_val = train_test_split(X, y, test_size=0.1, random_state=42)
          return model.fit(
              X_train, y_train,
              validation_data=(X_val, y_val),
              batch_size=32,
              epochs=100,
              callbacks=[
                  EarlyStopping(patience=10, restore_best_weights=True),
                  ReduceLROnPlateau(factor=0.5, patience=5, min_lr=1e-6),
              ],
          )
  b-trains-on-validation-too:
    cause: Validates on the last tenth but also trains on it.
    says: A loss on examples that were trained on
    slow: true
    code: |
      def train_forecaster(model, X, y):
          k = len(X) // 10
          cbs = []
          cbs.append(keras.callbacks.EarlyStopping(patience=10, restore_best_weights=True))
          cbs.append(keras.callbacks.ReduceLROnPlateau(patience=5, factor=1/2, min_lr=0.000001))
          return model.fit(x=X, y=y, batch_size=32, epochs=100, validation_data=(X[-k:], y[-k:]), callbacks=cbs, verbose=0)
  b-ten-e-minus-six:
    cause: Writes 10e-6, which is 1e-5, for the least learning rate.
    says: This is the floor, which is 0 by
    slow: true
    code: |
      def train_forecaster(model, X, y):
          stopper = keras.callbacks.EarlyStopping("val_loss", patience=10, restore_best_weights=True)
          scheduler = keras.callbacks.ReduceLROnPlateau("val_loss", factor=.5, patience=5, min_lr=10e-6)
          cfg = dict(batch_size=32, epochs=100, validation_split=.1, shuffle=False, verbose=0)
          return model.fit(X, y, callbacks=[stopper, scheduler], **cfg)
  b-manual-split-positional:
    slow: true
    code: |
      def train_forecaster(model, X, y):
          cut = len(y) - int(np.ceil(len(y) / 10))
          (Xa, Xb), (ya, yb) = np.split(X, [cut]), np.split(y, [cut])
          watchers = [
              keras.callbacks.ReduceLROnPlateau("val_loss", 0.5, 5, mode="min", min_lr=10**-6),
              keras.callbacks.EarlyStopping(mode="min", patience=10, restore_best_weights=True),
          ]
          return model.fit(Xa, ya, 32, 100, 0, watchers, validation_data=(Xb, yb), shuffle=False)

build_vocabulary:
  a-enumerate-before-filter:
    cause: Numbers the words before dropping the rare ones, leaving gaps in the ids.
    says: The words that you leave out still use
    slow: true
    code: |
      def build_vocabulary(sentences, min_count=1):
          freq = Counter(w for s in sentences for w in s)
          ids = {w: i for i, (w, c) in enumerate(freq.items(), start=2) if c >= min_count}
          return {"<PAD>": 0, "<UNK>": 1, **ids}
  a-most-common-order:
    cause: Numbers words by frequency instead of first appearance.
    says: Your commonest word comes first
    slow: true
    code: |
      def build_vocabulary(sentences, min_count=1):
          counter = Counter()
          for sentence in sentences:
              counter.update(sentence)
          word2idx = {'<PAD>': 0, '<UNK>': 1}
          for word, count in counter.most_common():
              if count >= min_count:
                  word2idx[word] = len(word2idx)
          return word2idx
  a-id-when-count-reached:
    cause: Gives a word its id when its count reaches min_count, so the order is not that of first appearance.
    says: It is right for min_count
    slow: true
    code: |
      def build_vocabulary(sentences, min_count=1):
          vocab = {"<PAD>": 0, "<UNK>": 1}
          seen = {}
          next_id = 2
          for sent in sentences:
              for tok in sent:
                  seen[tok] = seen.get(tok, 0) + 1
                  if seen[tok] == min_count:
                      vocab[tok] = next_id
                      next_id += 1
          return vocab
  a-fromkeys-and-count:
    slow: true
    code: |
      import itertools

      def build_vocabulary(sentences, min_count=1):
          stream = list(itertools.chain.from_iterable(sentences))
          tally = Counter(stream)
          kept = filter(lambda w: not tally[w] < min_count, dict.fromkeys(stream))
          return dict(zip(itertools.chain(("<PAD>", "<UNK>"), kept), itertools.count()))
  b-gaps-in-ids:
    cause: Numbers the words before filtering the rare ones, which leaves gaps in the ids.
    says: The words that you leave out still use
    slow: true
    code: |
      def build_vocabulary(sentences, min_count=1):
          freq = Counter(w for s in sentences for w in s)
          word2idx = {w: i for i, (w, c) in enumerate(freq.items(), start=2) if c >= min_count}
          return {"<PAD>": 0, "<UNK>": 1, **word2idx}
  b-ordered-by-frequency:
    cause: Numbers the words by frequency rather than by first appearance.
    says: Your commonest word comes first
    slow: true
    code: |
      def build_vocabulary(sentences, min_count=1):
          counter = Counter()
          for tokens in sentences:
              counter.update(tokens)
          itos = ['<PAD>', '<UNK>'] + [tok for tok, n in counter.most_common() if n >= min_count]
          stoi = {tok: i for i, tok in enumerate(itos)}
          return stoi
  b-id-given-on-reaching-count:
    cause: A word gets its id when its count reaches min_count, not in order of first appearance.
    says: It is right for min_count
    slow: true
    code: |
      def build_vocabulary(sentences, min_count=1):
          vocab = {"<PAD>": 0, "<UNK>": 1}
          seen = {}
          for sentence in sentences:
              for word in sentence:
                  seen[word] = seen.get(word, 0) + 1
                  if seen[word] >= min_count and word not in vocab:
                      vocab[word] = len(vocab)
          return vocab
  b-unique-with-first-index:
    slow: true
    code: |
      def build_vocabulary(sentences, min_count=1):
          flat = np.array(sum(sentences, []), dtype=object)
          words, first, times = np.unique(flat, return_index=True, return_counts=True)
          kept = [words[j] for j in np.argsort(first) if times[j] >= min_count]
          return dict(zip(["<PAD>", "<UNK>", *kept], range(len(kept) + 2)))

encode_and_pad:
  a-truncates-the-front:
    cause: pad_sequences is left at truncating="pre", so a long sentence keeps its last words.
    says: A long sentence keeps its last words, which
    slow: true
    code: |
      def encode_and_pad(sentences, vocabulary, max_len):
          seqs = [[vocabulary.get(w, 1) for w in s] for s in sentences]
          return keras.utils.pad_sequences(seqs, maxlen=max_len, padding="post")
  a-float-ids:
    cause: Fills a default np.zeros array, so the ids are floats.
    says: NumPy makes floats unless you give it a
    slow: true
    code: |
      def encode_and_pad(sentences, vocabulary, max_len):
          arr = np.zeros((len(sentences), max_len))
          for i in range(len(sentences)):
              for j in range(min(max_len, len(sentences[i]))):
                  word = sentences[i][j]
                  if word in vocabulary:
                      arr[i][j] = vocabulary[word]
                  else:
                      arr[i][j] = vocabulary["<UNK>"]
          return arr
  a-pads-callers-lists:
    cause: Extends each short sentence in place with "<PAD>", changing the argument.
    says: The caller still needs it as it was
    slow: true
    code: |
      def encode_and_pad(sentences, vocabulary, max_len):
          rows = []
          for words in sentences:
              words += ["<PAD>"] * (max_len - len(words))
              rows.append([vocabulary.get(word, 1) for word in words[:max_len]])
          return np.array(rows, dtype=int)
  a-endless-padding:
    slow: true
    code: |
      from itertools import chain, islice, repeat

      def encode_and_pad(sentences, vocabulary, max_len):
          def row(words):
              return islice(chain(map(vocabulary.get, words, repeat(1)), repeat(0)), max_len)

          flat = np.fromiter(chain.from_iterable(map(row, sentences)), dtype=np.int32)
          return flat.reshape(len(sentences), max_len)
  b-float-array:
    cause: np.zeros is left at its default dtype, so the ids are floats.
    says: NumPy makes floats unless you give it a
    slow: true
    code: |
      def encode_and_pad(sentences, vocabulary, max_len):
          X = np.zeros((len(sentences), max_len))
          for i in range(len(sentences)):
              for j in range(min(len(sentences[i]), max_len)):
                  if sentences[i][j] in vocabulary:
                      X[i][j] = vocabulary[sentences[i][j]]
                  else:
                      X[i][j] = 1
          return X
  b-pad-sequences-truncates-front:
    cause: pad_sequences is left at truncating="pre", so long sentences keep their last words.
    says: A long sentence keeps its last words, which
    slow: true
    code: |
      def encode_and_pad(sentences, vocabulary, max_len):
          seqs = [[vocabulary.get(w, vocabulary["<UNK>"]) for w in s] for s in sentences]
          return keras.utils.pad_sequences(seqs, maxlen=max_len, padding="post")
  b-pads-the-callers-lists:
    cause: Appends "<PAD>" to the caller's sentences with +=.
    says: The caller still needs it as it was
    slow: true
    code: |
      def encode_and_pad(sentences, vocabulary, max_len):
          rows = []
          for sent in sentences:
              if len(sent) < max_len:
                  sent += ["<PAD>"] * (max_len - len(sent))
              rows.append([vocabulary.get(tok, 1) for tok in sent[:max_len]])
          return np.array(rows, dtype=int)
  b-endless-zeros:
    slow: true
    code: |
      from itertools import chain, islice, repeat

      def encode_and_pad(sentences, vocabulary, max_len):
          def row(words):
              return islice(chain(map(vocabulary.get, words, repeat(1)), repeat(0)), max_len)

          ids = np.fromiter(chain.from_iterable(map(row, sentences)), dtype=np.int32)
          return ids.reshape(len(sentences), max_len)

build_ner_model:
  a-no-mask:
    cause: The embedding does not set mask_zero=True.
    says: see mask_zero on an Embedding, or Masking for
    slow: true
    code: |
      from keras.layers import LSTM, Bidirectional, Dense, Dropout, Embedding, TimeDistributed

      def build_ner_model(n_words, n_tags, max_len):
          model = keras.Sequential([
              keras.Input(shape=(max_len,)),
              Embedding(input_dim=n_words, output_dim=64),
              Bidirectional(LSTM(128, return_sequences=True)),
              Dropout(0.3),
              Bidirectional(LSTM(64, return_sequences=True)),
              Dropout(0.3),
              TimeDistributed(Dense(n_tags, activation="softmax")),
          ])
          model.compile(optimizer="adam", loss="categorical_crossentropy", metrics=["accuracy"])
          return model
  a-two-spare-rows:
    cause: Adds two embedding rows for the reserved ids although n_words already includes them.
    says: It needs one row for each id
    slow: true
    code: |
      def build_ner_model(n_words, n_tags, max_len):
          kl = keras.layers
          ids = keras.Input((max_len,), dtype="int32")
          x = kl.Embedding(n_words + 2, 64, mask_zero=True)(ids)
          for size in (128, 64):
              x = kl.Bidirectional(kl.LSTM(size, return_sequences=True))(x)
              x = kl.Dropout(0.3)(x)
          tagger = keras.Model(ids, kl.Dense(n_tags, activation="softmax")(x))
          tagger.compile("adam", "sparse_categorical_crossentropy")
          return tagger
  a-units-from-output-shape:
    cause: Takes the LSTM sizes from the output-shape column, 256 and 128 each way.
    says: Compare its size with the handout
    slow: true
    code: |
      def build_ner_model(n_words, n_tags, max_len):
          m = keras.models.Sequential()
          m.add(keras.layers.Input(shape=(max_len,)))
          m.add(keras.layers.Embedding(n_words, 64, mask_zero=True))
          m.add(keras.layers.Bidirectional(keras.layers.LSTM(256, return_sequences=True)))
          m.add(keras.layers.Dropout(0.3))
          m.add(keras.layers.Bidirectional(keras.layers.LSTM(128, return_sequences=True)))
          m.add(keras.layers.Dropout(0.3))
          m.add(keras.layers.Dense(n_tags, activation='softmax'))
          m.compile(optimizer=keras.optimizers.Adam(), loss='sparse_categorical_crossentropy', metrics=['acc'])
          return m
  a-last-state-only:
    cause: The second bidirectional LSTM does not return sequences, so there is one output per sentence.
    says: Look at return_sequences on the second bidirectional LSTM
    slow: true
    code: |
      from keras import layers

      def build_ner_model(n_words: int, n_tags: int, max_len: int) -> keras.Model:
          inputs = keras.Input(shape=(max_len,), name="word_ids")
          embedded = layers.Embedding(n_words, 64, mask_zero=True)(inputs)
          lower = layers.Dropout(0.3)(layers.Bidirectional(layers.LSTM(128, return_sequences=True))(embedded))
          upper = layers.Dropout(0.3)(layers.Bidirectional(layers.LSTM(64))(lower))
          outputs = layers.Dense(n_tags, activation="softmax", name="tags")(upper)
          model = keras.Model(inputs, outputs)
          model.compile(optimizer="adam", loss=keras.losses.SparseCategoricalCrossentropy())
          return model
  a-sequences-on-wrapper:
    cause: Passes return_sequences to Bidirectional instead of to the LSTM, which raises an error.
    says: That call is given an option that it
    slow: true
    code: |
      def bilstm(units):
          return keras.layers.Bidirectional(keras.layers.LSTM(units), return_sequences=True)

      def build_ner_model(n_words, n_tags, max_len):
          net = keras.Sequential([keras.Input((max_len,)),
                                  keras.layers.Embedding(n_words, 64, mask_zero=True),
                                  bilstm(128), keras.layers.Dropout(.3),
                                  bilstm(64), keras.layers.Dropout(.3),
                                  keras.layers.Dense(n_tags, "softmax")])
          net.compile(optimizer="adam", loss="sparse_categorical_crossentropy")
          return net
  a-explicit-backward-layers:
    slow: true
    code: |
      from functools import partial, reduce

      def build_ner_model(n_words, n_tags, max_len):
          lstm = partial(keras.layers.LSTM, return_sequences=True)
          pipeline = [keras.layers.Embedding(n_words, 64, mask_zero=True)]
          for width in 128, 64:
              pipeline += [
                  keras.layers.Bidirectional(lstm(width), backward_layer=lstm(width, go_backwards=True)),
                  keras.layers.Dropout(3 / 10),
              ]
          pipeline.append(keras.layers.Dense(n_tags, activation=keras.activations.softmax))
          ids = keras.Input((max_len,), dtype="int64")
          model = keras.Model(ids, reduce(lambda t, layer: layer(t), pipeline, ids))
          model.compile(keras.optimizers.Adam(), keras.losses.CategoricalCrossentropy())
          return model
  b-padding-idx-not-masked:
    cause: The embedding does not set mask_zero.
    says: see mask_zero on an Embedding, or Masking for
    slow: true
    code: |
      from keras import layers

      def build_ner_model(n_words, n_tags, max_len):
          model = keras.Sequential([
              keras.Input(shape=(max_len,), dtype="int32"),
              layers.Embedding(input_dim=n_words, output_dim=64),
              layers.Bidirectional(layers.LSTM(128, return_sequences=True)),
              layers.Dropout(0.3),
              layers.Bidirectional(layers.LSTM(64, return_sequences=True)),
              layers.Dropout(0.3),
              layers.Dense(n_tags, activation="softmax"),
          ])
          model.compile(optimizer="adam", loss="sparse_categorical_crossentropy")
          return model
  b-one-extra-embedding-row:
    cause: The embedding has n_words + 1 rows although n_words already counts the padding id.
    says: It needs one row for each id
    slow: true
    code: |
      from keras.layers import Input, Embedding, Bidirectional, LSTM, Dropout, Dense, TimeDistributed

      def build_ner_model(n_words, n_tags, max_len):
          input_word = Input(shape=(max_len,))
          X = Embedding(n_words + 1, 64, mask_zero=True)(input_word)
          X = Bidirectional(LSTM(units=128, return_sequences=True))(X)
          X = Dropout(0.3)(X)
          X = Bidirectional(LSTM(units=64, return_sequences=True))(X)
          X = Dropout(0.3)(X)
          out = Dense(n_tags, activation='softmax')(X)
          model = keras.Model(inputs=input_word, outputs=out)
          model.compile(optimizer='adam', loss='categorical_crossentropy', metrics=['accuracy'])
          return model
  b-softmax-with-from-logits:
    cause: The loss is told to expect logits although the model outputs softmax probabilities.
    says: Look at from_logits
    slow: true
    code: |
      def build_ner_model(n_words, n_tags, max_len):
          kl = keras.layers
          stack = [keras.Input((max_len,)), kl.Embedding(n_words, 64, mask_zero=True)]
          for u in [128, 64]:
              stack += [kl.Bidirectional(kl.LSTM(u, return_sequences=True)), kl.Dropout(0.3)]
          tagger = keras.Sequential(stack + [kl.Dense(n_tags, "softmax")])
          tagger.compile(keras.optimizers.Adam(), keras.losses.SparseCategoricalCrossentropy(from_logits=True))
          return tagger
  b-explicit-backward-layers:
    slow: true
    code: |
      from functools import reduce

      def _both_ways(units):
          return keras.layers.Bidirectional(
              keras.layers.LSTM(units, return_sequences=True),
              backward_layer=keras.layers.LSTM(units, return_sequences=True, go_backwards=True),
          )

      def build_ner_model(n_words, n_tags, max_len):
          ids = keras.Input((max_len,), dtype="int32")
          pipeline = (
              keras.layers.Embedding(n_words, 64, mask_zero=True),
              _both_ways(128), keras.layers.Dropout(0.3),
              _both_ways(64), keras.layers.Dropout(0.3),
              keras.layers.Dense(n_tags), keras.layers.Activation("softmax"),
          )
          model = keras.Model(ids, reduce(lambda t, layer: layer(t), pipeline, ids))
          model.compile(keras.optimizers.Adam(), keras.losses.CategoricalCrossentropy())
          return model

tag_sentence:
  a-long-sentence-cut:
    cause: Gives no "O" tags to words past max_len, so the list is too short.
    says: A sentence longer than max_len gets too few
    slow: true
    code: |
      def tag_sentence(words, model, vocabulary, tag_names, max_len):
          ids = encode_and_pad([words], vocabulary, max_len)
          best = model.predict(ids, verbose=0)[0].argmax(axis=-1)
          return [tag_names[k] for k in best[:len(words)]]
  a-sentence-not-wrapped:
    cause: Passes words rather than [words] to encode_and_pad, so each word is treated as a sentence of letters.
    says: encode_and_pad takes a list of sentences
    slow: true
    code: |
      def tag_sentence(words, model, vocabulary, tag_names, max_len):
          x = encode_and_pad(words, vocabulary, max_len)
          probs = np.asarray(model(x))
          tags = []
          for i in range(len(words)):
              if i < max_len:
                  tags.append(tag_names[int(np.argmax(probs[0, i]))])
              else:
                  tags.append("O")
          return tags
  a-notebook-tag-list:
    cause: Looks tags up in the notebook's TAGS instead of the tag_names argument.
    says: Use the tag_names argument
    slow: true
    code: |
      def tag_sentence(words, model, vocabulary, tag_names, max_len):
          p = model.predict_on_batch(encode_and_pad([words], vocabulary, max_len))
          pred = [TAGS[j] for j in np.argmax(p, axis=2)[0]]
          pred = pred + ['O'] * len(words)
          return pred[:len(words)]
  a-dict-of-positions:
    slow: true
    code: |
      def tag_sentence(words, model, vocabulary, tag_names, max_len):
          batch = encode_and_pad(sentences=[words], vocabulary=vocabulary, max_len=max_len)
          (table,) = np.asarray(model(batch, training=False)).tolist()
          chosen = {at: tag_names[row.index(max(row))] for at, row in enumerate(table)}
          return [chosen.get(at, "O") for at, _ in enumerate(words)]
  b-long-sentence-cut-short:
    cause: Words past max_len get no tag instead of "O".
    says: A sentence longer than max_len gets too few
    slow: true
    code: |
      def tag_sentence(words, model, vocabulary, tag_names, max_len):
          ids = encode_and_pad([words], vocabulary, max_len)
          probs = model.predict(ids, verbose=0)[0]
          return [tag_names[i] for i in probs.argmax(-1)[:len(words)]]
  b-sentence-not-wrapped:
    cause: Passes words rather than [words] to encode_and_pad, so each word is read as a sentence of letters.
    says: encode_and_pad takes a list of sentences
    slow: true
    code: |
      def tag_sentence(words, model, vocabulary, tag_names, max_len):
          x = encode_and_pad(words, vocabulary, max_len)
          pred = np.argmax(model.predict_on_batch(x), axis=2)
          tags = []
          for i in range(len(words)):
              if i < max_len:
                  tags.append(tag_names[pred[0][i]])
              else:
                  tags.append("O")
          return tags
  b-zero-for-letter-o:
    cause: Words past max_len are tagged with the digit "0" instead of the letter "O".
    says: digit zero
    slow: true
    code: |
      def tag_sentence(words, model, vocabulary, tag_names, max_len):
          out = np.asarray(model(encode_and_pad([words], vocabulary, max_len)))
          labels = ['0'] * len(words)
          for pos, row in enumerate(out[0, :len(words)]):
              labels[pos] = tag_names[int(row.argmax())]
          return labels

entity_f1:
  a-last-entity-not-flushed:
    cause: An entity that runs to the end of its sentence is never recorded.
    says: An entity on the last word of a
    slow: true
    code: |
      def get_entities(tags):
          found, start, kind = set(), None, None
          for i, tag in enumerate(tags):
              if tag.startswith("I-") and tag[2:] == kind:
                  continue
              if kind is not None:
                  found.add((start, i - 1, kind))
              start, kind = (None, None) if tag == "O" else (i, tag[2:])
          return found

      def entity_f1(true_tags, predicted_tags):
          tp = n_true = n_pred = 0
          for gold, guess in zip(true_tags, predicted_tags):
              g, p = get_entities(gold), get_entities(guess)
              tp += len(g & p)
              n_true += len(g)
              n_pred += len(p)
          precision = tp / n_pred if n_pred else 0.0
          recall = tp / n_true if n_true else 0.0
          f1 = 2 * precision * recall / (precision + recall) if tp else 0.0
          return precision, recall, f1
  a-only-b-starts:
    cause: A stray I- tag is ignored instead of starting an entity.
    says: An I- tag with nothing to continue is
    slow: true
    code: |
      def entity_f1(true_tags, predicted_tags):
          def spans(corpus):
              out = []
              for s, tags in enumerate(corpus):
                  for i in range(len(tags)):
                      if tags[i][0] == 'B':
                          j = i + 1
                          while j < len(tags) and tags[j] == 'I' + tags[i][1:]:
                              j += 1
                          out.append((s, i, j, tags[i][2:]))
              return set(out)

          T, P = spans(true_tags), spans(predicted_tags)
          hit = len(T & P)
          if hit == 0:
              return 0.0, 0.0, 0.0
          p, r = hit / len(P), hit / len(T)
          return p, r, 2 * p * r / (p + r)
  a-no-sentence-number:
    cause: Pools spans in one set without their sentence number, so spans from different sentences merge and match.
    says: Entities at the same positions of different sentences
    slow: true
    code: |
      def _chunks(tags):
          chunks = []
          for pos, tag in enumerate(tags):
              if tag == "O":
                  continue
              prefix, label = tag.split("-", 1)
              if prefix == "I" and chunks and chunks[-1][0] == label and chunks[-1][2] == pos - 1:
                  chunks[-1] = (label, chunks[-1][1], pos)
              else:
                  chunks.append((label, pos, pos))
          return chunks

      def _ratio(a, b):
          return a / b if b > 0 else 0.0

      def entity_f1(true_tags, predicted_tags):
          gold = {c for tags in true_tags for c in _chunks(tags)}
          pred = {c for tags in predicted_tags for c in _chunks(tags)}
          p = _ratio(len(gold & pred), len(pred))
          r = _ratio(len(gold & pred), len(gold))
          return p, r, _ratio(2 * p * r, p + r)
  a-f1-unguarded:
    cause: Guards precision and recall but not F1, so no correct entities raises ZeroDivisionError.
    says: Ordinary cases work
    slow: true
    code: |
      def entity_f1(true_tags, predicted_tags):
          both = []
          for data in (true_tags, predicted_tags):
              ents = []
              for n, sent in enumerate(data):
                  prev = "O"
                  for k, t in enumerate(sent):
                      if t[0] == "I" and prev[2:] == t[2:]:
                          ents[-1][2] = k
                      elif t != "O":
                          ents.append([n, k, k, t[2:]])
                      prev = t
              both.append(set(map(tuple, ents)))
          real, guessed = both
          correct = len(real.intersection(guessed))
          P = correct / len(guessed) if len(guessed) != 0 else 0.0
          R = correct / len(real) if len(real) != 0 else 0.0
          return P, R, 2 * P * R / (P + R)
  a-i-continues-any-type:
    cause: An I- tag continues the open entity even when its type differs.
    says: An I- tag continues the open entity even
    slow: true
    code: |
      def extract(sentence):
          entities = []
          current = None
          for index, tag in enumerate(sentence):
              if tag == "O":
                  current = None
              elif tag.startswith("B-") or current is None:
                  current = {"type": tag[2:], "first": index, "last": index}
                  entities.append(current)
              else:
                  current["last"] = index
          return entities

      def entity_f1(true_tags, predicted_tags):
          truths = [extract(s) for s in true_tags]
          guesses = [extract(s) for s in predicted_tags]
          correct = sum(e in t for t, g in zip(truths, guesses) for e in g)
          precision = correct / max(sum(map(len, guesses)), 1)
          recall = correct / max(sum(map(len, truths)), 1)
          if precision + recall == 0:
              return precision, recall, 0.0
          return precision, recall, 2 * precision * recall / (precision + recall)
  a-mean-over-sentences:
    cause: Scores each sentence and averages, instead of adding the counts before dividing.
    says: You average the sentences' scores
    slow: true
    code: |
      def entity_f1(true_tags, predicted_tags):
          def ents(seq):
              res, i = set(), 0
              while i < len(seq):
                  j = i + 1
                  if seq[i] != "O":
                      while j < len(seq) and seq[j] == "I-" + seq[i][2:]:
                          j += 1
                      res.add((i, j, seq[i][2:]))
                  i = j
              return res

          div = lambda a, b: a / b if b else 0.0
          rows = []
          for t, p in zip(map(ents, true_tags), map(ents, predicted_tags)):
              prec, rec = div(len(t & p), len(p)), div(len(t & p), len(t))
              rows.append((prec, rec, div(2 * prec * rec, prec + rec)))
          if not rows:
              return 0.0, 0.0, 0.0
          return tuple(float(v) for v in np.mean(rows, axis=0))
  a-regex-spans:
    slow: true
    code: |
      import re

      ENTITY = re.compile(r"\[[BI]-([^\]]+)\](?:\[I-\1\])*")

      def entity_f1(true_tags, predicted_tags):
          def find(corpus):
              for number, tags in enumerate(corpus):
                  text = "".join(f"[{t}]" for t in tags)
                  for hit in ENTITY.finditer(text):
                      yield number, text.count("[", 0, hit.start()), hit[0].count("["), hit[1]

          gold, mine = frozenset(find(true_tags)), frozenset(find(predicted_tags))
          k = len(gold & mine)
          try:
              return k / len(mine), k / len(gold), 2 * k / (len(gold) + len(mine))
          except ZeroDivisionError:
              return 0.0, 0.0, 0.0
  b-sentence-index-left-out:
    cause: Entities are pooled in a set without their sentence number, so equal spans in different sentences merge or match.
    says: Entities at the same positions of different sentences
    slow: true
    code: |
      def get_entities(corpus):
          found = set()
          for tags in corpus:
              i = 0
              while i < len(tags):
                  if tags[i] == "O":
                      i += 1
                      continue
                  kind, j = tags[i][2:], i + 1
                  while j < len(tags) and tags[j] == "I-" + kind:
                      j += 1
                  found.add((i, j, kind))
                  i = j
          return found

      def entity_f1(true_tags, predicted_tags):
          gold, pred = get_entities(true_tags), get_entities(predicted_tags)
          tp = len(gold & pred)
          p = tp / len(pred) if pred else 0.0
          r = tp / len(gold) if gold else 0.0
          return p, r, (2 * p * r / (p + r) if p + r else 0.0)
  b-last-entity-not-closed:
    cause: An entity that runs to the end of its sentence is never recorded.
    says: An entity on the last word of a
    slow: true
    code: |
      def entity_f1(true_tags, predicted_tags):
          def spans(seq):
              res = []
              start, cur = None, None
              for i, t in enumerate(seq):
                  if cur is not None and t != 'I-' + cur:
                      res.append((cur, start, i - 1))
                      cur = None
                  if cur is None and t != 'O':
                      start, cur = i, t[2:]
              return res

          correct = n_true = n_pred = 0
          for a, b in zip(true_tags, predicted_tags):
              A, B = spans(a), spans(b)
              n_true += len(A)
              n_pred += len(B)
              correct += len([e for e in B if e in A])
          if correct == 0:
              return 0.0, 0.0, 0.0
          P, R = correct / n_pred, correct / n_true
          return P, R, 2 * P * R / (P + R)
  b-stray-inside-tag-ignored:
    cause: Only B- tags start entities, so an I- tag that continues nothing is dropped.
    says: An I- tag with nothing to continue is
    slow: true
    code: |
      def chunks(all_tags):
          for s, tags in enumerate(all_tags):
              for first, tag in enumerate(tags):
                  if tag.startswith("B-"):
                      last = first
                      while tags[last + 1:last + 2] == ["I" + tag[1:]]:
                          last += 1
                      yield s, first, last, tag[2:]

      def safe_div(a, b):
          return a / b if b else 0.0

      def entity_f1(true_tags, predicted_tags):
          T, P = set(chunks(true_tags)), set(chunks(predicted_tags))
          prec, rec = safe_div(len(T & P), len(P)), safe_div(len(T & P), len(T))
          return prec, rec, safe_div(2 * prec * rec, prec + rec)
  b-inside-tag-ignores-type:
    cause: An I- tag continues the entity before it even when their types differ.
    says: An I- tag continues the open entity even
    slow: true
    code: |
      def entity_f1(true_tags, predicted_tags):
          both = []
          for data in (true_tags, predicted_tags):
              ents = []
              for sid in range(len(data)):
                  prev = "O"
                  for k, tag in enumerate(data[sid]):
                      if tag[0] == "I" and prev != "O":
                          ents[-1][2] = k
                      elif tag != "O":
                          ents.append([sid, k, k, tag.split("-")[1]])
                      prev = tag
              both.append(ents)
          real, guess = both
          hits = sum(1 for e in guess if e in real)
          precision = hits / max(len(guess), 1)
          recall = hits / max(len(real), 1)
          f1 = 2 * hits / max(len(real) + len(guess), 1)
          return precision, recall, f1
  b-f1-divides-by-zero:
    cause: Precision and recall are guarded but F1 is not, so it raises when nothing is correct.
    says: Ordinary cases work
    slow: true
    code: |
      def extract(tagList):
          entities = {}
          begin = None
          for idx, tg in enumerate(tagList):
              if tg == "O":
                  continue
              if tg[0] == "B" or idx == 0 or tagList[idx-1][2:] != tg[2:]:
                  begin = idx
              entities[begin] = (idx, tg[2:])
          return set(entities.items())

      def entity_f1(true_tags, predicted_tags):
          TP = FP = FN = 0
          for i in range(len(true_tags)):
              t = extract(true_tags[i])
              p = extract(predicted_tags[i])
              TP += len(t & p)
              FP += len(p - t)
              FN += len(t - p)
          precision = TP/(TP+FP) if TP+FP > 0 else 0.0
          recall = TP/(TP+FN) if TP+FN > 0 else 0.0
          f1 = 2*precision*recall/(precision+recall)
          return (precision, recall, f1)
  b-regex-spans:
    slow: true
    code: |
      import re

      _ENTITY = re.compile(r"<[BI]-([^>]+)>(?:<I-\1>)*")

      def _entities(corpus):
          for s, tags in enumerate(corpus):
              text = "".join(f"<{t}>" for t in tags)
              for hit in _ENTITY.finditer(text):
                  yield s, text.count("<", 0, hit.start()), hit[0].count("<"), hit[1]

      def entity_f1(true_tags, predicted_tags):
          gold, guess = (set(_entities(c)) for c in (true_tags, predicted_tags))
          ok = len(gold & guess)
          return tuple(ok / d if d else 0.0 for d in (len(guess), len(gold), (len(gold) + len(guess)) / 2))

mask_rare_words:
  a-istitle:
    cause: Uses str.istitle, so McLeod and Vice-chancellor become "<other>".
    says: is false for a word such as McLeod
    slow: true
    code: |
      def mask_rare_words(sentences, counts, min_count=2):
          def swap(w):
              if counts.get(w, 0) >= min_count:
                  return w
              if w.isupper():
                  return "<UPPER>"
              if w.istitle():
                  return "<Title>"
              return "<other>"

          return [list(map(swap, s)) for s in sentences]
  a-plain-dict-lookup:
    cause: Indexes counts directly, so an unseen word raises KeyError.
    says: counts is a plain dict, so square brackets
    slow: true
    code: |
      def mask_rare_words(sentences, counts, min_count=2):
          return [
              [
                  w if counts[w] >= min_count else "<UPPER>" if w.isupper() else "<Title>" if w[:1].isupper() else "<other>"
                  for w in s
              ]
              for s in sentences
          ]
  a-shallow-copy:
    cause: Copies only the outer list, so the caller's sentences are overwritten.
    says: still shares the lists
    slow: true
    code: |
      def mask_rare_words(sentences, counts, min_count=2):
          masked = sentences.copy()
          for i, sentence in enumerate(masked):
              for j, word in enumerate(sentence):
                  if counts.get(word, 0) < min_count:
                      if word.isupper():
                          masked[i][j] = '<UPPER>'
                      elif word[0].isupper():
                          masked[i][j] = '<Title>'
                      else:
                          masked[i][j] = '<other>'
          return masked
  a-table-of-rules:
    slow: true
    code: |
      def mask_rare_words(sentences, counts, min_count=2):
          common = {w for w, n in counts.items() if n >= min_count}

          def options(w):
              yield w in common, w
              yield w.isupper(), "<UPPER>"
              yield w[:1].isupper(), "<Title>"
              yield True, "<other>"

          return [[next(text for fits, text in options(w) if fits) for w in s] for s in sentences]
  b-istitle-for-capital:
    cause: Uses str.istitle, which rejects words such as McLeod and Vice-chancellor.
    says: is false for a word such as McLeod
    slow: true
    code: |
      def mask_rare_words(sentences, counts, min_count=2):
          def mask(w):
              if counts.get(w, 0) >= min_count:
                  return w
              if w.isupper():
                  return "<UPPER>"
              return "<Title>" if w.istitle() else "<other>"
          return [list(map(mask, s)) for s in sentences]
  b-shallow-copy:
    cause: Copies only the outer list, so the caller's sentences are overwritten.
    says: still shares the lists
    slow: true
    code: |
      def mask_rare_words(sentences, counts, min_count=2):
          new = sentences.copy()
          for i, sent in enumerate(new):
              for j, word in enumerate(sent):
                  if word not in counts or counts[word] < min_count:
                      if word.isupper():
                          new[i][j] = '<UPPER>'
                      elif word[0].isupper():
                          new[i][j] = '<Title>'
                      else:
                          new[i][j] = '<other>'
          return new
  b-at-most-min-count:
    cause: Also masks words whose count equals min_count.
    says: A word whose count equals min_count is replaced
    slow: true
    code: |
      def placeholder(token):
          return "<UPPER>" if token.isupper() else "<Title>" if token[:1].isupper() else "<other>"

      def mask_rare_words(sentences, counts, min_count=2):
          common = {token for token, n in counts.items() if n > min_count}
          return [[t if t in common else placeholder(t) for t in line] for line in sentences]

false_positives_at_recall:
  a-ties-split:
    cause: Walks down the sorted cards and stops at the needed fraud, missing genuine cards tied at the threshold.
    says: A genuine score that equals the threshold raises
    slow: true
    code: |
      def false_positives_at_recall(labels, scores, recall=0.9):
          total = sum(labels)
          tp = fp = 0
          for score, label in sorted(zip(scores, labels), reverse=True):
              if label == 1:
                  tp += 1
              else:
                  fp += 1
              if tp / total >= recall:
                  break
          return fp
  a-frauds-rounded-down:
    cause: Truncates the number of frauds needed instead of rounding up, so the recall may not be reached.
    says: It is right when the recall asks for
    slow: true
    code: |
      def false_positives_at_recall(labels, scores, recall=0.9):
          fraud = np.sort(scores[labels == 1])[::-1]
          k = max(1, int(recall * len(fraud)))
          return int(np.sum(scores[labels == 0] >= fraud[k - 1]))
  a-thresholds-from-the-bottom:
    cause: Tries thresholds in rising order and takes the first that works, which is the lowest rather than the highest.
    says: That is what the lowest threshold gives
    slow: true
    code: |
      def false_positives_at_recall(labels, scores, recall=0.9):
          is_fraud = labels.astype(bool)
          for threshold in np.unique(scores):
              alarm = scores >= threshold
              if alarm[is_fraud].mean() >= recall:
                  return int(alarm[~is_fraud].sum())
  a-returns-the-rate:
    cause: Returns the false-alarm rate instead of the count of false positives.
    says: Return how many false positives there are, without
    slow: true
    code: |
      from sklearn.metrics import roc_curve

      def false_positives_at_recall(labels, scores, recall=0.9):
          fpr, tpr, thr = roc_curve(labels, scores, drop_intermediate=False)
          idx = np.argmax(tpr >= recall)
          return fpr[idx]
  a-groupby-cumsum:
    slow: true
    code: |
      def false_positives_at_recall(labels, scores, recall=0.9):
          cards = pd.DataFrame({"score": scores, "fraud": labels == 1, "genuine": labels == 0})
          running = cards.groupby("score").sum().sort_index(ascending=False).cumsum()
          enough = running["fraud"] / running["fraud"].max() >= recall
          return running.loc[enough, "genuine"].min()
  b-ties-split:
    cause: Stops at the fraud that reaches the recall, missing genuine cards tied with it.
    says: A genuine score that equals the threshold raises
    slow: true
    code: |
      def false_positives_at_recall(labels, scores, recall=0.9):
          ranked = sorted(zip(scores, labels), reverse=True)
          total = labels.sum()
          tp = fp = 0
          for s, lab in ranked:
              if lab == 1:
                  tp += 1
              else:
                  fp += 1
              if tp / total >= recall:
                  break
          return fp
  b-frauds-needed-rounded-down:
    cause: Rounds the number of frauds needed down, so the recall may not be reached.
    says: It is right when the recall asks for
    slow: true
    code: |
      def false_positives_at_recall(labels, scores, recall=0.9):
          pos = np.sort(scores[labels == 1])[::-1]
          k = max(1, int(recall * len(pos)))
          thr = pos[k - 1]
          return int(((scores >= thr) & (labels == 0)).sum())
  b-lowest-threshold-first:
    cause: Tries thresholds in ascending order and so returns the lowest that reaches the recall, not the highest.
    says: That is what the lowest threshold gives
    slow: true
    code: |
      def false_positives_at_recall(labels, scores, recall=0.9):
          for threshold in np.unique(scores):
              alarm = scores >= threshold
              if np.mean(alarm[labels == 1]) >= recall:
                  return int(np.sum(alarm[labels == 0]))
  b-threshold-grid-zero-to-one:
    cause: Searches a fixed grid of thresholds from 1 to 0, although scores may be any real numbers.
    says: It is right on probabilities
    slow: true
    code: |
      def false_positives_at_recall(labels, scores, recall=0.9):
          y = labels.astype(bool)
          for t in np.linspace(1, 0, 1001):
              y_hat = scores >= t
              TP = np.count_nonzero(y_hat & y)
              FP = np.count_nonzero(y_hat & ~y)
              if TP / y.sum() >= recall:
                  break
          return FP
  b-pandas-groupby:
    slow: true
    code: |
      def false_positives_at_recall(labels, scores, recall=0.9):
          running = (
              pd.DataFrame({"score": scores, "fraud": labels, "genuine": 1 - labels})
              .groupby("score").sum()
              .sort_index(ascending=False)
              .cumsum()
          )
          reached = running["fraud"] / running["fraud"].iloc[-1] >= recall
          return int(running["genuine"][reached.to_numpy()].min())

recent_history:
  a-pad-sequences-int32:
    cause: pad_sequences is left at its default int32 dtype, truncating the features.
    says: Your values are cut to whole numbers
    slow: true
    code: |
      def recent_history(histories, length):
          return keras.utils.pad_sequences(histories, maxlen=length, padding="pre", truncating="pre")
  a-keeps-oldest:
    cause: Keeps the oldest transactions of a long history instead of the newest.
    says: Of a long history you keep the oldest
    slow: true
    code: |
      def recent_history(histories, length):
          N, F = len(histories), histories[0].shape[1]
          batch = np.zeros((N, length, F))
          for n, h in enumerate(histories):
              kept = h[:length]
              batch[n, length - len(kept):] = kept
          return batch
  a-negative-start:
    cause: The start index len(h) - length goes negative for a short history, so some of its rows are lost.
    says: For a short history, T - length is
    slow: true
    code: |
      def recent_history(histories, length):
          cards = []
          for h in histories:
              tail = h[len(h) - length:]
              cards.append(np.pad(tail, ((length - len(tail), 0), (0, 0))))
          return np.stack(cards).astype(float)
  a-bounded-deque:
    slow: true
    code: |
      from collections import deque

      def recent_history(histories, length):
          def window(card):
              rows = deque([[0.0] * card.shape[1]] * length, maxlen=length)
              rows.extend(card.tolist())
              return list(rows)

          return np.array([window(card) for card in histories])
  b-pads-after:
    cause: Puts the rows of zeros after a short history instead of before it.
    says: Your zeros come after the transactions
    slow: true
    code: |
      def recent_history(histories, length):
          batch = np.zeros((len(histories), length, histories[0].shape[1]))
          for i, h in enumerate(histories):
              tail = h[-length:]
              batch[i, :len(tail)] = tail
          return batch
  b-pad-sequences-int-dtype:
    cause: pad_sequences is left at its int32 default, which truncates the float features.
    says: Your values are cut to whole numbers
    slow: true
    code: |
      from keras.utils import pad_sequences

      def recent_history(histories, length):
          return pad_sequences(histories, maxlen=length, padding='pre', truncating='pre')
  b-keeps-oldest:
    cause: A long history keeps its oldest rows instead of its newest.
    says: Of a long history you keep the oldest
    slow: true
    code: |
      def recent_history(histories, length):
          result = []
          for card in histories:
              T, F = card.shape
              if T >= length:
                  result.append(card[:length, :])
              else:
                  result.append(np.vstack((np.zeros((length - T, F)), card)))
          return np.array(result)
  b-pad-then-cut:
    slow: true
    code: |
      recent_history = lambda histories, length: np.stack(
          [np.pad(h, ((length, 0), (0, 0)))[len(h):] for h in histories]
      )

build_fraud_model:
  a-default-learning-rate:
    cause: Makes an Adam with the right rate but compiles with the string "adam", so the rate is 0.001.
    says: It is still Keras's default
    slow: true
    code: |
      def build_fraud_model(length, n_features):
          model = keras.Sequential([
              keras.Input((length, n_features)),
              keras.layers.Masking(mask_value=0.0),
              keras.layers.LSTM(32),
              keras.layers.Dropout(0.2),
              keras.layers.Dense(16, activation="relu"),
              keras.layers.Dense(1, activation="sigmoid"),
          ])
          adam = keras.optimizers.Adam(learning_rate=0.002)
          model.compile(optimizer="adam", loss="binary_crossentropy")
          return model
  a-softmax-on-one-unit:
    cause: The single output unit uses softmax, so it is always 1.
    says: This output must be one probability
    slow: true
    code: |
      from keras.layers import LSTM, Dense, Dropout, Input, Masking

      def build_fraud_model(length, n_features):
          clf = keras.Sequential()
          for layer in (Input((length, n_features)), Masking(), LSTM(32), Dropout(0.2),
                        Dense(16, activation='relu'), Dense(1, activation='softmax')):
              clf.add(layer)
          clf.compile(loss='binary_crossentropy', optimizer=keras.optimizers.Adam(2e-3))
          return clf
  a-masking-bypassed:
    cause: The LSTM reads the raw input rather than the Masking layer's output, so padding is not masked.
    says: You apply a Masking layer, but its result
    slow: true
    code: |
      def build_fraud_model(length: int, n_features: int) -> keras.Model:
          inputs = keras.Input(shape=(length, n_features))
          x = keras.layers.Masking(0.0)(inputs)
          x = keras.layers.LSTM(32)(inputs)
          x = keras.layers.Dropout(0.2)(x)
          x = keras.layers.Dense(16, activation="relu")(x)
          outputs = keras.layers.Dense(1, activation="sigmoid")(x)
          model = keras.Model(inputs, outputs)
          model.compile(keras.optimizers.Adam(0.002), keras.losses.BinaryCrossentropy())
          return model
  a-nested-reader-and-head:
    slow: true
    code: |
      def build_fraud_model(length, n_features):
          nn = keras.layers
          reader = keras.Sequential([nn.Masking(), nn.LSTM(32)], name="reader")
          head = keras.Sequential(
              [nn.Dropout(0.2), nn.Dense(16), nn.ReLU(), nn.Dense(1), nn.Activation("sigmoid")], name="head"
          )
          card = keras.Input((length, n_features))
          detector = keras.Model(card, head(reader(card)))
          detector.compile(keras.optimizers.Adam(2e-3), keras.losses.binary_crossentropy)
          return detector
  b-optimiser-made-but-unused:
    cause: Builds Adam at 0.002 but compiles with the string "adam", so the rate is the default 0.001.
    says: It is still Keras's default
    slow: true
    code: |
      def build_fraud_model(length, n_features):
          model = keras.models.Sequential()
          model.add(keras.layers.Input((length, n_features)))
          model.add(keras.layers.Masking(mask_value=0.))
          model.add(keras.layers.LSTM(32))
          model.add(keras.layers.Dropout(0.2))
          model.add(keras.layers.Dense(16, activation='relu'))
          model.add(keras.layers.Dense(1, activation='sigmoid'))
          adam = keras.optimizers.Adam(learning_rate=0.002)
          model.compile(optimizer='adam', loss='binary_crossentropy')
          return model
  b-masking-bypassed:
    cause: The LSTM is wired to the raw input, so the Masking layer is not part of the model.
    says: You apply a Masking layer, but its result
    slow: true
    code: |
      def build_fraud_model(length: int, n_features: int) -> keras.Model:
          inp = keras.Input(shape=(length, n_features))
          x = keras.layers.Masking(0.0)(inp)
          x = keras.layers.LSTM(32)(inp)
          x = keras.layers.Dropout(rate=0.2)(x)
          x = keras.layers.Dense(16, activation="relu")(x)
          prob = keras.layers.Dense(1, activation="sigmoid")(x)
          clf = keras.Model(inp, prob)
          clf.compile(optimizer=keras.optimizers.Adam(2e-3), loss=keras.losses.BinaryCrossentropy())
          return clf
  b-softmax-on-one-unit:
    cause: The single output unit uses softmax, so it always gives 1.
    says: This output must be one probability
    slow: true
    code: |
      def build_fraud_model(length, n_features):
          from keras.layers import Masking, LSTM, Dropout, Dense
          net = keras.Sequential([keras.Input((length, n_features)), Masking(), LSTM(32), Dropout(.2),
                                  Dense(16, "relu"), Dense(1, "softmax")])
          net.compile(keras.optimizers.Adam(.002), "binary_crossentropy")
          return net
