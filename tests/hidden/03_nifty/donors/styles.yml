# Other right answers. The grader mends a wrong one from whichever is most like it.
create_sequences:
  - |
    def create_sequences(data, lookback=60):
        X, y = [], []
        for i in range(len(data) - lookback):
            X.append(data[i : i + lookback])
            y.append(data[i + lookback])
        return np.array(X).reshape(-1, lookback, 1), np.array(y)
split_and_scale:
  - |
    def split_and_scale(closes, train_fraction=0.8):
        cut = int(len(closes) * train_fraction)
        train, test = closes[:cut], closes[cut:]
        low, high = train.min(), train.max()
        train = (train - low) / (high - low)
        test = (test - low) / (high - low)
        return train, test, low, high
build_nifty_model:
  - |
    def build_nifty_model(lookback=60):
        model = keras.Sequential()
        model.add(keras.Input((lookback, 1)))
        model.add(keras.layers.LSTM(128, return_sequences=True))
        model.add(keras.layers.Dropout(0.2))
        model.add(keras.layers.LSTM(64))
        model.add(keras.layers.Dropout(0.2))
        model.add(keras.layers.Dense(32, activation="relu"))
        model.add(keras.layers.Dense(1))
        model.compile(optimizer=keras.optimizers.Adam(1e-3), loss="mse", metrics=["mae"])
        return model
  - |
    def build_nifty_model(lookback=60):
        inputs = keras.Input((lookback, 1))
        x = keras.layers.LSTM(128, return_sequences=True)(inputs)
        x = keras.layers.Dropout(0.2)(x)
        x = keras.layers.LSTM(64)(x)
        x = keras.layers.Dropout(0.2)(x)
        x = keras.layers.Dense(32, activation="relu")(x)
        outputs = keras.layers.Dense(1)(x)
        model = keras.Model(inputs, outputs)
        model.compile(optimizer=keras.optimizers.Adam(1e-3), loss="mse", metrics=["mae"])
        return model
