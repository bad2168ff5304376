"""Measure statewise beside its alternatives: `./run python -m benchmarks --help`."""
