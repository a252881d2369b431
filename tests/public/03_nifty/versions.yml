# Students get this file, so it holds no key. A choice keeps its letter: the keys refer to it.
# Read docs/versions.md before you edit it during a term.
quiz_nifty:
  questions:
    q6:
      best-at-epoch-14:
        ask: >-
          With a patience of 10 and `restore_best_weights=True`, the validation loss is lowest at
          epoch 14 and is never as low again. What happens?
        a: Training stops after epoch 14, with the weights of epoch 14.
        b: Training stops after epoch 24, with the weights of epoch 14.
        c: Training stops after epoch 24, with the weights of epoch 24.
        d: Training goes on to epoch 100, with the weights of epoch 14.
      weights-not-restored:
        ask: >-
          With a patience of 5 and `restore_best_weights=False`, the validation loss falls until
          epoch 20 and is never as low again. What happens?
        a: Training stops after epoch 21, with the weights of epoch 21.
        b: Training stops after epoch 25, with the weights of epoch 20.
        c: Training stops after epoch 25, with the weights of epoch 25.
        d: Training stops after epoch 20, with the weights of epoch 20.
      a-second-best:
        ask: >-
          With a patience of 10 and `restore_best_weights=True`, the validation loss falls until
          epoch 8. After that, only epoch 15 has a lower loss than all the epochs before it. What
          happens?
        a: Training stops after epoch 18, with the weights of epoch 15.
        b: Training stops after epoch 25, with the weights of epoch 25.
        c: Training stops after epoch 18, with the weights of epoch 8.
        d: Training stops after epoch 25, with the weights of epoch 15.
    q7:
      which-leaks:
        ask: Which of these would leak the future into a test of next-day forecasts?
        a: Letting the first test window include the last 60 training days.
        b: Shuffling the order of the training windows in each epoch.
        c: Using the true close of one test day to forecast the day after it.
        d: Choosing the lookback that gives the lowest test MAE.
      which-input-leaks:
        ask: >-
          Each evening you forecast the next day's close. Which extra input would leak the future?
        a: The mean close of the five days centred on today.
        b: The mean close of the five days that end with today.
        c: The day of the week on which the next close will fall.
        d: The highest close from the first day up to today.
      which-is-safe:
        ask: Three of these leak the future into a test of next-day forecasts. Which one is safe?
        a: Stopping the training at the epoch that has the lowest loss on the test days.
        b: Scaling the test days with the training days' lowest and highest close.
        c: Picking the test windows at random from all the ten years of windows.
        d: Filling a missing close with the mean of the day before and the day after.
