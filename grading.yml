# Every key is explained in docs/course.md.
format: 1
version: 3.0.0
course_id: lstm-gru
title: LSTMs and GRUs

# The hidden seed decides the hidden cases. Keep it private; `autograder init` draws a new one.
seeds:
  hidden: 738204915562
  public: 1

# Due dates without an offset are read in this zone.
timezone: Asia/Kolkata
late:
  percent_per_day: 10
  grace_minutes: 15

# A wrong answer that one small edit mends loses this share of its points.
slips:
  cost: 0.25

limits:
  cpu_seconds: 3
  idle_seconds: 4
  memory_mb: 1024

assignments:
  01_cells:
    title: Inside an LSTM and a GRU
    notebook: cells.ipynb
    # due: 2027-01-15 23:59
    exercises:
      sigmoid: {points: 5}
      hand_trace: {points: 8, mend: false}
      lstm_cell_forward: {points: 20, requires: [sigmoid]}
      init_lstm_parameters: {points: 7}
      initial_states: {points: 2}
      lstm_forward: {points: 15, requires: [lstm_cell_forward, initial_states]}
      gru_cell_forward: {points: 15, requires: [sigmoid]}
      lstm_param_count: {points: 5}
      gru_param_count: {points: 5, requires: [lstm_param_count]}
      quiz_cells: {points: 6, mend: false}
    written:
      why_forget_bias: 6
      lstm_or_gru: 6
    forbid: [keras, tensorflow, torch, jax]

  02_memory:
    title: Why gates remember
    notebook: memory.ipynb
    preload: [tensorflow, keras]
    exercises:
      rnn_gradient_norms: {points: 10}
      lstm_cell_backward: {points: 20}
      lstm_backward: {points: 14, requires: [lstm_cell_backward]}
      bidirectional_forward: {points: 10}
      stacked_forward: {points: 10}
      scan_rnn: {points: 8, cpu_seconds: 20}
      build_recall_model: {points: 6, cpu_seconds: 20}
      quiz_memory: {points: 4, mend: false}
    written:
      additive_path: 6
      depth_or_width: 12

  03_nifty:
    title: Forecasting the Nifty 50
    notebook: nifty.ipynb
    preload: [tensorflow, keras]
    exercises:
      create_sequences: {points: 15}
      split_and_scale: {points: 13}
      build_nifty_model: {points: 20, cpu_seconds: 20}
      train_forecaster: {points: 14, cpu_seconds: 20}
      forecast_errors: {points: 10}
      naive_forecast: {points: 6}
      quiz_nifty: {points: 4, mend: false}
    written:
      scaler_leak: 6
      honest_forecast: 12

  04_ner:
    title: Tagging names in Indian news
    notebook: ner.ipynb
    preload: [tensorflow, keras]
    exercises:
      build_vocabulary: {points: 10}
      encode_and_pad: {points: 13}
      build_ner_model: {points: 25, cpu_seconds: 20}
      tag_sentence: {points: 12, requires: [encode_and_pad], cpu_seconds: 20}
      entity_f1: {points: 18, forbid: [seqeval]}
      mask_rare_words: {points: 12}
      quiz_ner: {points: 4, mend: false}
    written:
      why_both_directions: 6

  05_fraud:
    title: Card fraud, one swipe or the whole history
    notebook: fraud.ipynb
    preload: [tensorflow, keras]
    exercises:
      recent_history: {points: 20}
      false_positives_at_recall: {points: 20}
      build_fraud_model: {points: 15, cpu_seconds: 20}
      fraud_scores: {points: 28, requires: [recent_history], cpu_seconds: 120, mend: false}
      quiz_fraud: {points: 2, mend: false}
    written:
      judging_a_claim: 15

  06_text:
    title: A network that learns to write
    notebook: text.ipynb
    exercises:
      encode_text: {points: 5}
      bits_per_character: {points: 8}
      sample_character: {points: 10}
      make_pieces: {points: 11}
      softmax_cross_entropy: {points: 14}
      forward_piece: {points: 9}
      backward_piece: {points: 12}
      clip_by_global_norm: {points: 8}
      training_step: {points: 9, requires: [clip_by_global_norm]}
      quiz_text: {points: 4, mend: false}
    written:
      what_it_learnt: 10
    forbid: [keras, tensorflow, torch, jax]

  07_attention:
    title: Attention, and the return of recurrence
    notebook: attention.ipynb
    exercises:
      shift_targets: {points: 7}
      greedy_decode: {points: 11}
      accuracy_by_length: {points: 7}
      masked_softmax: {points: 8}
      additive_attention: {points: 12, requires: [masked_softmax]}
      attention_backward: {points: 13}
      decoder_step: {points: 7}
      causal_self_attention: {points: 10, requires: [masked_softmax]}
      gated_loop: {points: 4}
      combine_steps: {points: 5}
      quiz_attention: {points: 4, mend: false}
    written:
      what_attention_changes: 12
    forbid: [keras, tensorflow, torch, jax]
