# Other right answers. The grader mends a wrong one from whichever is most like it.
recent_history:
  - |
    def recent_history(histories, length):
        rows = []
        for history in histories:
            kept = history[-length:]
            padding = np.zeros((length - len(kept), history.shape[1]))
            rows.append(np.vstack([padding, kept]))
        return np.array(rows, dtype="float32")
false_positives_at_recall:
  - |
    def false_positives_at_recall(labels, scores, recall=0.9):
        frauds = np.sort(scores[labels == 1])[::-1]
        needed = int(np.ceil(recall * len(frauds) - 1e-9))
        threshold = frauds[needed - 1]
        return int(np.sum((scores >= threshold) & (labels == 0)))
build_fraud_model:
  - |
    def build_fraud_model(length, n_features):
        model = keras.Sequential()
        model.add(keras.Input((length, n_features)))
        model.add(keras.layers.Masking())
        model.add(keras.layers.LSTM(32))
        model.add(keras.layers.Dropout(0.2))
        model.add(keras.layers.Dense(16, activation="relu"))
        model.add(keras.layers.Dense(1, activation="sigmoid"))
        model.compile(optimizer=keras.optimizers.Adam(0.002), loss="binary_crossentropy")
        return model
  - |
    def build_fraud_model(length, n_features):
        inputs = keras.Input((length, n_features))
        x = keras.layers.Masking()(inputs)
        x = keras.layers.LSTM(32)(x)
        x = keras.layers.Dropout(0.2)(x)
        x = keras.layers.Dense(16, activation="relu")(x)
        outputs = keras.layers.Dense(1, activation="sigmoid")(x)
        model = keras.Model(inputs, outputs)
        model.compile(optimizer=keras.optimizers.Adam(0.002), loss="binary_crossentropy")
        return model
