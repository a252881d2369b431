# Other right answers. The grader mends a wrong one from whichever is most like it.
sigmoid:
  - |
    def sigmoid(x):
        return 1 / (1 + np.exp(-x))
  - |
    def sigmoid(x):
        x = np.asarray(x, dtype=float)
        out = np.zeros_like(x)
        positive = x >= 0
        out[positive] = 1 / (1 + np.exp(-x[positive]))
        small = np.exp(x[~positive])
        out[~positive] = small / (1 + small)
        return out
lstm_cell_forward:
  - |
    def lstm_cell_forward(x_t, a_prev, c_prev, parameters):
        v = np.concatenate([a_prev, x_t], axis=0)
        gates = {}
        for key in "fico":
            total = parameters["W" + key] @ v + parameters["b" + key]
            gates[key] = np.tanh(total) if key == "c" else sigmoid(total)
        c = gates["f"] * c_prev + gates["i"] * gates["c"]
        a = gates["o"] * np.tanh(c)
        return a, c, (a, c, a_prev, c_prev, gates["f"], gates["i"], gates["c"], gates["o"], x_t, parameters)
init_lstm_parameters:
  - |
    def init_lstm_parameters(n, m, rng, scale=None):
        if scale is None:
            scale = np.sqrt(2 / (n + m))
        parameters = {}
        for gate in "fico":
            parameters["W" + gate] = rng.standard_normal((n, n + m)) * scale
            parameters["b" + gate] = np.zeros((n, 1))
        parameters["bf"] = np.ones((n, 1))
        return parameters
lstm_forward:
  - |
    def lstm_forward(x, a0, parameters):
        a = a0
        c = np.zeros(a0.shape)
        states, caches = [], []
        for t in range(x.shape[1]):
            a, c, cache = lstm_cell_forward(x[:, t].reshape(-1, 1), a, c, parameters)
            states.append(a)
            caches.append(cache)
        return np.hstack(states), caches
lstm_param_count:
  - |
    def lstm_param_count(n, m):
        weights = n * (n + m)
        biases = n
        return 4 * (weights + biases)
gru_param_count:
  - |
    def gru_param_count(n, m):
        return 3 * lstm_param_count(n, m) // 4
