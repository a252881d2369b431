false_positives_at_recall:
  from-the-roc-curve:
    slow: true
    code: |
      from sklearn.metrics import roc_curve
      def false_positives_at_recall(y, s, recall=0.9):
          fpr, tpr, _ = roc_curve(y, s, drop_intermediate=False)
          return fpr[np.argmax(tpr >= recall)] * (y == 0).sum()
  every-threshold:
    code: |
      def false_positives_at_recall(labels, scores, recall=0.9):
          for t in sorted(set(scores), reverse=True):
              flagged = [y for y, s in zip(labels, scores) if s >= t]
              if sum(flagged) / sum(labels) >= recall:
                  return flagged.count(0)
  ceiling:
    code: |
      def false_positives_at_recall(labels, scores, recall=0.9):
          t = np.sort(scores[labels > 0])[-int(np.ceil(recall * labels.sum()))]
          return ((scores >= t) & (labels == 0)).sum()
  grid-of-thresholds:
    says: threshold
    code: |
      def false_positives_at_recall(labels, scores, recall=0.9):
          for t in np.linspace(1, 0, 1001):
              if (scores[labels == 1] >= t).mean() >= recall:
                  return int((scores[labels == 0] >= t).sum())
          return 0
  percentile:
    says: interpolated
    code: |
      def false_positives_at_recall(labels, scores, recall=0.9):
          t = np.percentile(scores[labels == 1], 100 - 100 * recall)
          return int((scores[labels == 0] >= t).sum())

recent_history:
  with-np-pad:
    code: |
      def recent_history(histories, length):
          return np.stack([np.pad(h, ((length, 0), (0, 0)))[-length:] for h in histories])
  with-keras:
    code: |
      def recent_history(histories, length):
          return keras.utils.pad_sequences(histories, length, dtype="float64")
  keras-default-dtype:
    says: whole numbers
    code: |
      def recent_history(histories, length):
          return keras.utils.pad_sequences(histories, length)
  repeats-the-oldest:
    says: padding is not zeros
    code: |
      def recent_history(histories, length):
          return [np.pad(h, ((length, 0), (0, 0)), "edge")[-length:] for h in histories]
  six-features:
    says: Take N and F from the arguments
    code: |
      def recent_history(histories, length):
          return [np.vstack([np.zeros((length, 6)), h])[-length:] for h in histories]
  overwrites-the-list:
    says: changed its argument histories
    code: |
      def recent_history(histories, length):
          for i, h in enumerate(histories):
              histories[i] = np.pad(h, ((length, 0), (0, 0)))[-length:]
          return np.array(histories)

build_fraud_model:
  functional:
    slow: true
    code: |
      from keras.layers import LSTM, Activation, Dense, Dropout, Masking
      def build_fraud_model(length, n_features):
          x = keras.Input(shape=(length, n_features))
          h = Dense(16, "relu")(Dropout(0.2)(LSTM(32)(Masking(mask_value=0.0)(x))))
          model = keras.Model(x, Activation("sigmoid")(Dense(1)(h)))
          loss = keras.losses.BinaryCrossentropy()
          model.compile(keras.optimizers.Adam(2e-3), loss, metrics=["AUC"])
          return model
  no-sigmoid:
    slow: true
    says: one probability
    code: |
      from keras.layers import LSTM, Dense, Dropout, Masking
      def build_fraud_model(length, n_features):
          stack = [Masking(), LSTM(32), Dropout(0.2), Dense(16, "relu"), Dense(1)]
          model = keras.Sequential([keras.Input((length, n_features)), *stack])
          model.compile(keras.optimizers.Adam(2e-3), "binary_crossentropy")
          return model

fraud_scores:
  gru-on-habits:
    slow: true
    code: |
      def with_habits(card):
          x = rescale(card)
          old = x[:-3]
          u, shops = old.mean(0), old[old[:, 5] == 0, 4]
          far = (1 - x[:, 5]) * (x[:, 4] - (np.median(shops) if len(shops) else 1))
          return np.c_[x, x[:, 0] - np.median(old[:, 0]), x[:, 1:3] @ u[1:3], x[:, 5:] - u[5:], far]
      def fraud_scores(histories, labels, new_histories):
          X, Z = (recent_history(list(map(with_habits, h)), 4) for h in (histories, new_histories))
          model = keras.Sequential([keras.layers.GRU(32), keras.layers.Dense(1, "sigmoid")])
          model.compile(keras.optimizers.Adam(0.005), "binary_crossentropy")
          model.fit(X, labels, epochs=15, batch_size=128, verbose=0)
          return model.predict(Z, batch_size=1024)[:, 0]
  the-handouts-lstm:
    slow: true
    says: this card's own habits
    code: |
      def fraud_scores(histories, labels, new_histories):
          X, Z = (recent_history(list(map(rescale, h)), 12) for h in (histories, new_histories))
          model = build_fraud_model(12, 7)
          model.fit(X, labels, epochs=10, batch_size=64)
          return model(Z)[:, 0]
  one-transaction:
    slow: true
    says: model of one transaction
    code: |
      from sklearn.ensemble import RandomForestClassifier
      def fraud_scores(histories, labels, new_histories):
          X, Z = ([card[-1] for card in cards] for cards in (histories, new_histories))
          forest = RandomForestClassifier(50, min_samples_leaf=10, n_jobs=-1).fit(X, labels)
          return forest.predict_proba(Z)[:, 1]
  log-of-zero:
    slow: true
    says: log of 0
    code: |
      def fraud_scores(histories, labels, new_histories):
          return [np.log(card[-1, 3]) for card in new_histories]
