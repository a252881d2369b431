# The pools that each student's quiz is drawn from. The keys are in the hidden suite.
quiz_attention:
  questions:
    q13:
      equal-scores:
        ask: A string has 4 real steps and 6 steps of padding. All 10 scores are equal. What weight does the masked softmax give to each real step?
        a: "0.1"
        b: "0.25"
        c: "0.4"
        d: "1"
      weighted-mean:
        ask: Three encoder states are the numbers 2, 6 and 10. The first two have equal scores, and the third is padding. What is the context?
        a: "4"
        b: "6"
        c: "8"
        d: "10"
      causal-scores:
        ask: Causal self-attention reads one sequence of 5 steps. How many of its 25 weights does the mask set to 0?
        a: "5"
        b: "15"
        c: "10"
        d: "20"
    q14:
      rounds:
        ask: Our parallel scan needs 10 rounds for 1,024 steps. How many does it need for 4,096 steps?
        a: "40"
        b: "20"
        c: "14"
        d: "12"
      two-steps:
        ask: The step (z, b) = (0.5, 4) is followed by the step (0.25, 2). Which single step has the same effect?
        a: (0.125, 3)
        b: (0.125, 5)
        c: (0.125, 6)
        d: (0.75, 3)
      which-change:
        ask: After which change to a minGRU could we no longer compute all the pairs (z, b) before the scan starts?
        a: The gate also reads the previous input
        b: The candidate is the tanh of W x
        c: The gate also reads the previous state
        d: The first state is not zero
