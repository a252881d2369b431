# Plausible wrong answers, as edits of the solution. One without a hint is named by its suite.
false_positives_at_recall:
  ties-spared:
    hint: A genuine score that equals the threshold raises no alarm in your count. The rule is "at or above".
    edit: {">= threshold": "> threshold"}
  ties-split:
    hint: Your count stops partway through a run of equal scores. A threshold takes all of them or none.
    body: |
      ranked = labels[np.argsort(-scores, kind="stable")]
      stop = np.argmax(np.cumsum(ranked) / ranked.sum() >= recall)
      return int(np.sum(ranked[: stop + 1] == 0))
  rounded-down:
    hint: The number of frauds to catch is rounded down, so the recall can fall short of the one asked for.
    edit: {"of_frauds[caught >= recall][0]": "of_frauds[int(recall * len(of_frauds)) - 1]"}
  rounded-to-nearest:
    hint: The number of frauds to catch is rounded to the nearest, so the recall sometimes falls short. It must be at least the one asked for.
    edit: {"of_frauds[caught >= recall][0]": "of_frauds[round(recall * len(of_frauds)) - 1]"}
  one-fraud-too-many:
    hint: When the recall can be met exactly, your threshold catches one fraud more. Reaching it is enough; and the k-th item has index k - 1.
    edit: {"of_frauds[caught >= recall][0]": "of_frauds[min(int(recall * len(caught)), len(caught) - 1)]"}
  index-one-late:
    hint: Your threshold is one fraud too low. The k-th item has index k - 1.
    edit: {"of_frauds[caught >= recall][0]": "of_frauds[int(np.ceil(recall * len(caught)))]"}
  sorted-upwards:
    cost: 0.45
    hint: You count frauds from the lowest score up. Alarms start from the highest.
    edit: {"[::-1]": ""}
  lowest-threshold:
    cost: 0.7
    hint: Your threshold catches every fraud, whatever the recall. Of the thresholds that reach it, take the highest.
    edit: {"recall][0]": "recall][-1]"}
  interpolated-threshold:
    hint: Your threshold is an interpolated quantile, which falls between two frauds' scores. The highest one that works is a fraud's own score.
    edit: {"of_frauds[caught >= recall][0]": "np.quantile(of_frauds, 1 - recall)"}
  recall-as-threshold:
    cost: 0.9
    hint: You compare the scores with the recall itself. The recall is a share of the frauds; the threshold has to be found from it.
    edit: {">= threshold": ">= recall"}
  threshold-from-all-scores:
    cost: 0.65
    hint: Your threshold flags that share of all transactions. Recall is a share of the frauds only.
    edit: {"np.sort(scores[labels == 1])": "np.sort(scores)"}
  counts-every-alarm:
    hint: You count every alarm, the caught frauds too. A false positive is an alarm on a genuine transaction.
    edit: {"scores[labels == 0] >=": "scores >="}
  counts-true-positives:
    cost: 0.45
    hint: You count the frauds that are caught. A false positive has the label 0.
    edit: {"scores[labels == 0] >=": "of_frauds >="}
  counts-true-negatives:
    hint: You count the genuine transactions that are let through. Count those that raise an alarm.
    edit: {">= threshold": "< threshold"}
  recall-fixed:
    hint: You always work at a recall of 0.9. Use the recall argument.
    edit: {"caught >= recall": "caught >= 0.9"}
  rate-times-all:
    hint: You multiply the false-alarm rate by the number of all transactions. It is a share of the genuine ones.
    edit: {"int(np.sum(scores[labels == 0] >= threshold))": "round(np.mean(scores[labels == 0] >= threshold) * len(labels))"}
  rate-not-count:
    edit: {"int(np.sum(": "float(np.mean("}
  default-changed:
    edit: {"float = 0.9": "float = 0.8"}

recent_history:
  keeps-oldest:
    cost: 0.4
    hint: Of a long history you keep the oldest transactions. The newest are at its end.
    edit: {"history[-length:]": "history[:length]"}
  padded-after:
    hint: Your zeros come after the transactions. Here they go before, so that the newest is always the last row.
    edit: {"length - len(kept) :": ": len(kept)"}
  keeps-oldest-padded-after:
    hint: You cut and pad at the end of a history, as for sentences. Here the end is what matters, so do both at the start.
    edit: {"history[-length:]": "history[:length]", "length - len(kept) :": ": len(kept)"}
  newest-first:
    hint: The right transactions are kept, but newest first. Leave them in their order.
    edit: {"history[-length:]": "history[-length:][::-1]"}
  whole-numbers:
    hint: Your values are cut to whole numbers. Check the batch's dtype; Keras's pad_sequences makes integers unless told otherwise.
    edit: {'"float32"': '"int32"'}
  negative-start:
    hint: For a short history, T - length is negative, and a negative index counts from the end, so transactions are lost.
    edit: {"history[-length:]": "history[len(history) - length :]"}
  newest-left-out:
    edit: {"history[-length:]": "history[-length - 1 : -1]"}
  padding-not-zero:
    edit: {"np.zeros": "np.ones"}

build_fraud_model:
  not-recurrent:
    cost: 0.9
    edit:
      "LSTM(32, use_cudnn=False)": "GlobalAveragePooling1D(), keras.layers.Dense(32)"
  no-mask:
    edit: {"keras.layers.Masking(),": ""}
  wrong-steps-masked:
    edit: {"Masking()": "Masking(-1)"}
  dropout-missing:
    edit: {"keras.layers.Dropout(0.2),": ""}
  learning-rate:
    edit: {"Adam(0.002)": "Adam()"}
  wrong-loss:
    edit: {'"binary_crossentropy"': '"mse"'}

fraud_scores:
  constant-scores:
    body: "return np.zeros(len(new_histories))"
  verdicts-not-scores:
    body: "return np.array([card[-1, 0] > 2000 for card in new_histories])"
  scores-reversed:
    body: "return np.array([-card[-1, 0] for card in new_histories])"
  no-better-than-chance:
    body: "return np.sort([card[-1, 0] for card in new_histories])"
  scores-old-cards:
    body: "return np.array([card[-1, 0] for card in histories])"
