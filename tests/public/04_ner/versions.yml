# Students get this file, so it holds no key. A choice keeps its letter: the keys refer to it.
# Read docs/versions.md before you edit it during a term.
quiz_ner:
  questions:
    q8:
      half-of-a-name:
        ask: >-
          A sentence holds one entity, “Reserve Bank of India” (ORG). A tagger marks only “Reserve
          Bank” as an ORG, and all else as `O`. What are its entity-level precision and recall?
        a: Precision 1, recall 0.5
        b: Precision 0.5, recall 0.5
        c: Precision 0, recall 0
        d: Precision 1, recall 0
      one-wrong-type:
        ask: >-
          A sentence holds two entities, “Meera Nair” (PER) and “Kochi” (LOC). A tagger marks “Meera
          Nair” as a PER, “Kochi” as an ORG, and all else as `O`. What are its entity-level
          precision and recall?
        a: Precision 0.67, recall 0.67
        b: Precision 1, recall 0.5
        c: Precision 1, recall 1
        d: Precision 0.5, recall 0.5
      one-extra-entity:
        ask: >-
          A sentence holds one entity, “Indian Oil Corporation” (ORG). A tagger marks it correctly,
          and also marks “Monday” as a LOC. What are its entity-level precision and recall?
        a: Precision 0.5, recall 1
        b: Precision 1, recall 0.5
        c: Precision 0.75, recall 1
        d: Precision 0.5, recall 0.5
    q9:
      padding-without-a-mask:
        ask: >-
          A trained tagger has exactly ONE bidirectional LSTM layer, and NO mask. You add ten more
          padding ids after a sentence. Can the tag probabilities of its real words change?
        a: Yes, through the backward LSTM's state
        b: Yes, through the forward LSTM's state
        c: No, because the embedding of id 0 is always a row of zeros
        d: No, because the softmax is taken at each word separately
      one-direction:
        ask: >-
          A trained tagger has one forward LSTM and NO mask. Where can ten more padding ids change
          the tag probabilities of a sentence's real words?
        a: Neither before nor after the sentence
        b: Both before and after the sentence
        c: Only if they are put before the sentence
        d: Only if they are put after the sentence
      unknown-as-zero:
        ask: >-
          A BiLSTM tagger has `mask_zero=True`. By mistake, you give unknown words the id 0 in place
          of 1. What do the LSTMs do at an unknown word in the middle of a sentence?
        a: They read it, since only the end can be padding.
        b: They reset their states to zero, and then go on.
        c: They stop there, and read no more of the sentence.
        d: They skip it, and pass their states on unchanged.
