"""How soon does a network predict embedded Reber's next symbol, by the criterion of 1997?

A trial succeeds when the legal next symbols are the most active outputs at every position of
the training and test strings (Hochreiter and Schmidhuber, 1997).
"""
