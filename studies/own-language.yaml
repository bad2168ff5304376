# A study of your own language needs no Python: `snakemake --cores 8 reports/own-language/all`
version: 1

recognition:
  third-from-last:
    language: "regex:[abc]*a[abc]{2}"
    alphabet: [a, b, c]
    grids:
      cells: {cells: [rnn, gru, lstm], hidden: [4, 8], seeds: 16}
    training: {steps: 4000}
