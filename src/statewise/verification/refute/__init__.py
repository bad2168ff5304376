"""The search for a counterexample, which is replayed before it is believed."""
