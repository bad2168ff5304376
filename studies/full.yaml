# Every recipe, with more seeds and sizes everywhere. For a workstation or a cluster.
version: 1

handset:
  length: 14

parity:
  grids:
    small: {hidden: [1, 2, 4, 8, 16], seeds: 1024}
    large: {hidden: [32, 64, 128, 256], seeds: 128}

recognition:
  embedded-reber:
    grids:
      cells: {cells: [rnn, gru, lstm], hidden: [4, 8, 16, 32, 64], seeds: 64}
    training: {warm_up: 0}

prediction:
  grids:
    cells: {cells: [rnn, gru, lstm], hidden: [4, 6, 8, 16, 32], seeds: 128}
  training: {sequences: 100000}

memory:
  grids:
    cells:
      tasks: [recall, story]
      hidden: [16]
      seeds: 64
      distances: [5, 10, 20, 50, 100, 200, 500]
  training: {sequences: 50000}

wirings:
  grids:
    written: {wirings: [encoder-decoder], tasks: [copy, reverse], hidden: [128], seeds: 10}
    aligned: {wirings: [many-to-many, stacked], tasks: [copy, reverse], hidden: [32], seeds: 10}
    final: {wirings: [many-to-one, stacked], tasks: [recall, story], hidden: [32], seeds: 10}
  training: {steps: 10000}

tagging:
  corpus: udpos
  recipes:
    historical-no-dropout: {like: historical, dropout: 0}
    corrected-no-dropout: {like: corrected, dropout: 0}
  grids:
    recipes:
      recipes: [historical, corrected-padding, corrected-case, corrected, revised]
      hidden: [64, 128, 256]
      seeds: 10
      epochs: 40
    no-dropout:
      recipes: [historical-no-dropout, corrected-no-dropout]
      hidden: [256]
      seeds: 10
      epochs: 40
    tuned: {recipes: [fast, best], seeds: 10}

context:
  corpus: udpos
  hidden: 128
  seeds: 10
  epochs: 12

verification:
  prove_up_to: 64
  steps: 20000000
  search_steps: 5000000

repair:
  share: 0.125
  tasks: [embedded-reber]
  hidden: [32, 64]
