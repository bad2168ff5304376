# The software of Lee (2024) beside ours: `snakemake --sdm conda --cores 8 reports/historical/all`
version: 1

historical:
  steps: 390  # two epochs
  hidden: 256
