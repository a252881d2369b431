# Answers for the two Keras builders. Each costs a model build, so most are marked slow.
build_nifty_model:
  subclassed:
    code: |
      class Forecaster(keras.Model):
          def __init__(self):
              super().__init__()
              self.head, self.hidden = keras.layers.Dense(1), keras.layers.Dense(32)
              self.drop = keras.layers.Dropout(0.2)
              self.upper = keras.layers.LSTM(64)
              self.lower = keras.layers.LSTM(128, return_sequences=True)
          def call(self, x, training=False):
              x = self.drop(self.lower(x), training=training)
              x = self.drop(self.upper(x))
              return self.head(tf.nn.relu(self.hidden(x)))
      def build_nifty_model(lookback=60):
          model = Forecaster()
          model.compile("adam", keras.losses.MeanSquaredError(), metrics=["mse", "mae"])
          return model
  functional-last-step:
    slow: true
    code: |
      def build_nifty_model(lookback=60):
          L = keras.layers
          window = keras.Input((lookback, 1))
          x = L.Dropout(0.2)(L.LSTM(128, return_sequences=True)(window))
          x = L.Dropout(0.2)(L.LSTM(64, return_sequences=True)(x))[:, -1]
          model = keras.Model(window, L.Dense(1, name="close")(keras.ops.relu(L.Dense(32)(x))))
          model.compile("adam", {"close": "mse"}, metrics={"close": ["mape", "mae"]})
          return model
  flat-input:
    slow: true
    code: |
      def build_nifty_model(lookback=60):
          L = keras.layers
          model = keras.Sequential([
              keras.Input((lookback,)), L.Reshape((lookback, 1)),
              L.LSTM(128, return_sequences=True), L.Dropout(0.2),
              L.LSTM(64), L.Dropout(0.2),
              L.Dense(32, "relu"), L.Dense(1),
          ])
          model.compile("adam", "mse", metrics=["mae"])
          return model
  nested:
    slow: true
    code: |
      def build_nifty_model(lookback=60):
          L = keras.layers
          model = keras.Sequential([
              keras.Input((lookback, 1)),
              L.LSTM(128, return_sequences=True), L.Dropout(0.2),
              keras.Sequential([L.LSTM(64, unroll=True), L.Dropout(0.2)]),
              L.Dense(32, "relu"), L.Dense(1),
          ])
          model.compile("adam", lambda y, p: tf.reduce_mean(tf.square(y - p)), metrics=["mae"])
          return model
  none-default:
    slow: true
    code: |
      def build_nifty_model(lookback=None):
          L = keras.layers
          model = keras.Sequential([
              keras.Input((lookback or 60, 1)),
              L.LSTM(128, return_sequences=True), L.Dropout(0.2),
              L.LSTM(64), L.Dropout(0.2),
              L.Dense(32, "relu"), L.Dense(1),
          ])
          model.compile("adam", "mse", metrics=["mae"])
          return model
  tf-dropout:
    slow: true
    code: |
      class Forecaster(keras.Model):
          def __init__(self):
              super().__init__()
              self.head, self.hidden = keras.layers.Dense(1), keras.layers.Dense(32)
              self.drop = keras.layers.Dropout(0.2)
              self.upper = keras.layers.LSTM(64)
              self.lower = keras.layers.LSTM(128, return_sequences=True)
          def call(self, x, training=False):
              x = self.drop(self.lower(x), training=training)
              x = self.upper(x)
              x = tf.nn.dropout(x, 0.2) if training else x
              return self.head(tf.nn.relu(self.hidden(x)))
      def build_nifty_model(lookback=60):
          model = Forecaster()
          model.compile("adam", keras.losses.MeanSquaredError(), metrics=["mse", "mae"])
          return model
  lstm-subclass:
    slow: true
    code: |
      def build_nifty_model(lookback=60):
          L = keras.layers
          class Mine(L.LSTM): pass
          model = keras.Sequential([
        
              L.LSTM(128, return_sequences=True), L.Dropout(0.2),
              Mine(64), L.Dropout(0.2),
              L.Dense(32, "relu"), L.Dense(1),
          ])
          model.compile("adam", "mse", metrics=["mae"])
          return model
  keywords:
    slow: true
    code: |
      class Forecaster(keras.Model):
          def __init__(self):
              super().__init__()
              self.head, self.hidden = keras.layers.Dense(1), keras.layers.Dense(32)
              self.drop = keras.layers.Dropout(0.2)
              self.upper = keras.layers.LSTM(64)
              self.lower = keras.layers.LSTM(128, return_sequences=True)
          def call(self, x, training=False):
              x = self.drop(self.lower(sequences=x), training=training)
              x = self.drop(self.upper(x))
              return self.head(tf.nn.relu(self.hidden(inputs=x)))
      def build_nifty_model(lookback=60):
          model = Forecaster()
          model.compile("adam", keras.losses.MeanSquaredError(), metrics=["mse", "mae"])
          return model
  own-dense:
    slow: true
    code: |
      def build_nifty_model(lookback=60):
          L = keras.layers
          class Linear(keras.Layer):
              def build(self, shape):
                  self.b = self.add_weight(shape=(1,), initializer="zeros")
                  self.w = self.add_weight(shape=(shape[-1], 1))
              def call(self, x):
                  return x @ self.w + self.b
          model = keras.Sequential([
              keras.Input((lookback, 1)),
              L.LSTM(128, return_sequences=True), L.Dropout(0.2),
              L.LSTM(64), L.Dropout(0.2),
              L.Dense(32, "relu"), Linear(),
          ])
          model.compile("adam", "mse", metrics=["mae"])
          return model
  many-metrics:
    slow: true
    code: |
      def build_nifty_model(lookback=60):
          L = keras.layers
          model = keras.Sequential([
              keras.Input((lookback, 1)),
              L.LSTM(128, return_sequences=True), L.Dropout(0.2),
              L.LSTM(64), L.Dropout(0.2),
              L.Dense(32, "relu"), L.Dense(1),
          ])
          model.compile("adam", "mse", metrics=[keras.metrics.R2Score(), keras.metrics.RootMeanSquaredError(), "mape", lambda y, p: tf.abs(y - p)])
          return model
  masking:
    says: skips steps as if they were padding
    slow: true
    code: |
      def build_nifty_model(lookback=60):
          L = keras.layers
          model = keras.Sequential([
              keras.Input((lookback, 1)), L.Masking(),
              L.LSTM(128, return_sequences=True), L.Dropout(0.2),
              L.LSTM(64), L.Dropout(0.2),
              L.Dense(32, "relu"), L.Dense(1),
          ])
          model.compile("adam", "mse", metrics=["mae"])
          return model
  call-without-training:
    says: must take a training argument
    code: |
      class Forecaster(keras.Model):
          def __init__(self):
              super().__init__()
              self.head, self.hidden = keras.layers.Dense(1), keras.layers.Dense(32)
              self.drop = keras.layers.Dropout(0.2)
              self.upper = keras.layers.LSTM(64)
              self.lower = keras.layers.LSTM(128, return_sequences=True)
          def call(self, x):
              x = self.drop(self.lower(x))
              x = self.drop(self.upper(x))
              return self.head(tf.nn.relu(self.hidden(x)))
      def build_nifty_model(lookback=60):
          model = Forecaster()
          model.compile("adam", keras.losses.MeanSquaredError(), metrics=["mse", "mae"])
          return model
  dropout-always-on:
    says: stays on in prediction
    slow: true
    code: |
      class Forecaster(keras.Model):
          def __init__(self):
              super().__init__()
              self.head, self.hidden = keras.layers.Dense(1), keras.layers.Dense(32)
              self.drop = keras.layers.Dropout(0.2)
              self.upper = keras.layers.LSTM(64)
              self.lower = keras.layers.LSTM(128, return_sequences=True)
          def call(self, x, training=False):
              x = self.drop(self.lower(x), training=True)
              x = self.drop(self.upper(x))
              return self.head(tf.nn.relu(self.hidden(x)))
      def build_nifty_model(lookback=60):
          model = Forecaster()
          model.compile("adam", keras.losses.MeanSquaredError(), metrics=["mse", "mae"])
          return model
  dropout-discarded:
    says: second LSTM layer has no effect
    code: |
      class Forecaster(keras.Model):
          def __init__(self):
              super().__init__()
              self.head, self.hidden = keras.layers.Dense(1), keras.layers.Dense(32)
              self.drop = keras.layers.Dropout(0.2)
              self.upper = keras.layers.LSTM(64)
              self.lower = keras.layers.LSTM(128, return_sequences=True)
          def call(self, x, training=False):
              x = self.drop(self.lower(x), training=training)
              x = self.upper(x)
              self.drop(x)
              return self.head(tf.nn.relu(self.hidden(x)))
      def build_nifty_model(lookback=60):
          model = Forecaster()
          model.compile("adam", keras.losses.MeanSquaredError(), metrics=["mse", "mae"])
          return model
  dropout-after-dense:
    says: extra dropout after the first Dense layer, and none after the second LSTM
    slow: true
    code: |
      def build_nifty_model(lookback=60):
          L = keras.layers
          model = keras.Sequential([
              keras.Input((lookback, 1)),
              L.LSTM(128, return_sequences=True), L.Dropout(0.2),
              L.LSTM(64),
              L.Dense(32, "relu"), L.Dropout(0.2), L.Dense(1),
          ])
          model.compile("adam", "mse", metrics=["mae"])
          return model
  spatial-dropout:
    says: first LSTM layer is of the wrong kind
    slow: true
    code: |
      def build_nifty_model(lookback=60):
          L = keras.layers
          model = keras.Sequential([
              keras.Input((lookback, 1)),
              L.LSTM(128, return_sequences=True), L.SpatialDropout1D(0.2),
              L.LSTM(64), L.Dropout(0.2),
              L.Dense(32, "relu"), L.Dense(1),
          ])
          model.compile("adam", "mse", metrics=["mae"])
          return model
  regularised:
    says: first Dense layer has a regulariser
    slow: true
    code: |
      def build_nifty_model(lookback=60):
          L = keras.layers
          model = keras.Sequential([
              keras.Input((lookback, 1)),
              L.LSTM(128, return_sequences=True), L.Dropout(0.2),
              L.LSTM(64), L.Dropout(0.2),
              L.Dense(32, "relu", kernel_regularizer="l2"), L.Dense(1),
          ])
          model.compile("adam", "mse", metrics=["mae"])
          return model
  stateful:
    says: second LSTM layer is stateful
    slow: true
    code: |
      def build_nifty_model(lookback=60):
          L = keras.layers
          model = keras.Sequential([
              keras.Input((lookback, 1), batch_size=32),
              L.LSTM(128, return_sequences=True), L.Dropout(0.2),
              L.LSTM(64, stateful=True), L.Dropout(0.2),
              L.Dense(32, "relu"), L.Dense(1),
          ])
          model.compile("adam", "mse", metrics=["mae"])
          return model
  clipped-gradients:
    says: clipnorm
    slow: true
    code: |
      def build_nifty_model(lookback=60):
          L = keras.layers
          model = keras.Sequential([
              keras.Input((lookback, 1)),
              L.LSTM(128, return_sequences=True), L.Dropout(0.2),
              L.LSTM(64), L.Dropout(0.2),
              L.Dense(32, "relu"), L.Dense(1),
          ])
          model.compile(keras.optimizers.Adam(clipnorm=1.0), "mse", metrics=["mae"])
          return model
  misspelt-loss:
    says: Could not interpret loss
    slow: true
    code: |
      def build_nifty_model(lookback=60):
          L = keras.layers
          model = keras.Sequential([
              keras.Input((lookback, 1)),
              L.LSTM(128, return_sequences=True), L.Dropout(0.2),
              L.LSTM(64), L.Dropout(0.2),
              L.Dense(32, "relu"), L.Dense(1),
          ])
          model.compile("adam", "mean_square_error", metrics=["mae"])
          return model
  relu6:
    says: first Dense layer is followed by the wrong activation
    slow: true
    code: |
      def build_nifty_model(lookback=60):
          L = keras.layers
          model = keras.Sequential([
              keras.Input((lookback, 1)),
              L.LSTM(128, return_sequences=True), L.Dropout(0.2),
              L.LSTM(64), L.Dropout(0.2),
              L.Dense(32, "relu6"), L.Dense(1),
          ])
          model.compile("adam", "mse", metrics=["mae"])
          return model
  reads-backwards:
    says: first LSTM layer reads the sequence in the wrong direction
    slow: true
    code: |
      def build_nifty_model(lookback=60):
          L = keras.layers
          model = keras.Sequential([
              keras.Input((lookback, 1)),
              L.LSTM(128, go_backwards=True, return_sequences=True), L.Dropout(0.2),
              L.LSTM(64), L.Dropout(0.2),
              L.Dense(32, "relu"), L.Dense(1),
          ])
          model.compile("adam", "mse", metrics=["mae"])
          return model
  gru-for-lstm:
    says: your layer is GRU
    slow: true
    code: |
      def build_nifty_model(lookback=60):
          L = keras.layers
          model = keras.Sequential([
              keras.Input((lookback, 1)),
              L.LSTM(128, return_sequences=True), L.Dropout(0.2),
              L.GRU(64), L.Dropout(0.2),
              L.Dense(32, "relu"), L.Dense(1),
          ])
          model.compile("adam", "mse", metrics=["mae"])
          return model
  batch-normalisation:
    says: extra normalisation layer
    slow: true
    code: |
      def build_nifty_model(lookback=60):
          L = keras.layers
          model = keras.Sequential([
              keras.Input((lookback, 1)),
              L.LSTM(128, return_sequences=True), L.Dropout(0.2),
              L.LSTM(64), L.Dropout(0.2),
              L.Dense(32, "relu"), L.BatchNormalization(), L.Dense(1),
          ])
          model.compile("adam", "mse", metrics=["mae"])
          return model
  returns-the-summary:
    says: returns None
    slow: true
    code: |
      def build_nifty_model(lookback=60):
          L = keras.layers
          model = keras.Sequential([
              keras.Input((lookback, 1)),
              L.LSTM(128, return_sequences=True), L.Dropout(0.2),
              L.LSTM(64), L.Dropout(0.2),
              L.Dense(32, "relu"), L.Dense(1),
          ])
          model.compile("adam", "mse", metrics=["mae"])
          return model.summary()
  misspelt-attribute:
    says: hiden
    slow: true
    code: |
      class Forecaster(keras.Model):
          def __init__(self):
              super().__init__()
              self.head, self.hidden = keras.layers.Dense(1), keras.layers.Dense(32)
              self.drop = keras.layers.Dropout(0.2)
              self.upper = keras.layers.LSTM(64)
              self.lower = keras.layers.LSTM(128, return_sequences=True)
          def call(self, x, training=False):
              x = self.drop(self.lower(x), training=training)
              x = self.drop(self.upper(x))
              return self.head(tf.nn.relu(self.hiden(x)))
      def build_nifty_model(lookback=60):
          model = Forecaster()
          model.compile("adam", keras.losses.MeanSquaredError(), metrics=["mse", "mae"])
          return model

build_ner_model:
  subclassed:
    code: |
      class Tagger(keras.Model):
          def __init__(self, n_words, n_tags):
              super().__init__()
              L = keras.layers
              self.out = L.TimeDistributed(L.Dense(n_tags))
              self.readers = [L.Bidirectional(L.LSTM(n, return_sequences=True)) for n in (128, 64)]
              self.drop = L.Dropout(0.3)
              self.embed = L.Embedding(n_words, 64, mask_zero=True)
          def call(self, ids, training=None):
              x = self.embed(ids)
              for reader in self.readers:
                  x = self.drop(reader(x), training=training)
              return keras.ops.softmax(self.out(x))
      def build_ner_model(n_words, n_tags, max_len):
          model = Tagger(n_words, n_tags)
          model.compile("adam", "categorical_crossentropy", metrics=["accuracy"])
          return model
  directions-by-hand:
    code: |
      def build_ner_model(n_words, n_tags, max_len):
          L = keras.layers
          ids = keras.Input((max_len,), dtype="int32")
          x, mask = L.Embedding(n_words, 64)(ids), keras.ops.not_equal(ids, 0)
          for n in (128, 64):
              ahead = L.LSTM(n, return_sequences=True)(x, mask=mask)
              back = L.LSTM(n, return_sequences=True, go_backwards=True)(x, mask=mask)
              x = L.Dropout(0.3)(L.Concatenate()([ahead, keras.ops.flip(back, 1)]))
          model = keras.Model(ids, L.Dense(n_tags, "softmax")(x))
          model.compile("adam", "sparse_categorical_crossentropy")
          return model
  backward-layer:
    slow: true
    code: |
      def build_ner_model(n_words, n_tags, max_len):
          L = keras.layers
          model = keras.Sequential([
              keras.Input((max_len,), dtype="int32"),
              L.Embedding(n_words, 64, mask_zero=True),
              L.Bidirectional(L.LSTM(128, return_sequences=True)), L.Dropout(0.3),
              L.Bidirectional(L.LSTM(64, return_sequences=True), backward_layer=L.LSTM(64, return_sequences=True, go_backwards=True)), L.Dropout(0.3),
              L.Dense(n_tags, "softmax"),
          ])
          model.compile("adam", "sparse_categorical_crossentropy")
          return model
  distributed-head:
    slow: true
    code: |
      def build_ner_model(n_words, n_tags, max_len):
          L = keras.layers
          model = keras.Sequential([
              keras.Input((max_len,), dtype="int32"),
              L.Embedding(n_words, 64, mask_zero=True),
              L.Bidirectional(L.LSTM(128, return_sequences=True)), L.Dropout(0.3),
              L.Bidirectional(L.LSTM(64, return_sequences=True)),
              L.TimeDistributed(keras.Sequential([L.Dropout(0.3), L.Dense(n_tags), L.Activation("softmax")])),
          ])
          model.compile("adam", "sparse_categorical_crossentropy")
          return model
  any-length:
    slow: true
    code: |
      def build_ner_model(n_words, n_tags, max_len):
          L = keras.layers
          model = keras.Sequential([
              keras.Input((None,)),
              L.Embedding(n_words, 64, mask_zero=True),
              L.Bidirectional(L.LSTM(128, return_sequences=True)), L.Dropout(0.3),
              L.Bidirectional(L.LSTM(64, return_sequences=True)), L.Dropout(0.3),
              L.Dense(n_tags, "softmax"),
          ])
          model.compile("adam", "sparse_categorical_crossentropy")
          return model
  one-row-short:
    says: Embedding layer has too few rows
    slow: true
    code: |
      def build_ner_model(n_words, n_tags, max_len):
          L = keras.layers
          model = keras.Sequential([
              keras.Input((max_len,), dtype="int32"),
              L.Embedding(n_words - 1, 64, mask_zero=True),
              L.Bidirectional(L.LSTM(128, return_sequences=True)), L.Dropout(0.3),
              L.Bidirectional(L.LSTM(64, return_sequences=True)), L.Dropout(0.3),
              L.Dense(n_tags, "softmax"),
          ])
          model.compile("adam", "sparse_categorical_crossentropy")
          return model
  one-word-short:
    says: number of time steps
    slow: true
    code: |
      def build_ner_model(n_words, n_tags, max_len):
          L = keras.layers
          model = keras.Sequential([
              keras.Input((max_len - 1,), dtype="int32"),
              L.Embedding(n_words, 64, mask_zero=True),
              L.Bidirectional(L.LSTM(128, return_sequences=True)), L.Dropout(0.3),
              L.Bidirectional(L.LSTM(64, return_sequences=True)), L.Dropout(0.3),
              L.Dense(n_tags, "softmax"),
          ])
          model.compile("adam", "sparse_categorical_crossentropy")
          return model
  mask-lost:
    says: mask is lost between
    code: |
      def build_ner_model(n_words, n_tags, max_len):
          L = keras.layers
          model = keras.Sequential([
              keras.Input((max_len,), dtype="int32"),
              L.Embedding(n_words, 64, mask_zero=True),
              L.Bidirectional(L.LSTM(128, return_sequences=True)), L.Dropout(0.3), L.Lambda(lambda x: x + 0),
              L.Bidirectional(L.LSTM(64, return_sequences=True)), L.Dropout(0.3),
              L.Dense(n_tags, "softmax"),
          ])
          model.compile("adam", "sparse_categorical_crossentropy")
          return model
  raw-scores:
    says: output layer has no activation
    slow: true
    code: |
      def build_ner_model(n_words, n_tags, max_len):
          L = keras.layers
          model = keras.Sequential([
              keras.Input((max_len,), dtype="int32"),
              L.Embedding(n_words, 64, mask_zero=True),
              L.Bidirectional(L.LSTM(128, return_sequences=True)), L.Dropout(0.3),
              L.Bidirectional(L.LSTM(64, return_sequences=True)), L.Dropout(0.3),
              L.Dense(n_tags),
          ])
          model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
          return model
  softmax-layer:
    says: Softmax layer fails on masked input
    slow: true
    code: |
      def build_ner_model(n_words, n_tags, max_len):
          L = keras.layers
          model = keras.Sequential([
              keras.Input((max_len,), dtype="int32"),
              L.Embedding(n_words, 64, mask_zero=True),
              L.Bidirectional(L.LSTM(128, return_sequences=True)), L.Dropout(0.3),
              L.Bidirectional(L.LSTM(64, return_sequences=True)), L.Dropout(0.3),
              L.Dense(n_tags), L.Softmax(),
          ])
          model.compile("adam", "sparse_categorical_crossentropy")
          return model
  frozen-embedding:
    says: Embedding layer is frozen
    slow: true
    code: |
      def build_ner_model(n_words, n_tags, max_len):
          L = keras.layers
          model = keras.Sequential([
              keras.Input((max_len,), dtype="int32"),
              L.Embedding(n_words, 64, mask_zero=True, trainable=False),
              L.Bidirectional(L.LSTM(128, return_sequences=True)), L.Dropout(0.3),
              L.Bidirectional(L.LSTM(64, return_sequences=True)), L.Dropout(0.3),
              L.Dense(n_tags, "softmax"),
          ])
          model.compile("adam", "sparse_categorical_crossentropy")
          return model
  backward-relu:
    says: two directions of the second
    slow: true
    code: |
      def build_ner_model(n_words, n_tags, max_len):
          L = keras.layers
          model = keras.Sequential([
              keras.Input((max_len,), dtype="int32"),
              L.Embedding(n_words, 64, mask_zero=True),
              L.Bidirectional(L.LSTM(128, return_sequences=True)), L.Dropout(0.3),
              L.Bidirectional(L.LSTM(64, return_sequences=True), backward_layer=L.LSTM(64, "relu", return_sequences=True, go_backwards=True)), L.Dropout(0.3),
              L.Dense(n_tags, "softmax"),
          ])
          model.compile("adam", "sparse_categorical_crossentropy")
          return model
  label-smoothing:
    says: loss is not the one
    slow: true
    code: |
      def build_ner_model(n_words, n_tags, max_len):
          L = keras.layers
          model = keras.Sequential([
              keras.Input((max_len,), dtype="int32"),
              L.Embedding(n_words, 64, mask_zero=True),
              L.Bidirectional(L.LSTM(128, return_sequences=True)), L.Dropout(0.3),
              L.Bidirectional(L.LSTM(64, return_sequences=True)), L.Dropout(0.3),
              L.Dense(n_tags, "softmax"),
          ])
          model.compile("adam", keras.losses.CategoricalCrossentropy(label_smoothing=0.1))
          return model
