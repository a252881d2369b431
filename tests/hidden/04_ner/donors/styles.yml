# Other right answers. The grader mends a wrong one from whichever is most like it.
build_vocabulary:
  - |
    def build_vocabulary(sentences, min_count=1):
        counts = {}
        for sentence in sentences:
            for word in sentence:
                counts[word] = counts.get(word, 0) + 1
        vocabulary = {"<PAD>": 0, "<UNK>": 1}
        for word in counts:
            if counts[word] >= min_count and word not in vocabulary:
                vocabulary[word] = len(vocabulary)
        return vocabulary
encode_and_pad:
  - |
    def encode_and_pad(sentences, vocabulary, max_len):
        rows = []
        for sentence in sentences:
            ids = [vocabulary.get(word, 1) for word in sentence]
            ids = ids[:max_len]
            rows.append(ids + [0] * (max_len - len(ids)))
        return np.array(rows, dtype=int).reshape(len(sentences), max_len)
  - |
    def encode_and_pad(sentences, vocabulary, max_len):
        padded = np.zeros((len(sentences), max_len), dtype=int)
        for i, sentence in enumerate(sentences):
            for j, word in enumerate(sentence[:max_len]):
                padded[i, j] = vocabulary.get(word, 1)
        return padded
entity_f1:
  - |
    def spans_of(tags):
        spans = []
        start, kind = None, None
        for i, tag in enumerate(tags):
            if tag.startswith("I-") and tag[2:] == kind:
                continue
            if kind is not None:
                spans.append((start, i, kind))
            start, kind = (None, None) if tag == "O" else (i, tag[2:])
        if kind is not None:
            spans.append((start, len(tags), kind))
        return spans

    def entity_f1(true_tags, predicted_tags):
        correct = n_true = n_predicted = 0
        for true, predicted in zip(true_tags, predicted_tags):
            wanted, found = spans_of(true), spans_of(predicted)
            correct += sum(span in wanted for span in found)
            n_true += len(wanted)
            n_predicted += len(found)
        precision = correct / n_predicted if n_predicted else 0.0
        recall = correct / n_true if n_true else 0.0
        f1 = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
        return precision, recall, f1
  - |
    def entity_f1(true_tags, predicted_tags):
        def entities(sentences):
            spans = []
            for number, tags in enumerate(sentences):
                previous = "O"
                for i, tag in enumerate(tags):
                    if tag.startswith("I-") and previous[2:] == tag[2:]:
                        spans[-1][2] = i
                    elif tag != "O":
                        spans.append([number, i, i, tag[2:]])
                    previous = tag
            return spans

        wanted = entities(true_tags)
        found = entities(predicted_tags)
        correct = len([span for span in found if span in wanted])
        precision = correct / len(found) if found else 0.0
        recall = correct / len(wanted) if wanted else 0.0
        if precision + recall == 0:
            return 0.0, 0.0, 0.0
        return precision, recall, 2 * precision * recall / (precision + recall)
mask_rare_words:
  - |
    def mask_rare_words(sentences, counts, min_count=2):
        result = []
        for sentence in sentences:
            masked = []
            for word in sentence:
                if counts.get(word, 0) >= min_count:
                    masked.append(word)
                elif word.isupper():
                    masked.append("<UPPER>")
                elif word[:1].isupper():
                    masked.append("<Title>")
                else:
                    masked.append("<other>")
            result.append(masked)
        return result
build_ner_model:
  - |
    def build_ner_model(n_words, n_tags, max_len):
        model = keras.Sequential()
        model.add(keras.Input((max_len,)))
        model.add(keras.layers.Embedding(n_words, 64, mask_zero=True))
        model.add(keras.layers.Bidirectional(keras.layers.LSTM(128, return_sequences=True)))
        model.add(keras.layers.Dropout(0.3))
        model.add(keras.layers.Bidirectional(keras.layers.LSTM(64, return_sequences=True)))
        model.add(keras.layers.Dropout(0.3))
        model.add(keras.layers.Dense(n_tags, activation="softmax"))
        model.compile(optimizer="adam", loss="sparse_categorical_crossentropy")
        return model
  - |
    def build_ner_model(n_words, n_tags, max_len):
        inputs = keras.Input((max_len,))
        x = keras.layers.Embedding(n_words, 64, mask_zero=True)(inputs)
        x = keras.layers.Bidirectional(keras.layers.LSTM(128, return_sequences=True))(x)
        x = keras.layers.Dropout(0.3)(x)
        x = keras.layers.Bidirectional(keras.layers.LSTM(64, return_sequences=True))(x)
        x = keras.layers.Dropout(0.3)(x)
        outputs = keras.layers.Dense(n_tags, activation="softmax")(x)
        model = keras.Model(inputs, outputs)
        model.compile(optimizer="adam", loss="sparse_categorical_crossentropy")
        return model
