# Students get this file, so it holds no key. A choice keeps its letter: the keys refer to it.
# Read docs/versions.md before you edit it during a term.
quiz_memory:
  questions:
    q4:
      what-clipping-treats:
        ask: >-
          You clip a plain RNN's gradient whenever its norm (its length) is over 1. Which problem
          does that reduce?
        a: Vanishing gradients, but not exploding ones
        b: Exploding gradients, but not vanishing ones
        c: Both vanishing and exploding gradients
        d: Neither, as it only changes the learning rate
      two-gradients-clipped:
        ask: >-
          You clip gradients at a norm of 1. One batch gives a gradient of norm 5, and the next a
          gradient of norm 0.01. What are the two norms after clipping?
        a: 1 and 1
        b: 1 and 0.01
        c: 1 and 0.002
        d: 0 and 0.01
      twenty-steps-back:
        ask: >-
          In a plain RNN, each step back in time multiplies the gradient's norm by 0.5. About what
          share of the norm is left 20 steps back?
        a: One thousandth
        b: One fortieth
        c: One half
        d: One millionth
    q5:
      where-it-cannot-be-used:
        ask: For which job can you NOT use a bidirectional layer over the whole sequence?
        a: Tagging each name in a news article that has been published
        b: Rating a finished film review as good or bad
        c: Filling in an unreadable word in the middle of a scanned page
        d: Showing each word of a live speech as it is spoken
      one-word-changed:
        ask: >-
          A bidirectional layer reads a sentence of 9 words. You change word 6. Which parts of its
          output at word 4 can change?
        a: Only the forward half
        b: Only the backward half
        c: Neither of the halves
        d: Both of the halves
      next-word-training:
        ask: >-
          You train a bidirectional layer on whole sentences to predict the next word at each
          position. The training loss is almost 0, but it predicts badly while someone types. Why?
        a: The gradient vanished before it reached the first words of a sentence.
        b: Two directions have twice the parameters, so the model needs more text.
        c: In training, the backward layer had already read the next word.
        d: In training, the forward layer had already read the next word.
