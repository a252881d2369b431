# The mutants that keep full marks: by exercise, then by reason, each as the line that it changes.
sigmoid:
  Equivalent on floats and signed integers, which are all that the handout promises:
    - "x = np.asarray(x)"
    - "x = np.asarray(x, dtype=None)"
quiz_cells:
  Allowed, as a quiz ignores letter case:
    - "return {'Q1': 'c', 'q2': 'a', 'q3': 'd'}"
    - "return {'q1': 'C', 'q2': 'a', 'q3': 'd'}"
    - "return {'q1': 'c', 'Q2': 'a', 'q3': 'd'}"
    - "return {'q1': 'c', 'q2': 'A', 'q3': 'd'}"
    - "return {'q1': 'c', 'q2': 'a', 'Q3': 'd'}"
    - "return {'q1': 'c', 'q2': 'a', 'q3': 'D'}"
build_recall_model:
  Equivalent, as Keras takes this name in capitals too:
    - "racer.compile(adam, loss='sparse_categorical_crossentropy', metrics=['ACCURACY'])"
quiz_memory:
  Allowed, as a quiz ignores letter case:
    - "return {'Q4': 'b', 'q5': 'd'}"
    - "return {'q4': 'B', 'q5': 'd'}"
    - "return {'q4': 'b', 'Q5': 'd'}"
    - "return {'q4': 'b', 'q5': 'D'}"
build_nifty_model:
  Equivalent, as Keras takes this name in capitals too:
    - "model.compile(optimizer=keras.optimizers.Adam(learning_rate=0.001), loss='MSE', metrics=['mae'])"
    - "model.compile(optimizer=keras.optimizers.Adam(learning_rate=0.001), loss='mse', metrics=['MAE'])"
train_forecaster:
  Allowed, as the handout leaves printing to the student:
    - "return model.fit(X, y, batch_size=32, epochs=100, validation_split=0.1, callbacks=[stop, halve])"
    - "return model.fit(X, y, batch_size=32, epochs=100, validation_split=0.1, callbacks=[stop, halve], verbose=1)"
    - "return model.fit(X, y, batch_size=32, epochs=100, validation_split=0.1, callbacks=[stop, halve], verbose=None)"
  Allowed, as Keras then cuts at a negative index, which also holds back the last tenth:
    - "return model.fit(X, y, batch_size=32, epochs=100, validation_split=1.1, callbacks=[stop, halve], verbose=0)"
  Equivalent, as 32 is the default batch size:
    - "return model.fit(X, y, batch_size=None, epochs=100, validation_split=0.1, callbacks=[stop, halve], verbose=0)"
    - "return model.fit(X, y, epochs=100, validation_split=0.1, callbacks=[stop, halve], verbose=0)"
quiz_nifty:
  Allowed, as a quiz ignores letter case:
    - "return {'Q6': 'b', 'q7': 'd'}"
    - "return {'q6': 'B', 'q7': 'd'}"
    - "return {'q6': 'b', 'Q7': 'd'}"
    - "return {'q6': 'b', 'q7': 'D'}"
build_ner_model:
  Allowed, as the handout names no dtype and Embedding casts ids to integers:
    - "model = keras.Sequential([keras.Input((max_len,)), keras.layers.Embedding(n_words, 64, mask_zero=True), keras.layers.Bidirectional(keras.layers.LSTM(128, return_sequences=True)), keras.layers.Dropout(0.3), keras.layers.Bidirectional(keras.layers.LSTM(64, return_sequences=True)), keras.layers.Dropout(0.3), keras.layers.Dense(n_tags, activation='softmax')])"
    - "model = keras.Sequential([keras.Input((max_len,), dtype=None), keras.layers.Embedding(n_words, 64, mask_zero=True), keras.layers.Bidirectional(keras.layers.LSTM(128, return_sequences=True)), keras.layers.Dropout(0.3), keras.layers.Bidirectional(keras.layers.LSTM(64, return_sequences=True)), keras.layers.Dropout(0.3), keras.layers.Dense(n_tags, activation='softmax')])"
  Equivalent, as Keras takes this name in capitals too:
    - "model.compile(optimizer='ADAM', loss='sparse_categorical_crossentropy')"
tag_sentence:
  Equivalent, as axis 1 is the last of two:
    - "likeliest = model.predict_on_batch(batch)[0].argmax(axis=+1)"
entity_f1:
  Equivalent, as any tag but I- closes the last entity:
    - "for position, tag in enumerate([*sentence, 'XXOXX']):"
    - "for position, tag in enumerate([*sentence, 'o']):"
quiz_ner:
  Allowed, as a quiz ignores letter case:
    - "return {'Q8': 'c', 'q9': 'a'}"
    - "return {'q8': 'C', 'q9': 'a'}"
    - "return {'q8': 'c', 'Q9': 'a'}"
    - "return {'q8': 'c', 'q9': 'A'}"
recent_history:
  Allowed, as the handout asks for floats of any width:
    - "batch = np.zeros((len(histories), length, histories[0].shape[1]))"
    - "batch = np.zeros((len(histories), length, histories[0].shape[1]), dtype=None)"
quiz_fraud:
  Allowed, as a quiz ignores letter case:
    - "return {'Q10': 'a'}"
    - "return {'q10': 'A'}"
