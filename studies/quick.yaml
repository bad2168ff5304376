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
    training: {steps: 6000, warm_up: 0}
    strings: {train_per_length: 300}

prediction:
  grids:
    cells: {cells: [rnn, gru, lstm], hidden: [8], seeds: 16}

memory:
  grids:
    cells: {tasks: [story], hidden: [16], seeds: 8, distances: [5, 40]}
  training: {sequences: 3000}
  strings: {test_strings: 1000}

wirings:
  grids:
    written: {wirings: [encoder-decoder], tasks: [reverse], hidden: [48], seeds: 1}
    aligned: {wirings: [many-to-many], tasks: [copy], hidden: [16], seeds: 1}
    final: {wirings: [many-to-one, stacked], tasks: [recall], hidden: [16], seeds: 1}
  training: {steps: 500, batch_size: 32}
  strings: {train_length: 4, test_length: 8, test_per_length: 200}

tagging:
  corpus: sample
  training: {learning_rate: 0.01, batch_size: 16, embedding: 32}
  grids:
    recipes:
      recipes: [historical, corrected-padding, corrected]
      hidden: [32]
      seeds: 2
      epochs: 12
    tuned: {recipes: [fast], seeds: 1, epochs: 8}

context:
  corpus: sample
  hidden: 32
  seeds: 2
  epochs: 5

verification:
  steps: 1000000

repair:
  share: 0.0625
  tasks: [parity]
  hidden: [8]
