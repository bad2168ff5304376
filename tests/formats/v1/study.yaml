version: 1
handset: {length: 4}
parity:
  grids: {a: {hidden: [2], seeds: 2}}
  strings: {test_length: 8, test_strings: 20}
recognition:
  ends-in-ab:
    language: "regex:.*ab"
    alphabet: ab
    grids: {a: {cells: [gru], hidden: [2], seeds: 2}}
    training: {steps: 500}
    strings: {train_length: 6, test_length: 8, train_per_length: 4, test_per_length: 2}
prediction:
  grids: {a: {hidden: [1], seeds: 2}}
  training: {sequences: 200}
  strings: {count: 4}
tagging:
  corpus: sample
  training: {batch_size: 16, embedding: 4, vocabulary: 30, learning_rate: 0.05}
  grids: {a: {recipes: [historical], hidden: [3], seeds: 1, epochs: 2}}
verification: {steps: 500000}
