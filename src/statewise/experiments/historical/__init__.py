"""Does the software of Lee (2024), with torchtext, see the same data and give the same losses?

One job runs in envs/historical.yaml on plain `nn.LSTM`, and its twin on the current stack.
"""
