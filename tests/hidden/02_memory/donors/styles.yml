# Other right answers. The grader mends a wrong one from whichever is most like it.
rnn_gradient_norms:
  - |
    def rnn_gradient_norms(W, a_all, da_last):
        T = a_all.shape[1]
        norms = np.zeros(T + 1)
        da = da_last
        norms[0] = np.linalg.norm(da)
        for k in range(1, T + 1):
            a = a_all[:, T - k].reshape(-1, 1)
            da = W.T @ ((1 - a**2) * da)
            norms[k] = np.linalg.norm(da)
        return norms
lstm_cell_backward:
  - |
    def lstm_cell_backward(da_next, dc_next, cache):
        a_next, c_next, a_prev, c_prev, ft, it, c_tilde, ot, x_t, p = cache
        n = a_prev.shape[0]
        dc = dc_next + da_next * ot * (1 - np.tanh(c_next) ** 2)
        dzf = dc * c_prev * ft * (1 - ft)
        dzi = dc * c_tilde * it * (1 - it)
        dzc = dc * it * (1 - c_tilde**2)
        dzo = da_next * np.tanh(c_next) * ot * (1 - ot)
        v = np.vstack([a_prev, x_t])
        dv = p["Wf"].T @ dzf + p["Wi"].T @ dzi + p["Wc"].T @ dzc + p["Wo"].T @ dzo
        return {
            "dx_t": dv[n:], "da_prev": dv[:n], "dc_prev": dc * ft,
            "dWf": dzf @ v.T, "dWi": dzi @ v.T, "dWc": dzc @ v.T, "dWo": dzo @ v.T,
            "dbf": dzf.sum(axis=1, keepdims=True), "dbi": dzi.sum(axis=1, keepdims=True),
            "dbc": dzc.sum(axis=1, keepdims=True), "dbo": dzo.sum(axis=1, keepdims=True),
        }
lstm_backward:
  - |
    def lstm_backward(da_all, caches):
        n, T = da_all.shape
        dx = np.zeros((caches[0][8].shape[0], T))
        gradients = {"d" + key: np.zeros_like(value) for key, value in caches[0][9].items()}
        da = np.zeros((n, 1))
        dc = np.zeros((n, 1))
        for t in range(T - 1, -1, -1):
            step = lstm_cell_backward(da_all[:, t : t + 1] + da, dc, caches[t])
            da, dc = step["da_prev"], step["dc_prev"]
            dx[:, t] = step["dx_t"][:, 0]
            for key in gradients:
                gradients[key] += step[key]
        gradients["dx"] = dx
        gradients["da0"] = da
        return gradients
stacked_forward:
  - |
    def stacked_forward(x, layers, dropout=None, residual=False):
        h = x
        for i, layer in enumerate(layers):
            below = h
            if i > 0 and dropout is not None:
                h = dropout(h)
            h = layer(h)
            if residual and i > 0:
                h = h + below
        return h
build_recall_model:
  - |
    def build_recall_model(kind, n_symbols, units=16):
        model = keras.Sequential()
        model.add(keras.Input((None, n_symbols)))
        if kind == "rnn":
            model.add(keras.layers.SimpleRNN(units))
        elif kind == "gru":
            model.add(keras.layers.GRU(units))
        else:
            model.add(keras.layers.LSTM(units))
        model.add(keras.layers.Dense(n_symbols, activation="softmax"))
        adam = keras.optimizers.Adam(0.01, global_clipnorm=1.0)
        model.compile(optimizer=adam, loss="sparse_categorical_crossentropy", metrics=["accuracy"])
        return model
