create_sequences:
  pandas-shifts:
    code: |
      import pandas as pd
      def create_sequences(series, lookback=60):
          table = pd.concat([pd.Series(series).shift(k) for k in range(lookback, -1, -1)], axis=1)
          table = table.dropna()
          return table.values[:, :-1, None].astype("float32"), table.iloc[:, -1]
  nested-lists:
    code: |
      def create_sequences(data, lookback=None):
          lookback = lookback or 60
          ends = range(lookback, len(data))
          return [[[[v] for v in data[e - lookback:e]] for e in ends], [data[e] for e in ends]]
  scales-too:
    says: not in data
    code: |
      def create_sequences(data, lookback=60):
          data = data / data.max()
          X = [data[i - lookback:i] for i in range(lookback, len(data))]
          return np.array(X)[..., None], data[lookback:]
  short-windows:
    says: too few values
    code: |
      def create_sequences(data, lookback=60):
          X = [data[i:i + lookback - 1] for i in range(len(data) - lookback)]
          return np.array(X)[..., None], data[lookback:]
  reshape-for-transpose:
    says: consecutive days
    code: |
      def create_sequences(data, lookback=60):
          lags = np.array([data[k:len(data) - lookback + k] for k in range(lookback)])
          return lags.reshape(-1, lookback, 1), data[lookback:]
  every-other-window:
    says: Windows are skipped
    code: |
      def create_sequences(data, lookback=60):
          X = [data[i:i + lookback] for i in range(0, len(data) - lookback, 2)]
          return np.array(X)[..., None], data[lookback::2]
  shuffled:
    says: out of date order
    code: |
      def create_sequences(data, lookback=60):
          ends = np.random.RandomState(3).permutation(np.arange(lookback, len(data)))
          return np.array([data[e - lookback:e, None] for e in ends]), data[ends]
  returned-backwards:
    says: traded places
    code: |
      def create_sequences(data, lookback=60):
          X = [data[i - lookback:i, None] for i in range(lookback, len(data))]
          return data[lookback:], np.array(X)

split_and_scale:
  scikit-learn:
    code: |
      from sklearn.model_selection import train_test_split
      from sklearn.preprocessing import MinMaxScaler
      def split_and_scale(closes, train_fraction=0.8):
          a, b = train_test_split(closes[:, None], train_size=train_fraction, shuffle=False)
          scaler = MinMaxScaler().fit(a)
          a, b = scaler.transform(a).ravel(), scaler.transform(b).ravel()
          return a, b, scaler.data_min_, scaler.data_max_[0]
    slow: true
  single-precision-with-epsilon:
    code: |
      def split_and_scale(closes, train_fraction=0.8):
          a, b = np.split(closes.astype("float32"), [int(train_fraction * closes.size)])
          width = np.ptp(a) + 1e-8
          return list((a - min(a)) / width), list((b - min(a)) / width), min(a), max(a)
  extremes-after-scaling:
    says: after scaling
    code: |
      def split_and_scale(closes, train_fraction=0.8):
          a, b = np.split(closes, [int(train_fraction * closes.size)])
          a, b = (a - a.min()) / np.ptp(a), (b - a.min()) / np.ptp(a)
          return a, b, a.min(), a.max()
  high-leaks:
    says: high comes from a test day
    code: |
      def split_and_scale(closes, train_fraction=0.8):
          a, b = np.split(closes, [int(train_fraction * closes.size)])
          lo, hi = a.min(), closes.max()
          return (a - lo) / (hi - lo), (b - lo) / (hi - lo), lo, hi
  minus-one-to-one:
    says: send low to 0 and high to 1
    code: |
      def split_and_scale(closes, train_fraction=0.8):
          a, b = np.split(closes, [int(train_fraction * closes.size)])
          lo, hi = a.min(), a.max()
          return 2 * (a - lo) / (hi - lo) - 1, 2 * (b - lo) / (hi - lo) - 1, lo, hi
  cut-from-the-end:
    says: one day (out|late)
    code: |
      def split_and_scale(closes, train_fraction=0.8):
          a, b = np.split(closes, [-max(1, int((1 - train_fraction) * closes.size))])
          lo, hi = a.min(), a.max()
          return (a - lo) / (hi - lo), (b - lo) / (hi - lo), lo, hi

train_forecaster:
  positional-with-own-split:
    slow: true
    code: |
      from tensorflow.keras.callbacks import EarlyStopping, ReduceLROnPlateau, TerminateOnNaN
      def train_forecaster(model, X, y):
          model.summary()
          held = len(X) // 10
          X, y = X.astype("float32"), y.reshape(-1, 1)
          callbacks = (
              ReduceLROnPlateau("val_loss", 1 / 2, 5, 1, "min", 0, min_lr=0.000001),
              TerminateOnNaN(),
              EarlyStopping("val_loss", 0, 10, restore_best_weights=True),
          )
          model.fit(X[:-held], y[:-held], None, 100, 2, callbacks,
                    validation_data=[X[-held:], y[-held:]], shuffle=False)
          loss, mae = model.evaluate(X, y)
          print(f"{loss:.3f} {min(model.history.history['val_loss']):.3f}")
          return model.history
  datasets:
    slow: true
    code: |
      def train_forecaster(model, X, y):
          cut = int(0.9 * len(y))
          data = tf.data.Dataset.from_tensor_slices((X, y))
          return model.fit(
              data.take(cut).shuffle(cut).batch(32), epochs=100,
              validation_data=data.skip(cut).batch(64),
              callbacks=[
                  tf.keras.callbacks.EarlyStopping(patience=10, restore_best_weights=True),
                  tf.keras.callbacks.ReduceLROnPlateau(patience=5, factor=0.5, min_lr=1e-6),
              ],
          )
  random-split:
    slow: true
    says: not the latest
    code: |
      from sklearn.model_selection import train_test_split
      def train_forecaster(model, X, y):
          X, X_held, y, y_held = train_test_split(X, y, test_size=0.1, random_state=0)
          return model.fit(X, y, epochs=100, validation_data=(X_held, y_held))
  returns-the-dict:
    slow: true
    says: dict inside it
    code: |
      def train_forecaster(model, X, y):
          return model.fit(x=X, y=y, epochs=100, validation_split=0.1, callbacks=[
              keras.callbacks.EarlyStopping(patience=10, restore_best_weights=True),
              keras.callbacks.ReduceLROnPlateau(patience=5, factor=0.5, min_lr=1e-6),
          ]).history

forecast_errors:
  python-loop:
    code: |
      def forecast_errors(actual, predicted):
          pairs = list(zip(actual, predicted.astype("float32").flatten()))
          return [sum(abs(a - p) for a, p in pairs) / len(pairs),
                  sum(abs(1 - p / a) * 100 for a, p in pairs) / len(pairs)]
  squeezed:
    code: |
      def forecast_errors(actual, predicted):
          gap = np.squeeze(predicted) - actual
          return np.abs(gap).mean(), np.abs(gap / actual).mean() * 100
  size-of-the-mean:
    says: opposite sign cancel
    code: |
      def forecast_errors(actual, predicted):
          gap = predicted.ravel() - actual
          return abs(gap.mean()), abs((gap / actual).mean()) * 100
  median:
    says: not a plain mean
    code: |
      def forecast_errors(actual, predicted):
          gap = abs(predicted.ravel() - actual)
          return np.median(gap), np.median(gap / actual) * 100
  symmetric:
    says: What do you divide by
    code: |
      def forecast_errors(actual, predicted):
          predicted = predicted.ravel()
          gap = abs(predicted - actual)
          return gap.mean(), (200 * gap / (actual + predicted)).mean()
  flattened-once:
    says: before every use
    code: |
      def forecast_errors(actual, predicted):
          return abs(predicted.ravel() - actual).mean(), abs(1 - predicted / actual).mean() * 100

naive_forecast:
  rolled:
    code: |
      def naive_forecast(closes, start):
          return np.roll(closes, 1)[start:]
  listed:
    code: |
      def naive_forecast(closes, start):
          return [closes[day - 1] for day in range(start, len(closes))]
  two-days-old:
    says: older than the day just before
    code: |
      def naive_forecast(closes, start):
          return np.roll(closes, 2)[start:]
  shifted-the-wrong-way:
    says: or a later one
    code: |
      def naive_forecast(closes, start):
          return np.roll(closes, -1)[start:]

quiz_nifty:
  capitals:
    code: |
      def quiz_nifty():
          return dict(q6="B", q7="(d)")
  shuffling:
    says: after the split
    code: |
      def quiz_nifty():
          return dict(q6="b", q7="b")
