"""Over what distance does a network learn to remember, and how does its error signal fade?

A trial succeeds when every output is within 0.25 of its target on fresh sequences, as in
Hochreiter and Schmidhuber (1997). The outputs are a softmax, so the right one must pass 0.75.
"""
