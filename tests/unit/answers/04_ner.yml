build_vocabulary:
  from-pandas:
    code: |
      import pandas as pd
      def build_vocabulary(sentences, min_count=1):
          flat = pd.Series(sum(sentences, []))
          kept = flat[flat.map(flat.value_counts()) >= min_count].unique()
          return dict(zip(["<PAD>", "<UNK>", *kept], np.arange(len(kept) + 2)))
  reserved-last:
    code: |
      from collections import OrderedDict
      def build_vocabulary(text, min_count=1):
          flat = [w for s in text for w in s]
          kept = sorted({w for w in flat if flat.count(w) >= min_count}, key=flat.index)
          return OrderedDict([*((w, i) for i, w in enumerate(kept, 2)), ("<UNK>", 1), ("<PAD>", 0)])
  from-a-set:
    says: order of first appearance
    code: |
      def build_vocabulary(sentences, min_count=1):
          flat = sum(sentences, [])
          kept = sorted({w for w in flat if flat.count(w) >= min_count}, key=hash)
          return {w: i for i, w in enumerate(["<PAD>", "<UNK>", *kept])}
  numbered-on-reaching-the-count:
    says: order of first appearance
    code: |
      def build_vocabulary(sentences, min_count=1):
          ids, seen = {"<PAD>": 0, "<UNK>": 1}, Counter()
          for word in sum(sentences, []):
              seen[word] += 1
              if seen[word] == min_count:
                  ids[word] = len(ids)
          return ids
  repeats-renumbered:
    says: second sighting
    code: |
      def build_vocabulary(sentences, min_count=1):
          flat = sum(sentences, [])
          kept = [w for w in flat if flat.count(w) >= min_count]
          return {w: i for i, w in enumerate(["<PAD>", "<UNK>", *kept])}
  no-brackets:
    says: spelt just so
    code: |
      def build_vocabulary(sentences, min_count=1):
          return {w: i for i, w in enumerate(["PAD", "UNK", *Counter(sum(sentences, []))])}
  inverted:
    says: words as its keys
    code: |
      def build_vocabulary(sentences, min_count=1):
          return dict(enumerate(["<PAD>", "<UNK>", *Counter(sum(sentences, []))]))

encode_and_pad:
  from-keras:
    code: |
      def encode_and_pad(sentences, vocabulary, max_len):
          ids = [[vocabulary.get(w, vocabulary["<UNK>"]) for w in s] for s in sentences]
          return keras.utils.pad_sequences(ids, max_len, padding="post", truncating="post")
  nested-lists:
    code: |
      def encode_and_pad(sentences, vocabulary, max_len):
          return [[vocabulary.get(w, 1) for w in (s + ["<PAD>"] * max_len)[:max_len]] for s in sentences]
  floats:
    says: dtype
    code: |
      def encode_and_pad(sentences, vocabulary, max_len):
          out = np.zeros((len(sentences), max_len))
          for i, s in enumerate(sentences):
              for j, w in enumerate(s[:max_len]):
                  out[i, j] = vocabulary.get(w, 1)
          return out
  never-cuts:
    says: Which words of a long one
    code: |
      def encode_and_pad(sentences, vocabulary, max_len):
          return np.array([[vocabulary.get(w, 1) for w in s] + [0] * (max_len - len(s)) for s in sentences])
  learns-new-words:
    says: unknown word does not get id 1
    code: |
      def encode_and_pad(sentences, vocabulary, max_len):
          rows = [[vocabulary.setdefault(w, len(vocabulary)) for w in s] for s in sentences]
          return np.array([(row + [0] * max_len)[:max_len] for row in rows])
  one-short:
    says: words are lost
    code: |
      def encode_and_pad(sentences, vocabulary, max_len):
          rows = [[vocabulary.get(w, 1) for w in s[: max_len - 1]] for s in sentences]
          return np.array([(row + [0] * max_len)[:max_len] for row in rows])

tag_sentence:
  calls-the-model:
    code: |
      def tag_sentence(words, model, vocabulary, tag_names, max_len):
          ids = tf.constant(encode_and_pad([words], vocabulary, model.input_shape[1]))
          best = tf.argmax(model(ids, training=False), axis=-1).numpy()[0]
          return [tag_names[best[i]] if i < max_len else "O" for i in range(len(words))]
  array-of-names:
    code: |
      def tag_sentence(words, model, vocabulary, tag_names, max_len):
          ids = np.array(encode_and_pad([words], vocabulary, max_len))
          names = np.array(tag_names)[model.predict(x=ids, verbose=0).argmax(2)[ids > 0]]
          return np.append(names, ["O"] * len(words))[: len(words)]
  pairs:
    says: list of tag names
    code: |
      def tag_sentence(words, model, vocabulary, tag_names, max_len):
          best = model.predict(encode_and_pad([words], vocabulary, max_len))[0].argmax(1)
          return [(w, tag_names[k]) for w, k in zip(words, best)]
  unknown-is-outside:
    says: keep the model's tag
    code: |
      def tag_sentence(words, model, vocabulary, tag_names, max_len):
          best = model.predict(encode_and_pad([words], vocabulary, max_len))[0].argmax(1)
          return [tag_names[best[i]] if i < max_len and w in vocabulary else "O" for i, w in enumerate(words)]
  not-padded:
    says: needs a padded row
    code: |
      def tag_sentence(words, model, vocabulary, tag_names, max_len):
          best = model.predict(encode_and_pad([words], vocabulary, len(words)))[0].argmax(1)
          return [tag_names[k] for k in best]
  dropout-on:
    says: likeliest
    code: |
      def tag_sentence(words, model, vocabulary, tag_names, max_len):
          best = np.argmax(model(encode_and_pad([words], vocabulary, max_len), training=True)[0], 1)
          return [tag_names[best[i]] if i < max_len else "O" for i in range(len(words))]

entity_f1:
  regular-expression:
    code: |
      def entity_f1(y_true, y_pred):
          def spans(rows):
              for n, row in enumerate(rows):
                  text = "".join(t[0] + t[2:3].lower().ljust(1, "_") for t in row)
                  for m in re.finditer(r"[BI](.)(?:I\1)*", text):
                      yield n, m.span(), m[1]
          t, p = set(spans(y_true)), set(spans(y_pred))
          hits = len(t & p)
          return np.float32([hits / max(len(p), 1), hits / max(len(t), 1), 2 * hits / max(len(p) + len(t), 1)])
  small-number-in-denominators:
    code: |
      def spans(row):
          found = []
          for i, tag in enumerate(row):
              if tag[0] == "I" and i and row[i - 1][2:] == tag[2:]:
                  found[-1][1] = i
              elif tag != "O":
                  found.append([i, i, tag[2:]])
          return found
      def entity_f1(true_tags, predicted_tags):
          hits = sum(s in spans(t) for t, p in zip(true_tags, predicted_tags) for s in spans(p))
          P, R = (hits / (sum(len(spans(r)) for r in x) + 1e-9) for x in (predicted_tags, true_tags))
          return [P, R, 2 * P * R / (P + R + 1e-9)]
  only-b-tags:
    says: its last position
    code: |
      def entity_f1(true_tags, predicted_tags):
          t, p = ({(n, i, x) for n, r in enumerate(rows) for i, x in enumerate(r) if x[0] == "B"}
                  for rows in (true_tags, predicted_tags))
          hits = len(t & p)
          return hits / max(len(p), 1), hits / max(len(t), 1), 2 * hits / max(len(p) + len(t), 1)
  unguarded:
    says: denominator of 0
    code: |
      def entity_f1(true_tags, predicted_tags):
          t, p = ({(n, m.span(), m[1]) for n, row in enumerate(rows) for m in
                   re.finditer(r"[BI](.)(?:I\1)*", "".join(x[0] + (x + "__")[2].lower() for x in row))}
                  for rows in (true_tags, predicted_tags))
          P, R = len(t & p) / len(p), len(t & p) / len(t)
          return P, R, 2 * P * R / (P + R)
  f1-alone:
    says: (precision, recall, f1)
    code: |
      def entity_f1(true_tags, predicted_tags):
          return np.mean(np.concatenate(true_tags) == np.concatenate(predicted_tags))

mask_rare_words:
  copies-then-edits:
    code: |
      import copy
      def mask_rare_words(sentences, counts, min_count=2):
          out, counts = copy.deepcopy(sentences), Counter(counts)
          for s in out:
              for i, w in enumerate(s):
                  if counts[w] < min_count:
                      s[i] = "<UPPER>" if w.isupper() else "<Title>" if "A" <= w[0] <= "Z" else "<other>"
          return out
  arrays:
    code: |
      def mask_rare_words(sentences, counts, min_count=2):
          kind = lambda w: ["<other>", "<Title>", "<UPPER>"][max(w[0].isupper(), 2 * w.isupper())]
          return [np.array([w if counts.get(w, 0) >= min_count else kind(w) for w in s]) for s in sentences]
  one-placeholder:
    says: spelt just so
    code: |
      def mask_rare_words(sentences, counts, min_count=2):
          return [[w if counts.get(w, 0) >= min_count else "<UNK>" for w in s] for s in sentences]
  flattened:
    says: for one sentence
    code: |
      def mask_rare_words(sentences, counts, min_count=2):
          return [w if counts.get(w, 0) >= min_count else "<other>" for s in sentences for w in s]
  fixed-threshold:
    says: min_count is an argument
    code: |
      def mask_rare_words(sentences, counts, min_count=2):
          kind = lambda w: "<UPPER>" if w.isupper() else "<Title>" if w[0].isupper() else "<other>"
          return [[w if counts.get(w, 0) > 1 else kind(w) for w in s] for s in sentences]

quiz_ner:
  capitals:
    code: |
      def quiz_ner():
          return dict(q9="A", q8="(c)")
  counts-words:
    says: That counts words
    code: |
      def quiz_ner():
          return {"q8": "a", "q9": "a"}
