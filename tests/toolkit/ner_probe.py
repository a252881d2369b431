"""Try a tagging function on a stand-in for a trained model, which costs no building or tracing."""

import numpy as np


class StandIn:
    """A tagger whose choice depends on each word's id and position, with a Keras model's calls."""

    built = True

    def __init__(self, max_len, n_tags):
        self.input_shape = (None, max_len)
        self.output_shape = (None, max_len, n_tags)

    def predict(self, x, *_args, **_kwargs):
        return self.predict_on_batch(x)

    def predict_on_batch(self, x):
        ids = np.asarray(x)
        _, max_len, n_tags = self.output_shape
        if ids.dtype.kind not in "iuf":
            raise ValueError("The model takes word ids, not words.")
        if ids.shape[1:] != (max_len,):
            raise ValueError(
                f"The model takes a batch of padded rows (B, max_len), not {ids.shape}."
            )
        favourite = ids.astype(int) + np.arange(max_len)
        # No tag reaches one half, and the positions differ in how sure they are.
        rank = (np.arange(n_tags) - favourite[..., None]) % n_tags
        scores = 1 / (rank + 3 + np.arange(max_len)[:, None])
        return (scores / scores.sum(axis=-1, keepdims=True)).astype("float32")

    def __call__(self, inputs, training=False, mask=None):
        import keras

        probabilities = self.predict_on_batch(inputs)
        if training:  # Dropout would be on.
            probabilities = np.roll(probabilities, 1, axis=-1)
        return keras.ops.convert_to_tensor(probabilities)

    call = __call__


def with_stand_in(tag_sentence, words, vocabulary, tag_names, max_len):
    return tag_sentence(words, StandIn(max_len, len(tag_names)), vocabulary, tag_names, max_len)
