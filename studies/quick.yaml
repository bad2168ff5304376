# A small version of everything, with no download. `./run` builds it.
version: 1

handset:
  length: 14

parity:
  grids:
    small: {hidden: [1, 2, 4, 8], seeds: 16}

recognition:
  embedded-reber:
    grids:
      cells: {cells: [rnn, gru, lstm], hidden: [12], seeds: 16}
    training: {steps: 6000}
    strings: {train_per_length: 300}

prediction:
  grids:
    cells: {cells: [rnn, gru, lstm], hidden: [8], seeds: 16}

tagging:
  corpus: sample
  training: {learning_rate: 0.01, batch_size: 16, embedding: 32}
  grids:
    recipes:
      recipes: [historical, corrected-padding, corrected]
      hidden: [32]
      seeds: 2
      epochs: 12

verification:
  steps: 1000000
