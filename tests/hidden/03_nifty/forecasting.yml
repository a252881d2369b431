# Plausible wrong answers, as edits of the solution. One without a hint is named by its suite.
create_sequences:
  drops-first-window:
    hint: Your first window is missing. In the diagram, example 0 starts at the very first value.
    edit: {"range(len(data) - lookback)": "range(1, len(data) - lookback)"}
  drops-last-window:
    hint: Your last window is missing. The very last value is a target too, and `range` already stops one short of its end.
    edit: {"range(len(data) - lookback)": "range(len(data) - lookback - 1)"}
  one-window-too-many:
    hint: Your loop reaches a window that ends on the last day, which has no target. Count the examples in the diagram.
    edit: {"range(len(data) - lookback)": "range(len(data) - lookback + 1)"}
  windows-do-not-overlap:
    cost: 0.5
    hint: Your window jumps by its whole length. It should slide by one day, so that neighbours overlap.
    edit: {"range(len(data) - lookback)": "range(0, len(data) - lookback, lookback)"}
  target-inside-window:
    cost: 0.45
    hint: Each target is the last value of its own window, so the network could just copy it. It should be the day after.
    edit: {"data[start + lookback] for": "data[start + lookback - 1] for"}
  target-is-first-value:
    cost: 0.45
    hint: Each target is the first value of its own window. It should be the day after the window ends.
    edit: {"data[start + lookback] for": "data[start] for"}
  window-includes-target:
    cost: 0.45
    hint: Your windows are one day late, so each ends with its own target. A window stops the day before.
    edit: {"data[start : start + lookback]": "data[start + 1 : start + lookback + 1]"}
  windows-reversed:
    hint: Each window runs from newest to oldest. An LSTM should read the oldest day first.
    edit: {"data[start : start + lookback]": "data[start : start + lookback][::-1]"}
  no-feature-axis:
    hint: The windows are right, but Keras wants (examples, steps, features). Add a last axis of size 1 to X.
    edit: {"X[:, :, np.newaxis]": "X"}
  feature-axis-in-middle:
    hint: Your axis of size 1 is in the middle, so Keras would see one step with many features. It goes last.
    edit: {"X[:, :, np.newaxis]": "X[:, np.newaxis]"}
  targets-in-a-column:
    hint: The targets are right, but y should be flat. Only X gets an extra axis.
    edit: {"np.newaxis], y": "np.newaxis], y[:, np.newaxis]"}
  indexes-2d-data:
    hint: You index data with two subscripts, as if it were a column of prices. Here data has one axis.
    edit: {"data[start : start + lookback]": "data[start : start + lookback, 0]"}
  lookback-fixed:
    hint: Your windows hold 60 values whatever is asked for. Use the lookback argument.
    edit: {"    starts =": "    lookback = 60\n    starts ="}
  default-changed:
    edit: {"int = 60": "int = 30"}

split_and_scale:
  scaler-sees-all-days:
    cost: 0.55
    hint: Your low and high come from the whole series. That leaks the test days; look only at the training days.
    edit: {"closes[:n_train].min(), closes[:n_train].max()": "closes.min(), closes.max()"}
  scaler-sees-one-test-day:
    hint: Your low and high take in the first test day too. A slice already stops before its end.
    edit: {"closes[:n_train].min(), closes[:n_train].max()": "closes[: n_train + 1].min(), closes[: n_train + 1].max()"}
  test-has-its-own-scaler:
    cost: 0.5
    hint: You scale the test days by their own low and high. That leaks, and the same number then means two prices. Fit once, on the training days.
    edit: {"scaled[n_train:]": "(closes[n_train:] - closes[n_train:].min()) / np.ptp(closes[n_train:])"}
  test-clipped:
    hint: You clip the test days to 0 to 1, which erases every new record. Let them fall outside.
    edit: {"scaled[n_train:]": "scaled[n_train:].clip(0, 1)"}
  test-not-scaled:
    cost: 0.5
    hint: The test part still holds raw closes. Scale it as you scale the training part.
    edit: {"scaled[n_train:]": "closes[n_train:]"}
  divides-by-high:
    hint: You divide by high, so the highest training close does not reach 1. Divide by the width of the range.
    edit: {"/ (high - low)": "/ high"}
  low-not-subtracted:
    hint: Your lowest training close does not become 0. Shift before you divide.
    edit: {"(closes - low) /": "closes /"}
  missing-brackets:
    hint: Division comes before subtraction, so only low is divided. Add brackets.
    edit: {"(closes - low) /": "closes - low /"}
  standardised:
    cost: 0.55
    hint: You standardise with the mean and standard deviation. The handout asks for min-max scaling.
    edit: {"(closes - low) / (high - low)": "(closes - closes[:n_train].mean()) / closes[:n_train].std()"}
  cut-rounded:
    hint: Your cut is sometimes one day late, as if it were rounded to the nearest day. The handout rounds it down, with `int`.
    edit: {"int(len(closes) * train_fraction)": "round(len(closes) * train_fraction)"}
  cut-is-a-float:
    hint: A slice needs a whole number, and N * train_fraction is a float.
    edit: {"int(len(closes) * train_fraction)": "len(closes) * train_fraction"}
  fraction-fixed:
    hint: You always cut at 80%. Use the train_fraction argument.
    edit: {"len(closes) * train_fraction": "len(closes) * 0.8"}
  skips-a-day:
    hint: One day is in neither part. The test part starts exactly where the training slice stops.
    edit: {"scaled[n_train:]": "scaled[n_train + 1 :]"}
  parts-in-columns:
    hint: Your parts are columns, as scikit-learn's scaler returns them. Flatten them.
    edit: {"scaled[:n_train], scaled[n_train:]": "scaled[:n_train, None], scaled[n_train:, None]"}
  low-and-high-swapped:
    hint: low and high have traded places in your `return` line.
    edit: {"float(low), float(high)": "float(high), float(low)"}
  changes-its-argument:
    edit: {"scaled = (closes - low) / (high - low)": "closes -= low\n    scaled = closes / (high - low)"}
  default-changed:
    edit: {"float = 0.8": "float = 0.9"}

train_forecaster:
  never-fitted: {cost: 1, body: "return model"}
  fitted-twice: {edit: {"    return model.fit(": "    model.fit(X, y, batch_size=32)\n    return model.fit("}}
  batch-size: {edit: {"batch_size=32": "batch_size=64"}}
  epochs: {edit: {"epochs=100, ": ""}}
  steps-per-epoch: {edit: {"verbose=0": "steps_per_epoch=2"}}
  other-data: {edit: {"X, y, batch_size": "y, X, batch_size"}}
  unpaired: {edit: {"X, y, batch_size": "X, y[::-1], batch_size"}}
  no-validation: {cost: 0.45, edit: {"validation_split=0.1, ": ""}}
  validation-share: {edit: {"validation_split=0.1": "validation_split=0.2"}}
  validation-trained-on: {cost: 0.5, edit: {"validation_split=0.1": "validation_data=(X[-len(X) // 10 :], y[-len(X) // 10 :])"}}
  validation-not-last: {cost: 0.4, edit: {"X, y, batch_size": "X[::-1], y[::-1], batch_size"}}
  examples-lost: {edit: {"X, y, batch_size": "X[1:], y[1:], batch_size"}}
  no-stopping: {edit: {"[stop, halve]": "[halve]"}}
  stopping-patience: {edit: {"patience=10": "patience=5"}}
  stopping-restore-best-weights: {edit: {", restore_best_weights=True": ""}}
  stopping-monitor: {edit: {"patience=10": "monitor='loss', patience=10"}}
  stopping-mode: {edit: {"patience=10": "mode='max', patience=10"}}
  no-halving: {edit: {"[stop, halve]": "[stop]"}}
  halving-factor: {edit: {"factor=0.5, ": ""}}
  halving-patience: {edit: {"patience=5, ": ""}}
  halving-min-lr: {edit: {"1e-6": "10e-6"}}
  halving-monitor: {edit: {"factor=0.5": "monitor='loss', factor=0.5"}}
  fixed-schedule: {edit: {"[stop, halve]": "[stop, keras.callbacks.LearningRateScheduler(lambda epoch, rate: rate / 2)]"}}
  compiled-again: {edit: {"    stop =": "    model.compile('sgd', 'mae')\n    stop ="}}
  history-not-returned: {edit: {"return model.fit(": "model.fit("}}

forecast_errors:
  column-broadcasts:
    hint: With a column of forecasts, you compare every day with every forecast, in an (N, N) table. Flatten the column first.
    edit: {"np.ravel(predicted)": "predicted"}
  signed-errors:
    hint: Your misses keep their signs, so too high cancels too low. Only their sizes should count.
    edit: {"np.abs(actual - np.ravel(predicted))": "actual - np.ravel(predicted)"}
  squared-errors:
    hint: Your mae is the mean squared error, the training loss. The MAE has no square.
    edit: {"np.mean(misses)": "np.mean(misses**2)"}
  root-mean-square:
    hint: Your mae is the root mean squared error, which weighs large misses more. The MAE has no square or root.
    edit: {"np.mean(misses)": "np.sqrt(np.mean(misses**2))"}
  sums-for-means:
    hint: You add up the misses, but never divide by the number of days.
    edit: {"np.mean(misses)": "np.sum(misses)", "np.mean(misses / actual)": "np.sum(misses / actual)"}
  mape-as-fraction:
    hint: Your mape is a fraction, as scikit-learn's is. The handout asks for per cent.
    edit: {"100 * ": ""}
  divides-by-forecast:
    hint: Your mape divides each miss by the forecast. It is a share of what really happened.
    edit: {"misses / actual": "misses / np.ravel(predicted)"}
  ratio-of-means:
    hint: You divide the mean miss by the mean close. Divide each day's miss by that day's close, and then take the mean.
    edit: {"np.mean(misses / actual)": "mae / np.mean(actual)"}
  errors-swapped:
    hint: mae and mape have traded places in your `return` line.
    edit: {"float(mae), float(mape)": "float(mape), float(mae)"}
  rounded:
    hint: You round the errors. Return them as they are, and round only when you print.
    edit: {"float(mae), float(mape)": "round(mae, 2), round(mape, 2)"}

naive_forecast:
  peeks-at-the-answer:
    cost: 0.7
    hint: You forecast each day with its own close, which is not known yet. An error of zero is the sign of a leak.
    edit: {"start - 1 : -1": "start:"}
  misses-the-first-day:
    hint: The forecast for the day at `start` is missing. It comes from the day just before it.
    edit: {"start - 1 : -1": "start:-1"}
  one-forecast-too-many:
    hint: You also forecast the day after the series ends. The last close is nobody's yesterday.
    edit: {"start - 1 : -1": "start - 1 :"}
  ignores-start:
    cost: 0.55
    hint: You forecast the whole series. Begin with the day at position `start`.
    edit: {"start - 1 : -1": ":-1"}
  repeats-one-close:
    cost: 0.8
    hint: You repeat the last close before `start`. Each evening brings a new close to forecast from.
    body: "return np.full(len(closes) - start, closes[start - 1])"
  wraps-around:
    hint: Your first forecast is the very last close, which `np.roll` brings round to the front. It should be the day before `start`.
    body: "return np.roll(closes[start:], 1)"

quiz_nifty:
  q6-c: {edit: {'"q6": "b"': '"q6": "c"'}}
  q7-a: {edit: {'"q7": "d"': '"q7": "a"'}}
