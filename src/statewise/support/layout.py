"""The files through which one job speaks to another, and to the report."""

RECORD, RECORD_VERSION = "record.json", 2  # manifests share the version
DATASET, DATASET_VERSION = "dataset.json", 1
LANGUAGE = "language.json"
