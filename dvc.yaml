# Not every study has data, and DVC needs each output to exist.
# Snakemake decides what to run. `persist` keeps DVC from deleting the runs that still hold.
stages:
  train:
    desc: Make the default study's data, then train, score and verify its networks.
    cmd: mkdir -p data/default && snakemake --cores 8 models/all
    params:
      - params.yaml:
    deps:
      - envs/pins.txt
      - inputs
      - src/statewise/experiments
      - src/statewise/languages
      - src/statewise/networks
      - src/statewise/support
      - src/statewise/tagging
      - src/statewise/tasks
      - src/statewise/training
      - src/statewise/verification
      - src/statewise/workflow
    outs:
      - data/default: {persist: true}
      - models/default: {persist: true}
  report:
    desc: Weigh the claims, write the report, and tell MLflow.
    cmd: snakemake --cores 8 reports/all
    params:
      - params.yaml:
    deps:
      - envs/pins.txt
      - models/default
      - src/statewise/experiments
      - src/statewise/networks/families
      - src/statewise/reporting
      - src/statewise/support
    outs:
      - reports/claims.csv: {persist: true, cache: false}
      - reports/figures: {persist: true}
      - reports/index.html: {persist: true}
      - reports/manifest: {persist: true}
      - reports/runs.csv: {persist: true}
      - reports/tables: {persist: true}
    metrics:
      - reports/metrics.json: {persist: true, cache: false}

plots:
  - parity:
      title: Parity, mean accuracy at each length
      template: lines_by_group
      x: length
      y: {reports/tables/parity-lengths.csv: accuracy}
  - tagger-loss:
      title: Tagging, validation loss a real word
      template: lines_by_group
      x: epoch
      y: {reports/tables/tagging-curves.csv: dev_word_loss}
  - tagger-accuracy:
      title: Tagging, validation accuracy
      template: lines_by_group
      x: epoch
      y: {reports/tables/tagging-curves.csv: dev_accuracy}
