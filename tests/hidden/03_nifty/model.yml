# The suite names each of these from what the model does, so none needs a hint here.
build_nifty_model:
  not-recurrent:
    cost: 0.9
    edit:
      "LSTM(128, return_sequences=True)": "Flatten()"
      "LSTM(64)": "Dense(64)"
  no-sequence:
    cost: 0.35
    edit: {"128, return_sequences=True": "128"}
  return-sequences:
    edit: {"LSTM(64)": "LSTM(64, return_sequences=True)"}
  input-axes-swapped:
    edit: {"shape=(lookback, 1)": "shape=(1, lookback)"}
  input-length:
    edit: {"shape=(lookback, 1)": "shape=(60, 1)"}
  default-changed:
    edit: {"int = 60": "int = 30"}
  units-order:
    edit: {"LSTM(64)": "LSTM(_)", "LSTM(128,": "LSTM(64,", "LSTM(_)": "LSTM(128)"}
  hidden-activation:
    edit: {'32, activation="relu"': "32"}
  output-activation:
    edit: {"Dense(1)": 'Dense(1, activation="relu")'}
  dropout-inside-layer:
    edit: {"LSTM(64),\n            keras.layers.Dropout(0.2)": "LSTM(64, dropout=0.2)"}
  learning-rate:
    edit: {"1e-3": "1e-2"}
  wrong-loss:
    edit: {'loss="mse"': 'loss="mae"'}
  wrong-metric:
    edit: {'["mae"]': '["accuracy"]'}
