# The suite names each of these from what the model does, so none needs a hint here.
build_ner_model:
  not-recurrent:
    cost: 0.9
    edit:
      "Bidirectional(keras.layers.LSTM(128, return_sequences=True))": "Dense(128)"
      "Bidirectional(keras.layers.LSTM(64, return_sequences=True))": "Dense(64)"
  no-mask:
    edit: {", mask_zero=True": ""}
  embedding-rows:
    edit: {"Embedding(n_words,": "Embedding(n_words + 1,"}
  embedding-size:
    edit: {"n_words, 64": "n_words, max_len"}
  one-direction:
    edit: {"keras.layers.Bidirectional(keras.layers.LSTM(64, return_sequences=True))": "keras.layers.LSTM(64, return_sequences=True)"}
  merge-mode:
    edit: {"128, return_sequences=True)": '128, return_sequences=True), merge_mode="sum"'}
  return-sequences:
    edit: {"64, return_sequences=True": "64"}
  output-size:
    edit: {"Dense(n_tags": "Dense(n_words"}
  output-activation:
    edit: {'"softmax"': '"sigmoid"'}
  dropout-rate:
    edit: {"0.3),\n            keras.layers.Dense": "0.7),\n            keras.layers.Dense"}
  loss-from-logits:
    edit: {'"sparse_categorical_crossentropy"': "keras.losses.SparseCategoricalCrossentropy(from_logits=True)"}
  wrong-optimizer:
    edit: {'"adam"': '"adamw"'}
  not-compiled:
    edit: {'model.compile(optimizer="adam", loss="sparse_categorical_crossentropy")': ""}
